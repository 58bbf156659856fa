//! Follows a plan, and tries other ways when one fails.

use std::collections::{BTreeMap, BTreeSet};

use eolib::protocol::r#pub::NpcType;
use pathfinding::directed::bfs::bfs_reach;

use super::plan::{Need, Plan, Point, Trigger, Way};
use super::player::Player;
use super::travel::holds_on;
use super::{Snag, Tried};
use crate::content::quest::{Action, Condition, DONE, END, Quest};
use crate::content::settings::QuestDialect;
use crate::sim::AdminAction;

/// A way is given up when it has failed this often.
const MAX_FAILURES: u32 = 3;

/// A way that depends on `Roll` is given up when it has failed this often.
const MAX_UNLUCKY_ROLLS: u32 = 1000;

/// The most quests that may each wait for the next.
const MAX_ERRANDS: usize = 6;

/// A move of a quest that the bot is working on.
pub(super) struct Errand<'w> {
    pub quest: i32,
    from: Option<Point>,
    to: Point,
    /// How long the trace was when the errand began.
    since: usize,
    pub needs: Vec<Need<'w>>,
}

struct Setback {
    failures: u32,
    is_final: bool,
    /// How many ways were left to go, unless this one was only a last resort.
    ways_left: Option<usize>,
    snag: Snag,
}

/// The ways of a plan that have failed, by their positions.
#[derive(Default)]
pub(super) struct Setbacks(BTreeMap<usize, Setback>);

impl Setbacks {
    pub fn count(&self) -> u32 {
        self.0.values().map(|setback| setback.failures).sum()
    }

    pub fn allow(&self, way: usize) -> bool {
        self.0.get(&way).is_none_or(|setback| !setback.is_final)
    }

    fn add(&mut self, way: usize, most: u32, ways_left: Option<usize>, snag: Snag) {
        let earlier = self.0.remove(&way);
        let failures = earlier.as_ref().map_or(0, |setback| setback.failures) + 1;
        // The server tells a player only once why a quest is held up.
        let fuller = earlier.map(|it| it.snag).filter(|it| it.cause.starts_with(&snag.cause));
        let snag = fuller.unwrap_or(snag);
        self.0.insert(way, Setback { failures, is_final: failures >= most, ways_left, snag });
    }

    /// Returns why ways were given up, nearest to the end first.
    pub fn into_snags(self) -> Vec<Snag> {
        let mut setbacks = Vec::from_iter(self.0.into_values());
        if setbacks.iter().any(|setback| setback.is_final) {
            setbacks.retain(|setback| setback.is_final);
        }
        if setbacks.iter().any(|setback| setback.ways_left.is_some()) {
            setbacks.retain(|setback| setback.ways_left.is_some());
        }
        setbacks.sort_by_key(|setback| setback.ways_left);
        setbacks.dedup_by(|a, b| a.snag.cause == b.snag.cause);
        setbacks.into_iter().map(|setback| setback.snag).collect()
    }
}

fn subject(condition: &Condition) -> &Condition {
    if let Condition::Not(opposite) = condition { subject(opposite) } else { condition }
}

/// Whether a condition can be seen to before its state begins, with these actions yet to run.
fn can_be_prepared(condition: &Condition, actions: &[&Action]) -> bool {
    use Condition::*;
    let changes = |action: &&Action| match (subject(condition), *action) {
        (Has { item, .. }, Action::GiveItem { item: it, .. }) => item == it,
        (OnMap(_) | OnTile(_), Action::Warp(..)) => true,
        (Knows { spell, .. }, Action::GiveSpell(it)) => spell == it,
        (
            InState { quest, .. },
            Action::SetQuestState { quest: it, .. } | Action::StartQuest { quest: it, .. },
        ) => quest == it,
        (Is(which, _) | Within(which, _), Action::Set(it, _)) => which == it,
        _ => false,
    };
    let begins_with_its_state = matches!(
        subject(condition),
        Always
            | Link(_)
            | TalkedTo(_)
            | Rolled { .. }
            | KilledNpcs { .. }
            | KilledPlayers(_)
            | UsedItem { .. }
            | UsedSpell { .. }
    );
    !begins_with_its_state && !actions.iter().any(changes)
}

