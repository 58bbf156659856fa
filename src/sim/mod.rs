//! The rules of a map and of the hub: inputs and time in, effects out.
//!
//! Nothing here touches a socket, SQL, a clock, ambient randomness or hash order, so the same
//! inputs, content and seed give the same bytes.
//!
//! A feature owns its state, and [`MapSim`] hands it the other parts that it needs. The folders
//! import each other in one direction only, in the order that `docs/architecture.md` gives.

// A refusal must be told to the player or handled, and so cannot be thrown away.
#![deny(unused_must_use, clippy::let_underscore_must_use, clippy::unused_result_ok)]

mod character;
mod combat;
mod economy;
mod grid;
pub(crate) mod hub;
mod ledger;
mod map;
mod npc;
mod quests;
pub(crate) mod replay;
mod scene;
mod social;
mod town;

use serde::{Deserialize, Serialize};

pub(crate) use self::character::{
    Character, Outfit, Ties, icon, name_tag, outfit, recovered, seating,
};
pub(crate) use self::combat::throw_for;
pub(crate) use self::ledger::experience_for;
pub(crate) use self::map::{Action, Input, Live, LivePlayer, MapSim, duel};
pub(crate) use self::scene::{
    AdminAction, Arrival, Departure, Effects, HubRequest, Mail, MissingIds, Order, PartyId,
    QuestTrace, TICK_MS, Traveller,
};
pub(crate) use self::social::{limits, moderation};

/// The parts that the test kit needs to set a map up and to look inside it.
#[cfg(test)]
pub(crate) mod internals {
    pub(crate) use super::combat::magic;
    pub(crate) use super::economy::{bank, gear, shop, trade, training};
    pub(crate) use super::npc::Npc;
}

/// The id of one connection. Unlike a player id, it is never reused while the process runs.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct SessionId(pub u64);

/// The seeded random stream that rules draw from.
pub(crate) type Dice = rand_pcg::Pcg64Mcg;

/// Returns an independent stream for each `purpose` and `index` under one world seed.
pub fn dice(seed: u64, purpose: u8, index: u64) -> Dice {
    use rand::{Rng, SeedableRng};
    let mix = |state: u64, value: u64| Dice::seed_from_u64(state ^ value).next_u64();
    Dice::seed_from_u64(mix(mix(mix(0, seed), purpose.into()), index))
}
