//! The cases for new accounts and characters, and for bans.

use eolib::protocol::net::client::*;

use super::Case;
use crate::records::{AccountSummary, Answer, Ban, Caller};
use crate::sim::hub::command::{Step, StepResult};
use crate::testing::kit::prelude::*;

pub(super) const CASES: [Case; 10] = [
    ("rules.account_name_length", "[3, 3]", |setup| accounts(setup, &["ann"], "secret"), 0, 1),
    (
        "rules.account_name_spaces",
        "true",
        |setup| accounts(setup, &["an n", "ann ", "    "], "secret"),
        0,
        1,
    ),
    ("rules.password_length", "[8, 12]", |setup| accounts(setup, &["annie"], "secret"), 1, 0),
    ("rules.max_characters", "1", |setup| characters(setup, [1, 0, 0]), 3, 1),
    ("rules.character_name_length", "[4, 12]", |setup| characters(setup, [1, 0, 0]), 3, 2),
    ("rules.new_hair_styles", "[1, 20]", |setup| characters(setup, [0, 0, 0]), 3, 0),
    ("rules.new_hair_colors", "[0, 12]", |setup| characters(setup, [1, 12, 0]), 0, 3),
    ("rules.new_skins", "[0, 3]", |setup| characters(setup, [1, 0, 4]), 3, 0),
    (
        "rules.ban_seconds",
        "60",
        |setup| ban(setup, "ban bo").until_ms.map_or(0, |ms| ms - START_MS),
        0,
        60_000,
    ),
    ("rules.ban_covers", "'address'", |setup| parts(ban(setup, "ban bo")), 1, 2),
];

fn accounts(setup: TestWorld, names: &[&str], password: &str) -> i64 {
    setup.harness().run(async |game| {
        let (mut bot, mut made) = (game.connect().await.unwrap(), 0);
        for name in names {
            made += i64::from(bot.create_account(name, password).await.is_ok());
        }
        made
    })
}

fn characters(setup: TestWorld, [hair_style, hair_color, skin]: [i32; 3]) -> i64 {
    setup.harness().run(async |game| {
        let (mut bot, mut made) = (game.connect().await.unwrap(), 0);
        bot.create_account("annie", "secret").await.unwrap();
        bot.log_in("annie", "secret").await.unwrap();
        for name in ["bo", "cyd", "dina", "elias"].map(String::from) {
            bot.send(&CharacterRequestClientPacket { request_string: "NEW".into() }).unwrap();
            let offer: CharacterReplyServerPacket = bot.expect_packet().await.unwrap();
            let (session_id, gender) = (offer.reply_code.into(), Default::default());
            let request = CharacterCreateClientPacket {
                session_id,
                gender,
                hair_style,
                hair_color,
                skin,
                name,
            };
            bot.send(&request).unwrap();
            let reply: CharacterReplyServerPacket = bot.expect_packet().await.unwrap();
            made += i64::from(reply.reply_code == CharacterReply::OK);
        }
        made
    })
}

/// Bans Bo, who is offline, and whose address is known but whose machine is not.
fn ban(setup: TestWorld, line: &str) -> Ban {
    let mut game = setup.start_with_hub();
    let ann = game.join_as("ann", 5);
    game.with_hub(|hub| {
        let Step::Ask(_, running) = hub.command(hub.author(ann).unwrap(), line) else {
            panic!("{line}")
        };
        let caller =
            Caller { account: "bobot".into(), address: "192.0.2.7".into(), machine: String::new() };
        let found = AccountSummary { account: 7, caller, ..Default::default() };
        hub.resume(running, StepResult::Answer(Answer::AccountSummary(Some(found))));
    });
    let saved = game.changes().find_map(|change| match change {
        Change::Ban(ban) => Some(Ban::clone(ban)),
        _ => None,
    });
    saved.unwrap()
}

fn parts(Ban { of, .. }: Ban) -> i64 {
    [of.account, of.address, of.machine].iter().filter(|part| !part.is_empty()).count() as i64
}

#[test]
fn a_ban_can_be_longer_and_narrower_than_usual_and_skips_a_part_that_is_unknown() {
    let setup =
        || TestWorld::new().set("rules.ban_seconds", 60).set("rules.ban_covers", "'machine'");
    assert_eq!(parts(ban(setup(), "ban bo")), 2);
    let narrow = ban(setup(), "ban bo forever account-only spam");
    assert_eq!((narrow.until_ms, &*narrow.reason.clone(), parts(narrow)), (None, "spam", 1));
}
