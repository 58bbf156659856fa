//! What each player is shown, and when it leaves.
//!
//! Every packet joins its player's pending list. The list goes out as soon as the player's own
//! action is done, and otherwise at the next tick, so a crowd costs one write a player a tick.

mod deeds;
mod steps;
#[cfg(test)]
mod tests;

use std::cell::LazyCell;

use eolib::protocol::Coords;
use eolib::protocol::net::server::*;

pub(super) use self::steps::drop_npc_from_view;
use super::{MapSim, SessionId};
use crate::content::notice::Notice;
use crate::protocol::geometry::{distance, sees};
use crate::protocol::{MAX_CHAR, Packet, Raw, STEP_MS};

/// A packet, or one of several kinds that has been serialized already.
pub(super) trait Sendable {
    fn to_raw(&self) -> Option<Raw>;
}

impl<P: Packet> Sendable for P {
    fn to_raw(&self) -> Option<Raw> {
        Raw::of(self)
    }
}

impl Sendable for Raw {
    fn to_raw(&self) -> Option<Raw> {
        Some(self.clone())
    }
}

impl MapSim {
    pub(super) fn send(&mut self, session: SessionId, packet: &impl Sendable) -> Option<()> {
        self.players.pending(session)?.push(&packet.to_raw()?);
        Some(())
    }

    /// Tells a player why not. Always `None`, so that the caller can return it.
    pub(super) fn refuse<T>(&mut self, session: SessionId, notice: Notice) -> Option<T> {
        self.send(session, &MessageOpenServerPacket { message: self.words(&notice) }).and(None)
    }

    pub(super) fn words(&self, notice: &Notice) -> String {
        self.content.wording.of(notice)
    }

    pub(super) fn show_everyone(&mut self, packet: &impl Sendable) -> Option<()> {
        let raw = packet.to_raw()?;
        self.players.all_pending().iter_mut().for_each(|pending| pending.push(&raw));
        Some(())
    }

    /// The one with this id whom a player sees and can act on. It may be that player.
    pub(super) fn player_in_view(&self, session: SessionId, player_id: i32) -> Option<SessionId> {
        self.player_among(
            self.player_tiles.seen_from(self.players.get(&session)?.tile()),
            player_id,
        )
    }

    pub(super) fn player_among(
        &self,
        near: impl Iterator<Item = (SessionId, Coords)>,
        player_id: i32,
    ) -> Option<SessionId> {
        let is_named = |other: &_| {
            self.players.get(other).is_some_and(|it| it.id == player_id && it.is_eligible())
        };
        near.map(|(other, _)| other).find(is_named)
    }

    /// Sends to all who see a tile. The packet is serialized once, and only if there is a viewer.
    pub(super) fn show(
        &mut self,
        tile: Coords,
        except: Option<SessionId>,
        packet: &impl Sendable,
    ) -> Option<()> {
        let raw = LazyCell::new(|| packet.to_raw());
        for viewer in self.player_tiles.seeing(tile).filter(|viewer| Some(*viewer) != except) {
            self.players.pending(viewer)?.push(raw.as_ref()?);
        }
        Some(())
    }

    /// Shows what a player does to everyone else who sees them. No client is told of one who hides.
    pub(super) fn show_others(&mut self, session: SessionId, packet: &impl Sendable) -> Option<()> {
        let player = self.players.get(&session).filter(|player| !player.character.repute.hidden)?;
        self.show(player.tile(), Some(session), packet)
    }

    pub(super) fn flush(&mut self, session: SessionId) {
        self.players.flush(session, &mut self.effects);
    }

    pub(super) fn is_hidden(&self, session: SessionId) -> bool {
        self.character(session).is_some_and(|character| character.repute.hidden)
    }

    /// Returns the id by which others are told of a player's deed. It is 0 for one who hides.
    pub(super) fn shown_id(&self, session: SessionId) -> i32 {
        let player = self.players.get(&session).filter(|player| !player.character.repute.hidden);
        player.map_or(0, |player| player.id)
    }

    fn players_seen(
        &self,
        session: SessionId,
        eye: Coords,
        wanted: impl Fn(Coords) -> bool,
    ) -> impl Iterator<Item = (SessionId, Coords)> {
        self.player_tiles
            .seen_where(eye, wanted)
            .filter(move |(other, _)| *other == session || !self.is_hidden(*other))
    }

