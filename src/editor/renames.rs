//! Updates the references in spawns, allies, children, shops and trainers when an NPC is renamed.

use std::collections::BTreeMap;

use serde_json::Value;

use super::{Fields, Key};
use crate::content::World;
use crate::content::names::Names;

/// Adds the edits to `changes` that update references to the NPCs that it renames.
pub(super) fn follow(world: &World, changes: &mut BTreeMap<Key, Fields>) {
    let new_name = |id: i32| changes.get(&Key::Npc(id))?.get("name")?.as_str();
    let kinds = world.content.npcs.values();
    let names = kinds.clone().map(|kind| (kind.id, new_name(kind.id).unwrap_or(&kind.record.name)));
    let names = Names::new("NPC", names);
    let renamed = kinds.filter_map(|kind| {
        let name = new_name(kind.id).filter(|name| *name != kind.record.name)?;
        let reference = if names.by_name(name).is_ok() { name.into() } else { kind.id.into() };
        Some((kind.record.name.trim().to_lowercase(), reference))
    });
    let renamed: BTreeMap<String, Value> = renamed.collect();

    for (key, entry) in world.entries().by_key.iter().filter(|_| !renamed.is_empty()) {
        for field in ["spawns", "allies", "children", "npcs"] {
            let Some(old) = entry.fields.get(field).and_then(Value::as_array) else { continue };
            let mut rows = old.clone();
            for row in &mut rows {
                let reference = if row.is_object() { row.get_mut("npc") } else { Some(row) };
                let new = reference
                    .as_ref()
                    .and_then(|name| renamed.get(&name.as_str()?.trim().to_lowercase()));
                if let Some((reference, new)) = reference.zip(new) {
                    reference.clone_from(new);
                }
            }
            if rows != *old {
                changes.entry(key.clone()).or_default().entry(field).or_insert(rows.into());
            }
        }
    }
}
