//! An attack on an area: the tiles that it marks, their warning, and whom it hits there (A7).

use std::collections::BTreeSet;

use eolib::protocol::Coords;
use eolib::protocol::net::server::{EffectAgreeServerPacket, TileEffect};
use serde::{Deserialize, Serialize};

use super::ability::effect_id;
use super::act::Tick;
use super::brain::Surroundings;
use super::{Npc, Npcs};
use crate::content::npc::{Amount, Area};
use crate::protocol::geometry::{sees, span, square};
use crate::sim::SessionId;
use crate::sim::scene::decision::Aim;
use crate::sim::scene::{Scene, StoryEvent, TICK_MS};

/// The tiles of an area that an NPC is winding up.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub(super) struct Marked {
    tiles: Vec<Coords>,
    /// The players who were shown the warning in time. Nobody else is hit.
    pub warned: BTreeSet<SessionId>,
    /// When clients stop showing the warning, so that it must be sent again.
    pub fades_at_ms: i64,
}

impl Npcs {
    /// Says whether an area is about to land on a tile.
    pub fn is_marked(&self, tile: Coords) -> bool {
        let fights = self.living().map(|npc| &npc.mind.fight).filter(|it| it.windup.is_some());
        fights.filter_map(|it| it.marked.as_ref()).any(|marked| marked.tiles.contains(&tile))
    }
}

impl Surroundings<'_> {
    /// Returns the tiles of an area that no wall shelters. A chair counts while it has a target on
    /// it. A tile from which the NPC is out of view does not, since a client could show no blow.
    fn tiles_of(&self, npc: &Npc, centre: Coords, radius: f64) -> Vec<Coords> {
        let Scene { map, player_tiles, .. } = self.scene;
        let has_target = |tile| player_tiles.on(tile).any(|it| self.target(npc, it).is_some());
        let is_exposed = |tile: &Coords| {
            span(centre, *tile) <= radius
                && (map.is_walkable(*tile) || has_target(*tile))
                && map.has_clear_line(centre, *tile)
                && sees(*tile, npc.tile)
        };
        square(centre, radius as i32).filter(is_exposed).collect()
    }
}

/// Shows an effect on each tile, in one packet for each player. Returns those who see any of them.
pub(super) fn show_on_tiles(
    scene: &mut Scene,
    tiles: &[Coords],
    graphic: i32,
) -> BTreeSet<SessionId> {
    let Some(effect_id) = effect_id(graphic) else { return BTreeSet::new() };
    let viewers = BTreeSet::from_iter(tiles.iter().flat_map(|it| scene.player_tiles.seeing(*it)));
    for viewer in &viewers {
        let Some(eye) = scene.players.get(viewer).map(|player| player.tile()) else { continue };
        let seen = tiles.iter().filter(|tile| sees(eye, **tile));
        let effects = seen.map(|&coords| TileEffect { coords, effect_id }).collect();
        scene.send(*viewer, &EffectAgreeServerPacket { effects });
    }
    viewers
}

impl Tick<'_> {
    /// Fixes the tiles of an area as its wind-up begins, and shows the first warning.
    pub(super) fn mark(&mut self, index: i32, centre: Coords, area: Area) {
        let Some(npc) = self.npcs.get(index) else { return };
        let tiles = self.npcs.around(self.scene).tiles_of(npc, centre, area.radius);
        let warned = show_on_tiles(self.scene, &tiles, area.warning_graphic);
        let marked = Marked { tiles, warned, fades_at_ms: self.fade_ms(area) };
        if let Some(npc) = self.npcs.get_mut(index) {
            npc.mind.fight.marked = Some(Box::new(marked));
        }
    }

    /// Shows an area's warning again if it is about to fade.
    pub(super) fn repeat_warning(&mut self, index: i32, area: Area) {
        let (tick_ms, fades_at_ms) = (self.scene.tick_ms(), self.fade_ms(area));
        let Some(fight) = self.npcs.get_mut(index).map(|npc| &mut npc.mind.fight) else { return };
        let Some((marked, (_, lands_ms))) = fight.marked.as_mut().zip(fight.windup) else { return };
        if marked.fades_at_ms <= tick_ms {
            marked.fades_at_ms = fades_at_ms;
            let viewers = show_on_tiles(self.scene, &marked.tiles, area.warning_graphic);
            if lands_ms - tick_ms >= area.escape_ms() {
                marked.warned.extend(viewers);
            }
        }
    }

    /// Returns the last tick before a warning that is shown now runs out.
    fn fade_ms(&self, area: Area) -> i64 {
        self.scene.tick_ms() + area.warning_ms() / TICK_MS * TICK_MS
    }

    /// Hits each warned player who stands on a marked tile.
    pub(super) fn hit_area(&mut self, index: i32, aim: Aim, amount: Amount, graphic: i32) {
        let marked = self.npcs.get_mut(index).and_then(|npc| npc.mind.fight.marked.take());
        let Some((marked, npc)) = marked.zip(self.npcs.get(index)) else { return };
        let (here, damage, around) =
            (npc.tile, npc.damage_of(amount), self.npcs.around(self.scene));
        let warned = marked.warned.iter().filter_map(|session| around.target(npc, *session));
        let mut caught = Vec::from_iter(
            warned.filter(|(_, it)| marked.tiles.contains(&it.tile()) && sees(it.tile(), here)),
        );
        // The victims are sorted by name, so that their rolls do not depend on who connected first.
        caught.sort_by_key(|(_, player)| &player.character.name);
        let victims = Vec::from_iter(caught.into_iter().map(|(session, _)| session));

        self.scene.note(StoryEvent::AreaLanded { npc: index, aim, victims: victims.len() });
        show_on_tiles(self.scene, &marked.tiles, graphic);
        for session in victims {
            if let Some(hit) = self.hurt_player(index, session, damage, Some(aim)) {
                self.updates.attack(&self.scene.player_tiles, here, session, &hit);
            }
        }
    }
}
