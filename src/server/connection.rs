//! The task that drives one session, over either transport.

use std::io;
use std::pin::{Pin, pin};
use std::sync::{Arc, MutexGuard};
use std::task::{Context, Poll, ready};
use std::time::Duration;

use bytes::{Buf, BytesMut};
use tokio::io::{AsyncRead, AsyncWrite, AsyncWriteExt, ReadBuf};
use tokio::sync::{mpsc, watch};
use tokio::time::{sleep_until, timeout};

use super::map_actor::Letter;
use super::{Phase, Shared};
use crate::content::Content;
use crate::lock::lock;
use crate::session::{Event, Job, Links, Outcome, Refused, Session};
use crate::sim::hub::{Hub, Seat};
use crate::sim::save::{Batch, BatchNumber, Health};
use crate::sim::{Effects, Input, Mail};

/// Actions of one player that may wait in a map's mailbox. Further ones are dropped.
const MAX_QUEUED_ACTIONS: usize = 256;

/// How long a closing socket gets to take its last packets.
const LINGER: Duration = Duration::from_secs(2);

struct TaskLinks {
    shared: Arc<Shared>,
    /// Unbounded, so that a map never waits. The task always empties it, into a capped outbox.
    mailbox: mpsc::UnboundedSender<Mail>,
    /// The map that it last wrote to, so that an action takes no lock.
    map: Option<(i32, mpsc::UnboundedSender<Letter>)>,
    /// Each queued action holds a clone.
    queued_actions: Arc<()>,
    job: Option<Pin<Box<dyn Future<Output = Option<Outcome>> + Send>>>,
}

impl Links for TaskLinks {
    fn hub(&self) -> MutexGuard<'_, Hub> {
        lock(&self.shared.hub)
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

    fn tell_map(&mut self, map: i32, input: Input) {
        if matches!(input, Input::Act(..))
            && Arc::strong_count(&self.queued_actions) > MAX_QUEUED_ACTIONS
        {
            return self.count(Refused::TooManyActions);
        }
        let reply_to = matches!(input, Input::Arrive(..)).then(|| self.mailbox.clone());
        let letter = Letter::Input { input, reply_to, _counted: Some(self.queued_actions.clone()) };
        if self.map.as_ref().is_none_or(|(id, _)| *id != map) {
            self.map = lock(&self.shared.maps).get(&map).map(|actor| (map, actor.clone()));
        }
        if self.map.as_ref().is_none_or(|(_, actor)| actor.send(letter).is_err()) {
            let _ = self.mailbox.send(Mail::Lost);
        }
    }

