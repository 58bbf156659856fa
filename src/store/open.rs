//! Opens the database, alone and up to date.

use std::fs::File;
use std::time::Duration;

use sqlx::ConnectOptions;
use sqlx::migrate::{MigrateError, Migration};
use sqlx::postgres::PgConnectOptions;
use sqlx::sqlite::SqliteConnectOptions;

use super::express::Express;
use super::link::{Link, bound, cause, script};
use super::{postgres, sqlite};
use crate::content::settings::Database;
use crate::records::BatchNumber;

pub(super) const IN_USE: &str = "another tilekeep is using it";

pub(super) const SUPERSEDED: &str = "another tilekeep has used the database since this one lost its \
                                     connection, so this one stops; it confirmed nothing that is not saved";

/// The writer's wait for a lock, after which it says so and tries again.
const PATIENCE: Duration = Duration::from_secs(1);

/// How to connect again, and what keeps other servers out. Two on one database would each hand
/// out the same items.
pub(crate) enum Hold {
    Sqlite { options: SqliteConnectOptions, _lock: Option<File> },
    Postgres { options: PgConnectOptions, connection_id: i64 },
}

pub(crate) struct Opened {
    pub link: Box<dyn Link>,
    pub express: Option<Express>,
    pub hold: Hold,
    pub last_batch: BatchNumber,
    /// Counts the times that it has been opened. A lock goes with its connection, so this is how
    /// a server learns that another has been here meanwhile.
    pub start: i64,
    /// Its connection to PostgreSQL may hold half a transaction, and must never be used again.
    is_broken: bool,
}

pub(super) fn refusal(database: &Database, why: &str) -> String {
    let place = if *database == Database::Memory { "in " } else { "" };
    format!("cannot use the database {place}{database}: {why}")
}

pub(crate) async fn open(database: &Database) -> Result<Opened, String> {
    let (mut link, hold) = take(database).await.map_err(|why| refusal(database, &why))?;
    match prepare(&mut *link, database).await {
        Ok((last_batch, start)) => {
            let express = match hold {
                Hold::Sqlite { .. } => Express::beside(&mut *link).await,
                Hold::Postgres { .. } => None,
            };
            Ok(Opened { link, express, hold, last_batch, start, is_broken: false })
        }
        Err(why) => {
            // A connection that is only dropped may leave its journal files behind.
            let _ = link.hang_up().await;
            Err(refusal(database, &why))
        }
    }
}

async fn take(database: &Database) -> Result<(Box<dyn Link>, Hold), String> {
    let plain = |error| cause(&error);
    let path = match database {
        Database::Memory => None,
        Database::File(path) => Some(path.as_path()),
        Database::Postgres(url) => {
            let options = postgres::options(url).map_err(plain)?;
            let mut link = postgres::connect(&options, PATIENCE).await.map_err(plain)?;
            postgres::vet(&mut link).await?;
            let connection_id = postgres::lock(&mut link, None).await?;
            return Ok((Box::new(link), Hold::Postgres { options, connection_id }));
        }
    };
    let options = sqlite::options(path, PATIENCE).map_err(plain)?;
    let _lock = path.map(sqlite::lock).transpose()?;
    path.map(sqlite::create_if_missing).transpose()?;
    let link = options.connect().await.map_err(plain)?;
    Ok((Box::new(link), Hold::Sqlite { options, _lock }))
}

async fn prepare(link: &mut dyn Link, database: &Database) -> Result<(BatchNumber, i64), String> {
    migrations_due(link).await?;
    if let Database::File(path) = database {
        // Both changes stay with the file, so they wait until it is known to be ours.
        sqlite::restrict(path);
        script(link, "PRAGMA journal_mode = WAL").await.map_err(|error| cause(&error))?;
    }
    link.migrate().await.map_err(|error| match error {
        MigrateError::Execute(error) | MigrateError::ExecuteMigration(error, _) => cause(&error),
        other => other.to_string(),
    })?;
    catch_up_counters(link).await.map_err(|error| cause(&error))
}

