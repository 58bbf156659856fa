//! The numbers that a tactical NPC gives the planner, and the archetypes that name a set of them.

use std::collections::BTreeMap;

use super::ability::{Ability, Nameable};
use crate::content::document::{Document, MAX_NESTING, Node, Table};
use crate::content::report::{Located, Report};
use crate::protocol::MAX_CHAR;

const MAX_ABILITIES: usize = 8;

/// The keys that only a tactical brain takes.
pub(super) const KEYS: [&str; 8] = [
    "archetype",
    "stance",
    "preferred_distance",
    "comfort_distance",
    "panic",
    "flee_below",
    "abilities",
    "extra_abilities",
];

/// Where an NPC goes when the plan lets it move.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub(crate) enum Stance {
    #[default]
    Direct,
    Guard,
    Flank,
}

const STANCES: [(&str, Stance); 3] =
    [("direct", Stance::Direct), ("guard", Stance::Guard), ("flank", Stance::Flank)];

/// The distance that an NPC prefers to keep from its target, and the closest that it tolerates.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub(crate) struct Spacing {
    pub preferred: Option<f64>,
    pub comfort: Option<f64>,
}

impl Spacing {
    /// Limits the spacing to distances from which the NPC can still attack.
    pub fn within(self, longest_range: Option<f64>) -> Self {
        let Some(range) = longest_range else { return self };
        Self {
            preferred: self.preferred.map(|preferred| preferred.min(range)),
            comfort: self.comfort.filter(|comfort| *comfort <= range),
        }
    }
}

#[derive(Debug, Clone, Default, PartialEq)]
pub(crate) struct Tactics {
    pub stance: Stance,
    /// The spacing as it was written, before it is fitted to the abilities.
    pub spacing: Spacing,
    /// The share of the comfort distance within which the NPC does nothing but run away.
    pub panic: f64,
    /// The share of its HP at which the NPC flees. With 0 it never flees.
    pub flee_below: f64,
    /// The abilities in order of preference. The NPC takes the first that it can use.
    pub abilities: Vec<Ability>,
}

impl Tactics {
    /// Returns the abilities that hurt, with their positions in the list.
    pub fn attacks(&self) -> impl Iterator<Item = (usize, &Ability)> {
        self.abilities.iter().enumerate().filter(|(_, ability)| ability.is_attack())
    }

    pub fn longest_range(&self) -> Option<f64> {
        self.attacks().map(|(_, ability)| ability.range).reduce(f64::max)
    }

    /// Overrides the tactics with the keys that `table` sets, and keeps the rest.
    pub(super) fn amend(
        &mut self,
        table: &mut Table<'_>,
        nameable: Nameable<'_>,
        report: &mut Report,
    ) {
        let errors_before = report.errors.len();
        let spaced = table.peek(&["preferred_distance", "comfort_distance", "abilities"]);
        let (stance, panic) = (table.get("stance"), table.peek(&["panic"]));
        self.stance = stance.and_then(|node| node.choice(report, &STANCES)).unwrap_or(self.stance);
        let Spacing { preferred, comfort } = &mut self.spacing;
        for (key, slot) in [("preferred_distance", preferred), ("comfort_distance", comfort)] {
            if let Some(tiles) =
                table.get(key).and_then(|node| node.number(report, 0.0..=MAX_CHAR.into()))
            {
                *slot = (tiles > 0.0).then_some(tiles.max(1.0));
            }
        }
        for (key, slot) in [("panic", &mut self.panic), ("flee_below", &mut self.flee_below)] {
            *slot = table.chance(report, key).unwrap_or(*slot);
        }
        if let Some(node) = table.get("abilities") {
            self.abilities = read_abilities(node, nameable, report);
        }
        if let Some(node) = table.get("extra_abilities") {
            self.put_first(read_abilities(node, nameable, report), node, report);
        }
        if let Some(node) = panic.filter(|_| self.panic > 0.0 && self.spacing.comfort.is_none()) {
            report.warn(node, "panic does nothing without a comfort_distance");
        }
        if let Some(node) = spaced.filter(|_| report.errors.len() == errors_before) {
            self.check_spacing(node, report);
        }
    }

    /// Puts abilities ahead of the ones that the NPC already has.
    fn put_first(&mut self, extras: Vec<Ability>, node: Node<'_>, report: &mut Report) {
        self.abilities.iter().for_each(|later| warn_if_never_used(later, &extras, node, report));
        let total = self.abilities.len() + extras.len();
        if total > MAX_ABILITIES {
            let cause = format!(
                "extra_abilities makes {total} abilities in all, and the most is {MAX_ABILITIES}"
            );
            return report.error(node, cause);
        }
        self.abilities.splice(..0, extras);
    }

