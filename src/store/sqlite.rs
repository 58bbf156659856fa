//! What is particular to SQLite.

use std::convert::identity;
use std::fs::{self, File, TryLockError};
use std::path::{Path, PathBuf};
use std::time::Duration;

use futures_util::future::BoxFuture;
use futures_util::stream::BoxStream;
use futures_util::{FutureExt, StreamExt, TryFutureExt, TryStreamExt};
use sqlx::migrate::MigrateError;
use sqlx::sqlite::{SqliteConnectOptions, SqliteSynchronous};
use sqlx::{ConnectOptions, Connection, SqlStr, SqliteConnection};

use super::link::{Dialect, Link, Row, Statement};
use crate::private;

static DIALECT: Dialect = Dialect {
    migrations: sqlx::migrate!("migrations/sqlite"),
    tables: "SELECT name FROM sqlite_schema WHERE type = 'table'",
    begin_reading: "BEGIN",
    begin_writing: "BEGIN IMMEDIATE",
    is_outage,
};

fn is_outage(error: &sqlx::Error) -> bool {
    // BUSY, LOCKED, NOMEM, READONLY, IOERR, FULL, CANTOPEN and PROTOCOL.
    const PASSING: [i32; 8] = [5, 6, 7, 8, 10, 13, 14, 15];
    let code = error.as_database_error().and_then(|error| error.code()?.parse::<i32>().ok());
    code.is_some_and(|code| PASSING.contains(&(code & 0xFF)))
}

/// With no path it is in memory. `patience` is the wait for another writer.
pub(super) fn options(
    path: Option<&Path>,
    patience: Duration,
) -> sqlx::Result<SqliteConnectOptions> {
    let options = match path {
        Some(path) => SqliteConnectOptions::new().filename(path),
        // The URL gives it a name, by which a reader can share it.
        None => "sqlite::memory:".parse()?,
    };
    let options = options.synchronous(SqliteSynchronous::Full).foreign_keys(true);
    Ok(options.busy_timeout(patience).disable_statement_logging())
}

/// SQLite keeps a database's side files beside the file that a link leads to.
pub(crate) fn part(database: &Path, ending: &str) -> PathBuf {
    let mut name = fs::canonicalize(database).unwrap_or(database.into()).into_os_string();
    name.push(ending);
    name.into()
}

/// SQLite would let every user read a new file. It gives side files the mode of their database.
pub(super) fn create_if_missing(database: &Path) -> Result<(), String> {
    // Closing a file that SQLite has open would drop its locks, so none that exists is opened.
    if !database.exists() {
        let created = private::options().create(true).truncate(false).open(database);
        created.map_err(|error| format!("it cannot be created: {error}"))?;
    }
    Ok(())
}

/// Makes a database private that was not, along with its side files.
pub(super) fn restrict(database: &Path) {
    for ending in ["", "-wal", "-shm", "-journal", "-lock"] {
        private::restrict(&part(database, ending));
    }
}

/// Keeps other servers out for as long as the file is held.
pub(super) fn lock(database: &Path) -> Result<File, String> {
    if database.is_dir() {
        return Err("it is a folder; database.url must name a file".into());
    }
    let file = private::options().create(true).truncate(false).open(part(database, "-lock"));
    let file = file.map_err(|error| format!("its folder must exist and be writable: {error}"))?;
    match file.try_lock() {
        Ok(()) => Ok(file),
        Err(TryLockError::WouldBlock) => Err(super::open::IN_USE.into()),
        Err(TryLockError::Error(error)) => Err(format!("it cannot be locked: {error}")),
    }
}

impl Link for SqliteConnection {
    fn dialect(&self) -> &'static Dialect {
        &DIALECT
    }

    fn run(&mut self, statement: Statement) -> BoxFuture<'_, sqlx::Result<u64>> {
        statement.into_query(identity).execute(self).map_ok(|done| done.rows_affected()).boxed()
    }

    fn all(&mut self, statement: Statement) -> BoxFuture<'_, sqlx::Result<Vec<Row>>> {
        let rows = statement.into_query(identity).fetch_all(self);
        rows.map_ok(|rows| rows.into_iter().map(Row::Sqlite).collect()).boxed()
    }

    fn stream(&mut self, sql: SqlStr) -> BoxStream<'_, sqlx::Result<Row>> {
        sqlx::query(sql).fetch(self).map_ok(Row::Sqlite).boxed()
    }

    fn script(&mut self, sql: SqlStr) -> BoxFuture<'_, sqlx::Result<()>> {
        sqlx::raw_sql(sql).execute(self).map_ok(drop).boxed()
    }

    fn migrate(&mut self) -> BoxFuture<'_, Result<(), MigrateError>> {
        // Not `run`, whose future cannot be sent between threads.
        DIALECT.migrations.run_direct(None, self, false).boxed()
    }

    fn hang_up(self: Box<Self>) -> BoxFuture<'static, sqlx::Result<()>> {
        self.close().boxed()
    }
}
