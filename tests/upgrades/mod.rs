//! What each earlier release stored must open whole. `tests/releases/README.md` lists the files.

use std::collections::BTreeMap;
use std::fs;
use std::path::Path;
use std::process::Command;

use serde_json::Value;
use tilekeep::bot::{Gateway, Result};

use crate::common::engine::{Engine, Scratch, on_each_engine, rows};
use crate::common::{ADMIN, Host, PASSWORD, Served, files_in, text};

const FIXTURES: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/releases/05c216b");

/// Copies the release's world folder.
fn world() -> Host {
    let host = Host::new();
    for (name, bytes) in files_in(&Path::new(FIXTURES).join("world")) {
        let path = host.path("").join(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, bytes).unwrap();
    }
    host
}

/// The release's world, with a copy of its database.
struct Upgrade {
    host: Host,
    database: Scratch,
    engine: Engine,
}

impl Upgrade {
    fn new(engine: Engine) -> Self {
        let database = Scratch::new(engine);
        match database.url.strip_prefix("sqlite://") {
            Some(path) => {
                fs::write(path, fs::read(format!("{FIXTURES}/sqlite.db")).unwrap()).unwrap()
            }
            None => {
                let mut psql = Command::new("psql");
                psql.args(["--no-psqlrc", "--set", "ON_ERROR_STOP=1", "--file"]);
                let output =
                    psql.arg(format!("{FIXTURES}/postgres.sql")).arg(&database.url).output();
                let output = output.unwrap();
                assert!(output.status.success(), "{}", text(&output.stderr));
            }
        }
        Self { host: world(), database, engine }
    }

    fn serve(&self) -> Served {
        let url = format!("database.url={}", self.database.url);
        self.host.serve(&[&ADMIN[..], &["--set", &url]].concat())
    }

    /// Returns, for each table, a query of all the columns that it has now.
    async fn queries(&self) -> BTreeMap<String, String> {
        let listing = match self.engine {
            Engine::Sqlite => {
                "SELECT t.name, c.name FROM sqlite_schema t, pragma_table_info(t.name) c
                 WHERE t.type = 'table'"
            }
            Engine::Postgres => {
                "SELECT table_name::text, column_name::text FROM information_schema.columns
                 WHERE table_schema = 'public'"
            }
        };
        let mut columns = BTreeMap::<_, Vec<_>>::new();
        for row in rows(&self.database.url, listing).await {
            let (table, column) = row.split_once('|').unwrap();
            columns.entry(table.to_owned()).or_default().push(format!("\"{column}\""));
        }
        columns.remove("_sqlx_migrations");
        let queries = columns.into_iter().map(|(table, columns)| {
            let query = format!("SELECT {} FROM {table}", columns.join(", "));
            (table, query)
        });
        queries.collect()
    }
}

async fn every_stored_row_and_value_is_there_after_a_start(engine: Engine) {
    let upgrade = Upgrade::new(engine);
    let (url, mut queries) = (&upgrade.database.url, upgrade.queries().await);
    assert_eq!(queries.len(), 24);
    // A start may raise a counter, but never lower it.
    queries.remove("counters");
    let counters = rows(url, "SELECT name, value FROM counters").await;
    let mut stored = Vec::new();
    for query in queries.values() {
        let found = rows(url, query).await;
        assert!(!found.is_empty(), "the fixture has no row for {query}");
        stored.push((query, found));
    }

    let served = upgrade.serve();
    // The store answers in order, so all that the start has saved is committed by now.
    assert_eq!(served.try_login("deebot", PASSWORD).await, "banned for good");
    drop(served);

    for (query, before) in stored {
        let after = rows(url, query).await;
        let lost = Vec::from_iter(before.iter().filter(|row| !after.contains(row)));
        assert!(lost.is_empty(), "{query} has lost {lost:?}, and gives {after:?}");
    }
    for (name, value) in counters.iter().map(|row| row.split_once('|').unwrap()) {
        let query = format!("SELECT name FROM counters WHERE name = '{name}' AND value >= {value}");
        assert_eq!(rows(url, &query).await, [name]);
    }
}

