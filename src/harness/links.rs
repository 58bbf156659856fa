//! The queues that stand in for a server's channels and sockets, and a session's ends of them.

use std::ops::DerefMut;
use std::sync::{Arc, Mutex, MutexGuard};

use crate::bot::SharedClient;
use crate::content::settings::Settings;
use crate::content::{Content, World};
use crate::lock::lock;
use crate::password::{Check, bcrypt_matches, check};
use crate::records::{Answer, Batch, BatchNumber, Health, MemoryStore};
use crate::server::Message;
use crate::session::{Event, Job, Links, Outcome, Refused, Session};
use crate::sim::hub::{ConnectionIds, Hub};
use crate::sim::{Effects, Input, QuestTrace, SessionId};
use crate::store::STEP_MS;
use crate::store::queue::{self, Queue};

/// The recipient of a query's answer.
pub(super) enum Asker {
    Session(SessionId),
    #[cfg(test)]
    Map(i32),
}

type ToMaps = Vec<(i32, Message<SessionId>)>;
type ToSessions = Vec<(SessionId, Event)>;

/// All messages and jobs in transit. A crash loses them.
pub(super) struct Queues {
    pub now_ms: i64,
    to_maps: ToMaps,
    pub to_sessions: ToSessions,
    pub store: Queue<Asker>,
    /// The jobs of the commit that is under way.
    pub committing: Vec<queue::Job<Asker>>,
    /// The time up to which that commit has been counted as lag.
    counted_until_ms: i64,
    /// The last batch that has been acknowledged.
    pub committed: BatchNumber,
    /// What quests have done. Nothing is kept until this is set.
    pub quest_trace: Option<Vec<QuestTrace>>,
}

impl Queues {
    pub fn new(committed: BatchNumber, now_ms: i64) -> Self {
        let (to_maps, to_sessions, committing) = Default::default();
        let store = Queue::new(committed);
        Self {
            now_ms,
            to_maps,
            to_sessions,
            store,
            committing,
            counted_until_ms: 0,
            committed,
            quest_trace: None,
        }
    }

    /// Moves the time on, which ages the unsaved jobs while a commit is under way.
    pub fn advance_to(&mut self, now_ms: i64) {
        self.now_ms = now_ms;
        while !self.committing.is_empty() && self.counted_until_ms + STEP_MS <= now_ms {
            self.counted_until_ms += STEP_MS;
            self.store.count_step();
        }
    }

    pub fn take_mail(&mut self) -> (ToMaps, ToSessions) {
        (std::mem::take(&mut self.to_maps), std::mem::take(&mut self.to_sessions))
    }

    /// Carries out the hub's effects.
    pub fn post(&mut self, effects: Effects) {
        effects.carry_out(
            |batch| self.store.save(batch),
            |session, mail| self.to_sessions.push((session, Event::Mail(mail))),
        );
    }

    /// Queues a map's batch by way of the hub.
    pub fn save_for_map(&mut self, hub: &Mutex<Hub>, batch: Batch) -> BatchNumber {
        let (number, effects) = lock(hub).queue_for_map(batch, |batch| self.store.save(batch));
        self.post(effects);
        number
    }

    pub fn has_unsaved_jobs(&self) -> bool {
        !self.committing.is_empty() || !self.store.waiting().is_empty()
    }

    pub fn begin_commit(&mut self, jobs: Vec<queue::Job<Asker>>) {
        (self.committing, self.counted_until_ms) = (jobs, self.now_ms);
    }

    /// Confirms the batches of the commit, and returns each answer with its asker.
    pub fn end_commit(&mut self, answers: Vec<Answer>) -> Vec<(Asker, Answer)> {
        self.store.end_commit();
        let (last, answers) = queue::acknowledge(std::mem::take(&mut self.committing), answers);
        self.committed = last.unwrap_or(self.committed);
        answers.collect()
    }
}

/// What the sessions of one pretend server share.
pub(super) struct Shared {
    /// The content as of the last reload.
    pub content: Mutex<Arc<Content>>,
    pub hub: Mutex<Hub>,
    queues: Mutex<Queues>,
}

impl Shared {
    pub fn new(world: &World, store: &MemoryStore, last: BatchNumber, now_ms: i64) -> Arc<Self> {
        Arc::new(Self {
            content: Mutex::new(world.content.clone()),
            hub: Mutex::new(Hub::new(world, store.society.clone(), now_ms)),
            queues: Mutex::new(Queues::new(last, now_ms)),
        })
    }

