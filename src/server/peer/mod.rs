//! A session with its socket. Its own task drives it, but a map may write to it while it is idle,
//! which spares waking that task for every player at every tick.

mod socket;
#[cfg(test)]
mod tests;

use std::collections::VecDeque;
use std::io;
use std::mem::MaybeUninit;
use std::sync::{Arc, Mutex, MutexGuard, Weak};
use std::task::{Context, Poll, ready};

use bytes::Buf;
use futures_util::task::AtomicWaker;
use tokio::io::ReadBuf;
use tokio::sync::mpsc;

pub(super) use self::socket::Socket;
use super::Shared;
use super::links::TaskLinks;
use crate::lock::lock;
use crate::protocol::Bundle;
use crate::session::{Event, Outcome, Session};
use crate::sim::Mail;
use crate::sim::hub::ConnectionIds;

/// An empty inbox keeps room for this many letters.
const KEPT_LETTERS: usize = 4;

/// The hub's mail wakes this many sessions before other work gets a turn.
pub(super) const WOKEN_AT_ONCE: usize = 64;

/// The address of one session. The session outlives its stay on a map, unless the server is
/// stopping.
#[derive(Clone)]
pub(super) struct Mailbox(Weak<Peer>);

impl Mailbox {
    pub fn send(&self, mail: Mail) {
        if let Some(peer) = self.0.upgrade() {
            peer.post(mail);
        }
    }

    /// Leaves mail without waking the session. Returns true if it then needs [`wake_in_turn`],
    /// which it does not if it has earlier mail to wake for.
    pub fn leave(&self, mail: Mail) -> bool {
        self.0.upgrade().is_some_and(|peer| {
            let mut inbox = lock(&peer.inbox);
            inbox.push_back(mail);
            inbox.len() == 1
        })
    }

    /// Sends mail. Packets are written to the socket at once if nothing is queued ahead of them.
    pub fn deliver(&self, mail: Mail) {
        match (self.0.upgrade(), mail) {
            (Some(peer), Mail::Packets(packets)) if peer.write_if_idle(&packets) => {}
            (Some(peer), mail) => peer.post(mail),
            (None, _) => {}
        }
    }
}

/// Wakes sessions a few at a time. If a line of global chat woke them all at once, each player's
/// next action would wait behind a write to every socket. Lines that come meanwhile share a write.
pub(super) async fn wake_in_turn(mut unwoken: mpsc::UnboundedReceiver<Mailbox>) {
    let mut group = Vec::new();
    while unwoken.recv_many(&mut group, WOKEN_AT_ONCE).await > 0 {
        group.drain(..).filter_map(|mailbox| mailbox.0.upgrade()).for_each(|peer| peer.task.wake());
        tokio::task::yield_now().await;
    }
}

/// A session, its socket and its inbox. They are one block of memory, since a channel would cost
/// each write several reads from main memory.
pub(super) struct Peer {
    /// The inbox is unbounded, so that a map never waits. The task always empties it, into a capped
    /// outbox.
    inbox: Mutex<VecDeque<Mail>>,
    task: AtomicWaker,
    state: Mutex<PeerState>,
}

impl Peer {
    pub fn new(shared: &Arc<Shared>, ids: ConnectionIds) -> Arc<Self> {
        Arc::new_cyclic(|peer| {
            let links = TaskLinks::new(shared.clone(), Mailbox(peer.clone()));
            let session =
                Session::new(links, ids, &shared.settings, shared.seed, shared.clock.now_ms());
            let state = Mutex::new(PeerState { session, socket: None });
            Self { inbox: Mutex::default(), task: AtomicWaker::new(), state }
        })
    }

    pub fn state(&self) -> MutexGuard<'_, PeerState> {
        lock(&self.state)
    }

    /// Handles the next event. A letter is taken and handled under one lock, so that no packet can
    /// slip past a hold. Mail is handled before any write, so that all waiting packets leave in one
    /// write.
    pub fn poll_step(&self, cx: &mut Context<'_>) -> Poll<()> {
        let mut state = self.state();
        self.task.register(cx.waker());
        let event = match self.take_letter() {
            Some(mail) => Event::Mail(mail),
            None => ready!(state.poll_event(cx)),
        };
        state.handle(event);
        Poll::Ready(())
    }

    fn post(&self, mail: Mail) {
        lock(&self.inbox).push_back(mail);
        self.task.wake();
    }

    pub fn take_letter(&self) -> Option<Mail> {
        let mut inbox = lock(&self.inbox);
        if inbox.is_empty() {
            inbox.shrink_to(KEPT_LETTERS);
        }
        inbox.pop_front()
    }

    /// Writes packets if nothing is ahead of them, and says whether it did.
    fn write_if_idle(&self, packets: &Bundle) -> bool {
        let Ok(mut state) = self.state.try_lock() else { return false };
        if !lock(&self.inbox).is_empty() {
            return false;
        }
        let PeerState { session, socket: Some(socket) } = &mut *state else { return false };
        let Some(frames) = session.encrypt_ahead(packets) else { return false };
        let mut rest = &frames[..];
        if !socket.write_now(&mut rest) {
            session.output().extend_from_slice(rest);
            self.task.wake();
        }
        true
    }
}

/// The part of a peer that one thread uses at a time.
pub(super) struct PeerState {
    pub session: Session<TaskLinks>,
    /// The socket is `None` until it has opened, and after it has closed.
    pub socket: Option<Socket>,
}

impl PeerState {
    pub fn handle(&mut self, event: Event) {
        self.session.handle(self.session.links.shared.clock.now_ms(), event);
    }

    fn poll_event(&mut self, cx: &mut Context<'_>) -> Poll<Event> {
        if let Poll::Ready(outcome) = self.session.links.poll_job(cx) {
            return Poll::Ready(Event::Done(outcome.unwrap_or(Outcome::Failed)));
        }
        if let Poll::Ready(Err(error)) = self.poll_write_all(cx) {
            return Poll::Ready(Event::Close(error.to_string()));
        }
        let Some(socket) = self.socket.as_mut().filter(|_| self.session.wants_input()) else {
            return Poll::Pending;
        };
        let mut bytes = [MaybeUninit::uninit(); 2048];
        let mut buffer = ReadBuf::uninit(&mut bytes);
        Poll::Ready(match (ready!(socket.stream().poll_read(cx, &mut buffer)), buffer.filled()) {
            (Err(error), _) => Event::Close(error.to_string()),
            (Ok(()), []) => Event::Close("the client hung up".into()),
            (Ok(()), bytes) => {
                self.session.input.extend_from_slice(bytes);
                Event::Wake
            }
        })
    }

    fn poll_write_all(&mut self, cx: &mut Context<'_>) -> Poll<io::Result<()>> {
        let (Some(socket), output) = (&mut self.socket, self.session.output()) else {
            return Poll::Pending;
        };
        while !output.is_empty() {
            match ready!(socket.stream().poll_write(cx, output))? {
                0 => return Poll::Ready(Err(io::ErrorKind::WriteZero.into())),
                // Clearing lets the next packet reuse the same memory, which is likely to be in the
                // cache.
                written if written == output.len() => output.clear(),
                written => output.advance(written),
            }
        }
        socket.stream().poll_flush(cx)
    }
}
