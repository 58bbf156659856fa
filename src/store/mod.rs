//! All SQL of our own database, in one text for SQLite and PostgreSQL.
//!
//! One queue feeds one writer, which commits whatever is waiting in one transaction. Tools use a
//! [`Transaction`] beside it. `schema` says which column holds each field of a record.

pub(crate) mod backup;
mod changes;
mod characters;
mod commit;
mod connection;
pub(crate) mod copy;
mod error;
mod files;
pub(crate) mod import;
mod lag;
mod migrations;
mod moderation;
mod open;
mod pace;
mod postgres;
mod queries;
mod reader;
mod row;
mod schema;
mod society;
mod sqlite;
mod statement;
#[cfg(test)]
mod tests;
mod transaction;
mod writer;

use std::sync::{Arc, Mutex, MutexGuard};
use std::time::Duration;

use tokio::sync::{Notify, oneshot, watch};

pub(crate) use self::files::side_file;
use self::lag::Lag;
pub(crate) use self::moderation::{Bans, Whose};
pub(crate) use self::reader::Reader;
pub(crate) use self::sqlite::cause as sqlite_cause;
pub(crate) use self::transaction::{Access, AdminCharacter, Transaction};
pub(crate) use self::writer::Writer;
use crate::content::settings::Database;
use crate::lock::lock;
use crate::records::{Answer, Batch, BatchNumber, Health, Query};

enum Job {
    Batch(BatchNumber, Batch),
    Query(Query, oneshot::Sender<Answer>),
}

struct Queue {
    jobs: Vec<Job>,
    last_number: BatchNumber,
    is_closed: bool,
    lag: Lag,
}

impl Queue {
    fn push(&mut self, job: Job) {
        self.lag.add_job();
        self.jobs.push(job);
    }

    fn is_urgent(&self) -> bool {
        self.is_closed || self.jobs.iter().any(|job| matches!(job, Job::Query(..)))
    }

    fn push_batch(&mut self, batch: Batch) -> BatchNumber {
        self.last_number += 1;
        self.push(Job::Batch(self.last_number, batch));
        self.last_number
    }
}

struct Shared {
    /// This is a lock and not a channel, so that a batch gets its number and its place in one step.
    /// It needs no cap: when the writer falls behind, [`Health`] stops what fills it.
    queue: Mutex<Queue>,
    queued: Notify,
    /// Only a query or a stop notifies this, so a writer that is gathering is not woken by batches.
    urged: Notify,
    committed: watch::Sender<BatchNumber>,
    health: watch::Sender<Health>,
    reader: Reader,
}

impl Shared {
    fn queue(&self) -> MutexGuard<'_, Queue> {
        lock(&self.queue)
    }

    fn urge(&self) {
        self.queued.notify_one();
        self.urged.notify_one();
    }
}

/// The way in to the writer. Nothing here waits for the database.
#[derive(Clone)]
pub(crate) struct Store(Arc<Shared>);

impl Store {
    /// Opens or creates the database and brings it up to date.
    /// Nothing is saved until the writer is run.
    pub async fn open(database: &Database) -> Result<(Self, Writer), String> {
        let database = open::open(database).await?;
        let shared = Arc::new(Shared {
            queue: Mutex::new(Queue {
                jobs: Vec::new(),
                last_number: database.last_batch,
                is_closed: false,
                lag: Lag::default(),
            }),
            queued: Notify::new(),
            urged: Notify::new(),
            committed: watch::Sender::new(database.last_batch),
            health: watch::Sender::new(Health::Keeping),
            reader: Reader::new(database.address.clone()),
        });
        Ok((Self(shared.clone()), Writer::new(shared, database)))
    }

    pub fn save(&self, batch: Batch) -> BatchNumber {
        let number = self.0.queue().push_batch(batch);
        self.0.queued.notify_one();
        number
    }

    /// The query takes its place at once. Its answer comes after the commit.
    pub fn ask(&self, query: Query) -> oneshot::Receiver<Answer> {
        let (reply, answer) = oneshot::channel();
        let (mut queue, must_run_once) = (self.0.queue(), query.must_run_once());
        queue.push(Job::Query(query, reply));
        if must_run_once {
            // A batch's number is how a retry knows that its transaction went through.
            queue.push_batch(Vec::new());
        }
        self.0.urge();
        answer
    }

    /// Watches the number of the last committed batch.
    pub fn committed(&self) -> watch::Receiver<BatchNumber> {
        self.0.committed.subscribe()
    }

    pub fn health(&self) -> Health {
        *self.0.health.borrow()
    }

    /// Returns the age of the oldest unsaved batch, or with none the age that the last one reached.
    pub fn lag(&self) -> Duration {
        self.0.queue().lag.measured()
    }

    pub fn reader(&self) -> &Reader {
        &self.0.reader
    }

    /// The writer ends once it has committed what is queued.
    pub fn close(&self) {
        self.0.queue().is_closed = true;
        self.0.urge();
    }
}
