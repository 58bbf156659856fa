//! Plays one scenario once, in the harness or over a socket.

use std::cell::{Cell, RefCell};
use std::collections::BTreeMap;
use std::panic::AssertUnwindSafe;
use std::pin::pin;
use std::rc::Rc;
use std::sync::Arc;
use std::time::{Duration, Instant};

use futures_util::FutureExt;
use futures_util::future::{LocalBoxFuture, select, try_join_all};
use futures_util::lock::Mutex;

use super::bounds::part;
use super::facts::{Fact, Finding, Sight};
use super::parse::Scenario;
use super::steps::{Action, Block, Step};
use super::verbs::cause_of;
use super::words::comparable;
use super::{MAX_PLAY_HOURS, MAX_ROUNDS, MAX_STEPS};
use crate::World;
use crate::bot::{Bot, Gateway, SharedClient, View};
use crate::harness::Harness;
use crate::harness::parallel::{cause_of_panic, survive};
use crate::lock::lock;

/// A fact is looked at once a tick.
const LOOK_EVERY_MS: i64 = 50;

/// A deadline is looked at this often during a long step, by the game's clock.
const DEADLINE_EVERY_MS: i64 = 10_000;

/// After a change from outside the game, this much time passes so that every player is told of it.
const TELL_MS: i64 = 100;

/// `skip` stops at the end of the year 9999, since later times have no date.
const LAST_MS: i64 = 253_402_300_799_999;

/// Why a step failed.
pub(super) struct Failure {
    pub line: usize,
    pub cause: String,
    /// Whether the scenario itself is at fault, so that neither `try` nor a rate can excuse it.
    pub is_fatal: bool,
    /// The player who was last concerned.
    pub player: Option<String>,
    /// That player's map as they saw it.
    pub picture: String,
    /// The map of that player's last death, if any, and then the one that they are on.
    pub maps: Vec<i32>,
}

type Outcome<T = ()> = Result<T, Failure>;

/// One connection of a player.
struct Player {
    /// The bot is `None` once it has left. The lock is held for the length of a verb.
    bot: Mutex<Option<Bot>>,
    client: Arc<SharedClient>,
    has_left: Cell<bool>,
    /// Whether `join` made the connection, and so can make it again after a crash.
    has_joined: bool,
    result: RefCell<String>,
    before: Option<View>,
}

struct Run<'a> {
    scenario: &'a Scenario,
    gateway: Gateway,
    /// This is `None` over a socket.
    harness: Option<&'a Harness>,
    /// The players, in the order in which they first joined.
    players: RefCell<Vec<(String, Rc<Player>)>>,
    /// The line of the step that started last.
    line: &'a Cell<usize>,
    last_player: Cell<Option<&'a str>>,
    steps_taken: Cell<u32>,
    /// The time that has been skipped, which does not count as play.
    skipped_ms: Cell<i64>,
}

/// Plays a scenario on a pretend clock. `world` is the scenario's own, with a seed.
pub(super) fn in_harness(scenario: &Scenario, world: &World) -> Outcome {
    let line = Cell::new(1);
    let outcome = survive(|| {
        let harness = Harness::starting_at(world, scenario.start_ms);
        harness.run(async |gateway| Run::play(scenario, gateway, Some(&harness), &line).await)
    });
    outcome.unwrap_or_else(|cause| Err(panicked(line.get(), cause)))
}

pub(super) async fn over_a_socket(scenario: &Scenario, gateway: Gateway) -> Outcome {
    let line = Cell::new(1);
    let outcome = AssertUnwindSafe(Run::play(scenario, gateway, None, &line)).catch_unwind().await;
    outcome.unwrap_or_else(|panic| Err(panicked(line.get(), cause_of_panic(&*panic))))
}

fn panicked(line: usize, cause: String) -> Failure {
    Failure { line, cause, is_fatal: true, player: None, picture: String::new(), maps: Vec::new() }
}

/// Returns whether a step succeeded, unless its failure cannot be excused.
fn excuse(outcome: Outcome) -> Outcome<bool> {
    match outcome {
        Err(failure) if failure.is_fatal => Err(failure),
        outcome => Ok(outcome.is_ok()),
    }
}

