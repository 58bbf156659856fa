//! What a world's towns have: homes and their inns, arenas, weddings, a jail and a starting kit.

mod goods;
mod read;
#[cfg(test)]
mod tests;

use std::collections::{BTreeMap, BTreeSet};

use eolib::protocol::Coords;

pub(crate) use self::goods::{wear_fault, wedding_clothes_fault};
pub(super) use self::read::Entries;
use super::Spot;

pub(crate) const MAX_HOMES: usize = 1000;
/// Clients ask this many questions, and send as many answers.
pub(crate) const QUESTIONS: usize = 3;
pub(crate) const MAX_GATES: usize = 100;
pub(crate) const MAX_ARENA_SECONDS: i64 = 86_400;
/// Each of the kit's lists has at most this many rows.
pub(crate) const MAX_KIT_ROWS: usize = 100;
pub(crate) const MAX_KIT_AMOUNT: i32 = 2_000_000_000;

#[derive(Debug, Default, PartialEq, Eq)]
pub(crate) struct Town {
    pub homes: Vec<Home>,
    /// The arena of each map that has one.
    pub arenas: BTreeMap<i32, Arena>,
    pub kit: Kit,
    pub wedding: Wedding,
    /// The weapons on which a bard can play.
    pub instruments: BTreeSet<i32>,
    pub jail: Option<Spot>,
}

#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub(crate) struct Home {
    /// The key that is saved with the home's citizens, so that the home's name can change.
    pub key: String,
    pub name: String,
    pub spawn: Spot,
    /// Where characters above level 0 respawn, if not at `spawn`.
    pub later_spawn: Option<Spot>,
    /// From this level on, this is the default home of characters who have no citizenship.
    pub from_level: Option<i32>,
    /// The kinds of NPC that are the home's innkeepers.
    pub npcs: BTreeSet<i32>,
    /// Up to three questions, each with its answer.
    pub questions: Vec<(String, String)>,
    /// Where a citizen wakes after sleeping. `None` means that the inn has no beds.
    pub room: Option<Spot>,
}

#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub(crate) struct Arena {
    pub period_ms: i64,
    /// With this many fighters in the ring, no more are sent in.
    pub block: usize,
    /// Each waiting tile, and where in the ring it leads.
    pub gates: Vec<(Coords, Coords)>,
    /// Where fighters go when they are out, if not to the map's relog point.
    pub exit: Option<Coords>,
}

/// What a new character has.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub(crate) struct Kit {
    pub items: BTreeMap<i32, i32>,
    pub spells: BTreeSet<i32>,
    /// For each gender, the items that a new character wears.
    pub worn: [Vec<i32>; 2],
}

/// What a wedding needs and plays. An item or a tune of 0 means that there is none.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub(crate) struct Wedding {
    pub ring: i32,
    /// For each gender, the armor that must be worn.
    pub clothes: [i32; 2],
    pub music: i32,
}

impl Town {
    /// Finds a home by its key, or else by its name, in any letter case.
    pub fn home_called(&self, text: &str) -> Option<&Home> {
        let find = |word: fn(&Home) -> &str| {
            self.homes.iter().find(|home| word(home).eq_ignore_ascii_case(text))
        };
        find(|home| &home.key).or(find(|home| &home.name)).filter(|_| !text.is_empty())
    }

    /// Returns the home with this key. If the key is empty or unknown, returns the default home for
    /// `level`.
    pub fn home_of(&self, key: &str, level: i32) -> Option<&Home> {
        self.home_called(key).or_else(|| {
            let open = self
                .homes
                .iter()
                .filter(|home| home.from_level.is_some_and(|least| least <= level));
            open.max_by_key(|home| home.from_level)
        })
    }

    pub fn inn_of(&self, npc: i32) -> Option<&Home> {
        self.homes.iter().find(|home| home.npcs.contains(&npc))
    }
}
