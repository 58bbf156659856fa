//! Parties and chat.

use eolib::protocol::net::PartyRequestType::{self, Invite, Join};
use eolib::protocol::net::server::*;

use super::*;
use crate::sim::scene::Channel;
use crate::testing::kit::{TestGame, TestWorld};

/// Starts a game with players 1 to 4, whose session and player ids are their numbers.
fn four_players() -> (TestGame, [SessionId; 4]) {
    let mut game = TestWorld::new().start_with_hub();
    let players = game.join(["ann", "bo", "cy", "di"]);
    (game, players)
}

impl TestGame {
    /// Returns the packets that a call of the hub sends, in order, each with its player.
    fn hub_packets(&mut self, call: impl FnOnce(&mut Hub)) -> Vec<(u64, Raw)> {
        let (context, mut sent) = (self.context(), Vec::new());
        let ((), effects) = self.hub().at(context, call);
        effects.carry_out(
            |_| 1,
            |to, mail| {
                if let Mail::Packets(packets) = mail {
                    sent.extend(packets.iter().map(|raw| (to.0, raw.into())));
                }
            },
        );
        sent
    }

    /// Says who is sent what by a call of the hub.
    fn told(&mut self, call: impl FnOnce(&mut Hub)) -> String {
        Vec::from_iter(self.hub_packets(call).iter().map(|(to, raw)| format!("{to} {raw}")))
            .join(", ")
    }

    fn request(&mut self, from: u64, request: HubRequest) -> String {
        self.told(|hub| hub.handle(SessionId(from), request))
    }

    fn ask_party(&mut self, from: u64, whom: u64, kind: PartyRequestType) -> String {
        self.request(from, HubRequest::AskForParty { whom: SessionId(whom), kind })
    }

    fn accept_party(&mut self, from: u64, asker_id: i32, kind: PartyRequestType) -> String {
        self.request(from, HubRequest::AcceptParty { asker_id, kind })
    }
}

#[test]
fn a_party_forms_by_invitation_or_by_asking_and_its_host_leads() {
    let (mut game, _) = four_players();
    assert_eq!(game.ask_party(2, 1, Join), "1 Party_Request");
    assert_eq!(game.accept_party(1, 2, Join), "1 Party_Create, 2 Party_Create");
    game.ask_party(2, 3, Invite);
    assert_eq!(game.accept_party(3, 2, Invite), "1 Party_Add, 2 Party_Add, 3 Party_Create");
    let sent = game.hub_packets(|hub| hub.handle(SessionId(3), HubRequest::ListParty));
    let members = sent[0].1.read::<PartyListServerPacket>().unwrap().members;
    assert_eq!(
        Vec::from_iter(members.iter().map(|it| (it.name.as_str(), it.leader))),
        [("ann", true), ("bo", false), ("cy", false)]
    );
}

#[test]
fn only_a_request_that_was_made_and_still_stands_can_be_accepted() {
    let (mut game, _) = four_players();
    game.ask_party(1, 2, Invite);
    game.ask_party(3, 2, Invite);
    game.ask_party(1, 4, Invite);
    assert_eq!(
        [game.accept_party(3, 1, Invite), game.accept_party(2, 1, Join)],
        ["3 Message_Open", "2 Message_Open"]
    );
    game.accept_party(2, 1, Invite);
    assert_eq!(
        [
            game.accept_party(2, 3, Invite),
            game.ask_party(3, 2, Invite),
            game.ask_party(1, 2, Invite)
        ],
        ["2 Message_Open", "3 Party_Reply, 3 Message_Open", "1 Party_Reply, 1 Message_Open"]
    );
    game.now_ms += 60_000;
    assert_eq!(game.accept_party(4, 1, Invite), "4 Message_Open");
}

#[test]
fn only_the_leader_removes_another_and_a_party_ends_with_its_leader_or_its_second_member() {
    let (mut game, players) = four_players();
    game.invite_to_party(&players);
    assert_eq!(game.request(2, HubRequest::RemoveFromParty { player_id: 3 }), "2 Message_Open");
    assert_eq!(
        game.request(1, HubRequest::RemoveFromParty { player_id: 4 }),
        "1 Party_Remove, 2 Party_Remove, 3 Party_Remove, 4 Party_Close"
    );
    assert_eq!(
        game.request(1, HubRequest::RemoveFromParty { player_id: 1 }),
        "1 Party_Close, 2 Party_Close, 3 Party_Close"
    );
    game.invite_to_party(&players[..2]);
    assert_eq!(game.told(|hub| hub.disconnect(SessionId(2))), "1 Party_Close, 2 Party_Close");
    assert!(
        game.hub().parties.is_empty() && game.hub().online().all(|listing| listing.party.is_none())
    );
}

#[test]
fn health_and_party_chat_reach_members_only() {
    let (mut game, players) = four_players();
    game.invite_to_party(&players[..2]);
    assert_eq!(
        game.request(2, HubRequest::Report { level: 0, hp_percentage: 50 }),
        "1 Party_Agree, 2 Party_Agree"
    );
    assert_eq!(
        game.request(2, HubRequest::Report { level: 1, hp_percentage: 50 }),
        "1 Party_List, 2 Party_List"
    );
    assert_eq!(
        [2, 3].map(|from| game.request(from, HubRequest::Say(Channel::Party, "hi".into()))),
        ["1 Talk_Open", ""]
    );
}

#[test]
fn a_whisper_finds_its_player_in_any_case_unless_they_are_gone_or_refuse() {
    let (mut game, _) = four_players();
    game.request(3, HubRequest::AllowWhispers(false));
    game.hub().disconnect(SessionId(4));
    let told = ["BO", "cy", "di"].map(|name| {
        game.request(1, HubRequest::Say(Channel::Whisper { to: name.into() }, "hi".into()))
    });
    assert_eq!(told, ["2 Talk_Tell", "1 Message_Open", "1 Talk_Reply"]);
}

#[test]
fn global_chat_takes_ten_lines_at_once_and_a_newcomer_gets_the_last_seven() {
    let (mut game, _) = four_players();
    let mut say = |n: i32| game.request(1, HubRequest::Say(Channel::Global, n.to_string()));
    assert!((0..10).all(|n| say(n) == "2 Talk_Msg, 3 Talk_Msg, 4 Talk_Msg"));
    assert_eq!(say(10), "1 Message_Open");
    assert_eq!(game.request(2, HubRequest::OpenGlobal), "");

    let [late] = game.join(["eve"]);
    let sent = game.hub_packets(|hub| hub.handle(late, HubRequest::OpenGlobal));
    let lines = sent[0].1.read::<TalkListServerPacket>().unwrap().messages;
    assert_eq!(String::from_iter(lines.into_iter().map(|line| line.message)), "3456789");
    assert_eq!(game.request(late.0, HubRequest::OpenGlobal), "");
}
