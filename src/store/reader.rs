//! Questions for tools. They have a connection of their own, so a slow one holds up no save.

use std::time::Duration;

use sqlx::pool::PoolOptions;
use sqlx::{PgPool, SqlitePool};

use super::link::{Holder, Link, Row, Statement, bound, cause};
use super::open::Hold;
use super::postgres::BEGIN_READING;
use super::queries::{big, number, string};
use super::registry::Registry;
use crate::records::{EditRecord, FileEdit};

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
pub(crate) struct Glance(Box<dyn Holder>);

impl Glance {
    pub fn registry(&mut self) -> Registry<'_> {
        Registry(self.link())
    }

    fn link(&mut self) -> &mut dyn Link {
        (*self.0).link()
    }

    async fn read<T>(
        &mut self,
        question: Statement,
        read: impl Fn(&Row) -> sqlx::Result<T>,
    ) -> Found<Vec<T>> {
        let rows = question.fetch_all(self.link()).await;
        rows.and_then(|rows| rows.iter().map(read).collect()).map_err(plain)
    }
}

#[derive(Clone)]
pub(crate) enum Reader {
    Sqlite(SqlitePool),
    Postgres(PgPool),
}

fn pool<E: sqlx::Database>() -> PoolOptions<E> {
    let pool = PoolOptions::new().max_connections(2).acquire_timeout(Duration::from_secs(10));
    pool.idle_timeout(Duration::from_secs(60))
}

impl Reader {
    /// It connects at the first question, and lets go when idle.
    pub(super) fn new(hold: &Hold) -> Self {
        match hold {
            Hold::Sqlite { options, .. } => {
                Self::Sqlite(pool().connect_lazy_with(options.clone().pragma("query_only", "true")))
            }
            Hold::Postgres { options, .. } => {
                Self::Postgres(pool().connect_lazy_with(options.clone()))
            }
        }
    }

    pub async fn close(&self) {
        match self {
            Self::Sqlite(pool) => pool.close().await,
            Self::Postgres(pool) => pool.close().await,
        }
    }

    pub async fn glance(&self) -> Found<Glance> {
        Ok(Glance(match self {
            Self::Sqlite(pool) => Box::new(pool.begin().await.map_err(plain)?),
            Self::Postgres(pool) => Box::new(pool.begin_with(BEGIN_READING).await.map_err(plain)?),
        }))
    }

    /// How many changes have been made through a [`Registry`] in the database's life.
    pub async fn outside_changes(&self) -> Found<i64> {
        let count = bound!("SELECT coalesce(max(value), 0) FROM counters WHERE name = 'outside'");
        count.fetch_number(self.glance().await?.link()).await.map_err(plain)
    }

    /// Since its odds last changed, or since `kept_from_ms` if that is later.
    pub async fn observed(&self, npc: i32, kept_from_ms: i64) -> Found<Observed> {
        // One transaction, or a kill between the two counts would leave a drop with none.
        let mut glance = self.glance().await?;
        let since = bound!("SELECT coalesce(max(since_ms), 0) FROM odds WHERE npc_id = $1", npc);
        let since_ms = since.fetch_number(glance.link()).await.map_err(plain)?.max(kept_from_ms);
        let [kills, drops] = [
            "SELECT map_id, count(*) FROM kills WHERE npc_id = $1 AND at_ms >= $2 GROUP BY map_id",
            "SELECT item_id, count(*) FROM drops WHERE npc_id = $1 AND at_ms >= $2 GROUP BY item_id",
        ]
        .map(|sql| bound!(sql, npc, since_ms));
        let count = |row: &Row| Ok((number(row, 0, i32::MAX)?, row.get(1)?));
        let kills = glance.read(kills, count).await?;
        Ok(Observed { since_ms, kills, drops: glance.read(drops, count).await? })
    }

    /// The number of each span of `step_ms` after `from_ms`, an item, and the amount dropped.
    pub async fn dropped(&self, from_ms: i64, step_ms: i64) -> Found<Vec<(i64, i32, i64)>> {
        let sums = bound!(
            "SELECT (at_ms - $1) / $2 AS step, item_id, CAST(sum(amount) AS BIGINT) FROM drops
             WHERE at_ms >= $1 GROUP BY step, item_id",
            from_ms,
            step_ms,
        );
        let sum = |row: &Row| Ok((row.get(0)?, number(row, 1, i32::MAX)?, row.get(2)?));
        self.glance().await?.read(sums, sum).await
    }

    /// Newest first, with their ids and without their files.
    pub async fn edits(&self) -> Found<Vec<(i64, EditRecord)>> {
        let edit = |row: &Row| {
            let edit = EditRecord {
                at_ms: big(row, "at_ms")?,
                origin: string(row, "origin")?,
                changes: string(row, "summary")?.lines().map(String::from).collect(),
                can_undo: big(row, "can_undo")? != 0,
                files: Vec::new(),
            };
            Ok((big(row, "id")?, edit))
        };
        self.glance()
            .await?
            .read(bound!("SELECT * FROM edits ORDER BY id DESC LIMIT 1000"), edit)
            .await
    }

    pub async fn edit(&self, id: i64) -> Found<Option<EditRecord>> {
        let Some((_, edit)) = self.edits().await?.into_iter().find(|(other, _)| *other == id)
        else {
            return Ok(None);
        };
        let files = bound!("SELECT * FROM edit_files WHERE edit_id = $1 ORDER BY name", id);
        let file = |row: &Row| {
            let (before, after) = (row.text("old_text")?, row.text("new_text")?);
            Ok(FileEdit { name: string(row, "name")?, before, after })
        };
        Ok(Some(EditRecord { files: self.glance().await?.read(files, file).await?, ..edit }))
    }
}
