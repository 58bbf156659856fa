//! A world's entries as they were written, for tools that show, compare and change them.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt;

use serde_json::Value;
use toml::Spanned;
use toml::de::{DeTable, DeValue};

use crate::content::Content;
use crate::content::drops::shared;
use crate::content::files::{Files, decode_text, has_extension};

/// An entry's keys, as JSON. A date-time is its text.
pub(crate) type Fields = serde_json::Map<String, Value>;

const SPAWN_LISTS: [&str; 2] = ["spawn", "spawn_change"];

#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Key {
    Npc(i32),
    /// A drop table, by its name as written.
    DropTable(String),
    /// Any other entry, by the list that it is in and its id or name. A spawn has neither, and goes
    /// by its NPC and its place.
    Other(String, String),
}

impl Key {
    /// Returns a table's key, with the name as the table itself spells it.
    pub fn of_drop_table(content: &Content, name: &str) -> Result<Self, String> {
        let table =
            content.drop_tables.get(shared::find(&content.drop_tables, name, &Default::default())?);
        Ok(Self::DropTable(table.map_or(name, |table| &table.name).into()))
    }

    pub fn of(list: &str, fields: &Fields) -> Option<Self> {
        let (id, name) =
            (fields.get("id").or(fields.get("map")), fields.get("name").and_then(Value::as_str));
        Some(match list {
            "npc" => Self::Npc(id?.as_i64()?.try_into().ok()?),
            "drop_table" => Self::DropTable(name?.into()),
            _ if SPAWN_LISTS.contains(&list) => Self::Other(list.into(), spawn_in_words(fields)?),
            _ => Self::Other(list.into(), id.map(Value::to_string).or(name.map(quote))?),
        })
    }

    /// Returns the key of an entry that is being added, and has no id or name yet.
    pub fn of_new(list: &str) -> Self {
        Self::Other(list.into(), "(new)".into())
    }

    pub fn is_of_a_spawn(&self) -> bool {
        SPAWN_LISTS.contains(&self.list())
    }

    pub fn list(&self) -> &str {
        match self {
            Self::Npc(_) => "npc",
            Self::DropTable(_) => "drop_table",
            Self::Other(list, _) => list,
        }
    }
}

/// Returns words such as `of Wolf on map 5 at [12, 30]`.
fn spawn_in_words(fields: &Fields) -> Option<String> {
    let (npc, map) = (fields.get("npc")?, fields.get("map")?);
    let npc = npc.as_str().map_or(format!("NPC {npc}"), String::from);
    let tile =
        fields.get("at").and_then(|at| Some(format!(" at [{}, {}]", at.get(0)?, at.get(1)?)));
    Some(format!("of {npc} on map {map}{}", tile.unwrap_or_default()))
}

/// Returns what the admin API calls an entry: its id, its name, or a spawn's `map-npc-x-y`.
fn id_of(list: &str, fields: &Fields) -> Value {
    if !SPAWN_LISTS.contains(&list) {
        let id = ["id", "map", "name"].iter().find_map(|key| fields.get(*key));
        return id.cloned().unwrap_or_default();
    }
    let tile = fields.get("at").and_then(Value::as_array).into_iter().flatten();
    let parts = ["map", "npc"].iter().filter_map(|key| fields.get(*key)).chain(tile);
    Vec::from_iter(parts.map(plain)).join("-").into()
}

/// Writes a value as JSON does, but text without its quotes.
fn plain(value: &Value) -> String {
    value.as_str().map_or_else(|| value.to_string(), String::from)
}

/// Whether two names are equal but for letter case and the spaces around them.
pub(crate) fn is_same_name(a: &str, b: &str) -> bool {
    let lower = |name| str::trim(name).chars().flat_map(char::to_lowercase);
    lower(a).eq(lower(b))
}

fn json_of(value: &Spanned<DeValue<'_>>) -> Value {
    match value.get_ref() {
        DeValue::String(text) => text.as_ref().into(),
        DeValue::Integer(it) => i64::from_str_radix(it.as_str(), it.radix()).ok().into(),
        DeValue::Float(number) => number.as_str().parse::<f64>().ok().into(),
        DeValue::Boolean(flag) => (*flag).into(),
        DeValue::Datetime(moment) => moment.to_string().into(),
        DeValue::Array(list) => list.iter().map(json_of).collect(),
        DeValue::Table(table) => {
            table.iter().map(|(key, it)| (key.get_ref().as_ref(), json_of(it))).collect()
        }
    }
}

/// Returns the path, such as `drops.1.chance`, of each value that starts at one of `offsets`.
fn paths_at(value: &Spanned<DeValue<'_>>, offsets: &BTreeSet<usize>) -> Vec<(usize, String)> {
    let start = value.span().start;
    let mut found = Vec::from_iter(offsets.contains(&start).then(|| (start, String::new())));
    let mut add = |step: &dyn fmt::Display, child| {
        for (offset, rest) in paths_at(child, offsets) {
            let dot = if rest.is_empty() { "" } else { "." };
            found.push((offset, format!("{step}{dot}{rest}")));
        }
    };
    match value.get_ref() {
        DeValue::Array(list) => list.iter().enumerate().for_each(|(row, it)| add(&row, it)),
        DeValue::Table(table) => table.iter().for_each(|(key, it)| add(key.get_ref(), it)),
        _ => {}
    }
    found
}

/// An entry as it stands in a file, which may have mistakes.
pub(crate) struct Written {
    pub list: String,
    pub position: usize,
    pub fields: Fields,
    /// The field at each of the offsets that were asked for. It is empty for the entry as a whole.
    pub fields_at: BTreeMap<usize, String>,
}