    fn check_spacing(&self, node: Node<'_>, report: &mut Report) {
        let Spacing { preferred, comfort } = self.spacing;
        if let Some(comfort) = comfort.filter(|comfort| *comfort > preferred.unwrap_or(1.0)) {
            let message = format!(
                "it would back away from where it wants to be, since its own or its archetype's comfort_distance is {comfort}; make preferred_distance at least that, or set a lower comfort_distance"
            );
            return report.error(node, message);
        }
        let Some(range) = self.longest_range() else { return };
        let fitted = self.spacing.within(Some(range));
        if let Some(preferred) = preferred.filter(|_| fitted != self.spacing) {
            let dropped = comfort.filter(|_| fitted.comfort.is_none());
            let dropped = dropped.map(|tiles| format!(", and comfort_distance {tiles} is dropped"));
            let message = format!(
                "its longest attack has range {range}, so preferred_distance {preferred} is cut to that{}",
                dropped.unwrap_or_default()
            );
            report.warn(node, message);
        }
    }
}

fn warn_if_never_used(ability: &Ability, earlier: &[Ability], node: Node<'_>, report: &mut Report) {
    if let Some(earlier) = earlier.iter().find(|earlier| earlier.always_beats(ability)) {
        let message = format!(
            "{:?} is never used, since {:?} comes before it and has no cooldown_ms; list it first",
            ability.name, earlier.name
        );
        report.warn(node, message);
    }
}

fn read_abilities(node: Node<'_>, nameable: Nameable<'_>, report: &mut Report) -> Vec<Ability> {
    let (errors_before, mut abilities) = (report.errors.len(), Vec::<Ability>::new());
    let entries = node.short_list(report, MAX_ABILITIES);
    if entries.is_empty() && node.key == "abilities" && report.errors.len() == errors_before {
        report.warn(node, "abilities is empty, so it never attacks");
    }
    for entry in entries {
        if let Some(name) = entry.as_str() {
            report.error(
                entry,
                format!("an ability is written like {{ spell = {name:?}, range = 6 }}"),
            );
            continue;
        }
        let ability = entry.table(report).and_then(|table| Ability::read(table, nameable, report));
        let Some(ability) = ability else { continue };
        warn_if_never_used(&ability, &abilities, entry, report);
        abilities.push(ability);
    }
    abilities
}

/// The tactics of each archetype, by its name in lower case.
#[derive(Default)]
pub(in crate::content) struct Archetypes(BTreeMap<String, Tactics>);

impl Archetypes {
    /// Reads the built-in archetypes, and then a world's own `entries`.
    pub fn read(entries: Vec<Table<'_>>, nameable: Nameable<'_>, report: &mut Report) -> Self {
        let mut archetypes = Self::default();
        let text = include_str!("archetypes.toml");
        if let Some(shipped) = Document::parse("built-in archetypes", text, MAX_NESTING, report) {
            archetypes.add(shipped.root().tables(report, "archetype"), nameable, report);
        }
        archetypes.add(entries, nameable, report);
        archetypes
    }

    fn add(&mut self, entries: Vec<Table<'_>>, nameable: Nameable<'_>, report: &mut Report) {
        let mut places = BTreeMap::new();
        for mut table in entries {
            let name = table.require(report, "name");
            if table.peek(&["abilities"]).is_none() {
                table.require(report, "abilities");
            }
            let mut tactics = Tactics::default();
            tactics.amend(&mut table, nameable, report);
            table.finish(report);
            let Some(node) = name else { continue };
            let Some(name) = node.string(report) else { continue };
            let key = name.to_ascii_lowercase();
            if key.trim().is_empty() {
                report.error(node, "an archetype's name cannot be empty");
            }
            if let Some(first) = places.insert(key.clone(), node.place()) {
                report.error(node, format!("archetype {name:?} is already defined at {first}"));
            }
            self.0.insert(key, tactics);
        }
    }

    pub(super) fn named(&self, node: Node<'_>, report: &mut Report) -> Option<&Tactics> {
        let names: Vec<&str> = self.0.keys().map(String::as_str).collect();
        self.0.values().nth(node.word(report, &names)?)
    }

    pub fn names(&self) -> Vec<String> {
        self.0.keys().cloned().collect()
    }

    /// Returns the tactics of an NPC that names no archetype.
    pub(super) fn melee(&self) -> Tactics {
        self.0.get("melee").cloned().unwrap_or_default()
    }
}
