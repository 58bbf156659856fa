//! How a session reaches the rest of a running server.

use std::ops::DerefMut;
use std::sync::Arc;
use std::task::{Context, Poll, ready};

use futures_util::future::BoxFuture;
use tokio::sync::mpsc;

use super::map_actor::Letter;
use super::peer::Mailbox;
use super::{Message, Shared};
use crate::content::Content;
use crate::lock::lock;
use crate::records::{Batch, BatchNumber, Health};
use crate::session::{Job, Links, Outcome, Refused};
use crate::sim::hub::Hub;
use crate::sim::{Effects, Input, Mail};

/// This many actions of one player may wait in a map's mailbox. Further ones are dropped.
const MAX_QUEUED_ACTIONS: usize = 256;

pub(super) struct TaskLinks {
    pub shared: Arc<Shared>,
    pub mailbox: Mailbox,
    /// The session's last map is kept here, so that an action takes no lock.
    map: Option<(i32, mpsc::UnboundedSender<Letter>)>,
    /// Counts the queued actions, each of which holds a clone.
    queued_actions: Arc<()>,
    job: Option<BoxFuture<'static, Option<Outcome>>>,
}

impl TaskLinks {
    pub fn new(shared: Arc<Shared>, mailbox: Mailbox) -> Self {
        Self { shared, mailbox, map: None, queued_actions: Arc::new(()), job: None }
    }

    /// Polls the session's job. With no job, it is never ready.
    pub fn poll_job(&mut self, cx: &mut Context<'_>) -> Poll<Option<Outcome>> {
        let outcome = ready!(self.job.as_mut().map_or(Poll::Pending, |job| job.as_mut().poll(cx)));
        self.drop_job();
        Poll::Ready(outcome)
    }

    /// Returns the only map that can have the session's character.
    pub fn last_map(&self) -> Option<i32> {
        self.map.as_ref().map(|(id, _)| *id)
    }

    pub fn drop_job(&mut self) {
        self.job = None;
    }
}

impl Links for TaskLinks {
    fn hub(&self) -> impl DerefMut<Target = Hub> {
        self.shared.lock_hub()
    }

    fn post(&self, effects: Effects) {
        self.shared.post(effects);
    }

    fn content(&self) -> Arc<Content> {
        self.shared.world.borrow().content.clone()
    }

    fn count(&self, why: Refused) {
        self.shared.metrics.count(why);
    }

    fn store_health(&self) -> Health {
        self.shared.store.health()
    }

    fn save(&mut self, batch: Batch) -> BatchNumber {
        self.shared.store.save(batch)
    }

    fn hurry(&mut self) {
        self.shared.store.hurry();
    }

    fn tell_map(&mut self, map: i32, input: Input) {
        if matches!(input, Input::Act(..))
            && Arc::strong_count(&self.queued_actions) > MAX_QUEUED_ACTIONS
        {
            return self.count(Refused::TooManyActions);
        }
        let reply_to = matches!(input, Input::Arrive(..)).then(|| self.mailbox.clone());
        let letter =
            Letter::Message(Message::Input { input, reply_to }, Some(self.queued_actions.clone()));
        if self.map.as_ref().is_none_or(|(id, _)| *id != map) {
            self.map = lock(&self.shared.maps).get(&map).map(|actor| (map, actor.clone()));
        }
        if self.map.as_ref().is_none_or(|(_, actor)| actor.send(letter).is_err()) {
            self.mailbox.send(Mail::Lost);
        }
    }

    fn start(&mut self, job: Job) {
        let passwords = self.shared.passwords.clone();
        self.job = Some(match job {
            Job::Ask(query) => {
                let answer = self.shared.store.ask(query);
                Box::pin(async { answer.await.ok().map(Outcome::Answer) })
            }
            Job::Operate(operation, running) => {
                let shared = self.shared.clone();
                // The operation gets its own task, so that it continues if its author leaves.
                let reply = tokio::spawn(async move { shared.operate(operation, running).await });
                Box::pin(async { reply.await.ok().map(Outcome::Operated) })
            }
            Job::Hash { password } => {
                Box::pin(async move { passwords.hash(password).await.map(Outcome::Hash) })
            }
            Job::Verify { password, hash } => {
                Box::pin(
                    async move { Some(Outcome::Verified(passwords.verify(password, hash).await)) },
                )
            }
        });
    }
}
