//! All SQL of our own database, in one text for SQLite and PostgreSQL.
//!
//! One queue feeds one writer, which commits whatever is waiting in one transaction. Tools use a
//! [`Transaction`] beside it. `schema` says which column holds each field of a record.

pub(crate) mod backup;
mod changes;
mod characters;
mod checkpoints;
mod commit;
mod connection;
pub(crate) mod copy;
mod credentials;
mod deleted;
mod error;
mod files;
mod help;
pub(crate) mod import;
mod lag;
pub(crate) mod ledger;
mod migrations;
mod moderation;
mod open;
mod pace;
mod postgres;
mod prune;
mod queries;
pub(crate) mod queue;
mod reader;
mod row;
mod schema;
mod society;
mod sqlite;
mod statement;
#[cfg(test)]
mod tests;
mod totals;
mod transaction;
mod writer;

use std::sync::{Arc, Mutex, MutexGuard};
use std::time::Duration;

use futures_util::future::OptionFuture;
use tokio::sync::{Notify, oneshot, watch};

use self::checkpoints::Checkpoints;
pub(crate) use self::credentials::{AdminStanding, Credentials};
pub(crate) use self::deleted::Deleted;
pub(crate) use self::files::side_file;
pub(crate) use self::lag::STEP_MS;
pub(crate) use self::moderation::{Bans, Whose};
pub(crate) use self::open::IN_USE;
use self::queue::{Job, Queue};
pub(crate) use self::reader::Reader;
pub(crate) use self::sqlite::cause as sqlite_cause;
pub(crate) use self::transaction::{Access, AdminCharacter, Transaction};
pub(crate) use self::writer::Writer;
use crate::content::settings::Database;
use crate::lock::lock;
use crate::records::{Answer, Batch, BatchNumber, Health, Query};

struct Shared {
    /// This is a lock and not a channel, so that a batch gets its number and its place in one step.
    /// It needs no cap: when the writer falls behind, [`Health`] stops what fills it.
    queue: Mutex<Queue>,
    queued: Notify,
    /// Wakes a writer that is gathering batches. Only a query, a hurry or a stop notifies it.
    urged: Notify,
    committed: watch::Sender<BatchNumber>,
    health: watch::Sender<Health>,
    reader: Reader,
    reports: Reader,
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

/// A handle to the writer. Queueing work never waits for the database.
#[derive(Clone)]
pub(crate) struct Store(Arc<Shared>);

impl Store {
    /// Opens or creates the database and brings it up to date.
    /// Nothing is saved until the writer is run.
    pub async fn open(database: &Database) -> Result<(Self, Writer), String> {
        let (is_a_file, refused) =
            (matches!(database, Database::File(_)), |why: String| open::refusal(database, &why));
        let mut database = open::open(database).await?;
        let checkpoints =
            OptionFuture::from(is_a_file.then(|| Checkpoints::take_over_from(&mut database)));
        let checkpoints = checkpoints.await.transpose().map_err(|error| refused(error.into()))?;
        let shared = Arc::new(Shared {
            queue: Mutex::new(Queue::new(database.last_batch)),
            queued: Notify::new(),
            urged: Notify::new(),
            committed: watch::Sender::new(database.last_batch),
            health: watch::Sender::new(Health::Keeping),
            reader: Reader::new(database.address.clone()),
            reports: Reader::new(database.address.clone()),
        });
        Ok((Self(shared.clone()), Writer::new(shared, database, checkpoints)))
    }

    pub fn save(&self, batch: Batch) -> BatchNumber {
        let number = self.0.queue().save(batch);
        self.0.queued.notify_one();
        number
    }

    /// Commits what is queued without gathering more.
    pub fn hurry(&self) {
        self.0.queue().hurry();
        self.0.urge();
    }

    /// Queues a query at once. Its answer comes after the commit.
    pub fn ask(&self, query: Query) -> oneshot::Receiver<Answer> {
        let (reply, answer) = oneshot::channel();
        self.0.queue().ask(query, reply);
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

    /// Returns the age of the oldest unsaved batch. If there is none, returns the age that the last
    /// one reached.
    pub fn lag(&self) -> Duration {
        self.0.queue().lag()
    }

    pub fn reader(&self) -> &Reader {
        &self.0.reader
    }

    /// Returns a reader for the logs. Those reads can be slow, and must not delay a command's.
    pub fn reports(&self) -> &Reader {
        &self.0.reports
    }

    /// Tells the writer to end once it has committed what is queued.
    pub fn close(&self) {
        self.0.queue().close();
        self.0.urge();
    }
}
