//! What a kill really drops, with every table that applies and the multiplier.

use std::collections::{BTreeMap, BTreeSet};

use super::{CERTAIN, DropRow, DropTable, rated, rounded_percent};
use crate::content::Content;
use crate::content::npc::NpcKind;
use crate::content::report::Report;

/// A warning spells out at most this many rows.
const SHOWN_ROWS: usize = 8;

/// The one table that is rolled for a kill.
pub(crate) struct Loot<'a> {
    pub table: DropTable,
    /// For each row, the name of the shared table that it came from, if any.
    sources: Vec<Option<&'a str>>,
    /// What the chances added up to, before they were scaled to fit.
    pub wanted: f64,
}

#[derive(Clone, Copy)]
pub(crate) struct Odds<'a> {
    pub row: DropRow,
    /// The true chance per kill.
    pub chance: f64,
    pub source: Option<&'a str>,
}

impl Odds<'_> {
    /// Returns the mean amount per kill.
    pub fn per_kill(&self) -> f64 {
        self.chance * (f64::from(self.row.min) + f64::from(self.row.max)) / 2.0
    }
}

impl<'a> Loot<'a> {
    /// Returns the rows with their odds, in the order that they are rolled.
    pub fn odds(&self) -> Vec<Odds<'a>> {
        let rows = self.table.odds().into_iter().zip(&self.sources);
        rows.map(|((row, chance), source)| Odds { row, chance, source: *source }).collect()
    }

    pub fn is_scaled(&self) -> bool {
        self.wanted > CERTAIN
    }
}

/// A group of maps on which a kind of NPC has the same loot.
pub(crate) struct LootGroup<'a> {
    /// Each map's id, with how many of the NPC spawn there. This is empty if it spawns nowhere.
    pub maps: Vec<(i32, i32)>,
    pub loot: Loot<'a>,
}

impl Content {
    /// Returns the positions in `drop_tables` of the shared tables that apply to a kill. Each table
    /// applies once, even if it matches in several ways.
    fn tables_for(&self, kind: &NpcKind, map: Option<i32>) -> Vec<usize> {
        let tables = self.drop_tables.iter().enumerate().filter(|(position, table)| {
            let is_ambient = table.is_global || map.is_some_and(|map| table.maps.contains(&map));
            kind.drop_tables.contains(position) || is_ambient && kind.fights()
        });
        tables.map(|(position, _)| position).collect()
    }

    /// Returns what a kind of NPC drops on a map. With no map, the tables of maps are left out.
    pub fn loot<'a>(&'a self, kind: &'a NpcKind, map: Option<i32>) -> Loot<'a> {
        let positions = self.tables_for(kind, map).into_iter();
        let shared = positions.filter_map(|position| self.drop_tables.get(position));
        let mut parts = vec![(None, &kind.drops)];
        parts.extend(shared.map(|table| (Some(table.name.as_str()), &table.drops)));
        self.combine(parts)
    }

    /// Joins tables into one and applies the drop multiplier. In `parts`, each shared table is
    /// paired with its name.
    pub fn combine<'a>(&self, mut parts: Vec<(Option<&'a str>, &DropTable)>) -> Loot<'a> {
        parts.retain(|(_, table)| !table.rows().is_empty());
        let multiplier = self.rules.drop_multiplier;
        let mut rows = Vec::new();
        for (source, table) in &parts {
            let odds = table.odds().into_iter();
            rows.extend(odds.map(|(row, chance)| (row, chance * multiplier, *source)));
        }
        let wanted: f64 = rows.iter().map(|(_, chance, _)| chance).sum();
        let (rows, sources) = match parts[..] {
            // A single table with no multiplier keeps its rates as they were written.
            [_] if multiplier == 1.0 => {
                rows.into_iter().map(|(row, _, source)| (row, source)).unzip()
            }
            _ => {
                rows.iter_mut().for_each(|(_, chance, _)| *chance /= wanted.max(1.0));
                rated(rows).into_iter().unzip()
            }
        };
        Loot { table: DropTable(rows), sources, wanted }
    }

    /// Groups the maps of a kind of NPC by its loot there, in the order of their first maps. There
    /// is always at least one group.
    pub fn loot_groups<'a>(&'a self, kind: &'a NpcKind) -> Vec<LootGroup<'a>> {
        let mut groups = BTreeMap::<_, Vec<_>>::new();
        for (&map, &amount) in self.spawned.get(&kind.id).into_iter().flatten() {
            groups.entry(self.tables_for(kind, Some(map))).or_default().push((map, amount));
        }
        let mut groups: Vec<_> = groups.into_values().collect();
        groups.sort();
        groups.resize(groups.len().max(1), Vec::new());
        let group = |maps: Vec<(i32, i32)>| LootGroup {
            loot: self.loot(kind, maps.first().map(|(map, _)| *map)),
            maps,
        };
        groups.into_iter().map(group).collect()
    }

    pub(in crate::content) fn warn_of_drops(&self, report: &mut Report) {
        let named: BTreeSet<_> = self.npcs.values().flat_map(|kind| &kind.drop_tables).collect();
        for (position, table) in self.drop_tables.iter().enumerate() {
            let mut warn = |cause: &str| {
                report.warn(&table.place, format!("drop table {:?} {cause}", table.name))
            };
            if let Some(map) = table.maps.iter().find(|map| !self.maps.contains_key(map)) {
                warn(&format!("names map {map}, which is missing"));
            } else if !table.is_global && table.maps.is_empty() && !named.contains(&position) {
                warn(
                    "is never used; name it in an NPC's drop_tables, or give it maps or global = true",
                );
            }
        }
        for kind in self.npcs.values() {
            for group in self.loot_groups(kind).iter().filter(|group| group.loot.is_scaled()) {
                self.warn_of_scaling(kind, group, report);
            }
        }
    }

    fn warn_of_scaling(&self, kind: &NpcKind, group: &LootGroup<'_>, report: &mut Report) {
        let (odds, map) = (group.loot.odds(), group.maps.first().map(|(map, _)| *map));
        let rows = odds.iter().rev().take(SHOWN_ROWS).map(|odds| {
            format!("{} {}", self.item_name(odds.row.item), rounded_percent(odds.chance))
        });
        let message = format!(
            "the drops of NPC {}{} come to {} with its tables and the multiplier, and are scaled to 100%: {}{}",
            kind.id,
            map.map(|map| format!(" on map {map}")).unwrap_or_default(),
            rounded_percent(group.loot.wanted),
            Vec::from_iter(rows).join(", "),
            if odds.len() > SHOWN_ROWS { " and rarer ones" } else { "" }
        );
        let mut shared = self.tables_for(kind, map).into_iter();
        let own = ["drops", "drop_tables"].into_iter().find_map(|key| kind.places.get(key));
        let place = own.or_else(|| Some(&self.drop_tables.get(shared.next()?)?.place));
        report.warn(place.cloned().unwrap_or_default(), message);
    }
}

/// Returns the fewest kills that give at least `certainty` of one drop or more, or `None` if no
/// number does.
pub(crate) fn kills_needed(chance: f64, certainty: f64) -> Option<u64> {
    // The 1e-9 absorbs rounding error when the answer is a whole number. For example, a 50% drop
    // needs exactly one kill for 50% certainty.
    let kills = (1.0 - certainty).ln() / (-chance.min(1.0)).ln_1p() - 1e-9;
    (chance > 1e-12).then(|| (kills.ceil() as u64).max(1))
}
