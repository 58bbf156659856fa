//! Finds the rounds of a quest: the paths through its script that come back to where they began.

use std::collections::BTreeMap;

use super::{Exchange, Goods, Sort, listed};
use crate::content::quest::{Action, Condition, END, HEALING_FEE, Quest, State};
use crate::content::traits::Trait;
use crate::content::{Content, GOLD};
use crate::report::facts::{Fact, Reached};
use crate::report::titles;
use crate::report::ways::quests::{Deed, Term, deeds};

/// The search of one quest tries this many moves, and a round passes this many states at most.
const MAX_MOVES: usize = 5000;
const MAX_STATES: usize = 100;

/// A stay in a state, from entering it to the deed that ends the stay.
#[derive(Clone, Copy)]
struct Stay<'d, 'a> {
    state: &'a State,
    /// The state's deeds, which are none if the quest does not enter the state anew.
    deeds: &'d [Deed<'a>],
    exit: &'d Deed<'a>,
    /// The terms of a gift behind an `if`, which the player sees to beforehand.
    prepared: &'d [Term<'a>],
}

struct Search<'d, 'a> {
    content: &'a Content,
    quest: &'a Quest,
    reached: &'d Reached<'d, 'a>,
    deeds: &'d BTreeMap<&'a str, Vec<Deed<'a>>>,
    path: Vec<Stay<'d, 'a>>,
    moves: usize,
    found: Vec<Exchange>,
}

pub(super) fn of<'a>(
    content: &'a Content,
    quest: &'a Quest,
    reached: &Reached<'_, 'a>,
) -> Vec<Exchange> {
    let open = quest.states.iter().filter(|it| reached.has(Fact::State(quest.id, &it.name)));
    let deeds = &open.clone().map(|state| (&*state.name, deeds(state))).collect();
    let mut search =
        Search { content, quest, reached, deeds, path: Vec::new(), moves: 0, found: Vec::new() };
    // Each round is found from a state that gives an item, so a long way to it costs nothing.
    for state in open.filter(|it| it.actions().any(|(it, _)| matches!(it, Action::GiveItem { .. })))
    {
        search.visit(state);
    }
    search.found
}

impl<'a> Stay<'_, 'a> {
    /// Whether a deed is a gift behind an `if` that a player surely can meet, and still leave so.
    fn can_prepare_for(&self, deed: &Deed<'a>) -> bool {
        use Condition::*;
        let mut open = deed.terms.iter().filter(|term| !self.exit.terms.contains(term)).peekable();
        let at_once = self.exit.terms.iter().filter(|_| self.exit.step.is_some());
        let is_possible = |term: &Term<'a>| {
            matches!(
                term.0,
                Has { .. }
                    | Wears(_)
                    | Is(..)
                    | Within(..)
                    | Knows { .. }
                    | InState { .. }
                    | CitizenOf(_)
                    | DoneDaily(_)
            ) && !at_once.clone().chain(&deed.terms).any(|other| conflict(*term, *other))
        };
        matches!(deed.action, Action::GiveItem { .. })
            && deed.step.is_some()
            && open.peek().is_some()
            && open.all(is_possible)
    }
}

/// Whether two terms cannot hold at one time.
fn conflict(one: Term<'_>, other: Term<'_>) -> bool {
    match (one, other) {
        ((Condition::Is(a, x), true), (Condition::Is(b, y), true)) => a == b && x != y,
        _ => one.0 == other.0 && one.1 != other.1,
    }
}

