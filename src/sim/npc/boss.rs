//! The rules of bosses: which children belong to them, how the children die with them, and their
//! phases.

use super::tactical::Fight;
use super::{Npc, Npcs};
use crate::protocol::geometry::distance;
use crate::sim::scene::{Scene, StoryEvent};

/// Returns the indexes of the bosses that an NPC is a child of.
///
/// A child that bosses list by kind belongs to the nearest such spawn. The pub file's flags do not
/// say which boss a child has, so a flagged child belongs to every flagged boss on the map. No
/// child is ever a boss.
pub(super) fn bosses_of(child: &Npc, all: &[Npc]) -> Vec<i32> {
    let names = |boss: &Npc, npc: &Npc| {
        boss.kind.children.as_ref().is_some_and(|kinds| kinds.contains(&npc.kind.id))
    };
    let gap = |boss: &Npc| distance(boss.spawn.tile, child.spawn.tile);
    let naming = all.iter().filter(|boss| names(boss, child));
    if let Some(nearest) = naming.clone().min_by_key(|boss| gap(boss)) {
        let same_spawn = naming.filter(|boss| boss.spawn == nearest.spawn);
        return same_spawn.map(|boss| boss.index).collect();
    }
    if !child.kind.record.child || child.kind.record.boss || child.kind.children.is_some() {
        return Vec::new();
    }
    let flagged = all.iter().filter(|boss| boss.kind.record.boss && boss.kind.children.is_none());
    flagged
        .filter(|boss| !all.iter().any(|other| names(other, boss)))
        .map(|boss| boss.index)
        .collect()
}

impl Npcs {
    /// Returns whether an NPC is a child whose bosses are all dead. Such a child cannot be alive.
    pub(super) fn is_orphan(&self, npc: &Npc) -> bool {
        !npc.bosses.is_empty()
            && !npc.bosses.iter().filter_map(|boss| self.get(*boss)).any(Npc::is_alive)
    }
}

impl Npc {
    /// Returns the phase that the NPC's health calls for. The phase never goes back during a fight,
    /// so a heal cannot replay one.
    pub(super) fn due_phase(&self) -> usize {
        let begun =
            self.kind.later_phases.iter().filter(|phase| self.health() <= phase.below).count();
        let is_fighting = !self.opponents.is_empty() || self.mind.target.is_some();
        if is_fighting { begun.max(self.phase) } else { begun }
    }

    /// Moves to the phase that is due, and says whether that is a later one.
    pub(super) fn change_phase(&mut self) -> bool {
        let due = self.due_phase();
        let is_later = due > self.phase;
        if due != self.phase {
            self.phase = due;
            self.mind.fight = Fight::default();
        }
        if is_later {
            self.outcry = self.phase().say.clone().or(self.outcry.take());
        }
        is_later
    }
}

impl Npcs {
    /// Removes the children that die with a boss. Nobody killed them, so they drop nothing.
    pub fn despawn_children_of(&mut self, scene: &mut Scene, boss: i32) {
        let children = self.living().filter(|npc| npc.bosses.contains(&boss));
        let orphans = children.filter(|child| self.is_orphan(child));
        let orphans = Vec::from_iter(orphans.map(|child| child.index));
        self.vanish(scene, &orphans);
        orphans.into_iter().for_each(|npc| scene.note(StoryEvent::Fell { npc, boss }));
    }
}
