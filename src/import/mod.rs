//! Imports another server's [`world`] files and its database of [`players`].
//!
//! Those two modules only read the source. [`run`] joins their results and writes the new folder.

pub(crate) mod players;
pub(crate) mod world;

use std::collections::BTreeSet;
use std::ffi::OsStr;
use std::fs::{self, File};
use std::io;
use std::path::Path;

use self::players::{Imported, NewDatabase, Total};
use self::world::{Database, OldServer, OutOfReach};
use crate::content::files::{Files, is_inside, require_empty, write_new};
use crate::content::report::{Located, Place, Report};
use crate::content::{Counts, World};
use crate::private;
use crate::store::side_file;

/// Where a world with no `database.url` keeps its players.
const DATABASE: &str = "tilekeep.db";

/// The file in the new folder that says all that the import did.
pub(crate) const REPORT_FILE: &str = "import-report.txt";

/// What to import, as the options of `tilekeep import` say it.
pub(crate) struct Options<'a> {
    pub source: &'a Path,
    pub target: &'a Path,
    pub with_players: bool,
    /// This and the next two fields override the source's own settings.
    pub drop_mode: Option<u8>,
    /// An SQLite file, a `mysqldump` file or a `mysql://` URL, which may hold a password.
    pub database: Option<&'a OsStr>,
    pub password_salt: Option<&'a [u8]>,
    pub now_ms: i64,
}

/// The result of reading a source.
#[derive(Debug, Default)]
pub(crate) struct Import {
    /// The new world's files, or `None` if the source is refused. There can be errors even with
    /// files, since a broken map is just left out.
    pub files: Option<Files>,
    /// What the source holds, faulty rows included.
    pub counts: Counts,
    pub report: Report,
    /// What was taken, and from where.
    pub taken: Vec<String>,
    /// The source's data files that were not used.
    pub left: Vec<String>,
    /// Those of them that were read, and had no rows.
    pub empty: BTreeSet<String>,
    /// The tables and columns of the players' database that were not used.
    pub left_tables: Vec<String>,
    /// The old settings that were not carried over, or not in full. Each has a warning.
    pub lost_settings: Vec<String>,
    /// How much of each thing the players had, and how much of it was imported.
    pub totals: Vec<Total>,
    pub players: PlayersOutcome,
}

/// What became of the source's players. No text in it holds a secret.
#[derive(Debug, Default, Clone, PartialEq, Eq)]
pub(crate) enum PlayersOutcome {
    /// The source shows no sign of players, or the import was refused.
    #[default]
    NoneFound,
    /// `from` is a phrase such as `players.sdb`. `locked` names the accounts that no password opens.
    Brought { from: String, locked: Vec<String> },
    /// `why` and `how` to bring them are clauses, with no capital and no full stop.
    LeftBehind { why: String, how: String },
}

/// Imports the source. Returns the result, and whether the new folder was written. `describe`
/// gives the text of its report file.
pub(crate) fn run(
    options: &Options<'_>,
    describe: impl FnOnce(&Import) -> String,
) -> (Import, bool) {
    let (mut import, into) = (Import::default(), Place::file("--into"));
    if let Err(fault) = check_target(options) {
        import.report.error(into, fault);
        return (import, false);
    }
    import = world::import(options.source, options.target, options.drop_mode);
    let database = import.add_players(options);
    let report = describe(&import);
    if let Some(files) = &mut import.files {
        files.insert(REPORT_FILE.into(), report.into());
    }
    let written = import.files.as_ref().map(|files| write(options.target, files, database));
    let is_written = written.is_some_and(|written| import.report.ok(&into, written).is_some());
    (import, is_written)
}

fn check_target(Options { source, target, .. }: &Options<'_>) -> Result<(), String> {
    require_empty(target)?;
    if is_inside(target, source) {
        let fault = "is inside the source, which is never changed; name a folder outside it";
        return Err(format!("{} {fault}", target.display()));
    }
    Ok(())
}

/// Writes the world's files and its database, or neither.
fn write(target: &Path, files: &Files, database: Option<NewDatabase>) -> Result<(), String> {
    let write_files = || write_new(target, files, &[REPORT_FILE]);
    let Some(database) = database else { return write_files() };
    let path = target.join(DATABASE);
    let failed = |error: io::Error| format!("cannot write {}: {error}", path.display());
    let mut file =
        fs::create_dir_all(target).and_then(|()| private::create_new(&path)).map_err(failed)?;
    let copied = File::open(database.path()).and_then(|mut from| io::copy(&mut from, &mut file));
    let copied = copied.and_then(|_| file.sync_all()).map_err(failed);
    drop(file);
    copied.and_then(|()| write_files()).inspect_err(|_| drop(fs::remove_file(&path)))
}

