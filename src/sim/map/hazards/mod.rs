//! What a map does to those on it: spikes, drains and quakes.

#[cfg(test)]
mod tests;

use std::ops::RangeInclusive;

use eolib::protocol::map::{MapTileSpec, MapTimedEffect};
use eolib::protocol::net::server::{EffectSpecServerPacketMapDamageTypeData as Harm, *};
use rand::RngExt;
use serde::{Deserialize, Serialize};

use super::character::share_of;
use super::effects::Departure;
use super::replay::StoryEvent;
use super::{MapSim, SessionId};
use crate::protocol::MAX_CHAR;

/// When each is next due; `None` until the map's first tick with a player on it.
#[derive(Clone, Default, Serialize, Deserialize)]
pub(super) struct Hazards {
    spikes_ms: Option<i64>,
    effect_ms: Option<i64>,
}

/// Whether a clock is due. One that is due or unset is wound to a period from now.
fn strikes(next_ms: &mut Option<i64>, now_ms: i64, period_ms: impl FnOnce() -> i64) -> bool {
    let is_due = next_ms.take_if(|at_ms| *at_ms <= now_ms).is_some();
    next_ms.get_or_insert_with(|| now_ms + period_ms());
    is_due
}

/// The seconds between two quakes, and their strength.
fn quake(effect: MapTimedEffect) -> Option<(RangeInclusive<i64>, RangeInclusive<i32>)> {
    match effect {
        MapTimedEffect::Quake1 => Some((20..=60, 0..=1)),
        MapTimedEffect::Quake2 => Some((30..=60, 0..=2)),
        MapTimedEffect::Quake3 => Some((10..=50, 3..=5)),
        MapTimedEffect::Quake4 => Some((5..=20, 6..=8)),
        _ => None,
    }
}

impl MapSim {
    pub(super) fn run_hazards(&mut self) {
        let (now_ms, effect, rules) =
            (self.tick_ms(), self.map.fixtures.effect, &self.content.rules);
        let (spike_ms, drain_ms) = (rules.spike_ms, rules.drain_ms);
        if self.map.fixtures.has_timed_spikes
            && strikes(&mut self.hazards.spikes_ms, now_ms, || spike_ms)
        {
            self.raise_spikes();
        }
        let quake = quake(effect);
        let period_ms = || {
            quake.clone().map_or(drain_ms, |(seconds, _)| 1000 * self.dice.random_range(seconds))
        };
        if effect == MapTimedEffect::None
            || !strikes(&mut self.hazards.effect_ms, now_ms, period_ms)
        {
            return;
        }
        match (effect, quake) {
            (MapTimedEffect::HpDrain, _) => self.drain_hp(),
            (MapTimedEffect::TpDrain, _) => self.drain_tp(),
            (_, Some((_, strengths))) => {
                let strength = self.dice.random_range(strengths);
                self.show_everyone(&quake_of(strength))
            }
            _ => None,
        };
    }

    /// None while the store is behind, since nobody could drink a potion.
    fn victims(&self) -> Vec<SessionId> {
        self.players.keys().copied().filter(|session| self.can_be_hurt(*session)).collect()
    }

    fn raise_spikes(&mut self) {
        self.show_everyone(&EffectReportServerPacket {});
        for session in self.victims() {
            self.spike_if(session, &[MapTileSpec::TimedSpikes]);
        }
    }

    pub(super) fn tread(&mut self, session: SessionId) -> Option<()> {
        self.spike_if(session, &[MapTileSpec::Spikes, MapTileSpec::HiddenSpikes])
    }

    fn spike_if(&mut self, session: SessionId, specs: &[MapTileSpec]) -> Option<()> {
        let spec = self.map.fixtures.spec(self.players.get(&session)?.tile())?;
        if !specs.contains(&spec) || !self.can_be_hurt(session) {
            return None;
        }
        let player = self.players.get_mut(&session)?;
        let (max_hp, standing) = (player.character.stats.max_hp, &mut player.character.standing);
        let damage = share_of(max_hp, self.content.rules.spike_damage_share).min(standing.hp);
        standing.hp -= damage;
        let hp = standing.hp;
        let seen = EffectAdminServerPacket {
            player_id: player.id,
            hp_percentage: player.character.hp_percentage(),
            died: hp == 0,
            damage,
        };
        let felt = Harm::Spikes(EffectSpecServerPacketMapDamageTypeDataSpikes {
            hp_damage: damage,
            hp,
            max_hp,
        });
        self.note(StoryEvent::Spiked { player: session, damage, hp });
        self.send(
            session,
            &EffectSpecServerPacket {
                map_damage_type: MapDamageType::Spikes,
                map_damage_type_data: Some(felt),
            },
        );
        self.show_others(session, &seen);
        (hp == 0).then(|| self.depart(session, Departure::Died))
    }

    /// It never kills.
    fn drain_hp(&mut self) -> Option<()> {
        let mut drained = std::collections::BTreeMap::new();
        for session in self.victims() {
            let player = self.players.get_mut(&session)?;
            let (max_hp, standing) =
                (player.character.stats.max_hp, &mut player.character.standing);
            let damage = share_of(max_hp, self.content.rules.hp_drain_share).min(standing.hp - 1);
            standing.hp -= damage;
            drained.insert(
                session,
                MapDrainDamageOther {
                    player_id: player.id,
                    hp_percentage: player.character.hp_percentage(),
                    damage,
                },
            );
        }
        for (session, own) in &drained {
            let player = self.players.get(session)?;
            let seen =
                self.player_tiles.seen_from(player.tile()).filter(|(other, _)| other != session);
            let others = seen
                .filter_map(|(other, _)| drained.get(&other).cloned())
                .take(MAX_CHAR as usize)
                .collect();
            let (vitals, max_hp) = (player.vitals(), player.character.stats.max_hp);
            self.send(
                *session,
                &EffectTargetOtherServerPacket {
                    damage: own.damage,
                    hp: vitals.hp,
                    max_hp,
                    others,
                },
            );
            // eoweb does not know that packet.
            self.send(*session, &vitals);
        }
        Some(())
    }

    fn drain_tp(&mut self) -> Option<()> {
        for session in self.victims() {
            let character = &mut self.players.get_mut(&session)?.character;
            let (max_tp, standing) = (character.stats.max_tp, &mut character.standing);
            let tp_damage = share_of(max_tp, self.content.rules.tp_drain_share).min(standing.tp);
            standing.tp -= tp_damage;
            let felt = Harm::TpDrain(EffectSpecServerPacketMapDamageTypeDataTpDrain {
                tp_damage,
                tp: standing.tp,
                max_tp,
            });
            if tp_damage > 0 {
                self.send(
                    session,
                    &EffectSpecServerPacket {
                        map_damage_type: MapDamageType::TpDrain,
                        map_damage_type_data: Some(felt),
                    },
                );
            }
        }
        Some(())
    }
}

/// Clients know strengths up to 8.
pub(super) fn quake_of(strength: i32) -> EffectUseServerPacket {
    let data = EffectUseServerPacketEffectDataQuake { quake_strength: strength.clamp(0, 8) };
    EffectUseServerPacket {
        effect: MapEffect::Quake,
        effect_data: Some(EffectUseServerPacketEffectData::Quake(data)),
    }
}
