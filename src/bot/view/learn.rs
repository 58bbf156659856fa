//! Updates a view from a packet.

use eolib::protocol::Coords;
use eolib::protocol::net::server::{WelcomeReplyServerPacketWelcomeCodeData as Welcome, *};

use super::{Npc, Player, Stack, View, coords};
use crate::packet::Raw;
use crate::packet::geometry::{at, pair, sees};

const KEPT_EVENTS: usize = 1000;

/// Player ids and NPC indexes that a packet named and the view does not know.
type Strangers = (Vec<i32>, Vec<i32>);

fn remember<T>(events: &mut Vec<T>, event: T) {
    if events.len() == KEPT_EVENTS {
        events.remove(0);
    }
    events.push(event);
}

impl View {
    pub(in crate::bot) fn learn(&mut self, raw: &Raw) -> Strangers {
        let mut strangers = Strangers::default();
        self.learn_of_movement(raw, &mut strangers);
        self.learn_of_itself(raw);
        self.learn_of_fights(raw, &mut strangers);
        self.learn_of_items(raw);
        strangers
    }

    fn learn_of_movement(&mut self, raw: &Raw, strangers: &mut Strangers) {
        if let Some(WalkReplyServerPacket { player_ids, npc_indexes, items }) = raw.read() {
            self.tile = self.stepping_to.take().unwrap_or(self.tile);
            self.extend(NearbyInfo { items, ..NearbyInfo::default() });
            self.forget_the_unseen();
            strangers.0.extend(player_ids.into_iter().filter(|id| !self.players.contains_key(id)));
            strangers
                .1
                .extend(npc_indexes.into_iter().filter(|index| !self.npcs.contains_key(index)));
        } else if let Some(WalkPlayerServerPacket { player_id, coords, .. }) = raw.read() {
            match self.players.get_mut(&player_id) {
                Some(player) => player.tile = pair(coords),
                None => strangers.0.push(player_id),
            }
            self.forget_the_unseen();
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

    fn learn_of_itself(&mut self, raw: &Raw) {
        match raw.read().and_then(|reply: WelcomeReplyServerPacket| reply.welcome_code_data) {
            Some(Welcome::SelectCharacter(data)) => {
                (self.name, self.experience) = (data.name, data.experience)
            }
            Some(Welcome::EnterGame(data)) => {
                self.inventory = data
                    .items
                    .iter()
                    .filter(|item| item.amount > 0)
                    .map(|item| (item.id, item.amount))
                    .collect();
                self.replace(data.nearby);
            }
            None => {}
        }
        if let Some(RecoverPlayerServerPacket { hp, .. }) = raw.read() {
            self.hp = hp;
        } else if let Some(RecoverTargetGroupServerPacket { max_hp, .. }) = raw.read() {
            self.max_hp = max_hp;
        } else if let Some(RecoverListServerPacket { stats, .. }) = raw.read() {
            self.max_hp = stats.max_hp;
        } else if raw.is::<SitReplyServerPacket>() || raw.is::<SitCloseServerPacket>() {
            self.is_sitting = raw.is::<SitReplyServerPacket>();
        }
        let said = raw.read().map(|TalkPlayerServerPacket { message, .. }| message);
        let announced = raw.read().map(|TalkServerServerPacket { message }| message);
        if let Some(line) =
            said.or(announced).or(raw.read().map(|MessageOpenServerPacket { message }| message))
        {
            remember(&mut self.heard, line);
        }
    }

    fn learn_of_fights(&mut self, raw: &Raw, strangers: &mut Strangers) {
        let just_slain = self.just_slain.take();
        if let Some(NpcPlayerServerPacket { positions, attacks, chats, .. }) = raw.read() {
            for step in positions {
                match self.npcs.get_mut(&step.npc_index) {
                    Some(npc) => npc.tile = pair(step.coords),
                    None => strangers.1.push(step.npc_index),
                }
            }
            for hit in attacks.iter().filter(|hit| hit.player_id == self.player_id) {
                self.hp = (self.hp - hit.damage).max(0);
                self.is_dead |= hit.killed == PlayerKilledState::Killed;
                self.deaths += u32::from(hit.killed == PlayerKilledState::Killed);
            }
            chats.into_iter().for_each(|chat| remember(&mut self.heard, chat.message));
            self.forget_the_unseen();
        } else if let Some(NpcSpecServerPacket { npc_killed_data, experience }) = raw.read() {
            self.learn_of_kill(&npc_killed_data, experience);
        } else if let Some(NpcAcceptServerPacket { npc_killed_data, experience, level_up }) =
            raw.read()
        {
            self.learn_of_kill(&npc_killed_data, experience);
            (self.level, self.max_hp) =
                level_up.map_or((self.level, self.max_hp), |stats| (stats.level, stats.max_hp));
        } else if let Some(RecoverReplyServerPacket { experience, level_up, .. }) = raw.read() {
            self.experience = experience;
            self.level = level_up.filter(|level| *level > 0).unwrap_or(self.level);
            // It follows the kill packet when the drop was someone else's.
            if let Some(npc) = just_slain {
                remember(&mut self.kills, npc);
            }
        }
    }

    fn learn_of_kill(&mut self, kill: &NpcKilledData, experience: Option<i32>) {
        let npc = self.npcs.remove(&kill.npc_index).map_or(0, |npc| npc.id);
        if let Some(experience) = experience {
            self.experience = experience;
            remember(&mut self.kills, npc);
        } else {
            self.just_slain = Some(npc);
        }
        if kill.drop_index != 0 {
            let stack =
                self.add_stack(kill.drop_index, kill.drop_id, kill.drop_amount, kill.drop_coords);
            if kill.killer_id == self.player_id {
                remember(&mut self.loot, stack);
            }
        }
    }

    fn learn_of_items(&mut self, raw: &Raw) {
        if let Some(ItemAddServerPacket { item_id, item_index, item_amount, coords }) = raw.read() {
            self.add_stack(item_index, item_id, item_amount, coords);
        } else if let Some(ItemRemoveServerPacket { item_index }) = raw.read() {
            self.ground.remove(&item_index);
        } else if let Some(ItemGetServerPacket { taken_item_index, taken_item, .. }) = raw.read() {
            self.ground.remove(&taken_item_index);
            let held = self.inventory.entry(taken_item.id).or_default();
            *held = held.saturating_add(taken_item.amount);
        } else if let Some(ItemDropServerPacket {
            dropped_item,
            remaining_amount,
            item_index,
            coords,
            ..
        }) = raw.read()
        {
            self.add_stack(item_index, dropped_item.id, dropped_item.amount, coords);
            self.set_amount(dropped_item.id, remaining_amount);
        } else if let Some(ItemJunkServerPacket { junked_item, remaining_amount, .. }) = raw.read()
        {
            self.set_amount(junked_item.id, remaining_amount);
        }
    }

    fn set_amount(&mut self, item: i32, amount: i32) {
        self.inventory.insert(item, amount);
        self.inventory.retain(|_, amount| *amount > 0);
    }

    fn add_stack(&mut self, uid: i32, item: i32, amount: i32, tile: Coords) -> Stack {
        let name = self.item_name(item).into();
        let stack = Stack { uid, item, name, amount, tile: pair(tile) };
        self.ground.insert(uid, stack.clone());
        stack
    }

    fn replace(&mut self, nearby: NearbyInfo) {
        (self.players, self.npcs, self.ground, self.stepping_to) = Default::default();
        if let Some(me) =
            nearby.characters.iter().find(|character| character.player_id == self.player_id)
        {
            (self.tile, self.direction) = (at(me.coords.x, me.coords.y), me.direction);
            (self.hp, self.max_hp, self.level) = (me.hp, me.max_hp, me.level);
            self.is_sitting = me.sit_state != SitState::Stand;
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

    fn forget_the_unseen(&mut self) {
        let eye = self.tile;
        self.players.retain(|_, player| sees(eye, coords(player.tile)));
        self.npcs.retain(|_, npc| sees(eye, coords(npc.tile)));
        self.ground.retain(|_, stack| sees(eye, coords(stack.tile)));
    }
}
