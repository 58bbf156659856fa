//! What a player can ask of their map, checked for shape as it comes off the wire.

use eolib::data::decode_number;
use eolib::protocol::net::client::*;
use eolib::protocol::net::{PacketAction as A, PacketFamily as F, PartyRequestType};
use eolib::protocol::{Coords, Direction, Emote};
use serde::{Deserialize, Serialize};

use super::{
    bank, barber, board, chests, gear, guild, inn, magic, marriage, music, quests, shop, trade,
    training,
};
use crate::protocol::geometry::at;
use crate::protocol::{MAX_CHAR, Malformed, Raw};

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) enum Action {
    Walk {
        direction: Direction,
        to: Coords,
        timestamp: i32,
        through_players: bool,
    },
    Face(Direction),
    Sit,
    Stand,
    OpenDoor(Coords),
    Emote(Emote),
    /// No rule reads the words, so recordings and viewers never get them.
    Say(#[serde(skip)] String),
    Attack {
        direction: Direction,
        timestamp: i32,
    },
    PickUp {
        uid: i32,
    },
    /// With no tile, at the player's feet.
    Drop {
        item: i32,
        amount: i32,
        tile: Option<Coords>,
    },
    Junk {
        item: i32,
        amount: i32,
    },
    Refresh,
    /// Who are these players and NPCs?
    Identify {
        player_ids: Vec<i32>,
        npc_indexes: Vec<i32>,
    },
    IdentifyNpcs(Vec<i32>),
    SitOnChair(Coords),
    Use {
        item: i32,
    },
    AskForParty {
        player_id: i32,
        kind: PartyRequestType,
    },
    Gear(gear::Request),
    Shop(shop::Request),
    Bank(bank::Request),
    Chest(chests::Request),
    Training(training::Request),
    Magic(magic::Request),
    Trade(trade::Request),
    Inn(inn::Request),
    Barber(barber::Request),
    Music(music::Request),
    Marriage(marriage::Request),
    Quest(quests::Request),
    Guild(guild::Request),
    Board(board::Request),
    /// A step through anything, for an admin, and an ordinary one for others.
    Glide {
        direction: Direction,
        to: Coords,
        timestamp: i32,
    },
}

impl Action {
    /// `None` for a packet that is not meant for a map.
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
            (F::Paperdoll | F::Book, _) => return Ok(gear::Request::parse(raw)?.map(Self::Gear)),
            (F::Shop, _) => return Ok(shop::Request::parse(raw)?.map(Self::Shop)),
            (F::Bank | F::Locker, _) => return Ok(bank::Request::parse(raw)?.map(Self::Bank)),
            (F::Chest, _) => return Ok(chests::Request::parse(raw)?.map(Self::Chest)),
            (F::StatSkill, _) => return Ok(training::Request::parse(raw)?.map(Self::Training)),
            (F::Spell, _) => return Ok(magic::Request::parse(raw)?.map(Self::Magic)),
            (F::Trade, _) => return Ok(trade::Request::parse(raw)?.map(Self::Trade)),
            (F::Citizen, _) => return Ok(inn::Request::parse(raw)?.map(Self::Inn)),
            (F::Barber, _) => return Ok(barber::Request::parse(raw)?.map(Self::Barber)),
            (F::Jukebox, _) => return Ok(music::Request::parse(raw)?.map(Self::Music)),
            (F::Marriage | F::Priest, _) => {
                return Ok(marriage::Request::parse(raw)?.map(Self::Marriage));
            }
            (F::Quest, _) => return Ok(quests::Request::parse(raw)?.map(Self::Quest)),
            (F::Guild, _) => return Ok(guild::Request::parse(raw)?.map(Self::Guild)),
            (F::Board, _) => return Ok(board::Request::parse(raw)?.map(Self::Board)),
            _ => return Ok(None),
        };
        Ok(Some(action))
    }

    /// eoweb asks about nobody after every step, which need not trouble a map.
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
