//! What the old server's configuration says about where its players are.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt;
use std::path::{Path, PathBuf};

use sqlx::ConnectOptions;
use sqlx::mysql::MySqlConnectOptions;
use url::Url;

use super::formats::ini::{Entry, Ini};
use super::setup::parse_toml;
use super::source::{Outside, Source, child};
use crate::content::files::{decode_text, has_extension, list_folder, read_file};
use crate::content::report::{Located, Place, Report};
use crate::protocol::text;

/// The salt and the key that EOSERV uses when its settings give none.
const DEFAULT_SALT: &[u8] = b"ChangeMe";
const DEFAULT_SEOSE_KEY: &[u8] = b"D4q9_f30da%#q02#)8";

const WORLD_DUMP: &str = "world.bak.json";

const MYSQL_PORT: u16 = 3306;

/// EOSERV's settings about its database.
const DATABASE_KEYS: [&str; 7] =
    ["DBType", "DBHost", "DBPort", "DBUser", "DBPass", "DBPassFile", "DBName"];

/// This has no `Debug`, since it holds secrets.
#[derive(Default)]
pub(crate) struct OldServer {
    /// The old database, with the place of the setting that names it.
    pub database: Option<(Place, Result<Database, OutOfReach>)>,
    /// The name of the database on its MySQL server, by which it is found in a dump of several.
    pub database_name: Option<String>,
    /// The files in the source that look like a database or a dump.
    pub likely_databases: Vec<PathBuf>,
    /// The server's folder, if the source is only its data folder.
    pub server_above: Option<PathBuf>,
    /// The salt of passwords, which only EOSERV's settings give.
    pub salt: Option<Vec<u8>>,
    /// EOSERV's `SeoseCompatKey`, if `SeoseCompat` is turned on.
    pub seose_key: Option<Vec<u8>>,
    /// The file that etheos wrote as it stopped, or the place of a setting that leads out of the
    /// source.
    pub world_dump: Option<Result<PathBuf, Place>>,
    /// reoserv's folder of ground items and chests.
    pub map_saves: Option<PathBuf>,
    /// The board on which reoserv kept reports.
    pub report_board: Option<i64>,
    /// The names of each quest's states, in lower case and in their script's order, which is how
    /// reoserv numbers them.
    pub quest_states: BTreeMap<i64, Vec<String>>,
}

pub(crate) enum Database {
    /// An SQLite file or a MySQL dump.
    File(PathBuf),
    MySql(Box<MySqlConnectOptions>),
}

impl fmt::Display for Database {
    /// Names the database, with no password.
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::File(path) => path.display().fmt(f),
            Self::MySql(it) => {
                let (user, name) = (it.get_username(), it.get_database().unwrap_or_default());
                let host = it.get_host();
                match it.get_socket() {
                    Some(path) => {
                        write!(f, "mysql://{user}@{host}/{name}?socket={}", path.display())
                    }
                    None => write!(f, "mysql://{user}@{host}:{}/{name}", it.get_port()),
                }
            }
        }
    }
}

/// Why the settings lead to no database that can be read.
#[derive(Debug, PartialEq, Eq)]
pub(crate) enum OutOfReach {
    /// EOSERV's settings say nothing of a database, so they are only a part of what it ran with.
    Unnamed,
    /// The file does not exist. This holds its path as it was written.
    Missing(String),
    /// A setting cannot be followed. This says why.
    Fault(String),
}

impl OldServer {
    /// Reads the old server's settings. Faults in them are left for the import of the world to
    /// report.
    pub fn read(folder: &Path) -> Self {
        let Ok(mut source) = Source::open(folder) else { return Self::default() };
        let old = match child(&source.root, "config.ini") {
            Some(path) => Self::of_eoserv(&Ini::read(&mut source, &path), path.place(), &source),
            None => Self::of_reoserv(&source),
        };
        Self {
            likely_databases: likely_databases(&source),
            server_above: source.server_above(),
            quest_states: quest_states(&source),
            ..old
        }
    }

    fn of_eoserv(ini: &Ini, file: Place, source: &Source) -> Self {
        let database = match DATABASE_KEYS.iter().find_map(|key| ini.get(key)) {
            Some(first) => eoserv_database(ini, first, source),
            None => (file.clone(), Err(OutOfReach::Unnamed)),
        };
        // An empty salt is valid, but `Ini::get` would treat it as absent.
        let bytes =
            |key, default: &[u8]| ini.entries.get(key).map_or(default.into(), bytes_as_written);
        let has_seose = ini.get("SeoseCompat").is_some_and(Entry::is_on);
        let dump = ini.entries.get("WorldDumpFile");
        let world_dump = source.resolve(dump.map_or(WORLD_DUMP, |entry| &entry.value));
        let world_dump = world_dump.map(|found| found.filter(|path| path.is_file()));
        Self {
            database: Some(database),
            database_name: Some(value_or(ini, "DBName", "eoserv").into()),
            salt: Some(bytes("PasswordSalt", DEFAULT_SALT)),
            seose_key: has_seose.then(|| bytes("SeoseCompatKey", DEFAULT_SEOSE_KEY)),
            world_dump: world_dump
                .map_err(|Outside| dump.map_or(file, |it| it.place.clone()))
                .transpose(),
            ..Self::default()
        }
    }

