//! The command that makes a world, players included, from another server's folder.

use std::ffi::OsString;
use std::path::{Path, PathBuf};

use clap::Args;
use serde_json::{Map, Value, json};

use super::Outcome;
use super::folders::how_to_serve;
use super::output::{self, counted, print, print_json};
use crate::World;
use crate::content::files::{is_inside, require_empty, write_new};
use crate::content::report::{Place, Report};
use crate::import::players::{self, Imported, Total};
use crate::import::world::database::{Database, OldServer};
use crate::import::world::{self, Import};

/// Where a world with no `database.url` keeps its players.
const DATABASE: &str = "tilekeep.db";

#[derive(Args)]
pub(super) struct Arguments {
    /// The old server's folder, or its data folder
    src: PathBuf,
    /// A new or empty folder
    #[arg(long, value_name = "DIR")]
    into: PathBuf,
    /// EOSERV's DropRateMode [default: the source's, or else 3]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u8).range(1..=3))]
    drop_mode: Option<u8>,
    /// The SQLite database to take players from [default: the one that the source's settings name]
    #[arg(long, value_name = "FILE")]
    database: Option<PathBuf>,
    /// EOSERV's PasswordSalt [default: the source's]
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true)]
    password_salt: Option<OsString>,
    /// Import the world alone
    #[arg(long, conflicts_with_all = ["database", "password_salt"])]
    no_players: bool,
    /// Print counts, warnings, errors and the players' totals as JSON
    #[arg(long)]
    json: bool,
}

pub(super) fn import(arguments: &Arguments) -> Outcome {
    let Arguments { src: source, into: target, .. } = arguments;
    let (mut import, mut totals) = (Import::default(), Vec::new());
    let written =
        require_empty(target).and_then(|()| require_outside(target, source)).and_then(|()| {
            import = world::import(source, target, arguments.drop_mode);
            if !arguments.no_players {
                totals = add_players(&mut import, arguments);
            }
            import
                .files
                .as_ref()
                .map_or(Ok(false), |files| write_new(target, files, &[DATABASE]).map(|()| true))
        });
    let is_written = import.report.ok(&Place::file("--into"), written).unwrap_or(false);
    if arguments.json {
        print_json(json_report(&import, source, &totals))?;
    } else if is_written {
        print(&summary(&import, target, &totals))?;
    } else if !import.report.warnings.is_empty() {
        print(&output::warnings(&import.report.warnings))?;
    }
    match (import.report.errors.is_empty(), is_written) {
        (true, _) => Ok(()),
        (false, true) => Err(output::refusal(&import.report, "the rest of the world was imported")),
        (false, false) => Err(output::refusal(&import.report, "nothing was imported")),
    }
}

fn require_outside(target: &Path, source: &Path) -> Outcome {
    match is_inside(target, source) {
        true => Err(format!(
            "{} is inside the source, which is never changed; name a folder outside it",
            target.display()
        )),
        false => Ok(()),
    }
}

/// The new database becomes one of the world's files, so both are written or neither is.
fn add_players(import: &mut Import, arguments: &Arguments) -> Vec<Total> {
    let mut old = OldServer::read(&arguments.src);
    if let Some(salt) = &arguments.password_salt {
        old.salt = Some(salt.as_encoded_bytes().into());
    }
    let mut imported = Imported::default();
    let path = arguments.database.clone().or_else(|| named(&old, &mut imported.report));
    if let Some(path) = &path {
        match bring(path, &old, import) {
            Ok(brought) => imported = brought,
            Err(fault) => imported.report.error(Place::file(path.display().to_string()), fault),
        }
        note_sources(import, &arguments.src, path, &old, &imported);
    } else if arguments.password_salt.is_some() && imported.report.errors.is_empty() {
        let fault = "there is no database to use it on; name one with --database";
        imported.report.error(Place::file("--password-salt"), fault);
    }
    match (&mut import.files, imported.database) {
        _ if !imported.report.errors.is_empty() => import.files = None,
        (Some(files), Some(database)) => drop(files.insert(DATABASE.into(), database.into())),
        _ => {}
    }
    import.report.warnings.extend(imported.report.warnings);
    import.report.errors.extend(imported.report.errors);
    imported.totals
}

