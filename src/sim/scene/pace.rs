//! Keeps steps and swings to the pace of a real client.

use serde::{Deserialize, Serialize};

use crate::protocol::TIMESTAMPS_PER_DAY;

pub struct MoveCost {
    /// Hundredths of a second that the client's own clock must show since its last move.
    least_gap: i32,
    /// How long the move lasts, which is a little less than a real client takes.
    duration_ms: i64,
    /// How far a client may run ahead, since the network bunches packets.
    slack_ms: i64,
}

pub const STEP: MoveCost = MoveCost { least_gap: 36, duration_ms: 440, slack_ms: 1000 };
/// The cost of a swing. eoweb can swing 460 ms after a step, since its ticks fall on frames.
pub const SWING: MoveCost = MoveCost { least_gap: 44, duration_ms: 500, slack_ms: 499 };

#[derive(Clone, Serialize, Deserialize)]
pub struct Pace {
    last_timestamp: Option<i32>,
    /// When the last move ends by the server's clock. This is checked too, since a client can forge
    /// its timestamps.
    busy_until_ms: i64,
    /// The swings since the last step. They are counted only in a world that limits them.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    swings: Option<i32>,
}

impl Pace {
    pub fn new(busy_until_ms: i64) -> Self {
        Self { last_timestamp: None, busy_until_ms, swings: None }
    }

    pub fn busy_until_ms(&self) -> i64 {
        self.busy_until_ms
    }

    /// Returns whether a move is allowed now, and charges its time if so.
    pub fn allows(&mut self, cost: &MoveCost, timestamp: i32, now_ms: i64) -> bool {
        let gap = self.last_timestamp.map(|last| (timestamp - last).rem_euclid(TIMESTAMPS_PER_DAY));
        let is_allowed =
            gap.is_none_or(|gap| gap >= cost.least_gap) && self.take_time(cost, now_ms);
        if is_allowed {
            self.last_timestamp = Some(timestamp);
        }
        is_allowed
    }

    /// Returns whether a cast is allowed now, and charges a swing's time if so. The chant has
    /// already been checked against the client's clock.
    pub fn allows_cast(&mut self, now_ms: i64) -> bool {
        self.take_time(&SWING, now_ms)
    }

    /// Counts a swing, and returns whether there have been no more than `most` since the last step.
    pub fn allows_another_swing(&mut self, most: i32) -> bool {
        self.swings = (most > 0).then(|| self.swings.unwrap_or(0).min(most) + 1);
        self.swings.is_none_or(|swings| swings <= most)
    }

    pub fn note_step(&mut self) {
        self.swings = None;
    }

    fn take_time(&mut self, cost: &MoveCost, now_ms: i64) -> bool {
        let is_free = self.busy_until_ms <= now_ms + cost.slack_ms;
        if is_free {
            self.busy_until_ms = self.busy_until_ms.max(now_ms) + cost.duration_ms;
        }
        is_free
    }

    pub fn idle_ms(&self, now_ms: i64) -> i64 {
        now_ms - self.busy_until_ms
    }
}
