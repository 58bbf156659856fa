//! The work that `benches/hot_paths.rs` times. It is no part of the public API.

#![allow(missing_docs, reason = "it is hidden")]
#![allow(clippy::unwrap_used, reason = "a panic is how a benchmark fails")]

mod field;
mod saves;
#[cfg(test)]
mod tests;

pub use self::field::{Field, Sent};
pub use self::saves::Saves;
