//! What a player's step changes in their own view, and in those of others.
//!
//! A client is given each player, NPC and stack whole as it comes into view, and told to drop it as
//! it leaves. EndlessClient keeps whatever fits its window, and would otherwise show ghosts.

use std::cell::LazyCell;

use eolib::protocol::Coords;
use eolib::protocol::net::server::*;
use smallvec::SmallVec;

use crate::protocol::geometry::{FURTHEST_VIEW, OUT_OF_VIEW, sees};
use crate::protocol::{Bundle, Packet, Raw, encode};
use crate::sim::items::appearance;
use crate::sim::{MapSim, SessionId};

/// eoweb applies a step up to 120 ms after it arrives. The rest is for the network.
const STEP_APPLIED_MS: i64 = 250;

/// By hand, since eolib would allocate for each.
fn drop_from_view(pending: &mut Bundle, player_id: i32) {
    use AvatarRemoveServerPacket as Remove;
    pending.push_parts(Remove::FAMILY, Remove::ACTION, &[&encode::<2>(player_id)]);
}

/// Takes an NPC from a view with no sign of a death. The step that this returns must follow in
/// an `Npc_Player`.
///
/// EndlessClient drops an NPC in silence at an `Npc_Spec` that ends after the index. eoweb takes
/// that for a death, unless a step comes before its next frame.
pub(in crate::sim) fn drop_npc_from_view(pending: &mut Bundle, index: i32) -> [u8; 4] {
    use NpcSpecServerPacket as Spec;
    let no_killer = [&encode::<2>(0)[..], &encode::<1>(0), &encode::<2>(index)];
    pending.push_parts(Spec::FAMILY, Spec::ACTION, &no_killer);
    [index, OUT_OF_VIEW.x, OUT_OF_VIEW.y, 0].map(|number| encode::<1>(number)[0])
}

impl MapSim {
    /// Takes NPCs from a player's view with no sign of a death.
    pub(in crate::sim) fn drop_npcs_from_view(&mut self, session: SessionId, indexes: &[i32]) {
        use NpcPlayerServerPacket as Acts;
        let Some(pending) = self.players.pending(session).filter(|_| !indexes.is_empty()) else {
            return;
        };
        let steps: SmallVec<[_; 16]> =
            indexes.iter().map(|index| drop_npc_from_view(pending, *index)).collect();
        pending.push_parts(Acts::FAMILY, Acts::ACTION, &[steps.as_flattened(), &[0xFF; 3]]);
    }

    /// Shows a move of one tile, which has been made, as `packet`.
    pub(in crate::sim) fn show_move(
        &mut self,
        session: SessionId,
        from: Coords,
        packet: &impl Packet,
    ) -> Option<()> {
        let player = self.players.get(&session).filter(|player| !player.character.repute.hidden)?;
        let (player_id, to) = (player.id, player.tile());
        let step = LazyCell::new(|| Raw::of(packet));
        let mut entrance = None;
        for (other, eye) in self.player_tiles.within(to, FURTHEST_VIEW + 1) {
            match (sees(eye, from), sees(eye, to)) {
                (false, false) => {}
                _ if other == session => {}
                (true, false) => drop_from_view(self.players.pending(other)?, player_id),
                (true, true) => self.players.pending(other)?.push(step.as_ref()?),
                (false, true) => {
                    let entrance = entrance.get_or_insert_with(|| self.entrance(session));
                    let pending = self.players.pending(other)?;
                    pending.push(entrance.as_ref()?);
                    pending.push(step.as_ref()?);
                }
            }
        }
        Some(())
    }

    /// Answers a step with what it took out of view, and what it brought in.
    pub(in crate::sim) fn reveal(&mut self, session: SessionId, from: Coords) -> Option<()> {
        let to = self.players.get(&session)?.tile();
        self.drop_what_is_behind(session, from, to);
        let NearbyInfo { characters, npcs, items } =
            self.in_view(session, |tile| !sees(from, tile))?;
        // A client that is still drawing an NPC's step out of view must draw the true one instead.
        let walking = npcs
            .iter()
            .filter(|npc| self.npcs.has_stepped(npc.index, self.now_ms - STEP_APPLIED_MS));
        let positions = Vec::from_iter(walking.map(|npc| NpcUpdatePosition {
            npc_index: npc.index,
            coords: npc.coords,
            direction: npc.direction,
        }));
        if !characters.is_empty() {
            let nearby = NearbyInfo { characters, ..NearbyInfo::default() };
            self.send(session, &PlayersAgreeServerPacket { nearby });
        }
        if !npcs.is_empty() {
            self.send(session, &NpcAgreeServerPacket { npcs });
        }
        // EndlessClient takes the item's id for the index of a stack that `Walk_Reply` lists.
        for ItemMapInfo { uid, .. } in items {
            self.send(session, &appearance(uid, self.ground.get(uid)?));
        }
        self.send(session, &WalkReplyServerPacket::default());
        (!positions.is_empty()).then(|| {
            self.send(session, &NpcPlayerServerPacket { positions, ..Default::default() })
        })?
    }

    fn drop_what_is_behind(&mut self, session: SessionId, from: Coords, to: Coords) -> Option<()> {
        let is_behind = |tile| !sees(to, tile);
        let players: SmallVec<[i32; 16]> = self
            .players_seen(session, from, is_behind)
            .filter_map(|(other, _)| Some(self.players.get(&other)?.id))
            .collect();
        let pending = self.players.pending(session)?;
        players.into_iter().for_each(|player_id| drop_from_view(pending, player_id));
        for (item_index, _) in self.ground.tiles().seen_where(from, is_behind) {
            pending.extend(Raw::of(&ItemRemoveServerPacket { item_index }));
        }
        let npcs: SmallVec<[i32; 16]> =
            self.npcs.tiles.seen_where(from, is_behind).map(|(index, _)| index).collect();
        self.drop_npcs_from_view(session, &npcs);
        Some(())
    }
}
