//! A connection's socket, of any transport.

use std::pin::Pin;

use futures_util::FutureExt;
use tokio::io::{AsyncRead, AsyncWrite, AsyncWriteExt};
use tokio::net::TcpStream;
use tokio::task::coop::unconstrained;

pub(in crate::server) trait Stream:
    AsyncRead + AsyncWrite + Send + Unpin
{
}

impl<S: AsyncRead + AsyncWrite + Send + Unpin> Stream for S {}

pub(in crate::server) enum Socket {
    /// TCP is kept apart and unboxed, so that a write reads less memory.
    Tcp(TcpStream),
    Other(Box<dyn Stream>),
}

impl Socket {
    pub fn other(stream: impl Stream + 'static) -> Self {
        Self::Other(Box::new(stream))
    }

    pub fn stream(&mut self) -> Pin<&mut dyn Stream> {
        Pin::new(match self {
            Self::Tcp(stream) => stream,
            Self::Other(stream) => &mut **stream,
        })
    }

    /// Writes as much as it can without waiting, and removes that from `bytes`. Returns whether
    /// everything was written. If not, an ordinary write must follow, which also finds any error.
    pub fn write_now(&mut self, bytes: &mut &[u8]) -> bool {
        match self {
            Self::Tcp(stream) => {
                let written = stream.try_write(bytes).unwrap_or(0);
                *bytes = bytes.get(written..).unwrap_or_default();
                bytes.is_empty()
            }
            Self::Other(stream) => {
                let write = async { stream.write_all_buf(bytes).await.and(stream.flush().await) };
                // A crowd needs more writes than tokio's budget lets one task make in a turn.
                matches!(unconstrained(write).now_or_never(), Some(Ok(())))
            }
        }
    }
}