    fn start(&mut self, job: Job) {
        let passwords = self.shared.passwords.clone();
        self.job = Some(match job {
            Job::Ask(query) => {
                let answer = self.shared.store.ask(query);
                Box::pin(async { answer.await.ok().map(Outcome::Answer) })
            }
            Job::Operate(operation, case) => {
                let shared = self.shared.clone();
                // A task of its own, so that it goes on if its author leaves.
                let verdict = tokio::spawn(async move { shared.operate(operation, case).await });
                Box::pin(async { verdict.await.ok().map(Outcome::Operated) })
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

struct Connection {
    session: Session<TaskLinks>,
    mail: mpsc::UnboundedReceiver<Mail>,
    committed: watch::Receiver<BatchNumber>,
    phase: watch::Receiver<Phase>,
}

pub(super) async fn serve<S>(
    shared: Arc<Shared>,
    seat: Seat,
    phase: watch::Receiver<Phase>,
    opening: impl Future<Output = Option<S>>,
) where
    S: AsyncRead + AsyncWrite + Send + 'static,
{
    let (mailbox, mail) = mpsc::unbounded_channel();
    lock(&shared.mailboxes).insert(seat.session, mailbox.clone());
    let links = TaskLinks {
        shared: shared.clone(),
        mailbox,
        map: None,
        queued_actions: Arc::new(()),
        job: None,
    };

    let session = Session::new(links, seat, &shared.settings, shared.seed, shared.clock.now_ms());
    let mut connection = Connection { session, mail, committed: shared.store.committed(), phase };

    let stream = tokio::select! {
        stream = opening => stream,
        _ = connection.phase.changed() => None,
    };
    match stream {
        Some(stream) => {
            let mut stream = Box::pin(stream);
            connection.converse(stream.as_mut()).await;
            let last_words = connection.session.output().split();
            tokio::spawn(timeout(LINGER, async move {
                stream.write_all(&last_words).await.and(stream.shutdown().await)
            }));
        }
        None => connection.handle(Event::Close("it never opened".into())),
    }
    lock(&shared.mailboxes).remove(&seat.session);
    connection.outlive_the_socket().await;
}

impl Connection {
    fn handle(&mut self, event: Event) {
        self.session.handle(self.session.links.shared.clock.now_ms(), event);
    }

    async fn converse(&mut self, mut stream: Pin<&mut (impl AsyncRead + AsyncWrite)>) {
        let shared = self.session.links.shared.clone();
        let mut phase = self.phase.clone();
        let mut stopping = pin!(phase.changed());
        let mut timer = pin!(sleep_until(shared.clock.instant(0)));
        while !self.session.is_closed() {
            if let Some(deadline) =
                self.session.deadline_ms().map(|at_ms| shared.clock.instant(at_ms))
                && deadline != timer.deadline()
            {
                timer.as_mut().reset(deadline);
            }
            let awaited = self.session.awaited_batch();
            // The socket goes before the timer, so that after a stall a ping's answer is read in time.
            let event = tokio::select! {
                biased;
                _ = &mut stopping => Event::Stop,
                number = commit_of(&mut self.committed, awaited) => Event::Committed(number),
                event = std::future::poll_fn(|cx| poll_session(&mut self.session, &mut self.mail, stream.as_mut(), cx)) => event,
                () = &mut timer => Event::Wake,
            };
            self.handle(event);
        }
        self.session.links.job = None;
    }

    async fn outlive_the_socket(&mut self) {
        while !self.session.is_finished() {
            let event = tokio::select! {
                Some(mail) = self.mail.recv() => Event::Mail(mail),
                number = commit_of(&mut self.committed, self.session.awaited_batch()) => Event::Committed(number),
                _ = self.phase.wait_for(|phase| *phase == Phase::Gone) => return,
            };
            self.handle(event);
        }
    }
}

async fn commit_of(
    committed: &mut watch::Receiver<BatchNumber>,
    awaited: Option<BatchNumber>,
) -> BatchNumber {
    if let Some(awaited) = awaited
        && let Ok(number) =
            committed.wait_for(|number| *number >= awaited).await.map(|number| *number)
    {
        return number;
    }
    std::future::pending().await
}

/// Mail is taken before anything is written, so all that one step sent leaves in one write.
fn poll_session(
    session: &mut Session<TaskLinks>,
    mail: &mut mpsc::UnboundedReceiver<Mail>,
    mut stream: Pin<&mut (impl AsyncRead + AsyncWrite)>,
    cx: &mut Context<'_>,
) -> Poll<Event> {
    if let Poll::Ready(Some(mail)) = mail.poll_recv(cx) {
        return Poll::Ready(Event::Mail(mail));
    }
    if let Some(Poll::Ready(outcome)) = session.links.job.as_mut().map(|job| job.as_mut().poll(cx))
    {
        session.links.job = None;
        return Poll::Ready(Event::Done(outcome.unwrap_or(Outcome::Failed)));
    }
    if let Poll::Ready(Err(error)) = poll_write_all(stream.as_mut(), session.output(), cx) {
        return Poll::Ready(Event::Close(error.to_string()));
    }
    if !session.wants_input() {
        return Poll::Pending;
    }
    let mut bytes = [0; 2048];
    let mut buffer = ReadBuf::new(&mut bytes);
    Poll::Ready(match (ready!(stream.poll_read(cx, &mut buffer)), buffer.filled()) {
        (Err(error), _) => Event::Close(error.to_string()),
        (Ok(()), []) => Event::Close("the client hung up".into()),
        (Ok(()), bytes) => {
            session.input.extend_from_slice(bytes);
            Event::Wake
        }
    })
}

fn poll_write_all(
    mut stream: Pin<&mut impl AsyncWrite>,
    output: &mut BytesMut,
    cx: &mut Context<'_>,
) -> Poll<io::Result<()>> {
    while !output.is_empty() {
        match ready!(stream.as_mut().poll_write(cx, output))? {
            0 => return Poll::Ready(Err(io::ErrorKind::WriteZero.into())),
            written => output.advance(written),
        }
    }
    stream.poll_flush(cx)
}
