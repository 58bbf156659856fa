//! Why a statement failed, on either engine.

use super::{postgres, sqlite};

pub(super) type Result<T, E = Error> = std::result::Result<T, E>;

/// A database error. It displays the database's own message, without the driver's wrapping.
#[derive(Debug, thiserror::Error)]
pub(super) enum Error {
    #[error("{}", sqlite::cause(.0))]
    Sqlite(#[from] rusqlite::Error),
    #[error("{}", postgres::cause(.0))]
    Postgres(#[from] sqlx::Error),
    #[error("no rows returned by a query that expected to return at least one row")]
    NoRow,
    #[error("no column found for name: {0}")]
    NoColumn(String),
    #[error("cannot start a thread: {0}")]
    NoThread(std::io::Error),
    /// The thread of an SQLite connection has ended.
    #[error("the connection is closed")]
    Closed,
}

impl Error {
    /// Returns whether the error may go away after a wait.
    pub fn is_outage(&self) -> bool {
        match self {
            Self::Sqlite(error) => sqlite::is_outage(error),
            Self::Postgres(error) => postgres::is_outage(error),
            Self::NoRow | Self::NoColumn(_) | Self::NoThread(_) | Self::Closed => false,
        }
    }

    /// Returns the SQLSTATE code, if PostgreSQL gave one.
    pub fn postgres_code(&self) -> Option<String> {
        let Self::Postgres(error) = self else { return None };
        Some(error.as_database_error()?.code()?.into())
    }
}

impl From<Error> for String {
    fn from(error: Error) -> Self {
        error.to_string()
    }
}
