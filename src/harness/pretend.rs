//! Runs bots and a server by turns, and moves the clock on when both are waiting.

use std::pin::pin;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex};
use std::task::{Context, Poll, Wake, Waker};

use futures_util::future::BoxFuture;

use super::clock::{Clock, START_MS};
use crate::bot::{Route, SharedClient};
use crate::lock::lock;

/// A server in memory.
pub(super) trait Drive: Send {
    fn connect(&mut self, client: Arc<SharedClient>) -> Result<(), String>;
    fn next_deadline_ms(&self) -> Option<i64>;
    /// Runs everything that can happen at this moment.
    fn settle(&mut self, now_ms: i64);
}

pub(super) struct Pretend<D> {
    pub clock: Clock,
    pub driver: Mutex<D>,
    is_running: AtomicBool,
}

impl<D: Drive> Pretend<D> {
    /// Starts the clock, and passes its time to `start`, which makes the server.
    pub fn new(start: impl FnOnce(i64) -> D) -> Arc<Self> {
        Self::starting_at(START_MS, start)
    }

    pub fn starting_at(start_ms: i64, start: impl FnOnce(i64) -> D) -> Arc<Self> {
        let clock = Clock::new(start_ms);
        let driver = Mutex::new(start(clock.now_ms()));
        Arc::new(Self { clock, driver, is_running: AtomicBool::new(false) })
    }

    pub fn run<T>(&self, scenario: impl Future<Output = T>) -> T {
        let mut scenario = pin!(scenario);
        let woken = Arc::new(Woken(AtomicBool::new(true)));
        let waker = Waker::from(woken.clone());
        let Self { clock, driver, is_running } = self;
        is_running.store(true, Ordering::Relaxed);
        loop {
            let step = match woken.0.swap(false, Ordering::Relaxed) {
                true => scenario.as_mut().poll(&mut Context::from_waker(&waker)),
                false => Poll::Pending,
            };
            lock(driver).settle(clock.now_ms());
            if let Poll::Ready(result) = step {
                is_running.store(false, Ordering::Relaxed);
                return result;
            }
            if !woken.0.load(Ordering::Relaxed) {
                let alarm_ms = clock.next_alarm_ms();
                assert!(
                    alarm_ms.is_some(),
                    "the scenario waits for something that is not a bot, so pretend time cannot go on"
                );
                let next_ms = alarm_ms
                    .into_iter()
                    .chain(lock(driver).next_deadline_ms())
                    .min()
                    .unwrap_or_default();
                // Run the server first, so that a bot wakes up to everything that happened at that
                // moment.
                lock(driver).settle(next_ms.max(clock.now_ms()));
                clock.advance_to(next_ms);
            }
        }
    }
}

impl<D: Drive> Route for Pretend<D> {
    fn dial(&self, client: Arc<SharedClient>) -> BoxFuture<'_, Result<(), String>> {
        Box::pin(std::future::ready(lock(&self.driver).connect(client)))
    }

    fn now_ms(&self) -> i64 {
        self.clock.now_ms()
    }

    fn sleep_until(&self, at_ms: i64) -> BoxFuture<'static, ()> {
        // Pretend time stands still outside `run`, so the bot would wait for ever.
        assert!(
            self.is_running.load(Ordering::Relaxed),
            "a bot of a harness can act only inside Harness::run"
        );
        Box::pin(self.clock.sleep_until(at_ms))
    }
}

struct Woken(AtomicBool);

impl Wake for Woken {
    fn wake(self: Arc<Self>) {
        self.0.store(true, Ordering::Relaxed);
    }
}
