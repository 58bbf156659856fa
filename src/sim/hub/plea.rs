//! What a player, or their map, can ask of the hub.

use eolib::protocol::net::client::*;
use eolib::protocol::net::{PacketAction as A, PacketFamily as F, PartyRequestType};

use crate::packet::{Malformed, Raw};
use crate::sim::SessionId;
use crate::sim::identity::Profile;
use crate::sim::save::Amendment;

#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) enum Plea {
    /// From the map, when either has changed.
    Report {
        level: i32,
        hp_percentage: i32,
    },
    /// From the map, when it has changed.
    Describe(Profile),
    /// From the map, which has saved it.
    Note(Box<Amendment>),
    /// From the map. With no gold left, it could not pay.
    Paid {
        gold_left: Option<i32>,
    },
    /// From the map, for a quest.
    QuakeWorld {
        strength: i32,
    },
    /// From the map, which has checked that they are in view.
    AskForParty {
        whom: SessionId,
        kind: PartyRequestType,
    },
    AcceptParty {
        asker_id: i32,
        kind: PartyRequestType,
    },
    /// Oneself, to leave it.
    RemoveFromParty {
        player_id: i32,
    },
    ListParty,
    SayToParty(String),
    SayToAll(String),
    Whisper {
        name: String,
        message: String,
    },
    AllowWhispers(bool),
    OpenGlobal,
    Find(String),
}

impl Plea {
    /// `None` for a packet that is not meant for the hub.
    pub fn parse(raw: &Raw) -> Result<Option<Self>, Malformed> {
        Ok(Some(match (raw.family, raw.action) {
            (F::Party, A::Accept) => {
                let PartyAcceptClientPacket { request_type, inviter_player_id } = raw.parse(3)?;
                Self::AcceptParty { asker_id: inviter_player_id, kind: request_type }
            }
            (F::Party, A::Remove) => Self::RemoveFromParty {
                player_id: raw.parse::<PartyRemoveClientPacket>(2)?.player_id,
            },
            (F::Party, A::Take) => Self::ListParty,
            (F::Talk, A::Open) => Self::SayToParty(raw.parse::<TalkOpenClientPacket>(0)?.message),
            (F::Talk, A::Msg) => Self::SayToAll(raw.parse::<TalkMsgClientPacket>(0)?.message),
            (F::Talk, A::Tell) => {
                let TalkTellClientPacket { name, message } = raw.parse(0)?;
                Self::Whisper { name, message }
            }
            (F::Global, A::Remove | A::Player) => Self::AllowWhispers(raw.action == A::Remove),
            (F::Global, A::Open) => Self::OpenGlobal,
            (F::Players, A::Accept) => Self::Find(raw.parse::<PlayersAcceptClientPacket>(0)?.name),
            _ => return Ok(None),
        }))
    }
}
