//! The fault simulator: random players on a server that keeps breaking, watched by an auditor.
//!
//! All that happens follows from one seed. `docs/contributors/simulator.md` says what is injected and checked.

mod audit;
mod database;
mod injector;
mod machine;
mod map_task;
mod players;
mod process;
mod tally;
mod tests;
mod world;

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::{Arc, MutexGuard};

use futures_util::future::join_all;

use self::injector::Injector;
use self::machine::Machine;
use self::players::{Invitations, NAMES, Player};
use self::tally::Tally;
use super::pretend::Pretend;
use crate::bot::Gateway;
use crate::lock::lock;

/// Players go on until their maps have handled this many actions.
const ACTIONS: u64 = 1000;

/// Players also go on until they have been told of this many moves, so that a seed cannot pass by
/// having everything refused.
const MOVES: u64 = 100;

/// The limits on pretend time: for the whole game, and for each wait after the faults have stopped.
const GAME_MS: i64 = 3_600_000;
const RECOVERY_MS: i64 = 60_000;

/// A mistake that the simulator's own driver makes on purpose, to show that it would be caught.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
enum Bug {
    ReplyBeforeCommit,
    /// A trade is saved in two batches. Each batch balances, so the totals do not reveal the bug.
    TradeInTwoBatches,
    RetryAppliesTwice,
    MoveWithoutARow,
    /// The ledger's row is doubled too, so its audit does not reveal the bug.
    LootIsDoubled,
    HangUpFreesTheAccount,
}

struct Simulator {
    pretend: Arc<Pretend<Machine>>,
    gateway: Gateway,
}

impl Simulator {
    fn new(injector: Injector) -> Self {
        let pretend = Pretend::new(|now_ms| Machine::new(injector, now_ms));
        Self { gateway: Gateway::new(pretend.clone()), pretend }
    }

    fn machine(&self) -> MutexGuard<'_, Machine> {
        lock(&self.pretend.driver)
    }

    async fn sleep(&self, ms: i64) {
        self.pretend.clock.sleep_until(self.pretend.clock.now_ms() + ms).await;
    }

    fn is_over(&self) -> bool {
        let is_late = self.pretend.clock.elapsed().as_millis() > GAME_MS as u128;
        assert!(!is_late, "stuck: the players have not got through their actions in an hour");
        let tally = &self.machine().injector.tally;
        tally.actions >= ACTIONS && tally.moves() >= MOVES
    }

    /// Waits until `fault` finds nothing.
    async fn recover(&self, fault: impl Fn(&Machine) -> Option<String>) {
        for _ in 0..RECOVERY_MS / 250 {
            self.sleep(250).await;
            if fault(&self.machine()).is_none() {
                return;
            }
        }
        panic!("{}", fault(&self.machine()).unwrap_or_default());
    }

    /// Plays, stops the faults, and checks that the server settles into a correct state.
    async fn play(&self, seed: u64) {
        let invitations = Invitations::default();
        let players =
            (0..NAMES.len()).map(|index| Player::new(self, &invitations, seed, index).play());
        let bots = join_all(players).await;
        self.machine().stop_faults();
        self.recover(Machine::unfinished_save).await;
        drop(bots);
        self.recover(Machine::leftover).await;
        for joined in join_all(NAMES.map(|name| self.gateway.join(name))).await {
            joined.unwrap_or_else(|error| panic!("stuck: at rest, {error:?}"));
        }
    }
}

/// Runs one seed. An error says what went wrong, and how to see it again.
fn simulate(seed: u64, bug: Option<Bug>) -> Result<Tally, String> {
    let simulator = Simulator::new(Injector::of_seed(seed, bug));
    let outcome = catch_unwind(AssertUnwindSafe(|| {
        simulator.pretend.run(simulator.play(seed));
        let tally = std::mem::take(&mut simulator.machine().injector.tally);
        let is_enough = tally.actions >= ACTIONS && tally.moves() >= MOVES && tally.faults() >= 1;
        assert!(is_enough, "too little happened:\n{tally}");
        tally
    }));
    outcome.map_err(|panic| {
        let cause = panic.downcast_ref::<String>().map(String::as_str);
        format!(
            "seed {seed} failed after {:?}: {}\n\
             repeat it with: TILEKEEP_SEEDS={seed} cargo test --lib many_seeds -- --ignored --nocapture",
            simulator.pretend.clock.elapsed(),
            cause.or(panic.downcast_ref::<&str>().copied()).unwrap_or("a panic"),
        )
    })
}
