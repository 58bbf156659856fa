//! Other people's worlds, imported and held against figures that were counted independently.
//!
//! Every test that needs `../shared` is in this module, so that `.ci/run` can skip them together.

mod quests;
mod report;

use std::fs;
use std::path::Path;
use std::time::Instant;

use serde_json::{Value, json};
use tilekeep::World;
use tilekeep::bot;
use tilekeep::eolib::protocol::net::client::StatId;
use tilekeep::eolib::protocol::net::server::WarpRequestServerPacket;
use tilekeep::harness::Harness;

use crate::common::{Host, files_in};
use crate::server::crash::crash_and_audit;

/// The folder of real worlds, which is not part of this repository.
const SHARED: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../shared");

const PUBS: [&str; 4] = ["dat001.eif", "dtn001.enf", "dsl001.esf", "dat001.ecf"];
const SERVER_PUBS: [&str; 5] =
    ["din001.eid", "dtd001.edf", "dts001.esf", "dsm001.emf", "ttd001.etf"];
const SERVICE_COUNTS: [&str; 5] =
    ["shops", "trade_rows", "craft_rows", "skill_masters", "skill_rows"];

fn expected(world: &str) -> Value {
    serde_json::from_slice(&fs::read(format!("{SHARED}/worlds/{world}/expected.json")).unwrap())
        .unwrap()
}

/// Imports into the host's own folder, and checks the counts under `keys`.
fn import(source: &str, counts: &Value, keys: &[&str]) -> (Host, Vec<String>) {
    let host = Host::new();
    let imported = host.json(&["import", source, "--into", "."]);
    for key in keys.iter().chain(SERVICE_COUNTS.iter().filter(|_| !counts.is_null())) {
        assert!(
            counts[key].is_u64() && imported["counts"][key] == counts[key],
            "{key} of {source}: {}",
            imported["counts"][key]
        );
    }
    (host, serde_json::from_value(imported["warnings"].clone()).unwrap())
}

fn assert_exports_its_source(host: &Host, pubs: &Path, maps: Option<&Path>) {
    host.ok(&["export", "--to", "out"]);
    let mut originals = maps.map(files_in).unwrap_or_default();
    originals.remove(Path::new("00000.emf"));
    let maps = originals.into_iter().map(|(name, bytes)| (Path::new("maps").join(name), bytes));
    let pubs = PUBS.map(|name| (Path::new("pub").join(name), fs::read(pubs.join(name)).unwrap()));
    let mut exported = files_in(&host.path("out"));
    for name in SERVER_PUBS {
        exported.remove(&Path::new("pub").join(name)).unwrap();
    }
    assert!(exported == maps.chain(pubs).collect(), "the export differs from the source");
}

/// Returns the entry under `list` whose name is the sample's, with every name in it turned into an
/// id.
fn imported_table(host: &Host, list: &str, sample: &Value) -> Value {
    let entries = |file: &str, list: &str| {
        let file: Value = toml::from_str(&host.read(&format!("data/{file}.toml"))).unwrap();
        file[list].as_array().unwrap().clone()
    };
    let named = |entries: Vec<Value>, name: &Value| {
        entries.into_iter().find(|it| it["name"] == *name).unwrap()
    };
    let id = |key: &str, name: &Value| match key {
        "item" => Some(named(entries("items", "item"), name)["id"].clone()),
        "npcs" => Some(named(entries("npcs", "npc"), name)["id"].clone()),
        "spell" | "needs" => Some(named(entries("spells", "spell"), name)["id"].clone()),
        "class" => Some(named(entries("classes", "class"), name)["id"].clone()),
        _ => None,
    };
    let mut table = named(entries(&format!("{list}s"), list), &sample["name"]);
    let mut values = vec![("", &mut table)];
    while let Some((key, value)) = values.pop() {
        match value {
            Value::Object(fields) => values.extend(fields.iter_mut().map(|(key, it)| (&**key, it))),
            Value::Array(rows) => values.extend(rows.iter_mut().map(|row| (key, row))),
            Value::String(_) => *value = id(key, value).unwrap_or(value.clone()),
            _ => {}
        }
    }
    table
}

/// Flattens a list of a table into rows of the number at each JSON pointer, or else its default.
fn flat(rows: &Value, pointers: &str) -> Value {
    let number = |row: &Value, pointer: &str| {
        let is_one =
            pointer.strip_suffix("/amount").is_some_and(|part| row.pointer(part).is_some());
        row.pointer(pointer).cloned().unwrap_or(i32::from(is_one).into())
    };
    let rows = rows.as_array().into_iter().flatten();
    rows.map(|row| Value::from_iter(pointers.split(' ').map(|it| number(row, it)))).collect()
}

