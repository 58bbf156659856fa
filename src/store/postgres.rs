//! What is particular to PostgreSQL.

use std::io;
use std::time::Duration;

use futures_util::future::BoxFuture;
use futures_util::stream::BoxStream;
use futures_util::{FutureExt, StreamExt, TryFutureExt, TryStreamExt};
use sqlx::migrate::MigrateError;
use sqlx::postgres::PgConnectOptions;
use sqlx::{ConnectOptions, Connection, PgConnection, SqlStr};
use url::Url;

use super::link::{Dialect, Link, Row, Statement, bound, cause};
use super::open::IN_USE;

/// A connection that has been silent for so long is given up, since a dead network says nothing.
const SILENCE: Duration = Duration::from_secs(20);

/// The two halves of an advisory lock's key. A database may hold a world in each schema.
macro_rules! key {
    ($first:literal) => {
        concat!($first, ", (SELECT oid::int FROM pg_namespace WHERE nspname = current_schema())")
    };
}

pub(super) const BEGIN_READING: &str = "BEGIN ISOLATION LEVEL REPEATABLE READ, READ ONLY";

static DIALECT: Dialect = Dialect {
    migrations: sqlx::migrate!("migrations/postgres"),
    tables: "SELECT tablename::text FROM pg_tables WHERE schemaname = current_schema()",
    begin_reading: BEGIN_READING,
    begin_writing: concat!(
        "BEGIN ISOLATION LEVEL READ COMMITTED; SELECT pg_advisory_xact_lock(",
        key!("807802"),
        ")"
    ),
    is_outage,
};

const LOCK_TIMEOUT: &str = "55P03";

/// After a failover, the name may since have come to mean another machine.
const READ_ONLY: &str = "25006";

/// A prepared statement's table has gained a column.
const STALE_PLAN: &str = "0A000";

pub(super) fn needs_a_new_connection(error: &sqlx::Error) -> bool {
    // With no code it was the network that failed, and even a `ROLLBACK` would wait in vain.
    let code = error.as_database_error().and_then(|error| error.code());
    code.is_none_or(|code| code == READ_ONLY || code == STALE_PLAN)
}

fn is_outage(error: &sqlx::Error) -> bool {
    // The connection, a read-only or expired transaction, a deadlock, resources, a shutdown, I/O.
    const PASSING: [&str; 9] =
        ["08", "25", "40", "53", "57", "58", "XX000", LOCK_TIMEOUT, STALE_PLAN];
    match error.as_database_error().and_then(|error| error.code()) {
        Some(code) => PASSING.iter().any(|class| code.starts_with(class)),
        None => {
            matches!(error, sqlx::Error::Io(_) | sqlx::Error::Tls(_) | sqlx::Error::Protocol(_))
        }
    }
}

pub(super) fn options(url: &Url) -> sqlx::Result<PgConnectOptions> {
    Ok(PgConnectOptions::from_url(url)?.application_name("tilekeep").disable_statement_logging())
}

/// `patience` is the wait for another writer.
pub(super) async fn connect(
    options: &PgConnectOptions,
    patience: Duration,
) -> sqlx::Result<PgConnection> {
    let mut connection = in_time(options.connect()).await?;
    // The keepalives free the lock of a server whose machine has died.
    let settings = bound!(
        "SELECT set_config('lock_timeout', $1, false), set_config('client_min_messages', 'warning', false),
                set_config('tcp_keepalives_idle', '10', false), set_config('tcp_keepalives_interval', '5', false),
                set_config('tcp_keepalives_count', '3', false),
                set_config('synchronous_commit', replace(current_setting('synchronous_commit'), 'off', 'on'), false)",
        patience.as_millis().to_string(),
    );
    settings.execute(&mut connection).await?;
    Ok(connection)
}

/// Refuses a database in which a player's text could stop the server.
pub(super) async fn vet(link: &mut dyn Link) -> Result<(), String> {
    let facts = async {
        let facts = bound!(
            "SELECT current_setting('server_encoding'), current_setting('fsync'), current_schema()::text"
        );
        let row = facts.fetch_optional(link).await?.ok_or(sqlx::Error::RowNotFound)?;
        Ok([row.text(0)?, row.text(1)?, row.text(2)?].map(Option::unwrap_or_default))
    };
    let [encoding, fsync, schema] = facts.await.map_err(|error| cause(&error))?;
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

/// Keeps other servers out for as long as the connection lasts, and gives that connection's id.
/// `former` is the id of one of ours that broke, of which PostgreSQL may not know yet.
pub(super) async fn lock(link: &mut dyn Link, former: Option<i64>) -> Result<i64, String> {
    let locked = async {
        let end_former = bound!(
            "SELECT pg_terminate_backend(pid) FROM pg_locks WHERE locktype = 'advisory' AND classid = 807801 AND granted AND pid = $1",
            former,
        );
        end_former.execute(link).await?;
        let lock =
            concat!("SELECT pg_backend_pid()::bigint, pg_advisory_lock(", key!("807801"), ")");
        bound!(lock).fetch_number(link).await
    };
    locked.await.map_err(|error| match error.as_database_error().and_then(|error| error.code()) {
        Some(code) if code == LOCK_TIMEOUT => IN_USE.into(),
        _ => cause(&error),
    })
}

/// PostgreSQL refuses a text that holds NUL.
pub(super) fn without_nul(text: String) -> String {
    if text.contains('\0') { text.replace('\0', "\u{FFFD}") } else { text }
}

async fn in_time<T>(work: impl Future<Output = sqlx::Result<T>>) -> sqlx::Result<T> {
    let silence = |_| io::Error::new(io::ErrorKind::TimedOut, format!("no answer in {SILENCE:?}"));
    tokio::time::timeout(SILENCE, work).await.map_err(silence)?
}

impl Link for PgConnection {
    fn dialect(&self) -> &'static Dialect {
        &DIALECT
    }

    fn run(&mut self, statement: Statement) -> BoxFuture<'_, sqlx::Result<u64>> {
        let done = in_time(statement.into_query(without_nul).execute(self));
        done.map_ok(|done| done.rows_affected()).boxed()
    }

    fn all(&mut self, statement: Statement) -> BoxFuture<'_, sqlx::Result<Vec<Row>>> {
        let rows = in_time(statement.into_query(without_nul).fetch_all(self));
        rows.map_ok(|rows| rows.into_iter().map(Row::Postgres).collect()).boxed()
    }

    fn stream(&mut self, sql: SqlStr) -> BoxStream<'_, sqlx::Result<Row>> {
        sqlx::query(sql).fetch(self).map_ok(Row::Postgres).boxed()
    }

    fn script(&mut self, sql: SqlStr) -> BoxFuture<'_, sqlx::Result<()>> {
        in_time(sqlx::raw_sql(sql).execute(self)).map_ok(drop).boxed()
    }

    fn migrate(&mut self) -> BoxFuture<'_, Result<(), MigrateError>> {
        DIALECT.migrations.run_direct(None, self, false).boxed()
    }

    fn hang_up(self: Box<Self>) -> BoxFuture<'static, sqlx::Result<()>> {
        // All is committed by now, so a connection that has broken since is no failure.
        in_time(self.close()).map(|_| Ok(())).boxed()
    }
}
