//! A consistent copy of a database that a server may be using.

use std::path::Path;

use super::connection::Address;
use super::error::Result;
use super::statement::sql;
use super::transaction::{Access, PATIENCE, Transaction};
use crate::content::settings::Database;

/// Writes a copy that appears whole or not at all, and that only its owner can read. Returns its
/// size in bytes.
pub(crate) async fn back_up(database: &Database, to: &Path) -> Result<u64, String> {
    let Database::File(path) = database else {
        return Err(format!(
            "this world saves to {database}, not to a file; back PostgreSQL up with pg_dump"
        ));
    };
    // This refuses a database that is missing, another program's, or newer than this release.
    Transaction::run(database, Access::Read, async |_| Ok(())).await?;
    let failed = |why: String| format!("cannot write {}: {why}", to.display());
    if to.symlink_metadata().is_ok() {
        return Err(failed("it is already there; name a new file".into()));
    }
    let folder = to.parent().filter(|folder| *folder != Path::new("")).unwrap_or(Path::new("."));
    let copy =
        tempfile::NamedTempFile::new_in(folder).map_err(|error| failed(error.to_string()))?;
    let name = copy.path().to_str().ok_or_else(|| failed("its path is not UTF-8".into()))?;
    let verdict = vacuum_into(path, name).await.map_err(|error| failed(error.into()))?;
    if verdict != "ok" {
        return Err(failed(format!("the copy is damaged: {verdict}")));
    }
    let size = copy.as_file().sync_all().and_then(|()| copy.as_file().metadata());
    let size = size.map_err(|error| failed(error.to_string()))?.len();
    copy.persist_noclobber(to).map_err(|error| failed(error.error.to_string()))?;
    // This makes the name outlast a power cut. Not every system can open a folder.
    let _ = std::fs::File::open(folder).and_then(|folder| folder.sync_all());
    Ok(size)
}

/// Copies one snapshot, which holds up no save. Returns what SQLite's own check says of the copy.
async fn vacuum_into(database: &Path, copy: &str) -> Result<String> {
    let mut source = Address::Sqlite(database.into()).connect(PATIENCE).await?;
    source.execute(sql!("VACUUM INTO $1", copy)).await?;
    source.close().await?;
    let mut copy = Address::Sqlite(copy.into()).connect(PATIENCE).await?;
    let verdict = copy.one_row(sql!("PRAGMA quick_check(1)")).await?.text(0)?;
    copy.close().await.map(|()| verdict)
}
