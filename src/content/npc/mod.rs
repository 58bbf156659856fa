//! A kind of NPC: its pub record, and the data that only the server has.

mod ability;
mod lint;
mod phase;
mod tactics;
#[cfg(test)]
mod tests;

use std::collections::{BTreeMap, BTreeSet};

use eolib::protocol::r#pub::{EnfRecord, NpcType};

pub(crate) use self::ability::{Ability, Amount, Area, Effect, Summon, summons_of};
pub(super) use self::ability::{Nameable, Spells};
pub(super) use self::lint::warn_of_idle_keys;
pub(crate) use self::phase::{Brain, Phase};
pub(super) use self::tactics::Archetypes;
pub(crate) use self::tactics::{Spacing, Stance, Tactics};
use super::document::Table;
use super::drops::{self, DropTable, SharedTable, shared};
use super::event::Events;
use super::map::Patrol;
use super::names::Names;
use super::quest::Quests;
use super::report::{Located, Place, Report};
use super::settings::{ACT_MS, MAX_SECONDS, Rules};
use crate::protocol::MAX_CHAR;

const DEFAULT_TALK_CHANCE: f64 = 0.25;

#[derive(Debug, Clone, Default, PartialEq)]
pub(crate) struct NpcKind {
    pub id: i32,
    pub record: EnfRecord,
    /// How the NPC behaves at full health.
    pub first_phase: Phase,
    pub later_phases: Vec<Phase>,
    pub drops: DropTable,
    pub extra_drops: DropTable,
    /// The positions of the NPC's shared drop tables in the world's list of them.
    pub drop_tables: BTreeSet<usize>,
    pub talk_chance: f64,
    pub talk_ms: i64,
    /// The time between the NPC's acts, which overrides any spawn speed except 7 (fixed).
    pub act_ms: Option<i64>,
    pub chase_distance: i32,
    pub forget_ms: i64,
    pub sight: i32,
    /// How far from home the NPC will chase a target.
    pub leash: Option<i32>,
    /// How far the NPC's call for help carries. With 0 it never calls.
    pub help_distance: i32,
    pub help_call: Option<String>,
    /// The kinds of NPC that are this kind's allies, if its entry names them.
    allies: Option<BTreeSet<i32>>,
    pub children: Option<BTreeSet<i32>>,
    pub(super) patrol: Patrol,
    pub place: Place,
    /// The place of each key that a later check may report.
    pub(super) places: BTreeMap<&'static str, Place>,
}

/// The things that an NPC's entry can refer to by name.
pub(super) struct Known {
    pub items: Names,
    pub npcs: Names,
    pub spells: Spells,
    pub classes: Names,
    pub archetypes: Archetypes,
    pub drop_tables: Vec<SharedTable>,
    pub events: Events,
    pub quests: Quests,
    pub quest_names: Names,
}

