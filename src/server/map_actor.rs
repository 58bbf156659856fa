//! The task that owns one map. It waits for letters and ticks, and [`MapRunner`] decides the rest.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::pin::pin;
use std::sync::Arc;
use std::time::Instant;

use tokio::sync::mpsc;
use tokio::task::yield_now;
use tokio::time::sleep_until;

use super::Shared;
use super::map_runner::{MAX_PANICS, MapRunner, Message};
use super::peer::Mailbox;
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

pub(super) async fn run(
    shared: Arc<Shared>,
    mut runner: MapRunner<Mailbox>,
    mut letters: mpsc::UnboundedReceiver<Letter>,
) {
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
    while let Some(letter) = letters.recv().await {
        if let Letter::Message(message, _) = letter {
            message.turn_away(|mailbox, mail| {
                tracing::warn!("a player could not enter map {id}, which is closed");
                mailbox.send(mail);
            });
        }
    }
}

async fn play_until_a_panic(
    shared: &Shared,
    runner: &mut MapRunner<Mailbox>,
    letters: &mut mpsc::UnboundedReceiver<Letter>,
) {
    let mut timer = pin!(sleep_until(shared.clock.instant(0)));
    loop {
        let tick_at = runner.next_tick_ms().map(|at_ms| shared.clock.instant(at_ms));
        if let Some(tick_at) = tick_at.filter(|tick_at| *tick_at != timer.deadline()) {
            timer.as_mut().reset(tick_at);
        }
        let letter = tokio::select! {
            biased;
            letter = letters.recv() => letter,
            () = &mut timer, if tick_at.is_some() => None,
        };
        let (now_ms, is_on_the_timer) = (shared.now_ms(), letter.is_none());
        let (message, _receipt, look) = match letter {
            Some(Letter::Message(message, receipt)) => (Some(message), receipt, None),
            Some(Letter::Look(look)) => (None, None, Some(look)),
            None => (None, None, None),
        };
        for input in runner.inputs(now_ms, shared.store.health(), message) {
            let tick_started = matches!(input, Input::Tick).then(Instant::now);
            let Ok(effects) = catch_unwind(AssertUnwindSafe(|| runner.step(now_ms, input))) else {
                return;
            };
            let rules_took = tick_started.map(|started| started.elapsed());
            if is_on_the_timer && effects.has_mail() {
                // Many maps tick together. Yielding lets them all run their rules before any of
                // them writes, so that the kernel's code and the rules' code do not keep evicting
                // each other from the cache.
                yield_now().await;
            }
            let timing = rules_took.map(|took| (took, Instant::now()));
            runner.carry_out(effects, |batch| shared.save_for_map(batch), Mailbox::deliver);
            if let Some((rules_took, writes_started)) = timing {
                let took = rules_took + writes_started.elapsed();
                lock(&shared.meter).add(now_ms, took);
                shared.metrics.time_tick(took);
            }
        }
        if let Some(look) = look {
            // A look changes nothing in the map, so a panic in it loses only its own answer.
            drop(catch_unwind(AssertUnwindSafe(|| runner.look(|sim, tap| look(sim, tap, now_ms)))));
        }
    }
}
