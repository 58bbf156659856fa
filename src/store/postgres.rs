//! The connection to PostgreSQL.

use std::io;
use std::time::Duration;

use futures_util::StreamExt;
use futures_util::stream::BoxStream;
use sqlx::postgres::{PgConnectOptions, PgRow};
use sqlx::{AssertSqlSafe, Column, ConnectOptions, Executor, PgConnection, TypeInfo};
use sqlx::{Connection as _, Row as _};
use url::Url;

use super::connection::{Connection, Dialect};
use super::error::{Error, Result};
use super::open::IN_USE;
use super::row::Row;
use super::statement::{Statement, Value, sql};

/// A connection that has been silent for this long is given up, since a dead network says nothing.
const SILENCE: Duration = Duration::from_secs(20);

/// Makes the two halves of an advisory lock's key. A database may hold a world in each schema.
macro_rules! key {
    ($first:literal) => {
        concat!($first, ", (SELECT oid::int FROM pg_namespace WHERE nspname = current_schema())")
    };
}

pub(super) static DIALECT: Dialect = Dialect {
    own_migrations: sqlx::migrate!("migrations/postgres"),
    tables: "SELECT tablename::text FROM pg_tables WHERE schemaname = current_schema()",
    applied_migrations: "SELECT version, encode(checksum, 'hex') FROM _sqlx_migrations ORDER BY version",
    begin_reading: "BEGIN ISOLATION LEVEL REPEATABLE READ, READ ONLY",
    begin_writing: concat!(
        "BEGIN ISOLATION LEVEL READ COMMITTED; SELECT pg_advisory_xact_lock(",
        key!("807802"),
        ")"
    ),
    // With `=`, the planner may walk the whole table in the order of its ids instead.
    key_and_earlier_id: "$1 <= KEY AND (KEY, id) < ($1, $2)",
    item_within_index: "item_id",
};

pub(super) const FOREIGN_KEY_VIOLATION: &str = "23503";

const LOCK_TIMEOUT: &str = "55P03";

/// The database is read-only. After a failover, its host name may now mean another machine.
const READ_ONLY: &str = "25006";

/// A prepared statement's table has gained a column.
const STALE_PLAN: &str = "0A000";

pub(super) fn cause(error: &sqlx::Error) -> String {
    error.as_database_error().map_or_else(|| error.to_string(), |error| error.message().into())
}

pub(super) fn needs_a_new_connection(error: &Error) -> bool {
    // An error with no code is a network failure, after which even a `ROLLBACK` would hang.
    error.postgres_code().is_none_or(|code| code == READ_ONLY || code == STALE_PLAN)
}

pub(super) fn is_outage(error: &sqlx::Error) -> bool {
    // The classes are: the connection, a read-only or expired transaction, a deadlock, resources,
    // a shutdown, and I/O.
    const PASSING: [&str; 9] =
        ["08", "25", "40", "53", "57", "58", "XX000", LOCK_TIMEOUT, STALE_PLAN];
    match error.as_database_error().and_then(|error| error.code()) {
        Some(code) => PASSING.iter().any(|class| code.starts_with(class)),
        None => {
            matches!(error, sqlx::Error::Io(_) | sqlx::Error::Tls(_) | sqlx::Error::Protocol(_))
        }
    }
}

pub(super) fn options(url: &Url) -> Result<PgConnectOptions> {
    Ok(PgConnectOptions::from_url(url)?.application_name("tilekeep").disable_statement_logging())
}

pub(super) async fn connect(options: &PgConnectOptions, patience: Duration) -> Result<Connection> {
    let mut db = Connection::Postgres(in_time(options.connect()).await?);
    // The keepalives free the lock of a server whose machine has died.
    let settings = sql!(
        "SELECT set_config('lock_timeout', $1, false), set_config('client_min_messages', 'warning', false),
                set_config('tcp_keepalives_idle', '10', false), set_config('tcp_keepalives_interval', '5', false),
                set_config('tcp_keepalives_count', '3', false),
                set_config('synchronous_commit', replace(current_setting('synchronous_commit'), 'off', 'on'), false)",
        patience.as_millis().to_string(),
    );
    db.execute(settings).await?;
    Ok(db)
}

