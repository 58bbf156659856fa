//! How often the writer commits.
//!
//! A commit costs far more than a row, so a busy server saves once a tick. A quiet one never waits.

use std::time::Duration;

const GAP: Duration = Duration::from_millis(50);

/// This many commits can follow each other at once, after a quiet spell.
const BURST: u32 = 4;

/// The rate limit on commits. Its times are measured from any fixed moment.
#[derive(Default)]
pub(super) struct Pace {
    paid_until: Duration,
}

impl Pace {
    pub fn next_commit(&self) -> Duration {
        self.paid_until.saturating_sub(GAP * (BURST - 1))
    }

    /// Counts a commit. Urgent commits beyond the burst add no further delay, so no batch waits
    /// longer than one gap.
    pub fn count(&mut self, now: Duration) {
        self.paid_until = (self.paid_until.max(now) + GAP).min(now + GAP * BURST);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Makes each commit as soon as it may be made, and returns the waits in milliseconds.
    fn waits(pace: &mut Pace, now: &mut Duration, commits: usize) -> Vec<u128> {
        let commit = |_| {
            let wait = pace.next_commit().saturating_sub(*now);
            *now += wait;
            pace.count(*now);
            wait.as_millis()
        };
        (0..commits).map(commit).collect()
    }

    #[test]
    fn after_a_quiet_spell_four_go_at_once_and_then_one_a_tick() {
        let mut now = Duration::ZERO;
        let mut pace = Pace::default();
        for _ in 0..2 {
            now += Duration::from_secs(1);
            assert_eq!(waits(&mut pace, &mut now, 7), [0, 0, 0, 0, 50, 50, 50]);
        }
    }

    #[test]
    fn a_rush_of_urgent_commits_delays_the_next_by_one_gap_at_most() {
        let mut now = Duration::ZERO;
        let mut pace = Pace::default();
        (0..1000).for_each(|_| pace.count(now));
        assert_eq!(waits(&mut pace, &mut now, 2), [50, 50]);
    }
}
