//! Arenas. Players on the waiting tiles are sent into the ring, one hit puts a fighter out, and the
//! last fighter wins.
//!
//! Fighters are moved directly and redrawn, not warped. A warp waits for the client, and the
//! fighter could not be hit meanwhile. It also takes the player off the map, which would sleep if
//! every player were warping.

#[cfg(test)]
mod tests;

use std::collections::BTreeMap;

use eolib::protocol::net::server::*;
use eolib::protocol::{Coords, Direction};
use serde::{Deserialize, Serialize};

use crate::content::Spot;
use crate::content::notice;
use crate::content::town::Arena;
use crate::protocol::count;
use crate::protocol::geometry::ahead;
use crate::sim::SessionId;
use crate::sim::npc::Npcs;
use crate::sim::scene::pace::Pace;
use crate::sim::scene::{Outcome, QuestEvent, Refusal, Scene};

/// A bout ends after this long, so that two players who will not fight cannot block the ring.
const MAX_BOUT_MS: i64 = 600_000;

#[derive(Debug, Clone, Copy, Serialize, Deserialize)]
struct Fighter {
    exit: Spot,
    since_ms: i64,
    kills: i32,
}

/// The fight in a map's arena.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Bout {
    fighters: BTreeMap<SessionId, Fighter>,
    /// When the wait for the next launch began.
    waiting_since_ms: Option<i64>,
}

/// A map's arena, with what it needs to move fighters and to show them afresh.
pub struct Ring<'a> {
    pub bout: &'a mut Bout,
    pub scene: &'a mut Scene,
    pub npcs: &'a Npcs,
}

