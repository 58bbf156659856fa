//! Blows between players and NPCs.

mod blow;
mod kill;
#[cfg(test)]
mod tests;

use eolib::protocol::net::server::*;
use eolib::protocol::{Coords, Direction};

pub(crate) use self::kill::roll_drop;
use super::character::percentage;
use super::ledger::Refusal;
use super::movement::SWING;
use super::npc::Aim;
use super::replay::Happening;
use super::save::Health;
use super::{MapSim, SessionId};
use crate::content::formula::Var;
use crate::packet::geometry::{ahead, direction_to, towards};

impl MapSim {
    pub(super) fn attack(
        &mut self,
        session: SessionId,
        direction: Direction,
        timestamp: i32,
    ) -> Option<()> {
        let player =
            self.players.get_mut(&session).filter(|player| !player.character.standing.sitting)?;
        if !player.pace.allows(&SWING, timestamp, self.now_ms) {
            return None;
        }
        player.character.standing.direction = direction;
        let (player_id, tile) = (player.id, ahead(player.tile(), direction));
        self.show_others(session, &AttackPlayerServerPacket { player_id, direction });

        let index = self
            .npcs
            .tiles
            .on(tile)
            .find(|index| self.npcs.get(*index).is_some_and(|npc| npc.kind.fights()))?;
        if self.store != Health::Keeping {
            // Any blow may be a kill, which could not be saved.
            return self.or_explain(session, Err(Refusal::StoreBehind));
        }
        let (attacker, npc) = (&self.players.get(&session)?.character, self.npcs.get_mut(index)?);
        let critical = ahead(npc.tile, npc.direction) != attacker.standing.spot.tile;
        let blow = blow::roll(
            &self.content.formulas,
            attacker.figures(&self.content),
            &npc.figures(self.map.id),
            critical,
            &mut self.dice,
        );
        let damage = blow.min(npc.hp);
        npc.suffer(session, damage, self.now_ms, self.content.rules.npc_recover_ms);
        let (hp, hp_percentage) = (npc.hp, percentage(npc.hp, npc.kind.max_hp()));
        self.note(Happening::Swung { player: session, npc: index, damage, hp });
        self.rally(index, session);
        if hp == 0 {
            self.kill(session, index, damage);
            self.bury_children_of(index);
            return Some(());
        }

        let mut hit = NpcReplyServerPacket {
            player_id,
            player_direction: direction,
            npc_index: index,
            damage,
            hp_percentage,
            kill_steal_protection: None,
        };
        self.show(tile, Some(session), &hit);
        hit.kill_steal_protection = Some(NpcKillStealProtectionState::Unprotected);
        self.send(session, &hit)
    }

    /// Lands an NPC's plain blow if its target is still next to it. Gives the NPC's tile and the
    /// record to show.
    pub(super) fn strike_player(
        &mut self,
        index: i32,
        session: SessionId,
    ) -> Option<(Coords, NpcUpdateAttack)> {
        let (npc, player) = (self.npcs.get(index)?, self.players.get(&session)?);
        let (tile, damage) = (npc.tile, [npc.kind.record.min_damage, npc.kind.record.max_damage]);
        direction_to(tile, player.tile())?;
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
        // While the store is behind nobody can hit back, and a held player cannot even see.
        let is_fair = self.store == Health::Keeping;
        let player =
            self.players.get_mut(&session).filter(|player| is_fair && player.is_eligible())?;
        let npc = self.npcs.get_mut(index).filter(|npc| npc.is_alive())?;
        npc.direction = towards(npc.tile, player.tile());
        let critical = towards(player.tile(), npc.tile) != player.character.standing.direction;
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
            hp_percentage: percentage(victim.standing.hp, victim.stats.max_hp),
        };
        let hp = victim.standing.hp;
        self.note(Happening::Struck { npc: index, player: session, aim, damage, critical, hp });
        Some(hit)
    }
}
