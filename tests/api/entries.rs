//! Adding, copying, changing and deleting entries of every kind.

use super::*;
use crate::common::files_in;

#[track_caller]
fn add(served: &Served, kind: &str, fields: Value) -> String {
    let (status, added) = served.api("POST", kind, json!({ "fields": fields }));
    assert_eq!(status, 200, "{added}");
    let id = added["id"].to_string().replace('"', "").replace('#', "%23").replace(' ', "%20");
    format!("{kind}/{id}")
}

fn delete(served: &Served, route: &str) -> (u16, Value) {
    let version = served.get(route)["version"].to_string().replace('"', "");
    served.api("DELETE", &format!("{route}?version={version}"), Value::Null)
}

#[test]
fn each_kind_is_added_copied_changed_and_deleted_and_every_step_is_undone() {
    let host = Host::with_a_rat();
    let served = host.serve(&[&ADMIN[..], &WAITING].concat());
    let before = files_in(&host.path("data"));
    let event =
        json!({ "name": "Feast", "from": "2001-01-01T00:00:00Z", "until": "2999-01-01T00:00:00Z" });
    let entries = [
        ("items", json!({ "name": "Orb" }), "weight"),
        ("spells", json!({ "name": "Zap" }), "tp_cost"),
        ("events", event, "drop_multiplier"),
        ("drop-tables", json!({ "name": "Spoils", "event": "Feast" }), "min_level"),
        ("npcs", json!({ "name": "Ann", "type": "shop", "drop_tables": ["Spoils"] }), "hp"),
        (
            "shops",
            json!({ "name": "", "npcs": ["Ann"], "trades": [{ "item": "Orb", "buy": 1 }] }),
            "min_level",
        ),
        (
            "trainers",
            json!({ "name": "School", "npcs": [], "skills": [{ "spell": "Zap" }] }),
            "min_level",
        ),
        ("spawns", json!({ "map": "Den", "npc": "Ann", "at": [0, 0] }), "amount"),
    ];
    let routes = entries.map(|(kind, fields, key)| {
        let count = served.get(kind).as_array().unwrap().len();
        let route = add(&served, kind, fields);
        let (_, tried) =
            served.api("POST", &format!("{route}/preview"), json!({ "fields": { key: -1 } }));
        assert_eq!((&tried["ok"], &tried["problems"][0]["field"]), (&json!(false), &json!(key)));
        assert_eq!(patch(&served, &route, json!({ key: 2 })).0, 200);
        let copy = add(&served, kind, served.get(&format!("{route}/copy")));
        assert_eq!(served.get(&copy)["fields"][key], 2);
        assert_eq!(served.get(kind).as_array().unwrap().len(), count + 2);
        assert_eq!(delete(&served, &copy).0, 200);
        route
    });
    let (status, refusal) = delete(&served, &routes[0]);
    let shop =
        json!({ "list": "shop", "id": " #1", "title": "shop \"\"", "file": "data/shops.toml" });
    assert_eq!((status, &refusal["users"]), (409, &json!([shop])));
    assert_eq!(served.api("DELETE", &format!("{}?version=0", routes[7]), Value::Null).0, 409);
    for route in routes.iter().rev() {
        assert_eq!(delete(&served, route).0, 200, "{route}");
        assert_eq!(served.api("GET", route, Value::Null).0, 404);
    }
    for edit in served.get("history").as_array().unwrap() {
        let (status, undone) =
            served.api("POST", &format!("history/{}/undo", edit["id"]), Value::Null);
        assert_eq!(status, 200, "{edit}: {undone}");
    }
    assert_eq!(files_in(&host.path("data")), before);
}

#[test]
fn a_moved_spawn_answers_with_its_new_id_and_a_maps_own_spawn_can_be_removed() {
    let host = Host::with_a_rat();
    let served = host.serve(&ADMIN);
    assert_eq!(
        add(&served, "spawns", json!({ "map": 1, "npc": 1, "at": [0, 0] })),
        "spawns/1-1-0-0"
    );
    assert_eq!(patch(&served, "spawns/1-1-0-0", json!({ "at": [1, 0] })).1["id"], "1-1-1-0");
    assert_eq!(
        served.get("spawns"),
        json!([{ "id": "1-1-1-0", "map": 1, "npc": 1, "at": [1, 0] }])
    );
    add(&served, "spawn-changes", json!({ "map": 1, "npc": "Rat", "remove": true }));
    assert_eq!(served.get("npcs")[0]["spawned"], 1);
}

#[test]
fn an_edit_of_a_deleted_shop_is_not_merged_into_another_of_its_name() {
    let host = Host::with_a_rat();
    let shops =
        "npc = [{ id = 2, name = 'Ann', type = 'shop' }, { id = 3, name = 'Bo', type = 'shop' }]
        shop = [{ name = 'Stall', npcs = [2] }, { name = 'Stall', npcs = [3] }]";
    host.write("data/shops.toml", shops);
    let served = host.serve(&ADMIN);
    let base = served.get("shops/Stall")["fields"].clone();
    let merge =
        || served.api("POST", "shops/Stall/merge", json!({ "base": base, "fields": base })).0;
    assert_eq!([merge(), delete(&served, "shops/Stall").0, merge()], [200, 200, 409]);
}