/// Returns the database that the old server's settings name, if it can be read.
fn named(old: &OldServer, report: &mut Report) -> Option<PathBuf> {
    if old.salt.is_some() && old.database.is_none() {
        report.warn(
            Place::file("config.ini"),
            "it gives no DBType, so no players come along; --database names an SQLite file of them",
        );
    }
    let (place, database) = old.database.as_ref()?;
    let (place, or_else) = (place.clone(), "or leave the players out with --no-players");
    match database {
        Database::Found(path) => return Some(path.clone()),
        Database::Missing(name) => report.warn(
            place,
            format!(
                "there is no database {name:?}, so no players come along; --database names one"
            ),
        ),
        Database::Outside(name) => report.error(
            place,
            format!(
                "the database {name:?} is outside the source; name it with --database, {or_else}"
            ),
        ),
        Database::Server(engine) => report.error(
            place,
            format!(
                "the players are in {engine:?}, and only SQLite is read; copy its tables to an \
                 SQLite file and name that with --database, {or_else}"
            ),
        ),
    }
    None
}

fn bring(path: &Path, old: &OldServer, import: &Import) -> Result<Imported, String> {
    let world = import.files.as_ref().map(|files| World::from_memory(files, &[]));
    let world = world.transpose().map_err(|refusal| refusal.to_string())?;
    let content = world.as_ref().map(|world| &*world.content);
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build();
    let runtime = runtime.map_err(|error| format!("cannot start: {error}"))?;
    Ok(runtime.block_on(players::import(path, old, content, chrono::Utc::now().timestamp_millis())))
}

/// Moves the players' files from the list of what was left to that of what was taken.
fn note_sources(import: &mut Import, root: &Path, path: &Path, old: &OldServer, it: &Imported) {
    let short = |path: &Path| path.strip_prefix(root).unwrap_or(path).display().to_string();
    let saves = old.map_saves.as_deref().filter(|_| it.took_map_saves);
    for (what, path) in [("players", Some(path)), ("ground items and chests", saves)] {
        let Some(name) = path.map(short) else { continue };
        import.left.retain(|left| {
            !["", "/", "-wal", "-shm", "-journal"].iter().any(|end| *left == name.clone() + end)
        });
        import.taken.push(format!("{what}, from {name}"));
    }
    import.left.extend(it.left.iter().map(|part| format!("{}: {part}", short(path))));
}

fn json_report(import: &Import, source: &Path, totals: &[Total]) -> Value {
    let mut report = import.report.clone();
    for name in &import.left {
        report.warn(Place::file(source.join(name).display().to_string()), "not imported");
    }
    let number = |sum: i128| i64::try_from(sum).map_or(json!(sum as f64), Value::from);
    let players = Map::from_iter(totals.iter().map(|total| {
        let [source, left_out, imported] =
            [total.source, total.left_out, total.imported].map(number);
        (total.key.into(), json!({ "source": source, "left_out": left_out, "imported": imported }))
    }));
    let mut value: Value =
        serde_json::from_str(&output::json_report(&import.counts, &report)).unwrap_or_default();
    if let Some(shape) = value.as_object_mut().filter(|_| !players.is_empty()) {
        shape.insert("players".into(), players.into());
    }
    value
}

fn summary(import: &Import, target: &Path, totals: &[Total]) -> String {
    let list = |title: &str, lines: &[String]| match lines {
        [] => String::new(),
        _ => format!(
            "\n{title}\n{}",
            lines
                .iter()
                .map(|line| format!("  {}\n", line.replace(char::is_control, "?")))
                .collect::<String>()
        ),
    };
    let warnings = &import.report.warnings;
    let verdict = format!(
        "Wrote {}, with {}. The source holds {}; {}.",
        target.display(),
        counted(warnings.len(), "warning"),
        output::headline(&import.counts),
        output::running_quests(&import.counts)
    );
    let lists = list("Imported:", &import.taken)
        + &list("Not imported:", &import.left)
        + &totals_table(totals);
    format!("{}{lists}\n{verdict}\n{}", output::warnings(warnings), how_to_serve(target))
        .trim_start()
        .into()
}

fn totals_table(totals: &[Total]) -> String {
    if totals.is_empty() {
        return String::new();
    }
    let mut rows = vec![["", "source", "left out", "imported"].map(String::from)];
    rows.extend(totals.iter().map(|Total { key, source, left_out, imported }| {
        [key.replace('_', " "), source.to_string(), left_out.to_string(), imported.to_string()]
    }));
    format!("\nPlayers:\n{}", output::table(&rows))
}
