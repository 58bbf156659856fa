//! How much of `limits.packets_per_second` a packet uses.
//!
//! Two bytes can ask for a whole crowd's description, or be shown to all of it.

use eolib::protocol::net::{PacketAction as A, PacketFamily as F};

use crate::protocol::{Raw, count};

pub(super) fn in_packets(raw: &Raw) -> i64 {
    match (raw.family, raw.action) {
        (F::Refresh, _) | (F::Players, A::Request | A::List) => 25,
        // A step is costly because a refused one is answered with the whole view.
        (F::Walk | F::Face | F::Attack | F::Sit | F::Chair | F::Emote, _)
        | (F::Spell, A::Request)
        | (F::Talk, A::Report)
        | (F::Jukebox, A::Use)
        | (F::Welcome, A::Agree)
        | (F::Warp, A::Take) => 10,
        (F::Range | F::PlayerRange | F::NpcRange, _) => 1 + i64::from(count(raw.body.len()) / 16),
        _ => 1,
    }
}
