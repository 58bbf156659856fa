//! Finds the entry and the field that a problem is about.

use std::collections::BTreeMap;

use toml::Spanned;
use toml::de::{DeTable, DeValue};

use super::{Fields, Key};
use crate::content::World;
use crate::content::files::{decode_text, has_extension};
use crate::content::report::Problem;
use crate::content::world::Edits;

#[derive(Debug, Clone)]
pub(crate) struct Finding {
    pub problem: Problem,
    pub is_error: bool,
    pub entry: Option<Key>,
    /// The path to the field, such as `drops.1.chance`. It is empty for the entry as a whole.
    pub field: String,
}

/// Returns the errors and then the warnings. Only problems in the `edited` files get an entry.
pub(super) fn findings(
    world: &World,
    edited: &Edits,
    errors: &[Problem],
    warnings: &[Problem],
) -> Vec<Finding> {
    let problems = errors.iter().map(|error| (error, true));
    let problems = problems.chain(warnings.iter().map(|warning| (warning, false)));
    // Only the files that have problems are parsed.
    let mut fields_by_file = BTreeMap::new();
    for (file, bytes) in edited.iter().filter(|(file, _)| has_extension(file, "toml")) {
        let shown = world.path_of(file).unwrap_or_default().display().to_string();
        let has_problems = problems.clone().any(|(problem, _)| problem.place.file == shown);
        if let Some(bytes) = bytes.as_ref().filter(|_| has_problems) {
            fields_by_file.insert(shown, fields_by_offset(&decode_text(bytes)));
        }
    }
    let findings = problems.map(|(problem, is_error)| {
        let fields = fields_by_file.get(&problem.place.file);
        let found = fields.and_then(|fields| fields.get(&problem.place.offset?));
        let (entry, field) = found.cloned().unzip();
        Finding { problem: problem.clone(), is_error, entry, field: field.unwrap_or_default() }
    });
    findings.collect()
}

/// The entry and the field of the value that starts at each offset of a file.
type FieldsByOffset = BTreeMap<usize, (Key, String)>;

fn fields_by_offset(text: &str) -> FieldsByOffset {
    let mut fields = BTreeMap::new();
    for (list, entries) in DeTable::parse_recoverable(text).0.get_ref() {
        for entry in entries.get_ref().as_array().into_iter().flatten() {
            let Some(key) = key_of(list.get_ref(), entry.get_ref()) else { continue };
            add_fields(entry, &key, String::new(), &mut fields);
        }
    }
    fields
}

fn key_of(list: &str, entry: &DeValue<'_>) -> Option<Key> {
    let get = |key: &str| entry.get(key).map(Spanned::get_ref);
    let id = get("id").and_then(|id| {
        i64::from_str_radix(id.as_integer()?.as_str(), id.as_integer()?.radix()).ok()
    });
    let name = get("name").and_then(DeValue::as_str);
    let naming = [("id", id.map(Into::into)), ("name", name.map(Into::into))];
    let given = naming.into_iter().filter_map(|(key, value)| Some((key.into(), value?)));
    Key::of(list, &Fields::from_iter(given))
}

/// Adds a value and everything nested in it. Parents come before their children, which may start at
/// the same offset.
fn add_fields(value: &Spanned<DeValue<'_>>, key: &Key, path: String, fields: &mut FieldsByOffset) {
    fields.insert(value.span().start, (key.clone(), path.clone()));
    let join = |step: &str| if path.is_empty() { step.into() } else { format!("{path}.{step}") };
    for (row, child) in value.get_ref().as_array().into_iter().flatten().enumerate() {
        add_fields(child, key, join(&row.to_string()), fields);
    }
    for (name, child) in value.get_ref().as_table().into_iter().flatten() {
        add_fields(child, key, join(name.get_ref()), fields);
    }
}
