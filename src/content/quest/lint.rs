//! Warns where a script names something that the world lacks, or has a part that can never run.
//! These warnings never disable a quest.

use std::collections::BTreeSet;

use eolib::protocol::r#pub::NpcType;

use super::lex::shortened;
use super::script::{Action, Condition, DONE, END, HEALING_FEE, LineNumber, Quest, Speech, State};
use super::{FIRST_QUEST, Fault, Quests};
use crate::content::settings::QuestDialect;
use crate::content::traits::{Label, Trait};
use crate::content::{Content, Spot};

pub(super) struct Linter<'a> {
    quests: &'a Quests,
    content: &'a Content,
    /// The behaviour ids of quest NPCs.
    speakers: BTreeSet<i32>,
    /// Each quest that a script starts or moves, with the state that it enters. `None` stands for
    /// the quest's starting state.
    entrances: BTreeSet<(i32, Option<&'a str>)>,
}

impl<'a> Linter<'a> {
    pub fn new(quests: &'a Quests, content: &'a Content) -> Self {
        let records = content.npcs.values().map(|kind| &kind.record);
        let speakers = records.filter(|it| it.r#type == NpcType::Quest).map(|it| it.behavior_id);
        let entrances = quests.actions().filter_map(|action| match action {
            Action::StartQuest { quest, state } => Some((*quest, state.as_deref())),
            Action::SetQuestState { quest, state } => Some((*quest, Some(state.as_str()))),
            _ => None,
        });
        Self { quests, content, speakers: speakers.collect(), entrances: entrances.collect() }
    }

    pub fn check(&self, quest: &Quest) -> Vec<Fault> {
        let mut found = Vec::new();
        let mut note = |line: LineNumber, message: Option<String>| {
            found.extend(message.map(|it| (line.0, it)))
        };
        let (reached, looping) = (self.reached(quest), looping_states(quest));
        for state in &quest.states {
            let name = &state.name;
            let is_idle = !reached.contains(name.as_str());
            note(state.line, is_idle.then(|| format!("nothing leads to the state {name:?}")));
            let loops = looping.contains(name.as_str());
            note(
                state.line,
                loops.then(|| format!("the state {name:?} always leads back to itself")),
            );
            for (action, line) in state.actions() {
                note(line, self.of_action(action));
            }
            let mut links = BTreeSet::new();
            for step in &state.steps {
                note(step.line, step.condition.as_ref().and_then(|it| self.of_if(it)));
                if let Action::Say { npc, speech: Speech::Link(link), .. } = step.action
                    && step.condition.is_none()
                    && !step.is_alternative
                    && !links.insert((npc, link))
                {
                    let fault = format!("the state {name:?} has link {link} twice");
                    note(step.line, Some(format!("{fault}; this one is not shown")));
                }
            }
            for rule in &state.rules {
                note(rule.line, self.of_condition(&rule.condition));
                note(rule.line, unanswerable(state, &rule.condition));
                let says = matches!(rule.action, Action::Say { .. });
                note(rule.line, says.then(|| "a rule cannot add to a dialog; use if".into()));
            }
        }
        if let Some(start) = quest.start().filter(|_| !self.can_start(quest)) {
            let advice = format!("give a quest NPC the behaviour id {}", quest.id);
            note(start.line, Some(format!("nothing starts this quest; {advice}")));
        }
        let mut said = BTreeSet::new();
        found.sort_by_key(|(line, _)| *line);
        found.retain(|(_, message)| said.insert(message.clone()));
        found
    }

    fn can_start(&self, quest: &Quest) -> bool {
        let givers = self.quests.givers_of(quest, self.content.rules.quest_dialect);
        quest.id == FIRST_QUEST
            || self.quests.started_by_scripts.contains(&quest.id)
            || givers.iter().any(|npc| self.speakers.contains(npc))
    }

    fn reached<'q>(&self, quest: &'q Quest) -> BTreeSet<&'q str> {
        let entrances = self.entrances.range((quest.id, None)..(quest.id + 1, None));
        let named = entrances.filter_map(|(_, state)| quest.state((*state)?));
        let (mut ahead, mut reached) =
            (Vec::from_iter(named.chain(quest.start())), BTreeSet::new());
        let is_eoserv = self.content.rules.quest_dialect == QuestDialect::Eoserv;
        while let Some(state) = ahead.pop() {
            if reached.insert(state.name.as_str()) {
                ahead.extend(state.actions().filter_map(|(action, _)| match action {
                    Action::Goto(name) => quest.state(name),
                    Action::End => quest.state(END),
                    Action::ResetDaily if is_eoserv => quest.state(DONE),
                    _ => None,
                }));
            }
        }
        reached
    }

    fn of_action(&self, action: &Action) -> Option<String> {
        let lack = match action {
            Action::StartQuest { quest, state } => self.quest(*quest, state.as_deref()),
            Action::SetQuestState { quest, state } => self.quest(*quest, Some(state)),
            Action::ResetQuest(quest) => self.quest(*quest, None),
            Action::Say { npc, .. } => (!self.speakers.contains(npc))
                .then(|| format!("no quest NPC has the behaviour id {npc}")),
            Action::Warp(spot, _) => self.spot(*spot),
            Action::GiveItem { item, .. } | Action::RemoveItem { item, .. } => self.item(*item),
            Action::Heal { fee: 1.., .. } => self.item(HEALING_FEE),
            Action::GiveSpell(spell) => self.spell(*spell),
            Action::OpenRecycler => {
                self.content.recycling.is_empty().then(|| "no item has recycles_into".into())
            }
            Action::Set(Trait::Class, class) => self.class(*class),
            Action::Name(Label::Home, home) => self.home(home),
            _ => None,
        };
        let outcome = match action {
            Action::RemoveItem { .. } | Action::Heal { .. } => "those who owe it cannot go on",
            Action::Name(..) => "those who have paid cannot go on",
            Action::GiveItem { .. }
            | Action::GiveSpell(_)
            | Action::OpenRecycler
            | Action::Warp(..)
            | Action::Set(..)
            | Action::StartQuest { .. }
            | Action::SetQuestState { .. } => {
                "this does nothing, and those who have paid cannot go on"
            }
            _ => "this does nothing",
        };
        Some(format!("{}, so {outcome}", lack?))
    }

    fn of_if(&self, condition: &Condition) -> Option<String> {
        match condition {
            Condition::Link(_) | Condition::TalkedTo(_) => {
                Some("an if is tried as its state begins, before any answer; use rule".into())
            }
            _ => self.of_condition(condition),
        }
    }

    fn of_condition(&self, condition: &Condition) -> Option<String> {
        let content = self.content;
        match condition {
            Condition::Not(condition) => self.of_condition(condition),
            Condition::OnMap(map) => lack("map", *map, content.maps.contains_key(map)),
            Condition::OnTile(spot) => self.spot(*spot).or_else(|| self.wall(*spot)),
            Condition::KilledNpcs { npc, .. } => lack("NPC", *npc, content.npcs.contains_key(npc)),
            Condition::UsedItem { item, .. }
            | Condition::Has { item, .. }
            | Condition::Wears(item) => self.item(*item),
            Condition::UsedSpell { spell, .. } | Condition::Knows { spell, .. } => {
                self.spell(*spell)
            }
            Condition::InState { quest, state } => {
                self.quest(*quest, Some(state.as_str()).filter(|it| ![END, DONE].contains(it)))
            }
            Condition::Is(Trait::Class, class) => self.class(*class),
            Condition::CitizenOf(home) => self.home(home),
            _ => None,
        }
    }

    fn item(&self, id: i32) -> Option<String> {
        lack("item", id, self.content.items.contains_key(&id))
    }

    fn spell(&self, id: i32) -> Option<String> {
        lack("spell", id, self.content.spells.contains_key(&id))
    }

    fn class(&self, id: i32) -> Option<String> {
        lack("class", id, id == 0 || self.content.classes.contains_key(&id))
    }

    fn home(&self, name: &str) -> Option<String> {
        (!name.is_empty() && self.content.town.home_called(name).is_none())
            .then(|| format!("there is no home {:?}", shortened(name)))
    }

    fn spot(&self, Spot { map: id, tile }: Spot) -> Option<String> {
        let Some(map) = self.content.maps.get(&id) else { return lack("map", id, false) };
        (!map.contains(tile)).then(|| format!("map {id} has no tile ({}, {})", tile.x, tile.y))
    }

    fn wall(&self, spot: Spot) -> Option<String> {
        let map = self.content.maps.get(&spot.map)?;
        (!map.is_walkable(spot.tile)).then(|| format!("{spot} is a wall, so no step ends there"))
    }

    fn quest(&self, id: i32, state: Option<&str>) -> Option<String> {
        let Some(quest) = self.quests.by_id.get(&id) else { return lack("quest", id, false) };
        let state = state.filter(|state| !quest.is_disabled && quest.state(state).is_none())?;
        Some(format!("quest {id} has no state {:?}", shortened(state)))
    }
}