pub(crate) fn fights(record: &EnfRecord) -> bool {
    matches!(record.r#type, NpcType::Passive | NpcType::Aggressive)
}

/// Reads the keys that remain in each NPC's entry after its pub fields have been read.
pub(super) fn read_all(
    entries: Vec<(i32, EnfRecord, Table<'_>)>,
    known: &Known,
    rules: &Rules,
    report: &mut Report,
) -> BTreeMap<i32, NpcKind> {
    let mut kinds = BTreeMap::new();
    for (id, record, table) in entries {
        let kind = NpcKind::read(id, record, table, known, rules, report);
        kinds.entry(id).or_insert(kind);
    }
    ability::check_summons(&kinds, report);
    // A child waits for its boss to be alive, so a ring of them would never spawn.
    let children = |id: &i32| kinds.get(id).and_then(|kind| kind.children.as_ref());
    let is_parent = |child: &&i32| children(child).is_some_and(|own| !own.is_empty());
    for (id, kind) in &kinds {
        let parent = children(id).into_iter().flatten().find(is_parent);
        if let Some((child, place)) = parent.zip(kind.places.get("children")) {
            report.error(place, format!("NPC {child} has children, so it cannot be a child"));
        }
    }
    kinds
}

impl NpcKind {
    pub fn fights(&self) -> bool {
        fights(&self.record)
    }

    pub fn is_aggressive(&self) -> bool {
        self.record.r#type == NpcType::Aggressive
    }

    pub fn max_hp(&self) -> i32 {
        self.record.hp.max(1)
    }

    pub fn own_drop_rows(&self) -> usize {
        self.drops.rows().len() + self.extra_drops.rows().len()
    }

    /// Returns the experience that a kill gives.
    pub fn experience(&self, rules: &Rules, multiplier: f64) -> i32 {
        let exact = f64::from(self.record.experience) * multiplier;
        (if rules.round_experience_up { (exact - 1e-9).ceil() } else { exact + 1e-9 }) as i32
    }

    /// Returns every phase in order. The first is number 0.
    pub fn phases(&self) -> impl Iterator<Item = &Phase> {
        [&self.first_phase].into_iter().chain(&self.later_phases)
    }

    pub fn phase(&self, number: usize) -> &Phase {
        self.phases().nth(number).unwrap_or(&self.first_phase)
    }

    /// Whether this kind treats `other` as an ally, which it calls for help, heals and guards.
    pub fn is_ally_of(&self, other: &Self) -> bool {
        match &self.allies {
            Some(allies) => allies.contains(&other.id),
            None => self.record.r#type == other.record.r#type,
        }
    }

    fn read(
        id: i32,
        record: EnfRecord,
        mut table: Table<'_>,
        known: &Known,
        rules: &Rules,
        report: &mut Report,
    ) -> Self {
        let places = lint::places(&table);
        let first_phase = Phase::read_first(&mut table, known, report);

        let [allies, children] = ["allies", "children"].map(|key| {
            let names = table.get(key)?.list(report).into_iter();
            Some(names.filter_map(|node| known.npcs.require(node, report)).collect())
        });
        let mut drop_rows = drops::Reader::new(known);
        let mut kind = Self {
            id,
            record,
            later_phases: first_phase.read_later(&mut table, known, report),
            first_phase,
            drops: drop_rows.table(table.get("drops"), report),
            extra_drops: drop_rows.extra(table.get("extra_drops"), report),
            drop_tables: table
                .get("drop_tables")
                .filter(|_| !known.items.is_partial)
                .map(|node| shared::read_names(node, &known.drop_tables, report))
                .unwrap_or_default(),
            talk_chance: table.chance(report, "talk_chance").unwrap_or(DEFAULT_TALK_CHANCE),
            talk_ms: table.integer(report, "talk_ms", ACT_MS).unwrap_or(rules.talk_ms),
            act_ms: table.integer(report, "act_ms", ACT_MS),
            chase_distance: table
                .integer(report, "chase_distance", 0..=MAX_CHAR)
                .unwrap_or(rules.chase_distance),
            forget_ms: table
                .integer(report, "forget_seconds", 1..=MAX_SECONDS)
                .map_or(rules.forget_ms, |seconds| seconds * 1000),
            sight: table.integer(report, "sight", 1..=MAX_CHAR).unwrap_or(rules.sight),
            leash: table.integer(report, "leash", 0..=MAX_CHAR),
            help_distance: table.integer(report, "help_distance", 0..=MAX_CHAR).unwrap_or(0),
            help_call: table.text(report, "help_call", MAX_CHAR as usize),
            allies,
            children,
            patrol: Patrol::read(table.get("patrol"), true, report),
            place: table.node.place(),
            places,
        };
        let mut warn = |message: String| report.warn(table.node, format!("NPC {id} {message}"));
        let EnfRecord { min_damage, max_damage, .. } = &mut kind.record;
        if min_damage > max_damage {
            warn(format!(
                "has min_damage {min_damage} above max_damage {max_damage}; they are swapped"
            ));
            std::mem::swap(min_damage, max_damage);
        }
        if kind.fights() && kind.record.hp == 0 {
            warn("fights but has no hp; it dies at the first hit".into());
        }
        if !kind.fights() && kind.own_drop_rows() + kind.drop_tables.len() > 0 {
            warn("has drops, but only a passive or aggressive NPC can be killed".into());
        }
        table.finish(report);
        kind
    }
}
