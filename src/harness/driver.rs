//! Carries out effects in a fixed order, where the real server has tasks and channels.

use std::collections::BTreeMap;
use std::sync::{Arc, Mutex};

use super::links::{Connection, PretendLinks, Queues, StoreJob};
use super::pretend::Drive;
use super::store::MemoryStore;
use crate::World;
use crate::bot::SharedClient;
use crate::content::Content;
use crate::lock::lock;
use crate::recording::{Recorder, Tap};
use crate::records::{BatchNumber, Change};
use crate::session::{Event, Outcome, Session};
use crate::sim::hub::{Hub, Moment};
use crate::sim::{Input, MapSim, SessionId};

pub(super) struct Driver {
    world: World,
    /// As of the last reload.
    content: Arc<Mutex<Arc<Content>>>,
    hub: Arc<Mutex<Hub>>,
    queues: Arc<Mutex<Queues>>,
    connections: BTreeMap<SessionId, Connection>,
    /// If it could not start, the first connection is told why.
    recorder: Result<Option<Recorder>, String>,
    maps: BTreeMap<i32, (MapSim, Tap)>,
    pub store: MemoryStore,
    committed: BatchNumber,
    is_stalled: bool,
}

impl Driver {
    pub fn new(world: World, now_ms: i64) -> Self {
        Self::start(world, MemoryStore::default(), now_ms)
    }

    fn start(world: World, store: MemoryStore, now_ms: i64) -> Self {
        let mut driver = Self {
            content: Arc::new(Mutex::new(world.content.clone())),
            hub: Arc::new(Mutex::new(Hub::new(&world, store.society.clone(), now_ms))),
            queues: Arc::new(Mutex::new(Queues { now_ms, ..Queues::default() })),
            connections: BTreeMap::new(),
            maps: BTreeMap::new(),
            recorder: Recorder::direct(&world),
            world,
            store,
            committed: 0,
            is_stalled: false,
        };
        driver.open_new_maps(now_ms);
        driver
    }

    fn open_new_maps(&mut self, now_ms: i64) {
        let Self { world, store, recorder, maps, .. } = self;
        for map in MapSim::maps_of(&world.content) {
            maps.entry(map.id).or_insert_with(|| {
                let saved = store.maps.get(&map.id).cloned().unwrap_or_default();
                let seed = world.settings.seed.unwrap_or(0);
                let tap = Tap::new(world, recorder.clone().unwrap_or_default());
                (MapSim::new(world.content.clone(), map, saved, seed, now_ms), tap)
            });
        }
    }

    pub fn reload(&mut self, world: &World) {
        let settings = self.world.settings.clone();
        self.world = world.clone();
        self.world.settings = settings;
        *lock(&self.content) = world.content.clone();
        let now_ms = lock(&self.queues).now_ms;
        self.open_new_maps(now_ms);
        for (map, tap) in self.maps.values_mut() {
            lock(&self.queues).carry_out(tap.reload(map, now_ms, world));
        }
        self.settle(now_ms);
    }

    pub fn crash(&mut self) {
        self.connections
            .values()
            .filter_map(|connection| connection.line.as_ref())
            .for_each(|line| line.close(None));
        let now_ms = lock(&self.queues).now_ms;
        *self = Self::start(self.world.clone(), std::mem::take(&mut self.store), now_ms);
    }

    /// As if the hub had just posted it.
    #[cfg(test)]
    pub fn post(&self, session: SessionId, mail: crate::sim::Mail) {
        lock(&self.queues).to_sessions.push_back((session, Event::Mail(mail)));
    }

    /// Makes a change as `tilekeep account` would, and lets the hub know as a server would.
    pub fn change_from_outside(&mut self, change: Change) -> bool {
        let is_applied = self.store.apply(change).is_some();
        let mut queues = lock(&self.queues);
        let (content, now_ms) = (self.world.content.clone(), queues.now_ms);
        let moment = Moment { content, now_ms, store: queues.health() };
        let (review, effects) = lock(&self.hub).at(moment, |hub| {
            let (query, review) = hub.begin_review();
            hub.finish_review(review, self.store.answer(query))
        });
        queues.carry_out(effects);
        is_applied && review.is_ok()
    }

