//! Our tables, and the column of each field of a record.
//!
//! To save a new field, add it to its record, add a line for it here, and add its column in a new
//! file of `migrations/`. Saving, loading and importing follow from that line, and `db copy` takes
//! every column that the database has. A field of a record that recordings hold also needs
//! `#[serde(default)]`.

use std::collections::BTreeMap;

use eolib::protocol::Direction;

use super::error::Result;
use super::row::Row;
use super::statement::{Cells, ToValue, Value};
use crate::content::commands::MAX_ADMIN;
use crate::content::traits::{MAX_FAME, MAX_KARMA};
use crate::protocol::{MAX_CHAR, MAX_SHORT, MAX_THREE};
use crate::records::limits::{LABEL_CHARS, NAME_CHARS};
use crate::records::*;

/// All of our tables. Each comes after the tables that it refers to.
pub(super) const TABLES: &[&str] = &[
    "counters",
    "accounts",
    "characters",
    "inventory",
    "equipment",
    "lockers",
    "spells",
    "quests",
    "drop_misses",
    "guilds",
    "guild_members",
    "marriages",
    "posts",
    "bans",
    "admin_log",
    "ground_serials",
    "ground_items",
    "chest_items",
    "chest_timers",
    "respawns",
    "kills",
    "drops",
    "edits",
    "edit_files",
    "odds",
    "kill_totals",
    "drop_totals",
    "drop_amounts",
    "log_hours",
    "ledger_moves",
    "ledger_balances",
    "ledger_gold",
    "ledger_gains",
    "deleted_characters",
    "help_requests",
];

/// A record whose fields are kept in the columns of one row.
pub(super) trait Columns: Sized {
    fn read(row: &Row) -> Result<Self>;

    fn cells(&self) -> Cells;
}

/// Each line is `"column" => field: method`, where that method of [`Row`] reads the column. A last
/// line `..a, b` names the fields that are records with columns of their own in the same row.
macro_rules! columns {
    ($record:ty {
        $($column:literal => $($field:ident).+ $([$index:literal])?: $read:ident $(($limit:expr))?,)*
        $(..$($part:ident),+)?
    }) => {
        impl Columns for $record {
            fn read(row: &Row) -> Result<Self> {
                let mut record = Self::default();
                $(record.$($field).+ $([$index])? = row.$read($column $(, $limit)?)?;)*
                $($(record.$part = Columns::read(row)?;)+)?
                Ok(record)
            }

            fn cells(&self) -> Cells {
                let own = [$(($column, self.$($field).+ $([$index])?.value())),*];
                own.into_iter()$($(.chain(self.$part.cells()))+)?.collect()
            }
        }
    };
}

columns!(AccountRecord {
    "id" => id: int,
    "name" => name: text,
    "password_hash" => password_hash: text,
    "full_name" => full_name: text,
    "location" => location: text,
    "email" => email: text,
    "created_at_ms" => created_at_ms: long,
});

columns!(CharacterRecord {
    "id" => id: int,
    "name" => name: game_text(NAME_CHARS),
    "class" => class: up_to(MAX_CHAR),
    "admin" => admin: up_to(MAX_ADMIN),
    "played_minutes" => played_minutes: int,
    "bank_gold" => belongings.bank_gold: int,
    "locker_upgrades" => belongings.locker_upgrades: up_to(MAX_CHAR),
    ..looks, progress, standing, repute
});

columns!(Looks {
    "gender" => gender: up_to(1),
    "hair_style" => hair_style: up_to(MAX_CHAR),
    "hair_color" => hair_color: up_to(MAX_CHAR),
    "skin" => skin: up_to(MAX_CHAR),
});

columns!(Progress {
    "level" => level: up_to(MAX_CHAR),
    "experience" => experience: int,
    "stat_points" => stat_points: up_to(MAX_SHORT),
    "skill_points" => skill_points: up_to(MAX_SHORT),
    "strength" => base[0]: up_to(MAX_SHORT),
    "intelligence" => base[1]: up_to(MAX_SHORT),
    "wisdom" => base[2]: up_to(MAX_SHORT),
    "agility" => base[3]: up_to(MAX_SHORT),
    "constitution" => base[4]: up_to(MAX_SHORT),
    "charisma" => base[5]: up_to(MAX_SHORT),
});

columns!(Standing {
    "map_id" => spot.map: up_to(MAX_SHORT),
    "x" => spot.tile.x: up_to(MAX_CHAR),
    "y" => spot.tile.y: up_to(MAX_CHAR),
    "direction" => direction: direction,
    "sitting" => sitting: is_positive,
    "hp" => hp: up_to(MAX_SHORT),
    "tp" => tp: up_to(MAX_SHORT),
});

columns!(Repute {
    "karma" => karma: up_to(MAX_KARMA),
    "fame" => fame: up_to(MAX_FAME),
    "title" => title: game_text(LABEL_CHARS),
    "home" => home: text,
    "hidden" => hidden: is_positive,
    "frozen" => frozen: is_positive,
    "muted_until_ms" => muted_until_ms: long,
});

columns!(QuestProgress {
    "state" => state: text,
    "is_finished" => is_finished: is_not_zero,
    "tallies" => tallies: counts,
    "done_today" => done_today: int,
    "done_at_ms" => done_at_ms: long,
});

columns!(GroundRecord {
    "serial" => serial: long,
    "item_id" => item: int,
    "amount" => amount: up_to(MAX_THREE),
    "x" => tile.x: up_to(MAX_CHAR),
    "y" => tile.y: up_to(MAX_CHAR),
    "owner_id" => owner: int,
    "protected_until_ms" => protected_until_ms: long,
    "dropped_at_ms" => dropped_at_ms: long,
    "npc_id" => npc: int,
});

impl Row {
    fn direction(&self, column: &str) -> Result<Direction> {
        Ok(self.up_to(column, 3)?.into())
    }

    /// Reads a JSON object of numbers. A damaged one is read as empty.
    fn counts(&self, column: &str) -> Result<BTreeMap<String, i32>> {
        Ok(serde_json::from_str(&self.text(column)?).unwrap_or_default())
    }
}

impl ToValue for Direction {
    fn value(&self) -> Value {
        i32::from(*self).value()
    }
}

impl ToValue for BTreeMap<String, i32> {
    fn value(&self) -> Value {
        serde_json::json!(self).to_string().value()
    }
}
