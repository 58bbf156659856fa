//! The guild hall preset, and what players do with parties, guilds and boards through the hub.

use eolib::protocol::net::PartyRequestType;
use eolib::protocol::net::client::*;
use eolib::protocol::net::server::*;

use super::{NEXT_NPC, TestGame, TestWorld};
use crate::protocol::Packet;
use crate::records::{Change, Society};
use crate::sim::{HubRequest, SessionId};

/// The index of the guild master.
const MASTER: i32 = NEXT_NPC;

impl TestWorld {
    /// Adds the town, a guild master and boards 1 and 8, and makes map 2 the jail.
    pub fn with_guild_hall(self) -> Self {
        let legend = "{ L.tile = 'bank_vault', h.tile = 'chair_down', 1.tile = 'board1', 8.tile = 'board8' }";
        self.with_town()
            .map("legend", legend)
            .draw('1', [(1, 1)])
            .draw('8', [(2, 1)])
            .npc("name = 'Master', type = 'guild'")
            .spawn_with("Master", (3, 1), "speed = 7")
            .set("jail", "[2, 9, 9]")
    }
}

impl TestGame {
    /// Has the first player invite each of the others through the hub, and returns how many are then
    /// in a party.
    pub fn invite_to_party(&mut self, players: &[SessionId]) -> usize {
        let (host, asker_id, kind) = (players[0], self.id(players[0]), PartyRequestType::Invite);
        for &whom in &players[1..] {
            self.with_hub(|hub| {
                hub.handle(host, HubRequest::AskForParty { whom, kind });
                hub.handle(whom, HubRequest::AcceptParty { asker_id, kind });
            });
        }
        self.hub().online().filter(|listing| listing.party.is_some()).count()
    }

    /// Returns the guilds, marriages and boards as the batches so far would leave them.
    pub fn saved(&self) -> Society {
        let mut society = Society::default();
        for change in self.changes() {
            if let Change::Society(change) = change {
                assert!(society.can_apply(change), "{change:?}");
                society.apply(change.clone());
            }
        }
        society
    }

    /// Sends a packet in the guild master's window, and returns the code of the last reply.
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

    pub fn propose_guild(
        &mut self,
        leader: SessionId,
        tag: &str,
        name: &str,
    ) -> Option<GuildReply> {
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

    /// Founds the guild OWL.
    pub fn found(&mut self, leader: SessionId, founders: &[SessionId]) {
        self.propose_guild(leader, "owl", "Night Owls");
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

    pub fn rank(&mut self, leader: SessionId, name: &str, rank: i32) -> Option<GuildReply> {
        self.ask_master(leader, |session_id| GuildRankClientPacket {
            session_id,
            rank,
            member_name: name.into(),
        })
    }

    pub fn expel(&mut self, leader: SessionId, name: &str) -> Option<GuildReply> {
        self.ask_master(leader, |session_id| GuildKickClientPacket {
            session_id,
            member_name: name.into(),
        })
    }

    pub fn disband(&mut self, leader: SessionId) -> Option<GuildReply> {
        self.ask_master(leader, |session_id| GuildJunkClientPacket { session_id })
    }

    pub fn quit(&mut self, member: SessionId) {
        self.ask_master(member, |session_id| GuildRemoveClientPacket { session_id });
    }

    /// Opens a board, and returns its posts.
    pub fn board(&mut self, session: SessionId, board: i32) -> Option<Vec<BoardPostListing>> {
        self.take::<BoardOpenServerPacket>(session);
        self.send(session, &BoardOpenClientPacket { board_id: board - 1 });
        self.take::<BoardOpenServerPacket>(session).pop().map(|board| board.posts)
    }

    /// Writes a post on board 1.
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
