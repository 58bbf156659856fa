//! Keeps the logs to their size, in steps so small that no save waits long behind one.

use super::connection::Connection;
use super::error::Result;
use super::statement::sql;
use super::{deleted, ledger, totals};
use crate::records::{Answer, Retention};

pub(super) const ROWS_AT_ONCE: i64 = 1000;

pub(super) async fn take_a_step(db: &mut Connection, retention: Retention) -> Result<Answer> {
    let mut has_more = ledger::add_to_totals(db).await? | ledger::fold(db, retention).await?;
    has_more |= totals::add(db, ROWS_AT_ONCE).await?;
    totals::forget_old(db, retention).await?;
    for (table, key) in [("drops", "batch, entry"), ("kills", "batch, entry"), ("admin_log", "id")]
    {
        // The first rows by key are the oldest, so no index is needed.
        let delete = format!(
            "DELETE FROM {table} WHERE ({key}) IN (SELECT {key}
             FROM (SELECT * FROM {table} ORDER BY {key} LIMIT $2) AS oldest WHERE at_ms < $1)
             RETURNING 1"
        );
        let removed = db.rows(sql!(delete, retention.logs_from_ms, ROWS_AT_ONCE)).await?;
        has_more |= removed.len() as i64 >= ROWS_AT_ONCE;
    }
    let kept_from_ms = deleted::kept_from_ms(retention.now_ms);
    let expired = [
        "UPDATE deleted_characters SET record = NULL WHERE record IS NOT NULL AND deleted_at_ms < $1",
        "DELETE FROM help_requests WHERE answer IS NOT NULL AND at_ms < $1",
    ];
    db.run(expired.map(|statement| sql!(statement, kept_from_ms)).into()).await?;
    ledger::forget_old_totals(db, retention.now_ms).await?;
    Ok(if has_more { Answer::Unfinished } else { Answer::Done })
}
