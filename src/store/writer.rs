//! The one task that talks to the database. It waits and commits as [`Queue`] decides.

use std::pin::pin;
use std::sync::Arc;
use std::time::Duration;

use futures_util::future::OptionFuture;
use tokio::time::{Instant, sleep, timeout, timeout_at};

use super::checkpoints::Checkpoints;
use super::commit::commit;
use super::lag::STEP_MS;
use super::open::Opened;
use super::queue::{Next, Queue, acknowledge};
use super::statement::sql;
use super::{Job, Shared, society};
use crate::records::{Answer, Health, Society};

/// How often an idle writer checks its connection. PostgreSQL's lock is lost if the connection
/// breaks.
const HEARTBEAT: Duration = Duration::from_secs(5);

pub(crate) struct Writer {
    shared: Arc<Shared>,
    database: Opened,
    checkpoints: Option<Checkpoints>,
}

impl Writer {
    pub(super) fn new(
        shared: Arc<Shared>,
        database: Opened,
        checkpoints: Option<Checkpoints>,
    ) -> Self {
        Self { shared, database, checkpoints }
    }

    /// Reads the guilds, marriages and boards that the hub starts with.
    pub async fn society(&mut self) -> Result<Society, String> {
        // The sqlite3 shell leaves the members of a deleted guild behind, and they would join the
        // next guild with that tag.
        let orphans = sql!("DELETE FROM guild_members WHERE tag NOT IN (SELECT tag FROM guilds)");
        let read = async {
            self.database.db.execute(orphans).await?;
            society::read(&mut self.database.db).await
        };
        read.await.map_err(|error| format!("cannot read the guilds, marriages and boards: {error}"))
    }

    /// Runs until the store is closed. An error means that a batch can never commit. Memory and
    /// disk then disagree, so the server must stop, and no held packet is released.
    pub async fn run(mut self) -> Result<(), String> {
        let (mut checkpoints, committed) =
            (self.checkpoints.take(), self.shared.committed.subscribe());
        tokio::select! {
            outcome = self.commit_until_closed() => outcome?,
            Some(never) = OptionFuture::from(checkpoints.as_mut().map(|it| it.follow(committed))) => match never {},
        }
        // The last connection to close folds the journal into the file.
        let others = [
            self.shared.reader.close().await,
            self.shared.reports.close().await,
            OptionFuture::from(checkpoints.map(Checkpoints::close)).await.unwrap_or(Ok(())),
        ];
        for error in others.into_iter().filter_map(Result::err) {
            tracing::warn!("cannot close a connection that saves nothing: {error}");
        }
        self.database.close().await
    }

    async fn commit_until_closed(&mut self) -> Result<(), String> {
        let started = Instant::now();
        loop {
            let next = self.shared.queue().next(started.elapsed());
            match next {
                Next::Gather { until } => {
                    let _ = timeout_at(started + until, self.shared.urged.notified()).await;
                }
                Next::Commit(jobs) => {
                    let answers = self.commit_watching_lag(&jobs).await?;
                    self.acknowledge(jobs, answers);
                }
                Next::Wait => self.wait_for_a_job().await?,
                Next::Stop => return Ok(()),
            }
        }
    }

    async fn wait_for_a_job(&mut self) -> Result<(), String> {
        let shared = self.shared.clone();
        if !self.database.needs_a_heartbeat() {
            shared.queued.notified().await;
        } else if timeout(HEARTBEAT, shared.queued.notified()).await.is_err() {
            tokio::select! {
                beat = self.commit_watching_lag(&[]) => drop(beat?),
                () = closed_with_nothing_to_save(&shared) => {}
            }
        }
        Ok(())
    }

    async fn commit_watching_lag(&mut self, jobs: &[Job]) -> Result<Vec<Answer>, String> {
        let mut commit = pin!(commit(&mut self.database, jobs));
        // Time the commit itself too, since a heartbeat has no job to age and must still show an
        // outage.
        let mut taken_ms = 0;
        loop {
            tokio::select! {
                biased;
                result = &mut commit => {
                    let health = health_after(&self.shared, Queue::end_commit);
                    report(&self.shared, if result.is_ok() { health } else { Health::Lost });
                    return result;
                }
                () = sleep(Duration::from_millis(STEP_MS as u64)) => {
                    taken_ms += STEP_MS;
                    let health = health_after(&self.shared, Queue::count_step);
                    report(&self.shared, health.max(Health::at_lag(taken_ms)));
                }
            }
        }
    }

    fn acknowledge(&self, jobs: Vec<Job>, answers: Vec<Answer>) {
        let (confirmed, answers) = acknowledge(jobs, answers);
        if let Some(number) = confirmed {
            self.shared.committed.send_replace(number);
        }
        for (reply, answer) in answers {
            // Whoever asked may have disconnected.
            let _ = reply.send(answer);
        }
    }
}

async fn closed_with_nothing_to_save(shared: &Shared) {
    loop {
        shared.queued.notified().await;
        if shared.queue().is_finished() {
            return;
        }
    }
}

fn health_after(shared: &Shared, change: fn(&mut Queue)) -> Health {
    let mut queue = shared.queue();
    change(&mut queue);
    queue.health()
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
