//! The connection to SQLite.
//!
//! A trip to another thread costs more than most statements do, and sqlx makes one for each. So
//! this uses rusqlite, and runs a whole list of statements in one trip. With 1,000 players that
//! saves a tenth of the server's CPU.

use std::ops::ControlFlow;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use futures_util::stream::{self, BoxStream};
use futures_util::{StreamExt, TryStreamExt, future};
use rusqlite::types::{ToSqlOutput, ValueRef};
use rusqlite::{ErrorCode, OpenFlags, ToSql, params_from_iter};
use tokio::sync::{OwnedSemaphorePermit, mpsc, oneshot};

use super::connection::Dialect;
use super::error::{Error, Result};
use super::row::Row;
use super::statement::{Statement, Value, sql};

pub(super) static DIALECT: Dialect = Dialect {
    own_migrations: sqlx::migrate!("migrations/sqlite"),
    tables: "SELECT name FROM sqlite_schema WHERE type = 'table'",
    applied_migrations: "SELECT version, lower(hex(checksum)) FROM _sqlx_migrations ORDER BY version",
    begin_reading: "BEGIN",
    begin_writing: "BEGIN IMMEDIATE",
    key_and_earlier_id: "KEY = $1 AND id < $2",
    // Without the sum, SQLite may use the index of items, in which gold has millions of rows.
    item_within_index: "item_id + 0",
};

/// The size of the statement cache. The writer has fewer kinds of statement than this.
const CACHED_STATEMENTS: usize = 100;

/// How far a stream reads ahead of whoever takes its rows.
const STREAMED_ROWS: usize = 256;

/// Returns SQLite's own words for an error. rusqlite adds the SQL or the path to some.
pub(crate) fn cause(error: &rusqlite::Error) -> String {
    match error {
        rusqlite::Error::SqlInputError { msg, .. } => msg.clone(),
        _ if error.sqlite_error_code() == Some(ErrorCode::CannotOpen) => {
            "unable to open database file".into()
        }
        _ => error.to_string(),
    }
}

pub(super) fn is_outage(error: &rusqlite::Error) -> bool {
    // These are BUSY, LOCKED, NOMEM, READONLY, IOERR, FULL, CANTOPEN and PROTOCOL.
    const PASSING: [i32; 8] = [5, 6, 7, 8, 10, 13, 14, 15];
    error.sqlite_extended_error_code().is_some_and(|code| PASSING.contains(&(code & 0xFF)))
}

/// Names a new database in memory, which all connections to that name share.
pub(super) fn new_path_in_memory() -> PathBuf {
    format!("file:tilekeep-{:x}?mode=memory&cache=shared", rand::random::<u128>()).into()
}

type Job = Box<dyn FnOnce(&mut Worker) + Send>;

/// The state of a connection's thread. Its fields are dropped in this order.
struct Worker {
    /// This is `None` before the connection is opened, and after it is closed.
    connection: Option<rusqlite::Connection>,
    /// The permit of a call whose caller was cancelled, which is kept until the connection closes.
    abandoned: Option<Arc<OwnedSemaphorePermit>>,
}

/// Each connection has one thread. In tokio's pool the calls would go round several, each of which
/// keeps memory of its own.
pub(super) struct SqliteConnection {
    jobs: std::sync::mpsc::Sender<Job>,
    /// A call goes on after its caller is cancelled, and keeps this permit until it has ended.
    pub permit: Option<Arc<OwnedSemaphorePermit>>,
}

/// Opens a database that exists already, or one in memory.
pub(super) async fn connect(path: &Path, patience: Duration) -> Result<SqliteConnection> {
    let (jobs, queue) = std::sync::mpsc::channel::<Job>();
    let work = move || {
        let mut worker = Worker { connection: None, abandoned: None };
        queue.into_iter().for_each(|job| job(&mut worker));
    };
    std::thread::Builder::new().name("sqlite".into()).spawn(work).map_err(Error::NoThread)?;
    let (path, db) = (path.to_owned(), SqliteConnection { jobs, permit: None });
    let open = move |slot: &mut Option<_>| {
        let flags = OpenFlags::default() - OpenFlags::SQLITE_OPEN_CREATE;
        let connection = slot.insert(rusqlite::Connection::open_with_flags(path, flags)?);
        connection.busy_timeout(patience)?;
        connection.set_prepared_statement_cache_capacity(CACHED_STATEMENTS);
        // On macOS an ordinary sync leaves a commit in the drive's cache, so it needs `fullfsync`.
        let pragmas = "PRAGMA synchronous = FULL; PRAGMA fullfsync = ON; PRAGMA foreign_keys = ON";
        Ok(connection.execute_batch(pragmas)?)
    };
    db.on_thread(open).await?;
    Ok(db)
}

