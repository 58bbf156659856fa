//! The task that drives one session, over either transport.

use std::future::poll_fn;
use std::pin::pin;
use std::sync::Arc;
use std::time::Duration;

use tokio::io::AsyncWriteExt;
use tokio::sync::watch;
use tokio::time::{sleep_until, timeout};

use super::line::{Line, Socket};
use super::{Phase, Shared};
use crate::lock::lock;
use crate::session::Event;
use crate::sim::hub::Seat;
use crate::sim::save::BatchNumber;

/// How long a closing socket gets to take its last packets.
const LINGER: Duration = Duration::from_secs(2);

struct Connection {
    line: Arc<Line>,
    committed: watch::Receiver<BatchNumber>,
    phase: watch::Receiver<Phase>,
}

pub(super) async fn serve(
    shared: Arc<Shared>,
    seat: Seat,
    phase: watch::Receiver<Phase>,
    opening: impl Future<Output = Option<Socket>>,
) {
    let line = Line::new(&shared, seat);
    let mailbox = line.end().session.links.mailbox.clone();
    lock(&shared.mailboxes).insert(seat.session, mailbox);
    let mut connection = Connection { line, committed: shared.store.committed(), phase };

    let socket = tokio::select! {
        socket = opening => socket,
        _ = connection.phase.changed() => None,
    };
    match socket {
        Some(socket) => {
            connection.line.end().socket = Some(socket);
            connection.converse(&shared).await;
            connection.hang_up();
        }
        None => connection.line.end().handle(Event::Close("it never opened".into())),
    }
    lock(&shared.mailboxes).remove(&seat.session);
    connection.outlive_the_socket().await;
}

impl Connection {
    async fn converse(&mut self, shared: &Shared) {
        let mut phase = self.phase.clone();
        let mut stopping = pin!(phase.changed());
        let mut timer = pin!(sleep_until(shared.clock.instant(0)));
        loop {
            let (deadline_ms, awaited) = match &self.line.end().session {
                session if session.is_closed() => return,
                session => (session.deadline_ms(), session.awaited_batch()),
            };
            if let Some(deadline) = deadline_ms.map(|at_ms| shared.clock.instant(at_ms))
                && deadline != timer.deadline()
            {
                timer.as_mut().reset(deadline);
            }
            // The socket goes before the timer, so that after a stall a ping's answer is read in time.
            let event = tokio::select! {
                biased;
                _ = &mut stopping => Event::Stop,
                number = commit_of(&mut self.committed, awaited) => Event::Committed(number),
                () = poll_fn(|cx| self.line.poll_step(cx)) => continue,
                () = &mut timer => Event::Wake,
            };
            self.line.end().handle(event);
        }
    }

    fn hang_up(&self) {
        let mut end = self.line.end();
        end.session.links.drop_job();
        let last_words = end.session.output().split();
        if let Some(mut socket) = end.socket.take() {
            tokio::spawn(timeout(LINGER, async move {
                let mut stream = socket.stream();
                stream.write_all(&last_words).await.and(stream.shutdown().await)
            }));
        }
    }

    async fn outlive_the_socket(&mut self) {
        loop {
            let awaited = match &self.line.end().session {
                session if session.is_finished() => return,
                session => session.awaited_batch(),
            };
            let number = tokio::select! {
                () = poll_fn(|cx| self.line.poll_step(cx)) => continue,
                number = commit_of(&mut self.committed, awaited) => number,
                _ = self.phase.wait_for(|phase| *phase == Phase::Gone) => return,
            };
            self.line.end().handle(Event::Committed(number));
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
