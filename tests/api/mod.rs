//! The admin port's JSON API, as a script uses it.

mod answers;
mod entries;
mod levels;
mod loot;
mod players;
mod quests;
mod sign_in;
mod spawns;
mod trials;

use std::io::{Read, Write};
use std::net::TcpStream;

use serde_json::{Value, json};
use tilekeep::bot::{self, Gateway};

use crate::common::engine::{Engine, on_each_engine};
use crate::common::{ADMIN, Host, RAT, Served, TOKEN, kill_the_rat};

fn patch(served: &Served, route: &str, fields: Value) -> (u16, Value) {
    served.api("PATCH", route, json!({ "version": served.get(route)["version"], "fields": fields }))
}

/// Returns the method and the path of each route that needs a token.
fn routes_in_the_manual() -> Vec<(&'static str, String)> {
    let rows = include_str!("../../docs/admins/api.md").lines();
    let rows = rows.filter_map(|line| line.strip_prefix("| `"));
    let routes = rows.filter_map(|row| row.split(['`', '?']).next()?.split_once(" /api/"));
    let routes = routes.filter(|(_, route)| *route != "sign-in");
    let routes = Vec::from_iter(routes.map(|(method, route)| {
        (method, route.replace("KIND", "npcs").replace("ID", "1").replace("NAME", "1"))
    }));
    assert!(routes.len() >= 40, "the manual's tables were not all found");
    routes
}

#[test]
fn every_route_in_the_manual_exists_and_needs_the_token() {
    let host = Host::with_a_rat();
    host.write("data/more.toml", "drop_table = [{ name = '1', global = true }]");
    let served = host.serve(&ADMIN);
    patch(&served, "npcs/1", json!({ "level": 1 }));
    for (method, route) in routes_in_the_manual() {
        for authorization in ["", "Bearer sesam", TOKEN] {
            let (status, _) = served.http(
                method,
                &format!("/api/{route}"),
                &[("Authorization", authorization)],
                "{}",
            );
            assert_eq!(status, 401, "{method} {route}");
        }
        let key = if method == "PUT" { "value" } else { "fields" };
        let (status, body) = served.api(method, &route, json!({ key: {} }));
        // This world has no character and no ban.
        let lacks_one = status == 404 && body["error"] != "there is no such route";
        assert!(
            lacks_one || [200, 400, 409, 422, 426].contains(&status),
            "{method} {route}: {status} {body}"
        );
    }
}

#[test]
fn other_hosts_other_origins_and_large_or_bad_requests_are_refused() {
    let host = Host::with_a_rat();
    let served =
        host.serve(&[&ADMIN[..], &["--set", "admin.hostnames=['Admin.example']"]].concat());
    let own = format!("http://{}", served.admin_address());
    for (header, expected) in [
        (("Origin", own.as_str()), 200),
        (("Origin", "http://127.0.0.1:1"), 403),
        (("Origin", "null"), 403),
        (("Host", "localhost:9000"), 200),
        (("Host", "admin.example"), 200),
        (("Host", "localhost.example"), 403),
        (("Host", "192.0.2.1"), 403),
    ] {
        for path in ["/", "/api/npcs"] {
            let (status, _) =
                served.http("GET", path, &[header, ("Authorization", "Bearer sesame")], "");
            assert_eq!(status, expected, "{header:?} {path}");
        }
    }
    let raw = |head: &str| {
        let (mut socket, mut answer) =
            (TcpStream::connect(served.admin_address()).unwrap(), [0; 1024]);
        write!(socket, "{head}\r\nHost: localhost\r\nAuthorization: Bearer sesame\r\n\r\n")
            .unwrap();
        let length = socket.read(&mut answer).unwrap();
        String::from_utf8_lossy(&answer[..length]).into_owned()
    };
    assert!(
        raw("PATCH /api/npcs/1 HTTP/1.1\r\nContent-Length: 1048577").starts_with("HTTP/1.1 413")
    );
    assert!(raw("GET /../config.toml HTTP/1.1").starts_with("HTTP/1.1 404"));
    assert!(raw("GET / HTTP/1.1").contains("content-security-policy: default-src 'self';"));
    for (method, route, expected) in [
        ("PATCH", "npcs/1", 422),
        ("GET", "npcs/x", 400),
        ("GET", "npcs/2", 404),
        ("DELETE", "npcs/1", 400),
        ("PUT", "npcs/1", 405),
        ("GET", "nothing/1", 404),
        ("GET", "economy?hours=0", 400),
    ] {
        let (status, body) = served.api(method, route, json!([]));
        assert!(
            status == expected && body["error"].is_string(),
            "{method} {route}: {status} {body}"
        );
    }
}

