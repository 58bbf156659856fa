//! `db` backs up a world's database, or copies it to PostgreSQL.

use std::path::{Path, PathBuf};

use clap::Subcommand;

use super::output::{note, print};
use super::signals::StopSignals;
use super::{Outcome, WorldChoice};
use crate::content::settings::Database;
use crate::store::backup::back_up;
use crate::store::copy::{Copied, copy};

#[derive(Subcommand)]
pub(super) enum Db {
    /// Take a consistent copy of an SQLite database, whether the server is running or not
    Backup {
        /// A file that does not exist yet
        file: PathBuf,
        #[command(flatten)]
        world: WorldChoice,
    },
    /// Copy a stopped world's SQLite database into an empty PostgreSQL one
    Copy {
        /// Such as postgres://USER@HOST/NAME; the password may be in PGPASSWORD
        url: String,
        #[command(flatten)]
        world: WorldChoice,
    },
}

pub(super) fn run(command: &Db) -> Outcome {
    match command {
        Db::Backup { file, world } => {
            let bytes = world.with_database(async |database| {
                let mut signals = StopSignals::listen()
                    .map_err(|error| format!("cannot listen for signals: {error}"))?;
                tokio::select! {
                    written = back_up(database, file) => written,
                    _ = signals.next() => Err("the backup was interrupted, and wrote nothing".into()),
                }
            })?;
            print(&format!("Wrote {}: {bytes} bytes.", file.display()))
        }
        Db::Copy { url, world } => {
            let to =
                Database::parse(url, Path::new("")).map_err(|fault| format!("the URL {fault}"))?;
            let Copied { tables, left } =
                world.with_database(async |from| copy(from, &to).await)?;
            left.iter().for_each(|table| {
                note(&format!("the table {table:?} is not tilekeep's, and stays behind"))
            });
            let rows = String::from_iter(
                tables.iter().map(|(table, rows)| format!("{rows:>10}  {table}\n")),
            );
            print(&format!(
                "{rows}Copied to {to}, and read back the same. Now put its URL in database.url."
            ))
        }
    }
}