fn lack(kind: &str, id: i32, is_there: bool) -> Option<String> {
    (!is_there).then(|| format!("there is no {kind} {id}"))
}

fn unanswerable(state: &State, condition: &Condition) -> Option<String> {
    let name = &state.name;
    let offers = |link| {
        let mut actions = state.steps.iter().map(|step| &step.action);
        actions.any(|it| matches!(it, Action::Say { speech, .. } if *speech == Speech::Link(link)))
    };
    match *condition {
        Condition::Link(link) if !offers(link) => {
            Some(format!("the state {name:?} has no link {link}, so this rule never holds"))
        }
        Condition::TalkedTo(npc) if !state.speakers().contains(&npc) => {
            Some(format!("NPC {npc} has no dialog in the state {name:?}, so this rule never holds"))
        }
        _ => None,
    }
}

/// Returns the state that `state` always moves to, whatever the player has or does.
fn forced_move<'q>(quest: &'q Quest, state: &State) -> Option<&'q State> {
    let action = match state.steps.iter().find(|step| step.action.is_a_move()) {
        Some(step) => (step.condition.is_none() && !step.is_alternative).then_some(&step.action)?,
        None => &state.rules.first().filter(|rule| rule.condition == Condition::Always)?.action,
    };
    if let Action::Goto(name) = action { quest.state(name) } else { None }
}

/// Returns one state of each ring of forced moves.
fn looping_states(quest: &Quest) -> BTreeSet<&str> {
    let (mut seen, mut looping) = (BTreeSet::new(), BTreeSet::new());
    for first in &quest.states {
        let (mut path, mut next) = (BTreeSet::new(), Some(first));
        while let Some(state) = next.filter(|state| seen.insert(state.name.as_str())) {
            path.insert(&state.name);
            next = forced_move(quest, state);
        }
        looping.extend(next.filter(|state| path.contains(&state.name)).map(|it| it.name.as_str()));
    }
    looping
}
