//! What stands in for a server's channels and sockets: queues, and a session's ends of them.

use std::collections::VecDeque;
use std::sync::{Arc, Mutex, MutexGuard};

use crate::bot::SharedClient;
use crate::content::Content;
use crate::lock::lock;
use crate::password::{Check, check};
use crate::records::{Batch, BatchNumber, Health, Query};
use crate::session::{Event, Job, Links, Outcome, Refused, Session};
use crate::sim::hub::Hub;
use crate::sim::{Effects, Input, SessionId};

pub(super) enum StoreJob {
    Batch(BatchNumber, Batch),
    Query(SessionId, Query),
}

/// Everything that is on its way somewhere, which is what a crash loses.
#[derive(Default)]
pub(super) struct Queues {
    pub now_ms: i64,
    pub to_maps: VecDeque<(i32, Input)>,
    pub to_sessions: VecDeque<(SessionId, Event)>,
    /// Each with the time that it was queued.
    pub to_store: VecDeque<(i64, StoreJob)>,
    pub last_batch: BatchNumber,
}

impl Queues {
    pub fn save(&mut self, batch: Batch) -> BatchNumber {
        self.last_batch += 1;
        self.to_store.push_back((self.now_ms, StoreJob::Batch(self.last_batch, batch)));
        self.last_batch
    }

    pub fn carry_out(&mut self, effects: Effects) {
        let mut mail = Vec::new();
        effects.carry_out(
            |batch| self.save(batch),
            |session, letter| mail.push((session, Event::Mail(letter))),
        );
        self.to_sessions.extend(mail);
    }

    pub fn health(&self) -> Health {
        Health::at_lag(self.to_store.front().map_or(0, |(queued_ms, _)| self.now_ms - queued_ms))
    }
}

pub(super) struct PretendLinks {
    pub session: SessionId,
    pub hub: Arc<Mutex<Hub>>,
    pub content: Arc<Mutex<Arc<Content>>>,
    pub queues: Arc<Mutex<Queues>>,
}

impl Links for PretendLinks {
    fn content(&self) -> Arc<Content> {
        lock(&self.content).clone()
    }

    fn hub(&self) -> MutexGuard<'_, Hub> {
        lock(&self.hub)
    }

    fn post(&self, effects: Effects) {
        lock(&self.queues).carry_out(effects);
    }

    fn count(&self, _: Refused) {}

    fn store_health(&self) -> Health {
        lock(&self.queues).health()
    }

    fn save(&mut self, batch: Batch) -> BatchNumber {
        lock(&self.queues).save(batch)
    }

    fn tell_map(&mut self, map: i32, input: Input) {
        lock(&self.queues).to_maps.push_back((map, input));
    }

    /// A password is its own hash here: nothing is kept, and Argon2 would take real time.
    fn start(&mut self, job: Job) {
        let mut queues = lock(&self.queues);
        let outcome = match job {
            Job::Ask(query) => {
                let now_ms = queues.now_ms;
                return queues.to_store.push_back((now_ms, StoreJob::Query(self.session, query)));
            }
            Job::Operate(..) => {
                Outcome::Operated(Err("only its test can reload or stop a harness".into()))
            }
            Job::Hash { password } => Outcome::Hash(password),
            Job::Verify { password, hash } => Outcome::Verified(match check(&password, &hash) {
                Check::Decided(matches) => matches,
                Check::Slow { secret, hash } => secret == hash,
            }),
        };
        queues.to_sessions.push_back((self.session, Event::Done(outcome)));
    }
}

pub(super) struct Connection {
    pub session: Session<PretendLinks>,
    /// `None` once either end has closed it.
    pub line: Option<Arc<SharedClient>>,
}

impl Connection {
    /// Moves bytes both ways, and does what is due. True if anything happened.
    pub fn exchange(&mut self, now_ms: i64, committed: BatchNumber) -> bool {
        let Self { session, line: socket } = self;
        if session.awaited_batch().is_some_and(|awaited| awaited <= committed) {
            session.handle(now_ms, Event::Committed(committed));
            return true;
        }
        let Some(line) = socket else { return false };
        let mut client = line.client();
        if !client.output.is_empty() && session.wants_input() {
            session.input.extend_from_slice(&client.output.split());
            session.handle(now_ms, Event::Wake);
        } else if !session.output().is_empty() && !client.is_frozen {
            drop(client);
            line.receive(&session.output().split(), now_ms);
        } else if session.is_closed() || client.has_hung_up {
            drop(client);
            session.handle(now_ms, Event::Close("the client hung up".into()));
            line.close(None);
            *socket = None;
        } else if session.deadline_ms().is_some_and(|at_ms| at_ms <= now_ms) {
            session.handle(now_ms, Event::Wake);
        } else {
            return false;
        }
        true
    }
}
