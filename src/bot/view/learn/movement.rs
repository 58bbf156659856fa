//! Who and what is where.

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
            strangers.0.extend(player_ids.into_iter().filter(|id| !self.players.contains_key(id)));
            strangers
                .1
                .extend(npc_indexes.into_iter().filter(|index| !self.npcs.contains_key(index)));
        } else if let Some(WalkPlayerServerPacket { player_id, coords, .. }) = raw.read() {
            match self.players.get_mut(&player_id) {
                Some(player) => player.tile = pair(coords),
                None => strangers.0.push(player_id),
            }
        } else if let Some(RefreshReplyServerPacket { nearby }) = raw.read() {
            self.replace(nearby);
        } else if let Some(WarpAgreeServerPacket { nearby, .. }) = raw.read() {
            self.is_dead = false;
            self.replace(nearby);
        } else if let Some(nearby) = raw
            .read()
            .map(|PlayersAgreeServerPacket { nearby }| nearby)
            .or(raw.read().map(|RangeReplyServerPacket { nearby }| nearby))
        {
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
        // All eight start alike, and those for standing up end before the direction.
        let Some(ChairPlayerServerPacket { player_id, coords, direction }) = raw.read_body() else {
            return;
        };
        self.notice(player_id, strangers);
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
        if let Some(me) =
            nearby.characters.iter().find(|character| character.player_id == self.player_id)
        {
            (self.tile, self.direction) = (at(me.coords.x, me.coords.y), me.direction);
            self.seat = me.sit_state;
        }
        self.extend(nearby);
    }

    fn extend(&mut self, nearby: NearbyInfo) {
        for other in
            nearby.characters.into_iter().filter(|character| character.player_id != self.player_id)
        {
            self.players.insert(
                other.player_id,
                Player {
                    id: other.player_id,
                    name: other.name,
                    tile: (other.coords.x, other.coords.y),
                },
            );
        }
        for NpcMapInfo { index, id, coords, .. } in nearby.npcs {
            let name = self.npc_name(id).into();
            self.npcs.insert(index, Npc { index, id, name, tile: pair(coords) });
        }
        for ItemMapInfo { uid, id, coords, amount } in nearby.items {
            self.add_stack(uid, id, amount, coords);
        }
    }

    /// Forgets what is out of view after a packet that moves somebody, as eoweb soon would.
    pub(in crate::bot) fn forget_after(&mut self, raw: &Raw) {
        if !moves_somebody(raw) {
            return;
        }
        let eye = self.tile;
        self.players.retain(|_, player| sees(eye, coords(player.tile)));
        self.npcs.retain(|_, npc| sees(eye, coords(npc.tile)));
        self.ground.retain(|_, stack| sees(eye, coords(stack.tile)));
    }
}
