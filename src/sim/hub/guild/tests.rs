use eolib::protocol::Direction;
use eolib::protocol::net::client::*;
use eolib::protocol::net::server::{GuildReply::*, *};

use crate::records::{Change, Health, SocietyChange};
use crate::sim::{Mail, SessionId};
use crate::testing::realm::{PURSE, Realm};
use crate::testing::town::{BEHIND, NOT_OPEN, SHORT};
use crate::testing::{GOLD, TestWorld};

const PRICE: i32 = 50_000;

fn realm() -> (Realm, [SessionId; 4]) {
    let mut realm = TestWorld::new().set("rules.guild_founders", 2).realm();
    let players = realm.join(["ann", "bo", "cy", "di"]);
    (realm, players)
}

/// Ann leads OWL, and Bo is in it.
fn owls() -> (Realm, [SessionId; 4]) {
    let (mut realm, players) = realm();
    realm.found(players[0], &[players[1]]);
    (realm, players)
}

impl Realm {
    /// As saved, which must be as the hub has it.
    #[track_caller]
    fn roll(&self) -> String {
        assert_eq!(self.saved(), self.hub.society);
        let guilds = self
            .hub
            .society
            .guilds
            .iter()
            .map(|(tag, guild)| format!("{tag} {} {:?}", guild.bank, guild.members));
        Vec::from_iter(guilds).join("; ").replace('"', "")
    }

    fn rank(&mut self, leader: SessionId, name: &str, rank: i32) -> Option<GuildReply> {
        self.ask_master(leader, |session_id| GuildRankClientPacket {
            session_id,
            rank,
            member_name: name.into(),
        })
    }

    fn expel(&mut self, leader: SessionId, name: &str) -> Option<GuildReply> {
        self.ask_master(leader, |session_id| GuildKickClientPacket {
            session_id,
            member_name: name.into(),
        })
    }

    fn disband(&mut self, leader: SessionId) -> Option<GuildReply> {
        self.ask_master(leader, |session_id| GuildJunkClientPacket { session_id })
    }

    fn quit(&mut self, member: SessionId) {
        self.ask_master(member, |session_id| GuildRemoveClientPacket { session_id });
    }

    fn deliver_orders(&mut self) {
        self.delays_orders = false;
        self.settle();
    }
}

#[test]
fn the_fee_and_the_guild_are_one_batch_and_everybody_learns_the_tag() {
    let (mut realm, [ann, bo, cy, _]) = owls();
    let batch = realm.batches.iter().find(|batch| {
        batch.contains(&Change::Holding { character: 1, item: GOLD, amount: PURSE - PRICE })
    });
    assert!(matches!(
        &batch.unwrap()[1..],
        [
            Change::Society(SocietyChange::Charter { .. }),
            Change::Society(SocietyChange::Member { .. })
        ]
    ));
    assert_eq!(realm.roll(), "OWL 0 {ann: 0, bo: 9}");
    let created = realm.one::<GuildCreateServerPacket>(ann);
    assert_eq!(
        (&*created.guild_name, &*created.rank_name, created.gold_amount),
        ("night owls", "Leader", PURSE - PRICE)
    );
    assert_eq!(realm.one::<GuildAgreeServerPacket>(bo).rank_name, "New Member");
    let seen =
        realm.take::<PlayersAgreeServerPacket>(cy).into_iter().flat_map(|it| it.nearby.characters);
    assert_eq!(
        Vec::from_iter(seen.filter(|it| it.guild_tag == "OWL").map(|it| it.name)),
        ["ann", "bo"]
    );
}

#[test]
fn a_proposal_needs_a_free_and_proper_name_a_free_leader_and_the_gold() {
    let (mut realm, [ann, _, cy, di]) = owls();
    let cases = [
        ("x", "good name", NotApproved),
        ("ab1", "good name", NotApproved),
        ("abcd", "good name", NotApproved),
        ("ab", "abc", NotApproved),
        ("ab", "a  name", NotApproved),
        ("ab", "<b>é</b>", NotApproved),
        ("Owl", "good name", Exists),
        ("ab", "NIGHT OWLS ", Exists),
    ];
    for (tag, name, refusal) in cases {
        assert_eq!(realm.propose(cy, tag, name), Some(refusal), "{tag} {name}");
    }
    assert_eq!(realm.propose(ann, "ab", "good name"), Some(AlreadyMember));
    assert_eq!(
        [(); 2].map(|()| realm.propose(cy, "ab", "good name")),
        [Some(CreateBegin), Some(Busy)]
    );
    realm.act(di, crate::sim::Action::Junk { item: GOLD, amount: PURSE - PRICE + 1 });
    assert_eq!(
        (realm.propose(di, "cd", "poor lot"), realm.refusals(di)),
        (None, vec![SHORT.into()])
    );
}

