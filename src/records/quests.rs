//! What is stored of a character's progress in one quest.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use crate::content::quest::{DONE, END};

#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct QuestProgress {
    /// The state's name in lower case. It is empty after a reset, which keeps only the daily count.
    pub state: String,
    pub is_finished: bool,
    /// The counts, by [`Tally::key`]. A count of 0 has no entry.
    pub tallies: BTreeMap<String, i32>,
    /// How often the quest was done on the day of `done_at_ms`.
    pub done_today: i32,
    pub done_at_ms: i64,
}

impl QuestProgress {
    /// Returns the state as other scripts see it, in EOSERV's names. A quest that has not begun has
    /// none, but a daily quest between two rounds does.
    pub fn state_name(&self) -> Option<&str> {
        match self.state.as_str() {
            _ if self.is_finished => Some(END),
            "" => (self.done_today > 0).then_some(DONE),
            state => Some(state),
        }
    }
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
    /// Returns the name under which the count is stored, which must never change.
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
