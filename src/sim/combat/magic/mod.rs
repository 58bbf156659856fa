//! Chanting and casting spells.

#[cfg(test)]
mod tests;

use eolib::protocol::net::client::*;
use eolib::protocol::net::server::*;
use eolib::protocol::net::{PacketAction as A, PacketFamily as F};
use eolib::protocol::r#pub::{EsfRecord, SkillTargetRestrict, SkillTargetType, SkillType};
use serde::{Deserialize, Serialize};

use super::combat::Force;
use super::quests::QuestEvent;
use super::replay::StoryEvent;
use super::{MapSim, SessionId};
use crate::content::notice;
use crate::protocol::TIMESTAMPS_PER_DAY;
use crate::protocol::geometry::{sees, towards};
use crate::protocol::{Malformed, Raw};

/// How much sooner than its client's clock says a cast may arrive, since the network bunches packets.
const JITTER_MS: i64 = 250;

/// A chant that is not cast within this long of its end is lost.
const LINGER_MS: i64 = 5000;

#[derive(Debug, Clone, Copy, Serialize, Deserialize)]
pub(super) struct Chant {
    spell: i32,
    timestamp: i32,
    began_ms: i64,
}

impl Chant {
    /// By the client's clock and by the server's.
    fn is_done(&self, spell: &EsfRecord, timestamp: i32, now_ms: i64) -> bool {
        let least_ms = (470 * i64::from(spell.cast_time) - 120).max(0);
        let claimed_ms =
            10 * i64::from((timestamp - self.timestamp).rem_euclid(TIMESTAMPS_PER_DAY));
        let window = least_ms - JITTER_MS..=least_ms + LINGER_MS;
        claimed_ms >= least_ms && window.contains(&(now_ms - self.began_ms))
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) enum Target {
    Caster,
    Party,
    Player { id: i32 },
    Npc { index: i32 },
}

/// What a cast will do, once all has been checked.
#[derive(Clone, Copy)]
enum Working {
    HealCaster,
    HealParty,
    Heal(SessionId),
    HurtPlayer(SessionId),
    HurtNpc(i32),
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) enum Request {
    Chant { spell: i32, timestamp: i32 },
    Cast { spell: i32, target: Target, timestamp: i32 },
}

impl Request {
    pub(super) fn parse(raw: &Raw) -> Result<Option<Self>, Malformed> {
        Ok(Some(match (raw.family, raw.action) {
            (F::Spell, A::Request) => {
                let SpellRequestClientPacket { spell_id, timestamp } = raw.parse(5)?;
                Self::Chant { spell: spell_id, timestamp }
            }
            (F::Spell, A::TargetSelf) => {
                let SpellTargetSelfClientPacket { spell_id, timestamp, .. } = raw.parse(6)?;
                Self::Cast { spell: spell_id, target: Target::Caster, timestamp }
            }
            (F::Spell, A::TargetGroup) => {
                let SpellTargetGroupClientPacket { spell_id, timestamp } = raw.parse(5)?;
                Self::Cast { spell: spell_id, target: Target::Party, timestamp }
            }
            (F::Spell, A::TargetOther) => {
                let SpellTargetOtherClientPacket {
                    target_type,
                    spell_id,
                    victim_id,
                    timestamp,
                    ..
                } = raw.parse(11)?;
                let target = match target_type {
                    SpellTargetType::Player => Target::Player { id: victim_id },
                    SpellTargetType::Npc => Target::Npc { index: victim_id },
                    SpellTargetType::Unrecognized(_) => {
                        return Err(raw.malformed("has no such kind of target"));
                    }
                };
                Self::Cast { spell: spell_id, target, timestamp }
            }
            _ => return Ok(None),
        }))
    }
}

impl MapSim {
    pub(super) fn handle_magic(&mut self, session: SessionId, request: Request) -> Option<()> {
        let (Request::Chant { spell: spell_id, .. } | Request::Cast { spell: spell_id, .. }) =
            request;
        let (content, is_known) = (self.content.clone(), self.character(session)?.knows(spell_id));
        let Some(spell) = content.spells.get(&spell_id).filter(|_| is_known) else {
            return self.refuse(session, notice::spell_not_known());
        };
        match request {
            Request::Chant { timestamp, .. } => self.chant(session, spell_id, timestamp),
            Request::Cast { target, timestamp, .. } => {
                self.cast(session, spell_id, spell, target, timestamp)
            }
        }
    }

