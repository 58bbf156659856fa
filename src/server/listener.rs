//! Accepts sockets, and gives each a connection task.

use std::io::ErrorKind;
use std::net::{IpAddr, SocketAddr};
use std::sync::Arc;
use std::time::Duration;

use tokio::io::DuplexStream;
use tokio::net::{TcpListener, TcpSocket, TcpStream, lookup_host};
use tokio::time::{sleep, timeout};

use super::peer::Socket;
use super::{Phase, ServerError, Shared, connection};
use crate::content::World;
use crate::lock::lock;
use crate::protocol::websocket::WebSocket;
use crate::sim::hub::{ConnectionIds, EntryRefusal};

/// The system holds this many connections until they are accepted.
const BACKLOG: u32 = 1024;

#[derive(Clone, Copy)]
pub(super) enum Transport {
    Tcp,
    WebSocket,
}

/// The game's listening sockets, each with its address.
pub(crate) struct Ports {
    pub(super) tcp: (TcpListener, SocketAddr),
    pub(super) websocket: Option<(TcpListener, SocketAddr)>,
}

impl Ports {
    /// Binds a world's ports, unless it has no map to serve.
    pub async fn bind(world: &World) -> Result<Self, ServerError> {
        let settings = &world.settings;
        if world.content.maps.is_empty() {
            let folder = settings.data.join("maps");
            let cause = format!("this world has no maps; put some in {}", folder.display());
            return Err(ServerError(cause));
        }
        let tcp = bind(&settings.host, settings.port, "server.port").await?;
        let websocket = match settings.websocket_port {
            Some(port) => Some(bind(&settings.host, port, "server.websocket_port").await?),
            None => None,
        };
        Ok(Self { tcp, websocket })
    }
}

pub(crate) struct BindError {
    pub is_in_use: bool,
    pub cause: String,
}

impl From<BindError> for ServerError {
    fn from(error: BindError) -> Self {
        Self(error.cause)
    }
}

/// Listens on a port. `key` is the setting that chose it, in the section that has the host.
pub(crate) async fn bind(
    host: &str,
    port: u16,
    key: &str,
) -> Result<(TcpListener, SocketAddr), BindError> {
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
        let cause = match error.kind() {
            ErrorKind::AddrInUse => format!("port {port} on {host} is already in use; stop the program that has it, or choose another with --set {key}=PORT"),
            ErrorKind::AddrNotAvailable => format!("cannot listen on {host}: it is not an address of this machine; check {section}.host"),
            _ => format!("cannot listen on {host}:{port}: {error}; check {section}.host and {key}"),
        };
        BindError { is_in_use: error.kind() == ErrorKind::AddrInUse, cause }
    })
}

pub(crate) async fn next_socket(listener: &TcpListener) -> (TcpStream, IpAddr) {
    loop {
        match listener.accept().await {
            Ok((socket, peer)) => {
                let _ = socket.set_nodelay(true);
                return (socket, peer.ip().to_canonical());
            }
            Err(error) => {
                // The usual cause is the limit on open files, which clears when someone leaves.
                tracing::warn!("cannot accept a connection: {error}");
                sleep(Duration::from_millis(500)).await;
            }
        }
    }
}

pub(super) async fn accept(shared: Arc<Shared>, listener: TcpListener, transport: Transport) {
    loop {
        let (socket, peer) = next_socket(&listener).await;
        match transport {
            Transport::Tcp => admit(&shared, Some(peer), |_| async { Some(Socket::Tcp(socket)) }),
            Transport::WebSocket => {
                let is_a_proxy = shared.settings.trusted_proxies.contains(&peer);
                admit(&shared, (!is_a_proxy).then_some(peer), |ids| {
                    upgrade(shared.clone(), ids, socket, is_a_proxy.then_some(peer))
                })
            }
        }
    }
}

/// Opens a WebSocket. If the client comes through a `proxy`, its address is first known here.
async fn upgrade(
    shared: Arc<Shared>,
    ids: ConnectionIds,
    socket: TcpStream,
    proxy: Option<IpAddr>,
) -> Option<Socket> {
    let patience = Duration::from_millis(shared.settings.limits.handshake_ms.unsigned_abs());
    let (stream, forwarded) = timeout(patience, WebSocket::accept(socket)).await.ok()?.ok()?;
    if let Some(proxy) = proxy {
        let address = client_of(&forwarded, &shared.settings.trusted_proxies).unwrap_or(proxy);
        let located = lock(&shared.hub).set_address(ids.session, address);
        located.map_err(|refusal| note_refusal(&shared, Some(address), refusal)).ok()?;
    }
    Some(Socket::other(stream))
}

/// Returns the last untrusted address of an `X-Forwarded-For` list. Each proxy adds the address
/// that it heard from, so the client may have made up any earlier ones.
pub(crate) fn client_of(forwarded: &str, trusted: &[IpAddr]) -> Option<IpAddr> {
    let address =
        |text: &str| text.parse().or_else(|_| text.parse().map(|it: SocketAddr| it.ip())).ok();
    let mut hops = forwarded.rsplit(',').map(|hop| address(hop.trim()).map(|it| it.to_canonical()));
    hops.find(|hop| hop.is_none_or(|hop| !trusted.contains(&hop)))?
}

fn note_refusal(shared: &Shared, address: Option<IpAddr>, refusal: EntryRefusal) {
    shared.metrics.count(refusal.into());
    tracing::info!(
        address = address.map(tracing::field::display),
        "refused a connection: {refusal}"
    );
}

pub(super) fn admit_local(shared: &Arc<Shared>, stream: DuplexStream) {
    admit(shared, None, |_| async { Some(Socket::other(stream)) });
}

/// Starts a connection if the limits allow it. They are checked before `opening` runs, so a refusal
/// is cheap.
fn admit<F>(shared: &Arc<Shared>, address: Option<IpAddr>, opening: impl FnOnce(ConnectionIds) -> F)
where
    F: Future<Output = Option<Socket>> + Send + 'static,
{
    let phase = shared.phase.subscribe();
    if *phase.borrow() != Phase::Serving {
        return;
    }
    let ids = lock(&shared.hub).connect(address);
    match ids {
        Ok(ids) => {
            tracing::debug!(session = ids.session.0, ?address, "connected");
            tokio::spawn(connection::serve(shared.clone(), ids, phase, opening(ids)));
        }
        Err(refusal) => note_refusal(shared, address, refusal),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_client_is_the_last_hop_that_is_not_trusted() {
        let trusted = ["10.0.0.1".parse().unwrap()];
        let cases = [
            ("192.0.2.1", Some("192.0.2.1")),
            ("198.51.100.9, 192.0.2.1 ,10.0.0.1", Some("192.0.2.1")),
            ("[2001:db8::1]:443", Some("2001:db8::1")),
            ("::ffff:192.0.2.1", Some("192.0.2.1")),
            ("198.51.100.9, unknown", None),
            ("10.0.0.1", None),
            ("", None),
        ];
        for (forwarded, client) in cases {
            assert_eq!(
                client_of(forwarded, &trusted),
                client.map(|it| it.parse().unwrap()),
                "{forwarded}"
            );
        }
    }
}
