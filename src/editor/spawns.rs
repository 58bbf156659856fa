//! Changes and removes a spawn where it is written: in a `[[spawn]]`, in a grid's `spawns`, or in
//! a `[[spawn_change]]`, which is added if a map's file has the spawn.

use serde_json::{Value, json};

use super::{Draft, Fields, Finding, KINDS, Key, Refusal, entry, file_for, stale};
use crate::content::World;
use crate::content::map::{Map, Row, Spawn};
use crate::content::world::Entry;
use crate::protocol::geometry::{self, pair};

const CHANGE: &str = "spawn_change";

/// The keys with which a `[[spawn_change]]` picks its spawn.
const PICKING_KEYS: [&str; 4] = ["map", "npc", "at", "nth"];

/// Where an edit of a spawn goes.
enum Written<'a> {
    Entry(&'a Key),
    GridRow(Key, usize),
    /// The row that a change picks, and that change if there is one yet.
    Change(Row, Option<(&'a Key, &'a Entry)>),
}

/// Returns the entry of a list that the loader read at this position.
fn nth_entry<'a>(world: &'a World, list: &'a str, nth: usize) -> Option<(&'a Key, &'a Entry)> {
    let mut entries = Vec::from_iter(world.entries().of(list));
    entries.sort_by_key(|(_, entry)| (&entry.file, entry.position));
    entries.get(nth).copied()
}

fn find<'a>(world: &'a World, map: &Map, spawn: &Spawn) -> Result<Written<'a>, Refusal> {
    let (source, lost) = (spawn.source.0, || stale(&map.place.file, "has changed"));
    let list = if source.row.is_some() { CHANGE } else { "spawn" };
    let entry = source.entry.map(|nth| nth_entry(world, list, nth).ok_or_else(lost)).transpose()?;
    Ok(match source.row {
        None => Written::Entry(entry.ok_or_else(lost)?.0),
        // An edit of a grid's rows could make a `[[spawn_change]]` pick another spawn.
        Some(row) if map.is_emf || map.not_in_file.contains("[[spawn_change]]") => {
            Written::Change(row, entry)
        }
        Some(row) => Written::GridRow(Key::Other("map".into(), map.id.to_string()), row.position),
    })
}

