//! For whom, and when, a drop row applies.

use std::collections::{BTreeMap, BTreeSet};

use crate::content::document::{Node, Table};
use crate::content::event::EventSet;
use crate::content::npc::Known;
use crate::content::quest::{END, State};
use crate::content::report::{Located, Report};
use crate::content::traits::MAX_LEVEL;
use crate::content::{Content, FIRST_CLASS};

pub(crate) const CONDITION_KEYS: [&str; 6] =
    ["quest", "quest_state", "min_level", "max_level", "class", "event"];

/// A condition lists at most this many classes, or states of a quest.
const MAX_CHOICES: usize = 16;

/// What conditions are tested against: the events that are on, and the player for whom a table is
/// rolled. A condition on something that is not given does not hold.
#[derive(Debug, Clone, Default, PartialEq)]
pub(crate) struct Circumstances {
    pub events: EventSet,
    pub level: Option<i32>,
    pub class: Option<i32>,
    /// The name of each quest's state, by the quest's id.
    pub quests: BTreeMap<i32, String>,
}

impl Circumstances {
    pub fn of_a_new_character(events: EventSet) -> Self {
        Self { events, level: Some(0), class: Some(FIRST_CLASS), quests: BTreeMap::new() }
    }

    /// Returns the circumstances of a new character at a moment.
    pub fn at(content: &Content, now_ms: i64) -> Self {
        Self::of_a_new_character(content.events.at(now_ms).on)
    }
}

#[derive(Debug, Clone, Default, PartialEq)]
pub(crate) struct Conditions {
    /// A quest's id, and the states that it may be in.
    pub quest: Option<(i32, Vec<String>)>,
    pub min_level: Option<i32>,
    max_level: Option<i32>,
    /// This is empty if any class will do.
    pub classes: Vec<i32>,
    /// The event's position among the world's events.
    pub event: Option<usize>,
}

