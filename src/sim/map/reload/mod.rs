//! Applies new content to a map between two ticks, while players are on it.

#[cfg(test)]
mod tests;

use std::sync::Arc;

use eolib::protocol::net::server::*;

use super::MapSim;
use crate::content::map::{Map, NIRVANA};
use crate::content::{Content, Spot};
use crate::protocol::geometry::ahead;
use crate::protocol::{BODY_FADES_MS, Raw};
use crate::records::Standing;
use crate::sim::SessionId;
use crate::sim::character::seating::sit_state;
use crate::sim::scene::{Outcome, QuestEvent, Scene, status};
use crate::sim::social::moderation;
use crate::sim::town::arena::Ring;

impl MapSim {
    pub(super) fn reload(&mut self, content: Arc<Content>) -> Outcome {
        let scene = &mut self.scene;
        let old_map = scene.map.clone();
        scene.map = content.maps.get(&old_map.id).unwrap_or(&old_map).clone();
        let old_content = std::mem::replace(&mut scene.content, content);
        self.update_events(&old_content);
        let scene = &mut self.scene;
        // A death that waits may now be followed by a sooner respawn.
        scene.players.count_ticks(u8::MAX);
        scene.index_players();
        scene.close_outdated_dialogs(&old_content);
        self.quests.reload(&old_content, &scene.content);
        self.hazards = Default::default();
        let outdated = (scene.map.file != old_map.file).then(|| old_map.checksum());
        let looks_different = self.npcs.reload(scene, &old_map, &old_content.rules)
            | scene.ground.reload(&scene.content, &scene.map)
            | outdated.is_some();

        let standings = scene.players.iter().map(|(session, it)| (*session, it.character.standing));
        let standings = Vec::from_iter(standings);
        for (session, standing) in standings.iter().copied() {
            let scene = &mut self.scene;
            if scene.note_old_files(session) {
                scene.tell_of_old_files(session);
            }
            status::update_stats(scene, session)?;
            scene.players.note_for_quests(session, QuestEvent::Changed);
            if let Some(outdated) = outdated {
                push_map(scene, session, outdated)?;
            }
            if looks_different {
                scene.players.edit(session)?.repeat_npcs_ms = Some(scene.now_ms + BODY_FADES_MS);
                scene.refresh(&self.npcs, session)?;
            }
            // Some warps lead into walls on purpose, so only a new wall moves anyone.
            rescue(&mut self.ring(), session, has_footing(&old_map, &standing))?;
        }
        for (session, _) in standings {
            moderation::unhide_unless_allowed(&mut self.scene, session)?;
        }
        Ok(())
    }
}

pub(super) fn is_in_the_world(scene: &Scene) -> bool {
    scene.map.id == NIRVANA || scene.content.maps.contains_key(&scene.map.id)
}

/// Updates a player whose login or warp began before a reload. `known_map` is the checksum of the
/// map that their client was given.
pub(super) fn catch_up(ring: &mut Ring<'_>, session: SessionId, known_map: Option<u32>) -> Outcome {
    let outdated = known_map.filter(|known| *known != ring.scene.map.checksum());
    if let Some(outdated) = outdated {
        push_map(ring.scene, session, outdated)?;
        ring.scene.refresh(ring.npcs, session)?;
    }
    status::update_stats(ring.scene, session)?;
    rescue(ring, session, outdated.is_some())
}

fn push_map(scene: &mut Scene, session: SessionId, outdated: u32) -> Outcome {
    let player = scene.players.edit(session)?;
    if player.is_warping {
        // eoweb would save this file as the map that it is warping to.
        player.outdated_map.get_or_insert(outdated);
    } else if scene.map.can_be_downloaded() {
        let body = [&[InitReply::MapMutation.into()], &scene.map.download()[..]].concat();
        scene.send(session, &Raw::with_body::<InitInitServerPacket>(body));
    }
    Ok(())
}

/// Warps a player whose map or tile is gone. With `from_walls`, it also warps a player who has no
/// footing. The new place is saved at once, so that a logout or a crash cannot leave them in a
/// wall.
fn rescue(ring: &mut Ring<'_>, session: SessionId, from_walls: bool) -> Outcome {
    let (player, map) = (ring.scene.player(session)?, &ring.scene.map);
    let (standing, home) = (player.character.standing, player.character.home(&ring.scene.content));
    let is_stranded =
        !map.contains(standing.spot.tile) || from_walls && !has_footing(map, &standing);
    let here = match is_in_the_world(ring.scene) {
        _ if player.is_warping => return Ok(()),
        true if !is_stranded => return Ok(()),
        // The nearest tile would be inside the arena, with no way out.
        true if ring.let_out(session)? => return Ok(()),
        // The nearest tile might be outside the cell.
        true => {
            let cell = ring.scene.content.town.jail.filter(|it| it.map == ring.scene.map.id);
            cell.or(Some(standing.spot))
        }
        false => None,
    };
    let content = &ring.scene.content;
    let open = here.into_iter().chain([home]).find_map(|spot| open_spot_near(content, spot));
    let sent = ring.scene.send_to(session, open.unwrap_or(content.start), WarpEffect::None);
    // One player who cannot be sent must not end the reload for the others.
    ring.scene.explain(session, sent);
    Ok(())
}

fn open_spot_near(content: &Content, spot: Spot) -> Option<Spot> {
    let map = content.maps.get(&spot.map)?;
    let tile = Some(spot.tile).filter(|tile| map.is_walkable(*tile));
    Some(Spot { tile: tile.or_else(|| map.refuge(spot.tile, content.start))?, ..spot })
}

/// Returns whether a player is on a walkable tile, or on a chair that faces a walkable tile.
fn has_footing(map: &Map, standing: &Standing) -> bool {
    map.is_walkable(match sit_state(standing, map) {
        SitState::Chair => ahead(standing.spot.tile, standing.direction),
        _ => standing.spot.tile,
    })
}