    fn of_reoserv(source: &Source) -> Self {
        let setting = |section, key| reoserv_setting(source, section, key);
        let name = setting("database", "name");
        Self {
            database_name: name.clone().map(|(_, name)| name),
            database: name.map(|(place, name)| {
                // Before 1.16 there was no driver, and only MySQL.
                let (place, engine) =
                    setting("database", "driver").unwrap_or((place, "mysql".into()));
                let database = match engine.to_ascii_lowercase().as_str() {
                    "sqlite" => sqlite_file(source, &format!("{name}.db")),
                    "mysql" => reoserv_mysql(source, &name),
                    _ => Err(unknown_engine(&engine)),
                };
                (place, database)
            }),
            // etheos's dump may be there although its settings are gone.
            world_dump: child(&source.root, WORLD_DUMP).filter(|path| path.is_file()).map(Ok),
            map_saves: child(&source.data, "map_saves"),
            report_board: setting("board", "admin_board").and_then(|(_, it)| it.parse().ok()),
            ..Self::default()
        }
    }
}

fn unknown_engine(engine: &str) -> OutOfReach {
    OutOfReach::Fault(format!(
        "the players are in {engine:?}, and only SQLite and MySQL are read, so copy its tables to \
         one of those"
    ))
}

/// Returns a value even if it is empty, as EOSERV does, or else EOSERV's `default`.
fn value_or<'a>(ini: &'a Ini, key: &str, default: &'a str) -> &'a str {
    ini.entries.get(key).map_or(default, |entry| &entry.value)
}

/// Returns EOSERV's database and the place that names it. `first` is a setting about it.
fn eoserv_database(
    ini: &Ini,
    first: &Entry,
    source: &Source,
) -> (Place, Result<Database, OutOfReach>) {
    let engine = ini.get("DBType").map_or("mysql", |entry| &entry.value);
    match engine.to_ascii_lowercase().as_str() {
        "sqlite" => {
            let place = ini.get("DBHost").unwrap_or(first).place.clone();
            (place, sqlite_file(source, ini.get("DBHost").map_or("localhost", |it| &it.value)))
        }
        "mysql" | "mariadb" => (first.place.clone(), eoserv_mysql(ini, source)),
        _ => (first.place.clone(), Err(unknown_engine(engine))),
    }
}

fn eoserv_mysql(ini: &Ini, source: &Source) -> Result<Database, OutOfReach> {
    let mut password = value_or(ini, "DBPass", "eoserv").to_owned();
    if let Some(Entry { value: name, .. }) = ini.get("DBPassFile") {
        // A source must not be able to have any file sent to a server of its choice.
        let path = source.resolve(name).map_err(|Outside| {
            OutOfReach::Fault(format!("DBPassFile {name:?} is outside the source"))
        })?;
        // etheos takes the file's first word, and keeps DBPass if there is none.
        let text = path.and_then(|path| read_file(&path).ok()).map(|bytes| decode_text(&bytes));
        password = text.unwrap_or_default().split_whitespace().next().unwrap_or(&password).into();
    }
    let mut login = MySqlConnectOptions::new().username(value_or(ini, "DBUser", "eoserv"));
    if !password.is_empty() {
        login = login.password(&password);
    }
    let port = ini.number("DBPort", &mut Report::default()).unwrap_or(0.0) as i64;
    let (host, name) = (value_or(ini, "DBHost", ""), value_or(ini, "DBName", "eoserv"));
    mysql_server(login, host, &port.to_string(), name)
}

fn reoserv_mysql(source: &Source, name: &str) -> Result<Database, OutOfReach> {
    let [host, port, user, password] = ["host", "port", "username", "password"]
        .map(|key| reoserv_setting(source, "database", key).map(|(_, value)| value));
    // reoserv puts the user and the password into a URL, so `%40` in them stands for `@`.
    let login = Url::parse("mysql://localhost").ok().and_then(|mut url| {
        url.set_username(user.as_deref().unwrap_or("reoserv")).ok()?;
        url.set_password(password.as_deref()).ok()?;
        MySqlConnectOptions::from_url(&url).ok()
    });
    let login = login.ok_or(OutOfReach::Fault("its username or password is not UTF-8".into()))?;
    mysql_server(login, &host.unwrap_or_default(), port.as_deref().unwrap_or("0"), name)
}