#[test]
fn founders_count_once_and_only_while_they_are_there() {
    let mut realm = TestWorld::new().set("rules.guild_founders", 3).realm();
    let [ann, bo, cy] = realm.join(["ann", "bo", "cy"]);
    realm.propose(ann, "owl", "night owls");
    let [late] = realm.join(["di"]);
    [bo, bo, late, ann].into_iter().for_each(|founder| realm.second(founder, ann));
    assert_eq!(
        (realm.guild_reply(ann), realm.pay_for_guild(ann)),
        (Some(CreateAdd), Some(NoCandidates))
    );
    realm.second(cy, ann);
    assert_eq!(realm.guild_reply(ann), Some(CreateAddConfirm));
    realm.with_hub(|hub| hub.disconnect(cy));
    assert_eq!(
        (realm.pay_for_guild(ann), realm.gold(ann), &*realm.roll()),
        (Some(NoCandidates), PURSE, "")
    );
}

#[test]
fn a_tag_and_a_name_are_reserved_while_their_fee_is_being_taken() {
    for (tag, name) in [("owl", "other name"), ("ab", "night owls")] {
        let (mut realm, [ann, bo, cy, di]) = realm();
        realm.propose(cy, tag, name);
        realm.second(di, cy);
        realm.delays_orders = true;
        realm.found(ann, &[bo]);
        assert_eq!((realm.pay_for_guild(ann), realm.pay_for_guild(cy)), (Some(Busy), Some(Exists)));
        realm.deliver_orders();
        assert_eq!(
            (realm.gold(ann), realm.gold(cy), &*realm.roll()),
            (PURSE - PRICE, PURSE, "OWL 0 {ann: 0, bo: 9}")
        );
    }
}

#[test]
fn a_fee_that_is_spent_meanwhile_buys_nothing_and_frees_the_name() {
    let (mut realm, [ann, bo, cy, di]) = realm();
    realm.delays_orders = true;
    realm.found(ann, &[bo]);
    realm.act(ann, crate::sim::Action::Junk { item: GOLD, amount: PURSE - 1 });
    realm.deliver_orders();
    assert_eq!((realm.gold(ann), realm.refusals(ann), &*realm.roll()), (1, vec![SHORT.into()], ""));
    realm.found(cy, &[di]);
    assert_eq!(realm.roll(), "OWL 0 {cy: 0, di: 9}");
}

#[test]
fn a_deposit_moves_what_it_names_in_one_batch_or_nothing() {
    let (mut realm, [_, bo, cy, _]) = owls();
    for gold in [0, 999, PURSE + 1, i32::MAX] {
        realm.deposit(bo, gold);
        assert_eq!((realm.gold(bo), realm.refusals(bo).len()), (PURSE, 1), "{gold}");
    }
    realm.deposit(cy, 1000);
    assert_eq!(realm.refusals(cy), ["You are in no guild."]);
    realm.deposit(bo, 1000);
    let both_sides = vec![
        Change::Holding { character: 2, item: GOLD, amount: PURSE - 1000 },
        Change::Society(SocietyChange::GuildBank { tag: "OWL".into(), change: 1000 }),
    ];
    assert!(realm.batches.contains(&both_sides));
    assert_eq!(
        (realm.one::<GuildBuyServerPacket>(bo).gold_amount, &*realm.roll()),
        (PURSE - 1000, "OWL 1000 {ann: 0, bo: 9}")
    );
}

#[test]
fn a_deposit_on_its_way_keeps_its_guild_and_its_room_in_the_bank() {
    let (mut realm, [ann, bo, ..]) = owls();
    let nearly_full = SocietyChange::GuildBank { tag: "OWL".into(), change: 2_000_000_000 - 1500 };
    realm.with_hub(|hub| hub.save_change(ann, nearly_full));
    realm.delays_orders = true;
    realm.deposit(bo, 1000);
    realm.deposit(ann, 1000);
    assert_eq!(
        (realm.refusals(ann), realm.disband(ann)),
        (vec!["The guild's bank cannot hold that much.".into()], Some(Busy))
    );
    realm.deliver_orders();
    assert_eq!(realm.roll(), "OWL 1999999500 {ann: 0, bo: 9}");
}

