//! The task that drives one session, over either transport.

use std::future::poll_fn;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::pin::pin;
use std::sync::Arc;
use std::time::Duration;

use futures_util::FutureExt;
use tokio::io::{self, AsyncWriteExt};
use tokio::sync::watch;
use tokio::time::{sleep_until, timeout};

use super::peer::{Peer, Socket};
use super::{Phase, Shared};
use crate::lock::lock;
use crate::records::BatchNumber;
use crate::session::Event;
use crate::sim::hub::ConnectionIds;
use crate::sim::{Input, SessionId};

/// How long a closing socket gets to take its last packets.
const LINGER: Duration = Duration::from_secs(2);

/// The most closed sockets that may wait for their clients to hang up. Further ones do not wait.
pub(super) const MAX_LINGERING: usize = 128;

/// One session's connection. Dropping it releases the session's ids and its account, however its
/// task ends.
struct Connection {
    shared: Arc<Shared>,
    session: SessionId,
    peer: Arc<Peer>,
    committed: watch::Receiver<BatchNumber>,
    phase: watch::Receiver<Phase>,
}

pub(super) async fn serve(
    shared: Arc<Shared>,
    ids: ConnectionIds,
    phase: watch::Receiver<Phase>,
    opening: impl Future<Output = Option<Socket>>,
) {
    let peer = Peer::new(&shared, ids);
    let mailbox = peer.state().session.links.mailbox.clone();
    lock(&shared.mailboxes).insert(ids.session, mailbox);
    let (session, committed) = (ids.session, shared.store.committed());
    let mut connection = Connection { shared, session, peer, committed, phase };
    if AssertUnwindSafe(connection.run(opening)).catch_unwind().await.is_err() {
        tracing::error!(session = session.0, "a connection panicked, and is closed");
        connection.save_after_a_panic().await;
    }
}

impl Drop for Connection {
    fn drop(&mut self) {
        lock(&self.shared.mailboxes).remove(&self.session);
        self.shared.with_hub(|hub| hub.disconnect(self.session));
    }
}

impl Connection {
    async fn run(&mut self, opening: impl Future<Output = Option<Socket>>) {
        let socket = tokio::select! {
            socket = opening => socket,
            _ = self.phase.changed() => None,
        };
        match socket {
            Some(socket) => {
                self.peer.state().socket = Some(socket);
                self.exchange_packets().await;
                self.hang_up();
            }
            None => self.peer.state().handle(Event::Close("it never opened".into())),
        }
        lock(&self.shared.mailboxes).remove(&self.session);
        self.wait_for_the_last_save().await;
    }

    /// Takes the character off its map after a panic, and queues its last save, which a later
    /// login reads. It waits for nothing of the session, which may have stopped half way.
    async fn save_after_a_panic(&self) {
        let handle =
            |event| drop(catch_unwind(AssertUnwindSafe(|| self.peer.state().handle(event))));
        self.peer.state().socket = None;
        handle(Event::Close("its connection panicked".into()));
        let map = self.peer.state().session.links.last_map();
        if let Some(map) = map {
            self.shared.tell_map(map, Input::Leave(self.session).into());
            // A map reads its letters in order, so it has released the character by the time it
            // answers.
            let _ = self.shared.look(map, |_| ()).await;
        }
        while let Some(mail) = self.peer.take_letter() {
            handle(Event::Mail(mail));
        }
    }

    async fn exchange_packets(&mut self) {
        let shared = self.shared.clone();
        let mut phase = self.phase.clone();
        let mut stopping = pin!(phase.changed());
        let mut timer = pin!(sleep_until(shared.clock.instant(0)));
        loop {
            let (deadline_ms, awaited) = match &self.peer.state().session {
                session if session.is_closed() => return,
                session => (session.deadline_ms(), session.awaited_batch()),
            };
            if let Some(deadline) = deadline_ms.map(|at_ms| shared.clock.instant(at_ms))
                && deadline != timer.deadline()
            {
                timer.as_mut().reset(deadline);
            }
            // Poll the socket before the timer, so that after a stall a ping's answer is read in
            // time.
            let event = tokio::select! {
                biased;
                _ = &mut stopping => Event::Stop,
                number = commit_of(&mut self.committed, awaited) => Event::Committed(number),
                () = poll_fn(|cx| self.peer.poll_step(cx)) => continue,
                () = &mut timer => Event::Wake,
            };
            self.peer.state().handle(event);
        }
    }

    fn hang_up(&self) {
        let mut state = self.peer.state();
        state.session.links.drop_job();
        let unsent = state.session.output().split();
        let Some(mut socket) = state.socket.take() else { return };
        let turn = self.shared.lingering.clone().try_acquire_owned().ok();
        tokio::spawn(async move {
            let parting = async {
                let mut stream = socket.stream();
                stream.write_all(&unsent).await?;
                stream.shutdown().await?;
                match turn {
                    Some(_) => io::copy(&mut stream, &mut io::sink()).await.map(drop),
                    None => Ok(()),
                }
            };
            // EndlessClient reads on past the end of a stream, and notices only a reset.
            if timeout(LINGER, parting).await.is_err()
                && let Socket::Tcp(stream) = &socket
            {
                let _ = stream.set_zero_linger();
            }
        });
    }

    async fn wait_for_the_last_save(&mut self) {
        loop {
            let awaited = match &self.peer.state().session {
                session if session.is_finished() => return,
                session => session.awaited_batch(),
            };
            let number = tokio::select! {
                () = poll_fn(|cx| self.peer.poll_step(cx)) => continue,
                number = commit_of(&mut self.committed, awaited) => number,
                _ = self.phase.wait_for(|phase| *phase == Phase::Gone) => return,
            };
            self.peer.state().handle(Event::Committed(number));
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
