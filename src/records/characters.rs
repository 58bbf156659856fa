//! What is stored of accounts and characters.
//!
//! Each part of a character is saved whole, by the [`Change`](super::Change) of its name. So a new
//! field in a part needs only its line in `store/schema.rs`, and a migration.

use std::collections::BTreeMap;

use eolib::protocol::Direction;
use serde::{Deserialize, Serialize};

use super::QuestProgress;
use crate::content::Spot;

#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub(crate) struct AccountRecord {
    /// The id is 0 until the account is stored.
    pub id: i32,
    pub name: String,
    pub password_hash: String,
    pub full_name: String,
    pub location: String,
    pub email: String,
    pub created_at_ms: i64,
}

/// A deleted character is stored as this record's JSON, so a new field needs `#[serde(default)]`.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct CharacterRecord {
    /// An id is never reused.
    pub id: i32,
    pub name: String,
    pub class: i32,
    pub looks: Looks,
    pub progress: Progress,
    pub standing: Standing,
    /// The inventory, which includes items that the content no longer has.
    pub items: Amounts,
    pub belongings: Belongings,
    pub repute: Repute,
    pub admin: i32,
    pub played_minutes: i32,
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

/// A character's karma, fame, title and home, and what admins have done to it.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Repute {
    pub karma: i32,
    pub title: String,
    /// The key of the home that the character is a citizen of, or empty if there is none.
    pub home: String,
    pub hidden: bool,
    pub frozen: bool,
    pub muted_until_ms: i64,
    /// A count that quests give and take. A snapshot leaves out a 0, so that old hashes match.
    #[serde(default, skip_serializing_if = "is_zero")]
    pub fame: i32,
}

fn is_zero(number: &i32) -> bool {
    *number == 0
}

impl Default for Repute {
    /// A new character is neither good nor evil.
    fn default() -> Self {
        Self {
            karma: 1000,
            title: String::new(),
            home: String::new(),
            hidden: false,
            frozen: false,
            muted_until_ms: 0,
            fame: 0,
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

/// What a character has besides its inventory. It includes things that the content no longer has.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Belongings {
    pub worn: Worn,
    pub bank_gold: i32,
    pub locker_upgrades: i32,
    pub locker: Amounts,
    /// The level of each spell, by its id.
    pub spells: BTreeMap<i32, i32>,
    /// The progress in each quest, by its id.
    #[serde(default)]
    pub quests: BTreeMap<i32, QuestProgress>,
    /// For each drop with `sure_by`, the kills since it last dropped. A count of 0 has no entry.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub drop_misses: BTreeMap<String, i32>,
}

/// Item ids in the paperdoll's order, and 0 for an empty slot.
pub(crate) type Worn = [i32; 15];

/// Amounts by item id. An item whose amount is 0 has no entry.
pub(crate) type Amounts = BTreeMap<i32, i32>;

pub(crate) fn set_amount<K: Ord>(amounts: &mut BTreeMap<K, i32>, item: K, amount: i32) {
    match amount {
        0 => amounts.remove(&item),
        _ => amounts.insert(item, amount),
    };
}
