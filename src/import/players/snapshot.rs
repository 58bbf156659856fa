//! A private copy of the old database.
//!
//! SQLite writes even when it opens a database read-only: it makes a `-shm` file beside a log. It
//! also cannot read a database whose journal it may not roll back. So SQLite only ever opens the
//! copy.

use std::fs::{self, File};
use std::io::{self, Read};
use std::path::Path;
use std::time::SystemTime;

use rusqlite::Connection;
use tempfile::TempDir;

use crate::private;
use crate::store::{side_file, sqlite_cause};

const MAX_BYTES: u64 = 4 << 30;

/// The endings of the files that make up a database.
const PARTS: [&str; 3] = ["", "-wal", "-journal"];

pub(super) struct Snapshot {
    pub connection: Connection,
    _folder: TempDir,
}

impl Snapshot {
    pub fn take(path: &Path) -> Result<Self, String> {
        let folder =
            private_folder().map_err(|error| format!("there is no room to copy it: {error}"))?;
        let copy = folder.path().join("old");
        copy_parts(path, &copy).map_err(|error| format!("cannot be read: {error}"))?;
        let connection = open(&copy).map_err(|cause| {
            format!("is no sound SQLite database of EOSERV's or reoserv's: {cause}")
        })?;
        Ok(Self { connection, _folder: folder })
    }
}

/// Makes a private folder for files that hold password hashes, since others may use the machine.
pub(super) fn private_folder() -> io::Result<TempDir> {
    let mut folder = tempfile::Builder::new();
    #[cfg(unix)]
    folder.permissions(std::os::unix::fs::PermissionsExt::from_mode(0o700));
    folder.prefix("tilekeep-import-").tempdir()
}

fn stamps(path: &Path) -> [Option<(u64, Option<SystemTime>)>; 3] {
    PARTS.map(|ending| {
        fs::metadata(side_file(path, ending)).ok().map(|it| (it.len(), it.modified().ok()))
    })
}

fn copy_parts(path: &Path, copy: &Path) -> io::Result<()> {
    let before = stamps(path);
    for ending in PARTS {
        let from = side_file(path, ending);
        let metadata = match fs::metadata(&from) {
            Err(error) if error.kind() == io::ErrorKind::NotFound && !ending.is_empty() => continue,
            other => other?,
        };
        // Opening a named pipe would wait for ever.
        if !metadata.is_file() {
            return Err(io::Error::other("it is not a file"));
        } else if metadata.len() > MAX_BYTES {
            return Err(io::Error::other(format!("it is over {} GiB", MAX_BYTES >> 30)));
        }
        // `fs::copy` would make the copy read-only if the source is.
        io::copy(
            &mut File::open(from)?.take(MAX_BYTES),
            &mut private::create_new(&side_file(copy, ending))?,
        )?;
    }
    match stamps(path) == before {
        true => Ok(()),
        false => Err(io::Error::other("it changed meanwhile; stop the old server first")),
    }
}

fn open(copy: &Path) -> Result<Connection, String> {
    let failed = |error| sqlite_cause(&error);
    let connection = Connection::open(copy).map_err(failed)?;
    connection
        .execute_batch("PRAGMA trusted_schema = OFF; PRAGMA query_only = ON")
        .map_err(failed)?;
    for (question, sound) in [("PRAGMA quick_check(1)", "ok"), ("PRAGMA encoding", "UTF-8")] {
        let answer: String =
            connection.query_row(question, [], |row| row.get(0)).map_err(failed)?;
        if answer != sound {
            return Err(format!("{question} says {answer:?}"));
        }
    }
    Ok(connection)
}

/// Returns why the old server may still be running, if it seems to be.
pub(super) fn sign_of_use(path: &Path) -> Option<String> {
    if let Some(process) = process_using(path) {
        return Some(format!("process {process} has it open"));
    }
    let is_in_use =
        |ending: &&str| fs::metadata(side_file(path, ending)).is_ok_and(|it| it.len() > 0);
    let ending = PARTS.into_iter().skip(1).find(is_in_use)?;
    Some(format!("a {ending} file lies beside it"))
}

/// Returns the id of a process that has the file open. An idle server holds no lock, so this has to
/// ask the operating system, and it works only on Linux.
fn process_using(path: &Path) -> Option<u32> {
    let path = fs::canonicalize(path).ok()?;
    fs::read_dir("/proc").ok()?.flatten().find_map(|process| {
        let id = process.file_name().to_str()?.parse().ok()?;
        let mut files = fs::read_dir(process.path().join("fd")).ok()?.flatten();
        files.any(|file| fs::read_link(file.path()).is_ok_and(|open| open == path)).then_some(id)
    })
}

#[cfg(all(test, unix))]
mod tests {
    use std::os::unix::fs::PermissionsExt;

    #[test]
    fn no_other_user_can_read_the_copy() {
        let folder = super::private_folder().unwrap();
        assert_eq!(folder.path().metadata().unwrap().permissions().mode() & 0o077, 0);
    }
}
