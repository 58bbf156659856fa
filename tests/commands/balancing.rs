//! `drops`, `duel` and `tables`, as an admin runs them.

use serde_json::{Value, json};
use tilekeep::bot::{self, Gateway};

use crate::common::{Host, RAT, kill_the_rat, text};

/// Makes a world whose rat also spawns on a second map, which adds gems to its drops.
fn two_maps() -> Host {
    let host = Host::with_a_rat();
    host.write("data/npcs.toml", &RAT.replace("100%", "50%"));
    host.write(
        "data/cave.toml",
        "map = [{ id = 2, name = 'Cave', grid = '..', spawns = [{ npc = 1, at = [0, 0], amount = 2 }] }]
        drop_table = [{ name = 'Gems', maps = [2], drops = [{ item = 'Gem', amount = [1, 3], chance = '1%' }] }]",
    );
    host
}

#[test]
fn odds_and_who_tell_maps_apart() {
    let host = two_maps();
    let both = host.ok(&["drops", "odds", "rat"]);
    assert!(
        both.contains("on Den (map 1), per kill") && both.contains("Gem (2), from Gems"),
        "{both}"
    );
    assert!(
        text(&host.run(&["drops", "odds", "rat", "--json"]).stderr).contains("choose with --map")
    );
    assert_eq!(host.json(&["drops", "odds", "rat", "--map", "2"])[0]["table"], "Gems");
    assert_eq!(host.fails(&["drops", "odds", "rat", "--map", "3"]), "error: there is no map 3\n");

    let maps = json!([{ "id": 2, "name": "Cave", "count": 2 }]);
    assert_eq!(
        host.json(&["drops", "who", "gem"]),
        json!([{ "npc": 1, "name": "Rat", "min": 1, "max": 3, "chance": 0.01, "kills_50": 69, "kills_95": 299, "maps": maps }])
    );
    assert!(
        host.ok(&["drops", "who", "2"]).contains(" 1%             69      299  2 on Cave (map 2)")
    );
}

#[test]
fn simulated_kills_match_the_odds_shown_and_a_seed_repeats_them() {
    let host = two_maps();
    let run = |seed| {
        host.json(&["drops", "simulate", "rat", "--map", "2", "--kills", "50000", "--seed", seed])
    };
    let counts = run("1");
    for (row, expected, spread) in [(0, 500.0, 22.3), (1, 25_000.0, 111.9)] {
        let gap = counts["drops"][row]["count"].as_f64().unwrap() - expected;
        assert!(gap.abs() < 4.0 * spread, "{counts}");
        assert!((gap / spread - counts["drops"][row]["deviations"].as_f64().unwrap()).abs() < 0.02);
    }
    assert!(counts == run("1") && counts["drops"] != run("2")["drops"]);
}

#[test]
fn a_duel_gets_easier_with_level_and_stats_and_its_rates_follow_from_its_times() {
    let host = Host::new();
    let duel = |more: &[&str]| {
        host.json(&[&["duel", "wolf", "--fights", "100", "--no-events"], more].concat())
    };
    let (weak, strong) = (duel(&[]), duel(&["--level", "20", "--str", "30"]));
    assert!(weak["win_rate"].as_f64() < Some(0.2) && strong["win_rate"] == 1.0, "{weak}{strong}");
    let [seconds, kills, experience] = [
        &strong["seconds_to_kill"]["mean"],
        &strong["per_hour"]["kills"],
        &strong["per_hour"]["experience"],
    ]
    .map(|figure| figure.as_f64().unwrap());
    assert!((seconds * kills - 3600.0).abs() < 1e-6 && (experience - 90.0 * kills).abs() < 1e-6);
    assert_eq!(duel(&["--hp", "500", "--damage", "3-8"])["character"]["max_damage"], 8);
    assert!(host.ok(&["duel", "rat", "--fights", "9"]).contains("of 9 fights"));
    let warden = host.json(&["duel", "warden", "--fights", "9", "--hp", "9999", "--damage", "999"]);
    assert!((5.9..6.0).contains(&warden["spawned_per_hour"].as_f64().unwrap()), "{warden}");
    assert_eq!([&duel(&["--map", "1"])["speed"], &duel(&["--speed", "7"])["speed"]], [2, 7]);
    assert!(host.fails(&["duel", "crier"]).contains("cannot be fought"));
    assert!(host.fails(&["duel", "rat", "--character", "ann"]).contains("no database yet"));
}

