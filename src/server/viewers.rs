//! Streams a live map to those who hold the admin token.

use std::sync::Arc;
use std::time::Duration;

use bytes::Bytes;
use futures_util::{SinkExt, StreamExt};
use subtle::ConstantTimeEq;
use tokio::io::{AsyncRead, AsyncWrite};
use tokio::net::TcpListener;
use tokio::sync::broadcast::error::RecvError;
use tokio::sync::oneshot;
use tokio::task::JoinSet;
use tokio::time::{Instant, MissedTickBehavior, interval_at, timeout};
use tokio_tungstenite::tungstenite::Message;
use tokio_tungstenite::tungstenite::handshake::server::{
    Callback, ErrorResponse, Request, Response,
};
use tokio_tungstenite::tungstenite::http::{StatusCode, header};
use tokio_tungstenite::tungstenite::protocol::frame::coding::CloseCode;
use tokio_tungstenite::tungstenite::protocol::{CloseFrame, WebSocketConfig};
use tokio_tungstenite::{WebSocketStream, accept_hdr_async_with_config};

use super::Shared;
use super::listener::{UPGRADE_TIMEOUT, next_socket};
use super::map_actor::Letter;
use crate::recording::{Feed, world_frames};

/// With those who have not shown their token yet.
const MAX_CONNECTIONS: usize = 32;

const MAX_MESSAGE_BYTES: usize = 64 * 1024;
const SEND_TIMEOUT: Duration = Duration::from_secs(10);

/// Each must be answered by the next, since a socket's buffers hide a stalled viewer for minutes.
/// They also tell a viewer that a sleeping map's server is alive.
pub(crate) const PING_EVERY: Duration = Duration::from_secs(10);

const TOO_SLOW: &str = "this viewer fell too far behind";

pub(crate) fn route(map: i32) -> String {
    format!("/api/maps/{map}/watch")
}

pub(super) async fn accept(shared: Arc<Shared>, listener: TcpListener, token: String) {
    let (token, mut viewers) = (Arc::new(token), JoinSet::new());
    loop {
        let (socket, address) = next_socket(&listener).await;
        while viewers.try_join_next().is_some() {}
        if viewers.len() >= MAX_CONNECTIONS {
            tracing::info!(%address, "refused a viewer: the admin port has {MAX_CONNECTIONS} connections");
            continue;
        }
        let (shared, token) = (shared.clone(), token.clone());
        viewers.spawn(async move {
            let cause = serve(&shared, socket, &token).await;
            tracing::info!(%address, "a connection to the admin port ended: {cause}");
        });
    }
}

/// Judges a request to upgrade, and leaves the id of the map or the refusal in `verdict`.
struct Doorman<'a> {
    shared: &'a Shared,
    token: &'a str,
    verdict: &'a mut Result<i32, &'static str>,
}

impl Callback for Doorman<'_> {
    fn on_request(self, request: &Request, response: Response) -> Result<Response, ErrorResponse> {
        let shown = request.headers().get(header::AUTHORIZATION).map(|value| value.as_bytes());
        let is_admin = shown.unwrap_or_default().ct_eq(format!("Bearer {}", self.token).as_bytes());
        let path = request.uri().path();
        let id = path.split('/').nth(3).and_then(|id| id.parse().ok());
        let (status, cause) =
            match id.filter(|id| route(*id) == path && self.shared.maps.contains_key(id)) {
                _ if !bool::from(is_admin) => {
                    (StatusCode::UNAUTHORIZED, "the token is wrong or missing")
                }
                None => (StatusCode::NOT_FOUND, "there is no such map"),
                Some(id) => {
                    *self.verdict = Ok(id);
                    return Ok(response);
                }
            };
        *self.verdict = Err(cause);
        let mut refusal = ErrorResponse::new(Some(cause.into()));
        *refusal.status_mut() = status;
        Err(refusal)
    }
}

/// Gives the reason that it ended.
pub(super) async fn serve<S>(shared: &Shared, stream: S, token: &str) -> &'static str
where
    S: AsyncRead + AsyncWrite + Unpin,
{
    let mut verdict = Err("it did not ask for a WebSocket");
    // A viewer has nothing to say but pongs and goodbye.
    let config = WebSocketConfig::default()
        .read_buffer_size(256)
        .max_message_size(Some(256))
        .max_frame_size(Some(256));
    let doorman = Doorman { shared, token, verdict: &mut verdict };
    let opened =
        timeout(UPGRADE_TIMEOUT, accept_hdr_async_with_config(stream, doorman, Some(config))).await;
    let (Ok(Ok(mut socket)), Ok(map)) = (opened, verdict) else {
        return verdict.err().unwrap_or("the viewer left");
    };
    let Err(cause) = stream_map(shared, &mut socket, map).await;
    let goodbye = CloseFrame { code: CloseCode::Away, reason: cause.into() };
    let _ = timeout(Duration::from_secs(1), socket.close(Some(goodbye))).await;
    cause
}

async fn stream_map<S: AsyncRead + AsyncWrite + Unpin>(
    shared: &Shared,
    socket: &mut WebSocketStream<S>,
    map: i32,
) -> Result<std::convert::Infallible, &'static str> {
    // The world goes first, so that a long download does not count as falling behind.
    for frame in world_frames(shared.world.source()) {
        send(socket, frame.into()).await?;
    }
    let (viewer, feed) = oneshot::channel();
    if let Some(actor) = shared.maps.get(&map) {
        let _ = actor.send(Letter::Watch(viewer));
    }
    let Feed { opening, mut ticks } =
        feed.await.map_err(|_| "the map is closed after repeated panics")?;
    send(socket, opening.into()).await?;
    let (mut pings, mut is_answered) = (interval_at(Instant::now() + PING_EVERY, PING_EVERY), true);
    // A late ping must not bring the next one with it.
    pings.set_missed_tick_behavior(MissedTickBehavior::Delay);
    loop {
        tokio::select! {
            tick = ticks.recv() => match tick {
                Ok(bytes) => send(socket, bytes).await?,
                Err(RecvError::Lagged(_)) => return Err(TOO_SLOW),
                Err(RecvError::Closed) => return Err("the map has stopped"),
            },
            _ = pings.tick() => match std::mem::take(&mut is_answered) {
                true => send_message(socket, Message::Ping(Bytes::new())).await?,
                false => return Err(TOO_SLOW),
            },
            message = socket.next() => match message {
                Some(Ok(Message::Pong(_))) => is_answered = true,
                // Answered here, so that one who pings and never reads is found out.
                Some(Ok(Message::Ping(bytes))) => send_message(socket, Message::Pong(bytes)).await?,
                _ => return Err("the viewer left"),
            },
        }
    }
}

async fn send<S: AsyncRead + AsyncWrite + Unpin>(
    socket: &mut WebSocketStream<S>,
    mut bytes: Bytes,
) -> Result<(), &'static str> {
    while !bytes.is_empty() {
        let piece = bytes.split_to(bytes.len().min(MAX_MESSAGE_BYTES));
        send_message(socket, Message::Binary(piece)).await?;
    }
    Ok(())
}

async fn send_message<S: AsyncRead + AsyncWrite + Unpin>(
    socket: &mut WebSocketStream<S>,
    message: Message,
) -> Result<(), &'static str> {
    let sent = timeout(SEND_TIMEOUT, socket.send(message)).await.map_err(|_| TOO_SLOW)?;
    sent.map_err(|_| "the viewer left")
}
