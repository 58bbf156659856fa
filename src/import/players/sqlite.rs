//! Copies an old SQLite file.
//!
//! SQLite writes even when it opens a database read-only: it makes a `-shm` file beside a log. It
//! also cannot read a database whose journal it may not roll back. So SQLite only ever opens the
//! copy.

use std::fs;
use std::io;
use std::path::Path;
use std::time::SystemTime;

use super::audit::Audit;
use super::snapshot::{Snapshot, open_file};
use crate::private;
use crate::store::{side_file, sqlite_cause};

/// The endings of the files that make up a database.
const PARTS: [&str; 3] = ["", "-wal", "-journal"];

pub(super) fn copy(path: &Path, audit: &mut Audit) -> Result<Snapshot, String> {
    if let Some(sign) = sign_of_use(path) {
        audit.warn_of_use(&sign);
    }
    let snapshot = Snapshot::filled_by(|copy| copy_parts(path, copy))?;
    for (question, sound) in [("PRAGMA quick_check(1)", "ok"), ("PRAGMA encoding", "UTF-8")] {
        let cause = match snapshot.connection.query_row(question, [], |row| row.get::<_, String>(0))
        {
            Ok(answer) if answer == sound => continue,
            Ok(answer) => format!("{question} says {answer:?}"),
            Err(error) => sqlite_cause(&error),
        };
        return Err(format!("is no sound SQLite database of EOSERV's or reoserv's: {cause}"));
    }
    Ok(snapshot)
}

fn stamps(path: &Path) -> [Option<(u64, Option<SystemTime>)>; 3] {
    PARTS.map(|ending| {
        fs::metadata(side_file(path, ending)).ok().map(|it| (it.len(), it.modified().ok()))
    })
}

fn copy_parts(path: &Path, copy: &Path) -> io::Result<()> {
    let before = stamps(path);
    for ending in PARTS {
        let mut file = match open_file(&side_file(path, ending)) {
            Err(error) if error.kind() == io::ErrorKind::NotFound && !ending.is_empty() => continue,
            other => other?,
        };
        // `fs::copy` would make the copy read-only if the source is.
        io::copy(&mut file, &mut private::create_new(&side_file(copy, ending))?)?;
    }
    match stamps(path) == before {
        true => Ok(()),
        false => Err(io::Error::other("it changed meanwhile; stop the old server first")),
    }
}

/// Returns why the old server may still be running, if it seems to be.
fn sign_of_use(path: &Path) -> Option<String> {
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
