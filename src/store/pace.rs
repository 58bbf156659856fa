//! How often the writer commits.
//!
//! A commit costs far more than a row, so a busy server saves once a tick. A quiet one never waits.

use std::time::Duration;

use tokio::time::Instant;

const GAP: Duration = Duration::from_millis(50);

/// Commits that can follow each other at once, after a quiet spell.
const BURST: u32 = 4;

pub(super) struct Pace {
    paid_until: Instant,
}

impl Pace {
    pub fn new(now: Instant) -> Self {
        Self { paid_until: now }
    }

    pub fn next_commit(&self) -> Instant {
        self.paid_until.checked_sub(GAP * (BURST - 1)).unwrap_or(self.paid_until)
    }

    /// Commits that could not wait run up no debt, so no batch waits longer than one gap.
    pub fn count(&mut self, now: Instant) {
        self.paid_until = (self.paid_until.max(now) + GAP).min(now + GAP * BURST);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The wait before each of these commits, in milliseconds, if each is made when it may be.
    fn waits(pace: &mut Pace, now: &mut Instant, commits: usize) -> Vec<u128> {
        let commit = |_| {
            let wait = pace.next_commit().saturating_duration_since(*now);
            *now += wait;
            pace.count(*now);
            wait.as_millis()
        };
        (0..commits).map(commit).collect()
    }

    #[test]
    fn after_a_quiet_spell_four_go_at_once_and_then_one_a_tick() {
        let mut now = Instant::now();
        let mut pace = Pace::new(now);
        for _ in 0..2 {
            now += Duration::from_secs(1);
            assert_eq!(waits(&mut pace, &mut now, 7), [0, 0, 0, 0, 50, 50, 50]);
        }
    }

    #[test]
    fn a_rush_of_urgent_commits_delays_the_next_by_one_gap_at_most() {
        let mut now = Instant::now();
        let mut pace = Pace::new(now);
        (0..1000).for_each(|_| pace.count(now));
        assert_eq!(waits(&mut pace, &mut now, 2), [50, 50]);
    }
}
