//! What a map has besides its terrain: chests, chairs, spikes, signs and its timed effect.

use std::collections::BTreeMap;

use eolib::protocol::Coords;
use eolib::protocol::map::{MapTileSpec, MapTimedEffect};

use crate::protocol::geometry::{at, pair};

#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub(crate) struct Chest {
    /// The number of the key that the chest needs, or 0 if it needs none.
    pub key: i32,
    pub refills: Vec<Refill>,
    pub line: Option<usize>,
}

/// An item that reappears in a chest's slot once the slot is empty. If a slot has several refills,
/// any one of them may appear.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) struct Refill {
    pub slot: i32,
    pub item: i32,
    pub amount: i32,
    pub minutes: i32,
}

#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub(crate) struct Sign {
    pub title: String,
    pub text: String,
}

#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub(crate) struct Fixtures {
    /// Whether players can hurt each other.
    pub is_pk: bool,
    pub forbids_scrolls: bool,
    pub effect: MapTimedEffect,
    pub has_timed_spikes: bool,
    /// The special tiles by `(x, y)`. Walls and NPC boundaries are left to the terrain.
    pub(super) specs: BTreeMap<(i32, i32), MapTileSpec>,
    pub(super) chests: BTreeMap<(i32, i32), Chest>,
    pub(super) signs: BTreeMap<(i32, i32), Sign>,
}

impl Fixtures {
    pub fn spec(&self, tile: Coords) -> Option<MapTileSpec> {
        self.specs.get(&pair(tile)).copied()
    }

    pub fn specs(&self) -> impl Iterator<Item = (Coords, MapTileSpec)> {
        self.specs.iter().map(|(&(x, y), spec)| (at(x, y), *spec))
    }

    pub fn chest(&self, tile: Coords) -> Option<&Chest> {
        self.chests.get(&pair(tile))
    }

    pub fn chests(&self) -> impl Iterator<Item = (Coords, &Chest)> {
        self.chests.iter().map(|(&(x, y), chest)| (at(x, y), chest))
    }

    pub fn sign(&self, tile: Coords) -> Option<&Sign> {
        self.signs.get(&pair(tile))
    }
}
