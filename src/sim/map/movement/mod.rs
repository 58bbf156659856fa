//! Walking, facing, doors and warps.

#[cfg(test)]
mod place_tests;
pub(super) mod sitting;
#[cfg(test)]
mod tests;

use std::collections::BTreeMap;

use eolib::protocol::net::server::*;

use eolib::protocol::{Coords, Direction};
use serde::{Deserialize, Serialize};

use super::{hazards, view};
use crate::content::Spot;
use crate::content::commands::Verb;
use crate::content::notice;
use crate::protocol::MAX_CHAR;
use crate::protocol::geometry::{ahead, neighbours, sees};
use crate::sim::npc::Npcs;
use crate::sim::quests::QuestStates;
use crate::sim::scene::pace::STEP;
use crate::sim::scene::{Outcome, QuestEvent, Refusal, Scene};
use crate::sim::{Dice, SessionId};

/// How long a door stays open. Clients close it after 3 s, and the extra time allows for a step
/// that is already on its way.
const DOOR_OPEN_MS: i64 = 4000;

/// The part of the wait to step through a player that the step before it has already taken.
const GHOST_SLACK_MS: i64 = 500;

/// When each door that has been opened closes, by `(x, y)`.
#[derive(Default, Clone, Serialize, Deserialize)]
pub struct Doors(BTreeMap<(i32, i32), i64>);

/// What a step can pass through.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
enum Passes {
    Nothing,
    Players,
    Anything,
}

impl Doors {
    pub(super) fn open(
        &mut self,
        scene: &mut Scene,
        session: SessionId,
        coords: Coords,
    ) -> Outcome {
        let player = scene.player(session)?;
        let door = scene.map.warp(coords).filter(|it| it.door > 0 && sees(player.tile(), coords));
        let lock = door.ok_or(Refusal::Ignored)?.door;
        if lock > 1 && !player.character.has_key(lock, &scene.content) {
            return Err(Refusal::reply(&DoorCloseServerPacket { key: lock.min(MAX_CHAR) }));
        }
        self.0.insert((coords.x, coords.y), scene.now_ms + DOOR_OPEN_MS);
        scene.show(coords, None, &DoorOpenServerPacket { coords });
        Ok(())
    }

    fn is_open(&self, tile: Coords, now_ms: i64) -> bool {
        self.0.get(&(tile.x, tile.y)).is_some_and(|closes_ms| now_ms < *closes_ms)
    }
}

/// The parts of a map that a step needs. A step onto a warp can move a quest on.
pub(super) struct Walker<'a> {
    pub scene: &'a mut Scene,
    pub npcs: &'a Npcs,
    pub doors: &'a Doors,
    pub quests: &'a mut QuestStates,
    pub dice: &'a mut Dice,
}

impl Walker<'_> {
    pub fn walk(
        self,
        session: SessionId,
        direction: Direction,
        to: Coords,
        timestamp: i32,
        through_players: bool,
    ) -> Outcome {
        let passes = if through_players { Passes::Players } else { Passes::Nothing };
        self.step(session, direction, to, timestamp, passes)
    }

    /// Takes a step that passes through anything, if the player may use `$warp`.
    pub fn glide(
        self,
        session: SessionId,
        direction: Direction,
        to: Coords,
        timestamp: i32,
    ) -> Outcome {
        let admin = self.scene.character(session)?.admin;
        let may = self.scene.content.command_levels.allow(Verb::Warp, admin);
        let passes = if may { Passes::Anything } else { Passes::Nothing };
        self.step(session, direction, to, timestamp, passes)
    }

    fn step(
        self,
        session: SessionId,
        direction: Direction,
        to: Coords,
        timestamp: i32,
        passes: Passes,
    ) -> Outcome {
        let Self { scene, npcs, doors, quests, dice } = self;
        // Even a step that is refused has closed the client's windows.
        scene.interrupt(session);
        let (player, warp, now_ms) =
            (scene.player(session)?, scene.map.warp(to).copied(), scene.now_ms);
        let (from, player_id, level) =
            (player.tile(), player.id, player.character.holdings.progress().level);
        let passes_all = passes == Passes::Anything && scene.map.contains(to);
        let is_clear = match warp {
            _ if passes_all => true,
            Some(warp) => (warp.door <= 0 || doors.is_open(to, now_ms)) && level >= warp.level,
            None => {
                let wait_ms = scene.content.rules.ghost_ms - GHOST_SLACK_MS;
                let passes_players =
                    passes == Passes::Players && player.pace.idle_ms(now_ms) >= wait_ms;
                !npcs.tiles.is_taken(to) && (passes_players || looks_free(scene, to))
            }
        };
        let player = scene.players.edit(session)?;
        let is_step = to == ahead(from, direction)
            && (passes_all || scene.map.is_walkable(to))
            && !player.character.standing.sitting;
        if !(is_step && is_clear && player.pace.allows(&STEP, timestamp, now_ms)) {
            if let Some(warp) = warp.filter(|warp| is_step && level < warp.level) {
                scene.notify(session, &notice::need_level_to_enter(warp.level));
            }
            // The client has already moved, so silence would leave it on the wrong tile.
            return scene.refresh(npcs, session);
        }
        player.character.standing.direction = direction;
        player.pace.note_step();
        if let Some(warp) = warp {
            let crossed = Spot { map: scene.map.id, tile: to };
            quests.runner(scene, dice, session).cross(crossed);
            // A quest may have sent the player elsewhere.
            if !scene.player(session)?.is_warping {
                scene.begin_warp(session, warp.to);
            }
            return Ok(());
        }
        step_to(scene, session, to)?;
        let step = WalkPlayerServerPacket { player_id, direction, coords: to };
        view::show_move(scene, session, from, &step)?;
        scene.players.note_for_quests(session, QuestEvent::Stepped);
        view::reveal(scene, npcs, session, from)?;
        hazards::step_on_spikes(scene, session)
    }
}

/// Returns whether a tile has no visible player. Hidden players block nobody.
fn looks_free(scene: &Scene, tile: Coords) -> bool {
    scene.player_tiles.on(tile).all(|other| scene.is_hidden(other))
}

fn step_to(scene: &mut Scene, session: SessionId, to: Coords) -> Outcome {
    scene.players.edit(session)?.has_just_warped = false;
    scene.move_player(session, to)
}

/// Pulls idle players into a warp beside them, so that nobody can block a doorway.
pub(super) fn pull_idlers_into_warps(scene: &mut Scene) {
    let wait_ms = scene.content.rules.hazards.warp_pull_ms;
    let idlers = scene.players.iter().filter(|(_, player)| {
        wait_ms > 0
            && player.is_eligible()
            && !player.has_just_warped
            && player.pace.idle_ms(scene.now_ms) >= wait_ms
    });
    let pulled = idlers.filter_map(|(session, player)| {
        let level = player.character.holdings.progress().level;
        let mut warps = neighbours(player.tile())
            .into_iter()
            .filter(|tile| scene.map.is_walkable(*tile))
            .filter_map(|tile| scene.map.warp(tile));
        Some((*session, warps.find(|warp| warp.door <= 1 && warp.level <= level)?.to))
    });
    for (session, to) in Vec::from_iter(pulled) {
        scene.begin_warp(session, to);
    }
}

pub(super) fn face(scene: &mut Scene, session: SessionId, direction: Direction) -> Outcome {
    let player = scene.players.edit(session)?;
    if player.character.standing.sitting {
        return Err(Refusal::Ignored);
    }
    player.character.standing.direction = direction;
    let player_id = player.id;
    scene.show_others(session, &FacePlayerServerPacket { player_id, direction });
    Ok(())
}
