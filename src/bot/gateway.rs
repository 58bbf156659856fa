//! Connecting bots to a server.

use std::fmt;
use std::net::SocketAddr;
use std::sync::Arc;
use std::sync::atomic::Ordering;

use futures_util::future::BoxFuture;
use tokio::io::DuplexStream;

use super::files::FileCache;
use super::socket::{Socket, Target};
use super::strict::{Punctuality, Strict};
use super::{Bot, Error, PATIENCE_MS, Result, SharedClient};

/// Carries a bot's bytes, and keeps its time.
pub(crate) trait Route: Send + Sync {
    /// Connects a client, and from then on moves its bytes both ways.
    fn dial(&self, shared: Arc<SharedClient>) -> BoxFuture<'_, std::result::Result<(), String>>;
    fn now_ms(&self) -> i64;
    fn sleep_until(&self, at_ms: i64) -> BoxFuture<'static, ()>;
}

/// Makes bots for one server. Its bots share the files that they download.
///
/// A scenario that takes a `Gateway` runs unchanged over TCP, over WebSocket and in a
/// [`Harness`](crate::harness::Harness). A gateway that uses a socket needs a tokio runtime.
///
/// Bots are strict by default: a bot hangs up at a packet that would disconnect, freeze or mislead
/// eoweb or EndlessClient. Its next verb then fails, or else it panics as it is dropped.
#[derive(Clone)]
pub struct Gateway {
    pub(crate) route: Arc<dyn Route>,
    files: Arc<FileCache>,
    /// This is `None` if the gateway's bots are lenient.
    punctuality: Option<Punctuality>,
}

impl Gateway {
    /// Returns a gateway to any v0.0.28 server, over TCP.
    pub fn tcp(address: SocketAddr) -> Self {
        Self::new(Arc::new(Socket::new(Target::Tcp(address))))
    }

    /// Returns a gateway to any v0.0.28 server, over WebSocket.
    pub fn websocket(address: SocketAddr) -> Self {
        Self::new(Arc::new(Socket::new(Target::WebSocket(address))))
    }

    /// Returns a gateway for a swarm. On loopback, each bot comes from an address of its own, as
    /// players do.
    pub(crate) fn from_many_addresses(address: SocketAddr, is_websocket: bool) -> Self {
        let target = if is_websocket { Target::WebSocket(address) } else { Target::Tcp(address) };
        Self::new(Arc::new(Socket::from_many_addresses(target))).lenient()
    }

    /// Returns a gateway to a server in this process.
    pub(crate) fn local(connect: impl Fn() -> DuplexStream + Send + Sync + 'static) -> Self {
        Self::new(Arc::new(Socket::new(Target::Local(Box::new(connect))))).lenient()
    }

    pub(crate) fn new(route: Arc<dyn Route>) -> Self {
        Self { route, files: Arc::default(), punctuality: Some(Punctuality::default()) }
    }

    /// Returns a gateway whose bots are not strict, for a server other than tilekeep.
    #[must_use]
    pub fn lenient(self) -> Self {
        Self { punctuality: None, ..self }
    }

    /// Sets whether packets reach the bots at the moment that they are sent.
    pub(crate) fn set_punctual(&self, is_punctual: bool) {
        self.punctuality.iter().for_each(|it| it.store(is_punctual, Ordering::Relaxed));
    }

    /// Connects a new bot and completes the handshake. The bot is not logged in.
    pub async fn connect(&self) -> Result<Bot> {
        let strict = self.punctuality.clone().map(Strict::new);
        let shared = Arc::new(SharedClient::new(self.files.clone(), strict, self.route.now_ms()));
        self.route.dial(shared.clone()).await.map_err(|cause| Error::new(cause, String::new()))?;
        let mut bot = Bot {
            shared,
            gateway: self.clone(),
            patience_ms: PATIENCE_MS,
            ready_at_ms: 0,
            path: None,
            autoplay: None,
            characters: Vec::new(),
        };
        bot.shake_hands().await?;
        Ok(bot)
    }

    /// Returns a bot that is in the game as the character `name`, of 2 to 12 letters. Joining again
    /// with the same name plays the same character.
    ///
    /// The account is `name` followed by `bot`, and is made if it is missing. Its password is
    /// `simulated`, so use this on test servers only.
    pub async fn join(&self, name: &str) -> Result<Bot> {
        let mut bot = self.connect().await?;
        bot.join(&name.to_ascii_lowercase()).await?;
        Ok(bot)
    }

    /// Joins as a new character. Any character of this name on the bot's own account is deleted.
    pub(crate) async fn join_afresh(&self, name: &str) -> Result<Bot> {
        let mut bot = self.connect().await?;
        if bot.open_account(name).await? {
            bot.delete_character(name).await?;
        }
        bot.create_character(name).await?;
        bot.enter(name).await.map(|()| bot)
    }
}

impl fmt::Debug for Gateway {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Gateway").finish_non_exhaustive()
    }
}