fn assert_has_the_sampled_tables(host: &Host, spot: &Value) {
    let shop = imported_table(host, "shop", &spot["shop"]);
    let parts = String::from_iter((0..4).map(|n| format!(" /from/{n}/item /from/{n}/amount")));
    assert_eq!(shop["npcs"], spot["shop"]["opened_by_npcs"]);
    assert_eq!(flat(&shop["crafts"], &format!("/item{parts}")), spot["shop"]["craft"]);
    if let Some(sample) = spot.get("skill_master") {
        let trainer = imported_table(host, "trainer", sample);
        let fields = "/spell /price /level /class /needs/0 /needs/1 /needs/2 /needs/3 /str /int /wis /agi /con /cha";
        assert_eq!(trainer["npcs"], sample["opened_by_npcs"]);
        assert_eq!(flat(&trainer["skills"], fields), sample["learn"]);
    }
}

/// Checks every table of `drops.ini` by mode 3, worked out here without the importer's code.
fn assert_keeps_all_true_odds(host: &Host, ini: &Path) {
    let ini = fs::read_to_string(ini).unwrap();
    let tables =
        ini.lines().filter(|line| !line.starts_with('#')).filter_map(|line| line.split_once('='));
    for (npc, numbers) in tables.filter(|(_, numbers)| !numbers.trim().is_empty()) {
        let numbers: Vec<f64> =
            numbers.split(',').map(|number| number.trim().parse().unwrap()).collect();
        let total = numbers.chunks(4).map(|row| row[3]).sum::<f64>().max(100.0);
        let mut rows: Vec<&[f64]> = numbers.chunks(4).filter(|row| row[3] > 0.0).collect();
        rows.sort_by(|a, b| a[3].total_cmp(&b[3]));
        let odds = host.json(&["drops", "odds", npc.trim()]);
        assert_eq!(odds.as_array().unwrap().len(), rows.len(), "NPC {npc}");
        for (ours, row) in odds.as_array().unwrap().iter().zip(rows) {
            let [item, min, max, chance] =
                ["item", "min", "max", "chance"].map(|key| ours[key].as_f64().unwrap());
            assert!(
                [item, min, max] == row[..3] && (chance - row[3] / total).abs() < 1.0 / 64_000.0,
                "NPC {npc}: {ours} for {row:?}"
            );
        }
    }
}

fn check_eoserv_world(name: &str) {
    let (expected, data) =
        (expected(name), Path::new(SHARED).join("worlds").join(name).join("data"));
    #[rustfmt::skip]
    let keys = [
        "emf_files", "maps", "highest_map_id", "items", "npcs", "spells", "classes", "spawn_rows",
        "npcs_spawned", "warps", "doors", "chest_item_rows", "signs", "npcs_with_drops", "drop_rows",
        "homes", "arenas", "quests", "quest_states",
    ];
    let (host, warnings) =
        import(data.parent().unwrap().to_str().unwrap(), &expected["counts"], &keys);
    for (oddity, words) in [
        ("spawns_with_type_over_7", "it acts as speed 7"),
        ("spawns_out_of_bounds", "is off the map"),
        ("spawns_of_unknown_npc", "names an unknown NPC"),
        ("warps_to_missing_map", "which is missing"),
        ("warps_landing_out_of_bounds", "off the edge"),
        ("chest_rows_off_a_chest", "where there is no chest"),
        ("drop_rows_at_0_percent", "with a chance of 0"),
        ("drop_rows_with_unknown_item", "that is not in the pub"),
    ] {
        assert_eq!(
            json!(warnings.iter().filter(|warning| warning.contains(words)).count()),
            expected["oddities"][oddity],
            "{oddity}"
        );
    }
    for npc in expected["spot"]["npcs"].as_array().unwrap() {
        let odds = host.json(&["drops", "odds", &npc["id"].to_string()]);
        for row in npc["drops"].as_array().unwrap() {
            let ours =
                odds.as_array().unwrap().iter().find(|ours| ours["item"] == row["item"]).unwrap();
            assert_eq!(ours["rate"], row["rate_64000"], "{row}");
            assert!(
                (ours["chance"].as_f64().unwrap() - row["true_odds"].as_f64().unwrap()).abs()
                    < 1.0 / 64_000.0,
                "{row}"
            );
        }
    }
    let loaded = host.json(&["check"]);
    for key in ["homes", "arenas"] {
        assert_eq!(loaded["counts"][key], expected["counts"][key], "{key} that load");
    }
    assert_has_the_sampled_tables(&host, &expected["spot"]);
    assert_keeps_all_true_odds(&host, &data.join("drops.ini"));
    assert_exports_its_source(&host, &data.join("pub"), Some(&data.join("maps")));
}

#[test]
#[ignore = "needs ../shared"]
fn rosco_imports_whole() {
    check_eoserv_world("rosco");
}

