//! `db`: looking after a world's database.

use std::path::PathBuf;

use clap::Subcommand;

use super::output::print;
use super::{Outcome, WorldChoice};
use crate::store::backup::back_up;

#[derive(Subcommand)]
pub(super) enum Db {
    /// Take a consistent copy, whether the server is running or not
    Backup {
        /// A file that does not exist yet
        file: PathBuf,
        #[command(flatten)]
        world: WorldChoice,
    },
}

pub(super) fn run(Db::Backup { file, world }: &Db) -> Outcome {
    let bytes = world.with_database(async |database| back_up(database, file).await)?;
    print(&format!("Wrote {}: {bytes} bytes.", file.display()))
}
