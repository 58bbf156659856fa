//! A session with its socket. Its own task drives it, but a map may write to it while it is idle,
//! which spares waking that task for every player at every tick.

#[cfg(test)]
mod tests;

use std::io;
use std::mem::MaybeUninit;
use std::pin::{Pin, pin};
use std::sync::{Arc, Mutex, Weak};
use std::task::{Context, Poll, Waker, ready};

use bytes::Buf;
use tokio::io::{AsyncRead, AsyncWrite, ReadBuf};
use tokio::sync::mpsc;
use tokio::task::coop::unconstrained;

use super::Shared;
use super::links::TaskLinks;
use crate::packet::Bundle;
use crate::session::{Event, Outcome, Session};
use crate::sim::Mail;
use crate::sim::hub::Seat;

pub(super) trait Socket: AsyncRead + AsyncWrite + Send {}

impl<S: AsyncRead + AsyncWrite + Send> Socket for S {}

/// The way to one session.
#[derive(Clone)]
pub(super) struct Mailbox {
    /// Unbounded, so that a map never waits. The task always empties it, into a capped outbox.
    queue: mpsc::UnboundedSender<Mail>,
    line: Weak<Mutex<Line>>,
}

impl Mailbox {
    /// A session outlives its stay on a map, unless the whole server is going down.
    pub fn send(&self, mail: Mail) {
        let _ = self.queue.send(mail);
    }

    /// As `send`, but packets with nothing ahead of them are written here and now.
    /// Never call it with the hub locked, since a session that overflows tells the hub.
    pub fn deliver(&self, now_ms: i64, mail: Mail) {
        let (Mail::Packets(_), Some(line)) = (&mail, self.line.upgrade()) else {
            return self.send(mail);
        };
        match (line.try_lock(), mail) {
            (Ok(mut line), Mail::Packets(packets)) if line.is_idle() => {
                if !line.write_at_once(now_ms, &packets) {
                    // It only wakes the task, to see to what is left.
                    self.send(Mail::Packets(Bundle::default()));
                }
            }
            (_, mail) => self.send(mail),
        }
    }
}

pub(super) struct Line {
    pub session: Session<TaskLinks>,
    /// `None` until it has opened, and after it has closed.
    pub socket: Option<Pin<Box<dyn Socket>>>,
    mail: mpsc::UnboundedReceiver<Mail>,
}

impl Line {
    pub fn new(shared: &Arc<Shared>, seat: Seat) -> Arc<Mutex<Self>> {
        Arc::new_cyclic(|line| {
            let (queue, mail) = mpsc::unbounded_channel();
            let links = TaskLinks::new(shared.clone(), Mailbox { queue, line: line.clone() });
            let session =
                Session::new(links, seat, &shared.settings, shared.seed, shared.clock.now_ms());
            Mutex::new(Self { session, socket: None, mail })
        })
    }

    pub fn handle(&mut self, event: Event) {
        self.session.handle(self.session.links.shared.clock.now_ms(), event);
    }

    /// Handles the next event. A letter is taken and handled under one lock, so that no packet
    /// can slip past a hold.
    pub fn poll_step(&mut self, cx: &mut Context<'_>) -> Poll<()> {
        self.poll_event(cx).map(|event| self.handle(event))
    }

    /// Mail is taken before anything is written, so all that is waiting leaves in one write.
    fn poll_event(&mut self, cx: &mut Context<'_>) -> Poll<Event> {
        if let Poll::Ready(Some(mail)) = self.mail.poll_recv(cx) {
            return Poll::Ready(Event::Mail(mail));
        }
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
        Poll::Ready(match (ready!(socket.as_mut().poll_read(cx, &mut buffer)), buffer.filled()) {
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
            match ready!(socket.as_mut().poll_write(cx, output))? {
                0 => return Poll::Ready(Err(io::ErrorKind::WriteZero.into())),
                // So that the next packet has the same place, which is likely to be in the cache.
                written if written == output.len() => output.clear(),
                written => output.advance(written),
            }
        }
        socket.as_mut().poll_flush(cx)
    }

    fn is_idle(&self) -> bool {
        self.mail.is_empty() && self.session.has_nothing_to_send()
    }

    /// Whether all of it has left.
    fn write_at_once(&mut self, now_ms: i64, packets: &Bundle) -> bool {
        self.session.relay(now_ms, packets);
        // A crowd is more writes than the runtime would let one task make in a turn.
        let write = pin!(unconstrained(std::future::poll_fn(|cx| self.poll_write_all(cx))));
        matches!(write.poll(&mut Context::from_waker(Waker::noop())), Poll::Ready(Ok(())))
            && !self.session.is_closed()
    }
}
