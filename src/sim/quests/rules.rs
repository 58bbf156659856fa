//! Decides whether a condition holds, and so what a quest has to do next.

use std::collections::BTreeMap;

use super::QuestRunner;
use super::progress::{AllProgress, Mark, Position};
use super::turn::Trigger;
use crate::content::formula::{Figures, Scope, Var};
use crate::content::quest::{Action, Condition, Price, Quest, Rule};
use crate::content::{Content, Spot};
use crate::records::{QuestProgress, Tally};
use crate::sim::character::Character;

/// Returns what a condition counts, and how many it wants.
pub(super) fn counted(condition: &Condition) -> Option<(Tally, i32)> {
    match *condition {
        Condition::KilledNpcs { npc, count } => Some((Tally::NpcsKilled(npc), count)),
        Condition::KilledPlayers(count) => Some((Tally::PlayersKilled, count)),
        Condition::UsedItem { item, count } => Some((Tally::ItemsUsed(item), count)),
        Condition::UsedSpell { spell, count } => Some((Tally::SpellsUsed(spell), count)),
        _ => None,
    }
}

/// Says whether a rule still holds in the same state after it fires, so that it must not fire again
/// yet.
pub(super) fn stays_true(rule: &Rule) -> bool {
    !rule.action.is_a_move() && !is_an_answer(rule) && counted(&rule.condition).is_none()
}

fn is_an_answer(rule: &Rule) -> bool {
    matches!(rule.condition, Condition::Link(_) | Condition::TalkedTo(_))
}

/// The facts about a character that conditions are tested against.
pub(super) struct Facts<'c, 'p> {
    content: &'c Content,
    pub character: &'p Character,
    /// The character's quests. During a turn, the character's own record of them is out of date.
    pub quests: AllProgress<'p>,
    /// The spot where the character is, or where a script has just sent it.
    pub spot: Spot,
    pub now_ms: i64,
}

impl QuestRunner<'_> {
    pub(super) fn facts<'c>(
        &self,
        content: &'c Content,
        sent_to: Option<Spot>,
    ) -> Option<Facts<'c, '_>> {
        let character = self.scene.character(self.session).ok()?;
        let spot = sent_to.or(self.questing.crossing).unwrap_or(character.standing.spot);
        Some(Facts {
            content,
            character,
            quests: self.all_progress()?,
            spot,
            now_ms: self.scene.now_ms,
        })
    }
}

impl Character {
    /// Says whether a condition of a quest holds where the character stands.
    pub fn meets(
        &self,
        content: &Content,
        now_ms: i64,
        condition: &Condition,
        progress: &QuestProgress,
    ) -> bool {
        let (saved, unsaved) = (&self.holdings.belongings().quests, &BTreeMap::new());
        let quests = AllProgress { saved, unsaved };
        Facts { content, character: self, quests, spot: self.standing.spot, now_ms }
            .meets(condition, progress)
    }
}

impl<'c, 'p> Facts<'c, 'p> {
    pub fn position(&self, quest: i32) -> Option<Position<'c, 'p>> {
        Position::of(self.content.quests.playable(quest)?, self.quests.get(quest)?)
    }

    /// Returns where the character is in each quest, in no particular order.
    pub fn positions(&self) -> impl Iterator<Item = Position<'c, 'p>> {
        let quests = &self.content.quests;
        self.quests.iter().filter_map(|(id, it)| Position::of(quests.playable(id)?, it))
    }

    pub fn figures(&self) -> Figures {
        let Spot { map, tile } = self.spot;
        let place = [(Var::Map, map), (Var::X, tile.x), (Var::Y, tile.y)];
        self.character.figures(self.content).with(place)
    }

    pub fn meets(&self, condition: &Condition, progress: &QuestProgress) -> bool {
        let Self { content, character, quests, spot, now_ms } = *self;
        let belongings = character.holdings.belongings();
        match condition {
            Condition::Always => true,
            Condition::Link(_) | Condition::TalkedTo(_) => false,
            Condition::DoneDaily(count) => progress.done_on_the_day_of(now_ms) >= *count,
            Condition::OnMap(map) => spot.map == *map,
            Condition::OnTile(wanted) => spot == *wanted,
            Condition::KilledNpcs { .. }
            | Condition::KilledPlayers(_)
            | Condition::UsedItem { .. }
            | Condition::UsedSpell { .. } => counted(condition)
                .is_some_and(|(tally, count)| progress.tally(&tally.key()) >= count),
            Condition::Has { item, amount } => character.holdings.amount(*item) >= *amount,
            Condition::Wears(item) => belongings.worn.contains(item),
            Condition::Knows { spell, level } => {
                belongings.spells.get(spell).is_some_and(|own| own >= level)
            }
            Condition::Is(which, value) => character.number(*which) == *value,
            Condition::Within(which, range) => range.contains(&character.number(*which)),
            Condition::HpBelow(percent) => {
                character.standing.hp < character.percent_of_max_hp(*percent)
            }
            Condition::PartyOf(least) => character.party_size.is_some_and(|size| size >= *least),
            Condition::InState { quest, state } => {
                quests.get(*quest).and_then(QuestProgress::state_name) == Some(state)
            }
            Condition::CitizenOf(home) => {
                let [own, wanted] = [&character.repute.home, home]
                    .map(|name| content.town.home_called(name).map_or(name, |home| &home.key));
                own.eq_ignore_ascii_case(wanted)
            }
            Condition::Rolled { least, most } => {
                (*least..=*most).contains(&progress.tally(&Tally::Roll.key()))
            }
            Condition::Formula(formula) => {
                let own = self.figures();
                let mut scope = Scope { own: &own, target: &Figures::NONE, random: &mut || 0.0 };
                formula.value(&mut scope).abs() > 0.0
            }
            Condition::Not(condition) => !self.meets(condition, progress),
        }
    }

    /// Returns the prices checked by the rules that were tried before `fired`, did not hold, and
    /// would have led elsewhere. If `fired` answers a dialog, every other rule counts as tried
    /// before it.
    pub fn guards_of(&self, quest: &Quest, fired: &Rule) -> Option<Vec<Price>> {
        let progress = self.quests.get(quest.id)?;
        let rules = Position::of(quest, progress)?.state.rules.iter();
        let tried = rules.take_while(|rule| is_an_answer(fired) || rule.key != fired.key);
        let failed =
            tried.filter(|it| it.action.leads_on() && !self.meets(&it.condition, progress));
        Some(failed.filter_map(|rule| rule.condition.counts(false)).collect())
    }

    /// Returns what a rule of a quest's present state is ready to do.
    pub fn trigger_of(&self, rule: &'c Rule, progress: &QuestProgress) -> Option<Trigger<'c>> {
        #[cfg(test)]
        super::tests::cost::count(|work| work.rules += 1);
        if progress.is_finished && (!progress.obeys_rules() || rule.action == Action::End) {
            return None;
        }
        let has_fired = (stays_true(rule) || rule.names_a_change)
            && !progress.tallies.is_empty()
            && progress.tally(&Mark::Fired(rule).key()) > 0;
        match (self.meets(&rule.condition, progress), has_fired) {
            (true, false) => Some(Trigger::Fire(rule)),
            (false, true) => Some(Trigger::Rearm(rule)),
            _ => None,
        }
    }
}
