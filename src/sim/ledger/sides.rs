//! The two sides of a transfer. Each is made in full, or is refused and changes nothing.

use eolib::protocol::Coords;

use super::{Ledger, Refusal, Sink, Source};
use crate::records::{Change, ChestRecord, GroundRecord, Holder, Pocket, SocietyChange};
use crate::sim::SessionId;

/// How to undo a debit.
#[must_use]
pub(super) enum Refund {
    To(Sink<'static>),
    /// The chest as it was, since emptying it starts its timers.
    Chest(Coords, ChestRecord),
    /// The wire index, and the stack as it was.
    Stack(i32, GroundRecord),
}

impl Ledger<'_> {
    fn pocket(&self, session: SessionId, pocket: Pocket) -> Result<Holder, Refusal> {
        Ok(Holder::Character(self.owner(session)?.character, pocket))
    }

    /// Names a source as the ledger's rows do. For the ground, it also returns the stack.
    pub(super) fn holder_of_source(
        &self,
        from: Source,
    ) -> Result<(Holder, Option<GroundRecord>), Refusal> {
        let holder = match from {
            Source::Inventory(session) => self.pocket(session, Pocket::Inventory)?,
            Source::Worn(session, _) => self.pocket(session, Pocket::Worn)?,
            Source::Bank(session) => self.pocket(session, Pocket::Bank)?,
            Source::Locker(session) => self.pocket(session, Pocket::Locker)?,
            Source::Chest(tile) => Holder::chest(self.map.id, tile),
            Source::Made => Holder::Nobody,
            Source::Ground { uid } => {
                let stack = *self.ground.get(uid).ok_or(Refusal::Nothing)?;
                return Ok((
                    Holder::Ground { map: self.map.id, serial: stack.serial },
                    Some(stack),
                ));
            }
        };
        Ok((holder, None))
    }

    /// Names a sink as the ledger's rows do. `serial` is that of a new stack on the ground.
    pub(super) fn holder_of_sink(&self, to: Sink, serial: i64) -> Result<Holder, Refusal> {
        Ok(match to {
            Sink::Inventory(session) | Sink::InventoryIgnoringWeight(session) => {
                self.pocket(session, Pocket::Inventory)?
            }
            Sink::Worn(session, _) => self.pocket(session, Pocket::Worn)?,
            Sink::Bank(session) => self.pocket(session, Pocket::Bank)?,
            Sink::Locker(session) => self.pocket(session, Pocket::Locker)?,
            Sink::Chest(tile) => Holder::chest(self.map.id, tile),
            Sink::Ground { .. } => Holder::Ground { map: self.map.id, serial },
            Sink::Guild(tag) => Holder::Guild(tag.into()),
            Sink::Gone => Holder::Nobody,
        })
    }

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

    /// Adds an item to a sink. For the ground, `npc` is what dropped it, or 0, and the result is the
    /// new stack's wire index and record.
    pub(super) fn credit_to(
        &mut self,
        item: i32,
        amount: i32,
        to: Sink,
        npc: i32,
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
                return self.put_on_ground(item, amount, tile, owner, protection_ms, npc).map(Some);
            }
            Sink::Guild(tag) => {
                let deposit = SocietyChange::GuildBank { tag: tag.into(), change: amount };
                self.saves.save(Change::Society(deposit), []);
            }
            Sink::Gone => {}
        }
        Ok(None)
    }

    /// Undoes a debit in memory. The caller removes the debit from the batch.
    pub(super) fn refund(&mut self, item: i32, amount: i32, refund: Refund) -> Result<(), Refusal> {
        match refund {
            Refund::To(sink) => return self.credit_to(item, amount, sink, 0).map(drop),
            Refund::Chest(tile, before) => self.chests.put_back(tile, before),
            Refund::Stack(uid, before) => self.ground.put_back(uid, before),
        }
        Ok(())
    }
}
