//! Imports the players of an EOSERV, etheos or reoserv database into a new tilekeep database.
//!
//! An SQLite file, a MySQL server or a dump first becomes a [`Snapshot`]. Its rows are then read one
//! by one, while another thread writes them to the new database.
//!
//! Data that can be mended, or that its owner already could not reach, gets a warning and shows in
//! the totals. A problem that only the host can resolve is an error, and then no database is made.

mod audit;
mod character;
mod contents;
mod dump;
mod eoserv;
mod map_items;
mod map_saves;
mod mysql;
mod older_reoserv;
mod reoserv;
mod snapshot;
mod sqlite;
mod table;
mod world_dump;

use std::error::Error;
use std::ffi::OsStr;
use std::io::Read;
use std::path::{Path, PathBuf};
use std::sync::mpsc;
use std::thread;

use tempfile::TempDir;

use self::audit::Audit;
pub(crate) use self::audit::Total;
use self::contents::Contents;
use self::snapshot::Snapshot;
use self::table::Tables;
use self::world_dump::WorldDump;
use crate::content::Content;
use crate::content::report::{Place, Report};
use crate::content::settings::{self, Rules};
use crate::import::world::{Database, OldServer};
use crate::store;

/// What `--database` takes.
pub(crate) const KINDS_OF_DATABASE: &str = "an SQLite file, a mysqldump file, or \
    mysql://USER@HOST:PORT/NAME with the password in MYSQL_PWD";

/// How far the reader may run ahead of the writer.
const WAITING_ENTRIES: usize = 256;

/// The first bytes of the kinds of archive that dumps are packed in.
const ARCHIVES: [(&[u8], &str); 6] = [
    (b"\x1f\x8b", "gzip"),
    (b"PK\x03\x04", "zip"),
    (b"BZh", "bzip2"),
    (b"\xfd7zXZ", "xz"),
    (b"\x28\xb5\x2f\xfd", "zstd"),
    (b"7z\xbc\xaf", "7-Zip"),
];

/// The result of importing an old database.
#[derive(Debug, Default)]
pub(crate) struct Imported {
    /// This is `None` if there are errors.
    pub database: Option<NewDatabase>,
    pub totals: Vec<Total>,
    pub report: Report,
    /// The tables and columns that were not used.
    pub left: Vec<String>,
    /// The names of the accounts that no password opens.
    pub locked: Vec<String>,
    /// The file or the folder that ground items and chests came from.
    pub map_items: Option<PathBuf>,
}

/// The new database, in a temporary folder that lasts as long as this does.
#[derive(Debug)]
pub(crate) struct NewDatabase(TempDir);

impl NewDatabase {
    pub fn path(&self) -> PathBuf {
        self.0.path().join("whole")
    }
}

/// Says what a host can do when the database that the settings name cannot be read.
pub(crate) fn other_ways() -> String {
    format!(
        "name it with --database ({KINDS_OF_DATABASE}), or leave the players out with --no-players"
    )
}

/// Reads the value of `--database`.
pub(crate) fn given_database(value: &OsStr) -> Result<Database, String> {
    let text = value.to_string_lossy();
    // Messages name a file, so a mistyped URL with a password in it must not pass for one.
    let has_login = text.split_once('@').is_some_and(|(login, _)| login.contains(':'));
    if Path::new(value).exists() || !(has_login || text.contains("://")) {
        return Ok(Database::File(value.into()));
    }
    let server = mysql::read_url(&text, std::env::var("MYSQL_PWD").ok())?;
    Ok(Database::MySql(server.into()))
}

/// Imports a database. With none, it imports what lay on the maps. If the world was refused,
/// `content` is `None` and this only looks for faults.
pub(crate) fn import(
    database: Option<&Database>,
    old: &OldServer,
    content: Option<&Content>,
    now_ms: i64,
) -> Imported {
    let (mut audit, mut imported) = (Audit::default(), Imported::default());
    let place = Place::file(database.map_or("--into".into(), Database::to_string));
    audit.place = place.clone();
    let written = write(|mut contents| {
        match read(database, old, content, now_ms, &mut contents, &mut audit) {
            Ok(map_items) => imported.map_items = map_items,
            Err(fault) => audit.error(fault.to_string()),
        }
        audit.place = place;
        if let Some(content) = content {
            contents.warn_of_the_unknown(content, &mut audit);
        }
        imported.locked = contents.finish(&mut audit);
    });
    // A faulty row can fail the writer too, which needs no second message.
    match written {
        _ if content.is_none() || !audit.report.errors.is_empty() => {}
        Ok((database, counts)) => {
            imported.totals = audit.compare(counts);
            imported.database = Some(database).filter(|_| audit.report.errors.is_empty());
        }
        Err(fault) => audit.error(format!("the new database cannot be made: {fault}")),
    }
    Imported { report: audit.report, left: audit.unused, ..imported }
}

