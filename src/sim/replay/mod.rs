//! Runs a map again from a snapshot and the inputs that followed it.

mod npc_log;
mod picture;
mod player;
mod snapshot;
mod story;
#[cfg(test)]
mod tests;

use std::sync::Arc;

pub use self::npc_log::{NpcAct, NpcLog};
pub use self::picture::Frame;
pub use self::snapshot::Snapshot;
use self::story::Narrator;
use super::{Input, MapSim};
use crate::content::Content;
use crate::records::MapRecord;

/// A copy of a map that is fed what the original was fed, and whose effects go nowhere.
pub struct Rerun {
    sim: MapSim,
    narrator: Narrator,
    started_ms: i64,
    ticks: u64,
}

impl Rerun {
    /// Restores a map, whose time counts from `started_ms`. Returns `None` if the snapshot is not
    /// of this map and content.
    pub fn new(
        content: Arc<Content>,
        map: i32,
        snapshot: Snapshot<'_>,
        started_ms: i64,
    ) -> Option<Self> {
        let map = MapSim::maps_of(&content).find(|candidate| candidate.id == map)?;
        let mut sim = MapSim::new(content, map, MapRecord::default(), 0, 0);
        sim.restore(snapshot).ok()?;
        Some(Self { narrator: Narrator::new(&sim), sim, started_ms, ticks: 0 })
    }

    /// Handles an input, and returns the lines that it adds to the story.
    pub fn step(&mut self, now_ms: i64, input: Input) -> Vec<String> {
        self.ticks += u64::from(matches!(input, Input::Tick));
        self.sim.scene.story = Some(Vec::new());
        drop(self.sim.handle(now_ms, input));
        let (events, seconds) = (self.sim.scene.story.take().unwrap_or_default(), self.seconds());
        let lines = events.into_iter().filter_map(|event| self.narrator.tell(&self.sim, event));
        lines.map(|line| printable(&format!("{seconds:8.2} s  {line}"))).collect()
    }

    pub fn try_state_hash(&self) -> Result<u64, rmp_serde::encode::Error> {
        self.sim.try_state_hash()
    }

    #[cfg(test)]
    pub fn state_hash(&self) -> u64 {
        self.sim.state_hash()
    }

    pub fn is_asleep(&self) -> bool {
        self.sim.next_tick_ms().is_none()
    }

    pub fn has_met(&self, name: &str) -> bool {
        self.narrator.has_met(name)
    }

    pub fn ticks(&self) -> u64 {
        self.ticks
    }

    /// Returns the time of the last step, in seconds from the start.
    pub fn seconds(&self) -> f64 {
        self.seconds_at(self.sim.scene.now_ms)
    }

    pub fn seconds_at(&self, at_ms: i64) -> f64 {
        at_ms.saturating_sub(self.started_ms).max(0) as f64 / 1000.0
    }

    /// Draws the map as lines of text.
    pub fn picture(&self, frame: &Frame<'_>) -> Vec<String> {
        let (map, ticks) = (&self.sim.scene.map, self.ticks);
        let title =
            format!("Map {} {:?} at {:.2} s, tick {ticks}", map.id, map.name, self.seconds());
        let lines = [title].into_iter().chain(picture::draw(&self.sim, &self.narrator, frame));
        lines.map(|line| printable(&line)).collect()
    }
}

/// Replaces control characters, since names come from a file and must not drive the terminal.
pub fn printable(text: &str) -> String {
    text.replace(char::is_control, "?")
}
