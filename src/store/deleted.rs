//! The SQL of deleted characters, which can be restored for a while.

use super::connection::Connection;
use super::error::Result;
use super::row::Row;
use super::statement::{Statement, sql};
use super::transaction::{Transaction, failed};
use super::{changes, characters};
use crate::records::{Cause, CharacterRecord, DAY_MS, RESTORE_DAYS};

/// No list of deleted characters is longer.
const MAX_LISTED: i32 = 1000;

/// A character that can be restored.
pub(crate) struct Deleted {
    pub account: i32,
    pub account_name: String,
    pub deleted_at_ms: i64,
    pub record: CharacterRecord,
}

pub(super) fn kept_from_ms(now_ms: i64) -> i64 {
    now_ms - RESTORE_DAYS * DAY_MS
}

/// Deletes a character, if it is this account's.
pub(super) async fn delete(db: &mut Connection, account: i32, id: i32, at_ms: i64) -> Result<()> {
    let own = characters::read(db, account).await?;
    let Some(record) = own.iter().find(|record| record.id == id) else { return Ok(()) };
    let keep = "INSERT INTO deleted_characters (id, account_id, name, deleted_at_ms, record)
                VALUES ($1, $2, $3, $4, $5) ON CONFLICT (id) DO UPDATE
                SET account_id = $2, name = $3, deleted_at_ms = $4, record = $5";
    let mut statements = changes::statements(record.whole_moves(at_ms, Cause::Deletion.into()));
    statements.push(sql!(
        keep,
        id,
        account,
        record.name,
        at_ms,
        serde_json::to_string(record).ok()
    ));
    statements.push(sql!("DELETE FROM characters WHERE id = $1", id));
    db.run(statements).await.map(drop)
}

pub(super) fn restore(account: i32, record: &CharacterRecord, out: &mut Vec<Statement>) {
    out.push(sql!("DELETE FROM deleted_characters WHERE id = $1", record.id));
    out.push(characters::insert(account, record));
    out.extend(characters::insert_belongings(record));
}

/// Lists the characters of this name or id that can be restored, newest first. An empty name lists
/// them all.
pub(super) async fn find(db: &mut Connection, name: &str, now_ms: i64) -> Result<Vec<Deleted>> {
    let select = "SELECT deleted.*, accounts.name AS account
                  FROM deleted_characters AS deleted JOIN accounts ON accounts.id = account_id
                  WHERE record IS NOT NULL AND deleted_at_ms >= $1
                  AND $2 IN ('', deleted.name, CAST(deleted.id AS TEXT))
                  AND NOT EXISTS (SELECT 1 FROM characters WHERE characters.id = deleted.id)
                  ORDER BY deleted_at_ms DESC, deleted.id DESC LIMIT $3";
    let read = |row: &Row| {
        let Ok(mut record) = serde_json::from_str::<CharacterRecord>(&row.text("record")?) else {
            return Ok(None);
        };
        // A host may have edited the record, and the tables refuse these values.
        record.items.retain(|_, amount| *amount > 0);
        record.belongings.locker.retain(|_, amount| *amount > 0);
        record.belongings.bank_gold = record.belongings.bank_gold.max(0);
        Ok(Some(Deleted {
            account: row.int("account_id")?,
            account_name: row.text("account")?,
            deleted_at_ms: row.long("deleted_at_ms")?,
            record: CharacterRecord { id: row.int("id")?, ..record },
        }))
    };
    let found = db.list(sql!(select, kept_from_ms(now_ms), name, MAX_LISTED), read).await?;
    Ok(found.into_iter().flatten().collect())
}

impl Transaction {
    /// Lists the characters that can be restored, newest first.
    pub async fn deleted(&mut self, now_ms: i64) -> Result<Vec<Deleted>, String> {
        find(&mut self.db, "", now_ms).await.map_err(failed)
    }
}
