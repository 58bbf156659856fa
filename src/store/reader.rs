//! Reads for the admin page. It has connections of its own, so a slow read holds up no save.

use std::collections::BTreeSet;
use std::sync::{Arc, Mutex};
use std::time::Duration;

use tokio::sync::{OwnedSemaphorePermit, Semaphore};
use tokio::time::{Instant, sleep, timeout};

use super::connection::{Address, Connection};
use super::error::Result;
use super::queries;
use super::row::Row;
use super::statement::{Statement, sql};
use super::transaction::{PATIENCE, Transaction};
use crate::lock::lock;
use crate::records::{Answer, EditRecord, FileEdit, Query};

const MAX_CONNECTIONS: u32 = 2;

/// A connection that nobody has used for this long is closed.
const MAX_IDLE: Duration = Duration::from_secs(60);

pub(super) fn failed(cause: impl ToString) -> String {
    format!("cannot read the database: {}", cause.to_string())
}

/// What commands have written to the database beside the server.
#[derive(Default)]
pub(crate) struct Outside {
    /// How many changes [`Transaction::apply`] has made in the database's life.
    pub changes: i64,
    pub has_open_requests: bool,
}

pub(crate) struct Reader {
    address: Arc<Address>,
    permits: Arc<Semaphore>,
    /// The connections that are not in use, each with the time of its last use.
    idle: Arc<Mutex<Vec<(Connection, Instant)>>>,
}

impl Reader {
    pub(super) fn new(address: Arc<Address>) -> Self {
        let permits = Arc::new(Semaphore::new(MAX_CONNECTIONS as usize));
        Self { address, permits, idle: Arc::default() }
    }

    /// Waits for the reads that are under way, and refuses any more.
    pub(super) async fn close(&self) -> Result<()> {
        let _all_permits = self.permits.acquire_many(MAX_CONNECTIONS).await;
        self.permits.close();
        let idle = std::mem::take(&mut *lock(&self.idle));
        for (db, _) in idle {
            db.close().await?;
        }
        Ok(())
    }

    /// Does `work` in a transaction that sees the database at one moment, and cannot write.
    pub async fn read<T>(
        &self,
        work: impl AsyncFnOnce(&mut Transaction) -> Result<T, String>,
    ) -> Result<T, String> {
        let begun = timeout(PATIENCE, async {
            let permit = Arc::new(self.permits.clone().acquire_owned().await.map_err(failed)?);
            Ok::<_, String>((self.begin(&permit).await.map_err(failed)?, permit))
        });
        let (db, _permit) = begun.await.map_err(|_| failed("no connection is free"))??;
        let mut transaction = Transaction { db, was_upgraded: false };
        let outcome = work(&mut transaction).await;
        if transaction.db.script("ROLLBACK").await.is_ok() {
            self.keep(transaction.db);
        }
        outcome
    }

    async fn begin(&self, permit: &Arc<OwnedSemaphorePermit>) -> Result<Connection> {
        let idle = lock(&self.idle).pop();
        if let Some((mut db, _)) = idle {
            db.set_permit(Some(permit.clone()));
            // An idle connection may have broken, as when PostgreSQL restarts.
            if db.script(db.dialect().begin_reading).await.is_ok() {
                return Ok(db);
            }
        }
        let mut db = self.address.connect(PATIENCE).await?;
        db.set_permit(Some(permit.clone()));
        if let Connection::Sqlite(_) = db {
            db.script("PRAGMA query_only = true").await?;
        }
        db.script(db.dialect().begin_reading).await?;
        Ok(db)
    }

    /// Keeps a connection for the next read, and closes it if it stays unused for `MAX_IDLE`.
    fn keep(&self, mut db: Connection) {
        db.set_permit(None);
        lock(&self.idle).push((db, Instant::now()));
        let idle = Arc::downgrade(&self.idle);
        tokio::spawn(async move {
            sleep(MAX_IDLE).await;
            if let Some(idle) = idle.upgrade() {
                lock(&idle).retain(|(_, last_used)| last_used.elapsed() < MAX_IDLE);
            }
        });
    }

    pub(super) async fn list<T>(
        &self,
        select: Statement,
        read: fn(&Row) -> Result<T>,
    ) -> Result<Vec<T>, String> {
        self.read(async |it| it.db.list(select, read).await.map_err(failed)).await
    }

    /// Answers a query that only reads, and keeps no save waiting for it.
    pub async fn ask(&self, query: Query) -> Result<Answer, String> {
        self.read(async move |it| queries::answer(&mut it.db, &query).await.map_err(failed)).await
    }

    pub async fn outside(&self) -> Result<Outside, String> {
        let select = "SELECT (SELECT value FROM counters WHERE name = 'outside'),
                      (SELECT min(at_ms) FROM help_requests WHERE answer IS NULL)";
        let read = |row: &Row| {
            let has_open_requests = row.optional_long(1)?.is_some();
            Ok(Outside { changes: row.long(0)?, has_open_requests })
        };
        Ok(self.list(sql!(select), read).await?.pop().unwrap_or_default())
    }

    /// Returns the ids of a list such as `item` that are above `floor`, and that anything saved
    /// refers to.
    pub async fn ids_in_use(&self, list: &str, floor: i64) -> Result<BTreeSet<i64>, String> {
        let select = match list {
            "item" => {
                "SELECT DISTINCT item_id FROM (SELECT item_id FROM inventory
                 UNION ALL SELECT item_id FROM equipment UNION ALL SELECT item_id FROM lockers
                 UNION ALL SELECT item_id FROM ground_items UNION ALL SELECT item_id FROM chest_items
                 ) AS held WHERE item_id > $1"
            }
            "spell" => "SELECT DISTINCT spell_id FROM spells WHERE spell_id > $1",
            // Every NPC that has been served has a row here, and may have kills in the log.
            "npc" => "SELECT npc_id FROM odds WHERE npc_id > $1",
            _ => return Ok(BTreeSet::new()),
        };
        Ok(self.list(sql!(select, floor), |row| row.long(0)).await?.into_iter().collect())
    }

    /// Returns the edits, newest first, with their ids and without their files.
    pub async fn edits(&self) -> Result<Vec<(i64, EditRecord)>, String> {
        let edit = |row: &Row| {
            let edit = EditRecord {
                at_ms: row.long("at_ms")?,
                origin: row.text("origin")?,
                changes: row.text("summary")?.lines().map(String::from).collect(),
                can_undo: row.is_not_zero("can_undo")?,
                files: Vec::new(),
            };
            Ok((row.long("id")?, edit))
        };
        self.list(sql!("SELECT * FROM edits ORDER BY id DESC LIMIT 1000"), edit).await
    }

    pub async fn edit(&self, id: i64) -> Result<Option<EditRecord>, String> {
        let found = self.edits().await?.into_iter().find(|(other, _)| *other == id);
        let Some((_, edit)) = found else { return Ok(None) };
        let files = sql!("SELECT * FROM edit_files WHERE edit_id = $1 ORDER BY name", id);
        let file = |row: &Row| {
            let (before, after) = (row.optional_text("old_text")?, row.optional_text("new_text")?);
            Ok(FileEdit { name: row.text("name")?, before, after })
        };
        Ok(Some(EditRecord { files: self.list(files, file).await?, ..edit }))
    }
}
