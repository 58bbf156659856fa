//! The old server's settings, and which of them the import has read.

use std::cell::RefCell;
use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use super::stock::Server;
use crate::content::document::{Document, MAX_NESTING};
use crate::content::report::{Located, Place, Report, hint};
use crate::import::world::formats::ini::{Entry, Ini};
use crate::import::world::source::Source;

/// The keys that say where the players are, and how to check their passwords, start with these.
const OF_THE_PLAYERS: [&str; 5] = ["DB", "PasswordSalt", "Seose", "WorldDumpFile", "database."];

/// reoserv's keys are written `section.key`, so no key belongs to both kinds of server.
#[derive(Default)]
pub(crate) struct OldSettings {
    /// This is `None` if the source has no settings.
    pub server: Option<Server>,
    /// The place of the main settings file.
    pub place: Place,
    given: BTreeMap<String, Entry>,
    built_in: BTreeMap<&'static str, Entry>,
    used: RefCell<BTreeSet<String>>,
}

impl OldSettings {
    pub fn of_eoserv(source: &mut Source, path: &Path) -> Self {
        let given = Ini::read(source, path).entries;
        Self::new(Server::with_keys(|key| given.contains_key(key)), path, given)
    }

    /// Reads reoserv's main file, and then its local overlay.
    pub fn of_reoserv(source: &mut Source, path: &Path, overlay: Option<&Path>) -> Self {
        let mut given = BTreeMap::new();
        for path in [path].into_iter().chain(overlay) {
            let Some(text) = source.read_text(path) else { continue };
            let entries = toml_entries(path, &text, &mut source.report).unwrap_or_default();
            given.extend(entries.into_iter().map(|entry| (entry.key.clone(), entry)));
        }
        Self::new(Server::Reoserv, path, given)
    }

    fn new(server: Server, path: &Path, given: BTreeMap<String, Entry>) -> Self {
        let built_in = server.settings().map(|it| {
            (it.key, Entry { key: it.key.into(), value: it.default.into(), place: path.place() })
        });
        let (server, built_in) = (Some(server), built_in.collect());
        Self { server, place: path.place(), given, built_in, used: RefCell::default() }
    }

    /// Returns the value that the old server ran with, and counts the key as carried over.
    pub fn get(&self, key: &str) -> Option<&Entry> {
        self.used.borrow_mut().insert(key.into());
        self.peek(key)
    }

    /// Does as [`Self::get`] does, but only for a value that the files give and that is not empty.
    pub fn given(&self, key: &str) -> Option<&Entry> {
        self.get(key).filter(|entry| self.given.contains_key(key) && !entry.value.is_empty())
    }

    /// Returns a value without counting the key as carried over.
    pub fn peek(&self, key: &str) -> Option<&Entry> {
        self.given.get(key).or(self.built_in(key))
    }

    /// Returns what the old server uses if its files do not give a key.
    pub fn built_in(&self, key: &str) -> Option<&Entry> {
        self.built_in.get(key)
    }

    pub fn number(&self, key: &str, report: &mut Report) -> Option<f64> {
        Some(self.get(key)?.number(report))
    }

    pub fn flag(&self, key: &str) -> Option<bool> {
        self.get(key).map(Entry::is_on)
    }

    /// Warns of each setting that nothing has read, unless it has a stock value, and of odd switches.
    pub fn warn_of_the_rest(&self, source: &mut Source) {
        let Some(server) = self.server else { return };
        let stock = BTreeMap::from_iter(server.settings().map(|it| (it.key, it)));
        for (key, entry) in &self.given {
            let is_a_switch =
                stock.get(&**key).is_some_and(|it| ["yes", "no"].contains(&it.default));
            if is_a_switch && !entry.is_a_plain_switch() {
                let reading = if entry.is_on() { "on" } else { "off" };
                source
                    .report
                    .warn(&entry.place, format!("{key} is no plain yes or no, and is {reading}"));
            }
            if self.used.borrow().contains(key)
                || OF_THE_PLAYERS.iter().any(|start| key.starts_with(start))
            {
                continue;
            }
            // No value is shown, since one may be a secret.
            let outcome = match stock.get(key.as_str()) {
                Some(stock) if stock.matches(entry) => continue,
                Some(stock) => {
                    let why = stock.note.unwrap_or("tilekeep has no such setting");
                    format!("was changed, and is not carried over: {why}")
                }
                None => format!(
                    "is not carried over, since a stock {} has no such setting{}",
                    server.name(),
                    hint(key, stock.keys().copied())
                ),
            };
            source.lose_setting(entry, &outcome);
        }
    }
}

/// Lists the settings of a TOML file. reoserv takes a number or a flag in quotes too, so each value
/// becomes text.
fn toml_entries(path: &Path, text: &str, report: &mut Report) -> Option<Vec<Entry>> {
    // The document gives the places, and the table gives the values.
    let document = Document::parse(&path.place().file, text, MAX_NESTING, report)?;
    let mut values: toml::Table = text.parse().ok()?;
    let entry = |key, value: toml::Value, place| {
        let value = value.as_str().map_or_else(|| value.to_string(), str::to_owned);
        Entry { key, value, place }
    };
    let mut entries = Vec::new();
    for section in document.root().into_entries() {
        match values.remove(section.key)? {
            toml::Value::Table(mut values) => {
                for node in section.table(report)?.into_entries() {
                    let key = format!("{}.{}", section.key, node.key);
                    entries.push(entry(key, values.remove(node.key)?, node.place()));
                }
            }
            value => entries.push(entry(section.key.into(), value, section.place())),
        }
    }
    Some(entries)
}