#[test]
#[ignore = "needs ../shared"]
fn lost_realm_imports_whole() {
    check_eoserv_world("lost-realm");
}

#[test]
#[ignore = "needs ../shared"]
fn both_dialects_of_server_pubs_import_as_tables_without_maps() {
    for (dialect, extra_key) in [("classic", "talk_messages"), ("epf", "items")] {
        let (expected, source) =
            (&expected("server-pubs")[dialect], format!("{SHARED}/worlds/server-pubs/{dialect}"));
        let keys = [
            "items",
            "npcs",
            "spells",
            "classes",
            "npcs_with_drops",
            "drop_rows",
            "talking_npcs",
            extra_key,
        ];
        let (host, warnings) = import(&source, expected, &keys);
        assert!(warnings.iter().any(|warning| warning.contains("has no maps")));
        assert_eq!(host.json(&["check"])["counts"]["homes"], expected["inns"]);
        assert!(host.read("data/town.toml").contains("from_level = 0"), "a default home");
        let (first, odds) = (&expected["first_drop"], host.json(&["drops", "odds", "1"]));
        assert_eq!(
            (&odds[0]["item"], &odds[0]["rate"]),
            (&first["rows"][0][0], &first["rate_64000"][0])
        );
        let shop = imported_table(&host, "shop", &expected["first_shop"]);
        assert_eq!(
            flat(&shop["trades"], "/item /buy /sell /max_amount"),
            expected["first_shop"]["trade"]
        );
        let is_by_npc = warnings.iter().any(|warning| warning.contains("read as NPC ids"));
        assert_eq!(is_by_npc, expected["keyed_by"] == "NPC id");
        assert_exports_its_source(&host, source.as_ref(), None);
        assert!(host.fails(&["serve"]).contains("this world has no maps"));
    }
}

#[test]
#[ignore = "needs ../shared"]
fn a_map_whose_revision_id_two_shorts_cannot_hold_can_be_logged_in_on_and_warped_to()
-> bot::Result<()> {
    let host = Host::new();
    host.ok(&["import", &format!("{SHARED}/worlds/rosco/data"), "--into", "."]);
    Harness::new(&World::load(host.path("config.toml"), &["world.start=[88, 5, 11]"]).unwrap()).run(
        async |game| {
            let mut ann = game.join("ann").await?;
            ann.walk_to(5, 12).await?;
            ann.walk_to(6, 0).await?;
            ann.expect_packet::<WarpRequestServerPacket>().await?;
            let request: WarpRequestServerPacket = ann.expect_packet().await?;
            // The raw bytes are A1 45 D7 FF, and the last is mended to FD.
            assert!(format!("{request:?}").contains("map_rid: [17364, 63970]"), "{request:?}");
            assert_eq!(ann.view().map(), 88);
            Ok(())
        },
    )
}

fn rosco() -> Host {
    import(&format!("{SHARED}/worlds/rosco"), &Value::Null, &[]).0
}

/// Goes round the goats' spawns on rosco's map 186.
async fn hunt_goats(bot: &mut bot::Bot, gold: i32) -> bot::Result<()> {
    for (x, y) in [(35, 9), (9, 16), (24, 31)].into_iter().cycle().take(300) {
        // A goat may stand on the tile, or stray out of sight in a fight.
        let _ = bot.walk_to(x, y).await;
        while bot.view().npcs().any(|npc| npc.name == "Goat") && bot.attack("Goat").await.is_ok() {
            if bot.view().ground().any(|stack| stack.name == "Gold") {
                bot.pick_up("Gold").await?;
            }
            if bot.view().holds("Gold") >= gold {
                return Ok(());
            }
        }
    }
    panic!("the goats did not pay:\n{}", bot.describe())
}

async fn take_warps(bot: &mut bot::Bot, warps: &[((i32, i32), i32)]) -> bot::Result<()> {
    for &((x, y), map) in warps {
        bot.walk_to(x, y).await?;
        assert_eq!(bot.view().map(), map);
    }
    Ok(())
}

