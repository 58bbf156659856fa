//! The two sides of a transfer. Each is made in full, or is refused and changes nothing.

use eolib::protocol::Coords;

use super::{Ledger, Refusal, Sink, Source};
use crate::records::{ChestRecord, GroundRecord};

/// How to undo a debit.
#[must_use]
pub(super) enum Refund {
    To(Sink),
    /// The chest as it was, since emptying it starts its timers.
    Chest(Coords, ChestRecord),
    /// The wire index, and the stack as it was.
    Stack(i32, GroundRecord),
}

impl Ledger<'_> {
    pub(super) fn debit_from(
        &mut self,
        item: i32,
        amount: i32,
        from: Source,
    ) -> Result<Refund, Refusal> {
        let (taken, back) = match from {
            Source::Inventory(session) => (
                self.add_to_inventory(session, item, -amount),
                Sink::InventoryIgnoringWeight(session),
            ),
            Source::Worn(session, slot) => {
                (self.set_worn(session, slot, 0), Sink::Worn(session, slot))
            }
            Source::Bank(session) => (self.add_to_bank(session, -amount, 0), Sink::Bank(session)),
            Source::Locker(session) => {
                (self.add_to_locker(session, item, -amount), Sink::Locker(session))
            }
            Source::Made => (Ok(()), Sink::Gone),
            Source::Chest(tile) => {
                let before = self.chests.get(tile).clone();
                self.add_to_chest(tile, item, -amount);
                return Ok(Refund::Chest(tile, before));
            }
            Source::Ground { uid } => {
                return Ok(Refund::Stack(uid, self.take_from_ground(uid, amount)?));
            }
        };
        taken.map(|()| Refund::To(back))
    }

    /// Adds an item to a sink. For the ground, returns the new stack's wire index and record.
    pub(super) fn credit_to(
        &mut self,
        item: i32,
        amount: i32,
        to: Sink,
    ) -> Result<Option<(i32, GroundRecord)>, Refusal> {
        match to {
            Sink::Inventory(session) | Sink::InventoryIgnoringWeight(session) => {
                self.add_to_inventory(session, item, amount)?
            }
            Sink::Worn(session, slot) => self.set_worn(session, slot, item)?,
            Sink::Bank(session) => self.add_to_bank(session, amount, 0)?,
            Sink::Locker(session) => self.add_to_locker(session, item, amount)?,
            Sink::Chest(tile) => self.add_to_chest(tile, item, amount),
            Sink::Ground { tile, owner, protection_ms } => {
                return self.put_on_ground(item, amount, tile, owner, protection_ms).map(Some);
            }
            Sink::Gone => {}
        }
        Ok(None)
    }

    /// Undoes a debit in memory. The caller removes the debit from the batch.
    pub(super) fn refund(&mut self, item: i32, amount: i32, refund: Refund) -> Result<(), Refusal> {
        match refund {
            Refund::To(sink) => return self.credit_to(item, amount, sink).map(drop),
            Refund::Chest(tile, before) => self.chests.put_back(tile, before),
            Refund::Stack(uid, before) => self.ground.put_back(uid, before),
        }
        Ok(())
    }
}