async fn players_log_in_and_have_what_they_had(engine: Engine) -> Result<()> {
    let upgrade = Upgrade::new(engine);
    let served = upgrade.serve();
    assert_eq!(served.try_login("bobot", "not-the-password").await, "WrongUserPassword");
    let game = Gateway::tcp(served.address);
    let mut bo = game.join("bo").await?;
    let view = bo.view();
    assert_eq!(["Gold", "Fang", "Potion", "Band"].map(|item| view.holds(item)), [1982, 1, 1, 1]);
    assert!(view.wears("Sword") && view.wears("Suit"));
    assert_eq!((view.level(), view.experience(), view.stats().str), (1, 150, 1));
    assert_eq!((view.knows("Spark"), view.guild()), (Some(1), Some("OWL")));
    assert_eq!(Vec::from_iter(view.ground().map(|it| (&*it.name, it.amount))), [("Gold", 21)]);

    let details = bo.read_book("bo").await?.details;
    assert_eq!([details.title, details.home, details.partner], ["Café owner", "Saltport", "ann"]);
    let quests = bo.quests().await?;
    assert_eq!(Vec::from_iter(quests.iter().map(|it| (&*it.name, it.progress))), [("Rats", 1)]);
    assert_eq!(bo.finished_quests().await?, ["News"]);
    assert_eq!(bo.balance("Banker").await?, 1234);
    assert_eq!(bo.look_up_guild("Master", "owl").await?.wealth, "50");
    assert_eq!(bo.read_post(1, "Café").await?, r#"It's open; "come in" \o/"#);
    assert_eq!(bo.open_chest().await?.get("Fang"), Some(&1));
    assert_eq!(bo.open_locker().await?, [("Potion".into(), 2)].into());

    let mut ann = game.join("ann").await?;
    assert_eq!((ann.view().map(), ann.view().tile(), ann.view().holds("Gold")), (2, (1, 1), 4400));
    assert!(ann.command("bans").await?.concat().contains("gold selling"));
    assert!(game.join("cy").await?.view().is_sitting());

    assert!(upgrade.host.read("data/npcs.toml").contains("hp = 45"));
    assert_eq!(served.api("POST", "history/1/undo", Value::Null).0, 200);
    assert!(upgrade.host.read("data/npcs.toml").contains("hp = 40"));
    Ok(())
}

async fn the_ledger_opens_with_what_was_held(engine: Engine) -> Result<()> {
    let upgrade = Upgrade::new(engine);
    let url = format!("database.url={}", upgrade.database.url);
    let ledger = |verb| upgrade.host.json(&["ledger", verb, "--set", &url]);
    let before = ledger("audit");
    assert!(before["holdings"].as_i64().unwrap() > 10 && before["moves"] == 0, "{before}");
    let served = upgrade.serve();
    assert_eq!(ledger("audit"), before);
    Gateway::tcp(served.address).join("bo").await?.pick_up("Gold").await?;
    assert_eq!(ledger("audit")["moves"], 1);
    let pickup = &ledger("show")[0];
    assert!(pickup["from"]["text"].as_str().unwrap().contains("dropped by"), "{pickup}");
    Ok(())
}

on_each_engine!(
    the_ledger_opens_with_what_was_held,
    every_stored_row_and_value_is_there_after_a_start,
    players_log_in_and_have_what_they_had
);

#[test]
fn the_world_starts_with_its_faulty_quest_off_and_no_file_changed() {
    let host = world();
    let before = files_in(&host.path("data"));
    let served = host.serve(&[]);
    assert!(served.line.contains("5 maps, 16 NPCs of 14 kinds, 12 items, 3 drop rows"));
    served.wait_for_log("00002.eqf:3");
    assert_eq!(files_in(&host.path("data")), before);
    assert_eq!(host.json(&["drops", "odds", "Hound"])[0]["chance"], 0.05);
}

#[test]
fn clients_keep_the_pubs_and_the_map_that_were_imported() {
    let host = world();
    host.ok(&["export", "--to", "out"]);
    for (stored, exported) in [
        ("data/imported/dat001.eif", "out/pub/dat001.eif"),
        ("data/imported/dsl001.esf", "out/pub/dsl001.esf"),
        ("data/imported/dat001.ecf", "out/pub/dat001.ecf"),
        ("data/maps/00002.emf", "out/maps/00002.emf"),
    ] {
        assert_eq!(fs::read(host.path(exported)).unwrap(), fs::read(host.path(stored)).unwrap());
    }
}

/// The recording's hashes hold only under the release's rules, so only a hash may fail.
#[test]
fn the_recording_opens_whole() {
    let file = format!("{FIXTURES}/recordings/town.replay");
    let output = Host::new().run(&["replay", &file, "--story"]);
    let (story, notes) = (text(&output.stdout), text(&output.stderr));
    assert!(output.status.success() || notes.contains("hash mismatch"), "{notes}");
    assert!(story.contains("Bo kills Rat") && story.contains("Bo leaves"), "{story}");
    assert!(!notes.contains("cut off") && !notes.contains("; and "), "{notes}");
}
