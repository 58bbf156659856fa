//! How far weapons reach, which the old servers keep in their settings.

use std::collections::BTreeMap;

use eolib::protocol::r#pub::{EifRecord, ItemType};

use super::setup::Setup;
use super::source::{Source, place};
use super::tables::Tables;
use crate::content::pubs::schema::ITEMS;
use crate::content::report::{Place, Report};
use crate::content::weapon::{MAX_RANGE, Reach};

/// EOSERV treats this one item as a ranged weapon that needs no arrows.
const GUN: (i32, &str) = (365, "Gun");

/// reoserv's `combat.weapon_ranges`, by item.
pub(super) fn of_reoserv(
    rows: &[toml::Value],
    place: &Place,
    report: &mut Report,
) -> BTreeMap<i32, Reach> {
    let read = |row: &toml::Value| {
        let number = |key| i32::try_from(row.get(key)?.as_integer()?).ok();
        let needs_arrows = row.get("arrows").and_then(toml::Value::as_bool).unwrap_or(false);
        Some((number("weapon")?, Reach { tiles: number("range")?, needs_arrows }))
    };
    let warn = |row: &toml::Value| {
        let reach = read(row);
        if reach.is_none() {
            report.warn(place.clone(), format!("the weapon_ranges row {row} needs whole numbers as its weapon and range; it is left out"));
        }
        reach
    };
    // Reversed, so that the first row of a weapon wins.
    rows.iter().rev().filter_map(warn).collect()
}

/// By item, for the weapons that do not reach as their subtype would here.
pub(super) fn read(source: &mut Source, setup: &Setup, tables: &Tables) -> BTreeMap<i32, Reach> {
    let bow_tiles = setup.ranged_distance.unwrap_or(Reach::BOW.tiles);
    let is_weapon = |id: i32| {
        tables
            .items()
            .row(id)
            .is_some_and(|row| row.record::<EifRecord>(&ITEMS).r#type == ItemType::Weapon)
    };
    for id in setup.weapon_ranges.iter().flat_map(BTreeMap::keys).filter(|id| !is_weapon(**id)) {
        source.report.warn(
            place(&source.root),
            format!("its settings give a range to item {id}, which is no weapon; that is left out"),
        );
    }
    let mut reaches = BTreeMap::new();
    for (id, row) in (1..).zip(&tables.items().rows) {
        let item: EifRecord = row.record(&ITEMS);
        let usual = Reach::usual(&item);
        let reach = match &setup.weapon_ranges {
            _ if item.r#type != ItemType::Weapon => continue,
            Some(listed) => listed.get(&id).copied().unwrap_or(Reach::MELEE),
            None if (id, row.name()) == GUN => Reach { tiles: bow_tiles, needs_arrows: false },
            None if usual == Reach::BOW => Reach { tiles: bow_tiles, ..usual },
            None => continue,
        };
        let tiles = reach.tiles.clamp(1, MAX_RANGE);
        if tiles != reach.tiles {
            source.report.warn(
                place(&source.root),
                format!("its settings give item {id} a range of {}, outside 1 to {MAX_RANGE}; it becomes {tiles}", reach.tiles),
            );
        }
        reaches.extend(Some((id, Reach { tiles, ..reach })).filter(|(_, reach)| *reach != usual));
    }
    reaches
}
