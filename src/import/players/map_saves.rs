//! The ground items and chests that reoserv saves beside its database, in one JSON file per map.

use std::collections::BTreeMap;
use std::path::Path;

use chrono::NaiveDateTime;
use eolib::data::decode_number;
use serde::Deserialize;

use super::audit::Audit;
use super::map_items::{MapItems, Stack};
use crate::content::files::{list_folder, read_file};
use crate::content::map::Map;
use crate::content::report::Place;
use crate::content::{Content, rid};
use crate::records::Change;

#[derive(Deserialize)]
struct Save {
    rid: [i32; 2],
    items: Vec<Stack>,
    chest_items: Vec<Stack>,
    chest_spawns: Vec<ChestSpawn>,
}

#[derive(Deserialize)]
struct ChestSpawn {
    x: i32,
    y: i32,
    slot: i32,
    taken: String,
}

pub(super) fn read(
    folder: &Path,
    content: &Content,
    now_ms: i64,
    audit: &mut Audit,
) -> Vec<Change> {
    let mut changes = Vec::new();
    audit.place = Place::file(folder.display().to_string());
    let files =
        list_folder(folder).map_err(|error| audit.error(format!("cannot be read: {error}")));
    for (name, path) in files.unwrap_or_default() {
        audit.place = Place::file(path.display().to_string());
        let id = name.strip_suffix(".json").and_then(|id| id.parse::<i32>().ok());
        let Some(id) = id.filter(|id| name == format!("{id:05}.json")) else {
            audit.warn("is not named after a map, and is not imported".into());
            continue;
        };
        let save = read_file(&path).and_then(|bytes| {
            serde_json::from_slice::<Save>(&bytes).map_err(|error| format!("is damaged: {error}"))
        });
        match save {
            Ok(save) => {
                changes.extend(of_map(save, content.maps.get(&id).map(|it| &**it), now_ms, audit))
            }
            // reoserv also carries on without a save that it cannot read.
            Err(fault) => audit.warn(format!("{fault}; its ground items and chests are left out")),
        }
    }
    changes
}

fn of_map(save: Save, map: Option<&Map>, now_ms: i64, audit: &mut Audit) -> Vec<Change> {
    let is_current = |map: &&Map| {
        let [a, b, c, d] = rid::of(&map.file);
        save.rid == [decode_number(&[a, b]), decode_number(&[c, d])]
    };
    let map = map.filter(is_current);
    let mut taken = BTreeMap::new();
    for ChestSpawn { x, y, slot, taken: time } in &save.chest_spawns {
        let time = time.parse::<NaiveDateTime>().map(|time| time.and_utc().timestamp_millis());
        let latest = taken.entry((*x, *y, *slot)).or_insert(0);
        *latest = time.unwrap_or(0).clamp(*latest, now_ms.max(*latest));
    }
    let items = MapItems { ground: save.items, in_chests: save.chest_items };
    items.changes(map, |slot| taken.get(&slot).copied().unwrap_or(0), now_ms, audit)
}