#[test]
fn recruiting_needs_an_application_a_recruiter_and_the_banks_gold() {
    let (mut realm, [ann, bo, cy, di]) = owls();
    for (tag, recruiter, refusal) in [
        ("owl", "", NotPresent),
        ("owl", "zed", RecruiterOffline),
        ("ab", "ann", RecruiterWrongGuild),
        ("owl", "di", RecruiterWrongGuild),
        ("owl", "bo", NotRecruiter),
    ] {
        assert_eq!(realm.apply(cy, tag, recruiter), Some(refusal));
    }
    assert_eq!(realm.apply(bo, "owl", "ann"), Some(AlreadyMember));
    assert_eq!((realm.apply(cy, "OWL", "Ann"), realm.recruit(ann, cy)), (None, Some(AccountLow)));
    realm.deposit(bo, 2500);
    assert_eq!(
        (realm.recruit(ann, di), realm.refusals(ann)),
        (None, vec!["They are no longer asking.".into()])
    );
    realm.rank(ann, "bo", 2);
    realm.apply(cy, "owl", "bo");
    assert_eq!(
        [ann, bo, bo].map(|recruiter| realm.recruit(recruiter, cy)),
        [None, Some(Accepted), None]
    );
    assert_eq!(
        (&*realm.roll(), realm.heard(ann)),
        ("OWL 1500 {ann: 0, bo: 2, cy: 9}", vec!["cy has joined the guild.".into()])
    );
}

#[test]
fn only_leaders_rank_expel_write_and_disband_and_none_touches_an_equal() {
    let (mut realm, [ann, bo, ..]) = owls();
    let describe = |session_id| GuildAgreeClientPacket {
        session_id,
        info_type: GuildInfoType::Description,
        info_type_data: Some(GuildAgreeClientPacketInfoTypeData::Description(
            GuildAgreeClientPacketInfoTypeDataDescription { description: "x".repeat(999) },
        )),
    };
    let tries = [
        realm.rank(bo, "bo", 1),
        realm.expel(bo, "ann"),
        realm.disband(bo),
        realm.ask_master(bo, describe),
    ];
    assert_eq!((tries, realm.refusals(bo).len()), ([None; 4], 4));
    assert_eq!(
        (realm.rank(ann, "cy", 3), realm.expel(ann, "cy")),
        (Some(RankingNotMember), Some(RemoveNotMember))
    );
    assert_eq!(
        (realm.rank(ann, "ann", 2), realm.refusals(ann)),
        (None, vec!["Make another member a leader first.".into()])
    );
    assert_eq!(
        (realm.rank(ann, "Bo", 1), realm.one::<GuildAcceptServerPacket>(bo).rank),
        (Some(Updated), 0)
    );
    let against_the_founder = [
        realm.rank(bo, "ann", 5),
        realm.rank(bo, "bo", 0),
        realm.disband(bo),
        realm.expel(bo, "ann"),
    ];
    assert_eq!(
        against_the_founder,
        [RankingLeader, RankingLeader, RankingLeader, RemoveLeader].map(Some)
    );
    assert_eq!([2, 1].map(|rank| realm.rank(ann, "bo", rank)), [Some(Updated); 2]);
    assert_eq!(
        (realm.rank(ann, "ann", 200), realm.ask_master(bo, describe)),
        (Some(Updated), Some(Updated))
    );
    assert_eq!(
        (&*realm.roll(), realm.saved().guilds["OWL"].charter.description.len()),
        ("OWL 0 {ann: 9, bo: 1}", 240)
    );
    realm.disband(bo);
    assert_eq!(
        (
            &*realm.roll(),
            realm.take::<GuildKickServerPacket>(ann).len(),
            &*realm.character(ann).ties.guild.tag.clone()
        ),
        ("", 1, "")
    );
}

#[test]
fn a_guild_passes_to_the_highest_rank_and_ends_with_its_last_member() {
    let (mut realm, [ann, bo, cy, _]) = realm();
    realm.found(ann, &[bo, cy]);
    realm.rank(ann, "cy", 4);
    realm.quit(ann);
    assert_eq!(
        (&*realm.roll(), realm.heard(bo).pop().unwrap()),
        ("OWL 0 {bo: 9, cy: 0}", "cy now leads the guild.".into())
    );
    realm.with_hub(|hub| hub.forget(ann, "cy"));
    assert_eq!(realm.roll(), "OWL 0 {bo: 0}");
    realm.quit(bo);
    assert_eq!(realm.roll(), "");
}

