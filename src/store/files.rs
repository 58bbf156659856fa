//! The files of an SQLite database.

use std::fs::{self, File, TryLockError};
use std::path::{Path, PathBuf};

use super::open::{IN_USE, PATIENCE};
use crate::private;

const LOCK_TRIES: u32 = 20;

/// Returns the path of a side file, such as the one that ends in `-wal`. If the database's path is
/// a link, SQLite keeps those beside the file that it leads to.
pub(crate) fn side_file(database: &Path, ending: &str) -> PathBuf {
    let mut name = fs::canonicalize(database).unwrap_or(database.into()).into_os_string();
    name.push(ending);
    name.into()
}

/// Creates a missing database file as private, since SQLite would let every user read it. SQLite
/// gives side files the mode of their database.
pub(super) fn create_if_missing(database: &Path) -> Result<(), String> {
    // Never open an existing file here, since closing it would drop any locks that SQLite holds on
    // it.
    if !database.exists() {
        let created = private::options().create(true).truncate(false).open(database);
        created.map_err(|error| format!("it cannot be created: {error}"))?;
    }
    Ok(())
}

/// Makes a database and its side files private.
pub(super) fn restrict(database: &Path) {
    for ending in ["", "-wal", "-shm", "-journal", "-lock"] {
        private::restrict(&side_file(database, ending));
    }
}

/// Keeps other servers out for as long as the returned file is open.
/// It waits for a moment, since `tilekeep character` may be holding the lock.
pub(super) async fn lock(database: &Path) -> Result<File, String> {
    if database.is_dir() {
        return Err("it is a folder; database.url must name a file".into());
    }
    let file = private::options().create(true).truncate(false).open(side_file(database, "-lock"));
    let file = file.map_err(|error| format!("its folder must exist and be writable: {error}"))?;
    for _ in 0..LOCK_TRIES {
        match file.try_lock() {
            Ok(()) => return Ok(file),
            Err(TryLockError::WouldBlock) => tokio::time::sleep(PATIENCE / LOCK_TRIES).await,
            Err(TryLockError::Error(error)) => return Err(format!("it cannot be locked: {error}")),
        }
    }
    Err(IN_USE.into())
}
