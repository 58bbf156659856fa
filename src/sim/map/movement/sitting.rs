//! Sitting on the floor and on chairs.

use eolib::protocol::map::MapTileSpec;
use eolib::protocol::net::server::*;
use eolib::protocol::{Coords, Direction};

use crate::content::map::Map;
use crate::content::notice;
use crate::protocol::geometry::{ahead, direction_to};
use crate::records::Standing;
use crate::sim::{MapSim, SessionId};

/// The ways that a chair faces, which are the sides that it is entered from.
fn sides(map: &Map, tile: Coords) -> &'static [Direction] {
    use Direction::*;
    match map.fixtures.spec(tile) {
        Some(MapTileSpec::ChairDown) => &[Down],
        Some(MapTileSpec::ChairLeft) => &[Left],
        Some(MapTileSpec::ChairRight) => &[Right],
        Some(MapTileSpec::ChairUp) => &[Up],
        Some(MapTileSpec::ChairDownRight) => &[Down, Right],
        // eoweb enters this one from the right.
        Some(MapTileSpec::ChairUpLeft) => &[Up, Left, Right],
        Some(MapTileSpec::ChairAll) => &[Down, Left, Up, Right],
        _ => &[],
    }
}

pub(in crate::sim) fn sit_state(standing: &Standing, map: &Map) -> SitState {
    match standing.sitting {
        false => SitState::Stand,
        true if sides(map, standing.spot.tile).is_empty() => SitState::Floor,
        true => SitState::Chair,
    }
}

impl MapSim {
    pub(in crate::sim) fn sit(&mut self, session: SessionId) -> Option<()> {
        let player =
            self.players.get_mut(&session).filter(|player| !player.character.standing.sitting)?;
        player.character.standing.sitting = true;
        let (player_id, coords, direction) =
            (player.id, player.tile(), player.character.standing.direction);
        self.send(session, &SitReplyServerPacket { player_id, coords, direction });
        self.show_others(session, &SitPlayerServerPacket { player_id, coords, direction })
    }

    pub(in crate::sim) fn sit_on_chair(
        &mut self,
        session: SessionId,
        coords: Coords,
    ) -> Option<()> {
        let is_free = self.looks_free(coords);
        let player =
            self.players.get_mut(&session).filter(|player| !player.character.standing.sitting)?;
        let (player_id, from) = (player.id, player.tile());
        let direction =
            direction_to(coords, from).filter(|side| sides(&self.map, coords).contains(side))?;
        if !is_free {
            return self.refuse(session, notice::chair_taken());
        }
        (player.character.standing.sitting, player.character.standing.direction) =
            (true, direction);
        self.interrupt(session);
        self.move_player(session, coords);
        self.send(session, &ChairReplyServerPacket { player_id, coords, direction });
        self.show_move(session, from, &ChairPlayerServerPacket { player_id, coords, direction });
        self.reveal(session, from)
    }

    /// From a chair, onto the tile that it faces, whoever is there: nobody can be penned in.
    pub(in crate::sim) fn stand(&mut self, session: SessionId) -> Option<()> {
        let player =
            self.players.get_mut(&session).filter(|player| player.character.standing.sitting)?;
        let (player_id, from, standing) =
            (player.id, player.tile(), &mut player.character.standing);
        let was_on_a_chair = sit_state(standing, &self.map) == SitState::Chair;
        standing.sitting = false;
        if !was_on_a_chair {
            self.send(session, &SitCloseServerPacket { player_id, coords: from });
            return self.show_others(session, &SitRemoveServerPacket { player_id, coords: from });
        }
        let coords = Some(ahead(from, standing.direction))
            .filter(|tile| self.map.is_walkable(*tile))
            .unwrap_or(from);
        self.interrupt(session);
        self.move_player(session, coords);
        self.send(session, &ChairCloseServerPacket { player_id, coords });
        self.show_move(session, from, &ChairRemoveServerPacket { player_id, coords });
        self.reveal(session, from)
    }
}