/// Adds a server's address to a login. No host, and port 0, mean MySQL's usual ones.
fn mysql_server(
    login: MySqlConnectOptions,
    host: &str,
    port: &str,
    name: &str,
) -> Result<Database, OutOfReach> {
    let port = match port.parse() {
        Ok(0) => MYSQL_PORT,
        Ok(port) => port,
        Err(_) => {
            return Err(OutOfReach::Fault(format!("the database's port {port:?} is no port")));
        }
    };
    let host = if host.is_empty() { "localhost" } else { host };
    Ok(Database::MySql(login.host(host).port(port).database(name).into()))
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

fn sqlite_file(source: &Source, name: &str) -> Result<Database, OutOfReach> {
    match source.resolve(name) {
        Ok(Some(path)) => Ok(Database::File(path)),
        Ok(None) => Err(OutOfReach::Missing(name.into())),
        Err(Outside) => {
            Err(OutOfReach::Fault(format!("the database {name:?} is outside the source")))
        }
    }
}

fn likely_databases(source: &Source) -> Vec<PathBuf> {
    let is_likely = |name: String| {
        let name = name.to_ascii_lowercase();
        let name = name.trim_end_matches(".gz").trim_end_matches(".zip");
        // EOSERV ships its schema as install.sql, and Windows leaves Thumbs.db.
        ["sdb", "db", "sqlite", "sqlite3", "sql"].iter().any(|kind| has_extension(name, kind))
            && !name.starts_with("install")
            && name != "thumbs.db"
    };
    let folders = BTreeSet::from([&source.root, &source.data]);
    let files = folders.into_iter().flat_map(|folder| list_folder(folder).unwrap_or_default());
    files.filter_map(|(name, path)| (is_likely(name) && path.is_file()).then_some(path)).collect()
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

    /// Returns the database that a folder's settings name. Nothing connects to it.
    fn database(files: &[(&str, &str)]) -> Result<(String, Option<String>), OutOfReach> {
        let folder = tempfile::tempdir().unwrap();
        std::fs::create_dir(folder.path().join("config")).unwrap();
        for (name, text) in files {
            std::fs::write(folder.path().join(name), text).unwrap();
        }
        let database = OldServer::read(folder.path()).database.unwrap().1?;
        let Database::MySql(server) = &database else { panic!("{database}") };
        Ok((database.to_string(), server.to_url_lossy().password().map(String::from)))
    }

    #[test]
    fn eoservs_missing_keys_have_its_defaults() {
        let usual = "mysql://eoserv@localhost:3306/eoserv";
        let all =
            "DBType = MySQL\nDBHost = db\nDBPort = 3307\nDBUser = ann\nDBPass = x\nDBName = eo";
        for (settings, address, password) in [
            ("DBType = mysql", usual, Some("eoserv")),
            ("DBPass = x\nDBPort = 0", usual, Some("x")),
            ("DBType = mysql\nDBPass =\nDBHost =", usual, None),
            ("DBPass = x\nDBPassFile = secret", usual, Some("word")),
            ("DBPass = x\nDBPassFile = gone", usual, Some("x")),
            (all, "mysql://ann@db:3307/eo", Some("x")),
        ] {
            let found = database(&[("config.ini", settings), ("secret", " word more\r\n")]);
            assert_eq!(found, Ok((address.into(), password.map(String::from))), "{settings}");
        }
    }

    #[test]
    fn settings_that_cannot_be_followed_lead_to_no_server() {
        let fault = |text: &str| OutOfReach::Fault(text.into());
        for (settings, why) in [
            ("DropRateMode = 3", OutOfReach::Unnamed),
            ("DBType = sqlserver", unknown_engine("sqlserver")),
            ("DBPort = 70000", fault("the database's port \"70000\" is no port")),
            ("DBPassFile = ../key", fault("DBPassFile \"../key\" is outside the source")),
        ] {
            assert_eq!(database(&[("config.ini", settings)]), Err(why));
        }
    }

    #[test]
    fn a_reoserv_with_no_driver_uses_mysql() {
        let settings = "[database]\nhost = 'db'\nport = '3307'\nname = 'realm'\nusername = 'ann'";
        let local = "[database]\npassword = 'a%40b#c'";
        assert_eq!(
            database(&[("config/Config.toml", settings), ("config/Config.local.toml", local)]),
            Ok(("mysql://ann@db:3307/realm".into(), Some("a%40b%23c".into())))
        );
    }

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
