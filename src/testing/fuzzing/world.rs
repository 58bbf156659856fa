//! A world's own files. One that loads is also exported and played in.

use std::sync::Arc;
use std::time::Duration;

use eolib::protocol::Direction;

use super::bundle;
use crate::bot::{self, Gateway};
use crate::editor::changes;
use crate::editor::sheets;
use crate::harness::Harness;
use crate::{World, WorldError};

/// Loads a bundle of `config.toml` and `data/`, or else one inline world.
pub fn world(input: &[u8]) {
    let mut world = match load(input) {
        Ok(world) => world,
        Err(refusal) => return assert!(!refusal.to_string().is_empty(), "refused with no cause"),
    };
    // This is the copy that a recording keeps.
    World::from_memory(world.source(), &[]).unwrap();
    drop((world.content.export(), world.content.server_pubs(), changes(&super::FAIR, &world)));
    sheets::export(&world, false).unwrap();

    Arc::make_mut(&mut world.settings).replay.dir = None;
    // The world's limits or its NPCs may well end the visit.
    let _ = Harness::new(&world).run(visit);
}

pub(super) fn load(input: &[u8]) -> Result<World, WorldError> {
    match bundle::unpack(input) {
        files if files.is_empty() => World::inline(&String::from_utf8_lossy(input)),
        // Override the data folder, since any other folder would be read from the disk.
        files => World::from_memory(&files, &["world.data=data"]),
    }
}

async fn visit(game: Gateway) -> bot::Result<()> {
    let mut ann = game.join("ann").await?;
    ann.swing(Direction::Down).await?;
    ann.wait(Duration::from_secs(1)).await
}
