//! Carries out a tactical NPC's wind-ups, attacks and heals.

use eolib::protocol::net::server::*;
use rand::RngExt;

use super::decision::{Aim, Mark};
use super::planner::landing_range;
use super::router::has_shot;
use super::updates::Updates;
use crate::content::npc::{Ability, Amount};
use crate::protocol::MAX_THREE;
use crate::protocol::geometry::span;
use crate::sim::character::share_of;
use crate::sim::replay::StoryEvent;
use crate::sim::{MapSim, SessionId};

/// Effects count from 0 on the wire, and a spell's graphic from 1.
fn effect_id(graphic: i32) -> Option<i32> {
    (graphic > 0).then_some(graphic - 1)
}

impl MapSim {
    pub(super) fn wind_up(&mut self, index: i32, aim: Aim) -> Option<()> {
        self.note(StoryEvent::WoundUp { npc: index, aim });
        let graphic = self.npcs.get(index)?.ability(aim)?.windup_graphic;
        self.show_effect_under(index, graphic)
    }

    pub(super) fn land(&mut self, index: i32, aim: Aim, updates: &mut Updates) -> Option<()> {
        let npc = self.npcs.get(index)?;
        let (kind, phase) = (npc.kind.clone(), npc.phase);
        let ability = kind.phase(phase).tactics()?.abilities.get(aim.ability)?;
        let landed = match aim.mark {
            Mark::Player(session) => self.shoot(index, aim, ability, session, updates),
            Mark::Ally(ally) => self.heal(index, aim, ability, ally),
        };
        if landed.is_none() {
            self.note(StoryEvent::Fizzled { npc: index, aim });
        }
        landed
    }

    fn shoot(
        &mut self,
        index: i32,
        aim: Aim,
        ability: &Ability,
        session: SessionId,
        updates: &mut Updates,
    ) -> Option<()> {
        let npc = self.npcs.get(index)?;
        let (_, player) = self.target(npc, session)?;
        let (here, there, record) = (npc.tile, player.tile(), &npc.kind.record);
        if span(here, there) > landing_range(ability.range) || !has_shot(&self.map, here, there) {
            return None;
        }
        let damage = match ability.amount {
            Amount::Between(bounds) => bounds,
            Amount::Share(share) => [record.min_damage, record.max_damage]
                .map(|own| ((f64::from(own) * share).round() as i32).min(MAX_THREE)),
        };
        let hit = self.hurt_player(index, session, damage, Some(aim))?;
        updates.attack(&self.player_tiles, here, session, &hit);
        if let Some(effect_id) = effect_id(ability.graphic) {
            let effects = vec![PlayerEffect { player_id: hit.player_id, effect_id }];
            self.show(there, None, &EffectPlayerServerPacket { effects });
        }
        Some(())
    }

    fn heal(&mut self, index: i32, aim: Aim, ability: &Ability, ally: i32) -> Option<()> {
        let here = self.npcs.get(index)?.tile;
        let patient = self.npcs.get_mut(ally).filter(|ally| {
            ally.is_alive()
                && span(here, ally.tile) <= landing_range(ability.range)
                && self.map.has_clear_line(here, ally.tile)
        })?;
        let most = patient.kind.max_hp();
        let amount = match ability.amount {
            Amount::Between([least, most]) => self.dice.random_range(least..=most),
            Amount::Share(share) => share_of(most, share).max(1),
        };
        let amount = amount.min(most - patient.hp);
        patient.hp += amount;
        let hp = patient.hp;
        self.note(StoryEvent::Healed { npc: index, aim, amount, hp });
        // No packet heals an NPC, so its bar is right again at the next blow.
        self.show_effect_under(ally, ability.graphic);
        Some(())
    }

    fn show_effect_under(&mut self, index: i32, graphic: i32) -> Option<()> {
        let coords = self.npcs.get(index)?.tile;
        let effects = vec![TileEffect { coords, effect_id: effect_id(graphic)? }];
        self.show(coords, None, &EffectAgreeServerPacket { effects })
    }
}
