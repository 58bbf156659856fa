//! Walking, facing, sitting, doors and stepping onto warps.

mod pace;
#[cfg(test)]
mod tests;

use std::collections::BTreeMap;

use eolib::protocol::net::server::*;
use eolib::protocol::r#pub::ItemType;
use eolib::protocol::{Coords, Direction};
use serde::{Deserialize, Serialize};

pub(super) use self::pace::{Pace, SWING};
use super::effects::Mail;
use super::{MapSim, SessionId};
use crate::packet::MAX_CHAR;
use crate::packet::geometry::{ahead, sees};

/// Clients close a door after 3 s; the rest is for a step that is already on its way.
const DOOR_OPEN_MS: i64 = 4000;

/// Standing still this long, a step's own time included, lets a player step through another.
const GHOST_WAIT_MS: i64 = 3500;

/// When each door that has been opened closes, by `(x, y)`.
#[derive(Default, Clone, Serialize, Deserialize)]
pub(super) struct Doors(BTreeMap<(i32, i32), i64>);

impl MapSim {
    pub(super) fn walk(
        &mut self,
        session: SessionId,
        direction: Direction,
        to: Coords,
        timestamp: i32,
        through_players: bool,
    ) -> Option<()> {
        let warp = self.map.warp(to).copied();
        let player = self.players.get(&session)?;
        let (from, player_id) = (player.tile(), player.id);
        let is_clear = match warp {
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
                let passes_players =
                    through_players && player.pace.idle_ms(self.now_ms) >= GHOST_WAIT_MS;
                !self.npcs.tiles.is_taken(to) && (passes_players || !self.player_tiles.is_taken(to))
            }
        };
        let player = self.players.get_mut(&session)?;
        let is_step = to == ahead(from, direction)
            && self.map.is_walkable(to)
            && !player.character.standing.sitting;
        if !(is_step && is_clear && player.pace.allows(&pace::STEP, timestamp, self.now_ms)) {
            // The client has already moved, so silence would leave it on the wrong tile.
            return self.refresh(session);
        }
        player.character.standing.direction = direction;
        if let Some(warp) = warp {
            // It keeps its tile, so that a logout in mid-warp is never saved on the warp.
            player.is_warping = true;
            self.flush(session);
            self.effects.mail(session, Mail::Warp(warp.to));
            return Some(());
        }
        player.character.standing.spot.tile = to;
        self.player_tiles.shift(session, from, to);
        self.show_gone(
            from,
            Some(session),
            &WalkPlayerServerPacket { player_id, direction, coords: to },
        );
        self.reveal(session, from)
    }

    pub(super) fn face(&mut self, session: SessionId, direction: Direction) -> Option<()> {
        let player =
            self.players.get_mut(&session).filter(|player| !player.character.standing.sitting)?;
        player.character.standing.direction = direction;
        let player_id = player.id;
        self.show_others(session, &FacePlayerServerPacket { player_id, direction })
    }

    pub(super) fn sit(&mut self, session: SessionId) -> Option<()> {
        let player =
            self.players.get_mut(&session).filter(|player| !player.character.standing.sitting)?;
        player.character.standing.sitting = true;
        let (player_id, coords, direction) =
            (player.id, player.tile(), player.character.standing.direction);
        self.send(session, &SitReplyServerPacket { player_id, coords, direction });
        self.show_others(session, &SitPlayerServerPacket { player_id, coords, direction })
    }

    pub(super) fn stand(&mut self, session: SessionId) -> Option<()> {
        let player =
            self.players.get_mut(&session).filter(|player| player.character.standing.sitting)?;
        player.character.standing.sitting = false;
        let (player_id, coords) = (player.id, player.tile());
        self.send(session, &SitCloseServerPacket { player_id, coords });
        self.show_others(session, &SitRemoveServerPacket { player_id, coords })
    }

    pub(super) fn open_door(&mut self, session: SessionId, coords: Coords) -> Option<()> {
        let player = self.players.get(&session).filter(|player| sees(player.tile(), coords))?;
        let lock = self.map.warp(coords).filter(|warp| warp.door > 0)?.door;
        let mut carried =
            player.character.holdings.items().filter_map(|(item, _)| self.content.items.get(&item));
        let opens =
            lock == 1 || carried.any(|item| item.r#type == ItemType::Key && item.spec1 == lock);
        drop(carried);
        if !opens {
            return self.send(session, &DoorCloseServerPacket { key: lock.min(MAX_CHAR) });
        }
        self.doors.0.insert((coords.x, coords.y), self.now_ms + DOOR_OPEN_MS);
        self.show(coords, None, &DoorOpenServerPacket { coords })
    }
}
