//! What each player is shown, and when it leaves.
//!
//! Every packet joins its player's pending list. The list goes out as soon as the player's own
//! action is done, and otherwise at the next tick, so a crowd costs one write a player a tick.

#[cfg(test)]
mod tests;

use std::collections::BTreeMap;

use eolib::protocol::Coords;
use eolib::protocol::net::server::*;

use super::presence::Player;
use super::{MapSim, SessionId};
use crate::packet::geometry::{distance, sees};
use crate::packet::{MAX_CHAR, Packet, Raw};

/// Serializes once, and only if there is anyone to tell.
fn broadcast(
    players: &mut BTreeMap<SessionId, Player>,
    viewers: impl Iterator<Item = SessionId>,
    except: Option<SessionId>,
    packet: &impl Packet,
) -> Option<()> {
    let mut viewers = viewers.filter(|viewer| Some(*viewer) != except).peekable();
    if viewers.peek().is_some() {
        let raw = Raw::of(packet)?;
        for viewer in viewers {
            players.get_mut(&viewer)?.pending.push(raw.clone());
        }
    }
    Some(())
}

impl MapSim {
    pub(super) fn send(&mut self, session: SessionId, packet: &impl Packet) -> Option<()> {
        self.players.get_mut(&session)?.pending.push(Raw::of(packet)?);
        Some(())
    }

    /// Sends to all who see a tile.
    pub(super) fn show(
        &mut self,
        tile: Coords,
        except: Option<SessionId>,
        packet: &impl Packet,
    ) -> Option<()> {
        broadcast(&mut self.players, self.player_tiles.seeing(tile), except, packet)
    }

    /// Tells of something that has left a tile, to all who may still think it there.
    pub(super) fn show_gone(
        &mut self,
        tile: Coords,
        except: Option<SessionId>,
        packet: &impl Packet,
    ) -> Option<()> {
        broadcast(&mut self.players, self.player_tiles.remembering(tile), except, packet)
    }

    /// Shows what a player does to everyone else who sees them.
    pub(super) fn show_others(&mut self, session: SessionId, packet: &impl Packet) -> Option<()> {
        self.show(self.players.get(&session)?.tile(), Some(session), packet)
    }

    pub(super) fn flush(&mut self, session: SessionId) {
        if let Some(player) = self.players.get_mut(&session) {
            player.flush(session, &mut self.effects);
        }
    }

    /// What a player sees and `wanted` lets through. A list holds 252 characters, so in a
    /// larger crowd it has the nearest, and always the player.
    fn in_view(&self, session: SessionId, wanted: impl Fn(Coords) -> bool) -> Option<NearbyInfo> {
        let eye = self.players.get(&session)?.tile();
        let mut players: Vec<_> =
            self.player_tiles.seen_from(eye).filter(|(_, tile)| wanted(*tile)).collect();
        players.sort_by_key(|(other, tile)| (*other != session, distance(eye, *tile)));
        let characters = players
            .iter()
            .take(MAX_CHAR as usize)
            .filter_map(|(other, _)| Some(self.players.get(other)?.map_info()));
        let npcs = self.npcs.tiles.seen_from(eye).filter(|(_, tile)| wanted(*tile));
        let items =
            self.ground.tiles().seen_from(eye).filter(|(_, tile)| wanted(*tile)).filter_map(
                |(uid, coords)| {
                    let stack = self.ground.get(uid)?;
                    Some(ItemMapInfo { uid, id: stack.item, coords, amount: stack.amount })
                },
            );
        Some(NearbyInfo {
            characters: characters.collect(),
            npcs: npcs.filter_map(|(index, _)| Some(self.npcs.get(index)?.map_info())).collect(),
            items: items.collect(),
        })
    }

    pub(super) fn nearby(&self, session: SessionId) -> Option<NearbyInfo> {
        self.in_view(session, |_| true)
    }

    pub(super) fn refresh(&mut self, session: SessionId) -> Option<()> {
        self.send(session, &RefreshReplyServerPacket { nearby: self.nearby(session)? })
    }

    /// Answers a step with what it brought into view.
    ///
    /// Players and NPCs are sent whole. A client asks only about ids that it does not know, so
    /// naming them would leave it with the old tile of one that it still remembers.
    pub(super) fn reveal(&mut self, session: SessionId, from: Coords) -> Option<()> {
        let NearbyInfo { characters, npcs, items } =
            self.in_view(session, |tile| !sees(from, tile))?;
        if !characters.is_empty() {
            self.send(
                session,
                &PlayersAgreeServerPacket {
                    nearby: NearbyInfo { characters, ..NearbyInfo::default() },
                },
            );
        }
        if !npcs.is_empty() {
            self.send(session, &NpcAgreeServerPacket { npcs });
        }
        self.send(session, &WalkReplyServerPacket { items, ..WalkReplyServerPacket::default() })
    }

    pub(super) fn identify(
        &mut self,
        session: SessionId,
        player_ids: &[i32],
        npc_indexes: &[i32],
    ) -> Option<()> {
        let eye = self.players.get(&session)?.tile();
        let players =
            self.player_tiles.seen_from(eye).filter_map(|(other, _)| self.players.get(&other));
        let characters = players
            .filter(|player| player_ids.contains(&player.id))
            .map(|player| player.map_info())
            .collect();
        let nearby =
            NearbyInfo { characters, npcs: self.npcs_seen(eye, npc_indexes), items: Vec::new() };
        // Clients also ask about steps just out of view, which deserve no packet.
        (nearby != NearbyInfo::default())
            .then(|| self.send(session, &RangeReplyServerPacket { nearby }))?
    }

    pub(super) fn identify_npcs(&mut self, session: SessionId, indexes: &[i32]) -> Option<()> {
        let npcs = self.npcs_seen(self.players.get(&session)?.tile(), indexes);
        (!npcs.is_empty()).then(|| self.send(session, &NpcAgreeServerPacket { npcs }))?
    }

    fn npcs_seen(&self, eye: Coords, indexes: &[i32]) -> Vec<NpcMapInfo> {
        let npcs = indexes.iter().filter_map(|index| self.npcs.get(*index));
        npcs.filter(|npc| npc.is_alive() && sees(eye, npc.tile)).map(|npc| npc.map_info()).collect()
    }
}