/// Refuses a database in which a player's text could stop the server.
pub(super) async fn check_settings(db: &mut Connection) -> Result<(), String> {
    let settings = sql!(
        "SELECT current_setting('server_encoding'), current_setting('fsync'), current_schema()::text"
    );
    let row = db.one_row(settings).await?;
    let (encoding, fsync, schema) = (row.text(0)?, row.text(1)?, row.text(2)?);
    if encoding != "UTF8" {
        return Err(format!("its encoding is {encoding}; create it with ENCODING 'UTF8'"));
    }
    if schema.is_empty() {
        return Err("its search_path names no schema that this user can use".into());
    }
    if fsync != "on" {
        tracing::warn!("PostgreSQL runs with fsync off, so a power cut can lose or damage saves");
    }
    Ok(())
}

/// Keeps other servers out for as long as the connection lasts, and returns that connection's id.
/// `former` is the id of one of ours that broke, of which PostgreSQL may not know yet.
pub(super) async fn lock(db: &mut Connection, former: Option<i64>) -> Result<i64, String> {
    let end_former = sql!(
        "SELECT pg_terminate_backend(pid) FROM pg_locks
         WHERE locktype = 'advisory' AND classid = 807801 AND granted AND pid = $1",
        former,
    );
    db.execute(end_former).await?;
    let lock = concat!("SELECT pg_backend_pid()::bigint, pg_advisory_lock(", key!("807801"), ")");
    db.number(sql!(lock)).await.map_err(|error| match error.postgres_code().as_deref() {
        Some(LOCK_TIMEOUT) => IN_USE.into(),
        _ => error.into(),
    })
}

/// Replaces each NUL with U+FFFD, since PostgreSQL refuses a text that holds NUL.
pub(super) fn without_nul(text: String) -> String {
    if text.contains('\0') { text.replace('\0', "\u{FFFD}") } else { text }
}

async fn in_time<T>(work: impl Future<Output = sqlx::Result<T>>) -> sqlx::Result<T> {
    let silence = |_| io::Error::new(io::ErrorKind::TimedOut, format!("no answer in {SILENCE:?}"));
    tokio::time::timeout(SILENCE, work).await.map_err(silence)?
}

pub(super) async fn run(db: &mut PgConnection, statements: Vec<Statement>) -> Result<Vec<Row>> {
    let mut rows = Vec::new();
    for Statement { sql, values, needs_a_row } in statements {
        let sql = AssertSqlSafe(sql);
        let fetched = if values.is_empty() {
            // Unlike a prepared statement, raw SQL may hold several statements.
            db.fetch_all(sqlx::raw_sql(sql))
        } else {
            db.fetch_all(values.into_iter().fold(sqlx::query(sql), |query, value| match value {
                Value::Number(number) => query.bind(number),
                Value::Text(text) => query.bind(text.map(without_nul)),
            }))
        };
        rows = in_time(fetched).await?;
        if needs_a_row && rows.is_empty() {
            return Err(Error::NoRow);
        }
    }
    rows.iter().map(convert).collect()
}

pub(super) fn stream(db: &mut PgConnection, sql: String) -> BoxStream<'_, Result<Row>> {
    sqlx::query(AssertSqlSafe(sql)).fetch(db).map(|row| convert(&row?)).boxed()
}

fn convert(row: &PgRow) -> Result<Row> {
    let mut cells = Vec::new();
    for (index, column) in row.columns().iter().enumerate() {
        let value = if matches!(column.type_info().name(), "INT2" | "INT4" | "INT8") {
            Value::Number(row.try_get_unchecked(index)?)
        } else {
            // A host may have added a column of any type, which must not fail the row.
            let bytes = row.try_get_raw(index)?.as_bytes().ok();
            Value::Text(bytes.map(|bytes| String::from_utf8_lossy(bytes).into()))
        };
        cells.push((column.name().into(), value));
    }
    Ok(Row(cells))
}

/// Closes the connection. Every transaction has ended by now, so a broken connection is not an
/// error.
pub(super) async fn close(db: PgConnection) {
    let _ = in_time(db.close()).await;
}
