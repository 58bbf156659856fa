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
    /// Such as `drops.1.chance`; empty for the entry as a whole.
    pub field: String,
}

/// Errors first. Only problems in the `edited` files get an entry.
pub(super) fn findings(
    world: &World,
    edited: &Edits,
    errors: &[Problem],
    warnings: &[Problem],
) -> Vec<Finding> {
    let problems = errors.iter().map(|error| (error, true));
    let problems = problems.chain(warnings.iter().map(|warning| (warning, false)));
    let mut findings: Vec<_> = problems
        .map(|(problem, is_error)| Finding {
            problem: problem.clone(),
            is_error,
            entry: None,
            field: String::new(),
        })
        .collect();
    for (file, bytes) in edited.iter().filter(|(file, _)| has_extension(file, "toml")) {
        let shown = world.path_of(file).unwrap_or_default().display().to_string();
        let mut here =
            findings.iter_mut().filter(|finding| finding.problem.place.file == shown).peekable();
        if let Some(bytes) = bytes.as_ref().filter(|_| here.peek().is_some()) {
            let fields = fields_by_offset(&decode_text(bytes));
            for finding in here {
                if let Some((key, field)) =
                    finding.problem.place.offset.and_then(|at| fields.get(&at))
                {
                    (finding.entry, finding.field) = (Some(key.clone()), field.clone());
                }
            }
        }
    }
    findings
}

fn fields_by_offset(text: &str) -> BTreeMap<usize, (Key, String)> {
    let mut fields = BTreeMap::new();
    for (list, entries) in DeTable::parse_recoverable(text).0.get_ref() {
        for entry in entries.get_ref().as_array().into_iter().flatten() {
            let Some(key) = key_of(list.get_ref(), entry.get_ref()) else { continue };
            walk(entry, String::new(), &mut |offset, field| {
                drop(fields.insert(offset, (key.clone(), field)))
            });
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
    Key::of(
        list,
        &Fields::from_iter(
            naming.into_iter().filter_map(|(key, value)| Some((key.into(), value?))),
        ),
    )
}

/// Parents come before their children, which may start at the same offset.
fn walk(value: &Spanned<DeValue<'_>>, path: String, visit: &mut impl FnMut(usize, String)) {
    visit(value.span().start, path.clone());
    let join = |step: &str| if path.is_empty() { step.into() } else { format!("{path}.{step}") };
    match value.get_ref() {
        DeValue::Array(rows) => rows
            .iter()
            .enumerate()
            .for_each(|(row, value)| walk(value, join(&row.to_string()), visit)),
        DeValue::Table(table) => {
            table.iter().for_each(|(key, value)| walk(value, join(key.get_ref()), visit))
        }
        _ => {}
    }
}
