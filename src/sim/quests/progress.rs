//! Reads and changes a character's stored quest progress.

use std::collections::BTreeMap;

use super::QuestRunner;
use super::rules::counted;
use crate::content::quest::{BEGIN, DONE, END, Good, Quest, Quests, Rule, RuleSet, State, Subject};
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
            Self::Fired(rule) => ["fired ", &rule.key].concat(),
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
        let lasting = self.tallies.iter().filter(|(key, _)| is_lasting(key));
        lasting.map(|(key, count)| (key.clone(), *count)).collect()
    }

    pub(super) fn reset(&mut self, now_ms: i64) {
        *self = match self.done_on_the_day_of(now_ms) {
            0 => Self::default(),
            done_today => Self { done_today, done_at_ms: self.done_at_ms, ..Self::default() },
        };
    }
}

/// The quests whose progress has changed since the last save. `None` means that it is forgotten.
pub(super) type Unsaved = BTreeMap<i32, Option<QuestProgress>>;

/// A character's progress in every quest, with the changes that are not saved yet.
#[derive(Clone, Copy)]
pub(super) struct AllProgress<'p> {
    pub saved: &'p BTreeMap<i32, QuestProgress>,
    pub unsaved: &'p Unsaved,
}

impl<'p> AllProgress<'p> {
    pub fn is_empty(self) -> bool {
        self.saved.is_empty() && self.unsaved.is_empty()
    }

    pub fn get(self, quest: i32) -> Option<&'p QuestProgress> {
        self.unsaved.get(&quest).map_or_else(|| self.saved.get(&quest), Option::as_ref)
    }

    pub fn iter(self) -> impl Iterator<Item = (i32, &'p QuestProgress)> {
        let unchanged = self.saved.iter().filter(move |(id, _)| !self.unsaved.contains_key(id));
        let changed = self.unsaved.iter().filter_map(|(id, it)| Some((id, it.as_ref()?)));
        unchanged.chain(changed).map(|(id, progress)| (*id, progress))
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
    pub(super) fn all_progress(&self) -> Option<AllProgress<'_>> {
        let own = || Some(&self.scene.holdings(self.session).ok()?.belongings().quests);
        Some(AllProgress { saved: self.lent_progress.or_else(own)?, unsaved: &self.unsaved })
    }

    pub(super) fn progress_in(&self, quest: i32) -> Option<&QuestProgress> {
        self.all_progress()?.get(quest)
    }

    pub(super) fn has_begun(&self, quest: i32) -> bool {
        self.progress_in(quest).is_some_and(|it| it.is_finished || !it.state.is_empty())
    }

    pub(super) fn can_start(&self, quest: i32) -> bool {
        !self.has_begun(quest)
            || self.progress_in(quest).is_some_and(|it| it.is_parked(self.dialect()))
    }

    /// Changes the progress in a quest, so that all of its rules are looked at again.
    pub(super) fn change_progress(&mut self, quest: i32, change: impl FnOnce(&mut QuestProgress)) {
        let old = self.progress_in(quest).cloned();
        let mut new = old.clone().unwrap_or_default();
        change(&mut new);
        let new = Some(new).filter(|new| *new != QuestProgress::default());
        self.questing.agenda.add(quest, RuleSet::ALL);
        if old == new {
            return;
        }
        let [old_name, new_name] = [&old, &new].map(|it| it.as_ref()?.state_name());
        if old_name != new_name {
            self.questing.agenda.note_new_state(quest);
        }
        if old.as_ref().map(|old| &old.state) != new.as_ref().map(|new| &new.state) {
            // The open page's links would mean something else in the new state.
            self.questing.page.take_if(|page| page.quest == quest);
        }
        self.unsaved.insert(quest, new);
    }

    /// Changes one count of a quest that the player is in. The caller puts any rule that reads the
    /// count on the agenda.
    pub(super) fn change_tally(&mut self, quest: i32, key: String, change: impl Fn(i32) -> i32) {
        let Some(old) = self.progress_in(quest) else { return };
        let count = change(old.tally(&key));
        if count == old.tally(&key) {
            return;
        }
        let copy = (!self.unsaved.contains_key(&quest)).then(|| old.clone());
        if let Some(progress) = self.unsaved.entry(quest).or_insert(copy) {
            progress.set_tally(key, count);
        }
    }

    /// Saves each quest that has changed, once however often it changed.
    pub(super) fn save_progress(&mut self) {
        for (quest, progress) in std::mem::take(&mut self.unsaved) {
            let saved = self.scene.ledger().set_quest(self.session, quest, progress);
            self.scene.explain(self.session, saved.map_err(Into::into));
        }
    }

    /// Notes whether a rule that is on the agenda has fired.
    pub(super) fn mark_fired(&mut self, quest: i32, rule: &Rule, has_fired: bool) {
        self.change_tally(quest, Mark::Fired(rule).key(), |_| has_fired.into());
    }

    pub(super) fn move_later(&mut self, quest: i32, state: &str) {
        self.change_progress(quest, |progress| progress.move_later(state))
    }

    /// Adds one to `tally` in each quest that has a rule waiting for a higher count of it.
    pub(super) fn count_towards_quests(&mut self, tally: Tally) {
        let subject = match tally {
            Tally::NpcsKilled(npc) => Subject::NpcsKilled(npc),
            Tally::PlayersKilled => Subject::PlayersKilled,
            Tally::ItemsUsed(item) => Subject::ItemsUsed(item),
            Tally::SpellsUsed(spell) => Subject::SpellsUsed(spell),
            Tally::Roll => return,
        };
        let if_waiting = |Position { quest, state, progress }: Position<'_, '_>| {
            let readers = state.readers.of(subject).filter(|_| progress.obeys_rules())?;
            let so_far = progress.tally(&tally.key());
            let mut wanted = state.rules.iter().filter_map(|rule| counted(&rule.condition));
            wanted.any(|(it, count)| it == tally && so_far < count).then_some((quest.id, readers))
        };
        let Some(facts) = self.facts(&self.scene.content, None) else { return };
        for (quest, readers) in Vec::from_iter(facts.positions().filter_map(if_waiting)) {
            self.change_tally(quest, tally.key(), |count| count + 1);
            self.questing.agenda.add(quest, readers);
        }
    }
}
