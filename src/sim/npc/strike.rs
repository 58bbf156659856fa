//! An NPC's blow at a player.

use eolib::protocol::net::server::{NpcUpdateAttack, PlayerKilledState};

use super::act::Tick;
use crate::content::formula::Var;
use crate::protocol::geometry::{ahead, distance, towards};
use crate::sim::SessionId;
use crate::sim::character::blow;
use crate::sim::scene::StoryEvent;
use crate::sim::scene::decision::Aim;

impl Tick<'_> {
    /// Lands an NPC's plain blow, if its target is still in reach.
    pub(super) fn strike(&mut self, index: i32, session: SessionId) {
        let both = self.npcs.get(index).zip(self.scene.players.get(&session));
        let Some((npc, _)) = both.filter(|(npc, it)| distance(npc.tile, it.tile()) <= 1) else {
            return;
        };
        let (record, extra) = (&npc.kind.record, self.scene.content.rules.fights.npc_extra_damage);
        let (tile, damage) = (npc.tile, [record.min_damage, record.max_damage + extra]);
        if let Some(hit) = self.hurt_player(index, session, damage, None) {
            self.updates.attack(&self.scene.player_tiles, tile, session, &hit);
        }
    }

    /// Rolls an NPC's blow or ability, if the player can still be hit. A player who is killed stays
    /// on the map at 0 HP until every viewer has been sent the blow.
    pub(super) fn hurt_player(
        &mut self,
        index: i32,
        session: SessionId,
        [least, most]: [i32; 2],
        aim: Option<Aim>,
    ) -> Option<NpcUpdateAttack> {
        let Self { scene, npcs, dice, .. } = self;
        let is_fair = scene.can_be_hurt(session);
        let player = scene.players.get_mut(&session).filter(|_| is_fair)?;
        let npc =
            npcs.get_mut(index).filter(|npc| npc.is_alive() && player.knows_npc(npc.kind.id))?;
        // An NPC cannot face a player on its own tile, so it keeps its direction.
        let (is_apart, facing) = (npc.tile != player.tile(), npc.direction);
        if is_apart {
            npc.direction = towards(npc.tile, player.tile());
        }
        let from = match scene.content.rules.fights.npcs_strike_before_turning {
            true => Some(towards(ahead(npc.tile, facing), npc.tile)),
            false => is_apart.then(|| towards(player.tile(), npc.tile)),
        };
        let critical = from != Some(player.character.standing.direction);
        let victim = &mut player.character;
        let blow = blow::roll(
            &scene.content,
            npc.figures(scene.map.id).with([(Var::MinDamage, least), (Var::MaxDamage, most)]),
            &victim.figures(&scene.content),
            critical,
            dice,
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
        scene.note(StoryEvent::Struck { npc: index, player: session, aim, damage, critical, hp });
        Some(hit)
    }
}
