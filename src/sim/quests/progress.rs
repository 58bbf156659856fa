//! Reads and changes a character's stored quest progress.

use std::collections::BTreeMap;

use super::QuestRunner;
use super::rules::counted;
use crate::content::quest::{BEGIN, DONE, END, Good, Quest, Quests, Rule, State};
use crate::content::settings::QuestDialect;
use crate::records::{DAY_MS, QuestProgress, Tally};
use crate::sim::character::Character;

/// A note that is stored among a quest's tallies. The keys are stored, so they never change.
#[derive(Clone, Copy)]
pub(super) enum Mark<'a> {
    /// The state's actions have yet to run.
    Due,
    /// A rule has held ever since it fired, or since its state began if it waits for a change.
    Fired(&'a Rule),
    /// How much of a good the quest has counted and not yet taken. It outlasts its state.
    Promised(Good),
    /// How much of a promise the player has already been rewarded for. It outlasts its state.
    Owed(Good),
    /// The quest has taken something from the player. It outlasts its state.
    Paid,
}

const PROMISED: &str = "promised";
const OWED: &str = "owed";
const PAID: &str = "paid";

fn is_lasting(key: &str) -> bool {
    key.starts_with(PROMISED) || key.starts_with(OWED) || key == PAID
}

/// Returns the key of [`Mark::Owed`] for that of a [`Mark::Promised`].
pub(super) fn owed_key(promised: &str) -> Option<String> {
    Some(format!("{OWED}{}", promised.strip_prefix(PROMISED)?))
}

impl Mark<'_> {
    pub fn key(self) -> String {
        match self {
            Self::Due => "due".into(),
            Self::Fired(rule) => format!("fired {}", rule.key),
            Self::Promised(Good::Item(item)) => format!("{PROMISED} {item}"),
            Self::Promised(Good::Number(which)) => format!("{PROMISED} {}", which.name()),
            Self::Owed(good) => Self::Promised(good).key().replacen(PROMISED, OWED, 1),
            Self::Paid => PAID.into(),
        }
    }
}

impl QuestProgress {
    pub(super) fn tally(&self, key: &str) -> i32 {
        self.tallies.get(key).copied().unwrap_or(0)
    }

    pub(super) fn set_tally(&mut self, key: String, count: i32) {
        match count {
            0 => self.tallies.remove(&key),
            _ => self.tallies.insert(key, count),
        };
    }

    pub(super) fn is_due(&self) -> bool {
        !self.tallies.is_empty() && self.tally(&Mark::Due.key()) > 0
    }

    /// Returns how often the quest was done on the day of `now_ms`. A day ends at midnight UTC.
    pub(super) fn done_on_the_day_of(&self, now_ms: i64) -> i32 {
        if self.done_at_ms.div_euclid(DAY_MS) == now_ms.div_euclid(DAY_MS) {
            self.done_today
        } else {
            0
        }
    }

    /// Says whether the state's rules apply. Only a state called `end` has rules that outlive the
    /// quest.
    pub(super) fn obeys_rules(&self) -> bool {
        !self.is_finished || self.state == END
    }

    /// Says whether the quest is in a state from which it starts over.
    pub(super) fn is_parked(&self, dialect: QuestDialect) -> bool {
        dialect == QuestDialect::Eoserv && self.state_name() == Some(DONE)
    }

    pub(super) fn move_to(&mut self, state: &str) {
        (self.state, self.is_finished) = (state.into(), state == END);
        self.tallies.retain(|key, _| is_lasting(key));
    }

    /// Moves to a state now, and leaves its actions until they can run.
    pub(in crate::sim) fn move_later(&mut self, state: &str) {
        self.move_to(state);
        self.set_tally(Mark::Due.key(), 1);
    }

    pub(super) fn lasting_marks(&self) -> BTreeMap<String, i32> {
        self.tallies.clone().into_iter().filter(|(key, _)| is_lasting(key)).collect()
    }

    pub(super) fn reset(&mut self, now_ms: i64) {
        *self = match self.done_on_the_day_of(now_ms) {
            0 => Self::default(),
            done_today => Self { done_today, done_at_ms: self.done_at_ms, ..Self::default() },
        };
    }
}

