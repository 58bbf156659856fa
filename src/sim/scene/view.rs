//! What each player is shown, and when their packets are sent.
//!
//! Every packet joins its player's pending list. The list goes out as soon as the player's own
//! action is done, and otherwise at the next tick, so a crowd costs one write a player a tick.
//! A busy server lets what a player only witnesses wait for a few ticks more.

use std::cell::LazyCell;

use eolib::protocol::Coords;
use eolib::protocol::net::server::*;

use super::{Outcome, Scene};
use crate::content::notice::Notice;
use crate::protocol::geometry::distance;
use crate::protocol::{MAX_CHAR, Packet, Raw};
use crate::records::GroundRecord;
use crate::sim::SessionId;

/// A typed packet, or a packet that has already been serialized.
pub trait Sendable {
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

/// A packet that could not be serialized has been logged, and is not sent.
impl Sendable for Option<Raw> {
    fn to_raw(&self) -> Option<Raw> {
        self.clone()
    }
}

/// Says whether a busy server may always show this late. Other packets, such as a death, must keep
/// their distance from a later one.
fn can_wait(raw: &Raw) -> bool {
    raw.is::<FacePlayerServerPacket>()
        || raw.is::<AttackPlayerServerPacket>()
        || raw.is::<NpcReplyServerPacket>()
        || raw.is::<NpcAgreeServerPacket>()
        || raw.is::<ItemRemoveServerPacket>()
        || raw.is::<TalkPlayerServerPacket>()
}

/// The NPCs of a map, as a view needs them.
pub trait NpcsInView {
    /// Returns the living NPCs that are seen from `eye`, on the tiles that are `wanted`.
    fn seen_where(&self, eye: Coords, wanted: impl Fn(Coords) -> bool) -> Vec<NpcMapInfo>;
}

impl Scene {
    /// Sends a packet to a player. Does nothing if the player has left the map.
    pub fn send(&mut self, session: SessionId, packet: &impl Sendable) {
        if let Some(pending) = self.players.pending(session) {
            pending.extend(packet.to_raw());
        }
    }

    /// Shows a notice in a player's status bar.
    pub fn notify(&mut self, session: SessionId, notice: &Notice) {
        self.send(session, &MessageOpenServerPacket { message: self.words(notice) });
    }

    /// Shows a notice in a player's chat.
    pub fn say_as_server(&mut self, session: SessionId, notice: &Notice) {
        self.send(session, &TalkServerServerPacket { message: self.words(notice) });
    }

    pub fn words(&self, notice: &Notice) -> String {
        self.content.wording.of(notice)
    }

    pub fn show_everyone(&mut self, packet: &impl Sendable) {
        if let Some(raw) = packet.to_raw() {
            self.players.all_pending().for_each(|pending| pending.push(&raw));
        }
    }

    /// Sends to all who see a tile. The packet is serialized once, and only if there is a viewer.
    pub fn show(&mut self, tile: Coords, except: Option<SessionId>, packet: &impl Sendable) {
        self.show_late_if(tile, except, packet, can_wait);
    }

    /// Does as `show`, but `can_wait` says whether a busy server may show the packet late.
    pub fn show_late_if(
        &mut self,
        tile: Coords,
        except: Option<SessionId>,
        packet: &impl Sendable,
        can_wait: impl FnOnce(&Raw) -> bool,
    ) {
        let shown = LazyCell::new(|| packet.to_raw().map(|raw| (can_wait(&raw), raw)));
        for viewer in self.player_tiles.seeing(tile).filter(|viewer| Some(*viewer) != except) {
            let Some((can_wait, raw)) = &*shown else { return };
            self.players.queue(viewer, *can_wait).into_iter().for_each(|queue| queue.push(raw));
        }
    }

    /// Shows what a player does to everyone else who sees them. Nothing is sent for a hidden
    /// player.
    pub fn show_others(&mut self, session: SessionId, packet: &impl Sendable) {
        if let Some(player) = self.players.get(&session).filter(|it| !it.character.repute.hidden) {
            self.show(player.tile(), Some(session), packet);
        }
    }

    /// Sends a player's pending packets at the end of this step.
    pub fn flush(&mut self, session: SessionId) {
        self.players.flush(session, &mut self.effects);
    }

    pub fn is_hidden(&self, session: SessionId) -> bool {
        self.character(session).is_ok_and(|character| character.repute.hidden)
    }

