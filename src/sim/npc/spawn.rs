//! What happens to NPCs by deadline alone: respawning, forgetting and healing.

use eolib::protocol::Coords;
use eolib::protocol::net::server::NpcAgreeServerPacket;
use rand::seq::IndexedRandom;

use crate::content::map::Spawn;
use crate::packet::geometry::{DIRECTIONS, at, distance};
use crate::sim::MapSim;
use crate::sim::presence::recovered;
use crate::sim::save::{Change, Respawn};

/// How long an NPC with nowhere to appear waits before it looks again.
const CROWDED_RETRY_MS: i64 = 1000;

/// A client would erase an NPC that came back before its last body had faded.
const DEATH_ANIMATION_MS: i64 = 750;

/// Respawns this long are saved, so that a restart cannot bring a boss back early.
const LONG_RESPAWN_MS: i64 = 60_000;

impl MapSim {
    pub(in crate::sim) fn tend_npcs(&mut self) {
        let (now_ms, rules) = (self.now_ms, &self.content.rules);
        let mut due = Vec::new();
        for npc in &mut self.npcs.all {
            if !npc.is_alive() {
                due.extend((npc.respawn_at_ms <= now_ms).then_some(npc.index));
                continue;
            }
            npc.opponents.retain(|opponent| now_ms - opponent.last_attack_ms < npc.kind.forget_ms);
            if npc.next_recovery_ms <= now_ms {
                let turns = 1 + (now_ms - npc.next_recovery_ms) / rules.npc_recover_ms;
                npc.next_recovery_ms += turns * rules.npc_recover_ms;
                npc.hp = recovered(npc.hp, npc.kind.max_hp(), rules.npc_recover_share, turns);
            }
        }
        for index in due {
            self.respawn(index);
        }
    }

    fn respawn(&mut self, index: i32) -> Option<()> {
        let npc = self.npcs.get(index)?;
        let (spawn, tick_ms) = (npc.spawn, self.tick_ms());
        let tile = if spawn.is_fixed() || !npc.kind.fights() {
            Some(spawn.tile)
        } else {
            self.free_tile_near(&spawn)
        };
        let npc = self.npcs.get_mut(index)?;
        let Some(tile) = tile else {
            npc.respawn_at_ms = self.now_ms + CROWDED_RETRY_MS;
            return None;
        };
        npc.hp = npc.kind.max_hp();
        npc.tile = tile;
        npc.direction =
            if spawn.is_fixed() { spawn.facing() } else { *DIRECTIONS.choose(&mut self.dice)? };
        npc.next_act_ms = tick_ms + npc.act_period_ms.unwrap_or(0);
        npc.next_talk_ms = tick_ms + npc.kind.talk_ms;
        npc.next_recovery_ms = tick_ms + self.content.rules.npc_recover_ms;
        npc.rest_until_ms = 0;
        let npcs = vec![npc.map_info()];
        self.npcs.tiles.insert(index, tile);
        self.show(tile, None, &NpcAgreeServerPacket { npcs })
    }

    /// Within the radius in steps if it can be. Maps were drawn for servers that use the whole
    /// square, so its corners serve when nothing else is free.
    fn free_tile_near(&mut self, spawn: &Spawn) -> Option<Coords> {
        let (centre, radius) = (spawn.tile, self.content.rules.spawn_radius);
        let square = (-radius..=radius)
            .flat_map(|dy| (-radius..=radius).map(move |dx| at(centre.x + dx, centre.y + dy)));
        let (near, corners): (Vec<_>, Vec<_>) = square
            .filter(|tile| self.is_free_for_npc(*tile))
            .partition(|tile| distance(centre, *tile) <= radius);
        if near.is_empty() { corners } else { near }.choose(&mut self.dice).copied()
    }

    /// Takes a slain NPC off the map until its spawn's time is up.
    pub(in crate::sim) fn bury(&mut self, index: i32) -> Option<()> {
        let npc = self.npcs.get_mut(index)?;
        let wait_ms = (1000 * i64::from(npc.spawn.seconds)).max(DEATH_ANIMATION_MS);
        npc.opponents.clear();
        npc.respawn_at_ms = self.now_ms + wait_ms;
        if wait_ms >= LONG_RESPAWN_MS {
            let respawn = Respawn { slot: index, npc: npc.kind.id, at_ms: npc.respawn_at_ms };
            self.effects.save(Change::Respawn { map: self.map.id, respawn }, []);
        }
        let tile = npc.tile;
        self.npcs.tiles.remove(index, tile);
        Some(())
    }
}
