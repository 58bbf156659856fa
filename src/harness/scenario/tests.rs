//! The language, its mistakes and its failures, on a small world.

use std::fs;

use super::facts::{NPC_FACTS, PLAYER_FACTS};
use super::line::Form;
use super::steps::STEPS;
use super::verbs::VERBS;
use super::*;

const PAGE: &str = "docs/testers/scenarios.md";

const DEN: &str = r#"
world.start = [1, 0, 0]
time_zone = "Europe/Berlin"
formulas.hit_rate = "1"
item = [{ id = 1, name = "Gold" }, { id = 2, name = "Rat's Tail" }, { id = 3, name = "Key" }, { id = 4, name = "Key" }]
spell = [{ id = 1, name = "Spark" }]
event = [{ name = "Feast", from = "Friday 18:00", until = "Friday 19:00", announcement = "Feast!" }]
shop = [{ name = "Stall", npcs = ["Trader"], trades = [{ item = 2, buy = 5 }] }]

[[npc]]
id = 1
name = "Rat"
type = "passive"
hp = 1
drops = [{ item = "Gold", amount = 7, chance = "100%" }]
extra_drops = [{ item = 2, chance = "50%" }]

[[npc]]
id = 2
name = "Trader"
type = "shop"

[[npc]]
id = 3
name = "Cave Bear"
type = "aggressive"
hp = 100
min_damage = 4
max_damage = 4

[[quest]]
id = 1
script = '''
main { questname "Errand" }
state Begin { rule TalkedToNpc(1) goto Fetch }
state Fetch { rule GotItems(2, 1) goto Paid }
state Paid { action GiveItem(1, 9) action End() }
'''

[[map]]
id = 1
name = "Den"
grid = "....#\n.....\n....."
spawns = [
  { npc = "Rat", at = [2, 0], speed = 7, respawn_seconds = 0 },
  { npc = "Trader", at = [4, 2], speed = 7 },
]

[[map]]
id = 2
name = "Dark Cave"
grid = "...."
spawns = [{ npc = "Cave Bear", at = [3, 0], speed = 0 }]
"#;

/// Plays a file on some threads. Returns each mistake, or else what each verdict says.
fn play_on(world: &World, bytes: &[u8], threads: usize) -> Result<Vec<String>, Vec<String>> {
    let folder = tempfile::tempdir().unwrap();
    let prefix = format!("{}{}", folder.path().display(), std::path::MAIN_SEPARATOR);
    let short = |text: String| text.replace(&prefix, "");
    fs::write(folder.path().join("a.scenario"), bytes).unwrap();
    let suite = Suite::load(world, &[folder.path().into()], false)
        .map_err(|errors| Vec::from_iter(errors.iter().map(|error| short(error.to_string()))))?;
    let (recordings, threads) = (folder.path().join("fights"), threads.try_into().ok());
    let (options, mut said) =
        (Options { seeds: None, first_seed: None, threads, recordings: Some(recordings) }, vec![]);
    let played = suite.play(&options, |progress| {
        if let Progress::Judged(_, Verdict { rate, failure, .. }) = progress {
            // A recording is named after the temporary folder.
            let failure = failure.map(|it| it.split("\n\nTo see").next().unwrap().to_owned());
            said.push(failure.map_or(format!("ok {rate}").trim().into(), short));
        }
    });
    played.map(|()| said).map_err(|error| vec![error])
}

fn play(text: &str) -> Result<Vec<String>, Vec<String>> {
    play_on(&World::inline(DEN).unwrap(), text.as_bytes(), 2)
}

/// Plays lines that are separated by semicolons, and returns the first line of the verdict.
#[track_caller]
fn verdict(lines: &str) -> String {
    play(&lines.replace("; ", "\n")).unwrap()[0].lines().next().unwrap().into()
}

#[track_caller]
fn passes(lines: &str) {
    assert_eq!(play(&lines.replace("; ", "\n")).unwrap(), ["ok"]);
}