impl SqliteConnection {
    async fn on_thread<T: Send + 'static>(
        &self,
        work: impl FnOnce(&mut Option<rusqlite::Connection>) -> Result<T> + Send + 'static,
    ) -> Result<T> {
        let ((reply, result), permit) = (oneshot::channel(), self.permit.clone());
        let job = move |worker: &mut Worker| {
            if reply.send(work(&mut worker.connection)).is_err() {
                worker.abandoned = permit;
            }
        };
        self.jobs.send(Box::new(job)).map_err(|_| Error::Closed)?;
        result.await.map_err(|_| Error::Closed)?
    }

    /// Does `work` with the open connection.
    async fn call<T: Send + 'static>(
        &self,
        work: impl FnOnce(&rusqlite::Connection) -> Result<T> + Send + 'static,
    ) -> Result<T> {
        self.on_thread(|connection| work(connection.as_ref().ok_or(Error::Closed)?)).await
    }

    pub async fn run(&mut self, statements: Vec<Statement>) -> Result<Vec<Row>> {
        let run_all = move |connection: &rusqlite::Connection| {
            let mut rows = Vec::new();
            for statement in &statements {
                rows.clear();
                for_each_row(connection, statement, |row| {
                    rows.push(row);
                    ControlFlow::Continue(())
                })?;
                if statement.needs_a_row && rows.is_empty() {
                    return Err(Error::NoRow);
                }
            }
            Ok(rows)
        };
        self.call(run_all).await
    }

    pub async fn script(&mut self, sql: String) -> Result<()> {
        self.call(move |connection| Ok(connection.execute_batch(&sql)?)).await
    }

    pub fn stream(&mut self, sql: String) -> BoxStream<'_, Result<Row>> {
        let (sender, mut receiver) = mpsc::channel(STREAMED_ROWS);
        let send = move |row| match sender.blocking_send(Ok(row)) {
            Ok(()) => ControlFlow::Continue(()),
            Err(_) => ControlFlow::Break(()),
        };
        let reading = self.call(move |connection| for_each_row(connection, &sql!(sql), send));
        let failure = stream::once(reading).try_filter_map(|()| future::ok(None));
        stream::select(stream::poll_fn(move |context| receiver.poll_recv(context)), failure).boxed()
    }

    pub async fn close(self) -> Result<()> {
        let close = |connection: &mut Option<rusqlite::Connection>| {
            connection.take().ok_or(Error::Closed)?.close().map_err(|(_, error)| error.into())
        };
        self.on_thread(close).await
    }
}

fn for_each_row(
    connection: &rusqlite::Connection,
    statement: &Statement,
    mut take: impl FnMut(Row) -> ControlFlow<()>,
) -> Result<()> {
    // SQLite treats `$2` as a name and not a position. Its form for the second value is `?2`.
    let mut prepared = connection.prepare_cached(&statement.sql.replace('$', "?"))?;
    let mut rows = prepared.query(params_from_iter(&statement.values))?;
    while let Some(row) = rows.next()? {
        let names = row.as_ref().column_names().enumerate();
        let cells = names.map(|(index, name)| Ok((name.into(), value(row.get_ref(index)?))));
        if take(Row(cells.collect::<Result<_>>()?)).is_break() {
            break;
        }
    }
    Ok(())
}

fn value(cell: ValueRef<'_>) -> Value {
    match cell {
        ValueRef::Null => Value::Number(None),
        ValueRef::Integer(number) => Value::Number(Some(number)),
        ValueRef::Real(number) => Value::Number(Some(number as i64)),
        ValueRef::Text(bytes) | ValueRef::Blob(bytes) => {
            Value::Text(Some(String::from_utf8_lossy(bytes).into()))
        }
    }
}

impl ToSql for Value {
    fn to_sql(&self) -> rusqlite::Result<ToSqlOutput<'_>> {
        match self {
            Self::Number(number) => number.to_sql(),
            Self::Text(text) => text.to_sql(),
        }
    }
}
