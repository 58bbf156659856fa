//! Who is connected, from where, and who holds each account.

use std::net::{IpAddr, Ipv6Addr};

use super::Hub;
use super::sanctions::Playable;
use crate::protocol::MAX_SAFE_SHORT;
use crate::records::{Caller, Sanction};
use crate::sim::SessionId;

/// The two ids that the hub gives a connection.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) struct ConnectionIds {
    pub session: SessionId,
    /// The id that packets carry, from the handshake on.
    pub player_id: i32,
}

/// Why a connection or a login is turned away.
#[derive(Debug, Clone, Copy, PartialEq, Eq, thiserror::Error)]
pub(crate) enum EntryRefusal {
    #[error("the server is full (server.max_players)")]
    Full,
    #[error("its address has too many connections (server.max_connections_per_ip)")]
    CrowdedAddress,
    #[error("the account is already logged in")]
    LoggedIn,
}

#[derive(Default)]
pub(super) struct Connection {
    pub player_id: i32,
    pub address: Option<IpAddr>,
    pub account: Option<i32>,
    account_name: String,
    machine: String,
    /// The password hashes that are valid for this session's login, newest first.
    pub password_hashes: Vec<String>,
    pub characters: Vec<Playable>,
    /// The sanctions that the session has yet to apply, oldest first, each with its character's id.
    pub pending: Vec<(i32, Sanction)>,
    /// An admin has changed one of the account's characters since the session read them.
    pub is_menu_outdated: bool,
    pub is_entering: bool,
    /// The session has deleted a character since a request for help last came to its account.
    pub has_deleted: bool,
}

impl Connection {
    pub fn caller(&self) -> Caller {
        let address = self.address.map(|address| address.to_string()).unwrap_or_default();
        Caller { account: self.account_name.clone(), address, machine: self.machine.clone() }
    }
}

/// Returns the address that limits count by. With IPv6, one subscriber is given a whole /64.
pub(super) fn network_of(address: IpAddr) -> IpAddr {
    match address {
        IpAddr::V6(address) => Ipv6Addr::from_bits(address.to_bits() >> 64 << 64).into(),
        address => address,
    }
}

impl Hub {
    /// Admits a connection. One from inside the process has no address, and no limit by address.
    pub fn connect(&mut self, address: Option<IpAddr>) -> Result<ConnectionIds, EntryRefusal> {
        if self.connections.len() >= self.max_players + self.limits.lobby_connections {
            return Err(EntryRefusal::Full);
        }
        // Ids are assigned in rotation, so a freed id is not reused while clients may still
        // remember it.
        let mut next = (self.last.player_id + 1..=MAX_SAFE_SHORT).chain(1..=self.last.player_id);
        let player_id =
            next.find(|id| !self.player_ids.contains_key(id)).ok_or(EntryRefusal::Full)?;
        address.map_or(Ok(()), |address| self.count_against(address))?;
        self.last = ConnectionIds { session: SessionId(self.last.session.0 + 1), player_id };
        self.player_ids.insert(player_id, self.last.session);
        self.connections
            .insert(self.last.session, Connection { player_id, address, ..Connection::default() });
        Ok(self.last)
    }

    fn count_against(&mut self, address: IpAddr) -> Result<(), EntryRefusal> {
        let count = self.per_address.entry(network_of(address)).or_default();
        if self.max_per_address > 0 && *count >= self.max_per_address {
            return Err(EntryRefusal::CrowdedAddress);
        }
        *count += 1;
        Ok(())
    }

    /// Notes the address of a connection that was admitted before its proxy had given it.
    pub fn set_address(&mut self, session: SessionId, address: IpAddr) -> Result<(), EntryRefusal> {
        self.count_against(address)?;
        self.connections.entry(session).and_modify(|connection| connection.address = Some(address));
        Ok(())
    }

    /// Records a client's account and the machine id that it claims. Returns every detail that a
    /// ban could match.
    pub fn caller(&mut self, session: SessionId, account: &str, machine: &str) -> Caller {
        let Some(connection) = self.connections.get_mut(&session) else { return Caller::default() };
        (connection.account_name, connection.machine) = (account.into(), machine.into());
        connection.caller()
    }

    /// Returns the account of each login that a ban of `banned` would end.
    pub fn logins_covered_by(&self, banned: &Caller) -> Vec<i32> {
        let covered = self.connections.values().filter(|it| it.caller().is_covered_by(banned));
        covered.filter_map(|connection| connection.account).collect()
    }

    pub fn connection_count(&self) -> usize {
        self.connections.len()
    }

    /// Says whether anybody in the game has come from outside the process.
    pub fn has_visitors(&self) -> bool {
        self.members
            .keys()
            .any(|session| self.connections.get(session).is_some_and(|it| it.address.is_some()))
    }

    /// Gives a session the sole use of an account, until [`Hub::disconnect`].
    pub fn lease(&mut self, session: SessionId, account: i32) -> Result<(), EntryRefusal> {
        if self.leases.contains_key(&account) {
            return Err(EntryRefusal::LoggedIn);
        }
        let connection =
            self.connections.get_mut(&session).filter(|_| self.leases.len() < self.max_players);
        connection.ok_or(EntryRefusal::Full)?.account = Some(account);
        self.leases.insert(account, session);
        Ok(())
    }

    /// Forgets a session. Call it only once the session's last batch is committed, so that the next
    /// login reads that batch.
    pub fn disconnect(&mut self, session: SessionId) {
        self.cause = "Leave";
        self.leave_party(session);
        self.settle_bill(session, false);
        if let Some(member) = self.members.remove(&session) {
            self.names.remove(&member.listing.name);
        }
        let Some(Connection { player_id, address, account, pending, .. }) =
            self.connections.remove(&session)
        else {
            return;
        };
        self.save_pending(pending);
        self.player_ids.remove(&player_id);
        if let Some(account) = account {
            self.leases.remove(&account);
        }
        if let Some(address) = address.map(network_of)
            && let Some(count) = self.per_address.remove(&address).filter(|count| *count > 1)
        {
            self.per_address.insert(address, count - 1);
        }
    }
}
