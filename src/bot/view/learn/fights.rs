//! Learns of blows, spells, kills and deaths.

use eolib::protocol::net::server::{EffectSpecServerPacketMapDamageTypeData as MapDamage, *};

use super::{Strangers, nonzero, remember};
use crate::bot::view::View;
use crate::protocol::Raw;
use crate::protocol::geometry::{OUT_OF_VIEW, pair};

impl View {
    pub(super) fn learn_of_npc_fights(&mut self, raw: &Raw, strangers: &mut Strangers) {
        let just_killed = self.just_killed.take();
        if let Some(NpcPlayerServerPacket { positions, attacks, chats, .. }) = raw.read() {
            for step in positions {
                match self.npcs.get_mut(&step.npc_index) {
                    Some(npc) => npc.tile = pair(step.coords),
                    None if step.coords == OUT_OF_VIEW => {}
                    None => strangers.npc_indexes.push(step.npc_index),
                }
            }
            for hit in attacks {
                self.wound(hit.player_id, hit.damage, hit.killed == PlayerKilledState::Killed);
            }
            chats.into_iter().for_each(|chat| remember(&mut self.heard, chat.message));
        } else if let Some(kill) = raw.read::<NpcSpecServerPacket>() {
            self.learn_of_kill(&kill.npc_killed_data, kill.experience, None);
        } else if let Some(NpcJunkServerPacket { npc_id }) = raw.read() {
            self.npcs.retain(|_, npc| npc.id != npc_id);
        } else if let Some(NpcDialogServerPacket { message, .. }) = raw.read() {
            remember(&mut self.heard, message);
        } else if let Some(kill) = raw.read::<NpcAcceptServerPacket>() {
            self.learn_of_kill(&kill.npc_killed_data, kill.experience, kill.level_up);
        } else if let Some(hit) = raw.read::<CastReplyServerPacket>() {
            self.learn_of_cast(hit.npc_index, hit.caster_tp, strangers);
        } else if let Some(kill) = raw.read::<CastSpecServerPacket>() {
            if self.learn_of_cast(kill.npc_killed_data.npc_index, kill.caster_tp, strangers) {
                self.learn_of_kill(&kill.npc_killed_data, kill.experience, None);
            }
        } else if let Some(kill) = raw.read::<CastAcceptServerPacket>() {
            if self.learn_of_cast(kill.npc_killed_data.npc_index, kill.caster_tp, strangers) {
                self.learn_of_kill(&kill.npc_killed_data, kill.experience, kill.level_up);
            }
        } else if let Some((npc, is_named)) = just_killed {
            // The killer's experience follows the kill packet when the drop was someone else's,
            // or when a party shares it.
            let is_shared = is_named && raw.is::<PartyTargetGroupServerPacket>();
            if is_shared || raw.is::<RecoverReplyServerPacket>() {
                self.count_kill(npc);
            }
        }
    }

    /// Applies damage. eoweb has no handler for the HP drain's `Effect_TargetOther`.
    pub(super) fn learn_of_wounds(&mut self, raw: &Raw, strangers: &mut Strangers) {
        if let Some(hit) = raw.read::<AvatarReplyServerPacket>() {
            self.ask_about(hit.victim_id, strangers);
            self.wound(hit.victim_id, hit.damage, hit.dead);
        } else if let Some(hit) = raw.read::<AvatarAdminServerPacket>() {
            self.ask_about(hit.victim_id, strangers);
            let damage = if hit.caster_id == self.player_id { 0 } else { hit.damage };
            self.wound(hit.victim_id, damage, hit.victim_died);
        } else if let Some(EffectAdminServerPacket { player_id, died, .. }) = raw.read() {
            self.wound(player_id, 0, died);
        } else if let Some(damage) = raw.read::<EffectSpecServerPacket>() {
            match damage.map_damage_type_data {
                Some(MapDamage::TpDrain(drain)) => self.tp = drain.tp,
                Some(MapDamage::Spikes(spikes)) => {
                    self.hp = spikes.hp;
                    self.wound(self.player_id, 0, spikes.hp == 0);
                }
                None => {}
            }
        }
    }

    /// Applies healing. eoweb treats an optional HP or TP as the player's own, whoever the packet
    /// is about.
    pub(super) fn learn_of_heals(&mut self, raw: &Raw, strangers: &mut Strangers) {
        if let Some(SpellTargetSelfServerPacket { player_id, hp, tp, .. }) = raw.read() {
            (self.hp, self.tp) = (nonzero(hp).unwrap_or(self.hp), nonzero(tp).unwrap_or(self.tp));
            self.ask_about(player_id, strangers);
        } else if let Some(heal) = raw.read::<SpellTargetOtherServerPacket>() {
            self.hp = nonzero(heal.hp).unwrap_or(self.hp);
            self.ask_about(heal.caster_id, strangers);
            self.ask_about(heal.victim_id, strangers);
        } else if let Some(heal) = raw.read::<SpellTargetGroupServerPacket>() {
            if heal.caster_id == self.player_id {
                self.tp = heal.caster_tp;
            }
            let own = heal.players.iter().rfind(|healed| healed.player_id == self.player_id);
            self.hp = own.map_or(self.hp, |healed| healed.hp);
        } else if let Some(SpellRequestServerPacket { player_id, .. }) = raw.read() {
            self.ask_about(player_id, strangers);
        } else if let Some(RecoverAgreeServerPacket { player_id, .. }) = raw.read() {
            self.ask_about(player_id, strangers);
        }
    }

    fn count_kill(&mut self, npc: i32) {
        remember(&mut self.kills, npc);
        *self.kill_counts.entry(npc).or_default() += 1;
    }

    fn wound(&mut self, player_id: i32, damage: i32, is_fatal: bool) {
        if player_id == self.player_id {
            self.hp = self.hp.saturating_sub(damage).max(0);
            // A death on spikes can be reported in two packets, so count it once.
            self.deaths += u32::from(is_fatal && !self.is_dead);
            self.is_dead |= is_fatal;
            self.died_on = is_fatal.then(|| self.map()).or(self.died_on);
        } else if is_fatal {
            self.players.remove(&player_id);
        }
    }

    /// Applies a cast's TP. Returns false for an unknown NPC, since eoweb then drops the whole
    /// packet.
    fn learn_of_cast(&mut self, index: i32, tp: Option<i32>, strangers: &mut Strangers) -> bool {
        let is_known = self.npcs.contains_key(&index);
        if is_known {
            self.tp = nonzero(tp).unwrap_or(self.tp);
        } else {
            strangers.npc_indexes.push(index);
        }
        is_known
    }

    fn learn_of_kill(
        &mut self,
        kill: &NpcKilledData,
        experience: Option<i32>,
        level_up: Option<LevelUpStats>,
    ) {
        let npc = self.npcs.remove(&kill.npc_index).map_or(0, |npc| npc.id);
        let is_named = kill.killer_id == self.player_id;
        if experience.is_some() {
            self.experience = nonzero(experience).unwrap_or(self.experience);
            self.count_kill(npc);
        } else {
            self.just_killed = Some((npc, is_named));
        }
        if let Some(stats) = level_up {
            self.level_up(stats);
        }
        if kill.drop_index != 0 {
            let stack =
                self.add_stack(kill.drop_index, kill.drop_id, kill.drop_amount, kill.drop_coords);
            if is_named {
                remember(&mut self.loot, stack);
            }
        }
    }
}
