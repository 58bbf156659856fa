//! Blows. An NPC's are here, and a player's in `attack`.

mod attack;
mod blow;
mod kill;
#[cfg(test)]
mod tests;

use eolib::protocol::Coords;
use eolib::protocol::net::server::*;

pub(super) use self::attack::Force;
pub(crate) use self::kill::roll_drop;

use super::npc::Aim;
use super::replay::StoryEvent;

use super::{MapSim, SessionId};
use crate::content::formula::Var;
use crate::protocol::geometry::{distance, towards};

impl MapSim {
    /// While the store is behind nobody can hit back, and a held player cannot even see.
    pub(super) fn can_be_hurt(&self, session: SessionId) -> bool {
        self.can_save().is_ok()
            && self.players.get(&session).is_some_and(|player| player.is_eligible())
    }

    /// Lands an NPC's plain blow if its target is still in reach. Gives the NPC's tile and the
    /// record to show.
    pub(super) fn strike_player(
        &mut self,
        index: i32,
        session: SessionId,
    ) -> Option<(Coords, NpcUpdateAttack)> {
        let (npc, player) = (self.npcs.get(index)?, self.players.get(&session)?);
        let (tile, damage) = (npc.tile, [npc.kind.record.min_damage, npc.kind.record.max_damage]);
        (distance(tile, player.tile()) <= 1).then_some(())?;
        Some((tile, self.hurt_player(index, session, damage, None)?))
    }

    /// Rolls an NPC's blow or ability, if the player can still be hit. One whom it kills stays
    /// on the map, at 0 HP, until all have seen that.
    pub(super) fn hurt_player(
        &mut self,
        index: i32,
        session: SessionId,
        [least, most]: [i32; 2],
        aim: Option<Aim>,
    ) -> Option<NpcUpdateAttack> {
        let is_fair = self.can_be_hurt(session);
        let player = self.players.get_mut(&session).filter(|_| is_fair)?;
        let npc = self
            .npcs
            .get_mut(index)
            .filter(|npc| npc.is_alive() && player.knows_npc(npc.kind.id))?;
        // Two on one tile cannot face each other, so the NPC strikes the way that it looks.
        let is_apart = npc.tile != player.tile();
        if is_apart {
            npc.direction = towards(npc.tile, player.tile());
        }
        let critical =
            !is_apart || towards(player.tile(), npc.tile) != player.character.standing.direction;
        let victim = &mut player.character;
        let blow = blow::roll(
            &self.content.formulas,
            npc.figures(self.map.id).with([(Var::MinDamage, least), (Var::MaxDamage, most)]),
            &victim.figures(&self.content),
            critical,
            &mut self.dice,
        );
        let damage = blow.min(victim.standing.hp);
        victim.standing.hp -= damage;
        let hit = NpcUpdateAttack {
            npc_index: index,
            killed: if victim.standing.hp == 0 {
                PlayerKilledState::Killed
            } else {
                PlayerKilledState::Alive
            },
            direction: npc.direction,
            player_id: player.id,
            damage,
            hp_percentage: victim.hp_percentage(),
        };
        let hp = victim.standing.hp;
        self.note(StoryEvent::Struck { npc: index, player: session, aim, damage, critical, hp });
        Some(hit)
    }
}
