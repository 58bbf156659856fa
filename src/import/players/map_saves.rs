//! The ground items and chests that reoserv saves beside its database, in one JSON file per map.

use std::collections::BTreeMap;
use std::path::Path;

use chrono::NaiveDateTime;
use eolib::data::decode_number;
use eolib::protocol::Coords;
use serde::Deserialize;

use super::audit::{Audit, Sum};
use super::character::sendable;
use crate::content::files::{list_folder, read_file};
use crate::content::map::Map;
use crate::content::report::Place;
use crate::content::{Content, rid};
use crate::protocol::MAX_THREE;
use crate::protocol::geometry::at;
use crate::records::{Change, ChestTimer, GroundRecord};
use crate::store::import::Quantity;

#[derive(Deserialize)]
struct Save {
    rid: [i32; 2],
    items: Vec<Stack>,
    chest_items: Vec<Stack>,
    chest_spawns: Vec<ChestSpawn>,
}

#[derive(Deserialize)]
struct Stack {
    x: i32,
    y: i32,
    id: i64,
    amount: i64,
    /// The chest slot whose refill produced the stack, from 1. It is 0 if a player put the stack
    /// there.
    #[serde(default)]
    slot: i32,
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
                changes.extend(of_map(&save, content.maps.get(&id).map(|it| &**it), now_ms, audit))
            }
            // reoserv also carries on without a save that it cannot read.
            Err(fault) => audit.warn(format!("{fault}; its ground items and chests are left out")),
        }
    }
    changes
}

fn of_map(save: &Save, map: Option<&Map>, now_ms: i64, audit: &mut Audit) -> Vec<Change> {
    let is_current = |map: &&Map| {
        let [a, b, c, d] = rid::of(&map.file);
        save.rid == [decode_number(&[a, b]), decode_number(&[c, d])]
    };
    let map = map.filter(is_current);
    let mut changes = Vec::new();
    for (stack, serial) in save.items.iter().zip(1..) {
        if let Some((map, tile, item, amount)) = place(stack, map, Quantity::GroundItems, 0, audit)
        {
            let (owner, protected_until_ms, dropped_at_ms) = (0, 0, now_ms);
            let item = GroundRecord {
                serial,
                item,
                amount,
                tile,
                owner,
                protected_until_ms,
                dropped_at_ms,
            };
            changes.push(Change::GroundPut { map, item });
        }
    }
    let mut chests = BTreeMap::new();
    for stack in &save.chest_items {
        let there = chests.entry((stack.x, stack.y, stack.id)).or_insert(0);
        if let Some((map, tile, item, added)) =
            place(stack, map, Quantity::ChestItems, *there, audit)
        {
            *there += added;
            changes.push(Change::ChestItem { map, tile, item, amount: *there });
        }
    }
    changes.extend(map.into_iter().flat_map(|map| timers(save, map, now_ms)));
    changes
}

/// Returns a stack's map, tile and item, and how much of it fits on top of the amount `there`.
fn place(
    stack: &Stack,
    map: Option<&Map>,
    quantity: Quantity,
    there: i32,
    audit: &mut Audit,
) -> Option<(i32, Coords, i32, i32)> {
    let Stack { x, y, id, amount, .. } = *stack;
    let (tile, fitting) = (at(x, y), amount.clamp(0, (MAX_THREE - there).into()) as i32);
    let map = map.filter(|map| map.contains(tile));
    let placed = map.zip(sendable(id)).filter(|_| fitting > 0);
    let kept = placed.map_or(0, |_| fitting);
    audit.found(quantity, amount);
    if i64::from(kept) != amount {
        audit.left_out(quantity, Sum::from(amount) - Sum::from(kept));
        let cause = match map {
            None => "the map is gone or has changed since",
            Some(_) => "no stack can be that",
        };
        audit.warn(format!("of {amount} of item {id} at ({x}, {y}), {kept} are kept: {cause}"));
    }
    placed.map(|(map, item)| (map.id, tile, item, kept))
}

/// Returns the refill timers of a map's chests. Without them, every chest would refill at once, on
/// top of the refill that it already holds.
fn timers(save: &Save, map: &Map, now_ms: i64) -> Vec<Change> {
    let stocked = save.chest_items.iter().map(|it| ((it.x, it.y, it.slot), it.id));
    let stocked = BTreeMap::from_iter(stocked);
    let mut taken = BTreeMap::new();
    for ChestSpawn { x, y, slot, taken: time } in &save.chest_spawns {
        let time = time.parse::<NaiveDateTime>().map(|time| time.and_utc().timestamp_millis());
        let latest = taken.entry((*x, *y, *slot)).or_insert(0);
        *latest = time.unwrap_or(0).clamp(*latest, now_ms.max(*latest));
    }
    let mut timers = BTreeMap::new();
    for (Coords { x, y }, chest) in map.fixtures.chests() {
        for refill in &chest.refills {
            let key = (x, y, refill.slot + 1);
            let taken_at_ms = taken.get(&key).copied().unwrap_or(0);
            let timer = timers
                .entry((x, y, refill.slot, refill.minutes))
                .or_insert(ChestTimer { item: 0, taken_at_ms });
            if stocked.get(&key) == Some(&refill.item.into()) {
                timer.item = refill.item;
            }
        }
    }
    let change = |((x, y, slot, minutes), timer)| Change::ChestTimer {
        map: map.id,
        tile: at(x, y),
        slot,
        minutes,
        timer,
    };
    timers.into_iter().map(change).collect()
}
