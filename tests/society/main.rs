//! Quests, towns, guilds and moderation, as simulated clients see them.

#![allow(clippy::unwrap_used, clippy::indexing_slicing, reason = "a panic is how a test fails")]

mod city;
#[path = "../common/engine.rs"]
mod engine;
mod packets;
mod quests;
#[path = "../common/scenario.rs"]
mod scenario;
mod town;

use self::scenario::*;
