//! Commits the writer's jobs in one transaction, and tries again until that goes through.

use std::mem::take;

use tokio::time::sleep;

use super::error::{Error, Result};
use super::open::{Opened, counter};
use super::queue::{RETRY, last_number, must_apply};
use super::statement::{Statement, sql};
use super::{Job, changes, queries};
use crate::records::{Answer, BatchNumber};

/// Why an attempt to commit failed.
pub(super) enum Failure {
    Outage(String),
    /// The failure is permanent, so a retry would not help.
    Final(String),
}

impl Failure {
    pub fn superseded() -> Self {
        Self::Final(
            "another tilekeep has used the database since this one lost its connection, so this \
             one stops; it confirmed nothing that is not saved"
                .into(),
        )
    }
}

/// What became of a transaction in which no statement failed.
enum Outcome {
    Committed,
    /// The database is not as this server left it.
    Diverged(Failure),
}

/// Returns the answer to each query. An error means that these jobs can never be committed.
/// With no jobs it only checks the connection.
pub(super) async fn commit(database: &mut Opened, jobs: &[Job]) -> Result<Vec<Answer>, String> {
    let (mut answers, mut last_cause) = (Vec::new(), String::new());
    loop {
        let cause = match attempt(database, jobs, &mut answers).await {
            Ok(()) => return Ok(answers),
            Err(Failure::Final(cause)) => return Err(cause),
            Err(Failure::Outage(cause)) => cause,
        };
        if cause != last_cause {
            tracing::warn!("cannot save, and will keep trying: {cause}");
            last_cause = cause;
        }
        sleep(RETRY).await;
    }
}

async fn attempt(
    database: &mut Opened,
    jobs: &[Job],
    answers: &mut Vec<Answer>,
) -> Result<(), Failure> {
    database.reconnect_if_broken().await?;
    let last_batch = last_number(jobs).unwrap_or(database.last_batch);
    let outcome = match transact(database, jobs, last_batch, answers).await {
        Err(Error::NoRow) => reconcile(database, jobs, last_batch).await,
        other => other.map(|()| Outcome::Committed),
    };
    match outcome {
        Ok(Outcome::Committed) => {
            database.last_batch = last_batch;
            Ok(())
        }
        Ok(Outcome::Diverged(failure)) => Err(failure),
        Err(error) => {
            database.roll_back(&error).await;
            Err(match error.is_outage() {
                true => Failure::Outage(error.into()),
                false => Failure::Final(format!("a save can never be committed: {error}")),
            })
        }
    }
}

/// Fails with [`Error::NoRow`] unless the counters are as this server left them. Statements are
/// held back until a query needs them, so batches alone take one trip to SQLite's thread.
async fn transact(
    database: &mut Opened,
    jobs: &[Job],
    last_batch: BatchNumber,
    answers: &mut Vec<Answer>,
) -> Result<()> {
    let db = &mut database.db;
    let check_counters = sql!(
        "SELECT 1 FROM counters WHERE name = 'batch' AND value = $1
         AND (SELECT value FROM counters WHERE name = 'start') = $2",
        database.last_batch,
        database.start,
    );
    let mut statements = vec![sql!(db.dialect().begin_writing), check_counters.needing_a_row()];
    let mut new_answers = Vec::new();
    for job in jobs {
        match job {
            Job::Batch(number, batch) => {
                for (change, entry) in batch.iter().zip(0..) {
                    changes::write(change, (*number, entry), &mut statements);
                }
            }
            Job::Query(query, _) => {
                if !statements.is_empty() {
                    db.run(take(&mut statements)).await?;
                }
                new_answers.push(queries::answer(db, query).await?);
            }
        }
    }
    // Keep the answers now. They are used if the commit reports failure but has in fact succeeded.
    *answers = new_answers;
    if last_batch != database.last_batch {
        statements.push(set_last_batch(last_batch));
    }
    statements.push(sql!("COMMIT"));
    db.run(statements).await.map(drop)
}

/// Finds out why the counters are not as this server left them. The transaction is still open.
async fn reconcile(
    database: &mut Opened,
    jobs: &[Job],
    last_batch: BatchNumber,
) -> Result<Outcome> {
    let (db, confirmed) = (&mut database.db, database.last_batch);
    if counter(db, "start").await? != database.start {
        return Ok(Outcome::Diverged(Failure::superseded()));
    }
    match must_apply(jobs, counter(db, "batch").await?, confirmed) {
        // The counters are right, so the missing row was a query's.
        Ok(true) => Err(Error::NoRow),
        // An earlier attempt went through. The number is written again even so, since only a
        // write waits for a synchronous standby.
        Ok(false) => {
            db.run(vec![set_last_batch(last_batch), sql!("COMMIT")]).await?;
            Ok(Outcome::Committed)
        }
        Err(cause) => Ok(Outcome::Diverged(Failure::Final(cause))),
    }
}

fn set_last_batch(number: BatchNumber) -> Statement {
    sql!("UPDATE counters SET value = $1 WHERE name = 'batch'", number)
}
