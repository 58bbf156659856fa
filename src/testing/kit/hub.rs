//! Drives the hub beside the map, and passes their mail between them as sessions do.

use super::{GOLD, START_MS, TestGame, TestWorld};
use crate::protocol::{Packet, Raw};
use crate::records::Society;
use crate::sim::hub::command::Step;
use crate::sim::hub::{Context, Hub};
use crate::sim::{Action, HubRequest, Input, Mail, SessionId};

/// The gold that a player joins with.
pub(crate) const PURSE: i32 = 100_000;

impl TestWorld {
    pub fn start_with_hub(&self) -> TestGame {
        let world = self.world();
        let mut game = TestGame::new(&world, Default::default());
        game.hub = Some(Hub::new(&world, Society::default(), START_MS));
        game
    }
}

impl TestGame {
    pub fn hub(&mut self) -> &mut Hub {
        self.hub.as_mut().expect("the game was started without a hub")
    }

    pub fn context(&self) -> Context {
        Context {
            content: self.map.scene().content.clone(),
            now_ms: self.now_ms,
            store: self.store,
        }
    }

    /// Logs players in to both the hub and the map, each with [`PURSE`] gold.
    pub fn join<const N: usize>(&mut self, names: [&str; N]) -> [SessionId; N] {
        names.map(|name| self.join_as(name, 0))
    }

    pub fn join_as(&mut self, name: &str, admin: i32) -> SessionId {
        let ids = self.hub().connect(None).unwrap();
        let tile = (5 + ids.player_id % 5, 2 + ids.player_id / 5);
        let session = self.enter_as(name, tile, |record| {
            (record.admin, record.items) = (admin, [(GOLD, PURSE)].into())
        });
        let mut character = self.character(session).clone();
        self.hub().note_arrival(session, &mut character, false);
        *self.character(session) = character;
        session
    }

    pub fn with_hub<T>(&mut self, call: impl FnOnce(&mut Hub) -> T) -> T {
        let context = self.context();
        let (outcome, effects) = self.hub().at(context, call);
        self.carry_out(effects);
        outcome
    }

    /// Passes requests and orders to and fro as sessions do, and lets a second go by.
    pub fn settle(&mut self) {
        self.relay();
        self.run(1000);
        self.relay();
    }

    fn relay(&mut self) {
        let passes_orders = !self.delays_orders;
        let is_due = move |(_, mail): &(_, Mail)| {
            matches!(mail, Mail::Hub(_)) || passes_orders && matches!(mail, Mail::Order(_))
        };
        while let Some(position) = self.mail.iter().position(is_due) {
            match self.mail.remove(position) {
                (session, Mail::Hub(request)) => self.with_hub(|hub| hub.handle(session, request)),
                (session, Mail::Order(order)) => self.input(Input::Order(session, order)),
                _ => unreachable!(),
            }
        }
    }

    /// Sends a client's packet to the map or the hub, and settles.
    pub fn send(&mut self, session: SessionId, packet: &impl Packet) {
        let raw = Raw::of(packet).unwrap();
        match Action::parse(&raw).unwrap() {
            Some(action) => self.act(session, action),
            None => self.mail.push((session, Mail::Hub(HubRequest::parse(&raw).unwrap().unwrap()))),
        }
        self.settle();
    }

    /// Runs a command that needs no store, and returns all that its author is told.
    pub fn command(&mut self, session: SessionId, line: &str) -> String {
        self.heard(session);
        let Step::Done(reply) =
            self.with_hub(|hub| hub.command(hub.author(session).unwrap(), line))
        else {
            panic!("{line} needs more steps");
        };
        self.settle();
        let own =
            reply.unwrap_or_else(|cause| vec![crate::sim::moderation::refusal(&cause).message]);
        [self.heard(session), own].concat().join("\n")
    }
}
