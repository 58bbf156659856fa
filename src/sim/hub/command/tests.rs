use eolib::protocol::net::client::*;
use eolib::protocol::net::server::*;

use super::arguments::format_time;
use super::*;
use crate::sim::Mail;
use crate::testing::kit::TestGame;
use crate::testing::kit::TestWorld;

/// Starts a game with Ann, an admin of level 5, and Bo, a player.
fn new_game() -> (TestGame, SessionId, SessionId) {
    let mut game = TestWorld::new().with_guild_hall().start_with_hub();
    let (ann, bo) = (game.join_as("ann", 5), game.join_as("bo", 0));
    (game, ann, bo)
}

fn log(game: &TestGame) -> Vec<String> {
    let deeds = game.changes().filter_map(|change| {
        if let Change::AdminLog(action) = change { Some(action) } else { None }
    });
    deeds.map(|action| format!("{}|{}|{}", action.author, action.command, action.refusal)).collect()
}

fn step(game: &mut TestGame, session: SessionId, line: &str) -> Step {
    game.with_hub(|hub| hub.command(hub.author(session).unwrap(), line))
}

#[test]
fn every_name_is_of_one_command_and_help_explains_each() {
    let (mut game, ann, _) = new_game();
    let help = game.command(ann, "help");
    for command in COMMANDS {
        assert!(help.split([',', ' ', '\n']).any(|word| word == command.name()), "{command:?}");
        for name in command.names() {
            assert_eq!(split(&name.to_uppercase()).unwrap().0, command);
            assert!(game.command(ann, &format!("help {name}")).contains(command.purpose));
        }
    }
}

#[test]
fn the_manual_lists_every_command_with_its_level() {
    let (manual, content) =
        (include_str!("../../../../docs/admins/moderation.md"), TestWorld::new().world().content);
    for command in COMMANDS {
        let row =
            format!("| `{}` | {} |", arguments::usage(command), content.command_levels.of(command));
        assert!(manual.contains(&row), "{row}");
    }
}

#[test]
fn a_command_needs_its_level_which_the_host_can_change() {
    let mut game = TestWorld::new()
        .set("commands", "{ k = 1, uptime = 6 }")
        .with_guild_hall()
        .start_with_hub();
    let (spy, _) = (game.join_as("spy", 1), game.join_as("bo", 0));
    assert_eq!(
        game.command(spy, "si gold"),
        "Not done: $spawnitem needs admin level 4, and you have 1"
    );
    assert!(game.command(spy, "uptime").contains("needs admin level 6"));
    assert!(game.command(spy, "help").starts_with("help, kick, player,"));
    assert_eq!(game.command(spy, "kick BO"), "bo has been kicked by spy.\nKicked bo.");
}

#[test]
fn a_mistake_in_the_table_of_levels_is_named() {
    for (table, arguments) in [
        ("kik = 2", "did you mean \"kick\"?"),
        ("kick = 0", "1 to 6"),
        ("kick = 2, k = 3", "another name for kick"),
    ] {
        let error =
            crate::World::inline(&format!("commands = {{ {table} }}")).unwrap_err().to_string();
        assert!(error.contains(":1: ") && error.contains(arguments), "{error}");
    }
}