impl Ring<'_> {
    pub fn arena(&self) -> Option<&Arena> {
        self.scene.content.town.arenas.get(&self.scene.map.id)
    }

    /// Lets out the fighters who are finished, and launches a bout when one is due. It is called
    /// once a second.
    pub fn run(&mut self) -> Outcome {
        self.let_out_the_finished()?;
        let Some(&Arena { period_ms, block, .. }) = self.arena() else { return Ok(()) };
        let tick_ms = self.scene.tick_ms();
        if tick_ms < *self.bout.waiting_since_ms.get_or_insert(tick_ms) + period_ms {
            return Ok(());
        }
        self.bout.waiting_since_ms = Some(tick_ms);
        if self.bout.fighters.len() < block {
            self.launch()?;
        } else if !self.entrants().is_empty() {
            self.scene.show_everyone(&ArenaDropServerPacket {});
        }
        Ok(())
    }

    /// Sends the waiting players into the ring, unless that would leave one fighter alone. It is
    /// ignored on a map with no arena.
    pub fn launch(&mut self) -> Outcome {
        let way_out = self.arena().ok_or(Refusal::Ignored)?.exit.or(self.scene.map.relog);
        self.let_out_the_finished()?;
        let entrants = self.entrants();
        if entrants.is_empty() || entrants.len() + self.bout.fighters.len() < 2 {
            return Ok(());
        }
        for &(session, (from, to)) in &entrants {
            let exit = Spot { map: self.scene.map.id, tile: way_out.unwrap_or(from) };
            let fighter = Fighter { exit, since_ms: self.scene.now_ms, kills: 0 };
            self.bout.fighters.insert(session, fighter);
            self.move_at_once(session, to, Some(exit))?;
        }
        self.scene.show_everyone(&ArenaUseServerPacket { players_count: count(entrants.len()) });
        Ok(())
    }

    /// Returns one player from each waiting tile, with their gate.
    fn entrants(&self) -> Vec<(SessionId, (Coords, Coords))> {
        let can_enter = |session: &SessionId| {
            !self.bout.fighters.contains_key(session)
                && self.scene.player(*session).is_ok_and(|player| player.is_eligible())
        };
        let gates = self.arena().into_iter().flat_map(|arena| &arena.gates);
        let waiting = |tile| self.scene.player_tiles.on(tile).find(can_enter);
        gates.filter_map(|gate| Some((waiting(gate.0)?, *gate))).collect()
    }

    /// Returns whether a player is still in the bout. Even a warp within the map ends their fight,
    /// since arriving clears `bound_for`.
    fn is_fighting(&self, session: SessionId) -> bool {
        let both = self.bout.fighters.get(&session).zip(self.scene.players.get(&session));
        both.is_some_and(|(it, player)| player.is_eligible() && player.bound_for == Some(it.exit))
    }

    /// Lets out the fighters who have left, are out of time, or no longer have an arena or an
    /// opponent.
    fn let_out_the_finished(&mut self) -> Outcome {
        for (session, Fighter { since_ms, .. }) in self.bout.fighters.clone() {
            if !self.is_fighting(session) {
                self.let_out(session)?;
            } else if self.arena().is_none() || self.scene.now_ms >= since_ms + MAX_BOUT_MS {
                self.scene.say_as_server(session, &notice::bout_is_over());
                self.let_out(session)?;
            }
        }
        if let [last] = Vec::from_iter(self.bout.fighters.keys().copied())[..] {
            self.scene.say_as_server(last, &notice::no_opponent_left());
            self.let_out(last)?;
        }
        Ok(())
    }

    /// Ends a player's fight, and returns whether that moved them. A player who is warping
    /// elsewhere, or has already done so, is not moved.
    pub fn let_out(&mut self, session: SessionId) -> Outcome<bool> {
        let Some(Fighter { exit, .. }) = self.bout.fighters.remove(&session) else {
            return Ok(false);
        };
        let Scene { players, map, content, .. } = &*self.scene;
        let player =
            players.get(&session).filter(|it| !it.is_warping && it.bound_for == Some(exit));
        let Some(player) = player else { return Ok(false) };
        // A reload may have built over the exit.
        let tile = Some(exit.tile).filter(|tile| map.is_walkable(*tile));
        let tile = tile.or_else(|| map.refuge(exit.tile, content.start));
        self.move_at_once(session, tile.unwrap_or(player.tile()), None)?;
        Ok(true)
    }

    /// Moves a player at once. With an `exit` they are saved there, so that no logout or crash
    /// leaves them in the ring.
    fn move_at_once(&mut self, session: SessionId, to: Coords, exit: Option<Spot>) -> Outcome {
        let scene = &mut *self.scene;
        scene.interrupt(session);
        let player = scene.players.edit(session)?;
        (player.bound_for, player.warp_effect) = (exit, exit.map(|_| WarpEffect::None));
        player.pace = Pace::new(scene.now_ms);
        let (player_id, from) = (player.id, player.tile());
        // EndlessClient takes only its own tile from a refresh.
        if std::mem::take(&mut player.character.standing.sitting) {
            scene.send(session, &SitCloseServerPacket { player_id, coords: from });
        }
        scene.move_player(session, to)?;
        if !scene.is_hidden(session) {
            scene.show(
                from,
                Some(session),
                &AvatarRemoveServerPacket { player_id, warp_effect: None },
            );
        }
        scene.show_others(session, &scene.entrance(session)?);
        scene.players.note_for_quests(session, QuestEvent::Stepped);
        scene.refresh(self.npcs, session)
    }

    /// Returns the fighter that this player's swing in `direction` would hit.
    pub fn opponent_ahead(&self, session: SessionId, direction: Direction) -> Option<SessionId> {
        let player = self.scene.players.get(&session).filter(|_| self.is_fighting(session))?;
        let mut next = self.scene.player_tiles.on(ahead(player.tile(), direction));
        next.find(|other| self.is_fighting(*other))
    }

    pub fn knock_out(
        &mut self,
        session: SessionId,
        victim: SessionId,
        direction: Direction,
    ) -> Outcome {
        let (killer, victim_name) =
            (self.scene.player(session)?, self.scene.character(victim)?.name.clone());
        let (player_id, killer_name) = (killer.id, killer.character.name.clone());
        let fighter = self.bout.fighters.get_mut(&session).ok_or(Refusal::Missing)?;
        fighter.kills += 1;
        let kills_count = fighter.kills;
        self.let_out(victim)?;
        if self.bout.fighters.keys().any(|other| *other != session && self.is_fighting(*other)) {
            let blow = ArenaSpecServerPacket {
                player_id,
                direction,
                kills_count,
                killer_name,
                victim_name,
            };
            self.scene.show_everyone(&blow);
        } else {
            self.let_out(session)?;
            let winner_name = killer_name.clone();
            let win =
                ArenaAcceptServerPacket { winner_name, kills_count, killer_name, victim_name };
            self.scene.show_everyone(&win);
        }
        Ok(())
    }
}
