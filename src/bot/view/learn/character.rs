//! Learns the bot's own stats, points and spells.

use eolib::protocol::net::server::{WelcomeReplyServerPacketWelcomeCodeData as Welcome, *};

use super::nonzero;
use crate::bot::view::{View, slots};
use crate::content::GOLD;
use crate::protocol::Raw;

impl View {
    pub(super) fn learn_of_welcome(&mut self, raw: &Raw) {
        match raw.read().and_then(|reply: WelcomeReplyServerPacket| reply.welcome_code_data) {
            Some(Welcome::SelectCharacter(data)) => {
                (self.name, self.level, self.experience) = (data.name, data.level, data.experience);
                let stats = data.stats;
                (self.hp, self.max_hp) = (stats.hp, stats.max_hp);
                (self.tp, self.max_tp) = (stats.tp, stats.max_tp);
                (self.stat_points, self.skill_points) = (stats.stat_points, stats.skill_points);
                let CharacterBaseStatsWelcome { str, wis, intl, agi, con, cha } = stats.base;
                self.stats = CharacterBaseStats { str, intl, wis, agi, con, cha };
                self.secondary_stats = stats.secondary;
                self.worn = slots!(data.equipment);
                self.guild = data.guild_tag;
            }
            Some(Welcome::EnterGame(data)) => {
                let items = data.items.iter().filter(|item| item.amount > 0);
                self.inventory = items.map(|item| (item.id, item.amount)).collect();
                self.spells = data.spells.iter().map(|spell| (spell.id, spell.level)).collect();
                self.weight = data.weight;
                self.replace(data.nearby);
            }
            None => {}
        }
    }

    pub(super) fn learn_of_stats(&mut self, raw: &Raw) {
        if let Some(RecoverPlayerServerPacket { hp, tp }) = raw.read() {
            (self.hp, self.tp) = (hp, tp);
        } else if let Some(update) = raw.read::<RecoverTargetGroupServerPacket>() {
            (self.max_hp, self.max_tp) = (update.max_hp, update.max_tp);
            (self.stat_points, self.skill_points) = (update.stat_points, update.skill_points);
        } else if let Some(RecoverListServerPacket { stats, .. }) = raw.read() {
            self.update_stats(stats);
            self.cap_hp_and_tp();
        } else if let Some(reply) = raw.read::<RecoverReplyServerPacket>() {
            self.experience = reply.experience;
            if let Some(level) = nonzero(reply.level_up) {
                self.level = level;
                self.stat_points = reply.stat_points.unwrap_or(0);
                self.skill_points = reply.skill_points.unwrap_or(0);
            }
        } else if let Some(StatSkillPlayerServerPacket { stat_points, stats }) = raw.read() {
            self.stat_points = stat_points;
            self.update_stats(stats);
        } else if let Some(StatSkillJunkServerPacket { stats }) = raw.read() {
            self.spells.clear();
            (self.hp, self.max_hp) = (stats.hp, stats.max_hp);
            (self.tp, self.max_tp) = (stats.tp, stats.max_tp);
            (self.stat_points, self.skill_points) = (stats.stat_points, stats.skill_points);
            (self.stats, self.secondary_stats) = (stats.base, stats.secondary);
        }
    }

    pub(super) fn learn_of_spells(&mut self, raw: &Raw) {
        if let Some(StatSkillTakeServerPacket { spell_id, gold_amount }) = raw.read() {
            self.set_amount(GOLD, gold_amount);
            self.spells.entry(spell_id).or_insert(0);
        } else if let Some(StatSkillRemoveServerPacket { spell_id }) = raw.read() {
            self.spells.remove(&spell_id);
        } else if let Some(StatSkillAcceptServerPacket { skill_points, spell }) = raw.read() {
            self.skill_points = skill_points;
            self.spells.entry(spell.id).and_modify(|level| *level = spell.level);
        }
    }

    pub(super) fn level_up(&mut self, stats: LevelUpStats) {
        (self.level, self.max_hp, self.max_tp) = (stats.level, stats.max_hp, stats.max_tp);
        (self.stat_points, self.skill_points) = (stats.stat_points, stats.skill_points);
    }

    pub(super) fn update_gear_stats(&mut self, stats: CharacterStatsEquipmentChange) {
        (self.stats, self.secondary_stats) = (stats.base_stats, stats.secondary_stats);
        (self.max_hp, self.max_tp) = (stats.max_hp, stats.max_tp);
        self.cap_hp_and_tp();
    }

    fn update_stats(&mut self, stats: CharacterStatsUpdate) {
        (self.stats, self.secondary_stats) = (stats.base_stats, stats.secondary_stats);
        (self.max_hp, self.max_tp) = (stats.max_hp, stats.max_tp);
        self.weight.max = stats.max_weight;
    }

    fn cap_hp_and_tp(&mut self) {
        (self.hp, self.tp) = (self.hp.min(self.max_hp), self.tp.min(self.max_tp));
    }
}
