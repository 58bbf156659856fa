//! The cases for guilds, boards and moderation.

use eolib::protocol::net::client::AdminInteractTellClientPacket;

use super::Case;
use crate::sim::SessionId;
use crate::testing::kit::TestWorld;
use crate::testing::kit::{PURSE, TestGame};

pub(super) const CASES: [Case; 10] = [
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
