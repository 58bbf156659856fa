//! A WebSocket as a byte stream, so that both transports share one code path.

use std::io;
use std::pin::Pin;
use std::task::{Context, Poll, ready};
use std::time::{Duration, Instant};

use bytes::{Buf, Bytes};
use futures_util::{SinkExt, StreamExt};
use tokio::io::{AsyncRead, AsyncWrite, ReadBuf};
use tokio::net::TcpStream;
use tokio_tungstenite::WebSocketStream;
use tokio_tungstenite::tungstenite::Message;
use tokio_tungstenite::tungstenite::handshake::server::Request;
use tokio_tungstenite::tungstenite::protocol::WebSocketConfig;

use crate::protocol::MAX_FRAME_BYTES;
use crate::protocol::wire;

/// Pings, pongs and empty messages may come at 10 a second, after a burst of 100.
const IDLE_MESSAGE_COST: Duration = Duration::from_millis(100);
const IDLE_MESSAGE_BURST: Duration = Duration::from_secs(10);

/// Writes each frame as one binary message, which is all that browser clients can read.
pub(crate) struct WebSocket {
    inner: WebSocketStream<TcpStream>,
    unread: Bytes,
    /// The rate limit for pings, pongs and empty messages, which no session sees and so no session
    /// can slow down. Each such message moves this time forward.
    idle_paid_until: Instant,
}

fn config() -> Option<WebSocketConfig> {
    let most_bytes = Some(MAX_FRAME_BYTES + 2);
    let config = WebSocketConfig::default().read_buffer_size(4096).write_buffer_size(16 * 1024);
    // This cap limits queued pongs. Our own frames wait in the session.
    let config = config.max_write_buffer_size(256 * 1024);
    Some(config.max_message_size(most_bytes).max_frame_size(most_bytes))
}

impl WebSocket {
    fn new(inner: WebSocketStream<TcpStream>) -> Self {
        Self { inner, unread: Bytes::new(), idle_paid_until: Instant::now() }
    }

    fn count_idle_message(&mut self) -> io::Result<()> {
        let now = Instant::now();
        self.idle_paid_until = self.idle_paid_until.max(now) + IDLE_MESSAGE_COST;
        match self.idle_paid_until > now + IDLE_MESSAGE_BURST {
            true => {
                Err(io::Error::other("it sent a flood of WebSocket messages that hold no packet"))
            }
            false => Ok(()),
        }
    }

    /// Accepts a WebSocket, and returns it with its `X-Forwarded-For` headers as one list. The
    /// headers are untrusted, since anybody can write them.
    pub async fn accept(socket: TcpStream) -> io::Result<(Self, String)> {
        let mut forwarded = String::new();
        #[allow(clippy::result_large_err, reason = "the callback's type is tungstenite's")]
        let read = |request: &Request, response| {
            let values = request.headers().get_all("x-forwarded-for").iter();
            // A byte that is not ASCII must not hide what the proxy wrote after it.
            let values = values.map(|value| String::from_utf8_lossy(value.as_bytes()));
            forwarded = Vec::from_iter(values).join(",");
            Ok(response)
        };
        let inner = tokio_tungstenite::accept_hdr_async_with_config(socket, read, config()).await;
        inner.map(|inner| (Self::new(inner), forwarded)).map_err(io::Error::other)
    }

    pub async fn connect(socket: TcpStream) -> io::Result<Self> {
        let url = format!("ws://{}/", socket.peer_addr()?);
        let opened = tokio_tungstenite::client_async_with_config(url, socket, config()).await;
        opened.map(|(inner, _)| Self::new(inner)).map_err(io::Error::other)
    }
}

impl AsyncRead for WebSocket {
    fn poll_read(
        mut self: Pin<&mut Self>,
        cx: &mut Context<'_>,
        buf: &mut ReadBuf<'_>,
    ) -> Poll<io::Result<()>> {
        while self.unread.is_empty() {
            match ready!(self.inner.poll_next_unpin(cx)).transpose().map_err(io::Error::other)? {
                Some(Message::Binary(bytes)) if !bytes.is_empty() => self.unread = bytes,
                Some(Message::Text(_)) => {
                    return Poll::Ready(Err(io::Error::other("a WebSocket message was text")));
                }

                Some(Message::Close(_)) | None => return Poll::Ready(Ok(())),
                Some(_) => self.count_idle_message()?,
            }
        }
        let length = self.unread.len().min(buf.remaining());
        buf.put_slice(&self.unread.copy_to_bytes(length));
        Poll::Ready(Ok(()))
    }
}

impl AsyncWrite for WebSocket {
    fn poll_write(
        mut self: Pin<&mut Self>,
        cx: &mut Context<'_>,
        buf: &[u8],
    ) -> Poll<io::Result<usize>> {
        ready!(self.inner.poll_ready_unpin(cx)).map_err(io::Error::other)?;
        let frame = wire::frame_bytes(buf).and_then(|length| buf.get(..length)).unwrap_or(buf);
        let message = Message::Binary(Bytes::copy_from_slice(frame));
        self.inner.start_send_unpin(message).map_err(io::Error::other)?;
        Poll::Ready(Ok(frame.len()))
    }

    fn poll_flush(mut self: Pin<&mut Self>, cx: &mut Context<'_>) -> Poll<io::Result<()>> {
        self.inner.poll_flush_unpin(cx).map_err(io::Error::other)
    }

    fn poll_shutdown(mut self: Pin<&mut Self>, cx: &mut Context<'_>) -> Poll<io::Result<()>> {
        self.inner.poll_close_unpin(cx).map_err(io::Error::other)
    }
}
