//! A private copy of the old database, in SQLite whatever it came from. So one reader serves every
//! source, the rows wait on disk, and the copy can be brought up to date as the old server would.

use std::collections::BTreeSet;
use std::fs::{self, File};
use std::io::{self, Read};
use std::path::Path;

use rusqlite::config::DbConfig;
use rusqlite::types::{ToSqlOutput, ValueRef};
use rusqlite::{Connection, params_from_iter};
use tempfile::TempDir;

use super::older_reoserv;
use crate::store::sqlite_cause;

/// The limit for a file, and for the copy of a server's database.
const MAX_BYTES: u64 = 4 << 30;

const PAGE_BYTES: u64 = 4096;

/// The tables of EOSERV and of today's reoserv that are read.
const TABLES: &str = "accounts characters guilds bans guild_ranks board_posts character_inventory \
    character_bank character_spells character_quest_progress";

/// Returns whether a table's rows are needed. MySQL on Windows puts names in lower case, so all
/// names here are.
pub(super) fn is_read(table: &str) -> bool {
    TABLES.split_whitespace().chain(older_reoserv::tables()).any(|name| name == table)
}

pub(super) fn quoted(name: &str) -> String {
    format!("\"{}\"", name.replace('"', "\"\""))
}

/// A value as text, in any encoding, or `None` for NULL.
pub(super) type Cell = Option<Vec<u8>>;

pub(super) struct Snapshot {
    pub connection: Connection,
    /// The tables that have rows, but were not copied since nothing reads them.
    pub uncopied: BTreeSet<String>,
    _folder: TempDir,
}

fn not_copied(error: rusqlite::Error) -> String {
    format!("cannot be copied to the temporary folder: {}", sqlite_cause(&error))
}

impl Snapshot {
    /// Opens the file that `fill` makes at the path that it is given.
    pub fn filled_by(fill: impl FnOnce(&Path) -> io::Result<()>) -> Result<Self, String> {
        let folder =
            private_folder().map_err(|error| format!("there is no room to copy it: {error}"))?;
        let copy = folder.path().join("old");
        fill(&copy).map_err(|error| format!("cannot be read: {error}"))?;
        let connection = Connection::open(copy).map_err(not_copied)?;
        // A change to the copy must set off nothing that the file brought with it.
        for feature in [
            DbConfig::SQLITE_DBCONFIG_TRUSTED_SCHEMA,
            DbConfig::SQLITE_DBCONFIG_ENABLE_TRIGGER,
            DbConfig::SQLITE_DBCONFIG_ENABLE_FKEY,
        ] {
            connection.set_db_config(feature, false).map_err(not_copied)?;
        }
        Ok(Self { connection, uncopied: BTreeSet::new(), _folder: folder })
    }

    /// Makes a copy with no tables yet. It is never committed, since only this connection reads it.
    pub fn empty() -> Result<Self, String> {
        let snapshot = Self::filled_by(|_| Ok(()))?;
        snapshot.run(&format!(
            "PRAGMA page_size = {PAGE_BYTES}; PRAGMA max_page_count = {};
             PRAGMA journal_mode = OFF; PRAGMA synchronous = OFF; BEGIN",
            MAX_BYTES / PAGE_BYTES
        ))?;
        Ok(snapshot)
    }

    pub fn run(&self, sql: &str) -> Result<(), String> {
        self.connection.execute_batch(sql).map_err(not_copied)
    }

    /// Adds a table, given the name and the default of each column.
    pub fn create_table(&self, table: &str, columns: &[(String, Cell)]) -> Result<(), String> {
        let columns = Vec::from_iter(columns.iter().map(|(name, default)| match default {
            Some(bytes) => format!("{} DEFAULT x'{}'", quoted(name), hex::encode(bytes)),
            None => quoted(name),
        }));
        self.run(&format!("CREATE TABLE {} ({})", quoted(table), columns.join(", ")))
    }

    /// Returns the names of a table's columns in lower case. A missing table has none.
    pub fn columns(&self, table: &str) -> rusqlite::Result<Vec<String>> {
        let mut select =
            self.connection.prepare_cached("SELECT lower(name) FROM pragma_table_info(?1)")?;
        select.query_map([table], |row| row.get(0))?.collect()
    }

    pub fn has_column(&self, table: &str, column: &str) -> bool {
        self.columns(table).is_ok_and(|columns| columns.iter().any(|name| name == column))
    }

    pub fn has_rows(&self, table: &str) -> rusqlite::Result<bool> {
        self.connection.prepare(&format!("SELECT 1 FROM {}", quoted(table)))?.exists([])
    }

    /// Adds a row. There is a cell for each of the insertion's columns.
    pub fn insert(&self, insertion: &Insertion, cells: &[Cell]) -> Result<(), String> {
        let cells = cells.iter().map(|cell| cell.as_deref().map_or(ValueRef::Null, ValueRef::Text));
        let mut insert = self.connection.prepare_cached(&insertion.0).map_err(not_copied)?;
        insert.execute(params_from_iter(cells.map(ToSqlOutput::Borrowed))).map_err(not_copied)?;
        Ok(())
    }
}

/// The statement that adds a row to one table.
pub(super) struct Insertion(String);

impl Insertion {
    pub fn new(table: &str, columns: &[String]) -> Self {
        let names = Vec::from_iter(columns.iter().map(|name| quoted(name))).join(", ");
        let values = vec!["?"; columns.len()].join(", ");
        Self(format!("INSERT INTO {} ({names}) VALUES ({values})", quoted(table)))
    }
}

/// Opens a file of the old server's, unless it is too large.
pub(super) fn open_file(path: &Path) -> io::Result<io::Take<File>> {
    let metadata = fs::metadata(path)?;
    // Opening a named pipe would wait for ever.
    if !metadata.is_file() {
        return Err(io::Error::other("it is not a file"));
    } else if metadata.len() > MAX_BYTES {
        return Err(io::Error::other(format!("it is over {} GiB", MAX_BYTES >> 30)));
    }
    Ok(File::open(path)?.take(MAX_BYTES))
}

/// Makes a private folder for files that hold password hashes, since others may use the machine.
pub(super) fn private_folder() -> io::Result<TempDir> {
    let mut folder = tempfile::Builder::new();
    #[cfg(unix)]
    folder.permissions(std::os::unix::fs::PermissionsExt::from_mode(0o700));
    folder.prefix("tilekeep-import-").tempdir()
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
