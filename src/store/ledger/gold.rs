//! Daily totals of gold, which spare the overview from reading the ledger's rows.

use super::id_range;
use crate::records::{Cause, DAY_MS};
use crate::store::connection::Connection;
use crate::store::error::Result;
use crate::store::open::counter;
use crate::store::prune::ROWS_AT_ONCE;
use crate::store::row::Row;
use crate::store::statement::sql;
use crate::store::transaction::{Transaction, failed};

/// The totals are kept for this many days.
pub(crate) const MAX_GOLD_DAYS: i64 = 90;

/// The rows of gold with an id above `$1` and up to `$2`. The `+ 0` keeps the index of items unused.
/// Only a correction can be larger than a stack, and it could make a sum overflow.
macro_rules! gold_rows {
    () => {
        " FROM ledger_moves WHERE id > $1 AND id <= $2 AND item_id + 0 = 1 AND amount <= 2147483647"
    };
}

/// What each of those rows adds to `ledger_gold`.
const FLOWS: &str = concat!(
    "SELECT at_ms / 86400000 AS day, cause, CASE source WHEN '' THEN amount ELSE 0 END AS made,
     CASE sink WHEN '' THEN amount ELSE 0 END AS gone",
    gold_rows!(),
    " AND '' IN (source, sink)"
);

/// What each of those rows adds to `ledger_gains`.
const GAINS: &str = concat!(
    "SELECT at_ms / 86400000 AS day, character_id, amount AS gold",
    gold_rows!(),
    " AND (sink LIKE 'inventory %' OR sink LIKE 'bank %')
     UNION ALL SELECT at_ms / 86400000, coalesce(nullif(other_id, 0), character_id), -amount",
    gold_rows!(),
    " AND (source LIKE 'inventory %' OR source LIKE 'bank %')"
);

/// Adds some of the newer rows to the totals, and returns whether more are waiting.
pub(in crate::store) async fn add_to_totals(db: &mut Connection) -> Result<bool> {
    let (done, (_, last)) = (counter(db, "ledger").await?, id_range(db).await?);
    let end = last.min(done.saturating_add(ROWS_AT_ONCE));
    if end <= done {
        return Ok(false);
    }
    let flows = format!(
        "INSERT INTO ledger_gold SELECT day, cause, sum(made), sum(gone) FROM ({FLOWS}) AS flows
         WHERE TRUE GROUP BY day, cause ON CONFLICT (day, cause)
         DO UPDATE SET made = ledger_gold.made + excluded.made, gone = ledger_gold.gone + excluded.gone"
    );
    let gains = format!(
        "INSERT INTO ledger_gains SELECT day, character_id, sum(gold) FROM ({GAINS}) AS gains
         WHERE TRUE GROUP BY day, character_id ON CONFLICT (day, character_id)
         DO UPDATE SET gold = ledger_gains.gold + excluded.gold"
    );
    let count = sql!("UPDATE counters SET value = $1 WHERE name = 'ledger'", end);
    db.run(vec![sql!(flows, done, end), sql!(gains, done, end), count]).await?;
    Ok(end < last)
}

pub(in crate::store) async fn forget_old_totals(db: &mut Connection, now_ms: i64) -> Result<()> {
    let deletes =
        ["DELETE FROM ledger_gold WHERE day < $1", "DELETE FROM ledger_gains WHERE day < $1"];
    let first_day = now_ms / DAY_MS - MAX_GOLD_DAYS;
    db.run(deletes.map(|delete| sql!(delete, first_day)).into()).await.map(drop)
}

/// The gold that one cause made and destroyed in a day.
#[derive(Debug, PartialEq, Eq)]
pub(crate) struct Flow {
    /// The day since 1970, in UTC.
    pub day: i64,
    pub cause: Cause,
    pub made: i64,
    pub gone: i64,
}

impl Transaction {
    /// Returns the flows from a day on, the rows that are not yet in the totals included.
    pub async fn gold_flows(&mut self, first_day: i64) -> Result<Vec<Flow>, String> {
        let select = format!(
            "SELECT day, cause, CAST(sum(made) AS BIGINT), CAST(sum(gone) AS BIGINT)
             FROM (SELECT day, cause, made, gone FROM ledger_gold UNION ALL {FLOWS}) AS flows
             WHERE day >= $3 GROUP BY day, cause ORDER BY day, cause"
        );
        let flow = |row: &Row| {
            let cause = Cause::parse(&row.text(1)?);
            Ok(Flow { day: row.long(0)?, cause, made: row.long(2)?, gone: row.long(3)? })
        };
        let done = counter(&mut self.db, "ledger").await.map_err(failed)?;
        self.db.list(sql!(select, done, i64::MAX, first_day), flow).await.map_err(failed)
    }

    /// Returns the ids of the characters whose gold has grown most from a day on, and by how much.
    pub async fn top_gains(
        &mut self,
        first_day: i64,
        most: i32,
    ) -> Result<Vec<(i32, i64)>, String> {
        let select = format!(
            "SELECT character_id, CAST(sum(gold) AS BIGINT) AS gain
             FROM (SELECT day, character_id, gold FROM ledger_gains UNION ALL {GAINS}) AS gains
             WHERE day >= $3 GROUP BY character_id HAVING sum(gold) > 0
             ORDER BY gain DESC, character_id LIMIT $4"
        );
        let done = counter(&mut self.db, "ledger").await.map_err(failed)?;
        let select = sql!(select, done, i64::MAX, first_day, most);
        self.db.list(select, |row| Ok((row.int(0)?, row.long(1)?))).await.map_err(failed)
    }
}
