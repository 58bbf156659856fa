//! The ways through quests, and what quests give.

use std::collections::BTreeSet;

use eolib::protocol::r#pub::{ItemType, NpcType};

use super::{Builder, EXPERIENCE, FIANCE, PK_MAP, RECYCLER, SET_LEVEL};
use crate::content::Content;
use crate::content::quest::{Action, Condition, DONE, END, FIRST_QUEST, Quest, Speech, State};
use crate::content::settings::QuestDialect;
use crate::content::traits::{Label, Trait};
use crate::protocol::geometry::at;
use crate::report::facts::{Fact, How};
use crate::report::titles;
use crate::sim::outfit;

pub(in crate::report) const NO_DIALOG: Fact<'_> = Fact::Other("no dialog offers that answer");
pub(in crate::report) const DISABLED: Fact<'_> = Fact::Other("that quest is disabled");

/// A condition, and whether it must be true or false.
pub(in crate::report) type Term<'a> = (&'a Condition, bool);

/// A step or a rule of a state, with one choice of all that it takes for it to run.
pub(in crate::report) struct Deed<'a> {
    pub action: &'a Action,
    pub line: usize,
    /// The position among the state's steps, or `None` for a rule.
    pub step: Option<usize>,
    pub terms: Vec<Term<'a>>,
    /// The behaviour id of the NPC that is answered.
    pub speaker: Option<i32>,
}

fn term(condition: &Condition, holds: bool) -> Term<'_> {
    match condition {
        Condition::Not(opposite) => term(opposite, !holds),
        _ => (condition, holds),
    }
}

fn is_an_answer(condition: &Condition) -> bool {
    matches!(condition, Condition::Link(_) | Condition::TalkedTo(_))
}

/// Lists what can happen in a state. Whatever would have left the state earlier must not hold.
pub(in crate::report) fn deeds(state: &State) -> Vec<Deed<'_>> {
    let (mut deeds, mut guards, mut failed) = (Vec::new(), Vec::new(), Vec::new());
    for (position, step) in state.steps.iter().enumerate() {
        failed.retain(|_| step.is_alternative);
        let own = step.condition.as_ref().map(|it| term(it, true));
        let terms = guards.iter().chain(&failed).copied().chain(own).collect();
        let (action, line) = (&step.action, step.line.0);
        deeds.push(Deed { action, line, step: Some(position), terms, speaker: None });
        let opposite = own.map(|(condition, holds)| (condition, !holds));
        if failed.is_empty() && action.is_a_move() {
            guards.extend(opposite);
        } else {
            failed.extend(opposite);
        }
    }
    let lines = Vec::from_iter(deeds.iter().filter_map(|deed| match *deed.action {
        Action::Say { npc, speech, .. } if speech != Speech::Chat => {
            Some((npc, speech, deed.terms.clone()))
        }
        _ => None,
    }));
    for (position, rule) in state.rules.iter().enumerate() {
        let tried = state.rules.iter().take(if is_an_answer(&rule.condition) {
            usize::MAX
        } else {
            position
        });
        let leaving = tried.filter(|it| it.action.is_a_move() && !is_an_answer(&it.condition));
        let shared = guards.iter().copied().chain(leaving.map(|it| term(&it.condition, false)));
        let offers = lines.iter().filter(|(npc, speech, _)| match rule.condition {
            Condition::Link(link) => *speech == Speech::Link(link),
            Condition::TalkedTo(wanted) => *npc == wanted,
            _ => false,
        });
        let mut choices = Vec::from_iter(offers.map(|(npc, _, terms)| (Some(*npc), terms.clone())));
        choices.dedup();
        if choices.is_empty() {
            choices.push((None, vec![term(&rule.condition, true)]));
        }
        for (speaker, mut terms) in choices {
            terms.extend(shared.clone());
            deeds.push(Deed {
                action: &rule.action,
                line: rule.line.0,
                step: None,
                terms,
                speaker,
            });
        }
    }
    deeds
}

/// Returns the fact of a quest's state, or `None` where a character can have that state's name
/// without the script's running it.
pub(super) fn in_state<'a>(content: &Content, quest: i32, state: &'a str) -> Option<Fact<'a>> {
    let is_off = content.quests.get(quest).is_some_and(|it| it.is_disabled);
    (!is_off && ![END, DONE].contains(&state)).then_some(Fact::State(quest, state))
}

fn home(content: &Content, name: &str) -> Option<Fact<'static>> {
    let home = content.town.home_called(name.trim())?;
    content.town.homes.iter().position(|it| std::ptr::eq(it, home)).map(Fact::Home)
}

impl<'a> Deed<'a> {
    /// Returns the facts without which this cannot run. That something is false needs none.
    pub fn needs(&self, content: &Content) -> Vec<Fact<'a>> {
        let held = self.terms.iter().filter(|(_, holds)| *holds);
        let needs = held.filter_map(|(condition, _)| need(content, condition));
        needs.chain(self.speaker.map(Fact::Speaker)).collect()
    }
}

