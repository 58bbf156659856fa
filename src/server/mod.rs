//! The tokio driver: listeners, a task per connection, an actor per map.
//! It carries out effects, and decides nothing.

mod clock;
mod connection;
mod listener;
mod map_actor;
mod passwords;
#[cfg(test)]
mod tests;
pub(crate) mod token;
pub(crate) mod viewers;

use std::collections::HashMap;
use std::fmt;
use std::net::SocketAddr;
use std::sync::{Arc, Mutex};
use std::time::Duration;

use tokio::io::DuplexStream;
use tokio::sync::{mpsc, watch};
use tokio::task::{JoinHandle, JoinSet};
use tokio::time::timeout;

use self::clock::Clock;
use self::listener::Transport;
use self::map_actor::{Letter, MapActor};
use self::passwords::Passwords;
use crate::World;
use crate::recording::Recorder;
use crate::sim::MapSim;
use crate::sim::hub::Hub;
use crate::sim::save::{AccountRecord, Answer, Query};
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
struct Shared {
    world: World,
    seed: u64,
    clock: Clock,
    store: Store,
    recorder: Option<Recorder>,
    /// A lock and not an actor: every call is short, and none waits for anything.
    hub: Mutex<Hub>,
    /// Unbounded, so that an arrival or a departure is never dropped. Each connection
    /// limits its own player's actions.
    maps: HashMap<i32, mpsc::UnboundedSender<Letter>>,
    passwords: Passwords,
    /// Each connection holds a receiver, so the last one's end is seen here too.
    phase: watch::Sender<Phase>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
enum Phase {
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
    admin_address: Option<SocketAddr>,
    writer: JoinHandle<Result<(), String>>,
    /// The listeners and the map actors, which end when this is dropped.
    _tasks: JoinSet<()>,
}

impl Server {
    /// Opens the database, loads the maps and starts listening. It needs a tokio runtime.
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
                token::find_or_make(&settings.admin).map_err(ServerError)?,
            )),
            None => None,
        };
        let (store, writer) =
            Store::open(settings.database.as_deref()).await.map_err(ServerError)?;
        let recorder = Recorder::start(world).map_err(ServerError)?;

        let (senders, mailboxes): (HashMap<_, _>, Vec<_>) = MapSim::maps_of(&world.content)
            .map(|map| {
                let (sender, mailbox) = mpsc::unbounded_channel();
                ((map.id, sender), (map, mailbox))
            })
            .unzip();
        let shared = Arc::new(Shared {
            world: world.clone(),
            seed: settings.seed.unwrap_or_else(rand::random),
            clock: Clock::start(),
            store,
            recorder,
            hub: Mutex::new(Hub::new(settings)),
            maps: senders,
            passwords: Passwords::new(),
            phase: watch::Sender::new(Phase::Serving),
        });
        let mut tasks = JoinSet::new();
        for (map, mailbox) in mailboxes {
            tasks.spawn(MapActor::new(shared.clone(), map, mailbox).run());
        }
        let (address, websocket_address) = (tcp.1, websocket.as_ref().map(|(_, address)| *address));
        tasks.spawn(listener::accept(shared.clone(), tcp.0, Transport::Tcp));
        if let Some((socket, _)) = websocket {
            tasks.spawn(listener::accept(shared.clone(), socket, Transport::WebSocket));
        }
        let admin_address = admin.map(|((socket, address), token)| {
            tasks.spawn(viewers::accept(shared.clone(), socket, token));
            address
        });
        Ok(Self {
            shared,
            address,
            websocket_address,
            admin_address,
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

    /// Where `tilekeep watch` connects, if `admin.port` is set.
    pub fn admin_address(&self) -> Option<SocketAddr> {
        self.admin_address
    }

    /// Serves until `signal` is ready, then stops as [`Server::stop`] does.
    /// It ends sooner, with the cause, if a save can never be committed.
    pub async fn run_until(mut self, signal: impl Future<Output = ()>) -> Result<(), ServerError> {
        let shared = self.shared.clone();
        let wind_down = async {
            signal.await;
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
pub(crate) struct Backstage(Arc<Shared>);

impl Backstage {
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
