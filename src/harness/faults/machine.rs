//! A server whose tasks take one small step at a time, in a random order, with faults between.

use std::collections::VecDeque;
use std::sync::Arc;

use rand::RngExt;

use super::Bug;
use super::audit::{Auditor, Witness};
use super::luck::{Fault, Luck};
use super::map_actor::MapActor;
use super::process::{Caller, Process, Task};
use super::world::EDITIONS;
use super::writer::{Asker, Disk, Written};
use crate::bot::SharedClient;
use crate::harness::links::{Connection, PretendLinks};
use crate::harness::pretend::Drive;
use crate::lock::lock;
use crate::records::Answer;
use crate::session::{Event, Outcome, Session};
use crate::sim::{Action, Input, Mail, MapSim, SessionId};

/// How long the host takes to restart a server with a closed map.
const RESTART_MS: i64 = 5000;

pub(super) struct Machine {
    pub luck: Luck,
    pub disk: Disk,
    auditor: Auditor,
    process: Process,
    edition: usize,
    now_ms: i64,
}

impl Machine {
    pub fn new(luck: Luck, now_ms: i64) -> Self {
        let disk = Disk::default();
        let process = Process::start(&EDITIONS[0], &disk, now_ms);
        Self { luck, disk, auditor: Auditor::default(), process, edition: 0, now_ms }
    }

    pub fn calm_down(&mut self) {
        self.luck.calm_down();
        if self.restart_due_ms().is_some() {
            self.crash();
        }
    }

    pub fn unfinished_save(&self) -> Option<String> {
        let mut online = self.process.callers.values().filter(|it| it.connection.line.is_some());
        let is_behind = !lock(&self.process.queues).to_store.is_empty();
        let untold = online.find_map(|caller| self.auditor.untold(&caller.witness));
        untold.or(is_behind.then(|| "stuck: the store never caught up".into()))
    }

    /// For when every client has gone.
    pub fn leftover(&self) -> Option<String> {
        let (seats, characters) =
            (lock(&self.process.hub).connection_count(), Vec::from_iter(self.process.characters()));
        (seats > 0 || !characters.is_empty())
            .then(|| format!("stuck: {seats} sessions and {characters:?} outlast their clients"))
    }

    fn restart_due_ms(&self) -> Option<i64> {
        Some(self.process.maps.values().filter_map(MapActor::closed_since_ms).min()? + RESTART_MS)
    }

    fn crash(&mut self) {
        let lines = self.process.callers.values().filter_map(|it| it.connection.line.as_ref());
        lines.for_each(|line| line.close(None));
        self.process = Process::start(&EDITIONS[self.edition], &self.disk, self.now_ms);
    }

    /// In the order of `server/reloader.rs`. Each map takes it when it comes to that letter.
    fn reload(&mut self) {
        self.edition = 1 - self.edition;
        let content = &EDITIONS[self.edition].content;
        self.process.open_new_maps(content);
        *lock(&self.process.content) = content.clone();
        for actor in self.process.maps.values_mut() {
            actor.mailbox.push_back(Input::Reload(content.clone()));
        }
    }

    /// Breaks a connection, if it is open and luck will have it.
    fn cut(&mut self, session: SessionId, fault: Fault, one_in: u32) -> Option<()> {
        let connection = &mut self.process.callers.get_mut(&session)?.connection;
        connection.line.take_if(|_| self.luck.strikes(fault, one_in))?.close(None);
        if self.luck.bug == Some(Bug::HangUpFreesTheAccount) {
            lock(&self.process.hub).disconnect(session);
            return self.process.callers.remove(&session).map(drop);
        }
        connection.session.handle(self.now_ms, Event::Close("the line broke".into()));
        self.process.rouse_sessions();
        self.route();
        Some(())
    }

    /// Passes on what a session has sent.
    fn route(&mut self) {
        let (inputs, events) = {
            let mut queues = lock(&self.process.queues);
            (std::mem::take(&mut queues.to_maps), std::mem::take(&mut queues.to_sessions))
        };
        for (session, event) in events {
            // The hub cannot reach a session whose socket is gone.
            if self.process.callers.get(&session).is_some_and(|it| it.connection.line.is_some()) {
                self.process.post(session, event);
            }
        }
        for (map, input) in inputs {
            let is_an_arrival = matches!(input, Input::Arrive(..));
            self.process.maps.get_mut(&map).unwrap().mailbox.push_back(input);
            if is_an_arrival {
                Auditor::count_heads(self.process.characters());
            }
        }
    }