fn table<T>(head: &str, forms: &[Form<T>]) -> String {
    let has_a_third_column = head.ends_with("socket |");
    let row = |form: &Form<T>| {
        let third = if form.needs_harness { " no |" } else { " yes |" };
        let third = if has_a_third_column { third } else { "" };
        format!("| `{}` | {} |{third}\n", form.usage, form.meaning)
    };
    let rule = if has_a_third_column { "|---|---|---|" } else { "|---|---|" };
    format!("{head}\n{rule}\n{}", String::from_iter(forms.iter().map(row)))
}

#[test]
fn the_manual_has_the_tables_of_the_language() {
    let page = fs::read_to_string(PAGE).unwrap().replace('\r', "");
    let tables = [
        table("| step | meaning | socket |", STEPS),
        table("| verb | meaning |", VERBS),
        table("| fact about a player | meaning | socket |", PLAYER_FACTS),
        table("| fact about an NPC | meaning | socket |", NPC_FACTS),
    ];
    let remade = tables.iter().fold(page.clone(), |page, table| {
        let (before, rest) = page.split_once(table.lines().next().unwrap()).unwrap();
        format!("{before}{table}\n{}", rest.split_once("\n\n").unwrap().1)
    });
    if std::env::var_os("REMAKE_SCENARIOS").is_some() {
        return fs::write(PAGE, remade).unwrap();
    }
    assert!(page == remade, "run REMAKE_SCENARIOS=1 cargo test --lib scenario::");
}

#[test]
fn the_manuals_examples_pass() {
    let (page, starter) = (fs::read_to_string(PAGE).unwrap(), World::starter(&[]).unwrap());
    let mut examples = page.split("```text").skip(1).map(|it| it.split("```").next().unwrap());
    assert_eq!(play(examples.next().unwrap()).unwrap(), ["ok"]);
    for example in examples {
        let said = play_on(&starter, example.as_bytes(), 2).unwrap();
        assert!(said.iter().all(|it| it.starts_with("ok")), "{example}{}", said.join("\n"));
    }
}

#[test]
fn each_method_of_a_bot_is_a_verb() {
    let only_for_rust =
        ["view", "describe", "expect", "expect_packet", "send", "send_body", "send_bytes"];
    let mut methods = Vec::new();
    for entry in fs::read_dir("src/bot").unwrap() {
        let code = fs::read_to_string(entry.unwrap().path()).unwrap_or_default().replace('\r', "");
        for block in code.split("\nimpl Bot {").skip(1) {
            let lines = block.split("\n}").next().unwrap().lines().map(str::trim);
            let heads = lines.filter_map(|it| it.strip_prefix("pub ")?.split_once("fn "));
            methods.extend(heads.map(|(_, it)| it.split(['(', '<']).next().unwrap().to_owned()));
        }
    }
    assert!(methods.len() > VERBS.len());
    methods.retain(|it| !only_for_rust.contains(&&**it) && !VERBS.iter().any(|v| v.name() == it));
    assert_eq!(methods, [""; 0], "add a row to the table in verbs.rs");
}

#[test]
fn a_deadline_stops_a_long_scenario_and_its_other_seeds() {
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join("a.scenario"), "join ann\nwait 3h\nexpect ann holds Gold 0")
        .unwrap();
    let mut suite =
        Suite::load(&World::inline(DEN).unwrap(), &[folder.path().into()], false).unwrap();
    suite.stop_at(std::time::Instant::now() + std::time::Duration::from_millis(20));
    let options = Options { seeds: Some(1000), first_seed: None, threads: None, recordings: None };
    let mut said = String::new();
    let played = suite.play(&options, |progress| {
        if let Progress::Judged(_, verdict) = progress {
            said = verdict.failure.unwrap();
        }
    });
    assert!(played.is_ok() && said.contains(": the time for this test is up"), "{said}");
}

#[test]
fn a_file_reads_the_same_however_it_was_saved() {
    let text = "set world.start = [1, 1, 1] # “Here”\r\n\r\n\tJOIN\tAnn\r\nGive ANN “rat’s tail” 2\r\n\
                expect ann\u{a0}HOLDS 'Rat's Tail' 2  # Both.\r\nexpect ann is_at 1 1";
    let wide = |bytes: fn(u16) -> [u8; 2]| {
        Vec::from_iter([0xFEFF].into_iter().chain(text.encode_utf16()).flat_map(bytes))
    };
    let saved = [
        text.into(),
        format!("\u{feff}{text}").into_bytes(),
        crate::protocol::text::to_bytes(text),
        wide(u16::to_le_bytes),
        wide(u16::to_be_bytes),
    ];
    for bytes in saved {
        assert_eq!(play_on(&World::inline(DEN).unwrap(), &bytes, 1).unwrap(), ["ok"]);
    }
}

