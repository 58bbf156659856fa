//! What the admin port and the `serve` command may ask of a running server.

use std::ops::Deref;
use std::sync::Arc;
use std::time::Duration;

use tokio::io::DuplexStream;
use tokio::sync::{oneshot, watch};

use super::map_actor::Letter;
use super::meter::Ticks;
use super::{Phase, Shared, listener};
use crate::content::settings::Settings;
use crate::content::{World, notice};
use crate::editor::Finding;
use crate::lock::lock;
use crate::recording::{Feed, Tap};
use crate::records::{AccountRecord, Answer, DAY_MS, Health, Query};
use crate::sim::MapSim;
use crate::sim::hub::Hub;
use crate::store::Reader;

/// A running server, as code outside this module sees it. Its fields are private. It has the
/// methods in this file, and `command`, `check_password`, `reload` and `metrics_text`.
pub(crate) type Handle = Arc<Shared>;

impl Shared {
    /// Returns the settings that the server started with.
    pub fn settings(&self) -> &Settings {
        &self.settings
    }

    /// Returns the world as of the last reload.
    pub fn world(&self) -> World {
        self.world.borrow().clone()
    }

    /// Returns a receiver that sees each reload.
    pub fn worlds(&self) -> watch::Receiver<World> {
        self.world.subscribe()
    }

    /// Returns the errors that keep the files on disk from being served.
    pub fn reload_errors(&self) -> Vec<Finding> {
        lock(&self.reload_errors).clone()
    }

    pub fn now_ms(&self) -> i64 {
        self.clock.now_ms()
    }

    pub fn is_serving(&self) -> bool {
        *self.phase.borrow() == Phase::Serving
    }

    /// Locks the hub for reading. Do not hold the result across an `await`.
    pub fn hub(&self) -> impl Deref<Target = Hub> {
        self.lock_hub()
    }

    pub fn reader(&self) -> &Reader {
        self.store.reader()
    }

    pub fn reports(&self) -> &Reader {
        self.store.reports()
    }

    pub fn store_health(&self) -> Health {
        self.store.health()
    }

    pub fn save_lag(&self) -> Duration {
        self.store.lag()
    }

    pub fn ticks_in_last_minute(&self) -> Ticks {
        lock(&self.meter).last_minute(self.now_ms())
    }

    /// Returns the time before which logs are pruned, or `None` if they are kept for ever.
    pub fn log_kept_from_ms(&self) -> Option<i64> {
        let days = self.settings.limits.log_days;
        (days > 0).then(|| self.now_ms() - days * DAY_MS)
    }

    /// Reads a map between two of its steps. The receiver gets an error if the map is closed or
    /// does not exist.
    pub fn look<T: Send + 'static>(
        &self,
        map: i32,
        read: impl FnOnce(&MapSim) -> T + Send + 'static,
    ) -> oneshot::Receiver<T> {
        let (reply, answer) = oneshot::channel();
        self.tell_map(map, Letter::Look(Box::new(|sim, _, _| drop(reply.send(read(sim))))));
        answer
    }

    /// Asks a map for a live feed of its inputs. The receiver gets an error if the map is closed or
    /// does not exist.
    pub fn watch(&self, map: i32) -> oneshot::Receiver<Feed> {
        let (reply, answer) = oneshot::channel();
        let watch = |sim: &MapSim, tap: &mut Tap, now_ms| drop(reply.send(tap.watch(sim, now_ms)));
        self.tell_map(map, Letter::Look(Box::new(watch)));
        answer
    }

    /// Reloads the world from its files, and logs the outcome.
    #[cfg(unix)]
    pub async fn reload_and_log(&self, origin: &str) {
        if self.reload(origin, None).await.is_ok_and(|reloaded| reloaded.changes.is_empty()) {
            tracing::info!("reloaded ({origin}): nothing has changed");
        }
    }

    /// Tells the players that the server is about to stop, and gives them `server.stop_seconds`.
    /// With nobody in the game from outside the process, it returns at once.
    pub async fn give_notice(&self) {
        let seconds = self.settings.stop_seconds;
        if seconds > 0 && self.hub().has_visitors() {
            tracing::info!("the players have {seconds} s; another signal stops at once");
            self.with_hub(|hub| hub.tell_everyone(&notice::shutdown(seconds)));
            tokio::time::sleep(Duration::from_secs(seconds)).await;
        }
    }

    /// Opens a connection that needs no socket, and counts against no address.
    pub fn connect(self: &Arc<Self>) -> DuplexStream {
        let (client, server) = tokio::io::duplex(64 * 1024);
        listener::admit_local(self, server);
        client
    }

    /// Creates an account, or takes over the one of that name, and returns its new password.
    /// Use names that clients cannot register.
    pub async fn claim_account(&self, name: &str) -> Option<String> {
        let password = format!("{:032x}", rand::random::<u128>());
        let hash = self.passwords.hash(password.clone()).await?;
        let query = match self.store.ask(Query::Account { name: name.into() }).await.ok()? {
            Answer::Account(Some(account)) => Query::SetPassword { account: account.id, hash },
            _ => Query::CreateAccount(AccountRecord {
                name: name.into(),
                password_hash: hash,
                created_at_ms: self.now_ms(),
                ..AccountRecord::default()
            }),
        };
        (self.store.ask(query).await.ok()? == Answer::Done).then_some(password)
    }

    /// Returns whether no character is an admin, or false if the database cannot be read.
    pub async fn lacks_an_admin(&self) -> bool {
        let admins = self.reader().read(async |it| it.admins(1).await).await;
        admins.is_ok_and(|admins| admins.is_empty())
    }
}
