//! Lets players sit on the floor and on chairs.

use eolib::protocol::Coords;
use eolib::protocol::net::server::*;

use super::{looks_free, step_to};
use crate::content::notice;
use crate::protocol::geometry::{ahead, direction_to};
use crate::sim::SessionId;
use crate::sim::character::seating::{sides, sit_state};
use crate::sim::map::view;
use crate::sim::npc::Npcs;
use crate::sim::scene::{Outcome, Refusal, Scene, refuse};

pub fn sit(scene: &mut Scene, session: SessionId) -> Outcome {
    let player = scene.players.edit(session)?;
    if std::mem::replace(&mut player.character.standing.sitting, true) {
        return Err(Refusal::Ignored);
    }
    let (player_id, coords, direction) =
        (player.id, player.tile(), player.character.standing.direction);
    scene.send(session, &SitReplyServerPacket { player_id, coords, direction });
    scene.show_others(session, &SitPlayerServerPacket { player_id, coords, direction });
    Ok(())
}

pub fn sit_on_chair(scene: &mut Scene, npcs: &Npcs, session: SessionId, coords: Coords) -> Outcome {
    let is_free = looks_free(scene, coords);
    let player = scene.players.edit(session)?;
    let (player_id, from, standing) = (player.id, player.tile(), &mut player.character.standing);
    let side = direction_to(coords, from).filter(|side| sides(&scene.map, coords).contains(side));
    let direction = side.filter(|_| !standing.sitting).ok_or(Refusal::Ignored)?;
    if !is_free {
        return refuse(notice::chair_taken());
    }
    (standing.sitting, standing.direction) = (true, direction);
    scene.interrupt(session);
    step_to(scene, session, coords)?;
    scene.send(session, &ChairReplyServerPacket { player_id, coords, direction });
    view::show_move(
        scene,
        session,
        from,
        &ChairPlayerServerPacket { player_id, coords, direction },
    )?;
    view::reveal(scene, npcs, session, from)
}

/// Stands a player up. From a chair they step to the tile that it faces, whoever is there, so
/// that nobody can be penned in.
pub fn stand(scene: &mut Scene, npcs: &Npcs, session: SessionId) -> Outcome {
    let player = scene.players.edit(session)?;
    let (player_id, from, standing) = (player.id, player.tile(), &mut player.character.standing);
    let (was, front) = (sit_state(standing, &scene.map), ahead(from, standing.direction));
    standing.sitting = false;
    match was {
        SitState::Floor => {
            scene.send(session, &SitCloseServerPacket { player_id, coords: from });
            scene.show_others(session, &SitRemoveServerPacket { player_id, coords: from });
            Ok(())
        }
        SitState::Chair => {
            let coords = if scene.map.is_walkable(front) { front } else { from };
            scene.interrupt(session);
            step_to(scene, session, coords)?;
            scene.send(session, &ChairCloseServerPacket { player_id, coords });
            view::show_move(scene, session, from, &ChairRemoveServerPacket { player_id, coords })?;
            view::reveal(scene, npcs, session, from)
        }
        _ => Err(Refusal::Ignored),
    }
}
