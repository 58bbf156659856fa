//! What happens to NPCs outside their acts: respawning, forgetting, healing and waking at home.

use std::collections::BTreeMap;

use eolib::protocol::Coords;
use eolib::protocol::net::server::{NpcAgreeServerPacket, NpcJunkServerPacket};
use rand::RngExt;
use rand::seq::IndexedRandom;

use super::brain::Mind;
use super::travel::Journey;
use super::{Npc, Npcs, drop_npcs_from_view};
use crate::content::npc::Brain;
use crate::content::settings::Rules;
use crate::protocol::BODY_FADES_MS;
use crate::protocol::geometry::{DIRECTIONS, distance, square};
use crate::sim::Dice;
use crate::sim::character::recovered;
use crate::sim::scene::decision::Decision;
use crate::sim::scene::{Scene, StoryEvent, TICK_MS, beat_offset_ms};

/// How long an NPC with nowhere to appear waits before it looks again.
const CROWDED_RETRY_MS: i64 = 1000;

/// The longest act period at which NPCs are synchronized with each other. Slower NPCs send too few
/// packets for that to matter.
const LONGEST_BEAT_MS: i64 = 1250;

impl Npc {
    /// Returns the shortest and the longest time that the NPC stays dead.
    pub(super) fn respawn_wait_ms(&self, rules: &Rules) -> [i64; 2] {
        self.spawn.respawn_ms(rules).map(|ms| ms.max(BODY_FADES_MS))
    }

    /// Whether the NPC respawns by its own timer, and not only with its boss.
    pub(super) fn comes_alone(&self, rules: &Rules) -> bool {
        self.summoned.is_none() && (rules.children_respawn || self.bosses.is_empty())
    }

    /// Whether the NPC's body would fade before its return, even if its death were shown late.
    pub fn stays_dead_for_long(&self, scene: &Scene) -> bool {
        let delay_ms = scene.players.witness_delay_ms();
        self.comes_alone(&scene.content.rules)
            && self.respawn_at_ms >= scene.now_ms + delay_ms + BODY_FADES_MS
    }
}

impl Npcs {
    /// Respawns and heals the NPCs that are due, changes their phases, and drops old opponents.
    pub fn update_timers(&mut self, scene: &mut Scene, dice: &mut Dice) {
        let now_ms = scene.now_ms;
        let begun =
            if self.next_start_or_end_ms <= now_ms { self.follow_hours(scene) } else { Vec::new() };
        if self.are_idle(now_ms) {
            return;
        }
        let (rules, mut due, mut changed) = (&scene.content.rules, Vec::new(), Vec::new());
        for npc in self.awake(now_ms) {
            if !npc.is_alive() {
                let comes = npc.comes_alone(rules) || begun.contains(&npc.index);
                let is_child = !npc.bosses.is_empty();
                due.extend((comes && npc.respawn_at_ms <= now_ms).then_some((is_child, npc.index)));
                continue;
            }
            npc.forget_idle_opponents(now_ms, rules);
            if npc.next_recovery_ms <= now_ms {
                let turns = 1 + (now_ms - npc.next_recovery_ms) / rules.npc_recover_ms;
                npc.next_recovery_ms += turns * rules.npc_recover_ms;
                npc.hp =
                    recovered(npc.hp, npc.kind.max_hp(), rules.npc_recover_share, turns, rules);
            }
            if npc.change_phase() {
                changed.push(StoryEvent::Phase { npc: npc.index, phase: npc.phase });
            }
        }
        changed.into_iter().for_each(|event| scene.note(event));
        // Children respawn last, so that they come with their boss.
        due.sort_unstable();
        for (_, index) in due {
            self.respawn(scene, dice, index);
            if !scene.content.rules.children_respawn && self.get(index).is_some_and(Npc::is_alive) {
                let own = self.all.iter().filter(|it| it.summoned.is_none());
                let dead = own.filter(|it| !it.is_alive() && it.bosses.contains(&index));
                for child in Vec::from_iter(dead.map(|child| child.index)) {
                    self.respawn(scene, dice, child);
                }
            }
        }
    }

