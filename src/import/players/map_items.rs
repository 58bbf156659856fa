//! Puts back the items that lay on a map's ground and in its chests.

use std::collections::BTreeMap;

use eolib::protocol::Coords;
use serde::Deserialize;

use super::audit::{Audit, Sum};
use super::character::sendable;
use crate::content::map::Map;
use crate::protocol::MAX_THREE;
use crate::protocol::geometry::at;
use crate::records::{Change, ChestTimer, GroundRecord};
use crate::store::import::Quantity;

/// A stack as reoserv and etheos save it.
#[derive(Deserialize)]
pub(super) struct Stack {
    x: i32,
    y: i32,
    #[serde(alias = "itemId")]
    id: i64,
    amount: i64,
    /// The chest slot whose refill produced the stack, from 1. It is 0 if a player put the stack
    /// there.
    #[serde(default)]
    slot: i32,
}

/// A chest's x and y, and one of its slots, from 1.
pub(super) type Slot = (i32, i32, i32);

#[derive(Default)]
pub(super) struct MapItems {
    pub ground: Vec<Stack>,
    pub in_chests: Vec<Stack>,
}

impl MapItems {
    /// Returns the changes that put the items on `map`. With no map they are all left out.
    /// `taken_at_ms` says when a slot's refill was last taken.
    pub fn changes(
        &self,
        map: Option<&Map>,
        taken_at_ms: impl Fn(Slot) -> i64,
        now_ms: i64,
        audit: &mut Audit,
    ) -> Vec<Change> {
        let mut changes = Vec::new();
        for (stack, serial) in self.ground.iter().zip(1..) {
            if let Some((map, tile, item, amount)) =
                place(stack, map, Quantity::GroundItems, 0, audit)
            {
                let (owner, protected_until_ms, dropped_at_ms) = (0, 0, now_ms);
                let item = GroundRecord {
                    serial,
                    item,
                    amount,
                    tile,
                    owner,
                    protected_until_ms,
                    dropped_at_ms,
                    npc: 0,
                };
                changes.push(Change::GroundPut { map, item });
            }
        }
        let mut chests = BTreeMap::new();
        for stack in &self.in_chests {
            let there = chests.entry((stack.x, stack.y, stack.id)).or_insert(0);
            if let Some((map, tile, item, added)) =
                place(stack, map, Quantity::ChestItems, *there, audit)
            {
                *there += added;
                changes.push(Change::ChestItem { map, tile, item, amount: *there });
            }
        }
        changes.extend(map.into_iter().flat_map(|map| timers(&self.in_chests, map, &taken_at_ms)));
        changes
    }
}

/// Returns a stack's map, tile and item, and how much of it fits on top of the amount `there`.
fn place(
    stack: &Stack,
    map: Option<&Map>,
    quantity: Quantity,
    there: i32,
    audit: &mut Audit,
) -> Option<(i32, Coords, i32, i32)> {
    let Stack { x, y, id, amount, .. } = *stack;
    let (tile, fitting) = (at(x, y), amount.clamp(0, (MAX_THREE - there).into()) as i32);
    let map = map.filter(|map| match quantity {
        Quantity::ChestItems => map.fixtures.chest(tile).is_some(),
        _ => map.contains(tile),
    });
    let placed = map.zip(sendable(id)).filter(|_| fitting > 0);
    let kept = placed.map_or(0, |_| fitting);
    audit.found(quantity, amount);
    if i64::from(kept) != amount {
        audit.left_out(quantity, Sum::from(amount) - Sum::from(kept));
        let cause = match map {
            None => "the map is gone or has changed since",
            Some(_) => "no stack can be that",
        };
        audit.warn(format!("of {amount} of item {id} at ({x}, {y}), {kept} are kept: {cause}"));
    }
    placed.map(|(map, item)| (map.id, tile, item, kept))
}

/// Returns the refill timers of a map's chests. Without them, every chest would refill at once, on
/// top of the refill that it already holds.
fn timers(in_chests: &[Stack], map: &Map, taken_at_ms: impl Fn(Slot) -> i64) -> Vec<Change> {
    let stocked = in_chests.iter().map(|it| ((it.x, it.y, it.slot), it.id));
    let stocked = BTreeMap::from_iter(stocked);
    let mut timers = BTreeMap::new();
    for (Coords { x, y }, chest) in map.fixtures.chests() {
        for refill in &chest.refills {
            let key = (x, y, refill.slot + 1);
            let timer = timers
                .entry((x, y, refill.slot, refill.minutes))
                .or_insert(ChestTimer { item: 0, taken_at_ms: taken_at_ms(key) });
            if stocked.get(&key) == Some(&refill.item.into()) {
                timer.item = refill.item;
            }
        }
    }
    let change = |((x, y, slot, minutes), timer)| Change::ChestTimer {
        map: map.id,
        tile: at(x, y),
        slot,
        minutes,
        timer,
    };
    timers.into_iter().map(change).collect()
}
