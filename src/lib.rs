//! A server for tile-based MMO worlds that speaks the Endless Online protocol (v0.0.28).
//!
//! Load a [`World`], and serve it with [`Server`] or play it in memory with a
//! [`Harness`](harness::Harness). Either way, [`bot`] gives you clients to drive it with.
//!
#![doc = include_str!("../docs/testers/simulated-clients.md")]

mod admin;
pub mod bot;
mod cli;
mod content;
mod editor;
pub mod harness;
mod import;
mod lock;
mod password;
mod private;
mod protocol;
mod recording;
mod records;
mod report;
mod server;
mod service;
mod session;
mod sim;
mod store;
#[cfg(any(test, fuzzing, feature = "benches"))]
#[doc(hidden)]
pub mod testing;

/// The protocol's packet and enum types, at the version that [`bot`] uses.
pub use eolib;

pub use self::cli::main;
pub use self::content::{World, WorldError};
pub use self::server::ServerError;
pub use self::service::Server;
