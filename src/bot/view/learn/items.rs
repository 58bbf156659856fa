//! Learns what the bot carries and wears, and what lies on the ground or in a chest.

use eolib::protocol::Coords;
use eolib::protocol::net::server::{ItemReplyServerPacketItemTypeData as Used, *};
use eolib::protocol::r#pub::ItemSpecial;

use crate::bot::view::{Stack, View};
use crate::content::GOLD;
use crate::protocol::Raw;
use crate::protocol::geometry::pair;

impl View {
    pub(super) fn learn_of_items(&mut self, raw: &Raw) {
        if let Some(ItemAddServerPacket { item_id, item_index, item_amount, coords }) = raw.read() {
            self.add_stack(item_index, item_id, item_amount, coords);
        } else if let Some(ItemRemoveServerPacket { item_index }) = raw.read() {
            self.ground.remove(&item_index);
        } else if let Some(got) = raw.read::<ItemGetServerPacket>() {
            self.ground.remove(&got.taken_item_index);
            self.add_amount(got.taken_item.id, got.taken_item.amount);
            self.weight = got.weight;
        } else if let Some(drop) = raw.read::<ItemDropServerPacket>() {
            let item = drop.dropped_item;
            self.add_stack(drop.item_index, item.id, item.amount, drop.coords);
            self.set_amount(item.id, drop.remaining_amount);
            self.weight = drop.weight;
        } else if let Some(junk) = raw.read::<ItemJunkServerPacket>() {
            self.set_amount(junk.junked_item.id, junk.remaining_amount);
            self.weight.current = junk.weight.current;
        } else if let Some(ItemObtainServerPacket { item, current_weight }) = raw.read() {
            self.add_amount(item.id, item.amount);
            self.weight.current = current_weight;
        } else if let Some(ItemKickServerPacket { item, current_weight }) = raw.read() {
            self.set_amount(item.id, item.amount);
            self.weight.current = current_weight;
        } else if let Some(reply) = raw.read::<ItemReplyServerPacket>() {
            self.set_amount(reply.used_item.id, reply.used_item.amount);
            self.weight = reply.weight;
            self.learn_of_use(reply.item_type_data);
        }
    }

    fn learn_of_use(&mut self, used: Option<Used>) {
        match used {
            Some(Used::Heal(heal)) => (self.hp, self.tp) = (heal.hp, heal.tp),
            Some(Used::ExpReward(reward)) => {
                self.experience = reward.experience;
                if reward.level_up > 0 {
                    self.level_up(LevelUpStats {
                        level: reward.level_up,
                        stat_points: reward.stat_points,
                        skill_points: reward.skill_points,
                        max_hp: reward.max_hp,
                        max_tp: reward.max_tp,
                        max_sp: reward.max_sp,
                    });
                }
            }
            Some(Used::CureCurse(cure)) => {
                self.update_gear_stats(cure.stats);
                let is_cursed =
                    |id| self.pubs.item(id).is_some_and(|item| item.special == ItemSpecial::Cursed);
                self.worn = self.worn.map(|id| if is_cursed(id) { 0 } else { id });
            }
            _ => {}
        }
    }

    /// Applies a change of equipment. eoweb adjusts the item's count itself, and ignores a packet
    /// that does not match its paperdoll.
    pub(super) fn learn_of_equipment(&mut self, raw: &Raw) {
        if let Some(PaperdollAgreeServerPacket { item_id, sub_loc, stats, .. }) = raw.read() {
            let slots = self.slots_for(item_id);
            let slot = if sub_loc == 0 { slots.min() } else { slots.max() };
            if let Some(worn @ 0) = slot.and_then(|slot| self.worn.get_mut(slot)) {
                *worn = item_id;
                self.add_amount(item_id, -1);
                self.update_gear_stats(stats);
            }
        } else if let Some(PaperdollRemoveServerPacket { item_id, sub_loc, stats, .. }) = raw.read()
        {
            let mut slots = self.slots_for(item_id);
            let slot = match sub_loc {
                0 => slots.find(|slot| self.worn.get(*slot) == Some(&item_id)),
                _ => slots.next_back(),
            };
            if let Some(worn) = slot.and_then(|slot| self.worn.get_mut(slot))
                && *worn == item_id
            {
                *worn = 0;
                self.add_amount(item_id, 1);
                self.update_gear_stats(stats);
            }
        }
    }

    pub(super) fn learn_of_shops(&mut self, raw: &Raw) {
        if let Some(ShopBuyServerPacket { gold_amount, bought_item, weight }) = raw.read() {
            self.set_amount(GOLD, gold_amount);
            self.add_amount(bought_item.id, bought_item.amount);
            self.weight.current = weight.current;
        } else if let Some(ShopSellServerPacket { sold_item, gold_amount, weight }) = raw.read() {
            self.set_amount(GOLD, gold_amount);
            self.set_amount(sold_item.id, sold_item.amount);
            self.weight.current = weight.current;
        } else if let Some(craft) = raw.read::<ShopCreateServerPacket>() {
            for left in craft.ingredients.iter().filter(|left| left.id != 0) {
                self.set_amount(left.id, left.amount);
            }
            self.add_amount(craft.craft_item_id, 1);
            self.weight.current = craft.weight.current;
        } else if let Some(BankReplyServerPacket { gold_inventory, .. }) = raw.read() {
            self.set_amount(GOLD, gold_inventory);
        } else if let Some(LockerBuyServerPacket { gold_amount, .. }) = raw.read() {
            self.set_amount(GOLD, gold_amount);
        }
    }

    pub(super) fn learn_of_containers(&mut self, raw: &Raw) {
        if let Some(ChestOpenServerPacket { items, .. }) = raw.read() {
            self.chest = items;
        } else if let Some(ChestAgreeServerPacket { items }) = raw.read() {
            self.chest = items;
        } else if let Some(ChestGetServerPacket { taken_item, weight, items }) = raw.read() {
            self.add_amount(taken_item.id, taken_item.amount);
            (self.chest, self.weight.current) = (items, weight.current);
        } else if let Some(reply) = raw.read::<ChestReplyServerPacket>() {
            self.set_amount(reply.added_item_id, reply.remaining_amount);
            (self.chest, self.weight.current) = (reply.items, reply.weight.current);
        } else if let Some(LockerGetServerPacket { taken_item, weight, .. }) = raw.read() {
            self.add_amount(taken_item.id, taken_item.amount);
            self.weight.current = weight.current;
        } else if let Some(LockerReplyServerPacket { deposited_item, weight, .. }) = raw.read() {
            // eoweb subtracts this amount, though reoserv and EOSERV send what is left.
            self.add_amount(deposited_item.id, deposited_item.amount.saturating_neg());
            self.weight.current = weight.current;
        }
    }

    pub(super) fn set_amount(&mut self, item: i32, amount: i32) {
        self.inventory.insert(item, amount);
        self.inventory.retain(|_, amount| *amount > 0);
    }

    pub(super) fn add_amount(&mut self, item: i32, amount: i32) {
        self.set_amount(item, self.amount(item).saturating_add(amount));
    }

    pub(super) fn add_stack(&mut self, uid: i32, item: i32, amount: i32, tile: Coords) -> Stack {
        let name = self.item_name(item).into();
        let stack = Stack { uid, item, name, amount, tile: pair(tile) };
        self.ground.insert(uid, stack.clone());
        stack
    }
}