impl<'a> Run<'a> {
    async fn play(
        scenario: &'a Scenario,
        gateway: Gateway,
        harness: Option<&'a Harness>,
        line: &'a Cell<usize>,
    ) -> Outcome {
        let (players, last_player, steps_taken, skipped_ms) = Default::default();
        let run = Self {
            scenario,
            gateway,
            harness,
            players,
            line,
            last_player,
            steps_taken,
            skipped_ms,
        };
        let steps = pin!(run.steps(scenario.steps.iter()));
        let (outcome, _) = select(steps, pin!(run.time_limit())).await.factor_first();
        outcome.map_err(|failure| run.illustrate(failure))
    }

    async fn time_limit(&self) -> Outcome {
        let start_ms = self.now_ms();
        let end_ms = || start_ms + self.skipped_ms.get() + MAX_PLAY_HOURS * 3_600_000;
        while self.now_ms() < end_ms() {
            let next_look_ms = self.scenario.deadline.map(|_| self.now_ms() + DEADLINE_EVERY_MS);
            self.gateway.route.sleep_until(end_ms().min(next_look_ms.unwrap_or(i64::MAX))).await;
            self.check_deadline()?;
        }
        Err(self.fatal(format!(
            "the scenario has played for {MAX_PLAY_HOURS} hours, which is the limit; `skip` moves the clock without playing"
        )))
    }

    fn check_deadline(&self) -> Outcome {
        if self.scenario.deadline.is_some_and(|deadline| deadline <= Instant::now()) {
            return Err(self
                .fatal("the time for this test is up; `tilekeep test` has no such limit".into()));
        }
        Ok(())
    }

    fn illustrate(&self, failure: Failure) -> Failure {
        let player = failure.player.as_deref().and_then(|name| self.find(name));
        let Some(Player { client, .. }) = player.as_deref() else { return failure };
        let maps = client.look(|view| {
            view.died_on.filter(|map| *map != view.map()).into_iter().chain([view.map()]).collect()
        });
        Failure { picture: client.draw(), maps, ..failure }
    }

    fn fail(&self, cause: String) -> Failure {
        let (line, player) = (self.line.get(), self.last_player.get().map(String::from));
        Failure { line, cause, is_fatal: false, player, picture: String::new(), maps: Vec::new() }
    }

    fn fatal(&self, cause: String) -> Failure {
        Failure { is_fatal: true, ..self.fail(cause) }
    }

    fn now_ms(&self) -> i64 {
        self.gateway.route.now_ms()
    }

    async fn sleep(&self, ms: i64) {
        self.gateway.route.sleep_until(self.now_ms() + ms).await;
    }

