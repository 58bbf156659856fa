//! Arenas.

use serde::{Deserialize, Serialize};

use super::MapSim;

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub(super) struct Bout {}

impl MapSim {
    /// Once a second.
    pub(super) fn run_arena(&mut self) {}

    /// Sends in those who wait. `None` if this map has no arena.
    pub(super) fn launch_arena(&mut self) -> Option<()> {
        None
    }
}
