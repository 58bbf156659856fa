//! Spending points, and what trainers do: teach a spell, take it back, and reset a character.

#[cfg(test)]
mod tests;

use eolib::protocol::net::Spell;
use eolib::protocol::net::client::*;
use eolib::protocol::net::server::*;
use eolib::protocol::net::{PacketAction as A, PacketFamily as F};
use eolib::protocol::r#pub::NpcType;
use serde::{Deserialize, Serialize};

use super::gear::stats_needed;
use super::{MapSim, SessionId};
use crate::content::GOLD;
use crate::content::notice;
use crate::content::services::{Skill, Trainer};
use crate::protocol::{Malformed, Raw};

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) enum Request {
    /// From 0, in the order of the base stats.
    RaiseStat(usize),
    RaiseSpell(i32),
    Open {
        npc_index: i32,
    },
    Learn {
        dialog: i32,
        spell: i32,
    },
    Forget {
        dialog: i32,
        spell: i32,
    },
    Reset {
        dialog: i32,
    },
}

impl Request {
    pub(super) fn parse(raw: &Raw) -> Result<Option<Self>, Malformed> {
        Ok(Some(match (raw.family, raw.action) {
            (F::StatSkill, A::Add) => {
                match raw.parse::<StatSkillAddClientPacket>(3)?.action_type_data {
                    Some(StatSkillAddClientPacketActionTypeData::Stat(data)) => {
                        match i32::from(data.stat_id) {
                            stat @ 1..=6 => Self::RaiseStat(stat as usize - 1),
                            _ => return Err(raw.malformed("has no such stat")),
                        }
                    }
                    Some(StatSkillAddClientPacketActionTypeData::Skill(data)) => {
                        Self::RaiseSpell(data.spell_id)
                    }
                    None => return Err(raw.malformed("raises neither a stat nor a spell")),
                }
            }
            (F::StatSkill, A::Open) => {
                Self::Open { npc_index: raw.parse::<StatSkillOpenClientPacket>(2)?.npc_index }
            }
            (F::StatSkill, A::Take) => {
                let StatSkillTakeClientPacket { session_id, spell_id } = raw.parse(6)?;
                Self::Learn { dialog: session_id, spell: spell_id }
            }
            (F::StatSkill, A::Remove) => {
                let StatSkillRemoveClientPacket { session_id, spell_id } = raw.parse(6)?;
                Self::Forget { dialog: session_id, spell: spell_id }
            }
            (F::StatSkill, A::Junk) => {
                Self::Reset { dialog: raw.parse::<StatSkillJunkClientPacket>(4)?.session_id }
            }
            _ => return Ok(None),
        }))
    }
}

fn listing(skill: &Skill) -> SkillLearn {
    let [str, intl, wis, agi, con, cha] = skill.stats;
    SkillLearn {
        id: skill.spell,
        level_requirement: skill.level,
        class_requirement: skill.class,
        cost: skill.price,
        skill_requirements: std::array::from_fn(|n| skill.needs.get(n).copied().unwrap_or(0)),
        stat_requirements: SkillStatRequirements { str, wis, intl, agi, con, cha },
    }
}

impl MapSim {
    pub(super) fn handle_training(&mut self, session: SessionId, request: Request) -> Option<()> {
        let npc = match request {
            Request::RaiseStat(stat) => return self.train_stat(session, stat),
            Request::RaiseSpell(spell) => return self.train_spell(session, spell),
            Request::Open { npc_index } => {
                self.npc_to_talk_to(session, npc_index, NpcType::Trainer)?
            }
            Request::Learn { dialog, .. }
            | Request::Forget { dialog, .. }
            | Request::Reset { dialog } => {
                self.require_dialog(session, NpcType::Trainer, Some(dialog))?
            }
        };
        let content = self.content.clone();
        let Some(trainer) = content.trainer_of(npc) else {
            return self.refuse(session, notice::nothing_to_teach());
        };
        match request {
            Request::Learn { spell, .. } => self.learn(session, trainer, spell),
            Request::Forget { spell: spell_id, .. } => {
                let forgotten = self.forget_spell(session, spell_id);
                self.or_explain(session, forgotten)?;
                self.send(session, &StatSkillRemoveServerPacket { spell_id })
            }
            Request::Reset { .. } => self.reset(session),
            _ => {
                self.require_patron(session, trainer.patrons)?;
                let (session_id, shop_name) =
                    (self.open_dialog(session, npc)?, trainer.name.clone());
                let skills = trainer.skills.iter().map(listing).collect();
                self.send(session, &StatSkillOpenServerPacket { session_id, shop_name, skills })
            }
        }
    }

