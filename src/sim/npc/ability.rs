//! Carries out a tactical NPC's wind-ups, attacks and heals.

use eolib::protocol::net::server::*;
use rand::RngExt;

use super::act::Tick;
use super::planner::landing_range;
use super::router::has_shot;
use crate::content::npc::{Ability, Amount};
use crate::protocol::MAX_THREE;
use crate::protocol::geometry::span;
use crate::sim::SessionId;
use crate::sim::character::share_of;
use crate::sim::scene::StoryEvent;
use crate::sim::scene::decision::{Aim, Mark};

/// The target of an ability has gone, or cannot be reached any more.
struct OutOfReach;

/// Effects count from 0 on the wire, and a spell's graphic from 1.
fn effect_id(graphic: i32) -> Option<i32> {
    (graphic > 0).then_some(graphic - 1)
}

impl Tick<'_> {
    pub(super) fn wind_up(&mut self, index: i32, aim: Aim) {
        self.scene.note(StoryEvent::WoundUp { npc: index, aim });
        if let Some(ability) = self.npcs.get(index).and_then(|npc| npc.ability(aim)) {
            self.show_effect_under(index, ability.windup_graphic);
        }
    }

    pub(super) fn land(&mut self, index: i32, aim: Aim) {
        let Some(npc) = self.npcs.get(index) else { return };
        let (kind, phase) = (npc.kind.clone(), npc.phase);
        let abilities = kind.phase(phase).tactics().map(|tactics| &tactics.abilities);
        let Some(ability) = abilities.and_then(|all| all.get(aim.ability)) else { return };
        let landed = match aim.mark {
            Mark::Player(session) => self.shoot(index, aim, ability, session),
            Mark::Ally(ally) => self.heal(index, aim, ability, ally),
        };
        if landed.is_err() {
            self.scene.note(StoryEvent::Fizzled { npc: index, aim });
        }
    }

    fn shoot(
        &mut self,
        index: i32,
        aim: Aim,
        ability: &Ability,
        session: SessionId,
    ) -> Result<(), OutOfReach> {
        let (npc, around) = (self.npcs.get(index).ok_or(OutOfReach)?, self.npcs.around(self.scene));
        let (_, player) = around.target(npc, session).ok_or(OutOfReach)?;
        let (here, there, record) = (npc.tile, player.tile(), &npc.kind.record);
        if span(here, there) > landing_range(ability.range)
            || !has_shot(&self.scene.map, here, there)
        {
            return Err(OutOfReach);
        }
        let damage = match ability.amount {
            Amount::Between(bounds) => bounds,
            Amount::Share(share) => [record.min_damage, record.max_damage]
                .map(|own| ((f64::from(own) * share).round() as i32).min(MAX_THREE)),
        };
        let hit = self.hurt_player(index, session, damage, Some(aim)).ok_or(OutOfReach)?;
        self.updates.attack(&self.scene.player_tiles, here, session, &hit);
        if let Some(effect_id) = effect_id(ability.graphic) {
            let effects = vec![PlayerEffect { player_id: hit.player_id, effect_id }];
            self.scene.show(there, None, &EffectPlayerServerPacket { effects });
        }
        Ok(())
    }

    fn heal(
        &mut self,
        index: i32,
        aim: Aim,
        ability: &Ability,
        ally: i32,
    ) -> Result<(), OutOfReach> {
        let here = self.npcs.get(index).ok_or(OutOfReach)?.tile;
        let patient = self.npcs.get_mut(ally).filter(|ally| {
            ally.is_alive()
                && span(here, ally.tile) <= landing_range(ability.range)
                && self.scene.map.has_clear_line(here, ally.tile)
        });
        let patient = patient.ok_or(OutOfReach)?;
        let most = patient.kind.max_hp();
        let amount = match ability.amount {
            Amount::Between([least, most]) => self.dice.random_range(least..=most),
            Amount::Share(share) => share_of(most, share).max(1),
        };
        let amount = amount.min(most - patient.hp);
        patient.hp += amount;
        self.scene.note(StoryEvent::Healed { npc: index, aim, amount, hp: patient.hp });
        // No packet can show an NPC being healed, so its health bar is out of date until the next
        // blow.
        self.show_effect_under(ally, ability.graphic);
        Ok(())
    }

    fn show_effect_under(&mut self, index: i32, graphic: i32) {
        if let Some((npc, effect_id)) = self.npcs.get(index).zip(effect_id(graphic)) {
            let effects = vec![TileEffect { coords: npc.tile, effect_id }];
            self.scene.show(npc.tile, None, &EffectAgreeServerPacket { effects });
        }
    }
}
