//! A running server: its sockets, its files, and what it keeps through a crash.

mod brains;
pub mod crash;
#[cfg(unix)]
mod private_files;
mod reload;
mod sockets;
