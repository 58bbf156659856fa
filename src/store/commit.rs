//! One transaction of the writer's, tried until it is through.

use std::time::Duration;

use tokio::time::sleep;

use super::link::{Link, bound, cause, script};
use super::open::{Opened, SUPERSEDED, Setback};
use super::{Job, changes, express, queries};
use crate::records::{Answer, BatchNumber};

const RETRY: Duration = Duration::from_millis(250);

/// The numbers of the last batch and of the last start.
pub(super) const COUNTERS: &str = "SELECT (SELECT value FROM counters WHERE name = 'batch'), \
                                   (SELECT value FROM counters WHERE name = 'start')";
pub(super) const COUNT_BATCH: &str = "UPDATE counters SET value = $1 WHERE name = 'batch'";

enum Failure {
    Sql(sqlx::Error),
    /// The database is not as this server left it.
    Parted(String),
}

impl From<sqlx::Error> for Failure {
    fn from(error: sqlx::Error) -> Self {
        Self::Sql(error)
    }
}

pub(super) fn last_number(jobs: &[Job]) -> Option<BatchNumber> {
    jobs.iter().rev().find_map(|job| match job {
        Job::Batch(number, _) => Some(*number),
        Job::Query(..) => None,
    })
}

/// Gives the answer to each query. An error means that these jobs can never be committed.
/// With no jobs it only makes sure of the connection.
pub(super) async fn commit(database: &mut Opened, jobs: &[Job]) -> Result<Vec<Answer>, String> {
    if express::commit(database, jobs).await.is_some() {
        return Ok(Vec::new());
    }
    let (mut answers, mut last_cause) = (Vec::new(), String::new());
    loop {
        let cause = match attempt(database, jobs, &mut answers).await {
            Ok(()) => return Ok(answers),
            Err(Setback::Final(cause)) => return Err(cause),
            Err(Setback::Outage(cause)) => cause,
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
) -> Result<(), Setback> {
    database.reconnect_if_broken().await?;
    let error = match transact(database, jobs, answers).await {
        Ok(()) => return Ok(()),
        Err(Failure::Parted(cause)) => return Err(Setback::Final(cause)),
        Err(Failure::Sql(error)) => error,
    };
    database.roll_back(&error).await;
    Err(match (database.link.dialect().is_outage)(&error) {
        true => Setback::Outage(cause(&error)),
        false => Setback::Final(format!("a save can never be committed: {}", cause(&error))),
    })
}

/// Transactions are plain statements, because SQLite ends one by itself on a full disk, and
/// the driver's own count of them would then be wrong for good.
async fn transact(
    database: &mut Opened,
    jobs: &[Job],
    answers: &mut Vec<Answer>,
) -> Result<(), Failure> {
    let link = &mut *database.link;
    let begin = link.dialect().begin_writing;
    script(link, begin).await?;
    let (applied, start) = counters(link).await?;
    let (before, after) = (database.last_batch, last_number(jobs).unwrap_or(database.last_batch));
    if start != database.start {
        return Err(Failure::Parted(SUPERSEDED.into()));
    } else if applied == before {
        answers.clear();
        for job in jobs {
            match job {
                Job::Batch(number, batch) => changes::apply(link, *number, batch).await?,
                Job::Query(query, _) => answers.push(queries::answer(link, query).await?),
            }
        }
    } else if applied != after {
        return Err(Failure::Parted(format!(
            "the database is at save {applied}, but this server has confirmed {before}; it has \
             been restored or replaced, so the server stops"
        )));
    }
    // Otherwise a commit that reported failure went through, and its answers stand. It writes
    // the number again even so, since only a write waits for a synchronous standby.
    if after != before {
        bound!(COUNT_BATCH, after).execute(link).await?;
    }
    script(link, "COMMIT").await?;
    database.last_batch = after;
    Ok(())
}

async fn counters(link: &mut dyn Link) -> sqlx::Result<(BatchNumber, i64)> {
    let row = bound!(COUNTERS).fetch_optional(link).await?.ok_or(sqlx::Error::RowNotFound)?;
    Ok((row.get(0)?, row.get(1)?))
}
