//! A script as a graph: the ways through it, and what each needs.

use std::collections::BTreeSet;

use pathfinding::directed::dijkstra::dijkstra;

use super::Survey;
use crate::content::quest::{Action, Condition, END, Quest, Rule, Speech, State};

/// Waiting for another quest costs as much as this many answers, so a script's own ways come first.
const COST_OF_ANOTHER_QUEST: u32 = 50;

/// A place in a script. States and actions are given by their positions.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) enum Point {
    NotBegun,
    Entering(usize),
    Waiting(usize),
    Action(usize, usize),
}

impl Point {
    pub fn state(self) -> Option<usize> {
        match self {
            Self::NotBegun => None,
            Self::Entering(state) | Self::Waiting(state) | Self::Action(state, _) => Some(state),
        }
    }
}

/// A condition, and whether it must hold or fail.
pub(super) type Need<'w> = (&'w Condition, bool);

/// What sets a quest off along a way. An `npc` is a behaviour id.
#[derive(Debug, Clone, Copy)]
pub(super) enum Trigger<'w> {
    Talk {
        npc: i32,
    },
    Answer {
        npc: i32,
        link: Option<i32>,
    },
    /// A rule waits for a link that no dialog of its state has.
    MissingLink(i32),
    Meet(&'w Condition),
    /// Another quest's action moves this quest.
    Led {
        quest: i32,
        action: Point,
    },
}

pub(super) struct Way<'w> {
    pub from: Point,
    pub to: Point,
    /// This is `None` if the quest goes on by itself.
    pub trigger: Option<Trigger<'w>>,
    pub needs: Vec<Need<'w>>,
    /// This is false for another quest's move that nothing suggests was meant for this state.
    pub is_meant: bool,
}

pub(super) struct Plan<'w> {
    pub quest: &'w Quest,
    /// The ways, sorted by where they start.
    pub ways: Vec<Way<'w>>,
}

/// Returns each action of a script with its point.
pub(super) fn actions(quest: &Quest) -> impl Iterator<Item = (Point, &Action)> {
    quest.states.iter().enumerate().flat_map(|(position, state)| {
        let actions = state.actions().enumerate();
        actions.map(move |(nth, (action, _))| (Point::Action(position, nth), action))
    })
}

/// Returns where an action takes its own quest.
fn destination(quest: &Quest, action: &Action) -> Option<Point> {
    let state = match action {
        Action::Goto(state) => state,
        Action::SetQuestState { quest: moved, state } if *moved == quest.id => state,
        Action::Reset | Action::ResetDaily => return Some(Point::NotBegun),
        Action::End => END,
        _ => return None,
    };
    quest.position_of(state).map(Point::Entering)
}

/// Returns what it takes for a state's step to run. Past the last step, that is what it takes to
/// stay in the state.
fn guards(state: &State, position: usize) -> Vec<Need<'_>> {
    let own = state.steps.get(position);
    let mut needs = Vec::from_iter(own.and_then(|step| Some((step.condition.as_ref()?, true))));
    let mut is_in_its_chain = own.is_some_and(|step| step.is_alternative);
    for step in state.steps.iter().take(position).rev() {
        let Some(condition) = &step.condition else { continue };
        if is_in_its_chain || step.action.is_a_move() {
            needs.push((condition, false));
        }
        is_in_its_chain &= step.is_alternative;
    }
    needs
}

/// Returns what it takes to stay in a state, or `None` if its steps always leave it.
fn needs_to_stay(state: &State) -> Option<Vec<Need<'_>>> {
    let (mut needs, mut branch_that_stays) = (guards(state, state.steps.len()), None);
    for step in &state.steps {
        branch_that_stays = branch_that_stays.filter(|_| step.is_alternative);
        match (&step.condition, step.action.is_a_move()) {
            (Some(condition), false) => branch_that_stays = branch_that_stays.or(Some(condition)),
            (None, true) => needs.push((branch_that_stays?, true)),
            _ => {}
        }
    }
    Some(needs)
}

/// Returns what keeps a state's other rules from leaving it before this one can fire.
fn needs_to_fire<'w>(state: &'w State, position: usize, rule: &'w Rule) -> Vec<Need<'w>> {
    let is_first = |other| other < position || rule.condition != Condition::Always;
    let rivals = state.rules.iter().enumerate();
    let rivals =
        rivals.filter(|(nth, it)| *nth != position && is_first(*nth) && it.action.is_a_move());
    let need = |(_, rival): (_, &'w Rule)| match rival.condition {
        Condition::Always => (&rule.condition, true),
        _ => (&rival.condition, false),
    };
    rivals.map(need).collect()
}

/// Returns each trigger that fires a rule, with what it takes to have that answer on offer.
fn triggers<'w>(state: &'w State, rule: &'w Rule) -> Vec<(Option<Trigger<'w>>, Vec<Need<'w>>)> {
    let lines = state.steps.iter().enumerate().filter_map(|(position, step)| match step.action {
        Action::Say { npc, speech, .. } if speech != Speech::Chat => Some((npc, speech, position)),
        _ => None,
    });
    let answer = |npc, link| Some(Trigger::Answer { npc, link });
    match rule.condition {
        Condition::Always => vec![(None, Vec::new())],
        Condition::Link(link) => {
            let offers = lines.filter(|(_, speech, _)| *speech == Speech::Link(link));
            let mut ways = Vec::from_iter(
                offers.map(|(npc, _, at)| (answer(npc, Some(link)), guards(state, at))),
            );
            if ways.is_empty() {
                ways.push((Some(Trigger::MissingLink(link)), Vec::new()));
            }
            ways
        }
        Condition::TalkedTo(npc) => {
            let needs = lines.filter(|line| line.0 == npc).map(|(.., at)| guards(state, at));
            vec![(answer(npc, None), needs.min_by_key(Vec::len).unwrap_or_default())]
        }
        ref condition => vec![(Some(Trigger::Meet(condition)), Vec::new())],
    }
}