/// Says why no database is read although the source may have players, and how to bring them. The
/// place is that of the cause.
fn left_behind(options: &Options<'_>, old: &OldServer) -> Option<(Place, String, String)> {
    let again = "import again into a new folder";
    let likely = old.likely_databases.first();
    let named = old.database.as_ref().map(|(place, database)| (place.clone(), database.as_ref()));
    let how = match likely {
        Some(path) => format!("if they are in {0}, {again} with --database {0}", path.display()),
        None => format!("{again} with --database, which takes {}", players::KINDS_OF_DATABASE),
    };
    let (place, why, how) = match (named, &old.server_above) {
        (Some((place, Ok(_))), _) => {
            (place, String::new(), format!("{again}, without --no-players"))
        }
        (Some((place, Err(OutOfReach::Fault(fault)))), _) => (place, fault.clone(), how),
        (None, Some(above)) => (
            above.place(),
            "the server's settings are in the folder above".into(),
            format!("import {} into a new folder", above.display()),
        ),
        _ if !options.with_players && likely.is_none() => return None,
        (Some((place, Err(OutOfReach::Missing(name)))), _) => {
            (place, format!("there is no database {name:?}"), how)
        }
        (Some((place, Err(OutOfReach::Unnamed))), _) => {
            (place, "the settings name no database".into(), how)
        }
        (None, None) => (likely?.place(), "no settings name a database".into(), how),
    };
    Some((place, if options.with_players { why } else { "--no-players was given".into() }, how))
}

impl Import {
    /// Reads the players, and returns their new database. A fault in them refuses the world too.
    fn add_players(&mut self, options: &Options<'_>) -> Option<NewDatabase> {
        let mut old = OldServer::read(options.source);
        old.salt = options.password_salt.map(Vec::from).or(old.salt);
        let mut players = Imported::default();
        if options.with_players {
            match self.read_players(options, &old) {
                Ok(read) => players = read,
                Err((place, fault)) => players.report.error(place, fault),
            }
        }
        if !players.report.errors.is_empty() {
            self.files = None;
        }
        if self.files.is_none() {
            self.players = PlayersOutcome::NoneFound;
        } else if self.players == PlayersOutcome::NoneFound
            && let Some((place, why, how)) = left_behind(options, &old)
        {
            if options.with_players {
                players.report.warn(place, format!("{why}, so no players come along; {how}"));
            }
            self.players = PlayersOutcome::LeftBehind { why, how };
        }
        self.report.warnings.extend(players.report.warnings);
        self.report.errors.extend(players.report.errors);
        self.totals = players.totals;
        players.database
    }

    fn read_players(
        &mut self,
        options: &Options<'_>,
        old: &OldServer,
    ) -> Result<Imported, (Place, String)> {
        let given = options.database.map(players::given_database).transpose();
        let given = given.map_err(|fault| (Place::file("--database"), fault))?;
        let database = match (&given, &old.database) {
            (Some(database), _) | (None, Some((_, Ok(database)))) => Some(database),
            (None, Some((place, Err(OutOfReach::Fault(fault))))) => {
                return Err((place.clone(), format!("{fault}; {}", players::other_ways())));
            }
            _ if options.password_salt.is_some() => {
                let fault = "there is no database to use it on; name one with --database";
                return Err((Place::file("--password-salt"), fault.into()));
            }
            _ if old.world_dump.is_some() => None,
            _ => return Ok(Imported::default()),
        };
        let world = self.files.as_ref().map(|files| World::from_memory(files, &[])).transpose();
        let world = world.map_err(|refusal| (options.source.place(), refusal.to_string()))?;
        let content = world.as_ref().map(|world| &*world.content);
        let mut players = players::import(database, old, content, options.now_ms);
        if let Some(database) = database {
            let from = match database {
                Database::File(path) => self.note_use(path, options.source),
                Database::MySql(_) => database.to_string(),
            };
            self.taken.push(format!("players, from {from}"));
            self.left_tables.extend(players.left.iter().map(|part| format!("{from}: {part}")));
            let locked = std::mem::take(&mut players.locked);
            self.players = PlayersOutcome::Brought { from, locked };
        }
        if let Some(path) = &players.map_items {
            let from = self.note_use(path, options.source);
            self.taken.push(format!("ground items and chests, from {from}"));
        }
        Ok(players)
    }

    /// Takes a file or a folder out of `left`, however its path is spelt. Returns that path as the
    /// summary shows it.
    fn note_use(&mut self, path: &Path, source: &Path) -> String {
        let parts = ["", "-wal", "-shm", "-journal"].map(|ending| side_file(path, ending));
        self.left.retain(|left| !parts.iter().any(|part| is_inside(&source.join(left), part)));
        path.strip_prefix(source).unwrap_or(path).display().to_string()
    }
}
