//! Imports another server's [`world`] files and its database of [`players`].
//!
//! Those two modules only read the source. [`run`] joins their results and writes the new folder.

pub(crate) mod players;
pub(crate) mod world;

use std::collections::BTreeSet;
use std::ffi::OsStr;
use std::path::Path;

use self::players::{Imported, Total};
use self::world::OldServer;
use crate::content::files::{Files, is_inside, require_empty, write_new};
use crate::content::report::{Place, Report};
use crate::content::{Counts, World};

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
    if options.with_players {
        import.add_players(options);
    } else if OldServer::read(options.source).database.is_some() {
        import.players = PlayersOutcome::LeftBehind {
            why: "--no-players was given".into(),
            how: "import again into a new folder, without --no-players".into(),
        };
    }
    let report = describe(&import);
    if let Some(files) = &mut import.files {
        files.insert(REPORT_FILE.into(), report.into());
    }
    let written = import
        .files
        .as_ref()
        .map(|files| write_new(options.target, files, &[DATABASE, REPORT_FILE]));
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

impl Import {
    /// Adds the new database to the world's files, so that both are written or neither is.
    fn add_players(&mut self, options: &Options<'_>) {
        let mut old = OldServer::read(options.source);
        old.salt = options.password_salt.map(Vec::from).or(old.salt);
        let mut players = Imported::default();
        let named = options.database.map(Path::new);
        if let Some(path) = named.or_else(|| old.database_file(&mut players.report)) {
            match self.read_players(path, &old, options.now_ms) {
                Ok(read) => players = read,
                Err(fault) => players.report.error(path, fault),
            }
            self.note_sources(options.source, path, &old, &players);
        } else if options.password_salt.is_some() && players.report.errors.is_empty() {
            let fault = "there is no database to use it on; name one with --database";
            players.report.error(Place::file("--password-salt"), fault);
        }
        if !players.report.errors.is_empty() {
            self.files = None;
        } else if let Some((files, database)) = self.files.as_mut().zip(players.database) {
            files.insert(DATABASE.into(), database.into());
        }
        self.report.warnings.extend(players.report.warnings);
        self.report.errors.extend(players.report.errors);
        self.totals = players.totals;
    }

    fn read_players(&self, path: &Path, old: &OldServer, now_ms: i64) -> Result<Imported, String> {
        let world = self.files.as_ref().map(|files| World::from_memory(files, &[]));
        let world = world.transpose().map_err(|refusal| refusal.to_string())?;
        let content = world.as_ref().map(|world| &*world.content);
        let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build();
        let runtime = runtime.map_err(|error| format!("cannot start: {error}"))?;
        Ok(runtime.block_on(players::import(path, old, content, now_ms)))
    }

    /// Moves the players' files from `left` to `taken`.
    fn note_sources(&mut self, root: &Path, path: &Path, old: &OldServer, players: &Imported) {
        let short = |path: &Path| path.strip_prefix(root).unwrap_or(path).display().to_string();
        let saves = old.map_saves.as_deref().filter(|_| players.took_map_saves);
        for (what, path) in [("players", Some(path)), ("ground items and chests", saves)] {
            let Some(name) = path.map(short) else { continue };
            let names = ["", "-wal", "-shm", "-journal"].map(|end| name.clone() + end);
            self.left.retain(|left| !names.iter().any(|name| Path::new(left).starts_with(name)));
            self.taken.push(format!("{what}, from {name}"));
        }
        if players.database.is_some() {
            self.players = PlayersOutcome::Brought { from: short(path), locked: Vec::new() };
        }
        self.left_tables.extend(players.left.iter().map(|part| format!("{}: {part}", short(path))));
    }
}
