//! How far weapons reach, which the old servers keep in their settings.

use std::collections::BTreeMap;

use eolib::protocol::r#pub::{EifRecord, ItemType};

use super::formats::ini::Entry;
use super::pubs::Pubs;
use super::setup::Setup;
use super::source::Source;
use super::write::ExtraKeys;
use crate::content::report::Report;
use crate::content::weapon::{MAX_RANGE, Reach};

/// EOSERV treats this one item as a ranged weapon that needs no arrows.
const GUN: (i32, &str) = (365, "Gun");

/// Reads reoserv's `combat.weapon_ranges`, by item.
fn of_reoserv(entry: &Entry, report: &mut Report) -> Option<BTreeMap<i32, Reach>> {
    let (rows, place) = (entry.toml()?, &entry.place);
    let read = |row: &toml::Value| {
        let number = |key| i32::try_from(row.get(key)?.as_integer()?).ok();
        let needs_arrows = row.get("arrows").and_then(toml::Value::as_bool).unwrap_or(false);
        Some((number("weapon")?, Reach { tiles: number("range")?, needs_arrows }))
    };
    let warn = |row: &toml::Value| {
        let reach = read(row);
        if reach.is_none() {
            report.warn(place, format!("the weapon_ranges row {row} needs whole numbers as its weapon and range; it is left out"));
        }
        reach
    };
    // The rows are reversed, so that the first row of a weapon wins.
    Some(rows.as_array()?.iter().rev().filter_map(warn).collect())
}

/// Returns the extra keys for each weapon whose old reach differs from our default for its subtype.
pub(super) fn read(source: &mut Source, setup: &Setup, pubs: &Pubs) -> ExtraKeys {
    let ranges = setup.old.given("combat.weapon_ranges");
    let ranges = ranges.and_then(|entry| of_reoserv(entry, &mut source.report));
    let key = if ranges.is_some() { "combat.weapon_ranges" } else { "RangedDistance" };
    let mut warn = |fault| source.report.warn(&setup.old.place, format!("{key} gives {fault}"));
    let bow_tiles = || {
        let tiles = setup.old.number("RangedDistance", &mut Report::default());
        tiles.map_or(Reach::BOW.tiles, |tiles| tiles as i32)
    };
    let items = pubs.items.records::<EifRecord>();
    let weapons = BTreeMap::from_iter(items.filter(|(_, item)| item.r#type == ItemType::Weapon));
    let listed = ranges.iter().flat_map(BTreeMap::keys);
    for id in listed.filter(|id| !weapons.contains_key(id)) {
        warn(format!("a range to item {id}, which is no weapon; that is left out"));
    }
    let mut keys = ExtraKeys::new();
    for (id, weapon) in weapons {
        let usual = Reach::usual(&weapon);
        let Reach { tiles: given, needs_arrows } = match &ranges {
            Some(listed) => listed.get(&id).copied().unwrap_or(Reach::MELEE),
            None if (id, pubs.items.name(id)) == GUN => {
                Reach { tiles: bow_tiles(), needs_arrows: false }
            }
            None if usual == Reach::BOW => Reach { tiles: bow_tiles(), ..usual },
            None => continue,
        };
        let tiles = given.clamp(1, MAX_RANGE);
        if tiles != given {
            warn(format!(
                "item {id} a range of {given}, outside 1 to {MAX_RANGE}; it becomes {tiles}"
            ));
        }
        if usual != (Reach { tiles, needs_arrows }) {
            keys.insert(id, format!("range = {tiles}\nneeds_arrows = {needs_arrows}\n"));
        }
    }
    keys
}
