//! What NPCs offer: shops with their recipes, and trainers.

mod lint;
mod read;
#[cfg(test)]
pub(crate) mod tests;

use std::collections::{BTreeMap, BTreeSet};

pub(crate) use self::lint::spells_in_rings;
pub(super) use self::read::Reader;
use super::report::Place;
use crate::protocol::{MAX_CHAR, MAX_FRAME_BYTES};

/// A world has at most this many shops, and as many trainers.
pub(super) const MAX_TABLES: usize = 5000;
pub(crate) const MAX_TRADES: usize = 1000;
/// The classic pub counts a shop's recipes in one byte.
pub(crate) const MAX_CRAFTS: usize = MAX_CHAR as usize;
pub(crate) const MAX_SKILLS: usize = 1000;
pub(super) const MAX_INGREDIENTS: usize = 4;
pub(super) const MAX_NEEDS: usize = 4;
pub(crate) const MAX_SKILL_PRICE: i32 = 2_000_000_000;

// The fullest `Shop_Open` and `StatSkill_Open` fit a frame, with 300 bytes for the name and head.
const _: () = assert!(300 + 9 * MAX_TRADES + 14 * MAX_CRAFTS <= MAX_FRAME_BYTES);
const _: () = assert!(300 + 28 * MAX_SKILLS <= MAX_FRAME_BYTES);

/// The keys of [`Skill::stats`].
pub(crate) const STATS: [&str; 6] = ["str", "int", "wis", "agi", "con", "cha"];

/// Where a table and its rows were written.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub(crate) struct Places {
    pub entry: Place,
    /// The place of each row, by its list's key and its item or spell.
    rows: BTreeMap<(&'static str, i32), Place>,
}

impl Places {
    pub(crate) fn of_entry(entry: Place) -> Self {
        Self { entry, rows: BTreeMap::new() }
    }

    pub(crate) fn of_row(&self, key: &'static str, id: i32) -> Place {
        self.rows.get(&(key, id)).unwrap_or(&self.entry).clone()
    }
}

/// The players whom a shop or a trainer will serve. A limit of 0 means no limit.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub(crate) struct Patrons {
    pub min_level: i32,
    pub max_level: i32,
    pub class: i32,
}

#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub(crate) struct Shop {
    pub name: String,
    /// The kinds of NPC that open the shop.
    pub npcs: BTreeSet<i32>,
    pub patrons: Patrons,
    pub trades: Vec<Trade>,
    pub crafts: Vec<Craft>,
    pub places: Places,
}

/// One item of a shop. Prices are in gold, from the player's point of view. A price of 0 means that
/// the item cannot be bought, or cannot be sold.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub(crate) struct Trade {
    pub item: i32,
    pub buy: i32,
    pub sell: i32,
    /// The most that can be bought at once: 1 to 252.
    pub max_amount: i32,
}

#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub(crate) struct Craft {
    pub item: i32,
    /// One to four different items, each with an amount of 1 to 252.
    pub ingredients: Vec<(i32, i32)>,
}

#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub(crate) struct Trainer {
    pub name: String,
    /// The kinds of NPC that act as this trainer.
    pub npcs: BTreeSet<i32>,
    pub patrons: Patrons,
    pub skills: Vec<Skill>,
    pub places: Places,
}

#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub(crate) struct Skill {
    pub spell: i32,
    pub price: i32,
    pub level: i32,
    /// The class that may learn the spell, or 0 for any.
    pub class: i32,
    /// Up to four spells that must be known first.
    pub needs: Vec<i32>,
    /// The least strength, intelligence, wisdom, agility, constitution and charisma.
    pub stats: [i32; 6],
}
