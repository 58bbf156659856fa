//! Streams a live map to `tilekeep watch`.

use std::time::Duration;

use axum::extract::{Path, Request};
use axum::http::{StatusCode, header};
use axum::response::{IntoResponse, Response};
use bytes::Bytes;
use futures_util::{SinkExt, StreamExt};
use hyper::upgrade::Upgraded;
use hyper_util::rt::TokioIo;
use tokio::sync::broadcast::error::RecvError;
use tokio::time::{Instant, MissedTickBehavior, interval_at, timeout};
use tokio_tungstenite::WebSocketStream;
use tokio_tungstenite::tungstenite::Message;
use tokio_tungstenite::tungstenite::handshake::derive_accept_key;
use tokio_tungstenite::tungstenite::protocol::frame::coding::CloseCode;
use tokio_tungstenite::tungstenite::protocol::{CloseFrame, Role, WebSocketConfig};

use super::State;
use super::failure::Failure;
use super::maps::no_map;
use super::who::Who;
use crate::recording::{Feed, world_frames};
use crate::server::Handle;
use crate::sim::MapSim;

pub(crate) const MAX_VIEWERS: usize = 32;

const MAX_MESSAGE_BYTES: usize = 64 * 1024;
const SEND_TIMEOUT: Duration = Duration::from_secs(10);

/// A viewer must answer each ping before the next, since a socket's buffers hide a stalled viewer
/// for minutes. Pings also tell the viewer of a sleeping map that the server is alive.
pub(crate) const PING_EVERY: Duration = Duration::from_secs(10);

const RELOADED: &str = "the world was reloaded";
const UNSERIALIZABLE: &str = "the map or its world fails to serialize";
const TOO_SLOW: &str = "this viewer fell too far behind";

pub(crate) fn route(map: i32) -> String {
    format!("/api/maps/{map}/watch")
}

type Socket = WebSocketStream<TokioIo<Upgraded>>;

pub(super) async fn watch(
    admin: State,
    who: Who,
    Path(map): Path<i32>,
    request: Request,
) -> Result<Response, Failure> {
    if !MapSim::maps_of(&admin.server.world().content).any(|other| other.id == map) {
        return Err(no_map(map));
    }
    let key = request.headers().get(header::SEC_WEBSOCKET_KEY);
    let key = key.ok_or(Failure::new(StatusCode::UPGRADE_REQUIRED, "this route is a WebSocket"))?;
    let headers = [
        (header::CONNECTION, "upgrade".into()),
        (header::UPGRADE, "websocket".into()),
        (header::SEC_WEBSOCKET_ACCEPT, derive_accept_key(key.as_bytes())),
    ];
    let permit = admin.viewers.clone().try_acquire_owned();
    let permit = permit
        .map_err(|_| Failure::unavailable(format!("there are {MAX_VIEWERS} viewers already")))?;
    let server = admin.server.clone();
    tokio::spawn(async move {
        let Ok(stream) = hyper::upgrade::on(request).await else { return };
        // A viewer sends only pongs and a close frame, so small limits are enough.
        let config = WebSocketConfig::default()
            .read_buffer_size(256)
            .max_message_size(Some(256))
            .max_frame_size(Some(256));
        let mut socket =
            Socket::from_raw_socket(TokioIo::new(stream), Role::Server, Some(config)).await;
        let cause = tokio::select! {
            Err(cause) = stream_map(&server, &mut socket, map) => cause,
            () = who.signed_out() => "the sign-in has ended",
        };
        drop(permit);
        tracing::info!("a viewer of map {map} is gone: {cause}");
        let code = if cause == RELOADED { CloseCode::Restart } else { CloseCode::Away };
        let goodbye = CloseFrame { code, reason: cause.into() };
        let _ = timeout(Duration::from_secs(1), socket.close(Some(goodbye))).await;
    });
    Ok((StatusCode::SWITCHING_PROTOCOLS, headers).into_response())
}

async fn stream_map(
    server: &Handle,
    socket: &mut Socket,
    map: i32,
) -> Result<std::convert::Infallible, &'static str> {
    // Send the world first, so that a long download does not count as falling behind.
    let mut worlds = server.worlds();
    let world = worlds.borrow_and_update().clone();
    for frame in world_frames(world.source()) {
        send(socket, frame.map_err(|_| UNSERIALIZABLE)?.into()).await?;
    }
    let Feed { content, opening, mut ticks } =
        server.watch(map).await.map_err(|_| "the map is closed after repeated panics")?;
    if content != world.content_hash() {
        return Err(RELOADED);
    }
    drop(world);
    send(socket, opening.map_err(|_| UNSERIALIZABLE)?.into()).await?;
    let (mut pings, mut is_answered) = (interval_at(Instant::now() + PING_EVERY, PING_EVERY), true);
    // After a late ping, the next one must still wait a full interval.
    pings.set_missed_tick_behavior(MissedTickBehavior::Delay);
    loop {
        tokio::select! {
            tick = ticks.recv() => match tick {
                Ok(bytes) => send(socket, bytes).await?,
                Err(RecvError::Lagged(_)) => return Err(TOO_SLOW),
                Err(RecvError::Closed) if worlds.has_changed().unwrap_or(false) => return Err(RELOADED),
                Err(RecvError::Closed) => return Err("the map has stopped"),
            },
            _ = pings.tick() => match std::mem::take(&mut is_answered) {
                true => send_message(socket, Message::Ping(Bytes::new())).await?,
                false => return Err(TOO_SLOW),
            },
            message = socket.next() => match message {
                Some(Ok(Message::Pong(_))) => is_answered = true,
                // Sending the pong here detects a viewer that pings but never reads.
                Some(Ok(Message::Ping(bytes))) => send_message(socket, Message::Pong(bytes)).await?,
                _ => return Err("the viewer left"),
            },
        }
    }
}

async fn send(socket: &mut Socket, mut bytes: Bytes) -> Result<(), &'static str> {
    while !bytes.is_empty() {
        let piece = bytes.split_to(bytes.len().min(MAX_MESSAGE_BYTES));
        send_message(socket, Message::Binary(piece)).await?;
    }
    Ok(())
}

async fn send_message(socket: &mut Socket, message: Message) -> Result<(), &'static str> {
    let sent = timeout(SEND_TIMEOUT, socket.send(message)).await.map_err(|_| TOO_SLOW)?;
    sent.map_err(|_| "the viewer left")
}
