//! The public [`Server`], which joins the game's server and its admin port.

use std::fmt;
use std::net::{IpAddr, SocketAddr};
use std::sync::Arc;

use tokio::net::TcpListener;

use crate::admin::{self, Admin, token};
use crate::content::World;
use crate::content::settings::{self, ADMIN_PORT};
use crate::server::{self, BindError, GameServer, Handle, Ports, ServerError};

/// A running server. Any number can run side by side in one process.
///
/// Dropping it ends its tasks without a last save, as a crash would; [`Server::stop`] saves.
pub struct Server {
    game: GameServer,
    admin: Option<Arc<Admin>>,
    admin_thread: Option<admin::Thread>,
}

impl Server {
    /// Opens the database, loads the maps and starts listening. It needs a tokio runtime.
    ///
    /// A world from [`World::load`] is reloaded whenever one of its files is saved. A busy
    /// `admin.port` is logged, and does not stop the game.
    pub async fn start(world: &World) -> Result<Self, ServerError> {
        // Every port is bound before the database is opened, so a busy port changes no data.
        let (ports, settings) = (Ports::bind(world).await?, &world.settings.admin);
        let admin_port = bind_the_page(settings).await?;
        // Nobody has asked the built-in world for its page, so its token must not stop a start.
        let needs_token = admin_port.is_some() && world.starter_folder().is_none();
        let token =
            needs_token.then(|| token::find_or_make(settings)).transpose().map_err(ServerError)?;
        let game = GameServer::start(world, ports).await?;
        let started = admin_port.map(|(listener, address)| {
            if settings.port == Some(ADMIN_PORT) && address.port() != ADMIN_PORT {
                tracing::info!(
                    "admin.port {ADMIN_PORT} is in use, so the page is on {address} this time"
                );
            }
            let token = token.unwrap_or_else(|| token::find_or_make_up(settings));
            let admin = Arc::new(Admin::new(game.handle.clone(), address, token));
            admin::Thread::start(admin.clone(), listener).map(|thread| (admin, thread))
        });
        let failed = |error| ServerError(format!("cannot start the admin port: {error}"));
        let (admin, admin_thread) = started.transpose().map_err(failed)?.unzip();
        Ok(Self { game, admin, admin_thread })
    }

    /// Returns where TCP clients connect. With `server.port = 0`, it has the port that was chosen.
    pub fn address(&self) -> SocketAddr {
        self.game.address
    }

    /// Returns where WebSocket clients connect, if `server.websocket_port` is set.
    pub fn websocket_address(&self) -> Option<SocketAddr> {
        self.game.websocket_address
    }

    /// Returns where the admin page, its API and `tilekeep watch` connect, if the page is on.
    pub fn admin_address(&self) -> Option<SocketAddr> {
        self.admin.as_ref().map(|admin| admin.address)
    }

    /// Serves until `signal` is ready or an admin's `$shutdown` falls due, then stops as
    /// [`Server::stop`] does.
    /// It ends sooner, with the cause, if a save can never be committed.
    pub async fn run_until(mut self, signal: impl Future<Output = ()>) -> Result<(), ServerError> {
        let outcome = self.game.run_until(signal).await;
        if let Some(thread) = self.admin_thread {
            thread.stop().await;
        }
        outcome
    }

    /// Disconnects everyone, saves, and closes the database.
    pub async fn stop(self) -> Result<(), ServerError> {
        self.run_until(std::future::ready(())).await
    }

    pub(crate) fn admin(&self) -> Option<&Arc<Admin>> {
        self.admin.as_ref()
    }

    pub(crate) fn handle(&self) -> Handle {
        self.game.handle.clone()
    }
}

/// Listens on the admin port, if there is one. If the usual port is busy, as it is for a second
/// world on one machine, the page takes a free one. A proxy, a firewall or a script relies on any
/// other port or host, so no stand-in would do.
async fn bind_the_page(
    settings: &settings::Admin,
) -> Result<Option<(TcpListener, SocketAddr)>, ServerError> {
    let (host, Some(port)) = (&settings.host, settings.port) else { return Ok(None) };
    let is_usual = port == ADMIN_PORT && host.parse().is_ok_and(|host: IpAddr| host.is_loopback());
    match server::bind(host, port, "admin.port").await {
        Err(BindError { is_in_use: true, .. }) if is_usual => {
            Ok(Some(server::bind(host, 0, "admin.port").await?))
        }
        Err(BindError { is_in_use: true, cause }) => {
            tracing::error!("the game starts without its admin page: {cause}");
            Ok(None)
        }
        bound => Ok(Some(bound?)),
    }
}

impl fmt::Debug for Server {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Server").field("address", &self.address()).finish_non_exhaustive()
    }
}
