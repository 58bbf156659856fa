//! What a player, or their map, can ask of the hub.

use eolib::protocol::net::client::*;
use eolib::protocol::net::{PacketAction as A, PacketFamily as F, PartyRequestType};

use super::{BoardRequest, GuildRequest};
use crate::content::Spot;
use crate::protocol::{Malformed, Raw};
use crate::records::SocietyChange;
use crate::sim::SessionId;
use crate::sim::identity::Profile;

#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) enum Channel {
    Party,
    Guild,
    Global,
    Whisper { to: String },
    Admins,
    Announcement,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) enum HubRequest {
    /// From the map, when either has changed.
    Report {
        level: i32,
        hp_percentage: i32,
    },
    /// From the map, when it has changed.
    Describe(Profile),
    /// From the map, which has saved it.
    Note(Box<SocietyChange>),
    /// From the map, which has told the player.
    Billed {
        is_paid: bool,
    },
    /// From the map, which has carried out an [`Order::Sanction`](crate::sim::Order::Sanction).
    Sanctioned,
    /// From the map, for a quest.
    QuakeWorld {
        strength: i32,
    },
    /// From the map, for an admin who is elsewhere.
    Relay {
        to: SessionId,
        packets: Vec<Raw>,
    },
    /// From the map, for an admin: send them to this player's tile.
    Fetch {
        whom: SessionId,
        to: Spot,
    },
    Guild(GuildRequest),
    /// From the map, which has checked that this board is open.
    Board(i32, BoardRequest),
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
    Say(Channel, String),
    /// For help, or about a player.
    WriteToAdmins {
        about: Option<String>,
        message: String,
    },
    AllowWhispers(bool),
    OpenGlobal,
    Find(String),
}

impl HubRequest {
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
            (F::Talk, A::Open) => {
                Self::Say(Channel::Party, raw.parse::<TalkOpenClientPacket>(0)?.message)
            }
            (F::Talk, A::Msg) => {
                Self::Say(Channel::Global, raw.parse::<TalkMsgClientPacket>(0)?.message)
            }
            (F::Talk, A::Tell) => {
                let TalkTellClientPacket { name, message } = raw.parse(0)?;
                Self::Say(Channel::Whisper { to: name }, message)
            }
            (F::Global, A::Remove | A::Player) => Self::AllowWhispers(raw.action == A::Remove),
            (F::Talk, A::Request) => {
                Self::Say(Channel::Guild, raw.parse::<TalkRequestClientPacket>(0)?.message)
            }
            (F::Talk, A::Admin) => {
                Self::Say(Channel::Admins, raw.parse::<TalkAdminClientPacket>(0)?.message)
            }
            (F::Talk, A::Announce) => {
                Self::Say(Channel::Announcement, raw.parse::<TalkAnnounceClientPacket>(0)?.message)
            }
            (F::AdminInteract, A::Tell) => Self::WriteToAdmins {
                about: None,
                message: raw.parse::<AdminInteractTellClientPacket>(0)?.message,
            },
            (F::AdminInteract, A::Report) => {
                let AdminInteractReportClientPacket { reportee, message } = raw.parse(0)?;
                Self::WriteToAdmins { about: Some(reportee), message }
            }
            (F::Guild, A::Accept) => Self::Guild(GuildRequest::Second {
                leader_id: raw.parse::<GuildAcceptClientPacket>(6)?.inviter_player_id,
            }),
            (F::Guild, A::Use) => Self::Guild(GuildRequest::Recruit {
                player_id: raw.parse::<GuildUseClientPacket>(2)?.player_id,
            }),
            (F::Global, A::Open) => Self::OpenGlobal,
            (F::Players, A::Accept) => Self::Find(raw.parse::<PlayersAcceptClientPacket>(0)?.name),
            _ => return Ok(None),
        }))
    }
}
