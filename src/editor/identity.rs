//! Tells which entry is which across versions of a file, where an entry has no id of its own.

use std::collections::{BTreeMap, BTreeSet};

use serde_json::Value;

use super::changes::pair_entries;
use super::{Fields, Key, Refusal};
use crate::content::World;
use crate::content::world::{Entries, Entry, is_same_name};

/// Counts the entries that go by an entry's name or place, itself included.
pub(crate) fn namesakes(world: &World, key: &Key, entry: &Entry) -> usize {
    let name = |it: &Entry| Key::of(key.list(), &it.fields).map(|it| it.to_string());
    let Some(own) = name(entry).filter(|_| entry.id.is_string()) else { return 1 };
    let names = world.entries().of(key.list()).filter_map(|(_, it)| name(it));
    names.filter(|it| is_same_name(it, &own)).count()
}

/// When one of two namesakes is deleted, the other takes its id. This refuses an entry that may not
/// be the one that was read as `base`, when it had `seen` [`namesakes`].
pub(crate) fn refuse_if_replaced(
    world: &World,
    key: &Key,
    entry: &Entry,
    base: &Fields,
    seen: Option<usize>,
) -> Result<(), Refusal> {
    let [was, is] = [base, &entry.fields]
        .map(|it| it.get("npcs").and_then(Value::as_array).map_or(&[][..], Vec::as_slice));
    let cause = if was.iter().any(|it| is.contains(it)) {
        return Ok(());
    } else if !was.is_empty() {
        "has other keepers now"
    } else if seen.is_some_and(|seen| seen != namesakes(world, key, entry)) {
        "has gained or lost a twin"
    } else {
        return Ok(());
    };
    Err(Refusal::Stale(format!(
        "{key} {cause}, so it may be another; discard your edits to see it"
    )))
}

/// Gives each entry the same key in three versions of a file, from the oldest to the newest.
pub(super) fn match_keys(versions: &mut [Entries; 3]) {
    let [before, after, now] = &mut *versions;
    follow_spawns(before, after, &Entries::default());
    follow_spawns(now, after, before);
    tell_namesakes_apart(versions);
}

/// Gives each spawn the key that it has in `middle`, wherever it stands. One that is not there
/// shares a key only with its equal in `other`.
fn follow_spawns(version: &mut Entries, middle: &Entries, other: &Entries) {
    let pairs = pair_entries(middle, version).into_iter();
    let mut known =
        BTreeMap::from_iter(pairs.filter_map(|(was, is)| Some((is?.0.clone(), was?.0.clone()))));
    for (key, entry) in Vec::from_iter(version.by_key.extract_if(.., |key, _| key.is_of_a_spawn()))
    {
        let Some(Key::Other(list, name)) = Key::of(key.list(), &entry.fields) else { continue };
        let names =
            [name.clone()].into_iter().chain((2..).map(|number| format!("{name} #{number}")));
        let is_free = |key: &Key| {
            !middle.by_key.contains_key(key)
                && !version.by_key.contains_key(key)
                && other.by_key.get(key).is_none_or(|it| it.fields == entry.fields)
        };
        let free = || names.map(|name| Key::Other(list.clone(), name)).find(is_free);
        let key = known.remove(&key).or_else(free).unwrap_or(key);
        version.by_key.insert(key, entry);
    }
}

/// Entries of one name are numbered by their order, which a deletion changes. This gives them keys
/// that hold in every version of a file: a shop goes by its keepers, or else by all that it says.
fn tell_namesakes_apart(versions: &mut [Entries]) {
    let plain = |key: &Key, entry: &Entry| Key::of(key.list(), &entry.fields);
    let all = versions.iter().flat_map(|it| &it.by_key).filter(|(key, _)| !key.is_of_a_spawn());
    let shared =
        BTreeSet::from_iter(all.filter_map(|(key, it)| plain(key, it).filter(|it| it != key)));
    for version in versions {
        let is_shared =
            |key: &Key, it: &mut Entry| plain(key, it).is_some_and(|it| shared.contains(&it));
        for (key, entry) in Vec::from_iter(version.by_key.extract_if(.., is_shared)) {
            let Some(Key::Other(list, name)) = plain(&key, &entry) else { continue };
            let keepers = entry.fields.get("npcs").filter(|it| it.get(0).is_some()).cloned();
            let mark = keepers.unwrap_or_else(|| entry.fields.clone().into());
            let key = version.unused(Key::Other(list, format!("{name} {mark}")));
            version.by_key.insert(key, entry);
        }
    }
}
