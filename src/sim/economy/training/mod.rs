//! Spending points, and what trainers do: teach a spell, take it back, and reset a character.

#[cfg(test)]
mod tests;

use eolib::protocol::net::Spell;
use eolib::protocol::net::client::*;
use eolib::protocol::net::server::*;
use eolib::protocol::net::{PacketAction as A, PacketFamily as F};
use eolib::protocol::r#pub::NpcType;
use serde::{Deserialize, Serialize};

use crate::content::GOLD;
use crate::content::notice;
use crate::content::services::{Skill, Trainer};
use crate::protocol::{Malformed, Raw};
use crate::sim::SessionId;
use crate::sim::character::outfit::stats_needed;
use crate::sim::npc::Npcs;
use crate::sim::scene::{Outcome, Refusal, Scene, refuse, status};

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub enum Request {
    /// Raises the base stat at this index, counting from 0.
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
    pub fn parse(raw: &Raw) -> Result<Option<Self>, Malformed> {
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

pub fn handle(scene: &mut Scene, npcs: &Npcs, session: SessionId, request: Request) -> Outcome {
    let npc = match request {
        Request::RaiseStat(stat) => return raise_stat(scene, session, stat),
        Request::RaiseSpell(spell) => return raise_spell(scene, session, spell),
        Request::Open { npc_index } => {
            npcs.to_talk_to(scene.player(session)?, npc_index, NpcType::Trainer)?
        }
        Request::Learn { dialog, .. }
        | Request::Forget { dialog, .. }
        | Request::Reset { dialog } => {
            scene.require_dialog(session, NpcType::Trainer, Some(dialog))?
        }
    };
    let content = scene.content.clone();
    let trainer = content.trainer_of(npc).ok_or_else(notice::nothing_to_teach)?;
    match request {
        Request::Learn { spell, .. } => learn(scene, session, trainer, spell),
        Request::Forget { spell: spell_id, .. } => {
            scene.ledger().forget_spell(session, spell_id)?;
            scene.send(session, &StatSkillRemoveServerPacket { spell_id });
            Ok(())
        }
        Request::Reset { .. } => reset(scene, session),
        _ => open(scene, session, npc, trainer),
    }
}

fn open(scene: &mut Scene, session: SessionId, npc: i32, trainer: &Trainer) -> Outcome {
    scene.require_patron(session, trainer.patrons)?;
    let (session_id, shop_name) = (scene.open_dialog(session, npc)?, trainer.name.clone());
    let skills = trainer.skills.iter().map(listing).collect();
    scene.send(session, &StatSkillOpenServerPacket { session_id, shop_name, skills });
    Ok(())
}

fn raise_stat(scene: &mut Scene, session: SessionId, stat: usize) -> Outcome {
    scene.ledger().raise_stat(session, stat)?;
    let character = &mut scene.players.edit(session)?.character;
    character.work_out_stats(&scene.content);
    let (stat_points, stats) =
        (character.holdings.progress().stat_points, character.stats.update());
    scene.send(session, &StatSkillPlayerServerPacket { stat_points, stats });
    Ok(())
}

fn raise_spell(scene: &mut Scene, session: SessionId, id: i32) -> Outcome {
    let spell = Spell { id, level: scene.ledger().raise_spell(session, id)? };
    let skill_points = scene.holdings(session)?.progress().skill_points;
    scene.send(session, &StatSkillAcceptServerPacket { skill_points, spell });
    Ok(())
}

fn learn(scene: &mut Scene, session: SessionId, trainer: &Trainer, spell_id: i32) -> Outcome {
    let skill = trainer.skills.iter().find(|skill| skill.spell == spell_id);
    let (skill, character) =
        (skill.ok_or_else(notice::not_taught_here)?, scene.character(session)?);
    if !character.is_of_class(skill.class, &scene.content) {
        // EndlessClient looks the class up, and disconnects if there is none.
        let class_id @ 1.. = scene.content.shown_class(character.class) else {
            return refuse(notice::another_class());
        };
        let data = StatSkillReplyServerPacketReplyCodeDataWrongClass { class_id };
        return Err(Refusal::reply(&StatSkillReplyServerPacket {
            reply_code: SkillMasterReply::WrongClass,
            reply_code_data: Some(StatSkillReplyServerPacketReplyCodeData::WrongClass(data)),
        }));
    }
    if character.knows(spell_id) {
        return refuse(notice::spell_already_known());
    }
    if let Some(unmet) = character.unmet_requirement(skill.level, skill.stats) {
        return refuse(unmet);
    }
    if let Some(needed) = skill.needs.iter().find(|spell| !character.knows(**spell)) {
        return refuse(notice::need_spell(
            scene.content.spells.get(needed).map_or("?", |it| &it.name),
        ));
    }
    scene.ledger().buy_spell(session, spell_id, skill.price)?;
    let gold_amount = scene.holdings(session)?.amount(GOLD);
    scene.send(session, &StatSkillTakeServerPacket { spell_id, gold_amount });
    Ok(())
}

/// Gear that needs stats comes off before a reset, or one set of points could earn the gear of
/// every build.
pub fn wears_gear_that_needs_stats(scene: &Scene, session: SessionId) -> Outcome<bool> {
    let outfit = scene.character(session)?.outfit(&scene.content);
    Ok(outfit.records().any(|item| stats_needed(item) != [0; 6]))
}

fn reset(scene: &mut Scene, session: SessionId) -> Outcome {
    if wears_gear_that_needs_stats(scene, session)? {
        let reply_code = SkillMasterReply::RemoveItems;
        return Err(Refusal::reply(&StatSkillReplyServerPacket {
            reply_code,
            reply_code_data: None,
        }));
    }
    scene.ledger().return_points(session)?;
    finish_reset(scene, session)
}

/// Works out the stats of a player who has been reset, and tells them.
pub fn finish_reset(scene: &mut Scene, session: SessionId) -> Outcome {
    let character = &mut scene.players.edit(session)?.character;
    let before = character.stats;
    character.work_out_stats(&scene.content);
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
    scene.send(session, &StatSkillJunkServerPacket { stats });
    status::tell_max_weight(scene, session, before)
}
