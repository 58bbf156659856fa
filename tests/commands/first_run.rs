//! A new world has its page on, and the built-in one can be written out and edited.

use std::net::{Ipv4Addr, TcpListener};

use serde_json::{Value, json};
use tilekeep::bot::{Gateway, Result};

use crate::common::{ADMIN, Host, PASSWORD, files_in};

#[test]
fn new_worlds_serve_their_pages_on_loopback_side_by_side() {
    let (built_in, written) = (Host::new(), Host::new());
    written.ok(&["init", "."]);
    // At most one of them can have the usual port.
    for (host, served) in [&built_in, &written].map(|host| (host, host.serve(&[]))).iter() {
        let (address, token) = (served.admin_address(), host.read("admin-token"));
        assert_eq!(address.ip(), Ipv4Addr::LOCALHOST);
        assert_eq!(served.api_as(token.trim(), "GET", "status", Value::Null).0, 200);
        assert_eq!(served.log().contains("admin.port 8080 is in use"), address.port() != 8080);
    }
}

#[test]
fn the_page_stays_off_for_an_older_world_and_for_a_host_who_turns_it_off() {
    let (older, built_in) = (Host::with_a_rat(), Host::new());
    for (host, arguments) in [(&older, ["--bots", "1"]), (&built_in, ["--set", "admin.port=off"])] {
        let served = host.serve(&arguments);
        assert!(!served.line.contains("admin page") && !host.path("admin-token").exists());
    }
}

#[tokio::test(flavor = "multi_thread")]
async fn a_busy_port_that_the_host_chose_leaves_the_page_off_and_the_game_on() -> Result<()> {
    let taken = TcpListener::bind((Ipv4Addr::LOCALHOST, 0)).unwrap();
    let (host, port) = (Host::with_a_rat(), taken.local_addr().unwrap().port());
    let served = host.serve(&["--set", &format!("admin.port={port}")]);
    served
        .wait_for_log(&format!("the game starts without its admin page: port {port} on 127.0.0.1"));
    assert!(!served.line.contains("admin page"));
    Gateway::tcp(served.address).join("ann").await.map(drop)
}

#[test]
fn the_built_in_world_starts_where_it_cannot_keep_a_token() {
    let host = Host::new();
    std::fs::create_dir(host.path("admin-token")).unwrap();
    let served = host.serve(&[]);
    assert!(served.log().contains("a token for this run only") && served.link().contains("#code="));
}

#[tokio::test(flavor = "multi_thread")]
async fn init_after_a_first_run_keeps_its_players_and_overwrites_nothing() -> Result<()> {
    let host = Host::new();
    let served = host.serve(&[]);
    Gateway::tcp(served.address).join("ann").await?;
    drop(served);
    host.write(".gitignore", "*.db\nmine");
    assert!(host.ok(&["init", "."]).contains("to this folder.\n"));
    let ignored = host.read(".gitignore");
    assert!(
        ignored.starts_with("*.db\nmine\n") && ignored.contains("\nadmin-token\n"),
        "{ignored}"
    );
    assert_eq!(ignored.matches("*.db\n").count(), 1);
    assert!(host.fails(&["init", "."]).contains("already has config.toml"));
    let served = host.serve(&[]);
    assert!(!served.line.contains("built-in"));
    assert_eq!(served.try_login("annbot", PASSWORD).await, "welcome");
    Ok(())
}

#[tokio::test(flavor = "multi_thread")]
async fn the_built_in_world_is_written_out_and_edited_with_no_restart() -> Result<()> {
    let host = Host::new();
    let served = host.serve(&[&ADMIN[..], &["--set", "rules.drop_multiplier=2"]].concat());
    let mut ann = Gateway::tcp(served.address).join("ann").await?;
    let write = || served.api("POST", "write-starter", Value::Null);
    std::fs::create_dir(host.path("data")).unwrap();
    let (status, refusal) = write();
    assert!(status == 409 && refusal.to_string().contains("already has data"), "{refusal}");
    assert!(
        !host.path("config.toml").exists() && served.get("status")["starter_folder"].is_string()
    );
    std::fs::remove_dir(host.path("data")).unwrap();

    let (status, outcome) = write();
    assert_eq!((status, &outcome["notes"], write().0), (200, &json!([]), 409));
    assert_eq!(
        files_in(&host.path("data")),
        files_in(concat!(env!("CARGO_MANIFEST_DIR"), "/data").as_ref())
    );
    let world = served.get("world");
    assert_eq!((&world["read_only"], &world["drop_multiplier"]), (&Value::Null, &json!(2.0)));
    let edit = json!({ "version": served.get("npcs/7")["version"], "fields": { "hp": 4321 } });
    assert_eq!(served.api("PATCH", "npcs/7", edit).0, 200);
    host.write("data/npcs.toml", &host.read("data/npcs.toml").replace("4321", "1234"));
    served.wait_for_log("hp 4321 -> 1234");
    ann.say("Still here").await
}