/// Returns the entries of a file, and its other values by dotted key.
pub(crate) fn read_file(text: &str, offsets: &BTreeSet<usize>) -> (Vec<Written>, Fields) {
    let (mut entries, mut loose) = (Vec::new(), Fields::new());
    for (key, value) in DeTable::parse_recoverable(text).0.get_ref() {
        let list = value.get_ref().as_array();
        let Some(list) = list.filter(|list| list.iter().all(|it| it.get_ref().is_table())) else {
            add_loose(key.get_ref().to_string(), json_of(value), &mut loose);
            continue;
        };
        for (position, entry) in list.iter().enumerate() {
            let Value::Object(fields) = json_of(entry) else { continue };
            // A value may start where its parent does, and the innermost comes last and wins.
            let fields_at = paths_at(entry, offsets).into_iter().collect();
            entries.push(Written { list: key.get_ref().to_string(), position, fields, fields_at });
        }
    }
    (entries, loose)
}

fn add_loose(key: String, value: Value, loose: &mut Fields) {
    match value {
        Value::Object(table) => {
            table.into_iter().for_each(|(name, it)| add_loose(format!("{key}.{name}"), it, loose))
        }
        value => drop(loose.insert(key, value)),
    }
}

fn quote(name: &str) -> String {
    format!("{name:?}")
}

impl fmt::Display for Key {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Npc(id) => write!(f, "NPC {id}"),
            Self::DropTable(name) => write!(f, "drop table {name:?}"),
            Self::Other(list, id) => write!(f, "{list} {id}"),
        }
    }
}

pub(crate) struct Entry {
    /// What the admin API calls the entry. It is a number or a text.
    pub id: Value,
    /// The name of the entry's file, among the world's files.
    pub file: String,
    /// The entry's position in that file's list.
    pub position: usize,
    pub fields: Fields,
    /// The field at the offset of each warning.
    pub fields_at: BTreeMap<usize, String>,
}

impl Entry {
    pub fn name(&self) -> Option<&str> {
        self.fields.get("name")?.as_str()
    }

    /// Returns a title such as `Wolf (NPC 7)`.
    pub fn title(&self, key: &Key) -> String {
        match self.name().filter(|_| self.fields.contains_key("id")) {
            Some(name) => format!("{name} ({key})"),
            None => key.to_string(),
        }
    }
}

#[derive(Default)]
pub(crate) struct Entries {
    pub by_key: BTreeMap<Key, Entry>,
    /// Settings, formulas and the news, by dotted key.
    pub loose: Fields,
    /// The file of each of those keys.
    pub loose_files: BTreeMap<String, String>,
}

impl Entries {
    /// Reads the entries from a world's files. The world must have loaded, so every file parses.
    pub(crate) fn read(files: &Files, warned_offsets: &BTreeSet<usize>) -> Self {
        let (mut entries, mut ids) = (Self::default(), BTreeSet::new());
        for (file, bytes) in files.iter().filter(|(name, _)| has_extension(name, "toml")) {
            let (written, loose) = read_file(&decode_text(bytes), warned_offsets);
            entries.loose_files.extend(loose.keys().map(|key| (key.clone(), file.clone())));
            entries.loose.extend(loose);
            for Written { list, position, fields, fields_at } in written {
                let Some(key) = Key::of(&list, &fields) else { continue };
                let id = match id_of(&list, &fields) {
                    Value::String(name) => unused_id(&list, &name, &mut ids).into(),
                    number => number,
                };
                let entry = Entry { id, file: file.clone(), position, fields, fields_at };
                entries.by_key.insert(entries.unused(key), entry);
            }
        }
        entries
    }

    /// Returns a key that no entry has yet. Shops may share a name, so a repeated name gets a
    /// number.
    pub fn unused(&self, key: Key) -> Key {
        let Key::Other(list, name) = &key else { return key };
        let numbered = (2..).map(|number| Key::Other(list.clone(), format!("{name} #{number}")));
        let free =
            [key.clone()].into_iter().chain(numbered).find(|it| !self.by_key.contains_key(it));
        free.unwrap_or(key)
    }

    /// Returns the entries of a list such as `item`.
    pub fn of(&self, list: &str) -> impl Iterator<Item = (&Key, &Entry)> {
        let first = match list {
            "npc" => Key::Npc(i32::MIN),
            "drop_table" => Key::DropTable(String::new()),
            _ => Key::Other(list.into(), String::new()),
        };
        self.by_key.range(first..).take_while(move |(key, _)| key.list() == list)
    }

    /// Finds an entry by its [id](Entry::id), in any letter case.
    pub fn find(&self, list: &str, id: &str) -> Option<(&Key, &Entry)> {
        let number = id.trim().parse::<i64>().ok();
        let is_like = |entry: &Entry| match &entry.id {
            Value::String(name) => is_same_name(name, id),
            other => other.as_i64() == number,
        };
        let exact = self.of(list).find(|(_, entry)| entry.id == id);
        exact.or_else(|| self.of(list).find(|(_, entry)| is_like(entry)))
    }
}

/// Returns a name, with a number after it if it is taken or cannot be part of an address.
fn unused_id(list: &str, name: &str, taken: &mut BTreeSet<(String, String)>) -> String {
    let is_usable = !name.trim_matches([' ', '.']).is_empty();
    let numbered = (1 + usize::from(is_usable)..).map(|number| format!("{name} #{number}"));
    let mut ids = is_usable.then(|| name.to_owned()).into_iter().chain(numbered);
    ids.find(|id| taken.insert((list.into(), id.clone()))).unwrap_or_default()
}
