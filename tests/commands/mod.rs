//! The command line, as hosts and admins use it.

mod accounts;
mod balancing;
mod bots;
mod characters;
mod first_run;
mod guide;
mod hosting;
mod import;
mod ledger;
mod loot;
mod quests;
mod reload_and_shutdown;
mod report;
mod scenarios;
mod server_list;
mod spawns;
mod swarm;
mod watch;

use std::fs;
use std::net::TcpListener;
use std::path::PathBuf;
use std::process::Command;
use std::time::Duration;

use serde_json::{Value, json};
use tilekeep::bot::{self, Gateway};

use crate::common::{Host, files_in, text};

#[test]
fn init_writes_the_starter_world_once() {
    let host = Host::new();
    host.ok(&["init", "world"]);
    assert_eq!(
        files_in(&host.path("world/data")),
        files_in(concat!(env!("CARGO_MANIFEST_DIR"), "/data").as_ref())
    );
    let checked = host.json(&["check", "--config", "world/config.toml"]);
    assert_eq!(
        (&checked["counts"]["maps"], &checked["warnings"], &checked["errors"]),
        (&json!(7), &json!([]), &json!([]))
    );
    assert_eq!(checked, host.json(&["check"]), "with no config it is the built-in world");
    assert!(host.fails(&["init", "world"]).contains("world is not empty"));
}

#[test]
fn git_takes_a_new_worlds_files_and_none_of_its_secrets() {
    let host = Host::new();
    host.ok(&["export", "--to", "old"]);
    host.ok(&["init", "made"]);
    host.ok(&["import", "old", "--into", "imported"]);
    let secrets = [
        "tilekeep.db",
        "tilekeep.db-wal",
        "tilekeep.db-shm",
        "tilekeep.db-journal",
        "tilekeep.db-lock",
        "copy.db",
        "backups/monday",
        "admin-token",
        "recordings/content/1/config.toml",
        "fights/map1.replay",
    ];
    for world in ["made", "imported"].map(|name| host.path(name)) {
        let own = Vec::from_iter(files_in(&world).into_keys());
        for secret in secrets.map(|name| world.join(name)) {
            fs::create_dir_all(secret.parent().unwrap()).unwrap();
            fs::write(secret, "secret").unwrap();
        }
        let git = |arguments: &[&str]| {
            text(&Command::new("git").args(arguments).current_dir(&world).output().unwrap().stdout)
        };
        git(&["init"]);
        let listed = git(&["ls-files", "--others", "--exclude-per-directory=.gitignore"]);
        let mut listed = Vec::from_iter(listed.lines().map(PathBuf::from));
        listed.sort();
        assert_eq!(listed, own);
    }
}

#[test]
fn a_bad_file_is_refused_by_every_command_with_each_problem_by_line() {
    let host = Host::new();
    host.ok(&["init", "."]);
    fs::write(host.path("data/more.toml"), "[[npc]]\nid = 50\nname = 'Elf'\nhpp = 3\nlevel = -1\n")
        .unwrap();
    let errors = [
        r#"data/more.toml:4: unknown key "hpp"; did you mean "hp"?"#,
        "data/more.toml:5: level must be a whole number from 0 to 252, not -1",
    ];
    for command in [&["check"][..], &["serve"], &["drops", "odds", "1"], &["export", "--to", "out"]]
    {
        assert_eq!(
            host.fails(command),
            format!(
                "error: {}\nerror: {}\nerror: the world is refused (2 errors)\n",
                errors[0], errors[1]
            )
        );
    }
    let output = host.run(&["check", "--json"]);
    assert!(!output.status.success());
    assert_eq!(serde_json::from_slice::<Value>(&output.stdout).unwrap()["errors"], json!(errors));
    assert!(
        host.fails(&["check", "--config", "none.toml"])
            .starts_with("error: none.toml: cannot be read")
    );
}

