//! Running totals of kills and drops, so that no report reads a year of their rows.
//!
//! The totals trail the logs by up to a minute, which keeps their cost out of each save. A report
//! adds the rows that are newer, and those of a day or an hour that it needs only part of.

use super::connection::Connection;
use super::error::Result;
use super::open::counter;
use super::row::Row;
use super::statement::sql;
use super::transaction::{Transaction, failed};
use crate::records::{DAY_MS, HOUR_MS, Retention};

/// The days for which the amounts of each hour are kept. Longer spans are shown by day.
const HOURLY_DAYS: i64 = 15;

/// The rows that one transaction adds as a server starts.
const ROWS_AT_A_START: i64 = 100_000;

/// Each adds the rows whose batch is above `$1` and at most `$2`.
const ADDITIONS: [&str; 4] = [
    "INSERT INTO kill_totals SELECT npc_id, at_ms / 86400000 AS day, map_id, count(*) FROM kills
     WHERE batch > $1 AND batch <= $2 GROUP BY npc_id, day, map_id
     ON CONFLICT (npc_id, day, map_id) DO UPDATE SET kills = kill_totals.kills + excluded.kills",
    "INSERT INTO drop_totals SELECT npc_id, at_ms / 86400000 AS day, item_id, count(*) FROM drops
     WHERE batch > $1 AND batch <= $2 GROUP BY npc_id, day, item_id
     ON CONFLICT (npc_id, day, item_id) DO UPDATE SET drops = drop_totals.drops + excluded.drops",
    "WITH hours AS (SELECT at_ms / 3600000 AS hour, item_id, sum(amount) AS amount FROM drops
                    WHERE batch > $1 AND batch <= $2 GROUP BY hour, item_id)
     INSERT INTO drop_amounts SELECT 3600000, hour, item_id, amount FROM hours
     UNION ALL SELECT 86400000, hour / 24 AS day, item_id, sum(amount) FROM hours GROUP BY day, item_id
     ON CONFLICT (span_ms, span, item_id) DO UPDATE SET amount = drop_amounts.amount + excluded.amount",
    "INSERT INTO log_hours SELECT at_ms / 3600000 AS hour, min(batch), max(batch)
     FROM (SELECT at_ms, batch FROM kills WHERE batch > $1 AND batch <= $2
           UNION ALL SELECT at_ms, batch FROM drops WHERE batch > $1 AND batch <= $2) AS logged
     GROUP BY hour ON CONFLICT (hour) DO UPDATE SET last_batch = excluded.last_batch",
];

/// Adds about `rows` of each log to the totals, and returns whether more are waiting.
pub(super) async fn add(db: &mut Connection, rows: i64) -> Result<bool> {
    let done = counter(db, "totals").await?;
    let (mut last, mut end) = (done, i64::MAX);
    for log in ["kills", "drops"] {
        let ends = format!(
            "SELECT (SELECT max(batch) FROM {log}),
                    (SELECT batch FROM {log} WHERE batch > $1 ORDER BY batch LIMIT 1 OFFSET $2)"
        );
        let row = db.one_row(sql!(ends, done, rows)).await?;
        (last, end) = (last.max(row.long(0)?), end.min(row.optional_long(1)?.unwrap_or(end)));
    }
    let end = end.min(last);
    if end > done {
        let count = sql!("UPDATE counters SET value = $1 WHERE name = 'totals'", end);
        let additions = ADDITIONS.into_iter().map(|addition| sql!(addition, done, end));
        db.run(additions.chain([count]).collect()).await?;
    }
    Ok(end < last)
}

/// Adds every row that the totals lack, as after an upgrade.
pub(super) async fn catch_up(db: &mut Connection) -> Result<()> {
    for step in 0.. {
        db.script(db.dialect().begin_writing).await?;
        let has_more = add(db, ROWS_AT_A_START).await?;
        db.script("COMMIT").await?;
        match step {
            _ if !has_more => break,
            0 => tracing::info!("adding up the log of kills, which is done only once"),
            _ => {}
        }
    }
    Ok(())
}

pub(super) async fn forget_old(db: &mut Connection, retention: Retention) -> Result<()> {
    let (from_ms, hourly_from_ms) =
        (retention.logs_from_ms, retention.now_ms - HOURLY_DAYS * DAY_MS);
    let amounts = "DELETE FROM drop_amounts WHERE span_ms = $1 AND span < $2";
    let statements = vec![
        sql!("DELETE FROM kill_totals WHERE day < $1", from_ms / DAY_MS),
        sql!("DELETE FROM drop_totals WHERE day < $1", from_ms / DAY_MS),
        sql!("DELETE FROM log_hours WHERE hour < $1", from_ms / HOUR_MS),
        sql!(amounts, DAY_MS, from_ms / DAY_MS),
        sql!(amounts, HOUR_MS, from_ms.max(hourly_from_ms) / HOUR_MS),
    ];
    db.run(statements).await.map(drop)
}

