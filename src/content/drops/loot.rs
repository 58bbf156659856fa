//! All the rolls of a kill.

use std::collections::BTreeMap;

use super::conditions::Circumstances;
use super::rates::{DropRow, rated};
use super::roll::{Candidates, Odds, Origin, Roll};
use super::shared::SharedTable;
use crate::content::Content;
use crate::content::npc::NpcKind;

/// The odds of every row that a kill may roll, in some circumstances.
pub(crate) struct Loot<'a> {
    /// Each roll, with those of its rows that do not apply.
    pub rolls: Vec<(Roll<'a>, Vec<Odds<'a>>)>,
}

impl<'a> Loot<'a> {
    pub fn new(
        content: &Content,
        all: impl IntoIterator<Item = Candidates<'a>>,
        now: &Circumstances,
    ) -> Self {
        let roll = |candidates: Candidates<'a>| {
            // The rows of an event's table all need the same circumstances, so these are kept.
            let mut last: Option<(Circumstances, Roll<'a>)> = None;
            let waiting = candidates.rows.iter().filter(|row| !row.conditions.hold(now));
            let waiting = waiting.filter_map(|row| {
                let met = row.conditions.met(now.clone());
                last.take_if(|(known, _)| *known != met);
                let (_, roll) =
                    last.get_or_insert_with(|| (met.clone(), candidates.roll(content, &met)));
                let odds = roll.rows.iter().find(|odds| std::ptr::eq(odds.written, row))?;
                Some(Odds { applies: false, ..*odds })
            });
            let waiting = waiting.collect();
            (candidates.roll(content, now), waiting)
        };
        Self { rolls: all.into_iter().map(roll).collect() }
    }

    /// Returns every row of every roll. Those of a roll that apply come first, as they are rolled.
    pub fn odds(&self) -> Vec<Odds<'a>> {
        self.rolls
            .iter()
            .flat_map(|(roll, waiting)| roll.rows.iter().chain(waiting))
            .copied()
            .collect()
    }

    /// Returns the chance that a kill gives a player nothing. The counts of two rows with `sure_by`
    /// affect each other, so with more than one such row this is only an estimate.
    pub fn nothing(&self) -> f64 {
        let nothing = |(roll, _): &(Roll<'_>, _)| {
            let lost = 1.0 - roll.rows.iter().map(|odds| odds.rolled).sum::<f64>();
            let not_due = |odds: &Odds<'_>| (1.0 - odds.chance()) / (1.0 - odds.rolled).max(1e-12);
            lost.max(0.0) * roll.rows.iter().map(not_due).product::<f64>()
        };
        self.rolls.iter().map(nothing).product()
    }

    /// Returns the rows that apply as one classic table, scaled to fit if they pass 100% together.
    pub fn as_one_table(&self) -> Vec<DropRow> {
        let rows = self.rolls.iter().flat_map(|(roll, _)| &roll.rows);
        if self.rolls.iter().filter(|(roll, _)| !roll.rows.is_empty()).count() == 1 {
            return rows.map(|odds| odds.row).collect();
        }
        let total = rows.clone().map(|odds| odds.rolled).sum::<f64>().max(1.0);
        let rows = rated(rows.map(|odds| (odds.rolled / total, odds.row)).collect());
        rows.into_iter().map(|(rate, row)| DropRow { rate, ..row }).collect()
    }
}

/// A group of maps on which a kind of NPC has the same loot.
pub(crate) struct LootGroup<'a> {
    /// Each map's id, with how many of the NPC spawn there. This is empty if it spawns nowhere.
    pub maps: Vec<(i32, i32)>,
    pub loot: Loot<'a>,
}

impl Content {
    /// Returns the shared tables that apply to a kill, with their positions. Each table applies
    /// once, even if it matches in several ways.
    fn tables_for(
        &self,
        kind: &NpcKind,
        map: Option<i32>,
    ) -> impl Iterator<Item = (usize, &SharedTable)> {
        self.drop_tables.iter().enumerate().filter(move |(position, table)| {
            let is_ambient = table.is_global || map.is_some_and(|map| table.maps.contains(&map));
            kind.drop_tables.contains(position) || is_ambient && kind.fights()
        })
    }

    /// Returns what is rolled for a kill, in order. With no map, the tables of maps are left out.
    pub fn candidates<'a>(
        &'a self,
        kind: &'a NpcKind,
        map: Option<i32>,
    ) -> impl Iterator<Item = Candidates<'a>> {
        let extra = kind.extra_drops.0.chunks(1);
        let extra = extra.map(|rows| Candidates { origin: Origin::Extra(kind.id), rows });
        let shared = self.tables_for(kind, map).map(|(_, table)| table.candidates());
        let all = [kind.own_candidates()].into_iter().chain(extra).chain(shared);
        all.filter(|candidates| !candidates.rows.is_empty())
    }

    pub fn loot<'a>(
        &'a self,
        kind: &'a NpcKind,
        map: Option<i32>,
        now: &Circumstances,
    ) -> Loot<'a> {
        Loot::new(self, self.candidates(kind, map), now)
    }

    /// Groups the maps of a kind of NPC by its loot there, in the order of their first maps. There
    /// is always at least one group.
    pub fn loot_groups<'a>(&'a self, kind: &'a NpcKind, now: &Circumstances) -> Vec<LootGroup<'a>> {
        let mut groups = BTreeMap::<Vec<_>, Vec<_>>::new();
        for (&map, &amount) in self.spawned.get(&kind.id).into_iter().flatten() {
            let tables = self.tables_for(kind, Some(map)).map(|(position, _)| position);
            groups.entry(tables.collect()).or_default().push((map, amount));
        }
        let mut groups: Vec<_> = groups.into_values().collect();
        groups.sort();
        groups.resize(groups.len().max(1), Vec::new());
        let group = |maps: Vec<(i32, i32)>| LootGroup {
            loot: self.loot(kind, maps.first().map(|(map, _)| *map), now),
            maps,
        };
        groups.into_iter().map(group).collect()
    }
}

impl NpcKind {
    pub(super) fn own_candidates(&self) -> Candidates<'_> {
        Candidates { origin: Origin::Own(self.id), rows: &self.drops.0 }
    }
}

impl SharedTable {
    pub fn candidates(&self) -> Candidates<'_> {
        Candidates { origin: Origin::Shared(self), rows: &self.drops.0 }
    }
}