    fn chant(&mut self, session: SessionId, spell_id: i32, timestamp: i32) -> Option<()> {
        let player = self.players.get_mut(&session)?;
        player.chant = Some(Chant { spell: spell_id, timestamp, began_ms: self.now_ms });
        let chant = Raw::of(&SpellRequestServerPacket { player_id: player.id, spell_id });
        self.show_deed(session, session, |viewer| {
            chant.clone().filter(|_| viewer.can_draw_spell && viewer.session != session)
        })
    }

    fn cast(
        &mut self,
        session: SessionId,
        spell_id: i32,
        spell: &EsfRecord,
        target: Target,
        timestamp: i32,
    ) -> Option<()> {
        let player = self.players.get_mut(&session)?;
        let chant = player.chant.take().filter(|chant| chant.spell == spell_id);
        if !chant.is_some_and(|chant| chant.is_done(spell, timestamp, self.now_ms))
            || !player.pace.allows_cast(self.now_ms)
        {
            return self.refuse(session, notice::chant_not_finished());
        }
        if player.character.standing.tp < spell.tp_cost {
            return self.refuse(session, notice::short_of_tp());
        }
        let Some(working) = self.working(session, spell, target) else {
            return self.refuse(session, notice::wrong_spell_target());
        };
        let force = Force { spell: Some(spell_id), damage: [spell.min_damage, spell.max_damage] };
        let aim = match working {
            Working::HurtNpc(index) => self
                .may_hurt_npc(session, index, force)
                .and(self.npcs.get(index).map(|npc| npc.tile))?,
            Working::HurtPlayer(other) => {
                self.or_explain(session, self.can_save()).and(self.players.get(&other))?.tile()
            }
            Working::Heal(other) => self.players.get(&other)?.tile(),
            Working::HealCaster | Working::HealParty => self.players.get(&session)?.tile(),
        };
        let standing = &mut self.players.get_mut(&session)?.character.standing;
        standing.tp -= spell.tp_cost;
        if aim != standing.spot.tile && !standing.sitting {
            standing.direction = towards(standing.spot.tile, aim);
        }
        self.note(StoryEvent::Cast { player: session, spell: spell_id });
        self.credit_feat(session, QuestEvent::UsedSpell(spell_id));
        match working {
            Working::HealCaster => self.heal_caster(session, spell_id, spell.hp_heal),
            Working::HealParty => self.heal_party(session, spell_id, spell.hp_heal),
            Working::Heal(other) => self.heal_other(session, other, spell_id, spell.hp_heal),
            Working::HurtPlayer(other) => self.hit_player(session, other, force),
            Working::HurtNpc(index) => self.hit_npc(session, index, force),
        };
        // Some of those packets have no TP, and eoweb ignores a 0 in the others.
        self.send(session, &self.players.get(&session)?.vitals())
    }

    fn working(&self, session: SessionId, spell: &EsfRecord, target: Target) -> Option<Working> {
        use {SkillTargetRestrict as Only, SkillTargetType as On};
        let eye = self.players.get(&session)?.tile();
        match (spell.r#type, spell.target_type, target) {
            (SkillType::Heal, On::SELF | On::Normal, Target::Caster) => Some(Working::HealCaster),
            (SkillType::Heal, On::Group, Target::Party) => Some(Working::HealParty),
            (SkillType::Heal, On::Normal, Target::Player { id }) => {
                let is_own = self.players.get(&session)?.id == id;
                is_own.then_some(session).or(self.player_in_view(session, id)).map(Working::Heal)
            }
            (SkillType::Attack, On::Normal, Target::Player { id })
                if spell.target_restrict == Only::Opponent =>
            {
                self.player_in_view(session, id)
                    .filter(|other| self.are_foes(session, *other))
                    .map(Working::HurtPlayer)
            }
            (SkillType::Attack, On::Normal, Target::Npc { index })
                if spell.target_restrict != Only::Friendly =>
            {
                (self.can_aim_at(session, index) && sees(eye, self.npcs.get(index)?.tile))
                    .then_some(Working::HurtNpc(index))
            }
            _ => None,
        }
    }

