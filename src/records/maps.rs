//! What is stored of a map, and of the kills on it.

use std::collections::BTreeMap;

use eolib::protocol::Coords;
use serde::{Deserialize, Serialize};

use super::Amounts;

#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub(crate) struct MapRecord {
    pub last_serial: i64,
    /// The stacks, in the order of their serials.
    pub ground: Vec<GroundRecord>,
    pub respawns: Vec<Respawn>,
    /// The chests, by their `(x, y)`.
    pub chests: BTreeMap<(i32, i32), ChestRecord>,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct GroundRecord {
    /// A serial is never reused on its map.
    pub serial: i64,
    pub item: i32,
    pub amount: i32,
    pub tile: Coords,
    /// The id of the character for whom the stack is protected.
    pub owner: i32,
    pub protected_until_ms: i64,
    pub dropped_at_ms: i64,
    /// The kind of NPC that dropped the stack, or 0. No rule reads it, so snapshots leave it out.
    #[serde(skip)]
    pub npc: i32,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) struct Respawn {
    /// Which of its map's NPCs this is, as `sim/npc/saved.rs` numbers them.
    pub slot: i32,
    /// The kind that it comes back as.
    pub npc: i32,
    pub at_ms: i64,
}

#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct ChestRecord {
    pub items: Amounts,
    /// The refill timers, by slot and refill period in minutes, so that a slot's rare refill keeps
    /// its own time.
    pub timers: BTreeMap<(i32, i32), ChestTimer>,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct ChestTimer {
    /// The item that the refill has put in the chest. It is 0 once that has been taken.
    pub item: i32,
    pub taken_at_ms: i64,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) struct Kill {
    pub at_ms: i64,
    pub map: i32,
    pub npc: i32,
    pub killer: Credit,
    pub experience: i32,
    /// The stacks that were dropped, each with its owner.
    pub drops: Vec<(GroundRecord, Credit)>,
}

/// A character's id and name as the logs record them. They are kept after the character is deleted.
#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) struct Credit {
    pub character: i32,
    pub name: String,
}
