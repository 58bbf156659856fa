//! `tilekeep test`.

use std::fs;

use tilekeep::World;
use tilekeep::harness::run_scenarios;

use crate::common::{Host, files_in, text};

const KILL: &str = "join ann\nann attack Rat\nann pick_up Gold\nexpect ann holds Gold 1\n";

#[test]
fn the_starter_world_passes_its_scenarios() {
    assert_eq!(run_scenarios(&World::starter(&[]).unwrap(), "tests/scenarios").unwrap(), 14);
}

#[test]
fn a_run_that_passes_leaves_nothing_behind_and_changes_no_file() {
    let host = Host::with_a_rat();
    fs::create_dir_all(host.path("scenarios/deep")).unwrap();
    host.write("scenarios/notes.txt", "These are no scenario.");
    host.write("scenarios/b.scenario.txt", KILL);
    host.write("scenarios/deep/gems.toml", "[[item]]\nid = 3\nname = 'Ruby'");
    let reloads = "reload npcs.toml replacing '\"Gold\"' with 2\nreload gems.toml from gems.toml\n\
                   join ann\nann attack Rat\nann pick_up Gem\ngive ann Ruby\ncrash\nexpect ann holds Ruby";
    host.write("scenarios/deep/a.scenario", reloads);
    let before = files_in(&host.path(""));
    assert_eq!(
        host.ok(&["test", "--set", "replay.dir=fights"]).replace('\\', "/"),
        "ok      scenarios/b.scenario.txt\nok      scenarios/deep/a.scenario\n2 scenarios passed.\n"
    );
    assert_eq!(files_in(&host.path("")), before);
}

#[test]
fn one_mistake_stops_every_file() {
    let host = Host::with_a_rat();
    host.write("a.scenario", KILL);
    host.write("b.scenario", "join ann\nann atack Rat\n");
    let output = host.run(&["test", ".", "--junit", "out.xml"]);
    assert_eq!((output.status.code(), text(&output.stdout)), (Some(1), String::new()));
    assert!(
        text(&output.stderr).contains("b.scenario:2: there is no verb \"atack\"; did you mean")
    );
    assert!(host.read("out.xml").contains(r#"tests="1" failures="1""#));
    assert!(host.fails(&["test", "data"]).contains("has no file whose name ends in .scenario"));
    assert!(host.fails(&["test", "c.scenario"]).contains("c.scenario: cannot be read"));
    assert!(host.fails(&["test", "a.scenario", "--recordings", "data/x"]).contains("data folder"));
}

#[test]
fn junit_replaces_no_other_kind_of_file_and_tells_of_a_refused_world() {
    let host = Host::with_a_rat();
    host.write("a.scenario", KILL);
    assert!(host.fails(&["test", "--junit", "a.scenario", "a.scenario"]).contains("not replaced"));
    assert_eq!(host.read("a.scenario"), KILL);
    host.ok(&["test", "a.scenario", "--junit", "out.xml"]);
    host.write("data/npcs.toml", "[[npc]]");
    host.fails(&["test", "a.scenario", "--junit", "out.xml"]);
    assert!(host.read("out.xml").contains(r#"failures="1""#));
}

#[test]
fn a_failure_is_the_same_each_time_and_its_words_stay_text() {
    let host = Host::with_a_rat();
    let failing = "scenario <b>&\u{1b}[2J\njoin ann\nexpect ann hears '</failure>\u{7}'\n";
    host.write("a.scenario", &format!("{failing}scenario Fine\n{KILL}"));
    let run = |jobs| {
        host.run(&[
            "test",
            "a.scenario",
            "--seeds",
            "3",
            "--seed",
            "8",
            "--junit",
            "ci/out.xml",
            "--jobs",
            jobs,
        ])
    };
    let output = run("1");
    let (printed, xml) = (text(&output.stdout), host.read("ci/out.xml"));
    assert_eq!(output.status.code(), Some(1));
    assert!(text(&output.stderr).starts_with("error: a.scenario:3: "));
    assert!(printed.contains("failed with seed 8") && printed.contains("Fine: 3 of 3 seeds"));
    assert!(!(printed + &xml).contains(['\u{1b}', '\u{7}']));
    assert!(xml.contains(r#"name="&#60;b&#62;&#38;?[2J""#), "{xml}");
    assert!(xml.contains(r#"tests="2" failures="1""#) && xml.matches("</failure>").count() == 1);
    assert_eq!((run("3"), host.read("ci/out.xml")), (output, xml));
}

#[test]
fn the_same_file_runs_over_a_socket_unless_it_needs_the_harness() {
    let host = Host::with_a_rat();
    host.write("a.scenario", &format!("set world.start [1,0,0]\n{KILL}"));
    host.write("b.scenario", "set rules.reach 5\njoin ann\ngive ann Gold\nexpect Rat dies\n");
    let served = host.serve(&[]);
    let address = served.address.to_string();
    for _ in 0..2 {
        assert!(
            host.ok(&["test", "a.scenario", "--server", &address]).contains("1 scenario passed")
        );
    }
    let refused = host.fails(&["test", "b.scenario", "--server", &address]);
    for start in [":1: `set`", ":3: `give`", ":4: `dies`"] {
        assert!(refused.contains(&format!("b.scenario{start} needs the harness")), "{refused}");
    }
}

#[test]
fn the_guide_leads_from_a_changed_table_to_a_failing_and_then_a_passing_scenario() {
    let page = fs::read_to_string("docs/admins/testing.md").unwrap().replace('\r', "");
    let blocks = page.split("```").skip(1).step_by(2).map(|it| it.split_once('\n').unwrap().1);
    let [_, row, slip, scenario, test, failure, replay, mended, test_again, success] =
        Vec::from_iter(blocks)[..]
    else {
        panic!("the guide has other steps than this test");
    };
    let host = Host::new();
    let run = |command: &str| {
        let output = host.run(&Vec::from_iter(command.split_whitespace().skip(1)));
        (output.status.success(), text(&output.stdout).replace('\\', "/"))
    };
    host.ok(&["init", "."]);
    assert_eq!(files_in(&host.path("scenarios")), files_in("tests/scenarios".as_ref()));
    let npcs = host.read("data/npcs.toml");
    host.write("data/npcs.toml", &npcs.replace(row.trim(), slip.trim()));
    host.write("scenarios/tails.scenario", scenario);
    let (has_passed, printed) = run(test);
    assert!(!has_passed && printed.starts_with(failure) && printed.contains(replay), "{printed}");
    let (has_played, story) = run(replay);
    assert!(has_played && story.matches("Ann kills Rat").count() == 200, "{story}");
    host.write("data/npcs.toml", &npcs.replace(row.trim(), mended.trim()));
    assert_eq!(run(test_again), (true, success.into()));
}
