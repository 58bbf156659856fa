//! A server for tile-based MMO worlds that speaks the Endless Online protocol (v0.0.28).
//!
//! Load a [`World`], and serve it with [`Server`] or play it in memory with a
//! [`Harness`](harness::Harness). Either way, [`bot`] gives you clients to drive it with.
//!
#![doc = include_str!("../docs/simulated-clients.md")]

#[cfg(any(feature = "benches", test))]
#[doc(hidden)]
pub mod benching;
pub mod bot;
mod cli;
mod content;
#[cfg(any(fuzzing, test))]
pub mod fuzzing;
pub mod harness;
mod lock;
mod packet;
mod password;
mod private;
mod recording;
mod server;
mod session;
mod sim;
mod store;
#[cfg(test)]
mod testing;
mod websocket;
mod wire;

/// The protocol's packet and enum types, at the version that [`bot`] uses.
pub use eolib;

pub use self::cli::main;
pub use self::content::{World, WorldError};
pub use self::server::{Server, ServerError};