    pub fn queues(&self) -> MutexGuard<'_, Queues> {
        lock(&self.queues)
    }
}

pub(super) struct PretendLinks {
    session: SessionId,
    shared: Arc<Shared>,
}

impl Links for PretendLinks {
    fn content(&self) -> Arc<Content> {
        lock(&self.shared.content).clone()
    }

    fn hub(&self) -> impl DerefMut<Target = Hub> {
        lock(&self.shared.hub)
    }

    fn post(&self, effects: Effects) {
        self.shared.queues().post(effects);
    }

    fn count(&self, _: Refused) {}

    fn store_health(&self) -> Health {
        self.shared.queues().store.health()
    }

    fn save(&mut self, batch: Batch) -> BatchNumber {
        self.shared.queues().store.save(batch)
    }

    fn hurry(&mut self) {
        self.shared.queues().store.hurry();
    }

    fn tell_map(&mut self, map: i32, input: Input) {
        let message = Message::Input { input, reply_to: Some(self.session) };
        self.shared.queues().to_maps.push((map, message));
    }

    /// Starts a job. The harness uses a password as its own hash, since nothing is kept and Argon2
    /// would take real time.
    fn start(&mut self, job: Job) {
        let mut queues = self.shared.queues();
        let outcome = match job {
            Job::Ask(query) => return queues.store.ask(query, Asker::Session(self.session)),
            Job::Operate(..) => {
                Outcome::Operated(Err("only its test can reload or stop a harness".into()))
            }
            Job::Hash { password } => Outcome::Hash(password),
            Job::Verify { password, hash } => Outcome::Verified(match check(&password, &hash) {
                Check::Decided(matches) => matches,
                Check::Slow { secret, hash } => secret == hash,
                Check::Bcrypt { secret, hash } => bcrypt_matches(&secret, &hash),
            }),
        };
        queues.to_sessions.push((self.session, Event::Done(outcome)));
    }
}

pub(super) struct Connection {
    pub session: Session<PretendLinks>,
    /// The client, or `None` once either end has closed the connection.
    pub client: Option<Arc<SharedClient>>,
}

impl Connection {
    /// Starts a session for a client, unless the hub refuses it.
    pub fn open(
        shared: &Arc<Shared>,
        client: Arc<SharedClient>,
        settings: &Settings,
        seed: u64,
    ) -> Result<(ConnectionIds, Self), String> {
        let ids = lock(&shared.hub).connect(None);
        let ids = ids.map_err(|refusal| format!("the connection was refused: {refusal}"))?;
        let links = PretendLinks { session: ids.session, shared: shared.clone() };
        let now_ms = shared.queues().now_ms;
        let session = Session::new(links, ids, settings, seed, now_ms);
        Ok((ids, Self { session, client: Some(client) }))
    }

    pub fn is_open(&self) -> bool {
        self.client.is_some()
    }

    /// Closes the client's end, and tells the session nothing.
    pub fn close(&mut self) {
        if let Some(client) = self.client.take() {
            client.close(None);
        }
    }

    /// Moves bytes one way or does what is due, and says whether anything happened.
    pub fn exchange(&mut self, now_ms: i64, committed: BatchNumber) -> bool {
        let session = &mut self.session;
        if session.awaited_batch().is_some_and(|awaited| awaited <= committed) {
            session.handle(now_ms, Event::Committed(committed));
            return true;
        }
        let Some(shared_client) = &self.client else { return false };
        let mut client = shared_client.client();
        if !client.output.is_empty() && session.wants_input() {
            session.input.extend_from_slice(&client.output.split());
            session.handle(now_ms, Event::Wake);
        } else if !session.output().is_empty() && !client.is_frozen {
            drop(client);
            shared_client.receive(&session.output().split(), now_ms);
        } else if session.is_closed() || client.has_hung_up {
            drop(client);
            session.handle(now_ms, Event::Close("the client hung up".into()));
            self.close();
        } else if session.deadline_ms().is_some_and(|at_ms| at_ms <= now_ms) {
            session.handle(now_ms, Event::Wake);
        } else {
            return false;
        }
        true
    }
}
