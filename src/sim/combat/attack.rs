//! A player's blow, shot or spell, at an NPC or at another player.

use eolib::protocol::net::server::*;
use eolib::protocol::r#pub::ItemSubtype;
use eolib::protocol::{Coords, Direction};

use super::blow;
use crate::content::formula::{Figures, Var};
use crate::content::notice;
use crate::protocol::Raw;
use crate::protocol::geometry::{ahead, towards};
use crate::sim::character::{percentage, share_of};
use crate::sim::effects::Departure;
use crate::sim::gear::{SHIELD, WEAPON};
use crate::sim::movement::SWING;
use crate::sim::quests::QuestEvent;
use crate::sim::replay::StoryEvent;
use crate::sim::{MapSim, SessionId};

/// What a player strikes with.
#[derive(Debug, Clone, Copy, Default)]
pub(in crate::sim) struct Force {
    pub spell: Option<i32>,
    /// Added to the player's own least and most.
    pub damage: [i32; 2],
}

impl MapSim {
    pub(in crate::sim) fn attack(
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
        (player.character.standing.direction, player.chant) = (direction, None);
        let (player_id, mut tile, character) = (player.id, player.tile(), &player.character);
        let outfit = character.outfit(&self.content);
        let reach = self.content.reach_of(outfit.get(WEAPON).map_or(0, |(item, _)| item));
        if character.holdings.weight(&self.content) > character.stats.max_weight.into() {
            return self.refuse(session, notice::too_heavy_to_fight());
        }
        if reach.needs_arrows
            && outfit.get(SHIELD).is_none_or(|(_, item)| item.subtype != ItemSubtype::Arrows)
        {
            return self.refuse(session, notice::need_arrows());
        }
        self.show_others(session, &AttackPlayerServerPacket { player_id, direction });
        if self.knock_out(session, direction).is_some() {
            return Some(());
        }

        for _ in 0..reach.tiles {
            tile = ahead(tile, direction);
            let npc = self.npcs.tiles.on(tile).find(|index| self.can_aim_at(session, *index));
            let foe = self.player_tiles.on(tile).find(|other| self.are_foes(session, *other));
            if let Some(index) = npc {
                self.may_hurt_npc(session, index, Force::default())?;
                return self.hit_npc(session, index, Force::default());
            }
            if let Some(foe) = foe {
                self.or_explain(session, self.can_save())?;
                return self.hit_player(session, foe, Force::default());
            }
            if !self.map.is_walkable(tile) {
                break;
            }
        }
        None
    }

    pub(in crate::sim) fn can_aim_at(&self, session: SessionId, index: i32) -> bool {
        let both = self.players.get(&session).zip(self.npcs.get(index));
        both.is_some_and(|(player, npc)| {
            npc.is_alive() && npc.kind.fights() && player.knows_npc(npc.kind.id)
        })
    }

    pub(in crate::sim) fn are_foes(&self, attacker: SessionId, victim: SessionId) -> bool {
        self.map.fixtures.is_pk
            && self.arena().is_none()
            && !self.are_allies(attacker, victim)
            && self.players.get(&victim).is_some_and(|player| player.is_eligible())
    }

    /// Tells the player if not.
    pub(in crate::sim) fn may_hurt_npc(
        &mut self,
        session: SessionId,
        index: i32,
        force: Force,
    ) -> Option<()> {
        // Any blow may be a kill, which must be saved.
        self.or_explain(session, self.can_save())?;
        let lapse_ms = self.content.rules.kill_steal_protection_ms;
        let claim = self.npcs.get(index)?.claim.filter(|(_, at_ms)| self.now_ms < at_ms + lapse_ms);
        if claim.is_none_or(|(claimant, _)| self.are_allies(session, claimant)) {
            return Some(());
        }
        self.tell_hit(session, index, 0, force, NpcKillStealProtectionState::Protected).and(None)
    }

    /// `facing` is the way that the target looks from its tile.
    fn roll(
        &mut self,
        session: SessionId,
        force: Force,
        target: &Figures,
        tile: Coords,
        facing: Direction,
    ) -> Option<i32> {
        let attacker = self.character(session)?;
        let critical = towards(tile, attacker.standing.spot.tile) != facing;
        let [least, most] = force.damage;
        let figures = attacker.figures(&self.content).with([
            (Var::MinDamage, attacker.stats.min_damage + least),
            (Var::MaxDamage, attacker.stats.max_damage + most),
        ]);
        Some(blow::roll(&self.content.formulas, figures, target, critical, &mut self.dice))
    }

