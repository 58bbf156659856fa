//! What a step of a map, or of the hub, asks of the world outside it.

use super::{HubRequest, MissingIds, Order, PartyId, Traveller};
use crate::content::Spot;
use crate::protocol::Bundle;
use crate::records::{Batch, BatchNumber, Change};
use crate::sim::SessionId;
use crate::sim::ledger::Saves;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Departure {
    /// The player's session asked to leave.
    Left,
    Died,
}

/// A map's or the hub's message to a session.
#[derive(Debug)]
pub enum Mail {
    Packets(Bundle),
    /// Whatever follows must wait until this batch is committed.
    Hold(BatchNumber),
    /// The player stepped on a warp, and is frozen until they leave.
    Warp(Spot),
    /// The character is off the map, and is now the session's to pass on or save.
    Departed(Box<Traveller>, Departure),
    /// The world has gained things that the client's files lack, so no packet may name them.
    OldFiles(Box<MissingIds>),
    /// The player must go, for this reason. Their character is still on the map.
    Kicked(&'static str),
    /// The map lost its in-memory state, including the character. What was already saved is kept.
    Lost,
    /// The session passes this on to the hub, since a map never waits on it.
    Hub(HubRequest),
    /// The hub names the player's party, and the session passes that on to its map.
    Party(Option<PartyId>),
    /// The hub gives an order, and the session passes it on to its map.
    Order(Box<Order>),
    /// The map has carried out the oldest order that it was given.
    Obeyed,
}

/// A state that a quest has entered, or an action that it has run. Both are given by position.
#[derive(Debug, Clone, Copy)]
pub struct QuestTrace {
    pub character: i32,
    pub quest: i32,
    pub state: usize,
    pub action: Option<usize>,
}

/// The effects of one step.
///
/// A change of value can only be recorded together with the players whom it concerns, and
/// [`Effects::carry_out`] holds those players before it delivers anything. So no feature can
/// tell a player of something that a crash would take back.
#[derive(Debug, Default)]
#[must_use]
pub struct Effects {
    pub(super) saves: Saves,
    mail: Vec<(SessionId, Mail)>,
    /// Only a harness reads this, since a turn passes through states that nothing else shows.
    pub quest_trace: Vec<QuestTrace>,
}

impl Effects {
    /// Records a change, holding the packets of those `concerned` until it is committed.
    pub(in crate::sim) fn save(
        &mut self,
        change: Change,
        concerned: impl IntoIterator<Item = SessionId>,
    ) {
        self.saves.save(change, concerned);
    }

    pub(in crate::sim) fn mail(&mut self, session: SessionId, mail: Mail) {
        self.mail.push((session, mail));
    }

    pub(super) fn make_room_for_mail(&mut self, letters: usize) {
        self.mail.reserve_exact(letters);
    }

    /// Returns effects that send each session a letter of no importance.
    #[cfg(test)]
    pub fn mail_to(sessions: impl Iterator<Item = SessionId>) -> Self {
        Self { mail: sessions.map(|session| (session, Mail::Obeyed)).collect(), ..Self::default() }
    }

    pub fn has_mail(&self) -> bool {
        !self.mail.is_empty()
    }

    /// Queues the batch, then delivers the holds and then the mail.
    pub fn carry_out(
        self,
        queue: impl FnOnce(Batch) -> BatchNumber,
        mut deliver: impl FnMut(SessionId, Mail),
    ) {
        let (batch, held) = self.saves.into_parts();
        if !batch.is_empty() {
            let number = queue(batch);
            held.into_iter().for_each(|session| deliver(session, Mail::Hold(number)));
        }
        self.mail.into_iter().for_each(|(session, mail)| deliver(session, mail));
    }
}
