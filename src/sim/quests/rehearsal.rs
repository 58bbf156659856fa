//! Makes a turn happen completely or not at all.
//!
//! Each turn is first rehearsed in a scratch scene, so that a loop, a missing price or a reward
//! that does not fit is found before anything is given. It is then tried without that quest.

use std::collections::{BTreeMap, BTreeSet};

use super::QuestRunner;
use super::turn::{MAX_ACTIONS, MAX_MOVES, Moves, Obstacle, Played, Trigger};
use crate::content::map::NIRVANA;
use crate::content::notice::{self, Notice};
use crate::content::quest::{Quest, RuleSet};
use crate::records::Belongings;
use crate::sim::ledger::Holdings;
use crate::sim::scene::{Player, Scene};

/// A turn of all quests together is rehearsed at most this often. Each quest then takes a turn of
/// its own, so that the quests that can move are not played again for each one that cannot.
const MAX_REHEARSALS: usize = 8;

/// A turn of all quests together makes at most this many moves. Once separate turns have made as
/// many, the other quests wait for the player's next step.
const MAX_SEPARATE_MOVES: usize = 2000;

/// A quest that begins a turn of more moves than this is stopped, as if it looped.
const MAX_TURN_MOVES: usize = 10_000;

/// Once the rehearsals of one action have made this many moves, only the prompt's quest goes on.
const MAX_REHEARSED_MOVES: usize = 30_000;

type Prompt<'c> = Option<(&'c Quest, Trigger<'c>)>;

/// How much a turn may take before it is given up.
#[derive(Clone, Copy, PartialEq)]
struct Allowance {
    rehearsals: usize,
    moves: usize,
}

const TOGETHER: Allowance = Allowance { rehearsals: MAX_REHEARSALS, moves: MAX_SEPARATE_MOVES };
const SEPARATE: Allowance = Allowance { rehearsals: usize::MAX, moves: MAX_TURN_MOVES };

/// What the rehearsals so far have shown.
#[derive(Default)]
struct Findings {
    /// The quests that loop or are held up.
    skipped: BTreeSet<i32>,
    /// The quests that are being given up without their price.
    quitting: BTreeSet<i32>,
    /// The moves of the loops that were found, and of the turns that were taken.
    moves: usize,
    rehearsed_moves: usize,
}

