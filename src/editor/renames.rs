//! Updates the references to an NPC when it is renamed.

use std::collections::BTreeMap;

use serde_json::Value;

use super::{Fields, Key};
use crate::content::World;
use crate::content::names::Names;

/// These keys name an NPC or list some, however deep in an entry they are.
const NAMING_KEYS: [&str; 5] = ["npc", "npcs", "allies", "children", "summon"];

/// Adds the edits to `changes` that update references to the NPCs that it renames.
pub(super) fn follow(world: &World, changes: &mut BTreeMap<Key, Fields>) {
    let new_name = |id: i32| changes.get(&Key::Npc(id))?.get("name")?.as_str();
    let (kinds, old_names) = (world.content.npcs.values(), world.content.npc_names());
    let names = kinds.clone().map(|kind| (kind.id, new_name(kind.id).unwrap_or(&kind.record.name)));
    let names = Names::new("NPC", names);
    let renamed = kinds.filter_map(|kind| {
        let name = new_name(kind.id).filter(|name| *name != kind.record.name)?;
        let reference = if names.by_name(name).is_ok() { name.into() } else { kind.id.into() };
        // A `[[spawn_change]]` may use a shared name, and mean its other bearer.
        old_names.by_name(&kind.record.name).ok()?;
        Some((kind.record.name.trim().to_lowercase(), reference))
    });
    let renamed: BTreeMap<String, Value> = renamed.collect();

    for (key, entry) in world.entries().by_key.iter().filter(|_| !renamed.is_empty()) {
        for (field, old) in &entry.fields {
            let mut new = old.clone();
            replace(field, &mut new, &renamed);
            if new != *old {
                changes.entry(key.clone()).or_default().entry(field).or_insert(new);
            }
        }
    }
}

fn replace(key: &str, value: &mut Value, renamed: &BTreeMap<String, Value>) {
    match value {
        Value::Array(list) => list.iter_mut().for_each(|it| replace(key, it, renamed)),
        Value::Object(fields) => fields.iter_mut().for_each(|(key, it)| replace(key, it, renamed)),
        Value::String(name) if NAMING_KEYS.contains(&key) => {
            if let Some(new) = renamed.get(&name.trim().to_lowercase()) {
                value.clone_from(new);
            }
        }
        _ => {}
    }
}
