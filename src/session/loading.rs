//! The moments after an arrival, in which a client cannot take every packet.

use eolib::protocol::net::server::InitReply;
use eolib::protocol::net::{PacketAction as A, PacketFamily as F};

use super::{Links, Session};
use crate::protocol::{BODY_FADES_MS, Raw, RawRef};
use crate::sim::Arrival;

/// The loading time after a login. EndlessClient builds its screen a second after it enters, and
/// disconnects if a packet needs the screen sooner.
const LOGIN_MS: i64 = 2000;

/// The loading time after a warp to another map. eoweb loads the map after `Warp_Agree`, and would
/// confuse it with any map that a packet names meanwhile.
const MAP_SWITCH_MS: i64 = 500;

#[derive(Debug, Clone, Copy)]
pub(super) struct Loading {
    pub until_ms: i64,
    /// Whether the arrival follows a death. The wait is then for the onlookers, whose clients would
    /// erase a player who came back too soon.
    is_dead: bool,
}

impl Loading {
    pub fn after(arrival: Arrival, now_ms: i64) -> Option<Self> {
        let wait_ms = match arrival {
            Arrival::Login => LOGIN_MS,
            Arrival::Warp { same_map: false } => MAP_SWITCH_MS,
            Arrival::Warp { same_map: true } => return None,
            Arrival::Death => BODY_FADES_MS,
        };
        Some(Self { until_ms: now_ms + wait_ms, is_dead: arrival == Arrival::Death })
    }

    /// Returns whether a packet shows that the client is ready. Packets that a client sends
    /// automatically do not count.
    pub fn is_ended_by(&self, raw: &Raw) -> bool {
        let is_automatic = matches!(
            (raw.family, raw.action),
            (F::Connection | F::Message | F::Range | F::PlayerRange | F::NpcRange | F::Warp, _)
                | (F::Quest, A::List)
        );
        !is_automatic && !self.is_dead
    }
}

/// Says whether a client that is loading could not take a packet.
pub(super) fn is_too_early(raw: RawRef<'_>) -> bool {
    match (raw.family, raw.action) {
        (F::Init, _) => raw.body.first() == Some(&InitReply::MapMutation.into()),
        (F::Warp, A::Request) | (F::Refresh | F::Spell, _) | (F::Avatar, A::Admin) => true,
        (F::Effect | F::Arena, A::Use) | (F::Talk, A::Spec) | (F::Walk, A::Close) => true,
        (F::Quest, A::Dialog) => true,
        _ => false,
    }
}

impl<L: Links> Session<L> {
    pub(super) fn end_loading_if(&mut self, has_ended: impl FnOnce(&mut Loading) -> bool) {
        if self.outbox.loading.take_if(has_ended).is_some() {
            self.committed(0);
        }
    }
}
