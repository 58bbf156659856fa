//! The terms of a drop, which are its conditions and its bad-luck protection. Each has a column
//! that is named as its key is.

use std::collections::BTreeMap;

use serde_json::Value;

use super::cells::{whole_number, with_plain_spaces};
use super::read::Row;

pub(super) const KEYS: [&str; 7] =
    ["sure_by", "quest", "quest_state", "min_level", "max_level", "class", "event"];

/// The values of some of the [`KEYS`]. Null stands for an empty cell.
pub(super) type Terms = BTreeMap<&'static str, Value>;

pub(super) fn written(row: &Value) -> Terms {
    KEYS.into_iter().filter_map(|key| Some((key, row.get(key)?.clone()))).collect()
}

/// Reads the terms that a sheet has columns for.
pub(super) fn read(row: &Row) -> Result<Terms, String> {
    let term = |key, cell| match key {
        "sure_by" | "min_level" | "max_level" => Ok((key, row.number(key)?.into())),
        _ => Ok((key, names_in(key, cell))),
    };
    KEYS.into_iter().filter_map(|key| Some(term(key, row.cell(key)?))).collect()
}

/// Reads a name or an id, or a list of them where the key takes one.
fn names_in(key: &str, cell: &str) -> Value {
    let (takes_list, takes_id) =
        (matches!(key, "quest_state" | "class"), matches!(key, "quest" | "class"));
    let cell = with_plain_spaces(cell);
    let parts = cell.split(|mark| takes_list && matches!(mark, ',' | ';' | '\n')).map(str::trim);
    let names = parts.filter(|name| !name.is_empty()).map(|name| {
        whole_number(name, false).ok().filter(|_| takes_id).map_or(name.into(), Value::from)
    });
    match &Vec::from_iter(names)[..] {
        [] => Value::Null,
        [one] => one.clone(),
        several => several.into(),
    }
}

pub(super) fn cell(value: Option<&Value>) -> String {
    match value {
        None | Some(Value::Null) => String::new(),
        Some(Value::String(name)) => name.clone(),
        Some(Value::Array(list)) => Vec::from_iter(list.iter().map(Some).map(cell)).join(", "),
        Some(number) => number.to_string(),
    }
}

/// Whether a key's cell would read the same for both, apart from letter case.
pub(super) fn agree_on(key: &str, one: &Terms, other: &Terms) -> bool {
    let [one, other] = [one, other].map(|terms| terms.get(key));
    let plain = |value| names_in(key, &cell(value).to_lowercase());
    one == other || plain(one) == plain(other)
}
