//! Walking, facing, doors and warps.

mod pace;
#[cfg(test)]
mod place_tests;
mod sitting;
#[cfg(test)]
mod tests;

use std::collections::BTreeMap;

use eolib::protocol::net::server::*;

use eolib::protocol::{Coords, Direction};
use serde::{Deserialize, Serialize};

pub(super) use self::pace::{Pace, SWING};
pub(super) use self::sitting::sit_state;
use super::effects::Mail;
use super::quests::QuestEvent;
use super::{MapSim, SessionId};
use crate::content::Spot;
use crate::content::notice;
use crate::protocol::MAX_CHAR;
use crate::protocol::geometry::{ahead, neighbours, sees};

/// Clients close a door after 3 s; the rest is for a step that is already on its way.
const DOOR_OPEN_MS: i64 = 4000;

/// Standing still this long, a step's own time included, lets a player step through another.
const GHOST_WAIT_MS: i64 = 3500;

/// When each door that has been opened closes, by `(x, y)`.
#[derive(Default, Clone, Serialize, Deserialize)]
pub(super) struct Doors(BTreeMap<(i32, i32), i64>);

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Gait {
    Plain,
    ThroughPlayers,
    ThroughAnything,
}

impl MapSim {
    pub(super) fn walk(
        &mut self,
        session: SessionId,
        direction: Direction,
        to: Coords,
        timestamp: i32,
        gait: Gait,
    ) -> Option<()> {
        // Even a step that is refused has closed the client's windows.
        self.interrupt(session);
        let warp = self.map.warp(to).copied();
        let player = self.players.get(&session)?;
        let (from, player_id) = (player.tile(), player.id);
        let passes_all = gait == Gait::ThroughAnything && self.map.contains(to);
        let is_clear = passes_all
            || match warp {
                Some(warp) => {
                    let is_open = warp.door <= 0
                        || self
                            .doors
                            .0
                            .get(&(to.x, to.y))
                            .is_some_and(|closes_ms| self.now_ms < *closes_ms);
                    is_open && player.character.holdings.progress().level >= warp.level
                }
                None => {
                    let passes_players = gait == Gait::ThroughPlayers
                        && player.pace.idle_ms(self.now_ms) >= GHOST_WAIT_MS;
                    !self.npcs.tiles.is_taken(to) && (passes_players || self.looks_free(to))
                }
            };
        let player = self.players.get_mut(&session)?;
        let is_step = to == ahead(from, direction)
            && (passes_all || self.map.is_walkable(to))
            && !player.character.standing.sitting;
        if !(is_step && is_clear && player.pace.allows(&pace::STEP, timestamp, self.now_ms)) {
            let level = player.character.holdings.progress().level;
            if let Some(warp) = warp.filter(|warp| is_step && level < warp.level) {
                self.refuse::<()>(session, notice::need_level_to_enter(warp.level));
            }
            // The client has already moved, so silence would leave it on the wrong tile.
            return self.refresh(session);
        }
        player.character.standing.direction = direction;
        if let Some(warp) = warp {
            self.cross(session, Spot { map: self.map.id, tile: to });
            // A quest may have sent them elsewhere.
            self.players.get(&session).filter(|player| !player.is_warping)?;
            return self.begin_warp(session, warp.to);
        }
        self.move_player(session, to);
        self.show_move(session, from, &WalkPlayerServerPacket { player_id, direction, coords: to });
        self.credit_feat(session, QuestEvent::Stepped);
        self.reveal(session, from);
        self.tread(session)
    }

    /// Of players, since those who hide are in nobody's way.
    fn looks_free(&self, tile: Coords) -> bool {
        self.player_tiles.on(tile).all(|other| self.is_hidden(other))
    }

    fn move_player(&mut self, session: SessionId, to: Coords) -> Option<()> {
        let player = self.players.get_mut(&session)?;
        player.has_just_warped = false;
        let from = std::mem::replace(&mut player.character.standing.spot.tile, to);
        self.player_tiles.shift(session, from, to);
        Some(())
    }

    /// Ends all that a player does standing still. Clients close their windows without a word.
    pub(super) fn interrupt(&mut self, session: SessionId) -> Option<()> {
        let player = self.players.get_mut(&session)?;
        (player.dialog, player.container, player.board, player.chant) = (None, None, None, None);
        self.cancel_trade(session)
    }

    /// The player keeps their tile, so that a logout in mid-warp is never saved on the warp.
    pub(super) fn begin_warp(&mut self, session: SessionId, to: Spot) -> Option<()> {
        self.interrupt(session);
        self.players.get_mut(&session)?.is_warping = true;
        self.flush(session);
        self.effects.mail(session, Mail::Warp(to));
        Some(())
    }

    /// Unlike a step onto a warp, it cannot be undone by logging out. `None` if there is no such tile.
    pub(super) fn send_to(
        &mut self,
        session: SessionId,
        to: Spot,
        effect: WarpEffect,
    ) -> Option<()> {
        self.content.maps.get(&to.map).filter(|map| map.contains(to.tile))?;
        let player = self.players.get_mut(&session)?;
        (player.scroll_to, player.warp_effect) = (Some(to), Some(effect));
        player.save_standing(self.now_ms, &mut self.effects);
        self.begin_warp(session, to)
    }

    /// So that nobody can block a doorway by standing in it.
    pub(super) fn pull_idlers_into_warps(&mut self) {
        let wait_ms = self.content.rules.warp_pull_ms;
        let idlers = self.players.iter().filter(|(_, player)| {
            wait_ms > 0
                && player.is_eligible()
                && !player.has_just_warped
                && player.pace.idle_ms(self.now_ms) >= wait_ms
        });
        let pulled = idlers.filter_map(|(session, player)| {
            let level = player.character.holdings.progress().level;
            let mut warps = neighbours(player.tile())
                .into_iter()
                .filter(|tile| self.map.is_walkable(*tile))
                .filter_map(|tile| self.map.warp(tile));
            Some((*session, warps.find(|warp| warp.door <= 1 && warp.level <= level)?.to))
        });
        for (session, to) in Vec::from_iter(pulled) {
            self.begin_warp(session, to);
        }
    }

    pub(super) fn face(&mut self, session: SessionId, direction: Direction) -> Option<()> {
        let player =
            self.players.get_mut(&session).filter(|player| !player.character.standing.sitting)?;
        player.character.standing.direction = direction;
        let player_id = player.id;
        self.show_others(session, &FacePlayerServerPacket { player_id, direction })
    }

    pub(super) fn open_door(&mut self, session: SessionId, coords: Coords) -> Option<()> {
        let player = self.players.get(&session).filter(|player| sees(player.tile(), coords))?;
        let lock = self.map.warp(coords).filter(|warp| warp.door > 0)?.door;
        if lock > 1 && !player.character.has_key(lock, &self.content) {
            return self.send(session, &DoorCloseServerPacket { key: lock.min(MAX_CHAR) });
        }
        self.doors.0.insert((coords.x, coords.y), self.now_ms + DOOR_OPEN_MS);
        self.show(coords, None, &DoorOpenServerPacket { coords })
    }
}