#[test]
#[ignore = "needs ../shared"]
fn on_rosco_a_player_earns_a_weapon_and_a_spell_trades_and_keeps_it_all() -> bot::Result<()> {
    // She heals quickly, so that it does not take luck to outlive the goats.
    let settings = [
        "world.seed=1",
        "world.start=[186, 36, 17]",
        "rules.drop_multiplier=3",
        "rules.recover_seconds=3",
    ];
    let host = rosco();
    let harness = Harness::new(&World::load(host.path("config.toml"), &settings).unwrap());
    harness.run(async |game| {
        let mut ann = game.join("ann").await?;
        hunt_goats(&mut ann, 210).await?;
        let earned = ann.view().holds("Gold");

        take_warps(&mut ann, &[((39, 17), 5), ((86, 49), 7), ((22, 16), 69)]).await?;
        // The smith is behind a counter.
        ann.walk_to(8, 17).await?;
        ann.buy("Shop Bob", "Dagger", 1).await?;
        ann.equip("Dagger").await?;

        take_warps(&mut ann, &[((14, 15), 7), ((0, 25), 5), ((11, 57), 156)]).await?;
        ann.train(StatId::Int).await?;
        ann.train(StatId::Wis).await?;
        ann.learn("Aeven Skill Master", "Heal Self").await?;
        ann.expect("full TP", |view| view.tp() == view.max_tp()).await?;
        ann.cast("Heal Self").await?;
        assert_eq!(ann.view().tp(), ann.view().max_tp() - 1);

        take_warps(&mut ann, &[((6, 14), 5), ((0, 80), 186)]).await?;
        let mut bo = game.join("bo").await?;
        ann.ask_to_join("bo").await?;
        bo.accept_party().await?;
        ann.ask_to_trade("bo").await?;
        bo.accept_trade().await?;
        ann.offer("Gold", 10).await?;
        ann.agree(true).await?;
        bo.agree(true).await?;
        ann.expect("the trade to end", |view| !view.is_trading()).await?;
        let before = ann.view();
        assert_eq!(before.party().len(), 2);

        harness.crash();
        let (after, bo) = (game.join("ann").await?.view(), game.join("bo").await?.view());
        assert!(after.wears("Dagger") && after.knows("Heal Self").is_some());
        assert_eq!((after.holds("Gold"), bo.holds("Gold")), (earned - 210, 10));
        assert_eq!((after.experience(), after.stats()), (before.experience(), before.stats()));
        Ok(())
    })
}

#[test]
#[ignore = "needs ../shared"]
fn on_rosco_200_000_kills_of_each_npc_agree_with_the_odds_shown() {
    let host = rosco();
    let (mut rows, mut worst) = (0, 0.0_f64);
    for id in 1..=host.json(&["check"])["counts"]["npcs"].as_i64().unwrap() {
        let (id, kills) = (id.to_string(), 200_000.0);
        let shown = host.json(&["drops", "odds", &id]);
        let Some(shown) = shown.as_array().filter(|shown| !shown.is_empty()) else { continue };
        let rolled = host.json(&["drops", "simulate", &id, "--kills", "200000", "--seed", "1"]);
        for (row, odds) in shown.iter().enumerate() {
            let [chance, count] =
                [&odds["chance"], &rolled["drops"][row]["count"]].map(|it| it.as_f64().unwrap());
            let (gap, spread) =
                ((count - kills * chance).abs(), (kills * chance * (1.0 - chance)).sqrt());
            assert!(gap <= 5.0 * spread, "NPC {id}: {count} drops for {odds}");
            (rows, worst) = (rows + 1, worst.max(gap / spread));
        }
    }
    assert_eq!(host.json(&["check"])["counts"]["drop_rows"], rows);
    println!("{rows} rows, the worst {worst:.2} standard deviations off");
}

#[test]
#[ignore = "needs ../shared"]
fn roscos_tables_go_to_csv_and_back_unchanged() {
    let host = rosco();
    for dialect in [&[][..], &["--semicolons"]] {
        host.ok(&[&["tables", "export", "--force", "--to", "sheets"], dialect].concat());
        let unchanged = json!({ "changes": [], "warnings": [], "errors": [], "written": false });
        assert_eq!(host.json(&["tables", "import", "sheets"]), unchanged);
    }
}

/// The log's line is written once every map has the new world.
#[test]
#[ignore = "a benchmark, which needs ../shared"]
fn bench_how_soon_a_saved_file_is_live_on_rosco() {
    let host = rosco();
    let (served, npcs) = (host.serve(&["--bots", "20"]), host.read("data/npcs.toml"));
    let mut times = Vec::from_iter((1..=20).map(|round| {
        let started = Instant::now();
        host.write(
            "data/npcs.toml",
            &npcs.replacen("\nid = 1\n", &format!("\nid = 1\nact_ms = {round}000\n"), 1),
        );
        served.wait_for_log(&format!("-> {round}000\n"));
        started.elapsed()
    }));
    times.sort();
    println!("median {:.0?}, longest {:.0?} of {} saves", times[10], times[19], times.len());
}

#[tokio::test]
#[ignore = "needs ../shared"]
async fn the_imported_rosco_world_keeps_everything_through_kill_9() {
    let host = Host::new();
    host.ok(&["import", &format!("{SHARED}/worlds/rosco"), "--into", "world"]);
    let url = format!("sqlite://{}", host.path("world/tilekeep.db").display());
    let told = crash_and_audit(&host, &["--config", "world"], &url, 6).await;
    assert!(
        told.iter().any(|view| !view.kills().is_empty() && view.map() != 192),
        "they start indoors, on map 192"
    );
}
