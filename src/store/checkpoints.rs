//! Copies SQLite's journal into its file, on a connection of its own.
//!
//! SQLite would do it within a commit, and every player who waits for a save would wait for that
//! too. After a backup it can take a third of a second.

use std::convert::Infallible;
use std::time::Duration;

use tokio::sync::watch;
use tokio::time::sleep;

use super::connection::Connection;
use super::error::Result;
use super::open::{Opened, PATIENCE};
use crate::records::BatchNumber;

const PERIOD: Duration = Duration::from_secs(2);

/// The journal starts afresh only if no commit came during a checkpoint. That may never happen on a
/// slow disk, so the writer still makes one when the journal has this many pages, or 100 MB.
const MOST_JOURNAL_PAGES: u32 = 25_000;

pub(super) struct Checkpoints(Connection);

impl Checkpoints {
    pub async fn take_over_from(writer: &mut Opened) -> Result<Self> {
        writer.db.script(format!("PRAGMA wal_autocheckpoint = {MOST_JOURNAL_PAGES}")).await?;
        writer.address.connect(PATIENCE).await.map(Self)
    }

    /// Makes a checkpoint a little after each commit that has had none.
    pub async fn follow(&mut self, mut committed: watch::Receiver<BatchNumber>) -> Infallible {
        loop {
            // The store owns the sender, so this cannot fail.
            let _ = committed.changed().await;
            sleep(PERIOD).await;
            committed.mark_unchanged();
            // Nothing is lost by a failure, and the writer reports a disk that takes no saves.
            if let Err(error) = self.0.script("PRAGMA wal_checkpoint(PASSIVE)").await {
                tracing::debug!("cannot copy the journal into the database: {error}");
            }
        }
    }

    pub async fn close(self) -> Result<()> {
        self.0.close().await
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::content::settings::Database;
    use crate::store::open::open;
    use crate::store::statement::sql;

    #[tokio::test]
    async fn the_writer_is_left_only_the_checkpoints_of_a_very_long_journal() {
        let folder = tempfile::tempdir().unwrap();
        let mut writer = open(&Database::File(folder.path().join("game.db"))).await.unwrap();
        Checkpoints::take_over_from(&mut writer).await.unwrap();
        assert_eq!(writer.db.number(sql!("PRAGMA wal_autocheckpoint")).await.unwrap(), 25_000);
    }
}
