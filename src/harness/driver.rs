//! Carries out effects in a fixed order, where the real server has tasks and channels.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::links::{Asker, Connection, Queues, Shared};
use super::pretend::Drive;
use crate::bot::SharedClient;
use crate::content::World;
use crate::lock::lock;
use crate::recording::Recorder;
use crate::records::{Answer, Change, MemoryStore};
use crate::server::{MapRunner, Message};
use crate::session::{Event, Outcome};
use crate::sim::hub::Context;
use crate::sim::{MapSim, SessionId};
use crate::store::queue::Job;

pub(super) struct Driver {
    world: World,
    pub shared: Arc<Shared>,
    connections: BTreeMap<SessionId, Connection>,
    /// If the recorder could not start, the first connection is told why.
    recorder: Result<Option<Recorder>, String>,
    maps: BTreeMap<i32, MapRunner<SessionId>>,
    pub store: MemoryStore,
    pub is_stalled: bool,
}

impl Driver {
    pub fn start(world: World, store: MemoryStore, now_ms: i64) -> Self {
        let mut driver = Self {
            shared: Shared::new(&world, &store, 0, now_ms),
            connections: BTreeMap::new(),
            maps: BTreeMap::new(),
            recorder: Recorder::direct(&world),
            world,
            store,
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
                let mut runner = MapRunner::new(world.clone(), map);
                runner.load(saved, seed, recorder.clone().unwrap_or_default(), now_ms);
                runner
            });
        }
    }

    pub fn reload(&mut self, world: &World) {
        let settings = self.world.settings.clone();
        self.world = world.clone();
        self.world.settings = settings;
        *lock(&self.shared.content) = world.content.clone();
        let now_ms = self.shared.queues().now_ms;
        self.open_new_maps(now_ms);
        for map in self.maps.values_mut() {
            step(map, Some(Message::Reload(world.clone())), &mut self.shared.queues());
        }
        self.settle(now_ms);
    }

    pub fn crash(&mut self) {
        self.connections.values_mut().for_each(Connection::close);
        let now_ms = self.shared.queues().now_ms;
        *self = Self::start(self.world.clone(), std::mem::take(&mut self.store), now_ms);
    }

    /// Makes a change as `tilekeep account` would, and lets the hub know as a server would.
    /// Says whether the change could be made.
    pub fn change_from_outside(&mut self, change: Change) -> bool {
        let is_applied = self.store.apply(change).is_ok();
        let mut queues = self.shared.queues();
        let (content, now_ms) = (self.world.content.clone(), queues.now_ms);
        let context = Context { content, now_ms, store: queues.store.health() };
        let (review, effects) = lock(&self.shared.hub).at(context, |hub| {
            let (query, review) = hub.begin_review();
            hub.finish_review(review, self.store.answer(query))
        });
        queues.post(effects);
        is_applied && review.is_ok()
    }

    fn deliver(&mut self, now_ms: i64) -> bool {
        let (messages, events) = self.shared.queues().take_mail();
        let is_busy = !messages.is_empty() || !events.is_empty();
        for (session, event) in events {
            if let Some(connection) = self.connections.get_mut(&session) {
                connection.session.handle(now_ms, event);
            }
        }
        for (map, message) in messages {
            if let Some(map) = self.maps.get_mut(&map) {
                step(map, Some(message), &mut self.shared.queues());
            }
        }
        is_busy
    }

    /// Commits all waiting jobs, with no pacing. During a stall the commit begins but does not end.
    fn commit(&mut self) -> bool {
        let mut queues = self.shared.queues();
        let is_busy = queues.has_unsaved_jobs() && !self.is_stalled;
        while queues.has_unsaved_jobs() {
            if queues.committing.is_empty() {
                let jobs = queues.store.begin_commit();
                queues.begin_commit(jobs);
            }
            if self.is_stalled {
                break;
            }
            let answers = apply(&mut self.store, &queues.committing);
            for (asker, answer) in queues.end_commit(answers) {
                match asker {
                    Asker::Session(session) => {
                        queues.to_sessions.push((session, Event::Done(Outcome::Answer(answer))))
                    }
                    #[cfg(test)]
                    Asker::Map(id) => unreachable!("map {id} is loaded without a query"),
                }
            }
        }
        is_busy
    }

    fn exchange(&mut self, now_ms: i64) -> bool {
        let (mut is_busy, committed) = (false, self.shared.queues().committed);
        self.connections.retain(|_, connection| {
            is_busy |= connection.exchange(now_ms, committed);
            connection.is_open() || !connection.session.is_finished()
        });
        is_busy
    }
}

impl Drive for Driver {
    fn connect(&mut self, client: Arc<SharedClient>) -> Result<(), String> {
        let World { content, settings, .. } = &self.world;
        if content.maps.is_empty() {
            return Err("this world has no maps; add a [[map]]".into());
        }
        self.recorder.as_ref()?;
        let seed = settings.seed.unwrap_or(0);
        let (ids, connection) = Connection::open(&self.shared, client, settings, seed)?;
        self.connections.insert(ids.session, connection);
        Ok(())
    }

    fn next_deadline_ms(&self) -> Option<i64> {
        let sessions =
            self.connections.values().filter_map(|connection| connection.session.deadline_ms());
        sessions.chain(self.maps.values().filter_map(MapRunner::next_tick_ms)).min()
    }

    fn settle(&mut self, now_ms: i64) {
        self.shared.queues().advance_to(now_ms);
        for map in self.maps.values_mut().filter(|map| map.next_tick_ms().is_some()) {
            step(map, None, &mut self.shared.queues());
        }
        while self.deliver(now_ms) | self.commit() | self.exchange(now_ms) {}
    }
}

fn step(map: &mut MapRunner<SessionId>, message: Option<Message<SessionId>>, queues: &mut Queues) {
    for input in map.inputs(queues.now_ms, queues.store.health(), message) {
        let effects = map.step(queues.now_ms, input);
        map.carry_out(
            effects,
            |batch| queues.store.save(batch),
            |session, mail| queues.to_sessions.push((*session, Event::Mail(mail))),
        );
    }
}

/// Applies the jobs of a commit, and returns the answers to its queries.
fn apply(store: &mut MemoryStore, jobs: &[Job<Asker>]) -> Vec<Answer> {
    let mut answers = Vec::new();
    for job in jobs {
        match job {
            Job::Batch(number, batch) => {
                for change in batch {
                    let applied = store.apply(change.clone());
                    assert!(applied.is_ok(), "batch {number} cannot be saved: {change:?}");
                }
            }
            Job::Query(query, _) => answers.push(store.answer(query.clone())),
        }
    }
    answers
}
