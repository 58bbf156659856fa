//! Updates TOML to match JSON values. Comments and the parts that already match are left as they
//! are.

use std::collections::BTreeMap;

use serde_json::Value as Json;
use toml_edit::{
    Array, ArrayOfTables, Decor, InlineTable, Item, RawString, Table, TableLike, Value,
};

use super::Fields;
use super::merge::align;
use crate::content::document::quoted;

/// New keys are written in this order, and then by name.
const FIRST_KEYS: [&str; 18] = [
    "id", "name", "map", "npc", "npcs", "at", "below", "spell", "item", "amount", "chance", "rate",
    "from", "until", "graphic", "type", "brain", "range",
];

/// The lists that are written with one row per line.
const LONG_LISTS: [&str; 9] = [
    "drops",
    "extra_drops",
    "talk",
    "abilities",
    "extra_abilities",
    "phases",
    "trades",
    "crafts",
    "skills",
];

fn in_order(fields: &Fields) -> Vec<(&String, &Json)> {
    let mut pairs = Vec::from_iter(fields);
    let rank = |key: &str| FIRST_KEYS.iter().position(|first| *first == key);
    pairs.sort_by_key(|(key, _)| {
        (LONG_LISTS.contains(&key.as_str()), rank(key).unwrap_or(usize::MAX))
    });
    pairs
}

/// Converts JSON to a TOML value on one line. Returns `None` for a null, which TOML does not have.
pub(super) fn inline(json: &Json) -> Option<Value> {
    Some(match json {
        Json::Null => return None,
        Json::Bool(flag) => (*flag).into(),
        Json::Number(number) => {
            number.as_i64().map(Value::from).or(number.as_f64().map(Value::from))?
        }
        Json::String(text) => quoted(text).parse().ok()?,
        Json::Array(list) => Array::from_iter(list.iter().filter_map(inline)).into(),
        Json::Object(fields) => {
            let pairs = in_order(fields).into_iter();
            InlineTable::from_iter(pairs.filter_map(|(key, json)| Some((key, inline(json)?))))
                .into()
        }
    })
}

pub(super) fn json_of_value(value: &Value) -> Json {
    match value {
        Value::String(text) => text.value().as_str().into(),
        Value::Integer(number) => (*number.value()).into(),
        Value::Float(number) => (*number.value()).into(),
        Value::Boolean(flag) => (*flag.value()).into(),
        Value::Datetime(moment) => moment.value().to_string().into(),
        Value::Array(list) => list.iter().map(json_of_value).collect(),
        Value::InlineTable(table) => json_of_table(table),
    }
}

fn json_of_table(table: &dyn TableLike) -> Json {
    let json =
        |item: &Item| item.clone().into_value().map_or(Json::Null, |value| json_of_value(&value));
    table.iter().map(|(key, item)| (key, json(item))).collect()
}

pub(super) fn text(raw: Option<&RawString>) -> String {
    raw.and_then(RawString::as_str).unwrap_or_default().into()
}

/// Gives a table these keys and no others.
pub(super) fn rewrite(table: &mut dyn TableLike, fields: &Fields, is_inline: bool) {
    let mut changed = Fields::from_iter(table.iter().map(|(key, _)| (key.into(), Json::Null)));
    changed.extend(fields.clone());
    amend(table, &changed, is_inline);
}

/// Sets keys of a table, and removes those that are null.
pub(super) fn amend(table: &mut dyn TableLike, changed: &Fields, is_inline: bool) {
    let is_reshaped = changed.iter().any(|(key, json)| json.is_null() == table.contains_key(key));
    let (gone, kept): (Vec<_>, Vec<_>) =
        in_order(changed).into_iter().partition(|it| it.1.is_null());
    gone.into_iter().for_each(|(key, _)| remove(table, key, is_inline));
    kept.into_iter().for_each(|(key, json)| set(table, key, json, is_inline));
    if is_inline && is_reshaped && !has_comment(table) {
        table.fmt();
    }
}

