//! The cases for guilds, boards, chat and moderation.

use eolib::protocol::net::client::*;

use super::Case;
use crate::records::Sanction;
use crate::testing::kit::prelude::*;

pub(super) const CASES: [Case; 32] = [
    ("rules.guild_founders", "2", |setup| founded(setup, 1).0.saved().guilds.len() as i64, 0, 1),
    (
        "rules.guild_price",
        "7",
        |setup| {
            let (game, ann) = founded(setup, 9);
            (PURSE - game.gold(ann)).into()
        },
        50_000,
        7,
    ),
    ("rules.guild_recruit_price", "300", |setup| bank_and_size(setup, 1000).0, 0, 700),
    ("rules.guild_min_deposit", "10", |setup| bank_and_size(setup, 10).0, 0, 10),
    ("rules.max_guild_size", "10", |setup| bank_and_size(setup, 1000).1, 11, 10),
    ("rules.board_posts", "3", |setup| posts(setup, 11, 0), 20, 3),
    ("rules.board_posts_per_author", "3", |setup| posts(setup, 1, 3_600_000), 6, 3),
    ("rules.board_posts_per_half_hour", "4", |setup| posts(setup, 1, 0), 2, 4),
    ("rules.report_board", "3", board_of_a_report, 8, 3),
    ("rules.mute_seconds", "5", seconds_muted, 90, 5),
    ("rules.max_guild_gold", "4999", |setup| bank_and_size(setup, 5000).0, 4000, 0),
    (
        "rules.guild_ranks",
        "['a', '', '', '', '', '', '', '', 'Egg']",
        |setup| guild_page(setup).ranks[8].trim().len() as i64,
        10,
        3,
    ),
    ("rules.guild_recruit_rank", "-1", |setup| bank_and_size(setup, 1000).1, 11, 10),
    ("rules.guild_edit_rank", "2", lowest_rank_that_edits, 1, 2),
    ("rules.guild_kick_rank", "3", lowest_rank_that_kicks, 1, 3),
    ("rules.guild_promote_rank", "2", |setup| lowest_rank_that_gives(setup, 4), 1, 2),
    ("rules.guild_promote_equal_rank", "0", |setup| lowest_rank_that_gives(setup, 1), 1, 0),
    ("rules.guild_demote_rank", "0", |setup| lowest_rank_that_gives(setup, 6), 1, 0),
    ("rules.guild_disband_rank", "0", guilds_after_a_leader_disbands, 0, 1),
    ("rules.guild_lists_recruiters", "false", |setup| guild_page(setup).staff.len() as i64, 2, 1),
    ("rules.guild_news", "false", news_of_a_leaver, 1, 0),
    ("rules.board_recent_seconds", "60", |setup| posts(setup, 1, 60_000), 2, 6),
    ("rules.board_shows_ages", "true", |setup| subjects_after(setup, &[0])[0].len() as i64, 2, 13),
    ("rules.chat_length", "140", length_of_a_long_line, 128, 140),
    ("rules.global_backlog", "0", lines_of_backlog, 7, 0),
    ("rules.name_tag", "'level'", |setup| (tag_at_level(setup, 7) == "L7 ").into(), 0, 1),
    ("rules.announce_mutes", "false", |setup| told(setup, "mute ann", 0).0, 1, 0),
    ("rules.warp_bubbles", "false", bubbles, 1, 0),
    ("rules.evacuate_seconds", "90", |setup| told(setup, "evacuate", 100_000).0, 3, 5),
    ("rules.evacuate_warning_seconds", "5", |setup| told(setup, "evacuate", 40_000).0, 3, 6),
    ("rules.evacuate_sound", "51", |setup| told(setup, "evacuate", 40_000).1, 0, 3),
    ("rules.evacuate_to", "'jail'", |setup| warped(setup, &["evacuate 1"]).map.into(), 1, 2),
];

fn crowd(game: &mut TestGame, size: usize) -> Vec<SessionId> {
    (0..size).map(|number| game.join_as(&format!("p{number}"), 0)).collect()
}

fn founded(setup: TestWorld, others: usize) -> (TestGame, SessionId) {
    let mut game = setup.with_guild_hall().start_with_hub();
    let ([ann], founders) = (game.join(["ann"]), crowd(&mut game, others));
    game.found(ann, &founders);
    (game, ann)
}

/// After a deposit, and an application.
fn bank_and_size(setup: TestWorld, gold: i32) -> (i64, i64) {
    let (mut game, ann) = founded(setup, 9);
    let [bo] = game.join(["bo"]);
    game.deposit(ann, gold);
    game.apply(bo, "owl", "ann");
    game.recruit(ann, bo);
    let guild = &game.saved().guilds["OWL"];
    (guild.bank.into(), guild.members.len() as i64)
}

