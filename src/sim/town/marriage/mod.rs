//! Lawyers, priests and weddings.

mod ceremony;
mod law;
mod priest;
#[cfg(test)]
pub(super) mod tests;

use std::collections::BTreeMap;

use eolib::protocol::net::client::*;
use eolib::protocol::net::{PacketAction as A, PacketFamily as F};
use eolib::protocol::r#pub::NpcType;
use serde::{Deserialize, Serialize};

use self::ceremony::Ceremony;
use self::priest::Proposal;

use super::{MapSim, SessionId};
use crate::content::traits::MAX_LABEL_CHARS;
use crate::protocol::{Malformed, Raw, text};

/// Names are in lower case.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) enum Request {
    OpenLaw { npc_index: i32 },
    Engage { dialog: i32, name: String },
    Divorce { dialog: i32, name: String },
    OpenPriest { npc_index: i32 },
    Propose { dialog: i32, name: String },
    Accept { proposal: i32 },
    SayIDo,
}

impl Request {
    pub(super) fn parse(raw: &Raw) -> Result<Option<Self>, Malformed> {
        let plain = |name: &str| text::clean(name.trim(), MAX_LABEL_CHARS).to_ascii_lowercase();
        Ok(Some(match (raw.family, raw.action) {
            (F::Marriage, A::Open) => {
                Self::OpenLaw { npc_index: raw.parse::<MarriageOpenClientPacket>(2)?.npc_index }
            }
            (F::Marriage, A::Request) => {
                let MarriageRequestClientPacket { request_type, session_id: dialog, name } =
                    raw.parse(6)?;
                let name = plain(&name);
                match request_type {
                    MarriageRequestType::MarriageApproval => Self::Engage { dialog, name },
                    MarriageRequestType::Divorce => Self::Divorce { dialog, name },
                    MarriageRequestType::Unrecognized(_) => {
                        return Err(raw.malformed("asks neither to marry nor to divorce"));
                    }
                }
            }
            (F::Priest, A::Open) => {
                Self::OpenPriest { npc_index: raw.parse::<PriestOpenClientPacket>(2)?.npc_index }
            }
            (F::Priest, A::Request) => {
                let PriestRequestClientPacket { session_id, name } = raw.parse(5)?;
                Self::Propose { dialog: session_id, name: plain(&name) }
            }
            (F::Priest, A::Accept) => {
                Self::Accept { proposal: raw.parse::<PriestAcceptClientPacket>(2)?.session_id }
            }
            // Its id is not read, since eoweb overwrites it on talking to a lawyer.
            (F::Priest, A::Use) => Self::SayIDo,
            _ => return Ok(None),
        }))
    }
}

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub(super) struct Chapel {
    /// By the one who is asked. They keep no other couple waiting.
    proposals: BTreeMap<SessionId, Proposal>,
    /// A map has one wedding at a time.
    ceremony: Option<Ceremony>,
}

impl MapSim {
    pub(super) fn handle_marriage(&mut self, session: SessionId, request: Request) -> Option<()> {
        match request {
            Request::OpenLaw { npc_index } => self.open_law(session, npc_index),
            Request::Engage { dialog, name } => {
                self.require_dialog(session, NpcType::Lawyer, Some(dialog))?;
                self.engage(session, name)
            }
            Request::Divorce { dialog, name } => {
                self.require_dialog(session, NpcType::Lawyer, Some(dialog))?;
                self.divorce(session, &name)
            }
            Request::OpenPriest { npc_index } => self.open_priest(session, npc_index),
            Request::Propose { dialog, name } => {
                let priest = self.require_dialog(session, NpcType::Priest, Some(dialog))?;
                self.propose(session, priest, dialog, &name)
            }
            Request::Accept { proposal } => self.accept_proposal(session, proposal),
            Request::SayIDo => self.say_i_do(session),
        }
    }

    /// Once a second.
    pub(super) fn run_wedding(&mut self) {
        self.chapel.proposals.retain(|_, proposal| self.now_ms < proposal.lapses_ms);
        self.run_ceremony();
    }

    fn player_called(&self, name: &str) -> Option<SessionId> {
        self.players.iter().find(|(_, it)| it.character.name == name).map(|(session, _)| *session)
    }
}
