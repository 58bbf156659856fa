//! Separate rolls, conditions and events, as the API shows them.

use std::time::{SystemTime, UNIX_EPOCH};

use serde_json::{Value, json};
use tilekeep::bot::{self, Gateway};

use super::patch;
use crate::common::{ADMIN, EVENTS, Host, RAT, eventually, kill_the_rat};

fn column(rows: &Value, key: &str) -> Value {
    rows.as_array().unwrap().iter().map(|row| row[key].clone()).collect()
}

#[test]
fn the_odds_list_each_roll_with_its_terms_and_the_events_that_are_on() {
    let host = Host::with_a_rat();
    host.write("data/events.toml", EVENTS);
    let served = host.serve(&ADMIN);
    let fields = json!({
        "drops": [{ "item": "Gold", "chance": "98%" }, { "item": "Gem", "chance": "1 in 50" }],
        "extra_drops": [{ "item": "Gem", "chance": "25%", "sure_by": 2, "min_level": 5 }],
    });
    assert_eq!(patch(&served, "npcs/1", fields).0, 200);
    let loot = &served.get("npcs/1")["loot"][0];
    for (list, key, expected) in [
        ("drops", "percent", json!(["4%", "5%", "66.667%", "96%"])),
        ("drops", "rolled_percent", json!(["4%", "5%", "50%", "96%"])),
        ("drops", "roll", json!([0, 2, 1, 0])),
        ("drops", "conditions", json!([null, "during Feast", "at level 5 or more", null])),
        ("drops", "applies", json!([null, true, false, null])),
        ("rolls", "table", json!([null, null, "Gifts"])),
        ("rolls", "each_player", json!([false, false, true])),
        ("rolls", "wanted_percent", json!(["200%", null, null])),
        ("events", "name", json!(["Feast"])),
    ] {
        assert_eq!(column(&loot[list], key), expected, "{key}");
    }
    assert_eq!((&loot["multiplier"], &loot["nothing"]["percent"]), (&json!(2.0), &json!("0%")));
    assert_eq!(served.get("drop-tables/Gifts")["loot"][0]["rolls"][0]["nothing"]["percent"], "95%");

    let wrong = json!({ "extra_drops": [{ "item": "Gem", "chance": "1%", "event": "Fest" }] });
    assert_eq!(patch(&served, "npcs/1", wrong).1["problems"][0]["field"], "extra_drops.0.event");
    assert_eq!(patch(&served, "drop-tables/Gifts", json!({ "each_player": null })).0, 200);
    assert_eq!(host.read("data/events.toml"), EVENTS.replace("each_player = true\n", ""));

    let events = &served.get("world")["events"];
    assert_eq!(column(events, "on"), json!([false, true, false]));
    assert_eq!(column(events, "starts_ms"), json!([null, null, 32_503_680_000_000_i64]));
    assert_eq!(column(events, "ends_ms"), json!([null, 32_472_144_000_000_i64, null]));
    assert_eq!(served.get("status")["events_on"], json!(["Feast"]));
}

#[tokio::test(flavor = "multi_thread")]
async fn observed_drops_count_every_roll_and_start_again_with_an_event() -> bot::Result<()> {
    let host = Host::with_a_rat();
    let extra = "extra_drops = [{ item = 'Gold', chance = '100%' }, { item = 'Gem', chance = '100%', max_level = 9 }]";
    host.write("data/npcs.toml", &format!("{RAT}{extra}"));
    let served = host.serve(&ADMIN);
    let mut ann = Gateway::tcp(served.address).join("ann").await?;
    kill_the_rat(&mut ann).await;
    let items = &served.get("npcs/1/observed")["items"];
    assert_eq!(column(items, "observed"), json!([2, 1]));
    assert_eq!(column(items, "expected"), json!([2.0, null]));
    assert_eq!(column(items, "high"), json!([2.0, null]));

    let start = SystemTime::now().duration_since(UNIX_EPOCH).unwrap().as_secs() as i64 + 2;
    let from = chrono::DateTime::from_timestamp(start, 0).unwrap().naive_utc();
    let from = format!("{} {}Z", from.date(), from.time());
    let event =
        format!("name = 'A', from = {from}, until = 2999-01-01T00:00:00Z, drop_multiplier = 2");
    host.write("data/events.toml", &format!("event = [{{ {event} }}]"));
    served.api("POST", "reload", Value::Null);
    assert!(eventually(|| served.get("status")["events_on"] == json!(["A"])));
    // On a slow machine the event may have begun before the reload, which then counts.
    let observed = served.get("npcs/1/observed");
    assert!(
        observed["kills"] == 0 && observed["since_ms"].as_i64() >= Some(start * 1000),
        "{observed}"
    );
    Ok(())
}
