//! Why a player's request changed nothing, and how they are told.

use eolib::protocol::net::server::{ChestSpecServerPacket, LockerSpecServerPacket};

use super::Scene;
use crate::content::notice::{self, Notice};
use crate::protocol::{MAX_CHAR, Packet, Raw};
use crate::sim::{SessionId, ledger};

/// What a rule returns. The map tells the player of a refusal, so a rule need only return it.
pub type Outcome<T = ()> = Result<T, Refusal>;

#[derive(Debug, Clone, PartialEq, Eq)]
#[must_use]
pub enum Refusal {
    /// The request needs no answer, since it came too late or no stock client sends it.
    Ignored,
    /// The player is told why in words.
    Notice(Notice),
    /// The protocol has a packet of its own for this refusal.
    Reply(Raw),
    Ledger(ledger::Refusal),
    /// A rule asked for a player or an NPC that it had already found on the map. This is a bug.
    Missing,
}

impl Refusal {
    pub fn reply(packet: &impl Packet) -> Self {
        Raw::of(packet).map_or(Self::Ignored, Self::Reply)
    }
}

impl From<Notice> for Refusal {
    fn from(notice: Notice) -> Self {
        Self::Notice(notice)
    }
}

impl From<ledger::Refusal> for Refusal {
    fn from(refusal: ledger::Refusal) -> Self {
        Self::Ledger(refusal)
    }
}

pub fn refuse<T>(why: impl Into<Refusal>) -> Outcome<T> {
    Err(why.into())
}

impl Scene {
    /// Tells a player why their request was refused, if it was. A tick has no player to tell.
    pub fn explain(&mut self, session: impl Into<Option<SessionId>>, outcome: Outcome) {
        if outcome == Err(Refusal::Missing) {
            tracing::error!("a rule on map {} lost track of a player or an NPC", self.map.id);
            debug_assert!(false, "a rule lost track of a player or an NPC");
        }
        let Some(session) = session.into() else { return };
        match outcome {
            Ok(()) | Err(Refusal::Ignored | Refusal::Missing) => {}
            Err(Refusal::Notice(notice)) => self.notify(session, &notice),
            Err(Refusal::Reply(packet)) => self.send(session, &packet),
            Err(Refusal::Ledger(ledger::Refusal::ChestFull)) => {
                // Neither eoweb nor EndlessClient knows this packet.
                self.send(session, &ChestSpecServerPacket {});
                self.notify(session, &notice::chest_full());
            }
            Err(Refusal::Ledger(ledger::Refusal::LockerFull { slots })) => {
                self.send(
                    session,
                    &LockerSpecServerPacket { locker_max_items: slots.min(MAX_CHAR) },
                );
            }
            Err(Refusal::Ledger(refusal)) => {
                if let Some(notice) = refusal.notice() {
                    self.notify(session, &notice);
                }
            }
        }
    }
}