    pub(super) fn respawn(&mut self, scene: &mut Scene, dice: &mut Dice, index: i32) {
        let may_come = |npc: &Npc| !npc.is_alive() && !npc.is_away && !self.is_orphan(npc);
        if !self.get(index).is_some_and(may_come) || !self.take_next_kind(scene, dice, index) {
            return;
        }
        let Some(npc) = self.get(index) else { return };
        let (spawn, tick_ms) = (npc.spawn.clone(), scene.tick_ms());
        let tile = if spawn.is_fixed() || !npc.kind.fights() || npc.summoner().is_some() {
            Some(spawn.tile)
        } else {
            self.free_tile_near(scene, dice, npc)
        };
        let first_act_ms = npc.act_period_ms.map_or(tick_ms, |ms| self.first_act_ms(ms, scene));
        let Some(npc) = self.get_mut(index) else { return };
        let Some(tile) = tile else {
            npc.respawn_at_ms = scene.now_ms + CROWDED_RETRY_MS;
            return;
        };
        npc.hp = npc.kind.max_hp();
        npc.tile = tile;
        npc.direction = if spawn.is_fixed() {
            spawn.facing
        } else {
            DIRECTIONS.choose(dice).copied().unwrap_or_default()
        };
        npc.next_act_ms = first_act_ms;
        npc.next_talk_ms = tick_ms + npc.kind.talk_ms;
        npc.next_recovery_ms = tick_ms + scene.content.rules.npc_recover_ms;
        npc.rest_until_ms = 0;
        npc.mind = Mind { journey: Journey::starting_at(tile), ..Mind::default() };
        (npc.decision, npc.phase, npc.outcry) = (Decision::default(), 0, None);
        let npcs = vec![npc.map_info()];
        self.tiles.insert(index, tile);
        scene.note(StoryEvent::Spawned { npc: index });
        scene.show(tile, None, &NpcAgreeServerPacket { npcs });
    }

    /// Returns when a new NPC first acts: one period away, give or take half of one. That puts it
    /// in step with the others of its pace, so that a viewer hears of them all in one packet.
    fn first_act_ms(&self, period_ms: i64, scene: &Scene) -> i64 {
        let tick_ms = scene.tick_ms();
        let usual_ms = tick_ms + period_ms;
        if period_ms > LONGEST_BEAT_MS {
            return usual_ms;
        }
        // An overdue clock is about to restart, so it is no use for synchronizing.
        let same_pace = self.living().find(|npc| {
            npc.act_period_ms == Some(period_ms) && npc.next_act_ms > tick_ms - TICK_MS
        });
        let own_beat_ms = usual_ms + beat_offset_ms(scene.map.id);
        let beat_ms = same_pace.map_or(own_beat_ms, |npc| npc.next_act_ms);
        let soonest_ms = usual_ms - period_ms / 2;
        soonest_ms + (beat_ms - soonest_ms).checked_rem_euclid(period_ms).unwrap_or(0)
    }

    /// Picks a free tile, if possible within the spawn radius in steps. Maps were drawn for servers
    /// that use the whole square around a spawn, so the square's corners are used when nothing else
    /// is free.
    fn free_tile_near(&self, scene: &Scene, dice: &mut Dice, npc: &Npc) -> Option<Coords> {
        let (centre, radius) = (npc.spawn.tile, scene.content.rules.spawn_radius);
        let (near, corners): (Vec<_>, Vec<_>) = square(centre, radius)
            .filter(|tile| self.around(scene).is_free_for(npc.kind.id, *tile))
            .partition(|tile| distance(centre, *tile) <= radius);
        if near.is_empty() { corners } else { near }.choose(dice).copied()
    }