    /// Gives what the player gained, and how they are now.
    fn mend(&mut self, session: SessionId, most: i32) -> Option<(i32, GroupHealTargetPlayer)> {
        let player = self.players.get_mut(&session)?;
        let gain = most.min(player.character.stats.max_hp - player.character.standing.hp);
        player.character.standing.hp += gain;
        let (player_id, hp_percentage, hp) =
            (player.id, player.character.hp_percentage(), player.character.standing.hp);
        Some((gain, GroupHealTargetPlayer { player_id, hp_percentage, hp }))
    }

    fn heal_caster(&mut self, session: SessionId, spell_id: i32, most: i32) -> Option<()> {
        let (spell_heal_hp, GroupHealTargetPlayer { player_id, hp_percentage, hp }) =
            self.mend(session, most)?;
        let tp = self.character(session)?.standing.tp;
        self.show_deed(session, session, |viewer| {
            let [hp, tp] = [hp, tp].map(|own| (viewer.session == session).then_some(own));
            let heal = SpellTargetSelfServerPacket {
                player_id,
                spell_id,
                spell_heal_hp,
                hp_percentage,
                hp,
                tp,
            };
            Raw::of(&heal).filter(|_| viewer.can_draw_spell)
        })
    }

    fn heal_other(
        &mut self,
        session: SessionId,
        other: SessionId,
        spell_id: i32,
        most: i32,
    ) -> Option<()> {
        let (spell_heal_hp, healed) = self.mend(other, most)?;
        let direction = self.character(session)?.standing.direction;
        self.show_deed(session, other, |viewer| {
            let heal = SpellTargetOtherServerPacket {
                victim_id: healed.player_id,
                caster_id: viewer.actor_id,
                // It is the caster's direction, which eolib misnames.
                target_type: i32::from(direction).into(),
                spell_id,
                spell_heal_hp,
                hp_percentage: healed.hp_percentage,
                hp: (viewer.session == other).then_some(healed.hp),
            };
            Raw::of(&heal).filter(|_| viewer.can_draw_spell)
        });
        // EndlessClient ignores a heal by one whom it does not see.
        self.send(other, &self.players.get(&other)?.vitals())
    }

    fn heal_party(&mut self, session: SessionId, spell_id: i32, spell_heal_hp: i32) -> Option<()> {
        let members = self.party_here(session);
        let healed = Vec::from_iter(members.iter().filter_map(|member| {
            Some((self.players.get(member)?.tile(), *member, self.mend(*member, spell_heal_hp)?.1))
        }));
        let caster = self.players.get(&session)?;
        let (caster_id, caster_tp) = (caster.id, caster.character.standing.tp);
        // Members may be far apart, so each viewer is told of those whom they see.
        let viewers = healed.iter().flat_map(|(tile, ..)| self.player_tiles.seeing(*tile));
        for viewer in std::collections::BTreeSet::from_iter(viewers) {
            let eye = self.players.get(&viewer)?.tile();
            let seen = healed.iter().filter(|(tile, member, _)| {
                sees(eye, *tile) && (*member == viewer || !self.is_hidden(*member))
            });
            let players = Vec::from_iter(seen.map(|(.., it)| it.clone()));
            let caster_id = if viewer == session { caster_id } else { self.shown_id(session) };
            if !players.is_empty() {
                self.send(
                    viewer,
                    &SpellTargetGroupServerPacket {
                        spell_id,
                        caster_id,
                        caster_tp,
                        spell_heal_hp,
                        players,
                    },
                );
            }
        }
        // A client with old files may not be sent that packet.
        members
            .into_iter()
            .filter(|member| *member != session)
            .try_for_each(|member| self.send(member, &self.players.get(&member)?.vitals()))
    }
}
