//! The tokio driver: listeners, a task per connection, an actor per map.
//! It carries out effects, and decides nothing.

mod clock;
mod commands;
mod connection;
mod line;
mod links;
pub(crate) mod listener;
pub(crate) mod map_actor;
mod meter;
mod metrics;
mod passwords;
pub(crate) mod reloader;
mod review;
#[cfg(test)]
mod tests;
mod watcher;

use std::collections::BTreeMap;
use std::fmt;
use std::net::SocketAddr;
use std::sync::{Arc, Mutex};
use std::time::Duration;

use tokio::io::DuplexStream;
use tokio::sync::{Semaphore, mpsc, oneshot, watch};
use tokio::task::{JoinHandle, JoinSet};
use tokio::time::timeout;

use self::clock::Clock;
use self::line::Mailbox;
use self::listener::Transport;
use self::map_actor::Letter;
use self::meter::Meter;
use self::metrics::Metrics;
use self::passwords::Passwords;
use self::reloader::{Order, Reloader};
use crate::World;
use crate::admin;
use crate::content::notice;
use crate::content::settings::{Database, Settings};
use crate::editor::Finding;
use crate::lock::lock;
use crate::recording::Recorder;
use crate::records::{AccountRecord, Answer, Change, Health, Query};
use crate::sim::hub::Hub;
use crate::sim::{Effects, MapSim, SessionId};
use crate::store::Store;

/// How long a stop waits for the database to take the last saves.
const STOP_TIMEOUT: Duration = Duration::from_secs(30);

/// And then for the disk to take the last of the recordings.
const DRAIN_TIMEOUT: Duration = Duration::from_secs(5);

/// Why a server could not start, or had to stop.
#[derive(Debug, thiserror::Error)]
#[error("{0}")]
pub struct ServerError(String);

/// What the tasks of one server share.
pub(crate) struct Shared {
    /// Those that it started with.
    pub settings: Arc<Settings>,
    /// As of the last reload.
    pub world: watch::Sender<World>,
    pub orders: mpsc::Sender<Order>,
    /// Why the files on disk are not the ones being served, if they are not.
    pub refused: Mutex<Vec<Finding>>,
    pub meter: Mutex<Meter>,
    pub metrics: Metrics,
    pub seed: u64,
    pub clock: Clock,
    pub store: Store,
    pub recorder: Option<Recorder>,
    /// A lock and not an actor: every call is short, and none waits for anything.
    pub hub: Mutex<Hub>,
    /// Of the open connections, for the hub's letters. It is locked after the hub, never before.
    pub mailboxes: Mutex<BTreeMap<SessionId, Mailbox>>,
    /// Unbounded, so that an arrival or a departure is never dropped. Each connection
    /// limits its own player's actions.
    pub maps: Mutex<BTreeMap<i32, mpsc::UnboundedSender<Letter>>>,
    pub passwords: Passwords,
    /// Bounds the closed connections that are waiting for their clients to hang up.
    pub lingering: Arc<Semaphore>,
    /// When an admin has ordered it to stop.
    pub stops_at_ms: watch::Sender<Option<i64>>,
    /// Each connection holds a receiver, so the last one's end is seen here too.
    pub phase: watch::Sender<Phase>,
}

impl Shared {
    pub(crate) fn world(&self) -> World {
        self.world.borrow().clone()
    }

    /// `None` if the log is kept for ever.
    pub(crate) fn log_kept_from_ms(&self) -> Option<i64> {
        let days = self.settings.limits.log_days;
        (days > 0).then(|| self.clock.now_ms() - days * 86_400_000)
    }

    /// Carries out the hub's effects. Call it with the hub locked, to keep their order.
    fn post(&self, effects: Effects) {
        let mut mailboxes = None;
        effects.carry_out(
            |batch| self.store.save(batch),
            |session, mail| {
                let mailboxes = mailboxes.get_or_insert_with(|| lock(&self.mailboxes));
                if let Some(mailbox) = mailboxes.get(&session) {
                    mailbox.send(mail);
                }
            },
        );
    }

    /// A letter to a map that is not there is dropped.
    pub(crate) fn tell_map(&self, map: i32, letter: Letter) {
        if let Some(actor) = lock(&self.maps).get(&map) {
            let _ = actor.send(letter);
        }
    }