/// Reads everything into `contents`. Returns where ground items and chests came from, if any did.
fn read(
    database: Option<&Database>,
    old: &OldServer,
    content: Option<&Content>,
    now_ms: i64,
    contents: &mut Contents,
    audit: &mut Audit,
) -> Result<Option<PathBuf>, Box<dyn Error>> {
    let snapshot = database.map(|database| copy(database, old, audit)).transpose()?;
    // The tables say which server it is, since the settings may be absent.
    if let Some(snapshot) = snapshot.as_ref().filter(|it| !it.has_column("accounts", "username")) {
        older_reoserv::upgrade(snapshot)?;
        if !snapshot.has_column("accounts", "real_name") {
            return Err("it has no accounts table of EOSERV's or reoserv's".into());
        }
        let rules = content.map_or_else(Rules::default, |content| content.rules.clone());
        read_tables(snapshot, audit, |tables| reoserv::read(tables, contents, old, &rules))?;
        let Some((folder, content)) = old.map_saves.as_ref().zip(content) else { return Ok(None) };
        contents.add_changes(map_saves::read(folder, content, now_ms, audit));
        return Ok(Some(folder.clone()));
    }
    let dump = WorldDump::read(old, &mut audit.report);
    if let Some(snapshot) = &snapshot {
        if let Some(dump) = &dump {
            dump.restore_players(snapshot, now_ms, &mut audit.report);
        }
        read_tables(snapshot, audit, |tables| eoserv::read(tables, contents, old, now_ms))?;
    }
    let Some((dump, content)) = dump.zip(content) else { return Ok(None) };
    let path = dump.path.clone();
    contents.add_changes(dump.map_changes(content, now_ms, audit));
    Ok(Some(path))
}

fn read_tables(
    snapshot: &Snapshot,
    audit: &mut Audit,
    read: impl FnOnce(&mut Tables<'_>),
) -> rusqlite::Result<()> {
    let mut tables = Tables::list(snapshot, audit)?;
    read(&mut tables);
    if snapshot.has_rows("accounts").is_ok_and(|has_rows| !has_rows) {
        tables.audit.warn("it holds no account".into());
    }
    tables.finish()
}

/// Makes the private copy. A file's first bytes say what it is.
fn copy(database: &Database, old: &OldServer, audit: &mut Audit) -> Result<Snapshot, String> {
    let path = match database {
        Database::MySql(server) => return run(mysql::copy(server, audit)),
        Database::File(path) => path,
    };
    let unreadable = |error| format!("cannot be read: {error}");
    let (mut file, mut start) = (snapshot::open_file(path).map_err(unreadable)?, Vec::new());
    file.by_ref().take(16).read_to_end(&mut start).map_err(unreadable)?;
    if let Some((_, kind)) = ARCHIVES.iter().find(|(mark, _)| start.starts_with(mark)) {
        return Err(format!("is packed with {kind}; unpack it, and name the file that was in it"));
    }
    if start.starts_with(b"SQLite format 3") {
        drop(file);
        return sqlite::copy(path, audit);
    }
    dump::copy(start.as_slice().chain(file), old.database_name.as_deref(), audit)
}

/// Writes what `fill` adds to the contents into a new database, and counts what that then holds.
fn write(
    fill: impl FnOnce(Contents),
) -> Result<(NewDatabase, Vec<store::import::Count>), Box<dyn Error>> {
    let database = NewDatabase(snapshot::private_folder()?);
    let (sender, entries) = mpsc::sync_channel(WAITING_ENTRIES);
    let new = database.0.path().join("new");
    let path = new.clone();
    let writer = thread::Builder::new()
        .spawn(move || run(store::import::create(&path, entries.into_iter())))?;
    fill(Contents::new(sender));
    writer.join().map_err(|_| "its writer has failed")??;
    // Renaming the file separates it from its write-ahead log, so the totals count exactly what the
    // host gets.
    std::fs::rename(new, database.path())?;
    let counts = run(store::import::count(&settings::Database::File(database.path())))?;
    Ok((database, counts))
}

fn run<T>(work: impl Future<Output = Result<T, String>>) -> Result<T, String> {
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build();
    let runtime = runtime.map_err(|error| format!("cannot start: {error}"))?;
    let result = runtime.block_on(work);
    // The look-up of a host's name cannot be cancelled, and must not outlast its time limit.
    runtime.shutdown_background();
    result
}
