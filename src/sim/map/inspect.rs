//! A map as plain data, for the admin's page.

use serde_json::{Value, json};

use super::MapSim;
use crate::protocol::geometry::{ahead, pair};
use crate::sim::npc::Npc;
use crate::sim::scene::Player;
use crate::sim::scene::decision::Intent;

/// Of a route, which in a maze can be thousands long.
const MAX_SHOWN_STEPS: usize = 200;

impl MapSim {
    pub fn roster(&self) -> Vec<Value> {
        let row = |player: &Player| {
            let character = &player.character;
            json!({
                "id": player.id,
                "name": character.name,
                "level": character.holdings.progress().level,
                "map": self.scene.map.id,
                "tile": pair(player.tile()),
                "hp": character.standing.hp,
                "max_hp": character.stats.max_hp,
            })
        };
        self.scene.players.values().map(row).collect()
    }

    /// Each player's session, their character's name, and whether they are in a trade.
    #[cfg(test)]
    pub fn occupants(&self) -> impl Iterator<Item = (crate::sim::SessionId, &str, bool)> {
        let players = self.scene.players.iter();
        players.map(|(session, it)| (*session, &*it.character.name, it.trade.is_some()))
    }

    /// Only the NPC with the index `chosen` has its opponents and its route.
    pub fn inspect(&self, chosen: Option<i32>) -> Value {
        let ground = self.scene.ground.oldest_first().map(|(_, stack)| {
            let name = self.scene.content.item_name(stack.item);
            json!({ "item": stack.item, "name": name, "amount": stack.amount, "tile": pair(stack.tile) })
        });
        let npcs = self.npcs.living().map(|npc| self.inspect_npc(npc, chosen == Some(npc.index)));
        json!({
            "asleep": self.next_tick_ms().is_none(),
            "players": self.roster(),
            "npcs": Vec::from_iter(npcs),
            "ground": Vec::from_iter(ground),
        })
    }

    fn inspect_npc(&self, npc: &Npc, in_full: bool) -> Value {
        let name = |session| Some(&self.scene.players.get(&session)?.character.name);
        let (rule, reason) = npc.decision.reason.explain();
        let opponents = npc.opponents.iter().rev();
        let opponents =
            opponents.map(|it| json!({ "name": name(it.session), "damage": it.damage }));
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
        json!({
            "index": npc.index,
            "id": npc.kind.id,
            "name": npc.kind.record.name,
            "fights": npc.kind.fights(),
            "tile": pair(npc.tile),
            "hp": npc.hp,
            "max_hp": npc.kind.max_hp(),
            "target": npc.decision.target.and_then(name),
            "decision": { "intent": npc.intent_in_words(), "reason": reason, "rule": rule },
            "opponents": in_full.then(|| Vec::from_iter(opponents)),
            "route": in_full.then(|| route().unwrap_or_default()),
        })
    }
}
