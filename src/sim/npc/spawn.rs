//! What happens to NPCs outside their acts: respawning, forgetting, healing and waking at home.

use std::collections::BTreeMap;

use eolib::protocol::Coords;
use eolib::protocol::net::server::{NpcAgreeServerPacket, NpcJunkServerPacket};
use rand::seq::IndexedRandom;

use super::Npc;
use super::brain::Mind;
use super::decision::Decision;
use super::travel::Journey;
use crate::content::map::Spawn;
use crate::content::npc::Brain;
use crate::protocol::BODY_FADES_MS;
use crate::protocol::geometry::{DIRECTIONS, distance, square};
use crate::records::{Change, Respawn};
use crate::sim::MapSim;
use crate::sim::map::TICK_MS;
use crate::sim::presence::recovered;
use crate::sim::replay::StoryEvent;

/// How long an NPC with nowhere to appear waits before it looks again.
const CROWDED_RETRY_MS: i64 = 1000;

/// Slower NPCs send too little to be worth a wait for their fellows.
const LONGEST_BEAT_MS: i64 = 1250;

/// Respawns this long are saved, so that a restart cannot bring a boss back early.
pub(super) const LONG_RESPAWN_MS: i64 = 60_000;

impl Npc {
    pub(super) fn respawn_wait_ms(&self) -> i64 {
        self.spawn.respawn_ms().max(BODY_FADES_MS)
    }
}

impl MapSim {
    pub(in crate::sim) fn tend_npcs(&mut self) {
        let (now_ms, rules) = (self.now_ms, &self.content.rules);
        if self.npcs.are_calm(now_ms) {
            return;
        }
        let (mut due, mut changed) = (Vec::new(), Vec::new());
        for npc in self.npcs.restless(now_ms) {
            if !npc.is_alive() {
                due.extend(
                    (npc.respawn_at_ms <= now_ms && npc.summoned.is_none())
                        .then_some((!npc.bosses.is_empty(), npc.index)),
                );
                continue;
            }
            npc.opponents.retain(|opponent| now_ms - opponent.last_attack_ms < npc.kind.forget_ms);
            if npc.next_recovery_ms <= now_ms {
                let turns = 1 + (now_ms - npc.next_recovery_ms) / rules.npc_recover_ms;
                npc.next_recovery_ms += turns * rules.npc_recover_ms;
                npc.hp = recovered(npc.hp, npc.kind.max_hp(), rules.npc_recover_share, turns);
            }
            if npc.change_phase() {
                changed.push(StoryEvent::Phase { npc: npc.index, phase: npc.phase });
            }
        }
        changed.into_iter().for_each(|happening| self.note(happening));
        // Children last, so that they come with their boss.
        due.sort_unstable();
        for (_, index) in due {
            self.respawn(index);
        }
    }

    pub(super) fn respawn(&mut self, index: i32) -> Option<()> {
        let npc = self.npcs.get(index).filter(|npc| !self.npcs.is_orphan(npc))?;
        let (spawn, tick_ms) = (npc.spawn.clone(), self.tick_ms());
        let tile = if spawn.is_fixed() || !npc.kind.fights() {
            Some(spawn.tile)
        } else {
            self.free_tile_near(&spawn)
        };
        let first_act_ms = self.first_act_ms(index)?;
        let npc = self.npcs.get_mut(index)?;
        let Some(tile) = tile else {
            npc.respawn_at_ms = self.now_ms + CROWDED_RETRY_MS;
            return None;
        };
        npc.hp = npc.kind.max_hp();
        npc.tile = tile;
        npc.direction =
            if spawn.is_fixed() { spawn.facing() } else { *DIRECTIONS.choose(&mut self.dice)? };
        npc.next_act_ms = first_act_ms;
        npc.next_talk_ms = tick_ms + npc.kind.talk_ms;
        npc.next_recovery_ms = tick_ms + self.content.rules.npc_recover_ms;
        npc.rest_until_ms = 0;
        npc.mind = Mind { journey: Journey::starting_at(tile), ..Mind::default() };
        (npc.decision, npc.phase, npc.outcry) = (Decision::default(), 0, None);
        let npcs = vec![npc.map_info()];
        self.npcs.tiles.insert(index, tile);
        self.note(StoryEvent::Spawned { npc: index });
        self.show(tile, None, &NpcAgreeServerPacket { npcs })
    }

    /// It falls in with the living of its pace, so that a viewer hears of them all in one packet.
    /// Its first act is one period away, give or take half of one.
    fn first_act_ms(&self, index: i32) -> Option<i64> {
        let Some(period_ms) = self.npcs.get(index)?.act_period_ms else {
            return Some(self.tick_ms());
        };
        let usual_ms = self.tick_ms() + period_ms;
        if period_ms > LONGEST_BEAT_MS {
            return Some(usual_ms);
        }
        // A clock that is overdue is about to start afresh, and so gives no beat.
        let fellow = self.npcs.living().find(|npc| {
            npc.act_period_ms == Some(period_ms) && npc.next_act_ms > self.tick_ms() - TICK_MS
        });
        let beat_ms = fellow.map_or(usual_ms, |fellow| fellow.next_act_ms);
        let soonest_ms = usual_ms - period_ms / 2;
        Some(soonest_ms + (beat_ms - soonest_ms).checked_rem_euclid(period_ms)?)
    }

