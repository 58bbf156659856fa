//! Duels, the report and scenarios.

use super::*;

fn starter() -> Host {
    let host = Host::new();
    host.ok(&["init", "."]);
    host
}

#[test]
fn a_duel_has_the_commands_figures_before_an_edit_and_others_after_it_and_saves_nothing() {
    let host = starter();
    let served = host.serve(&ADMIN);
    let content = served.get("status")["content"].clone();
    let duel = |request: Value| served.api("POST", "npcs/7/duel", request);
    let (_, result) =
        duel(json!({ "level": 6, "gear": [], "fights": 50, "fields": { "hp": 500 } }));
    let command = "duel 7 --level 6 --str 6 --con 6 --agi 6 --fights 50";
    let expected = host.json(&Vec::from_iter(command.split(' ')));
    let (before, after) = (&result["before"], &result["after"]);
    assert_eq!(result["character"]["hp"], expected["character"]["hp"], "{result}");
    assert_eq!(
        (&before["win_rate"], &before["seconds"]),
        (&expected["win_rate"], &expected["seconds_to_kill"]["mean"])
    );
    let per_hour = 60.0 * before["experience_per_minute"][0].as_f64().unwrap();
    assert!((per_hour - expected["per_hour"]["experience"].as_f64().unwrap()).abs() < 1e-6);
    assert!(before["gold_per_minute"][0].as_f64() > before["gold_per_minute"][1].as_f64());
    assert_eq!((&after["win_rate"], &after["seconds"]), (&json!(0.0), &Value::Null));
    let fight = &result["fight"];
    assert_eq!(
        (&fight["outcome"], &fight["frames"][0][1]["npcs"][0]["hp"]),
        (&json!("death"), &json!(500))
    );

    let (_, typical) = duel(json!({ "level": 6, "fights": 1 }));
    assert!(typical["after"].is_null() && typical["character"]["gear"][0].is_object(), "{typical}");
    let (_, armed) = duel(json!({ "level": 6, "fights": 1, "gear": ["belt knife"] }));
    assert!(armed["character"]["max_damage"].as_i64() > result["character"]["max_damage"].as_i64());
    assert_eq!(served.get("status")["content"], content);

    for (request, status, words) in [
        (json!({ "level": -1 }), 400, "level must be from 0 to"),
        (json!({ "fights": 10_001 }), 400, "fights must be from 1 to 10000"),
        (json!({ "class": "Nobody" }), 400, "there is no class"),
        (json!({ "gear": ["Gold"] }), 400, "Gold is no gear"),
        (json!({ "gear": [11, 11] }), 400, "its slot is taken"),
        (json!({ "gear": [], "fields": { "hp": "many" } }), 422, "would not load"),
    ] {
        let (found, body) = duel(request);
        assert!(found == status && body["error"].as_str().unwrap().contains(words), "{body}");
    }
    assert_eq!(served.api("POST", "npcs/40/duel", json!({ "gear": [] })).0, 400);
}

#[test]
fn the_report_has_the_commands_findings() {
    let host = Host::with_a_rat();
    let (_, report) = host.serve(&ADMIN).api("POST", "report", json!({}));
    let (shown, expected) =
        (&report["sections"][0]["findings"][0], &host.json(&["report"])["findings"][0]);
    assert_eq!(
        (&report["headline"], &shown["title"]),
        (&json!("1 finding."), &json!("Gem (item 2)"))
    );
    assert_eq!((&shown["why"], &shown["place"]), (&expected["why"], &expected["place"]));
}

#[tokio::test(flavor = "multi_thread")]
async fn scenarios_fail_by_line_and_leave_the_real_game_and_its_log_alone() {
    let host = Host::with_a_rat();
    let served = host.serve(&ADMIN);
    assert_eq!(served.get("scenarios"), json!([]));
    std::fs::create_dir_all(host.path("scenarios/rats")).unwrap();
    let play = "join zed\nzed attack Rat\nzed pick_up Gold\nexpect zed holds Gold";
    host.write(
        "scenarios/rats/pay.scenario",
        &format!("scenario Pays\n{play} 1\nscenario Pays well\n{play} 9\n"),
    );
    host.write("scenarios/typo.scenario", "join zed\nzed atack Rat\n");
    assert_eq!(served.get("scenarios"), json!(["rats/pay.scenario", "typo.scenario"]));
    let run = |file: &str| served.api("POST", "scenarios/run", json!({ "file": file }));

    let (_, results) = run("rats/pay.scenario");
    assert_eq!(results[0], json!({ "title": "Pays", "rate": "", "line": null, "failure": null }));
    let failure = results[1]["failure"].as_str().unwrap();
    assert!(results[1]["line"] == 10 && failure.contains("pay.scenario:10: `expect"), "{results}");
    assert_eq!(run("typo.scenario").1[0]["line"], 2);
    assert_eq!(run("../config.toml").0, 404);

    assert_eq!(host.sql("SELECT name FROM characters").await, [""; 0]);
    assert!(!served.log().contains("zed") && !host.path("recordings").exists());
    let _ann = Gateway::tcp(served.address).join("ann").await.unwrap();
    served.wait_for_log("ann");
}
