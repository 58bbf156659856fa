//! Moves a bot's bytes over a real connection, on the real clock.

use std::future::poll_fn;
use std::io;
use std::mem::MaybeUninit;
use std::net::{Ipv4Addr, SocketAddr};
use std::pin::Pin;
use std::sync::Arc;
use std::sync::atomic::{AtomicU32, Ordering};
use std::task::{Poll, ready};
use std::time::Duration;

use futures_util::future::BoxFuture;
use tokio::io::{AsyncRead, AsyncWrite, AsyncWriteExt, DuplexStream, ReadBuf};
use tokio::net::{TcpSocket, TcpStream};
use tokio::time::{Instant, timeout};

use super::{PATIENCE_MS, Route, SharedClient};
use crate::protocol::websocket::WebSocket;

pub(super) enum Target {
    Tcp(SocketAddr),
    WebSocket(SocketAddr),
    Local(Box<dyn Fn() -> DuplexStream + Send + Sync>),
}

pub(super) struct Socket {
    target: Target,
    epoch: Instant,
    /// Counts the connections, if each is to come from a loopback address of its own.
    sources: Option<AtomicU32>,
}

impl Socket {
    pub fn new(target: Target) -> Self {
        Self { target, epoch: Instant::now(), sources: None }
    }

    pub fn from_many_addresses(target: Target) -> Self {
        Self { sources: Some(AtomicU32::new(0)), ..Self::new(target) }
    }

    async fn connect(&self, address: SocketAddr) -> io::Result<TcpStream> {
        // Only Linux treats all of 127.0.0.0/8 as loopback without extra configuration.
        let is_possible =
            cfg!(target_os = "linux") && address.is_ipv4() && address.ip().is_loopback();
        let Some(sources) = self.sources.as_ref().filter(|_| is_possible) else {
            return TcpStream::connect(address).await;
        };
        let n = sources.fetch_add(1, Ordering::Relaxed);
        let source = Ipv4Addr::new(127, 1, (n / 250 % 250) as u8, 1 + (n % 250) as u8);
        let socket = TcpSocket::new_v4()?;
        socket.bind((source, 0).into())?;
        socket.connect(address).await
    }

    async fn open(&self, address: SocketAddr, shared: Arc<SharedClient>) -> io::Result<()> {
        let socket = self.connect(address).await?;
        socket.set_nodelay(true)?;
        match self.target {
            Target::WebSocket(_) => {
                tokio::spawn(pump(WebSocket::connect(socket).await?, shared, self.epoch))
            }
            _ => tokio::spawn(pump(socket, shared, self.epoch)),
        };
        Ok(())
    }
}

impl Route for Socket {
    fn dial(&self, shared: Arc<SharedClient>) -> BoxFuture<'_, Result<(), String>> {
        Box::pin(async move {
            let address = match &self.target {
                Target::Tcp(address) | Target::WebSocket(address) => *address,
                Target::Local(connect) => {
                    tokio::spawn(pump(connect(), shared, self.epoch));
                    return Ok(());
                }
            };
            let opened =
                timeout(Duration::from_millis(PATIENCE_MS as u64), self.open(address, shared))
                    .await;
            opened
                .map_err(io::Error::from)
                .flatten()
                .map_err(|error| format!("cannot connect to {address}: {error}"))
        })
    }

    fn now_ms(&self) -> i64 {
        super::millis(self.epoch.elapsed())
    }

    fn sleep_until(&self, at_ms: i64) -> BoxFuture<'static, ()> {
        Box::pin(tokio::time::sleep_until(self.epoch + Duration::from_millis(at_ms.max(0) as u64)))
    }
}

async fn pump(
    mut stream: impl AsyncRead + AsyncWrite + Unpin,
    shared: Arc<SharedClient>,
    epoch: Instant,
) {
    let outcome: io::Result<()> = async {
        loop {
            let (output, has_hung_up, is_frozen) = {
                let mut client = shared.client();
                (client.output.split(), client.has_hung_up, client.is_frozen)
            };
            stream.write_all(&output).await?;
            stream.flush().await?;
            if has_hung_up {
                return stream.shutdown().await;
            }
            tokio::select! {
                () = shared.changed.notified() => {}
                read = read_once(&mut stream, &shared, epoch), if !is_frozen => if read? == 0 {
                    return Ok(());
                },
            }
        }
    }
    .await;
    shared.close(outcome.err().map(|error| error.to_string()));
}

/// Hands the client what has arrived, and returns its length. The buffer is on the stack, since
/// thousands of bots would each find a buffer of their own gone from the cache.
async fn read_once(
    stream: &mut (impl AsyncRead + Unpin),
    shared: &SharedClient,
    epoch: Instant,
) -> io::Result<usize> {
    poll_fn(|cx| {
        let mut bytes = [MaybeUninit::uninit(); 8192];
        let mut buffer = ReadBuf::uninit(&mut bytes);
        ready!(Pin::new(&mut *stream).poll_read(cx, &mut buffer))?;
        shared.receive(buffer.filled(), super::millis(epoch.elapsed()));
        Poll::Ready(Ok(buffer.filled().len()))
    })
    .await
}
