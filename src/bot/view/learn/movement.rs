//! Learns where players, NPCs and stacks are.

use eolib::protocol::net::server::*;

use super::Strangers;
use crate::bot::view::{Npc, Player, View, coords};
use crate::protocol::Raw;
use crate::protocol::geometry::{at, pair, sees};

pub(in crate::bot) fn moves_somebody(raw: &Raw) -> bool {
    raw.is::<WalkReplyServerPacket>()
        || raw.is::<WalkPlayerServerPacket>()
        || raw.is::<NpcPlayerServerPacket>()
}

impl View {
    pub(super) fn learn_of_movement(&mut self, raw: &Raw, strangers: &mut Strangers) {
        if let Some(WalkReplyServerPacket { player_ids, npc_indexes, items }) = raw.read() {
            self.tile = self.stepping_to.take().unwrap_or(self.tile);
            self.extend(NearbyInfo { items, ..NearbyInfo::default() });
            let players = player_ids.into_iter().filter(|id| !self.players.contains_key(id));
            let npcs = npc_indexes.into_iter().filter(|index| !self.npcs.contains_key(index));
            strangers.player_ids.extend(players);
            strangers.npc_indexes.extend(npcs);
        } else if let Some(WalkPlayerServerPacket { player_id, coords, .. }) = raw.read() {
            match self.players.get_mut(&player_id) {
                Some(player) => player.tile = pair(coords),
                None => strangers.player_ids.push(player_id),
            }
        } else if let Some(RefreshReplyServerPacket { nearby }) = raw.read() {
            self.replace(nearby);
        } else if let Some(WarpAgreeServerPacket { nearby, .. }) = raw.read() {
            self.is_dead = false;
            self.replace(nearby);
        } else if let Some(PlayersAgreeServerPacket { nearby }) = raw.read() {
            self.extend(nearby);
        } else if let Some(RangeReplyServerPacket { nearby }) = raw.read() {
            self.extend(nearby);
        } else if let Some(NpcAgreeServerPacket { npcs }) = raw.read() {
            self.extend(NearbyInfo { npcs, ..NearbyInfo::default() });
        } else if let Some(AvatarRemoveServerPacket { player_id, .. }) = raw.read() {
            self.players.remove(&player_id);
        }
    }

    pub(super) fn learn_of_seats(&mut self, raw: &Raw, strangers: &mut Strangers) {
        let seat = if raw.is::<SitReplyServerPacket>() || raw.is::<SitPlayerServerPacket>() {
            SitState::Floor
        } else if raw.is::<ChairReplyServerPacket>() || raw.is::<ChairPlayerServerPacket>() {
            SitState::Chair
        } else if raw.is::<SitCloseServerPacket>()
            || raw.is::<SitRemoveServerPacket>()
            || raw.is::<ChairCloseServerPacket>()
            || raw.is::<ChairRemoveServerPacket>()
        {
            SitState::Stand
        } else {
            return;
        };
        // All eight packets start with the same fields. The packets for standing up end before the
        // direction.
        let Some(ChairPlayerServerPacket { player_id, coords, direction }) = raw.read_body() else {
            return;
        };
        self.ask_about(player_id, strangers);
        if player_id == self.player_id {
            (self.seat, self.tile) = (seat, coords);
            if self.is_sitting() {
                self.direction = direction;
            }
        } else if let Some(player) = self.players.get_mut(&player_id) {
            player.tile = pair(coords);
        }
    }

    pub(super) fn replace(&mut self, nearby: NearbyInfo) {
        (self.players, self.npcs, self.ground, self.stepping_to) = Default::default();
        if let Some(me) = nearby.characters.iter().find(|it| it.player_id == self.player_id) {
            (self.tile, self.direction) = (at(me.coords.x, me.coords.y), me.direction);
            self.seat = me.sit_state;
        }
        self.extend(nearby);
    }

    fn extend(&mut self, nearby: NearbyInfo) {
        for CharacterMapInfo { player_id: id, name, coords, .. } in nearby.characters {
            if id != self.player_id {
                self.players.insert(id, Player { id, name, tile: (coords.x, coords.y) });
            }
        }
        for NpcMapInfo { index, id, coords, .. } in nearby.npcs {
            let name = self.npc_name(id).into();
            self.npcs.insert(index, Npc { index, id, name, tile: pair(coords) });
        }
        for ItemMapInfo { uid, id, coords, amount } in nearby.items {
            self.add_stack(uid, id, amount, coords);
        }
    }

    /// Forgets what is out of view, as eoweb does soon after a packet that moves somebody.
    pub(in crate::bot) fn forget_the_unseen(&mut self) {
        let own_tile = self.tile;
        self.players.retain(|_, player| sees(own_tile, coords(player.tile)));
        self.npcs.retain(|_, npc| sees(own_tile, coords(npc.tile)));
        self.ground.retain(|_, stack| sees(own_tile, coords(stack.tile)));
    }
}