    /// Reads a map between two of its steps. The answer fails if the map is closed or not there.
    pub(crate) fn look<T: Send + 'static>(
        &self,
        map: i32,
        read: impl FnOnce(&MapSim) -> T + Send + 'static,
    ) -> oneshot::Receiver<T> {
        let (reply, answer) = oneshot::channel();
        self.tell_map(map, Letter::Look(Box::new(|sim| drop(reply.send(read(sim))))));
        answer
    }
}

/// A little at a time, so that no save waits long behind it.
async fn prune_logs(shared: Arc<Shared>) {
    while let Some(before_ms) = shared.log_kept_from_ms()
        && *shared.phase.borrow() == Phase::Serving
    {
        if shared.store.health() == Health::Keeping {
            shared.store.save(vec![Change::Prune { before_ms }]);
        }
        tokio::time::sleep(Duration::from_secs(60)).await;
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Phase {
    Serving,
    /// Connections close, and wait for their last saves.
    Stopping,
    /// Connections end at once.
    Gone,
}

/// A running server. Any number can run side by side in one process.
///
/// Dropping it ends its tasks without a last save, as a crash would; [`Server::stop`] saves.
pub struct Server {
    shared: Arc<Shared>,
    address: SocketAddr,
    websocket_address: Option<SocketAddr>,
    admin: Option<Arc<admin::Admin>>,
    writer: JoinHandle<Result<(), String>>,
    /// The listeners and the map actors, which end when this is dropped.
    _tasks: JoinSet<()>,
}

impl Server {
    /// Opens the database, loads the maps and starts listening. It needs a tokio runtime.
    ///
    /// A world from [`World::load`] is reloaded whenever one of its files is saved.
    pub async fn start(world: &World) -> Result<Self, ServerError> {
        let settings = &world.settings;
        if world.content.maps.is_empty() {
            return Err(ServerError(format!(
                "this world has no maps; put some in {}",
                settings.data.join("maps").display()
            )));
        }
        let tcp = listener::bind(&settings.host, settings.port, "server.port").await?;
        let websocket = match settings.websocket_port {
            Some(port) => {
                Some(listener::bind(&settings.host, port, "server.websocket_port").await?)
            }
            None => None,
        };
        let admin = match settings.admin.port {
            Some(port) => Some((
                listener::bind(&settings.admin.host, port, "admin.port").await?,
                admin::token::find_or_make(&settings.admin).map_err(ServerError)?,
            )),
            None => None,
        };
        let (store, mut writer) = Store::open(&settings.database).await.map_err(ServerError)?;
        let (society, clock) = (writer.society().await.map_err(ServerError)?, Clock::start());
        let recorder = Recorder::start(world).map_err(ServerError)?;

        let (orders, orders_received) = mpsc::channel(reloader::MAX_ORDERS);
        let shared = Arc::new(Shared {
            settings: settings.clone(),
            world: watch::Sender::new(world.clone()),
            orders,
            refused: Mutex::default(),
            meter: Mutex::default(),
            metrics: Metrics::new(),
            seed: settings.seed.unwrap_or_else(rand::random),
            hub: Mutex::new(Hub::new(world, society, clock.now_ms())),
            clock,
            store,
            recorder,
            mailboxes: Mutex::default(),
            maps: Mutex::default(),
            passwords: Passwords::new(settings.limits.password_hashes),
            lingering: Arc::new(Semaphore::new(connection::MAX_LINGERING)),
            stops_at_ms: watch::Sender::new(None),
            phase: watch::Sender::new(Phase::Serving),
        });
        let mut tasks = JoinSet::new();
        tasks.spawn(Reloader::start(shared.clone()).run(orders_received));
        tasks.spawn(prune_logs(shared.clone()));
        tasks.spawn(commands::count_down(shared.clone()));
        if !matches!(settings.database, Database::Memory) {
            tasks.spawn(review::run(shared.clone()));
        }
        if world.path_of("config.toml").is_ok() {
            tasks.spawn(watcher::run(shared.clone()));
        }
        let (address, websocket_address) = (tcp.1, websocket.as_ref().map(|(_, address)| *address));
        tasks.spawn(listener::accept(shared.clone(), tcp.0, Transport::Tcp));
        if let Some((socket, _)) = websocket {
            tasks.spawn(listener::accept(shared.clone(), socket, Transport::WebSocket));
        }
        let admin = admin.map(|((socket, address), token)| {
            let admin = Arc::new(admin::Admin::new(shared.clone(), address, token));
            tasks.spawn(admin::accept(admin.clone(), socket));
            admin
        });
        Ok(Self {
            shared,
            address,
            websocket_address,
            admin,
            writer: tokio::spawn(writer.run()),
            _tasks: tasks,
        })
    }

    /// Where TCP clients connect. With `server.port = 0`, this has the port that was chosen.
    pub fn address(&self) -> SocketAddr {
        self.address
    }

    /// Where WebSocket clients connect, if `server.websocket_port` is set.
    pub fn websocket_address(&self) -> Option<SocketAddr> {
        self.websocket_address
    }

    /// Where the admin's page, its API and `tilekeep watch` are, if `admin.port` is set.
    pub fn admin_address(&self) -> Option<SocketAddr> {
        self.admin.as_ref().map(|admin| admin.address)
    }

    pub(crate) fn admin(&self) -> Option<&admin::Admin> {
        self.admin.as_deref()
    }

    /// Serves until `signal` is ready or an admin's `$shutdown` falls due, then stops as
    /// [`Server::stop`] does.
    /// It ends sooner, with the cause, if a save can never be committed.
    pub async fn run_until(mut self, signal: impl Future<Output = ()>) -> Result<(), ServerError> {
        let shared = self.shared.clone();
        let wind_down = async {
            let mut phase = shared.phase.subscribe();
            tokio::select! { () = signal => {} _ = phase.wait_for(|phase| *phase != Phase::Serving) => {} }
            drop(phase);
            shared.phase.send_replace(Phase::Stopping);
            let _ = timeout(STOP_TIMEOUT, async {
                shared.phase.closed().await;
                shared.store.close();
                std::future::pending::<()>().await;
            })
            .await;
        };
        let outcome = tokio::select! {
            written = &mut self.writer => written.map_err(|error| error.to_string()).flatten().map_err(ServerError),
            () = wind_down => Err(ServerError("stopped with saves that the database would not take; nothing that a player was told of is lost".into())),
        };
        if let Some(recorder) = &shared.recorder {
            let _ = timeout(DRAIN_TIMEOUT, recorder.drain()).await;
        }
        outcome
    }

    /// Disconnects everyone, saves, and closes the database.
    pub async fn stop(self) -> Result<(), ServerError> {
        self.run_until(std::future::ready(())).await
    }

    pub(crate) fn backstage(&self) -> Backstage {
        Backstage(self.shared.clone())
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        self.writer.abort();
        self.shared.phase.send_replace(Phase::Gone);
    }
}

impl fmt::Debug for Server {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Server").field("address", &self.address).finish_non_exhaustive()
    }
}

/// What the process itself may do, and no client.
#[derive(Clone)]
pub(crate) struct Backstage(pub Arc<Shared>);

impl Backstage {
    /// The outcome is logged.
    pub async fn reload(&self, origin: &str) {
        if self.0.reload(origin, None).await.is_ok_and(|reloaded| reloaded.changes.is_empty()) {
            tracing::info!("reloaded ({origin}): nothing has changed");
        }
    }

    /// Tells the players that the server is about to stop, and gives them `server.stop_seconds`.
    /// With nobody in the game from outside the process, it returns at once.
    pub async fn give_notice(&self) {
        let seconds = self.0.settings.stop_seconds;
        if seconds > 0 && lock(&self.0.hub).has_visitors() {
            tracing::info!("the players have {seconds} s; another signal stops at once");
            self.0.with_hub(|hub| hub.tell_everyone(&notice::shutdown(seconds)));
            tokio::time::sleep(Duration::from_secs(seconds)).await;
        }
    }

    /// A connection that needs no socket, and counts against no address.
    pub fn connect(&self) -> DuplexStream {
        let (client, server) = tokio::io::duplex(64 * 1024);
        listener::admit_local(&self.0, server);
        client
    }

    /// Creates an account, or takes over the one of that name, with a password that only the
    /// caller learns. Use names that clients cannot register.
    pub async fn claim_account(&self, name: &str) -> Option<String> {
        let password = format!("{:032x}", rand::random::<u128>());
        let hash = self.0.passwords.hash(password.clone()).await?;
        let query = match self.0.store.ask(Query::Account { name: name.into() }).await.ok()? {
            Answer::Account(Some(account)) => Query::SetPassword { account: account.id, hash },
            _ => Query::CreateAccount(AccountRecord {
                name: name.into(),
                password_hash: hash,
                created_at_ms: self.0.clock.now_ms(),
                ..AccountRecord::default()
            }),
        };
        (self.0.store.ask(query).await.ok()? == Answer::Done).then_some(password)
    }
}
