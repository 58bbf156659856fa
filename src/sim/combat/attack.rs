//! A player's blow, shot or spell, at an NPC or at another player.

use eolib::protocol::net::server::*;
use eolib::protocol::r#pub::ItemSubtype;
use eolib::protocol::{Coords, Direction};

use super::onlookers::show_between;
use super::{Combat, party};
use crate::content::formula::{Figures, Var};
use crate::content::notice;
use crate::content::settings::Criticals;
use crate::protocol::Raw;
use crate::protocol::geometry::{ahead, towards};
use crate::sim::SessionId;
use crate::sim::character::outfit::{SHIELD, WEAPON};
use crate::sim::character::{blow, percentage, share_of};
use crate::sim::scene::pace::SWING;
use crate::sim::scene::{Departure, Outcome, QuestEvent, Refusal, Scene, StoryEvent, refuse};

/// What a player strikes with.
#[derive(Debug, Clone, Copy, Default)]
pub(super) struct Strike {
    pub spell: Option<i32>,
    /// The amounts added to the player's minimum and maximum damage.
    pub damage: [i32; 2],
}

/// Checks and shows a player's swing, and returns how many tiles their weapon reaches.
pub fn swing(
    scene: &mut Scene,
    session: SessionId,
    direction: Direction,
    timestamp: i32,
) -> Outcome<i32> {
    let player = scene.players.edit(session)?;
    if player.character.standing.sitting || !player.pace.allows(&SWING, timestamp, scene.now_ms) {
        return Err(Refusal::Ignored);
    }
    (player.character.standing.direction, player.chant) = (direction, None);
    let (player_id, character, content) = (player.id, &player.character, &*scene.content);
    let outfit = character.outfit(content);
    let reach = content.reach_of(outfit.get(WEAPON).map_or(0, |(item, _)| item));
    let rules = &content.rules.fights;
    if rules.weight_stops_blows && character.weight(content).current > character.stats.max_weight {
        return refuse(notice::too_heavy_to_fight());
    }
    let has_arrows = outfit.get(SHIELD).is_some_and(|(_, it)| it.subtype == ItemSubtype::Arrows);
    if reach.needs_arrows && !has_arrows {
        return refuse(notice::need_arrows());
    }
    if !player.pace.allows_another_swing(rules.max_swings_in_place) {
        return refuse(notice::swung_too_long());
    }
    scene.show_others(session, &AttackPlayerServerPacket { player_id, direction });
    Ok(reach.tiles)
}

