//! What differs between two versions of a world, in an admin's words.

use std::collections::{BTreeMap, BTreeSet};

use serde_json::Value;

use super::drop_words::{drop_in_words, terms_in_words};
use super::rewrite::inline;
use super::{Fields, Key};
use crate::content::World;
use crate::content::files::has_extension;
use crate::content::world::{Entries, Entry};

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
    lines.extend(pair_entries(before, after).into_iter().flat_map(compare_entries));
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

type Keyed<'a> = (&'a Key, &'a Entry);

/// Pairs the entries of two versions. One that is new or gone has no partner.
pub(super) fn pair_entries<'a>(
    before: &'a Entries,
    after: &'a Entries,
) -> Vec<(Option<Keyed<'a>>, Option<Keyed<'a>>)> {
    let (groups, mut pairs) = ([before, after].map(grouped), Vec::new());
    for group in BTreeSet::from_iter(groups.iter().flat_map(BTreeMap::keys)) {
        let [old, new] = groups.each_ref().map(|it| it.get(group).cloned().unwrap_or_default());
        let likenesses: [fn(&Keyed<'_>, &Keyed<'_>) -> bool; 5] = [
            |(_, was), (_, is)| was.fields == is.fields,
            |(was, _), (is, _)| was == is,
            |(_, was), (_, is)| is_only_moved(&was.fields, &is.fields),
            |(_, was), (_, is)| was.fields.get("at") == is.fields.get("at"),
            |(_, was), (_, is)| was.fields.get("npc") == is.fields.get("npc"),
        ];
        pairs.extend(pair_up(old, new, likenesses));
    }
    pairs
}

fn is_only_moved(was: &Fields, is: &Fields) -> bool {
    was.keys().chain(is.keys()).all(|key| key == "at" || was.get(key) == is.get(key))
}

/// Groups the entries that may be versions of each other. A spawn has no id, so all those of a map
/// are one group. Any other entry is alone.
fn grouped(entries: &Entries) -> BTreeMap<Key, Vec<Keyed<'_>>> {
    let mut groups = BTreeMap::<_, Vec<_>>::new();
    for (key, entry) in &entries.by_key {
        let group = match key.is_of_a_spawn() {
            true => Key::Other(key.list().into(), shown(entry.fields.get("map"))),
            false => key.clone(),
        };
        groups.entry(group).or_default().push((key, entry));
    }
    groups
}

/// Pairs each new thing with the first old one that is like it, trying each likeness in turn. The
/// old things that are left over come last.
fn pair_up<T, const N: usize>(
    mut old: Vec<T>,
    new: Vec<T>,
    likenesses: [fn(&T, &T) -> bool; N],
) -> Vec<(Option<T>, Option<T>)> {
    let mut pairs = Vec::from_iter(new.into_iter().map(|is| (None, is)));
    for is_like in likenesses {
        for (was, is) in pairs.iter_mut().filter(|(was, _)| was.is_none()) {
            *was = old.iter().position(|was| is_like(was, is)).map(|at| old.remove(at));
        }
    }
    let pairs = pairs.into_iter().map(|(was, is)| (was, Some(is)));
    pairs.chain(old.into_iter().map(|was| (Some(was), None))).collect()
}

fn compare_entries((was, is): (Option<Keyed<'_>>, Option<Keyed<'_>>)) -> Vec<String> {
    let Some((key, is)) = is else {
        return Vec::from_iter(was.map(|(key, was)| format!("{} is gone", was.title(key))));
    };
    let keys = match was {
        Some((_, was)) => compare(&was.fields, &is.fields),
        None => {
            let in_title = match key.list() {
                "npc" | "shop" | "trainer" | "drop_table" | "event" => &["id", "name"][..],
                _ if key.is_of_a_spawn() => &["map", "npc", "at"],
                _ => return vec![format!("{} is new", is.title(key))],
            };
            let mut shown = is.fields.clone();
            shown.retain(|field, _| !in_title.contains(&field.as_str()));
            compare(&Fields::new(), &shown)
        }
    };
    let news = was.is_none().then(|| format!("{} is new", is.title(key)));
    news.into_iter().chain(keys.iter().map(|line| format!("{}: {line}", is.title(key)))).collect()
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
    let likenesses: [fn(&&Value, &&Value) -> bool; 3] = [
        |was, is| was == is,
        |was, is| has_subject_of(was, is) && terms_in_words(was) == terms_in_words(is),
        |was, is| has_subject_of(was, is),
    ];
    let mut lines = Vec::new();
    for pair in pair_up(Vec::from_iter(old), Vec::from_iter(new), likenesses) {
        match pair {
            (was, is) if was == is => {}
            // List only the changed keys, since a whole row could be truncated before the part that
            // changed.
            (Some(Value::Object(was)), Some(row @ Value::Object(is)))
                if drop_in_words(row).is_none() =>
            {
                let (changed, subject) = (compare(was, is).into_iter(), shown(subject_of(row)));
                lines.extend(changed.map(|line| format!("{key} {subject}: {line}")));
            }
            (None, is) => lines.push(format!("{key} + {}", shown(is))),
            (was, None) => lines.push(format!("{key} - {}", shown(was))),
            (was, is) => lines.push(format!("{key} {} -> {}", shown(was), shown(is))),
        }
    }
    if lines.is_empty() { vec![format!("{key} reordered")] } else { lines }
}

/// Returns the value that identifies a row across an edit: its item, name, spell or tile.
fn subject_of(row: &Value) -> Option<&Value> {
    ["item", "name", "spell", "at"].into_iter().find_map(|key| row.get(key))
}

fn has_subject_of(row: &Value, other: &Value) -> bool {
    subject_of(row).is_some()
        && subject_of(row) == subject_of(other)
        && row.get("npc") == other.get("npc")
}

fn shown(value: Option<&Value>) -> String {
    // A drop is never cut, since its conditions come last.
    if let Some(words) = value.and_then(drop_in_words) {
        return words;
    }
    let text = value.and_then(inline).map_or("unset".into(), |value| value.to_string());
    match text.char_indices().nth(SHOWN_CHARS) {
        Some((end, _)) => format!("{}…", text.split_at(end).0),
        None => text,
    }
}
