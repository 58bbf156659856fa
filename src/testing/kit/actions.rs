//! What a test can have players do, and how it can arrange a map.

use eolib::protocol::Direction;

use super::{BANKER, MEND, RALLY, SMITH, SPARK, TestGame};
use crate::protocol::TIMESTAMPS_PER_DAY;
use crate::protocol::geometry::{ahead, at, direction_to};
use crate::sim::internals::{bank, gear, magic, shop, trade, training};
use crate::sim::{Action, Input, PartyId, SessionId};

impl TestGame {
    /// Puts a player on a tile, telling nobody.
    pub fn place(&mut self, session: SessionId, (x, y): (i32, i32)) {
        let from = std::mem::replace(&mut self.character(session).standing.spot.tile, at(x, y));
        self.map.parts_mut().0.player_tiles.shift(session, from, at(x, y));
    }

    /// Takes an NPC off the map as if it had been killed, with no drop and no packet.
    pub fn despawn(&mut self, index: i32) {
        let (scene, npcs) = self.map.parts_mut();
        npcs.despawn(scene, index);
    }

    /// Makes a player an NPC's opponent from wherever they stand.
    pub fn provoke(&mut self, session: SessionId, index: i32, damage: i32) {
        let (now_ms, content) = (self.now_ms, self.map.scene().content.clone());
        self.npc(index).take_hit(session, damage, now_ms, &content);
    }

    pub fn form_party(&mut self, members: &[SessionId]) {
        for member in members {
            self.input(Input::Party(*member, Some(PartyId(members[0].0))));
        }
    }

    /// Logs in a character that knows the town's spells, at level 0.
    pub fn enter_mage(&mut self, name: &str, tile: (i32, i32)) -> SessionId {
        self.enter_as(name, tile, |record| {
            record.belongings.spells = [(MEND, 0), (SPARK, 0), (RALLY, 0)].into()
        })
    }

    pub fn timestamp(&self) -> i32 {
        (self.now_ms / 10) as i32 % TIMESTAMPS_PER_DAY
    }

    /// Takes a step now, however soon after the last.
    pub fn step(&mut self, session: SessionId, direction: Direction) {
        let to = ahead(self.map.scene().players[&session].tile(), direction);
        self.act(
            session,
            Action::Walk { direction, to, timestamp: self.timestamp(), through_players: false },
        );
    }

    /// Takes a step, and waits as long as a client does.
    pub fn walk(&mut self, session: SessionId, direction: Direction) {
        self.step(session, direction);
        self.run(480);
    }

    /// Swings at a neighbouring NPC now.
    pub fn swing(&mut self, session: SessionId, index: i32) {
        let direction =
            direction_to(self.map.scene().players[&session].tile(), self.npc(index).tile).unwrap();
        self.act(session, Action::Attack { direction, timestamp: self.timestamp() });
    }

    /// Swings or shoots, and waits as long as a client does.
    pub fn strike(&mut self, session: SessionId, direction: Direction) {
        self.act(session, Action::Attack { direction, timestamp: self.timestamp() });
        self.run(600);
    }

    /// Chants for as long as a client does, casts, and lets a tick tell the onlookers.
    pub fn cast(&mut self, session: SessionId, spell: i32, target: magic::Target) {
        self.act(
            session,
            Action::Magic(magic::Request::Chant { spell, timestamp: self.timestamp() }),
        );
        self.run(960);
        self.act(
            session,
            Action::Magic(magic::Request::Cast { spell, target, timestamp: self.timestamp() }),
        );
        self.run(50);
    }

    /// Opens the dialog of one of the town's NPCs, and returns its id.
    pub fn talk(&mut self, session: SessionId, npc_index: i32) -> i32 {
        let action = match npc_index {
            SMITH => Action::Shop(shop::Request::Open { npc_index }),
            BANKER => Action::Bank(bank::Request::Open { npc_index }),
            _ => Action::Training(training::Request::Open { npc_index }),
        };
        self.act(session, action);
        self.dialog(session)
    }

    pub fn wear(&mut self, session: SessionId, item: i32) {
        self.act(session, Action::Gear(gear::Request::Wear { item, side: 0 }));
    }

    pub fn trade(&mut self, session: SessionId, request: trade::Request) {
        self.act(session, Action::Trade(request));
    }

    pub fn open_trade(&mut self, asker: SessionId, other: SessionId) {
        self.trade(asker, trade::Request::Ask { player_id: self.id(other) });
        self.trade(other, trade::Request::Accept { player_id: self.id(asker) });
    }
}
