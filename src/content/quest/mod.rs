//! EO+ quest scripts. A script with a fault is disabled, and other quests are not affected.

mod compile;
mod disable;
mod graph;
mod lex;
mod lint;
mod parse;
mod readers;
mod script;
#[cfg(test)]
mod tests;
mod typos;
mod words;

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

pub(crate) use self::disable::disable_if_faulty;
pub(crate) use self::graph::{Graph, QuestState};
use self::lint::Linter;
pub(crate) use self::readers::{Measure, RuleSet, Subject};
pub(crate) use self::script::{
    Action, BEGIN, Condition, DONE, END, Good, HEALING_FEE, Ignored, PLAYER_LEVEL, PLAYER_NAME,
    Price, Quest, Rule, Speech, State,
};
use super::document::Table;
use super::files::{Files, decode_text, has_extension, id_in_name};
use super::names::Names;
use super::report::{Located, Place, Report};
use super::settings::QuestDialect;
use super::{Content, Counts};
use crate::protocol::MAX_SHORT;

/// This quest starts for everyone at login.
pub(crate) const FIRST_QUEST: i32 = 0;

pub(crate) const MAX_TEXT_CHARS: usize = 1000;
pub(crate) const MAX_DESCRIPTION_CHARS: usize = 200;

const MAX_QUESTS: usize = 2000;

/// The most warnings that are reported for one script, not counting the faults that disable it.
const MAX_REMARKS: usize = 50;

/// A line of a script, and what is wrong there.
type Fault = (usize, String);

/// What the compiler warns of in each quest.
type Remarks = BTreeMap<i32, Vec<Fault>>;

#[derive(Debug, Default, PartialEq)]
pub(crate) struct Quests {
    /// Every quest, disabled ones included.
    by_id: BTreeMap<i32, Quest>,
    /// For each NPC's behaviour id, the quests that talking to it can start.
    offers: BTreeMap<i32, Vec<i32>>,
    started_by_scripts: BTreeSet<i32>,
    /// The place of each script's first line.
    places: Ignored<BTreeMap<i32, Place>>,
}

fn place(first: &Place, line: usize) -> Place {
    Place::line(&first.file, first.line.unwrap_or(1) + line - 1)
}

/// A script's text, and the place of its first line.
type Sources = BTreeMap<i32, (String, Place)>;

impl Quests {
    /// Reads a data folder's `quests/` and its `[[quest]]` entries. Pass the remarks on to
    /// [`lint`](Self::lint) once the other content has loaded.
    pub(super) fn compile(
        entries: Vec<Table<'_>>,
        files: &Files,
        folder: &Path,
        dialect: QuestDialect,
        report: &mut Report,
    ) -> (Self, Remarks) {
        let sources = sources(entries, files, folder, report);
        let (mut quests, mut remarks) = (Self::default(), BTreeMap::new());
        for (&id, (script, first)) in &sources {
            let (quest, findings) = compile::compile_with(id, script, report.hints.clone());
            for (line, cause) in findings.faults {
                let place = place(first, line);
                match findings.is_marked_disabled {
                    true => report.warn(place, format!("quest {id} is disabled: {cause}")),
                    false => report.fault(place, format!("quest {id} cannot run: {cause}")),
                }
            }
            remarks.insert(id, findings.remarks);
            quests.by_id.insert(id, quest);
            quests.places.0.insert(id, first.clone());
        }
        quests.find_offers(dialect);
        (quests, remarks)
    }

    pub(super) fn lint(&self, mut remarks: Remarks, content: &Content, report: &mut Report) {
        let linter = Linter::new(self, content);
        for (id, first) in &self.places.0 {
            let Some(quest) = self.playable(*id) else { continue };
            let remarks = remarks.remove(id).into_iter().flatten();
            for (line, remark) in remarks.chain(linter.check(quest)).take(MAX_REMARKS) {
                report.warn(place(first, line), format!("quest {id}: {remark}"));
            }
        }
    }

    /// Returns every quest, disabled ones included.
    pub fn iter(&self) -> impl Iterator<Item = &Quest> {
        self.by_id.values()
    }

    /// Returns where a line of a quest's script is written.
    pub fn place(&self, quest: i32, line: usize) -> Place {
        self.places.0.get(&quest).map(|first| place(first, line)).unwrap_or_default()
    }

    pub fn names(&self) -> Names {
        Names::new("quest", self.by_id.iter().map(|(id, quest)| (*id, quest.name.as_str())))
    }

    /// Returns the id of the first quest that is off and whose script gave no name.
    pub(super) fn first_unnamed(&self) -> Option<i32> {
        let is_unnamed =
            |quest: &&Quest| quest.is_disabled && quest.name == compile::plain_name(quest.id);
        self.by_id.values().find(is_unnamed).map(|quest| quest.id)
    }

    /// Returns each state of a running quest that gives an item, with the amount.
    pub fn rewards(&self, wanted: i32) -> impl Iterator<Item = (&Quest, &State, i32)> {
        let states =
            self.running().flat_map(|quest| quest.states.iter().map(move |state| (quest, state)));
        states.flat_map(move |(quest, state)| {
            state.actions().filter_map(move |(action, _)| match *action {
                Action::GiveItem { item, amount } if item == wanted => Some((quest, state, amount)),
                _ => None,
            })
        })
    }