impl QuestRunner<'_> {
    /// Says whether quests can move now. Whatever has to wait is found again at the player's next
    /// step.
    pub(super) fn can_take_a_turn(&self) -> bool {
        let is_here = self.scene.player(self.session).is_ok_and(|player| !player.is_warping);
        is_here && self.scene.map.id != NIRVANA && self.scene.can_save().is_ok()
    }

    fn is_ready(&mut self, skipped: &BTreeSet<i32>) -> bool {
        self.next_trigger(&self.scene.content.clone(), None, skipped).is_some()
    }

    /// Takes a turn if any of the player's quests is ready to move.
    pub(super) fn follow_rules(&mut self) {
        if self.is_ready(&self.questing.stopped.clone()) && self.can_take_a_turn() {
            // With no prompt, the turn has itself told the player of each quest that is held up.
            let (Ok(()) | Err(_)) = self.take_turn(None);
        }
    }

    /// Takes a turn that begins with `prompt`. After an error, which the caller tells the player,
    /// the prompt has changed nothing.
    pub(super) fn take_turn(&mut self, prompt: Prompt<'_>) -> Result<(), Notice> {
        let mut found = Findings { skipped: self.questing.stopped.clone(), ..Findings::default() };
        found.skipped.retain(|id| prompt.is_none_or(|(quest, _)| quest.id != *id));
        let played = match self.try_turn(prompt, TOGETHER, &mut found)? {
            Some(played) => played,
            None => {
                let played = self.take_separate_turns(prompt, &mut found);
                self.questing.agenda.bring_all_back();
                played?
            }
        };
        self.questing.stopped.retain(|quest| found.skipped.contains(quest));
        self.questing.held_up.retain(|quest| found.skipped.contains(quest));
        if let Some((to, effect)) = played.warp {
            let sent = self.scene.send_to(self.session, to, effect);
            self.scene.explain(self.session, sent);
        }
        Ok(())
    }

    /// Gives the prompt a turn, and then each quest that is ready. Each turn still includes the
    /// quests that it affects, so a loop among several is found.
    fn take_separate_turns(
        &mut self,
        prompt: Prompt<'_>,
        found: &mut Findings,
    ) -> Result<Played, Notice> {
        // This brings the agenda up to date.
        self.is_ready(&found.skipped);
        let mut quests = self.questing.agenda.set_aside().into_iter();
        found.moves = 0;
        let first = self.try_turn(prompt, SEPARATE, found)?;
        let mut last = first.ok_or_else(notice::quest_must_wait)?;
        while last.warp.is_none()
            && found.moves < MAX_SEPARATE_MOVES
            && found.rehearsed_moves < MAX_REHEARSED_MOVES
            && let Some(quest) = quests.next()
        {
            self.questing.agenda.add(quest, RuleSet::default());
            last = self.try_turn(None, SEPARATE, found)?.unwrap_or_default();
        }
        // The quests that were not reached may still be held up.
        found.skipped.extend(quests);
        Ok(last)
    }

    /// Rehearses a turn until nothing is in its way, and then plays it. Returns `None` if that
    /// takes more than is allowed.
    fn try_turn(
        &mut self,
        prompt: Prompt<'_>,
        allowed: Allowance,
        found: &mut Findings,
    ) -> Result<Option<Played>, Notice> {
        let content = self.scene.content.clone();
        for _ in 0..allowed.rehearsals {
            if found.rehearsed_moves >= MAX_REHEARSED_MOVES {
                let others = content.quests.running().map(|quest| quest.id);
                found.skipped.extend(others.filter(|id| prompt.is_none_or(|(it, _)| it.id != *id)));
            }
            if prompt.is_none() && !self.is_ready(&found.skipped) {
                return Ok(Some(Played::default()));
            }
            let (skipped, quitting) = (&found.skipped, &found.quitting);
            let moves = Moves { made: 0.into(), most: allowed.moves };
            let play = |runner: &mut QuestRunner<'_>| {
                runner.play(&content, skipped, quitting, prompt, &moves)
            };
            let obstacle = self.rehearse(play);
            found.rehearsed_moves += moves.made.take();
            let ids = |quests: &[&Quest]| Vec::from_iter(quests.iter().map(|quest| quest.id));
            let (quests, why, is_a_loop) = match obstacle {
                Some(Obstacle::Loop(quests)) => {
                    quests.iter().for_each(|quest| log_a_loop(quest));
                    (ids(&quests), notice::quest_loops(), true)
                }
                Some(Obstacle::TooLong(_)) if allowed == TOGETHER => break,
                Some(Obstacle::TooLong(quest)) => {
                    log_a_loop(quest);
                    (vec![quest.id], notice::quest_loops(), true)
                }
                Some(Obstacle::HeldUp(quest, why)) => (vec![quest.id], why, false),
                Some(Obstacle::GivenUp(&Quest { id, .. })) => match found.quitting.insert(id) {
                    true => continue,
                    false => break,
                },
                None => {
                    let played = play(self).ok();
                    debug_assert!(played.is_some(), "a turn went otherwise than its rehearsal");
                    self.save_progress();
                    found.moves += moves.made.get();
                    return Ok(Some(played.unwrap_or_default()));
                }
            };
            if prompt.is_some_and(|(prompted, _)| quests.contains(&prompted.id)) {
                return Err(why);
            }
            // Another rehearsal would go the same way.
            if quests.iter().all(|quest| found.skipped.contains(quest)) {
                break;
            }
            self.hold_up(&quests, &why, is_a_loop);
            found.skipped.extend(quests);
            found.moves += if is_a_loop { MAX_MOVES } else { 0 };
        }
        Ok(None)
    }

    fn hold_up(&mut self, quests: &[i32], why: &Notice, is_a_loop: bool) {
        let known = if is_a_loop { &mut self.questing.stopped } else { &mut self.questing.held_up };
        let is_news = quests.iter().any(|quest| !known.contains(quest));
        known.extend(quests);
        if is_news {
            self.scene.notify(self.session, why);
        }
    }

    /// Plays a turn on copies of the player and the dice, and returns what would stop it.
    fn rehearse<'c, T>(
        &mut self,
        play: impl FnOnce(&mut QuestRunner<'_>) -> Result<T, Obstacle<'c>>,
    ) -> Option<Obstacle<'c>> {
        #[cfg(test)]
        super::tests::cost::count(|work| work.rehearsals += 1);
        let session = self.session;
        let mut player = copy_without_quests(self.scene.players.get_mut(&session)?);
        // The copied player has no trade partner. A real turn closes the trade if it is in the way.
        player.trade = None;
        let Scene { content, map, now_ms, store, .. } = &*self.scene;
        // No script reads the ground, so the scene is made without it.
        let mut scene = Scene::new(content.clone(), map.clone(), Default::default(), *now_ms);
        scene.store = *store;
        scene.players.insert(session, player);
        let mut runner = QuestRunner {
            scene: &mut scene,
            dice: &mut self.dice.clone(),
            session,
            questing: &mut self.questing.clone(),
            unsaved: self.unsaved.clone(),
            lent_progress: Some(self.all_progress()?.saved),
        };
        play(&mut runner).err()
    }
}

fn log_a_loop(quest: &Quest) {
    if quest.is_first_loop() {
        tracing::warn!(
            "quest {} is stopped and gives nothing: it loops, repeating over {MAX_MOVES} moves or \
             {MAX_ACTIONS} actions at once, or causes over {MAX_TURN_MOVES} moves",
            quest.id
        );
    }
}

/// Copies a player, less their progress in quests, which can be far larger than all the rest. The
/// player is left unchanged.
fn copy_without_quests(player: &mut Player) -> Player {
    let holdings = &mut player.character.holdings;
    let own = holdings.belongings();
    let belongings = Belongings {
        quests: BTreeMap::new(),
        locker: own.locker.clone(),
        spells: own.spells.clone(),
        drop_misses: own.drop_misses.clone(),
        ..*own
    };
    let without = Holdings::new(*holdings.progress(), holdings.items().collect(), belongings);
    let whole = std::mem::replace(holdings, without);
    let copy = player.clone();
    player.character.holdings = whole;
    copy
}
