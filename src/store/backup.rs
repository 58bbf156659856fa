//! A consistent copy of a database that a server may be using.

use std::path::Path;

use sqlx::sqlite::SqliteConnectOptions;
use sqlx::{ConnectOptions, Connection, SqliteConnection, query, query_scalar};

use super::link::cause;
use super::registry::{Desk, Visit};
use crate::content::settings::Database;

/// The copy appears whole or not at all, and only its owner can read it. Gives its size in bytes.
pub(crate) async fn back_up(database: &Database, to: &Path) -> Result<u64, String> {
    let Database::File(path) = database else {
        return Err(format!(
            "this world saves to {database}, not to a file; back PostgreSQL up with pg_dump"
        ));
    };
    // That refuses one that is missing, a stranger's, or newer than this release.
    Desk::open(database, Visit::Look).await?.close(Ok(())).await?;
    let failed = |why: String| format!("cannot write {}: {why}", to.display());
    if to.symlink_metadata().is_ok() {
        return Err(failed("it is already there; name a new file".into()));
    }
    let folder = to.parent().filter(|folder| *folder != Path::new("")).unwrap_or(Path::new("."));
    let copy =
        tempfile::NamedTempFile::new_in(folder).map_err(|error| failed(error.to_string()))?;
    let name = copy.path().to_str().ok_or_else(|| failed("its path is not UTF-8".into()))?;
    let verdict = vacuum_into(path, name).await.map_err(|error| failed(cause(&error)))?;
    if verdict != "ok" {
        return Err(failed(format!("the copy is damaged: {verdict}")));
    }
    let size = copy.as_file().sync_all().and_then(|()| copy.as_file().metadata());
    let size = size.map_err(|error| failed(error.to_string()))?.len();
    copy.persist_noclobber(to).map_err(|error| failed(error.error.to_string()))?;
    // So that the name outlasts a power cut. Not every system can open a folder.
    let _ = std::fs::File::open(folder).and_then(|folder| folder.sync_all());
    Ok(size)
}

async fn connect(path: impl AsRef<Path>) -> sqlx::Result<SqliteConnection> {
    SqliteConnectOptions::new().filename(path).disable_statement_logging().connect().await
}

/// It reads one snapshot, and holds up no save. Gives what SQLite's own check makes of the copy.
async fn vacuum_into(database: &Path, copy: &str) -> sqlx::Result<String> {
    let mut source = connect(database).await?;
    query("VACUUM INTO $1").bind(copy).execute(&mut source).await?;
    source.close().await?;
    let mut copy = connect(copy).await?;
    let verdict = query_scalar("PRAGMA quick_check(1)").fetch_one(&mut copy).await?;
    copy.close().await.map(|()| verdict)
}
