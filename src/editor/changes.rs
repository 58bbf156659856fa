//! What differs between two versions of a world, in an admin's words.

use std::collections::BTreeSet;

use serde_json::Value;

use super::Fields;
use super::rewrite::inline;
use crate::content::World;
use crate::content::files::has_extension;

/// A value is cut at this many characters.
const SHOWN_CHARS: usize = 120;

/// Returns the names of the files that differ, or that only one of the two worlds has.
pub(crate) fn changed_files<'a>(old: &'a World, new: &'a World) -> Vec<&'a str> {
    let (old, new) = (old.source(), new.source());
    let names: BTreeSet<&String> = old.keys().chain(new.keys()).collect();
    names.into_iter().filter(|name| old.get(*name) != new.get(*name)).map(String::as_str).collect()
}

/// Returns a line for each key that changed. No line holds a control character.
pub(crate) fn changes(old: &World, new: &World) -> Vec<String> {
    let (before, after) = (old.entries(), new.entries());
    let mut lines = compare(&before.loose, &after.loose);
    for key in BTreeSet::from_iter(before.by_key.keys().chain(after.by_key.keys())) {
        match (before.by_key.get(key), after.by_key.get(key)) {
            (Some(was), Some(is)) if was.fields == is.fields => {}
            (Some(was), Some(is)) => {
                let changed = compare(&was.fields, &is.fields).into_iter();
                lines.extend(changed.map(|line| format!("{}: {line}", is.title(key))));
            }
            (_, Some(is)) => {
                let lists_keys = ["npc", "shop", "trainer"].contains(&key.list());
                let mut shown = is.fields.clone();
                shown.retain(|field, _| lists_keys && !["id", "name"].contains(&field.as_str()));
                let keys = compare(&Fields::new(), &shown);
                lines.push(format!("{} is new", is.title(key)));
                lines.extend(keys.iter().map(|line| format!("{}: {line}", is.title(key))));
            }
            (was, None) => lines.extend(was.map(|was| format!("{} is gone", was.title(key)))),
        }
    }
    let (texts, others): (Vec<_>, Vec<_>) =
        changed_files(old, new).into_iter().partition(|name| has_extension(name, "toml"));
    lines.extend(others.into_iter().map(|name| {
        match (old.source().contains_key(name), new.source().contains_key(name)) {
            (false, _) => format!("{name} is new"),
            (_, false) => format!("{name} is gone"),
            _ => format!("{name} changed"),
        }
    }));
    if lines.is_empty() {
        lines.extend(texts.iter().map(|name| format!("{name}: comments or layout changed")));
    }
    lines.iter().map(|line| line.replace(char::is_control, " ")).collect()
}

fn compare(old: &Fields, new: &Fields) -> Vec<String> {
    let mut lines = Vec::new();
    let is_pair = |list: &[Value]| list.iter().any(Value::is_number);
    for key in BTreeSet::from_iter(old.keys().chain(new.keys())) {
        let (was, is) = (old.get(key), new.get(key));
        let [before, after] =
            [was, is].map(|value| value.map_or(Some(&[][..]), |value| Some(value.as_array()?)));
        match before.zip(after) {
            _ if was == is => {}
            Some((before, after)) if !is_pair(before) && !is_pair(after) && before != after => {
                lines.extend(compare_lists(key, before, after))
            }
            _ if key == "grid" => lines.push("grid changed".into()),
            _ => lines.push(format!("{key} {} -> {}", shown(was), shown(is))),
        }
    }
    lines
}

fn compare_lists(key: &str, old: &[Value], new: &[Value]) -> Vec<String> {
    let (mut gone, mut added) = (Vec::from_iter(old), Vec::new());
    for value in new {
        match gone.iter().position(|other| *other == value) {
            Some(position) => drop(gone.remove(position)),
            None => added.push(value),
        }
    }
    let mut lines = Vec::new();
    for value in added {
        let subject = subject_of(value);
        let before =
            gone.iter().position(|other| subject.is_some() && subject_of(other) == subject);
        match (before.map(|position| gone.remove(position)), value) {
            // List only the changed keys, since a whole row could be truncated before the part that
            // changed.
            (Some(Value::Object(was)), Value::Object(is)) if drop_in_words(value).is_none() => {
                let changed = compare(was, is).into_iter();
                lines.extend(changed.map(|line| format!("{key} {}: {line}", shown(subject))));
            }
            (Some(before), _) => {
                lines.push(format!("{key} {} -> {}", shown(Some(before)), shown(Some(value))))
            }
            (None, _) => lines.push(format!("{key} + {}", shown(Some(value)))),
        }
    }
    lines.extend(gone.into_iter().map(|value| format!("{key} - {}", shown(Some(value)))));
    if lines.is_empty() { vec![format!("{key} reordered")] } else { lines }
}

/// Returns the value that identifies a row across an edit: its item, spell or tile.
fn subject_of(row: &Value) -> Option<&Value> {
    row.get("item").or(row.get("spell")).or(row.get("at").filter(|_| row.get("npc").is_none()))
}

/// Describes a row of drops, such as "5-20 Gold at 60%". Returns `None` for any other value.
fn drop_in_words(row: &Value) -> Option<String> {
    let item = row.get("item")?;
    let item = item.as_str().map_or(format!("item {item}"), String::from);
    let amount = row.get("amount").map(|amount| match (amount.get(0), amount.get(1)) {
        (Some(min), Some(max)) => format!("{min}-{max} "),
        _ => format!("{amount} "),
    });
    let chance = row.get("chance").and_then(Value::as_str).map(String::from);
    let odds = chance.or(row.get("rate").map(|rate| format!("rate {rate}")))?;
    Some(format!("{}{item} at {odds}", amount.unwrap_or_default()))
}

fn shown(value: Option<&Value>) -> String {
    let toml = || value.and_then(inline).map_or("unset".into(), |value| value.to_string());
    let text = value.and_then(drop_in_words).unwrap_or_else(toml);
    match text.char_indices().nth(SHOWN_CHARS) {
        Some((end, _)) => format!("{}…", text.split_at(end).0),
        None => text,
    }
}
