mod folder;
mod playback;
mod tap;

use std::fs;
use std::path::PathBuf;
use std::time::Duration;

use tempfile::TempDir;

use super::format::{Entry, Header, first_line};
use super::*;
use crate::World;
use crate::bot::{self, Gateway};
use crate::harness::Harness;
use crate::sim::Input;
use crate::testing::kit::TestWorld;

/// A folder of recordings.
struct Recordings(TempDir);

impl Recordings {
    fn new() -> Self {
        Self(TempDir::new().unwrap())
    }

    fn path(&self, name: &str) -> PathBuf {
        self.0.path().join("recordings").join(name)
    }

    /// Returns a world with a hunter on its way to the start, and a pinata beside that.
    fn setup(&self) -> TestWorld {
        TestWorld::new()
            .npc("name = 'Hound', type = 'aggressive', hp = 99, max_damage = 3, brain = 'hunter'")
            .spawn("Hound", (8, 5))
            .spawn_with("Pinata", (5, 6), "speed = 7, respawn_seconds = 4")
            .set("replay.dir", format!("{:?}", self.path("")))
    }

    /// Returns the names of the recordings, oldest first.
    fn names(&self) -> Vec<String> {
        let entries = fs::read_dir(self.path("")).unwrap();
        let names = entries.map(|entry| entry.unwrap().file_name().into_string().unwrap());
        let mut names: Vec<_> = names.filter(|name| name.ends_with(".replay")).collect();
        names.sort_by_key(|name| name.replace(".replay", ""));
        names
    }

    fn files(&self) -> Vec<Vec<u8>> {
        self.names().iter().map(|name| fs::read(self.path(name)).unwrap()).collect()
    }
}

/// Ann kills the pinata, stands for this long, and leaves.
fn visit(harness: &Harness, seconds: u64) {
    let scenario = async |game: Gateway| -> bot::Result<()> {
        let mut ann = game.join("ann").await?;
        ann.attack("Pinata").await?;
        ann.wait(Duration::from_secs(seconds)).await
    };
    harness.run(scenario).unwrap();
}

/// Returns the world of a short visit, and its one recording.
fn recorded(seconds: u64) -> (World, Vec<u8>) {
    let recordings = Recordings::new();
    let world = recordings.setup().world();
    visit(&Harness::new(&world), seconds);
    let [bytes] = recordings.files().try_into().unwrap();
    (world, bytes)
}

/// Returns the header, and the entries after it.
fn entries(bytes: &[u8]) -> (Header, Vec<Entry<'static>>) {
    let mut reader = Reader::open(bytes).unwrap();
    let entries = std::iter::from_fn(|| reader.next().unwrap()).collect();
    (reader.header, entries)
}

/// Plays a recording to its end, or to the first fault.
fn play<'a>(world: &World, bytes: &'a [u8]) -> Result<Playback<&'a [u8]>, String> {
    let mut playback = Playback::start(Reader::open(bytes)?, world)?;
    while let Some(event) = playback.advance()? {
        if let Event::Mismatch(cause) = event {
            return Err(cause);
        }
    }
    Ok(playback)
}

#[track_caller]
fn fault(world: &World, bytes: &[u8]) -> String {
    play(world, bytes).err().unwrap()
}
