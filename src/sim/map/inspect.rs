//! A map as plain data, for the admin's page.

use eolib::protocol::Coords;
use serde::Serialize;

use super::MapSim;
use crate::protocol::geometry::{ahead, pair};
use crate::sim::npc::Npc;
use crate::sim::scene::Player;
use crate::sim::scene::decision::{Intent, Reason};
use crate::sim::{Character, SessionId};

/// Only the start of a route is shown, since in a maze it can be thousands of steps long.
const MAX_SHOWN_STEPS: usize = 200;

/// A map as it is now.
#[derive(PartialEq, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct Live {
    asleep: bool,
    players: Vec<LivePlayer>,
    npcs: Vec<LiveNpc>,
    ground: Vec<LiveStack>,
}

impl Live {
    /// Counts the players, NPCs and stacks.
    pub fn size(&self) -> usize {
        self.players.len() + self.npcs.len() + self.ground.len()
    }
}

#[derive(PartialEq, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct LivePlayer {
    id: i32,
    pub name: String,
    level: i32,
    pub map: i32,
    pub tile: (i32, i32),
    hp: i32,
    max_hp: i32,
}

#[derive(PartialEq, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
struct LiveStack {
    item: i32,
    name: String,
    amount: i32,
    tile: (i32, i32),
}

/// An NPC on its map. Only the chosen one has its `opponents` and its `route`.
#[derive(PartialEq, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
struct LiveNpc {
    index: i32,
    id: i32,
    name: String,
    fights: bool,
    tile: (i32, i32),
    hp: i32,
    max_hp: i32,
    target: Option<String>,
    /// Why it chose that target, however many acts ago.
    target_reason: Option<TargetReason>,
    decision: LastDecision,
    opponents: Option<Vec<LiveOpponent>>,
    route: Option<Vec<(i32, i32)>>,
}

#[derive(PartialEq, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
struct LastDecision {
    intent: String,
    reason: &'static str,
    rule: &'static str,
}

#[derive(PartialEq, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
struct TargetReason {
    reason: &'static str,
    rule: &'static str,
}

impl TargetReason {
    fn new(reason: Reason) -> Self {
        let (rule, words) = reason.explain();
        let is_replanned = reason == Reason::Replanned;
        Self { reason: if is_replanned { "nearest, after being blocked" } else { words }, rule }
    }
}

#[derive(PartialEq, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
struct LiveOpponent {
    /// A player who has left the map has no name here.
    name: Option<String>,
    damage: i64,
}

impl MapSim {
    /// Lists the players on the map.
    pub fn roster(&self) -> Vec<LivePlayer> {
        let row = |player: &Player| LivePlayer {
            id: player.id,
            name: player.character.name.clone(),
            level: player.character.holdings.progress().level,
            map: self.scene.map.id,
            tile: pair(player.tile()),
            hp: player.character.standing.hp,
            max_hp: player.character.stats.max_hp,
        };
        self.scene.players.values().map(row).collect()
    }

    /// Finds a player on the map by their character's name, in lower case.
    pub fn find_character(&self, name: &str) -> Option<(SessionId, &Character)> {
        let mut all = self.scene.players.iter().map(|(session, it)| (*session, &it.character));
        all.find(|(_, character)| character.name == name)
    }

    pub fn is_warping(&self, session: SessionId) -> bool {
        self.scene.players.get(&session).is_some_and(|player| player.is_warping)
    }

    /// Returns the index, the kind and the tile of each living NPC.
    pub fn living_npcs(&self) -> impl Iterator<Item = (i32, i32, Coords)> {
        self.npcs.living().map(|npc| (npc.index, npc.kind.id, npc.tile))
    }

    /// Lists each player's session, their character's name, and whether they are in a trade.
    #[cfg(test)]
    pub fn occupants(&self) -> impl Iterator<Item = (SessionId, &str, bool)> {
        let players = self.scene.players.iter();
        players.map(|(session, it)| (*session, &*it.character.name, it.trade.is_some()))
    }

    /// Describes the map. Only the NPC with the index `chosen` has its opponents and its route.
    pub fn inspect(&self, chosen: Option<i32>) -> Live {
        let ground = self.scene.ground.oldest_first().map(|(_, stack)| LiveStack {
            item: stack.item,
            name: self.scene.content.item_name(stack.item).into(),
            amount: stack.amount,
            tile: pair(stack.tile),
        });
        let npcs = self.npcs.living().map(|npc| self.inspect_npc(npc, chosen == Some(npc.index)));
        Live {
            asleep: self.next_tick_ms().is_none(),
            players: self.roster(),
            npcs: npcs.collect(),
            ground: ground.collect(),
        }
    }

    fn inspect_npc(&self, npc: &Npc, is_chosen: bool) -> LiveNpc {
        let name = |session| Some(self.scene.players.get(&session)?.character.name.clone());
        let (rule, reason) = npc.decision.reason.explain();
        let target = npc.decision.target.and_then(name);
        let opponents = npc.opponents.iter().rev();
        let opponents =
            opponents.map(|it| LiveOpponent { name: name(it.session), damage: it.damage });
        let route = || {
            let (_, mut route) = npc.mind.journey.route.clone()?;
            // A route outlasts the chase that it was for.
            route.follow(npc.tile).filter(|_| matches!(npc.decision.intent, Intent::Step(_)))?;
            let tiles = route.steps().take(MAX_SHOWN_STEPS).scan(npc.tile, |tile, step| {
                *tile = ahead(*tile, step);
                Some(pair(*tile))
            });
            Some(Vec::from_iter(tiles))
        };
        LiveNpc {
            index: npc.index,
            id: npc.kind.id,
            name: npc.kind.record.name.clone(),
            fights: npc.kind.fights(),
            tile: pair(npc.tile),
            hp: npc.hp,
            max_hp: npc.kind.max_hp(),
            target_reason: target.as_ref().and(npc.mind.target_reason).map(TargetReason::new),
            target,
            decision: LastDecision { intent: npc.intent_in_words(), reason, rule },
            opponents: is_chosen.then(|| opponents.collect()),
            route: is_chosen.then(|| route().unwrap_or_default()),
        }
    }
}
