//! Brings over what another server has: its world's files, and its database of players.

pub(crate) mod players;
pub(crate) mod world;
