//! Quests' scripts.

use std::fs;

use super::*;

const SCRIPT: &str = r#"main { questname "Café" }
state Begin {
    action AddNpcText(1, "Hello.")
    rule TalkedToNpc(1) goto PayDay
}
state PayDay {
    action GiveItem(2)
    action End()
}
"#;

const FILE: &str = "data/quests/1.eqf";
const GIVER: &str = "npc = [{ id = 2, name = 'Cook', type = 'quest', behavior = 1 }]\n";

/// Returns a script as an old editor on Windows saves it.
fn old_bytes(script: &str) -> Vec<u8> {
    script.replace('\n', "\r\n").chars().map(|c| c as u8).collect()
}

fn host() -> Host {
    let host = Host::with_a_rat();
    fs::create_dir(host.path("data/quests")).unwrap();
    fs::write(host.path(FILE), old_bytes(SCRIPT)).unwrap();
    host.write("data/giver.toml", GIVER);
    host
}

fn save(served: &Served, route: &str, script: &str) -> (u16, Value) {
    served.api("PATCH", route, json!({ "version": served.get(route)["version"], "script": script }))
}

fn problems(served: &Served, route: &str, script: &str) -> Vec<String> {
    let (_, reading) = served.api("POST", &format!("{route}/preview"), json!({ "script": script }));
    let words = |it: &Value| {
        format!("{} {} {}", it["level"], it["line"], it["message"]).replace(['"', '\\'], "")
    };
    reading["problems"].as_array().unwrap().iter().map(words).collect()
}

#[test]
fn a_script_has_its_states_and_each_problem_has_its_line() {
    let host = host();
    let served = host.serve(&ADMIN);
    assert_eq!(
        served.get("quests"),
        json!([{ "id": 1, "name": "Café", "off": false, "states": 2 }])
    );
    let quest = served.get("quests/1");
    let states = &quest["reading"]["states"];
    assert_eq!((&quest["script"], &quest["reading"]["problems"]), (&json!(SCRIPT), &json!([])));
    assert_eq!(
        states[0]["moves"],
        json!([{ "when": "TalkedToNpc(1)", "kind": "goto", "to": 1, "line": 4 }])
    );
    assert_eq!(
        (&states[1]["name"], &states[1]["moves"][0]["kind"]),
        (&json!("PayDay"), &json!("end"))
    );

    for (old, new, expected) in [
        ("goto PayDay", "goto PayDy", "error 4 there is no state paydy; did you mean payday?"),
        ("GiveItem(2)", "GiveItem(9)", "warning 7 there is no item 9"),
        ("PayDay", "PayDays", "error 6 quest 1 would lose the state payday"),
    ] {
        let script = SCRIPT.replace(old, new);
        let found = problems(&served, "quests/1", &script);
        assert!(found.len() == 1 && found[0].starts_with(expected), "{found:?}");
        if expected.starts_with("error") {
            assert_eq!(save(&served, "quests/1", &script).0, 422);
        }
    }
    assert_eq!(fs::read(host.path(FILE)).unwrap(), old_bytes(SCRIPT));
}

#[test]
fn two_edits_are_merged_and_saved_in_the_files_encoding_and_the_first_is_undone() {
    let host = host();
    let served = host.serve(&ADMIN);
    let (version, file) =
        (served.get("quests/1")["version"].clone(), || fs::read(host.path(FILE)).unwrap());
    let [first, second] = [SCRIPT.replace("Hello", "Olé"), SCRIPT.replace("Item(2)", "Item(1)")];
    assert_eq!((save(&served, "quests/1", &first).0, file()), (200, old_bytes(&first)));
    assert_eq!(
        served.api("PATCH", "quests/1", json!({ "version": version, "script": second })).0,
        409
    );

    let merge = |script: &str| {
        served.api("POST", "quests/1/merge", json!({ "base": SCRIPT, "script": script })).1
    };
    let clash = merge(&SCRIPT.replace("Hello", "Hi"));
    let marked = clash["script"].as_str().unwrap();
    assert!(
        clash["clashes"] == true && marked.contains("Olé") && marked.contains("Hi."),
        "{clash}"
    );
    assert!(problems(&served, "quests/1", marked)[0].starts_with("error 3 both of you changed"));
    assert_eq!(save(&served, "quests/1", marked).0, 400);

    let both = first.replace("Item(2)", "Item(1)");
    assert_eq!(merge(&second)["script"], both);
    assert_eq!((save(&served, "quests/1", &both).0, file()), (200, old_bytes(&both)));
    assert_eq!(
        (served.api("POST", "history/1/undo", json!({})).0, file()),
        (200, old_bytes(&second))
    );
    let again = second.replace("Item(1)", "Item(1, 5)");
    assert_eq!(save(&served, "quests/1", &again).0, 200);
    assert_eq!(
        (served.api("POST", "history/2/undo", json!({})).0, file()),
        (409, old_bytes(&again))
    );
}

#[test]
fn a_quest_is_added_once_and_an_undo_removes_it() {
    let host = host();
    let served = host.serve(&ADMIN);
    let add = |id: i32, script: &str| {
        served.api("POST", "quests", json!({ "id": id, "script": script })).0
    };
    assert_eq!(
        [add(1, SCRIPT), add(-1, SCRIPT), add(7, "state"), add(7, SCRIPT)],
        [409, 400, 422, 200]
    );
    assert_eq!(host.read("data/quests/00007.eqf"), SCRIPT);
    assert_eq!(served.api("POST", "history/1/undo", json!({})).0, 200);
    assert!(!host.path("data/quests/00007.eqf").exists());
    assert_eq!(served.api("GET", "quests/7", Value::Null).0, 404);
}

#[test]
fn a_script_in_a_toml_file_is_edited_there_with_lines_counted_from_its_own_start() {
    let host = Host::with_a_rat();
    let entry = |script: &str| {
        format!("{GIVER}# The first.\n[[quest]]\nid = 1\nscript = '''\n{script}''' # Its end.\n")
    };
    host.write("data/giver.toml", &entry(SCRIPT));
    let served = host.serve(&ADMIN);
    let script = SCRIPT.replace("Item(2)", "Item(9)");
    assert!(problems(&served, "quests/1", &script)[0].starts_with("warning 7 there is no item 9"));
    assert_eq!(save(&served, "quests/1", &script).0, 200);
    assert_eq!(host.read("data/giver.toml").replace(r#"""""#, "'''"), entry(&script));
    assert_eq!(served.get("quests/1")["reading"]["problems"][0]["line"], 7);
}