    /// Puts NPCs back at home as a map wakes, before anyone can see it (H3, C6). A classic NPC with
    /// no patrol is moved only if it was lured away and the map slept long. An NPC whose home tile
    /// is taken stands near it.
    pub fn send_home(&mut self, scene: &Scene, last_tick_ms: i64) {
        let mut away = Vec::new();
        let slept_long = scene.now_ms - last_tick_ms >= scene.content.rules.disperse_ms;
        self.idle.wake_all();
        for npc in self.all.iter_mut().filter(|npc| npc.is_alive()) {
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
        // Every NPC is removed before any is placed, since one may stand on another's home.
        away.iter().for_each(|(index, tile, _)| self.tiles.remove(*index, *tile));
        away.sort_by_key(|(index, _, home)| {
            self.get(*index).is_none_or(|npc| !self.around(scene).is_free_for(npc.kind.id, *home))
        });
        for (index, _, home) in away {
            self.place_near(scene, index, home);
        }
    }

    /// Puts a living NPC that has been taken off its tile on the free one nearest to `home`.
    pub(super) fn place_near(&mut self, scene: &Scene, index: i32, home: Coords) {
        let Some(npc) = self.get(index) else { return };
        let tile = self.first_free_tile(scene, npc.kind.id, home).unwrap_or(home);
        if let Some(npc) = self.get_mut(index) {
            npc.tile = tile;
        }
        self.tiles.insert(index, tile);
    }

    pub(super) fn first_free_tile(&self, scene: &Scene, kind: i32, from: Coords) -> Option<Coords> {
        scene.map.npc_walk_from(from).find(|tile| self.around(scene).is_free_for(kind, *tile))
    }

    /// Removes NPCs that nobody killed. They drop nothing.
    pub(super) fn vanish(&mut self, scene: &mut Scene, indexes: &[i32]) {
        let mut seen = BTreeMap::<_, Vec<i32>>::new();
        for npc in indexes.iter().filter_map(|index| self.get(*index)) {
            for viewer in scene.player_tiles.seeing(npc.tile) {
                seen.entry((viewer, npc.kind.id)).or_default().push(npc.index);
            }
        }
        for index in indexes {
            self.despawn(scene, *index);
        }
        for ((viewer, npc_id), gone) in seen {
            // A player who is warping must be sent no step, which `Npc_Junk` does without.
            let eye = scene.players.get(&viewer).filter(|it| !it.is_warping).map(|it| it.tile());
            let in_view = eye.into_iter().flat_map(|eye| self.tiles.seen_from(eye));
            // `Npc_Junk` clears every NPC of a kind, such as another boss's children.
            if in_view.filter_map(|(index, _)| self.get(index)).any(|it| it.kind.id == npc_id) {
                if let Some(pending) = scene.players.pending(viewer) {
                    drop_npcs_from_view(pending, &gone);
                }
            } else {
                scene.send(viewer, &NpcJunkServerPacket { npc_id });
            }
        }
    }

    /// Takes an NPC that a player killed off the map, and rolls when and as what it comes back.
    pub fn slay(&mut self, scene: &mut Scene, dice: &mut Dice, index: i32) {
        let Some(npc) = self.get_mut(index) else { return };
        let [shortest, longest] = npc.respawn_wait_ms(&scene.content.rules);
        // A single time draws nothing, so that such a world keeps its dice.
        let wait_ms =
            if shortest < longest { dice.random_range(shortest..=longest) } else { longest };
        npc.roll_for_rare(dice);
        self.take_off_the_map(index, scene.now_ms + wait_ms);
        self.save_respawn(scene, index);
    }

    /// Takes an NPC that nobody killed off the map, for its spawn's shortest time.
    pub fn despawn(&mut self, scene: &mut Scene, index: i32) {
        let Some(npc) = self.get(index) else { return };
        let [wait_ms, _] = npc.respawn_wait_ms(&scene.content.rules);
        self.take_off_the_map(index, scene.now_ms + wait_ms);
        self.save_respawn(scene, index);
    }

    pub(super) fn take_off_the_map(&mut self, index: i32, due_ms: i64) {
        let Some(npc) = self.get_mut(index) else { return };
        (npc.hp, npc.claim) = (0, None);
        npc.opponents.clear();
        npc.attackers.clear();
        npc.forgotten_damage.clear();
        npc.respawn_at_ms = due_ms;
        let tile = npc.tile;
        self.tiles.remove(index, tile);
        self.waiting.retain(|waiting| *waiting != index);
    }
}
