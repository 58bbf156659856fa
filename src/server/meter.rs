//! Measures how long the ticks of the last minute took.

use std::collections::VecDeque;
use std::time::Duration;

/// The meter remembers this many seconds.
const SECONDS: i64 = 60;

#[derive(Clone, Copy, Default)]
pub(crate) struct Ticks {
    pub count: u32,
    pub total: Duration,
    pub longest: Duration,
}

impl Ticks {
    fn and(self, other: Self) -> Self {
        Self {
            count: self.count + other.count,
            total: self.total + other.total,
            longest: self.longest.max(other.longest),
        }
    }
}

/// The ticks of all maps, by the second.
#[derive(Default)]
pub(crate) struct Meter(VecDeque<(i64, Ticks)>);

impl Meter {
    pub fn add(&mut self, now_ms: i64, took: Duration) {
        let (second, tick) = (now_ms / 1000, Ticks { count: 1, total: took, longest: took });
        match self.0.back_mut() {
            Some((last, ticks)) if *last >= second => *ticks = ticks.and(tick),
            _ => self.0.push_back((second, tick)),
        }
        self.0.pop_front_if(|(first, _)| *first <= second - SECONDS);
    }

    pub fn last_minute(&self, now_ms: i64) -> Ticks {
        let recent = self.0.iter().filter(|(second, _)| *second > now_ms / 1000 - SECONDS);
        recent.fold(Ticks::default(), |sum, (_, ticks)| sum.and(*ticks))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn it_forgets_what_is_over_a_minute_old() {
        let mut meter = Meter::default();
        for (now_ms, ms) in [(0, 9), (30_000, 2), (30_050, 4)] {
            meter.add(now_ms, Duration::from_millis(ms));
        }
        let figures = [59_000, 61_000, 200_000].map(|now_ms| {
            let Ticks { count, total, longest } = meter.last_minute(now_ms);
            (count, total.as_millis(), longest.as_millis())
        });
        assert_eq!(figures, [(3, 15, 9), (2, 6, 4), (0, 0, 0)]);
    }
}
