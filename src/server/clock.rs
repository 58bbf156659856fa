//! Sim time: Unix time at start plus monotonic time since, so a jump of the system clock
//! changes nothing while the server runs.

use std::time::Duration;

use tokio::time::Instant;

pub(crate) struct Clock {
    started: Instant,
    started_unix_ms: i64,
}

impl Clock {
    pub fn start() -> Self {
        Self { started: Instant::now(), started_unix_ms: chrono::Utc::now().timestamp_millis() }
    }

    pub fn now_ms(&self) -> i64 {
        self.started_unix_ms + self.started.elapsed().as_millis() as i64
    }

    pub fn instant(&self, at_ms: i64) -> Instant {
        self.started
            + Duration::from_millis(u64::try_from(at_ms - self.started_unix_ms).unwrap_or(0))
    }
}
