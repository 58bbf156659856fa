//! Checks what maps and items say of each other: refills, keys and scrolls.

use std::collections::{BTreeMap, BTreeSet};

use eolib::protocol::r#pub::{EifRecord, ItemType};

use super::Map;
use crate::content::report::{Place, Report};
use crate::protocol::geometry::at;

/// Makes inert, with a warning, each refill of an unknown item. The files keep them.
pub(in crate::content) fn link(
    maps: &mut BTreeMap<i32, Map>,
    items: &BTreeMap<i32, EifRecord>,
    item_places: &BTreeMap<i32, Place>,
    chest_slots: usize,
    report: &mut Report,
) {
    for Map { fixtures, place, .. } in maps.values_mut() {
        for ((x, y), chest) in &mut fixtures.chests {
            for refill in chest.refills.extract_if(.., |it| !items.contains_key(&it.item)) {
                report.warn(
                    place.clone(),
                    format!("the chest at ({x}, {y}) refills with the unknown item {}; that row does nothing", refill.item), );
            }
            let slots = BTreeSet::from_iter(chest.refills.iter().map(|refill| refill.slot)).len();
            if slots > chest_slots {
                report.warn(
                    Place { line: chest.line.or(place.line), ..place.clone() },
                    format!("the chest at ({x}, {y}) refills {slots} slots, more than the {chest_slots} of rules.chest_slots; all are filled, and players can add no other kind"),
                );
            }
        }
    }
    warn_of_lost_keys(maps, items, report);
    // A world of tables alone has been told that it has no maps.
    for (id, item) in items.iter().filter(|_| !maps.is_empty()) {
        if let Some((fault, place)) = scroll_fault(item, maps).zip(item_places.get(id)) {
            report
                .warn(place.clone(), format!("item {id} is a scroll to {fault}; it does nothing"));
        }
    }
}

/// Map 0 stands for the reader's home.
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

/// Once for each key, however many locks take it.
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
            report.warn(
                Place { line: line.or(map.place.line), ..map.place.clone() },
                format!(
                    "the {what} at ({}, {}) needs key {key}, so nobody can open it; add an item with type = \"key\" and spec1 = {key}",
                    tile.x, tile.y
                ),
            );
        }
    }
}
