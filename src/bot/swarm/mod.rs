//! The load generator: many bots at a steady pace, timing what the server tells them.

mod arrival;
mod readings;
mod routine;
#[cfg(test)]
mod tests;

use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use futures_util::future::join_all;
use futures_util::{StreamExt, stream};
use tokio::task::JoinSet;

pub(crate) use self::arrival::Layout;
pub(super) use self::readings::PacketTimer;
pub(crate) use self::readings::Readings;
pub(crate) use self::routine::Activity;
use super::{Error, Gateway, Result};
use crate::lock::lock;

/// Players on their way in at one time. A view lists 252, and they all start on one tile.
const ARRIVING: usize = 100;

/// Dropping it hangs every player up.
pub(crate) struct Swarm {
    gateway: Gateway,
    readings: Arc<Mutex<Readings>>,
    players: JoinSet<Error>,
}

/// How logins that were all begun at once went.
pub(crate) struct Rush {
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

    /// Each starts to play as it arrives. `progress` is told how many have.
    pub async fn gather(
        &mut self,
        layout: Layout,
        players: usize,
        mut progress: impl FnMut(usize),
    ) -> Result<()> {
        // The first downloads the pubs for all, and finds out whether there is a server.
        for some in [0..players.min(1), 1..players] {
            let gateway = &self.gateway;
            let arrivals = stream::iter(some).map(async |n| (n, layout.arrive(gateway, n).await));
            let mut arrivals = arrivals.buffer_unordered(ARRIVING);
            while let Some((n, bot)) = arrivals.next().await {
                self.players.spawn(routine::play(bot?, n as u64, self.readings.clone()));
                progress(self.players.len());
            }
        }
        Ok(())
    }

    /// Makes the accounts and characters for a rush, so that it is of logins alone.
    pub async fn enrol(&self, players: usize, mut progress: impl FnMut(usize)) -> Result<()> {
        let visits = stream::iter(0..players).map(|n| arrival::enrol(&self.gateway, n));
        let mut visits = visits.buffer_unordered(ARRIVING).enumerate();
        while let Some((done, visit)) = visits.next().await {
            visit.map(|()| progress(done + 1))?;
        }
        Ok(())
    }

    /// Each logs in, enters the game and leaves.
    pub async fn rush(&self, players: usize) -> Rush {
        let started = Instant::now();
        let visits = join_all((0..players).map(|n| arrival::drop_in(&self.gateway, n))).await;
        let failures = Vec::from_iter(visits.into_iter().filter_map(Result::err));
        Rush { entered: players - failures.len(), failures, took: started.elapsed() }
    }

    /// All that has been heard since the last call.
    pub fn take_readings(&self) -> Readings {
        lock(&self.readings).take()
    }

    /// Why each player who has gone since the last call went.
    pub fn take_disconnects(&mut self) -> Vec<Error> {
        let gone = std::iter::from_fn(|| self.players.try_join_next());
        gone.map(|why| why.unwrap_or_else(|panic| Error::new(panic.to_string(), String::new())))
            .collect()
    }
}
