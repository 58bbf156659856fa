//! Changes a world's text files, and keeps their comments.
//!
//! Collect edits in a [`Draft`], which loads the whole world with them before it writes any file.
//! [`changes`] tells what differs between two versions, [`reload`] takes up edits made by hand,
//! and [`sheets`] turns spreadsheets into drafts.

mod changes;
mod disk;
mod drop_words;
mod locate;
mod renames;
mod rewrite;
pub(crate) mod sheets;
#[cfg(test)]
pub(super) mod tests;

use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;

use bytes::Bytes;
use serde_json::Value;
use toml_edit::{DocumentMut, InlineTable, Item, Table, TableLike};

pub(crate) use self::changes::{changed_files, changes};
pub(crate) use self::disk::reload;
pub(crate) use self::locate::Finding;
use crate::content::World;
use crate::content::document::{MAX_NESTING, check_nesting};
use crate::content::files::{decode_text, encode_like};
use crate::content::world::{CONFIG, Edits, Entries, Entry, WorldError};
pub(crate) use crate::content::world::{Fields, Key};

/// Where new NPCs go in a world that has none.
const NPC_FILE: &str = "data/npcs.toml";

/// Why an edit changed nothing.
#[derive(Debug)]
pub(crate) enum Refusal {
    Missing(String),
    /// The files have changed since the edit's author saw them.
    Stale(String),
    Impossible(String),
    /// The edited world would not load. At least one finding is an error.
    Broken(Vec<Finding>),
}

impl Refusal {
    pub fn summary(&self) -> String {
        match self {
            Self::Missing(cause) | Self::Stale(cause) | Self::Impossible(cause) => cause.clone(),
            Self::Broken(_) => "the world would not load, so nothing was changed".into(),
        }
    }
}

/// Returns a hash of a file's contents, so that an edit can say which version it is based on.
pub(crate) fn version(world: &World, file: &str) -> String {
    let bytes = world.source().get(file).map_or(&[][..], |bytes| bytes);
    format!("{:016x}", xxhash_rust::xxh3::xxh3_64(bytes))
}

struct DraftFile {
    /// What the file held when the world was loaded. A new file has none.
    original: Option<Bytes>,
    /// What the file will hold, or `None` to remove it.
    text: Option<DocumentMut>,
}

/// Edits that are not on disk yet. They apply to the world as it was loaded, so later manual edits
/// to a file are neither included nor overwritten.
pub(crate) struct Draft<'a> {
    world: &'a World,
    files: BTreeMap<String, DraftFile>,
}

impl<'a> Draft<'a> {
    pub fn new(world: &'a World) -> Self {
        Self { world, files: BTreeMap::new() }
    }

    fn path(&self, file: &str) -> Result<PathBuf, Refusal> {
        self.world.path_of(file).map_err(Refusal::Impossible)
    }

    fn open(&mut self, file: &str) -> Result<&mut DraftFile, Refusal> {
        self.path(file)?;
        if !self.files.contains_key(file) {
            let original = self.world.as_loaded(file);
            let text = parse(file, &decode_text(&original.clone().unwrap_or_default()))?;
            self.files.insert(file.into(), DraftFile { original, text: Some(text) });
        }
        self.files.get_mut(file).ok_or_else(|| stale(file, "is gone"))
    }

    fn document(&mut self, file: &str) -> Result<&mut DocumentMut, Refusal> {
        Ok(self.open(file)?.text.get_or_insert_default())
    }

    /// Sets keys of an entry, and removes those that are null.
    pub fn amend(&mut self, key: &Key, changed: &Fields) -> Result<(), Refusal> {
        entry(self.world, key)?;
        self.amend_all([(key.clone(), changed.clone())].into())
    }

    /// Amends several entries, and adds each NPC that the world lacks. References to a renamed NPC
    /// are updated.
    pub fn amend_all(&mut self, mut changes: BTreeMap<Key, Fields>) -> Result<(), Refusal> {
        renames::follow(self.world, &mut changes);
        changes.iter().try_for_each(|(key, fields)| match entry(self.world, key) {
            Ok(_) => self.rewrite(key, fields),
            Err(_) => self.add_npc(fields),
        })
    }

    fn rewrite(&mut self, key: &Key, changed: &Fields) -> Result<(), Refusal> {
        let entry = entry(self.world, key)?;
        let naming = if matches!(key, Key::Npc(_)) { "id" } else { "name" };
        if changed.get(naming).is_some_and(|new| entry.fields.get(naming) != Some(new)) {
            return Err(Refusal::Impossible(format!(
                "other entries may name {key} by its {naming}, so change that in {}",
                entry.file
            )));
        }
        let list = self.document(&entry.file)?.get_mut(key.list());
        let item = list.and_then(|list| list.get_mut(entry.position));
        let is_inline = item.as_ref().is_some_and(|item| item.is_value());
        let table = item.and_then(Item::as_table_like_mut);
        let table = table.ok_or_else(|| stale(&entry.file, "has changed"))?;
        let mut fields = entry.fields.clone();
        fields.extend(changed.clone());
        fields.retain(|_, value| !value.is_null());
        rewrite::rewrite(table, &fields, is_inline);
        Ok(())
    }