    #[cfg(test)]
    pub fn queue(&self, batch: crate::records::Batch) {
        lock(&self.queues).save(batch);
    }

    pub fn stall_store(&mut self, stalled: bool) {
        self.is_stalled = stalled;
    }

    fn deliver(&mut self, now_ms: i64) -> bool {
        let (inputs, events) = {
            let mut queues = lock(&self.queues);
            (std::mem::take(&mut queues.to_maps), std::mem::take(&mut queues.to_sessions))
        };
        let is_busy = !inputs.is_empty() || !events.is_empty();
        for (session, event) in events {
            if let Some(connection) = self.connections.get_mut(&session) {
                connection.session.handle(now_ms, event);
            }
        }
        for (map, input) in inputs {
            if let Some(map) = self.maps.get_mut(&map) {
                step(map, Some(input), &self.queues);
            }
        }
        is_busy
    }

    fn commit(&mut self) -> bool {
        let mut queues = lock(&self.queues);
        let is_busy = !self.is_stalled && !queues.to_store.is_empty();
        while is_busy && let Some((_, job)) = queues.to_store.pop_front() {
            match job {
                StoreJob::Batch(number, batch) => {
                    for change in batch {
                        let applied = self.store.apply(change.clone());
                        assert!(applied.is_some(), "batch {number} cannot be saved: {change:?}");
                    }
                    self.committed = number;
                }
                StoreJob::Query(session, query) => queues
                    .to_sessions
                    .push_back((session, Event::Done(Outcome::Answer(self.store.answer(query))))),
            }
        }
        is_busy
    }

    fn exchange(&mut self, now_ms: i64) -> bool {
        let mut is_busy = false;
        self.connections.retain(|_, connection| {
            is_busy |= connection.exchange(now_ms, self.committed);
            connection.line.is_some() || !connection.session.is_finished()
        });
        is_busy
    }
}

impl Drive for Driver {
    fn connect(&mut self, line: Arc<SharedClient>) -> Result<(), String> {
        let World { content, settings, .. } = &self.world;
        if content.maps.is_empty() {
            return Err("this world has no maps; add a [[map]]".into());
        }
        self.recorder.as_ref()?;
        let seat = lock(&self.hub)
            .connect(None)
            .map_err(|refusal| format!("the connection was refused: {refusal}"))?;
        let links = PretendLinks {
            session: seat.session,
            hub: self.hub.clone(),
            content: self.content.clone(),
            queues: self.queues.clone(),
        };
        let session = Session::new(
            links,
            seat,
            settings,
            settings.seed.unwrap_or(0),
            lock(&self.queues).now_ms,
        );
        self.connections.insert(seat.session, Connection { session, line: Some(line) });
        Ok(())
    }

    fn next_deadline_ms(&self) -> Option<i64> {
        let sessions =
            self.connections.values().filter_map(|connection| connection.session.deadline_ms());
        sessions.chain(self.maps.values().filter_map(|(map, _)| map.next_tick_ms())).min()
    }

    fn settle(&mut self, now_ms: i64) {
        lock(&self.queues).now_ms = now_ms;
        for map in self.maps.values_mut().filter(|(map, _)| map.next_tick_ms().is_some()) {
            step(map, None, &self.queues);
        }
        while self.deliver(now_ms) | self.commit() | self.exchange(now_ms) {}
    }
}

fn step((map, tap): &mut (MapSim, Tap), input: Option<Input>, queues: &Mutex<Queues>) {
    let mut queues = lock(queues);
    let now_ms = queues.now_ms;
    for input in map.due(now_ms, queues.health()).chain(input) {
        queues.carry_out(tap.handle(map, now_ms, input));
    }
}
