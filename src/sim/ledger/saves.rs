//! The changes that one step saves, and the players who must wait for them.

use crate::records::{Batch, Change};
use crate::sim::SessionId;

#[derive(Debug, Default)]
pub struct Saves {
    batch: Batch,
    held: Vec<SessionId>,
}

impl Saves {
    /// Records a change, and holds the packets of those `concerned` until it is committed.
    pub fn save(&mut self, change: Change, concerned: impl IntoIterator<Item = SessionId>) {
        self.batch.push(change);
        for session in concerned {
            if !self.held.contains(&session) {
                self.held.push(session);
            }
        }
    }

    /// Returns the batch, and the players whom it holds.
    pub fn into_parts(self) -> (Batch, Vec<SessionId>) {
        (self.batch, self.held)
    }

    /// Returns a point to rewind to, for a deal that may have to be taken back.
    pub(super) fn mark(&self) -> (usize, usize) {
        (self.batch.len(), self.held.len())
    }

    pub(super) fn rewind(&mut self, (changes, held): (usize, usize)) {
        self.batch.truncate(changes);
        self.held.truncate(held);
    }
}
