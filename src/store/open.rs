//! Opens the database for its one writer, and brings it up to date.

use std::fs::File;
use std::sync::Arc;
use std::time::Duration;

use super::commit::Failure;
use super::connection::{Address, Connection};
use super::error::{Error, Result};
use super::statement::sql;
use super::{files, migrations, postgres, totals};
use crate::content::settings::Database;
use crate::records::BatchNumber;

pub(crate) const IN_USE: &str = "another tilekeep is using it";

/// The writer waits this long for a lock, and then logs that and tries again.
pub(super) const PATIENCE: Duration = Duration::from_secs(1);

/// The writer's connection, with the lock that keeps other servers out. Two servers on one
/// database would each hand out the same items.
pub(super) struct Opened {
    pub db: Connection,
    pub address: Arc<Address>,
    lock: Lock,
    pub last_batch: BatchNumber,
    /// The number of times that the database has been opened. PostgreSQL's lock is lost when a
    /// connection breaks, so a server uses this to learn that another server has opened the
    /// database meanwhile.
    pub start: i64,
}

enum Lock {
    /// A database in memory has no lock file.
    Sqlite { _file: Option<File> },
    /// A broken connection may hold half a transaction, and must never be used again.
    Postgres { connection_id: i64, is_broken: bool },
}

pub(super) fn refusal(database: &Database, why: &str) -> String {
    let place = if *database == Database::Memory { "in " } else { "" };
    format!("cannot use the database {place}{database}: {why}")
}

pub(super) async fn open(database: &Database) -> Result<Opened, String> {
    let refused = |why: String| refusal(database, &why);
    let address = Address::of(database).map_err(|error| refused(error.into()))?;
    let (mut db, lock) = connect_and_lock(database, &address).await.map_err(refused)?;
    match prepare(&mut db, database).await {
        Ok((last_batch, start)) => {
            Ok(Opened { db, address: Arc::new(address), lock, last_batch, start })
        }
        Err(why) => {
            // The first failure is the one to report.
            let _ = db.close().await;
            Err(refused(why))
        }
    }
}

async fn connect_and_lock(
    database: &Database,
    address: &Address,
) -> Result<(Connection, Lock), String> {
    let mut file = None;
    if let Database::File(path) = database {
        file = Some(files::lock(path).await?);
        files::create_if_missing(path)?;
    }
    let mut db = address.connect(PATIENCE).await?;
    if let Connection::Sqlite(_) = db {
        return Ok((db, Lock::Sqlite { _file: file }));
    }
    postgres::check_settings(&mut db).await?;
    let connection_id = postgres::lock(&mut db, None).await?;
    Ok((db, Lock::Postgres { connection_id, is_broken: false }))
}

/// Returns the numbers of the last batch and of this start.
async fn prepare(db: &mut Connection, database: &Database) -> Result<(BatchNumber, i64), String> {
    let due = migrations::due(db).await?;
    if let Database::File(path) = database {
        // Both changes are permanent, so they are made only once the file is known to be ours.
        files::restrict(path);
        db.execute(sql!("PRAGMA journal_mode = WAL")).await?;
    }
    migrations::apply(db, due).await?;
    // The counters move past any row that a host has added. Since this writes, a read-only
    // database is refused now and not at the first pickup.
    let catch_up = "UPDATE counters SET value = highest
                    FROM (SELECT 'account' AS counter, max(id) AS highest FROM accounts
                          UNION ALL SELECT 'character', max(id) FROM characters
                          UNION ALL SELECT 'ban', max(id) FROM bans
                          UNION ALL SELECT 'batch', max(batch)
                          FROM (SELECT max(batch) AS batch FROM kills
                                UNION ALL SELECT max(batch) FROM drops) AS logs) AS found
                    WHERE name = counter AND value < highest";
    db.execute(sql!(catch_up)).await?;
    totals::catch_up(db).await?;
    let count_start = "INSERT INTO counters (name, value) VALUES ('start', 1)
                       ON CONFLICT (name) DO UPDATE SET value = counters.value + 1 RETURNING value";
    let start = db.number(sql!(count_start)).await?;
    Ok((counter(db, "batch").await?, start))
}

pub(super) async fn counter(db: &mut Connection, name: &str) -> Result<i64> {
    db.number(sql!("SELECT value FROM counters WHERE name = $1", name)).await
}

impl Opened {
    /// Returns whether the lock can be lost while the writer is idle.
    pub fn needs_a_heartbeat(&self) -> bool {
        matches!(self.lock, Lock::Postgres { .. })
    }

    /// Ends a transaction that has failed with `error`.
    pub async fn roll_back(&mut self, error: &Error) {
        match &mut self.lock {
            // This fails if SQLite has ended the transaction by itself, as on a full disk.
            Lock::Sqlite { .. } => drop(self.db.script("ROLLBACK").await),
            Lock::Postgres { is_broken, .. } => {
                *is_broken = postgres::needs_a_new_connection(error)
                    || self.db.script("ROLLBACK").await.is_err();
            }
        }
    }

    /// Reconnects if the connection is broken. Afterwards the connection holds the lock and has no
    /// open transaction.
    pub async fn reconnect_if_broken(&mut self) -> Result<(), Failure> {
        let Lock::Postgres { connection_id, is_broken: true } = self.lock else { return Ok(()) };
        let db = self.address.connect(PATIENCE).await;
        let mut db = db.map_err(|error| Failure::Outage(error.into()))?;
        if counter(&mut db, "start").await.is_ok_and(|start| start != self.start) {
            return Err(Failure::superseded());
        }
        let locked = postgres::lock(&mut db, Some(connection_id)).await;
        let connection_id = locked.map_err(Failure::Outage)?;
        (self.db, self.lock) = (db, Lock::Postgres { connection_id, is_broken: false });
        Ok(())
    }

    /// Closes the connection, and only then lets other servers in.
    pub async fn close(self) -> Result<(), String> {
        Ok(self.db.close().await?)
    }
}
