mod archetypes;
mod areas;
mod bosses;
mod classic;
mod help;
mod hours;
mod hunter;
mod idle;
mod maze;
mod minions;
mod neighbours;
mod patrol;
mod planner;
mod queue;
mod rare;
mod router;
mod spawn;
mod tactical;
mod time;

use eolib::protocol::Direction;
use eolib::protocol::net::server::*;

use crate::protocol::geometry::{at, distance, pair, span};
use crate::sim::scene::decision::{Intent, Reason};
use crate::sim::{Action, Arrival, Departure, Input, Mail, MissingIds, SessionId};
use crate::testing::kit::{START_MS, TestGame};
use crate::testing::kit::{TestWorld, assert_about};

/// This is long enough for one act at speed 0, and too short for two.
const ACT: i64 = 650;

/// Returns the times at which a player saw NPCs attack.
fn attack_times(game: &mut TestGame, session: SessionId) -> Vec<i64> {
    let updates = game.timed::<NpcPlayerServerPacket>(session).into_iter();
    updates.flat_map(|(at_ms, update)| vec![at_ms; update.attacks.len()]).collect()
}

fn gaps(times: &[i64]) -> Vec<i64> {
    times.windows(2).map(|pair| pair[1] - pair[0]).collect()
}

type Tile = (i32, i32);

/// Adds a kind named `name` that hits for 1, and spawns one.
fn with(setup: TestWorld, name: &str, keys: &str, tile: Tile) -> TestWorld {
    let defaults =
        [("type", "'aggressive'"), ("hp", "100"), ("min_damage", "1"), ("max_damage", "1")];
    let unset = defaults.into_iter().filter(|(key, _)| !keys.split(' ').any(|word| word == *key));
    let defaults: String = unset.map(|(key, value)| format!(", {key} = {value}")).collect();
    setup.npc(&format!("name = '{name}', {keys}{defaults}")).spawn(name, tile)
}

fn column(x: i32, rows: std::ops::RangeInclusive<i32>) -> impl Iterator<Item = Tile> {
    rows.map(move |y| (x, y))
}

fn row(columns: std::ops::RangeInclusive<i32>, y: i32) -> impl Iterator<Item = Tile> {
    columns.map(move |x| (x, y))
}

/// Returns the eight tiles round a tile.
fn ring((x, y): Tile) -> impl Iterator<Item = Tile> {
    crate::protocol::geometry::square(at(x, y), 1).map(pair).filter(move |tile| *tile != (x, y))
}

impl TestGame {
    fn target(&mut self, index: i32) -> Option<SessionId> {
        self.npc(index).decision.target
    }

    /// Returns the label of the rule behind an NPC's last decision.
    fn rule(&mut self, index: i32) -> &'static str {
        self.npc(index).decision.reason.explain().0
    }

    fn gap(&mut self, index: i32, session: SessionId) -> f64 {
        span(self.npc(index).tile, self.map.scene.players[&session].tile())
    }

    /// Runs up to and through an NPC's next act.
    fn next_act(&mut self, index: i32) -> (Intent, Reason) {
        let before_ms = self.npc(index).next_act_ms;
        while self.npc(index).next_act_ms == before_ms {
            assert!(self.map.next_tick_ms().is_some() && self.npc(index).is_alive());
            self.run(50);
        }
        (self.npc(index).decision.intent, self.npc(index).decision.reason)
    }

    /// Runs until an NPC decides for this reason, which must be within 100 acts.
    #[track_caller]
    fn until(&mut self, index: i32, reason: Reason) {
        assert!((0..100).any(|_| self.next_act(index).1 == reason), "never {reason:?}");
    }

    /// Returns the tiles that an NPC steps onto in this many acts.
    fn trail(&mut self, index: i32, acts: usize) -> Vec<Tile> {
        let mut trail = vec![self.npc_tile(index)];
        for _ in 0..acts {
            self.next_act(index);
            trail.push(self.npc_tile(index));
        }
        trail.dedup();
        trail.split_off(1)
    }

    /// Has a player kill an NPC with one blow, from the tile to its left.
    fn slay(&mut self, session: SessionId, index: i32) {
        let (x, y) = self.npc_tile(index);
        self.place(session, (x - 1, y));
        self.npc(index).hp = 1;
        self.swing(session, index);
    }

    /// Has a player leave the map, and come back on the same tile with these files.
    fn come_back(&mut self, session: SessionId, missing: MissingIds) {
        self.leave(session);
        let departed = self.mail.drain(..).find_map(|(_, mail)| match mail {
            Mail::Departed(traveller, _) => Some(traveller),
            _ => None,
        });
        let mut traveller = departed.unwrap();
        traveller.missing = missing;
        self.input(Input::Arrive(session, traveller, Arrival::Login));
    }

    fn said(&mut self, session: SessionId) -> Vec<String> {
        let updates = self.take::<NpcPlayerServerPacket>(session).into_iter();
        updates.flat_map(|update| update.chats).map(|chat| chat.message).collect()
    }
}
