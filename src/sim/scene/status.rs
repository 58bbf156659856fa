//! Keeps a client's display of its own character up to date: stats, experience, points and
//! inventory.

use eolib::protocol::net::server::*;
use eolib::protocol::net::{Item, Weight};
use eolib::protocol::r#pub::ItemType;

use super::{Outcome, Scene};
use crate::content::GOLD;
use crate::sim::SessionId;
use crate::sim::character::Stats;

/// Recalculates a player's stats, and sends them to the player if they have changed.
pub fn update_stats(scene: &mut Scene, session: SessionId) -> Outcome {
    let character = &mut scene.players.edit(session)?.character;
    let before = character.stats;
    character.work_out_stats(&scene.content);
    if character.stats == before { Ok(()) } else { tell_stats(scene, session) }
}

/// Sends a player their stats if their maximum weight has changed, since the replies to an
/// equipment change and to a reset leave it out.
pub fn tell_max_weight(scene: &mut Scene, session: SessionId, before: Stats) -> Outcome {
    let is_same = scene.character(session)?.stats.max_weight == before.max_weight;
    if is_same { Ok(()) } else { tell_stats(scene, session) }
}

pub fn tell_stats(scene: &mut Scene, session: SessionId) -> Outcome {
    let character = scene.character(session)?;
    let (class_id, stats) = (scene.content.shown_class(character.class), character.stats.update());
    scene.send(session, &RecoverListServerPacket { class_id, stats });
    tell_vitals(scene, session)
}

/// Tells a player their HP and TP.
pub fn tell_vitals(scene: &mut Scene, session: SessionId) -> Outcome {
    scene.send(session, &scene.player(session)?.vitals());
    Ok(())
}

/// Tells of experience that no kill packet carries, and of the new level if there is one.
pub fn tell_gains(scene: &mut Scene, session: SessionId, levelled: bool) -> Outcome {
    let character = scene.character(session)?;
    let ((experience, new), karma) = (character.experience_and_level(), character.repute.karma);
    // EndlessClient takes points from this packet alone, and a level of 0 means no new one.
    let level_up = Some(if levelled { new.level } else { 0 });
    let (stat_points, skill_points) = (Some(new.stat_points), Some(new.skill_points));
    let gains = RecoverReplyServerPacket { experience, karma, level_up, stat_points, skill_points };
    scene.send(session, &gains);
    if !levelled {
        // eoweb draws the new experience only at its next change of HP or TP.
        return tell_vitals(scene, session);
    }
    tell_points(scene, session)?;
    show_new_level(scene, session)
}

/// Shows a new level, and sends all stats, since the packets for a level carry only the maximums.
pub fn show_new_level(scene: &mut Scene, session: SessionId) -> Outcome {
    tell_stats(scene, session)?;
    let player_id = scene.player(session)?.id;
    scene.show_others(session, &ItemAcceptServerPacket { player_id });
    Ok(())
}

pub fn tell_points(scene: &mut Scene, session: SessionId) -> Outcome {
    let (_, LevelUpStats { stat_points, skill_points, max_hp, max_tp, max_sp, .. }) =
        scene.character(session)?.experience_and_level();
    let points =
        RecoverTargetGroupServerPacket { stat_points, skill_points, max_hp, max_tp, max_sp };
    scene.send(session, &points);
    Ok(())
}

/// Returns how many of an item a player now carries, and the weight of all that they carry.
pub fn carried(scene: &Scene, session: SessionId, id: i32) -> Outcome<(Item, Weight)> {
    let character = scene.character(session)?;
    Ok((Item { id, amount: character.holdings.amount(id) }, character.weight(&scene.content)))
}

/// Sets a client's count of an item, and its weight, with no notice on its screen.
pub fn correct_count(scene: &mut Scene, session: SessionId, item: i32) -> Outcome {
    // If the client's files lack the item, only the weight can be told.
    let item = if scene.lacks_item(session, item) { GOLD } else { item };
    let (left, weight) = carried(scene, session, item)?;
    if item == GOLD && left.amount == 0 {
        // EndlessClient disconnects if gold is not in its item list, and only this packet can list
        // an amount of 0.
        scene.send(session, &ItemKickServerPacket { item: left, current_weight: weight.current });
    } else {
        let item_type = ItemType::General;
        let reply =
            ItemReplyServerPacket { item_type, used_item: left, weight, item_type_data: None };
        scene.send(session, &reply);
    }
    Ok(())
}