impl Combat<'_> {
    /// Lands a [`swing`] on the first NPC or foe within `reach` tiles ahead of the player.
    pub fn land_swing(&mut self, session: SessionId, direction: Direction, reach: i32) -> Outcome {
        let mut tile = self.scene.player(session)?.tile();
        for _ in 0..reach {
            tile = ahead(tile, direction);
            let npc = self.npcs.tiles.on(tile).find(|index| self.can_aim_at(session, *index));
            let foe = self.scene.player_tiles.on(tile).find(|other| self.are_foes(session, *other));
            if let Some(index) = npc {
                self.require_unclaimed(session, index, Strike::default())?;
                return self.hit_npc(session, index, Strike::default());
            }
            if let Some(foe) = foe {
                self.scene.can_save()?;
                return self.hit_player(session, foe, Strike::default());
            }
            if !self.scene.map.is_walkable(tile) {
                break;
            }
        }
        Ok(())
    }

    pub(super) fn can_aim_at(&self, session: SessionId, index: i32) -> bool {
        let both = self.scene.players.get(&session).zip(self.npcs.get(index));
        both.is_some_and(|(player, npc)| {
            npc.is_alive() && npc.kind.fights() && player.knows_npc(npc.kind.id)
        })
    }

    pub(super) fn are_foes(&self, attacker: SessionId, victim: SessionId) -> bool {
        let Scene { map, content, players, .. } = &*self.scene;
        map.fixtures.is_pk
            && !content.town.arenas.contains_key(&map.id)
            && attacker != victim
            && (content.rules.fights.pk_within_parties
                || !party::are_allies(players, attacker, victim))
            && players.get(&victim).is_some_and(|player| player.is_eligible())
    }

    /// Refuses a blow at an NPC that somebody outside the player's party has just struck.
    pub(super) fn require_unclaimed(
        &mut self,
        session: SessionId,
        index: i32,
        strike: Strike,
    ) -> Outcome {
        // Any blow may be a kill, which must be saved.
        self.scene.can_save()?;
        let (rules, npc) = (&self.scene.content.rules.fights, self.npcs.find(index)?);
        let since_ms = self.scene.now_ms - rules.kill_steal_protection_ms;
        let claim = npc.claim.filter(|(_, at_ms)| {
            *at_ms > since_ms && !rules.kill_steal_except.contains(&npc.kind.id)
        });
        if claim
            .is_none_or(|(claimant, _)| party::are_allies(&self.scene.players, session, claimant))
        {
            return Ok(());
        }
        self.tell_hit(session, index, 0, strike, NpcKillStealProtectionState::Protected)?;
        Err(Refusal::Ignored)
    }

    /// Rolls a player's damage to a target that stands on `tile` and looks towards `facing`.
    fn roll(
        &mut self,
        session: SessionId,
        strike: Strike,
        target: &Figures,
        tile: Coords,
        facing: Direction,
    ) -> Outcome<i32> {
        let (attacker, content) = (self.scene.character(session)?, &self.scene.content);
        let rules = &content.rules.fights;
        let Criticals { from_behind, unhurt_npc, unhurt_player } =
            if strike.spell.is_some() { rules.critical_spells } else { rules.critical_blows };
        let if_unhurt = if target.get(Var::Npc) == 0.0 { unhurt_player } else { unhurt_npc };
        let critical = from_behind && towards(tile, attacker.standing.spot.tile) != facing
            || if_unhurt && target.get(Var::Hp) == target.get(Var::MaxHp);
        let [least, most] = strike.damage;
        let figures = attacker.figures(content).with([
            (Var::MinDamage, attacker.stats.min_damage + least),
            (Var::MaxDamage, attacker.stats.max_damage + most),
        ]);
        Ok(blow::roll(content, figures, target, critical, self.dice))
    }

    pub(super) fn hit_npc(&mut self, session: SessionId, index: i32, strike: Strike) -> Outcome {
        let (npc, now_ms) = (self.npcs.find(index)?, self.scene.now_ms);
        let figures = npc.figures(self.scene.map.id);
        let blow = self.roll(session, strike, &figures, npc.tile, npc.direction)?;
        let npc = self.npcs.get_mut(index).ok_or(Refusal::Missing)?;
        let damage = blow.min(npc.hp);
        npc.take_hit(session, damage, now_ms, &self.scene.content);
        npc.claim = Some((session, now_ms));
        let hp = npc.hp;
        self.scene.note(StoryEvent::Swung { player: session, npc: index, damage, hp });
        self.npcs.rally(self.scene, index, session);
        if hp > 0 {
            let state = NpcKillStealProtectionState::Unprotected;
            return self.tell_hit(session, index, damage, strike, state);
        }
        let shown = if self.scene.content.rules.fights.limit_damage_shown { damage } else { blow };
        self.kill(session, index, shown, strike.spell)?;
        self.npcs.despawn_children_of(self.scene, index);
        Ok(())
    }

    /// Tells the attacker of a blow. Onlookers are told only if kill-steal protection allowed it.
    fn tell_hit(
        &mut self,
        session: SessionId,
        npc_index: i32,
        damage: i32,
        strike: Strike,
        state: NpcKillStealProtectionState,
    ) -> Outcome {
        let (player, npc) = (self.scene.player(session)?, self.npcs.find(npc_index)?);
        let (player_id, shown_id) = (player.id, self.scene.shown_id(session));
        let standing = player.character.standing;
        let hp_percentage = percentage(npc.hp, npc.kind.max_hp());
        let is_allowed = state == NpcKillStealProtectionState::Unprotected;
        let kill_steal_protection = Some(state);
        if let Some(spell_id) = strike.spell {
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
            if is_allowed {
                self.scene.show(npc.tile, Some(session), &seen);
            }
            let (caster_id, caster_tp) = (player_id, Some(standing.tp));
            let own = CastReplyServerPacket { caster_id, caster_tp, kill_steal_protection, ..seen };
            self.scene.send(session, &own);
        } else {
            let seen = NpcReplyServerPacket {
                player_id: shown_id,
                player_direction: standing.direction,
                npc_index,
                damage,
                hp_percentage,
                kill_steal_protection: None,
            };
            if is_allowed {
                self.scene.show(npc.tile, Some(session), &seen);
            }
            self.scene
                .send(session, &NpcReplyServerPacket { player_id, kill_steal_protection, ..seen });
        }
        Ok(())
    }

    pub(super) fn hit_player(
        &mut self,
        session: SessionId,
        other: SessionId,
        strike: Strike,
    ) -> Outcome {
        let victim = self.scene.character(other)?;
        let (tile, facing) = (victim.standing.spot.tile, victim.standing.direction);
        let blow =
            self.roll(session, strike, &victim.figures(&self.scene.content), tile, facing)?;
        let scene = &mut *self.scene;
        let (share, victim) =
            (scene.content.rules.fights.pk_damage_share, scene.players.edit(other)?);
        // A blow that lands is never scaled down to a miss.
        let least = i32::from(blow > 0 && share > 0.0);
        let damage = share_of(blow, share).max(least).min(victim.character.standing.hp);
        victim.character.standing.hp -= damage;
        let (victim_id, hp_percentage, vitals) =
            (victim.id, victim.character.hp_percentage(), victim.vitals());
        let (direction, dead) = (scene.character(session)?.standing.direction, vitals.hp == 0);
        scene.note(StoryEvent::Fought { player: session, victim: other, damage, hp: vitals.hp });
        show_between(scene, session, other, |viewer| {
            match strike.spell.filter(|_| viewer.can_draw_spell) {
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
        })?;
        scene.send(other, &vitals);
        if dead {
            scene.players.note_for_quests(session, QuestEvent::KilledPlayer);
            scene.depart(other, Departure::Died);
        }
        Ok(())
    }
}
