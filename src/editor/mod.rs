//! Changes a world's text files, and keeps their comments.
//!
//! Collect edits in a [`Draft`], which loads the whole world with them before it writes any file.
//! [`changes`] tells what differs between two versions, [`reload`] takes up edits made by hand,
//! and [`sheets`] turns spreadsheets into drafts.

mod adding;
mod bulk;
mod changes;
mod disk;
mod drop_words;
mod identity;
mod kinds;
mod lists;
mod locate;
mod merge;
mod references;
mod rewrite;
mod rows;
pub(crate) mod scripts;
pub(crate) mod sheets;
mod spawns;
#[cfg(test)]
pub(super) mod tests;
mod undo;
mod users;

use std::collections::BTreeMap;
use std::path::PathBuf;

use bytes::Bytes;
use serde_json::Value;
use toml_edit::DocumentMut;

pub(crate) use self::adding::{copy_of, file_for, highest_id, unused_id};
pub(crate) use self::bulk::{BulkChange, bulk_edit};
pub(crate) use self::changes::{changed_files, changes};
pub(crate) use self::disk::reload;
pub(crate) use self::identity::{namesakes, refuse_if_replaced};
pub(crate) use self::kinds::{KINDS, Kind};
pub(crate) use self::locate::{Finding, Slot, is_known, shown, warnings_of};
pub(crate) use self::merge::merge;
pub(crate) use self::users::{User, users};
use crate::content::World;
use crate::content::document::{MAX_NESTING, check_nesting};
use crate::content::files::{decode_text, encode_like, has_extension};
use crate::content::report::{Place, Problem};
use crate::content::world::{CONFIG, Edits, Entry, WorldError};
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
    /// An entry cannot be deleted while these refer to it.
    InUse(String, Vec<User>),
    /// The edited world would not load. At least one finding is an error.
    Broken(Vec<Finding>),
}

impl Refusal {
    /// Refuses one field of an entry, for a cause that the loader would not name there.
    fn of_field(key: &Key, field: &str, message: String) -> Self {
        let problem = Problem { place: Place::file(key.to_string()), message };
        Self::Broken(vec![Finding {
            problem,
            is_error: true,
            entry: Some(key.clone()),
            field: field.into(),
        }])
    }

    pub fn summary(&self) -> String {
        match self {
            Self::Missing(cause)
            | Self::Stale(cause)
            | Self::Impossible(cause)
            | Self::InUse(cause, _) => cause.clone(),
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
    text: Option<Text>,
}

enum Text {
    Toml(DocumentMut),
    Script(String),
}

/// Edits that are not on disk yet. They apply to the world as it was loaded, so later manual edits
/// to a file are neither included nor overwritten.
pub(crate) struct Draft<'a> {
    world: &'a World,
    files: BTreeMap<String, DraftFile>,
    /// The key under which the problems of each edited entry are reported.
    keys: BTreeMap<Slot, Key>,
}

impl<'a> Draft<'a> {
    pub fn new(world: &'a World) -> Self {
        Self { world, files: BTreeMap::new(), keys: BTreeMap::new() }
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
        match self.open(file)?.text.get_or_insert(Text::Toml(DocumentMut::new())) {
            Text::Toml(document) => Ok(document),
            Text::Script(_) => Err(stale(file, "is not TOML")),
        }
    }

    /// Sets keys of an entry, and removes those that are null.
    pub fn amend(&mut self, key: &Key, changed: &Fields) -> Result<(), Refusal> {
        entry(self.world, key)?;
        self.refuse_taken_name(key, changed)?;
        self.amend_all([(key.clone(), changed.clone())].into())
    }

    /// Amends several entries, and adds each NPC that the world lacks to the file of the NPC with
    /// the highest id. References to a renamed entry are updated.
    pub fn amend_all(&mut self, changes: BTreeMap<Key, Fields>) -> Result<(), Refusal> {
        self.follow_renames(&changes)?;
        let last_npc = self.world.entries().of("npc").last();
        let file = last_npc.map_or(NPC_FILE, |(_, entry)| &entry.file);
        changes.iter().try_for_each(|(key, fields)| match entry(self.world, key) {
            Ok(entry) => self.rewrite(key, entry, fields),
            Err(_) => self.push(file, key, fields).map(drop),
        })
    }