impl<'w> Player<'_, 'w> {
    /// Returns where the bot is in a quest, or `None` if the quest is over.
    fn position(&self, quest: &Quest) -> Option<Point> {
        let progress = self.progress(quest.id);
        let dialect = self.survey.content.rules.quest_dialect;
        match progress.state.as_str() {
            state if progress.is_finished && state != END => None,
            "" => Some(Point::NotBegun),
            DONE if dialect == QuestDialect::Eoserv => Some(Point::NotBegun),
            state => quest.position_of(state).map(Point::Waiting),
        }
    }

    fn has_passed(&self, quest: &Quest, point: Point, since: usize) -> bool {
        self.trace.iter().skip(since).any(|it| *it == (quest.id, point))
            || self.position(quest) == Some(point)
    }

    /// Whether the quest that the bot is working on has moved, so that its needs may have changed.
    pub fn has_moved(&self) -> bool {
        let Some(errand) = self.errands.last() else { return false };
        let mut trace = self.trace.iter().skip(errand.since).filter(|it| it.0 == errand.quest);
        let quest = self.survey.content.quests.get(errand.quest);
        trace.any(|(_, point)| *point == errand.to || matches!(point, Point::Entering(_)))
            || quest.and_then(|quest| self.position(quest)) != errand.from
    }

    /// Plays a quest that another one needs, as far as any of some points.
    pub fn pursue(&mut self, quest: &'w Quest, goals: &BTreeSet<Point>) -> Tried {
        self.spend_a_step()?;
        let repeats = self.errands.iter().filter(|errand| errand.quest == quest.id).count();
        if repeats > 1 || self.errands.len() >= MAX_ERRANDS {
            return Err(format!("needs quest {} to get further first", quest.id));
        }
        let (plan, mut setbacks) = (Plan::new(self.survey, quest), Setbacks::default());
        if self.follow(&plan, goals, self.trace.len(), &mut setbacks).is_some() {
            return Ok(());
        }
        let snag = setbacks.into_snags().into_iter().next();
        Err(format!(
            "needs quest {} [{}]",
            quest.id,
            snag.map(|it| it.to_string()).unwrap_or_default()
        ))
    }

    /// Plays a quest until it has passed one of the goals since a place in the trace, and returns
    /// that goal.
    pub fn follow(
        &mut self,
        plan: &Plan<'w>,
        goals: &BTreeSet<Point>,
        since: usize,
        setbacks: &mut Setbacks,
    ) -> Option<Point> {
        loop {
            if let Some(goal) = goals.iter().find(|it| self.has_passed(plan.quest, **it, since)) {
                return Some(*goal);
            }
            let from = self.position(plan.quest);
            let Some(route) = from.and_then(|it| plan.route(it, goals, |way| setbacks.allow(way)))
            else {
                if setbacks.count() == 0 {
                    setbacks.add(usize::MAX, 1, None, self.dead_end(plan, from, goals));
                }
                return None;
            };
            let mark = self.trace.len();
            let tried = self.spend_a_step().and_then(|()| self.set_off(plan, &route));
            self.note_setback(plan, &route, mark, tried, setbacks);
            if self.is_spent() {
                return None;
            }
        }
    }

    /// Explains why a script has no route to the goals.
    fn dead_end(&self, plan: &Plan<'w>, from: Option<Point>, goals: &BTreeSet<Point>) -> Snag {
        let goal = goals.first().and_then(|goal| plan.state(*goal)).map_or("", |state| &state.name);
        let Some(from) = from else {
            let last = plan.quest.position_of(&self.progress(plan.quest.id).state);
            let last = last.map_or(Point::NotBegun, Point::Waiting);
            return self.survey.snag(
                plan,
                last,
                last,
                format!("the quest is over, so state {goal} does not come"),
            );
        };
        let onward = |point: &Point| Vec::from_iter(plan.ways_from(*point).map(|(_, way)| way.to));
        let waits = bfs_reach(from, onward).filter(|point| matches!(point, Point::Waiting(_)));
        let last = waits.last().unwrap_or(from);
        self.survey.snag(plan, last, last, format!("no rule leads on from here to state {goal}"))
    }

    /// Notes the first way of a route that the quest should have gone along and did not.
    fn note_setback(
        &self,
        plan: &Plan<'w>,
        route: &[(usize, &Way<'w>)],
        mark: usize,
        tried: Tried,
        setbacks: &mut Setbacks,
    ) {
        let now = self.position(plan.quest);
        let is_missed = |(nth, (_, way)): &(usize, &(usize, &Way<'w>))| {
            let leaves_no_trace = matches!(way.to, Point::Waiting(_) | Point::NotBegun);
            !(leaves_no_trace && nth + 1 < route.len() || self.has_passed(plan.quest, way.to, mark))
        };
        let Some((nth, (position, way))) = route.iter().enumerate().find(is_missed) else { return };
        if nth > 0 && way.trigger.is_some() && now == Some(way.from) && !self.is_spent() {
            return;
        }
        let rolls = |condition: &Condition| matches!(subject(condition), Condition::Rolled { .. });
        let is_luck = way.needs.iter().any(|(condition, _)| rolls(condition))
            || matches!(way.trigger, Some(Trigger::Meet(condition)) if rolls(condition));
        let cause = tried.err().unwrap_or_else(|| match now.map(|now| plan.state(now)) {
            _ if now == Some(way.from) => {
                format!("the quest does not move on{}", self.last_notice())
            }
            Some(Some(state)) => {
                format!("the quest goes to state {} instead{}", state.name, self.last_notice())
            }
            Some(None) => "the quest starts over instead".into(),
            None => "the quest ends instead".into(),
        });
        let most = match is_luck {
            _ if self.is_spent() || !way.is_meant => 1,
            true => MAX_UNLUCKY_ROLLS,
            false => MAX_FAILURES,
        };
        let ways_left = way.is_meant.then_some(route.len() - nth);
        setbacks.add(*position, most, ways_left, self.survey.snag(plan, way.from, way.to, cause));
    }

    /// Prepares for all that the quest checks before it next waits, and then triggers a route's
    /// first way. The error is of the trigger, or else of the first preparation that failed.
    fn set_off(&mut self, plan: &Plan<'w>, route: &[(usize, &Way<'w>)]) -> Tried {
        let Some(((_, first), rest)) = route.split_first() else { return Ok(()) };
        let length =
            rest.iter().position(|(_, way)| way.trigger.is_some()).map_or(rest.len(), |it| it + 1);
        let (mut needs, mut actions) = (first.needs.clone(), Vec::new());
        needs.retain(|(condition, _)| can_be_prepared(condition, &[]));
        for (_, way) in rest.iter().take(length) {
            if let (Point::Entering(_), Some(state)) = (way.from, plan.state(way.from)) {
                let plain =
                    state.steps.iter().filter(|it| it.condition.is_none() && !it.is_alternative);
                actions.extend(plain.map(|step| &step.action));
            }
            needs.extend(way.needs.iter().filter(|(it, _)| can_be_prepared(it, &actions)));
        }
        let (quest, since) = (plan.quest, self.trace.len());
        let errand = Errand {
            quest: quest.id,
            from: Some(first.from),
            to: first.to,
            since,
            needs: needs.clone(),
        };
        self.errands.push(errand);
        self.notice_mark = self.bot.mark();
        let mut prepared = Ok(());
        // Places come last, since the bot is carried about for the other needs.
        needs.sort_by_key(|(condition, _)| holds_on(condition, self.spot()).is_some());
        for need in needs {
            if !self.has_moved() {
                prepared = prepared.and(self.arrange(quest, need));
            }
        }
        let triggered = if self.has_moved() { Ok(()) } else { self.trigger(quest, first.trigger) };
        self.errands.pop();
        triggered.and(prepared)
    }

    fn trigger(&mut self, quest: &'w Quest, trigger: Option<Trigger<'w>>) -> Tried {
        match trigger {
            None => self.pause(),
            Some(Trigger::Talk { npc }) => self.talk(quest, npc, None),
            Some(Trigger::Answer { npc, link }) => self.talk(quest, npc, Some(link)),
            Some(Trigger::MissingLink(link)) => {
                Err(format!("no dialog of the state has link {link}"))
            }
            Some(Trigger::Meet(condition)) => {
                // A rule that names a change of gear may wait for one, though it holds already.
                if self.meets(quest.id, condition)
                    && matches!(subject(condition), Condition::Wears(_))
                {
                    self.arrange(quest, (condition, false))?;
                }
                self.arrange(quest, (condition, true))?;
                // A change of HP does not make the server try the rules, but an arrival does.
                if self.has_moved() { Ok(()) } else { self.order(AdminAction::Warp(self.spot())) }
            }
            Some(Trigger::Led { quest: leader, action }) => {
                let leader = self.survey.content.quests.get(leader).ok_or("")?;
                self.pursue(leader, &[action].into())
            }
        }
    }

    /// Talks to an NPC with a behaviour id, and gives an answer if there is one: a link, or OK.
    fn talk(&mut self, quest: &Quest, npc: i32, answer: Option<Option<i32>>) -> Tried {
        let kinds = self.survey.kinds_of(NpcType::Quest).filter(|it| it.record.behavior_id == npc);
        let none = format!("no NPC of type quest has behavior {npc}");
        let index = self.try_each(kinds, &none, |me, kind| me.meet(kind.id, None))?;
        if self.has_moved() {
            return Ok(());
        }
        let dialog = self.act(async |bot| bot.ask_about(index, quest.id).await)?;
        let Some(link) = answer.filter(|_| !self.has_moved()) else { return Ok(()) };
        let dialog = dialog.filter(|dialog| dialog.quest_id == quest.id);
        let dialog =
            dialog.ok_or(format!("the NPC with behavior {npc} has no dialog in this state"))?;
        self.act(async |bot| bot.answer_with(&dialog, link).await).map(drop)
    }
}
