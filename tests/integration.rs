//! The one binary of integration tests. Each module is a subject, with a folder of its own.

#![allow(clippy::unwrap_used, clippy::indexing_slicing, reason = "a panic is how a test fails")]

mod adventuring;
mod api;
mod browser;
mod commands;
mod common;
mod comparison;
mod layout;
mod player_import;
mod real_worlds;
mod replay;
mod server;
mod society;
mod upgrades;
