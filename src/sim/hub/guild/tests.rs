use eolib::protocol::Direction;
use eolib::protocol::net::client::*;
use eolib::protocol::net::server::{GuildReply::*, *};

use crate::records::{Change, Health, SocietyChange};
use crate::sim::{Mail, SessionId};
use crate::testing::kit::{CANNOT_SAVE, GOLD, NOT_ENOUGH, NOT_OPEN, TestWorld};
use crate::testing::kit::{PURSE, TestGame};

const PRICE: i32 = 50_000;

fn new_game() -> (TestGame, [SessionId; 4]) {
    let mut game =
        TestWorld::new().set("rules.guild_founders", 2).with_guild_hall().start_with_hub();
    let players = game.join(["ann", "bo", "cy", "di"]);
    (game, players)
}

/// Ann leads OWL, and Bo is in it.
fn owls() -> (TestGame, [SessionId; 4]) {
    let (mut game, players) = new_game();
    game.found(players[0], &[players[1]]);
    (game, players)
}

impl TestGame {
    /// Describes the guilds, after checking that the hub has them as they were saved.
    #[track_caller]
    fn guilds(&mut self) -> String {
        assert_eq!(self.saved(), self.hub().society);
        let guilds = self
            .hub()
            .society
            .guilds
            .iter()
            .map(|(tag, guild)| format!("{tag} {} {:?}", guild.bank, guild.members));
        Vec::from_iter(guilds).join("; ").replace('"', "")
    }

    fn deliver_orders(&mut self) {
        self.delays_orders = false;
        self.settle();
    }
}

#[test]
fn the_fee_and_the_guild_are_one_batch_and_everybody_learns_the_tag() {
    let (mut game, [ann, bo, cy, _]) = owls();
    let batch = game.batches.iter().find(|batch| {
        batch.contains(&Change::Holding { character: 1, item: GOLD, amount: PURSE - PRICE })
    });
    assert!(matches!(
        &batch.unwrap()[1..],
        [
            Change::Society(SocietyChange::Charter { .. }),
            Change::Society(SocietyChange::Member { .. })
        ]
    ));
    assert_eq!(game.guilds(), "OWL 0 {ann: 0, bo: 9}");
    let created = game.one::<GuildCreateServerPacket>(ann);
    assert_eq!(
        (&*created.guild_name, &*created.rank_name, created.gold_amount),
        ("night owls", "Leader", PURSE - PRICE)
    );
    assert_eq!(game.one::<GuildAgreeServerPacket>(bo).rank_name, "New Member");
    let seen =
        game.take::<PlayersAgreeServerPacket>(cy).into_iter().flat_map(|it| it.nearby.characters);
    assert_eq!(
        Vec::from_iter(seen.filter(|it| it.guild_tag == "OWL").map(|it| it.name)),
        ["ann", "bo"]
    );
}

#[test]
fn a_proposal_needs_a_free_and_proper_name_a_free_leader_and_the_gold() {
    let (mut game, [ann, _, cy, di]) = owls();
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
        assert_eq!(game.propose_guild(cy, tag, name), Some(refusal), "{tag} {name}");
    }
    assert_eq!(game.propose_guild(ann, "ab", "good name"), Some(AlreadyMember));
    assert_eq!(
        [(); 2].map(|()| game.propose_guild(cy, "ab", "good name")),
        [Some(CreateBegin), Some(Busy)]
    );
    game.act(di, crate::sim::Action::Junk { item: GOLD, amount: PURSE - PRICE + 1 });
    assert_eq!(
        (game.propose_guild(di, "cd", "poor lot"), game.refusals(di)),
        (None, vec![NOT_ENOUGH.into()])
    );
}

#[test]
fn founders_count_once_and_only_while_they_are_there() {
    let mut game =
        TestWorld::new().set("rules.guild_founders", 3).with_guild_hall().start_with_hub();
    let [ann, bo, cy] = game.join(["ann", "bo", "cy"]);
    game.propose_guild(ann, "owl", "night owls");
    let [late] = game.join(["di"]);
    [bo, bo, late, ann].into_iter().for_each(|founder| game.second(founder, ann));
    assert_eq!(
        (game.guild_reply(ann), game.pay_for_guild(ann)),
        (Some(CreateAdd), Some(NoCandidates))
    );
    game.second(cy, ann);
    assert_eq!(game.guild_reply(ann), Some(CreateAddConfirm));
    game.with_hub(|hub| hub.disconnect(cy));
    assert_eq!(
        (game.pay_for_guild(ann), game.gold(ann), &*game.guilds()),
        (Some(NoCandidates), PURSE, "")
    );
}

