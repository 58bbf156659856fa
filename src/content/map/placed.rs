//! Reads the chests and signs of a `[[map]]` entry.

use std::collections::BTreeMap;

use eolib::data::encode_string;
use eolib::protocol::Coords;
use eolib::protocol::map::MapItem;

use super::fixtures::Sign;
use crate::content::document::Table;
use crate::content::names::Names;
use crate::content::report::{Located, Place, Report};
use crate::protocol::geometry::pair;
use crate::protocol::{self, MAX_CHAR, MAX_SHORT, MAX_THREE, text};

const SIGN_CHARS: usize = 1000;

/// Entries by `(x, y)`, each with the place where it is written.
pub(super) type Placed<T> = BTreeMap<(i32, i32), (Place, T)>;

pub(super) fn read_tile(table: &mut Table<'_>, report: &mut Report) -> Option<Coords> {
    table.require(report, "at")?.tile(report, "[x, y]")
}

/// Reads the entries under `key`, each of which needs a tile of its own.
pub(super) fn read_placed<T>(
    map: &mut Table<'_>,
    key: &'static str,
    report: &mut Report,
    mut read: impl FnMut(&mut Table<'_>, Coords, &mut Report) -> Option<T>,
) -> Placed<T> {
    let mut placed = Placed::new();
    for mut table in map.tables(report, key) {
        let (place, tile) = (table.node.place(), read_tile(&mut table, report));
        let thing = read(&mut table, tile.unwrap_or_default(), report);
        table.finish(report);
        let Some(((x, y), thing)) = tile.map(pair).zip(thing) else { continue };
        if placed.insert((x, y), (place.clone(), thing)).is_some() {
            let what = key.trim_end_matches('s');
            report.error(place, format!("there is already a {what} at ({x}, {y})"));
        }
    }
    placed
}

/// Takes out the entries that lie beyond the last tile, with an error for each.
pub(super) fn keep_on_grid<T>(
    placed: &mut Placed<T>,
    what: &str,
    last: Coords,
    report: &mut Report,
) {
    for ((x, y), (place, _)) in placed.extract_if(.., |(x, y), _| *x > last.x || *y > last.y) {
        report
            .error(place, format!("the {what} at ({x}, {y}) is off the grid; tiles count from 0"));
    }
}

pub(super) fn read_chest(
    table: &mut Table<'_>,
    coords: Coords,
    items: &Names,
    report: &mut Report,
) -> Vec<MapItem> {
    let key = table.integer(report, "key", 1..=MAX_SHORT).unwrap_or(0);
    let mut rows = Vec::new();
    for (mut refill, position) in table.tables(report, "refills").into_iter().zip(0..) {
        let item = refill.require(report, "item");
        let item = item.and_then(|node| items.find_or_warn(node, "nothing refills", report));
        let amount = refill.integer(report, "amount", 1..=MAX_THREE).unwrap_or(1);
        let minutes = refill.require(report, "minutes");
        let minutes = minutes.and_then(|node| node.integer(report, 0..=MAX_SHORT));
        let chest_slot = refill.integer(report, "slot", 0..=MAX_CHAR).unwrap_or(position);
        refill.finish(report);
        if let Some((item_id, spawn_time)) = item.zip(minutes) {
            rows.push(MapItem { coords, key, chest_slot, item_id, spawn_time, amount });
        }
    }
    // A map file stores a chest's key only in its item rows, so an empty chest needs a blank row.
    if rows.is_empty() && key > 0 {
        rows.push(MapItem { coords, key, ..MapItem::default() });
    }
    rows
}

pub(super) fn read_sign(table: &mut Table<'_>, report: &mut Report) -> Option<Sign> {
    let parts =
        [(table.get("title"), MAX_CHAR as usize), (table.require(report, "text"), SIGN_CHARS)];
    let [title, text] =
        parts.map(|(node, most_chars)| match node?.game_text(report, most_chars)? {
            words if words.contains('~') => node?
                .fail(report, "a map file's scrambling cannot carry '~'; use another character"),
            words => Some(words),
        });
    Some(Sign { title: title.unwrap_or_default(), text: text? })
}

/// Writes the signs, the last section of a map file. eolib would count their lengths in UTF-8.
pub(super) fn encode_signs(signs: &Placed<Sign>) -> Vec<u8> {
    let mut bytes = Vec::from(protocol::encode::<1>(protocol::count(signs.len())));
    for (&(x, y), (_, sign)) in signs {
        let title = text::to_bytes(&sign.title);
        let mut words = [&title[..], &text::to_bytes(&sign.text)].concat();
        encode_string(&mut words);
        bytes.extend([x, y].map(protocol::encode::<1>).concat());
        bytes.extend(protocol::encode::<2>(protocol::count(words.len() + 1)));
        bytes.extend(words);
        bytes.extend(protocol::encode::<1>(protocol::count(title.len())));
    }
    bytes
}
