//! Time that moves only when it is told to.

use std::collections::BTreeMap;
use std::pin::Pin;
use std::sync::{Arc, Mutex};
use std::task::{Context, Poll, Waker};
use std::time::Duration;

use crate::lock::lock;

/// Pretend time starts here, unless a scenario sets the clock. Tests of events rely on this moment.
pub(super) const START_MS: i64 = 1_700_000_000_000;

struct State {
    start_ms: i64,
    now_ms: i64,
    /// The alarms are sorted by time, and then by the order in which they were set.
    alarms: BTreeMap<(i64, u64), Waker>,
    last_alarm: u64,
}

pub(super) struct Clock(Arc<Mutex<State>>);

impl Clock {
    pub fn new(start_ms: i64) -> Self {
        Self(Arc::new(Mutex::new(State {
            start_ms,
            now_ms: start_ms,
            alarms: BTreeMap::new(),
            last_alarm: 0,
        })))
    }

    pub fn now_ms(&self) -> i64 {
        lock(&self.0).now_ms
    }

    pub fn elapsed(&self) -> Duration {
        let state = lock(&self.0);
        Duration::from_millis((state.now_ms - state.start_ms) as u64)
    }

    pub fn sleep_until(&self, at_ms: i64) -> Sleep {
        let mut state = lock(&self.0);
        state.last_alarm += 1;
        Sleep { state: self.0.clone(), key: (at_ms, state.last_alarm) }
    }

    pub fn next_alarm_ms(&self) -> Option<i64> {
        lock(&self.0).alarms.keys().next().map(|(at_ms, _)| *at_ms)
    }

    pub fn advance_to(&self, at_ms: i64) {
        let mut state = lock(&self.0);
        state.now_ms = state.now_ms.max(at_ms);
        let first_later = (state.now_ms + 1, 0);
        let later = state.alarms.split_off(&first_later);
        let due = std::mem::replace(&mut state.alarms, later);
        drop(state);
        due.into_values().for_each(Waker::wake);
    }
}

pub(super) struct Sleep {
    state: Arc<Mutex<State>>,
    key: (i64, u64),
}

impl Future for Sleep {
    type Output = ();

    fn poll(self: Pin<&mut Self>, cx: &mut Context<'_>) -> Poll<()> {
        let mut state = lock(&self.state);
        if self.key.0 <= state.now_ms {
            return Poll::Ready(());
        }
        state.alarms.insert(self.key, cx.waker().clone());
        Poll::Pending
    }
}

impl Drop for Sleep {
    fn drop(&mut self) {
        lock(&self.state).alarms.remove(&self.key);
    }
}
