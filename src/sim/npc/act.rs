//! One tick of a map's NPCs: all decide, and then they talk, attack and walk, in index order.

use eolib::protocol::Direction;
use rand::RngExt;
use rand::seq::IndexedRandom;

use super::brain::{self, Mind};
use super::decision::{Decision, Intent, Reason};
use super::router::OverCap;
use super::updates::Updates;
use crate::protocol::geometry::ahead;
use crate::sim::map::TICK_MS;
use crate::sim::replay::StoryEvent;
use crate::sim::{Departure, MapSim};

/// Whether a clock is due, moving it on if so.
///
/// The remainder carries over, so that the mean gap is the period although ticks are coarser.
/// A clock that is later than a tick explains starts afresh, and never bursts to catch up.
fn is_due(next_ms: &mut i64, period_ms: i64, tick_ms: i64) -> bool {
    if tick_ms < *next_ms {
        return false;
    }
    *next_ms = period_ms + if tick_ms - *next_ms < 2 * TICK_MS { *next_ms } else { tick_ms };
    true
}

/// A tick's lists, which are empty between ticks. They are kept so that it need not allocate.
#[derive(Clone, Default)]
pub(super) struct Lists {
    due: Vec<i32>,
    outcomes: Vec<(i32, Outcome)>,
    intents: Vec<(i32, Intent)>,
    updates: Updates,
}

type Outcome = Result<(Decision, Mind), OverCap>;

impl MapSim {
    pub(in crate::sim) fn run_npcs(&mut self) {
        if self.npcs.are_calm(self.now_ms) {
            return;
        }
        let mut lists = std::mem::take(&mut self.npcs.lists);
        self.decide_all(&mut lists);
        let Lists { intents, updates, .. } = &mut lists;
        for index in self.npcs.indexes() {
            if !self.npcs.calm.lasts(index, self.now_ms) {
                self.talk(index, updates);
            }
        }
        for &(index, intent) in &*intents {
            match intent {
                Intent::Attack(session) => self.strike_player(index, session).map(|(tile, hit)| {
                    updates.attack(&self.player_tiles, tile, session, &hit);
                }),
                Intent::WindUp(aim) => self.wind_up(index, aim),
                Intent::Land(aim) => self.land(index, aim, updates),
                _ => None,
            };
        }
        for (index, intent) in intents.drain(..) {
            if let Intent::Step(direction) = intent {
                self.step(index, direction, updates);
            } else if let (Intent::Rest { ms }, Some(npc)) = (intent, self.npcs.get_mut(index)) {
                npc.rest_until_ms = self.now_ms + ms;
            }
        }
        for session in updates.deliver(&mut self.players) {
            self.depart(session, Departure::Died);
        }
        self.npcs.lists = lists;
        self.npcs.calm_down(self.now_ms);
    }

    /// Those whose search has waited go first, in the order that they began to wait.
    fn list_the_due(&mut self, due: &mut Vec<i32>) {
        let tick_ms = self.tick_ms();
        due.append(&mut self.npcs.waiting);
        let waited = due.len();
        due.iter().for_each(|index| self.npcs.calm.stir(*index));
        for npc in self.npcs.restless(self.now_ms).filter(|npc| npc.is_alive()) {
            let Some(period_ms) = npc.act_period_ms else { continue };
            let has_waited = due.iter().take(waited).any(|index| *index == npc.index);
            let lands = npc.mind.bout.windup.is_some_and(|(_, at_ms)| at_ms <= tick_ms);
            if has_waited || lands {
                // An act off the beat starts the clock again, or the next would come too soon.
                npc.next_act_ms = tick_ms;
            }
            if is_due(&mut npc.next_act_ms, period_ms, tick_ms) && !has_waited {
                due.push(npc.index);
            }
        }
    }

    /// Lists the intents in index order.
    fn decide_all(&mut self, Lists { due, outcomes, intents, .. }: &mut Lists) {
        self.list_the_due(due);
        let (mut dice, mut router) = (self.dice.clone(), std::mem::take(&mut self.router));
        router.begin_tick(self.content.rules.search_tiles);
        outcomes.extend(due.drain(..).filter_map(|index| {
            Some((index, brain::decide(self, self.npcs.get(index)?, &mut dice, &mut router)))
        }));
        (self.dice, self.router) = (dice, router);

        for (index, outcome) in outcomes.drain(..) {
            let Some(npc) = self.npcs.get_mut(index) else { continue };
            let former = npc.decision.target;
            match outcome {
                Ok((decision, mind)) => {
                    (npc.decision, npc.mind) = (decision, mind);
                    intents.push((index, decision.intent));
                    self.note(StoryEvent::Decided { npc: index, former, decision });
                }
                Err(_) => {
                    npc.decision = Decision {
                        intent: Intent::Hold,
                        target: former,
                        reason: Reason::SearchWaits,
                    };
                    self.npcs.waiting.push(index);
                }
            }
        }
        intents.sort_unstable_by_key(|(index, _)| *index);
    }

    fn talk(&mut self, index: i32, updates: &mut Updates) -> Option<()> {
        let tick_ms = self.tick_ms();
        let npc = self.npcs.get_mut(index).filter(|npc| npc.is_alive())?;
        let chats = npc.talks
            && is_due(&mut npc.next_talk_ms, npc.kind.talk_ms, tick_ms)
            && self.talk_dice.random::<f64>() < npc.kind.talk_chance;
        if let Some(line) = npc.outcry.take() {
            updates.chat(&self.player_tiles, npc, &line);
            self.note(StoryEvent::Cried { npc: index, line });
        } else if chats {
            updates.chat(&self.player_tiles, npc, npc.phase().talk.choose(&mut self.talk_dice)?);
        }
        Some(())
    }

    fn step(&mut self, index: i32, direction: Direction, updates: &mut Updates) -> Option<()> {
        let npc = self.npcs.get(index)?;
        let from = npc.tile;
        // An NPC with a lower index may have taken the tile since this one decided.
        let to = Some(ahead(from, direction)).filter(|to| self.is_free_for(npc.kind.id, *to))?;
        self.npcs.tiles.shift(index, from, to);
        let npc = self.npcs.get_mut(index)?;
        (npc.tile, npc.direction) = (to, direction);
        updates.step(&self.player_tiles, from, npc);
        Some(())
    }
}
