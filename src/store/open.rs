//! Opens the database, alone and up to date.

use std::fs::{self, File, TryLockError};
use std::path::Path;
use std::time::Duration;

use sqlx::migrate::{MigrateError, Migrator};
use sqlx::sqlite::{SqliteConnectOptions, SqliteSynchronous};
use sqlx::{ConnectOptions, SqliteConnection};

use crate::sim::save::BatchNumber;

pub(super) static MIGRATIONS: Migrator = sqlx::migrate!("migrations/sqlite");

pub(super) struct Database {
    pub connection: SqliteConnection,
    pub last_batch: BatchNumber,
    pub options: SqliteConnectOptions,
    /// Two servers on one database would each hand out the same items.
    _lock: Option<File>,
}

pub(super) async fn open(path: Option<&Path>) -> Result<Database, String> {
    let shown = path.map_or("in memory".into(), |path| path.display().to_string());
    try_open(path).await.map_err(|cause| format!("cannot use the database {shown}: {cause}"))
}

async fn try_open(path: Option<&Path>) -> Result<Database, String> {
    // The URL gives a database in memory a name, by which a reader can share it.
    let options = match path {
        Some(path) => SqliteConnectOptions::new().filename(path).create_if_missing(true),
        None => "sqlite::memory:".parse().map_err(|error| cause(&error))?,
    };
    let options = options
        .synchronous(SqliteSynchronous::Full)
        .foreign_keys(true)
        .busy_timeout(Duration::from_secs(1))
        .disable_statement_logging();
    let lock = path.map(lock).transpose()?;
    let mut connection = options.connect().await.map_err(|error| cause(&error))?;
    refuse_a_stranger(&mut connection).await?;
    // Only now, because the mode stays with the file.
    sqlx::query("PRAGMA journal_mode = WAL")
        .execute(&mut connection)
        .await
        .map_err(|error| cause(&error))?;
    // Not `run`, whose future cannot be sent between threads.
    MIGRATIONS.run_direct(None, &mut connection, false).await.map_err(|error| match error {
        MigrateError::VersionMissing(version) => {
            format!("a newer release made it (migration {version}); upgrade tilekeep")
        }
        MigrateError::Execute(error) | MigrateError::ExecuteMigration(error, _) => cause(&error),
        other => other.to_string(),
    })?;
    let last_batch = catch_up_counters(&mut connection).await.map_err(|error| cause(&error))?;
    Ok(Database { connection, last_batch, options, _lock: lock })
}

/// Moves the counters past any row that a host has added, and gives the last batch's number.
/// Being a write, it also has a read-only database refused now and not at the first pickup.
async fn catch_up_counters(connection: &mut SqliteConnection) -> sqlx::Result<BatchNumber> {
    let catch_up = "UPDATE counters SET value = max(value, coalesce(CASE name
                        WHEN 'account' THEN (SELECT max(id) FROM accounts)
                        WHEN 'character' THEN (SELECT max(id) FROM characters)
                        WHEN 'ban' THEN (SELECT max(id) FROM bans)
                        ELSE (SELECT max(batch) FROM kills) END, 0))";
    sqlx::query(catch_up).execute(&mut *connection).await?;
    sqlx::query_scalar("SELECT value FROM counters WHERE name = 'batch'")
        .fetch_one(connection)
        .await
}

fn lock(database: &Path) -> Result<File, String> {
    if database.is_dir() {
        return Err("it is a folder; database.url must name a file".into());
    }
    let mut path = fs::canonicalize(database).unwrap_or(database.into()).into_os_string();
    path.push("-lock");
    let file = File::options().create(true).truncate(false).write(true).open(path);
    let file = file.map_err(|error| format!("its folder must exist and be writable: {error}"))?;
    match file.try_lock() {
        Ok(()) => Ok(file),
        Err(TryLockError::WouldBlock) => Err("another tilekeep is using it".into()),
        Err(TryLockError::Error(error)) => Err(format!("it cannot be locked: {error}")),
    }
}

/// A host may well point `database.url` at their old server's database.
async fn refuse_a_stranger(connection: &mut SqliteConnection) -> Result<(), String> {
    let tables = sqlx::query_scalar("SELECT name FROM sqlite_schema WHERE type = 'table'");
    let tables: Vec<String> = tables.fetch_all(connection).await.map_err(|error| cause(&error))?;
    // Other programs keep their migrations in a table of that name too.
    let has = |name: &str| tables.iter().any(|table| table == name);
    match tables.is_empty()
        || has("_sqlx_migrations") && (tables.len() == 1 || has("ground_serials"))
    {
        true => Ok(()),
        false => Err("it holds another program's tables; name a new file".into()),
    }
}

/// The database's own words, without the driver's wrapping.
pub(super) fn cause(error: &sqlx::Error) -> String {
    error.as_database_error().map_or_else(|| error.to_string(), |error| error.message().into())
}