#[test]
fn a_member_is_held_before_being_told_of_a_change() {
    let (mut realm, [ann, bo, ..]) = owls();
    realm.mail.clear();
    realm.expel(ann, "bo");
    assert!(matches!(realm.mail.iter().find(|(to, _)| *to == bo), Some((_, Mail::Hold(_)))));
    assert_eq!(
        (realm.take::<GuildKickServerPacket>(bo).len(), &*realm.roll()),
        (1, "OWL 0 {ann: 0}")
    );
}

#[test]
fn nothing_changes_from_a_closed_window_or_while_the_store_is_behind() {
    let (mut realm, [ann, ..]) = owls();
    let session_id = realm.dialog(ann);
    realm.walk(ann, Direction::Down);
    realm.send(ann, &GuildJunkClientPacket { session_id });
    realm.store = Health::Behind;
    realm.deposit(ann, 1000);
    realm.expel(ann, "bo");
    assert_eq!(
        (realm.refusals(ann), &*realm.roll()),
        ([NOT_OPEN, BEHIND, BEHIND].map(String::from).into(), "OWL 0 {ann: 0, bo: 9}")
    );
}

#[test]
fn the_largest_guilds_pages_fit_their_packets() {
    let (mut realm, [ann, _, cy, _]) = owls();
    let mut charter = Box::new(realm.saved().guilds["OWL"].charter.clone());
    (charter.ranks, charter.description) = ([(); 9].map(|()| "r".repeat(16)), "d".repeat(240));
    realm.hub.society.apply(SocietyChange::Charter { tag: "OWL".into(), charter });
    for number in 0..5000 {
        realm.hub.society.apply(SocietyChange::Member {
            name: format!("{number:012}"),
            tag: "OWL".into(),
            rank: 2,
        });
    }
    realm.ask_master(cy, |session_id| GuildTellClientPacket {
        session_id,
        guild_identity: "owl".into(),
    });
    realm.ask_master(cy, |session_id| GuildReportClientPacket {
        session_id,
        guild_identity: "Night Owls".into(),
    });
    let (list, page) =
        (realm.one::<GuildTellServerPacket>(cy), realm.one::<GuildReportServerPacket>(cy));
    let bytes = [crate::protocol::serialize(&list), crate::protocol::serialize(&page)]
        .map(|body| body.unwrap().len());
    assert!(bytes.iter().all(|bytes| bytes + 2 <= crate::protocol::MAX_FRAME_BYTES), "{bytes:?}");
    assert_eq!(
        (list.members.len(), &*list.members[0].name, &*page.create_date),
        (1500, &*realm.character(ann).name.clone(), "1970-01-01")
    );
}

#[test]
fn a_guild_that_is_left_with_a_deposit_on_its_way_ends_when_that_does() {
    for is_paid in [true, false] {
        let (mut realm, [ann, bo, ..]) = owls();
        realm.quit(bo);
        realm.delays_orders = true;
        realm.deposit(ann, 1000);
        realm.quit(ann);
        assert_eq!(realm.roll(), "OWL 0 {}");
        if is_paid {
            realm.deliver_orders()
        } else {
            realm.with_hub(|hub| hub.disconnect(ann))
        }
        assert_eq!(realm.roll(), "");
    }
}

#[test]
fn a_receipt_reaches_the_payer_before_any_later_count_of_their_gold() {
    use crate::sim::{Action, Input, Mail};
    type Payment = fn(&mut Realm, SessionId) -> Option<GuildReply>;
    let mut realm = TestWorld::new().set("rules.guild_founders", 1).realm();
    let [ann] = realm.join(["ann"]);
    realm.propose(ann, "owl", "Night Owls");
    let payments: [(Payment, _); 2] = [
        (Realm::pay_for_guild, "Guild_Create"),
        (|realm, ann| realm.deposit(ann, 1000), "Guild_Buy"),
    ];
    for (pay, receipt) in payments {
        realm.delays_orders = true;
        pay(&mut realm, ann);
        let bill = realm.mail.extract_if(.., |(_, mail)| matches!(mail, Mail::Order(_))).next();
        let Some((_, Mail::Order(bill))) = bill else { panic!("no bill") };
        realm.names(ann);
        // The map takes both before the hub hears that the bill is paid.
        realm.input(Input::Order(ann, bill));
        realm.act(ann, Action::Junk { item: crate::testing::GOLD, amount: 1 });
        realm.delays_orders = false;
        realm.settle();
        assert_eq!(realm.names(ann)[..2], [receipt, "Item_Junk"]);
    }
}
