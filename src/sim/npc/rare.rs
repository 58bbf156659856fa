//! Rare NPCs, which sometimes take the place and the index of a spawn's usual one.

use std::sync::Arc;

use rand::RngExt;

use super::{Npc, Npcs};
use crate::content::Content;
use crate::sim::Dice;
use crate::sim::scene::Scene;

/// eoweb keeps a dead NPC until it has drawn the death, as it does not off its screen, and it never
/// changes the kind of an index that it has. It forgets an NPC this soon after being told to.
const FORGETS_INDEX_MS: i64 = 1500;

impl Npc {
    /// Decides whether the NPC's next life is as its spawn's rare kind.
    pub(super) fn roll_for_rare(&mut self, dice: &mut Dice) {
        self.next_is_rare = self.spawn.rare.map(|rare| dice.random::<f64>() < rare.chance);
    }

    /// Returns the kind that the NPC has, or will have next if it is dead.
    pub(super) fn next_kind(&self) -> i32 {
        let rare = self.spawn.rare.filter(|_| self.next_is_rare == Some(true));
        rare.map_or(self.spawn.npc, |rare| rare.npc)
    }
}

impl Npcs {
    /// Gives a dead NPC that is due the kind of its next life, and says whether it can appear now.
    pub(super) fn take_next_kind(
        &mut self,
        scene: &mut Scene,
        dice: &mut Dice,
        index: i32,
    ) -> bool {
        let Some(npc) = self.get_mut(index).filter(|npc| npc.spawn.rare.is_some()) else {
            return true;
        };
        if npc.next_is_rare.is_none() {
            npc.roll_for_rare(dice);
            npc.respawn_at_ms = scene.now_ms;
            self.save_respawn(scene, index);
        }
        let Some(npc) = self.get_mut(index).filter(|npc| npc.kind.id != npc.next_kind()) else {
            return true;
        };
        let is_watched = scene.player_tiles.seeing(npc.tile).next().is_some();
        // A child that only comes with its boss would not be tried again.
        let waits = is_watched && npc.comes_alone(&scene.content.rules);
        if waits {
            npc.respawn_at_ms = scene.now_ms + FORGETS_INDEX_MS;
            npc.drop_from_views(scene);
        }
        let is_rare = !npc.is_rare;
        self.set_kind(&scene.content, index, is_rare);
        !waits
    }

    /// Makes an NPC its spawn's rare kind, or its usual one. Its boss and its children stay.
    pub(super) fn set_kind(&mut self, content: &Content, index: i32, is_rare: bool) {
        let Some(spawn) = self.get(index).map(|npc| npc.spawn.clone()) else { return };
        let rare = spawn.rare.filter(|_| is_rare);
        let Some(kind) = content.npcs.get(&rare.map_or(spawn.npc, |it| it.npc)) else { return };
        // A rare NPC counts as the first of its spawn, which is the one that talks.
        let first = self.all.iter().find(|npc| !is_rare && Arc::ptr_eq(&npc.spawn, &spawn));
        let member = first.map_or(0, |first| index - first.index);
        let Npc { kind, act_period_ms, talks, .. } = Npc::of(content, kind, spawn, index, member);
        if let Some(npc) = self.get_mut(index) {
            (npc.kind, npc.act_period_ms, npc.talks) = (kind, act_period_ms, talks);
            npc.is_rare = rare.is_some();
        }
        self.note_protectors();
    }
}
