//! The entry points of the fuzz targets in `fuzz/`. `docs/contributors/fuzzing.md` says how to run them.
//!
//! Each takes any bytes, and panics only on a fault of ours. No ordinary build has this module.

#![allow(clippy::unwrap_used, clippy::indexing_slicing, reason = "a panic reports a fault")]

mod bundle;
mod foreign;
mod parsers;
mod replay;
mod session;
#[cfg(test)]
mod tests;
mod world;

use std::sync::LazyLock;

pub use self::foreign::foreign;
pub use self::parsers::parsers;
pub use self::session::session;
pub use self::world::world;
use crate::World;

/// A small world in which every kind of packet has something to act on.
static FAIR: LazyLock<World> = LazyLock::new(|| World::inline(include_str!("fair.toml")).unwrap());

/// Returns the pieces of `bytes` between its separators.
fn pieces<'a>(bytes: &'a [u8], separator: &'a [u8]) -> impl Iterator<Item = &'a [u8]> {
    let mut rest = Some(bytes);
    std::iter::from_fn(move || {
        let bytes = rest?;
        let end = bytes.windows(separator.len()).position(|window| window == separator);
        rest = end.and_then(|end| bytes.get(end + separator.len()..));
        bytes.get(..end.unwrap_or(bytes.len()))
    })
}
