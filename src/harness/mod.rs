//! A whole server in memory, on a pretend clock.
//!
//! It runs the same sessions, hub and maps as a real server, with bots at the other end of the
//! same bytes. Time jumps ahead whenever every bot is waiting, so a minute of play takes
//! milliseconds, and the same scenario, world and seed give the same bytes every time.

mod clock;
mod driver;
#[cfg(test)]
mod faults;
mod links;
mod parallel;
mod pretend;
pub(crate) mod quest_bot;
pub(crate) mod scenario;
mod store;
#[cfg(test)]
mod tests;

use std::fmt;
use std::path::Path;
use std::sync::Arc;
use std::time::Duration;

use self::driver::Driver;
use self::pretend::Pretend;
pub use self::scenario::{ScenarioError, run_scenarios};
use crate::World;
use crate::bot::Gateway;
use crate::content::commands::MAX_ADMIN;
use crate::content::settings::Replay;
use crate::lock::lock;
use crate::records::Change;

/// A world in memory. It opens no socket and no database, and needs no runtime.
///
/// A world without a seed gets seed 0. One with `replay.dir` is recorded, as on a server.
pub struct Harness {
    pretend: Arc<Pretend<Driver>>,
    gateway: Gateway,
}

impl Harness {
    /// Returns a harness with nobody in it and nothing saved.
    pub fn new(world: &World) -> Self {
        Self::of(Pretend::new(|now_ms| Driver::start(world.clone(), Default::default(), now_ms)))
    }

    fn starting_at(world: &World, start_ms: i64) -> Self {
        let start = |now_ms| Driver::start(world.clone(), Default::default(), now_ms);
        Self::of(Pretend::starting_at(start_ms, start))
    }

    fn of(pretend: Arc<Pretend<Driver>>) -> Self {
        let gateway = Gateway::new(pretend.clone());
        gateway.set_punctual(true);
        Self { gateway, pretend }
    }

    /// Runs a scenario to its end. The world, and any bots that the scenario returns, can be used
    /// in the next run.
    ///
    /// To have bots act at once, join their futures; there is nothing to spawn them on.
    ///
    /// # Panics
    ///
    /// Panics if the scenario waits for something that is not a bot, such as a real timer, or if
    /// the game saves a change that cannot be applied. The harness's bots panic if they are awaited
    /// outside this call.
    pub fn run<T>(&self, scenario: impl AsyncFnOnce(Gateway) -> T) -> T {
        self.pretend.run(scenario(self.gateway.clone()))
    }

    /// Returns the pretend time that has passed.
    pub fn elapsed(&self) -> Duration {
        self.pretend.clock.elapsed()
    }

    /// Acts as `kill -9` and a restart: every connection breaks, and only what was committed is
    /// left. It also ends a stall of the store.
    pub fn crash(&self) {
        lock(&self.pretend.driver).crash();
    }

    /// Acts as an admin's edit on a running server: the content and rules of `world` take over
    /// between two ticks. Its other settings are ignored.
    pub fn reload(&self, world: &World) {
        lock(&self.pretend.driver).reload(world);
    }

    /// Acts as `tilekeep account admin`: a character has this admin level, of 0 to 5, at once.
    /// Returns false if there is no such character.
    #[must_use]
    pub fn set_admin(&self, character: &str, level: u8) -> bool {
        let (mut driver, level) = (lock(&self.pretend.driver), i32::from(level).min(MAX_ADMIN));
        let mut records = driver.store.characters.values().map(|(_, record)| record);
        let found = records.find(|record| record.name.eq_ignore_ascii_case(character));
        let change = found.map(|record| Change::Admin { character: record.id, level });
        change.is_some_and(|change| driver.change_from_outside(change))
    }

    /// While `stalled` is true, the store commits nothing, like an unreachable database.
    pub fn stall_store(&self, stalled: bool) {
        self.gateway.set_punctual(false);
        lock(&self.pretend.driver).is_stalled = stalled;
    }
}

/// Returns the world of one run of a test. It is not recorded, whatever the host's settings say.
fn world_for_a_run(world: &World, seed: u64) -> World {
    let mut world = world.clone().with_seed(seed);
    Arc::make_mut(&mut world.settings).replay = Replay::new(Path::new(""));
    world
}

impl fmt::Debug for Harness {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Harness").field("elapsed", &self.elapsed()).finish_non_exhaustive()
    }
}