    pub(in crate::sim) fn hit_npc(
        &mut self,
        session: SessionId,
        index: i32,
        force: Force,
    ) -> Option<()> {
        let npc = self.npcs.get(index)?;
        let blow = self.roll(session, force, &npc.figures(self.map.id), npc.tile, npc.direction)?;
        let npc = self.npcs.get_mut(index)?;
        let damage = blow.min(npc.hp);
        npc.suffer(session, damage, self.now_ms, self.content.rules.npc_recover_ms);
        let hp = npc.hp;
        npc.claim = Some((session, self.now_ms));
        self.note(StoryEvent::Swung { player: session, npc: index, damage, hp });
        self.rally(index, session);
        if hp > 0 {
            return self.tell_hit(
                session,
                index,
                damage,
                force,
                NpcKillStealProtectionState::Unprotected,
            );
        }
        self.kill(session, index, damage, force.spell);
        self.bury_children_of(index);
        Some(())
    }

    /// Onlookers see only a blow that was allowed.
    fn tell_hit(
        &mut self,
        session: SessionId,
        npc_index: i32,
        damage: i32,
        force: Force,
        state: NpcKillStealProtectionState,
    ) -> Option<()> {
        let (player, npc) = (self.players.get(&session)?, self.npcs.get(npc_index)?);
        let (player_id, shown_id) = (player.id, self.shown_id(session));
        let standing = player.character.standing;
        let hp_percentage = percentage(npc.hp, npc.kind.max_hp());
        let seen_at = (state == NpcKillStealProtectionState::Unprotected).then_some(npc.tile);
        let Some(spell_id) = force.spell else {
            let seen = NpcReplyServerPacket {
                player_id: shown_id,
                player_direction: standing.direction,
                npc_index,
                damage,
                hp_percentage,
                kill_steal_protection: None,
            };
            seen_at.and_then(|tile| self.show(tile, Some(session), &seen));
            return self.send(
                session,
                &NpcReplyServerPacket { player_id, kill_steal_protection: Some(state), ..seen },
            );
        };
        let seen = CastReplyServerPacket {
            spell_id,
            caster_id: shown_id,
            caster_direction: standing.direction,
            npc_index,
            damage,
            hp_percentage,
            caster_tp: None,
            kill_steal_protection: None,
        };
        seen_at.and_then(|tile| self.show(tile, Some(session), &seen));
        self.send(
            session,
            &CastReplyServerPacket {
                caster_id: player_id,
                caster_tp: Some(standing.tp),
                kill_steal_protection: Some(state),
                ..seen
            },
        )
    }

    pub(in crate::sim) fn hit_player(
        &mut self,
        session: SessionId,
        other: SessionId,
        force: Force,
    ) -> Option<()> {
        let victim = self.character(other)?;
        let (tile, facing) = (victim.standing.spot.tile, victim.standing.direction);
        let blow = self.roll(session, force, &victim.figures(&self.content), tile, facing)?;
        let share = self.content.rules.pk_damage_share;
        let victim = self.players.get_mut(&other)?;
        // A blow that lands is never scaled down to a miss.
        let damage = share_of(blow, share)
            .max((blow > 0 && share > 0.0).into())
            .min(victim.character.standing.hp);
        victim.character.standing.hp -= damage;
        let (victim_id, hp_percentage, vitals) =
            (victim.id, victim.character.hp_percentage(), victim.vitals());
        let (direction, dead) = (self.character(session)?.standing.direction, vitals.hp == 0);
        self.note(StoryEvent::Fought { player: session, victim: other, damage, hp: vitals.hp });
        self.show_deed(session, other, |viewer| {
            match force.spell.filter(|_| viewer.can_draw_spell) {
                None => Raw::of(&AvatarReplyServerPacket {
                    player_id: viewer.actor_id,
                    victim_id,
                    damage,
                    direction,
                    hp_percentage,
                    dead,
                }),
                Some(spell_id) => Raw::of(&AvatarAdminServerPacket {
                    caster_id: viewer.actor_id,
                    victim_id,
                    damage,
                    caster_direction: direction,
                    hp_percentage,
                    victim_died: dead,
                    spell_id,
                }),
            }
        });
        self.send(other, &vitals);
        dead.then(|| {
            self.credit_feat(session, QuestEvent::KilledPlayer);
            self.depart(other, Departure::Died);
        })
    }
}
