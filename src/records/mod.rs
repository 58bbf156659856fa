//! What is stored, and the batches that change it.

pub(crate) mod limits;
mod moderation;
mod queries;
mod quests;
mod society;

use std::collections::BTreeMap;

use eolib::protocol::{Coords, Direction};
use serde::{Deserialize, Serialize};

pub(crate) use self::moderation::*;
pub(crate) use self::queries::*;
pub(crate) use self::quests::*;
pub(crate) use self::society::*;
use crate::content::Spot;

/// A batch's place in the order of commits. Numbers start at 1 and never repeat.
pub(crate) type BatchNumber = i64;

/// Changes that are committed together or not at all.
pub(crate) type Batch = Vec<Change>;

#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) enum Change {
    /// The new total; 0 removes the item.
    Holding {
        character: i32,
        item: i32,
        amount: i32,
    },
    /// Item 0 empties the slot.
    Worn {
        character: i32,
        slot: usize,
        item: i32,
    },
    /// As for a holding.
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
    /// With no level, it is forgotten.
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
    /// It changes nothing else, and does nothing to a character that has been deleted.
    Sanction {
        character: i32,
        sanction: Sanction,
    },
    /// Apart from its repute, so that no save undoes what `tilekeep account` has done meanwhile.
    Admin {
        character: i32,
        level: i32,
    },
    Repute {
        character: i32,
        repute: Repute,
    },
    /// These many more.
    Played {
        character: i32,
        minutes: i32,
    },
    /// With no progress, it is forgotten.
    Quest {
        character: i32,
        quest: i32,
        progress: Option<QuestProgress>,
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
    /// Removes some of the logs' rows that are older.
    Prune {
        before_ms: i64,
    },
    GroundPut {
        map: i32,
        item: GroundRecord,
    },
    /// What is left of a stack; 0 removes it.
    GroundAmount {
        map: i32,
        serial: i64,
        amount: i32,
    },
    /// As for a holding.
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
    /// A hash of each NPC's odds, by its id.
    Odds {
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
    /// False if it changed a file that is not among `files`.
    pub can_undo: bool,
    pub files: Vec<FileEdit>,
}

/// A text is `None` where there was no file.
#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) struct FileEdit {
    pub name: String,
    pub before: Option<String>,
    pub after: Option<String>,
}

/// How far the store is keeping up with the game.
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

/// What a character looks like, as chosen at creation.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Looks {
    pub gender: i32,
    pub hair_style: i32,
    pub hair_color: i32,
    pub skin: i32,
}

/// What a character has earned.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Progress {
    pub level: i32,
    pub experience: i32,
    pub stat_points: i32,
    pub skill_points: i32,
    /// Strength, intelligence, wisdom, agility, constitution and charisma, without bonuses.
    pub base: [i32; 6],
}

/// How the world regards a character.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Repute {
    pub karma: i32,
    pub title: String,
    /// The key of the home that it is a citizen of; empty for none.
    pub home: String,
    pub hidden: bool,
    pub frozen: bool,
    pub muted_until_ms: i64,
}

impl Default for Repute {
    /// Neither good nor evil.
    fn default() -> Self {
        Self {
            karma: 1000,
            title: String::new(),
            home: String::new(),
            hidden: false,
            frozen: false,
            muted_until_ms: 0,
        }
    }
}

/// The part of a character that is saved lazily, since losing it costs nothing of value.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Standing {
    pub spot: Spot,
    pub direction: Direction,
    pub sitting: bool,
    pub hp: i32,
    pub tp: i32,
}

#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub(crate) struct CharacterRecord {
    /// Never reused.
    pub id: i32,
    pub name: String,
    pub class: i32,
    pub looks: Looks,
    pub progress: Progress,
    pub standing: Standing,
    /// Amounts by item id, with those that the content no longer has.
    pub items: Amounts,
    pub belongings: Belongings,
    pub repute: Repute,
    pub admin: i32,
    pub played_minutes: i32,
}

/// By item id. None is 0.
pub(crate) type Amounts = BTreeMap<i32, i32>;

pub(crate) fn set_amount(amounts: &mut Amounts, item: i32, amount: i32) {
    match amount {
        0 => amounts.remove(&item),
        _ => amounts.insert(item, amount),
    };
}

/// Item ids in the paperdoll's order, and 0 for an empty slot.
pub(crate) type Worn = [i32; 15];

/// What a character has besides its inventory, with what the content no longer knows.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Belongings {
    pub worn: Worn,
    pub bank_gold: i32,
    pub locker_upgrades: i32,
    pub locker: Amounts,
    /// Levels by spell id.
    pub spells: BTreeMap<i32, i32>,
    /// By quest id.
    #[serde(default)]
    pub quests: BTreeMap<i32, QuestProgress>,
}

#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct ChestRecord {
    pub items: Amounts,
    /// By slot and minutes, so that a slot's rare refill keeps its own time.
    pub timers: BTreeMap<(i32, i32), ChestTimer>,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct ChestTimer {
    /// What it has put in the chest; 0 once that has been taken.
    pub item: i32,
    pub taken_at_ms: i64,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct GroundRecord {
    /// Never reused on its map.
    pub serial: i64,
    pub item: i32,
    pub amount: i32,
    pub tile: Coords,
    /// A character id.
    pub owner: i32,
    pub protected_until_ms: i64,
    pub dropped_at_ms: i64,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) struct Respawn {
    /// The NPC's place among its map's spawns, from 1.
    pub slot: i32,
    pub npc: i32,
    pub at_ms: i64,
}

#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub(crate) struct MapRecord {
    pub last_serial: i64,
    /// In serial order.
    pub ground: Vec<GroundRecord>,
    pub respawns: Vec<Respawn>,
    /// By `(x, y)`.
    pub chests: BTreeMap<(i32, i32), ChestRecord>,
}

/// A character as the logs name it, which outlives its deletion.
#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) struct Credit {
    pub character: i32,
    pub name: String,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) struct Kill {
    pub at_ms: i64,
    pub map: i32,
    pub npc: i32,
    pub killer: Credit,
    pub experience: i32,
    /// What fell, and who it belongs to.
    pub drop: Option<(GroundRecord, Credit)>,
}

#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub(crate) struct AccountRecord {
    /// 0 until it is stored.
    pub id: i32,
    pub name: String,
    pub password_hash: String,
    pub full_name: String,
    pub location: String,
    pub email: String,
    pub created_at_ms: i64,
}