#[test]
fn an_edit_of_a_deleted_spawn_or_keeperless_shop_is_not_merged_into_its_twin() {
    let host = Host::with_a_rat();
    let served = host.serve(&ADMIN);
    let spawn = json!({ "map": 1, "npc": "Rat", "at": [0, 0] });
    for (kind, fields) in [("spawns", spawn), ("shops", json!({ "name": "Stall", "npcs": [] }))] {
        let [first, _] = [(); 2].map(|()| add(&served, kind, fields.clone()));
        let namesakes = served.get(&first)["namesakes"].clone();
        let edit = json!({ "base": fields, "fields": fields, "namesakes": namesakes });
        let merge = || served.api("POST", &format!("{first}/merge"), edit.clone()).0;
        assert_eq!([merge(), delete(&served, &first).0, merge()], [200, 200, 409], "{kind}");
    }
}

#[test]
fn a_preview_for_many_has_the_warnings_that_are_new() {
    let host = Host::with_a_rat();
    host.write("data/herd.toml", "npc = [{ id = 2, name = 'Cow', type = 'passive' }]");
    let edit = json!({ "ids": [1, 2], "changes": [{ "key": "hp", "how": "set", "value": 0 }] });
    let (_, tried) = host.serve(&ADMIN).api("POST", "many/npcs/preview", edit);
    let [warning] = &tried["problems"].as_array().unwrap()[..] else { panic!("{tried}") };
    let message = warning["message"].as_str().unwrap();
    assert!(message.starts_with("Rat (NPC 1)") && message.ends_with("first hit"), "{message}");
    assert_eq!((&tried["ok"], &warning["level"]), (&json!(true), &json!("warning")));
}

#[test]
fn an_entry_comes_with_its_warnings_and_a_new_one_can_be_tried() {
    let host = Host::with_a_rat();
    host.write("data/bow.toml", "item = [{ id = 3, name = 'Bow', range = 3 }]");
    let served = host.serve(&ADMIN);
    assert_eq!(served.get("items/3")["problems"][0]["field"], "range");
    assert_eq!(served.get("items/2")["problems"], json!([]));
    let fields = json!({ "name": "Spoils", "drops": [{ "item": "Gem", "chance": "5%" }] });
    let (_, tried) = served.api("POST", "new/drop-tables/preview", json!({ "fields": fields }));
    assert_eq!(
        (&tried["loot"][0]["drops"][0]["percent"], served.get("drop-tables")),
        (&json!("5%"), json!([]))
    );
}

#[test]
fn many_npcs_change_once_as_previewed_and_one_undo_takes_it_all_back() {
    let host = Host::with_a_rat();
    host.write(
        "data/herd.toml",
        "npc = [{ id = 2, name = 'Cow', hp = 50 }, { id = 3, name = 'Ox', hp = 70 }]\n",
    );
    let (served, before) = (host.serve(&ADMIN), files_in(&host.path("data")));
    let mut edit =
        json!({ "ids": [1, 2, 2], "changes": [{ "key": "hp", "how": "percent", "value": 100 }] });
    let (_, tried) = served.api("POST", "many/npcs/preview", edit.clone());
    assert_eq!(
        tried["rows"][1],
        json!({ "id": 2, "name": "Cow", "key": "hp", "from": 50, "to": 100 })
    );
    edit["version"] = tried["version"].clone();
    assert_eq!([(); 2].map(|()| served.api("POST", "many/npcs", edit.clone()).0), [200, 409]);
    assert_eq!([0, 1, 2].map(|row| served.get("npcs")[row]["hp"].clone()), [2, 100, 70]);
    served.api("POST", "history/1/undo", Value::Null);
    assert_eq!(files_in(&host.path("data")), before);

    edit["changes"][0] = json!({ "key": "hp", "how": "add", "value": -5 });
    let (_, tried) = served.api("POST", "many/npcs/preview", edit);
    assert!(tried["ok"] == false && tried["problems"].to_string().contains("Rat (NPC 1): hp must"));
}

async fn a_new_item_never_gets_an_id_that_a_player_still_holds(engine: Engine) -> bot::Result<()> {
    let host = Host::with_a_rat().on(engine);
    host.write("data/npcs.toml", &RAT.replace("Gold", "Gem"));
    let served = host.serve(&ADMIN);
    let mut ann = Gateway::tcp(served.address).join("ann").await?;
    kill_the_rat(&mut ann).await;
    ann.pick_up("Gem").await?;
    patch(&served, "npcs/1", json!({ "drops": null }));
    assert_eq!(delete(&served, "items/2").0, 200);
    drop(served);

    let served = host.serve(&ADMIN);
    assert_eq!(add(&served, "items", json!({ "name": "Orb" })), "items/3");
    assert_eq!(delete(&served, "items/3").0, 200);
    assert_eq!(add(&served, "items", json!({ "name": "Orb" })), "items/4");
    assert_eq!(add(&served, "spells", json!({ "name": "Zap" })), "spells/1");
    assert_eq!(add(&served, "npcs", json!({ "name": "Bat" })), "npcs/2");
    Ok(())
}

on_each_engine!(a_new_item_never_gets_an_id_that_a_player_still_holds);
