//! Joins two edits of one entry, key by key and row by row.

use std::collections::BTreeSet;

use serde_json::Value;

use super::Fields;
use crate::content::world::is_same_name;

/// These keys list ids. In any other list, numbers belong together, as in `[x, y]`.
const LISTS_OF_IDS: [&str; 6] = ["maps", "npcs", "allies", "children", "needs", "class"];

/// Matching rows takes time by the square of their number, so a longer list is not merged.
const MAX_ROWS: usize = 2000;

/// Both sides have changed the same thing in different ways.
pub(super) struct Clash;

/// Applies the edit from `base` to `mine` on top of `theirs`. Returns the result, and the keys
/// that clash, which keep their values from `mine`.
pub(crate) fn merge(base: &Fields, mine: &Fields, theirs: &Fields) -> (Fields, Vec<String>) {
    let (mut merged, mut clashes) = (Fields::new(), Vec::new());
    for key in BTreeSet::from_iter(mine.keys().chain(theirs.keys())) {
        let value =
            merge_key(key, [base, mine, theirs].map(|it| it.get(key))).unwrap_or_else(|Clash| {
                clashes.push(key.clone());
                mine.get(key).cloned()
            });
        merged.extend(value.map(|value| (key.clone(), value)));
    }
    (merged, clashes)
}

fn merge_key(key: &str, sides: [Option<&Value>; 3]) -> Result<Option<Value>, Clash> {
    match sides {
        [base, mine, theirs] if mine == base || mine == theirs => Ok(theirs.cloned()),
        [base, mine, theirs] if theirs == base => Ok(mine.cloned()),
        [Some(Value::Object(base)), Some(Value::Object(mine)), Some(Value::Object(theirs))] => {
            let (merged, clashes) = merge(base, mine, theirs);
            clashes.is_empty().then_some(Some(merged.into())).ok_or(Clash)
        }
        _ => {
            let [base, mine, theirs] = sides.map(|side| rows_of(key, side));
            let rows = merge_rows(base?, mine?, theirs?)?;
            let is_removed = rows.is_empty() && sides.iter().skip(1).any(Option::is_none);
            Ok((!is_removed).then(|| rows.into()))
        }
    }
}

fn rows_of<'a>(key: &str, value: Option<&'a Value>) -> Result<&'a [Value], Clash> {
    let Some(value) = value else { return Ok(&[]) };
    let is_a_row = |it: &Value| it.is_object() || it.is_string() || LISTS_OF_IDS.contains(&key);
    value
        .as_array()
        .filter(|rows| rows.len() <= MAX_ROWS && rows.iter().all(is_a_row))
        .map(Vec::as_slice)
        .ok_or(Clash)
}

fn merge_rows(base: &[Value], mine: &[Value], theirs: &[Value]) -> Result<Vec<Value>, Clash> {
    let (my_origins, their_origins) = (align(base, mine), align(base, theirs));
    let is_in_order = |origins: &[Option<usize>]| origins.iter().flatten().is_sorted();
    match (is_in_order(&my_origins), is_in_order(&their_origins)) {
        (true, _) => {}
        // The side that has moved rows gives the order.
        (false, true) => return merge_rows(base, theirs, mine),
        (false, false) => return Err(Clash),
    }
    let row_from = |origins: &[Option<usize>], old| origins.iter().position(|it| *it == Some(old));
    // A removed row leaves a gap, after which new rows can still be placed.
    let mut rows =
        Vec::from_iter(their_origins.iter().copied().zip(theirs.iter().cloned().map(Some)));
    for (old, row) in base.iter().enumerate() {
        let my_row = row_from(&my_origins, old).and_then(|at| mine.get(at));
        let their_row = row_from(&their_origins, old).and_then(|at| rows.get_mut(at));
        let merged =
            merge_key("", [Some(row), my_row, their_row.as_ref().and_then(|it| it.1.as_ref())])?;
        their_row.into_iter().zip([merged]).for_each(|((_, row), merged)| *row = merged);
    }
    let added = theirs.iter().zip(&their_origins).filter(|(_, origin)| origin.is_none());
    let (added, mut next) = (Vec::from_iter(added.map(|(row, _)| row)), 0);
    for (row, origin) in mine.iter().zip(&my_origins) {
        if origin.is_some() {
            next = rows.iter().position(|(other, _)| other == origin).map_or(next, |at| at + 1);
        } else if !added.contains(&row) {
            if added.iter().any(|other| has_subject_of(row, other) && !mine.contains(other)) {
                return Err(Clash);
            }
            next += rows.iter().skip(next).take_while(|(origin, _)| origin.is_none()).count();
            rows.insert(next, (None, Some(row.clone())));
            next += 1;
        }
    }
    Ok(rows.into_iter().filter_map(|(_, row)| row).collect())
}

/// Returns the item or the spell that a row is about. With another, it is no longer the same row.
fn goods_of(row: &Value) -> Option<&Value> {
    row.get("item").or(row.get("spell"))
}

fn has_subject_of(row: &Value, other: &Value) -> bool {
    match [row, other].map(|row| goods_of(row).or(row.get("name")).or(row.get("below"))) {
        [Some(Value::String(a)), Some(Value::String(b))] => is_same_name(a, b),
        [a, b] => a.is_some() && a == b,
    }
}

/// Matches each new row to an old one: an equal row, or else the closest with the same subject, or
/// else the row that was at its position, unless that was about another item or spell.
pub(super) fn align(old: &[Value], new: &[Value]) -> Vec<Option<usize>> {
    let (mut origins, mut is_taken) = (vec![None; new.len()], vec![false; old.len()]);
    let mut pair = |to: usize, from: usize| match (origins.get_mut(to), is_taken.get_mut(from)) {
        (Some(origin @ None), Some(is_taken @ false)) => {
            (*origin, *is_taken) = (Some(from), true);
            true
        }
        _ => false,
    };
    let mut alike = Vec::new();
    for (to, row) in new.iter().enumerate() {
        if old.iter().enumerate().any(|(from, other)| other == row && pair(to, from)) {
            continue;
        }
        for (from, other) in old.iter().enumerate().filter(|(_, it)| has_subject_of(row, it)) {
            let keys = row.as_object().into_iter().flatten();
            alike.push((keys.filter(|(key, it)| other.get(key) != Some(it)).count(), to, from));
        }
    }
    alike.sort_unstable();
    for (_, to, from) in alike {
        pair(to, from);
    }
    for (place, (row, other)) in new.iter().zip(old).enumerate() {
        if goods_of(row).and(goods_of(other)).is_none() {
            pair(place, place);
        }
    }
    origins
}
