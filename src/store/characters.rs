//! The SQL of a whole character, which has rows in several tables.

use std::collections::BTreeMap;

use super::connection::Connection;
use super::error::Result;
use super::row::Row;
use super::schema::Columns;
use super::statement::{Statement, sql};
use crate::protocol::{MAX_SHORT, count};
use crate::records::limits::MAX_CHARACTERS;
use crate::records::{CharacterRecord, QuestProgress};

/// A table in which each character has numbers by key, such as amounts by item id.
pub(super) struct NumberTable {
    select: &'static str,
    upsert: &'static str,
    delete: &'static str,
}

macro_rules! number_table {
    ($table:literal, $key:literal, $number:literal) => {
        NumberTable {
            select: concat!(
                "SELECT ",
                $key,
                ", ",
                $number,
                " FROM ",
                $table,
                " WHERE character_id = $1"
            ),
            upsert: concat!(
                "INSERT INTO ",
                $table,
                " (character_id, ",
                $key,
                ", ",
                $number,
                ") VALUES ($1, $2, $3)
                 ON CONFLICT (character_id, ",
                $key,
                ") DO UPDATE SET ",
                $number,
                " = $3"
            ),
            delete: concat!("DELETE FROM ", $table, " WHERE character_id = $1 AND ", $key, " = $2"),
        }
    };
}

pub(super) const INVENTORY: NumberTable = number_table!("inventory", "item_id", "amount");
pub(super) const LOCKERS: NumberTable = number_table!("lockers", "item_id", "amount");
pub(super) const EQUIPMENT: NumberTable = number_table!("equipment", "slot", "item_id");
pub(super) const SPELLS: NumberTable = number_table!("spells", "spell_id", "level");

impl NumberTable {
    /// Returns the statement that sets a key's number, or deletes its row if `number` is `None`.
    pub fn set(&self, character: i32, key: i32, number: Option<i32>) -> Statement {
        match number {
            Some(number) => sql!(self.upsert, character, key, number),
            None => sql!(self.delete, character, key),
        }
    }

    async fn read(&self, db: &mut Connection, id: i32, most: i32) -> Result<BTreeMap<i32, i32>> {
        let rows = db.rows(sql!(self.select, id)).await?;
        rows.iter().map(|row| Ok((row.int(0)?, row.up_to(1, most)?))).collect()
    }
}

/// Returns the statement that adds a character's own row.
pub(super) fn insert(account: i32, record: &CharacterRecord) -> Statement {
    Statement::insert("characters", &[("account_id", account)], record.cells())
}

/// Returns the statements that add a new character's rows to the other tables.
pub(super) fn insert_belongings(record: &CharacterRecord) -> Vec<Statement> {
    let CharacterRecord { id, ref items, ref belongings, .. } = *record;
    let worn = (0..).zip(belongings.worn).filter(|(_, item)| *item != 0).collect();
    let mut statements = Vec::new();
    for (table, numbers) in [
        (INVENTORY, items),
        (EQUIPMENT, &worn),
        (LOCKERS, &belongings.locker),
        (SPELLS, &belongings.spells),
    ] {
        statements.extend(numbers.iter().map(|(key, number)| table.set(id, *key, Some(*number))));
    }
    for (quest, progress) in &belongings.quests {
        statements.push(set_quest(id, *quest, Some(progress)));
    }
    statements
        .extend(belongings.drop_misses.iter().map(|(key, kills)| set_drop_misses(id, key, *kills)));
    statements
}

pub(super) fn set_drop_misses(id: i32, key: &str, kills: i32) -> Statement {
    let upsert = "INSERT INTO drop_misses (character_id, drop_key, kills) VALUES ($1, $2, $3)
                  ON CONFLICT (character_id, drop_key) DO UPDATE SET kills = $3";
    match kills {
        0 => sql!("DELETE FROM drop_misses WHERE character_id = $1 AND drop_key = $2", id, key),
        _ => sql!(upsert, id, key, kills),
    }
}

/// Returns the statement that saves a quest's progress, or deletes its row if `progress` is `None`.
pub(super) fn set_quest(id: i32, quest: i32, progress: Option<&QuestProgress>) -> Statement {
    let key = [("character_id", id), ("quest_id", quest)];
    match progress {
        Some(progress) => Statement::upsert("quests", &key, progress.cells()),
        None => sql!("DELETE FROM quests WHERE character_id = $1 AND quest_id = $2", id, quest),
    }
}

/// Returns an account's characters, oldest first.
pub(super) async fn read(db: &mut Connection, account: i32) -> Result<Vec<CharacterRecord>> {
    let select = "SELECT * FROM characters WHERE account_id = $1 ORDER BY id LIMIT $2";
    let select = sql!(select, account, count(MAX_CHARACTERS));
    let mut characters = db.list(select, CharacterRecord::read).await?;
    for CharacterRecord { id, items, belongings, .. } in &mut characters {
        *items = INVENTORY.read(db, *id, i32::MAX).await?;
        belongings.locker = LOCKERS.read(db, *id, i32::MAX).await?;
        belongings.spells = SPELLS.read(db, *id, MAX_SHORT).await?;
        let worn = EQUIPMENT.read(db, *id, i32::MAX).await?;
        belongings.worn = std::array::from_fn(|slot| worn.get(&count(slot)).copied().unwrap_or(0));
        let quests = sql!("SELECT * FROM quests WHERE character_id = $1", *id);
        let quest = |row: &Row| Ok((row.int("quest_id")?, QuestProgress::read(row)?));
        belongings.quests = db.list(quests, quest).await?.into_iter().collect();
        let misses = sql!("SELECT drop_key, kills FROM drop_misses WHERE character_id = $1", *id);
        let count = |row: &Row| Ok((row.text(0)?, row.up_to(1, i32::MAX)?));
        belongings.drop_misses = db.list(misses, count).await?.into_iter().collect();
    }
    Ok(characters)
}
