//! The tokio driver: listeners, a task per connection, an actor per map.
//! It carries out effects, and decides nothing.

mod clock;
mod commands;
mod connection;
mod fingerprints;
mod handle;
pub(crate) mod help;
mod links;
mod listener;
mod load;
mod logins;
mod map_actor;
mod map_runner;
mod meter;
mod metrics;
mod passwords;
mod peer;
mod reloader;
mod review;
mod server_list;
mod slow_steps;
#[cfg(test)]
mod tests;
mod watcher;

use std::collections::BTreeMap;
use std::net::SocketAddr;
use std::sync::atomic::AtomicU8;
use std::sync::{Arc, Mutex};
use std::time::Duration;

use tokio::sync::{Notify, Semaphore, mpsc, watch};
use tokio::task::{JoinHandle, JoinSet};
use tokio::time::timeout;

use self::clock::Clock;
pub(crate) use self::fingerprints::events_that_change_odds;
pub(crate) use self::handle::Handle;
use self::listener::Transport;
pub(crate) use self::listener::{BindError, Ports, bind, client_of, next_socket};
pub(crate) use self::logins::LoginRefusal;
use self::map_actor::Letter;
pub(crate) use self::map_runner::{MapRunner, Message};
use self::meter::Meter;
use self::metrics::Metrics;
use self::passwords::Passwords;
use self::peer::Mailbox;
pub(crate) use self::reloader::Reloaded;
use self::reloader::{ReloadRequest, Reloader};
use self::slow_steps::SlowStepLog;
use crate::World;
use crate::content::settings::{Database, Settings};
use crate::editor::Finding;
use crate::lock::lock;
use crate::recording::Recorder;
use crate::records::{Answer, Batch, BatchNumber, DAY_MS, Health, Query, Retention};
use crate::sim::hub::Hub;
use crate::sim::{Effects, SessionId};
use crate::store::Store;

/// How long a stop waits for the database to take the last saves.
const STOP_TIMEOUT: Duration = Duration::from_secs(30);

/// How long a stop then waits for the disk to take the last of the recordings.
const DRAIN_TIMEOUT: Duration = Duration::from_secs(5);

/// Why a server could not start, or had to stop.
#[derive(Debug, thiserror::Error)]
#[error("{0}")]
pub struct ServerError(pub(crate) String);

/// What the tasks of one server share.
pub(crate) struct Shared {
    /// The settings that the server started with.
    settings: Arc<Settings>,
    /// The world as of the last reload.
    world: watch::Sender<World>,
    reloads: mpsc::Sender<ReloadRequest>,
    /// Why the files on disk are not the ones being served, if they are not.
    reload_errors: Mutex<Vec<Finding>>,
    meter: Mutex<Meter>,
    metrics: Metrics,
    slow_step_log: Mutex<SlowStepLog>,
    /// How many ticks what players only witness may wait, to share a write.
    witness_delay_ticks: AtomicU8,
    seed: u64,
    clock: Clock,
    store: Store,
    recorder: Option<Recorder>,
    /// The hub is behind a lock and not in a task, since every call is short, and none waits for
    /// anything.
    hub: Mutex<Hub>,
    /// The mailboxes through which the hub's letters reach open connections. Lock them after the
    /// hub, never before.
    mailboxes: Mutex<BTreeMap<SessionId, Mailbox>>,
    /// The sessions that have mail from the hub, and wait their turn to be woken.
    unwoken: mpsc::UnboundedSender<Mailbox>,
    /// The maps' mailboxes are unbounded, so that an arrival or a departure is never dropped. Each
    /// connection limits its own player's actions.
    maps: Mutex<BTreeMap<i32, mpsc::UnboundedSender<Letter>>>,
    passwords: Passwords,
    /// Bounds the closed connections that are waiting for their clients to hang up.
    lingering: Arc<Semaphore>,
    /// Wakes the task that carries out requests for help.
    help_is_wanted: Notify,
    /// The time at which an admin has ordered the server to stop.
    stops_at_ms: watch::Sender<Option<i64>>,
    /// The server's phase. Each connection holds a receiver, so this also shows when the last
    /// connection has ended.
    phase: watch::Sender<Phase>,
}

impl Shared {
    /// Carries out the hub's effects. Call it with the hub locked, to keep their order.
    fn post(&self, effects: Effects) {
        let (mut mailboxes, mut letters) = (None, 0);
        effects.carry_out(
            |batch| self.store.save(batch),
            |session, mail| {
                let mailboxes = mailboxes.get_or_insert_with(|| lock(&self.mailboxes));
                let Some(mailbox) = mailboxes.get(&session) else { return };
                letters += 1;
                if letters <= peer::WOKEN_AT_ONCE {
                    mailbox.send(mail);
                } else if mailbox.leave(mail) {
                    let _ = self.unwoken.send(mailbox.clone());
                }
            },
        );
    }