/// After each author has tried seven times.
fn posts(setup: TestWorld, authors: usize, gap_ms: i64) -> i64 {
    let mut game = setup.with_guild_hall().start_with_hub();
    for author in crowd(&mut game, authors).repeat(7) {
        game.post(author, "hi");
        game.now_ms += gap_ms;
    }
    game.saved().boards[&1].len() as i64
}

fn board_of_a_report(setup: TestWorld) -> i64 {
    let mut game = setup.with_guild_hall().start_with_hub();
    let [ann] = game.join(["ann"]);
    game.send(ann, &AdminInteractTellClientPacket { message: "help".into() });
    game.saved().boards.into_keys().sum::<i32>().into()
}

fn seconds_muted(setup: TestWorld) -> i64 {
    let mut game = setup.with_guild_hall().start_with_hub();
    let (ann, now_ms) = (game.join_as("ann", 5), game.now_ms);
    game.command(ann, "mute ann");
    (game.character(ann).repute.muted_until_ms - now_ms) / 1000
}

/// Ann founds OWL, Bo gets `rank` in it, and Cy gets rank 5.
fn staffed(setup: TestWorld, rank: i32) -> (TestGame, [SessionId; 3]) {
    let mut game = setup.set("rules.guild_founders", 3).with_guild_hall().start_with_hub();
    let players @ [ann, bo, cy] = game.join(["ann", "bo", "cy"]);
    game.found(ann, &[bo, cy]);
    for (name, rank) in [("bo", rank), ("cy", 5)] {
        assert_eq!(game.rank(ann, name, rank), Some(GuildReply::Updated));
    }
    (game, players)
}

/// Returns the lowest rank at which Bo gets the reply that `ask` wants.
fn lowest_rank(setup: TestWorld, ask: impl Fn(&mut TestGame, SessionId) -> bool) -> i64 {
    let can = |rank: &i32| {
        let (mut game, [_, bo, _]) = staffed(setup.clone(), *rank);
        ask(&mut game, bo)
    };
    (0..=4).take_while(can).last().unwrap().into()
}

fn lowest_rank_that_edits(setup: TestWorld) -> i64 {
    let description = GuildAgreeClientPacketInfoTypeDataDescription { description: "Hoot".into() };
    lowest_rank(setup, |game, bo| {
        let reply = game.ask_master(bo, |session_id| GuildAgreeClientPacket {
            session_id,
            info_type: GuildInfoType::Description,
            info_type_data: Some(GuildAgreeClientPacketInfoTypeData::Description(
                description.clone(),
            )),
        });
        reply == Some(GuildReply::Updated)
    })
}

fn lowest_rank_that_kicks(setup: TestWorld) -> i64 {
    lowest_rank(setup, |game, bo| game.expel(bo, "cy") == Some(GuildReply::Removed))
}

fn lowest_rank_that_gives(setup: TestWorld, rank: i32) -> i64 {
    lowest_rank(setup, |game, bo| game.rank(bo, "cy", rank) == Some(GuildReply::Updated))
}

fn guilds_after_a_leader_disbands(setup: TestWorld) -> i64 {
    let (mut game, [ann, bo, _]) = staffed(setup, 1);
    game.quit(ann);
    game.disband(bo);
    game.saved().guilds.len() as i64
}

fn guild_page(setup: TestWorld) -> GuildReportServerPacket {
    let (mut game, [ann, ..]) = staffed(setup, 2);
    game.ask_master(ann, |session_id| GuildReportClientPacket {
        session_id,
        guild_identity: "owl".into(),
    });
    game.one(ann)
}

fn news_of_a_leaver(setup: TestWorld) -> i64 {
    let (mut game, [ann, bo, _]) = staffed(setup, 2);
    game.quit(bo);
    game.heard(ann).len() as i64
}

/// How a post of "hi" is listed at each of these ages.
fn subjects_after(setup: TestWorld, minutes: &[i64]) -> Vec<String> {
    let mut game = setup.with_guild_hall().start_with_hub();
    let [ann] = game.join(["ann"]);
    game.post(ann, "hi");
    let posted_ms = game.now_ms;
    let subject = |minutes: &i64| {
        game.now_ms = posted_ms + 60_000 * minutes;
        game.board(ann, 1).unwrap().remove(0).subject
    };
    minutes.iter().map(subject).collect()
}

fn length_of_a_long_line(setup: TestWorld) -> i64 {
    let mut game = setup.start_with_hub();
    let [ann, bo] = game.join(["ann", "bo"]);
    game.send(ann, &TalkMsgClientPacket { message: "a".repeat(200) });
    game.send(ann, &TalkReportClientPacket { message: "a".repeat(200) });
    let global = game.one::<TalkMsgServerPacket>(bo).message;
    assert_eq!(game.one::<TalkPlayerServerPacket>(bo).message, global);
    global.len() as i64
}

