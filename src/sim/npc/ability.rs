//! Carries out a tactical NPC's wind-ups, and lands its abilities.

use eolib::protocol::net::server::*;
use rand::RngExt;

use super::Npc;
use super::act::Tick;
use super::area::show_on_tiles;
use super::planner::landing_range;
use super::router::has_shot;
use crate::content::npc::{Ability, Amount, Effect};
use crate::protocol::MAX_THREE;
use crate::protocol::geometry::span;
use crate::sim::SessionId;
use crate::sim::character::share_of;
use crate::sim::scene::StoryEvent;
use crate::sim::scene::decision::{Aim, Mark};

/// The target of an ability has gone, or cannot be reached any more.
struct OutOfReach;

/// Effects count from 0 on the wire, and a spell's graphic from 1.
pub(super) fn effect_id(graphic: i32) -> Option<i32> {
    (graphic > 0).then_some(graphic - 1)
}

impl Npc {
    /// Returns the least and the most damage of one of the NPC's attacks.
    pub(super) fn damage_of(&self, amount: Amount) -> [i32; 2] {
        match amount {
            Amount::Between(bounds) => bounds,
            Amount::Share(share) => [self.kind.record.min_damage, self.kind.record.max_damage]
                .map(|own| ((f64::from(own) * share).round() as i32).min(MAX_THREE)),
        }
    }
}

impl Tick<'_> {
    /// Begins a wind-up, or keeps up the warning of an area that is already marked.
    pub(super) fn wind_up(&mut self, index: i32, aim: Aim) {
        let Some(npc) = self.npcs.get(index) else { return };
        let Some(ability) = npc.ability(aim) else { return };
        let (area, graphic) = (ability.area(), ability.windup_graphic);
        if let Some(area) = area.filter(|_| npc.mind.fight.marked.is_some()) {
            return self.repeat_warning(index, area);
        }
        self.scene.note(StoryEvent::WoundUp { npc: index, aim });
        self.show_effect_under(index, graphic);
        if let (Some(area), Mark::Area(centre)) = (area, aim.mark) {
            self.mark(index, centre, area);
        }
    }

    pub(super) fn land(&mut self, index: i32, aim: Aim) {
        let Some(npc) = self.npcs.get(index) else { return };
        let (kind, phase) = (npc.kind.clone(), npc.phase);
        let abilities = kind.phase(phase).tactics().map(|tactics| &tactics.abilities);
        let Some(ability) = abilities.and_then(|all| all.get(aim.ability)) else { return };
        let landed = match (&ability.effect, aim.mark) {
            (Effect::Damage(amount), Mark::Player(session)) => {
                self.shoot(index, aim, ability, *amount, session)
            }
            (Effect::Heal(amount), Mark::Ally(ally)) => {
                self.heal(index, aim, ability, *amount, ally)
            }
            (Effect::AreaDamage(amount, _), _) => {
                return self.hit_area(index, aim, *amount, ability.graphic);
            }
            (Effect::Summon(summon), _) => {
                return self.summon_minions(index, aim, summon, ability.graphic);
            }
            _ => Err(OutOfReach),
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
        amount: Amount,
        session: SessionId,
    ) -> Result<(), OutOfReach> {
        let (npc, around) = (self.npcs.get(index).ok_or(OutOfReach)?, self.npcs.around(self.scene));
        let (_, player) = around.target(npc, session).ok_or(OutOfReach)?;
        let (here, there, damage) = (npc.tile, player.tile(), npc.damage_of(amount));
        if span(here, there) > landing_range(ability.range)
            || !has_shot(&self.scene.map, here, there)
        {
            return Err(OutOfReach);
        }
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
        amount: Amount,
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
        let amount = match amount {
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
        if let Some(npc) = self.npcs.get(index) {
            show_on_tiles(self.scene, &[npc.tile], graphic);
        }
    }
}
