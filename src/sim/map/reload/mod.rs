//! Taking new content between two ticks, with players on the map.

#[cfg(test)]
mod tests;

use std::sync::Arc;

use eolib::protocol::net::server::*;

use super::grid::Grid;
use super::movement::sit_state;
use super::quests::QuestEvent;
use super::{MapSim, SessionId};
use crate::content::map::{Map, NIRVANA};
use crate::content::{Content, Spot};
use crate::protocol::geometry::ahead;
use crate::protocol::{BODY_FADES_MS, Raw};
use crate::records::Standing;

impl MapSim {
    /// False once a reload has taken this map out of the world.
    pub fn is_in_the_world(&self) -> bool {
        self.map.id == NIRVANA || self.content.maps.contains_key(&self.map.id)
    }

    pub(super) fn reload(&mut self, content: Arc<Content>) {
        let old_map = self.map.clone();
        self.map = content.maps.get(&old_map.id).unwrap_or(&old_map).clone();
        let old_content = std::mem::replace(&mut self.content, content);
        self.hazards = Default::default();
        self.router = Default::default();
        self.player_tiles = Grid::new(&self.map);
        for (session, player) in self.players.iter() {
            self.player_tiles.insert(*session, player.tile());
        }
        let outdated = (self.map.file != old_map.file).then(|| old_map.checksum());
        self.close_outdated_dialogs(&old_content);
        let looks_different = self.reload_npcs(&old_map)
            | self.ground.reload(&self.content, &self.map)
            | outdated.is_some();

        let standings = self.players.iter().map(|(session, it)| (*session, it.character.standing));
        for (session, standing) in Vec::from_iter(standings) {
            if self.note_old_files(session) {
                self.tell_of_old_files(session);
            }
            self.update_stats(session);
            self.credit_feat(session, QuestEvent::Changed);
            if let Some(outdated) = outdated {
                self.push_map(session, outdated);
            }
            if looks_different && let Some(player) = self.players.get_mut(&session) {
                player.repeat_npcs_ms = Some(self.now_ms + BODY_FADES_MS);
                self.refresh(session);
            }
            // Some warps lead into walls on purpose, so only a new wall moves anyone.
            self.rescue(session, has_footing(&old_map, &standing));
        }
    }

    /// For one who set out before a reload, with the checksum of the map that they were given.
    pub(super) fn catch_up(&mut self, session: SessionId, known_map: Option<u32>) {
        let outdated = known_map.filter(|known| *known != self.map.checksum());
        if let Some(outdated) = outdated {
            self.push_map(session, outdated);
            self.refresh(session);
        }
        self.update_stats(session);
        self.rescue(session, outdated.is_some());
    }

    fn push_map(&mut self, session: SessionId, outdated: u32) -> Option<()> {
        let player = self.players.get_mut(&session)?;
        // eoweb would store the file as that of the map that it is warping to.
        if player.is_warping {
            player.outdated_map.get_or_insert(outdated);
            return None;
        }
        let file = Some(self.map.download()).filter(|_| self.map.can_be_downloaded())?;
        let body = [&[InitReply::MapMutation.into()], &file[..]].concat();
        self.send(session, &Raw::with_body::<InitInitServerPacket>(body))
    }

    /// Warps a player whose map or tile is gone, or who with `from_walls` has no footing. They are
    /// saved at the new place, so that a logout or a crash on the way leaves them in no wall.
    fn rescue(&mut self, session: SessionId, from_walls: bool) -> Option<()> {
        let character = &self.players.get(&session).filter(|player| !player.is_warping)?.character;
        let (standing, home) = (character.standing, character.home(&self.content));
        let is_stranded = !self.map.contains(standing.spot.tile)
            || from_walls && !has_footing(&self.map, &standing);
        let here = match self.is_in_the_world() {
            true if !is_stranded => return None,
            // The nearest tile would be in the ring, with no way out.
            true if self.let_out(session).is_some() => return None,
            // The nearest tile might be outside the cell.
            true => {
                self.content.town.jail.filter(|it| it.map == self.map.id).or(Some(standing.spot))
            }
            false => None,
        };
        let open = here.into_iter().chain([home]).find_map(|spot| self.open_spot_near(spot));
        self.send_to(session, open.unwrap_or(self.content.start), WarpEffect::None)
    }

    fn open_spot_near(&self, spot: Spot) -> Option<Spot> {
        let map = self.content.maps.get(&spot.map)?;
        let tile = Some(spot.tile).filter(|tile| map.is_walkable(*tile));
        Some(Spot { tile: tile.or_else(|| map.refuge(spot.tile, self.content.start))?, ..spot })
    }
}

/// Whether a player is on a walkable tile, or on a chair with one to get up onto.
fn has_footing(map: &Map, standing: &Standing) -> bool {
    map.is_walkable(match sit_state(standing, map) {
        SitState::Chair => ahead(standing.spot.tile, standing.direction),
        _ => standing.spot.tile,
    })
}
