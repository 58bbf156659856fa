//! What a player, or their map, can ask of the hub.

use eolib::protocol::net::client::*;
use eolib::protocol::net::{PacketAction as A, PacketFamily as F, PartyRequestType};

use crate::content::Spot;
use crate::protocol::{Malformed, Raw};
use crate::records::RANKS;
use crate::sim::SessionId;
use crate::sim::character::Profile;
use serde::{Deserialize, Serialize};

/// A party's id, which is never reused.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct PartyId(pub u64);

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Channel {
    Party,
    Guild,
    Global,
    Whisper { to: String },
    Admins,
    Announcement,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum HubRequest {
    /// The map reports that the player's level or share of HP has changed.
    Report {
        level: i32,
        hp_percentage: i32,
    },
    /// The map reports that the player's profile has changed.
    ProfileChanged(Profile),
    /// The map has dealt with an order to pay, and has told the player.
    Billed {
        is_paid: bool,
    },
    /// The map has carried out an [`Order::Sanction`](crate::sim::Order::Sanction).
    Sanctioned,
    /// A quest shakes every map.
    QuakeWorld {
        strength: i32,
    },
    /// The map answers an admin, who may be elsewhere.
    Relay {
        to: SessionId,
        packets: Vec<Raw>,
    },
    /// An admin wants `whom` sent to this player's tile.
    Fetch {
        whom: SessionId,
        to: Spot,
    },
    Guild(GuildRequest),
    /// The map has checked that this board is open.
    Board(i32, BoardRequest),
    /// The map has checked that `whom` is in view.
    AskForParty {
        whom: SessionId,
        kind: PartyRequestType,
    },
    AcceptParty {
        asker_id: i32,
        kind: PartyRequestType,
    },
    /// A player leaves a party by removing their own id.
    RemoveFromParty {
        player_id: i32,
    },
    ListParty,
    Say(Channel, String),
    /// The player asks for help, or reports another.
    WriteToAdmins {
        about: Option<String>,
        message: String,
    },
    AllowWhispers(bool),
    OpenGlobal,
    Find(String),
}

impl HubRequest {
    /// Names the kind of request for a log, with none of its contents.
    pub fn name(&self) -> &'static str {
        match self {
            Self::Say(Channel::Global, _) => "GlobalChat",
            Self::Say(Channel::Announcement, _) => "Announcement",
            Self::Say(..) => "Chat",
            Self::Guild(_) | Self::Billed { .. } => "Guild",
            Self::Board(..) | Self::WriteToAdmins { .. } => "Board",
            Self::AskForParty { .. }
            | Self::AcceptParty { .. }
            | Self::RemoveFromParty { .. }
            | Self::ListParty => "Party",
            Self::QuakeWorld { .. } => "Quake",
            _ => "Request",
        }
    }

    /// Returns `None` for a packet that is not meant for the hub.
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
            (F::Guild, A::Accept) => Self::Guild(GuildRequest::AgreeToFound {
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

/// A request about a guild. All but `AgreeToFound` and `Recruit` come through the guild master's window.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub enum GuildRequest {
    Propose {
        tag: String,
        name: String,
    },
    /// The player agrees to be one of the founders.
    AgreeToFound {
        leader_id: i32,
    },
    Found {
        description: String,
    },
    Apply {
        tag: String,
        recruiter: String,
    },
    Recruit {
        player_id: i32,
    },
    /// Leaves the guild. This is the default only as a placeholder, since recordings omit guild
    /// requests.
    #[default]
    Leave,
    Disband,
    Expel {
        name: String,
    },
    Rank {
        name: String,
        rank: i32,
    },
    Read(GuildInfoType),
    Describe(String),
    NameRanks(Box<[String; RANKS]>),
    Deposit {
        gold: i32,
    },
    /// This and `LookUp` name the guild by its tag or its name.
    ListMembers(String),
    LookUp(String),
}

#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub enum BoardRequest {
    #[default]
    List,
    Read {
        id: i32,
    },
    Remove {
        id: i32,
    },
    Post {
        subject: String,
        body: String,
    },
}
