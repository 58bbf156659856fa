//! Shops and trainers as each format spells them.

use std::collections::BTreeMap;

use serde_json::Value;

use super::{Found, Keyed, Service};
use crate::content::report::{Place, Report};
use crate::import::world::formats::ini::{Entry, Ini};
use crate::import::world::formats::json::{self, Record, padded};
use crate::import::world::formats::server_pubs::{Cursor, Dialect};

pub(super) fn from_ini(
    ini: &Ini,
    service: Service,
    max_buy: i32,
    report: &mut Report,
) -> Vec<Found> {
    let keyed = if ini.is_version_1(report) { Keyed::ByNpc } else { Keyed::ByBehavior };
    let mut tables = BTreeMap::new();
    for entry in ini.data() {
        let (key, field) = match (service, entry.id_and_field()) {
            (Service::Shop, Some(parts @ (_, "name" | "trade" | "craft")))
            | (Service::Trainer, Some(parts @ (_, "name" | "learn"))) => parts,
            _ => {
                entry.warn_of_unknown_key(report);
                continue;
            }
        };
        let place = entry.place.clone();
        let table = tables.entry(key).or_insert(Found { key, keyed, place, ..Found::default() });
        match field {
            "trade" => {
                let rows = ini_rows(entry, report).into_iter();
                table.trades =
                    rows.map(|(at, [item, buy, sell])| (at, [item, buy, sell, max_buy])).collect();
            }
            "craft" => table.crafts = ini_rows(entry, report),
            "learn" => table.skills = ini_rows(entry, report),
            _ => (table.name, table.place) = (entry.value.clone(), entry.place.clone()),
        }
    }
    tables.into_values().collect()
}

fn ini_rows<const N: usize>(entry: &Entry, report: &mut Report) -> Vec<(Place, [i32; N])> {
    entry.rows(report).into_iter().map(|row| (entry.place.clone(), row)).collect()
}

/// Reads a shop or a trainer from JSON. Ranges are checked later by `mend`, which all formats
/// share.
pub(super) fn from_json(record: &Record, service: Service, report: &mut Report) -> Found {
    let Record { place, value } = record;
    let head = ["behavior_id", "min_level", "max_level", "class_requirement"];
    let [key, patrons @ ..] = record.numbers(value, head, report);
    let lists: &[&str] =
        if service == Service::Trainer { &["skills"] } else { &["trades", "crafts"] };
    let is_there = |key: &&str| {
        value.get(key).is_some_and(|it| if *key == "name" { it.is_string() } else { it.is_array() })
    };
    for key in lists.iter().copied().chain(["name"]).filter(|key| !is_there(key)) {
        report.warn(place, format!("{key} is missing or of the wrong kind, and so read as empty"));
    }
    let name = json::string(value, "name");
    let mut found = Found { key, name, patrons, place: place.clone(), ..Found::default() };
    if service == Service::Trainer {
        let skills = record.list("skills").iter();
        found.skills = skills.map(|row| (place.clone(), json_skill(record, row, report))).collect();
        return found;
    }
    for row in record.list("trades") {
        let keys = ["item_id", "buy_price", "sell_price", "max_amount"];
        found.trades.push((place.clone(), record.numbers(row, keys, report)));
    }
    for row in record.list("crafts") {
        let item = record.numbers(row, ["itemId"], report);
        let parts = json_four(row, "ingredients", place, report).iter();
        let parts = parts.flat_map(|part| record.numbers(part, ["item_id", "amount"], report));
        found.crafts.push((place.clone(), padded(item.into_iter().chain(parts))));
    }
    found
}

fn json_four<'a>(row: &'a Value, key: &str, place: &Place, report: &mut Report) -> &'a [Value] {
    let list = json::list(row, key);
    if list.len() > 4 {
        report.warn(place, format!("{key} has {} entries; the first 4 are read", list.len()));
    }
    list.get(..4).unwrap_or(list)
}

fn json_skill(record: &Record, row: &Value, report: &mut Report) -> [i32; 14] {
    let place = &record.place;
    #[rustfmt::skip]
    const KEYS: [&str; 10] = [
        "id", "price", "level_requirement", "class_requirement", "str_requirement", "int_requirement",
        "wis_requirement", "agi_requirement", "con_requirement", "cha_requirement",
    ];
    let [spell, price, level, class, stats @ ..] = record.numbers(row, KEYS, report);
    let needs = json_four(row, "skill_requirements", place, report).iter();
    let needs: [i32; 4] = padded(needs.filter_map(|need| {
        let spell = need.as_u64().and_then(|spell| spell.try_into().ok());
        if spell.is_none() {
            report.warn(
                place,
                format!("skill_requirements has {need}, which is no spell's id; it is left out"),
            );
        }
        spell
    }));
    padded([spell, price, level, class].into_iter().chain(needs).chain(stats))
}

pub(super) fn from_pub(
    cursor: &mut Cursor<'_>,
    dialect: Dialect,
    place: &Place,
    service: Service,
) -> Option<Found> {
    let (keyed, level, price) = match dialect {
        Dialect::Epf => (Keyed::InDoubt, 2, 3),
        Dialect::Classic => (Keyed::ByBehavior, 1, 4),
    };
    let (key, name) = (cursor.number(2)?, cursor.text()?);
    let [patrons @ .., rows] = cursor.numbers([level, level, 1, 2])?;
    let mut found = Found { key, keyed, name, patrons, place: place.clone(), ..Found::default() };
    if service == Service::Shop {
        let crafts = cursor.number(1)?;
        found.trades = pub_rows(cursor, rows, [2, 3, 3, 1], place)?;
        found.crafts = pub_rows(cursor, crafts, [2, 2, 1, 2, 1, 2, 1, 2, 1], place)?;
    } else {
        let widths = [2, level, 1, price, 2, 2, 2, 2, 2, 2, 2, 2, 2, 2];
        found.skills = pub_rows(cursor, rows, widths, place)?;
        for (_, [_, a, b, c, ..]) in &mut found.skills {
            // A pub has the price after the level and the class.
            (*a, *b, *c) = (*c, *a, *b);
        }
    }
    Some(found)
}

fn pub_rows<const N: usize>(
    cursor: &mut Cursor<'_>,
    count: i32,
    widths: [i32; N],
    place: &Place,
) -> Option<Vec<(Place, [i32; N])>> {
    (0..count).map(|_| Some((place.clone(), cursor.numbers(widths)?))).collect()
}
