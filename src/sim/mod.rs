//! The rules of a map and of the hub: inputs and time in, effects out.
//!
//! Nothing here touches a socket, SQL, a clock, ambient randomness or hash order, so the same
//! inputs, content and seed give the same bytes. Each feature is a folder with its state, its
//! rules and its tests, and adds its methods to [`MapSim`].

mod action;
mod alter;
mod arena;
mod bank;
mod barber;
mod board;
mod character;
mod chat;
#[cfg(test)]
mod cheat_tests;
mod chests;
mod combat;
mod dialog;
pub(crate) mod duel;
mod effects;
mod gear;
mod grid;
mod guild;
mod hazards;
pub(crate) mod hub;
pub(crate) mod identity;
mod inn;
mod inspect;
mod items;
mod ledger;
mod magic;
mod map;
mod marriage;
#[cfg(test)]
mod missing_tests;
pub(crate) mod moderation;
mod movement;
mod music;
mod npc;
mod orders;
mod party;
mod presence;
mod quests;
#[cfg(test)]
mod realm;
mod reload;
pub(crate) mod replay;
#[cfg(test)]
mod settings_tests;
mod shop;
#[cfg(test)]
mod stage;
#[cfg(test)]
mod town;
mod trade;
mod training;
mod usables;
mod view;

use serde::{Deserialize, Serialize};

pub(crate) use self::action::Action;
pub(crate) use self::character::Character;
pub(crate) use self::combat::roll_drop;
pub(crate) use self::effects::{Departure, Effects, Mail};
pub(crate) use self::gear::Outfit;
pub(crate) use self::map::{Input, MapSim};
pub(crate) use self::orders::Order;
pub(crate) use self::presence::{Arrival, MissingIds, Traveller};

/// One connection, for as long as the process runs. Never reused, unlike a player id.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub(crate) struct SessionId(pub u64);

/// The seeded random stream that rules draw from.
pub(crate) type Dice = rand_pcg::Pcg64Mcg;

/// An independent stream for each `purpose` and `index` under one world seed.
pub(crate) fn dice(seed: u64, purpose: u8, index: u64) -> Dice {
    use rand::{Rng, SeedableRng};
    let mix = |state: u64, value: u64| Dice::seed_from_u64(state ^ value).next_u64();
    Dice::seed_from_u64(mix(mix(mix(0, seed), purpose.into()), index))
}