fn has_comment(table: &dyn TableLike) -> bool {
    let mut keys = table.iter().filter_map(|(key, _)| table.key(key));
    keys.any(|key| text(key.leaf_decor().prefix()).contains('\n'))
}

pub(super) fn set(table: &mut dyn TableLike, key: &str, json: &Json, is_inline: bool) {
    match (table.get_mut(key), json) {
        (Some(Item::Table(table)), Json::Object(fields)) => rewrite(table, fields, false),
        (Some(Item::ArrayOfTables(tables)), Json::Array(rows))
            if !rows.is_empty() && rows.iter().all(Json::is_object) =>
        {
            rewrite_tables(tables, rows)
        }
        (Some(Item::Value(value)), _) => rewrite_value(value, json),
        _ => {
            let Some(mut value) = inline(json) else { return };
            let is_long = LONG_LISTS.contains(&key) && !is_inline;
            if let Some(list) = value.as_array_mut().filter(|list| is_long && !list.is_empty()) {
                list.iter_mut().for_each(|row| row.decor_mut().set_prefix("\n  "));
                list.set_trailing_comma(true);
                list.set_trailing("\n");
            }
            table.remove(key);
            table.insert(key, Item::Value(value));
        }
    }
}

/// Returns the lines of `text` that hold only a comment, each preceded by a line break.
fn comment_lines(text: &str) -> String {
    let comments = text.lines().filter(|line| line.trim_start().starts_with('#'));
    comments.map(|line| format!("\n{line}")).collect()
}

/// Removes a key. The comments above it, on its line and between its rows stay where it was.
pub(super) fn remove(table: &mut dyn TableLike, key: &str, is_inline: bool) {
    let above = text(table.key(key).and_then(|key| key.leaf_decor().prefix()));
    let value = table.get(key).and_then(Item::as_value);
    let within = value.and_then(Value::as_array).map(gaps).unwrap_or_default();
    let within = String::from_iter(within.into_iter().map(|(_, lines)| lines));
    let beside = text(value.and_then(|value| value.decor().suffix()));
    let comments = [&above, &within, beside.trim()].map(comment_lines).concat();
    let place = table.iter().position(|(other, _)| other == key).unwrap_or(0);
    table.remove(key);
    if is_inline || comments.is_empty() {
        return;
    }
    match table.iter_mut().nth(place.saturating_sub(1)) {
        Some((_, Item::Value(before))) if place > 0 => {
            let suffix = text(before.decor().suffix()) + &comments;
            before.decor_mut().set_suffix(suffix);
        }
        Some((mut after, _)) => {
            let (comments, own) = (comments.trim_start_matches('\n'), after.leaf_decor().prefix());
            let prefix = format!("{comments}\n{}", text(own));
            after.leaf_decor_mut().set_prefix(prefix);
        }
        None => {}
    }
}

pub(super) fn rewrite_value(value: &mut Value, json: &Json) {
    match (value, json) {
        (value, _) if json_of_value(value) == *json => {}
        (Value::InlineTable(table), Json::Object(fields)) => rewrite(table, fields, true),
        (Value::Array(list), Json::Array(rows)) if list.to_string().trim().contains('\n') => {
            rewrite_lines(list, rows)
        }
        (Value::Array(list), Json::Array(rows))
            if list.len() == rows.len() && !rows.contains(&Json::Null) =>
        {
            list.iter_mut().zip(rows).for_each(|(value, row)| rewrite_value(value, row))
        }
        (value, _) => {
            if let Some(mut new) = inline(json) {
                *new.decor_mut() = value.decor().clone();
                *value = new;
            }
        }
    }
}

/// Returns the whitespace and comments before each row and before the closing bracket. Each gap is
/// split into the end of the previous line and the rest.
fn gaps(list: &Array) -> Vec<(String, String)> {
    let suffixes =
        [String::new()].into_iter().chain(list.iter().map(|row| text(row.decor().suffix())));
    let prefixes =
        list.iter().map(|row| text(row.decor().prefix())).chain([text(Some(list.trailing()))]);
    let gaps = suffixes.zip(prefixes).map(|(suffix, prefix)| {
        let mut line_end = suffix + &prefix;
        let rest = line_end.split_off(line_end.find('\n').unwrap_or(0));
        (line_end, rest)
    });
    gaps.collect()
}

