//! The stacks that lie on a map.

use std::collections::BTreeMap;

use eolib::protocol::Coords;
use serde::{Deserialize, Serialize};

use super::{Ledger, Refusal};
use crate::content::Content;
use crate::content::map::Map;
use crate::content::settings::{MAX_GROUND_ITEMS, Rules};
use crate::protocol::MAX_SAFE_SHORT;
use crate::records::{Change, GroundRecord, MapRecord};
use crate::sim::SessionId;
use crate::sim::grid::Grid;

#[derive(Clone, Serialize, Deserialize)]
pub struct Ground {
    /// The stacks, by the index that clients know them by.
    stacks: BTreeMap<i32, GroundRecord>,
    /// The indexes by serial, which puts the oldest first.
    #[serde(skip)]
    by_age: BTreeMap<i64, i32>,
    #[serde(skip)]
    tiles: Grid<i32>,
    /// The stacks whose item or tile the content does not have. They stay in the store, and return
    /// if a reload restores what they need. Snapshots skip them, since no recording spans a reload.
    #[serde(skip)]
    unseen: Vec<GroundRecord>,
    last_serial: i64,
    last_uid: i32,
}

impl Ground {
    pub fn new(content: &Content, map: &Map, saved: MapRecord) -> Self {
        let mut ground = Self {
            stacks: BTreeMap::new(),
            by_age: BTreeMap::new(),
            tiles: Grid::new(map),
            last_serial: saved.last_serial,
            last_uid: 0,
            unseen: saved.ground,
        };
        ground.reload(content, map);
        ground
    }

    /// Fits the stacks to new content, and says whether any came or went.
    pub fn reload(&mut self, content: &Content, map: &Map) -> bool {
        let fits = |stack: &GroundRecord| {
            content.items.contains_key(&stack.item) && map.contains(stack.tile)
        };
        let (kept, gone): (Vec<_>, Vec<_>) =
            std::mem::take(&mut self.stacks).into_iter().partition(|(_, stack)| fits(stack));
        let room = MAX_GROUND_ITEMS.saturating_sub(kept.len());
        let back = Vec::from_iter(self.unseen.extract_if(.., |stack| fits(stack)).take(room));
        (self.by_age, self.tiles) = (BTreeMap::new(), Grid::new(map));
        kept.into_iter().for_each(|(uid, stack)| self.put(uid, stack));
        for stack in &back {
            self.insert(*stack);
        }
        self.unseen.extend(gone.iter().map(|(_, stack)| stack));
        !back.is_empty() || !gone.is_empty()
    }

    pub fn get(&self, uid: i32) -> Option<&GroundRecord> {
        self.stacks.get(&uid)
    }

    pub fn stack_count(&self) -> usize {
        self.stacks.len()
    }

    pub fn is_full(&self, rules: &Rules) -> bool {
        self.stacks.len() >= rules.max_ground_items
    }

    pub fn tiles(&self) -> &Grid<i32> {
        &self.tiles
    }

    pub fn oldest_first(&self) -> impl Iterator<Item = (i32, &GroundRecord)> {
        self.by_age.values().filter_map(|uid| Some((*uid, self.get(*uid)?)))
    }

    /// Adds a stack, and returns its index. Indexes are assigned in rotation, so a freed index is
    /// not reused while clients may still remember it. There are far more indexes than stacks.
    fn insert(&mut self, stack: GroundRecord) -> i32 {
        loop {
            self.last_uid = self.last_uid % MAX_SAFE_SHORT + 1;
            if !self.stacks.contains_key(&self.last_uid) {
                break;
            }
        }
        self.put(self.last_uid, stack);
        self.last_uid
    }

    fn put(&mut self, uid: i32, stack: GroundRecord) {
        self.stacks.insert(uid, stack);
        self.by_age.insert(stack.serial, uid);
        self.tiles.insert(uid, stack.tile);
    }

    pub(super) fn put_back(&mut self, uid: i32, stack: GroundRecord) {
        self.tiles.remove(uid, stack.tile);
        self.put(uid, stack);
    }

    /// Fills an empty ground from one that was read from a snapshot.
    pub fn restore(&mut self, saved: Self) {
        (self.last_serial, self.last_uid) = (saved.last_serial, saved.last_uid);
        saved
            .stacks
            .into_iter()
            .take(MAX_GROUND_ITEMS)
            .for_each(|(uid, stack)| self.put(uid, stack));
    }

    #[cfg(test)]
    pub fn skip_to_last_uid(&mut self) {
        self.last_uid = MAX_SAFE_SHORT;
    }
}

impl Ledger<'_> {
    pub(super) fn put_on_ground(
        &mut self,
        item: i32,
        amount: i32,
        tile: Coords,
        owner: SessionId,
        protection_ms: i64,
        npc: i32,
    ) -> Result<(i32, GroundRecord), Refusal> {
        let character = self.owner(owner)?.character;
        self.ground.last_serial += 1;
        let stack = GroundRecord {
            serial: self.ground.last_serial,
            item,
            amount,
            tile,
            owner: character,
            protected_until_ms: self.now_ms + protection_ms,
            dropped_at_ms: self.now_ms,
            npc,
        };
        self.saves.save(Change::GroundPut { map: self.map.id, item: stack }, [owner]);
        Ok((self.ground.insert(stack), stack))
    }

    /// Takes `amount` from a stack, and returns the stack as it was before.
    pub(super) fn take_from_ground(
        &mut self,
        uid: i32,
        amount: i32,
    ) -> Result<GroundRecord, Refusal> {
        let stack = self.ground.stacks.get_mut(&uid).ok_or(Refusal::Nothing)?;
        let before = *stack;
        stack.amount -= amount;
        let GroundRecord { serial, amount, tile, .. } = *stack;
        if amount == 0 {
            self.ground.stacks.remove(&uid);
            self.ground.by_age.remove(&serial);
            self.ground.tiles.remove(uid, tile);
        }
        self.saves.save(Change::GroundAmount { map: self.map.id, serial, amount }, []);
        Ok(before)
    }
}
