//! Updates TOML to match JSON values. Comments and the parts that already match are left as they
//! are.

use serde_json::Value as Json;
use toml_edit::{Array, InlineTable, Item, RawString, Table, TableLike, Value};

use super::Fields;
use super::rows::{gaps, rewrite_lines, rewrite_tables};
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

pub(super) fn json_of_table(table: &dyn TableLike) -> Json {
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
            remove(table, key, is_inline);
            table.insert(key, Item::Value(value));
        }
    }
}

/// Returns the lines of `text` that hold only a comment, each preceded by a line break.
pub(super) fn comment_lines(text: &str) -> String {
    let comments = text.lines().filter(|line| line.trim_start().starts_with('#'));
    comments.map(|line| format!("\n{line}")).collect()
}

/// Returns the comments above a key, on its line, between its rows and in its tables.
fn comments_of(table: &dyn TableLike, key: &str) -> String {
    let of_table = |table: &Table| {
        let (above, beside) = (text(table.decor().prefix()), text(table.decor().suffix()));
        let within = String::from_iter(table.iter().map(|(key, _)| comments_of(table, key)));
        comment_lines(&above) + &comment_lines(beside.trim()) + &within
    };
    let own = match table.get(key) {
        Some(Item::Value(value)) => {
            let within = value.as_array().map(gaps).unwrap_or_default();
            let within = String::from_iter(within.into_iter().map(|(_, lines)| lines));
            comment_lines(&within) + &comment_lines(text(value.decor().suffix()).trim())
        }
        Some(Item::Table(table)) => of_table(table),
        Some(Item::ArrayOfTables(tables)) => tables.iter().map(of_table).collect(),
        _ => String::new(),
    };
    comment_lines(&text(table.key(key).and_then(|key| key.leaf_decor().prefix()))) + &own
}

/// Puts comments below the last line of a table's first `count` keys. Returns whether there is one.
pub(super) fn comment_after(table: &mut dyn TableLike, count: usize, comments: &str) -> bool {
    Vec::from_iter(table.iter_mut().take(count)).into_iter().rev().any(|(_, item)| match item {
        Item::Value(value) => {
            let suffix = text(value.decor().suffix()) + comments;
            value.decor_mut().set_suffix(suffix);
            true
        }
        Item::Table(table) => table.is_dotted() && comment_after(table, usize::MAX, comments),
        _ => false,
    })
}

/// Puts comments above a table's first line. Returns whether there is one.
fn comment_before(table: &mut dyn TableLike, comments: &str) -> bool {
    table.iter_mut().any(|(mut key, item)| match item {
        Item::Value(_) => {
            let own = text(key.leaf_decor().prefix());
            key.leaf_decor_mut()
                .set_prefix(format!("{}\n{own}", comments.trim_start_matches('\n')));
            true
        }
        Item::Table(table) => table.is_dotted() && comment_before(table, comments),
        _ => false,
    })
}

/// Removes a key. Its comments stay where it was.
pub(super) fn remove(table: &mut dyn TableLike, key: &str, is_inline: bool) {
    let comments = comments_of(table, key);
    let place = table.iter().position(|(other, _)| other == key).unwrap_or(0);
    table.remove(key);
    if !is_inline && !comments.is_empty() && !comment_after(table, place, &comments) {
        comment_before(table, &comments);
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
