//! A connection to either engine.

use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use futures_util::stream::BoxStream;
use sqlx::PgConnection;
use sqlx::migrate::Migrator;
use sqlx::postgres::PgConnectOptions;
use tokio::sync::OwnedSemaphorePermit;

use super::error::{Error, Result};
use super::row::Row;
use super::sqlite::SqliteConnection;
use super::statement::Statement;
use super::{postgres, sqlite};
use crate::content::settings::Database;

/// The SQL that the engines do not share.
pub(super) struct Dialect {
    /// The migrations whose SQL is this engine's alone.
    pub own_migrations: Migrator,
    /// Selects the name of each table.
    pub tables: &'static str,
    /// Selects the version of each migration that was applied, and its checksum in hex.
    pub applied_migrations: &'static str,
    /// Begins a transaction that sees the database at one moment.
    pub begin_reading: &'static str,
    /// Begins a transaction that shuts out every other writer.
    pub begin_writing: &'static str,
    /// Matches the rows whose `KEY` is `$1` and whose `id` is `<` `$2`, in the form that makes the
    /// engine use an index of those two columns.
    pub key_and_earlier_id: &'static str,
    /// The ledger's item, in the form that is tested within a character's or a source's index.
    pub item_within_index: &'static str,
}

pub(super) enum Address {
    Sqlite(PathBuf),
    Postgres(Box<PgConnectOptions>),
}

impl Address {
    /// Returns the address of a database. For a database in memory, each call names a new one.
    pub fn of(database: &Database) -> Result<Self> {
        Ok(match database {
            Database::Memory => Self::Sqlite(sqlite::new_path_in_memory()),
            Database::File(path) => Self::Sqlite(path.clone()),
            Database::Postgres(url) => Self::Postgres(Box::new(postgres::options(url)?)),
        })
    }

    /// Opens a connection, which waits up to `patience` for a lock that another connection holds.
    pub async fn connect(&self, patience: Duration) -> Result<Connection> {
        match self {
            Self::Sqlite(path) => sqlite::connect(path, patience).await.map(Connection::Sqlite),
            Self::Postgres(options) => postgres::connect(options, patience).await,
        }
    }
}

pub(super) enum Connection {
    Sqlite(SqliteConnection),
    Postgres(PgConnection),
}

impl Connection {
    pub fn dialect(&self) -> &'static Dialect {
        match self {
            Self::Sqlite(_) => &sqlite::DIALECT,
            Self::Postgres(_) => &postgres::DIALECT,
        }
    }

    /// Sets the permit that a statement holds if it outlives its cancelled caller. Only SQLite's
    /// statements can do so.
    pub fn set_permit(&mut self, permit: Option<Arc<OwnedSemaphorePermit>>) {
        if let Self::Sqlite(connection) = self {
            connection.permit = permit;
        }
    }

    /// Runs the statements in order until one fails, and returns the rows of the last.
    pub async fn run(&mut self, statements: Vec<Statement>) -> Result<Vec<Row>> {
        match self {
            Self::Sqlite(connection) => connection.run(statements).await,
            Self::Postgres(connection) => postgres::run(connection, statements).await,
        }
    }

    /// Runs any number of statements that have no values.
    pub async fn script(&mut self, sql: impl Into<String>) -> Result<()> {
        match self {
            Self::Sqlite(connection) => connection.script(sql.into()).await,
            Self::Postgres(_) => self.execute(Statement::new(sql.into(), Vec::new())).await,
        }
    }

    /// Streams the rows of a query whose result is too large to hold in memory.
    pub fn stream(&mut self, sql: String) -> BoxStream<'_, Result<Row>> {
        match self {
            Self::Sqlite(connection) => connection.stream(sql),
            Self::Postgres(connection) => postgres::stream(connection, sql),
        }
    }

    /// Closes the connection. The last connection to an SQLite file folds the journal into the
    /// file.
    pub async fn close(self) -> Result<()> {
        match self {
            Self::Sqlite(connection) => connection.close().await,
            Self::Postgres(connection) => {
                postgres::close(connection).await;
                Ok(())
            }
        }
    }

    pub async fn execute(&mut self, statement: Statement) -> Result<()> {
        self.run(vec![statement]).await.map(drop)
    }

    pub async fn rows(&mut self, statement: Statement) -> Result<Vec<Row>> {
        self.run(vec![statement]).await
    }

    /// Returns what `read` makes of each row.
    pub async fn list<T>(
        &mut self,
        statement: Statement,
        read: fn(&Row) -> Result<T>,
    ) -> Result<Vec<T>> {
        self.rows(statement).await?.iter().map(read).collect()
    }

    pub async fn first_row(&mut self, statement: Statement) -> Result<Option<Row>> {
        Ok(self.rows(statement).await?.into_iter().next())
    }

    pub async fn one_row(&mut self, statement: Statement) -> Result<Row> {
        self.first_row(statement).await?.ok_or(Error::NoRow)
    }

    /// Returns the first value of the first row.
    pub async fn number(&mut self, statement: Statement) -> Result<i64> {
        self.one_row(statement).await?.long(0)
    }
}
