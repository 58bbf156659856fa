//! What a world's towns have: homes and their inns, arenas, weddings, a jail, a starting kit,
//! and the items that have rules of their own.

mod goods;
mod read;
#[cfg(test)]
mod tests;

use std::collections::{BTreeMap, BTreeSet};

use eolib::protocol::{Coords, Direction};

pub(crate) use self::goods::{wear_fault, wedding_clothes_fault};
pub(super) use self::read::Entries;
use super::{FIRST_CLASS, Spot};

pub(crate) const MAX_HOMES: usize = 1000;
/// Clients ask this many questions, and send as many answers.
pub(crate) const QUESTIONS: usize = 3;
pub(crate) const MAX_GATES: usize = 100;
pub(crate) const MAX_ARENA_SECONDS: i64 = 86_400;
/// Each of the kit's lists has at most this many rows.
pub(crate) const MAX_KIT_ROWS: usize = 100;
pub(crate) const MAX_WEDDING_WAIT_SECONDS: i64 = 600;
/// The words for directions, in the protocol's order.
pub(crate) const FACINGS: [&str; 4] = ["down", "left", "up", "right"];
pub(crate) const MAX_KIT_AMOUNT: i32 = 2_000_000_000;

#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub(crate) struct Town {
    pub homes: Vec<Home>,
    /// The arena of each map that has one.
    pub arenas: BTreeMap<i32, Arena>,
    pub kit: Kit,
    pub wedding: Wedding,
    /// The weapons on which a bard can play.
    pub instruments: BTreeSet<i32>,
    /// The items that are not used up.
    pub reusable_items: BTreeSet<i32>,
    /// The items that cannot be dropped, junked or traded.
    pub bound_items: BTreeSet<i32>,
    pub jail: Option<Spot>,
    /// Where a freed player goes, if not home.
    pub jail_exit: Option<Spot>,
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
#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) struct Kit {
    pub items: BTreeMap<i32, i32>,
    /// Each spell, with its level.
    pub spells: BTreeMap<i32, i32>,
    /// For each gender, the items that a new character wears.
    pub worn: [Vec<i32>; 2],
    /// A class of 0 is none.
    pub class: i32,
    pub facing: Direction,
}

impl Default for Kit {
    fn default() -> Self {
        let (items, spells, worn) = Default::default();
        Self { items, spells, worn, class: FIRST_CLASS, facing: Direction::Down }
    }
}

/// What a wedding needs and plays. An item or a tune of 0 means that there is none.
#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) struct Wedding {
    pub ring: i32,
    /// For each gender, the armors of which one must be worn. With none, anything will do.
    pub clothes: [Vec<i32>; 2],
    pub music: i32,
    /// The effect that is shown on the couple.
    pub effect: i32,
    /// How long guests have to gather before the priest begins.
    pub wait_seconds: i64,
}

impl Default for Wedding {
    fn default() -> Self {
        // Effect 1 is hearts, in the client's own files.
        Self { ring: 0, clothes: Default::default(), music: 0, effect: 1, wait_seconds: 15 }
    }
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
