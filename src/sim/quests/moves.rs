//! How a quest goes from state to state within a turn.

use super::QuestRunner;
use super::progress::Position;
use super::rules::{counted, stays_true};
use super::turn::{Trigger, Turn, TurnResult};
use crate::content::quest::{Action, BEGIN, DONE, END, Quest, Rule, State};
use crate::content::settings::QuestDialect;
use crate::records::QuestProgress;
use crate::sim::QuestTrace;

impl QuestRunner<'_> {
    pub(super) fn fire<'c>(
        &mut self,
        turn: &mut Turn<'c>,
        quest: &'c Quest,
        rule: &'c Rule,
    ) -> TurnResult<'c> {
        // A `Goto` is not counted here, since `enter` counts it.
        if !matches!(rule.action, Action::Goto(_)) {
            turn.count_move(quest, Trigger::Fire(rule))?;
        }
        if stays_true(rule) {
            self.mark_fired(quest.id, rule, true);
        } else if let Some((tally, _)) = counted(&rule.condition) {
            self.change_progress(quest.id, |it| it.set_tally(tally.key(), 0));
        }
        self.waive_price(turn, quest.id, &rule.condition, &rule.action);
        let facts = self.facts(turn.content, turn.sent_to);
        let guards = facts.and_then(|it| it.guards_of(quest, rule)).unwrap_or_default();
        let own = rule.condition.counts(true).filter(|_| rule.action.leads_on());
        for price in guards.into_iter().chain(own) {
            self.count_price(turn, quest.id, price);
        }
        if let Some(state) =
            self.progress_in(quest.id).and_then(|it| Position::of(quest, it)).map(|it| it.state)
        {
            let nth = state.actions().position(|(action, _)| std::ptr::eq(action, &rule.action));
            self.trace(quest, state, nth);
        }
        self.perform(turn, quest, &rule.action)
    }

    fn trace(&mut self, quest: &Quest, state: &State, action: Option<usize>) {
        let character = self.scene.character(self.session).map(|character| character.id);
        if let Some((character, state)) = character.ok().zip(quest.position_of(&state.name)) {
            let trace = QuestTrace { character, quest: quest.id, state, action };
            self.scene.effects.quest_trace.push(trace);
        }
    }

    pub(super) fn enter<'c>(
        &mut self,
        turn: &mut Turn<'c>,
        quest: &'c Quest,
        state: &'c State,
    ) -> TurnResult<'c> {
        turn.depth += 1;
        turn.count_move(quest, Trigger::Enter(state))?;
        self.trace(quest, state, None);
        self.change_progress(quest.id, |progress| progress.move_to(&state.name));
        if self.dialect() == QuestDialect::Reoserv {
            self.wait_for_changes_of_gear(turn, quest, state);
        }
        let mut has_held = false;
        for (position, step) in state.steps.iter().enumerate() {
            if step.is_alternative && has_held {
                continue;
            }
            if let Some(condition) = &step.condition {
                let progress = self.progress_in(quest.id).cloned().unwrap_or_default();
                let facts = self.facts(turn.content, turn.sent_to);
                has_held = facts.is_some_and(|facts| facts.meets(condition, &progress));
                if let Some(price) = condition.counts(has_held)
                    && state.forks_at(position)
                {
                    self.count_price(turn, quest.id, price);
                }
                if !has_held {
                    continue;
                }
                self.waive_price(turn, quest.id, condition, &step.action);
            }
            self.trace(quest, state, Some(position));
            self.perform(turn, quest, &step.action)?;
            // An `if` that leaves the state guards the lines below it.
            if step.condition.is_some() && step.action.is_a_move() {
                break;
            }
        }
        turn.depth -= 1;
        Ok(())
    }

    /// Keeps each `EquippedItem` and `UnequippedItem` that holds already from firing.
    fn wait_for_changes_of_gear(&mut self, turn: &Turn<'_>, quest: &Quest, state: &State) {
        for rule in state.rules.iter().filter(|rule| rule.names_a_change) {
            let facts = self.facts(turn.content, turn.sent_to);
            if facts.is_some_and(|it| it.meets(&rule.condition, &QuestProgress::default())) {
                self.mark_fired(quest.id, rule, true);
            }
        }
    }

    fn perform<'c>(
        &mut self,
        turn: &mut Turn<'c>,
        quest: &'c Quest,
        action: &'c Action,
    ) -> TurnResult<'c> {
        turn.count_action(quest, action)?;
        let now_ms = self.scene.now_ms;
        if !self.put_on_bill(turn, quest.id, action) {
            return Ok(());
        }
        match action {
            Action::Goto(state) => return self.lead(turn, quest.id, quest.id, Some(state)),
            Action::StartQuest { quest: led, state } if self.can_start(*led) => {
                return self.lead(turn, quest.id, *led, state.as_deref());
            }
            Action::SetQuestState { quest: led, state }
                if self.progress_in(*led).is_some_and(|it| it.state_name().is_some())
                    || turn.content.quests.get(*led).is_none() =>
            {
                return self.lead(turn, quest.id, *led, Some(state));
            }
            Action::End => {
                let is_there = self.progress_in(quest.id).is_some_and(|it| it.state == END);
                if let Some(end) = quest.state(END).filter(|_| !is_there) {
                    return self.enter(turn, quest, end);
                }
                self.change_progress(quest.id, |progress| {
                    progress.is_finished = true;
                    // The `end` state's rules still apply, so their marks are kept.
                    progress.tallies.retain(|_, _| is_there);
                })
            }
            Action::Reset => return self.start_over(turn, quest),
            Action::ResetQuest(other) => self.change_progress(*other, |it| it.reset(now_ms)),
            Action::ResetDaily => return self.finish_round(turn, quest),
            _ => return self.act_on_player(turn, quest, action),
        };
        Ok(())
    }

    /// Counts a round of a daily quest, and lets the quest start over.
    fn finish_round<'c>(&mut self, turn: &mut Turn<'c>, quest: &'c Quest) -> TurnResult<'c> {
        let now_ms = self.scene.now_ms;
        self.change_progress(quest.id, |progress| {
            progress.done_today = progress.done_on_the_day_of(now_ms).saturating_add(1);
            progress.done_at_ms = now_ms;
        });
        self.start_over(turn, quest)
    }

    /// Resets a quest. EOSERV keeps one with a counted round in its state `Done`.
    fn start_over<'c>(&mut self, turn: &mut Turn<'c>, quest: &'c Quest) -> TurnResult<'c> {
        let (now_ms, dialect) = (self.scene.now_ms, self.dialect());
        let was_done = self.progress_in(quest.id).is_some_and(|it| it.state == DONE);
        self.change_progress(quest.id, |progress| progress.reset(now_ms));
        let is_parked = self.progress_in(quest.id).is_some_and(|it| it.is_parked(dialect));
        let done = quest.state(DONE).filter(|_| is_parked && !was_done);
        done.map_or(Ok(()), |done| self.enter(turn, quest, done))
    }

    /// Takes a quest to a state, or to its start.
    fn lead<'c>(
        &mut self,
        turn: &mut Turn<'c>,
        leader: i32,
        id: i32,
        state: Option<&str>,
    ) -> TurnResult<'c> {
        let quest = turn.content.quests.get(id);
        let found = quest.and_then(|it| state.map_or(it.start(), |name| it.state(name)));
        let due = match (quest, found) {
            // The state is marked as due. Otherwise, disabling a script for a while would lose the
            // player this quest for good.
            (Some(quest), _) if quest.is_disabled => state.unwrap_or(BEGIN),
            (_, Some(state)) if turn.skipped.contains(&id) => &state.name,
            (Some(quest), Some(state)) => {
                self.share_bill(turn, leader, id);
                return self.enter(turn, quest, state);
            }
            _ => {
                self.note_undelivered(turn, leader);
                return Ok(());
            }
        };
        self.move_later(id, due);
        self.hand_over_bill(turn, leader, id);
        Ok(())
    }
}
