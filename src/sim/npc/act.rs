//! One tick of a map's NPCs: all decide, and then they talk, attack and walk, in index order.

use eolib::protocol::Direction;
use rand::RngExt;
use rand::seq::IndexedRandom;

use super::Npcs;
use super::brain::{self, Mind};
use super::router::OverCap;
use super::updates::Updates;
use crate::protocol::geometry::ahead;
use crate::sim::Dice;
use crate::sim::scene::decision::{Decision, Intent, Reason};
use crate::sim::scene::{Departure, Scene, StoryEvent, TICK_MS};

/// Says whether a clock is due, and moves it on if so.
///
/// The remainder carries over, so the mean gap equals the period even though ticks are coarser. A
/// clock that is two or more ticks late restarts from now, and does not catch up in a burst.
fn is_due(next_ms: &mut i64, period_ms: i64, tick_ms: i64) -> bool {
    if tick_ms < *next_ms {
        return false;
    }
    *next_ms = period_ms + if tick_ms - *next_ms < 2 * TICK_MS { *next_ms } else { tick_ms };
    true
}

/// The buffers that a tick uses. They are empty between ticks, and are kept to avoid allocating.
#[derive(Clone, Default)]
pub(super) struct Buffers {
    due: Vec<i32>,
    outcomes: Vec<(i32, Decided)>,
    intents: Vec<(i32, Intent)>,
    updates: Updates,
}

type Decided = Result<(Decision, Mind), OverCap>;

/// What the NPCs of a map can change as they carry out their intents.
pub(super) struct Tick<'a> {
    pub scene: &'a mut Scene,
    pub npcs: &'a mut Npcs,
    pub dice: &'a mut Dice,
    pub updates: &'a mut Updates,
}

impl Npcs {
    /// Runs one tick. Speech has dice of its own, so that editing a line cannot change a fight.
    pub fn act(&mut self, scene: &mut Scene, dice: &mut Dice, talk_dice: &mut Dice) {
        let now_ms = scene.now_ms;
        if self.are_idle(now_ms) {
            return;
        }
        let mut buffers = std::mem::take(&mut self.buffers);
        self.decide_all(scene, dice, &mut buffers);
        let Buffers { intents, updates, .. } = &mut buffers;
        let mut tick = Tick { scene, npcs: self, dice, updates };
        for index in tick.npcs.indexes() {
            if !tick.npcs.idle.is_idle(index, now_ms) {
                tick.talk(index, talk_dice);
            }
        }
        for &(index, intent) in &*intents {
            match intent {
                Intent::Attack(session) => tick.strike(index, session),
                Intent::WindUp(aim) => tick.wind_up(index, aim),
                Intent::Land(aim) => tick.land(index, aim),
                Intent::Hold | Intent::Rest { .. } | Intent::Step(_) => {}
            }
        }
        for (index, intent) in intents.drain(..) {
            if let Intent::Step(direction) = intent {
                tick.step(index, direction);
            } else if let (Intent::Rest { ms }, Some(npc)) = (intent, tick.npcs.get_mut(index)) {
                npc.rest_until_ms = now_ms + ms;
            }
        }
        for session in updates.deliver(&mut scene.players) {
            scene.depart(session, Departure::Died);
        }
        self.buffers = buffers;
        self.dismiss_unneeded_minions(scene);
        self.update_idle_times(now_ms);
    }

    /// Lists the NPCs that act now. NPCs whose route search was deferred go first, longest wait
    /// first.
    fn list_due(&mut self, scene: &Scene, due: &mut Vec<i32>) {
        let tick_ms = scene.tick_ms();
        due.append(&mut self.waiting);
        let waited = due.len();
        due.iter().for_each(|index| self.idle.wake(*index));
        for npc in self.awake(scene.now_ms).filter(|npc| npc.is_alive()) {
            let Some(period_ms) = npc.act_period_ms else { continue };
            let has_waited = due.iter().take(waited).any(|index| *index == npc.index);
            if has_waited || npc.mind.fight.due_ms().is_some_and(|at_ms| at_ms <= tick_ms) {
                // An act outside the usual schedule restarts the clock, or the next act would come
                // too soon.
                npc.next_act_ms = tick_ms;
            }
            if is_due(&mut npc.next_act_ms, period_ms, tick_ms) && !has_waited {
                due.push(npc.index);
            }
        }
    }

    /// Has each NPC that is due decide, and lists the intents in index order.
    fn decide_all(&mut self, scene: &mut Scene, dice: &mut Dice, buffers: &mut Buffers) {
        let Buffers { due, outcomes, intents, .. } = buffers;
        self.list_due(scene, due);
        let mut router = std::mem::take(&mut self.router);
        router.begin_tick(scene.content.rules.search_tiles);
        let around = self.around(scene);
        outcomes.extend(due.drain(..).filter_map(|index| {
            Some((index, brain::decide(&around, self.get(index)?, dice, &mut router)))
        }));
        self.router = router;

        for (index, outcome) in outcomes.drain(..) {
            let Some(npc) = self.get_mut(index) else { continue };
            let former = npc.decision.target;
            match outcome {
                Ok((decision, mind)) => {
                    (npc.decision, npc.mind) = (decision, mind);
                    intents.push((index, decision.intent));
                    scene.note(StoryEvent::Decided { npc: index, former, decision });
                }
                Err(_) => {
                    npc.decision = Decision {
                        intent: Intent::Hold,
                        target: former,
                        reason: Reason::SearchWaits,
                    };
                    self.waiting.push(index);
                }
            }
        }
        intents.sort_unstable_by_key(|(index, _)| *index);
    }
}

impl Tick<'_> {
    fn talk(&mut self, index: i32, dice: &mut Dice) {
        let Some(npc) = self.npcs.get_mut(index).filter(|npc| npc.is_alive()) else { return };
        let chats = npc.talks
            && is_due(&mut npc.next_talk_ms, npc.kind.talk_ms, self.scene.tick_ms())
            && dice.random::<f64>() < npc.kind.talk_chance;
        if let Some(line) = npc.outcry.take() {
            self.updates.chat(&self.scene.player_tiles, npc, &line);
            self.scene.note(StoryEvent::Cried { npc: index, line });
        } else if chats && let Some(line) = npc.phase().talk.choose(dice) {
            self.updates.chat(&self.scene.player_tiles, npc, line);
        }
    }

    fn step(&mut self, index: i32, direction: Direction) {
        let Some(npc) = self.npcs.get(index) else { return };
        let (from, to) = (npc.tile, ahead(npc.tile, direction));
        // An NPC with a lower index may have taken the tile since this one decided.
        if self.npcs.around(self.scene).is_free_for(npc.kind.id, to)
            && let Some(npc) = self.npcs.get_mut(index)
        {
            (npc.tile, npc.direction) = (to, direction);
            self.updates.step(self.scene, from, npc);
            self.npcs.tiles.shift(index, from, to);
        }
    }
}