    fn save_for_map(&self, batch: Batch) -> BatchNumber {
        if !Hub::must_see(&batch) {
            return self.store.save(batch);
        }
        let mut hub = self.lock_hub();
        let (number, effects) = hub.queue_for_map(batch, |batch| self.store.save(batch));
        self.post(effects);
        number
    }

    /// A letter to a map that is not there is dropped.
    fn tell_map(&self, map: i32, letter: Letter) {
        if let Some(actor) = lock(&self.maps).get(&map) {
            let _ = actor.send(letter);
        }
    }
}

/// Keeps the logs to their size. It takes a step each minute, and more while it is behind.
async fn prune_logs(shared: Arc<Shared>) {
    let limits = shared.settings.limits;
    while shared.is_serving() {
        let now_ms = shared.now_ms();
        let from_ms = |days| if days > 0 { now_ms - days * DAY_MS } else { i64::MIN };
        let step = Query::Prune(Retention {
            now_ms,
            logs_from_ms: from_ms(limits.log_days),
            moves_from_ms: from_ms(limits.ledger_days),
            most_moves: limits.ledger_rows,
        });
        let is_behind = shared.store.health() == Health::Keeping
            && shared.store.ask(step).await == Ok(Answer::Unfinished);
        tokio::time::sleep(Duration::from_millis(if is_behind { 100 } else { 60_000 })).await;
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
enum Phase {
    Serving,
    /// Connections close, and wait for their last saves.
    Stopping,
    /// Connections end at once.
    Gone,
}

/// The game's side of a [`Server`](crate::Server). Dropping it ends its tasks without a last save.
pub(crate) struct GameServer {
    pub handle: Handle,
    pub address: SocketAddr,
    pub websocket_address: Option<SocketAddr>,
    writer: JoinHandle<Result<(), String>>,
    /// The listeners and the map actors, which end when this is dropped.
    _tasks: JoinSet<()>,
}

impl GameServer {
    /// Opens the database, loads the maps and starts to accept connections.
    pub async fn start(world: &World, ports: Ports) -> Result<Self, ServerError> {
        let (Ports { tcp, websocket }, settings) = (ports, &world.settings);
        let (store, mut writer) = Store::open(&settings.database).await.map_err(ServerError)?;
        let (society, clock) = (writer.society().await.map_err(ServerError)?, Clock::start());
        let recorder = Recorder::start(world).map_err(ServerError)?;

        let (reloads, reloads_received) = mpsc::channel(reloader::MAX_REQUESTS);
        let (unwoken, to_wake) = mpsc::unbounded_channel();
        let shared = Arc::new(Shared {
            settings: settings.clone(),
            world: watch::Sender::new(world.clone()),
            reloads,
            reload_errors: Mutex::default(),
            meter: Mutex::default(),
            metrics: Metrics::new(),
            slow_step_log: Mutex::default(),
            witness_delay_ticks: AtomicU8::new(0),
            seed: settings.seed.unwrap_or_else(rand::random),
            hub: Mutex::new(Hub::new(world, society, clock.now_ms())),
            clock,
            store,
            recorder,
            mailboxes: Mutex::default(),
            unwoken,
            maps: Mutex::default(),
            passwords: Passwords::new(settings.limits.password_hashes),
            lingering: Arc::new(Semaphore::new(connection::MAX_LINGERING)),
            help_is_wanted: Notify::new(),
            stops_at_ms: watch::Sender::new(None),
            phase: watch::Sender::new(Phase::Serving),
        });
        let mut tasks = JoinSet::new();
        tasks.spawn(Reloader::start(shared.clone()).run(reloads_received));
        tasks.spawn(peer::wake_in_turn(to_wake));
        tasks.spawn(load::adjust_witness_delay(shared.clone()));
        tasks.spawn(prune_logs(shared.clone()));
        tasks.spawn(help::run(shared.clone()));
        tasks.spawn(commands::count_down(shared.clone()));
        if !matches!(settings.database, Database::Memory) {
            tasks.spawn(review::run(shared.clone()));
        }
        tasks.spawn(watcher::run(shared.clone()));
        let (address, websocket_address) = (tcp.1, websocket.as_ref().map(|(_, address)| *address));
        tasks.spawn(listener::accept(shared.clone(), tcp.0, Transport::Tcp));
        if let Some((socket, _)) = websocket {
            tasks.spawn(listener::accept(shared.clone(), socket, Transport::WebSocket));
        }
        tasks.spawn(server_list::announce(shared.clone(), address));
        let writer = tokio::spawn(writer.run());
        Ok(Self { handle: shared, address, websocket_address, writer, _tasks: tasks })
    }

    /// Serves until `signal` is ready, an admin stops it or a save fails for good. It then
    /// disconnects everyone, saves, and closes the database.
    pub async fn run_until(&mut self, signal: impl Future<Output = ()>) -> Result<(), ServerError> {
        let shared = &self.handle;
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
}

impl Drop for GameServer {
    fn drop(&mut self) {
        self.writer.abort();
        self.handle.phase.send_replace(Phase::Gone);
    }
}
