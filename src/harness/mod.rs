//! A whole server in memory, on a pretend clock.
//!
//! It runs the same sessions, hub and maps as a real server, with bots at the other end of the
//! same bytes. Time jumps ahead whenever every bot is waiting, so a minute of play takes
//! milliseconds, and the same scenario, world and seed give the same bytes every time.

mod clock;
mod driver;
pub(crate) mod store;
#[cfg(test)]
mod tests;

use std::fmt;
use std::pin::pin;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex};
use std::task::{Context, Poll, Wake, Waker};
use std::time::Duration;

use futures_util::future::BoxFuture;

use self::clock::Clock;
use self::driver::Driver;
use crate::World;
use crate::bot::{Gateway, Line, Route};
use crate::content::commands::MAX_ADMIN;
use crate::lock::lock;

struct Pretend {
    clock: Clock,
    driver: Mutex<Driver>,
    is_running: AtomicBool,
}

impl Route for Pretend {
    fn dial(&self, line: Arc<Line>) -> BoxFuture<'_, Result<(), String>> {
        Box::pin(std::future::ready(lock(&self.driver).connect(line)))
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

/// A world in memory. It opens no socket and no database, and needs no runtime.
///
/// A world without a seed gets seed 0. One with `replay.dir` is recorded, as on a server.
pub struct Harness {
    pretend: Arc<Pretend>,
    gateway: Gateway,
}

impl Harness {
    /// A harness with nobody in it and nothing saved.
    pub fn new(world: &World) -> Self {
        let clock = Clock::new();
        let pretend = Arc::new(Pretend {
            driver: Mutex::new(Driver::new(world.clone(), clock.now_ms())),
            clock,
            is_running: AtomicBool::new(false),
        });
        Self { gateway: Gateway::new(pretend.clone()), pretend }
    }

    /// Runs a scenario to its end. The world, and any bots that it returns, last until the next.
    ///
    /// To have bots act at once, join their futures; there is nothing to spawn them on.
    ///
    /// # Panics
    ///
    /// If the scenario waits for something that is not a bot, such as a real timer. Its bots
    /// panic if they are awaited outside this call.
    pub fn run<T>(&self, scenario: impl AsyncFnOnce(Gateway) -> T) -> T {
        let mut scenario = pin!(scenario(self.gateway.clone()));
        let woken = Arc::new(Woken(AtomicBool::new(true)));
        let waker = Waker::from(woken.clone());
        let Pretend { clock, driver, is_running } = &*self.pretend;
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
                // The server goes first, so that a bot wakes to all that happened at that moment.
                lock(driver).settle(next_ms.max(clock.now_ms()));
                clock.advance_to(next_ms);
            }
        }
    }

    /// The pretend time that has passed.
    pub fn elapsed(&self) -> Duration {
        self.pretend.clock.elapsed()
    }

    /// As `kill -9` and a restart: every connection breaks, and only what was committed is left.
    /// It also ends a stall of the store.
    pub fn crash(&self) {
        lock(&self.pretend.driver).crash();
    }

    /// As an admin's edit on a running server: the content and rules of `world` take over
    /// between two ticks. Its other settings are ignored.
    pub fn reload(&self, world: &World) {
        lock(&self.pretend.driver).reload(world);
    }

    /// As `tilekeep account admin`: from its next login, a character has this admin level, of 0
    /// to 5. False if there is no such character.
    #[must_use]
    pub fn set_admin(&self, character: &str, level: u8) -> bool {
        let store = &mut lock(&self.pretend.driver).store;
        let found = store
            .characters
            .values_mut()
            .find(|(_, record)| record.name.eq_ignore_ascii_case(character));
        found.map(|(_, record)| record.admin = i32::from(level).min(MAX_ADMIN)).is_some()
    }

    /// While this is on the store commits nothing, like a database that is out of reach.
    pub fn stall_store(&self, stalled: bool) {
        lock(&self.pretend.driver).stall_store(stalled);
    }
}

impl fmt::Debug for Harness {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Harness").field("elapsed", &self.elapsed()).finish_non_exhaustive()
    }
}

struct Woken(AtomicBool);

impl Wake for Woken {
    fn wake(self: Arc<Self>) {
        self.0.store(true, Ordering::Relaxed);
    }
}
