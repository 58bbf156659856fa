//! The public [`Server`], which joins the game's server and its admin port.

use std::fmt;
use std::net::SocketAddr;
use std::sync::Arc;

use tokio::task::JoinSet;

use crate::admin::{self, Admin};
use crate::content::World;
use crate::server::{self, GameServer, Handle, Ports, ServerError};

/// A running server. Any number can run side by side in one process.
///
/// Dropping it ends its tasks without a last save, as a crash would; [`Server::stop`] saves.
pub struct Server {
    game: GameServer,
    admin: Option<Arc<Admin>>,
    /// The admin port's listener ends when this is dropped.
    _admin_task: JoinSet<()>,
}

impl Server {
    /// Opens the database, loads the maps and starts listening. It needs a tokio runtime.
    ///
    /// A world from [`World::load`] is reloaded whenever one of its files is saved.
    pub async fn start(world: &World) -> Result<Self, ServerError> {
        // Every port is bound before the database is opened, so a busy port changes no data.
        let (ports, settings) = (Ports::bind(world).await?, &world.settings.admin);
        let admin_port = match settings.port {
            Some(port) => Some((
                server::bind(&settings.host, port, "admin.port").await?,
                admin::token::find_or_make(settings).map_err(ServerError)?,
            )),
            None => None,
        };
        let game = GameServer::start(world, ports).await?;
        let mut admin_task = JoinSet::new();
        let admin = admin_port.map(|((listener, address), token)| {
            let admin = Arc::new(Admin::new(game.handle.clone(), address, token));
            admin_task.spawn(admin::accept(admin.clone(), listener));
            admin
        });
        Ok(Self { game, admin, _admin_task: admin_task })
    }

    /// Returns where TCP clients connect. With `server.port = 0`, it has the port that was chosen.
    pub fn address(&self) -> SocketAddr {
        self.game.address
    }

    /// Returns where WebSocket clients connect, if `server.websocket_port` is set.
    pub fn websocket_address(&self) -> Option<SocketAddr> {
        self.game.websocket_address
    }

    /// Returns where the admin page, its API and `tilekeep watch` connect, if `admin.port` is set.
    pub fn admin_address(&self) -> Option<SocketAddr> {
        self.admin.as_ref().map(|admin| admin.address)
    }

    /// Serves until `signal` is ready or an admin's `$shutdown` falls due, then stops as
    /// [`Server::stop`] does.
    /// It ends sooner, with the cause, if a save can never be committed.
    pub async fn run_until(mut self, signal: impl Future<Output = ()>) -> Result<(), ServerError> {
        self.game.run_until(signal).await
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

impl fmt::Debug for Server {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Server").field("address", &self.address()).finish_non_exhaustive()
    }
}
