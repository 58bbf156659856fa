//! Parties and chat.

use eolib::protocol::net::PartyRequestType::{self, Invite, Join};
use eolib::protocol::net::server::*;

use super::*;
use crate::testing::TestWorld;

/// Players 1 to 4, whose session and player ids are their numbers.
pub(in crate::sim) struct Crowd {
    hub: Hub,

    now_ms: i64,
}

impl Crowd {
    pub fn new(setup: TestWorld) -> Self {
        let world = setup.world();
        let mut hub = Hub::new(&world, Society::default(), 0);
        for name in ["ann", "bo", "cy", "di"] {
            let session = hub.connect(None).unwrap().session;
            let record = Character::create(name.into(), Default::default(), &world.content);
            hub.note_arrival(session, &mut Character::load(record, &world.content), false);
        }
        Self { hub, now_ms: 0 }
    }

    fn packets(&mut self) -> Vec<(u64, Raw)> {
        let mut letters = Vec::new();
        std::mem::take(&mut self.hub.effects).carry_out(|_| 1, |to, mail| letters.push((to, mail)));
        letters
            .into_iter()
            .filter_map(|(to, mail)| {
                if let Mail::Packets(all) = mail {
                    Some((to.0, all.iter().last()?.into()))
                } else {
                    None
                }
            })
            .collect()
    }

    /// Who is sent what.
    fn plead(&mut self, from: u64, request: HubRequest) -> String {
        self.hub.context.now_ms = self.now_ms;
        self.hub.handle(SessionId(from), request);
        self.told()
    }

    fn told(&mut self) -> String {
        Vec::from_iter(self.packets().iter().map(|(to, raw)| format!("{to} {raw}"))).join(", ")
    }

    fn ask(&mut self, from: u64, whom: u64, kind: PartyRequestType) -> String {
        self.plead(from, HubRequest::AskForParty { whom: SessionId(whom), kind })
    }

    fn accept(&mut self, from: u64, asker_id: i32, kind: PartyRequestType) -> String {
        self.plead(from, HubRequest::AcceptParty { asker_id, kind })
    }

    /// Player 1 invites the next ones. Gives the size of the party.
    pub fn gather(&mut self, last: u64) -> usize {
        for guest in 2..=last {
            self.ask(1, guest, Invite);
            self.accept(guest, 1, Invite);
        }
        self.hub.fellows(SessionId(1)).len() + 1
    }
}

#[test]
fn a_party_forms_by_invitation_or_by_asking_and_its_host_leads() {
    let mut crowd = Crowd::new(TestWorld::new());
    assert_eq!(crowd.ask(2, 1, Join), "1 Party_Request");
    assert_eq!(crowd.accept(1, 2, Join), "1 Party_Create, 2 Party_Create");
    crowd.ask(2, 3, Invite);
    assert_eq!(crowd.accept(3, 2, Invite), "1 Party_Add, 2 Party_Add, 3 Party_Create");
    crowd.hub.list_party(SessionId(3));
    let members = crowd.packets()[0].1.read::<PartyListServerPacket>().unwrap().members;
    assert_eq!(
        Vec::from_iter(members.iter().map(|it| (it.name.as_str(), it.leader))),
        [("ann", true), ("bo", false), ("cy", false)]
    );
}

#[test]
fn only_a_request_that_was_made_and_still_stands_can_be_accepted() {
    let mut crowd = Crowd::new(TestWorld::new());
    crowd.ask(1, 2, Invite);
    crowd.ask(3, 2, Invite);
    crowd.ask(1, 4, Invite);
    assert_eq!(
        [crowd.accept(3, 1, Invite), crowd.accept(2, 1, Join)],
        ["3 Message_Open", "2 Message_Open"]
    );
    crowd.accept(2, 1, Invite);
    assert_eq!(
        [crowd.accept(2, 3, Invite), crowd.ask(3, 2, Invite), crowd.ask(1, 2, Invite)],
        ["2 Message_Open", "3 Party_Reply, 3 Message_Open", "1 Party_Reply, 1 Message_Open"]
    );
    crowd.now_ms = 60_000;
    assert_eq!(crowd.accept(4, 1, Invite), "4 Message_Open");
}

#[test]
fn only_the_leader_removes_another_and_a_party_ends_with_its_leader_or_its_second_member() {
    let mut crowd = Crowd::new(TestWorld::new());
    crowd.gather(4);
    assert_eq!(crowd.plead(2, HubRequest::RemoveFromParty { player_id: 3 }), "2 Message_Open");
    assert_eq!(
        crowd.plead(1, HubRequest::RemoveFromParty { player_id: 4 }),
        "1 Party_Remove, 2 Party_Remove, 3 Party_Remove, 4 Party_Close"
    );
    assert_eq!(
        crowd.plead(1, HubRequest::RemoveFromParty { player_id: 1 }),
        "1 Party_Close, 2 Party_Close, 3 Party_Close"
    );
    crowd.gather(2);
    crowd.hub.disconnect(SessionId(2));
    assert_eq!(crowd.told(), "1 Party_Close, 2 Party_Close");
    assert!(
        crowd.hub.parties.is_empty() && crowd.hub.online().all(|listing| listing.party.is_none())
    );
}

#[test]
fn health_and_party_chat_reach_members_only() {
    let mut crowd = Crowd::new(TestWorld::new());
    crowd.gather(2);
    assert_eq!(
        crowd.plead(2, HubRequest::Report { level: 0, hp_percentage: 50 }),
        "1 Party_Agree, 2 Party_Agree"
    );
    assert_eq!(
        crowd.plead(2, HubRequest::Report { level: 1, hp_percentage: 50 }),
        "1 Party_List, 2 Party_List"
    );
    assert_eq!(
        [2, 3].map(|from| crowd.plead(from, HubRequest::Say(Channel::Party, "hi".into()))),
        ["1 Talk_Open", ""]
    );
}

#[test]
fn a_whisper_finds_its_player_in_any_case_unless_they_are_gone_or_refuse() {
    let mut crowd = Crowd::new(TestWorld::new());
    crowd.plead(3, HubRequest::AllowWhispers(false));
    crowd.hub.disconnect(SessionId(4));
    let told = ["BO", "cy", "di"].map(|name| {
        crowd.plead(1, HubRequest::Say(Channel::Whisper { to: name.into() }, "hi".into()))
    });
    assert_eq!(told, ["2 Talk_Tell", "1 Message_Open", "1 Talk_Reply"]);
}

#[test]
fn global_chat_takes_ten_lines_at_once_and_a_newcomer_gets_the_last_seven() {
    let mut crowd = Crowd::new(TestWorld::new());
    let mut say = |n: i32| crowd.plead(1, HubRequest::Say(Channel::Global, n.to_string()));
    assert!((0..10).all(|n| say(n) == "2 Talk_Msg, 3 Talk_Msg, 4 Talk_Msg"));
    assert_eq!(say(10), "1 Message_Open");
    assert_eq!(crowd.plead(2, HubRequest::OpenGlobal), "");

    let (content, late) =
        (TestWorld::new().world().content, crowd.hub.connect(None).unwrap().session);
    crowd.hub.note_arrival(late, &mut Character::load(Default::default(), &content), false);
    crowd.hub.send_backlog(late);
    let lines = crowd.packets()[0].1.read::<TalkListServerPacket>().unwrap().messages;
    assert_eq!(String::from_iter(lines.into_iter().map(|line| line.message)), "3456789");
    assert_eq!(crowd.plead(late.0, HubRequest::OpenGlobal), "");
}