/// Returns the first and the last batch of the rows from one time until another, among those that
/// are in the totals. Both are 0 if there are none.
async fn batches(db: &mut Connection, from_ms: i64, until_ms: i64) -> Result<(i64, i64)> {
    let select =
        "SELECT min(first_batch), max(last_batch) FROM log_hours WHERE hour >= $1 AND hour < $2";
    let row = db.one_row(sql!(select, from_ms / HOUR_MS, until_ms / HOUR_MS)).await?;
    Ok((row.long(0)?, row.long(1)?))
}

/// What the logs hold of one kind of NPC.
pub(crate) struct Observed {
    pub since_ms: i64,
    /// The number of kills on each map.
    pub kills: Vec<(i32, i64)>,
    /// The number of drops of each item.
    pub drops: Vec<(i32, i64)>,
}

async fn observe(db: &mut Connection, npc: i32, kept_from_ms: i64) -> Result<Observed> {
    let changed_ms = db.number(sql!("SELECT max(since_ms) FROM odds WHERE npc_id = $1", npc));
    let since_ms = changed_ms.await?.max(kept_from_ms);
    let midnight_ms = (since_ms / DAY_MS + 1).saturating_mul(DAY_MS);
    let (done, (first, last)) =
        (counter(db, "totals").await?, batches(db, since_ms, midnight_ms).await?);
    let logs = [("kills", "kill_totals", "map_id"), ("drops", "drop_totals", "item_id")];
    let [kills, drops] = logs.map(|(log, totals, key)| {
        let select = format!(
            "SELECT {key}, CAST(sum(counted) AS BIGINT) FROM (
                 SELECT {key}, {log} AS counted FROM {totals} WHERE npc_id = $1 AND day >= $3 / 86400000
                 UNION ALL SELECT {key}, 1 FROM {log}
                 WHERE batch BETWEEN $4 AND $5 AND npc_id = $1 AND at_ms >= $2 AND at_ms < $3
                 UNION ALL SELECT {key}, 1 FROM {log}
                 WHERE batch BETWEEN $6 + 1 AND $7 AND npc_id = $1 AND at_ms >= $2
             ) AS parts GROUP BY {key} ORDER BY {key}"
        );
        sql!(select, npc, since_ms, midnight_ms, first, last, done, i64::MAX)
    });
    let count = |row: &Row| Ok((row.int(0)?, row.long(1)?));
    let (kills, drops) = (db.list(kills, count).await?, db.list(drops, count).await?);
    Ok(Observed { since_ms, kills, drops })
}

/// The amounts that have dropped.
#[derive(Debug, PartialEq, Eq)]
pub(crate) struct Dropped {
    /// Each step's number, with its gold and its other items.
    pub steps: Vec<(i64, i64, i64)>,
    /// Each item, with its amount in all the steps.
    pub items: Vec<(i32, i64)>,
}

async fn dropped(db: &mut Connection, from_ms: i64, step_ms: i64, steps: i64) -> Result<Dropped> {
    // The totals serve a step of whole hours or days. Otherwise `span_ms` is 0, which none has.
    let span_ms = [DAY_MS, HOUR_MS].into_iter().find(|span| step_ms % span == 0).unwrap_or(0);
    let done = counter(db, "totals").await?;
    let (first, _) = if span_ms == 0 { batches(db, from_ms, i64::MAX).await? } else { (0, 0) };
    let (first, first_span) = (if first == 0 { done + 1 } else { first }, from_ms / span_ms.max(1));
    let [by_step, by_item] = [
        ("(at_ms - $1) / $2", ", CAST(sum(CASE item_id WHEN 1 THEN 0 ELSE amount END) AS BIGINT)"),
        ("item_id", ""),
    ]
    .map(|(key, others)| {
        let select = format!(
            "SELECT {key} AS part, CAST(sum(amount) AS BIGINT){others} FROM (
                 SELECT span * span_ms AS at_ms, item_id, amount FROM drop_amounts
                 WHERE span_ms = $4 AND span >= $5
                 UNION ALL SELECT at_ms, item_id, amount FROM drops WHERE batch BETWEEN $6 AND $7
             ) AS parts WHERE at_ms >= $1 AND at_ms < $1 + $2 * $3 GROUP BY part ORDER BY part"
        );
        sql!(select, from_ms, step_ms, steps, span_ms, first_span, first, i64::MAX)
    });
    let step = |row: &Row| Ok((row.long(0)?, row.long(1)? - row.long(2)?, row.long(2)?));
    let steps = db.list(by_step, step).await?;
    Ok(Dropped { steps, items: db.list(by_item, |row| Ok((row.int(0)?, row.long(1)?))).await? })
}

impl Transaction {
    /// Counts an NPC's kills and drops since its odds last changed, or since `kept_from_ms` if
    /// that is later.
    pub async fn observed(&mut self, npc: i32, kept_from_ms: i64) -> Result<Observed, String> {
        observe(&mut self.db, npc, kept_from_ms).await.map_err(failed)
    }

    /// Sums the drops in some steps of time. `from_ms` is a multiple of `step_ms`.
    pub async fn dropped(
        &mut self,
        from_ms: i64,
        step_ms: i64,
        steps: i64,
    ) -> Result<Dropped, String> {
        dropped(&mut self.db, from_ms, step_ms, steps).await.map_err(failed)
    }
}