/// A quest that a character is in, at a state that its script has.
#[derive(Clone, Copy)]
pub(super) struct Position<'c, 'p> {
    pub quest: &'c Quest,
    pub state: &'c State,
    pub progress: &'p QuestProgress,
}

impl<'c, 'p> Position<'c, 'p> {
    pub fn of(quest: &'c Quest, progress: &'p QuestProgress) -> Option<Self> {
        // `begin` stands for the start, whatever the script calls that now.
        let start = || quest.start().filter(|_| progress.state == BEGIN);
        Some(Self { quest, state: quest.state(&progress.state).or_else(start)?, progress })
    }
}

impl Character {
    /// Returns where the character is in each quest. Progress in a quest or a state that the world
    /// lacks is passed over, and so kept.
    pub(super) fn positions<'c>(
        &self,
        quests: &'c Quests,
    ) -> impl Iterator<Item = Position<'c, '_>> {
        let records = self.holdings.belongings().quests.iter();
        records.filter_map(|(id, progress)| Position::of(quests.playable(*id)?, progress))
    }

    /// Returns whether the character has a quest under way that involves this NPC, but whose script
    /// or state no longer exists.
    pub(super) fn has_lost_quest(&self, quests: &Quests, npc: i32) -> bool {
        let speaks = |quest: &Quest| quest.states.iter().any(|it| it.speakers().contains(&npc));
        self.holdings.belongings().quests.iter().any(|(id, progress)| {
            let is_under_way = !progress.is_finished && !progress.state.is_empty();
            let position = quests.playable(*id).and_then(|quest| Position::of(quest, progress));
            is_under_way
                && position.is_none()
                && (*id == npc || quests.get(*id).is_some_and(speaks))
        })
    }
}

impl QuestRunner<'_> {
    pub(super) fn progress_in(&self, quest: i32) -> Option<&QuestProgress> {
        self.scene.holdings(self.session).ok()?.belongings().quests.get(&quest)
    }

    pub(super) fn has_begun(&self, quest: i32) -> bool {
        self.progress_in(quest).is_some_and(|it| it.is_finished || !it.state.is_empty())
    }

    pub(super) fn can_start(&self, quest: i32) -> bool {
        !self.has_begun(quest)
            || self.progress_in(quest).is_some_and(|it| it.is_parked(self.dialect()))
    }

    /// Changes the progress in a quest, and saves it if it now differs.
    pub(super) fn change_progress(&mut self, quest: i32, change: impl FnOnce(&mut QuestProgress)) {
        let old = self.progress_in(quest);
        let mut new = old.cloned().unwrap_or_default();
        change(&mut new);
        let new = Some(new).filter(|new| *new != QuestProgress::default());
        if old == new.as_ref() {
            return;
        }
        if old.map(|old| &old.state) != new.as_ref().map(|new| &new.state) {
            // The open page's links would mean something else in the new state.
            self.questing.page.take_if(|page| page.quest == quest);
        }
        let saved = self.scene.ledger().set_quest(self.session, quest, new);
        self.scene.explain(self.session, saved.map_err(Into::into));
    }

    pub(super) fn mark(&mut self, quest: i32, mark: Mark<'_>, count: i32) {
        self.change_progress(quest, |progress| progress.set_tally(mark.key(), count));
    }

    pub(super) fn move_later(&mut self, quest: i32, state: &str) {
        self.change_progress(quest, |progress| progress.move_later(state))
    }

    /// Adds one to `tally` in each quest that has a rule waiting for a higher count of it.
    pub(super) fn count_towards_quests(&mut self, tally: Tally) {
        let is_waiting = |Position { state, progress, .. }: &Position<'_, '_>| {
            let mut wanted = state.rules.iter().filter_map(|rule| counted(&rule.condition));
            progress.obeys_rules()
                && wanted.any(|(it, count)| it == tally && progress.tally(&tally.key()) < count)
        };
        let Ok(character) = self.scene.character(self.session) else { return };
        let waiting = character.positions(&self.scene.content.quests).filter(is_waiting);
        for quest in Vec::from_iter(waiting.map(|position| position.quest.id)) {
            self.change_progress(quest, |progress| {
                progress.set_tally(tally.key(), progress.tally(&tally.key()) + 1)
            });
        }
    }
}
