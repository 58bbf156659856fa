//! A WebSocket as a byte stream, so that both transports share one code path.

use std::io;
use std::pin::Pin;
use std::task::{Context, Poll, ready};

use bytes::{Buf, Bytes};
use futures_util::{SinkExt, StreamExt};
use tokio::io::{AsyncRead, AsyncWrite, ReadBuf};
use tokio::net::TcpStream;
use tokio_tungstenite::WebSocketStream;
use tokio_tungstenite::tungstenite::Message;
use tokio_tungstenite::tungstenite::protocol::WebSocketConfig;

use crate::packet::MAX_FRAME_BYTES;
use crate::wire;

/// Writes each frame as one binary message, which is all that browser clients can read.
pub(crate) struct WebSocket {
    inner: WebSocketStream<TcpStream>,
    unread: Bytes,
}

fn config() -> Option<WebSocketConfig> {
    let most_bytes = Some(MAX_FRAME_BYTES + 2);
    let config = WebSocketConfig::default().read_buffer_size(4096).write_buffer_size(16 * 1024);
    Some(config.max_message_size(most_bytes).max_frame_size(most_bytes))
}

impl WebSocket {
    pub async fn accept(socket: TcpStream) -> io::Result<Self> {
        let inner = tokio_tungstenite::accept_async_with_config(socket, config()).await;
        Ok(Self { inner: inner.map_err(io::Error::other)?, unread: Bytes::new() })
    }

    pub async fn connect(socket: TcpStream) -> io::Result<Self> {
        let url = format!("ws://{}/", socket.peer_addr()?);
        let opened = tokio_tungstenite::client_async_with_config(url, socket, config()).await;
        Ok(Self { inner: opened.map_err(io::Error::other)?.0, unread: Bytes::new() })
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
                Some(Message::Binary(bytes)) => self.unread = bytes,
                Some(Message::Text(_)) => {
                    return Poll::Ready(Err(io::Error::other("a WebSocket message was text")));
                }
                Some(Message::Ping(_) | Message::Pong(_) | Message::Frame(_)) => {}
                Some(Message::Close(_)) | None => return Poll::Ready(Ok(())),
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
