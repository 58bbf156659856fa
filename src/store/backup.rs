//! A consistent copy of a database that a server may be using.

use std::error::Error;
use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};

use sqlx::sqlite::SqliteConnectOptions;
use sqlx::{ConnectOptions, Connection};
use tempfile::TempDir;

use super::connection::Address;
use super::statement::sql;
use super::transaction::{Access, PATIENCE, Transaction};
use crate::content::settings::Database;

/// The names of a [`Workspace`] and of its files.
const PREFIX: &str = ".tilekeep-backup-";
const LOCK: &str = "lock";
const COPY: &str = "copy";

/// The copy is synced each time that it has grown by this much. On most file systems, the server's
/// commits would wait behind one large sync at the end.
const SYNC_EVERY_BYTES: u64 = 2 << 20;

/// The copy's size is read after this many instructions of SQLite's, which are a few hundred rows.
const INSTRUCTIONS_BETWEEN_LOOKS: i32 = 1000;

/// The folder in which a copy is made. It is removed when this is dropped. If the process is killed,
/// its lock is released, and the next backup removes it.
struct Workspace {
    copy: File,
    _lock: File,
    /// This is dropped last, since Windows does not remove an open file.
    folder: TempDir,
}

impl Workspace {
    fn new(parent: &Path) -> io::Result<Self> {
        let folder = tempfile::Builder::new().prefix(PREFIX).tempdir_in(parent)?;
        let lock = File::create_new(folder.path().join(LOCK))?;
        // Where files cannot be locked, no other backup can take this lock either.
        let _ = lock.lock();
        let copy = crate::private::create_new(&folder.path().join(COPY))?;
        Ok(Self { copy, _lock: lock, folder })
    }

    fn path(&self) -> PathBuf {
        self.folder.path().join(COPY)
    }

    /// Removes the folders of backups that were killed. A copy is made only once the lock is taken.
    fn remove_abandoned(parent: &Path) {
        for entry in fs::read_dir(parent).into_iter().flatten().flatten() {
            let folder = entry.path();
            if entry.file_name().to_string_lossy().starts_with(PREFIX)
                && folder.join(COPY).exists()
                && File::open(folder.join(LOCK)).is_ok_and(|lock| lock.try_lock().is_ok())
            {
                let _ = fs::remove_dir_all(folder);
            }
        }
    }
}

/// Writes a copy that appears whole or not at all, and that only its owner can read. Returns its
/// size in bytes. If the future is dropped, it leaves no file behind.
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
    write_copy(path, folder, to).await.map_err(|error| failed(error.to_string()))
}

async fn write_copy(database: &Path, folder: &Path, to: &Path) -> Result<u64, Box<dyn Error>> {
    Workspace::remove_abandoned(folder);
    let workspace = Workspace::new(folder)?;
    vacuum_into(database, &workspace).await?;
    let verdict = check(workspace.path()).await.map_err(String::from)?;
    if verdict != "ok" {
        return Err(format!("the copy is damaged: {verdict}").into());
    }
    workspace.copy.sync_all()?;
    let size = workspace.copy.metadata()?.len();
    tempfile::TempPath::try_from_path(workspace.path())?.persist_noclobber(to)?;
    // This makes the name outlast a power cut. Not every system can open a folder.
    let _ = File::open(folder).and_then(|folder| folder.sync_all());
    Ok(size)
}

/// Copies one snapshot, which holds up no save. This goes through sqlx, for its progress handler.
async fn vacuum_into(database: &Path, workspace: &Workspace) -> Result<(), Box<dyn Error>> {
    let options = SqliteConnectOptions::new().filename(database).busy_timeout(PATIENCE);
    let mut source = options.disable_statement_logging().connect().await?;
    let (copy, mut synced_bytes) = (workspace.copy.try_clone()?, 0);
    let mut sync = move || {
        let bytes = copy.metadata()?.len();
        if bytes >= synced_bytes + SYNC_EVERY_BYTES {
            copy.sync_data()?;
            synced_bytes = bytes;
        }
        io::Result::Ok(())
    };
    // A sync's error is reported only once, so it must end the copy.
    let (failed, failure) = std::sync::mpsc::channel();
    let may_go_on = move || sync().map_err(|error| failed.send(error)).is_ok();
    source.lock_handle().await?.set_progress_handler(INSTRUCTIONS_BETWEEN_LOOKS, may_go_on);
    let name = workspace.path();
    let vacuum = sqlx::query("VACUUM INTO $1").bind(name.to_str().ok_or("its path is not UTF-8")?);
    let copied = vacuum.execute(&mut source).await;
    match (failure.try_recv(), copied) {
        (Ok(error), _) => Err(error.into()),
        (_, Err(sqlx::Error::Database(error))) => Err(error.message().into()),
        (_, Err(error)) => Err(error.into()),
        (_, Ok(_)) => Ok(source.close().await?),
    }
}

/// Returns what SQLite's own check says of a copy.
async fn check(copy: PathBuf) -> super::error::Result<String> {
    let mut copy = Address::Sqlite(copy).connect(PATIENCE).await?;
    let verdict = copy.one_row(sql!("PRAGMA quick_check(1)")).await?.text(0)?;
    copy.close().await.map(|()| verdict)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_the_workspace_of_a_backup_that_has_ended_is_removed() {
        let parent = tempfile::tempdir().unwrap();
        let running = Workspace::new(parent.path()).unwrap();
        let [killed, hosts_own] = [".tilekeep-backup-old", "monday"].map(|name| {
            let folder = parent.path().join(name);
            fs::create_dir(&folder).unwrap();
            [LOCK, COPY].iter().for_each(|file| fs::write(folder.join(file), "").unwrap());
            folder
        });
        Workspace::remove_abandoned(parent.path());
        assert_eq!([running.path(), killed, hosts_own].map(|it| it.exists()), [true, false, true]);
    }
}
