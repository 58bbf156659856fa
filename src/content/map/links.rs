//! Checks the references from maps to other maps, to NPCs and to items.
//!
//! A row that cannot work gets a warning, and the rules ignore it. It stays in the map's file.

use std::collections::{BTreeMap, BTreeSet};

use eolib::protocol::Coords;
use eolib::protocol::r#pub::{EifRecord, ItemType};

use super::{MAX_DOWNLOAD_BYTES, Map, Spawn, Warp, spawn_title};
use crate::content::Spot;
use crate::content::report::{Place, Report};
use crate::protocol::MAX_CHAR;
use crate::protocol::geometry::{at, pair};

pub(in crate::content) fn check_warps_and_spawns(
    maps: &mut BTreeMap<i32, Map>,
    has_npc: impl Fn(i32) -> bool,
    report: &mut Report,
) {
    warn_of_walled_warps(maps, report);
    let sizes = BTreeMap::from_iter(maps.values().map(|map| (map.id, at(map.width, map.height))));
    let is_within =
        |tile: Coords, size: Coords| (0..size.x).contains(&tile.x) && (0..size.y).contains(&tile.y);
    for Map { place, warps, spawns, width, height, file, unknown_npcs, .. } in maps.values_mut() {
        let mut warn = |line, message| report.warn(place.on_line(line), message);
        if file.len() > MAX_DOWNLOAD_BYTES {
            let size =
                format!("is {} bytes, and a download holds {MAX_DOWNLOAD_BYTES}", file.len());
            warn(None, format!("{size}; only clients that already have it can enter"));
        }
        warps.retain(|from, Warp { to: Spot { map, tile }, line, .. }| {
            let fault = match sizes.get(map) {
                None => format!("leads to map {map}, which is missing"),
                Some(size) if is_within(*tile, *size) => return true,
                Some(_) => format!("lands at {:?}, off the edge of map {map}", pair(*tile)),
            };
            warn(*line, format!("the warp at {from:?} {fault}; it does nothing"));
            false
        });
        let (mut row, mut free_indexes) = (0, MAX_CHAR);
        spawns.retain_mut(|Spawn { npc, tile, amount, place: written, .. }| {
            row += 1;
            let is_removed = *amount == 0 && written.is_some();
            if is_removed {
                return false;
            }
            let mut warn = |message| report.warn(written.as_deref().unwrap_or(place), message);
            let subject = spawn_title(row, *npc, *tile);
            let on_map = is_within(*tile, at(*width, *height));
            if !has_npc(*npc) || !on_map {
                unknown_npcs.extend(Some(*npc).filter(|npc| !has_npc(*npc)));
                let fault = if on_map { "names an unknown NPC" } else { "is off the map" };
                warn(format!("{subject} {fault}; nothing spawns"));
                return false;
            }
            if *amount > free_indexes {
                let fault = format!("passes the limit of {MAX_CHAR} NPCs on a map");
                warn(format!("{subject} {fault}; {free_indexes} of its {amount} spawn"));
                *amount = free_indexes;
            }
            free_indexes -= *amount;
            *amount > 0
        });
    }
}

/// Warns of warps in grid maps that lie on a wall or land in one, which is usually an off-by-one
/// mistake. Map files are skipped, since map editors put warps there on purpose.
fn warn_of_walled_warps(maps: &BTreeMap<i32, Map>, report: &mut Report) {
    let is_wall = |Spot { map, tile }| {
        maps.get(&map).is_some_and(|map| map.contains(tile) && !map.is_walkable(tile))
    };
    for map in maps.values().filter(|map| !map.is_emf) {
        for (tile, warp) in map.warps() {
            let fault = match (is_wall(Spot { map: map.id, tile }), is_wall(warp.to)) {
                (true, _) => "is on a wall, so nobody can step on it".into(),
                (_, true) => format!("lands in a wall on {}, where a player may be stuck", warp.to),
                _ => continue,
            };
            let message = format!("the warp at {:?} {fault}", pair(tile));
            report.warn(map.place.on_line(warp.line), message);
        }
    }
}

/// Checks the refills of chests, the keys of locks and where scrolls lead.
pub(in crate::content) fn check_items(
    maps: &mut BTreeMap<i32, Map>,
    items: &BTreeMap<i32, EifRecord>,
    item_places: &BTreeMap<i32, Place>,
    chest_slots: usize,
    report: &mut Report,
) {
    for Map { fixtures, place, unknown_items, .. } in maps.values_mut() {
        for (tile, chest) in &mut fixtures.chests {
            let subject = format!("the chest at {tile:?} refills");
            for refill in chest.refills.extract_if(.., |it| !items.contains_key(&it.item)) {
                unknown_items.insert(refill.item);
                let fault = format!("with the unknown item {}", refill.item);
                report.warn(&*place, format!("{subject} {fault}; that row does nothing"));
            }
            let slots = BTreeSet::from_iter(chest.refills.iter().map(|refill| refill.slot)).len();
            if slots > chest_slots {
                report.warn(
                    place.on_line(chest.line),
                    format!("{subject} {slots} slots, more than the {chest_slots} of rules.chest_slots; all are filled, and players can add no other kind"),
                );
            }
        }
    }
    warn_of_lost_keys(maps, items, report);
    // A world without maps has already had a warning about that, so skip its scrolls.
    for (id, item) in items.iter().filter(|_| !maps.is_empty()) {
        if let Some((fault, place)) = scroll_fault(item, maps).zip(item_places.get(id)) {
            report.warn(place, format!("item {id} is a scroll to {fault}; it does nothing"));
        }
    }
}

/// Says why a scroll leads nowhere, if it does. Map 0 stands for the home of the scroll's user.
fn scroll_fault(item: &EifRecord, maps: &BTreeMap<i32, Map>) -> Option<String> {
    let EifRecord { spec1: id, spec2: x, spec3: y, .. } = *item;
    match maps.get(&id) {
        _ if item.r#type != ItemType::Teleport || id == 0 => None,
        None => Some(format!("map {id} (spec1), which the world does not have")),
        Some(map) => (!map.contains(at(x, y))).then(|| {
            format!("({x}, {y}) on map {id}, which is only {} by {} tiles", map.width, map.height)
        }),
    }
}

/// Warns of each key that locks need but no item provides. Each key gets one warning, however many
/// locks need it.
fn warn_of_lost_keys(
    maps: &BTreeMap<i32, Map>,
    items: &BTreeMap<i32, EifRecord>,
    report: &mut Report,
) {
    let keys = items.values().filter(|item| item.r#type == ItemType::Key);
    let mut known = BTreeSet::from_iter(keys.map(|item| item.spec1));
    for map in maps.values() {
        let doors = map.warps().filter(|(_, warp)| warp.door > 1);
        let doors = doors.map(|(tile, warp)| ("door", tile, warp.door, warp.line));
        let chests = map.fixtures.chests().filter(|(_, chest)| chest.key > 0);
        let chests = chests.map(|(tile, chest)| ("chest", tile, chest.key, chest.line));
        for (what, tile, key, line) in doors.chain(chests).filter(|lock| known.insert(lock.2)) {
            let fault =
                format!("the {what} at {:?} needs key {key}, so nobody can open it", pair(tile));
            let advice = format!("add an item with type = \"key\" and spec1 = {key}");
            report.warn(map.place.on_line(line), format!("{fault}; {advice}"));
        }
    }
}