impl<'d, 'a> Search<'d, 'a> {
    fn visit(&mut self, state: &'a State) {
        let Some(deeds) = self.deeds.get(&*state.name) else { return };
        let is_forced = |it: &Deed<'_>| {
            let step = it.step.and_then(|position| state.steps.get(position));
            it.action.is_a_move()
                && step.is_some_and(|it| it.condition.is_none() && !it.is_alternative)
        };
        let last = deeds.iter().position(is_forced).unwrap_or(deeds.len());
        for exit in deeds.iter().take(last + 1) {
            if self.moves >= MAX_MOVES || !self.reached.has_all(&exit.needs(self.content)) {
                continue;
            }
            if self.path.is_empty()
                && exit.step.is_none()
                && matches!(exit.action, Action::GiveItem { .. })
            {
                self.note(&[Stay { state, deeds: &[], exit, prepared: &[] }]);
            }
            let Some(next) = self.next(exit.action) else { continue };
            self.moves += 1;
            self.path.push(Stay { state, deeds, exit, prepared: &[] });
            match self.path.iter().position(|stay| stay.state.name == next.name) {
                Some(0) => {
                    let mut round = self.path.clone();
                    let resets = |it: &Stay<'_, '_>| {
                        matches!(it.exit.action, Action::Reset | Action::ResetDaily)
                    };
                    let first = round.iter().position(resets).unwrap_or(0) + 1;
                    round.rotate_left(first);
                    self.note(&round);
                    self.note_with_each_gift(&round);
                }
                None if self.path.len() < MAX_STATES => self.visit(next),
                _ => {}
            }
            self.path.pop();
        }
    }

    fn next(&self, action: &Action) -> Option<&'a State> {
        let is_offered = self.reached.has(Fact::Offered(self.quest.id));
        match action {
            Action::Goto(name) => self.quest.state(name),
            Action::End => self.quest.state(END),
            Action::Reset | Action::ResetDaily if is_offered => self.quest.start(),
            _ => None,
        }
    }

    /// Notes a round once more for each of its gifts that is behind an `if`.
    fn note_with_each_gift(&mut self, round: &[Stay<'d, 'a>]) {
        for (position, stay) in round.iter().enumerate() {
            for gift in stay.deeds.iter().filter(|deed| stay.can_prepare_for(deed)) {
                if self.moves < MAX_MOVES && self.reached.has_all(&gift.needs(self.content)) {
                    self.moves += 1;
                    let mut round = round.to_vec();
                    round.get_mut(position).into_iter().for_each(|it| it.prepared = &gift.terms);
                    self.note(&round);
                }
            }
        }
    }

    fn note(&mut self, round: &[Stay<'_, 'a>]) {
        let Some(new) = Tally::default().play(self.content, self.quest, round) else { return };
        let terms = |it: &Exchange| (it.is_earned, it.daily_limit);
        let is_known = |it: &Exchange| {
            (&it.takes, &it.gives, terms(it)) == (&new.takes, &new.gives, terms(&new))
        };
        if !self.found.iter().any(is_known) {
            self.found.push(new);
        }
    }
}

/// What one round asks for and gives, for a player who brings no more than it checks for.
#[derive(Default)]
struct Tally<'a> {
    held: BTreeMap<i32, f64>,
    /// The change in each item.
    net: BTreeMap<i32, f64>,
    /// The items of which a player must not hold too many.
    unwanted: Vec<i32>,
    /// The work and the limits of the round, in words.
    demands: Vec<String>,
    /// The conditions on the character that no item or place decides.
    standing: Vec<Term<'a>>,
    changes_standing: bool,
    /// Karma and fame, if the round changes them. Nothing else about a character depends on them.
    changed_scores: Vec<Trait>,
    /// Whether a player must act. Otherwise the script loops by itself, and is stopped.
    waits: bool,
    counts_days: bool,
    daily_limit: Option<i32>,
    skips_a_price: bool,
    /// The line of the last gift.
    line: usize,
}

impl<'a> Tally<'a> {
    /// Returns `None` unless the round surely can be played again and again.
    fn play(
        mut self,
        content: &Content,
        quest: &Quest,
        round: &[Stay<'_, 'a>],
    ) -> Option<Exchange> {
        for Stay { state, deeds, exit, prepared } in round {
            let own_step = exit.step.and_then(|position| state.steps.get(position));
            // Only a move with a condition skips the steps below it.
            let last = exit.step.filter(|_| own_step.is_some_and(|it| it.condition.is_some()));
            if own_step.is_some() {
                exit.terms.iter().try_for_each(|term| self.meet(content, *term))?;
            }
            for deed in
                deeds.iter().filter(|it| it.step.is_some_and(|n| n < last.unwrap_or(usize::MAX)))
            {
                let is_sure = deed
                    .terms
                    .iter()
                    .all(|term| exit.terms.contains(term) || prepared.contains(term));
                let is_a_gift = matches!(deed.action, Action::GiveItem { .. });
                if (is_sure || !is_a_gift) && !deed.action.is_a_move() {
                    deed.terms
                        .iter()
                        .filter(|_| is_a_gift)
                        .try_for_each(|term| self.meet(content, *term))?;
                    self.act(content, deed)?;
                }
            }
            if own_step.is_none() {
                exit.terms.iter().try_for_each(|term| self.meet(content, *term))?;
            }
            self.waits |= exit.speaker.is_some();
            self.act(content, exit)?;
        }
        let may_close = |(condition, _): &Term<'_>| {
            self.changes_standing
                || matches!(condition, Condition::Is(which, _) | Condition::Within(which, _) if self.changed_scores.contains(which))
        };
        if !self.waits || self.standing.iter().any(may_close) {
            return None;
        }

