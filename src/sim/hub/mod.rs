//! What spans maps: who is connected, who holds each account, and who is in the game.

#[cfg(test)]
mod tests;

use std::collections::{BTreeMap, BTreeSet};
use std::net::IpAddr;

use super::SessionId;
use crate::content::settings::Settings;
use crate::packet::MAX_SAFE_SHORT;

/// Connections beyond `server.max_players`, for those who have not logged in yet.
pub(crate) const LOBBY_CONNECTIONS: usize = 1000;

/// A connection's place in the world.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) struct Seat {
    pub session: SessionId,
    /// On the wire, from the handshake on.
    pub player_id: i32,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, thiserror::Error)]
pub(crate) enum Refusal {
    #[error("the server is full (server.max_players)")]
    Full,
    #[error("its address has too many connections (server.max_connections_per_ip)")]
    CrowdedAddress,
    #[error("the account is already logged in")]
    LoggedIn,
}

/// A line of the online list.
#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) struct Listing {
    pub name: String,
    pub level: i32,
    pub class: i32,
    pub map: i32,
}

struct Connection {
    player_id: i32,
    address: Option<IpAddr>,
    account: Option<i32>,
    listing: Option<Listing>,
}

pub(crate) struct Hub {
    max_players: usize,
    max_per_address: usize,
    connections: BTreeMap<SessionId, Connection>,
    per_address: BTreeMap<IpAddr, usize>,
    leases: BTreeSet<i32>,
    player_ids: BTreeSet<i32>,
    last: Seat,
}

impl Hub {
    pub fn new(settings: &Settings) -> Self {
        Self {
            max_players: settings.max_players,
            max_per_address: settings.max_connections_per_ip,
            connections: BTreeMap::new(),
            per_address: BTreeMap::new(),
            leases: BTreeSet::new(),
            player_ids: BTreeSet::new(),
            last: Seat { session: SessionId(0), player_id: 0 },
        }
    }

    /// A connection from inside the process has no address, and no limit by address.
    pub fn connect(&mut self, address: Option<IpAddr>) -> Result<Seat, Refusal> {
        if self.connections.len() >= self.max_players + LOBBY_CONNECTIONS {
            return Err(Refusal::Full);
        }
        // Ids go round, so a freed one rests while clients may still remember it.
        let mut ids = (self.last.player_id + 1..=MAX_SAFE_SHORT).chain(1..=self.last.player_id);
        let player_id = ids.find(|id| !self.player_ids.contains(id)).ok_or(Refusal::Full)?;
        if let Some(address) = address {
            let count = self.per_address.entry(address).or_default();
            if self.max_per_address > 0 && *count >= self.max_per_address {
                return Err(Refusal::CrowdedAddress);
            }
            *count += 1;
        }
        self.last = Seat { session: SessionId(self.last.session.0 + 1), player_id };
        self.player_ids.insert(player_id);
        self.connections.insert(
            self.last.session,
            Connection { player_id, address, account: None, listing: None },
        );
        Ok(self.last)
    }

    /// Gives a session the sole use of an account, until [`Hub::disconnect`].
    pub fn lease(&mut self, session: SessionId, account: i32) -> Result<(), Refusal> {
        if self.leases.contains(&account) {
            return Err(Refusal::LoggedIn);
        }
        let connection =
            self.connections.get_mut(&session).filter(|_| self.leases.len() < self.max_players);
        connection.ok_or(Refusal::Full)?.account = Some(account);
        self.leases.insert(account);
        Ok(())
    }

    pub fn list(&mut self, session: SessionId, listing: Listing) {
        if let Some(connection) = self.connections.get_mut(&session) {
            connection.listing = Some(listing);
        }
    }

    pub fn online(&self) -> impl Iterator<Item = &Listing> {
        self.connections.values().filter_map(|connection| connection.listing.as_ref())
    }

    /// Call it only once the session's last batch is committed, so that the next login reads it.
    pub fn disconnect(&mut self, session: SessionId) {
        let Some(Connection { player_id, address, account, .. }) =
            self.connections.remove(&session)
        else {
            return;
        };
        self.player_ids.remove(&player_id);
        if let Some(account) = account {
            self.leases.remove(&account);
        }
        if let Some(address) = address
            && let Some(count) = self.per_address.remove(&address).filter(|count| *count > 1)
        {
            self.per_address.insert(address, count - 1);
        }
    }
}
