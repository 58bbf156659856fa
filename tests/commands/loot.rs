//! What `drops`, `duel` and `events` say of several rolls, conditions and events.

use serde_json::{Value, json};

use crate::common::{Host, RAT, text};

const LOOT: &str = r#"
extra_drops = [
  { item = "Gem", chance = "5%" },
  { item = "Key", chance = "10%", sure_by = 5, quest = "Pests", quest_state = "Hunt" },
]
experience = 10

[[item]]
id = 3
name = "Key"

[[drop_table]]
name = "Hoard"
global = true
each_player = true
drops = [{ item = "Gem", amount = 2, chance = "1 in 4", min_level = 5 }]

[[drop_table]]
name = "Gems"
maps = [1]
drops = [{ item = "Gem", amount = 3, chance = "20%" }]

[[quest]]
id = 0
script = """main { questname "Pests" }
state Hunt { rule GotItems(3, 1) goto Paid }
state Paid { action GiveItem(2, 7) }"""
"#;

fn world(events: &str) -> Host {
    let host = Host::with_a_rat();
    host.write("data/npcs.toml", &format!("{}{LOOT}", RAT.replace("100%", "50%")));
    host.write("data/events.toml", events);
    host
}

fn chances(rows: &Value) -> Vec<f64> {
    let percent = |row: &Value| (row["chance"].as_f64().unwrap() * 1e4).round() / 100.0;
    rows.as_array().unwrap().iter().filter(|row| row["chance"].is_number()).map(percent).collect()
}

#[test]
fn odds_lists_every_row_of_every_roll_with_its_terms() {
    let host = world("");
    assert_eq!(
        host.ok(&["drops", "odds", "rat"]),
        r#"Rat (NPC 1), per kill at level 0 with class Peasant:
  item                 amount  chance  one in   rate
  Gem (2), extra            1      5%    20.0   3200
  Gem (2), from Gems        3     20%     5.0  12800
  Key (3), extra            1  24.42%     4.1   6400  only in state hunt of quest 0 "Pests", sure by kill 5
  Gem (2), from Hoard       2     25%     4.0  16000  only at level 5 or more, for each player
  Gold (1)                  1     50%     2.0  32000
  nothing                         38%     2.6
"#
    );
    let rows = host.json(&["drops", "odds", "rat", "--level", "5"]);
    assert_eq!(rows[4], json!({ "item": 1, "min": 1, "max": 1, "rate": 32000, "chance": 0.5 }));
    assert_eq!([&rows[0]["extra"], &rows[2]["applies"], &rows[3]["applies"]], [true, false, true]);
    assert!(
        host.fails(&["drops", "odds", "rat", "--quest", "0=hnut"])
            .contains(r#"did you mean "hunt""#)
    );
}

#[test]
fn who_joins_independent_rolls_and_counts_protection_and_quest_rewards() {
    let host = world("");
    let gems = host.json(&["drops", "who", "gem"]);
    assert_eq!((chances(&gems), &gems[1]["max"]), (vec![25.0, 24.0], &json!(3)));
    assert_eq!(
        gems[2],
        json!({ "source": "quest", "quest": 0, "name": "Pests", "state": "paid", "amount": 7, "maps": [] })
    );
    let key = &host.json(&["drops", "who", "key"])[0];
    assert_eq!([&key["kills_50"], &key["kills_95"]], [5, 5]);
}

#[test]
fn a_million_simulated_kills_agree_with_the_odds_of_every_roll() {
    let (host, player) = (world(""), ["rat", "--level", "5", "--quest", "pests=hunt"]);
    let run = host.json(&[&["drops", "simulate", "--kills", "1000000"], &player[..]].concat());
    assert_eq!(chances(&run["drops"]), [5.0, 20.0, 24.42, 25.0, 50.0]);
    for row in run["drops"].as_array().unwrap() {
        let [count, chance, deviations] =
            ["count", "chance", "deviations"].map(|key| row[key].as_f64().unwrap());
        assert!((count / 1e6 - chance).abs() < 0.002 && deviations.abs() < 4.0, "{row}");
    }
    let nothing = 0.5 * 0.95 * (1.0 - 0.2442) * 0.75 * 0.8;
    assert!((run["nothing"].as_f64().unwrap() / 1e6 - nothing).abs() < 0.002, "{run}");
    assert!(
        text(&host.run(&["drops", "simulate", "rat", "--kills", "1"]).stderr)
            .contains("leaves out 2 rows")
    );
}

#[test]
fn the_events_that_are_on_now_count_unless_others_are_named() {
    let host = world(
        "time_zone = 'Asia/Tokyo'
        event = [
            { name = 'Ages', from = 2000-01-01T00:00:00, until = 2999-01-01T00:00:00, drop_multiplier = 1.5, experience_multiplier = 2 },
            { name = 'Once', from = 2000-01-01T00:00:00Z, until = 2000-01-02T00:00:00Z, drop_multiplier = 0.5 },
            { name = 'Later', from = 2999-01-01T00:00:00Z, until = 2999-01-02T00:00:00Z },
        ]",
    );
    let gold = |more: &[&str]| chances(&host.json(&[&["drops", "odds", "rat"], more].concat()))[4];
    assert_eq!([gold(&[]), gold(&["--no-events"]), gold(&["--event", "once"])], [75.0, 50.0, 25.0]);
    assert!(
        host.ok(&["drops", "odds", "rat"])
            .contains("Peasant during Ages, with the multiplier of 1.5:")
    );

    let hour = &host.json(&["duel", "rat", "--fights", "1", "--level", "5"])["per_hour"];
    let per_kill =
        |figure: &Value| (figure.as_f64().unwrap() / hour["kills"].as_f64().unwrap() * 1e3).round();
    let loot = hour["loot"].as_array().unwrap().iter().map(|row| per_kill(&row["amount"]));
    assert_eq!(
        (per_kill(&hour["experience"]), Vec::from_iter(loot)),
        (20_000.0, vec![75.0, 900.0, 750.0, 750.0])
    );

    assert_eq!(
        host.ok(&["events"]),
        "Ages is on, until Tuesday 2999-01-01 00:00 JST.\nOnce is over.\n\
         Later is next on from Tuesday 2999-01-01 09:00 JST until Wednesday 2999-01-02 09:00 JST.\n"
    );
    assert_eq!(
        host.json(&["events"])[1],
        json!({ "name": "Once", "on": false, "from_ms": null, "until_ms": null })
    );
}

#[test]
fn export_names_the_rolls_and_terms_that_a_pub_cannot_hold() {
    let said = world("").run(&["export", "--to", "out"]);
    let said = text(&[said.stdout, said.stderr].concat());
    assert!(
        said.contains("give one item at most, for NPC 1")
            && said.contains("rows with conditions are left out"),
        "{said}"
    );
}

#[test]
fn a_spawn_of_an_event_is_marked_and_supplies_kills_only_while_that_is_on() {
    let host = Host::new();
    assert!(
        host.ok(&["drops", "who", "Grey Pelt"])
            .contains("3 on Old Crypt (map 4); rare, and at set times")
    );
    let supply = |when: &[&str]| {
        let duel = ["duel", "Moon Hound", "--fights", "1", "--hp", "999", "--damage", "99"];
        host.json(&[&duel, when].concat())["spawned_per_hour"].as_f64()
    };
    assert!(supply(&["--no-events"]).is_none() && supply(&["--event", "blood moon"]) > Some(20.0));
}
