//! What lies in a map's chests, and when their refills come back.

use std::collections::{BTreeMap, BTreeSet};

use eolib::protocol::Coords;
use rand::seq::IndexedRandom;
use rand::{RngExt, SeedableRng};
use serde::{Deserialize, Serialize};

use super::holdings::add;
use super::{Ledger, Sink, Source, listed};
use crate::content::map::fixtures::Refill;
use crate::content::settings::EconomyRules;
use crate::protocol::geometry::pair;
use crate::records::{Amounts, Cause, Change, ChestRecord, ChestTimer};
use crate::sim::Dice;

static UNTOUCHED: ChestRecord = ChestRecord { items: BTreeMap::new(), timers: BTreeMap::new() };

/// The chests by `(x, y)`. Those that the map no longer has are kept, in case they come back.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Chests(BTreeMap<(i32, i32), ChestRecord>);

impl Chests {
    pub fn new(saved: BTreeMap<(i32, i32), ChestRecord>) -> Self {
        Self(saved)
    }

    pub(super) fn get(&self, tile: Coords) -> &ChestRecord {
        self.0.get(&pair(tile)).unwrap_or(&UNTOUCHED)
    }

    pub(super) fn put_back(&mut self, tile: Coords, chest: ChestRecord) {
        self.0.insert(pair(tile), chest);
    }

    pub fn items(&self, tile: Coords) -> &Amounts {
        &self.get(tile).items
    }
}

/// Returns a refill's wait. It is at least a minute, since a wait of 0 would give unlimited items.
fn wait_ms(refill: &Refill) -> i64 {
    60_000 * i64::from(refill.minutes.max(1))
}

/// Returns when a wait that began with `timer` is over. Its random delay is drawn from the moment
/// at which it began, so that neither another look nor a restart draws it again.
fn due_ms(timer: &ChestTimer, wait_ms: i64, rules: &EconomyRules) -> i64 {
    let longest_ms = rules.chest_delay_ms + (wait_ms as f64 * rules.chest_delay_share) as i64;
    let delay_ms = Dice::seed_from_u64(timer.taken_at_ms as u64).random_range(0..=longest_ms);
    timer.taken_at_ms.saturating_add(wait_ms + delay_ms)
}

impl Ledger<'_> {
    /// Returns the refills of the slots that are empty. A slot counts as empty if the content no
    /// longer has its item.
    fn waiting_refills(&self, tile: Coords) -> impl Iterator<Item = &Refill> {
        let timers = &self.chests.get(tile).timers;
        let is_stocked = move |slot: i32| {
            let mut timers = timers.range((slot, 0)..=(slot, i32::MAX));
            timers.any(|(_, timer)| self.content.items.contains_key(&timer.item))
        };
        let refills = self.map.fixtures.chest(tile).into_iter().flat_map(|chest| &chest.refills);
        refills.filter(move |refill| !is_stocked(refill.slot))
    }

    /// Returns whether one more kind of item fits. Slots that are waiting for a refill are
    /// reserved.
    pub(super) fn chest_has_a_slot(&self, tile: Coords) -> bool {
        let kept = BTreeSet::from_iter(self.waiting_refills(tile).map(|refill| refill.slot));
        listed(self.chests.items(tile), self.content).len() + kept.len()
            < self.content.rules.economy.chest_slots
    }

    pub(super) fn add_to_chest(&mut self, tile: Coords, item: i32, change: i32) {
        let chest = self.chests.0.entry(pair(tile)).or_default();
        let amount = add(&mut chest.items, item, change);
        let emptied = chest.timers.iter().filter(|(_, timer)| amount == 0 && timer.item == item);
        for key in Vec::from_iter(emptied.map(|(key, _)| *key)) {
            self.set_chest_timer(tile, key, ChestTimer { item: 0, taken_at_ms: self.now_ms });
        }
        self.saves.save(Change::ChestItem { map: self.map.id, tile, item, amount }, []);
    }

    fn set_chest_timer(&mut self, tile: Coords, (slot, minutes): (i32, i32), timer: ChestTimer) {
        self.chests.0.entry(pair(tile)).or_default().timers.insert((slot, minutes), timer);
        self.saves.save(Change::ChestTimer { map: self.map.id, tile, slot, minutes, timer }, []);
    }

    /// Adds the refills that are due, and returns whether there were any. Players cannot see a
    /// closed chest refill, so this runs only when somebody looks inside.
    pub fn refill_chest(&mut self, tile: Coords, dice: &mut Dice) -> bool {
        let mut by_slot = BTreeMap::<i32, Vec<Refill>>::new();
        for refill in self.waiting_refills(tile) {
            by_slot.entry(refill.slot).or_default().push(*refill);
        }
        let mut is_refilled = false;
        for (slot, refills) in by_slot {
            let timers = &self.chests.get(tile).timers;
            let is_over = |key, wait_ms| {
                timers.get(&key).is_none_or(|timer: &ChestTimer| {
                    due_ms(timer, wait_ms, &self.content.rules.economy) <= self.now_ms
                })
            };
            // A slot stays empty for its shortest time, whichever refill was taken.
            let least_ms = refills.iter().map(wait_ms).min().unwrap_or(0);
            let is_rested = refills.iter().all(|refill| is_over((slot, refill.minutes), least_ms));
            let is_due =
                |refill: &&Refill| is_rested && is_over((slot, refill.minutes), wait_ms(refill));
            let due = Vec::from_iter(refills.iter().filter(is_due));
            if let Some(&&Refill { item, amount, minutes, .. }) = due.choose(dice)
                && self
                    .transfer(Cause::Refill, item, amount, Source::Made, Sink::Chest(tile))
                    .is_ok()
            {
                self.set_chest_timer(tile, (slot, minutes), ChestTimer { item, taken_at_ms: 0 });
                is_refilled = true;
            }
        }
        is_refilled
    }
}
