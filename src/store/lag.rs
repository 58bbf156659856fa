//! Keeps the age of the oldest job that is not committed yet.

use std::time::{Duration, Instant};

/// The writer ages the jobs in these steps and not by a clock, so that a stall of the whole process
/// is not taken for an outage of the store.
pub(crate) const STEP_MS: i64 = 100;

/// The age of the first job of a commit.
#[derive(Clone, Copy)]
struct Age {
    since: Instant,
    counted_ms: i64,
}

#[derive(Default)]
pub(super) struct Lag {
    committing: Option<Age>,
    /// Jobs that wait for the next commit grow older during this one.
    waiting: Option<Age>,
    /// The age that the last commit's first job reached.
    last: Duration,
}

impl Lag {
    pub fn add_job(&mut self) {
        self.waiting.get_or_insert_with(|| Age { since: Instant::now(), counted_ms: 0 });
    }

    pub fn begin_commit(&mut self) {
        self.committing = self.waiting.take();
    }

    pub fn count_step(&mut self) {
        for age in self.committing.iter_mut().chain(&mut self.waiting) {
            age.counted_ms += STEP_MS;
        }
    }

    pub fn end_commit(&mut self) {
        self.last = self.committing.take().map_or(self.last, |age| age.since.elapsed());
    }

    /// Returns the oldest job's age in steps, which decides the store's health.
    pub fn counted_ms(&self) -> i64 {
        self.committing.or(self.waiting).map_or(0, |age| age.counted_ms)
    }

    /// Returns the oldest job's age by the clock. If there is no job, returns the age that the last
    /// one reached.
    pub fn measured(&self) -> Duration {
        self.committing.or(self.waiting).map_or(self.last, |age| age.since.elapsed())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_job_keeps_the_age_that_it_reached_during_the_commit_before_its_own() {
        let mut lag = Lag::default();
        let pass = |lag: &mut Lag, ms| (0..ms / STEP_MS).for_each(|_| lag.count_step());
        lag.add_job();
        lag.begin_commit();
        pass(&mut lag, 200);
        lag.add_job();
        pass(&mut lag, 1300);
        lag.add_job();
        assert_eq!(lag.counted_ms(), 1500);
        lag.end_commit();
        assert_eq!(lag.counted_ms(), 1300);
        lag.begin_commit();
        pass(&mut lag, 1500);
        assert_eq!(lag.counted_ms(), 2800);
        lag.end_commit();
        assert_eq!(lag.counted_ms(), 0);
    }

    #[test]
    fn the_measured_lag_covers_a_job_that_no_commit_has_taken_yet() {
        let mut lag = Lag::default();
        lag.add_job();
        std::thread::sleep(Duration::from_millis(5));
        assert!(lag.measured() >= Duration::from_millis(5));
    }
}
