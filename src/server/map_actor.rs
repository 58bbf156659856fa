//! The task that owns one map.

use std::collections::BTreeMap;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::pin::pin;
use std::sync::Arc;
use std::time::Instant;

use tokio::sync::{mpsc, oneshot};
use tokio::task::yield_now;
use tokio::time::sleep_until;

use super::Shared;
use super::line::Mailbox;
use crate::World;
use crate::content::map::Map;
use crate::lock::lock;
use crate::recording::{Feed, Tap};
use crate::records::{Answer, Query};
use crate::sim::{Effects, Input, Mail, MapSim, SessionId};

/// A map that panics this often within [`PANIC_MEMORY_MS`] stays closed.
const MAX_PANICS: usize = 3;
const PANIC_MEMORY_MS: i64 = 600_000;

pub(super) enum Letter {
    Input {
        input: Input,
        /// Comes with an arrival.
        reply_to: Option<Mailbox>,
        /// Lets the sender count its letters that are still unread.
        _counted: Option<Arc<()>>,
    },
    Watch(oneshot::Sender<Feed>),
    Look(Box<dyn FnOnce(&MapSim) + Send>),
    Reload {
        world: World,
        /// Dropped once the map has it.
        _done: mpsc::Sender<()>,
    },
}

pub(super) struct MapActor {
    shared: Arc<Shared>,
    world: World,
    map: Arc<Map>,
    mailbox: mpsc::UnboundedReceiver<Letter>,
    occupants: BTreeMap<SessionId, Mailbox>,
}

impl MapActor {
    pub fn new(
        shared: Arc<Shared>,
        world: World,
        map: Arc<Map>,
        mailbox: mpsc::UnboundedReceiver<Letter>,
    ) -> Self {
        Self { shared, world, map, mailbox, occupants: BTreeMap::new() }
    }

    pub async fn run(mut self) {
        let (id, mut panics_ms) = (self.map.id, Vec::new());
        while panics_ms.len() < MAX_PANICS {
            // The store answers in order, so this reads all that the map has ever saved.
            let Ok(Answer::Map(saved)) = self.shared.store.ask(Query::Map { id }).await else {
                return;
            };
            let Shared { seed, clock, .. } = &*self.shared;
            self.play(MapSim::new(
                self.world.content.clone(),
                self.map.clone(),
                saved,
                *seed,
                clock.now_ms(),
            ))
            .await;

            tracing::error!(
                "map {id} panicked; its players are disconnected, and it reloads from the database"
            );
            self.shared.metrics.map_panics.inc();
            for mailbox in std::mem::take(&mut self.occupants).into_values() {
                mailbox.send(Mail::Lost);
            }
            let now_ms = self.shared.clock.now_ms();
            panics_ms.retain(|at_ms| now_ms - at_ms < PANIC_MEMORY_MS);
            panics_ms.push(now_ms);
        }
        tracing::error!(
            "map {id} has panicked {MAX_PANICS} times, and stays closed until the server is restarted"
        );
        while let Some(letter) = self.mailbox.recv().await {
            if let Letter::Input { reply_to: Some(mailbox), .. } = letter {
                tracing::warn!("a player could not enter map {id}, which is closed");
                mailbox.send(Mail::Lost);
            }
        }
    }

    /// Returns only after a panic.
    async fn play(&mut self, mut sim: MapSim) -> Option<()> {
        let shared = self.shared.clone();
        let mut tap = Tap::new(&self.world, shared.recorder.clone());
        let mut timer = pin!(sleep_until(shared.clock.instant(0)));
        loop {
            let tick_at = sim.next_tick_ms().map(|at_ms| shared.clock.instant(at_ms));
            if let Some(tick_at) = tick_at.filter(|tick_at| *tick_at != timer.deadline()) {
                timer.as_mut().reset(tick_at);
            }
            let letter = tokio::select! {
                biased;
                letter = self.mailbox.recv() => letter,
                () = &mut timer, if tick_at.is_some() => None,
            };
            // Before any step, since one that panics must not lose these.
            match &letter {
                Some(Letter::Input {
                    input: Input::Arrive(session, ..),
                    reply_to: Some(mailbox),
                    ..
                }) => {
                    self.occupants.insert(*session, mailbox.clone());
                }
                Some(Letter::Reload { world, .. }) => {
                    self.map = world.content.maps.get(&self.map.id).unwrap_or(&self.map).clone();
                    self.world = world.clone();
                }
                _ => {}
            }
            let now_ms = shared.clock.now_ms();
            for input in sim.due(now_ms, shared.store.health()) {
                let (started, is_tick) = (Instant::now(), matches!(input, Input::Tick));
                let effects = guarded(|| tap.handle(&mut sim, now_ms, input))?;
                let thought = started.elapsed();
                if letter.is_none() && effects.has_mail() {
                    // Many maps tick together. If they all think and then all write, the kernel's
                    // code and the rules' do not keep pushing each other out of the cache.
                    yield_now().await;
                }
                let started = Instant::now();
                self.carry_out(effects);
                if is_tick {
                    let took = thought + started.elapsed();
                    lock(&shared.meter).add(now_ms, took);
                    shared.metrics.time_tick(took);
                }
            }
            match letter {
                Some(Letter::Input { input, .. }) => {
                    self.carry_out(guarded(|| tap.handle(&mut sim, now_ms, input))?)
                }
                Some(Letter::Watch(viewer)) => drop(viewer.send(tap.watch(&sim, now_ms))),
                Some(Letter::Look(look)) => drop(catch_unwind(AssertUnwindSafe(|| look(&sim)))),
                Some(Letter::Reload { world, _done }) => {
                    self.carry_out(guarded(|| tap.reload(&mut sim, now_ms, &world))?)
                }
                None => {}
            }
        }
    }

    fn carry_out(&mut self, effects: Effects) {
        let deliver = |session, mail: Mail| {
            let is_last = matches!(mail, Mail::Departed(..));
            if let Some(mailbox) = self.occupants.get(&session) {
                mailbox.deliver(mail);
            }
            if is_last {
                self.occupants.remove(&session);
            }
        };
        effects.carry_out(|batch| self.shared.store.save(batch), deliver);
    }
}

/// `None` after a panic, which loses the step's effects along with the map's memory.
fn guarded(step: impl FnOnce() -> Effects) -> Option<Effects> {
    catch_unwind(AssertUnwindSafe(step)).ok()
}
