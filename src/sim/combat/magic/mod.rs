//! Chanting and casting spells.

mod healing;
#[cfg(test)]
mod tests;

use eolib::protocol::net::client::*;
use eolib::protocol::net::server::*;
use eolib::protocol::net::{PacketAction as A, PacketFamily as F};
use eolib::protocol::r#pub::{EsfRecord, SkillTargetRestrict, SkillTargetType, SkillType};
use serde::{Deserialize, Serialize};

use super::Combat;
use super::attack::Strike;
use super::onlookers::show_between;
use crate::content::notice;
use crate::protocol::TIMESTAMPS_PER_DAY;
use crate::protocol::geometry::{sees, towards};
use crate::protocol::{Malformed, Raw};
use crate::sim::SessionId;
use crate::sim::scene::{Chant, Outcome, QuestEvent, StoryEvent, refuse, status};

/// How early a cast may arrive by the server's clock, since the network bunches packets.
const JITTER_MS: i64 = 250;

/// A chant that is not cast within this long of its end is lost.
const LINGER_MS: i64 = 5000;

/// Says whether a chant is over, both by the client's clock and by the server's.
fn is_done(chant: Chant, spell: &EsfRecord, timestamp: i32, now_ms: i64) -> bool {
    let least_ms = (470 * i64::from(spell.cast_time) - 120).max(0);
    let claimed_ms = 10 * i64::from((timestamp - chant.timestamp).rem_euclid(TIMESTAMPS_PER_DAY));
    let window = least_ms - JITTER_MS..=least_ms + LINGER_MS;
    claimed_ms >= least_ms && window.contains(&(now_ms - chant.began_ms))
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub enum Target {
    Caster,
    Party,
    Player { id: i32 },
    Npc { index: i32 },
}

/// What a cast will do, once all has been checked.
#[derive(Clone, Copy)]
enum Effect {
    HealCaster,
    HealParty,
    Heal(SessionId),
    HurtPlayer(SessionId),
    HurtNpc(i32),
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub enum Request {
    Chant { spell: i32, timestamp: i32 },
    Cast { spell: i32, target: Target, timestamp: i32 },
}

impl Request {
    pub fn parse(raw: &Raw) -> Result<Option<Self>, Malformed> {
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

pub fn handle(mut combat: Combat<'_>, session: SessionId, request: Request) -> Outcome {
    let (Request::Chant { spell: spell_id, .. } | Request::Cast { spell: spell_id, .. }) = request;
    let (content, is_known) =
        (combat.scene.content.clone(), combat.scene.character(session)?.knows(spell_id));
    let spell =
        content.spells.get(&spell_id).filter(|_| is_known).ok_or_else(notice::spell_not_known)?;
    match request {
        Request::Chant { timestamp, .. } => combat.chant(session, spell_id, timestamp),
        Request::Cast { target, timestamp, .. } => {
            combat.cast(session, spell_id, spell, target, timestamp)
        }
    }
}

impl Combat<'_> {
    fn chant(&mut self, session: SessionId, spell_id: i32, timestamp: i32) -> Outcome {
        let player = self.scene.players.edit(session)?;
        player.chant = Some(Chant { spell: spell_id, timestamp, began_ms: self.scene.now_ms });
        let chant = Raw::of(&SpellRequestServerPacket { player_id: player.id, spell_id });
        show_between(self.scene, session, session, |viewer| {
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
    ) -> Outcome {
        let (now_ms, player) = (self.scene.now_ms, self.scene.players.edit(session)?);
        let chant = player.chant.take().filter(|chant| chant.spell == spell_id);
        if !chant.is_some_and(|chant| is_done(chant, spell, timestamp, now_ms))
            || !player.pace.allows_cast(now_ms)
        {
            return refuse(notice::chant_not_finished());
        }
        if player.character.standing.tp < spell.tp_cost {
            return refuse(notice::short_of_tp());
        }
        let effect =
            self.effect_of(session, spell, target).ok_or_else(notice::wrong_spell_target)?;
        let strike = Strike { spell: Some(spell_id), damage: [spell.min_damage, spell.max_damage] };
        let aim = match effect {
            Effect::HurtNpc(index) => {
                self.require_unclaimed(session, index, strike)?;
                self.npcs.find(index)?.tile
            }
            Effect::HurtPlayer(other) => {
                self.scene.can_save()?;
                self.scene.player(other)?.tile()
            }
            Effect::Heal(other) => self.scene.player(other)?.tile(),
            Effect::HealCaster | Effect::HealParty => self.scene.player(session)?.tile(),
        };
        let standing = &mut self.scene.players.edit(session)?.character.standing;
        standing.tp -= spell.tp_cost;
        if aim != standing.spot.tile && !standing.sitting {
            standing.direction = towards(standing.spot.tile, aim);
        }
        self.scene.note(StoryEvent::Cast { player: session, spell: spell_id });
        self.scene.players.note_for_quests(session, QuestEvent::UsedSpell(spell_id));
        match effect {
            Effect::HealCaster => healing::caster(self.scene, session, spell_id, spell.hp_heal),
            Effect::HealParty => healing::party(self.scene, session, spell_id, spell.hp_heal),
            Effect::Heal(other) => {
                healing::other(self.scene, session, other, spell_id, spell.hp_heal)
            }
            Effect::HurtPlayer(other) => self.hit_player(session, other, strike),
            Effect::HurtNpc(index) => self.hit_npc(session, index, strike),
        }?;
        // Some spell packets carry no TP, and eoweb ignores a TP of 0 in the others.
        status::tell_vitals(self.scene, session)
    }

    /// Returns what a spell would do to a target, or `None` if the target is not valid for it.
    fn effect_of(&self, session: SessionId, spell: &EsfRecord, target: Target) -> Option<Effect> {
        use {SkillTargetRestrict as Only, SkillTargetType as On};
        let eye = self.scene.players.get(&session)?.tile();
        match (spell.r#type, spell.target_type, target) {
            (SkillType::Heal, On::SELF | On::Normal, Target::Caster) => Some(Effect::HealCaster),
            (SkillType::Heal, On::Group, Target::Party) => Some(Effect::HealParty),
            (SkillType::Heal, On::Normal, Target::Player { id }) => {
                let is_own = self.scene.players.get(&session)?.id == id;
                is_own
                    .then_some(session)
                    .or(self.scene.player_in_view(session, id))
                    .map(Effect::Heal)
            }
            (SkillType::Attack, On::Normal, Target::Player { id })
                if spell.target_restrict == Only::Opponent =>
            {
                self.scene
                    .player_in_view(session, id)
                    .filter(|other| self.are_foes(session, *other))
                    .map(Effect::HurtPlayer)
            }
            (SkillType::Attack, On::Normal, Target::Npc { index })
                if spell.target_restrict != Only::Friendly =>
            {
                (self.can_aim_at(session, index) && sees(eye, self.npcs.get(index)?.tile))
                    .then_some(Effect::HurtNpc(index))
            }
            _ => None,
        }
    }
}