    /// Within the radius in steps if it can be. Maps were drawn for servers that use the whole
    /// square, so its corners serve when nothing else is free.
    fn free_tile_near(&mut self, spawn: &Spawn) -> Option<Coords> {
        let (centre, radius) = (spawn.tile, self.content.rules.spawn_radius);
        let (near, corners): (Vec<_>, Vec<_>) = square(centre, radius)
            .filter(|tile| self.is_free_for(spawn.npc, *tile))
            .partition(|tile| distance(centre, *tile) <= radius);
        if near.is_empty() { corners } else { near }.choose(&mut self.dice).copied()
    }

    /// H3 and C6: as a map wakes, before anyone can see it. One whose home is taken stands near it.
    pub(in crate::sim) fn send_npcs_home(&mut self) {
        let mut away = Vec::new();
        let last_tick_ms = self.next_tick_ms - TICK_MS;
        let slept_long = self.now_ms - last_tick_ms >= self.content.rules.disperse_ms;
        self.npcs.calm.stir_all();
        for npc in self.npcs.all.iter_mut().filter(|npc| npc.is_alive()) {
            let keeps_a_home = npc.phase().brain != Brain::Classic || !npc.spawn.patrol.is_empty();
            if keeps_a_home || slept_long && npc.mind.was_lured {
                npc.mind = Mind { journey: npc.mind.journey.afresh(), ..Mind::default() };
                npc.decision = Decision::default();
                away.extend((npc.tile != npc.mind.journey.home).then_some((
                    npc.index,
                    npc.tile,
                    npc.mind.journey.home,
                )));
            }
        }
        // All leave before any arrives, since one may stand on another's home.
        away.iter().for_each(|(index, tile, _)| self.npcs.tiles.remove(*index, *tile));
        away.sort_by_key(|(index, _, home)| {
            self.npcs.get(*index).is_none_or(|npc| !self.is_free_for(npc.kind.id, *home))
        });
        for (index, _, home) in away {
            self.place_npc_near(index, home);
        }
    }

    /// For a living NPC that has been taken off its tile.
    pub(super) fn place_npc_near(&mut self, index: i32, home: Coords) -> Option<()> {
        let kind = self.npcs.get(index)?.kind.id;
        let free = self.map.npc_walk_from(home).find(|tile| self.is_free_for(kind, *tile));
        let npc = self.npcs.get_mut(index)?;
        npc.tile = free.unwrap_or(home);
        self.npcs.tiles.insert(index, free.unwrap_or(home));
        Some(())
    }

    /// Buries NPCs that nobody killed, which leave nothing.
    pub(super) fn vanish(&mut self, indexes: &[i32]) {
        let mut seen = BTreeMap::<_, Vec<i32>>::new();
        for npc in indexes.iter().filter_map(|index| self.npcs.get(*index)) {
            for viewer in self.player_tiles.seeing(npc.tile) {
                seen.entry((viewer, npc.kind.id)).or_default().push(npc.index);
            }
        }
        for index in indexes {
            self.bury(*index);
        }
        for ((viewer, npc_id), gone) in seen {
            let eye = self.players.get(&viewer).map(|player| player.tile());
            let in_view = eye.into_iter().flat_map(|eye| self.npcs.tiles.seen_from(eye));
            // `Npc_Junk` clears every NPC of a kind, such as another boss's children.
            if in_view.filter_map(|(index, _)| self.npcs.get(index)).any(|it| it.kind.id == npc_id)
            {
                self.drop_npcs_from_view(viewer, &gone);
            } else {
                self.send(viewer, &NpcJunkServerPacket { npc_id });
            }
        }
    }

    /// Takes a slain NPC off the map until its spawn's time is up.
    pub(in crate::sim) fn bury(&mut self, index: i32) -> Option<()> {
        let npc = self.npcs.get_mut(index)?;
        let wait_ms = npc.respawn_wait_ms();
        (npc.hp, npc.claim) = (0, None);
        npc.opponents.clear();
        npc.respawn_at_ms = self.now_ms + wait_ms;
        if wait_ms >= LONG_RESPAWN_MS {
            let respawn = Respawn { slot: index, npc: npc.kind.id, at_ms: npc.respawn_at_ms };
            self.effects.save(Change::Respawn { map: self.map.id, respawn }, []);
        }
        let tile = npc.tile;
        self.npcs.tiles.remove(index, tile);
        self.npcs.waiting.retain(|waiting| *waiting != index);
        Some(())
    }
}
