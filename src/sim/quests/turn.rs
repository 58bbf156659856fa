//! A turn: one trigger, and all that follows from it until none of the player's quests can move.

use std::collections::{BTreeMap, BTreeSet};

use eolib::protocol::net::server::WarpEffect;

use super::QuestRunner;
use super::price::Bill;
use crate::content::notice::Notice;
use crate::content::quest::{Price, Quest, Rule, State};
use crate::content::{Content, Spot};

/// A turn may enter states and fire rules this many times. That also bounds the depth of the stack.
pub(super) const MAX_MOVES: usize = 200;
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
    pub moves: usize,
}

pub(super) struct Turn<'c> {
    pub content: &'c Content,
    /// The quests that this turn leaves alone, since they loop or are held up.
    pub skipped: &'c BTreeSet<i32>,
    /// The quests that are being given up without their price, and so show no hint or sound.
    pub quitting: &'c BTreeSet<i32>,
    /// The quest that the player is dealing with in person.
    pub prompted: Option<i32>,
    /// How many moves each quest has made.
    moves: BTreeMap<i32, usize>,
    actions: usize,
    /// The destination of the turn's latest warp. Only the last warp is made, but rules see each
    /// one at once, as in EOSERV.
    pub sent_to: Option<Spot>,
    pub warp_effect: WarpEffect,
    /// What each quest has counted, taken and given.
    pub bills: BTreeMap<i32, Bill>,
}

impl<'c> Turn<'c> {
    pub fn spend(&mut self, quest: &Quest, moves: usize, actions: usize) -> TurnResult<'c> {
        *self.moves.entry(quest.id).or_default() += moves;
        self.actions += actions;
        if self.moves.values().sum::<usize>() <= MAX_MOVES && self.actions <= MAX_ACTIONS {
            return Ok(());
        }
        // Blame only the quests that made many moves. A quest that merely started the loop made
        // few.
        let most = self.moves.values().copied().max().unwrap_or(0);
        let busy = self.moves.iter().filter(|(_, moves)| **moves * 4 >= most);
        Err(Obstacle::Loop(busy.filter_map(|(id, _)| self.content.quests.get(*id)).collect()))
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
    ) -> Result<Played, Obstacle<'c>> {
        let mut turn = Turn {
            content,
            skipped,
            quitting,
            prompted: prompt.map(|(quest, _)| quest.id),
            moves: BTreeMap::new(),
            actions: 0,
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
        Ok(Played { warp, moves: turn.moves.values().sum() })
    }
}
