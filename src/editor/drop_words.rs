//! Describes a drop row as it is written, for the list of changes.

use serde_json::Value;

/// The keys that limit or protect a drop, each with the words that come before its value.
const TERMS: [(&str, &str); 7] = [
    ("quest", "quest"),
    ("quest_state", "in state"),
    ("min_level", "from level"),
    ("max_level", "up to level"),
    ("class", "class"),
    ("event", "during"),
    ("sure_by", "sure by kill"),
];

/// Returns words such as "5-20 Gold at 60% (from level 5)", or `None` for a value that is no drop.
pub(super) fn drop_in_words(row: &Value) -> Option<String> {
    let item = row.get("item")?;
    let item = item.as_str().map_or(format!("item {item}"), String::from);
    let amount = row.get("amount").map(|amount| match (amount.get(0), amount.get(1)) {
        (Some(min), Some(max)) => format!("{min}-{max} "),
        _ => format!("{amount} "),
    });
    let chance = row.get("chance").and_then(Value::as_str).map(String::from);
    let odds = chance.or(row.get("rate").map(|rate| format!("rate {rate}")))?;
    let terms = terms_in_words(row);
    let terms = if terms.is_empty() { terms } else { format!(" ({terms})") };
    Some(format!("{}{item} at {odds}{terms}", amount.unwrap_or_default()))
}

pub(super) fn terms_in_words(row: &Value) -> String {
    let term = |(key, words): &(&str, &str)| Some(format!("{words} {}", plain(row.get(key)?)));
    Vec::from_iter(TERMS.iter().filter_map(term)).join(", ")
}

fn plain(value: &Value) -> String {
    match value {
        Value::String(name) => name.clone(),
        Value::Array(list) => Vec::from_iter(list.iter().map(plain)).join(" or "),
        number => number.to_string(),
    }
}