#[test]
fn the_link_in_a_log_signs_in_once_and_does_not_hold_the_token() {
    let host = Host::with_a_rat();
    let served = host.serve(&["--set", "admin.port=0"]);
    let sign_in =
        |code: &str| served.http("POST", "/api/sign-in", &[], &json!({ "code": code }).to_string());
    let (code, token) = (served.link().split_once("#code=").unwrap().1, host.read("admin-token"));
    assert_eq!(sign_in("guess").0, 401);
    assert_eq!(sign_in(code), (200, json!({ "token": token.trim() }).to_string()));
    assert!(sign_in(code).0 == 401 && !served.line.contains(token.trim()));
}

async fn an_edit_is_tried_saved_refused_when_stale_and_undone_after_a_restart(engine: Engine) {
    let host = Host::with_a_rat().on(engine);
    let served = host.serve(&ADMIN);
    let half = json!({ "drops": [{ "item": "Gold", "chance": "50%" }] });
    let (_, tried) = served.api("POST", "npcs/1/preview", json!({ "fields": half }));
    assert_eq!(
        (&tried["loot"][0]["drops"][0]["chance"], host.read("data/npcs.toml").as_str()),
        (&json!(0.5), RAT)
    );
    let (status, refusal) = patch(&served, "npcs/1", json!({ "hp": "many" }));
    assert_eq!(
        (status, &refusal["problems"][0]["field"], &refusal["problems"][0]["line"]),
        (422, &json!("hp"), &json!(6))
    );

    let old = served.get("npcs/1")["version"].clone();
    assert_eq!(
        patch(&served, "npcs/1", half).1["changes"],
        json!(["Rat (NPC 1): drops Gold at 100% -> Gold at 50%"])
    );
    assert_eq!(
        (host.read("data/npcs.toml"), &served.get("npcs")[0]["drop_chance"]),
        (RAT.replace("100%", "50%"), &json!(0.5))
    );
    assert_eq!(
        served.api("PATCH", "npcs/1", json!({ "version": old, "fields": { "hp": 2 } })).0,
        409
    );
    assert_eq!(served.api("PUT", "drop-multiplier", json!({ "value": 1.5 })).0, 200);
    assert_eq!(served.get("npcs")[0]["drop_chance"], 0.75);

    drop(served);
    let served = host.serve(&ADMIN);
    let diff = served.get("history/1")["files"][0]["diff"].to_string();
    assert!(diff.contains(r#"\n+  { item = \"Gold\", chance = \"50%\" }, # Always."#), "{diff}");
    for (id, chance) in [(2, 0.5), (1, 1.0)] {
        assert_eq!(served.api("POST", &format!("history/{id}/undo"), Value::Null).0, 200);
        assert_eq!(served.get("npcs")[0]["drop_chance"], chance);
    }
    assert_eq!(
        (host.read("data/npcs.toml").as_str(), &served.get("history")[0]["origin"]),
        (RAT, &json!("an undo of edit 1"))
    );
}

#[test]
fn a_half_done_edit_on_disk_and_a_world_with_no_files_are_never_written_over() {
    let host = Host::with_a_rat();
    let served = host.serve(&ADMIN);
    host.write("data/npcs.toml", "[[npc");
    assert_eq!(patch(&served, "npcs/1", json!({ "hp": 2 })).0, 409);
    assert_eq!(served.api("POST", "reload", Value::Null).0, 422);
    assert_eq!(host.read("data/npcs.toml"), "[[npc");

    let empty = Host::new();
    let (status, refusal) = patch(&empty.serve(&ADMIN), "npcs/1", json!({ "hp": 2 }));
    assert!(status == 400 && refusal["error"].to_string().contains("tilekeep init"), "{refusal}");
}

const WAITING: [&str; 2] = ["--set", "world.reload_on_save=false"];

#[test]
fn an_edit_by_hand_neither_goes_live_with_a_save_nor_is_erased_by_its_undo() {
    let host = Host::with_a_rat();
    host.write("data/old.toml", "item = [{ id = 3, name = 'Old' }]");
    let served = host.serve(&[&ADMIN[..], &WAITING].concat());
    let den = host.read("data/world.toml").replace("Den", "Lair");
    host.write("data/world.toml", &den);
    host.write("data/new.toml", "item = [{ id = 4, name = 'New' }]");
    std::fs::remove_file(host.path("data/old.toml")).unwrap();
    host.write("config.toml", "world.start = [1, 0, 0]\nrules.drop_multiplier = 2");
    let (live, by_hand) = (served.get("world"), crate::common::files_in(&host.path("data")));

    let (_, saved) = patch(&served, "npcs/1", json!({ "hp": 2 }));
    let note =
        "the edits on disk to config.toml and 3 more are not live until the files are reloaded";
    assert_eq!(saved, json!({ "changes": ["Rat (NPC 1): hp 1 -> 2"], "notes": [note] }));
    assert_eq!(served.get("world"), live);
    let (_, undone) = served.api("POST", "history/1/undo", Value::Null);
    assert_eq!(undone["changes"], json!(["Rat (NPC 1): hp 2 -> 1"]));
    assert_eq!((served.get("world"), crate::common::files_in(&host.path("data"))), (live, by_hand));

    served.api("POST", "reload", Value::Null);
    let world = served.get("world");
    assert_eq!(
        [&world["maps"][0]["name"], &world["items"][2]["name"], &world["drop_multiplier"]],
        [&json!("Lair"), &json!("New"), &json!(2.0)]
    );
}

#[test]
fn a_save_or_an_undo_in_a_file_that_was_edited_by_hand_waits_for_a_reload() {
    let host = Host::with_a_rat();
    let served = host.serve(&[&ADMIN[..], &WAITING].concat());
    let multiply = |value: i32| served.api("PUT", "drop-multiplier", json!({ "value": value }));
    let undo = |id: i32| served.api("POST", &format!("history/{id}/undo"), Value::Null);
    assert_eq!([patch(&served, "npcs/1", json!({ "hp": 2 })).0, multiply(2).0], [200, 200]);
    let (rat, config) = (RAT.replace("Gold", "Gem"), "world.start = [1, 0, 0]\nrules.sight = 3\n");
    host.write("data/npcs.toml", &rat);
    host.write("config.toml", config);

    for (status, refusal) in
        [patch(&served, "npcs/1", json!({ "hp": 3 })), multiply(3), undo(1), undo(2)]
    {
        assert!(status == 409 && refusal.to_string().contains("reload the files"), "{refusal}");
    }
    assert_eq!([host.read("data/npcs.toml"), host.read("config.toml")], [&rat, config]);
    served.api("POST", "reload", Value::Null);
    assert_eq!(multiply(3).1["changes"], json!(["rules.drop_multiplier unset -> 3"]));
}

#[test]
fn a_save_that_would_keep_an_edit_by_hand_from_loading_is_refused() {
    let host = Host::with_a_rat();
    let served = host.serve(&[&ADMIN[..], &WAITING].concat());
    host.write("data/cat.toml", "npc = [{ id = 2, name = 'Cat', allies = ['Rat'] }]");
    let (status, refusal) = patch(&served, "npcs/1", json!({ "name": "Vole" }));
    assert!(status == 422 && refusal["problems"].to_string().contains("cat.toml"), "{refusal}");
    assert_eq!(host.read("data/npcs.toml"), RAT);
}

#[test]
fn a_broken_file_stops_no_save_of_another_and_is_still_reported() {
    let host = Host::with_a_rat();
    let served = host.serve(&[&ADMIN[..], &WAITING].concat());
    host.write("data/cat.toml", "[[npc");
    assert_eq!(served.api("POST", "reload", Value::Null).0, 422);
    assert_eq!(patch(&served, "npcs/1", json!({ "hp": 2 })).0, 200);
    assert!(served.get("status")["problems"].to_string().contains("cat.toml"));
}

async fn kills_show_in_the_figures_and_count_against_the_odds_until_those_change(
    engine: Engine,
) -> bot::Result<()> {
    let host = Host::with_a_rat().on(engine);
    host.write("data/npcs.toml", &RAT.replace("chance", "amount = 5, chance"));
    let served = host.serve(&ADMIN);
    assert_eq!(served.get("maps/1")["rows"], json!(["..#"]));
    let mut ann = Gateway::tcp(served.address).join("ann").await?;
    for _ in 0..2 {
        kill_the_rat(&mut ann).await;
    }
    let (status, economy) = (served.get("status"), served.get("economy?hours=1"));
    assert!(
        status["online"][0]["name"] == "ann" && status["ticks"]["count"].as_u64() > Some(0),
        "{status}"
    );
    assert_eq!(
        economy["gold"].as_array().unwrap().iter().filter_map(Value::as_i64).sum::<i64>(),
        10
    );

    patch(&served, "npcs/1", json!({ "hp": 9 }));
    let gold = &served.get("npcs/1/observed")["items"][0];
    assert_eq!(
        (&gold["expected"], &gold["observed"], &gold["high"]),
        (&json!(2.0), &json!(2), &json!(1.0))
    );
    patch(&served, "npcs/1", json!({ "drops": [{ "item": "Gem", "chance": "1%" }] }));
    assert_eq!(served.get("npcs/1/observed")["kills"], 0);
    Ok(())
}

#[tokio::test(flavor = "multi_thread")]
async fn the_live_map_gives_an_npcs_target_opponents_route_and_reason() -> bot::Result<()> {
    let host = Host::with_a_rat();
    host.write("data/npcs.toml", "npc = [{ id = 1, name = 'Rat', type = 'passive', hp = 9, brain = 'hunter', act_ms = 3000 }]");
    let den =
        host.read("data/world.toml").replace("..#", "......").replace("speed = 7", "speed = 0");
    host.write("data/world.toml", &den);
    let served = host.serve(
        &[&ADMIN[..], &["--set", "rules.spawn_radius=0", "--set", "world.start=[1, 2, 0]"]]
            .concat(),
    );
    let mut ann = Gateway::tcp(served.address).join("ann").await?;
    ann.swing(tilekeep::eolib::protocol::Direction::Left).await?;
    ann.walk_to(5, 0).await?;
    ann.expect("to be chased", |view| view.npcs().any(|npc| npc.tile == (2, 0))).await?;
    let rat = &served.get("maps/1/live?npc=1")["npcs"][0];
    assert_eq!(
        (&rat["target"], &rat["opponents"], &rat["route"][0]),
        (&json!("ann"), &json!([{ "name": "ann", "damage": 1 }]), &json!([3, 0]))
    );
    assert_eq!(rat["decision"]["intent"], "steps right");
    Ok(())
}

on_each_engine!(
    an_edit_is_tried_saved_refused_when_stale_and_undone_after_a_restart,
    kills_show_in_the_figures_and_count_against_the_odds_until_those_change
);
