//! A map's life: the order of its inputs, who gets its mail, and what a panic does to it.
//!
//! Nothing here waits, so the map's task, the harness and the fault simulator all run it.

use std::collections::BTreeMap;
use std::sync::Arc;

use crate::content::World;
use crate::content::map::Map;
use crate::recording::{Recorder, Tap};
use crate::records::{Batch, BatchNumber, Health, MapRecord, Query};
use crate::sim::{Effects, Input, Mail, MapSim, SessionId};

/// A map that panics this often within [`PANIC_MEMORY_MS`] stays closed.
pub(super) const MAX_PANICS: usize = 3;
const PANIC_MEMORY_MS: i64 = 600_000;

/// What a map is sent. `A` is the address of a session.
pub(crate) enum Message<A> {
    /// An input for the rules. An arrival must have a `reply_to`, which gets the session's mail
    /// from then on.
    Input {
        input: Input,
        reply_to: Option<A>,
    },
    Reload(World),
}

/// Runs one map for a driver.
///
/// To drive it, send its [`query`](Self::query) to the store and [`load`](Self::load) the answer.
/// Then, for each message and whenever a tick is due, [`step`](Self::step) each of the
/// [`inputs`](Self::inputs) and [`carry_out`](Self::carry_out) its effects. If a step panics,
/// [`recover`](Self::recover) and start again.
pub(crate) struct MapRunner<A> {
    world: World,
    map: Arc<Map>,
    /// The map and its tap, or `None` until the map has loaded and after a panic.
    running: Option<(MapSim, Tap)>,
    occupants: BTreeMap<SessionId, A>,
    panics_ms: Vec<i64>,
}

impl<A> MapRunner<A> {
    pub fn new(world: World, map: Arc<Map>) -> Self {
        Self { world, map, running: None, occupants: BTreeMap::new(), panics_ms: Vec::new() }
    }

    pub fn id(&self) -> i32 {
        self.map.id
    }

    /// Returns the query that loads the map, or `None` if the map stays closed.
    /// The store answers in order, so it reads all that the map has ever saved.
    pub fn query(&self) -> Option<Query> {
        (self.panics_ms.len() < MAX_PANICS).then_some(Query::Map { id: self.map.id })
    }

    pub fn load(&mut self, saved: MapRecord, seed: u64, recorder: Option<Recorder>, now_ms: i64) {
        let sim = MapSim::new(self.world.content.clone(), self.map.clone(), saved, seed, now_ms);
        self.running = Some((sim, Tap::new(&self.world, recorder)));
    }

    pub fn sim(&self) -> Option<&MapSim> {
        self.running.as_ref().map(|(sim, _)| sim)
    }

    pub fn sim_mut(&mut self) -> Option<&mut MapSim> {
        self.running.as_mut().map(|(sim, _)| sim)
    }

    /// Lets a reader or a new viewer look at the map between two steps.
    pub fn look(&mut self, look: impl FnOnce(&MapSim, &mut Tap)) {
        if let Some((sim, tap)) = &mut self.running {
            look(sim, tap);
        }
    }

    pub fn next_tick_ms(&self) -> Option<i64> {
        self.sim()?.next_tick_ms()
    }

    /// Returns the inputs to step through now: whatever is due, and then the message.
    /// It notes an arrival or a new world first, since a step that panics must not lose either.
    pub fn inputs(
        &mut self,
        now_ms: i64,
        store: Health,
        message: Option<Message<A>>,
    ) -> impl Iterator<Item = Input> + use<A> {
        let input = message.map(|message| match message {
            Message::Input { input, reply_to } => {
                if let (Input::Arrive(session, ..), Some(address)) = (&input, reply_to) {
                    self.occupants.insert(*session, address);
                }
                input
            }
            Message::Reload(world) => {
                self.map = world.content.maps.get(&self.map.id).unwrap_or(&self.map).clone();
                self.world = world;
                Input::Reload(self.world.content.clone())
            }
        });
        self.sim().map(|sim| sim.due(now_ms, store)).into_iter().flatten().chain(input)
    }

    pub fn step(&mut self, now_ms: i64, input: Input) -> Effects {
        match (&mut self.running, input) {
            (Some((sim, tap)), Input::Reload(_)) => tap.reload(sim, now_ms, &self.world),
            (Some((sim, tap)), input) => tap.handle(sim, now_ms, input),
            (None, _) => Effects::default(),
        }
    }

    /// Queues a step's batch and delivers its mail. A session that has departed gets no more.
    pub fn carry_out(
        &mut self,
        effects: Effects,
        save: impl FnOnce(Batch) -> BatchNumber,
        mut deliver: impl FnMut(&A, Mail),
    ) {
        effects.carry_out(save, |session, mail| {
            let is_last = matches!(mail, Mail::Departed(..));
            if let Some(address) = self.occupants.get(&session) {
                deliver(address, mail);
            }
            if is_last {
                self.occupants.remove(&session);
            }
        });
    }

    /// Drops the map's memory after a panic, and tells each of its sessions that it is lost.
    pub fn recover(&mut self, now_ms: i64, mut deliver: impl FnMut(&A, Mail)) {
        self.running = None;
        for address in std::mem::take(&mut self.occupants).values() {
            deliver(address, Mail::Lost);
        }
        self.panics_ms.retain(|at_ms| now_ms - at_ms < PANIC_MEMORY_MS);
        self.panics_ms.push(now_ms);
    }
}

impl<A> Message<A> {
    /// Answers a message to a map that stays closed.
    pub fn turn_away(self, deliver: impl FnOnce(&A, Mail)) {
        if let Self::Input { input: Input::Arrive(..), reply_to: Some(address) } = self {
            deliver(&address, Mail::Lost);
        }
    }
}