    fn train_stat(&mut self, session: SessionId, stat: usize) -> Option<()> {
        let raised = self.raise_stat(session, stat);
        self.or_explain(session, raised)?;
        let character = &mut self.players.get_mut(&session)?.character;
        character.work_out_stats(&self.content);
        let (stat_points, stats) =
            (character.holdings.progress().stat_points, character.stats.update());
        self.send(session, &StatSkillPlayerServerPacket { stat_points, stats })
    }

    fn train_spell(&mut self, session: SessionId, id: i32) -> Option<()> {
        let raised = self.raise_spell(session, id);
        let spell = Spell { id, level: self.or_explain(session, raised)? };
        let skill_points = self.holdings(session)?.progress().skill_points;
        self.send(session, &StatSkillAcceptServerPacket { skill_points, spell })
    }

    fn learn(&mut self, session: SessionId, trainer: &Trainer, spell_id: i32) -> Option<()> {
        let Some(skill) = trainer.skills.iter().find(|skill| skill.spell == spell_id) else {
            return self.refuse(session, notice::not_taught_here());
        };
        let character = self.character(session)?;
        if !character.is_of_class(skill.class, &self.content) {
            // EndlessClient looks the class up, and disconnects if there is none.
            let class_id @ 1.. = self.content.shown_class(character.class) else {
                return self.refuse(session, notice::another_class());
            };
            let data = StatSkillReplyServerPacketReplyCodeDataWrongClass { class_id };
            let reply_code_data = Some(StatSkillReplyServerPacketReplyCodeData::WrongClass(data));
            return self.send(
                session,
                &StatSkillReplyServerPacket {
                    reply_code: SkillMasterReply::WrongClass,
                    reply_code_data,
                },
            );
        }
        let unknown = skill.needs.iter().find(|spell| !character.knows(**spell)).map(|spell| {
            notice::need_spell(self.content.spells.get(spell).map_or("?", |it| &it.name))
        });
        let known = character.knows(spell_id).then(notice::spell_already_known);
        if let Some(cause) = known.or(character.lack(skill.level, skill.stats)).or(unknown) {
            return self.refuse(session, cause);
        }
        let bought = self.buy_spell(session, spell_id, skill.price);
        self.or_explain(session, bought)?;
        let gold_amount = self.holdings(session)?.amount(GOLD);
        self.send(session, &StatSkillTakeServerPacket { spell_id, gold_amount })
    }

    fn reset(&mut self, session: SessionId) -> Option<()> {
        // Or one set of points could earn the gear of every build in turn.
        if self
            .character(session)?
            .outfit(&self.content)
            .records()
            .any(|item| stats_needed(item) != [0; 6])
        {
            let reply_code = SkillMasterReply::RemoveItems;
            return self
                .send(session, &StatSkillReplyServerPacket { reply_code, reply_code_data: None });
        }
        let returned = self.return_points(session);
        self.or_explain(session, returned)?;
        let character = &mut self.players.get_mut(&session)?.character;
        let before = character.stats;
        character.work_out_stats(&self.content);
        let (progress, standing, now) =
            (character.holdings.progress(), character.standing, character.stats);
        let stats = CharacterStatsReset {
            stat_points: progress.stat_points,
            skill_points: progress.skill_points,
            hp: standing.hp,
            max_hp: now.max_hp,
            tp: standing.tp,
            max_tp: now.max_tp,
            max_sp: now.max_sp,
            base: now.base(),
            secondary: now.secondary(),
        };
        self.send(session, &StatSkillJunkServerPacket { stats });
        self.tell_what_the_reply_lacks(session, before)
    }
}