#[tokio::test(flavor = "multi_thread")]
async fn a_duel_takes_a_character_from_a_running_server() -> bot::Result<()> {
    let host = Host::with_a_rat();
    host.write("data/npcs.toml", &format!("{RAT}experience = 4000"));
    let served = host.serve(&[]);
    let mut ann = Gateway::tcp(served.address).join("ann").await?;
    kill_the_rat(&mut ann).await;
    assert_eq!(host.json(&["duel", "rat", "--character", "Ann"])["character"]["level"], 3);
    assert!(
        host.fails(&["duel", "rat", "--character", "bo"]).contains("no character named \"bo\"")
    );
    Ok(())
}

#[test]
fn tables_go_out_and_come_back_and_a_dry_run_writes_nothing() {
    let host = Host::with_a_rat();
    host.ok(&["tables", "export", "--to", "sheets"]);
    host.write("sheets/drops.csv", &host.read("sheets/drops.csv").replace(",100,", ",12.5,"));
    assert!(host.fails(&["tables", "export", "--to", "sheets"]).contains("--force"));
    let change = "Rat (NPC 1): drops Gold at 100% -> Gold at 12.5%";
    assert_eq!(
        host.ok(&["tables", "import", "sheets", "--dry-run"]),
        format!("{change}\nThat is 1 change. Nothing was written.\n")
    );

    host.write("bad.csv", "id,level\n1,999");
    let output = host.run(&["tables", "import", "sheets/drops.csv", "bad.csv", "--json"]);
    let errors = &serde_json::from_slice::<Value>(&output.stdout).unwrap()["errors"];
    assert_eq!(errors[0], "bad.csv:2: level must be a whole number from 0 to 252, not 999");
    assert!(!output.status.success() && host.read("data/npcs.toml") == RAT);

    assert_eq!(
        host.json(&["tables", "import", "sheets"]),
        json!({ "changes": [change], "warnings": [], "errors": [], "written": true })
    );
    assert_eq!(host.read("data/npcs.toml"), RAT.replace("100%", "12.5%"));
}

#[test]
fn a_sheet_filtered_to_one_item_deletes_no_row_unless_asked_and_says_what_it_kept() {
    let host = Host::new();
    host.ok(&["init", "."]);
    host.ok(&["tables", "export", "--to", "sheets"]);
    let (before, whole) =
        (crate::common::files_in(&host.path("data")), host.read("sheets/drops.csv"));
    let filter = |sheet: &str, word: &str| {
        let rows = sheet.lines().enumerate().filter(|(at, row)| *at == 0 || row.contains(word));
        String::from_iter(rows.map(|(_, row)| format!("{row}\n")))
    };
    host.write("sheets/drops.csv", &filter(&whole, ",Gold,"));
    host.write("sheets/npcs.csv", &filter(&host.read("sheets/npcs.csv"), ",Wolf,"));

    let said = host.ok(&["tables", "import", "sheets"]);
    assert_eq!(crate::common::files_in(&host.path("data")), before);
    for words in [
        "drops that the sheet lacks: ",
        "; to delete such drops, import with --delete-missing",
        "NPCs with no row in the sheet: Crier (NPC 1), ",
    ] {
        assert!(said.contains(words), "{said}");
    }

    let deleted = host.json(&["tables", "import", "sheets", "--delete-missing"]);
    let deleted = deleted["changes"].as_array().unwrap();
    assert!(said.contains(&format!("kept {} drops that", deleted.len())), "{said}{deleted:?}");
    assert!(deleted.iter().all(|line| line.as_str().unwrap().contains("drops - ")));
}
