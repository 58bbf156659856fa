//! A short cut for the commonest commit on an SQLite file: batches that only write.
//!
//! sqlx wakes another thread for each statement, and is woken by it, which costs more than the
//! statement. This runs a whole transaction in one go, on a connection of its own. Whatever goes
//! wrong is left to the ordinary commit, which finds out from the counters what became of it.

use std::time::Duration;

use rusqlite::types::{ToSqlOutput, ValueRef};
use rusqlite::{Connection, OpenFlags, TransactionBehavior};
use tokio::task::spawn_blocking;

use super::commit::{COUNT_BATCH, COUNTERS, last_number};
use super::link::{Link, Statement, Value, bound};
use super::open::Opened;
use super::{Job, changes};

/// More than `changes` has.
const CACHED_STATEMENTS: usize = 64;

const SLOWER: &str =
    "the database's second connection has failed, so saves cost more CPU until a restart";

pub(crate) struct Express(pub(super) Connection);

/// `None` unless the jobs are now committed.
pub(super) async fn commit(database: &mut Opened, jobs: &[Job]) -> Option<()> {
    let after = database.express.as_ref().and(last_number(jobs))?;
    let mut statements = Vec::new();
    for job in jobs {
        let Job::Batch(number, batch) = job else { return None };
        statements.extend(changes::statements(*number, batch)?);
    }
    statements.push(bound!(COUNT_BATCH, after));
    let (mut express, counters) = (database.express.take()?, (database.last_batch, database.start));
    let committed = spawn_blocking(move || {
        let outcome = express.transact(counters, &statements);
        // One that could not roll back is closed, which does.
        (outcome, express.0.is_autocommit().then_some(express))
    });
    let outcome;
    (outcome, database.express) = committed.await.unwrap_or_default();
    if database.express.is_none() {
        tracing::warn!("{SLOWER}");
    }
    outcome.map(|()| database.last_batch = after)
}

impl Express {
    /// To the file that `link` has open. `None` for a database in memory.
    pub async fn beside(link: &mut dyn Link) -> Option<Self> {
        let file =
            bound!("SELECT file FROM pragma_database_list WHERE name = 'main' AND file <> ''");
        let file: String = file.fetch_optional(link).await.ok()??.get(0).ok()?;
        Self::open(&file).inspect_err(|error| tracing::warn!("{SLOWER}: {error}")).ok()
    }

    fn open(file: &str) -> rusqlite::Result<Self> {
        let flags = OpenFlags::SQLITE_OPEN_READ_WRITE | OpenFlags::SQLITE_OPEN_NO_MUTEX;
        let connection = Connection::open_with_flags(file, flags)?;
        connection.execute_batch("PRAGMA synchronous = FULL; PRAGMA foreign_keys = ON")?;
        connection.busy_timeout(Duration::ZERO)?;
        connection.set_prepared_statement_cache_capacity(CACHED_STATEMENTS);
        Ok(Self(connection))
    }

    /// Only if the database has these `counters`.
    fn transact(&mut self, counters: (i64, i64), statements: &[Statement]) -> Option<()> {
        let transaction = self.0.transaction_with_behavior(TransactionBehavior::Immediate).ok()?;
        let found = transaction.prepare_cached(COUNTERS).ok()?.query_row([], |row| row.try_into());
        found.ok().filter(|found: &(i64, i64)| *found == counters)?;
        statements.iter().try_for_each(|statement| run(&transaction, statement))?;
        transaction.commit().ok()
    }
}

fn run(connection: &Connection, Statement { sql, values }: &Statement) -> Option<()> {
    let mut prepared = connection.prepare_cached(sql.as_str()).ok()?;
    for place in 1..=prepared.parameter_count() {
        // To SQLite `$2` is a name, whose place is where it first appears.
        let number: usize = prepared.parameter_name(place)?.strip_prefix('$')?.parse().ok()?;
        let value = match values.get(number.checked_sub(1)?)? {
            Value::Number(number) => number.map_or(ValueRef::Null, ValueRef::Integer),
            Value::Text(text) => text.as_deref().into(),
        };
        prepared.raw_bind_parameter(place, ToSqlOutput::Borrowed(value)).ok()?;
    }
    prepared.raw_execute().ok().map(drop)
}