/// Whether a script asks if a quest is in a state.
fn asks_about(script: &Quest, id: i32, name: &str) -> bool {
    let mut conditions = script.states.iter().flat_map(|state| {
        let steps = state.steps.iter().filter_map(|step| step.condition.as_ref());
        steps.chain(state.rules.iter().map(|rule| &rule.condition))
    });
    conditions.any(
        |it| matches!(it, Condition::InState { quest, state } if *quest == id && state == name),
    )
}

impl<'w> Plan<'w> {
    pub fn new(survey: &Survey<'w>, quest: &'w Quest) -> Self {
        let mut plan = Self { quest, ways: Vec::new() };
        plan.add_own_ways();
        plan.add_ways_in(survey);
        plan.ways.sort_by_key(|way| way.from);
        plan
    }

    fn add(&mut self, from: Point, to: Point, trigger: Option<Trigger<'w>>, needs: Vec<Need<'w>>) {
        self.ways.push(Way { from, to, trigger, needs, is_meant: true });
    }

    fn add_own_ways(&mut self) {
        let quest = self.quest;
        for (at, state) in quest.states.iter().enumerate() {
            let (entering, waiting) = (Point::Entering(at), Point::Waiting(at));
            for nth in 0..state.steps.len() {
                self.add(entering, Point::Action(at, nth), None, guards(state, nth));
            }
            if let Some(needs) = needs_to_stay(state) {
                self.add(entering, waiting, None, needs);
            }
            for (nth, rule) in state.rules.iter().enumerate() {
                for (trigger, mut needs) in triggers(state, rule) {
                    needs.extend(needs_to_fire(state, nth, rule));
                    self.add(waiting, Point::Action(at, state.steps.len() + nth), trigger, needs);
                }
            }
        }
        for (point, action) in actions(quest) {
            if let Some(to) = destination(quest, action) {
                self.add(point, to, None, Vec::new());
            }
        }
    }

    /// Adds the ways by which NPCs and other quests start or move the quest.
    fn add_ways_in(&mut self, survey: &Survey<'w>) {
        let (quest, quests) = (self.quest, &survey.content.quests);
        let Some(start) = quest.start() else { return };
        let entering = |name: &str| quest.position_of(name).map(Point::Entering);
        let mut givers = start.speakers();
        givers.insert(quest.id);
        for npc in givers {
            if let Some(to) = entering(&start.name)
                && quests.offered_by(npc).any(|offered| offered.id == quest.id)
            {
                self.add(Point::NotBegun, to, Some(Trigger::Talk { npc }), Vec::new());
            }
        }
        for &(leader, point, action) in survey.actions.iter().filter(|it| it.0.id != quest.id) {
            let trigger = Some(Trigger::Led { quest: leader.id, action: point });
            match action {
                Action::StartQuest { quest: led, state } if *led == quest.id => {
                    if let Some(to) = entering(state.as_ref().unwrap_or(&start.name)) {
                        self.add(Point::NotBegun, to, trigger, Vec::new());
                    }
                }
                Action::SetQuestState { quest: led, state } if *led == quest.id => {
                    let Some(to) = entering(state) else { continue };
                    let is_asked = |state: &State| asks_about(leader, quest.id, &state.name);
                    let asks = quest.states.iter().any(is_asked);
                    for (at, state) in quest.states.iter().enumerate() {
                        let is_meant = if asks { is_asked(state) } else { state.rules.is_empty() };
                        let (from, needs) = (Point::Waiting(at), Vec::new());
                        self.ways.push(Way { from, to, trigger, needs, is_meant });
                    }
                }
                _ => {}
            }
        }
    }

    /// Returns the ways that start at a point, each with its position.
    pub fn ways_from(&self, point: Point) -> impl Iterator<Item = (usize, &Way<'w>)> {
        let first = self.ways.partition_point(|way| way.from < point);
        self.ways.iter().enumerate().skip(first).take_while(move |(_, way)| way.from == point)
    }

    /// Finds the shortest route to any of the goals, and returns its ways with their positions.
    pub fn route(
        &self,
        from: Point,
        goals: &BTreeSet<Point>,
        is_open: impl Fn(usize) -> bool,
    ) -> Option<Vec<(usize, &Way<'w>)>> {
        let onward = |&(point, _): &(Point, Option<usize>)| {
            let open = self.ways_from(point).filter(|(position, _)| is_open(*position));
            Vec::from_iter(open.map(|(position, way)| ((way.to, Some(position)), way.cost())))
        };
        let (route, _) = dijkstra(&(from, None), onward, |(point, _)| goals.contains(point))?;
        let positions = route.into_iter().filter_map(|(_, position)| position);
        positions.map(|position| Some((position, self.ways.get(position)?))).collect()
    }

    pub fn state(&self, point: Point) -> Option<&'w State> {
        self.quest.states.get(point.state()?)
    }
}

impl Way<'_> {
    fn cost(&self) -> u32 {
        match self.trigger {
            None => 1,
            Some(Trigger::Led { .. }) if self.is_meant => 10 * COST_OF_ANOTHER_QUEST,
            Some(Trigger::Led { .. }) => 1000 * COST_OF_ANOTHER_QUEST,
            Some(_) => 10,
        }
    }
}
