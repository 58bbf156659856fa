//! NPCs that an admin makes. They follow the map's own, never respawn, and are not saved.

use std::sync::Arc;

use eolib::protocol::Coords;

use super::Npc;
use crate::content::Content;
use crate::content::map::{FIXED_SPEED, Spawn};
use crate::protocol::{MAX_CHAR, count};
use crate::sim::MapSim;

impl Npc {
    /// It starts dead, like any other. `None` if there is no such kind.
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
}

impl MapSim {
    /// `None` if there is no room for it.
    pub(in crate::sim) fn summon(&mut self, kind: i32, near: Coords) -> Option<()> {
        let tile = self.map.npc_walk_from(near).find(|tile| self.is_free_for(kind, *tile))?;
        let is_spent = |npc: &Npc| {
            npc.summoned.is_some() && !npc.is_alive() && npc.respawn_at_ms <= self.now_ms
        };
        let position = self.npcs.all.iter().position(is_spent).unwrap_or(self.npcs.all.len());
        let index = Some(count(position) + 1).filter(|index| *index <= MAX_CHAR)?;
        let npc = Npc::summoned(&self.content, index, (kind, tile))?;
        match self.npcs.get_mut(index) {
            Some(spent) => *spent = npc,
            None => self.npcs.all.push(npc),
        }
        self.npcs.note_protectors();
        self.respawn(index);
        self.npcs.get(index)?.is_alive().then_some(())
    }

    /// Gives how many there were.
    pub(in crate::sim) fn dismiss_summoned(&mut self) -> usize {
        let summoned = self.npcs.living().filter(|npc| npc.summoned.is_some());
        let summoned = Vec::from_iter(summoned.map(|npc| npc.index));
        self.vanish(&summoned);
        summoned.len()
    }
}
