//! A turn: one trigger, and all that follows from it until none of the player's quests can move.
//!
//! A turn happens completely or not at all. Each turn is first rehearsed in a scratch scene, so
//! that a loop, a missing price or a reward that does not fit is found before anything is given.

use std::collections::{BTreeMap, BTreeSet};

use eolib::protocol::net::server::WarpEffect;

use super::QuestRunner;
use super::price::Bill;
use super::progress::Mark;
use crate::content::map::NIRVANA;
use crate::content::notice::{self, Notice};
use crate::content::quest::{Price, Quest, Rule, State};
use crate::content::{Content, Spot};
use crate::sim::scene::Scene;

/// A turn may enter states and fire rules this many times. That also bounds the depth of the stack.
const MAX_MOVES: usize = 200;
const MAX_ACTIONS: usize = 2000;

/// A turn is rehearsed at most this often, each time without the quests that spoilt the last try.
const MAX_REHEARSALS: usize = 8;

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
    /// Says whether quests can move now. Whatever has to wait is found again at the player's next
    /// step.
    pub(super) fn can_take_a_turn(&self) -> bool {
        let is_here = self.scene.player(self.session).is_ok_and(|player| !player.is_warping);
        is_here && self.scene.map.id != NIRVANA && self.scene.can_save().is_ok()
    }

    /// Takes a turn if any of the player's quests is ready to move.
    pub(super) fn follow_rules(&mut self) {
        let facts = self.facts(&self.scene.content, None);
        let is_ready = facts.is_some_and(|it| it.next_trigger(&self.questing.stopped).is_some());
        if is_ready && self.can_take_a_turn() {
            // With no prompt, the turn has itself told the player of each quest that is held up.
            let (Ok(()) | Err(_)) = self.take_turn(None);
        }
    }

    /// Takes a turn that begins with `prompt`. After an error, which the caller tells the player,
    /// the prompt has changed nothing.
    pub(super) fn take_turn(
        &mut self,
        prompt: Option<(&Quest, Trigger<'_>)>,
    ) -> Result<(), Notice> {
        let (content, prompted) = (self.scene.content.clone(), prompt.map(|(quest, _)| quest.id));
        let mut skipped = self.questing.stopped.clone();
        skipped.retain(|quest| Some(*quest) != prompted);
        let mut quitting = BTreeSet::new();
        for _ in 0..MAX_REHEARSALS {
            let play =
                |runner: &mut QuestRunner<'_>| runner.play(&content, &skipped, &quitting, prompt);
            let (quests, why, is_a_loop) = match self.rehearse(play) {
                Some(Obstacle::Loop(quests)) => (quests, notice::quest_loops(), true),
                Some(Obstacle::HeldUp(quest, why)) => (vec![quest], why, false),
                Some(Obstacle::GivenUp(quest)) => {
                    quitting.insert(quest.id);
                    continue;
                }
                None => {
                    let played = play(self);
                    debug_assert!(played.is_ok(), "a turn went otherwise than its rehearsal");
                    self.conclude(&skipped, played.ok().flatten());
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
            self.hold_up(&quests, &why, is_a_loop);
            skipped.extend(quests);
        }
        Err(notice::quest_must_wait())
    }

    fn hold_up(&mut self, quests: &[i32], why: &Notice, is_a_loop: bool) {
        let known = if is_a_loop { &mut self.questing.stopped } else { &mut self.questing.held_up };
        let is_news = quests.iter().any(|quest| !known.contains(quest));
        known.extend(quests);
        if is_news {
            self.scene.notify(self.session, why);
        }
    }

    fn conclude(&mut self, skipped: &BTreeSet<i32>, warp: Option<(Spot, WarpEffect)>) {
        self.questing.stopped.retain(|quest| skipped.contains(quest));
        self.questing.held_up.retain(|quest| skipped.contains(quest));
        if let Some((to, effect)) = warp {
            let sent = self.scene.send_to(self.session, to, effect);
            self.scene.explain(self.session, sent);
        }
    }

    /// Plays a turn on copies of the player and the dice, and returns what would stop it.
    fn rehearse<'c, T>(
        &self,
        play: impl FnOnce(&mut QuestRunner<'_>) -> Result<T, Obstacle<'c>>,
    ) -> Option<Obstacle<'c>> {
        let (session, Scene { content, map, now_ms, store, players, .. }) =
            (self.session, &*self.scene);
        let mut player = players.get(&session)?.clone();
        // The copied player has no trade partner. A real turn closes the trade if it is in the way.
        player.trade = None;
        // No script reads the ground, so the scene is made without it.
        let mut scene = Scene::new(content.clone(), map.clone(), Default::default(), *now_ms);
        scene.store = *store;
        scene.players.insert(session, player);
        let (dice, questing) = (&mut self.dice.clone(), &mut self.questing.clone());
        play(&mut QuestRunner { scene: &mut scene, dice, session, questing }).err()
    }

    /// Plays a turn, and returns where the player is to go.
    fn play<'c>(
        &mut self,
        content: &'c Content,
        skipped: &'c BTreeSet<i32>,
        quitting: &'c BTreeSet<i32>,
        mut prompt: Option<(&'c Quest, Trigger<'c>)>,
    ) -> Result<Option<(Spot, WarpEffect)>, Obstacle<'c>> {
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
            prompt.take().or_else(|| self.facts(content, turn.sent_to)?.next_trigger(skipped))
        {
            match trigger {
                Trigger::Enter(state) => self.enter(&mut turn, quest, state)?,
                Trigger::Fire(rule) => self.fire(&mut turn, quest, rule)?,
                Trigger::Answer(rule, prices) => {
                    prices.iter().for_each(|price| self.count_price(&mut turn, quest.id, *price));
                    self.fire(&mut turn, quest, rule)?;
                }
                Trigger::Rearm(rule) => self.mark(quest.id, Mark::Fired(rule), 0),
            }
        }
        self.settle_bills(&mut turn)?;
        Ok(turn.sent_to.map(|to| (to, turn.warp_effect)))
    }
}
