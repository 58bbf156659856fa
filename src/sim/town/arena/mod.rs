//! Arenas: those on the waiting tiles are sent in, one hit puts a fighter out, and the last wins.
//!
//! Fighters are moved at once and shown afresh, not warped. A warp waits for its client, which
//! could then not be hit, and takes it off the map, which sleeps if all are on their way.

#[cfg(test)]
mod tests;

use std::collections::BTreeMap;

use eolib::protocol::net::server::*;
use eolib::protocol::{Coords, Direction};
use serde::{Deserialize, Serialize};

use super::movement::Pace;
use super::quests::QuestEvent;
use super::{MapSim, SessionId};
use crate::content::Spot;
use crate::content::notice::{self, Notice};
use crate::content::town::Arena;
use crate::protocol::count;
use crate::protocol::geometry::ahead;

/// So that two who will not fight cannot block the ring.
const MAX_BOUT_MS: i64 = 600_000;

#[derive(Debug, Clone, Copy, Serialize, Deserialize)]
struct Fighter {
    exit: Spot,
    since_ms: i64,
    kills: i32,
}

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub(super) struct Bout {
    fighters: BTreeMap<SessionId, Fighter>,
    /// When the wait for the next launch began.
    waiting_since_ms: Option<i64>,
}

impl MapSim {
    pub(super) fn arena(&self) -> Option<&Arena> {
        self.content.town.arenas.get(&self.map.id)
    }

    /// Once a second.
    pub(super) fn run_arena(&mut self) {
        self.thin_ring();
        let Some(&Arena { period_ms, block, .. }) = self.arena() else { return };
        if self.tick_ms() < *self.bout.waiting_since_ms.get_or_insert(self.tick_ms()) + period_ms {
            return;
        }
        self.bout.waiting_since_ms = Some(self.tick_ms());
        if self.bout.fighters.len() < block {
            self.launch_arena();
        } else if !self.entrants().is_empty() {
            self.show_everyone(&ArenaDropServerPacket {});
        }
    }

    /// Sends in those who wait, unless one would be alone. `None` if this map has no arena.
    pub(super) fn launch_arena(&mut self) -> Option<()> {
        let way_out = self.arena()?.exit.or(self.map.relog);
        self.thin_ring();
        let entrants = self.entrants();
        if entrants.is_empty() || entrants.len() + self.bout.fighters.len() < 2 {
            return Some(());
        }
        for &(session, (from, to)) in &entrants {
            let exit = Spot { map: self.map.id, tile: way_out.unwrap_or(from) };
            self.bout.fighters.insert(session, Fighter { exit, since_ms: self.now_ms, kills: 0 });
            self.set_down(session, to, Some(exit));
        }
        self.show_everyone(&ArenaUseServerPacket { players_count: count(entrants.len()) })
    }

    /// One from each waiting tile, with its gate.
    fn entrants(&self) -> Vec<(SessionId, (Coords, Coords))> {
        let can_enter = |session: &SessionId| {
            !self.bout.fighters.contains_key(session)
                && self.players.get(session).is_some_and(|player| player.is_eligible())
        };
        let gates = self.arena().into_iter().flat_map(|arena| &arena.gates);
        gates
            .filter_map(|gate| Some((self.player_tiles.on(gate.0).find(can_enter)?, *gate)))
            .collect()
    }

    /// Even a warp within the map ends it, since whoever arrives is bound for no exit.
    fn is_fighting(&self, session: SessionId) -> bool {
        let both = self.bout.fighters.get(&session).zip(self.players.get(&session));
        both.is_some_and(|(it, player)| player.is_eligible() && player.scroll_to == Some(it.exit))
    }

    /// Lets out those who have left, are out of time, or have no arena or opponent any more.
    fn thin_ring(&mut self) {
        for (session, Fighter { since_ms, .. }) in self.bout.fighters.clone() {
            let is_over = self.arena().is_none() || self.now_ms >= since_ms + MAX_BOUT_MS;
            if !self.is_fighting(session) {
                self.let_out(session);
            } else if is_over {
                self.dismiss(session, notice::bout_is_over());
            }
        }
        if let [last] = Vec::from_iter(self.bout.fighters.keys().copied())[..] {
            self.dismiss(last, notice::no_opponent_left());
        }
    }

    fn dismiss(&mut self, session: SessionId, why: Notice) {
        self.send(session, &TalkServerServerPacket { message: self.words(&why) });
        self.let_out(session);
    }

    /// One who is on their way elsewhere, or has arrived there, is left alone.
    pub(super) fn let_out(&mut self, session: SessionId) -> Option<()> {
        let exit = self.bout.fighters.remove(&session)?.exit;
        self.players.get(&session).filter(|it| !it.is_warping && it.scroll_to == Some(exit))?;
        // A reload may have built over the exit.
        let tile = Some(exit.tile).filter(|tile| self.map.is_walkable(*tile));
        let tile = tile.or_else(|| self.map.refuge(exit.tile, self.content.start));
        self.set_down(session, tile.unwrap_or(self.players.get(&session)?.tile()), None)
    }

    /// With an `exit`, the player is saved there, so that no logout or crash leaves them in the ring.
    fn set_down(&mut self, session: SessionId, to: Coords, exit: Option<Spot>) -> Option<()> {
        self.interrupt(session);
        let player = self.players.get_mut(&session)?;
        let from = std::mem::replace(&mut player.character.standing.spot.tile, to);
        (player.scroll_to, player.warp_effect) = (exit, exit.map(|_| WarpEffect::None));
        player.pace = Pace::new(self.now_ms);
        let player_id = player.id;
        // EndlessClient takes only its own tile from a refresh.
        if std::mem::take(&mut player.character.standing.sitting) {
            self.send(session, &SitCloseServerPacket { player_id, coords: from });
        }
        let gone = AvatarRemoveServerPacket { player_id, warp_effect: None };
        self.player_tiles.shift(session, from, to);
        if !self.is_hidden(session) {
            self.show(from, Some(session), &gone);
        }
        self.show_others(session, &self.entrance(session)?);
        self.credit_feat(session, QuestEvent::Stepped);
        self.refresh(session)
    }

    /// Puts out the fighter on the next tile. `None` if this is no blow between fighters.
    pub(super) fn knock_out(&mut self, session: SessionId, direction: Direction) -> Option<()> {
        let player = self.players.get(&session).filter(|_| self.is_fighting(session))?;
        let (player_id, killer_name) = (player.id, player.character.name.clone());
        let mut next = self.player_tiles.on(ahead(player.tile(), direction));
        let victim = next.find(|other| self.is_fighting(*other))?;
        drop(next);
        let victim_name = self.character(victim)?.name.clone();
        let fighter = self.bout.fighters.get_mut(&session)?;
        fighter.kills += 1;
        let kills_count = fighter.kills;
        self.let_out(victim);
        if self.bout.fighters.keys().any(|other| *other != session && self.is_fighting(*other)) {
            let blow = ArenaSpecServerPacket {
                player_id,
                direction,
                kills_count,
                killer_name,
                victim_name,
            };
            return self.show_everyone(&blow);
        }
        self.let_out(session);
        let winner_name = killer_name.clone();
        self.show_everyone(&ArenaAcceptServerPacket {
            winner_name,
            kills_count,
            killer_name,
            victim_name,
        })
    }
}