impl Draft<'_> {
    /// Sets keys of one of a map's spawns, and removes those that are null. With `None` it removes
    /// the spawn. Returns the key of the entry that has any problems.
    pub fn edit_spawn(
        &mut self,
        map: &Map,
        spawn: &Spawn,
        changed: Option<&Fields>,
    ) -> Result<Key, Refusal> {
        let is_fixed =
            |key: &&String| ["map", "npc", "nth", "move_to", "remove"].contains(&key.as_str());
        if let Some(key) = changed.iter().flat_map(|it| it.keys()).find(is_fixed) {
            let advice = "for another NPC or map, remove the spawn and add one";
            return Err(Refusal::Impossible(format!("{key} cannot be set here; {advice}")));
        }
        // The loader only warns of a grid's row that is off its map, and the spawn would vanish.
        if let Some(at) = changed.and_then(|it| it.get("at")) {
            let tile = serde_json::from_value::<(i32, i32)>(at.clone()).ok();
            if !tile.is_some_and(|(x, y)| map.contains(geometry::at(x, y))) {
                let last = format!("[{}, {}]", map.width - 1, map.height - 1);
                return Err(Refusal::Impossible(format!(
                    "at must be a tile from [0, 0] to {last}"
                )));
            }
        }
        match (find(self.world, map, spawn)?, changed) {
            (Written::Entry(key), Some(changed)) => self.amend(key, changed).map(|()| key.clone()),
            (Written::Entry(key), None) => self.delete(key).map(|()| key.clone()),
            (Written::GridRow(key, position), _) => {
                self.edit_grid_row(&key, position, changed).map(|()| key)
            }
            (Written::Change(row, old), _) => self.edit_change(map, spawn, row, old, changed),
        }
    }

    fn edit_grid_row(
        &mut self,
        key: &Key,
        position: usize,
        changed: Option<&Fields>,
    ) -> Result<(), Refusal> {
        let grid = entry(self.world, key)?;
        let mut rows =
            grid.fields.get("spawns").and_then(Value::as_array).cloned().unwrap_or_default();
        let row = rows.get_mut(position).and_then(Value::as_object_mut);
        let row = row.ok_or_else(|| stale(&grid.file, "has changed"))?;
        match changed {
            Some(changed) => {
                row.extend(changed.clone());
                row.retain(|_, value| !value.is_null());
            }
            None => drop(rows.remove(position)),
        }
        self.amend(key, &Fields::from_iter([("spawns".into(), rows.into())]))
    }

    fn edit_change(
        &mut self,
        map: &Map,
        spawn: &Spawn,
        row: Row,
        old: Option<(&Key, &Entry)>,
        changed: Option<&Fields>,
    ) -> Result<Key, Refusal> {
        let mut fields =
            old.map_or_else(|| self.picking(map, spawn, row), |(_, it)| it.fields.clone());
        let is_a_change = |key: &String| !PICKING_KEYS.contains(&key.as_str());
        let Some(changed) = changed else {
            fields
                .iter_mut()
                .filter(|(key, _)| is_a_change(key))
                .for_each(|(_, it)| *it = Value::Null);
            fields.insert("remove".into(), true.into());
            return self.write_change(old, fields);
        };
        for (key, value) in changed {
            let (key, value) = match key.as_str() {
                "at" if *value == json!(pair(row.tile)) => ("move_to", Value::Null),
                "at" => ("move_to", value.clone()),
                "patrol" if value.is_null() && self.row_has_a_patrol(map, row) => {
                    ("patrol", json!([]))
                }
                key => (key, value.clone()),
            };
            fields.insert(key.into(), value);
        }
        if fields.iter().any(|(key, value)| is_a_change(key) && !value.is_null()) {
            return self.write_change(old, fields);
        }
        // The spawn is again as its map has it.
        old.map_or(Ok(()), |(key, _)| self.delete(key))?;
        Ok(Key::of_new(CHANGE))
    }

    /// Returns the keys that pick one of a map's own spawns.
    fn picking(&self, map: &Map, spawn: &Spawn, row: Row) -> Fields {
        let content = &self.world.content;
        let name = content.npcs.get(&spawn.npc).map(|kind| &kind.record.name);
        let name = name.filter(|name| content.npc_names().is_unique(name));
        let npc = name.map_or(json!(spawn.npc), |name| json!(name));
        let values = [json!(map.id), npc, json!(pair(row.tile)), json!(row.nth)];
        PICKING_KEYS.map(String::from).into_iter().zip(values).collect()
    }

    fn row_has_a_patrol(&self, map: &Map, row: Row) -> bool {
        let grid = entry(self.world, &Key::Other("map".into(), map.id.to_string())).ok();
        grid.and_then(|grid| grid.fields.get("spawns")?.get(row.position)?.get("patrol")).is_some()
    }

    fn write_change(
        &mut self,
        old: Option<(&Key, &Entry)>,
        mut fields: Fields,
    ) -> Result<Key, Refusal> {
        if let Some((key, _)) = old {
            return self.amend(key, &fields).map(|()| key.clone());
        }
        fields.retain(|_, value| !value.is_null());
        let kind = KINDS.iter().find(|kind| kind.list == CHANGE);
        let file = kind.map(|kind| file_for(self.world, kind)).unwrap_or_default();
        let key = Key::of_new(CHANGE);
        self.add(&file, &key, &fields).map(|_| key)
    }
}

impl Finding {
    /// Names the field as a spawn has it, whichever kind of entry the spawn is written in.
    pub fn name_field_of_a_spawn(&mut self) {
        let in_a_row =
            self.field.strip_prefix("spawns.").map(|it| it.split_once('.').map_or("", |it| it.1));
        self.field = in_a_row.unwrap_or(&self.field).replace("move_to", "at");
    }
}