impl Conditions {
    /// Returns the keys of the conditions that an entry has.
    pub(super) fn keys_of(table: &Table<'_>) -> Vec<&'static str> {
        CONDITION_KEYS.into_iter().filter(|key| table.peek(&[key]).is_some()).collect()
    }

    /// Adds the conditions of a row or a shared table to these.
    pub(super) fn with(
        mut self,
        table: &mut Table<'_>,
        known: &Known,
        report: &mut Report,
    ) -> Self {
        self.quest = read_quest(table, known, report).or(self.quest);
        self.min_level = table.integer(report, "min_level", 0..=MAX_LEVEL).or(self.min_level);
        let top = table.get("max_level");
        self.max_level = top.and_then(|it| it.integer(report, 0..=MAX_LEVEL)).or(self.max_level);
        if let Some((min, max)) = self.min_level.zip(self.max_level).filter(|(min, max)| min > max)
        {
            let place = top.unwrap_or(table.node).place();
            report.error(place, format!("min_level {min} is above max_level {max}"));
        }
        for node in table.get("class").map(|it| one_or_more(it, report)).unwrap_or_default() {
            self.classes.extend(known.classes.require(node, report));
        }
        self.event =
            table.get("event").and_then(|it| known.events.require(it, report)).or(self.event);
        self
    }

    pub fn is_empty(&self) -> bool {
        self.event.is_none() && !self.depend_on_the_player()
    }

    pub fn depend_on_the_player(&self) -> bool {
        let Self { quest, min_level, max_level, classes, event: _ } = self;
        quest.is_some() || min_level.or(*max_level).is_some() || !classes.is_empty()
    }

    pub fn hold(&self, now: &Circumstances) -> bool {
        let in_state = |(quest, states): &(i32, Vec<String>)| {
            now.quests.get(quest).is_some_and(|state| states.contains(state))
        };
        self.quest.as_ref().is_none_or(in_state) && self.hold_but_for_the_quest(now)
    }

    fn hold_but_for_the_quest(&self, now: &Circumstances) -> bool {
        self.allow_level(now.level)
            && (self.classes.is_empty() || now.class.is_some_and(|it| self.classes.contains(&it)))
            && self.event.is_none_or(|event| now.events.has(event))
    }

    fn allow_level(&self, level: Option<i32>) -> bool {
        self.min_level.is_none_or(|min| level.is_some_and(|level| level >= min))
            && self.max_level.is_none_or(|max| level.is_some_and(|level| level <= max))
    }

    /// Changes as little of some circumstances as it takes for these conditions to hold.
    pub fn met(&self, mut now: Circumstances) -> Circumstances {
        if let Some((quest, states)) = &self.quest {
            let state = now.quests.remove(quest).filter(|state| states.contains(state));
            now.quests.extend(state.or(states.first().cloned()).map(|state| (*quest, state)));
        }
        if !self.allow_level(now.level) {
            now.level = self.min_level.or(self.max_level);
        }
        if now.class.is_none_or(|class| !self.classes.contains(&class)) {
            now.class = self.classes.first().copied().or(now.class);
        }
        now.events = self.event.map_or(now.events, |event| now.events.with(event));
        now
    }

    /// Returns words such as `at level 5 or more, during Winter feast`, or `None` with no condition.
    pub fn in_words(&self, content: &Content) -> Option<String> {
        let quest = self.quest.as_ref().map(|(id, states)| {
            let name = content.quests.get(*id).map_or("", |quest| &quest.name);
            format!("in state {} of quest {id} {name:?}", states.join(" or "))
        });
        let levels = match (self.min_level, self.max_level) {
            (Some(min), Some(max)) => Some(format!("at levels {min} to {max}")),
            (Some(min), None) => Some(format!("at level {min} or more")),
            (None, max) => max.map(|max| format!("up to level {max}")),
        };
        let classes = self.classes.iter().filter_map(|id| Some(&*content.classes.get(id)?.name));
        let classes = format!("for class {}", Vec::from_iter(classes).join(" or "));
        let event = self.event.and_then(|position| content.events.get(position));
        let parts = [
            quest,
            levels,
            Some(classes).filter(|_| !self.classes.is_empty()),
            event.map(|event| format!("during {}", event.name)),
        ];
        parts.into_iter().flatten().reduce(|words, more| format!("{words}, {more}"))
    }
}

/// Returns the most that the chances of rows can add up to for one player during one event.
pub(super) fn most_together(all_rows: &[(&Conditions, f64)]) -> f64 {
    let mut rows = Vec::<(&Conditions, f64)>::new();
    for (conditions, chance) in all_rows {
        match rows.iter_mut().find(|(known, _)| known == conditions) {
            Some((_, total)) => *total += chance,
            None => rows.push((conditions, *chance)),
        }
    }
    let all = || rows.iter().map(|(conditions, _)| *conditions);
    let levels = BTreeSet::from_iter(all().map(|it| it.min_level.unwrap_or(0)));
    let classes = BTreeSet::from_iter(all().flat_map(|it| it.classes.iter().copied()).chain([0]));
    let events = BTreeSet::from_iter(all().map(|it| it.event));
    let total = |now: Circumstances| {
        let (mut total, mut by_state) = (0.0, BTreeMap::<i32, BTreeMap<&str, f64>>::new());
        for (conditions, chance) in rows.iter().filter(|it| it.0.hold_but_for_the_quest(&now)) {
            let Some((quest, states)) = &conditions.quest else {
                total += chance;
                continue;
            };
            for state in states {
                *by_state.entry(*quest).or_default().entry(state).or_default() += chance;
            }
        }
        let most = |states: BTreeMap<_, f64>| states.into_values().fold(0.0, f64::max);
        total + by_state.into_values().map(most).sum::<f64>()
    };
    let mut most = 0.0_f64;
    for event in events {
        let events = event.map_or_else(EventSet::default, |it| EventSet::default().with(it));
        for (&level, &class) in levels.iter().flat_map(|it| classes.iter().map(move |c| (it, c))) {
            let (level, class) = (Some(level), Some(class));
            most = most.max(total(Circumstances { events, level, class, quests: [].into() }));
        }
    }
    most
}

fn one_or_more<'a>(node: Node<'a>, report: &mut Report) -> Vec<Node<'a>> {
    let nodes = if node.is_list() { node.short_list(report, MAX_CHOICES) } else { vec![node] };
    if nodes.is_empty() {
        report.error(node, format!("{} is an empty list, so this would never drop", node.key));
    }
    nodes
}

fn read_quest(
    table: &mut Table<'_>,
    known: &Known,
    report: &mut Report,
) -> Option<(i32, Vec<String>)> {
    let (node, states) = match (table.get("quest"), table.get("quest_state")) {
        (None, None) => return None,
        (None, Some(node)) => return node.fail(report, "quest_state needs a quest beside it"),
        (Some(node), states) => (node, states),
    };
    // A script with a fault may have lost its name, and must not keep the world from starting.
    let is_unknown = node.as_str().is_some_and(|name| known.quest_names.ids_of(name).is_empty());
    if let Some(id) = known.quests.first_unnamed().filter(|_| is_unknown) {
        let name = node.source();
        report.warn(
            node,
            format!(
                "this never drops: no quest is named {name}, unless it is quest {id}, which is off"
            ),
        );
        return Some((id, Vec::new()));
    }
    let quest = known.quests.get(known.quest_names.require(node, report)?)?;
    if quest.is_disabled {
        report.warn(node, format!("quest {} is off, so nobody can reach a state of it", quest.id));
    }
    let Some(states) = states else {
        let names = Vec::from_iter(quest.states.iter().map(|state| state.name.as_str())).join(", ");
        return table
            .node
            .fail(report, format!("quest needs a quest_state beside it, of: {names}"));
    };
    let states = one_or_more(states, report).into_iter().filter_map(|node| {
        let found = quest.find_state(node.string(report)?);
        let name = report.ok(&node, found)?;
        if name != END && quest.state(&name).is_some_and(State::is_left_at_once) {
            report
                .warn(node, format!("nobody stays in the state {name}, so this never drops there"));
        }
        Some(name)
    });
    Some((quest.id, BTreeSet::from_iter(states).into_iter().collect()))
}
