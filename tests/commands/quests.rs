//! What each command makes of a quest script that has a fault.

use std::fs;

use serde_json::{Value, json};
use tilekeep::bot::{Gateway, Result};

use crate::common::{Host, RAT};

const ADA: &str = "[[npc]]\nid = 2\nname = 'Ada'\ntype = 'quest'\nbehavior = 1
[[map]]\nid = 2\ngrid = '...'\nspawns = [{ npc = 'Ada', at = [2, 0], speed = 7 }]";

const SOUND: &str = "main { questname \"Alms\" }
state Begin { action AddNpcText(1, \"Here\") rule TalkedToNpc(1) goto Pay }
state Pay { action GiveItem(1) action Reset() }";

const IN_FRONT_OF_ADA: [&str; 2] = ["--set", "world.start=[2, 0, 0]"];
const QUEST: &str = "data/quests/00001.eqf";
const FAULT: &str = r#"data/quests/00001.eqf:3: quest 1 cannot run: unknown action "GivItem"; did you mean "GiveItem"?"#;

fn misspelt() -> String {
    SOUND.replace("GiveItem", "GivItem")
}

fn host_with(script: &str) -> Host {
    let host = Host::with_a_rat();
    fs::create_dir(host.path("data/quests")).unwrap();
    host.write("data/ada.toml", ADA);
    host.write(QUEST, script);
    host
}

#[tokio::test(flavor = "multi_thread")]
async fn a_typo_in_a_running_quest_is_refused_and_the_quest_runs_on() -> Result<()> {
    let host = host_with(SOUND);
    let served = host.serve(&IN_FRONT_OF_ADA);
    let mut ann = Gateway::tcp(served.address).join("ann").await?;
    host.write(QUEST, &misspelt());
    served.wait_for_log(FAULT);
    assert!(served.log().contains("not reloaded"));
    ann.talk_to("Ada").await?;
    ann.press_ok().await?;
    ann.expect("the alms", |view| view.holds("Gold") == 1).await?;
    assert_eq!(
        host.fails(&["check"]),
        format!("error: {FAULT}\nerror: 0 of 1 quests run (1 error)\n")
    );
    Ok(())
}

#[tokio::test(flavor = "multi_thread")]
async fn a_world_with_a_faulty_quest_starts_and_reloads_and_the_quest_runs_once_mended()
-> Result<()> {
    let host = host_with(&misspelt());
    assert_eq!(host.json(&["drops", "odds", "Rat"])[0]["item"], 1);
    let served = host.serve(&IN_FRONT_OF_ADA);
    served.wait_for_log(FAULT);
    let mut ann = Gateway::tcp(served.address).join("ann").await?;
    assert!(ann.talk_to("Ada").await.is_err());

    host.write("data/npcs.toml", &RAT.replace("Gold", "Gem"));
    served.wait_for_log("Rat (NPC 1): drops + Gem at 100%");
    host.write(QUEST, &misspelt().replace("Reset", "Rest"));
    served.wait_for_log("not reloaded");
    host.write(QUEST, SOUND);
    served.wait_for_log("  data/quests/00001.eqf changed");
    assert_eq!(ann.talk_to("Ada").await?.dialog_entries[0].line, "Here");
    Ok(())
}

#[test]
fn check_says_how_many_quests_run_and_lists_a_fault_among_other_errors() {
    let host = host_with(SOUND);
    host.write("data/quests/00002.eqf", &misspelt().replace("main {", "main { disabled"));
    let said = host.ok(&["check"]);
    assert!(
        said.ends_with("; 1 of 2 quests run.\n") && said.contains("quest 2 is disabled"),
        "{said}"
    );

    host.write(QUEST, &misspelt());
    let report = || {
        let output = host.run(&["check", "--json"]);
        assert_eq!(output.status.code(), Some(1));
        serde_json::from_slice::<Value>(&output.stdout).unwrap()
    };
    let Value::Object(faulty) = report() else { panic!() };
    assert_eq!(
        (&faulty["counts"]["quests"], &faulty["counts"]["running_quests"]),
        (&json!(2), &json!(0))
    );
    assert_eq!(faulty["errors"], json!([FAULT]));
    host.write("data/z.toml", "newz = []");
    assert_eq!((&report()["errors"][0], report()["errors"][1].is_string()), (&json!(FAULT), true));
}

#[test]
fn import_marks_a_script_that_cannot_run_so_that_the_new_world_passes_check() {
    let host = Host::new();
    host.ok(&["export", "--to", "old/data"]);
    fs::create_dir(host.path("old/data/quests")).unwrap();
    host.write("old/data/quests/00001.eqf", &misspelt());
    host.write("old/data/quests/00002.eqf", SOUND);
    let said = host.ok(&["import", "old", "--into", "new"]);
    assert!(said.contains("00001.eqf:3: quest 1 is disabled: unknown action"), "{said}");
    assert!(host.ok(&["check", "--config", "new"]).ends_with("1 of 2 quests run.\n"));
    assert!(host.read("new/data/quests/00001.eqf").starts_with("main { disabled /*"));
    assert_eq!(host.read("new/data/quests/00002.eqf"), SOUND);
}

#[test]
fn test_quests_says_where_a_quest_is_stuck_and_the_same_with_any_number_of_jobs() {
    let host = Host::new();
    host.ok(&["init", "."]);
    let passed = host.ok(&["test", "--quests", "--seeds", "2"]);
    assert!(passed.starts_with("ok      quest 1 \"Rats in the Feed\": finished in state pay\n"));
    assert!(passed.ends_with("2 tests passed.\n"), "{passed}");

    host.write("data/more.toml", "[[item]]\nid = 99\nname = '<Relic>'");
    let script = host.read("data/quests/00002.eqf").replace("Items(7, 4)", "Items(99, 4)");
    host.write("data/quests/00002.eqf", &script);
    host.write("data/quests/00003.eqf", "main { questname \"Broken\" } state Begin { Dance() }");
    let run = |jobs| host.run(&["test", "--quests", "--jobs", jobs, "--junit", "out.xml"]);
    let (output, printed) = (run("1"), crate::common::text(&run("3").stdout));
    assert_eq!((output.status.code(), &output.stdout[..]), (Some(1), printed.as_bytes()));
    let stuck = "00002.eqf:26: stuck in state travel: needs 4 <Relic> (item 99), which no drop";
    assert!(printed.contains(stuck) && printed.contains("quest 3 cannot run"), "{printed}");
    let junit = host.read("out.xml");
    assert!(junit.contains(r#"tests="3" failures="2""#) && junit.contains("&#60;Relic"), "{junit}");

    assert!(host.ok(&["test", "--quest", "rats in the feed"]).ends_with("1 test passed.\n"));
    assert!(host.fails(&["test", "--quest", "3"]).contains("quest 3 does not run"));
    assert!(host.fails(&["test", "--quest", "Rats in the Fed"]).contains("did you mean"));
}