/// Rewrites a list of several lines. A comment above a row or at the end of its line moves with the
/// row.
///
/// Comments above a removed row stay, since they may be headings or rows that are commented out. A
/// blank line parts them from the next row. A row with comments that gives way to another item's is
/// commented out, so that they are neither lost nor beside the wrong item.
fn rewrite_lines(list: &mut Array, rows: &[Json]) {
    let origins = align(&Vec::from_iter(list.iter().map(json_of_value)), rows);
    let (mut gaps, mut orphans) = (gaps(list), String::new());
    let line_ends = Vec::from_iter(gaps.iter().skip(1).map(|(end, _)| end.trim().to_owned()));
    let indent =
        gaps.first().and_then(|(_, above)| above.rsplit_once('\n')).filter(|_| !list.is_empty());
    let new_line = format!("\n{}", indent.map_or("  ", |(_, indent)| indent));
    let mut replaced = BTreeMap::new();
    for (place, (_, above)) in gaps.iter_mut().enumerate() {
        let Some(row) = list.get(place).filter(|_| !origins.contains(&Some(place))) else {
            if above.contains('\n') && !orphans.is_empty() {
                let gap = if place < list.len() && !above.starts_with("\n\n") { "\n" } else { "" };
                above.insert_str(0, &(std::mem::take(&mut orphans) + gap));
            }
            continue;
        };
        let (comments, beside) =
            (comment_lines(above), line_ends.get(place).map_or("", String::as_str));
        if origins.get(place) == Some(&None) && (!comments.is_empty() || !beside.is_empty()) {
            let row = format!("{}, {beside}", row.clone().decorated("", ""));
            let lines = row.trim_end().lines().map(|line| format!("{new_line}# {line}"));
            replaced.insert(place, comments + &String::from_iter(lines) + &new_line);
        } else {
            orphans += &comments;
        }
    }
    let gap = |place: usize| {
        gaps.get(place).map_or(("", ""), |(end, rest)| (end.as_str(), rest.as_str()))
    };

    let (mut rebuilt, mut line_end) = (Array::new(), gap(0).0);
    for (place, (row, origin)) in rows.iter().zip(origins).enumerate() {
        let kept = origin.and_then(|place| list.get(place).cloned());
        let Some(mut value) = kept.or_else(|| inline(row)) else { continue };
        rewrite_value(&mut value, row);
        let above = origin.map(|place| gap(place).1).filter(|above| above.contains('\n'));
        let above = above.or(replaced.get(&place).map(String::as_str));
        *value.decor_mut() = Decor::new(format!("{line_end}{}", above.unwrap_or(&new_line)), "");
        line_end = origin.map_or("", |place| gap(place + 1).0);
        rebuilt.push_formatted(value);
    }
    let below = Some(gap(list.len()).1).filter(|below| below.contains('\n'));
    rebuilt.set_trailing(format!("{line_end}{orphans}{}", below.unwrap_or("\n")));
    rebuilt.set_trailing_comma(!rebuilt.is_empty());
    *rebuilt.decor_mut() = list.decor().clone();
    *list = rebuilt;
}

/// Rewrites a list that is written as `[[npc.phases]]`.
fn rewrite_tables(tables: &mut ArrayOfTables, rows: &[Json]) {
    let old = Vec::from_iter(tables.iter().map(|table| json_of_table(table)));
    let origins = align(&old, rows);
    let is_in_order = origins.iter().flatten().is_sorted();
    let mut rebuilt = ArrayOfTables::new();
    for (fields, origin) in rows.iter().filter_map(Json::as_object).zip(origins) {
        let mut table =
            origin.and_then(|place| tables.get(place).cloned()).unwrap_or_else(Table::new);
        rewrite(&mut table, fields, false);
        if !is_in_order {
            table.set_position(None);
        }
        rebuilt.push(table);
    }
    *tables = rebuilt;
}
