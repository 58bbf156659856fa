//! The task that owns one map. It waits for letters and ticks, and [`MapRunner`] decides the rest.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::pin::pin;
use std::sync::Arc;
use std::sync::atomic::Ordering;
use std::time::{Duration, Instant};

use tokio::sync::{mpsc, watch};
use tokio::task::yield_now;
use tokio::time::sleep_until;

use super::Shared;
use super::map_runner::{MAX_PANICS, MapRunner, Message};
use super::peer::Mailbox;
use super::slow_steps::Part;
use crate::World;
use crate::lock::lock;
use crate::recording::Tap;
use crate::records::Answer;
use crate::sim::{Input, MapSim};

/// A token that is dropped once the map has handled a message. The sender can count its tokens or
/// wait for the drop.
type Receipt = Arc<dyn Send + Sync>;

/// A closure that reads a map between two steps. Its last argument is the time.
type Look = Box<dyn FnOnce(&MapSim, &mut Tap, i64) + Send>;

pub(super) enum Letter {
    Message(Message<Mailbox>, Option<Receipt>),
    Look(Look),
}

impl From<Input> for Letter {
    fn from(input: Input) -> Self {
        Self::Message(Message::Input { input, reply_to: None }, None)
    }
}

/// A map's letters, and the worlds that reloads publish.
///
/// A map takes a new world just before its next letter, so the reloader can go round the maps at
/// leisure, and still no arrival, order or look finds a map behind. Only ticks and players' actions
/// go on in the old world, since those would reload every busy map at once.
pub(super) struct Inbox {
    letters: mpsc::UnboundedReceiver<Letter>,
    worlds: watch::Receiver<World>,
    /// The letter that comes after a reload. It is kept here in case that panics.
    put_off: Option<Letter>,
}

impl Inbox {
    pub fn new(letters: mpsc::UnboundedReceiver<Letter>, worlds: watch::Receiver<World>) -> Self {
        Self { letters, worlds, put_off: None }
    }

    async fn next(&mut self) -> Option<Letter> {
        if self.put_off.is_some() {
            return self.put_off.take();
        }
        let letter = self.letters.recv().await?;
        let is_an_action =
            matches!(letter, Letter::Message(Message::Input { input: Input::Act(..), .. }, _));
        if is_an_action || !self.worlds.has_changed().unwrap_or(false) {
            return Some(letter);
        }
        self.put_off = Some(letter);
        Some(Letter::Message(Message::Reload(self.worlds.borrow_and_update().clone()), None))
    }
}

pub(super) async fn run(shared: Arc<Shared>, mut runner: MapRunner<Mailbox>, mut letters: Inbox) {
    let id = runner.id();
    while let Some(query) = runner.query() {
        let Ok(Answer::Map(saved)) = shared.store.ask(query).await else { return };
        runner.load(saved, shared.seed, shared.recorder.clone(), shared.now_ms());
        play_until_a_panic(&shared, &mut runner, &mut letters).await;
        tracing::error!(
            "map {id} panicked; its players are disconnected, and it reloads from the database"
        );
        shared.metrics.map_panics.inc();
        runner.recover(shared.now_ms(), Mailbox::send);
    }
    tracing::error!(
        "map {id} has panicked {MAX_PANICS} times, and stays closed until the server is restarted"
    );
    while let Some(letter) = letters.next().await {
        if let Letter::Message(message, _) = letter {
            message.turn_away(|mailbox, mail| {
                tracing::warn!("a player could not enter map {id}, which is closed");
                mailbox.send(mail);
            });
        }
    }
}

async fn play_until_a_panic(shared: &Shared, runner: &mut MapRunner<Mailbox>, letters: &mut Inbox) {
    let mut timer = pin!(sleep_until(shared.clock.instant(0)));
    loop {
        let tick_at = runner.next_tick_ms().map(|at_ms| shared.clock.instant(at_ms));
        if let Some(tick_at) = tick_at.filter(|tick_at| *tick_at != timer.deadline()) {
            timer.as_mut().reset(tick_at);
        }
        let letter = tokio::select! {
            biased;
            letter = letters.next() => letter,
            () = &mut timer, if tick_at.is_some() => None,
        };
        let (now_ms, is_on_the_timer) = (shared.now_ms(), letter.is_none());
        let (message, _receipt, look) = match letter {
            Some(Letter::Message(message, receipt)) => (Some(message), receipt, None),
            Some(Letter::Look(look)) => (None, None, Some(look)),
            None => (None, None, None),
        };
        if let Some(sim) = runner.sim_mut() {
            sim.set_witness_delay(shared.witness_delay_ticks.load(Ordering::Relaxed));
        }
        for input in runner.inputs(now_ms, shared.store.health(), message) {
            let (cause, is_a_tick) = (input.name(), matches!(input, Input::Tick));
            let mut started = Instant::now();
            let Ok(effects) = catch_unwind(AssertUnwindSafe(|| runner.step(now_ms, input))) else {
                return;
            };
            let mut took = Duration::ZERO;
            if is_on_the_timer && effects.has_mail() {
                // Many maps tick together. Yielding lets them all run their rules before any of
                // them writes, so that the kernel's code and the rules' code do not keep evicting
                // each other from the cache.
                took = started.elapsed();
                yield_now().await;
                started = Instant::now();
            }
            runner.carry_out(effects, |batch| shared.save_for_map(batch), Mailbox::deliver);
            took += started.elapsed();
            shared.note_step(Part::Map(runner.id()), cause, took);
            if is_a_tick {
                lock(&shared.meter).add(now_ms, took);
                shared.metrics.time_tick(took);
            }
        }
        if let Some(look) = look {
            let started = Instant::now();
            // A look changes nothing in the map, so a panic in it loses only its own answer.
            drop(catch_unwind(AssertUnwindSafe(|| runner.look(|sim, tap| look(sim, tap, now_ms)))));
            shared.note_step(Part::Map(runner.id()), "Look", started.elapsed());
        }
    }
}

#[cfg(test)]
mod tests {
    use futures_util::FutureExt;

    use super::*;
    use crate::sim::{Action, SessionId};
    use crate::testing::kit::TestWorld;

    #[tokio::test]
    async fn a_new_world_comes_once_before_the_next_letter_that_is_not_an_action() {
        let world = TestWorld::new().world();
        let (worlds, (sender, letters)) =
            (watch::Sender::new(world.clone()), mpsc::unbounded_channel());
        let mut inbox = Inbox::new(letters, worlds.subscribe());
        worlds.send_replace(world);
        assert!(inbox.next().now_or_never().is_none(), "a reload alone wakes no map");
        let ann = SessionId(1);
        for input in [Input::Act(ann, Action::Sit), Input::Leave(ann), Input::Leave(ann)] {
            assert!(sender.send(input.into()).is_ok());
        }
        let names = std::iter::from_fn(|| match inbox.next().now_or_never()?? {
            Letter::Message(Message::Input { input, .. }, _) => Some(input.name()),
            _ => Some("Reload"),
        });
        assert_eq!(Vec::from_iter(names), ["Sit", "Reload", "Leave", "Leave"]);
    }
}
