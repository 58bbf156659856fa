//! A running server's tasks and mailboxes, which is all that a crash loses.

use std::collections::{BTreeMap, VecDeque};
use std::sync::Arc;

use super::audit::Witness;
use super::database::{Disk, WriterTask};
use super::map_task::MapTask;
use crate::content::World;
use crate::harness::links::{Connection, Shared};
use crate::server::{MapRunner, Message};
use crate::session::Event;
use crate::sim::{Input, Mail, MapSim, SessionId};

#[derive(Clone, Copy)]
pub(super) enum Task {
    Session(SessionId),
    Map(i32),
    Writer,
}

pub(super) struct SessionTask {
    pub connection: Connection,
    pub mailbox: VecDeque<Event>,
    pub witness: Witness,
    pub busy_until_ms: i64,
    /// The session found nothing to do, and need not be tried again until something changes.
    pub is_idle: bool,
}

pub(super) struct Process {
    pub shared: Arc<Shared>,
    pub sessions: BTreeMap<SessionId, SessionTask>,
    pub maps: BTreeMap<i32, MapTask>,
    pub writer: WriterTask,
}

impl Process {
    pub fn start(world: &World, disk: &Disk, now_ms: i64) -> Self {
        let mut process = Self {
            shared: Shared::new(world, &disk.store, disk.last_batch, now_ms),
            sessions: BTreeMap::new(),
            maps: BTreeMap::new(),
            writer: WriterTask::default(),
        };
        process.open_new_maps(world);
        process
    }

    pub fn open_new_maps(&mut self, world: &World) {
        for map in MapSim::maps_of(&world.content) {
            self.maps.entry(map.id).or_insert_with(|| {
                MapTask::new(MapRunner::new(world.clone(), map), &mut self.shared.queues())
            });
        }
    }

    pub fn post(&mut self, session: SessionId, event: Event) {
        if let Some(task) = self.sessions.get_mut(&session) {
            task.mailbox.push_back(event);
            task.is_idle = false;
        }
    }

    pub fn wake_sessions(&mut self) {
        self.sessions.values_mut().for_each(|task| task.is_idle = false);
    }

    /// Returns the tasks that may have something to do, and are not being kept waiting.
    pub fn ready_tasks(&self, now_ms: i64) -> Vec<Task> {
        let mut tasks = Vec::new();
        for (session, task) in &self.sessions {
            if !task.is_idle && task.busy_until_ms <= now_ms {
                tasks.push(Task::Session(*session));
            }
        }
        for (id, task) in &self.maps {
            if task.has_work(now_ms) && task.busy_until_ms <= now_ms {
                tasks.push(Task::Map(*id));
            }
        }
        if self.writer.busy_until_ms <= now_ms && self.shared.queues().has_unsaved_jobs() {
            tasks.push(Task::Writer);
        }
        tasks
    }

    /// Returns the name of each character that is on a map, or on its way to or from one.
    pub fn characters(&self) -> impl Iterator<Item = &str> {
        let sims = self.maps.values().filter_map(|task| task.runner.sim());
        let messages = self.maps.values().flat_map(|task| &task.mailbox);
        let arriving = messages.filter_map(|message| match message {
            Message::Input { input: Input::Arrive(_, traveller, _), .. } => Some(traveller),
            _ => None,
        });
        let events = self.sessions.values().flat_map(|task| &task.mailbox);
        let leaving = events.filter_map(|event| match event {
            Event::Mail(Mail::Departed(traveller, _)) => Some(traveller),
            _ => None,
        });
        let travelling = arriving.chain(leaving).map(|traveller| &*traveller.character.name);
        sims.flat_map(MapSim::occupants).map(|(_, name, _)| name).chain(travelling)
    }
}
