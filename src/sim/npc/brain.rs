//! The door for brains: each reads the state at the start of the tick and returns an intent.

use std::cmp::Reverse;

use eolib::protocol::{Coords, Direction};

use super::{Npc, classic};
use crate::content::map::Terrain;
use crate::content::npc::Brain;
use crate::packet::geometry::distance;
use crate::sim::presence::Player;
use crate::sim::{Dice, MapSim, SessionId};

/// What an NPC means to do with one act. It is checked again when it is carried out.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Intent {
    Hold,
    /// Stop wandering for this long.
    Rest {
        ms: i64,
    },
    Step(Direction),
    Attack(SessionId),
}

/// The map is borrowed for reading, so a brain cannot see what another decided this tick.
pub(super) fn decide(map: &MapSim, npc: &Npc, dice: &mut Dice) -> Intent {
    match npc.kind.brain {
        Brain::Classic => classic::decide(map, npc, dice),
    }
}

/// A player whom an NPC may choose.
pub(in crate::sim) type Target<'a> = (SessionId, &'a Player);

impl MapSim {
    pub(super) fn is_free_for_npc(&self, tile: Coords) -> bool {
        self.map.terrain(tile) == Terrain::Open
            && !self.npcs.tiles.is_taken(tile)
            && !self.player_tiles.is_taken(tile)
    }

    fn target(&self, session: SessionId) -> Option<Target<'_>> {
        self.players
            .get(&session)
            .filter(|player| player.is_eligible())
            .map(|player| (session, player))
    }

    pub(super) fn targets_within(
        &self,
        tile: Coords,
        radius: i32,
    ) -> impl Iterator<Item = Target<'_>> {
        self.player_tiles.within(tile, radius).filter_map(|(session, _)| self.target(session))
    }

    /// Of the opponents at a `wanted` distance, the one who has dealt most. Ties go by name.
    pub(in crate::sim) fn top_opponent(
        &self,
        npc: &Npc,
        wanted: impl Fn(i32) -> bool,
    ) -> Option<Target<'_>> {
        let present = npc
            .opponents
            .iter()
            .filter_map(|opponent| Some((opponent.damage, self.target(opponent.session)?)));
        let placed = present.filter(|(_, (_, player))| wanted(distance(npc.tile, player.tile())));
        placed
            .min_by_key(|(damage, (_, player))| (Reverse(*damage), &player.character.name))
            .map(|(_, target)| target)
    }
}
