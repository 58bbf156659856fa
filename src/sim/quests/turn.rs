//! A turn: one cue, and all that follows from it until none of the player's quests can move.
//!
//! It happens whole or not at all. Each is first rehearsed on a map of its own, so that a loop,
//! a price that is gone or a reward that does not fit is found before anything has been given.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use eolib::protocol::net::server::WarpEffect;

use super::price::Bill;
use super::progress::Mark;
use crate::content::map::{Map, NIRVANA};
use crate::content::notice::{self, Notice};
use crate::content::quest::{Price, Quest, Rule, State};
use crate::content::{Content, Spot};
use crate::records::MapRecord;
use crate::sim::{MapSim, SessionId};

/// States entered and rules fired. It also bounds the depth of the stack.
const MAX_MOVES: usize = 200;
const MAX_ACTIONS: usize = 2000;

/// Each leaves out the quests that spoilt the one before.
const MAX_REHEARSALS: usize = 8;

#[derive(Clone, Copy)]
pub(super) enum Cue<'c> {
    Enter(&'c State),
    Fire(&'c Rule),
    /// With what was counted to put that answer on offer.
    Answer(&'c Rule, &'c [Price]),
    /// One that has fired no longer holds, and so may fire again.
    Rearm(&'c Rule),
}

/// Why a turn cannot be taken.
pub(super) enum Hitch<'c> {
    Loop(Vec<&'c Quest>),
    HeldUp(&'c Quest, Notice),
    /// Its price is gone, and its step only takes, speaks and resets. It is made without the words.
    GivenUp(&'c Quest),
}

pub(super) type Outcome<'c> = Result<(), Hitch<'c>>;

pub(super) struct Turn<'c> {
    pub session: SessionId,
    pub content: &'c Content,
    pub resting: &'c BTreeSet<i32>,
    /// The quests that are being given up without their price, and so show no hint or sound.
    pub quitting: &'c BTreeSet<i32>,
    /// The quest that the player is dealing with in person.
    pub prompted: Option<i32>,
    /// By quest.
    moves: BTreeMap<i32, usize>,
    actions: usize,
    /// Only the last warp is made, but rules see each at once, as in EOSERV.
    pub sent_to: Option<Spot>,
    /// By quest.
    pub bills: BTreeMap<i32, Bill>,
}

impl<'c> Turn<'c> {
    pub fn spend(&mut self, quest: &Quest, moves: usize, actions: usize) -> Outcome<'c> {
        *self.moves.entry(quest.id).or_default() += moves;
        self.actions += actions;
        if self.moves.values().sum::<usize>() <= MAX_MOVES && self.actions <= MAX_ACTIONS {
            return Ok(());
        }
        // Those that merely set the loop off have made few of the moves.
        let most = self.moves.values().copied().max().unwrap_or(0);
        let busy = self.moves.iter().filter(|(_, moves)| **moves * 4 >= most);
        Err(Hitch::Loop(busy.filter_map(|(id, _)| self.content.quests.get(*id)).collect()))
    }
}

impl MapSim {
    /// Whatever has to wait is still there to be found at the player's next step.
    pub(super) fn can_take_a_turn(&self, session: SessionId) -> bool {
        let is_here = self.players.get(&session).is_some_and(|player| !player.is_warping);
        is_here && self.map.id != NIRVANA && self.can_save().is_ok()
    }

    pub(super) fn follow_rules(&mut self, session: SessionId) -> Option<()> {
        let stopped = &self.players.get(&session)?.questing.stopped;
        self.subject(session, &self.content, None)?.next_cue(stopped)?;
        self.can_take_a_turn(session).then(|| self.take_turn(session, None).ok())?
    }

    /// The error is for the caller to tell, and then `prompt` has changed nothing.
    pub(super) fn take_turn(
        &mut self,
        session: SessionId,
        prompt: Option<(&Quest, Cue<'_>)>,
    ) -> Result<(), Notice> {
        let (content, prompted) = (self.content.clone(), prompt.map(|(quest, _)| quest.id));
        let mut resting =
            self.players.get(&session).map(|it| it.questing.stopped.clone()).unwrap_or_default();
        resting.retain(|quest| Some(*quest) != prompted);
        let mut quitting = BTreeSet::new();
        for _ in 0..MAX_REHEARSALS {
            let play = |map: &mut Self| map.play(session, &content, &resting, &quitting, prompt);
            let (quests, why, is_a_loop) = match self.rehearse(session, play) {
                Some(Hitch::Loop(quests)) => (quests, notice::quest_loops(), true),
                Some(Hitch::HeldUp(quest, why)) => (vec![quest], why, false),
                Some(Hitch::GivenUp(quest)) => {
                    quitting.insert(quest.id);
                    continue;
                }
                None => {
                    let played = play(self);
                    debug_assert!(played.is_ok(), "a turn went otherwise than its rehearsal");
                    self.conclude(session, &resting, played.ok().flatten());
                    return Ok(());
                }
            };
            for quest in quests.iter().filter(|quest| is_a_loop && quest.is_first_loop()) {
                tracing::warn!(
                    "quest {} is stopped and gives nothing: it loops, making over {MAX_MOVES} \
                     moves or {MAX_ACTIONS} actions at once",
                    quest.id
                );
            }
            let quests = Vec::from_iter(quests.iter().map(|quest| quest.id));
            if prompted.is_some_and(|prompted| quests.contains(&prompted)) {
                return Err(why);
            }
            self.hold_up(session, &quests, why, is_a_loop);
            resting.extend(quests);
        }
        Err(notice::quest_must_wait())
    }

    fn hold_up(
        &mut self,
        session: SessionId,
        quests: &[i32],
        why: Notice,
        is_a_loop: bool,
    ) -> Option<()> {
        let questing = &mut self.players.get_mut(&session)?.questing;
        let known = if is_a_loop { &mut questing.stopped } else { &mut questing.held_up };
        let is_news = quests.iter().any(|quest| !known.contains(quest));
        known.extend(quests);
        is_news.then(|| self.refuse(session, why))?
    }

    fn conclude(
        &mut self,
        session: SessionId,
        resting: &BTreeSet<i32>,
        sent_to: Option<Spot>,
    ) -> Option<()> {
        let questing = &mut self.players.get_mut(&session)?.questing;
        questing.stopped.retain(|quest| resting.contains(quest));
        questing.held_up.retain(|quest| resting.contains(quest));
        self.send_to(session, sent_to?, WarpEffect::None)
    }

    /// Plays on a new map that holds only a copy of the player. The real one is only read.
    fn rehearse<'c, T>(
        &self,
        session: SessionId,
        play: impl FnOnce(&mut Self) -> Result<T, Hitch<'c>>,
    ) -> Option<Hitch<'c>> {
        let mut player = self.players.get(&session)?.clone();
        // It has no partner, and a real turn closes the trade if that is in the way.
        player.trade = None;
        // No script reads NPCs or the ground, so the copy is spared the cost of making them.
        let (content, bare) = (self.content.clone(), Arc::new(Map::nirvana()));
        let mut copy = Self::new(content, bare, MapRecord::default(), 0, self.now_ms);
        (copy.map, copy.store, copy.dice) = (self.map.clone(), self.store, self.dice.clone());
        copy.players.insert(session, player);
        play(&mut copy).err()
    }

    /// Gives where the player is to go.
    fn play<'c>(
        &mut self,
        session: SessionId,
        content: &'c Content,
        resting: &'c BTreeSet<i32>,
        quitting: &'c BTreeSet<i32>,
        mut prompt: Option<(&'c Quest, Cue<'c>)>,
    ) -> Result<Option<Spot>, Hitch<'c>> {
        let mut turn = Turn {
            session,
            content,
            resting,
            quitting,
            prompted: prompt.map(|(quest, _)| quest.id),
            moves: BTreeMap::new(),
            actions: 0,
            sent_to: None,
            bills: BTreeMap::new(),
        };
        while let Some((quest, cue)) = prompt
            .take()
            .or_else(|| self.subject(session, content, turn.sent_to)?.next_cue(resting))
        {
            match cue {
                Cue::Enter(state) => self.enter(&mut turn, quest, state)?,
                Cue::Fire(rule) => self.fire(&mut turn, quest, rule)?,
                Cue::Answer(rule, prices) => {
                    prices.iter().for_each(|price| self.count_price(&mut turn, quest.id, *price));
                    self.fire(&mut turn, quest, rule)?;
                }
                Cue::Rearm(rule) => self.mark(session, quest.id, Mark::Fired(rule), 0),
            }
        }
        self.settle_bills(&mut turn)?;
        Ok(turn.sent_to)
    }
}
