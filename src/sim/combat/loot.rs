//! Makes a kill's rolls for the players who have earned them, and puts the stacks on the ground.

use eolib::protocol::Coords;

use super::Combat;
use super::roll::throw_for;
use crate::content::drops::{Candidates, Circumstances};
use crate::content::notice;
use crate::protocol::geometry::sees;
use crate::records::{Cause, GroundRecord};
use crate::sim::SessionId;
use crate::sim::economy::items;
use crate::sim::ledger::{Sink, Source};
use crate::sim::scene::Outcome;

/// A stack lands on the first free one of this many tiles, which reach four steps in the open.
const NEARBY_TILES: usize = 41;

/// A stack that a kill left.
pub(super) struct Loot {
    pub uid: i32,
    pub stack: GroundRecord,
    pub owner: SessionId,
}

/// Where the stacks of a roll land.
#[derive(Clone, Copy)]
struct Landing {
    /// The kind of NPC that drops them.
    npc: i32,
    owner: SessionId,
    near: Coords,
}

impl Combat<'_> {
    /// Drops all that an NPC leaves. The first of the stacks that only `owner` has a roll for lies
    /// on the NPC's own tile, and comes first.
    pub(super) fn drop_loot(&mut self, owner: SessionId, index: i32) -> Outcome<Vec<Loot>> {
        let (npc, content) = (self.npcs.find(index)?, self.scene.content.clone());
        let (kind, tile, map) = (npc.kind.clone(), npc.tile, Some(self.scene.map.id));
        let mut loot = Vec::new();
        for candidates in
            content.candidates(&kind, map).filter(|it| !it.origin.is_for_each_player())
        {
            self.make_roll(candidates, Landing { npc: kind.id, owner, near: tile }, &mut loot)?;
        }
        for candidates in content.candidates(&kind, map).filter(|it| it.origin.is_for_each_player())
        {
            for landing in self.fighters(index)? {
                let before = loot.len();
                self.make_roll(candidates, landing, &mut loot)?;
                for Loot { stack, owner, .. } in loot.iter().skip(before) {
                    let notice = notice::your_drop(stack.amount, content.item_name(stack.item));
                    self.scene.say_as_server(*owner, &notice);
                }
            }
        }
        Ok(loot)
    }

    /// Returns the players who have attacked an NPC. Each one's stacks land beside them, since
    /// clients do not show whose a stack is.
    fn fighters(&self, index: i32) -> Outcome<Vec<Landing>> {
        let npc = self.npcs.find(index)?;
        let landing = |owner| {
            let tile = self.scene.players.get(&owner)?.tile();
            let near = if sees(tile, npc.tile) { tile } else { npc.tile };
            Some(Landing { npc: npc.kind.id, owner, near })
        };
        Ok(npc.attackers.iter().copied().filter_map(landing).collect())
    }

    fn circumstances(
        &self,
        candidates: Candidates<'_>,
        player: SessionId,
    ) -> Outcome<Circumstances> {
        let character = self.scene.character(player)?;
        let quests = candidates.rows.iter().filter_map(|row| {
            let (quest, _) = row.conditions.quest.as_ref()?;
            Some((*quest, character.holdings.belongings().quests.get(quest)?.state_name()?.into()))
        });
        let (level, class) = (Some(character.holdings.progress().level), Some(character.class));
        Ok(Circumstances { events: self.events, level, class, quests: quests.collect() })
    }

    fn make_roll(
        &mut self,
        candidates: Candidates<'_>,
        landing: Landing,
        loot: &mut Vec<Loot>,
    ) -> Outcome {
        let now = self.circumstances(candidates, landing.owner)?;
        let roll = candidates.roll(&self.scene.content, &now);
        let counts = &self.scene.holdings(landing.owner)?.belongings().drop_misses;
        let misses = Vec::from_iter(roll.rows.iter().map(|odds| {
            odds.sure_by.and_then(|_| counts.get(&odds.count_key()).copied()).unwrap_or(0)
        }));
        let dropped = throw_for(&roll, |row| misses.get(row).copied().unwrap_or(0), self.dice);
        for ((position, odds), missed) in roll.rows.iter().enumerate().zip(misses) {
            let is_first = loot.is_empty() && !candidates.origin.is_for_each_player();
            let amount =
                dropped.iter().find(|(row, _)| *row == position).map(|(_, amount)| *amount);
            let landed = amount.and_then(|it| self.land(odds.row.item, it, landing, is_first));
            // A drop that found no room on the ground is still owed.
            let now_missed = if landed.is_some() { 0 } else { missed.saturating_add(1) };
            if odds.sure_by.is_some() && now_missed != missed {
                self.scene.ledger().set_drop_misses(landing.owner, odds.count_key(), now_missed)?;
            }
            loot.extend(landed);
        }
        Ok(())
    }

    /// Puts a stack on the ground. Nothing drops if no room can be made there.
    fn land(&mut self, item: i32, amount: i32, landing: Landing, is_first: bool) -> Option<Loot> {
        items::make_room_for_loot(self.scene).ok()?;
        let Landing { npc, owner, near } = landing;
        let tile = if is_first { near } else { self.tile_for_a_stack(near) };
        let protection_ms = self.scene.content.rules.npc_drop_protection_ms;
        let ground = Sink::Ground { tile, owner, protection_ms };
        let (uid, stack) = self
            .scene
            .ledger()
            .transfer(Cause::Loot.of(npc), item, amount, Source::Made, ground)
            .ok()?
            .landed?;
        Some(Loot { uid, stack, owner })
    }

    /// Returns the nearest tile with no stack and nobody on it, or else the one with fewest stacks.
    /// It is never behind a wall.
    fn tile_for_a_stack(&self, near: Coords) -> Coords {
        let (scene, npcs) = (&self.scene, &self.npcs);
        let crowding = |tile: &Coords| {
            let is_taken = scene.player_tiles.is_taken(*tile) || npcs.tiles.is_taken(*tile);
            (scene.ground.tiles().on(*tile).count(), is_taken)
        };
        let tiles = || scene.map.npc_walk_from(near).take(NEARBY_TILES);
        let free = tiles().find(|tile| crowding(tile) == (0, false));
        free.or_else(|| tiles().min_by_key(crowding)).unwrap_or(near)
    }
}