    /// The packet that puts a player in another's view.
    pub(super) fn entrance(&self, session: SessionId) -> Option<Raw> {
        let characters = vec![self.players.get(&session)?.map_info(&self.content, &self.map)];
        Raw::of(&PlayersAgreeServerPacket {
            nearby: NearbyInfo { characters, ..NearbyInfo::default() },
        })
    }

    /// For a change that no packet of its own describes, such as of gender or of guild.
    pub(super) fn show_afresh(&mut self, session: SessionId) -> Option<()> {
        let player_id = self.players.get(&session)?.id;
        self.show_others(session, &AvatarRemoveServerPacket { player_id, warp_effect: None });
        let entrance = self.entrance(session)?;
        self.players.get_mut(&session)?.appeared_ms = self.now_ms;
        self.show_others(session, &entrance);
        // EndlessClient takes only its own tile from a refresh.
        self.send(session, &entrance)
    }

    /// What a player sees and `wanted` lets through. A list holds 252 characters, so in a
    /// larger crowd it has the nearest, and always the player.
    fn in_view(&self, session: SessionId, wanted: impl Fn(Coords) -> bool) -> Option<NearbyInfo> {
        let eye = self.players.get(&session)?.tile();
        let mut players: Vec<_> = self.players_seen(session, eye, &wanted).collect();
        players.sort_by_key(|(other, tile)| (*other != session, distance(eye, *tile)));
        let characters = players.iter().take(MAX_CHAR as usize).filter_map(|(other, _)| {
            Some(self.players.get(other)?.map_info(&self.content, &self.map))
        });
        let npcs = self.npcs.tiles.seen_where(eye, &wanted);
        let items = self.ground.tiles().seen_where(eye, &wanted).filter_map(|(uid, coords)| {
            let stack = self.ground.get(uid)?;
            Some(ItemMapInfo { uid, id: stack.item, coords, amount: stack.amount })
        });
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
        // EndlessClient closes its windows at this packet.
        self.cancel_trade(session);
        self.players.get_mut(&session)?.appeared_ms = self.now_ms;
        self.send(session, &RefreshReplyServerPacket { nearby: self.nearby(session)? })
    }

    pub(super) fn identify(
        &mut self,
        session: SessionId,
        player_ids: &[i32],
        npc_indexes: &[i32],
    ) -> Option<()> {
        let eye = self.players.get(&session)?.tile();
        // Most requests are about NPCs alone, and need no walk through a crowd.
        let players = (!player_ids.is_empty())
            .then(|| self.players_seen(session, eye, |_| true))
            .into_iter()
            .flatten()
            .filter_map(|(other, _)| self.players.get(&other));
        let characters = players
            .filter(|player| player_ids.contains(&player.id))
            .map(|player| player.map_info(&self.content, &self.map))
            .collect();
        let nearby =
            NearbyInfo { characters, npcs: self.npcs_seen(eye, npc_indexes), items: Vec::new() };
        // Clients also ask about NPCs that have just left the view, which deserve no packet.
        (nearby != NearbyInfo::default())
            .then(|| self.send(session, &RangeReplyServerPacket { nearby }))?
    }

    pub(super) fn identify_npcs(&mut self, session: SessionId, indexes: &[i32]) -> Option<()> {
        let npcs = self.npcs_seen(self.players.get(&session)?.tile(), indexes);
        (!npcs.is_empty()).then(|| self.send(session, &NpcAgreeServerPacket { npcs }))?
    }

    /// Tells a client again of the NPCs that stand in its view.
    ///
    /// eoweb ends a death or a step by index, even once a warp or a reload has given that index to
    /// another NPC. One that walks sets that right by itself.
    pub(super) fn repeat_npcs(&mut self, session: SessionId) -> Option<()> {
        let eye = self.players.get(&session).filter(|player| !player.is_warping)?.tile();
        let in_view = self.npcs.tiles.seen_from(eye).map(|(index, _)| index);
        let standing = Vec::from_iter(
            in_view.filter(|index| !self.npcs.has_stepped(*index, self.now_ms - STEP_MS)),
        );
        self.identify_npcs(session, &standing)
    }

    fn npcs_seen(&self, eye: Coords, indexes: &[i32]) -> Vec<NpcMapInfo> {
        let npcs = indexes.iter().filter_map(|index| self.npcs.get(*index));
        npcs.filter(|npc| npc.is_alive() && sees(eye, npc.tile)).map(|npc| npc.map_info()).collect()
    }
}
