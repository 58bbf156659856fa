//! One tick of a map's NPCs: all decide, and then they talk, attack and walk, in index order.

use eolib::protocol::Direction;
use rand::RngExt;
use rand::seq::IndexedRandom;

use super::brain::{self, Intent};
use super::updates::Updates;
use crate::packet::geometry::ahead;
use crate::sim::map::TICK_MS;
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

impl MapSim {
    pub(in crate::sim) fn run_npcs(&mut self) {
        let intents = self.decide_all();
        let mut updates = Updates::default();
        for index in self.npcs.indexes() {
            self.talk(index, &mut updates);
        }
        for &(index, intent) in &intents {
            if let Intent::Attack(session) = intent
                && let Some((tile, hit)) = self.strike_player(index, session)
            {
                updates.attack(&self.player_tiles, tile, session, &hit);
            }
        }
        for (index, intent) in intents {
            if let Intent::Step(direction) = intent {
                self.step(index, direction, &mut updates);
            } else if let (Intent::Rest { ms }, Some(npc)) = (intent, self.npcs.get_mut(index)) {
                npc.rest_until_ms = self.now_ms + ms;
            }
        }
        for session in updates.deliver(&mut self.players) {
            self.depart(session, Departure::Died);
        }
    }

    fn decide_all(&mut self) -> Vec<(i32, Intent)> {
        let tick_ms = self.tick_ms();
        let living = self.npcs.all.iter_mut().filter(|npc| npc.is_alive());
        let due = living.filter_map(|npc| {
            is_due(&mut npc.next_act_ms, npc.act_period_ms?, tick_ms).then_some(npc.index)
        });
        let due: Vec<i32> = due.collect();
        let mut dice = self.dice.clone();
        let intents = due.into_iter().filter_map(|index| {
            Some((index, brain::decide(self, self.npcs.get(index)?, &mut dice)))
        });
        let intents = intents.collect();
        self.dice = dice;
        intents
    }

    fn talk(&mut self, index: i32, updates: &mut Updates) -> Option<()> {
        let tick_ms = self.tick_ms();
        let npc = self.npcs.get_mut(index).filter(|npc| npc.talks && npc.is_alive())?;
        if is_due(&mut npc.next_talk_ms, npc.kind.talk_ms, tick_ms)
            && self.talk_dice.random::<f64>() < npc.kind.talk_chance
        {
            updates.chat(&self.player_tiles, npc, npc.kind.talk.choose(&mut self.talk_dice)?);
        }
        Some(())
    }

    fn step(&mut self, index: i32, direction: Direction, updates: &mut Updates) -> Option<()> {
        let from = self.npcs.get(index)?.tile;
        // An NPC with a lower index may have taken the tile since this one decided.
        let to = Some(ahead(from, direction)).filter(|to| self.is_free_for_npc(*to))?;
        self.npcs.tiles.shift(index, from, to);
        let npc = self.npcs.get_mut(index)?;
        (npc.tile, npc.direction) = (to, direction);
        updates.step(&self.player_tiles, from, npc);
        Some(())
    }
}
