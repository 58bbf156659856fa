//! Opens a database that a server may be using, without taking its lock.

use std::path::Path;
use std::time::Duration;

use sqlx::migrate::Migration;
use sqlx::sqlite::{SqliteConnectOptions, SqliteSynchronous};
use sqlx::{ConnectOptions, Connection, SqliteConnection, query, query_as, query_scalar};

use super::{Found, Registry, plain};
use crate::store::open::{self, MIGRATIONS, cause};

/// For the server's writer to finish a commit.
const PATIENCE: Duration = Duration::from_secs(10);

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Visit {
    Look,
    Change,
}

/// One transaction. Keep it short, since a server's saves wait for one that changes anything.
pub(crate) struct Desk {
    connection: SqliteConnection,
    visit: Visit,
    /// An older release had left it, and it is now in this one's format.
    pub was_upgraded: bool,
}

impl Desk {
    /// It never creates a database, and changes none that is not ours.
    pub async fn open(path: &Path, visit: Visit) -> Found<Self> {
        let refuse = |why: String| format!("cannot use the database {}: {why}", path.display());
        if !path.is_file() {
            let why = "there is no such file; serve this world once, or name another with --config";
            return Err(refuse(why.into()));
        }
        let options = SqliteConnectOptions::new()
            .filename(path)
            .synchronous(SqliteSynchronous::Full)
            .foreign_keys(true)
            .busy_timeout(PATIENCE)
            .disable_statement_logging();
        let mut connection = options.connect().await.map_err(|error| refuse(cause(&error)))?;
        let due = migrations_due(&mut connection).await;
        // A connection that is only dropped may leave its journal files behind.
        let due = match due {
            Ok(due) => due,
            Err(why) => return connection.close().await.map_err(plain).and(Err(refuse(why))),
        };
        let was_upgraded = visit == Visit::Change && !due.is_empty();
        if was_upgraded {
            // It would go on describing rows by the old tables.
            connection.close().await.map_err(plain)?;
            // Under the lock, so never beneath an older server.
            let upgraded = open::open(Some(path)).await.map_err(|why| {
                format!("the database is in an older format, and the upgrade failed: {why}")
            });
            upgraded?.connection.close().await.map_err(plain)?;
            connection = options.connect().await.map_err(plain)?;
        }
        let only_reads = visit == Visit::Look && due.is_empty();
        let begin = query(if only_reads { "BEGIN" } else { "BEGIN IMMEDIATE" });
        begin.execute(&mut connection).await.map_err(plain)?;
        // A look is rolled back, so the older release can still use the file afterwards.
        for migration in due.iter().filter(|_| !was_upgraded) {
            sqlx::raw_sql(migration.sql.clone()).execute(&mut connection).await.map_err(plain)?;
        }
        Ok(Self { connection, visit, was_upgraded })
    }

    pub fn registry(&mut self) -> Registry<'_> {
        Registry(&mut self.connection)
    }

    /// Commits the changes if `outcome` is good, and else takes them back.
    pub async fn close<T>(mut self, outcome: Found<T>) -> Found<T> {
        let commits = self.visit == Visit::Change && outcome.is_ok();
        let end = query(if commits { "COMMIT" } else { "ROLLBACK" });
        let ended = end.execute(&mut self.connection).await.map_err(plain);
        let _ = self.connection.close().await;
        outcome.and_then(|value| ended.and(Ok(value)))
    }
}

async fn migrations_due(connection: &mut SqliteConnection) -> Found<Vec<&'static Migration>> {
    let tables = query_scalar("SELECT name FROM sqlite_schema WHERE type = 'table'");
    let tables: Vec<String> =
        tables.fetch_all(&mut *connection).await.map_err(|error| cause(&error))?;
    if tables.is_empty() {
        return Err("it is empty; serve this world once".into());
    }
    let stranger = "it holds another program's tables";
    if !tables.iter().any(|table| table == "_sqlx_migrations") {
        return Err(stranger.into());
    }
    let applied = query_as("SELECT version, checksum FROM _sqlx_migrations ORDER BY version");
    let applied: Vec<(i64, Vec<u8>)> =
        applied.fetch_all(connection).await.map_err(|error| cause(&error))?;
    // Other programs keep their migrations in a table of that name too.
    let is_ours = |((version, checksum), ours): (&(i64, Vec<u8>), &Migration)| {
        *version == ours.version && **checksum == *ours.checksum
    };
    if applied.is_empty() || !applied.iter().zip(MIGRATIONS.iter()).all(is_ours) {
        return Err(stranger.into());
    }
    match applied.get(MIGRATIONS.iter().count()) {
        Some((version, _)) => {
            Err(format!("a newer release made it (migration {version}); upgrade tilekeep"))
        }
        None => Ok(MIGRATIONS.iter().skip(applied.len()).collect()),
    }
}