#[test]
fn a_tag_and_a_name_are_reserved_while_their_fee_is_being_taken() {
    for (tag, name) in [("owl", "other name"), ("ab", "night owls")] {
        let (mut game, [ann, bo, cy, di]) = new_game();
        game.propose_guild(cy, tag, name);
        game.second(di, cy);
        game.delays_orders = true;
        game.found(ann, &[bo]);
        assert_eq!((game.pay_for_guild(ann), game.pay_for_guild(cy)), (Some(Busy), Some(Exists)));
        game.deliver_orders();
        assert_eq!(
            (game.gold(ann), game.gold(cy), &*game.guilds()),
            (PURSE - PRICE, PURSE, "OWL 0 {ann: 0, bo: 9}")
        );
    }
}

#[test]
fn a_fee_that_is_spent_meanwhile_buys_nothing_and_frees_the_name() {
    let (mut game, [ann, bo, cy, di]) = new_game();
    game.delays_orders = true;
    game.found(ann, &[bo]);
    game.act(ann, crate::sim::Action::Junk { item: GOLD, amount: PURSE - 1 });
    game.deliver_orders();
    assert_eq!(
        (game.gold(ann), game.refusals(ann), &*game.guilds()),
        (1, vec![NOT_ENOUGH.into()], "")
    );
    game.found(cy, &[di]);
    assert_eq!(game.guilds(), "OWL 0 {cy: 0, di: 9}");
}

#[test]
fn a_deposit_moves_what_it_names_in_one_batch_or_nothing() {
    let (mut game, [_, bo, cy, _]) = owls();
    for gold in [0, 999, PURSE + 1, i32::MAX] {
        game.deposit(bo, gold);
        assert_eq!((game.gold(bo), game.refusals(bo).len()), (PURSE, 1), "{gold}");
    }
    game.deposit(cy, 1000);
    assert_eq!(game.refusals(cy), ["You are in no guild."]);
    game.deposit(bo, 1000);
    let both_sides = vec![
        Change::Holding { character: 2, item: GOLD, amount: PURSE - 1000 },
        Change::Society(SocietyChange::GuildBank { tag: "OWL".into(), change: 1000 }),
    ];
    let (number, row) = game.moves.last().unwrap();
    assert_eq!(game.batches[*number as usize - 1], both_sides);
    assert_eq!([&row.from, &row.to].map(ToString::to_string), ["inventory 2", "guild OWL"]);
    assert_eq!(
        (game.one::<GuildBuyServerPacket>(bo).gold_amount, &*game.guilds()),
        (PURSE - 1000, "OWL 1000 {ann: 0, bo: 9}")
    );
}

#[test]
fn a_deposit_on_its_way_keeps_its_guild_and_its_room_in_the_bank() {
    let (mut game, [ann, bo, ..]) = owls();
    let nearly_full = SocietyChange::GuildBank { tag: "OWL".into(), change: 2_000_000_000 - 1500 };
    game.with_hub(|hub| hub.save_change(ann, nearly_full));
    game.delays_orders = true;
    game.deposit(bo, 1000);
    game.deposit(ann, 1000);
    assert_eq!(
        (game.refusals(ann), game.disband(ann)),
        (vec!["The guild's bank cannot hold that much.".into()], Some(Busy))
    );
    game.deliver_orders();
    assert_eq!(game.guilds(), "OWL 1999999500 {ann: 0, bo: 9}");
}