    /// This and the next two give `None` if the task had nothing to do.
    fn step_session(&mut self, session: SessionId) -> Option<()> {
        let caller = self.process.callers.get_mut(&session)?;
        let (connection, event) = (&mut caller.connection, caller.mailbox.pop_front());
        let is_warping = matches!(event, Some(Event::Mail(Mail::Warp(_) | Mail::Departed(..))));
        match event {
            Some(Event::Mail(Mail::Hold(_))) if self.luck.bug == Some(Bug::ReplyBeforeCommit) => {}
            Some(event) => connection.session.handle(self.now_ms, event),
            None => {
                caller.is_idle = !connection.exchange(self.now_ms, self.process.writer.committed);
                (!caller.is_idle).then_some(())?
            }
        }
        if let Some(line) = &connection.line {
            self.auditor.listen(&mut caller.witness, line, &mut self.luck.tally);
        } else if connection.session.is_finished() {
            self.process.callers.remove(&session);
        }
        let until_ms = self.now_ms + self.luck.delay_ms();
        self.process.callers.entry(session).and_modify(|it| it.busy_until_ms = until_ms);
        self.route();
        match is_warping {
            true => self.cut(session, Fault::CutInWarp, 50),
            false => self.cut(session, Fault::Cut, 6000),
        };
        Some(())
    }

    fn step_map(&mut self, id: i32) -> Option<()> {
        let actor = self.process.maps.get_mut(&id)?;
        let is_trade = matches!(actor.mailbox.front(), Some(Input::Act(_, Action::Trade(_))));
        let traders = actor.sim.iter().filter(|_| is_trade).flat_map(MapSim::occupants);
        let traders = Vec::from_iter(traders.filter(|it| it.2).map(|(session, ..)| session));
        let mail = actor.step(&mut lock(&self.process.queues), &mut self.luck)?;
        actor.busy_until_ms = self.now_ms + self.luck.delay_ms() / 2;
        // Before their sessions have heard what came of the step.
        for session in traders {
            self.cut(session, Fault::CutInTrade, 80);
        }
        for (session, letter) in mail {
            if let Mail::Warp(_) | Mail::Departed(..) = letter {
                self.cut(session, Fault::CutInWarp, 80);
            }
            self.process.post(session, Event::Mail(letter));
        }
        Some(())
    }

    fn step_writer(&mut self) -> Option<()> {
        let Self { luck, disk, auditor, process, now_ms, .. } = self;
        let written = process.writer.step(&process.queues, disk, luck, auditor)?;
        process.rouse_sessions();
        match written {
            Written::Underway => {}
            Written::Crashed => self.crash(),
            Written::Acknowledged(answers) => answers.into_iter().for_each(|answer| match answer {
                (Asker::Session(session), answer) => {
                    process.post(session, Event::Done(Outcome::Answer(answer)))
                }
                (Asker::Map(id), Answer::Map(saved)) => {
                    process.maps.get_mut(&id).unwrap().load(saved, luck.seed, *now_ms)
                }
                (Asker::Map(id), answer) => panic!("map {id} was answered {answer:?}"),
            }),
        }
        Some(())
    }
}

impl Drive for Machine {
    fn connect(&mut self, line: Arc<SharedClient>) -> Result<(), String> {
        let Process { content, hub, queues, callers, .. } = &mut self.process;
        let seat = lock(hub).connect(None).map_err(|refusal| refusal.to_string())?;
        let (content, hub, queues) = (content.clone(), hub.clone(), queues.clone());
        let links = PretendLinks { session: seat.session, hub, content, queues };
        let session = Session::new(links, seat, &EDITIONS[0].settings, self.luck.seed, self.now_ms);
        let (connection, witness) =
            (Connection { session, line: Some(line) }, Witness::new(seat.player_id));
        let caller = Caller {
            connection,
            mailbox: VecDeque::new(),
            witness,
            busy_until_ms: 0,
            is_idle: false,
        };
        callers.insert(seat.session, caller);
        Ok(())
    }

    fn next_deadline_ms(&self) -> Option<i64> {
        let Process { callers, maps, writer, .. } = &self.process;
        let sessions =
            callers.values().map(|it| (it.busy_until_ms, it.connection.session.deadline_ms()));
        let maps = maps.values().map(|it| (it.busy_until_ms, it.next_tick_ms()));
        let tasks = sessions.chain(maps).chain([(writer.busy_until_ms, self.restart_due_ms())]);
        let wakes =
            |(until_ms, due_ms)| if until_ms > self.now_ms { Some(until_ms) } else { due_ms };
        tasks.filter_map(wakes).min()
    }

    fn settle(&mut self, now_ms: i64) {
        (self.now_ms, lock(&self.process.queues).now_ms) = (now_ms, now_ms);
        if self.restart_due_ms().is_some_and(|at_ms| at_ms <= now_ms) {
            self.luck.tally.note("restarts for a closed map");
            self.crash();
        }
        self.process.rouse_sessions();
        let mut untried = self.process.ready_tasks(now_ms);
        while !untried.is_empty() {
            let stepped = match untried.swap_remove(self.luck.dice.random_range(0..untried.len())) {
                Task::Session(session) => self.step_session(session),
                Task::Map(id) => self.step_map(id),
                Task::Writer => self.step_writer(),
            };
            if stepped.is_some() {
                if self.luck.strikes(Fault::Crash, 40_000) {
                    self.crash();
                } else if self.luck.strikes(Fault::Reload, 8000) {
                    self.reload();
                }
                untried = self.process.ready_tasks(now_ms);
            }
        }
    }
}