    pub(super) fn counts(&self) -> Counts {
        let states = self.by_id.values().map(|quest| quest.states.len()).sum();
        let running = self.running().count();
        vec![("quests", self.by_id.len()), ("running_quests", running), ("quest_states", states)]
    }

    pub fn running(&self) -> impl Iterator<Item = &Quest> {
        self.by_id.values().filter(|quest| !quest.is_disabled)
    }

    /// Returns a quest even if it is disabled.
    pub fn get(&self, quest: i32) -> Option<&Quest> {
        self.by_id.get(&quest)
    }

    /// Finds a state that an admin has named. The error tells the admin why not.
    pub fn find_state(&self, quest: i32, state: &str) -> Result<(&Quest, &State), String> {
        let script = self.get(quest).ok_or(format!("there is no quest {quest}"))?;
        if script.is_disabled {
            return Err(format!("quest {quest} is disabled"));
        }
        let found = script.state(&state.trim().to_lowercase()).ok_or_else(|| {
            let known = Vec::from_iter(script.states.iter().take(20).map(|it| it.name.as_str()));
            format!("quest {quest} has no state {state:?}{}", super::report::choices(state, &known))
        })?;
        Ok((script, found))
    }

    pub fn playable(&self, quest: i32) -> Option<&Quest> {
        self.get(quest).filter(|quest| !quest.is_disabled)
    }

    /// Returns the quests that talking to an NPC with this behaviour id can start.
    pub fn offered_by(&self, npc: i32) -> impl Iterator<Item = &Quest> {
        self.offers.get(&npc).into_iter().flatten().filter_map(|quest| self.playable(*quest))
    }

    fn actions(&self) -> impl Iterator<Item = &Action> {
        let states = self.by_id.values().flat_map(|quest| &quest.states);
        states.flat_map(State::actions).map(|(action, _)| action)
    }

    fn find_offers(&mut self, dialect: QuestDialect) {
        let started = self.actions().filter_map(|action| match action {
            Action::StartQuest { quest, .. } => Some(*quest),
            _ => None,
        });
        self.started_by_scripts = started.collect();
        for quest in self.by_id.values().filter(|quest| quest.id != FIRST_QUEST) {
            for npc in self.givers_of(quest, dialect) {
                self.offers.entry(npc).or_default().push(quest.id);
            }
        }
    }

    /// Returns the behaviour ids of the NPCs that start a quest. In EOSERV that is the NPC with the
    /// quest's id, and in reoserv any NPC that speaks in its first state. reoserv's rule would open
    /// a follow-up quest too soon, so our own dialect uses it only if no speaker has the quest's id
    /// and no script starts the quest.
    fn givers_of(&self, quest: &Quest, dialect: QuestDialect) -> BTreeSet<i32> {
        let speakers = quest.start().map(State::speakers).unwrap_or_default();
        let goes_by_id = match dialect {
            _ if speakers.is_empty() => true,
            QuestDialect::Eoserv => true,
            QuestDialect::Reoserv => false,
            QuestDialect::Tilekeep => {
                speakers.contains(&quest.id) || self.started_by_scripts.contains(&quest.id)
            }
        };
        if goes_by_id { [quest.id].into() } else { speakers }
    }
}

fn sources(entries: Vec<Table<'_>>, files: &Files, folder: &Path, report: &mut Report) -> Sources {
    let mut found = Vec::new();
    for (name, bytes) in files.iter().filter(|(name, _)| has_extension(name, "eqf")) {
        let place = folder.join(name).place();
        match name.strip_prefix("quests/").and_then(|name| id_in_name(name, "eqf")) {
            Some(id) => found.push((id, decode_text(bytes), place)),
            None => report
                .warn(place, "is not loaded: a quest is named by its id, such as quests/00001.eqf"),
        }
    }
    for mut table in entries {
        let id = table.require(report, "id").and_then(|node| node.integer(report, 0..=MAX_SHORT));
        let script = table.require(report, "script").and_then(|node| {
            let (script, place) = (node.string(report)?, node.place());
            // TOML drops a line break that follows the opening quotes.
            let first =
                node.last_line().map(|last| last.saturating_sub(script.matches('\n').count()));
            Some((script, Place { line: first.max(place.line), ..place }))
        });
        found.extend(id.zip(script).map(|(id, (script, place))| (id, script.into(), place)));
        table.finish(report);
    }
    let mut sources = Sources::new();
    for (id, script, place) in found {
        match sources.get(&id) {
            Some((_, first)) => {
                report.warn(place, format!("is not loaded: quest {id} is already at {first}"))
            }
            None if sources.len() >= MAX_QUESTS => report.fault(
                place,
                format!("quest {id} cannot run: a world has at most {MAX_QUESTS} quests"),
            ),
            None => drop(sources.insert(id, (script, place))),
        }
    }
    sources
}
