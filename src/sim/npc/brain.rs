//! The code that all NPC brains share. A brain reads the state at the start of the tick and returns
//! an intent.

use std::cmp::Reverse;

use eolib::protocol::Coords;
use serde::{Deserialize, Serialize};

use super::router::{OverCap, Router};
use super::tactical::Fight;
use super::travel::Journey;
use super::{Npc, Npcs, classic, hunter, tactical};
use crate::content::map::Terrain;
use crate::content::npc::Brain;
use crate::protocol::geometry::distance;
use crate::sim::scene::decision::{Decision, Intent, Reason};
use crate::sim::scene::{Player, Scene};
use crate::sim::{Dice, SessionId};

/// What a brain remembers from one act to the next.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct Mind {
    pub target: Option<SessionId>,
    /// Why the target was chosen. Only the admin page reads it, so no snapshot holds it.
    #[serde(skip)]
    pub target_reason: Option<Reason>,
    /// The player that an ally has called this NPC to fight since its last act.
    #[serde(rename = "summons")]
    pub(super) called_against: Option<SessionId>,
    /// Whether the NPC has given up a chase. If so, it takes only a target that it has a route to.
    pub(super) has_given_up: bool,
    pub journey: Journey,
    #[serde(rename = "bout")]
    pub(super) fight: Fight,
    /// How many acts a tactical NPC has spent next to a player that it could hit, since its last
    /// attack landed.
    #[serde(default)]
    pub(super) acts_beside_prey: u8,
    /// Whether the NPC has had a target since it was last put at home.
    #[serde(default)]
    pub(super) was_lured: bool,
}

/// One NPC's act. The map is borrowed for reading and the mind is a copy, so a brain cannot see
/// what another decided this tick, and an act that must wait for a search leaves no trace.
pub(super) struct Turn<'a> {
    pub around: &'a Surroundings<'a>,
    pub npc: &'a Npc,
    pub mind: Mind,
    pub dice: &'a mut Dice,
    pub router: &'a mut Router,
    /// Whether the NPC's wait after being blocked has just ended.
    pub is_replanning: bool,
    /// Why the NPC's target was chosen or dropped in this act.
    pub cause: Option<Reason>,
}

pub(super) type Choice = Result<(Intent, Reason), OverCap>;

pub(super) fn decide(
    around: &Surroundings<'_>,
    npc: &Npc,
    dice: &mut Dice,
    router: &mut Router,
) -> Result<(Decision, Mind), OverCap> {
    router.begin_turn();
    let mind = npc.mind.clone();
    let mut turn = Turn { around, npc, mind, dice, router, is_replanning: false, cause: None };
    turn.review_blockers();
    let (intent, reason) = match &npc.phase().brain {
        Brain::Classic => classic::decide(&mut turn),
        Brain::Hunter => hunter::decide(&mut turn),
        Brain::Tactical(tactics) => tactical::decide(&mut turn, tactics),
    }?;
    turn.mind.was_lured |= turn.mind.target.is_some();
    let reason = turn.cause.unwrap_or(reason);
    Ok((Decision { intent, target: turn.mind.target, reason }, turn.mind))
}

/// A player whom an NPC may choose.
pub type Target<'a> = (SessionId, &'a Player);

/// What an NPC can know of its map.
pub struct Surroundings<'a> {
    pub(super) scene: &'a Scene,
    pub(super) npcs: &'a Npcs,
}

impl Npcs {
    pub fn around<'a>(&'a self, scene: &'a Scene) -> Surroundings<'a> {
        Surroundings { scene, npcs: self }
    }
}

impl Surroundings<'_> {
    /// Returns whether a player or an NPC blocks a tile for this kind of NPC. A hidden admin does
    /// not block, since an NPC that stopped short would reveal them. A player whose client cannot
    /// draw this kind does not block either, since they could trap the NPC at no risk.
    pub(super) fn has_body_on(&self, kind: i32, tile: Coords) -> bool {
        let mut players =
            self.scene.player_tiles.on(tile).filter_map(|it| self.scene.players.get(&it));
        self.npcs.tiles.is_taken(tile)
            || players.any(|it| !it.character.repute.hidden && it.knows_npc(kind))
    }

    pub(super) fn is_free_for(&self, kind: i32, tile: Coords) -> bool {
        self.scene.map.terrain(tile) == Terrain::Open && !self.has_body_on(kind, tile)
    }

    /// Returns a player if the NPC may target them. A player whose client cannot draw the NPC is
    /// excluded: they are never hit, and so would be a perfect decoy.
    pub(super) fn target(&self, npc: &Npc, session: SessionId) -> Option<Target<'_>> {
        self.scene
            .players
            .get(&session)
            .filter(|player| player.is_eligible() && player.knows_npc(npc.kind.id))
            .map(|player| (session, player))
    }

    pub(super) fn targets_within<'a>(
        &'a self,
        npc: &Npc,
        radius: i32,
    ) -> impl Iterator<Item = Target<'a>> {
        let near = self.scene.player_tiles.within(npc.tile, radius);
        near.filter_map(|(session, _)| self.target(npc, session))
    }

    /// Returns the opponent at a `wanted` distance who has dealt most damage. Ties go by name.
    pub fn top_opponent(&self, npc: &Npc, wanted: impl Fn(i32) -> bool) -> Option<Target<'_>> {
        let present = npc
            .opponents
            .iter()
            .filter_map(|opponent| Some((opponent.damage, self.target(npc, opponent.session)?)));
        let placed = present.filter(|(_, (_, player))| wanted(distance(npc.tile, player.tile())));
        placed
            .min_by_key(|(damage, (_, player))| (Reverse(*damage), &player.character.name))
            .map(|(_, target)| target)
    }
}