#[test]
fn wording_prints_a_table_that_the_world_takes_back_with_its_edits() {
    let host = Host::with_a_rat();
    let english = host.ok(&["wording"]);
    let edited = english.replace("has been kicked by", "a été expulsé par");
    assert!(english.starts_with("[wording]\n") && edited != english, "{english}");
    host.write("data/wording.toml", &edited);
    assert_eq!(host.ok(&["wording"]), edited);
}

#[test]
fn drops_odds_takes_a_name_or_an_id() {
    let host = Host::new();
    let odds = host.json(&["drops", "odds", "wolf"]);
    assert_eq!(odds[0], json!({ "item": 2, "min": 1, "max": 2, "rate": 1600, "chance": 0.025 }));
    assert_eq!(odds, host.json(&["drops", "odds", "7"]));
    assert!(
        host.ok(&["drops", "odds", "Wolf"])
            .contains("Fang (2)        1 to 2    2.5%    40.0   1600")
    );
    assert_eq!(
        host.fails(&["drops", "odds", "Wolff"]),
        "note: there is no config.toml here, so this is the built-in starter world\n\
         error: there is no NPC named \"Wolff\"; did you mean \"Wolf\"?\n"
    );

    host.ok(&["init", "."]);
    fs::write(
        host.path("data/more.toml"),
        "npc = [{ id = 50, name = 'Elf' }, { id = 51, name = 'Elf' }]",
    )
    .unwrap();
    assert!(host.fails(&["drops", "odds", "Elf"]).ends_with("use one of the ids 50, 51\n"));
}

#[test]
fn an_export_imports_and_exports_again_unchanged_and_nothing_is_overwritten() {
    let host = Host::new();
    host.ok(&["export", "--to", "old"]);
    let source = files_in(&host.path("old"));
    let summary = host.ok(&["import", "old", "--into", "new"]);
    assert!(summary.contains("25 items") && summary.contains("gives no start point"), "{summary}");
    fs::create_dir_all(host.path("again/pub")).unwrap();
    fs::write(host.path("again/pub/dat002.eif"), "from a longer pub").unwrap();
    host.ok(&["export", "--to", "again", "--config", "new"]);
    assert_eq!((source.len(), &files_in(&host.path("again"))), (16, &source));

    let world = files_in(&host.path("new"));
    assert!(host.fails(&["import", "old", "--into", "new"]).contains("new is not empty"));
    assert!(host.fails(&["import", "old", "--into", "old/inside"]).contains("inside the source"));
    assert!(
        host.fails(&["export", "--to", "new/data", "--config", "new"])
            .contains("the world's own data folder")
    );
    assert_eq!((files_in(&host.path("old")), files_in(&host.path("new"))), (source, world));
}

#[test]
fn a_refused_import_writes_nothing_and_a_broken_map_only_fails_the_status() {
    let host = Host::new();
    host.ok(&["export", "--to", "old"]);
    fs::write(host.path("old/maps/00003.emf"), "EMF").unwrap();
    assert!(
        host.fails(&["import", "old", "--into", "partial"])
            .contains("the rest of the world was imported")
    );
    assert_eq!(host.json(&["check", "--config", "partial"])["counts"]["maps"], 6);

    fs::remove_file(host.path("old/pub/dat001.eif")).unwrap();
    let output = host.run(&["import", "old", "--into", "none", "--json"]);
    assert!(
        text(&output.stderr).ends_with("nothing was imported (2 errors)\n")
            && !host.path("none").exists()
    );
    assert_eq!(
        serde_json::from_slice::<Value>(&output.stdout).unwrap()["errors"]
            .as_array()
            .unwrap()
            .len(),
        2
    );
}