#[test]
fn recruiting_needs_an_application_a_recruiter_and_the_banks_gold() {
    let (mut game, [ann, bo, cy, di]) = owls();
    for (tag, recruiter, refusal) in [
        ("owl", "", NotPresent),
        ("owl", "zed", RecruiterOffline),
        ("ab", "ann", RecruiterWrongGuild),
        ("owl", "di", RecruiterWrongGuild),
        ("owl", "bo", NotRecruiter),
    ] {
        assert_eq!(game.apply(cy, tag, recruiter), Some(refusal));
    }
    assert_eq!(game.apply(bo, "owl", "ann"), Some(AlreadyMember));
    assert_eq!((game.apply(cy, "OWL", "Ann"), game.recruit(ann, cy)), (None, Some(AccountLow)));
    game.deposit(bo, 2500);
    assert_eq!(
        (game.recruit(ann, di), game.refusals(ann)),
        (None, vec!["They are no longer asking.".into()])
    );
    game.rank(ann, "bo", 2);
    game.apply(cy, "owl", "bo");
    assert_eq!(
        [ann, bo, bo].map(|recruiter| game.recruit(recruiter, cy)),
        [None, Some(Accepted), None]
    );
    assert_eq!(
        (&*game.guilds(), game.heard(ann)),
        ("OWL 1500 {ann: 0, bo: 2, cy: 9}", vec!["cy has joined the guild.".into()])
    );
}

#[test]
fn only_leaders_rank_expel_write_and_disband_and_none_touches_an_equal() {
    let (mut game, [ann, bo, ..]) = owls();
    let describe = |session_id| GuildAgreeClientPacket {
        session_id,
        info_type: GuildInfoType::Description,
        info_type_data: Some(GuildAgreeClientPacketInfoTypeData::Description(
            GuildAgreeClientPacketInfoTypeDataDescription { description: "x".repeat(999) },
        )),
    };
    let tries = [
        game.rank(bo, "bo", 1),
        game.expel(bo, "ann"),
        game.disband(bo),
        game.ask_master(bo, describe),
    ];
    assert_eq!((tries, game.refusals(bo).len()), ([None; 4], 4));
    assert_eq!(
        (game.rank(ann, "cy", 3), game.expel(ann, "cy")),
        (Some(RankingNotMember), Some(RemoveNotMember))
    );
    assert_eq!(
        (game.rank(ann, "ann", 2), game.refusals(ann)),
        (None, vec!["Make another member a leader first.".into()])
    );
    assert_eq!(
        (game.rank(ann, "Bo", 1), game.one::<GuildAcceptServerPacket>(bo).rank),
        (Some(Updated), 0)
    );
    let against_the_founder =
        [game.rank(bo, "ann", 5), game.rank(bo, "bo", 0), game.disband(bo), game.expel(bo, "ann")];
    assert_eq!(
        against_the_founder,
        [RankingLeader, RankingLeader, RankingLeader, RemoveLeader].map(Some)
    );
    assert_eq!([2, 1].map(|rank| game.rank(ann, "bo", rank)), [Some(Updated); 2]);
    assert_eq!(
        (game.rank(ann, "ann", 200), game.ask_master(bo, describe)),
        (Some(Updated), Some(Updated))
    );
    assert_eq!(
        (&*game.guilds(), game.saved().guilds["OWL"].charter.description.len()),
        ("OWL 0 {ann: 9, bo: 1}", 240)
    );
    game.disband(bo);
    assert_eq!(
        (
            &*game.guilds(),
            game.take::<GuildKickServerPacket>(ann).len(),
            &*game.character(ann).ties.guild.tag.clone()
        ),
        ("", 1, "")
    );
}

#[test]
fn a_guild_passes_to_the_highest_rank_and_ends_with_its_last_member() {
    let (mut game, [ann, bo, cy, _]) = new_game();
    game.found(ann, &[bo, cy]);
    game.rank(ann, "cy", 4);
    game.quit(ann);
    assert_eq!(
        (&*game.guilds(), game.heard(bo).pop().unwrap()),
        ("OWL 0 {bo: 9, cy: 0}", "cy now leads the guild.".into())
    );
    game.with_hub(|hub| hub.forget(ann, "cy"));
    assert_eq!(game.guilds(), "OWL 0 {bo: 0}");
    game.quit(bo);
    assert_eq!(game.guilds(), "");
}

#[test]
fn a_member_is_held_before_being_told_of_a_change() {
    let (mut game, [ann, bo, ..]) = owls();
    game.mail.clear();
    game.expel(ann, "bo");
    assert!(matches!(game.mail.iter().find(|(to, _)| *to == bo), Some((_, Mail::Hold(_)))));
    assert_eq!(
        (game.take::<GuildKickServerPacket>(bo).len(), &*game.guilds()),
        (1, "OWL 0 {ann: 0}")
    );
}

