//! Finds the entry and the field that a problem is about.

use std::collections::{BTreeMap, BTreeSet};

use super::Key;
use crate::content::World;
use crate::content::files::{decode_text, has_extension};
use crate::content::report::Problem;
use crate::content::world::{Edits, Entry, read_file};

#[derive(Debug, Clone)]
pub(crate) struct Finding {
    pub problem: Problem,
    pub is_error: bool,
    pub entry: Option<Key>,
    /// The path to the field, such as `drops.1.chance`. It is empty for the entry as a whole.
    pub field: String,
}

/// Where an entry is written.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Slot {
    pub file: String,
    pub list: String,
    pub position: usize,
}

impl Slot {
    pub fn of(key: &Key, entry: &Entry) -> Self {
        Self { file: entry.file.clone(), list: key.list().into(), position: entry.position }
    }

    pub fn entry<'a>(&self, world: &'a World) -> Option<(&'a Key, &'a Entry)> {
        let is_here = |it: &Entry| it.position == self.position && it.file == self.file;
        world.entries().by_key.iter().find(|(key, it)| is_here(it) && key.list() == self.list)
    }
}

/// Returns a file's name as problems show it.
pub(crate) fn shown(world: &World, file: &str) -> String {
    let in_data = file.strip_prefix("data/").map(|name| world.settings.data.join(name));
    in_data.or(world.path_of(file).ok()).unwrap_or_default().display().to_string()
}

/// Returns the errors and then the warnings. Only problems in the `edited` files get an entry.
///
/// An edit may change or spoil what an entry is known by, so `keys` gives those of edited entries.
pub(super) fn findings(
    world: &World,
    edited: &Edits,
    keys: &BTreeMap<Slot, Key>,
    [errors, warnings]: [&[Problem]; 2],
) -> Vec<Finding> {
    let problems = errors.iter().map(|error| (error, true));
    let problems = problems.chain(warnings.iter().map(|warning| (warning, false)));
    let mut fields = BTreeMap::new();
    for (file, bytes) in edited.iter().filter(|(file, _)| has_extension(file, "toml")) {
        let shown = shown(world, file);
        let places = problems.clone().map(|(it, _)| &it.place).filter(|it| it.file == shown);
        let offsets = BTreeSet::from_iter(places.filter_map(|place| place.offset));
        // Only the files that have problems are parsed.
        let Some(bytes) = bytes.as_ref().filter(|_| !offsets.is_empty()) else { continue };
        for entry in read_file(&decode_text(bytes), &offsets).0 {
            // Shops and spawns may look alike, so only their slots tell them apart.
            let own =
                Key::of(&entry.list, &entry.fields).filter(|it| !matches!(it, Key::Other(..)));
            let slot = Slot { file: file.clone(), list: entry.list, position: entry.position };
            let Some(key) = keys.get(&slot).cloned().or(own) else { continue };
            for (offset, field) in entry.fields_at {
                fields.insert((shown.clone(), Some(offset)), (key.clone(), field));
            }
        }
    }
    let findings = problems.map(|(problem, is_error)| {
        let found = fields.get(&(problem.place.file.clone(), problem.place.offset));
        let (entry, field) = found.cloned().unzip();
        Finding { problem: problem.clone(), is_error, entry, field: field.unwrap_or_default() }
    });
    findings.collect()
}

/// Returns the warnings about an entry of a loaded world.
pub(crate) fn warnings_of(world: &World, key: &Key, entry: &Entry) -> Vec<Finding> {
    let file = shown(world, &entry.file);
    let findings = world.warnings.iter().filter(|it| it.place.file == file).filter_map(|problem| {
        let field = entry.fields_at.get(&problem.place.offset?)?.clone();
        Some(Finding { problem: problem.clone(), is_error: false, entry: Some(key.clone()), field })
    });
    findings.collect()
}

/// Whether a loaded world already has a warning that was found in an edit of it.
pub(crate) fn is_known(world: &World, warning: &Finding) -> bool {
    let entry = warning.entry.as_ref().and_then(|key| world.entries().by_key.get(key));
    let is_in_entry = |it: &Problem| {
        entry
            .is_none_or(|entry| it.place.offset.is_some_and(|at| entry.fields_at.contains_key(&at)))
    };
    let Problem { place, message } = &warning.problem;
    world
        .warnings
        .iter()
        .any(|it| it.message == *message && it.place.file == place.file && is_in_entry(it))
}
