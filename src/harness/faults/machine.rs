//! A server whose tasks take one small step at a time, in a random order, with faults between.

use std::collections::VecDeque;
use std::sync::Arc;

use rand::RngExt;

use super::Bug;
use super::audit::{Auditor, Witness};
use super::database::{Disk, Written};
use super::injector::{Fault, Injector};
use super::process::{Process, SessionTask, Task};
use super::world::EDITIONS;
use crate::bot::SharedClient;
use crate::harness::links::{Asker, Connection};
use crate::harness::pretend::Drive;
use crate::lock::lock;
use crate::records::Answer;
use crate::server::Message;
use crate::session::{Event, Outcome};
use crate::sim::{Action, Input, Mail, MapSim, SessionId};

/// How long the host takes to restart a server with a closed map.
const RESTART_MS: i64 = 5000;

pub(super) struct Machine {
    pub injector: Injector,
    pub disk: Disk,
    auditor: Auditor,
    process: Process,
    edition: usize,
    now_ms: i64,
}

impl Machine {
    pub fn new(injector: Injector, now_ms: i64) -> Self {
        let disk = Disk::default();
        let process = Process::start(&EDITIONS[0], &disk, now_ms);
        Self { injector, disk, auditor: Auditor::default(), process, edition: 0, now_ms }
    }

    pub fn stop_faults(&mut self) {
        self.injector.stop_faults();
        if self.restart_due_ms().is_some() {
            self.crash();
        }
    }

    /// Describes a save that is not committed yet, or that its player has not been told of.
    pub fn unfinished_save(&self) -> Option<String> {
        let mut online = self.process.sessions.values().filter(|it| it.connection.is_open());
        let is_behind = self.process.shared.queues().has_unsaved_jobs();
        let untold = online.find_map(|task| self.auditor.untold(&task.witness));
        untold.or(is_behind.then(|| "stuck: the store never caught up".into()))
    }

    /// Describes any session or character that is left after every client has gone.
    pub fn leftover(&self) -> Option<String> {
        let connections = lock(&self.process.shared.hub).connection_count();
        let characters = Vec::from_iter(self.process.characters());
        (connections > 0 || !characters.is_empty()).then(|| {
            format!("stuck: {connections} sessions and {characters:?} outlast their clients")
        })
    }

    fn restart_due_ms(&self) -> Option<i64> {
        Some(self.process.maps.values().filter_map(|task| task.closed_since_ms).min()? + RESTART_MS)
    }

    fn crash(&mut self) {
        self.process.sessions.values_mut().for_each(|task| task.connection.close());
        self.process = Process::start(&EDITIONS[self.edition], &self.disk, self.now_ms);
    }

    /// Swaps the world in the order of `server/reloader.rs`. Each map takes it in its own time.
    fn reload(&mut self) {
        self.edition = 1 - self.edition;
        let world = &EDITIONS[self.edition];
        self.process.open_new_maps(world);
        *lock(&self.process.shared.content) = world.content.clone();
        for task in self.process.maps.values_mut() {
            task.mailbox.push_back(Message::Reload(world.clone()));
        }
    }

    /// Breaks a connection, if it is open and the fault strikes.
    fn maybe_disconnect(&mut self, session: SessionId, fault: Fault, one_in: u32) {
        let Some(task) = self.process.sessions.get_mut(&session) else { return };
        if !task.connection.is_open() || !self.injector.strikes(fault, one_in) {
            return;
        }
        task.connection.close();
        if self.injector.bug == Some(Bug::HangUpFreesTheAccount) {
            lock(&self.process.shared.hub).disconnect(session);
            self.process.sessions.remove(&session);
            return;
        }
        task.connection.session.handle(self.now_ms, Event::Close("the connection broke".into()));
        self.process.wake_sessions();
        self.route();
    }

    /// Passes on what a session has sent.
    fn route(&mut self) {
        let (messages, events) = self.process.shared.queues().take_mail();
        for (session, event) in events {
            // The hub cannot reach a session whose socket is gone.
            if self.process.sessions.get(&session).is_some_and(|it| it.connection.is_open()) {
                self.process.post(session, event);
            }
        }
        for (map, message) in messages {
            let is_an_arrival = matches!(message, Message::Input { input: Input::Arrive(..), .. });
            self.process.maps.get_mut(&map).unwrap().mailbox.push_back(message);
            if is_an_arrival {
                Auditor::check_nobody_is_twice(self.process.characters());
            }
        }
    }

    /// Runs one step of a task, and says whether it had anything to do.
    fn step(&mut self, task: Task) -> bool {
        match task {
            Task::Session(session) => self.step_session(session),
            Task::Map(id) => {
                self.step_map(id);
                true
            }
            Task::Writer => self.step_writer(),
        }
    }

