//! The SQL of the ledger: its rows, the balances that old rows are folded into, and the audit.

mod gold;
mod history;

use futures_util::TryStreamExt;

pub(crate) use self::gold::{Flow, MAX_GOLD_DAYS};
pub(super) use self::gold::{add_to_totals, forget_old_totals};
pub(crate) use self::history::{Filter, MAX_STEPS};
use super::changes;
use super::connection::Connection;
use super::error::Result;
use super::open::counter;
use super::row::Row;
use super::statement::{Statement, sql};
use super::transaction::{Transaction, failed};
use crate::content::Spot;
use crate::protocol::geometry::at;
use crate::records::{Balances, Batch, Cause, Discrepancy, Holder, Move, Retention, Why};

/// Old rows are of many characters, so nearly each has pages of its own to read and write, and saves
/// wait for that.
const FOLDED_AT_ONCE: i64 = 200;

pub(super) fn insert(row: &Move) -> Statement {
    let Move { at_ms, item, amount, from, to, why, spot: Spot { map, tile }, by } = row;
    // The counter keeps ids from starting again once every row has been folded.
    let insert = "INSERT INTO ledger_moves (id, at_ms, item_id, amount, source, sink, cause,
                  subject_id, note, map_id, x, y, by_id, character_id, other_id)
                  VALUES (1 + coalesce((SELECT max(id) FROM ledger_moves),
                                       (SELECT value FROM counters WHERE name = 'ledger'), 0),
                  $1, $2, $3, $4, $5, $6, $7, $8, $9, $10, $11, $12, $13, $14)";
    let ((character, other), Why { cause, subject, note }) = (row.characters(), why);
    let (from, to, cause) = (from.to_string(), to.to_string(), cause.key());
    sql!(
        insert, at_ms, item, amount, from, to, cause, subject, note, map, tile.x, tile.y, by,
        character, other
    )
}

/// Returns a row's id and its move.
fn read(row: &Row) -> Result<(i64, Move)> {
    let (cause, subject) = (Cause::parse(&row.text("cause")?), row.int("subject_id")?);
    let read = Move {
        at_ms: row.long("at_ms")?,
        item: row.int("item_id")?,
        amount: row.long("amount")?,
        from: Holder::parse(&row.text("source")?),
        to: Holder::parse(&row.text("sink")?),
        why: Why { cause, subject, note: row.text("note")? },
        spot: Spot { map: row.int("map_id")?, tile: at(row.int("x")?, row.int("y")?) },
        by: row.int("by_id")?,
    };
    Ok((row.long("id")?, read))
}

/// Returns the first and the last id, which are 0 if there are no rows.
async fn id_range(db: &mut Connection) -> Result<(i64, i64)> {
    let ends = "SELECT (SELECT min(id) FROM ledger_moves), (SELECT max(id) FROM ledger_moves)";
    let row = db.one_row(sql!(ends)).await?;
    Ok((row.long(0)?, row.long(1)?))
}

/// Folds some of the rows that are too old or too many into the balances. Returns whether more are
/// due.
pub(super) async fn fold(db: &mut Connection, retention: Retention) -> Result<bool> {
    let (first, last) = id_range(db).await?;
    // A row is folded only after it has been added to the totals of gold.
    let end = first.saturating_add(FOLDED_AT_ONCE - 1).min(counter(db, "ledger").await?);
    let kept = "SELECT id FROM ledger_moves WHERE id > $1 AND id <= $2 AND at_ms >= $3
                ORDER BY id LIMIT 1";
    let kept = sql!(kept, last - retention.most_moves, end, retention.moves_from_ms);
    let end = db.list(kept, |row| row.long(0)).await?.pop().map_or(end, |id| id - 1);
    if last == 0 || end < first {
        return Ok(false);
    }
    let add = "INSERT INTO ledger_balances (holder, item_id, amount)
               SELECT holder, item_id, sum(amount)
               FROM (SELECT sink AS holder, item_id, amount FROM ledger_moves WHERE id <= $1
                     UNION ALL SELECT source, item_id, -amount FROM ledger_moves WHERE id <= $1) AS sides
               WHERE holder <> '' GROUP BY holder, item_id HAVING sum(amount) <> 0
               ON CONFLICT (holder, item_id)
               DO UPDATE SET amount = ledger_balances.amount + excluded.amount";
    let statements = vec![
        sql!(add, end),
        sql!("DELETE FROM ledger_balances WHERE amount = 0"),
        sql!("DELETE FROM ledger_moves WHERE id <= $1", end),
    ];
    db.run(statements).await?;
    Ok(end - first + 1 == FOLDED_AT_ONCE)
}

pub(crate) struct Audit {
    /// How many amounts are held, counting each item of each holder once.
    pub holdings: usize,
    pub moves: usize,
    pub discrepancies: Vec<Discrepancy>,
}

async fn sum_by_holder(db: &mut Connection, table: &str) -> Result<Balances> {
    let mut rows = db.stream(format!("SELECT holder, item_id, amount FROM {table}"));
    let mut sums = Balances::default();
    while let Some(row) = rows.try_next().await? {
        sums.add(Holder::parse(&row.text(0)?), row.int(1)?, row.long(2)?);
    }
    Ok(sums)
}

async fn audit(db: &mut Connection) -> Result<Audit> {
    let held = sum_by_holder(db, "ledger_holdings").await?;
    let (mut explained, mut moves) = (sum_by_holder(db, "ledger_balances").await?, 0);
    let select = "SELECT item_id, amount, source, sink FROM ledger_moves ORDER BY id";
    let mut rows = db.stream(select.into());
    while let Some(row) = rows.try_next().await? {
        let (from, to) = (Holder::parse(&row.text(2)?), Holder::parse(&row.text(3)?));
        explained.shift(row.int(0)?, row.long(1)?, from, to);
        moves += 1;
    }
    Ok(Audit { holdings: held.count(), moves, discrepancies: explained.audit(&held) })
}

impl Transaction {
    /// Compares all that is held with the opening balances plus every row. The transaction sees one
    /// moment, so a server may be saving meanwhile.
    pub async fn audit(&mut self) -> Result<Audit, String> {
        audit(&mut self.db).await.map_err(failed)
    }

    /// Returns how often the ledger has been corrected.
    pub async fn corrections(&mut self) -> Result<i64, String> {
        let count = sql!("SELECT max(value) FROM counters WHERE name = 'corrections'");
        self.db.number(count).await.map_err(failed)
    }

    /// Saves corrections, unless others have been saved since there were `earlier` of them.
    pub async fn correct(&mut self, earlier: i64, batch: Batch) -> Result<(), String> {
        if self.corrections().await? != earlier {
            return Err("somebody else has just corrected the ledger; audit it again".into());
        }
        let mut statements = changes::statements(batch);
        statements.push(sql!(
            "INSERT INTO counters (name, value) VALUES ('corrections', $1)
             ON CONFLICT (name) DO UPDATE SET value = $1",
            earlier + 1
        ));
        self.db.run(statements).await.map(drop).map_err(failed)
    }
}
