//! What a player's step changes in their own view, and in those of others.
//!
//! A client is given each player whole as they come into view, and told to drop them as they leave
//! it. So it has to ask about none, unless more are in view than a list holds.

use std::cell::LazyCell;

use eolib::protocol::Coords;
use eolib::protocol::net::server::*;
use smallvec::SmallVec;

use crate::packet::geometry::{FURTHEST_VIEW, sees};
use crate::packet::{Bundle, Packet, Raw, encode};
use crate::sim::{MapSim, SessionId};

/// By hand, since eolib would allocate for each.
fn drop_from_view(pending: &mut Bundle, player_id: i32) {
    use AvatarRemoveServerPacket as Remove;
    pending.push_parts(Remove::FAMILY, Remove::ACTION, &[&encode::<2>(player_id)]);
}

impl MapSim {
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
    ///
    /// Players and NPCs are sent whole. A client asks only about ids that it does not know, so
    /// naming them would leave it with the old tile of one that it still remembers.
    pub(in crate::sim) fn reveal(&mut self, session: SessionId, from: Coords) -> Option<()> {
        let to = self.players.get(&session)?.tile();
        let left_behind: SmallVec<[i32; 16]> = self
            .players_seen(session, from, |tile| !sees(to, tile))
            .filter_map(|(other, _)| Some(self.players.get(&other)?.id))
            .collect();
        let pending = self.players.pending(session)?;
        left_behind.into_iter().for_each(|player_id| drop_from_view(pending, player_id));

        let NearbyInfo { characters, npcs, items } =
            self.in_view(session, |tile| !sees(from, tile))?;
        if !characters.is_empty() {
            let nearby = NearbyInfo { characters, ..NearbyInfo::default() };
            self.send(session, &PlayersAgreeServerPacket { nearby });
        }
        if !npcs.is_empty() {
            self.send(session, &NpcAgreeServerPacket { npcs });
        }
        self.send(session, &WalkReplyServerPacket { items, ..WalkReplyServerPacket::default() })
    }
}