#[test]
fn each_mistake_is_named_with_its_line_and_what_was_meant() {
    let mistakes = [
        ("ann atack Rat", r#"no verb "atack"; did you mean "attack"?"#),
        ("anne attack Rat", r#"nobody named "anne" has joined; did you mean "ann"?"#),
        ("expcet ann hp 1", r#"did you mean "expect"?"#),
        ("attack Rat", "a player's name goes before it"),
        ("ann attack Ratt", r#"no NPC named "Ratt"; did you mean "Rat"?"#),
        ("ann attack Cave Bear", r#"needs quotes: "Cave Bear""#),
        ("ann attack \"Cave Bear", "needs a closing mark"),
        ("ann attack 9", "there is no NPC 9"),
        ("ann attack", "write it as `NAME attack NPC`"),
        ("ann sit down", r#""down" is one word too many"#),
        ("ann walk_to 1 two", r#""two" is not a whole number from 0 to 252"#),
        ("ann step north", "use one of: up, down, left, right"),
        ("ann cast Sprak", r#"did you mean "Spark"?"#),
        ("ann whisper bob hi", r#"nobody named "bob" has joined"#),
        ("give ann Key", "use one of the ids 3, 4"),
        ("put ann Denn", r#"no map named "Denn"; did you mean "Den"?"#),
        ("put ann Den 4 0", "nobody can stand on that tile"),
        ("set_quest ann Erand Fetch", r#"did you mean "Errand"?"#),
        ("expect ann quest Errand Fech", r#"did you mean "fetch"?"#),
        ("expect ann hold Gold", r#"did you mean "holds"?"#),
        ("expect an hp 1", r#"no player or NPC named "an"; did you mean "ann"?"#),
        ("expect ann hp", "something is missing"),
        ("expect ann hp between 5 and 1", "lower end first"),
        ("expect ann holds Gold at least 5%", "takes no % sign"),
        ("expect ann hears \"\"", "write some words"),
        ("expect Rat drops Gold 50%", "seldom give an exact share"),
        ("expect success at least 80", "with its % sign"),
        ("make ann levle 3", r#"did you mean "level"?"#),
        ("join wait", "a word of scenarios"),
        ("join a1", "2 to 12 letters"),
        ("wait soon", "is not a time"),
        ("clock Friday", "is not a time"),
        ("set rules.reach 3", "goes before the other steps"),
        ("try try ann sit", "cannot follow `try`"),
        ("end", "no block to end"),
        ("together", "has no `end`"),
        ("repeat 10001\nann sit\nend", "from 1 to 10000"),
        ("reload wold.toml replacing a with b", r#"did you mean "world.toml"?"#),
        ("reload ../x.toml from a.scenario", "has no file"),
        ("reload world.toml replacing Key with Lock", "2 times"),
        ("reload world.toml replacing 'hp = 100' with 'hpp = 1'", r#"unknown key "hpp""#),
    ];
    for (line, words) in mistakes {
        let errors = play(&format!("join ann\n{line}")).unwrap_err();
        let is_named = |it: &String| it.starts_with("a.scenario:2: ") && it.contains(words);
        assert!(errors.len() == 1 && errors.iter().all(is_named), "{line}: {errors:?}");
    }
}

#[test]
fn settings_and_sizes_are_checked_too() {
    let nested = format!("{}wait 1\n{}", "try\n".repeat(2000), "end\n".repeat(2000));
    let mistakes = [
        ("set rules.raech 3\njoin ann", r#":1: unknown key "rules.raech"; did you mean"#),
        ("set world.start [1,4,0]\njoin ann", ":1: world.start is map 1 at (4, 0), but"),
        ("set replay.dir data\njoin ann", ":1: replay.dir has no part in a scenario"),
        ("# Nothing.\nset rules.reach 3\nseeds 2", ":1: this scenario has no step"),
        ("join ann\nscenario Empty", ":2: this scenario has no step"),
        ("scenario A\njoin ann\nscenario A\njoin bo", ":3: a scenario needs a title of its own"),
        (&nested, ":9: blocks nest at most 8 deep"),
        (&"wait 1\n".repeat(5001), ":5001: a file has at most 5000 lines"),
        (&"x".repeat(2001), ":1: a line has at most 2000 characters"),
        (&"x".repeat((1 << 20) + 1), ": is over 1 MiB"),
        ("j\0o\0i\0n\0", ": is not text"),
    ];
    for (text, words) in mistakes {
        let errors = play(text).unwrap_err();
        assert!(errors[0].starts_with(&format!("a.scenario{words}")), "{}", errors[0]);
    }
}

#[test]
fn each_fact_holds_when_it_is_true_and_fails_when_it_is_not() {
    let scene = "join ann\njoin bo\nmake ann level 2\nmake ann str 3\nmake ann hp 4\nteach ann Spark 2\n\
                 give ann 3 2\ngive ann 4\nset_quest ann Errand Fetch\nann invite bo\nbo accept_party\n\
                 bo say Hello there\nann attack Rat\nann sit\nann find bo\n";
    let pairs = [
        ("ann holds Key 3", "ann holds 3 3"),
        ("ann holds Gold at most 0", "ann holds Gold"),
        ("ann knows Spark 2", "bo knows Spark"),
        ("ann is_on Den", "ann is_on 2"),
        ("bo is_at 0 0", "ann is_at 0 0"),
        ("ann hp 4", "ann hp at least 5"),
        ("ann max_hp 15", "ann max_hp between 1 and 14"),
        ("ann level 2", "bo level 2"),
        ("ann stat str 3", "ann stat con 3"),
        ("ann karma 1000", "ann karma 0"),
        ("ann kills Rat 1", "bo kills Rat"),
        ("ann quest Errand Fetch", "ann quest 1 end"),
        ("ann has_begun 1", "bo has_begun 1"),
        ("ann hears \"hello\" 1", "ann hears Hello you"),
        ("ann result here", "ann result her"),
        ("ann reads her", "bo reads her"),
        ("ann sees bo", "ann sees 3"),
        ("bo sees_item Gold 7", "bo sees_item Key"),
        ("ann party bo ann", "ann party"),
        ("ann guild", "ann guild ABC"),
        ("ann is_sitting", "bo is_sitting"),
        ("ann is_online", "ann is_unchanged"),
        ("Rat dies 1", "Rat hits ann"),
        ("Rat drops Gold 100%", "3 drops Gold at most 50%"),
        ("Rat appears", "Rat summons"),
    ];
    let lines =
        pairs.map(|(so, not_so)| format!("expect {so} within 0\nexpect not {not_so} within 0\n"));
    assert_eq!(play(&format!("{scene}{}", lines.concat())).unwrap(), ["ok"]);
    assert!(verdict("join ann; expect not ann hp 10").ends_with("failed with seed 0: found 10"));
}

#[test]
fn a_failure_names_its_line_and_seed_and_draws_the_map() {
    let said =
        play("set world.seed 5\njoin ann\nrepeat 2\n  expect ann holds Gold 7\nend").unwrap();
    let first =
        "a.scenario:4: `expect ann holds Gold 7` failed with seed 5: found 0 (in round 1)\n";
    assert!(said[0].starts_with(first) && said[0].contains("   0  @.n.#\n"), "{}", said[0]);
}

#[test]
fn a_refusal_must_come_and_have_its_reason() {
    passes("join ann; expect ann cannot buy Trader 2 because ENOUGH; expect ann cannot step up");
    let other = verdict("join ann; expect ann cannot buy Trader 2 because heavy");
    assert!(other.contains("for another reason: it was refused: You"), "{other}");
    assert!(verdict("join ann; expect ann cannot sit").ends_with("it worked"));
    passes("set server.max_players 1; join ann; expect bo cannot join because busy");
}

#[test]
fn nothing_is_expected_of_a_player_who_has_left() {
    passes("join ann; leave ann; expect not ann is_online");
    assert!(verdict("join ann; leave ann; expect ann hp 10").contains("ann is offline"));
    assert!(verdict("join ann; leave ann; expect ann cannot sit").contains("ann has left"));
}

#[test]
fn players_act_at_once_and_a_failure_is_that_of_its_own_line() {
    passes("join ann; join bo; together; expect ann hears Hi; bo wait 5; bo say Hi; end");
    let failed =
        verdict("join ann; join bo; together; expect ann hp 1; bo wait 2; bo wait 60; end");
    assert!(failed.starts_with("a.scenario:4: "), "{failed}");
}

#[test]
fn an_npcs_blows_are_counted_even_when_they_kill() {
    passes(
        "join ann; put ann \"Dark Cave\" 0 0; expect 3 kills ann 1; expect 3 targets ann 1; \
         expect 3 hits ann at least 2; expect ann deaths 1; expect ann is_on Den",
    );
}

#[test]
fn the_clock_jumps_in_the_worlds_zone_and_players_stay() {
    passes(
        "join ann; clock Friday 17:59; expect not ann hears Feast! within 50s; \
         expect ann hears Feast! within 11s; skip 3650d; ann attack Rat",
    );
    passes("clock 2020-01-03T17:30:00Z; join ann; expect ann hears Feast!");
    passes(
        "clock Friday 18:00; skip 1h; join ann; clock Friday 18:00; expect ann hears \"Feast!\" 1",
    );
    assert!(verdict("join ann; clock 2020-01-03 18:00").contains("that time has passed"));
}

#[test]
fn a_crash_keeps_items_and_only_a_restart_keeps_the_last_steps() {
    let start = "join ann; set_quest ann 1 Fetch; give ann 2; ann walk_to 1 1";
    passes(&format!(
        "{start}; crash; expect ann is_unchanged; expect ann holds Gold 9; expect ann is_at 0 0"
    ));
    passes(&format!("{start}; restart; expect ann quest 1 end; expect ann is_at 1 1"));
}

#[test]
fn a_reload_changes_the_running_world_and_the_names_of_later_lines() {
    passes(
        "join ann; reload data/world.toml replacing 'amount = 7' with 'amount = 8'; \
         ann attack Rat; ann pick_up Gold; expect ann result 8; \
         reload world.toml replacing '\"Dark Cave\"' with '\"Lair\"'; put ann Lair",
    );
}

#[test]
fn a_rate_is_judged_over_seeds_and_is_the_same_on_any_number_of_threads() {
    let text = "join ann\nann attack Rat\nexpect Rat drops 2 within 0\nseeds 30\n\
                scenario Half\nexpect success between 25% and 75% of the time\nwait 1\n\
                scenario Most\nexpect success at least 90%\nwait 1\nscenario All\nwait 1";
    let world = World::inline(DEN).unwrap();
    let said = play_on(&world, text.as_bytes(), 1).unwrap();
    let rate = said[0].strip_prefix("ok ").unwrap();
    assert!(said[1].starts_with(&format!("a.scenario:9: {rate}, but at least 90% should\n")));
    assert!(said[2].starts_with("a.scenario:3: ") && said[1].ends_with(&said[2]), "{said:?}");
    assert_eq!(play_on(&world, text.as_bytes(), 5).unwrap(), said);
}

#[test]
fn a_rate_is_judged_over_rounds_and_over_kills() {
    let rounds = "ann attack Rat; expect ann kills Rat at most 3 within 0; end";
    passes(&format!("join ann; repeat 4 with success at least 75%; {rounds}"));
    let failed = verdict(&format!("join ann; repeat 8 with success at least 75%; {rounds}"));
    assert!(failed.contains(":2: ") && failed.ends_with("3 of 8 rounds (37.5%) succeeded"));
    passes("join ann; repeat 60; ann attack Rat; end; expect Rat drops 2 between 30% and 70%");
}

#[test]
fn a_scenario_that_would_never_end_is_stopped_whatever_excuses_it() {
    let endless = [
        ("expect success at most 50%; try wait 1w", ":2: ", "played for 4 hours"),
        ("join ann; repeat until ann level 9; wait 0; end", ":2: ", "after 10000 rounds"),
        ("repeat 9999; repeat 9999; try wait 0; end; end", ":3: ", "200000 steps"),
    ];
    for (lines, place, words) in endless {
        let said = verdict(lines);
        assert!(said.contains(place) && said.contains(words), "{said}");
    }
}

#[test]
fn a_panic_fails_the_run_at_its_line() {
    let (world, path) = (World::inline(DEN).unwrap(), Path::new("a.scenario"));
    let (worlds, report) = (&mut worlds::Worlds::new(&world), &mut Default::default());
    let mut parser = parse::Parser { path, worlds, is_over_a_socket: false, report };
    let mut scenario = parser.parse("join ann").remove(0);
    let action = steps::Action::Verb("ann".into(), Box::new(|_| panic!("planted")));
    scenario.steps.push(steps::Step { line: 2, action });
    let failure = run::in_harness(&scenario, &world).err().unwrap();
    assert!(failure.line == 2 && failure.cause.ends_with("panicked: planted"));
}

#[test]
fn a_player_can_go_through_the_menus_by_hand() {
    passes(
        "connect ann; ann create_account someone password; ann log_in someone password; \
         expect ann result nothing; ann create_character zed; ann enter zed; give ann Gold 2; \
         expect ann holds Gold 2; join bo; bo who_is_online; expect bo reads zed",
    );
}

#[test]
fn the_starter_worlds_chest_trades_and_helpers_can_be_expected() {
    let text = "join ann\nmake ann con 400\n\
        scenario Chest\nann open_chest\nexpect ann sees_in_chest Gold 15\n\
        ann take_from_chest Gold\nexpect ann sees_in_chest Gold 0\n\
        scenario Trade\njoin bo\nann ask_to_trade bo\nexpect not ann is_trading\n\
        bo accept_trade\nexpect ann is_trading\n\
        scenario Admin\nexpect ann cannot command uptime\nmake ann admin 1\nann command uptime\n\
        scenario Healer\nteach ann Ember\nput ann 4 19 3\nexpect not Acolyte heals\nrepeat 3\n\
        try ann cast_on Ember Warlock\nend\nexpect Acolyte heals\n\
        scenario Help\nput ann 4 5 3\nexpect not 12 calls_for_help within 0\n\
        ann attack 12\nexpect 12 calls_for_help";
    assert_eq!(play_on(&World::starter(&[]).unwrap(), text.as_bytes(), 2).unwrap(), ["ok"; 5]);
}

#[test]
fn an_expectation_that_could_not_fail_is_a_mistake() {
    for (lines, cause) in [
        ("expect ann deaths 0 within 1m", "holds at once"),
        ("expect Rat hits ann at most 1 within 1m", "holds at once"),
        ("expect not ann hears hello at least 1", "put the words in quotes"),
        ("repeat 9 with success at least 80%\nexpect Rat dies\nend", "earlier rounds"),
    ] {
        let mistakes = play(&format!("join ann\n{lines}")).unwrap_err();
        assert!(mistakes[0].contains(cause), "{mistakes:?}");
    }
}

#[test]
fn a_wait_an_id_or_a_rate_hides_no_wrong_value() {
    assert!(verdict("join ann; wait 82s; make ann hp 9; expect ann hp 10").contains(":4:"));
    let full = "set server.max_players 1; seeds 2; expect success at most 20%; join ann; join bo";
    assert!(verdict(full).contains(":5:"));
    let elsewhere = "seeds 2; expect success at most 20%; join ann; ann attack 'Cave Bear'";
    assert!(verdict(elsewhere).contains("succeeded; line 4: "));

    let twins = DEN.replace(r#"name = "Key" }"#, r#"name = "Key", type = "hat" }"#);
    let twice = twins.replace("item = 2, chance = \"50%\"", "item = 1, chance = \"100%\"");
    let text = "join ann\ngive ann 3\nann equip Key\nexpect ann wears 3\nexpect not ann wears 4\n\
                ann attack Rat\nexpect Rat drops Gold 100%";
    assert_eq!(play_on(&World::inline(&twice).unwrap(), text.as_bytes(), 1).unwrap(), ["ok"]);
}
