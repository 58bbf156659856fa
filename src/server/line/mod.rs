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

pub(super) use self::socket::Socket;
use super::Shared;
use super::links::TaskLinks;
use crate::lock::lock;
use crate::protocol::Bundle;
use crate::session::{Event, Outcome, Session};
use crate::sim::Mail;
use crate::sim::hub::Seat;

/// Room for letters that an empty inbox keeps.
const KEPT_LETTERS: usize = 4;

/// The way to one session, which outlives its stay on a map unless the server is going down.
#[derive(Clone)]
pub(super) struct Mailbox(Weak<Line>);

impl Mailbox {
    pub fn send(&self, mail: Mail) {
        if let Some(line) = self.0.upgrade() {
            line.post(mail);
        }
    }

    /// As `send`, but packets with nothing ahead of them are written here and now.
    pub fn deliver(&self, mail: Mail) {
        match (self.0.upgrade(), mail) {
            (Some(line), Mail::Packets(packets)) if line.write_at_once(&packets).is_some() => {}
            (Some(line), mail) => line.post(mail),
            (None, _) => {}
        }
    }
}

/// One block of memory, since a channel would cost each write several reads from main memory.
pub(super) struct Line {
    /// Unbounded, so that a map never waits. The task always empties it, into a capped outbox.
    inbox: Mutex<VecDeque<Mail>>,
    task: AtomicWaker,
    end: Mutex<End>,
}

impl Line {
    pub fn new(shared: &Arc<Shared>, seat: Seat) -> Arc<Self> {
        Arc::new_cyclic(|line| {
            let links = TaskLinks::new(shared.clone(), Mailbox(line.clone()));
            let session =
                Session::new(links, seat, &shared.settings, shared.seed, shared.clock.now_ms());
            let end = Mutex::new(End { session, socket: None });
            Self { inbox: Mutex::default(), task: AtomicWaker::new(), end }
        })
    }

    pub fn end(&self) -> MutexGuard<'_, End> {
        lock(&self.end)
    }

    /// Handles the next event. A letter is taken and handled under one lock, so that no packet
    /// can slip past a hold. Mail goes before any write, so all that is waiting leaves in one.
    pub fn poll_step(&self, cx: &mut Context<'_>) -> Poll<()> {
        let mut end = self.end();
        self.task.register(cx.waker());
        let event = match self.take_letter() {
            Some(mail) => Event::Mail(mail),
            None => ready!(end.poll_event(cx)),
        };
        end.handle(event);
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

    /// `None` if they must go by mail.
    fn write_at_once(&self, packets: &Bundle) -> Option<()> {
        let mut end = self.end.try_lock().ok().filter(|_| lock(&self.inbox).is_empty())?;
        let sealed = end.session.seal_ahead(packets)?;
        let mut rest = &sealed[..];
        if !end.socket.as_mut()?.write_now(&mut rest) {
            end.session.output().extend_from_slice(rest);
            self.task.wake();
        }
        Some(())
    }
}

pub(super) struct End {
    pub session: Session<TaskLinks>,
    /// `None` until it has opened, and after it has closed.
    pub socket: Option<Socket>,
}

impl End {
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
                // So that the next packet has the same place, which is likely to be in the cache.
                written if written == output.len() => output.clear(),
                written => output.advance(written),
            }
        }
        socket.stream().poll_flush(cx)
    }
}
