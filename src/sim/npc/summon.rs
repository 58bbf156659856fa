//! NPCs that an admin summons. Their indexes come after those of the map's own NPCs. They never
//! respawn, and are not saved.

use std::sync::Arc;

use eolib::protocol::Coords;

use super::{Npc, Npcs};
use crate::content::Content;
use crate::content::map::{FIXED_SPEED, Spawn};
use crate::protocol::{MAX_CHAR, count};
use crate::sim::Dice;
use crate::sim::scene::Scene;

impl Npc {
    /// Makes an admin's NPC, which starts dead like any other. Returns `None` if there is no such
    /// kind.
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

impl Npcs {
    /// Makes an NPC near a tile, and says whether there was room for it.
    pub fn summon(&mut self, scene: &mut Scene, dice: &mut Dice, kind: i32, near: Coords) -> bool {
        let is_spent = |npc: &Npc| {
            npc.summoned.is_some() && !npc.is_alive() && npc.respawn_at_ms <= scene.now_ms
        };
        let index = count(self.all.iter().position(is_spent).unwrap_or(self.all.len())) + 1;
        let tile = self.first_free_tile(scene, kind, near).filter(|_| index <= MAX_CHAR);
        let Some(npc) = tile.and_then(|tile| Npc::summoned(&scene.content, index, (kind, tile)))
        else {
            return false;
        };
        match self.get_mut(index) {
            Some(spent) => *spent = npc,
            None => self.all.push(npc),
        }
        self.note_protectors();
        self.respawn(scene, dice, index);
        self.get(index).is_some_and(Npc::is_alive)
    }

    /// Removes the NPCs that admins have made, and returns how many there were.
    pub fn dismiss_summoned(&mut self, scene: &mut Scene) -> usize {
        let summoned = self.living().filter(|npc| npc.summoned.is_some());
        let summoned = Vec::from_iter(summoned.map(|npc| npc.index));
        self.vanish(scene, &summoned);
        summoned.len()
    }
}