        let side = |sign: f64| -> Goods {
            self.net.iter().map(|(item, net)| (*item, net * sign)).filter(|it| it.1 > 0.0).collect()
        };
        let (takes, gives) = (side(-1.0), side(1.0));
        let daily_limit = self.daily_limit.filter(|_| self.counts_days);
        let states = Vec::from_iter(round.iter().map(|stay| &*stay.state.name)).join(", ");
        let token = gives.iter().find(|(item, _)| *item != GOLD && self.unwanted.contains(item));
        let parts = [
            Some(format!("play {} through {states}", titles::quest(content, quest.id))),
            Some(self.demands.join(", ")).filter(|words| !words.is_empty()),
            (!takes.is_empty()).then(|| format!("hand in {}", listed(content, &takes))),
            self.skips_a_price.then(|| "carry none of what it takes without a check".into()),
            Some(format!("get {}", listed(content, &gives))),
            token.map(|(item, _)| {
                format!("part with {} before the next", titles::item(content, *item))
            }),
        ];
        (!gives.is_empty() && daily_limit != Some(0)).then(|| Exchange {
            sort: Sort::Quest(quest.id),
            words: Vec::from_iter(parts.into_iter().flatten()).join("; "),
            place: content.quests.place(quest.id, self.line),
            takes,
            gives,
            is_earned: daily_limit.is_some() || !self.demands.is_empty(),
            daily_limit,
        })
    }

    fn hold(&mut self, item: i32, amount: i32) {
        let held = self.held.entry(item).or_default();
        *held = held.max(amount.into());
    }

    fn change(&mut self, item: i32, amount: f64) {
        let held = self.held.entry(item).or_default();
        self.skips_a_price |= *held == 0.0 && amount < 0.0;
        let amount = amount.max(-*held);
        *held += amount;
        *self.net.entry(item).or_default() += amount;
    }

    fn meet(&mut self, content: &Content, term @ (condition, holds): Term<'a>) -> Option<()> {
        let demand = match (condition, holds) {
            (Condition::Always, false)
            | (Condition::DoneDaily(_), true)
            | (Condition::Rolled { .. } | Condition::Formula(_), _) => return None,
            (&Condition::DoneDaily(count), false) => {
                self.daily_limit = Some(self.daily_limit.map_or(count, |it| it.min(count)));
                None
            }
            (&Condition::Has { item, amount }, true) => {
                self.hold(item, amount);
                None
            }
            (&Condition::Has { item, amount }, false) => {
                self.unwanted.push(item);
                let is_held = self.held.get(&item).is_some_and(|held| *held >= amount.into());
                (!is_held && amount > 0 && !content.town.bound_items.contains(&item))
                    .then_some(None)?
            }
            (&Condition::UsedItem { item, count }, true) => {
                self.hold(item, count);
                if !content.town.reusable_items.contains(&item) {
                    self.change(item, -f64::from(count));
                }
                Some(format!("use {count} {}", titles::item(content, item)))
            }
            (&Condition::KilledNpcs { npc, count }, true) => {
                Some(format!("kill {count} {}", titles::npc(content, npc)))
            }
            (Condition::KilledPlayers(count), true) => Some(format!("kill {count} players")),
            (&Condition::UsedSpell { spell, count }, true) => {
                Some(format!("cast {count} {}", titles::spell(content, spell)))
            }
            (Condition::OnMap(_) | Condition::OnTile(_) | Condition::Wears(_), _) => {
                self.waits |= holds;
                None
            }
            (
                Condition::Is(..)
                | Condition::Within(..)
                | Condition::Knows { .. }
                | Condition::InState { .. }
                | Condition::CitizenOf(_),
                _,
            ) => {
                if self.standing.iter().any(|known| conflict(*known, term)) {
                    return None;
                }
                self.standing.push(term);
                match condition {
                    Condition::Within(which @ (Trait::Level | Trait::Experience), range)
                        if !holds || *range.end() < i32::MAX =>
                    {
                        Some(format!("stay within its limit on {}", which.name()))
                    }
                    Condition::Within(which, _) if holds && *which != Trait::Level => {
                        Some(format!("have the {} that it asks for", which.name()))
                    }
                    _ => None,
                }
            }
            _ => None,
        };
        self.waits |= demand.is_some() && !matches!(condition, Condition::Within(..));
        self.demands.extend(demand);
        Some(())
    }

    fn act(&mut self, content: &Content, deed: &Deed<'a>) -> Option<()> {
        match *deed.action {
            Action::GiveItem { item, amount } => {
                content.items.get(&item)?;
                self.line = deed.line;
                self.change(item, amount.into());
            }
            Action::RemoveItem { item, amount } => {
                // A price with a condition may be checked by that condition.
                for (condition, _) in deed.terms.iter().filter(|(_, holds)| *holds) {
                    if let Condition::Has { item, amount } = **condition {
                        self.hold(item, amount);
                    }
                }
                self.change(item, -f64::from(amount));
            }
            Action::Heal { fee, .. } => self.change(HEALING_FEE, -f64::from(fee)),
            Action::Reset => self.waits = true,
            Action::ResetDaily => (self.waits, self.counts_days) = (true, true),
            Action::Set(which @ (Trait::Karma | Trait::Fame), _)
            | Action::Add(which @ (Trait::Karma | Trait::Fame), _) => {
                self.changed_scores.push(which)
            }
            Action::Set(..)
            | Action::Add(..)
            | Action::Name(..)
            | Action::GiveSpell(_)
            | Action::ResetStats
            | Action::StartQuest { .. }
            | Action::SetQuestState { .. }
            | Action::ResetQuest(_) => self.changes_standing = true,
            _ => {}
        }
        Some(())
    }
}