#[test]
fn a_bad_command_gets_its_cause_and_changes_nothing() {
    let (mut game, ann, _) = new_game();
    game.batches.clear();
    let cases = [
        ("", "there is no command"),
        ("wrap 1", "did you mean \"warp\"?"),
        ("sé", "there is no command"),
        ("kick", "write it as $kick NAME"),
        ("kick zed", "zed is not online"),
        ("kick bo now", "write it as"),
        ("warp 9", "there is no map 9"),
        ("warp 1 40 0", "from 0 to 39"),
        ("warp 1 5", "write it as"),
        ("snpc 0", "there is no NPC 0"),
        ("snpc wolf 21", "from 1 to 20"),
        ("si swrod", "did you mean \"Sword\"?"),
        ("si gold 0", "from 1 to"),
        ("si gold -1", "from 1 to"),
        ("di gold 99999999999", "from 1 to"),
        ("mute bo 10", "not a time"),
        ("mute bo 4294967295w", "not a time"),
        ("ban bo -1d", "not a time"),
        ("set levl bo 1", "did you mean \"level\"?"),
        ("set level bo 251", "from 0 to 250"),
        ("set level bo", "from 0 to 250"),
        ("set class bo 9", "no class 9"),
        ("set home bo mars", "no home"),
        ("set admin bo 5", "from 0 to 4"),
        ("free bo", "bo is not in jail"),
        ("dress bo gold", "cannot be worn"),
        ("learn 9", "no spell 9"),
        ("arena", "no arena"),
        ("qstate 7 begin", "7"),
        ("password bo abc", "6 to 64"),
        ("shutdown soon", "from 0 to 3600"),
    ];
    for (line, cause) in cases {
        let answer = game.command(ann, line);
        assert!(answer.starts_with("Not done: ") && answer.contains(cause), "{line}: {answer}");
    }
    assert_eq!(log(&game).len(), cases.len());
    assert!(
        game.changes()
            .all(|change| matches!(change, Change::AdminLog(_) | Change::Standing { .. }))
    );
}

#[test]
fn no_words_after_any_command_bring_the_server_down() {
    let (mut game, ann, _) = new_game();
    let arguments = ["", "bo", "0", "1", "é", "2147483647"];
    let mut lines = 0;
    for command in COMMANDS {
        for (first, second) in
            arguments.iter().flat_map(|first| arguments.map(|second| (first, second)))
        {
            if let Step::Done(_) | Step::Operate(..) =
                step(&mut game, ann, &format!("{} {first} {second}", command.name()))
            {
                lines += 1;
            }
        }
        game.settle();
    }
    assert_eq!(log(&game).len(), lines);
}

#[test]
fn nobody_acts_on_an_equal_or_a_better() {
    let (mut game, _, _) = new_game();
    let (gm, _) = (game.join_as("gm", 4), game.join_as("peer", 4));
    for line in [
        "kick ann",
        "jail peer",
        "mute peer",
        "freeze ann",
        "warptome ann",
        "setlevel peer 1",
        "strip ann",
        "dress ann sword",
    ] {
        assert!(game.command(gm, line).starts_with("Not done: you do not outrank"), "{line}");
    }
    assert!(game.command(gm, "setadmin gm 5").contains("from 0 to 3"));
    assert!(game.command(gm, "info ann").starts_with("ann: level 0, admin level 5"));
    assert!(!game.mail.iter().any(|(_, mail)| matches!(mail, Mail::Kicked(_) | Mail::Warp(_))));
}

#[test]
fn the_log_has_each_use_and_refusal_and_never_a_password() {
    let (mut game, ann, _) = new_game();
    for line in [
        "skick  bo",
        "password secret1",
        "password bo short",
        "pasword bo secret1",
        "setpassword bo secret1",
        "set password bo secret1",
        "p bo secret1",
    ] {
        game.command(ann, line);
    }
    let Step::Ask(_, running) = step(&mut game, ann, "password zed secret1") else { panic!() };
    game.with_hub(|hub| hub.resume(running, StepResult::Answer(Answer::AccountSummary(None))));
    game.send(ann, &TalkAnnounceClientPacket { message: "hello".into() });
    let log = log(&game);
    assert_eq!(
        [&log[0], &log[7], &log[8]],
        ["ann|skick bo|", "ann|password zed|there is no character zed", "ann|announce hello|"]
    );
    assert!(log.iter().all(|row| !row.contains("secret") && !row.contains("short")), "{log:?}");
}

#[test]
fn while_the_store_is_behind_an_admin_can_still_kick_and_is_answered() {
    let (mut game, ann, bo) = new_game();
    game.store = Health::Behind;
    game.mail.clear();
    assert!(game.command(ann, "si gold").contains("the database is behind"));
    game.command(ann, "kick bo");
    assert!(game.mail.iter().any(|(to, mail)| *to == bo && matches!(mail, Mail::Kicked(_))));
    assert!(!game.mail.iter().any(|(_, mail)| matches!(mail, Mail::Hold(_))));
}

