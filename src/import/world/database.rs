//! What the old server's configuration says about where its players are.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use super::formats::ini::{Entry, Ini};
use super::setup::parse_toml;
use super::source::{Outside, Source, child};
use crate::content::files::{decode_text, has_extension, list_folder, read_file};
use crate::content::report::{Located, Place, Report};
use crate::protocol::text;

/// The salt that EOSERV uses when its settings give none.
const DEFAULT_SALT: &[u8] = b"ChangeMe";

#[derive(Debug, Default)]
pub(crate) struct OldServer {
    /// The old database, with the place of the setting that names it.
    pub database: Option<(Place, Database)>,
    /// The salt of passwords, which only EOSERV's settings give.
    pub salt: Option<Vec<u8>>,
    /// The place of EOSERV's `SeoseCompat` setting, if it is turned on.
    pub seose_compat: Option<Place>,
    /// reoserv's folder of ground items and chests.
    pub map_saves: Option<PathBuf>,
    /// The board on which reoserv kept reports.
    pub report_board: Option<i64>,
    /// The names of each quest's states, in lower case and in their script's order, which is how
    /// reoserv numbers them.
    pub quest_states: BTreeMap<i64, Vec<String>>,
}

#[derive(Debug, PartialEq, Eq)]
pub(crate) enum Database {
    Found(PathBuf),
    /// The file does not exist. This variant and `Outside` hold the path as it was written.
    Missing(String),
    Outside(String),
    /// A database engine other than SQLite, by its name.
    Server(String),
}

impl OldServer {
    /// Reads the old server's settings. Faults in them are left for the import of the world to
    /// report.
    pub fn read(folder: &Path) -> Self {
        let Ok(mut source) = Source::open(folder) else { return Self::default() };
        match child(&source.root, "config.ini") {
            Some(path) => Self::of_eoserv(&Ini::read(&mut source, &path), &source),
            None => Self::of_reoserv(&source),
        }
    }

    /// Returns the database that the settings name, or reports why it cannot be read.
    pub fn database_file(&self, report: &mut Report) -> Option<&Path> {
        if self.salt.is_some() && self.database.is_none() {
            let advice = "so no players come along; --database names an SQLite file of them";
            report.warn(Place::file("config.ini"), format!("it gives no DBType, {advice}"));
        }
        let (place, database) = self.database.as_ref()?;
        let advice = "with --database, or leave the players out with --no-players";
        match database {
            Database::Found(path) => return Some(path),
            Database::Missing(name) => {
                let advice = "so no players come along; --database names one";
                report.warn(place, format!("there is no database {name:?}, {advice}"))
            }
            Database::Outside(name) => {
                let fault = format!("the database {name:?} is outside the source");
                report.error(place, format!("{fault}; name it {advice}"))
            }
            Database::Server(engine) => {
                let fault = format!("the players are in {engine:?}, and only SQLite is read");
                report.error(
                    place,
                    format!("{fault}; copy its tables to an SQLite file and name that {advice}"),
                )
            }
        }
        None
    }

    fn of_eoserv(ini: &Ini, source: &Source) -> Self {
        let database = ini.get("DBType").map(|engine| match ini.get("DBHost") {
            Some(file) => (file.place.clone(), find(source, &engine.value, &file.value)),
            None => (engine.place.clone(), find(source, &engine.value, "localhost")),
        });
        // An empty salt is valid, but `Ini::get` would treat it as absent.
        let salt = ini.entries.get("PasswordSalt").map_or(DEFAULT_SALT.into(), bytes_as_written);
        let seose_compat = ini.get("SeoseCompat").filter(|entry| entry.is_on());
        Self {
            database,
            salt: Some(salt),
            seose_compat: seose_compat.map(|entry| entry.place.clone()),
            quest_states: quest_states(source),
            ..Self::default()
        }
    }

    fn of_reoserv(source: &Source) -> Self {
        let setting = |section, key| reoserv_setting(source, section, key);
        let database = setting("database", "driver").zip(setting("database", "name"));
        Self {
            database: database.map(|((place, engine), (_, name))| {
                (place, find(source, &engine, &format!("{name}.db")))
            }),
            map_saves: child(&source.data, "map_saves"),
            report_board: setting("board", "admin_board").and_then(|(_, it)| it.parse().ok()),
            quest_states: quest_states(source),
            ..Self::default()
        }
    }
}

/// Returns a value's original bytes, since EOSERV hashes the bytes of its file in whatever
/// encoding.
fn bytes_as_written(entry: &Entry) -> Vec<u8> {
    let file = read_file(entry.place.file.as_ref());
    match file.is_ok_and(|bytes| str::from_utf8(&bytes).is_err()) {
        true => text::to_bytes(&entry.value),
        false => entry.value.clone().into(),
    }
}

fn reoserv_setting(source: &Source, section: &str, key: &str) -> Option<(Place, String)> {
    let folder = child(&source.root, "config")?;
    ["Config.local.toml", "Config.toml"].into_iter().find_map(|name| {
        let path = child(&folder, name)?;
        let table = parse_toml(&decode_text(&read_file(&path).ok()?)).ok()?;
        let value = table.get(section)?.get(key)?;
        Some((path.place(), value.as_str().map_or_else(|| value.to_string(), str::to_owned)))
    })
}

fn find(source: &Source, engine: &str, file: &str) -> Database {
    if !engine.eq_ignore_ascii_case("sqlite") {
        return Database::Server(engine.into());
    }
    match source.resolve(file) {
        Ok(Some(path)) => Database::Found(path),
        Ok(None) => Database::Missing(file.into()),
        Err(Outside) => Database::Outside(file.into()),
    }
}

fn quest_states(source: &Source) -> BTreeMap<i64, Vec<String>> {
    let files = child(&source.data, "quests").and_then(|folder| list_folder(&folder).ok());
    let scripts = files.into_iter().flatten().filter(|(name, _)| has_extension(name, "eqf"));
    let states = scripts.filter_map(|(name, path)| {
        let id = name.split('.').next()?.parse().ok()?;
        Some((id, state_names(&decode_text(&read_file(&path).ok()?))))
    });
    states.collect()
}

/// Finds the names of a script's states without parsing it, so that players keep their progress
/// even in a quest that we disable.
fn state_names(script: &str) -> Vec<String> {
    let mut code = String::new();
    for line in script.lines() {
        // Every other piece is inside quotes.
        for piece in line.replace("\\\"", "").split('"').step_by(2) {
            let before_comment = piece.split("//").next().unwrap_or_default();
            code += &before_comment.replace('{', " { ").replace(['}', ';'], " ");
            code.push(' ');
            if before_comment.len() < piece.len() {
                break;
            }
        }
    }
    let words = Vec::from_iter(code.split_whitespace());
    let names = words.windows(3).filter_map(|words| match words {
        [keyword, name, "{"] if keyword.eq_ignore_ascii_case("state") => Some(name),
        _ => None,
    });
    names.map(|name| text::clean(name, usize::MAX).to_ascii_lowercase()).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn states_are_found_outside_texts_and_comments() {
        let script = r#"Main { questname "state Fake {" }
            // state Old {
            state Begin{ desc "see http://x \" state Quoted {" }State Second // "state Gone {
            { action SetState("state"); action Unknown(1) }
            STATE
              Third
            {"#;
        assert_eq!(state_names(script), ["begin", "second", "third"]);
    }
}
