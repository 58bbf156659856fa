//! Accepts sockets, and gives each a connection task.

use std::io::ErrorKind;
use std::net::{IpAddr, SocketAddr};
use std::sync::Arc;
use std::time::Duration;

use tokio::io::{AsyncRead, AsyncWrite, DuplexStream};
use tokio::net::{TcpListener, TcpSocket, TcpStream, lookup_host};
use tokio::time::{sleep, timeout};

use super::{Phase, ServerError, Shared, connection};
use crate::lock::lock;
use crate::websocket::WebSocket;

pub(super) const UPGRADE_TIMEOUT: Duration = Duration::from_secs(10);

/// Connections that the system holds until they are accepted.
const BACKLOG: u32 = 1024;

#[derive(Clone, Copy)]
pub(super) enum Transport {
    Tcp,
    WebSocket,
}

/// `key` is the setting that chose the port, in the section that has the host.
pub(super) async fn bind(
    host: &str,
    port: u16,
    key: &str,
) -> Result<(TcpListener, SocketAddr), ServerError> {
    let bound = async {
        // The stock client has no IPv6, so "localhost" must mean 127.0.0.1.
        let address = lookup_host((host, port))
            .await?
            .min_by_key(SocketAddr::is_ipv6)
            .ok_or(ErrorKind::AddrNotAvailable)?;
        let socket = if address.is_ipv4() { TcpSocket::new_v4() } else { TcpSocket::new_v6() }?;
        socket.set_reuseaddr(cfg!(unix))?;
        socket.bind(address)?;
        let listener = socket.listen(BACKLOG)?;
        listener.local_addr().map(|address| (listener, address))
    };
    let section = key.split('.').next().unwrap_or_default();
    bound.await.map_err(|error: std::io::Error| {
        ServerError(match error.kind() {
            ErrorKind::AddrInUse => format!("port {port} on {host} is already in use; stop the program that has it, or choose another with --set {key}=PORT"),
            ErrorKind::AddrNotAvailable => format!("cannot listen on {host}: it is not an address of this machine; check {section}.host"),
            _ => format!("cannot listen on {host}:{port}: {error}; check {section}.host and {key}"),
        })
    })
}

pub(super) async fn next_socket(listener: &TcpListener) -> (TcpStream, IpAddr) {
    loop {
        match listener.accept().await {
            Ok((socket, peer)) => {
                let _ = socket.set_nodelay(true);
                return (socket, peer.ip().to_canonical());
            }
            Err(error) => {
                // Most often the limit on open files, which passes when someone leaves.
                tracing::warn!("cannot accept a connection: {error}");
                sleep(Duration::from_millis(500)).await;
            }
        }
    }
}

pub(super) async fn accept(shared: Arc<Shared>, listener: TcpListener, transport: Transport) {
    loop {
        let (socket, peer) = next_socket(&listener).await;
        let address = Some(peer);
        match transport {
            Transport::Tcp => admit(&shared, address, async { Some(socket) }),
            Transport::WebSocket => admit(&shared, address, async {
                timeout(UPGRADE_TIMEOUT, WebSocket::accept(socket)).await.ok()?.ok()
            }),
        }
    }
}

pub(super) fn admit_local(shared: &Arc<Shared>, stream: DuplexStream) {
    admit(shared, None, async { Some(stream) });
}

/// The limits are checked before `opening` runs, so a refusal costs next to nothing.
fn admit<S>(
    shared: &Arc<Shared>,
    address: Option<IpAddr>,
    opening: impl Future<Output = Option<S>> + Send + 'static,
) where
    S: AsyncRead + AsyncWrite + Send + 'static,
{
    let phase = shared.phase.subscribe();
    if *phase.borrow() != Phase::Serving {
        return;
    }
    let seat = lock(&shared.hub).connect(address);
    match seat {
        Ok(seat) => {
            tracing::debug!(session = seat.session.0, ?address, "connected");
            tokio::spawn(connection::serve(shared.clone(), seat, phase, opening));
        }
        Err(refusal) => {
            shared.metrics.count(refusal.into());
            tracing::info!(
                address = address.map(tracing::field::display),
                "refused a connection: {refusal}"
            );
        }
    }
}
