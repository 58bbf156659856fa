//! Lawyers, priests and weddings.

mod ceremony;
mod law;
mod priest;
#[cfg(test)]
pub mod tests;

use std::collections::BTreeMap;

use eolib::protocol::net::client::*;
use eolib::protocol::net::{PacketAction as A, PacketFamily as F};
use eolib::protocol::r#pub::NpcType;
use serde::{Deserialize, Serialize};

use self::ceremony::Ceremony;
pub use self::law::lawyers_reply;
use self::priest::Proposal;

use super::quotes::Quotes;
use crate::content::notice;
use crate::content::traits::MAX_LABEL_CHARS;
use crate::protocol::{Malformed, Raw, text};
use crate::sim::SessionId;
use crate::sim::npc::Npcs;
use crate::sim::scene::{Outcome, Scene, refuse};

/// A request to a lawyer or a priest. Names are in lower case.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub enum Request {
    OpenLaw { npc_index: i32 },
    Engage { dialog: i32, name: String },
    Divorce { dialog: i32, name: String },
    OpenPriest { npc_index: i32 },
    Propose { dialog: i32, name: String },
    Accept { proposal: i32 },
    SayIDo,
}

impl Request {
    pub fn parse(raw: &Raw) -> Result<Option<Self>, Malformed> {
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
            // The packet's session id is not read, since eoweb overwrites it when the player talks
            // to a lawyer.
            (F::Priest, A::Use) => Self::SayIDo,
            _ => return Ok(None),
        }))
    }
}

/// The weddings of a map, asked for and under way.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Chapel {
    /// The proposals, by the player who is asked. A proposal does not block other couples.
    proposals: BTreeMap<SessionId, Proposal>,
    /// A map has one wedding at a time.
    ceremony: Option<Ceremony>,
}

/// A map's weddings, with the priests who speak at them.
pub struct Weddings<'a> {
    pub chapel: &'a mut Chapel,
    pub scene: &'a mut Scene,
    pub npcs: &'a mut Npcs,
    pub quotes: &'a mut Quotes,
}

impl Weddings<'_> {
    pub fn handle(&mut self, session: SessionId, request: Request) -> Outcome {
        let (scene, quotes) = (&mut *self.scene, &mut *self.quotes);
        if !scene.content.rules.society.has_marriage {
            return refuse(notice::no_marriage());
        }
        match request {
            Request::OpenLaw { npc_index } => {
                let npc =
                    self.npcs.to_talk_to(scene.player(session)?, npc_index, NpcType::Lawyer)?;
                law::open(scene, quotes, session, npc)
            }
            Request::Engage { dialog, name } => {
                scene.require_dialog(session, NpcType::Lawyer, Some(dialog))?;
                law::engage(scene, quotes, session, name)
            }
            Request::Divorce { dialog, name } => {
                scene.require_dialog(session, NpcType::Lawyer, Some(dialog))?;
                law::divorce(scene, quotes, session, &name)
            }
            Request::OpenPriest { npc_index } => self.open_priest(session, npc_index),
            Request::Propose { dialog, name } => {
                let priest = scene.require_dialog(session, NpcType::Priest, Some(dialog))?;
                self.propose(session, priest, dialog, &name)
            }
            Request::Accept { proposal } => self.accept_proposal(session, proposal),
            Request::SayIDo => self.say_i_do(session),
        }
    }

    /// Lets proposals lapse, and moves the ceremony on. It is called once a second.
    pub fn run(&mut self) {
        self.chapel.proposals.retain(|_, proposal| self.scene.now_ms < proposal.lapses_ms);
        self.run_ceremony();
    }
}

fn player_called(scene: &Scene, name: &str) -> Option<SessionId> {
    scene.players.iter().find(|(_, it)| it.character.name == name).map(|(session, _)| *session)
}