#[test]
fn a_port_in_use_and_an_unwritable_database_get_a_plain_message() {
    let (host, taken) = (Host::new(), TcpListener::bind("127.0.0.1:0").unwrap());
    let port = taken.local_addr().unwrap().port();
    let message = host.fails(&["--set", &format!("server.port={port}")]);
    assert!(
        message.starts_with(&format!("error: port {port} on 127.0.0.1 is already in use")),
        "{message}"
    );

    fs::write(
        host.path("notes.txt"),
        "This is not a database, and it is long enough to tell.".repeat(9),
    )
    .unwrap();
    for (path, cause) in [
        ("none/x.db", "its folder must exist and be writable"),
        (".", "it is a folder"),
        ("notes.txt", "file is not a database"),
    ] {
        let message = host.fails(&[
            "--set",
            "server.port=0",
            "--set",
            &format!("database.url=sqlite://{path}"),
        ]);
        assert!(
            message.starts_with(&format!("error: cannot use the database {path}: {cause}"))
                && message.lines().count() == 1,
            "{message}"
        );
    }
}

#[cfg(unix)]
#[tokio::test]
async fn the_server_serves_from_an_empty_folder_survives_sighup_and_saves_on_sigterm()
-> bot::Result<()> {
    let host = Host::new();
    let mut served = host.serve(&[]);
    assert!(served.line.contains("the built-in world, with 7 maps, 59 NPCs"), "{}", served.line);
    let mut ann = Gateway::tcp(served.address).join("ann").await?;
    served.signal("HUP");
    ann.walk_to(11, 9).await?;
    served.signal("TERM");
    assert!(served.wait().success(), "{}", served.log());
    assert!(!served.log().contains("simulated"), "the log holds a password");

    let served = host.serve(&[]);
    assert_eq!(Gateway::tcp(served.address).join("ann").await?.view().tile(), (11, 9));
    Ok(())
}

#[tokio::test]
async fn bots_fight_and_loot_and_come_back_after_a_restart() -> bot::Result<()> {
    let host = Host::new();
    let arguments =
        ["serve", "--bots", "6", "--set", "world.start=[2, 9, 12]", "--set", "world.seed=1"];
    for _ in 0..2 {
        let served = host.serve(&arguments);

        for _ in 0..600 {
            if !served.log().contains("picked up") {
                tokio::time::sleep(Duration::from_millis(100)).await;
            }
        }
        let log = served.log();
        assert!(
            log.contains(" killed \"") && log.contains("picked up") && !log.contains("WARN"),
            "{log}"
        );
        let refusal =
            Gateway::tcp(served.address).connect().await?.log_in("bot#1", "simulated").await;
        assert!(refusal.unwrap_err().to_string().ends_with("WrongUserPassword"));
    }
    let characters: i64 = sqlx::query_scalar("SELECT count(*) FROM characters")
        .fetch_one(&mut host.database("tilekeep.db").await)
        .await
        .unwrap();
    assert_eq!(characters, 6);
    Ok(())
}

#[test]
fn drops_who_lists_shops_recipes_chests_and_quests_after_the_npcs() {
    let (host, town) = (Host::new(), json!([{ "id": 1, "name": "Tilekeep" }]));
    assert_eq!(
        host.json(&["drops", "who", "Mending Draught"]),
        json!([
            { "source": "shop", "shop": "Gatehouse Goods", "npcs": [20], "maps": town, "price": 5 },
            { "source": "chest", "maps": town, "at": [21, 3], "amount": 1, "minutes": 5, "one_in": 1, "key": 0 },
            { "source": "quest", "quest": 1, "name": "Rats in the Feed", "state": "pay", "amount": 1, "maps": [] },
        ])
    );
    let from = &host.json(&["drops", "who", "Horn Ring"])[0]["from"];
    assert_eq!(from[0], json!({ "item": 5, "name": "Curled Horn", "amount": 3 }));
    let recipe =
        r#"Crafted from 3 Curled Horn, 1 Rat Tail at "Gatehouse Goods", on Tilekeep (map 1)."#;
    assert!(host.ok(&["drops", "who", "Horn Ring"]).contains(recipe));
    let gold = host.ok(&["drops", "who", "Gold"]);
    assert!(gold.starts_with("Gold (item 1), per kill:"));
    let last =
        "15 in the chest at (21, 3) on Tilekeep (map 1), after 10 minutes.\n25 from quest 1 ";
    assert!(gold.contains(last), "{gold}");
}