fn lines_of_backlog(setup: TestWorld) -> i64 {
    let mut game = setup.start_with_hub();
    let [ann] = game.join(["ann"]);
    (0..9).for_each(|_| game.send(ann, &TalkMsgClientPacket { message: "hi".into() }));
    let [bo] = game.join(["bo"]);
    game.send(bo, &GlobalOpenClientPacket {});
    game.take::<TalkListServerPacket>(bo).iter().map(|it| it.messages.len() as i64).sum()
}

fn tag_at_level(setup: TestWorld, level: i32) -> String {
    let mut game = setup.start();
    let ann = game.enter_as("ann", (5, 5), |record| record.progress.level = level);
    game.nearby(ann).characters.remove(0).guild_tag
}

/// Ann gives commands, and Bo stands by.
fn commanded(setup: TestWorld, lines: &[&str]) -> (TestGame, SessionId) {
    let mut game = setup.with_guild_hall().start_with_hub();
    let (ann, bo) = (game.join_as("ann", 5), game.join_as("bo", 0));
    for line in lines {
        game.command(ann, line);
    }
    (game, bo)
}

/// How many lines and sounds Bo gets.
fn told(setup: TestWorld, line: &str, ms: i64) -> (i64, i64) {
    let (mut game, bo) = commanded(setup, &[line]);
    game.run(ms);
    (game.heard(bo).len() as i64, game.take::<MusicPlayerServerPacket>(bo).len() as i64)
}

fn warped(setup: TestWorld, lines: &[&str]) -> crate::content::Spot {
    let (mut game, _) = commanded(setup, lines);
    game.run(2000);
    game.warps().pop().unwrap()
}

fn bubbles(setup: TestWorld) -> i64 {
    let (game, _) = commanded(setup, &["warp 2"]);
    game.map.scene().players.values().filter(|it| it.warp_effect == Some(WarpEffect::Admin)).count()
        as i64
}

#[test]
fn a_post_shows_its_age_in_the_largest_unit() {
    let minutes = [0, 1, 59, 60, 1439, 1440, 10_079, 10_080, 50_000];
    assert_eq!(
        subjects_after(TestWorld::new().set("rules.board_shows_ages", true), &minutes),
        [
            "just now",
            "1 minute ago",
            "59 minutes ago",
            "1 hour ago",
            "23 hours ago",
            "1 day ago",
            "6 days ago",
            "1 week ago",
            "4 weeks ago"
        ]
        .map(|age| format!("hi ({age})"))
    );
}

#[test]
fn a_level_tag_always_has_three_characters() {
    let tag = |level| tag_at_level(TestWorld::new().set("rules.name_tag", "'level'"), level);
    assert_eq!([0, 99, 100].map(tag), ["L0 ", "L99", "100"]);
}

#[test]
fn a_world_can_have_no_new_guilds_and_no_board_of_reports() {
    let (mut game, ann) = founded(TestWorld::new().set("rules.guild_founders", 0), 1);
    assert_eq!((game.saved().guilds.len(), game.gold(ann)), (0, PURSE));
    assert_eq!(game.refusals(ann), ["No guild can be founded here."]);

    let mut game = TestWorld::new().set("rules.report_board", 0).with_guild_hall().start_with_hub();
    let (ann, bo) = (game.join_as("ann", 5), game.join_as("bo", 0));
    game.send(bo, &AdminInteractTellClientPacket { message: "help".into() });
    game.command(ann, "board");
    assert_eq!(
        (game.one::<BoardOpenServerPacket>(ann).posts.len(), game.board(bo, 8)),
        (1, Some(vec![]))
    );
}

#[test]
fn a_freed_player_goes_to_the_exit_of_the_jail_if_it_has_one() {
    let setup = TestWorld::new().set("jail_exit", "[2, 1, 3]");
    let (game, _) = commanded(setup, &["jail bo", "free bo"]);
    let last = game.changes().filter_map(|change| match change {
        Change::Sanction { sanction: Sanction::Move(to), .. } => Some((to.map, to.tile)),
        _ => None,
    });
    assert_eq!(last.last(), Some((2, at(1, 3))));
}

#[test]
fn a_host_words_the_date_of_a_guild() {
    assert_eq!(guild_page(TestWorld::new()).create_date, "1970-01-01");
    let setup = TestWorld::new().set("wording.guild_founded_on", "'{day}.{month}.{year}'");
    assert_eq!(guild_page(setup).create_date, "01.01.1970");
}
