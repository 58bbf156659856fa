//! Finds what a player's quests do next, by looking only at the rules that a change can affect.
//!
//! An agenda only saves work. A new one, which looks at every rule, gives the same answers.

use std::cell::LazyCell;
use std::collections::{BTreeMap, BTreeSet};

use xxhash_rust::xxh3::xxh3_64;

use super::QuestRunner;
use super::progress::Position;
use super::rules::Facts;
use super::turn::Trigger;
use crate::content::formula::Figures;
use crate::content::quest::{Measure, Quest, RuleSet, Subject};
use crate::content::{Content, Spot};
use crate::records::DAY_MS;

/// The rules that may be ready to fire or to be rearmed, and what the others last saw.
#[derive(Debug, Clone, Default)]
pub(super) struct Agenda {
    pending: BTreeMap<i32, Pending>,
    /// The changes that have yet to be shown to their readers.
    changes: Vec<Subject>,
    /// This is `None` until the first look.
    spot: Option<Spot>,
    items: Vec<(i32, i32)>,
    /// The last value of each measure that a rule has read.
    measures: BTreeMap<Measure, u64>,
}

/// The rules of a quest's present state that must be looked at.
#[derive(Debug, Clone, Copy, Default)]
struct Pending {
    rules: RuleSet,
    /// The quest waits for a turn of its own, unless one of its rules is added again.
    is_set_aside: bool,
}

impl Agenda {
    pub fn add(&mut self, quest: i32, rules: RuleSet) {
        let pending = self.pending.entry(quest).or_default();
        pending.rules.add(rules);
        pending.is_set_aside = false;
    }

    pub fn note_new_state(&mut self, quest: i32) {
        if self.spot.is_some() {
            self.changes.push(Subject::Quest(quest));
        }
    }

    /// Sets every pending quest aside, and returns them. [`add`](Self::add) brings one back.
    pub fn set_aside(&mut self) -> Vec<i32> {
        self.pending.values_mut().for_each(|pending| pending.is_set_aside = true);
        self.pending.keys().copied().collect()
    }

    pub fn bring_all_back(&mut self) {
        self.pending.values_mut().for_each(|pending| pending.is_set_aside = false);
    }

    #[cfg(test)]
    pub fn is_set_aside(&self, quest: i32) -> bool {
        self.pending.get(&quest).is_some_and(|pending| pending.is_set_aside)
    }

    /// Adds the rules that read anything that has changed since the last call.
    fn catch_up(&mut self, facts: &Facts<'_, '_>) {
        let Some(old) = self.spot.replace(facts.spot) else {
            self.items = facts.character.holdings.items().collect();
            return facts.positions().for_each(|it| self.add(it.quest.id, RuleSet::ALL));
        };
        let (mut changes, new) = (std::mem::take(&mut self.changes), facts.spot);
        if old != new {
            changes.extend([old, new].map(Subject::tile));
        }
        if old.map != new.map {
            changes.extend([old.map, new.map].map(Subject::Map));
        }
        let items = || facts.character.holdings.items();
        if !items().eq(self.items.iter().copied()) {
            let old = std::mem::replace(&mut self.items, items().collect());
            for (these, those) in [(&old, &self.items), (&self.items, &old)] {
                let differing = these.iter().filter(|stack| those.binary_search(stack).is_err());
                changes.extend(differing.map(|(item, _)| Subject::Item(*item)));
            }
        }
        let figures = LazyCell::new(|| facts.figures());
        for (measure, value) in &mut self.measures {
            if std::mem::replace(value, read(facts, *measure, &figures)) != *value {
                changes.push(Subject::Measure(*measure));
            }
        }
        if !changes.is_empty() {
            for Position { quest, state, .. } in facts.positions() {
                let readers = changes.iter().filter_map(|subject| state.readers.of(*subject));
                readers.for_each(|rules| self.add(quest.id, rules));
            }
        }
        changes.clear();
        self.changes = changes;
    }

    fn next_trigger<'c>(
        &mut self,
        facts: &Facts<'c, '_>,
        skipped: &BTreeSet<i32>,
    ) -> Option<(&'c Quest, Trigger<'c>)> {
        self.catch_up(facts);
        let figures = LazyCell::new(|| facts.figures());
        loop {
            let mut quests = self.pending.iter_mut();
            let (&id, Pending { rules, .. }) =
                quests.find(|(id, pending)| !pending.is_set_aside && !skipped.contains(*id))?;
            if let Some(Position { quest, state, progress }) = facts.position(id) {
                if progress.is_due() {
                    return Some((quest, Trigger::Enter(state)));
                }
                for measure in state.readers.measures() {
                    self.measures.entry(measure).or_insert_with(|| read(facts, measure, &figures));
                }
                while let Some(nth) = rules.first()
                    && let Some(rule) = state.rules.get(nth)
                {
                    if let Some(trigger) = facts.trigger_of(rule, progress) {
                        return Some((quest, trigger));
                    }
                    rules.remove(nth);
                }
            }
            self.pending.remove(&id);
        }
    }
}

/// Returns a number that changes whenever the measure does.
fn read(
    facts: &Facts<'_, '_>,
    measure: Measure,
    figures: &LazyCell<Figures, impl FnOnce() -> Figures>,
) -> u64 {
    let (character, belongings) = (facts.character, facts.character.holdings.belongings());
    let optional = |value: Option<i32>| value.map_or(u64::MAX, |it| it.cast_unsigned().into());
    match measure {
        Measure::Day => facts.now_ms.div_euclid(DAY_MS).cast_unsigned(),
        Measure::Wears(item) => belongings.worn.contains(&item).into(),
        Measure::Spell(spell) => optional(belongings.spells.get(&spell).copied()),
        Measure::Number(which) => character.number(which).cast_unsigned().into(),
        Measure::Figure(var) => figures.get(var).to_bits(),
        Measure::PartySize => optional(character.party_size),
        Measure::Home => xxh3_64(character.repute.home.as_bytes()),
    }
}

impl QuestRunner<'_> {
    /// Returns the first thing that any of the player's quests is ready to do, apart from the quests
    /// that are `skipped`. Quests go in order of id, and rules in the order of their script.
    pub(super) fn next_trigger<'c>(
        &mut self,
        content: &'c Content,
        sent_to: Option<Spot>,
        skipped: &BTreeSet<i32>,
    ) -> Option<(&'c Quest, Trigger<'c>)> {
        let mut agenda = std::mem::take(&mut self.questing.agenda);
        let facts = self.facts(content, sent_to).filter(|facts| !facts.quests.is_empty());
        let trigger = facts.as_ref().and_then(|facts| agenda.next_trigger(facts, skipped));
        #[cfg(test)]
        super::tests::cost::compare_with_a_full_search(facts, &agenda, skipped, trigger);
        self.questing.agenda = agenda;
        trigger
    }
}
