//! Gives a new entry its id and its file, and makes the fields of a copy.

use std::collections::{BTreeMap, BTreeSet};

use serde_json::json;

use super::references::names;
use super::users::ids_in;
use super::{Fields, Kind};
use crate::content::World;
use crate::content::world::{Entry, is_same_name};

/// Returns the highest id in a list of numbered entries, or 0 if it is empty.
pub(crate) fn highest_id(world: &World, list: &str) -> i64 {
    world.entries().of(list).filter_map(|(_, it)| it.id.as_i64()).max().unwrap_or(0)
}

/// Returns the first id above `floor` and all of the list's that is not `held`. It also passes over
/// ids that a map or a quest names in vain, since those would turn into the new entry.
pub(crate) fn unused_id(world: &World, list: &str, floor: i64, held: &BTreeSet<i64>) -> i64 {
    let content = &world.content;
    let on_maps = content.maps.values().flat_map(|map| match list {
        "npc" => Some(&map.unknown_npcs),
        "item" => Some(&map.unknown_items),
        _ => None,
    });
    let in_quests = content.quests.iter().flat_map(|quest| ids_in(quest, list));
    let named = BTreeSet::from_iter(on_maps.flatten().copied().chain(in_quests).map(i64::from));
    // The loader leaves such a row of a grid out of the map, so it is only in the text.
    let is_in_a_grid = |id: &i64| {
        let mut keys = world.entries().of("map").flat_map(|(_, map)| &map.fields);
        keys.any(|(key, value)| names(list, key, value, &|it| it == id))
    };
    let first = floor.max(highest_id(world, list)) + 1;
    (first..)
        .find(|id| !held.contains(id) && !named.contains(id) && !is_in_a_grid(id))
        .unwrap_or(first)
}

/// Returns the file for a new entry: the one named after its kind, or else the one with most of them.
pub(crate) fn file_for(world: &World, kind: &Kind) -> String {
    let usual = format!("data/{}.toml", kind.file);
    let mut counts = BTreeMap::<&str, usize>::new();
    for (_, entry) in world.entries().of(kind.list) {
        *counts.entry(&entry.file).or_default() += 1;
    }
    // A spawn that is written elsewhere belongs with its event or its dungeon, and a new one does not.
    let is_usual = world.source().contains_key(&usual) || kind.file == "spawns";
    let fullest = counts.into_iter().max_by_key(|(_, count)| *count).filter(|_| !is_usual);
    fullest.map_or(usual, |(file, _)| file.into())
}

/// Returns an entry's fields without what only one entry may have: its id, name and keepers.
pub(crate) fn copy_of(world: &World, kind: &Kind, entry: &Entry) -> Fields {
    let mut fields = entry.fields.clone();
    fields.remove("id");
    if let Some(keepers) = fields.get_mut("npcs") {
        *keepers = json!([]);
    }
    if let Some(name) = entry.name() {
        let names = Vec::from_iter(world.entries().of(kind.list).filter_map(|(_, it)| it.name()));
        let numbered = (2..).map(|number| format!("{name} copy {number}"));
        let mut copies = [format!("{name} copy")].into_iter().chain(numbered);
        let free = copies.find(|copy| !names.iter().any(|taken| is_same_name(taken, copy)));
        fields.insert("name".into(), free.into());
    }
    fields
}