#[test]
fn a_mute_holds_on_every_channel_until_it_ends() {
    let (mut game, ann, bo) = new_game();
    let talk = |game: &mut TestGame| {
        game.names(ann);
        let message = String::from("hi");
        game.send(bo, &TalkReportClientPacket { message: message.clone() });
        game.send(bo, &TalkMsgClientPacket { message: message.clone() });
        game.send(bo, &TalkTellClientPacket { name: "ann".into(), message });
        game.post(bo, "hi");
        (game.names(ann).len(), game.saved().boards.len())
    };
    game.command(ann, "smute bo 1m20s");
    assert_eq!((talk(&mut game), game.take::<TalkSpecServerPacket>(bo).len()), ((0, 0), 0));
    assert_eq!(
        game.refusals(bo)[..2],
        ["You are muted for another 80 seconds.", "You are muted for another 79 seconds."]
    );
    game.now_ms += 75_000;
    assert_eq!(talk(&mut game), (3, 1));
    assert_eq!(game.command(ann, "mute bo 5m"), "bo has been muted by ann.\nbo is muted.");
    assert_eq!(
        (talk(&mut game).0, game.one::<TalkSpecServerPacket>(bo).admin_name),
        (0, "ann".into())
    );
    game.command(ann, "unmute bo");
    assert_eq!(talk(&mut game).0, 3);
}

#[test]
fn admin_chat_announcements_and_locked_global_chat_are_for_admins() {
    let (mut game, ann, bo) = new_game();
    let spy = game.join_as("spy", 1);
    game.command(ann, "global");
    for speaker in [bo, spy, ann] {
        let message = game.character(speaker).name.clone();
        game.send(speaker, &TalkAdminClientPacket { message: message.clone() });
        game.send(speaker, &TalkAnnounceClientPacket { message: message.clone() });
        game.send(speaker, &TalkMsgClientPacket { message });
    }
    assert_eq!(
        game.refusals(bo),
        ["Only admins can do that.", "Only admins can do that.", "Global chat is locked."]
    );
    assert_eq!(
        (game.take::<TalkAdminServerPacket>(bo).len(), game.take::<TalkMsgServerPacket>(bo).len()),
        (0, 2)
    );
    assert_eq!(
        (
            game.one::<TalkAdminServerPacket>(ann).message,
            game.one::<TalkAnnounceServerPacket>(bo).message
        ),
        ("spy".into(), "ann".into())
    );
}

#[test]
fn look_ups_give_ids_and_true_odds() {
    let setup = TestWorld::new().npc("name = 'Big Rat', type = 'passive', hp = 1, drops = [{ item = 'Gold', amount = [1, 3], rate = 32000 }, { item = 'Fang', rate = 16000 }]");
    let mut game = setup.with_guild_hall().start_with_hub();
    let ann = game.join_as("ann", 1);
    assert_eq!(game.command(ann, "item RO"), "3 Rock\n8 Arrows\n12 Scroll\n14 Robe");
    assert_eq!(game.command(ann, "npc g r"), "6 Big Rat");
    assert_eq!(
        game.command(ann, "odds big rat"),
        "6 Big Rat: 1 to 3 Gold, 37.5%\n6 Big Rat: 1 Fang, 25%"
    );
    assert_eq!(
        game.command(ann, "whodrops gold"),
        "5 Pinata: 10 Gold, 100%\n6 Big Rat: 1 to 3 Gold, 37.5%"
    );
    assert_eq!(game.command(ann, "uptime"), "Up for 4s, with 1 in the game.");
    assert_eq!([999, 61_000, 90_061_000].map(format_time), ["0s", "1m 1s", "1d 1h"]);
}

#[test]
fn an_admin_cannot_undo_their_own_sanction() {
    let mut game = TestWorld::new().with_guild_hall().start_with_hub();
    let (ann, guide) = (game.join_as("ann", 5), game.join_as("guide", 2));
    for sanction in ["mute", "freeze"] {
        game.command(ann, &format!("{sanction} guide"));
        assert_eq!(
            game.command(guide, &format!("un{sanction} guide")),
            "Not done: you are muted or frozen"
        );
        game.command(ann, &format!("un{sanction} guide"));
    }
    game.hub().members.get_mut(&guide).unwrap().listing.map = 2;
    assert_eq!(game.command(guide, "free guide"), "Not done: you cannot free yourself");
}
