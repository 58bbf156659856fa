//! A turn: one trigger, and all that follows from it until none of the player's quests can move.

use std::cell::Cell;
use std::collections::{BTreeMap, BTreeSet};
use std::ptr;

use eolib::protocol::net::server::WarpEffect;

use super::QuestRunner;
use super::price::{self, Bill};
use super::rules::stays_true;
use crate::content::notice::Notice;
use crate::content::quest::{Action, Price, Quest, Rule, State};
use crate::content::{Content, Spot};

/// A turn may enter a state or fire a rule again this many times in all. Its states may also lead
/// straight to one another this many times, which bounds the depth of the stack.
pub(super) const MAX_MOVES: usize = 200;
/// A turn may repeat this many actions.
pub(super) const MAX_ACTIONS: usize = 2000;

#[derive(Clone, Copy)]
pub(super) enum Trigger<'c> {
    Enter(&'c State),
    Fire(&'c Rule),
    /// The player has answered a dialog. The prices are those counted to put that answer on offer.
    Answer(&'c Rule, &'c [Price]),
    /// A rule that has fired no longer holds, and so may fire again.
    Rearm(&'c Rule),
}

/// Why a turn cannot be taken.
pub(super) enum Obstacle<'c> {
    Loop(Vec<&'c Quest>),
    /// The turn, which this quest began, makes more moves than it was allowed.
    TooLong(&'c Quest),
    HeldUp(&'c Quest, Notice),
    /// The player no longer has the quest's price, and the quest's step only takes items, speaks
    /// and resets. The step runs without its hints and sounds.
    GivenUp(&'c Quest),
}

pub(super) type TurnResult<'c> = Result<(), Obstacle<'c>>;

/// What a turn came to.
#[derive(Default)]
pub(super) struct Played {
    /// Where the player is to go.
    pub warp: Option<(Spot, WarpEffect)>,
}

/// The moves of one turn, which can still be read after an obstacle has ended it.
pub(super) struct Moves {
    pub made: Cell<usize>,
    pub most: usize,
}

pub(super) struct Turn<'c> {
    pub content: &'c Content,
    /// The quests that this turn leaves alone, since they loop or are held up.
    pub skipped: &'c BTreeSet<i32>,
    /// The quests that are being given up without their price, and so show no hint or sound.
    pub quitting: &'c BTreeSet<i32>,
    /// The quest that the player is dealing with in person.
    pub prompted: Option<i32>,
    moves: &'c Moves,
    first_to_move: Option<&'c Quest>,
    /// The addresses of the states and rules that have moved, and of the actions that have run.
    seen_moves: BTreeSet<usize>,
    seen_actions: BTreeSet<usize>,
    repeated_moves: usize,
    repeated_actions: usize,
    /// The quests that have repeated anything that can keep a loop going, each with its count of
    /// such moves.
    repeats: BTreeMap<i32, usize>,
    /// How many states are being entered, each by an action of the one before.
    pub depth: usize,
    /// The destination of the turn's latest warp. Only the last warp is made, but rules see each
    /// one at once, as in EOSERV.
    pub sent_to: Option<Spot>,
    pub warp_effect: WarpEffect,
    /// What each quest has counted, taken and given.
    pub bills: BTreeMap<i32, Bill>,
}

impl<'c> Turn<'c> {
    /// Counts a state that is entered, or a rule that fires.
    pub fn count_move(&mut self, quest: &'c Quest, trigger: Trigger<'c>) -> TurnResult<'c> {
        let (address, only_speaks) = match trigger {
            Trigger::Enter(state) => (ptr::from_ref(state).addr(), false),
            Trigger::Fire(rule) | Trigger::Answer(rule, _) | Trigger::Rearm(rule) => {
                (ptr::from_ref(rule).addr(), stays_true(rule) && price::only_speaks(&rule.action))
            }
        };
        self.moves.made.update(|made| made + 1);
        self.first_to_move.get_or_insert(quest);
        if !self.seen_moves.insert(address) {
            self.repeated_moves += 1;
            // Such a rule may be fired by a loop, but cannot keep one going.
            if !only_speaks {
                *self.repeats.entry(quest.id).or_default() += 1;
            }
        }
        self.check(quest)
    }

    pub fn count_action(&mut self, quest: &'c Quest, action: &'c Action) -> TurnResult<'c> {
        if !self.seen_actions.insert(ptr::from_ref(action).addr()) {
            self.repeated_actions += 1;
            if !price::only_speaks(action) {
                self.repeats.entry(quest.id).or_default();
            }
        }
        self.check(quest)
    }

    fn check(&self, quest: &'c Quest) -> TurnResult<'c> {
        let is_too_deep = self.depth > MAX_MOVES;
        if (is_too_deep || self.repeated_moves > MAX_MOVES || self.repeated_actions > MAX_ACTIONS)
            && let Some(most) = self.repeats.values().copied().max()
        {
            // Blame only the quests that repeated much. One that merely started the loop did not.
            let busy = self.repeats.iter().filter(|(_, repeats)| **repeats * 4 >= most);
            Err(Obstacle::Loop(busy.filter_map(|(id, _)| self.content.quests.get(*id)).collect()))
        } else if is_too_deep {
            Err(Obstacle::Loop(vec![quest]))
        } else if self.moves.made.get() > self.moves.most {
            Err(Obstacle::TooLong(self.first_to_move.unwrap_or(quest)))
        } else {
            Ok(())
        }
    }
}

impl QuestRunner<'_> {
    /// Plays a turn, and leaves its progress unsaved.
    pub(super) fn play<'c>(
        &mut self,
        content: &'c Content,
        skipped: &'c BTreeSet<i32>,
        quitting: &'c BTreeSet<i32>,
        mut prompt: Option<(&'c Quest, Trigger<'c>)>,
        moves: &'c Moves,
    ) -> Result<Played, Obstacle<'c>> {
        let mut turn = Turn {
            content,
            skipped,
            quitting,
            prompted: prompt.map(|(quest, _)| quest.id),
            moves,
            first_to_move: None,
            seen_moves: BTreeSet::new(),
            seen_actions: BTreeSet::new(),
            repeated_moves: 0,
            repeated_actions: 0,
            repeats: BTreeMap::new(),
            depth: 0,
            sent_to: None,
            warp_effect: WarpEffect::None,
            bills: BTreeMap::new(),
        };
        while let Some((quest, trigger)) =
            prompt.take().or_else(|| self.next_trigger(content, turn.sent_to, skipped))
        {
            match trigger {
                Trigger::Enter(state) => self.enter(&mut turn, quest, state)?,
                Trigger::Fire(rule) => self.fire(&mut turn, quest, rule)?,
                Trigger::Answer(rule, prices) => {
                    prices.iter().for_each(|price| self.count_price(&mut turn, quest.id, *price));
                    self.fire(&mut turn, quest, rule)?;
                }
                Trigger::Rearm(rule) => self.mark_fired(quest.id, rule, false),
            }
        }
        self.settle_bills(&mut turn)?;
        let warp = turn.sent_to.map(|to| (to, turn.warp_effect));
        Ok(Played { warp })
    }
}