fn need<'a>(content: &Content, condition: &'a Condition) -> Option<Fact<'a>> {
    use ItemType::{Alcohol, CureCurse, EffectPotion, ExpReward, HairDye, Heal, Teleport};
    let type_of = |item| content.items.get(&item).map(|it| it.r#type);
    Some(match *condition {
        Condition::Link(_) | Condition::TalkedTo(_) => NO_DIALOG,
        Condition::OnMap(map) => Fact::Map(map),
        Condition::OnTile(spot) => Fact::Tile(spot.map, spot.tile.x, spot.tile.y),
        Condition::KilledNpcs { npc, .. } => Fact::Kills(npc),
        Condition::KilledPlayers(_) => PK_MAP,
        Condition::UsedItem { item, .. } => match type_of(item) {
            None
            | Some(Alcohol | CureCurse | EffectPotion | ExpReward | HairDye | Heal | Teleport) => {
                Fact::Item(item)
            }
            Some(_) => Fact::Other("an item of that type cannot be used"),
        },
        Condition::Wears(item @ 1..) => match type_of(item).map(|it| outfit::for_item(it, 0)) {
            Some(None) => Fact::Other("an item of that type cannot be worn"),
            _ => Fact::Item(item),
        },
        Condition::Has { item, amount: 1.. } => Fact::Item(item),
        Condition::UsedSpell { spell, .. } | Condition::Knows { spell, .. } => Fact::Spell(spell),
        Condition::Is(Trait::Class, class) => Fact::Class(class),
        Condition::Within(Trait::Level, ref range) if *range.start() > 0 => {
            Fact::Level(*range.start())
        }
        Condition::InState { quest, ref state } => in_state(content, quest, state)?,
        Condition::CitizenOf(ref name) => home(content, name)?,
        _ => return None,
    })
}

impl<'a> Builder<'a, '_> {
    pub(super) fn quests(&mut self) {
        let content = self.content;
        self.graph.link(Fact::Offered(FIRST_QUEST), &[]);
        let speakers = content.npcs.values().filter(|it| it.record.r#type == NpcType::Quest);
        for kind in speakers {
            for quest in content.quests.offered_by(kind.record.behavior_id) {
                let words = format!("{} offers it", titles::npc(content, kind.id));
                let how = How::new(words, kind.place.clone());
                self.graph.add(Fact::Offered(quest.id), &[Fact::Meets(kind.id)], &how);
            }
        }
        content.quests.iter().for_each(|quest| self.quest(quest));
        self.tiles();
    }

    fn quest(&mut self, quest: &'a Quest) {
        let (content, id) = (self.content, quest.id);
        if let Some(start) = quest.start().filter(|_| !quest.is_disabled) {
            self.graph.link(Fact::State(id, &start.name), &[Fact::Offered(id)]);
        }
        if quest.state(END).is_some() {
            self.graph.link(Fact::Finished(id), &[Fact::State(id, END)]);
        }
        for state in &quest.states {
            let here = if quest.is_disabled { DISABLED } else { Fact::State(id, &state.name) };
            for deed in deeds(state) {
                let needs = Vec::from_iter([here].into_iter().chain(deed.needs(content)));
                let (gains, verb) = self.gains(quest, deed.action);
                for gain in gains {
                    let words = format!("{} {verb}", titles::quest(content, id));
                    let how = How::new(words, content.quests.place(id, deed.line));
                    self.graph.add(gain, &needs, &how);
                }
            }
        }
    }

    /// Returns what an action gives, and the words for that.
    fn gains(&self, quest: &'a Quest, action: &'a Action) -> (Vec<Fact<'a>>, &'static str) {
        let content = self.content;
        let own = |name| quest.state(name).map(|it| Fact::State(quest.id, &it.name));
        let other = |id, name: Option<&str>| {
            let quest = content.quests.playable(id)?;
            Some(Fact::State(id, &name.map_or(quest.start(), |name| quest.state(name))?.name))
        };
        let ending = |state| {
            (Vec::from_iter([Some(Fact::Finished(quest.id)), state].into_iter().flatten()), "ends")
        };
        let parked = own(DONE).filter(|_| content.rules.quest_dialect == QuestDialect::Eoserv);
        let gain = match *action {
            Action::End => return ending(own(END)),
            Action::ResetDaily => return ending(parked),
            Action::Warp(to, _) => {
                return (Vec::from_iter(self.floors.area(to)), "sends players there");
            }
            Action::Goto(ref name) => own(name),
            Action::StartQuest { quest, ref state } => other(quest, state.as_deref()),
            Action::SetQuestState { quest, ref state } => other(quest, Some(state)),
            Action::GiveItem { item, amount: 1.. } if content.items.contains_key(&item) => {
                Some(Fact::Item(item))
            }
            Action::GiveSpell(spell) if content.spells.contains_key(&spell) => {
                Some(Fact::Spell(spell))
            }
            Action::GiveExperience(1..) => Some(EXPERIENCE),
            Action::Set(Trait::Level | Trait::Experience, _)
            | Action::Add(Trait::Level | Trait::Experience, 1..) => Some(SET_LEVEL),
            Action::Set(Trait::Class, class) => Some(Fact::Class(class)),
            Action::Add(Trait::Class, _) => {
                return (content.classes.keys().map(|id| Fact::Class(*id)).collect(), "gives it");
            }
            Action::Name(Label::Home, ref name) => home(content, name),
            Action::Name(Label::Fiance, _) => Some(FIANCE),
            Action::OpenRecycler => Some(RECYCLER),
            _ => None,
        };
        (Vec::from_iter(gain), if action.leads_on() { "leads there" } else { "gives it" })
    }

    /// Adds the tiles that rules wait for. A step onto a warp counts, and so does a chair.
    fn tiles(&mut self) {
        for tile in
            BTreeSet::from_iter(self.graph.needs().filter(|it| matches!(it, Fact::Tile(..))))
        {
            let Fact::Tile(map, x, y) = tile else { continue };
            let Some(floor) = self.floors.0.get(&map) else { continue };
            let can_enter = floor.map.is_walkable(at(x, y)) || floor.is_a_chair(at(x, y));
            let beside = floor.areas_beside(at(x, y)).into_iter().filter(|_| can_enter);
            beside.chain(floor.area(at(x, y))).for_each(|area| self.graph.link(tile, &[area]));
        }
    }
}