    fn rewrite(&mut self, key: &Key, entry: &Entry, changed: &Fields) -> Result<(), Refusal> {
        // Characters are saved with ids, and with their counts for `sure_by` under tables' names.
        let fixed = if matches!(key, Key::DropTable(_)) { "name" } else { "id" };
        if let Some(old) = entry.fields.get(fixed)
            && changed.get(fixed).is_some_and(|new| new != old)
        {
            return Err(Refusal::Impossible(format!(
                "other entries may name {key} by its {fixed}, so change that in {}",
                entry.file
            )));
        }
        self.keys.insert(Slot::of(key, entry), key.clone());
        lists::amend(self.document(&entry.file)?, key.list(), entry.position, changed)
            .ok_or_else(|| stale(&entry.file, "has changed"))
    }

    /// Adds an entry to a file. Its problems are reported under `key`, which [`Key::of_new`] gives.
    pub fn add(&mut self, file: &str, key: &Key, fields: &Fields) -> Result<Slot, Refusal> {
        self.refuse_taken_name(key, fields)?;
        let id = fields.get("id").filter(|id| id.is_number());
        if let Some((other, entry)) =
            self.world.entries().of(key.list()).find(|(_, it)| Some(&it.id) == id)
        {
            let cause =
                format!("{} has this id; leave it out to get a free one", entry.title(other));
            return Err(Refusal::of_field(key, "id", cause));
        }
        self.push(file, key, fields)
    }

    fn push(&mut self, file: &str, key: &Key, fields: &Fields) -> Result<Slot, Refusal> {
        let position = lists::push(self.document(file)?, key.list(), fields);
        let position = position.ok_or_else(|| stale(file, "has changed"))?;
        let slot = Slot { file: file.into(), list: key.list().into(), position };
        self.keys.insert(slot.clone(), key.clone());
        Ok(slot)
    }

    /// Deletes an entry, unless anything uses it.
    pub fn delete(&mut self, key: &Key) -> Result<(), Refusal> {
        let entry = entry(self.world, key)?;
        users::refuse_if_used(key, entry, users(self.world, key, entry))?;
        lists::remove(self.document(&entry.file)?, key.list(), entry.position)
            .ok_or_else(|| stale(&entry.file, "has changed"))
    }

    /// Sets or removes a dotted key of the config file.
    pub fn configure(&mut self, key: &str, value: Option<&Value>) -> Result<(), Refusal> {
        if self.world.is_overridden(key) {
            return Err(Refusal::Impossible(format!(
                "{key} is given with --set, which no edit can change"
            )));
        }
        undo::set_dotted(self.document(CONFIG)?, key, value.cloned().unwrap_or_default())
            .ok_or_else(|| stale(CONFIG, "has changed"))
    }

    fn rendered(&self) -> Edits {
        let render = |draft: &DraftFile| {
            let original = draft.original.as_deref().unwrap_or_default();
            Some(match draft.text.as_ref()? {
                Text::Toml(document) => encode_like(original, &document.to_string()),
                Text::Script(script) => encode_like(original, script),
            })
        };
        self.files.iter().map(|(file, draft)| (file.clone(), render(draft))).collect()
    }

    /// Loads the world as it would be, and returns it with its warnings.
    pub fn check(&self) -> Result<(World, Vec<Finding>), Refusal> {
        let rendered = self.rendered();
        let world = self.world.edited(&rendered).map_err(Refusal::Impossible)?;
        let world = world.map_err(|error| self.broken(&rendered, &error))?;
        let warnings = locate::findings(self.world, &rendered, &self.keys, [&[], &world.warnings]);
        Ok((world, warnings))
    }

    /// Writes the files if the world would load, and none of them has changed on disk.
    pub fn save(self) -> Result<(World, Vec<Finding>), Refusal> {
        let checked = self.check()?;
        self.write()?;
        Ok(checked)
    }

    fn broken(&self, edited: &Edits, WorldError(report): &WorldError) -> Refusal {
        Refusal::Broken(locate::findings(
            self.world,
            edited,
            &self.keys,
            [&report.errors, &report.warnings],
        ))
    }
}

/// Returns an entry as its file has it.
pub(crate) fn entry<'a>(world: &'a World, key: &Key) -> Result<&'a Entry, Refusal> {
    world.entries().by_key.get(key).ok_or_else(|| Refusal::Missing(format!("there is no {key}")))
}

fn stale(file: &str, cause: &str) -> Refusal {
    Refusal::Stale(format!("{file} {cause}"))
}

fn parse(file: &str, text: &str) -> Result<Text, Refusal> {
    if has_extension(file, "eqf") {
        return Ok(Text::Script(text.into()));
    }
    check_nesting(text, MAX_NESTING)
        .map_err(|(line, cause)| stale(file, &format!("is refused at line {line}: {cause}")))?;
    text.parse().map(Text::Toml).map_err(|error: toml_edit::TomlError| {
        stale(file, &format!("is not valid TOML: {}", error.message()))
    })
}