    /// Adds an NPC to the file that holds the NPC with the highest id.
    fn add_npc(&mut self, fields: &Fields) -> Result<(), Refusal> {
        let mut npcs = self.world.entries().by_key.range(Key::Npc(0)..=Key::Npc(i32::MAX));
        let file = npcs.next_back().map_or(NPC_FILE, |(_, entry)| &entry.file);
        let list =
            self.document(file)?.entry("npc").or_insert(Item::ArrayOfTables(Default::default()));
        if let Some(tables) = list.as_array_of_tables_mut() {
            let mut table = Table::new();
            rewrite::rewrite(&mut table, fields, false);
            tables.push(table);
        } else if let Some(rows) = list.as_array_mut() {
            let mut table = InlineTable::new();
            rewrite::rewrite(&mut table, fields, true);
            rows.push(table);
        }
        Ok(())
    }

    /// Sets or removes a dotted key of the config file.
    pub fn configure(&mut self, key: &str, value: Option<&Value>) -> Result<(), Refusal> {
        if self.world.is_overridden(key) {
            return Err(Refusal::Impossible(format!(
                "{key} is given with --set, which no edit can change"
            )));
        }
        let (section, name) = key.split_once('.').unwrap_or((key, ""));
        let item = self.document(CONFIG)?.entry(section).or_insert(Item::Table(Table::new()));
        let is_inline = item.is_value();
        let table: &mut dyn TableLike =
            item.as_table_like_mut().ok_or_else(|| stale(CONFIG, "has changed"))?;
        match value {
            Some(value) => rewrite::set(table, name, value, is_inline),
            None => rewrite::remove(table, name, is_inline),
        }
        Ok(())
    }

    /// Reverts the edit that turned `before` into `after`, and keeps any later changes.
    pub fn undo(
        &mut self,
        file: &str,
        before: Option<&str>,
        after: Option<&str>,
    ) -> Result<(), Refusal> {
        let overtaken =
            || stale(file, "has been changed again in the same place; undo the later change first");
        if file == CONFIG {
            let [before, after] =
                [before, after].map(|text| entries_in(file, text.unwrap_or_default()).loose);
            for key in
                before.keys().chain(after.keys()).filter(|key| before.get(*key) != after.get(*key))
            {
                if self.world.entries().loose.get(key) != after.get(key) {
                    return Err(overtaken());
                }
                self.configure(key, before.get(key))?;
            }
            return Ok(());
        }
        let now = self.world.source().get(file).map(|bytes| decode_text(bytes));
        let text = match (before, after, now.as_deref()) {
            (_, after, now) if after == now => before.map(String::from),
            (Some(before), Some(after), Some(now)) => {
                let merged = diffy::merge(after, now, before).map_err(|_| overtaken())?;
                // The merge compares only text, and moved entries can look alike, so check that it
                // changed the same entries as the edit did.
                let is_faithful = touched(file, now, &merged) == touched(file, after, before);
                Some(is_faithful.then_some(merged).ok_or_else(overtaken)?)
            }
            _ => return Err(overtaken()),
        };
        self.open(file)?.text = text.map(|text| parse(file, &text)).transpose()?;
        Ok(())
    }

    fn rendered(&self) -> Edits {
        let render = |draft: &DraftFile| {
            let original = draft.original.as_deref().unwrap_or_default();
            Some(encode_like(original, &draft.text.as_ref()?.to_string()))
        };
        self.files.iter().map(|(file, draft)| (file.clone(), render(draft))).collect()
    }

    /// Loads the world as it would be, and returns it with its warnings.
    pub fn check(&self) -> Result<(World, Vec<Finding>), Refusal> {
        let rendered = self.rendered();
        let world = self.world.edited(&rendered).map_err(Refusal::Impossible)?;
        let world = world.map_err(|error| broken(self.world, &rendered, &error))?;
        let warnings = locate::findings(self.world, &rendered, &[], &world.warnings);
        Ok((world, warnings))
    }

    /// Writes the files if the world would load, and none of them has changed on disk.
    pub fn save(self) -> Result<(World, Vec<Finding>), Refusal> {
        let checked = self.check()?;
        self.write()?;
        Ok(checked)
    }
}

fn broken(world: &World, edited: &Edits, error: &WorldError) -> Refusal {
    Refusal::Broken(locate::findings(world, edited, &error.0.errors, &error.0.warnings))
}

/// Returns an entry as its file has it.
pub(crate) fn entry<'a>(world: &'a World, key: &Key) -> Result<&'a Entry, Refusal> {
    world.entries().by_key.get(key).ok_or_else(|| Refusal::Missing(format!("there is no {key}")))
}

fn entries_in(file: &str, text: &str) -> Entries {
    Entries::read(&[(file.into(), text.to_owned().into())].into())
}

/// Returns the entries that differ between two texts of a file.
fn touched(file: &str, old: &str, new: &str) -> BTreeSet<Key> {
    let [old, new] = [old, new].map(|text| entries_in(file, text).by_key);
    let differs = |key: &&Key| {
        old.get(key).map(|entry| &entry.fields) != new.get(key).map(|entry| &entry.fields)
    };
    old.keys().chain(new.keys()).filter(differs).cloned().collect()
}

fn stale(file: &str, cause: &str) -> Refusal {
    Refusal::Stale(format!("{file} {cause}"))
}

fn parse(file: &str, text: &str) -> Result<DocumentMut, Refusal> {
    check_nesting(text, MAX_NESTING)
        .map_err(|(line, cause)| stale(file, &format!("is refused at line {line}: {cause}")))?;
    text.parse().map_err(|error: toml_edit::TomlError| {
        stale(file, &format!("is not valid TOML: {}", error.message()))
    })
}
