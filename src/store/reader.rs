//! Questions for tools. They have a connection of their own, so a slow one holds up no save.

use std::time::Duration;

use sqlx::sqlite::{SqliteConnectOptions, SqlitePoolOptions};
use sqlx::{Sqlite, SqlitePool, Transaction, query_as};

use super::open::cause;
use super::registry::Registry;
use crate::sim::save::{EditRecord, FileEdit};

type Found<T> = Result<T, String>;

fn plain(error: sqlx::Error) -> String {
    format!("cannot read the database: {}", cause(&error))
}

/// What the log holds of one kind of NPC.
pub(crate) struct Observed {
    pub since_ms: i64,
    /// Map and count.
    pub kills: Vec<(i32, i64)>,
    /// Item and count.
    pub drops: Vec<(i32, i64)>,
}

/// The database as it is at one moment.
pub(crate) struct Glance(Transaction<'static, Sqlite>);

impl Glance {
    pub fn registry(&mut self) -> Registry<'_> {
        Registry(&mut self.0)
    }
}

#[derive(Clone)]
pub(crate) struct Reader(SqlitePool);

impl Reader {
    /// It connects at the first question, and lets go when idle.
    pub(super) fn new(options: SqliteConnectOptions) -> Self {
        let pool =
            SqlitePoolOptions::new().max_connections(2).idle_timeout(Duration::from_secs(60));
        Self(pool.connect_lazy_with(options.pragma("query_only", "true")))
    }

    pub async fn close(&self) {
        self.0.close().await;
    }

    pub async fn glance(&self) -> Found<Glance> {
        self.0.begin().await.map(Glance).map_err(plain)
    }

    /// Since its odds last changed, or since `kept_from_ms` if that is later.
    pub async fn observed(&self, npc: i32, kept_from_ms: i64) -> Found<Observed> {
        let found = async {
            // One transaction, or a kill between the two counts would leave a drop with none.
            let mut reading = self.0.begin().await?;
            let since = query_as("SELECT coalesce(max(since_ms), 0) FROM odds WHERE npc_id = $1");
            let (since_ms,): (i64,) = since.bind(npc).fetch_one(&mut *reading).await?;
            let since_ms = since_ms.max(kept_from_ms);
            let [kills, drops] = [
                "SELECT map_id, count(*) FROM kills WHERE npc_id = $1 AND at_ms >= $2 GROUP BY map_id",
                "SELECT item_id, count(*) FROM drops WHERE npc_id = $1 AND at_ms >= $2 GROUP BY item_id",
            ]
            .map(|sql| query_as(sql).bind(npc).bind(since_ms));
            let kills = kills.fetch_all(&mut *reading).await?;
            Ok(Observed { since_ms, kills, drops: drops.fetch_all(&mut *reading).await? })
        };
        found.await.map_err(plain)
    }

    /// The number of each span of `step_ms` after `from_ms`, an item, and the amount dropped.
    pub async fn dropped(&self, from_ms: i64, step_ms: i64) -> Found<Vec<(i64, i32, i64)>> {
        let sql = "SELECT (at_ms - $1) / $2 AS step, item_id, sum(amount) FROM drops
                   WHERE at_ms >= $1 GROUP BY step, item_id";
        query_as(sql).bind(from_ms).bind(step_ms).fetch_all(&self.0).await.map_err(plain)
    }

    /// Newest first, with their ids and without their files.
    pub async fn edits(&self) -> Found<Vec<(i64, EditRecord)>> {
        let sql =
            "SELECT id, at_ms, origin, summary, can_undo FROM edits ORDER BY id DESC LIMIT 1000";
        let rows: Vec<(_, _, _, String, i64)> =
            query_as(sql).fetch_all(&self.0).await.map_err(plain)?;
        let edits = rows.into_iter().map(|(id, at_ms, origin, summary, can_undo)| {
            let changes = summary.lines().map(String::from).collect();
            (id, EditRecord { at_ms, origin, changes, can_undo: can_undo != 0, files: Vec::new() })
        });
        Ok(edits.collect())
    }

    pub async fn edit(&self, id: i64) -> Found<Option<EditRecord>> {
        let Some((_, edit)) = self.edits().await?.into_iter().find(|(other, _)| *other == id)
        else {
            return Ok(None);
        };
        let sql =
            "SELECT name, old_text, new_text FROM edit_files WHERE edit_id = $1 ORDER BY name";
        let rows: Vec<(_, _, _)> =
            query_as(sql).bind(id).fetch_all(&self.0).await.map_err(plain)?;
        let files = rows.into_iter().map(|(name, before, after)| FileEdit { name, before, after });
        Ok(Some(EditRecord { files: files.collect(), ..edit }))
    }
}
