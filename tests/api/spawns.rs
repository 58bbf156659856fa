//! Moving, changing and removing a map's spawns, wherever each is written.

use std::fs;

use super::*;

const ROWS: &str = r#"spawns = [
  { npc = "Nobody", at = [0, 0] },
  { npc = "Rat", at = [1, 1] }, # The first.
  { npc = "Rat", at = [3, 1], amount = 2 }, # The second.
  { npc = "Rat", at = [3, 1], amount = 3 }, # The third.
]
"#;

fn yard(rows: &str) -> String {
    let grid = "grid = '''\n......\n......\n..#...\n'''";
    format!(
        "[[map]]\nid = 2\nname = 'Yard'\n{grid}\nwarps = [{{ at = [5, 0], to = [1, 0, 0] }}]\n{rows}"
    )
}

fn host() -> Host {
    let host = Host::with_a_rat();
    host.write("data/yard.toml", &yard(ROWS));
    host
}

fn route(served: &Served, position: usize) -> String {
    format!("maps/2/spawns/{}", served.get("maps/2")["spawns"][position]["key"].as_str().unwrap())
}

fn edit(served: &Served, position: usize, fields: Value) -> (u16, Value) {
    served.api("PATCH", &route(served, position), json!({ "fields": fields }))
}

fn remove(served: &Served, position: usize) -> u16 {
    served.api("DELETE", &route(served, position), json!({})).0
}

/// Returns the tile and the amount of each spawn.
fn listed(served: &Served) -> Value {
    let spawns = served.get("maps/2")["spawns"].take();
    spawns.as_array().unwrap().iter().map(|it| json!([it["at"], it["fields"]["amount"]])).collect()
}

#[test]
fn a_grids_own_spawn_is_changed_in_its_row_and_an_old_key_changes_nothing() {
    let host = host();
    let served = host.serve(&ADMIN);
    let warp = json!([{ "at": [5, 0], "to_map": 1, "to": [0, 0], "level": 0, "door": 0 }]);
    assert_eq!(served.get("maps/2")["warps"], warp);
    let [first, third] = [0, 2].map(|position| route(&served, position));
    assert_eq!((edit(&served, 0, json!({ "at": [0, 2] })).0, remove(&served, 1)), (200, 200));
    assert_eq!(served.api("DELETE", &first, json!({})).0, 404);
    assert_eq!(served.api("PATCH", &third, json!({ "fields": { "amount": 4 } })).0, 200);
    let rows = ROWS.replace("[1, 1]", "[0, 2]").replace("= 3", "= 4");
    let rows = String::from_iter(rows.split_inclusive('\n').filter(|it| !it.contains("second")));
    assert_eq!(host.read("data/yard.toml"), yard(&rows));

    for (fields, field) in
        [(json!({ "amount": 0 }), "amount"), (json!({ "patrol": [[0, 2], [4, 2]] }), "patrol.0")]
    {
        let (status, refusal) = edit(&served, 0, fields);
        assert_eq!((status, &refusal["problems"][0]["field"]), (422, &json!(field)), "{refusal}");
    }
    for fields in [json!({ "at": [6, 0] }), json!({ "at": null }), json!({ "npc": 2 })] {
        assert_eq!(edit(&served, 0, fields).0, 400);
    }
    assert_eq!(host.read("data/yard.toml"), yard(&rows));
}

#[test]
fn a_map_files_spawns_get_changes_and_the_file_is_never_rewritten() {
    let host = host();
    host.ok(&["export", "--to", "out"]);
    let exported = crate::common::files_in(&host.path("out"));
    let (_, file) = exported.iter().find(|(name, _)| name.ends_with("00002.emf")).unwrap();
    fs::remove_file(host.path("data/yard.toml")).unwrap();
    fs::create_dir(host.path("data/maps")).unwrap();
    fs::write(host.path("data/maps/00002.emf"), file).unwrap();
    let served = host.serve(&ADMIN);

    assert_eq!(edit(&served, 0, json!({ "at": [4, 2] })).0, 200);
    assert_eq!(edit(&served, 0, json!({ "at": [1, 1] })).0, 200);
    assert_eq!(host.read("data/spawns.toml").trim(), "");
    assert_eq!(edit(&served, 2, json!({ "at": [4, 1], "patrol": [[0, 0], [3, 0]] })).0, 200);
    assert_eq!(edit(&served, 1, json!({ "amount": 7 })).0, 200);
    assert_eq!(listed(&served), json!([[[1, 1], 1], [[3, 1], 7], [[4, 1], 3]]));
    assert_eq!(served.get("maps/2")["spawns"][2]["fields"]["patrol"], json!([[0, 0], [3, 0]]));
    assert_eq!((remove(&served, 1), remove(&served, 0)), (200, 200));
    assert_eq!(edit(&served, 0, json!({ "patrol": null })).0, 200);
    assert_eq!(listed(&served), json!([[[4, 1], 3]]));
    let changes = host.read("data/spawns.toml");
    assert!(
        changes.matches("[[spawn_change]]").count() == 3 && !changes.contains("patrol"),
        "{changes}"
    );
    assert_eq!(served.api("POST", "history/5/undo", json!({})).0, 200);
    assert_eq!(listed(&served), json!([[[3, 1], 7], [[4, 1], 3]]));
    assert_eq!(&fs::read(host.path("data/maps/00002.emf")).unwrap(), file);
}

#[test]
fn of_two_equal_entries_one_is_removed_once_and_a_change_takes_away_a_rows_patrol() {
    let host = host();
    let row = "spawns = [{ npc = 'Rat', at = [1, 1], patrol = [[0, 0], [3, 0]] }]\n";
    let change = "[[spawn_change]]\nmap = 2\nnpc = 1\namount = 5\n";
    host.write("data/yard.toml", &(yard(row) + change));
    let entry = "[[spawn]]\nmap = 'Yard'\nnpc = 1\nat = [4, 2]\n";
    host.write("data/a.toml", entry);
    host.write("data/b.toml", entry);
    let served = host.serve(&ADMIN);
    let second = route(&served, 2);
    assert_eq!([(); 2].map(|()| served.api("DELETE", &second, json!({})).0), [200, 404]);
    assert_eq!(edit(&served, 1, json!({ "at": [5, 2] })).0, 200);
    assert_eq!(
        (host.read("data/a.toml"), host.read("data/b.toml").trim()),
        (entry.replace('4', "5"), "")
    );

    assert_eq!(edit(&served, 0, json!({ "patrol": null })).0, 200);
    assert_eq!(host.read("data/yard.toml"), yard(row) + change + "patrol = []\n");
    assert!(served.get("maps/2")["spawns"][0]["fields"]["patrol"].is_null());
}
