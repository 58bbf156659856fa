//! A world's entries as they were written, for tools that show, compare and change them.

use std::collections::BTreeMap;
use std::fmt;

use serde_json::Value;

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
        let table = content.drop_tables.get(shared::find(&content.drop_tables, name)?);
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

fn json_of(value: toml::Value) -> Value {
    match value {
        toml::Value::String(text) => text.into(),
        toml::Value::Integer(number) => number.into(),
        toml::Value::Float(number) => number.into(),
        toml::Value::Boolean(flag) => flag.into(),
        toml::Value::Datetime(moment) => moment.to_string().into(),
        toml::Value::Array(list) => list.into_iter().map(json_of).collect(),
        toml::Value::Table(table) => {
            table.into_iter().map(|(key, it)| (key, json_of(it))).collect()
        }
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
    /// The name of the entry's file, among the world's files.
    pub file: String,
    /// The entry's position in that file's list.
    pub position: usize,
    pub fields: Fields,
}

impl Entry {
    /// Returns a title such as `Wolf (NPC 7)`.
    pub fn title(&self, key: &Key) -> String {
        let name = self.fields.get("name").and_then(Value::as_str);
        match name.filter(|_| self.fields.contains_key("id")) {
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
}

impl Entries {
    /// Reads the entries from a world's files. The world must have loaded, so every file parses.
    pub(crate) fn read(files: &Files) -> Self {
        let mut entries = Self::default();
        for (file, bytes) in files.iter().filter(|(name, _)| has_extension(name, "toml")) {
            for (key, value) in decode_text(bytes).parse::<toml::Table>().unwrap_or_default() {
                entries.add(file, key, json_of(value));
            }
        }
        entries
    }

    /// Returns a key that no entry has yet. Shops may share a name, so a repeated name gets a
    /// number.
    fn unused(&self, key: Key) -> Key {
        let Key::Other(list, name) = &key else { return key };
        let numbered = (2..).map(|number| Key::Other(list.clone(), format!("{name} #{number}")));
        let free =
            [key.clone()].into_iter().chain(numbered).find(|it| !self.by_key.contains_key(it));
        free.unwrap_or(key)
    }

    fn add(&mut self, file: &str, key: String, value: Value) {
        match value {
            Value::Array(list) if list.iter().all(Value::is_object) => {
                for (position, entry) in list.into_iter().enumerate() {
                    let Value::Object(fields) = entry else { continue };
                    let Some(key) = Key::of(&key, &fields) else { continue };
                    self.by_key
                        .insert(self.unused(key), Entry { file: file.into(), position, fields });
                }
            }
            Value::Object(table) => table
                .into_iter()
                .for_each(|(name, value)| self.add(file, format!("{key}.{name}"), value)),
            value => drop(self.loose.insert(key, value)),
        }
    }
}