    /// Returns the id by which others are told of what a player does. It is 0 for a hidden player.
    pub fn shown_id(&self, session: SessionId) -> i32 {
        let player = self.players.get(&session).filter(|player| !player.character.repute.hidden);
        player.map_or(0, |player| player.id)
    }

    /// Finds the player with this id whom `session` sees and can act on. The result may be
    /// `session` itself.
    pub fn player_in_view(&self, session: SessionId, player_id: i32) -> Option<SessionId> {
        let eye = self.players.get(&session)?.tile();
        self.player_among(self.player_tiles.seen_from(eye), player_id)
    }

    pub fn player_among(
        &self,
        near: impl Iterator<Item = (SessionId, Coords)>,
        player_id: i32,
    ) -> Option<SessionId> {
        let is_named = |other: &_| {
            self.players.get(other).is_some_and(|it| it.id == player_id && it.is_eligible())
        };
        near.map(|(other, _)| other).find(is_named)
    }

    /// Returns the players whom `session` would see from `eye`, on the tiles that are `wanted`.
    pub fn players_seen(
        &self,
        session: SessionId,
        eye: Coords,
        wanted: impl Fn(Coords) -> bool,
    ) -> impl Iterator<Item = (SessionId, Coords)> {
        self.player_tiles
            .seen_where(eye, wanted)
            .filter(move |(other, _)| *other == session || !self.is_hidden(*other))
    }

    /// Returns the packet that puts a player in another's view.
    pub fn entrance(&self, session: SessionId) -> Outcome<PlayersAgreeServerPacket> {
        let characters = vec![self.player(session)?.map_info(&self.content, &self.map)];
        Ok(PlayersAgreeServerPacket { nearby: NearbyInfo { characters, ..NearbyInfo::default() } })
    }

    /// Draws a player again, after a change that has no packet of its own, such as of gender.
    pub fn show_afresh(&mut self, session: SessionId) -> Outcome {
        let player = self.players.edit(session)?;
        player.appeared_ms = self.now_ms;
        let gone = AvatarRemoveServerPacket { player_id: player.id, warp_effect: None };
        self.show_others(session, &gone);
        let entrance = self.entrance(session)?;
        self.show_others(session, &entrance);
        // EndlessClient takes only its own tile from a refresh.
        self.send(session, &entrance);
        Ok(())
    }

    /// Returns what a player sees on the tiles that are `wanted`. A packet lists at most 252
    /// characters, so in a larger crowd the list has the player and the nearest others.
    pub fn in_view(
        &self,
        npcs: &impl NpcsInView,
        session: SessionId,
        wanted: impl Fn(Coords) -> bool,
    ) -> Outcome<NearbyInfo> {
        let eye = self.player(session)?.tile();
        let mut players: Vec<_> = self.players_seen(session, eye, &wanted).collect();
        players.sort_by_key(|(other, tile)| (*other != session, distance(eye, *tile)));
        let characters = players.iter().take(MAX_CHAR as usize).filter_map(|(other, _)| {
            Some(self.players.get(other)?.map_info(&self.content, &self.map))
        });
        let items = self.ground.tiles().seen_where(eye, &wanted).filter_map(|(uid, coords)| {
            let stack = self.ground.get(uid)?;
            Some(ItemMapInfo { uid, id: stack.item, coords, amount: stack.amount })
        });
        Ok(NearbyInfo {
            characters: characters.collect(),
            npcs: npcs.seen_where(eye, &wanted),
            items: items.collect(),
        })
    }

    /// Sends a player all that they see.
    pub fn refresh(&mut self, npcs: &impl NpcsInView, session: SessionId) -> Outcome {
        // EndlessClient closes its windows at this packet.
        self.cancel_trade(session);
        self.players.edit(session)?.appeared_ms = self.now_ms;
        let nearby = self.in_view(npcs, session, |_| true)?;
        self.send(session, &RefreshReplyServerPacket { nearby });
        Ok(())
    }
}

/// Returns the packet that puts a stack in a view.
pub fn appearance(uid: i32, stack: &GroundRecord) -> ItemAddServerPacket {
    ItemAddServerPacket {
        item_id: stack.item,
        item_index: uid,
        item_amount: stack.amount,
        coords: stack.tile,
    }
}

/// Returns the packet that shakes a screen. Clients know strengths up to 8.
pub fn quake(strength: i32) -> EffectUseServerPacket {
    let data = EffectUseServerPacketEffectDataQuake { quake_strength: strength.clamp(0, 8) };
    EffectUseServerPacket {
        effect: MapEffect::Quake,
        effect_data: Some(EffectUseServerPacketEffectData::Quake(data)),
    }
}
