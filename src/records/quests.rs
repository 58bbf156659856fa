//! What is stored of a character's way through one quest.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct QuestProgress {
    /// Its name in lower case. Empty after a reset, when only the daily count is left.
    pub state: String,
    pub is_finished: bool,
    /// By [`Tally::key`]. None is 0.
    pub tallies: BTreeMap<String, i32>,
    /// How often it was done on the day of `done_at_ms`.
    pub done_today: i32,
    pub done_at_ms: i64,
}

/// Something that a quest counts.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Tally {
    NpcsKilled(i32),
    PlayersKilled,
    ItemsUsed(i32),
    SpellsUsed(i32),
    /// The last number that was rolled.
    Roll,
}

impl Tally {
    /// These are stored, so they never change.
    pub fn key(self) -> String {
        match self {
            Self::NpcsKilled(id) => format!("npc {id}"),
            Self::PlayersKilled => "players".into(),
            Self::ItemsUsed(id) => format!("item {id}"),
            Self::SpellsUsed(id) => format!("spell {id}"),
            Self::Roll => "roll".into(),
        }
    }
}
