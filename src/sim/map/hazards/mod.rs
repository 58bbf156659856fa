//! What a map does to those on it: spikes, drains and quakes.

#[cfg(test)]
mod tests;

use std::collections::BTreeMap;

use eolib::protocol::map::{MapTileSpec, MapTimedEffect};
use eolib::protocol::net::server::{EffectSpecServerPacketMapDamageTypeData as Harm, *};
use rand::RngExt;
use serde::{Deserialize, Serialize};

use crate::content::settings::{HazardRules, Quake};
use crate::protocol::MAX_CHAR;
use crate::sim::character::share_of;
use crate::sim::scene::{Departure, Outcome, Player, Scene, StoryEvent, quake, status};
use crate::sim::{Dice, SessionId};

/// When each hazard is next due. It is `None` until the map's first tick with a player on it.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Hazards {
    spikes_ms: Option<i64>,
    effect_ms: Option<i64>,
}

/// Returns whether a timer is due. A timer that is due or unset is set to one period from now.
fn is_due(next_ms: &mut Option<i64>, now_ms: i64, period_ms: impl FnOnce() -> i64) -> bool {
    let has_come = next_ms.take_if(|at_ms| *at_ms <= now_ms).is_some();
    next_ms.get_or_insert_with(|| now_ms + period_ms());
    has_come
}

fn quake_of(effect: MapTimedEffect, rules: &HazardRules) -> Option<&Quake> {
    use MapTimedEffect::*;
    rules.quakes.get([Quake1, Quake2, Quake3, Quake4].iter().position(|kind| *kind == effect)?)
}

impl Hazards {
    pub(super) fn run(&mut self, scene: &mut Scene, dice: &mut Dice) -> Outcome {
        let (now_ms, fixtures) = (scene.tick_ms(), &scene.map.fixtures);
        let (effect, spike_ms) = (fixtures.effect, scene.content.rules.hazards.spike_ms);
        if fixtures.has_timed_spikes
            && spike_ms > 0
            && is_due(&mut self.spikes_ms, now_ms, || spike_ms)
        {
            scene.show_everyone(&EffectReportServerPacket {});
            for session in victims(scene) {
                spike_if_on(scene, session, &[MapTileSpec::TimedSpikes])?;
            }
        }
        let rules = &scene.content.rules.hazards;
        if let Some(Quake { seconds, strengths }) = quake_of(effect, rules).cloned() {
            if is_due(&mut self.effect_ms, now_ms, || 1000 * dice.random_range(seconds)) {
                scene.show_everyone(&quake(dice.random_range(strengths)));
            }
            return Ok(());
        }
        let drain: fn(&mut Scene) -> Outcome = match effect {
            MapTimedEffect::HpDrain if rules.hp_drain_share > 0.0 => drain_hp,
            MapTimedEffect::TpDrain => drain_tp,
            _ => return Ok(()),
        };
        let drains = rules.drain_ms > 0 && is_due(&mut self.effect_ms, now_ms, || rules.drain_ms);
        if drains { drain(scene) } else { Ok(()) }
    }
}

fn victims(scene: &Scene) -> Vec<SessionId> {
    scene.players.keys().copied().filter(|session| scene.can_be_hurt(*session)).collect()
}

/// Hurts a player who has just stepped onto spikes.
pub(super) fn step_on_spikes(scene: &mut Scene, session: SessionId) -> Outcome {
    spike_if_on(scene, session, &[MapTileSpec::Spikes, MapTileSpec::HiddenSpikes])
}

fn spike_if_on(scene: &mut Scene, session: SessionId, specs: &[MapTileSpec]) -> Outcome {
    let spec = scene.map.fixtures.spec(scene.player(session)?.tile());
    let share = scene.content.rules.hazards.spike_damage_share;
    if !spec.is_some_and(|spec| specs.contains(&spec))
        || share == 0.0
        || !scene.can_be_hurt(session)
    {
        return Ok(());
    }
    let Player { id, character, .. } = scene.players.edit(session)?;
    let (max_hp, standing) = (character.stats.max_hp, &mut character.standing);
    let damage = share_of(max_hp, share).min(standing.hp);
    standing.hp -= damage;
    let (hp, hp_percentage) = (standing.hp, character.hp_percentage());
    let seen = EffectAdminServerPacket { player_id: *id, hp_percentage, died: hp == 0, damage };
    let felt = EffectSpecServerPacketMapDamageTypeDataSpikes { hp_damage: damage, hp, max_hp };
    scene.note(StoryEvent::Spiked { player: session, damage, hp });
    scene.send(session, &harm(MapDamageType::Spikes, Harm::Spikes(felt)));
    scene.show_others(session, &seen);
    if hp == 0 {
        scene.depart(session, Departure::Died);
    }
    Ok(())
}

/// Drains everybody's HP, but never the last point.
fn drain_hp(scene: &mut Scene) -> Outcome {
    let mut drained = BTreeMap::new();
    for session in victims(scene) {
        let Player { id, character, .. } = scene.players.edit(session)?;
        let (max_hp, standing) = (character.stats.max_hp, &mut character.standing);
        let damage =
            share_of(max_hp, scene.content.rules.hazards.hp_drain_share).min(standing.hp - 1);
        standing.hp -= damage;
        let hp_percentage = character.hp_percentage();
        drained.insert(session, MapDrainDamageOther { player_id: *id, hp_percentage, damage });
    }
    for (&session, own) in &drained {
        let player = scene.player(session)?;
        let seen = scene.player_tiles.seen_from(player.tile()).filter(|(it, _)| *it != session);
        let others = seen.filter_map(|(other, _)| drained.get(&other).cloned());
        let others = others.take(MAX_CHAR as usize).collect();
        let (hp, max_hp) = (player.character.standing.hp, player.character.stats.max_hp);
        scene.send(
            session,
            &EffectTargetOtherServerPacket { damage: own.damage, hp, max_hp, others },
        );
        // eoweb does not know that packet.
        status::tell_vitals(scene, session)?;
    }
    Ok(())
}

fn drain_tp(scene: &mut Scene) -> Outcome {
    for session in victims(scene) {
        let character = &mut scene.players.edit(session)?.character;
        let (max_tp, standing) = (character.stats.max_tp, &mut character.standing);
        let tp_damage =
            share_of(max_tp, scene.content.rules.hazards.tp_drain_share).min(standing.tp);
        standing.tp -= tp_damage;
        let felt =
            EffectSpecServerPacketMapDamageTypeDataTpDrain { tp_damage, tp: standing.tp, max_tp };
        if tp_damage > 0 {
            scene.send(session, &harm(MapDamageType::TpDrain, Harm::TpDrain(felt)));
        }
    }
    Ok(())
}

fn harm(map_damage_type: MapDamageType, data: Harm) -> EffectSpecServerPacket {
    EffectSpecServerPacket { map_damage_type, map_damage_type_data: Some(data) }
}
