//! Potions, scrolls, dyes and the other items that are used up.

#[cfg(test)]
mod tests;

use eolib::protocol::net::server::{ItemReplyServerPacketItemTypeData as Data, *};
use eolib::protocol::r#pub::{EifRecord, ItemType};

use super::ledger::{Sink, Source};
use super::quests::QuestEvent;
use super::{MapSim, SessionId};
use crate::content::{GOLD, Spot, notice};
use crate::protocol::geometry::at;
use crate::protocol::{MAX_CHAR, MAX_SHORT, Raw};
use crate::records::Looks;

impl MapSim {
    pub(super) fn use_item(&mut self, session: SessionId, item_id: i32) -> Option<()> {
        let content = self.content.clone();
        let record = content.items.get(&item_id)?;
        if self.holdings(session)?.amount(item_id) == 0 {
            return self.send(session, &ItemAgreeServerPacket { item_id });
        }
        match record.r#type {
            ItemType::Heal => self.drink(session, item_id, record),
            ItemType::Teleport => self.read_scroll(session, item_id, record),
            ItemType::ExpReward => self.claim_experience(session, item_id, record.spec1),
            ItemType::HairDye => self.dye_hair(session, item_id, record.spec1.min(MAX_CHAR)),
            ItemType::EffectPotion => self.sparkle(session, item_id, record.spec1.min(MAX_SHORT)),
            ItemType::CureCurse => self.cure(session, item_id),
            ItemType::Alcohol => {
                self.use_up(session, item_id)?;
                self.send(session, &self.used(session, item_id, ItemType::Alcohol, None)?)
            }
            _ => self.refuse(session, notice::not_usable()),
        }
    }

    fn use_up(&mut self, session: SessionId, item: i32) -> Option<()> {
        let moved = self.transfer(item, 1, Source::Inventory(session), Sink::Gone);
        self.or_explain(session, moved)?;
        self.credit_feat(session, QuestEvent::UsedItem(item));
        Some(())
    }

    fn used(
        &self,
        session: SessionId,
        item: i32,
        item_type: ItemType,
        item_type_data: Option<Data>,
    ) -> Option<ItemReplyServerPacket> {
        let (used_item, weight) = self.left_with(session, item)?;
        Some(ItemReplyServerPacket { item_type, used_item, weight, item_type_data })
    }

    /// Sets a client's count of an item, and its weight, with no notice on its screen.
    pub(super) fn correct_count(&mut self, session: SessionId, item: i32) -> Option<()> {
        // Of an item that the client's files lack, only the weight can be told.
        let item = if self.lacks_item(session, item) { GOLD } else { item };
        let (left, weight) = self.left_with(session, item)?;
        // EndlessClient disconnects if gold is not in its list, and only this packet lists none.
        if item == GOLD && left.amount == 0 {
            return self.send(
                session,
                &ItemKickServerPacket { item: left, current_weight: weight.current },
            );
        }
        self.send(session, &self.used(session, item, ItemType::General, None)?)
    }

    fn drink(&mut self, session: SessionId, item: i32, record: &EifRecord) -> Option<()> {
        let character = self.character(session)?;
        let hp_gain = record.hp.min(character.stats.max_hp - character.standing.hp);
        let tp_gain = record.tp.min(character.stats.max_tp - character.standing.tp);
        if hp_gain == 0 && tp_gain == 0 {
            return self.refuse(session, notice::no_need());
        }
        self.use_up(session, item)?;
        let player = self.players.get_mut(&session)?;
        let standing = &mut player.character.standing;
        (standing.hp, standing.tp) = (standing.hp + hp_gain, standing.tp + tp_gain);
        let data =
            ItemReplyServerPacketItemTypeDataHeal { hp_gain, hp: standing.hp, tp: standing.tp };
        // With the potion, so that a crash cannot take its effect and not give it back.
        player.save_standing(self.now_ms, &mut self.effects);
        let seen = RecoverAgreeServerPacket {
            player_id: player.id,
            heal_hp: hp_gain,
            hp_percentage: player.character.hp_percentage(),
        };
        self.send(session, &self.used(session, item, ItemType::Heal, Some(Data::Heal(data)))?);
        (hp_gain > 0).then(|| self.show_others(session, &seen))?
    }

    fn read_scroll(&mut self, session: SessionId, item: i32, record: &EifRecord) -> Option<()> {
        let to = match record.spec1 {
            0 => self.character(session)?.home(&self.content),
            map => Spot { map, tile: at(record.spec2, record.spec3) },
        };
        if self.map.fixtures.forbids_scrolls || self.is_the_jail() {
            return self.refuse(session, notice::no_scrolls_here());
        }
        if !self.content.maps.get(&to.map).is_some_and(|map| map.contains(to.tile)) {
            return self.refuse(session, notice::scroll_leads_nowhere());
        }
        self.use_up(session, item)?;
        self.send(session, &self.used(session, item, ItemType::Teleport, None)?);
        self.send_to(session, to, WarpEffect::Scroll)
    }

    fn claim_experience(&mut self, session: SessionId, item: i32, gain: i32) -> Option<()> {
        self.use_up(session, item)?;
        let levelled = self.award_experience(session, gain)?;
        let (experience, LevelUpStats { level, stat_points, skill_points, max_hp, max_tp, max_sp }) =
            self.character(session)?.earnings();
        let data = ItemReplyServerPacketItemTypeDataExpReward {
            experience,
            level_up: if levelled { level } else { 0 },
            stat_points,
            skill_points,
            max_hp,
            max_tp,
            max_sp,
        };
        self.send(
            session,
            &self.used(session, item, ItemType::ExpReward, Some(Data::ExpReward(data)))?,
        );
        levelled.then(|| self.show_new_level(session))?
    }

    fn dye_hair(&mut self, session: SessionId, item: i32, hair_color: i32) -> Option<()> {
        self.use_up(session, item)?;
        self.set_looks(session, Looks { hair_color, ..self.character(session)?.looks });
        let change = AvatarChange {
            player_id: self.players.get(&session)?.id,
            change_type: AvatarChangeType::HairColor,
            sound: false,
            change_type_data: Some(AvatarChangeChangeTypeData::HairColor(
                AvatarChangeChangeTypeDataHairColor { hair_color },
            )),
        };
        let data = Data::HairDye(ItemReplyServerPacketItemTypeDataHairDye { hair_color });
        self.send(session, &self.used(session, item, ItemType::HairDye, Some(data))?);
        self.show_others(session, &AvatarAgreeServerPacket { change })
    }

    fn sparkle(&mut self, session: SessionId, item: i32, effect_id: i32) -> Option<()> {
        self.use_up(session, item)?;
        let data = Data::EffectPotion(ItemReplyServerPacketItemTypeDataEffectPotion { effect_id });
        self.send(session, &self.used(session, item, ItemType::EffectPotion, Some(data))?);
        let effects = vec![PlayerEffect { player_id: self.players.get(&session)?.id, effect_id }];
        self.show_others(session, &EffectPlayerServerPacket { effects })
    }

    fn cure(&mut self, session: SessionId, item: i32) -> Option<()> {
        let lifted = self.lift_curses(session, item);
        self.or_explain(session, lifted)?;
        self.credit_feat(session, QuestEvent::UsedItem(item));
        let reply = self.used(session, item, ItemType::CureCurse, None)?;
        self.redress(session, true, |_, stats| {
            let data = Data::CureCurse(ItemReplyServerPacketItemTypeDataCureCurse { stats });
            Raw::of(&ItemReplyServerPacket { item_type_data: Some(data), ..reply })
        })
    }
}
