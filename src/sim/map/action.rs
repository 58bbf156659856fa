//! Reads a player's action from a packet, and checks its shape.

use eolib::data::decode_number;
use eolib::protocol::Direction;
use eolib::protocol::net::client::*;
use eolib::protocol::net::{PacketAction as A, PacketFamily as F, PartyRequestType};

use super::features::{self, Action};
use crate::protocol::geometry::at;
use crate::protocol::{MAX_CHAR, Malformed, Raw};

impl Action {
    /// Returns `None` for a packet that is not meant for a map.
    pub fn parse(raw: &Raw) -> Result<Option<Self>, Malformed> {
        let known = |direction| match direction {
            Direction::Unrecognized(_) => Err(raw.malformed("has no such direction")),
            direction => Ok(direction),
        };
        let action = match (raw.family, raw.action) {
            (F::Walk, A::Admin) => {
                let WalkAction { direction, timestamp, coords } = raw.parse(6)?;
                Self::Glide { direction: known(direction)?, to: coords, timestamp }
            }
            (F::Walk, A::Player | A::Spec) => {
                let WalkAction { direction, timestamp, coords } = raw.parse(6)?;
                Self::Walk {
                    direction: known(direction)?,
                    to: coords,
                    timestamp,
                    through_players: raw.action == A::Spec,
                }
            }
            (F::Face, A::Player) => {
                Self::Face(known(raw.parse::<FacePlayerClientPacket>(1)?.direction)?)
            }
            (F::Sit, A::Request) => match raw.parse::<SitRequestClientPacket>(1)?.sit_action {
                SitAction::Sit => Self::Sit,
                SitAction::Stand => Self::Stand,
                SitAction::Unrecognized(_) => return Err(raw.malformed("neither sits nor stands")),
            },
            (F::Door, A::Open) => Self::OpenDoor(raw.parse::<DoorOpenClientPacket>(2)?.coords),
            (F::Emote, A::Report) => Self::Emote(raw.parse::<EmoteReportClientPacket>(1)?.emote),
            (F::Talk, A::Report | A::Player | A::Use) => {
                Self::Say(raw.parse::<TalkReportClientPacket>(0)?.message)
            }
            (F::Attack, A::Use) => {
                let AttackUseClientPacket { direction, timestamp } = raw.parse(4)?;
                Self::Attack { direction: known(direction)?, timestamp }
            }
            (F::Item, A::Get) => {
                Self::PickUp { uid: raw.parse::<ItemGetClientPacket>(2)?.item_index }
            }
            (F::Item, A::Drop) => {
                let ItemDropClientPacket { item, coords: ByteCoords { x, y } } = raw.parse(7)?;
                // EOSERV also takes an amount of four bytes.
                let (amount, x, y) = match raw.body[..] {
                    [_, _, a, b, c, d, x, y] => (decode_number(&[a, b, c, d]), x, y),
                    _ => (item.amount, x, y),
                };
                let tile = ((x, y) != (0xFF, 0xFF)).then(|| at(i32::from(x) - 1, i32::from(y) - 1));
                Self::Drop { item: item.id, amount, tile }
            }
            (F::Item, A::Junk) => {
                let ItemJunkClientPacket { item } = raw.parse(6)?;
                Self::Junk { item: item.id, amount: item.amount }
            }
            (F::Refresh, A::Request) => Self::Refresh,
            (F::Range, A::Request) => {
                let RangeRequestClientPacket { player_ids, npc_indexes } = raw.parse(0)?;
                Self::Identify {
                    player_ids: distinct(player_ids),
                    npc_indexes: distinct(npc_indexes),
                }
            }
            (F::PlayerRange, A::Request) => {
                let PlayerRangeRequestClientPacket { player_ids } = raw.parse(0)?;
                Self::Identify { player_ids: distinct(player_ids), npc_indexes: Vec::new() }
            }
            (F::NpcRange, A::Request) => {
                // eolib reads a zero byte as a count of -1, and would fill memory with it.
                if raw.body.first() == Some(&0) {
                    return Err(raw.malformed("has a negative count"));
                }
                Self::IdentifyNpcs(distinct(
                    raw.parse::<NpcRangeRequestClientPacket>(2)?.npc_indexes,
                ))
            }
            (F::Chair, A::Request) => {
                match raw.parse::<ChairRequestClientPacket>(1)?.sit_action_data {
                    Some(ChairRequestClientPacketSitActionData::Sit(data)) => {
                        Self::SitOnChair(data.coords)
                    }
                    None => Self::Stand,
                }
            }
            (F::Item, A::Use) => Self::Use { item: raw.parse::<ItemUseClientPacket>(2)?.item_id },
            (F::Party, A::Request) => match raw.parse::<PartyRequestClientPacket>(3)? {
                PartyRequestClientPacket {
                    request_type: PartyRequestType::Unrecognized(_),
                    ..
                } => {
                    return Err(raw.malformed("neither invites nor asks to join"));
                }
                request => {
                    Self::AskForParty { player_id: request.player_id, kind: request.request_type }
                }
            },
            _ => return features::parse(raw),
        };
        Ok(Some(action))
    }

    /// Returns whether this is an `Identify` request with no ids. eoweb sends one after every step,
    /// and the map need not see it.
    pub fn is_empty(&self) -> bool {
        matches!(self, Self::Identify { player_ids, npc_indexes } if player_ids.is_empty() && npc_indexes.is_empty())
    }
}

fn distinct(mut ids: Vec<i32>) -> Vec<i32> {
    ids.truncate(MAX_CHAR as usize);
    ids.sort_unstable();
    ids.dedup();
    ids
}
