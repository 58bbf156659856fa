//! `tilekeep swarm`: simulated players against a running server.

mod figures;
mod usage;

use std::io::{self, Write};
use std::net::{SocketAddr, ToSocketAddrs};
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use clap::{Args, value_parser};
use tokio::time::sleep;

use self::figures::Figures;
use self::usage::Usage;
use super::folders::how_to_serve;
use super::output::{self, counted};
use super::{Outcome, block_on};
use crate::bot::swarm::{ERRANDS, Layout, Readings, Swarm, benchmark_world};
use crate::bot::{Error, Gateway};
use crate::content::files::{require_empty, write_new};

/// The share of one core above which the swarm's own delays make up much of what it measures.
const BUSY: f64 = 0.8;

#[derive(Args)]
pub(super) struct Arguments {
    /// How many players; with 0 it measures an idle server
    #[arg(long, value_name = "N", default_value_t = 100, value_parser = value_parser!(u16).range(..=30_000))]
    players: u16,
    /// Spread them over the benchmark world's 100 fields [default: they play where they start]
    #[arg(long, conflicts_with = "crowd")]
    spread: bool,
    /// Put them all on the benchmark world's crowd map
    #[arg(long)]
    crowd: bool,
    /// Have them also warp, shop, wear gear, follow quests, trade, form parties and chat, in any world
    #[arg(long, conflicts_with_all = ["spread", "crowd"])]
    roam: bool,
    /// Measure while this many others log in at once, until the last is in
    #[arg(long, value_name = "N", default_value_t = 0, conflicts_with = "seconds", value_parser = value_parser!(u16).range(..=30_000))]
    logins: u16,
    /// The server. It gains accounts with a known password, so name only a test server of your own
    #[arg(long, default_value = "127.0.0.1")]
    host: String,
    /// Its port
    #[arg(long, default_value_t = 8078)]
    port: u16,
    /// Speak WebSocket to that port
    #[arg(long)]
    websocket: bool,
    /// Its process id, to measure its CPU and memory
    #[arg(long, value_name = "ID")]
    pid: Option<u32>,
    /// Seconds of play between the last arrival and the measurement
    #[arg(long, value_name = "SECONDS", default_value_t = 10, value_parser = value_parser!(u64).range(..=3600))]
    warm_up: u64,
    /// How long to measure for
    #[arg(long, default_value_t = 20, value_parser = value_parser!(u64).range(1..=86_400))]
    seconds: u64,
    /// The time that the server should leave between two acts of an NPC
    #[arg(long, value_name = "MS", default_value_t = 625, value_parser = value_parser!(u64).range(1..=60_000))]
    act_ms: u64,
    /// Print the figures as JSON
    #[arg(long)]
    json: bool,
    /// Only write the benchmark world, to this new or empty folder
    #[arg(long, value_name = "DIR", exclusive = true)]
    make_world: Option<PathBuf>,
}

impl Arguments {
    fn address(&self) -> Result<SocketAddr, String> {
        let found = (self.host.as_str(), self.port).to_socket_addrs();
        let found =
            found.map_err(|error| format!("cannot find the host {:?}: {error}", self.host))?;
        // Servers of this game listen on IPv4 unless they are told otherwise.
        found.min_by_key(SocketAddr::is_ipv6).ok_or(format!("{:?} has no address", self.host))
    }

    fn layout(&self) -> Layout {
        match (self.spread, self.crowd, self.roam) {
            (true, ..) => Layout::Spread,
            (_, true, _) => Layout::Crowd,
            (.., true) => Layout::Roam,
            _ => Layout::Start,
        }
    }
}

fn say(progress: &str) {
    let _ = writeln!(io::stderr(), "{progress}");
}

/// Says how far a count has got, at most every two seconds and at its end.
fn counter(total: usize, what: &str) -> impl FnMut(usize) {
    let mut said = Instant::now();
    move |count| {
        if count == total || said.elapsed() >= Duration::from_secs(2) {
            said = Instant::now();
            say(&format!("{count} of {total} {what}"));
        }
    }
}

