//! The one task that talks to the database.

use std::pin::pin;
use std::sync::Arc;
use std::time::Duration;

use tokio::time::{Instant, sleep, timeout, timeout_at};

use super::commit::{commit, last_number};
use super::link::cause;
use super::open::{Hold, Opened};
use super::pace::Pace;
use super::{Job, Shared, society};
use crate::sim::save::{Answer, Health, Society};

/// PostgreSQL's lock goes with a broken connection, so an idle writer checks that it has one.
const HEARTBEAT: Duration = Duration::from_secs(5);

/// Lag is counted in these steps and not read off a clock, so that a stall of the whole process
/// is not taken for an outage of the store.
const LAG_STEP_MS: i64 = 100;

pub(crate) struct Writer {
    shared: Arc<Shared>,
    database: Opened,
}

impl Writer {
    pub(super) fn new(shared: Arc<Shared>, database: Opened) -> Self {
        Self { shared, database }
    }

    /// What the hub starts with.
    pub async fn society(&mut self) -> Result<Society, String> {
        let read = society::read(&mut *self.database.link).await;
        read.map_err(|error| {
            format!("cannot read the guilds, marriages and boards: {}", cause(&error))
        })
    }

    /// Runs until the store is closed. An error is a batch that can never commit: memory and
    /// disk have parted, so the server must stop, and no held packet is released.
    pub async fn run(mut self) -> Result<(), String> {
        let mut pace = Pace::new(Instant::now());
        loop {
            self.gather_until(pace.next_commit()).await;
            let (jobs, is_closed) = {
                let mut queue = self.shared.queue();
                queue.committing_since = queue.waiting_since.take();
                (std::mem::take(&mut queue.jobs), queue.is_closed)
            };
            if !jobs.is_empty() {
                pace.count(Instant::now());
                let committed = self.commit_watching_lag(&jobs).await;
                self.shared.queue().end_commit();
                self.acknowledge(jobs, committed?);
            } else if is_closed {
                // The last connection to close folds the journal into the file.
                self.shared.reader.close().await;
                self.database.express = None;
                return self.database.link.hang_up().await.map_err(|error| cause(&error));
            } else if let Hold::Sqlite { .. } = self.database.hold {
                self.shared.queued.notified().await;
            } else if timeout(HEARTBEAT, self.shared.queued.notified()).await.is_err() {
                let shared = self.shared.clone();
                tokio::select! {
                    beat = self.commit_watching_lag(&[]) => drop(beat?),
                    () = closed_with_nothing_to_save(&shared) => {}
                }
            }
        }
    }

    /// Lets batches pile up. A query or a stop ends the wait, since a login makes several in turn.
    async fn gather_until(&mut self, deadline: Instant) {
        while Instant::now() < deadline && !self.shared.queue().is_urgent() {
            let _ = timeout_at(deadline, self.shared.urged.notified()).await;
        }
    }

    async fn commit_watching_lag(&mut self, jobs: &[Job]) -> Result<Vec<Answer>, String> {
        let mut commit = pin!(commit(&mut self.database, jobs));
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

async fn closed_with_nothing_to_save(shared: &Shared) {
    loop {
        shared.queued.notified().await;
        let queue = shared.queue();
        if queue.is_closed && queue.jobs.is_empty() {
            return;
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
