//! Minions, which are the NPCs that an ability summons (A8). Each is its summoner's child, and so
//! is its ally, answers an attack on it, and dies with it.

use eolib::protocol::Coords;

use super::act::Tick;
use super::area::show_on_tiles;
use super::brain::Surroundings;
use super::{Npc, Npcs};
use crate::content::npc::Summon;
use crate::protocol::geometry::distance;
use crate::sim::scene::decision::Aim;
use crate::sim::scene::{Scene, StoryEvent};

/// A minion appears at most this many steps from its summoner.
const MAX_STEPS_AWAY: i32 = 3;

impl Npc {
    /// Returns the index of a minion's summoner, or `None` for any other NPC.
    pub fn summoner(&self) -> Option<i32> {
        self.summoned.and(self.bosses.first().copied())
    }

    /// Says whether a kill of this NPC gives loot, experience and quest credit, and is logged.
    pub fn gives_rewards(&self) -> bool {
        !self.is_worthless
    }

    /// Says whether a summoner still needs its minions. The target of its last act counts, so that
    /// the fight does not end between one target's death and the choice of the next.
    fn is_in_a_fight(&self) -> bool {
        self.is_alive() && (self.decision.target.is_some() || !self.opponents.is_empty())
    }
}

impl Surroundings<'_> {
    /// Returns the index and the tile of the next minion, if the NPC may have one and there is room.
    pub(super) fn room_for_minion(&self, npc: &Npc, summon: &Summon) -> Option<(i32, Coords)> {
        let own = self.npcs.minions().filter(|it| it.summoner() == Some(npc.index));
        if own.filter(|it| it.kind.id == summon.kind).count() >= summon.most {
            return None;
        }
        let index = self.npcs.free_index(summon.kind, self.scene.now_ms)?;
        let walk = self.scene.map.npc_walk_from(npc.tile);
        let mut near = walk.take_while(|tile| distance(npc.tile, *tile) <= MAX_STEPS_AWAY);
        Some((index, near.find(|tile| self.is_free_for(summon.kind, *tile))?))
    }
}

impl Tick<'_> {
    /// Makes as many minions as there is room for, and turns them on the summoner's target.
    pub(super) fn summon_minions(&mut self, index: i32, aim: Aim, summon: &Summon, graphic: i32) {
        let tiles =
            Vec::from_iter((0..summon.amount).map_while(|_| self.add_minion(index, summon)));
        self.scene.note(StoryEvent::Summoned { npc: index, aim, minions: tiles.len() });
        show_on_tiles(self.scene, &tiles, graphic);
    }

    /// Makes one minion, and returns its tile.
    fn add_minion(&mut self, summoner: i32, summon: &Summon) -> Option<Coords> {
        let npc = self.npcs.get(summoner)?;
        let target = npc.mind.target?;
        let (index, tile) = self.npcs.around(self.scene).room_for_minion(npc, summon)?;
        let minion = Npc {
            bosses: vec![summoner],
            is_worthless: !summon.gives_rewards,
            ..Npc::summoned(&self.scene.content, index, (summon.kind, tile))?
        };
        let minion = self.npcs.add_summoned(self.scene, self.dice, minion)?;
        minion.oppose(target, 0, self.scene.now_ms);
        minion.mind.called_against = Some(target);
        Some(tile)
    }
}

impl Npcs {
    /// Returns the living minions. Summoned NPCs come last, so the map's own are not looked at.
    fn minions(&self) -> impl Iterator<Item = &Npc> {
        let summoned = self.all.iter().rev().take_while(|npc| npc.summoned.is_some());
        summoned.filter(|npc| npc.is_alive() && npc.summoner().is_some())
    }

    /// Removes the minions whose summoner has gone or has stopped fighting, and all of them if the
    /// map is empty.
    pub fn dismiss_unneeded_minions(&mut self, scene: &mut Scene) {
        if !self.has_protectors {
            return;
        }
        let is_needed = |minion: &Npc| {
            let summoner = minion.summoner().and_then(|index| self.get(index));
            !scene.players.is_empty() && summoner.is_some_and(Npc::is_in_a_fight)
        };
        let unneeded = self.minions().filter(|minion| !is_needed(minion));
        let unneeded = Vec::from_iter(unneeded.map(|minion| minion.index));
        self.vanish(scene, &unneeded);
        unneeded.into_iter().rev().for_each(|npc| scene.note(StoryEvent::Dismissed { npc }));
    }

    /// Gives each minion its summoner's index after a reload, or 0 if the summoner is gone.
    /// `predecessors` has the NPC that each one replaces.
    pub(super) fn relink_minions(&mut self, predecessors: &[Option<Npc>]) {
        let old = || predecessors.iter().zip(1..).filter_map(|(it, new)| Some((it.as_ref()?, new)));
        for (minion, index) in old() {
            let Some(summoner) = minion.summoner() else { continue };
            let moved = old().find(|(it, _)| it.index == summoner && it.is_alive());
            if let Some(minion) = self.get_mut(index) {
                minion.bosses = vec![moved.map_or(0, |(_, index)| index)];
            }
        }
        self.note_protectors();
    }
}