/// Returns an error's first line, without the packets and the map that follow it.
fn cause(error: &Error) -> String {
    error.to_string().lines().next().unwrap_or_default().into()
}

fn note_the_first(errors: &[Error], noun: &str) {
    if let Some(first) = errors.first() {
        output::note(&format!("{}; the first: {}", counted(errors.len(), noun), cause(first)));
    }
}

fn note_failed_errands(readings: &Readings) {
    for (errand, name, _) in ERRANDS {
        if let Some(cause) = readings.errands.get(&errand).and_then(|it| it.last_failure.as_ref()) {
            say(&format!("the last {name} that failed: {cause}"));
        }
    }
}

fn make_world(folder: &Path) -> Outcome {
    require_empty(folder)?;
    write_new(folder, &benchmark_world(), &[])?;
    let advice = how_to_serve(folder);
    output::print(&format!("Wrote the benchmark world to {}.\n{advice}", folder.display()))
}

pub(super) fn swarm(arguments: &Arguments) -> Outcome {
    if let Some(folder) = &arguments.make_world {
        return make_world(folder);
    }
    let figures = block_on(measure(arguments))?;
    if arguments.json {
        output::print_json(figures.json())
    } else {
        output::print(&figures.table())
    }
}

async fn measure(arguments: &Arguments) -> Result<Figures, String> {
    let (players, logins) = (arguments.players.into(), arguments.logins.into());
    let read_server = || arguments.pid.map(Usage::read).transpose();
    // Read once now, so that a wrong process id is reported before the wait.
    read_server()?;
    let gateway = Gateway::from_many_addresses(arguments.address()?, arguments.websocket);
    let mut swarm = Swarm::new(gateway, Duration::from_millis(arguments.act_ms));
    let unready = |error| format!("the swarm could not get in: {}", cause(&error));
    swarm
        .make_accounts(logins, counter(logins, "accounts are made for the logins"))
        .await
        .map_err(unready)?;
    let arrived = counter(players, "players have arrived");
    swarm.gather(arguments.layout(), players, arrived).await.map_err(unready)?;

    say(&format!("warming up for {} s", arguments.warm_up));
    sleep(Duration::from_secs(arguments.warm_up)).await;
    say(&match logins {
        0 => format!("measuring for {} s", arguments.seconds),
        _ => format!("measuring during {}", counted(logins, "login")),
    });
    let (server, own, started) = (read_server()?, Usage::read(std::process::id()), Instant::now());
    swarm.take_readings();
    let rush = swarm.rush(logins).await;
    // Stop measuring when a rush ends, since quiet seconds would dilute its cost to the players.
    if logins == 0 {
        sleep(Duration::from_secs(arguments.seconds)).await;
    }
    let (readings, seconds) = (swarm.take_readings(), started.elapsed().as_secs_f64());
    let server = server.map(|before| before.since()).transpose()?;
    let own_cpu = own.and_then(|before| before.since()).ok().map(|(cpu, _)| cpu);

    let (mut figures, disconnects) = (Figures::default(), swarm.take_disconnects());
    figures.add("layout", "layout", arguments.layout().name());
    figures.add("players", "players", players);
    figures.add_rounded("seconds", "seconds measured", Some(seconds), 1);
    figures.add_rounded("cpu", "server's CPU (seconds a second)", server.map(|(cpu, _)| cpu), 4);
    let memory = server.map(|(_, bytes)| bytes as f64 / 1e6);
    figures.add_rounded("memory_mb", "server's memory (MB)", memory, 1);
    figures.add_readings(&readings, seconds);
    if arguments.roam {
        figures.add_errands(&readings);
        note_failed_errands(&readings);
    }
    figures.add("disconnects", "disconnects", disconnects.len());
    if logins > 0 {
        figures.add_rush(&rush);
    }
    figures.add_rounded("swarm_cpu", "the swarm's own CPU", own_cpu, 2);
    note_the_first(&disconnects, "disconnect");
    note_the_first(&rush.failures, "failed login");
    if own_cpu.is_some_and(|cpu| cpu > BUSY) {
        output::note("the swarm's own core was nearly full, so its timings are too long");
    }
    Ok(figures)
}
