//! `spawns`, and what the other commands say of a world's `[[spawn]]` entries.

use serde_json::json;

use crate::common::Host;

const KING: &str = r#"time_zone = "UTC"
npc = [{ id = 2, name = "King", type = "passive", hp = 1, drops = [{ item = "Gem", chance = "50%" }] }]

[[spawn]]
map = "Den"
npc = "Rat"
at = [0, 0]
respawn_seconds = [100, 300]
hours = "20:00-06:00"
rare = { npc = "King", chance = "2%" }
"#;

#[test]
fn spawns_are_listed_drawn_and_counted_and_a_rare_npc_has_its_share() {
    let host = Host::with_a_rat();
    host.write("data/king.toml", KING);
    let listed = host.ok(&["spawns", "den", "--draw"]);
    for part in [
        "Den (map 1) is 3 by 1 tiles. It has 2 spawns, with 2 of at most 252 NPCs.",
        "1 Rat (NPC 1) at [1, 0], speed 7, facing down, respawn 0 s; from ",
        "at [0, 0], speed 1, respawn 100 to 300 s, hours 20:00-06:00, 2% King (NPC 2); from ",
        "king.toml:4",
        "  0  SS#",
    ] {
        assert!(listed.contains(part), "{listed}");
    }
    let added = &host.json(&["spawns", "1"])[1];
    assert_eq!([&added["at"], &added["respawn_seconds"]], [&json!([0, 0]), &json!([100, 300])]);
    assert_eq!(added["rare"], json!({ "npc": 2, "name": "King", "chance": 0.02 }));
    assert_eq!(host.fails(&["spawns", "9"]), "error: there is no map 9\n");

    assert_eq!(host.json(&["check"])["counts"]["npcs_spawned"], 2);
    assert_eq!(host.json(&["drops", "who", "gem"])[0]["maps"][0]["name"], "Den");
    let kings = host.json(&["duel", "King", "--fights", "5"])["spawned_per_hour"].as_f64().unwrap();
    assert!((kings - 0.02 * 3600.0 / 200.0).abs() < 0.01, "{kings}");
    assert!(host.ok(&["export", "--to", "out"]).contains("map 1 cannot hold its [[spawn]]"));
}
