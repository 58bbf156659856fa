//! The load generator: many bots at a steady pace, timing what the server tells them.

mod arrival;
mod errands;
mod readings;
mod routine;
#[cfg(test)]
mod tests;
mod world;

use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use futures_util::future::join_all;
use futures_util::{StreamExt, stream};
use tokio::task::JoinSet;

pub(crate) use self::arrival::Layout;
pub(crate) use self::errands::ERRANDS;
pub(super) use self::readings::PacketTimer;
pub(crate) use self::readings::Readings;
pub(crate) use self::routine::Activity;
pub(crate) use self::world::benchmark_world;
use super::{Error, Gateway, Result};
use crate::lock::lock;

/// How many players are on their way in at one time. They all start on one tile, and a view lists
/// at most 252.
const ARRIVING: usize = 100;

/// The simulated players. Dropping the swarm disconnects them all.
pub(crate) struct Swarm {
    gateway: Gateway,
    readings: Arc<Mutex<Readings>>,
    players: JoinSet<Error>,
}

/// The outcome of many logins that were begun at once.
pub(crate) struct LoginRush {
    pub entered: usize,
    pub failures: Vec<Error>,
    pub took: Duration,
}

impl Swarm {
    /// `act` is the time that the server should leave between two acts of an NPC.
    pub fn new(gateway: Gateway, act: Duration) -> Self {
        Self {
            gateway,
            readings: Arc::new(Mutex::new(Readings::new(act))),
            players: JoinSet::new(),
        }
    }

    /// Brings the players in. Each starts to play as it arrives, and `progress` is told how many
    /// have arrived.
    pub async fn gather(
        &mut self,
        layout: Layout,
        players: usize,
        mut progress: impl FnMut(usize),
    ) -> Result<()> {
        // The first player downloads the pubs for all, and finds out whether there is a server.
        for some in [0..players.min(1), 1..players] {
            let gateway = &self.gateway;
            let arrivals = stream::iter(some).map(async |n| (n, layout.arrive(gateway, n).await));
            let mut arrivals = arrivals.buffer_unordered(ARRIVING);
            while let Some((n, bot)) = arrivals.next().await {
                self.players.spawn(routine::play(bot?, layout, n as u64, self.readings.clone()));
                progress(self.players.len());
            }
        }
        Ok(())
    }

    /// Creates the accounts and characters for a rush in advance, so that the rush measures only
    /// logins.
    pub async fn make_accounts(
        &self,
        players: usize,
        mut progress: impl FnMut(usize),
    ) -> Result<()> {
        let visits = stream::iter(0..players).map(|n| arrival::make_account(&self.gateway, n));
        let mut visits = visits.buffer_unordered(ARRIVING).enumerate();
        while let Some((done, visit)) = visits.next().await {
            visit.map(|()| progress(done + 1))?;
        }
        Ok(())
    }

    /// Has this many players log in at once, enter the game and leave.
    pub async fn rush(&self, players: usize) -> LoginRush {
        let started = Instant::now();
        let visits =
            join_all((0..players).map(|n| arrival::log_in_and_leave(&self.gateway, n))).await;
        let failures = Vec::from_iter(visits.into_iter().filter_map(Result::err));
        LoginRush { entered: players - failures.len(), failures, took: started.elapsed() }
    }

    /// Returns all that has been measured since the last call.
    pub fn take_readings(&self) -> Readings {
        lock(&self.readings).take()
    }

    /// Returns the cause of each disconnect since the last call.
    pub fn take_disconnects(&mut self) -> Vec<Error> {
        let gone = std::iter::from_fn(|| self.players.try_join_next());
        gone.map(|why| why.unwrap_or_else(|panic| Error::new(panic.to_string(), String::new())))
            .collect()
    }
}
