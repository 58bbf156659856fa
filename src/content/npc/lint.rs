//! Warns of NPC keys that are valid but will not do what they seem to.

use std::collections::{BTreeMap, BTreeSet};

use super::{Brain, NpcKind, Phase};
use crate::content::document::Table;
use crate::content::map::Map;
use crate::content::report::{Located, Place, Report};

const KEYS: [&str; 11] = [
    "drops",
    "drop_tables",
    "brain",
    "sight",
    "leash",
    "chase_distance",
    "help_distance",
    "help_call",
    "allies",
    "children",
    "phases",
];

/// Returns the places of an entry's keys that a warning may point to.
pub(super) fn places(table: &Table<'_>) -> BTreeMap<&'static str, Place> {
    KEYS.into_iter().filter_map(|key| Some((key, table.peek(&[key])?.place()))).collect()
}

pub(in crate::content) fn warn_of_idle_keys(
    kinds: &BTreeMap<i32, NpcKind>,
    maps: &BTreeMap<i32, Map>,
    report: &mut Report,
) {
    let mut problems = BTreeSet::new();
    for kind in kinds.values() {
        problems.extend(
            idle_keys(kind).into_iter().filter_map(|(key, cause)| kind.warning_at(key, cause)),
        );
    }
    for map in maps.values() {
        let of_spawns =
            map.spawns.iter().flat_map(|spawn| spawn.kinds().map(move |id| (spawn, id)));
        for (spawn, id) in of_spawns {
            let Some(kind) = kinds.get(&id) else { continue };
            if spawn.rare.is_some() && !kind.fights() && !spawn.times.are_limited() {
                let cause = format!(
                    "NPC {id} cannot be killed, so once it appears rare is never rolled again; give the spawn hours or an event"
                );
                problems.extend(spawn.place.as_deref().cloned().zip(Some(cause)));
            }
            if spawn.is_fixed() && kind.first_phase.brain != Brain::Classic {
                let cause = format!(
                    "does nothing for its spawn of speed 7 on map {}, which never acts; to keep it in place, use leash = 0",
                    map.id
                );
                problems.extend(kind.warning_at("brain", &cause));
            }
            let children = kind.children.as_ref().filter(|children| !children.is_empty());
            let usual = kinds.get(&spawn.npc).and_then(|usual| usual.children.as_ref());
            if children.is_some() && children != usual {
                let cause = format!(
                    "does nothing on map {}, where it is rare and has the children of NPC {}",
                    map.id, spawn.npc
                );
                problems.extend(kind.warning_at("children", &cause));
            } else if children
                .is_some_and(|ids| !map.spawns.iter().any(|other| ids.contains(&other.npc)))
            {
                let cause = format!("spawns nobody, and map {} has no spawn of them", map.id);
                problems.extend(kind.warning_at("children", &cause));
            }
        }
    }
    problems.into_iter().for_each(|(place, message)| report.warn(place, message));
}

impl NpcKind {
    /// Returns a warning at one of the entry's keys, or `None` if the entry lacks that key.
    fn warning_at(&self, key: &str, cause: &str) -> Option<(Place, String)> {
        Some((self.places.get(key)?.clone(), format!("{key} {cause}")))
    }
}

/// Returns each key that would have no effect on this kind of NPC, with the reason.
fn idle_keys(kind: &NpcKind) -> Vec<(&'static str, &'static str)> {
    let is_classic = |phase: &Phase| phase.brain == Brain::Classic;
    let (always_classic, ever_classic) =
        (kind.phases().all(is_classic), kind.phases().any(is_classic));
    let is_empty = |kinds: &Option<BTreeSet<i32>>| kinds.as_ref().map(BTreeSet::is_empty);
    let has_children = is_empty(&kind.children).map_or(kind.record.boss, |is_empty| !is_empty);
    let flees = kind.phases().filter_map(Phase::tactics).any(|tactics| tactics.flee_below > 0.0);
    let peaceful = "does nothing, since only a passive or aggressive NPC fights";
    let hunters_only = "does nothing for a classic brain, which has chase_distance";
    let cases = [
        ("brain", !kind.fights() && !always_classic, peaceful),
        ("help_distance", !kind.fights(), peaceful),
        ("children", !kind.fights(), peaceful),
        ("phases", !kind.fights(), peaceful),
        ("sight", always_classic, hunters_only),
        ("leash", always_classic, hunters_only),
        ("chase_distance", !ever_classic, "is for a classic brain; this one has sight and leash"),
        (
            "leash",
            flees && kind.leash.is_some_and(|leash| leash < kind.sight),
            "is shorter than its sight, so it will seldom have room to flee",
        ),
        (
            "help_call",
            kind.help_distance == 0 && !has_children,
            "is never said without a help_distance",
        ),
        (
            "allies",
            kind.help_distance > 0 && is_empty(&kind.allies) == Some(true),
            "is empty, so help_distance calls nobody",
        ),
    ];
    cases.into_iter().filter(|case| case.1).map(|(key, _, cause)| (key, cause)).collect()
}