    fn step_session(&mut self, session: SessionId) -> bool {
        let task = self.process.sessions.get_mut(&session).unwrap();
        let (connection, event) = (&mut task.connection, task.mailbox.pop_front());
        let is_warping = matches!(event, Some(Event::Mail(Mail::Warp(_) | Mail::Departed(..))));
        match event {
            Some(Event::Mail(Mail::Hold(_)))
                if self.injector.bug == Some(Bug::ReplyBeforeCommit) => {}
            Some(event) => connection.session.handle(self.now_ms, event),
            None => {
                let committed = self.process.shared.queues().committed;
                task.is_idle = !connection.exchange(self.now_ms, committed);
                if task.is_idle {
                    return false;
                }
            }
        }
        task.busy_until_ms = self.now_ms + self.injector.delay_ms();
        if let Some(client) = &connection.client {
            self.auditor.listen(&mut task.witness, client, &mut self.injector.tally);
        } else if connection.session.is_finished() {
            self.process.sessions.remove(&session);
        }
        self.route();
        match is_warping {
            true => self.maybe_disconnect(session, Fault::DisconnectInWarp, 50),
            false => self.maybe_disconnect(session, Fault::Disconnect, 6000),
        }
        true
    }

    fn step_map(&mut self, id: i32) {
        let task = self.process.maps.get_mut(&id).unwrap();
        let is_trade = matches!(
            task.mailbox.front(),
            Some(Message::Input { input: Input::Act(_, Action::Trade(_)), .. })
        );
        let traders =
            task.runner.sim().filter(|_| is_trade).into_iter().flat_map(MapSim::occupants);
        let traders = Vec::from_iter(traders.filter(|it| it.2).map(|(session, ..)| session));
        let sent = task.step(&self.process.shared, &mut self.injector);
        task.busy_until_ms = self.now_ms + self.injector.delay_ms() / 2;
        // Break these connections before their sessions hear the result of the step.
        for session in traders {
            self.maybe_disconnect(session, Fault::DisconnectInTrade, 80);
        }
        for (session, mail) in sent {
            if let Mail::Warp(_) | Mail::Departed(..) = mail {
                self.maybe_disconnect(session, Fault::DisconnectInWarp, 80);
            }
            self.process.post(session, Event::Mail(mail));
        }
    }

    fn step_writer(&mut self) -> bool {
        let Self { injector, disk, auditor, process, now_ms, .. } = self;
        let written = process.writer.step(&mut process.shared.queues(), disk, injector, auditor);
        match written {
            Written::Nothing => return false,
            Written::Underway => {}
            Written::Crashed => self.crash(),
            Written::Acknowledged(answers) => answers.into_iter().for_each(|answer| match answer {
                (Asker::Session(session), answer) => {
                    process.post(session, Event::Done(Outcome::Answer(answer)))
                }
                (Asker::Map(id), Answer::Map(saved)) => {
                    let task = process.maps.get_mut(&id).unwrap();
                    task.runner.load(saved, injector.seed, None, *now_ms)
                }
                (Asker::Map(id), answer) => panic!("map {id} was answered {answer:?}"),
            }),
        }
        self.process.wake_sessions();
        true
    }
}

impl Drive for Machine {
    fn connect(&mut self, client: Arc<SharedClient>) -> Result<(), String> {
        let (shared, settings) = (&self.process.shared, &EDITIONS[0].settings);
        let (ids, connection) = Connection::open(shared, client, settings, self.injector.seed)?;
        let (mailbox, witness) = (VecDeque::new(), Witness::new(ids.player_id));
        let task = SessionTask { connection, mailbox, witness, busy_until_ms: 0, is_idle: false };
        self.process.sessions.insert(ids.session, task);
        Ok(())
    }

    fn next_deadline_ms(&self) -> Option<i64> {
        let Process { sessions, maps, writer, .. } = &self.process;
        let sessions =
            sessions.values().map(|it| (it.busy_until_ms, it.connection.session.deadline_ms()));
        let maps = maps.values().map(|it| (it.busy_until_ms, it.runner.next_tick_ms()));
        let tasks = sessions.chain(maps).chain([(writer.busy_until_ms, writer.gathers_until_ms)]);
        let wakes =
            |(until_ms, due_ms)| if until_ms > self.now_ms { Some(until_ms) } else { due_ms };
        tasks.filter_map(wakes).chain(self.restart_due_ms()).min()
    }

    fn settle(&mut self, now_ms: i64) {
        self.process.writer.date_new_batches(&self.process.shared.queues());
        self.process.shared.queues().advance_to(now_ms);
        self.now_ms = now_ms;
        if self.restart_due_ms().is_some_and(|at_ms| at_ms <= now_ms) {
            self.injector.tally.note("restarts for a closed map");
            self.crash();
        }
        self.process.wake_sessions();
        let mut untried = self.process.ready_tasks(now_ms);
        while !untried.is_empty() {
            let task = untried.swap_remove(self.injector.dice.random_range(0..untried.len()));
            if self.step(task) {
                if self.injector.strikes(Fault::Crash, 40_000) {
                    self.crash();
                } else if self.injector.strikes(Fault::Reload, 8000) {
                    self.reload();
                }
                untried = self.process.ready_tasks(now_ms);
            }
        }
    }
}
