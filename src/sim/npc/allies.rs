//! Decides which NPCs are allies, and which come to help when one is attacked.

use eolib::protocol::Coords;

use super::brain::Surroundings;
use super::{Npc, Npcs};
use crate::content::npc::{Phase, Stance};
use crate::protocol::geometry::span;
use crate::sim::SessionId;
use crate::sim::scene::{Scene, StoryEvent};

impl Npc {
    fn is_ally_of(&self, other: &Self) -> bool {
        let is_family = self.bosses.contains(&other.index) || other.bosses.contains(&self.index);
        self.index != other.index
            && other.kind.fights()
            && (is_family || self.kind.is_ally_of(&other.kind))
    }

    pub(super) fn is_guard(&self) -> bool {
        self.tactics().is_some_and(|tactics| tactics.stance == Stance::Guard)
    }

    /// Returns whether the NPC can ever come to another's aid without being called.
    fn may_protect(&self) -> bool {
        let mut tactics = self.kind.phases().filter_map(Phase::tactics);
        !self.bosses.is_empty() || tactics.any(|tactics| tactics.stance == Stance::Guard)
    }
}

impl Npcs {
    /// Works out `has_protectors`. Call it whenever an NPC is added.
    pub(super) fn note_protectors(&mut self) {
        self.has_protectors = self.all.iter().any(Npc::may_protect);
    }
}

impl Surroundings<'_> {
    /// Returns an NPC's living allies within a straight line of `radius` from a tile.
    pub(super) fn allies_near<'a>(
        &'a self,
        npc: &Npc,
        centre: Coords,
        radius: f64,
    ) -> impl Iterator<Item = &'a Npc> {
        let near = self.npcs.tiles.within(centre, (radius * 1.5) as i32);
        near.filter_map(|(index, _)| self.npcs.get(index))
            .filter(move |other| span(centre, other.tile) <= radius && npc.is_ally_of(other))
    }

    /// Returns the hurt ally with the lowest share of HP, among those in range and in a clear line.
    pub(super) fn most_hurt_ally(&self, healer: &Npc, range: f64) -> Option<&Npc> {
        self.allies_near(healer, healer.tile, range)
            .filter(|ally| {
                ally.health() < 1.0 && self.scene.map.has_clear_line(healer.tile, ally.tile)
            })
            .min_by_key(|ally| (ally.health().to_bits(), ally.index))
    }
}

impl Npcs {
    /// Turns an NPC's helpers against the player who attacked it. The helpers are its children, the
    /// allies that it calls, and the defenders that see it. They do not call for more help.
    pub fn rally(&mut self, scene: &mut Scene, index: i32, session: SessionId) {
        let Some(victim) = self.get(index) else { return };
        if victim.kind.help_distance == 0 && !self.has_protectors {
            return;
        }
        let is_within = |helper: &Npc, tiles| span(helper.tile, victim.tile) <= f64::from(tiles);
        let comes = |helper: &&Npc| {
            let (help_distance, sight) = (victim.kind.help_distance, helper.kind.sight);
            helper.bosses.contains(&index)
                || help_distance > 0
                    && is_within(helper, help_distance)
                    && victim.is_ally_of(helper)
                || helper.is_guard() && is_within(helper, sight) && helper.is_ally_of(victim)
        };
        let fighters = self.living().filter(|npc| npc.kind.fights());
        let helpers: Vec<i32> = fighters.filter(comes).map(|helper| helper.index).collect();

        let mut newcomers = 0;
        for helper in helpers {
            let Some(helper) = self.get_mut(helper) else { continue };
            newcomers += usize::from(!helper.has_opponent(session));
            helper.oppose(session, 0, scene.now_ms);
            helper.mind.called_against = helper.mind.target.is_none().then_some(session);
        }
        if newcomers > 0
            && let Some(victim) = self.get_mut(index)
        {
            scene.note(StoryEvent::Rallied { npc: index, against: session, helpers: newcomers });
            victim.outcry = victim.kind.help_call.clone().or(victim.outcry.take());
        }
    }
}
