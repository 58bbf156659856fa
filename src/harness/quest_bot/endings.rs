//! What it means to finish a quest, which no script says in so many words.

use std::collections::{BTreeMap, BTreeSet};

use pathfinding::directed::bfs::bfs_reach;

use super::plan::{Plan, Point, actions};
use crate::content::quest::{Action, END};

fn is_a_service(action: &Action) -> bool {
    use Action::*;
    matches!(action, Warp(..) | OpenRecycler | StartQuest { .. } | SetQuestState { .. })
}

impl Plan<'_> {
    /// Returns the goals of a bot that is to finish the quest. It must reach a point of each set.
    ///
    /// Rewards come first, so that turning a quest down or giving it up does not finish it.
    pub fn endings(&self) -> Vec<BTreeSet<Point>> {
        let all = |is_wanted: fn(&Action) -> bool| {
            let wanted = actions(self.quest).filter(|(_, action)| is_wanted(action));
            BTreeSet::from_iter(wanted.map(|(point, _)| point))
        };
        let mut ends = all(|action| matches!(action, Action::End | Action::ResetDaily));
        ends.extend(self.quest.position_of(END).map(Point::Entering));
        let (rewards, services) = (all(Action::is_a_reward), all(is_a_service));
        let gains = if rewards.is_empty() { &services } else { &rewards };
        let before_an_end = BTreeSet::from_iter(gains.iter().copied().filter(|gain| {
            let onward = self.states_after(*gain);
            ends.iter().filter_map(|end| end.state()).any(|state| onward.contains(&state))
        }));
        if !before_an_end.is_empty() {
            return vec![self.last_of(&before_an_end), ends];
        }
        let before_a_reset = BTreeSet::from_iter(rewards.iter().copied().filter(|reward| {
            let mut steps = self.state(*reward).into_iter().flat_map(|state| &state.steps);
            steps.any(|step| step.action == Action::Reset)
        }));
        let states = BTreeSet::from_iter((0..self.quest.states.len()).map(Point::Entering));
        let kinds = [before_a_reset, rewards, ends, services, states];
        Vec::from_iter(kinds.iter().find(|it| !it.is_empty()).map(|it| self.last_of(it)))
    }

    /// Returns a point's state, and those that it leads to without starting the quest over.
    pub fn states_after(&self, point: Point) -> BTreeSet<usize> {
        let onward = |point: &Point| {
            let ways = self.ways_from(*point).map(|(_, way)| way);
            Vec::from_iter(
                ways.filter(|way| way.is_meant && way.to != Point::NotBegun).map(|way| way.to),
            )
        };
        let start = point.state().map_or(point, Point::Entering);
        bfs_reach(start, onward).filter_map(Point::state).collect()
    }

    /// Keeps the points that lead to no other of them, unless that one leads back.
    fn last_of(&self, points: &BTreeSet<Point>) -> BTreeSet<Point> {
        let latest = BTreeMap::from_iter(points.iter().filter_map(|it| Some((it.state()?, *it))));
        let after =
            BTreeMap::from_iter(latest.iter().map(|(at, it)| (*at, self.states_after(*it))));
        let is_a_rule = |point: Point| matches!((point, self.state(point)), (Point::Action(_, nth), Some(state)) if nth >= state.steps.len());
        let is_last = |point: &Point| {
            let Some(at) = point.state() else { return false };
            let mut later = after.get(&at).into_iter().flatten().filter_map(|it| after.get(it));
            // What a state gives as it begins comes before what its rules give.
            let is_early = !is_a_rule(*point) && latest.get(&at).copied().is_some_and(is_a_rule);
            !is_early && later.all(|onward| onward.contains(&at))
        };
        points.iter().copied().filter(is_last).collect()
    }
}
