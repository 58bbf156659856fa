//! A running server's tasks and mailboxes, which is all that a crash loses.

use std::collections::{BTreeMap, VecDeque};
use std::sync::{Arc, Mutex};

use super::audit::Witness;
use super::map_actor::MapActor;
use super::writer::{Disk, Writer};
use crate::World;
use crate::content::Content;
use crate::harness::links::{Connection, Queues};
use crate::lock::lock;
use crate::session::Event;
use crate::sim::hub::Hub;
use crate::sim::{Input, Mail, MapSim, SessionId};

#[derive(Clone, Copy)]
pub(super) enum Task {
    Session(SessionId),
    Map(i32),
    Writer,
}

pub(super) struct Caller {
    pub connection: Connection,
    pub mailbox: VecDeque<Event>,
    pub witness: Witness,
    pub busy_until_ms: i64,
    /// It found nothing to do, and need not be tried again until something changes.
    pub is_idle: bool,
}

pub(super) struct Process {
    pub content: Arc<Mutex<Arc<Content>>>,
    pub hub: Arc<Mutex<Hub>>,
    pub queues: Arc<Mutex<Queues>>,
    pub callers: BTreeMap<SessionId, Caller>,
    pub maps: BTreeMap<i32, MapActor>,
    pub writer: Writer,
}

impl Process {
    pub fn start(world: &World, disk: &Disk, now_ms: i64) -> Self {
        let queues = Queues { now_ms, last_batch: disk.last_batch, ..Queues::default() };
        let mut process = Self {
            content: Arc::new(Mutex::new(world.content.clone())),
            hub: Arc::new(Mutex::new(Hub::new(world, disk.store.society.clone(), now_ms))),
            queues: Arc::new(Mutex::new(queues)),
            callers: BTreeMap::new(),
            maps: BTreeMap::new(),
            writer: Writer::default(),
        };
        process.open_new_maps(&world.content);
        process
    }

    pub fn open_new_maps(&mut self, content: &Arc<Content>) {
        for map in MapSim::maps_of(content) {
            let queues = &mut lock(&self.queues);
            self.maps.entry(map.id).or_insert_with(|| MapActor::new(content.clone(), map, queues));
        }
    }

    pub fn post(&mut self, session: SessionId, event: Event) {
        if let Some(caller) = self.callers.get_mut(&session) {
            caller.mailbox.push_back(event);
            caller.is_idle = false;
        }
    }

    pub fn rouse_sessions(&mut self) {
        self.callers.values_mut().for_each(|caller| caller.is_idle = false);
    }

    /// Those that may have something to do, and are not being kept waiting.
    pub fn ready_tasks(&self, now_ms: i64) -> Vec<Task> {
        let mut tasks = Vec::new();
        for (session, caller) in &self.callers {
            if !caller.is_idle && caller.busy_until_ms <= now_ms {
                tasks.push(Task::Session(*session));
            }
        }
        for (id, actor) in &self.maps {
            let is_due = actor.next_tick_ms().is_some_and(|at_ms| at_ms <= now_ms);
            if (is_due || !actor.mailbox.is_empty()) && actor.busy_until_ms <= now_ms {
                tasks.push(Task::Map(*id));
            }
        }
        if self.writer.busy_until_ms <= now_ms && !lock(&self.queues).to_store.is_empty() {
            tasks.push(Task::Writer);
        }
        tasks
    }

    /// The name of each character that is on a map, or on its way to or from one.
    pub fn characters(&self) -> impl Iterator<Item = &str> {
        let sims = self.maps.values().filter_map(|actor| actor.sim.as_ref());
        let letters = self.maps.values().flat_map(|actor| &actor.mailbox);
        let arriving = letters.filter_map(|input| match input {
            Input::Arrive(_, traveller, _) => Some(traveller),
            _ => None,
        });
        let events = self.callers.values().flat_map(|caller| &caller.mailbox);
        let leaving = events.filter_map(|event| match event {
            Event::Mail(Mail::Departed(traveller, _)) => Some(traveller),
            _ => None,
        });
        let travelling = arriving.chain(leaving).map(|traveller| &*traveller.character.name);
        sims.flat_map(MapSim::occupants).map(|(_, name, _)| name).chain(travelling)
    }
}