#[test]
fn nothing_changes_from_a_closed_window_or_while_the_store_is_behind() {
    let (mut game, [ann, ..]) = owls();
    let session_id = game.dialog(ann);
    game.walk(ann, Direction::Down);
    game.send(ann, &GuildJunkClientPacket { session_id });
    game.store = Health::Behind;
    game.deposit(ann, 1000);
    game.expel(ann, "bo");
    assert_eq!(
        (game.refusals(ann), &*game.guilds()),
        ([NOT_OPEN, CANNOT_SAVE, CANNOT_SAVE].map(String::from).into(), "OWL 0 {ann: 0, bo: 9}")
    );
}

#[test]
fn the_largest_guilds_pages_fit_their_packets() {
    let (mut game, [ann, _, cy, _]) = owls();
    let mut charter = Box::new(game.saved().guilds["OWL"].charter.clone());
    (charter.ranks, charter.description) = ([(); 9].map(|()| "r".repeat(16)), "d".repeat(240));
    game.hub().society.apply(SocietyChange::Charter { tag: "OWL".into(), charter });
    for number in 0..5000 {
        game.hub().society.apply(SocietyChange::Member {
            name: format!("{number:012}"),
            tag: "OWL".into(),
            rank: 2,
        });
    }
    game.ask_master(cy, |session_id| GuildTellClientPacket {
        session_id,
        guild_identity: "owl".into(),
    });
    game.ask_master(cy, |session_id| GuildReportClientPacket {
        session_id,
        guild_identity: "Night Owls".into(),
    });
    let (list, page) =
        (game.one::<GuildTellServerPacket>(cy), game.one::<GuildReportServerPacket>(cy));
    let bytes = [crate::protocol::serialize(&list), crate::protocol::serialize(&page)]
        .map(|body| body.unwrap().len());
    assert!(bytes.iter().all(|bytes| bytes + 2 <= crate::protocol::MAX_FRAME_BYTES), "{bytes:?}");
    assert_eq!(
        (list.members.len(), &*list.members[0].name, &*page.create_date),
        (1500, &*game.character(ann).name.clone(), "1970-01-01")
    );
}

#[test]
fn a_guild_that_is_left_with_a_deposit_on_its_way_ends_when_that_does() {
    for is_paid in [true, false] {
        let (mut game, [ann, bo, ..]) = owls();
        game.quit(bo);
        game.delays_orders = true;
        game.deposit(ann, 1000);
        game.quit(ann);
        assert_eq!(game.guilds(), "OWL 0 {}");
        if is_paid {
            game.deliver_orders()
        } else {
            game.with_hub(|hub| hub.disconnect(ann))
        }
        assert_eq!(game.guilds(), "");
    }
}

#[test]
fn a_receipt_reaches_the_payer_before_any_later_count_of_their_gold() {
    use crate::sim::{Action, Input, Mail};
    type Payment = fn(&mut TestGame, SessionId) -> Option<GuildReply>;
    let mut game =
        TestWorld::new().set("rules.guild_founders", 1).with_guild_hall().start_with_hub();
    let [ann] = game.join(["ann"]);
    game.propose_guild(ann, "owl", "Night Owls");
    let payments: [(Payment, _); 2] = [
        (TestGame::pay_for_guild, "Guild_Create"),
        (|game, ann| game.deposit(ann, 1000), "Guild_Buy"),
    ];
    for (pay, receipt) in payments {
        game.delays_orders = true;
        pay(&mut game, ann);
        let bill = game.mail.extract_if(.., |(_, mail)| matches!(mail, Mail::Order(_))).next();
        let Some((_, Mail::Order(bill))) = bill else { panic!("no bill") };
        game.names(ann);
        // The map takes both before the hub hears that the bill is paid.
        game.input(Input::Order(ann, bill));
        game.act(ann, Action::Junk { item: crate::testing::kit::GOLD, amount: 1 });
        game.delays_orders = false;
        game.settle();
        assert_eq!(game.names(ann)[..2], [receipt, "Item_Junk"]);
    }
}
