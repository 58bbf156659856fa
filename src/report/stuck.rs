//! Tells which quests cannot be finished, and where they stop.

use std::collections::{BTreeMap, BTreeSet};

use super::facts::{Fact, Reached, Way};
use super::ways::quests::{NO_DIALOG, deeds};
use crate::content::Content;
use crate::content::quest::{Action, END, Quest, State};

pub(super) enum Stuck<'g, 'a> {
    Unstarted,
    /// This move leads on from a state that players reach, and cannot be made.
    Blocked(&'g Way<'a>),
    /// The script has an end, but this state has no move.
    DeadEnd(&'a State),
    /// The quest can be played, though each of these moves to another state can never be made.
    Branches(Vec<&'g Way<'a>>),
}

fn pays(state: &State) -> bool {
    state.actions().any(|(action, _)| action.is_a_reward())
}

pub(super) fn find<'g, 'a>(
    content: &'a Content,
    reached: &Reached<'g, 'a>,
) -> Vec<(&'a Quest, Stuck<'g, 'a>)> {
    let mut blocked = BTreeMap::<i32, Vec<&Way<'_>>>::new();
    for way in &reached.graph.ways {
        if let (Fact::State(to, _) | Fact::Finished(to), Some(&from @ Fact::State(quest, _))) =
            (way.gives, way.needs.first())
            && to == quest
            && reached.has(from)
            && !reached.has(way.gives)
        {
            blocked.entry(quest).or_default().push(way);
        }
    }
    let running = content.quests.iter().filter(|quest| !quest.is_disabled);
    let judged = running
        .map(|it| (it, judge(content, it, blocked.remove(&it.id).unwrap_or_default(), reached)));
    judged.collect()
}

fn judge<'g, 'a>(
    content: &Content,
    quest: &'a Quest,
    mut blocked: Vec<&'g Way<'a>>,
    reached: &Reached<'g, 'a>,
) -> Stuck<'g, 'a> {
    let is_open = |state: &&'a State| reached.has(Fact::State(quest.id, &state.name));
    let (open, closed): (Vec<_>, Vec<_>) = quest.states.iter().partition(is_open);
    let ends = |state: &State| {
        state.name == END
            || state.actions().any(|(it, _)| matches!(it, Action::End | Action::ResetDaily))
    };
    let has_an_end = quest.states.iter().any(ends);
    let never_ends = has_an_end && !reached.has(Fact::Finished(quest.id));
    // A quest is played for its rewards, so an end without any of them only gives it up.
    let never_pays = closed.iter().any(|it| pays(it)) && !open.iter().any(|it| pays(it));
    let dead_end = open.iter().find(|state| !state.actions().any(|(it, _)| it.is_a_move()));
    // A rule that no dialog offers is usually left over, and `check` warns of it.
    blocked.sort_by_key(|way| way.needs.contains(&NO_DIALOG));
    let holds_for_good = |way: &&Way<'a>| {
        let Some(&Fact::State(_, name)) = way.needs.first() else { return false };
        let deeds = quest.state(name).map(deeds).unwrap_or_default();
        let mut moves = deeds.iter().filter(|deed| deed.action.is_a_move());
        !way.needs.contains(&NO_DIALOG) && !moves.any(|deed| reached.has_all(&deed.needs(content)))
    };
    let last_stop = blocked.iter().copied().filter(|_| !has_an_end).find(holds_for_good);
    let stop = last_stop.or(blocked.first().copied().filter(|_| never_ends || never_pays));
    match (stop, dead_end) {
        _ if open.is_empty() => Stuck::Unstarted,
        (Some(way), _) => Stuck::Blocked(way),
        (_, Some(state)) if never_ends => Stuck::DeadEnd(state),
        _ => {
            let mut known = BTreeSet::new();
            blocked.retain(|way| !way.needs.contains(&NO_DIALOG) && known.insert(way.gives));
            Stuck::Branches(blocked)
        }
    }
}
