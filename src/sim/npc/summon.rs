//! NPCs that an admin or an ability summons. Their indexes come after those of the map's own NPCs.
//! They never respawn, and are not saved.

use std::sync::Arc;

use eolib::protocol::Coords;

use super::{Npc, Npcs};
use crate::content::Content;
use crate::content::map::{FIXED_SPEED, Spawn};
use crate::protocol::{MAX_CHAR, count};
use crate::sim::Dice;
use crate::sim::scene::Scene;

impl Npc {
    /// Makes an NPC that no map spawns, which starts dead like any other. Returns `None` if there
    /// is no such kind.
    pub(super) fn summoned(
        content: &Content,
        index: i32,
        (id, tile): (i32, Coords),
    ) -> Option<Self> {
        let (kind, mut spawn) = (content.npcs.get(&id)?, Spawn::default());
        (spawn.npc, spawn.tile, spawn.amount) = (id, tile, 1);
        spawn.speed = if kind.fights() { 0 } else { FIXED_SPEED };
        Some(Self {
            summoned: Some((id, tile)),
            ..Self::of(content, kind, Arc::new(spawn), index, 0)
        })
    }

    /// Says whether this is a summoned NPC that has been dead for long enough to give up its index.
    pub(super) fn is_spent(&self, now_ms: i64) -> bool {
        self.summoned.is_some() && !self.is_alive() && self.respawn_at_ms <= now_ms
    }
}

impl Npcs {
    /// Returns an index for a summoned NPC of a kind, if the map has one left. An index changes kind
    /// only as a last resort, since eoweb may still hold its old body and would keep that look.
    pub(super) fn free_index(&self, kind: i32, now_ms: i64) -> Option<i32> {
        let mut spent = self.all.iter().filter(|npc| npc.is_spent(now_ms));
        let same = spent.clone().find(|npc| npc.kind.id == kind).map(|npc| npc.index);
        let new = Some(count(self.all.len()) + 1).filter(|index| *index <= MAX_CHAR);
        same.or(new).or_else(|| spent.next().map(|npc| npc.index))
    }

    /// Brings a new NPC with a free index to life, and returns it unless there was no room.
    pub(super) fn add_summoned(
        &mut self,
        scene: &mut Scene,
        dice: &mut Dice,
        npc: Npc,
    ) -> Option<&mut Npc> {
        let index = npc.index;
        match self.get_mut(index) {
            Some(spent) => *spent = npc,
            None => self.all.push(npc),
        }
        self.note_protectors();
        self.respawn(scene, dice, index);
        self.get_mut(index).filter(|npc| npc.is_alive())
    }

    /// Makes an admin's NPC near a tile, and says whether there was room for it.
    pub fn summon(&mut self, scene: &mut Scene, dice: &mut Dice, kind: i32, near: Coords) -> bool {
        let room = self.free_index(kind, scene.now_ms).zip(self.first_free_tile(scene, kind, near));
        let npc = room.and_then(|(index, tile)| Npc::summoned(&scene.content, index, (kind, tile)));
        npc.and_then(|npc| self.add_summoned(scene, dice, npc)).is_some()
    }

    /// Removes the NPCs that admins have made, and returns how many there were. Their minions go
    /// with them, and are not counted.
    pub fn dismiss_summoned(&mut self, scene: &mut Scene) -> usize {
        let made = self.living().filter(|npc| npc.summoned.is_some() && npc.summoner().is_none());
        let made = Vec::from_iter(made.map(|npc| npc.index));
        self.vanish(scene, &made);
        self.dismiss_unneeded_minions(scene);
        made.len()
    }
}
