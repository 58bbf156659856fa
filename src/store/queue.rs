//! The writer's decisions: how jobs are numbered, grouped, retried and acknowledged.
//!
//! Nothing here waits or touches a database, so the fault simulator and the harness run it too.

use std::time::Duration;

use tokio::sync::oneshot;

use super::lag::Lag;
use super::pace::Pace;
use crate::records::{Answer, Batch, BatchNumber, Health, Query};

/// The wait before a commit that failed in an outage is tried again.
pub(crate) const RETRY: Duration = Duration::from_millis(250);

/// Work for the database. `A` is where a query's answer goes.
pub(crate) enum Job<A = oneshot::Sender<Answer>> {
    Batch(BatchNumber, Batch),
    Query(Query, A),
}

/// What an idle writer must do next.
pub(crate) enum Next<A> {
    /// Let batches pile up until this time, or until something urgent comes.
    Gather { until: Duration },
    /// Commit these jobs in one transaction.
    Commit(Vec<Job<A>>),
    /// Wait for a job.
    Wait,
    /// Close the database, since everything is saved.
    Stop,
}

/// The jobs that wait for the writer.
///
/// To drive it, ask for [`Queue::next`]. During a commit call [`Queue::count_step`] every
/// [`STEP_MS`](super::STEP_MS), and ask [`must_apply`] in each attempt. After the commit call
/// [`Queue::end_commit`], and [`acknowledge`] its jobs.
pub(crate) struct Queue<A = oneshot::Sender<Answer>> {
    jobs: Vec<Job<A>>,
    last_number: BatchNumber,
    is_closed: bool,
    is_hurried: bool,
    pub(super) lag: Lag,
    pace: Pace,
}

impl<A> Queue<A> {
    /// Returns an empty queue for a database whose last batch has this number.
    pub fn new(last_number: BatchNumber) -> Self {
        let (jobs, lag, pace) = Default::default();
        Self { jobs, last_number, is_closed: false, is_hurried: false, lag, pace }
    }

    pub fn save(&mut self, batch: Batch) -> BatchNumber {
        self.last_number += 1;
        self.push(Job::Batch(self.last_number, batch));
        self.last_number
    }

    pub fn ask(&mut self, query: Query, asker: A) {
        let must_run_once = query.must_run_once();
        self.push(Job::Query(query, asker));
        if must_run_once {
            // Add an empty batch, whose number tells a retry whether the transaction went through.
            self.save(Vec::new());
        }
    }

    fn push(&mut self, job: Job<A>) {
        self.lag.add_job();
        self.jobs.push(job);
    }

    /// Has the waiting jobs committed without regard to the pace.
    pub fn hurry(&mut self) {
        self.is_hurried = !self.jobs.is_empty();
    }

    pub fn close(&mut self) {
        self.is_closed = true;
    }

    pub fn waiting(&self) -> &[Job<A>] {
        &self.jobs
    }

    pub fn is_finished(&self) -> bool {
        self.is_closed && self.jobs.is_empty()
    }

    /// Decides what to do at `now`, which is the time since any fixed moment.
    pub fn next(&mut self, now: Duration) -> Next<A> {
        let until = self.pace.next_commit();
        if now < until && !self.is_urgent() {
            Next::Gather { until }
        } else if self.is_finished() {
            Next::Stop
        } else if self.jobs.is_empty() {
            Next::Wait
        } else {
            self.pace.count(now);
            Next::Commit(self.begin_commit())
        }
    }

    /// Returns whether the writer must commit without waiting. A query is urgent because a login
    /// makes several, one after the other.
    pub fn is_urgent(&self) -> bool {
        self.is_closed
            || self.is_hurried
            || self.jobs.iter().any(|job| matches!(job, Job::Query(..)))
    }

    /// Takes all the waiting jobs at once, whatever the pace.
    pub fn begin_commit(&mut self) -> Vec<Job<A>> {
        self.lag.begin_commit();
        self.is_hurried = false;
        std::mem::take(&mut self.jobs)
    }

    /// Makes every unsaved job one step older.
    pub fn count_step(&mut self) {
        self.lag.count_step();
    }

    pub fn end_commit(&mut self) {
        self.lag.end_commit();
    }

    pub fn health(&self) -> Health {
        Health::at_lag(self.lag.counted_ms())
    }

    /// Returns the age of the oldest unsaved job. If there is none, returns the age that the last
    /// one reached.
    pub fn lag(&self) -> Duration {
        self.lag.measured()
    }
}

pub(crate) fn last_number<A>(jobs: &[Job<A>]) -> Option<BatchNumber> {
    jobs.iter().rev().find_map(|job| match job {
        Job::Batch(number, _) => Some(*number),
        Job::Query(..) => None,
    })
}

/// Returns whether an attempt must apply its jobs, given the last batch that the database holds and
/// the last that the writer has confirmed. False means that an earlier attempt succeeded although
/// it reported failure, so its answers are valid. An error means that the writer must give up.
pub(crate) fn must_apply<A>(
    jobs: &[Job<A>],
    stored: BatchNumber,
    confirmed: BatchNumber,
) -> Result<bool, String> {
    if stored == confirmed {
        Ok(true)
    } else if Some(stored) == last_number(jobs) {
        Ok(false)
    } else {
        Err(format!(
            "the database is at save {stored}, but this server has confirmed {confirmed}; it has \
             been restored or replaced, so the server stops"
        ))
    }
}

/// Returns the last batch that a commit of these jobs confirms, and who gets each of its answers.
pub(crate) fn acknowledge<A>(
    jobs: Vec<Job<A>>,
    answers: Vec<Answer>,
) -> (Option<BatchNumber>, impl Iterator<Item = (A, Answer)>) {
    let confirmed = last_number(&jobs);
    let askers = jobs.into_iter().filter_map(|job| match job {
        Job::Query(_, asker) => Some(asker),
        Job::Batch(..) => None,
    });
    (confirmed, askers.zip(answers))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_hurry_ends_the_wait_of_the_batches_that_are_there_and_of_no_later_one() {
        let mut queue = Queue::<()>::new(0);
        let commits = |queue: &mut Queue<()>| matches!(queue.next(Duration::ZERO), Next::Commit(_));
        loop {
            queue.save(Vec::new());
            if !commits(&mut queue) {
                break;
            }
        }
        queue.hurry();
        assert!(commits(&mut queue));
        queue.hurry();
        queue.save(Vec::new());
        assert!(!commits(&mut queue));
    }
}
