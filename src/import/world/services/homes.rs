//! Shops and trainers as each of their homes spells them.

use std::collections::BTreeMap;

use serde_json::Value;

use super::{Found, Keyed, Service};
use crate::content::report::{Place, Report};
use crate::import::world::ini::{Entry, Ini};
use crate::import::world::json::{self, Record};
use crate::import::world::server_pubs::{Cursor, Dialect};
use crate::protocol::text;

pub(super) fn from_ini(
    ini: &Ini,
    service: Service,
    max_buy: i32,
    report: &mut Report,
) -> Vec<Found> {
    let version = ini.number("Version", report).unwrap_or(1.0);
    let keyed = if version < 2.0 { Keyed::ByNpc } else { Keyed::ByBehavior };
    let mut tables = BTreeMap::new();
    for (name, entry) in ini.entries.iter().filter(|(name, _)| *name != "Version") {
        let parts = name.split_once('.').and_then(|(id, field)| {
            Some((id.parse::<i32>().ok().filter(|key| key.to_string() == id)?, field))
        });
        let (key, field) = match (service, parts) {
            (Service::Shop, Some(parts @ (_, "name" | "trade" | "craft")))
            | (Service::Trainer, Some(parts @ (_, "name" | "learn"))) => parts,
            _ => {
                report.warn(entry.place.clone(), format!("the key {name:?} is not imported"));
                continue;
            }
        };
        let place = entry.place.clone();
        let table = tables.entry(key).or_insert(Found { key, keyed, place, ..Found::default() });
        match field {
            "trade" => {
                let rows = ini_rows(name, entry, report).into_iter();
                table.trades =
                    rows.map(|(at, [item, buy, sell])| (at, [item, buy, sell, max_buy])).collect();
            }
            "craft" => table.crafts = ini_rows(name, entry, report),
            "learn" => table.skills = ini_rows(name, entry, report),
            _ => (table.name, table.place) = (entry.value.clone(), entry.place.clone()),
        }
    }
    tables.into_values().collect()
}

fn ini_rows<const N: usize>(
    name: &str,
    entry: &Entry,
    report: &mut Report,
) -> Vec<(Place, [i32; N])> {
    let numbers = entry.numbers(report);
    let (rows, spare) = numbers.as_chunks::<N>();
    if spare.is_empty() {
        return rows.iter().map(|row| (entry.place.clone(), row.map(|it| it as i32))).collect();
    }
    if !entry.value.is_empty() {
        report.warn(
            entry.place.clone(),
            format!("{name} has {} numbers, not whole rows of {N}; they are skipped, as EOSERV skips them", numbers.len()),
        );
    }
    Vec::new()
}

/// Ranges are left to the mending, which all homes share.
fn json_row<const N: usize>(
    value: &Value,
    keys: [&str; N],
    place: &Place,
    report: &mut Report,
) -> [i32; N] {
    padded(json::numbers(value, &keys.map(|key| (key, i32::MAX)), place, report))
}

fn padded<const N: usize>(numbers: impl IntoIterator<Item = i32>) -> [i32; N] {
    let mut numbers = numbers.into_iter();
    std::array::from_fn(|_| numbers.next().unwrap_or(0))
}

pub(super) fn from_json(record: &Record, service: Service, report: &mut Report) -> Found {
    let Record { place, value } = record;
    let head = ["behavior_id", "min_level", "max_level", "class_requirement"];
    let [key, patrons @ ..] = json_row(value, head, place, report);
    let lists: &[&str] =
        if service == Service::Trainer { &["skills"] } else { &["trades", "crafts"] };
    let is_there = |key: &&str| {
        value.get(key).is_some_and(|it| if *key == "name" { it.is_string() } else { it.is_array() })
    };
    for key in lists.iter().copied().chain(["name"]).filter(|key| !is_there(key)) {
        report.warn(
            place.clone(),
            format!("{key} is missing or of the wrong kind, and so read as empty"),
        );
    }
    let name = value.get("name").and_then(Value::as_str).unwrap_or_default().into();
    let mut found = Found { key, name, patrons, place: place.clone(), ..Found::default() };
    if service == Service::Trainer {
        let skills = record.list("skills").iter();
        found.skills = skills.map(|row| (place.clone(), json_skill(row, place, report))).collect();
        return found;
    }
    for row in record.list("trades") {
        let keys = ["item_id", "buy_price", "sell_price", "max_amount"];
        found.trades.push((place.clone(), json_row(row, keys, place, report)));
    }
    for row in record.list("crafts") {
        let item = json_row(row, ["itemId"], place, report);
        let parts = json_four(row, "ingredients", place, report).iter();
        let parts = parts.flat_map(|part| json_row(part, ["item_id", "amount"], place, report));
        found.crafts.push((place.clone(), padded(item.into_iter().chain(parts))));
    }
    found
}

fn json_four<'a>(row: &'a Value, key: &str, place: &Place, report: &mut Report) -> &'a [Value] {
    let list = json::list(row, key);
    if list.len() > 4 {
        report
            .warn(place.clone(), format!("{key} has {} entries; the first 4 are read", list.len()));
    }
    list.get(..4).unwrap_or(list)
}

fn json_skill(row: &Value, place: &Place, report: &mut Report) -> [i32; 14] {
    #[rustfmt::skip]
    const KEYS: [&str; 10] = [
        "id", "price", "level_requirement", "class_requirement", "str_requirement", "int_requirement",
        "wis_requirement", "agi_requirement", "con_requirement", "cha_requirement",
    ];
    let [spell, price, level, class, stats @ ..] = json_row(row, KEYS, place, report);
    let needs = json_four(row, "skill_requirements", place, report).iter();
    let needs: [i32; 4] = padded(needs.filter_map(|need| {
        let spell = need.as_u64().and_then(|spell| spell.try_into().ok());
        if spell.is_none() {
            report.warn(
                place.clone(),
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
    let [key, name_bytes] = cursor.numbers([2, 1])?;
    let name = text::from_bytes(cursor.bytes(name_bytes)?);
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
