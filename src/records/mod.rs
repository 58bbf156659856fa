//! What is stored, and the batches that change it.

mod characters;
mod help;
mod ledger;
pub(crate) mod limits;
mod maps;
mod memory;
mod moderation;
mod queries;
mod quests;
mod society;

use eolib::protocol::Coords;
use serde::{Deserialize, Serialize};

pub(crate) use self::characters::*;
pub(crate) use self::help::*;
pub(crate) use self::ledger::*;
pub(crate) use self::maps::*;
pub(crate) use self::memory::MemoryStore;
pub(crate) use self::moderation::*;
pub(crate) use self::queries::*;
pub(crate) use self::quests::*;
pub(crate) use self::society::*;

/// A batch's place in the order of commits. Numbers start at 1 and never repeat.
pub(crate) type BatchNumber = i64;

pub(crate) const HOUR_MS: i64 = 3_600_000;
pub(crate) const DAY_MS: i64 = 24 * HOUR_MS;

/// Changes that are committed together or not at all.
pub(crate) type Batch = Vec<Change>;

#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) enum Change {
    /// Sets how much of an item a character carries. An amount of 0 removes the item.
    Holding {
        character: i32,
        item: i32,
        amount: i32,
    },
    /// Sets the item that a character wears in a slot. Item 0 empties the slot.
    Worn {
        character: i32,
        slot: usize,
        item: i32,
    },
    /// Sets how much of an item is in a character's locker. An amount of 0 removes the item.
    Locker {
        character: i32,
        item: i32,
        amount: i32,
    },
    Bank {
        character: i32,
        gold: i32,
        locker_upgrades: i32,
    },
    /// Sets a spell's level. A `level` of `None` removes the spell.
    Spell {
        character: i32,
        spell: i32,
        level: Option<i32>,
    },
    Looks {
        character: i32,
        looks: Looks,
    },
    Progress {
        character: i32,
        progress: Progress,
    },
    Standing {
        character: i32,
        standing: Standing,
    },
    Class {
        character: i32,
        class: i32,
    },
    /// Changes only what the sanction names. It does nothing to a deleted character.
    Sanction {
        character: i32,
        sanction: Sanction,
    },
    /// Sets the admin level. It is saved separately, so that no other save undoes what `tilekeep
    /// account` has set.
    Admin {
        character: i32,
        level: i32,
    },
    Repute {
        character: i32,
        repute: Repute,
    },
    /// Adds to the minutes that a character has played.
    Played {
        character: i32,
        minutes: i32,
    },
    /// Sets the progress in a quest. A `progress` of `None` removes the quest.
    Quest {
        character: i32,
        quest: i32,
        progress: Option<QuestProgress>,
    },
    /// Sets how many kills a character has made without a drop that has `sure_by`.
    DropMisses {
        character: i32,
        key: String,
        kills: i32,
    },
    Society(SocietyChange),
    Ban(Box<Ban>),
    Unban {
        id: i32,
    },
    Password {
        account: i32,
        hash: String,
    },
    AdminLog(AdminLogEntry),
    /// Adds a row to the ledger. The changes to both holders are in the same batch.
    Move(Box<Move>),
    /// Answers a [`HelpRequest`].
    Helped {
        key: String,
        verdict: Verdict,
    },
    /// Brings a deleted character back.
    Restore {
        account: i32,
        record: Box<CharacterRecord>,
    },
    GroundPut {
        map: i32,
        item: GroundRecord,
    },
    /// Sets what is left of a stack. An amount of 0 removes the stack.
    GroundAmount {
        map: i32,
        serial: i64,
        amount: i32,
    },
    /// Sets how much of an item is in a chest. An amount of 0 removes the item.
    ChestItem {
        map: i32,
        tile: Coords,
        item: i32,
        amount: i32,
    },
    ChestTimer {
        map: i32,
        tile: Coords,
        slot: i32,
        minutes: i32,
        timer: ChestTimer,
    },
    Kill(Kill),
    Respawn {
        map: i32,
        respawn: Respawn,
    },
    Edit(Box<EditRecord>),
    /// Notes the time for each NPC whose odds have changed.
    Odds {
        /// Each NPC's id, with a hash of its odds.
        fingerprints: Vec<(i32, i64)>,
        at_ms: i64,
    },
}

/// A reload that changed the world.
#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) struct EditRecord {
    pub at_ms: i64,
    pub origin: String,
    pub changes: Vec<String>,
    /// This is false if the edit changed a file that is not among `files`.
    pub can_undo: bool,
    pub files: Vec<FileEdit>,
}

/// A file's text before and after an edit. A text is `None` where there was no file.
#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) struct FileEdit {
    pub name: String,
    pub before: Option<String>,
    pub after: Option<String>,
}

/// How well the store is keeping up with the game.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub(crate) enum Health {
    #[default]
    Keeping,
    /// Logins and moves of value are refused.
    Behind,
    /// Players are disconnected.
    Lost,
}

impl Health {
    pub fn at_lag(lag_ms: i64) -> Self {
        match lag_ms {
            ..2000 => Self::Keeping,
            2000..30_000 => Self::Behind,
            _ => Self::Lost,
        }
    }
}
