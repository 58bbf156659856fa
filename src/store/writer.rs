//! The one task that talks to the database.

use std::pin::pin;
use std::sync::Arc;
use std::time::Duration;

use sqlx::{Connection, SqliteConnection};
use tokio::time::sleep;

use super::open::{Database, cause};
use super::{Job, Shared, changes, queries, society};
use crate::sim::save::{Answer, BatchNumber, Health, Society};

const RETRY: Duration = Duration::from_millis(250);

/// Lag is counted in these steps and not read off a clock, so that a stall of the whole process
/// is not taken for an outage of the store.
const LAG_STEP_MS: i64 = 100;

pub(crate) struct Writer {
    shared: Arc<Shared>,
    database: Database,
}

impl Writer {
    pub(super) fn new(shared: Arc<Shared>, database: Database) -> Self {
        Self { shared, database }
    }

    /// What the hub starts with.
    pub async fn society(&mut self) -> Result<Society, String> {
        let read = society::read(&mut self.database.connection).await;
        read.map_err(|error| {
            format!("cannot read the guilds, marriages and boards: {}", cause(&error))
        })
    }

    /// Runs until the store is closed. An error is a batch that can never commit: memory and
    /// disk have parted, so the server must stop, and no held packet is released.
    pub async fn run(mut self) -> Result<(), String> {
        loop {
            let (jobs, is_closed) = {
                let mut queue = self.shared.queue();
                if let Some(since) = queue.committing_since {
                    queue.last_lag = since.elapsed();
                }
                queue.committing_since = queue.waiting_since.take();
                (std::mem::take(&mut queue.jobs), queue.is_closed)
            };
            if !jobs.is_empty() {
                let committed = self.commit_watching_lag(&jobs).await;
                self.acknowledge(jobs, committed?);
            } else if is_closed {
                // The last connection to close folds the journal into the file.
                self.shared.reader.close().await;
                return self.database.connection.close().await.map_err(|error| cause(&error));
            } else {
                self.shared.queued.notified().await;
            }
        }
    }

    async fn commit_watching_lag(&mut self, jobs: &[Job]) -> Result<Vec<Answer>, String> {
        let mut commit = pin!(commit_with_retries(&mut self.database.connection, jobs));
        let mut lag_ms = 0;
        loop {
            tokio::select! {
                biased;
                result = &mut commit => {
                    report(&self.shared, if result.is_ok() { Health::Keeping } else { Health::Lost });
                    return result;
                }
                () = sleep(Duration::from_millis(LAG_STEP_MS as u64)) => {
                    lag_ms += LAG_STEP_MS;
                    report(&self.shared, Health::at_lag(lag_ms));
                }
            }
        }
    }

    fn acknowledge(&self, jobs: Vec<Job>, answers: Vec<Answer>) {
        if let Some(number) = last_number(&jobs) {
            self.shared.committed.send_replace(number);
        }
        let replies = jobs.into_iter().filter_map(|job| match job {
            Job::Query(_, reply) => Some(reply),
            Job::Batch(..) => None,
        });
        for (reply, answer) in replies.zip(answers) {
            // Whoever asked may have disconnected.
            let _ = reply.send(answer);
        }
    }
}

fn report(shared: &Shared, health: Health) {
    if *shared.health.borrow() == health {
        return;
    }
    shared.health.send_replace(health);
    match health {
        Health::Keeping => tracing::info!("the database has caught up"),
        Health::Behind => tracing::warn!(
            "the database is 2 s behind; logins, fights and moves of items are refused"
        ),
        Health::Lost => {
            tracing::error!("the database is not taking saves; players are disconnected")
        }
    }
}

fn last_number(jobs: &[Job]) -> Option<BatchNumber> {
    jobs.iter().rev().find_map(|job| match job {
        Job::Batch(number, _) => Some(*number),
        Job::Query(..) => None,
    })
}

async fn commit_with_retries(
    connection: &mut SqliteConnection,
    jobs: &[Job],
) -> Result<Vec<Answer>, String> {
    let mut last_cause = String::new();
    loop {
        match commit(connection, jobs).await {
            Ok(answers) => return Ok(answers),
            Err(error) if !is_outage(&error) => {
                return Err(format!("a save can never be committed: {}", cause(&error)));
            }
            Err(error) if cause(&error) != last_cause => {
                last_cause = cause(&error);
                tracing::warn!("cannot save, and will keep trying: {last_cause}");
            }
            Err(_) => {}
        }
        sleep(RETRY).await;
    }
}

/// Transactions are plain statements, because SQLite ends one by itself on a full disk, and
/// the driver's own count of them would then be wrong for good.
pub(super) async fn commit(
    connection: &mut SqliteConnection,
    jobs: &[Job],
) -> sqlx::Result<Vec<Answer>> {
    let result = transact(connection, jobs).await;
    if result.is_err() {
        let _ = sqlx::query("ROLLBACK").execute(connection).await;
    }
    result
}

async fn transact(connection: &mut SqliteConnection, jobs: &[Job]) -> sqlx::Result<Vec<Answer>> {
    sqlx::query("BEGIN IMMEDIATE").execute(&mut *connection).await?;
    // A commit that reported failure may have gone through, and must not be applied twice.
    let applied: BatchNumber =
        sqlx::query_scalar("SELECT value FROM counters WHERE name = 'batch'")
            .fetch_one(&mut *connection)
            .await?;
    let mut answers = Vec::new();
    for job in jobs {
        match job {
            Job::Batch(number, _) if *number <= applied => {}
            Job::Batch(number, batch) => changes::apply(connection, *number, batch).await?,
            Job::Query(query, _) => answers.push(queries::answer(connection, query).await?),
        }
    }
    if let Some(number) = last_number(jobs).filter(|number| *number > applied) {
        sqlx::query("UPDATE counters SET value = $1 WHERE name = 'batch'")
            .bind(number)
            .execute(&mut *connection)
            .await?;
    }
    sqlx::query("COMMIT").execute(connection).await?;
    Ok(answers)
}

/// Whether waiting could cure it.
fn is_outage(error: &sqlx::Error) -> bool {
    // BUSY, LOCKED, NOMEM, READONLY, IOERR, FULL, CANTOPEN and PROTOCOL.
    const PASSING: [i32; 8] = [5, 6, 7, 8, 10, 13, 14, 15];
    let code = error.as_database_error().and_then(|error| error.code()?.parse::<i32>().ok());
    code.is_some_and(|code| PASSING.contains(&(code & 0xFF)))
}
