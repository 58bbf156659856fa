//! The one task that talks to the database.

use std::pin::pin;
use std::sync::Arc;
use std::time::Duration;

use tokio::time::{Instant, sleep, timeout, timeout_at};

use super::commit::{commit, last_number};
use super::lag::{Lag, STEP_MS};
use super::open::Opened;
use super::pace::Pace;
use super::{Job, Shared, society};
use crate::records::{Answer, Health, Society};

/// PostgreSQL's lock goes with a broken connection, so an idle writer checks that it has one.
const HEARTBEAT: Duration = Duration::from_secs(5);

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
        let read = society::read(&mut self.database.db).await;
        read.map_err(|error| format!("cannot read the guilds, marriages and boards: {error}"))
    }

    /// Runs until the store is closed. An error is a batch that can never commit: memory and
    /// disk have parted, so the server must stop, and no held packet is released.
    pub async fn run(mut self) -> Result<(), String> {
        let mut pace = Pace::new(Instant::now());
        loop {
            self.gather_until(pace.next_commit()).await;
            let (jobs, is_closed) = {
                let mut queue = self.shared.queue();
                queue.lag.begin_commit();
                (std::mem::take(&mut queue.jobs), queue.is_closed)
            };
            if !jobs.is_empty() {
                pace.count(Instant::now());
                let answers = self.commit_watching_lag(&jobs).await?;
                self.acknowledge(jobs, answers);
            } else if is_closed {
                // The last connection to close folds the journal into the file.
                self.shared.reader.close().await?;
                return self.database.close().await;
            } else if !self.database.needs_a_heartbeat() {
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
        // A heartbeat has no job to grow old, and must show an outage all the same.
        let mut taken_ms = 0;
        loop {
            tokio::select! {
                biased;
                result = &mut commit => {
                    let health = health_after(&self.shared, Lag::end_commit);
                    report(&self.shared, if result.is_ok() { health } else { Health::Lost });
                    return result;
                }
                () = sleep(Duration::from_millis(STEP_MS as u64)) => {
                    taken_ms += STEP_MS;
                    let health = health_after(&self.shared, Lag::count_step);
                    report(&self.shared, health.max(Health::at_lag(taken_ms)));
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

fn health_after(shared: &Shared, change: fn(&mut Lag)) -> Health {
    let lag = &mut shared.queue().lag;
    change(lag);
    Health::at_lag(lag.counted_ms())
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
