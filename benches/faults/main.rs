//! Real faults against the real binary, under simulated players. `docs/contributors/faults.md` describes each.
//!
//! It starts its own servers on loopback, touches no other, and panics when a promise is broken.

#![allow(clippy::unwrap_used, clippy::indexing_slicing, reason = "a panic is how a trial fails")]

mod audit;
#[path = "../../tests/common/mod.rs"]
mod common;
mod gauges;
mod hostile;
mod outages;
mod soak;
mod traders;
mod walkers;
mod world;

use clap::{Parser, Subcommand};

use self::common::engine::Engine;

#[derive(Parser)]
#[command(name = "faults", bin_name = "cargo bench --bench faults --")]
struct Arguments {
    #[command(subcommand)]
    trial: Trial,
    /// Save to a PostgreSQL server, which is started for the purpose
    #[arg(long, global = true)]
    postgres: bool,
    /// Cargo passes this.
    #[arg(long, global = true, hide = true)]
    bench: bool,
}

#[derive(Subcommand)]
enum Trial {
    /// kill -9 while 100 players trade and loot, again and again
    Kill {
        #[arg(long, default_value_t = 200)]
        rounds: u32,
    },
    /// PostgreSQL is restarted under them, and then crashes
    Restart,
    /// Another program locks the database for 5 s, and then for 35 s
    Lock,
    /// SQLite's disk fills up
    FullDisk {
        /// Whether the trial is already in the mount namespace that it makes for itself.
        #[arg(long, hide = true)]
        inside: bool,
    },
    /// The server gets SIGSTOP
    Freeze {
        #[arg(long, default_value_t = 60)]
        seconds: u64,
    },
    /// Many players disconnect at once
    Exodus {
        #[arg(long, default_value_t = 2000)]
        players: usize,
    },
    /// 200 connections flood, trickle or never read, while 50 players walk
    Hostile {
        #[arg(long, default_value_t = 60)]
        seconds: u64,
    },
    /// Players come and go, while memory, tasks and files are watched
    Soak {
        #[arg(long, default_value_t = 30)]
        minutes: u64,
    },
}

#[tokio::main]
async fn main() {
    let Arguments { trial, postgres, .. } = Arguments::parse();
    let engine = if postgres { Engine::Postgres } else { Engine::Sqlite };
    match trial {
        Trial::Kill { rounds } => outages::kill(engine, rounds).await,
        Trial::Restart => outages::restart().await,
        Trial::Lock => outages::lock(engine).await,
        Trial::FullDisk { .. } if postgres => panic!("full-disk is for SQLite"),
        Trial::FullDisk { inside: false } => outages::full_disk_in_a_namespace(),
        Trial::FullDisk { inside: true } => outages::full_disk().await,
        Trial::Freeze { seconds } => outages::freeze(engine, seconds).await,
        Trial::Exodus { players } => walkers::exodus(engine, players).await,
        Trial::Hostile { seconds } => hostile::siege(engine, seconds).await,
        Trial::Soak { minutes } => soak::soak(engine, minutes).await,
    }
}
