//! Carries out effects in a fixed order, where the real server has tasks and channels.

use std::collections::BTreeMap;
use std::sync::Arc;

use eolib::protocol::net::server::TalkServerServerPacket;

use super::links::{Asker, Connection, Shared};
use super::pretend::Drive;
use crate::bot::SharedClient;
use crate::content::World;
use crate::content::map::Map;
use crate::lock::lock;
use crate::protocol::{REFUSED, Raw};
use crate::recording::Recorder;
use crate::records::{Answer, Change, MemoryStore};
use crate::server::{MapRunner, Message};
use crate::session::{Event, Outcome};
use crate::sim::hub::Context;
use crate::sim::replay::NpcLog;
use crate::sim::{AdminAction, Character, HubRequest, Mail, MapSim, Order, SessionId};
use crate::store::queue::Job;

/// The author of the commands that set a scenario up. No connection has this id.
const OUTSIDER: SessionId = SessionId(0);

pub(super) struct Driver {
    world: World,
    pub shared: Arc<Shared>,
    connections: BTreeMap<SessionId, Connection>,
    /// If the recorder could not start, the first connection is told why.
    recorder: Result<Option<Recorder>, String>,
    /// A map is opened when it gets its first message, so that the others cost nothing.
    maps: BTreeMap<i32, MapRunner<SessionId>>,
    /// When the maps that are not open yet would have been loaded by a server.
    loaded_ms: i64,
    pub npc_log: NpcLog,
    /// What a map last answered to a command from [`OUTSIDER`].
    answer: Vec<Raw>,
    pub store: MemoryStore,
    pub is_stalled: bool,
}

impl Driver {
    pub fn start(world: World, store: MemoryStore, now_ms: i64) -> Self {
        Self {
            shared: Shared::new(&world, &store, 0, now_ms),
            connections: BTreeMap::new(),
            maps: BTreeMap::new(),
            loaded_ms: now_ms,
            npc_log: NpcLog::default(),
            answer: Vec::new(),
            recorder: Recorder::direct(&world),
            world,
            store,
            is_stalled: false,
        }
    }

    fn open(&mut self, map: Arc<Map>) {
        let Self { world, store, recorder, maps, loaded_ms, .. } = self;
        maps.entry(map.id).or_insert_with(|| {
            let saved = store.maps.get(&map.id).cloned().unwrap_or_default();
            let seed = world.settings.seed.unwrap_or(0);
            let mut runner = MapRunner::new(world.clone(), map);
            runner.load(saved, seed, recorder.clone().unwrap_or_default(), *loaded_ms);
            runner
        });
    }

    fn open_every_map(&mut self) {
        MapSim::maps_of(&self.world.content.clone()).for_each(|map| self.open(map));
    }

    pub fn reload(&mut self, world: &World) {
        // A map that nobody has visited must live through the reload too, as it does on a server.
        self.open_every_map();
        let settings = self.world.settings.clone();
        self.world = world.clone();
        self.world.settings = settings;
        *lock(&self.shared.content) = world.content.clone();
        let now_ms = self.shared.queues().now_ms;
        self.loaded_ms = now_ms;
        self.open_every_map();
        for map in self.maps.values_mut() {
            let reload = Some(Message::Reload(world.clone()));
            step(map, reload, &self.shared, &mut self.npc_log);
        }
        self.settle(now_ms);
    }

    pub fn crash(&mut self) {
        self.connections.values_mut().for_each(Connection::close);
        let now_ms = self.shared.queues().now_ms;
        let started = Self::start(self.world.clone(), std::mem::take(&mut self.store), now_ms);
        *self = Self { npc_log: std::mem::take(&mut self.npc_log), ..started };
    }

    /// Returns a map, if somebody has been on it.
    pub fn map(&self, id: i32) -> Option<&MapSim> {
        self.maps.get(&id)?.sim()
    }

    /// Finds a character who is in the game, by its name in lower case.
    pub fn find_character(&self, name: &str) -> Option<(SessionId, &Character)> {
        self.maps.values().find_map(|map| map.sim()?.find_character(name))
    }

    /// Has a character's map carry out an admin's action, with no admin in the game.
    pub fn command(&mut self, character: &str, action: AdminAction) -> Result<(), String> {
        let (session, _) =
            self.find_character(character).ok_or(format!("{character} is not in the game"))?;
        let order = Mail::Order(Order::Command { author: Some(OUTSIDER), action }.into());
        self.shared.queues().to_sessions.push((session, Event::Mail(order)));
        let now_ms = self.shared.queues().now_ms;
        self.settle(now_ms);
        let answer = self.answer.drain(..).find_map(|raw| raw.read::<TalkServerServerPacket>());
        let line = answer.ok_or(format!("the map of {character} did not answer"))?.message;
        line.strip_prefix(REFUSED).map_or(Ok(()), |cause| Err(cause.into()))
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
            if let Event::Mail(Mail::Hub(HubRequest::Relay { to: OUTSIDER, packets })) = event {
                self.answer = packets;
            } else if let Some(connection) = self.connections.get_mut(&session) {
                connection.session.handle(now_ms, event);
            }
        }
        for (id, message) in messages {
            if !self.maps.contains_key(&id) {
                let found = MapSim::maps_of(&self.world.content).find(|map| map.id == id);
                found.into_iter().for_each(|map| self.open(map));
            }
            if let Some(map) = self.maps.get_mut(&id) {
                step(map, Some(message), &self.shared, &mut self.npc_log);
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
            step(map, None, &self.shared, &mut self.npc_log);
        }
        while self.deliver(now_ms) | self.commit() | self.exchange(now_ms) {}
    }
}

fn step(
    map: &mut MapRunner<SessionId>,
    message: Option<Message<SessionId>>,
    shared: &Shared,
    npc_log: &mut NpcLog,
) {
    let mut queues = shared.queues();
    for input in map.inputs(queues.now_ms, queues.store.health(), message) {
        map.sim_mut().into_iter().for_each(NpcLog::begin_step);
        let effects = map.step(queues.now_ms, input);
        queues.quest_trace.iter_mut().for_each(|trace| trace.extend(&effects.quest_trace));
        map.sim_mut().into_iter().for_each(|sim| npc_log.end_step(sim));
        let mut sent = Vec::new();
        map.carry_out(
            effects,
            |batch| queues.save_for_map(&shared.hub, batch),
            |session, mail| sent.push((*session, Event::Mail(mail))),
        );
        queues.to_sessions.append(&mut sent);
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
    debug_assert_eq!(store.audit(), [], "the ledger does not explain what is held");
    answers
}
