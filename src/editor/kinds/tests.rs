use std::collections::BTreeSet;

use serde_json::json;

use super::*;
use crate::content::World;
use crate::editor::references::naming_keys;
use crate::editor::rewrite::inline;

const WORLD: &str = "npc = [{ id = 1, name = 'Rat' }]
    map = [{ id = 1, grid = '.', spawns = [{ npc = 1, at = [0, 0] }] }]";

/// No key is like this one, so the loader answers it with all the keys that it reads there.
const STRANGER: &str = "zzzzzzzzzz";

/// Compares a table's fields with the loader's keys. `wrap` puts the table in its place in an entry.
fn compare(list: &str, fields: &[Field], own: &[&str], wrap: &dyn Fn(Value) -> Value) -> usize {
    let mut entry = wrap(json!({ STRANGER: 1 }));
    let is_a_change = list == "spawn_change";
    entry.as_object_mut().unwrap().extend(
        [("map", 1), ("npc", 1)]
            .into_iter()
            .filter(|_| is_a_change)
            .map(|(key, id)| (key.into(), id.into())),
    );
    let toml =
        format!("{list} = [{}]\n{}", inline(&entry).unwrap(), if is_a_change { WORLD } else { "" });
    let errors = World::inline(&toml).unwrap_err().to_string();
    let (_, read) = errors.split_once(&format!("{STRANGER:?}; use one of: ")).expect(&errors);
    let read = BTreeSet::from_iter(read.lines().next().unwrap().split(", "));
    let described = BTreeSet::from_iter(fields.iter().map(|it| it.key).chain(own.iter().copied()));
    assert_eq!(described, read, "{toml}");
    assert_eq!(described.len(), fields.len() + own.len(), "a key is described twice: {toml}");

    let inner = fields.iter().filter(|field| !field.fields.is_empty()).map(|field| {
        let is_rows = field.control == Control::Rows;
        compare(list, &field.fields, &[], &|it| {
            wrap(json!({ field.key: if is_rows { json!([it]) } else { it } }))
        })
    });
    1 + inner.sum::<usize>()
}

#[test]
fn each_description_has_exactly_the_keys_that_the_loader_reads() {
    let tables = KINDS.iter().map(|kind| {
        let own: &[&str] = if kind.is_numbered { &["id"] } else { &[] };
        compare(kind.list, &Vec::from_iter(kind.fields().cloned()), own, &|entry| entry)
    });
    assert!(tables.sum::<usize>() > 2 * KINDS.len());
}

#[test]
fn deleting_and_renaming_know_each_key_that_names_an_entry() {
    let mut fields = Vec::from_iter(KINDS.iter().flat_map(Kind::fields));
    while let Some(field) = fields.pop() {
        fields.extend(&field.fields);
        let named = KINDS.iter().find(|kind| field.of == Some(&kind.route.replace('-', "_")));
        assert!(
            named.is_none_or(|kind| naming_keys(kind.list).contains(&field.key)),
            "{}",
            field.key
        );
    }
}
