//! A map and the hub together on a pretend clock, for testing the rules that span them.

use std::ops::{Deref, DerefMut};

use eolib::protocol::net::client::*;
use eolib::protocol::net::server::*;

use crate::protocol::{Packet, Raw};
use crate::records::{Change, Society};
use crate::sim::hub::command::Step;
use crate::sim::hub::{Context, Hub};
use crate::sim::{Action, HubRequest, Input, Mail, SessionId};
use crate::testing::stage::{START_MS, Stage};
use crate::testing::town::town;
use crate::testing::{GOLD, TestWorld};

/// The index of the guild master.
const MASTER: i32 = 4;

pub(crate) const PURSE: i32 = 100_000;

pub(crate) struct Realm {
    stage: Stage,
    pub hub: Hub,
    /// While this is on, the hub's orders are on their way.
    pub delays_orders: bool,
}

impl Deref for Realm {
    type Target = Stage;

    fn deref(&self) -> &Stage {
        &self.stage
    }
}

impl DerefMut for Realm {
    fn deref_mut(&mut self) -> &mut Stage {
        &mut self.stage
    }
}

impl TestWorld {
    /// The town, with a guild master, boards 1 and 8, and map 2 for a jail.
    pub(crate) fn realm(self) -> Realm {
        let legend = "{ L.tile = 'bank_vault', h.tile = 'chair_down', 1.tile = 'board1', 8.tile = 'board8' }";
        let setup = town(self).map("legend", legend).draw('1', [(1, 1)]).draw('8', [(2, 1)]);
        let setup =
            setup.npc("name = 'Master', type = 'guild'").spawn_with("Master", (3, 1), "speed = 7");
        let world = setup.set("jail", "[2, 9, 9]").world();
        let hub = Hub::new(&world, Society::default(), START_MS);
        Realm { stage: Stage::new(&world, Default::default()), hub, delays_orders: false }
    }
}

impl Realm {
    /// Each with a purse of gold.
    pub fn join<const N: usize>(&mut self, names: [&str; N]) -> [SessionId; N] {
        names.map(|name| self.join_as(name, 0))
    }

    pub fn join_as(&mut self, name: &str, admin: i32) -> SessionId {
        let ids = self.hub.connect(None).unwrap();
        let tile = (5 + ids.player_id % 5, 2 + ids.player_id / 5);
        let session = self.enter_as(name, tile, |record| {
            (record.admin, record.items) = (admin, [(GOLD, PURSE)].into())
        });
        self.hub.note_arrival(session, self.stage.character(session), false);
        session
    }

    pub fn with_hub<T>(&mut self, call: impl FnOnce(&mut Hub) -> T) -> T {
        let context = Context {
            content: self.map.scene().content.clone(),
            now_ms: self.now_ms,
            store: self.store,
        };
        let (outcome, effects) = self.hub.at(context, call);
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
                (session, Mail::Hub(request)) => {
                    self.with_hub(|hub| hub.handle(session, request));
                }
                (session, Mail::Order(order)) => self.input(Input::Order(session, order)),
                _ => unreachable!(),
            }
        }
    }

    /// A client's packet.
    pub fn send(&mut self, session: SessionId, packet: &impl Packet) {
        let raw = Raw::of(packet).unwrap();
        match Action::parse(&raw).unwrap() {
            Some(action) => self.act(session, action),
            None => self.mail.push((session, Mail::Hub(HubRequest::parse(&raw).unwrap().unwrap()))),
        }
        self.settle();
    }

    /// What the server has said to a player in chat.
    pub fn heard(&mut self, session: SessionId) -> Vec<String> {
        self.take::<TalkServerServerPacket>(session).into_iter().map(|it| it.message).collect()
    }

    /// One that needs no store. Gives all that its author is told.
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

    /// As the batches so far would leave it.
    pub fn saved(&self) -> Society {
        let mut society = Society::default();
        for change in self.changes() {
            if let Change::Society(change) = change {
                society.apply(change.clone()).unwrap();
            }
        }
        society
    }

    pub fn gold(&self, session: SessionId) -> i32 {
        self.holds(session, [GOLD])[0]
    }

    /// Sends a packet in the guild master's window. Gives the code of the last reply, if any.
    pub fn ask_master<P: Packet>(
        &mut self,
        session: SessionId,
        packet: impl FnOnce(i32) -> P,
    ) -> Option<GuildReply> {
        self.send(session, &GuildOpenClientPacket { npc_index: MASTER });
        self.send(session, &packet(self.dialog(session)));
        self.guild_reply(session)
    }

    pub fn guild_reply(&mut self, session: SessionId) -> Option<GuildReply> {
        self.take::<GuildReplyServerPacket>(session).pop().map(|reply| reply.reply_code)
    }

    pub fn propose(&mut self, leader: SessionId, tag: &str, name: &str) -> Option<GuildReply> {
        self.ask_master(leader, |session_id| GuildRequestClientPacket {
            session_id,
            guild_tag: tag.into(),
            guild_name: name.into(),
        })
    }

    pub fn second(&mut self, founder: SessionId, leader: SessionId) {
        self.send(founder, &GuildAcceptClientPacket { inviter_player_id: self.id(leader) });
    }

    pub fn pay_for_guild(&mut self, leader: SessionId) -> Option<GuildReply> {
        self.guild_reply(leader);
        self.ask_master(leader, |session_id| GuildCreateClientPacket {
            session_id,
            description: "We hoot.".into(),
            ..Default::default()
        })
    }

    /// The guild OWL.
    pub fn found(&mut self, leader: SessionId, founders: &[SessionId]) {
        self.propose(leader, "owl", "Night Owls");
        founders.iter().for_each(|founder| self.second(*founder, leader));
        self.pay_for_guild(leader);
    }

    pub fn deposit(&mut self, session: SessionId, gold_amount: i32) -> Option<GuildReply> {
        self.ask_master(session, |session_id| GuildBuyClientPacket { session_id, gold_amount })
    }

    pub fn apply(&mut self, session: SessionId, tag: &str, recruiter: &str) -> Option<GuildReply> {
        self.ask_master(session, |session_id| GuildPlayerClientPacket {
            session_id,
            guild_tag: tag.into(),
            recruiter_name: recruiter.into(),
        })
    }

    pub fn recruit(&mut self, recruiter: SessionId, applicant: SessionId) -> Option<GuildReply> {
        self.guild_reply(recruiter);
        self.send(recruiter, &GuildUseClientPacket { player_id: self.id(applicant) });
        self.guild_reply(recruiter)
    }

    /// Opens a board, and gives its posts.
    pub fn board(&mut self, session: SessionId, board: i32) -> Option<Vec<BoardPostListing>> {
        self.take::<BoardOpenServerPacket>(session);
        self.send(session, &BoardOpenClientPacket { board_id: board - 1 });
        self.take::<BoardOpenServerPacket>(session).pop().map(|board| board.posts)
    }

    /// On board 1.
    pub fn post(&mut self, session: SessionId, subject: &str) {
        self.board(session, 1);
        self.send(
            session,
            &BoardCreateClientPacket {
                board_id: 1,
                post_subject: subject.into(),
                post_body: "one\rtwo\0".into(),
            },
        );
    }
}
