//! A turn: one cue, and all that follows from it until none of the player's quests can move.
//!
//! It happens whole or not at all. Each is first rehearsed on a copy of the player, so that a
//! script that loops, or a reward that does not fit, is found before anything has been given.

use std::collections::{BTreeMap, BTreeSet};
use std::mem::{replace, take};

use eolib::protocol::net::server::WarpEffect;

use super::progress::Mark;
use crate::content::map::NIRVANA;
use crate::content::notice::{self, Notice};
use crate::content::quest::{Quest, Rule, State};
use crate::content::{Content, Spot};
use crate::sim::save::QuestProgress;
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
    /// One that has fired no longer holds, and so may fire again.
    Rearm(&'c Rule),
}

/// Why a turn cannot be taken.
pub(super) enum Hitch<'c> {
    Loop(Vec<&'c Quest>),
    HeldUp(&'c Quest, Notice),
}

pub(super) type Outcome<'c> = Result<(), Hitch<'c>>;

pub(super) struct Turn<'c> {
    pub session: SessionId,
    pub content: &'c Content,
    pub resting: &'c BTreeSet<i32>,
    /// The quest that the player is dealing with in person.
    pub prompted: Option<i32>,
    /// By quest.
    moves: BTreeMap<i32, usize>,
    actions: usize,
    /// Only the last warp is made, but rules see each at once, as in EOSERV.
    pub sent_to: Option<Spot>,
    pub has_gained: bool,
    /// By quest, as it was before it ended, for a `RemoveItem` that comes after.
    pub closed: BTreeMap<i32, QuestProgress>,
    /// For items that were promised and are gone.
    pub shortfall: Option<(&'c Quest, Notice)>,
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
        for _ in 0..MAX_REHEARSALS {
            let play = |map: &mut Self| map.play(session, &content, &resting, prompt);
            let (quests, why, is_a_loop) = match self.rehearse(session, play) {
                Some(Hitch::Loop(quests)) => (quests, notice::quest_loops(), true),
                Some(Hitch::HeldUp(quest, why)) => (vec![quest], why, false),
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

    /// Plays with a copy of the player alone on the map, and then puts everything back.
    fn rehearse<'c, T>(
        &mut self,
        session: SessionId,
        play: impl FnOnce(&mut Self) -> Result<T, Hitch<'c>>,
    ) -> Option<Hitch<'c>> {
        let mut understudy = self.players.get(&session)?.clone();
        // It has no partner, and a real turn closes the trade if that is in the way.
        understudy.trade = None;
        let players = replace(&mut self.players, [(session, understudy)].into_iter().collect());
        let aside = (take(&mut self.effects), take(&mut self.feats), self.happenings.take());
        let dice = self.dice.clone();
        let hitch = play(self).err();
        (self.effects, self.feats, self.happenings) = aside;
        (self.players, self.dice) = (players, dice);
        hitch
    }

    /// Gives where the player is to go.
    fn play<'c>(
        &mut self,
        session: SessionId,
        content: &'c Content,
        resting: &'c BTreeSet<i32>,
        mut prompt: Option<(&'c Quest, Cue<'c>)>,
    ) -> Result<Option<Spot>, Hitch<'c>> {
        let mut turn = Turn {
            session,
            content,
            resting,
            prompted: prompt.map(|(quest, _)| quest.id),
            moves: BTreeMap::new(),
            actions: 0,
            sent_to: None,
            has_gained: false,
            closed: BTreeMap::new(),
            shortfall: None,
        };
        while let Some((quest, cue)) = prompt
            .take()
            .or_else(|| self.subject(session, content, turn.sent_to)?.next_cue(resting))
        {
            match cue {
                Cue::Enter(state) => self.enter(&mut turn, quest, state)?,
                Cue::Fire(rule) => self.fire(&mut turn, quest, rule)?,
                Cue::Rearm(rule) => self.mark(session, quest.id, Mark::Fired(rule), 0),
            }
        }
        match turn.shortfall {
            // Giving up a quest must stay possible, whatever was lost.
            Some((quest, why)) if turn.has_gained || self.has_begun(session, quest.id) => {
                Err(Hitch::HeldUp(quest, why))
            }
            _ => Ok(turn.sent_to),
        }
    }
}
