//! Roaming players on a real world, with a year-old database, an admin on the page, a reload and a
//! backup. `docs/testers/swarm.md` describes the method.
//!
//! It starts its own servers on loopback, touches no other, and panics when a run is not valid.

#![allow(clippy::unwrap_used, clippy::indexing_slicing, reason = "a panic is how a run fails")]

mod admin;
#[path = "../../tests/common/mod.rs"]
mod common;
mod folder;
mod history;
mod players;
mod run;
mod survey;

use std::path::PathBuf;

use clap::{Parser, value_parser};

use self::folder::{Prepared, Recipe};

#[derive(Parser)]
#[command(name = "real_world", bin_name = "cargo bench --bench real_world --")]
struct Arguments {
    /// An old server's folder, which is only read [default: the starter world]
    #[arg(value_name = "WORLD_FOLDER")]
    world: Option<PathBuf>,
    /// How many players
    #[arg(long, value_name = "N", default_value_t = 1000, value_parser = value_parser!(u16).range(2..=30_000))]
    players: u16,
    /// How long to measure for. The reload and the backup must fit in it
    #[arg(long, default_value_t = 120, value_parser = value_parser!(u64).range(10..))]
    seconds: u64,
    /// Seconds of play between the last arrival and the measurement
    #[arg(long, value_name = "SECONDS", default_value_t = 20)]
    warm_up: u64,
    /// The size of the history, where 1 is a busy server's year
    #[arg(long, default_value_t = 1.0)]
    scale: f64,
    /// How many runs, each on a fresh copy of the prepared folder
    #[arg(long, value_name = "N", default_value_t = 1, value_parser = value_parser!(u16).range(1..))]
    runs: u16,
    /// Keep the prepared folder here, or use the one that is here
    #[arg(long, value_name = "DIR")]
    keep: Option<PathBuf>,
    /// Cargo passes this.
    #[arg(long, hide = true)]
    bench: bool,
}

#[tokio::main(flavor = "current_thread")]
async fn main() {
    let Arguments { world, players, seconds, warm_up, scale, runs, keep, .. } = Arguments::parse();
    let world = world.map(|it| it.canonicalize().unwrap_or_else(|error| panic!("{it:?}: {error}")));
    let prepared = Prepared::get(Recipe { world, players, scale }, keep).await;
    let mut worst_ms = Vec::from_iter((1..=runs).map(|number| {
        println!("\nRun {number} of {runs}");
        run::run(&prepared, warm_up, seconds)
    }));
    println!("\nThe longest walk of each run (ms): {worst_ms:?}");
    worst_ms.sort_by(f64::total_cmp);
    println!("Their median: {} ms", worst_ms[worst_ms.len() / 2]);
}