    fn harness(&self) -> Outcome<&'a Harness> {
        self.harness.ok_or_else(|| self.fatal("this step needs the harness".into()))
    }

    fn find(&self, name: &str) -> Option<Rc<Player>> {
        let players = self.players.borrow();
        players.iter().find(|(known, _)| known == name).map(|(_, player)| player.clone())
    }

    fn player(&self, name: &str) -> Outcome<Rc<Player>> {
        self.find(name).ok_or_else(|| self.fatal(format!("{name} has not joined")))
    }

    async fn steps(&self, steps: impl Iterator<Item = &'a Step>) -> Outcome {
        for step in steps {
            self.line.set(step.line);
            self.last_player.set(step.action.player().or(self.last_player.get()));
            self.steps_taken.set(self.steps_taken.get() + 1);
            self.check_deadline()?;
            if self.steps_taken.get() > MAX_STEPS {
                let cause = format!("the scenario has taken {MAX_STEPS} steps, which is the limit");
                return Err(self.fatal(cause));
            }
            match &step.action {
                Action::Block(block, inner) => self.block(step.line, block, inner).await?,
                // Other steps may have started meanwhile, in a `together`.
                action => self.act(action).await.map_err(|failure| Failure {
                    line: step.line,
                    player: action.player().map(String::from).or(failure.player),
                    is_fatal: failure.is_fatal
                        || matches!(
                            action,
                            Action::Join(_) | Action::Connect(_) | Action::Crash | Action::Restart
                        ),
                    ..failure
                })?,
            }
        }
        Ok(())
    }

    fn block(
        &self,
        line: usize,
        block: &'a Block,
        steps: &'a [Step],
    ) -> LocalBoxFuture<'_, Outcome> {
        Box::pin(async move {
            match block {
                Block::Try => excuse(self.steps(steps.iter()).await).map(drop),
                Block::Together => {
                    let mut by_player = BTreeMap::<_, Vec<_>>::new();
                    for step in steps {
                        by_player.entry(step.action.player()).or_default().push(step);
                    }
                    let all = by_player.into_values().map(|own| self.steps(own.into_iter()));
                    try_join_all(all).await.map(drop)
                }
                Block::Repeat { rounds, success: None } => {
                    for round in 1..=*rounds {
                        self.steps(steps.iter()).await.map_err(|failure| Failure {
                            cause: format!("{} (in round {round})", failure.cause),
                            ..failure
                        })?;
                    }
                    Ok(())
                }
                Block::Repeat { rounds, success: Some(bounds) } => {
                    let (mut successes, rounds) = (0, i64::from(*rounds));
                    for _ in 0..rounds {
                        successes += i64::from(excuse(self.steps(steps.iter()).await)?);
                    }
                    let cause = format!("{} succeeded", part(successes, rounds, "rounds"));
                    match bounds.has_part(successes, rounds) {
                        true => Ok(()),
                        false => Err(Failure { line, ..self.fail(cause) }),
                    }
                }
                Block::Until { fact, is_denied } => {
                    let mut rounds = 0..MAX_ROUNDS;
                    loop {
                        let (holds, found) =
                            self.look(fact).map_err(|it| Failure { line, ..it })?;
                        if holds != *is_denied {
                            return Ok(());
                        }
                        if rounds.next().is_none() {
                            let cause = format!("{found} after {MAX_ROUNDS} rounds, the limit");
                            return Err(Failure { line, ..self.fatal(cause) });
                        }
                        self.steps(steps.iter()).await?;
                    }
                }
            }
        })
    }

    async fn act(&self, action: &'a Action) -> Outcome {
        match action {
            Action::Join(name) => return self.connect(name, true).await,
            Action::Connect(name) => return self.connect(name, false).await,
            Action::Verb(name, call) => {
                let player = self.player(name)?;
                let mut bot = player.bot.lock().await;
                let bot = bot.as_mut().ok_or_else(|| self.fatal(format!("{name} has left")))?;
                let was_online = player.client.look(View::is_connected);
                let outcome = call(bot).await;
                // Others see an action at the next tick, so the next step waits for its end. If
                // the connection closes meanwhile, that step says so.
                let _ = bot.rest().await;
                if let Some(objection) = player.client.objection() {
                    return Err(self.fatal(objection));
                }
                *player.result.borrow_mut() = outcome.clone().unwrap_or_default();
                let failure = |cause| Failure { is_fatal: !was_online, ..self.fail(cause) };
                return outcome.map(drop).map_err(failure);
            }
            Action::Cannot(inner, because) => {
                return match (Box::pin(self.act(inner)).await, because) {
                    (Ok(()), _) => Err(self.fail("it worked".into())),
                    (Err(failure), _) if failure.is_fatal => Err(failure),
                    (Err(Failure { cause, .. }), Some(words))
                        if !comparable(&cause).contains(words) =>
                    {
                        Err(self.fail(format!("it failed for another reason: {cause}")))
                    }
                    (Err(_), _) => Ok(()),
                };
            }
            Action::Expect { fact, is_denied, within } => {
                return self.expect(fact, *is_denied, *within).await;
            }
            Action::Block(block, steps) => return self.block(self.line.get(), block, steps).await,
            Action::Wait(time) => {
                self.sleep(time.as_millis() as i64).await;
                return Ok(());
            }
            Action::Leave(name) => self.player(name)?.leave().await,
            Action::SetUp(name, actions) => {
                let (harness, player) = (self.harness()?, self.player(name)?);
                let character = player.client.look(|view| view.name.clone());
                for action in actions {
                    let done = lock(&harness.pretend.driver).command(&character, action.clone());
                    done.map_err(|cause| self.fatal(cause))?;
                }
            }
            Action::MakeAdmin(name, level) => {
                let character = self.player(name)?.client.look(|view| view.name.clone());
                if !self.harness()?.set_admin(&character, *level as u8) {
                    return Err(self.fatal(format!("{name} has no character")));
                }
            }
            Action::Skip(time) => self.skip_to(self.now_ms() + time.as_millis() as i64)?,
            Action::Clock(moment) => {
                let at_ms = self.scenario.world.content.events.next_time(moment, self.now_ms());
                self.skip_to(at_ms.map_err(|cause| self.fatal(cause))?)?
            }
            Action::Crash => self.restart(false).await?,
            Action::Restart => self.restart(true).await?,
            Action::Reload(world) => self.harness()?.reload(world),
        }
        self.sleep(TELL_MS).await;
        Ok(())
    }

    async fn connect(&self, name: &str, has_joined: bool) -> Outcome {
        let former = self.find(name);
        if let Some(former) = &former {
            former.leave().await;
        }
        let bot = match has_joined {
            false => self.gateway.connect().await,
            // A real server still has the character from the last run.
            true if former.is_none() && self.harness.is_none() => {
                self.gateway.join_afresh(name).await
            }
            true => self.gateway.join(name).await,
        };
        if bot.is_err() && self.harness.is_none() {
            // A server that has stopped has refused nobody.
            self.gateway.connect().await.map_err(|error| self.fatal(cause_of(&error)))?;
        }
        let bot = bot.map_err(|error| self.fail(cause_of(&error)))?;
        let player = Rc::new(Player {
            client: bot.client(),
            bot: Mutex::new(Some(bot)),
            has_left: Cell::new(false),
            has_joined,
            result: RefCell::default(),
            before: former.map(|former| former.client.look(View::clone)),
        });
        let mut players = self.players.borrow_mut();
        match players.iter_mut().find(|(known, _)| known == name) {
            Some((_, former)) => *former = player,
            None => players.push((name.into(), player)),
        }
        Ok(())
    }

    async fn restart(&self, saves_first: bool) -> Outcome {
        let mut online = self.players.borrow().clone();
        online.retain(|(_, player)| player.has_joined && player.is_online());
        if saves_first {
            for (_, player) in &online {
                player.leave().await;
            }
            self.sleep(TELL_MS).await;
        }
        self.harness()?.crash();
        for (name, _) in &online {
            self.connect(name, true).await?;
        }
        Ok(())
    }

    fn skip_to(&self, at_ms: i64) -> Outcome {
        if at_ms < self.now_ms() {
            let cause = "that time has passed, and only a scenario's first step can go back";
            return Err(self.fatal(cause.into()));
        } else if at_ms > LAST_MS {
            return Err(self.fatal("the clock stops at the year 9999".into()));
        }
        self.skipped_ms.set(self.skipped_ms.get() + at_ms - self.now_ms());
        self.harness()?.pretend.clock.advance_to(at_ms);
        Ok(())
    }

    /// Waits for a fact to hold. A denied fact must instead be false all through the wait.
    async fn expect(&self, fact: &Fact, is_denied: bool, within: Duration) -> Outcome {
        let end_ms = self.now_ms() + within.as_millis() as i64;
        loop {
            let ((holds, found), left_ms) = (self.look(fact)?, end_ms - self.now_ms());
            match (holds, is_denied) {
                (true, false) => return Ok(()),
                (false, true) if left_ms <= 0 => return Ok(()),
                (false, false) if left_ms <= 0 => return Err(self.fail(found)),
                (true, true) => return Err(self.fail(found)),
                (false, _) => self.sleep(left_ms.min(LOOK_EVERY_MS)).await,
            }
        }
    }

    fn look(&self, fact: &Fact) -> Outcome<Finding> {
        let (name, check, needs_connection) = match fact {
            Fact::Player { name, check, needs_connection } => (name, check, *needs_connection),
            Fact::Npc { kinds, check } => {
                return Ok(check(&lock(&self.harness()?.pretend.driver).npc_log, kinds));
            }
        };
        let player = self.player(name)?;
        if !player.is_online() {
            let cause = player.client.look(|view| view.closed.clone());
            let cause = format!("{name} is offline: {}", cause.as_deref().unwrap_or("they left"));
            return if needs_connection { Err(self.fail(cause)) } else { Ok((false, cause)) };
        }
        let driver = self.harness.map(|harness| lock(&harness.pretend.driver));
        let (result, before) = (player.result.borrow(), player.before.as_ref());
        Ok(player.client.look(|view| {
            let found = driver.as_ref().and_then(|driver| driver.find_character(&view.name));
            let character = found.map(|(_, character)| character);
            check(&Sight { view, result: &result, before, character })
        }))
    }
}

impl Player {
    fn is_online(&self) -> bool {
        !self.has_left.get() && self.client.look(View::is_connected)
    }

    async fn leave(&self) {
        self.bot.lock().await.take();
        self.has_left.set(true);
    }
}
