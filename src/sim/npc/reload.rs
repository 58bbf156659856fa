//! Carries each NPC's life and fight over to new content.

use super::travel::Journey;
use super::{Npc, Npcs};
use crate::content::map::{Map, Terrain};
use crate::content::settings::Rules;
use crate::protocol::{MAX_CHAR, count};
use crate::records::Change;
use crate::sim::scene::Scene;

impl Npc {
    /// Takes over the state of the NPC that it replaces.
    fn take_over_from(&mut self, old: Self, now_ms: i64, rules: &Rules) {
        let (kind, health) = (self.kind.clone(), old.health());
        let hp = match kind.max_hp() {
            most if most == old.kind.max_hp() || !old.is_alive() => old.hp,
            most => ((f64::from(most) * health).round() as i32).max(1),
        };
        let [_, longest_wait_ms] = self.respawn_wait_ms(rules);
        // An NPC that is here as its spawn gains a rare kind or new hours is not from an earlier
        // start of those hours.
        let is_newly_rolled_for = self.spawn.rare.is_some()
            && (old.spawn.rare.is_none() || old.spawn.times != self.spawn.times);
        let due_ms = if is_newly_rolled_for && old.is_alive() { now_ms } else { old.respawn_at_ms };
        let old_tactics = old.tactics().cloned();
        *self = Self {
            index: self.index,
            spawn: self.spawn.clone(),
            bosses: std::mem::take(&mut self.bosses),
            act_period_ms: self.act_period_ms,
            talks: self.talks,
            summoned: self.summoned,
            is_rare: self.is_rare,
            next_is_rare: self.spawn.rare.and(old.next_is_rare),
            hp,
            phase: old.phase.min(kind.later_phases.len()),
            // A wait that has been shortened must not run to its old end.
            respawn_at_ms: due_ms.min(now_ms + longest_wait_ms),
            next_act_ms: old.next_act_ms.min(now_ms + self.act_period_ms.unwrap_or(0)),
            next_talk_ms: old.next_talk_ms.min(now_ms + kind.talk_ms),
            kind,
            ..old
        };
        if self.tactics() != old_tactics.as_ref() {
            self.mind.fight = Default::default();
            self.decision.intent = Default::default();
        }
        if !self.kind.fights() {
            (self.opponents, self.mind.target, self.mind.called_against) = (Vec::new(), None, None);
        }
    }
}

impl Npcs {
    /// Fits the NPCs to new content, and says whether clients must be shown the NPCs afresh.
    pub fn reload(&mut self, scene: &mut Scene, old_map: &Map, old_rules: &Rules) -> bool {
        let old_rows = self.rows(old_rules, scene.now_ms);
        let fresh = Npcs::new(&scene.content, &scene.map, &[], scene.now_ms);
        let Npcs { all: mut old, waiting, absent, .. } = std::mem::replace(self, fresh);
        let shown_before =
            Vec::from_iter(old.iter().filter(|npc| npc.is_alive()).map(Npc::map_info));

        old.retain(|npc| !npc.is_spent(scene.now_ms));
        for summoned in
            old.iter().filter_map(|npc| npc.summoned).filter(|(_, tile)| scene.map.contains(*tile))
        {
            let index = Some(count(self.all.len()) + 1).filter(|index| *index <= MAX_CHAR);
            self.all.extend(index.and_then(|index| Npc::summoned(&scene.content, index, summoned)));
        }
        old.extend(absent);

        // NPCs are matched first by kind and spawn tile, so that a new spawn does not take the
        // state of an existing NPC of its kind.
        let mut predecessors = vec![None; self.all.len()];
        for by_tile in [true, false] {
            for (npc, predecessor) in self.all.iter().zip(&mut predecessors) {
                let is_same = |other: &Npc| {
                    other.spawn.npc == npc.spawn.npc
                        && other.summoned == npc.summoned
                        && (!by_tile || other.spawn.tile == npc.spawn.tile)
                };
                if let Some(position) =
                    old.iter().position(is_same).filter(|_| predecessor.is_none())
                {
                    *predecessor = Some(old.remove(position));
                }
            }
        }
        self.relink_minions(&predecessors);
        let keeps_indexes = old.iter().all(|npc| npc.index == 0)
            && (predecessors.iter().zip(1..))
                .all(|(old, index)| old.as_ref().is_none_or(|npc| npc.index == index));
        if keeps_indexes {
            self.waiting = waiting;
        }

        let due_later =
            old.into_iter().filter(|npc| !npc.is_alive() && npc.respawn_at_ms > scene.now_ms);
        self.absent =
            due_later.take(MAX_CHAR as usize).map(|npc| Npc { index: 0, ..npc }).collect();

        for (predecessor, index) in predecessors.iter().zip(1..) {
            if predecessor.as_ref().is_some_and(|old| old.is_rare) {
                self.set_kind(&scene.content, index, true);
            }
        }
        let mut displaced = Vec::new();
        for (npc, predecessor) in self.all.iter_mut().zip(predecessors) {
            let old_spawn = predecessor.as_ref().map(|old| old.spawn.tile);
            if let Some(old) = predecessor {
                npc.take_over_from(old, scene.now_ms, &scene.content.rules);
            }
            if !keeps_indexes {
                // A heal may be aimed at an old index.
                npc.mind.fight.windup = None;
            }
            let is_lost = |tile| {
                !scene.map.contains(tile)
                    || old_map.terrain(tile) == Terrain::Open
                        && scene.map.terrain(tile) != Terrain::Open
            };
            if old_spawn != Some(npc.spawn.tile) || is_lost(npc.mind.journey.home) {
                npc.mind.journey = Journey::starting_at(npc.spawn.tile);
            } else if old_map.file != scene.map.file {
                npc.mind.journey.route = None;
            }
            let is_rooted =
                npc.spawn.is_fixed() || !npc.kind.fights() && old_spawn != Some(npc.spawn.tile);
            match npc.is_alive() {
                true if is_rooted => npc.tile = npc.spawn.tile,
                true if is_lost(npc.tile) => {
                    displaced.push(npc.index);
                    continue;
                }
                true => {}
                false => continue,
            }
            if npc.spawn.is_fixed() {
                npc.direction = npc.spawn.facing;
            }
            self.tiles.insert(npc.index, npc.tile);
        }
        for index in displaced {
            let Some(home) = self.get(index).map(|npc| npc.spawn.tile) else { continue };
            self.place_near(scene, index, home);
        }
        // A row from an older release is keyed by index, so new indexes need every row again.
        let rows = self.rows(&scene.content.rules, scene.now_ms).into_iter();
        for respawn in rows.filter(|row| !keeps_indexes || !old_rows.contains(row)) {
            scene.effects.save(Change::Respawn { map: scene.map.id, respawn }, []);
        }
        self.close_dialogs_of_the_gone(scene);
        !self.living().map(Npc::map_info).eq(shown_before)
    }
}