/// Moves the counters past any row that a host has added, and gives the numbers of the last batch
/// and of this start. Being a write, it also has a read-only database refused now and not at the
/// first pickup.
async fn catch_up_counters(link: &mut dyn Link) -> sqlx::Result<(BatchNumber, i64)> {
    let catch_up = "UPDATE counters SET value = highest
                    FROM (SELECT 'account' AS counter, max(id) AS highest FROM accounts
                          UNION ALL SELECT 'character', max(id) FROM characters
                          UNION ALL SELECT 'ban', max(id) FROM bans
                          UNION ALL SELECT 'batch', max(batch) FROM kills) AS found
                    WHERE name = counter AND value < highest";
    bound!(catch_up).execute(link).await?;
    let start = "INSERT INTO counters (name, value) VALUES ('start', 1)
                 ON CONFLICT (name) DO UPDATE SET value = counters.value + 1 RETURNING value";
    let start = bound!(start).fetch_number(link).await?;
    Ok((bound!("SELECT value FROM counters WHERE name = 'batch'").fetch_number(link).await?, start))
}

pub(super) async fn tables(link: &mut dyn Link) -> sqlx::Result<Vec<String>> {
    let tables = bound!(link.dialect().tables).fetch_all(link).await?;
    tables.iter().map(|row| row.get(0)).collect()
}

/// Changes nothing, and refuses a database of a newer release or of another program. A host may
/// well point `database.url` at their old server's.
pub(super) async fn migrations_due(link: &mut dyn Link) -> Result<Vec<&'static Migration>, String> {
    let (ours, tables) =
        (&link.dialect().migrations, tables(link).await.map_err(|error| cause(&error))?);
    let mut applied = Vec::new();
    if tables.iter().any(|table| table == "_sqlx_migrations") {
        let rows = bound!("SELECT version, checksum FROM _sqlx_migrations ORDER BY version");
        for row in rows.fetch_all(link).await.map_err(|error| cause(&error))? {
            applied.push((row.get(0).unwrap_or(0_i64), row.get::<Vec<u8>>(1).unwrap_or_default()));
        }
    }
    // Other programs keep their migrations in a table of that name too.
    let is_ours = |((version, checksum), ours): (&(i64, Vec<u8>), &Migration)| {
        *version == ours.version && **checksum == *ours.checksum
    };
    let is_blank = tables.iter().all(|table| table == "_sqlx_migrations");
    if applied.is_empty() && !is_blank || !applied.iter().zip(ours.iter()).all(is_ours) {
        return Err("it holds another program's tables; name a new one".into());
    }
    match applied.get(ours.iter().count()) {
        Some((version, _)) => {
            Err(format!("a newer release made it (migration {version}); upgrade tilekeep"))
        }
        None => Ok(ours.iter().skip(applied.len()).collect()),
    }
}

impl Opened {
    pub async fn roll_back(&mut self, failure: &sqlx::Error) {
        let is_hopeless =
            matches!(self.hold, Hold::Postgres { .. }) && postgres::needs_a_new_connection(failure);
        self.is_broken = is_hopeless || script(&mut *self.link, "ROLLBACK").await.is_err();
    }

    /// Leaves a connection that holds the lock and has no transaction open.
    pub async fn reconnect_if_broken(&mut self) -> Result<(), Setback> {
        if let (true, Hold::Postgres { options, connection_id }) = (self.is_broken, &mut self.hold)
        {
            let link = postgres::connect(options, PATIENCE).await;
            let mut link = link.map_err(|error| Setback::Outage(cause(&error)))?;
            let start = bound!("SELECT value FROM counters WHERE name = 'start'");
            if start.fetch_number(&mut link).await.is_ok_and(|start| start != self.start) {
                return Err(Setback::Final(SUPERSEDED.into()));
            }
            *connection_id =
                postgres::lock(&mut link, Some(*connection_id)).await.map_err(Setback::Outage)?;
            (self.link, self.is_broken) = (Box::new(link), false);
        }
        Ok(())
    }
}

pub(crate) enum Setback {
    Outage(String),
    /// No retry can cure it.
    Final(String),
}
