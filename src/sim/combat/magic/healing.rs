//! Spells that heal the caster, another player or a party.

use std::collections::BTreeSet;

use eolib::protocol::net::server::*;

use crate::protocol::Raw;
use crate::protocol::geometry::sees;
use crate::sim::SessionId;
use crate::sim::combat::onlookers::show_between;
use crate::sim::combat::party::members_here;
use crate::sim::scene::{Outcome, Player, Scene, status};

/// Heals a player by up to `most` HP. Returns the HP gained, and the player's new health.
fn heal(scene: &mut Scene, session: SessionId, most: i32) -> Outcome<(i32, GroupHealTargetPlayer)> {
    let Player { id, character, .. } = scene.players.edit(session)?;
    let gain = most.min(character.stats.max_hp - character.standing.hp);
    character.standing.hp += gain;
    let (hp_percentage, hp) = (character.hp_percentage(), character.standing.hp);
    Ok((gain, GroupHealTargetPlayer { player_id: *id, hp_percentage, hp }))
}

pub(super) fn caster(scene: &mut Scene, session: SessionId, spell_id: i32, most: i32) -> Outcome {
    let (spell_heal_hp, GroupHealTargetPlayer { player_id, hp_percentage, hp }) =
        heal(scene, session, most)?;
    let tp = scene.character(session)?.standing.tp;
    show_between(scene, session, session, |viewer| {
        let [hp, tp] = [hp, tp].map(|own| (viewer.session == session).then_some(own));
        let heal = SpellTargetSelfServerPacket {
            player_id,
            spell_id,
            spell_heal_hp,
            hp_percentage,
            hp,
            tp,
        };
        Raw::of(&heal).filter(|_| viewer.can_draw_spell)
    })
}

pub(super) fn other(
    scene: &mut Scene,
    session: SessionId,
    other: SessionId,
    spell_id: i32,
    most: i32,
) -> Outcome {
    let (spell_heal_hp, healed) = heal(scene, other, most)?;
    let direction = scene.character(session)?.standing.direction;
    show_between(scene, session, other, |viewer| {
        let heal = SpellTargetOtherServerPacket {
            victim_id: healed.player_id,
            caster_id: viewer.actor_id,
            // This field is the caster's direction, which eolib misnames.
            target_type: i32::from(direction).into(),
            spell_id,
            spell_heal_hp,
            hp_percentage: healed.hp_percentage,
            hp: (viewer.session == other).then_some(healed.hp),
        };
        Raw::of(&heal).filter(|_| viewer.can_draw_spell)
    })?;
    // EndlessClient ignores a heal if it cannot see the caster.
    status::tell_vitals(scene, other)
}

pub(super) fn party(
    scene: &mut Scene,
    session: SessionId,
    spell_id: i32,
    spell_heal_hp: i32,
) -> Outcome {
    let mut healed = Vec::new();
    for member in members_here(&scene.players, session) {
        healed.push((scene.player(member)?.tile(), member, heal(scene, member, spell_heal_hp)?.1));
    }
    let caster = scene.player(session)?;
    let (own_id, caster_tp) = (caster.id, caster.character.standing.tp);
    // Members may be far apart, so each viewer is told only of the members in their view.
    let viewers = healed.iter().flat_map(|(tile, ..)| scene.player_tiles.seeing(*tile));
    for viewer in BTreeSet::from_iter(viewers) {
        let eye = scene.player(viewer)?.tile();
        let seen = healed.iter().filter(|(tile, member, _)| {
            sees(eye, *tile) && (*member == viewer || !scene.is_hidden(*member))
        });
        let players = Vec::from_iter(seen.map(|(.., it)| it.clone()));
        let caster_id = if viewer == session { own_id } else { scene.shown_id(session) };
        if !players.is_empty() {
            let heal = SpellTargetGroupServerPacket {
                spell_id,
                caster_id,
                caster_tp,
                spell_heal_hp,
                players,
            };
            scene.send(viewer, &heal);
        }
    }
    // A client with old files may not be sent that packet.
    let mut others = healed.into_iter().filter(|(_, member, _)| *member != session);
    others.try_for_each(|(_, member, _)| status::tell_vitals(scene, member))
}
