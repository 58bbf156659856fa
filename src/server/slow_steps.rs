//! Notices the steps that are long enough for players to feel, since one thread runs every map.

use std::ops::{Deref, DerefMut};
use std::sync::MutexGuard;
use std::time::{Duration, Instant};

use super::Shared;
use crate::lock::lock;
use crate::sim::hub::Hub;

const SLOW: Duration = Duration::from_millis(20);

/// Slow steps are logged at one in 10 s, after a burst of ten.
const LINE_COST_MS: i64 = 10_000;
const BURST_MS: i64 = 9 * LINE_COST_MS;

/// What takes a step.
#[derive(Clone, Copy)]
pub(super) enum Part {
    Map(i32),
    Hub,
}

impl Part {
    pub fn label(self) -> &'static str {
        match self {
            Self::Map(_) => "map",
            Self::Hub => "hub",
        }
    }
}

/// Limits the rate at which slow steps are logged.
#[derive(Default)]
pub(super) struct SlowStepLog {
    paid_until_ms: i64,
    unlogged: u64,
}

impl SlowStepLog {
    /// Returns the line for a slow step, unless there have been too many.
    fn line(&mut self, now_ms: i64, part: Part, cause: &str, took: Duration) -> Option<String> {
        if self.paid_until_ms > now_ms + BURST_MS {
            self.unlogged += 1;
            return None;
        }
        self.paid_until_ms = now_ms.max(self.paid_until_ms) + LINE_COST_MS;
        let part = match part {
            Part::Map(id) => format!("map {id}"),
            Part::Hub => "the hub".into(),
        };
        let others = match std::mem::take(&mut self.unlogged) {
            0 => String::new(),
            count => format!("; {count} more were slow since the last such line"),
        };
        Some(format!("a slow step: {part} took {} ms for {cause}{others}", took.as_millis()))
    }
}

impl Shared {
    /// Counts and logs a step if it was slow. The cause is static, so it holds no player's words.
    pub(super) fn note_step(&self, part: Part, cause: &'static str, took: Duration) {
        if took > SLOW {
            self.metrics.count_slow_step(part);
            let line = lock(&self.slow_step_log).line(self.now_ms(), part, cause, took);
            line.inspect(|line| tracing::warn!("{line}"));
        }
    }

    /// Locks the hub. The time until it is unlocked counts as one step.
    pub(super) fn lock_hub(&self) -> LockedHub<'_> {
        let mut hub = lock(&self.hub);
        hub.cause = "other work";
        LockedHub { hub, shared: self, since: Instant::now() }
    }
}

pub(super) struct LockedHub<'a> {
    hub: MutexGuard<'a, Hub>,
    shared: &'a Shared,
    since: Instant,
}

impl Deref for LockedHub<'_> {
    type Target = Hub;

    fn deref(&self) -> &Hub {
        &self.hub
    }
}

impl DerefMut for LockedHub<'_> {
    fn deref_mut(&mut self) -> &mut Hub {
        &mut self.hub
    }
}

impl Drop for LockedHub<'_> {
    fn drop(&mut self) {
        self.shared.note_step(Part::Hub, self.hub.cause, self.since.elapsed());
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Server;
    use crate::testing::kit::TestWorld;

    #[test]
    fn a_line_names_the_map_and_the_cause_and_a_flood_of_them_is_only_counted() {
        let mut log = SlowStepLog::default();
        let mut line = |now_ms, part| log.line(now_ms, part, "Drop", Duration::from_millis(35));
        let lines = Vec::from_iter((0..500).filter_map(|_| line(0, Part::Map(5))));
        assert_eq!(lines, ["a slow step: map 5 took 35 ms for Drop"; 10]);
        assert_eq!(
            line(LINE_COST_MS, Part::Hub).unwrap(),
            "a slow step: the hub took 35 ms for Drop; 490 more were slow since the last such line"
        );
        assert_eq!(line(LINE_COST_MS, Part::Hub), None);
    }

    #[tokio::test]
    async fn slow_steps_of_a_map_and_of_the_hub_are_counted_apart() {
        let server = Server::start(&TestWorld::new().world()).await.unwrap();
        let shared = server.handle();
        let counts = || {
            let text = shared.metrics_text();
            ["map", "hub"].map(|part| {
                let name = format!("tilekeep_slow_steps_total{{part=\"{part}\"}} ");
                text.lines().find_map(|line| line.strip_prefix(&name)?.parse::<u64>().ok()).unwrap()
            })
        };
        let [map, hub] = counts();
        shared.note_step(Part::Map(1), "Tick", SLOW);
        assert_eq!(counts()[0], map);
        shared.look(1, |_| std::thread::sleep(2 * SLOW)).await.unwrap();
        assert!(counts()[0] > map);
        shared.with_hub(|_| std::thread::sleep(2 * SLOW));
        assert!(counts()[1] > hub);
    }
}
