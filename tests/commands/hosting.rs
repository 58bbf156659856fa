//! What a host watches and schedules: health, metrics, logs, stopping and backups.

use std::time::Duration;

use serde_json::Value;
use tilekeep::bot::{Gateway, Result};

use crate::common::engine::{Engine, Outsider, POSTGRES_PASSWORD, Scratch, on_each_engine};
use crate::common::{ADMIN, Host, PASSWORD, Served, TOKEN, eventually, kill_the_rat, text};

fn refusals(served: &Served, cause: &str) -> f64 {
    served.metric(&format!("refusals_total{{cause=\"{cause}\"}}"))
}

#[tokio::test(flavor = "multi_thread")]
async fn metrics_count_players_ticks_saves_and_refusals_and_name_nobody() -> Result<()> {
    let host = Host::with_a_rat();
    let served = host.serve(&ADMIN);
    let (gateway, causes) = (
        Gateway::tcp(served.address),
        ["wrong_password", "logged_in", "malformed_packet", "banned"],
    );
    assert_eq!(causes.map(|cause| refusals(&served, cause)), [0.0; 4]);
    let mut ann = gateway.join("annika").await?;
    let saved = served.metric("batches_total");
    kill_the_rat(&mut ann).await;
    let mut other = gateway.connect().await?;
    for password in ["wrong1", "wrong2", PASSWORD] {
        assert!(other.log_in("annikabot", password).await.is_err());
    }
    assert_eq!([served.metric("players"), served.metric("connections")], [1.0, 2.0]);
    other.send_bytes(&[1, 254]);
    other.expect("to be closed", |view| !view.is_connected()).await?;
    assert_eq!(causes.map(|cause| refusals(&served, cause)), [2.0, 1.0, 1.0, 0.0]);
    assert!(served.metric("batches_total") > saved && served.metric("save_lag_seconds") > 0.0);
    assert!(eventually(|| served.metric("tick_seconds_count") > 0.0));
    assert!(!served.http("GET", "/metrics", &[], "").1.contains("annika"));
    Ok(())
}

async fn health_fails_while_the_database_is_locked_and_comes_back(engine: Engine) -> Result<()> {
    let host = Host::with_a_rat().on(engine);
    let served = host.serve(&ADMIN);
    let health = || served.http("GET", "/healthz", &[], "");
    let mut ann = Gateway::tcp(served.address).join("ann").await?;
    assert_eq!(health(), (200, r#"{"status":"ok"}"#.into()));
    let mut database = Outsider::connect(&host.database_url()).await;
    database.lock().await;
    // Ann's last save is the one that waits.
    ann.wait(Duration::from_millis(100)).await?;
    drop(ann);
    assert!(eventually(|| health().0 == 503));
    assert!(health().1.contains("the database is behind") && served.metric("store_behind") == 1.0);
    database.rows("ROLLBACK").await;
    assert!(eventually(|| health().0 == 200));
    Ok(())
}

async fn a_signal_warns_the_players_a_second_one_stops_at_once_and_json_logs_keep_no_secret(
    engine: Engine,
) -> Result<()> {
    let host = Host::with_a_rat().on(engine);
    let settings = ["--set", "server.stop_seconds=3600", "--set", "server.log_format=json"];
    let mut served = host.serve(&[&ADMIN[..], &settings].concat());
    let mut ann = Gateway::tcp(served.address).join("ann").await?;
    served.signal("TERM");
    ann.expect("a warning", |view| {
        view.heard("The server stops in 3600 seconds. All that you own is saved.")
    })
    .await?;
    assert_eq!(kill_the_rat(&mut ann).await, "Gold");
    served.signal("INT");
    ann.expect("the last words", |view| view.heard("The server has stopped.")).await?;
    assert!(served.wait().success());

    let log = served.log();
    let lines =
        Vec::from_iter(log.lines().map(|line| serde_json::from_str::<Value>(line).unwrap()));
    assert!(
        lines.iter().any(|line| line["character"] == "ann" && line["level"] == "INFO"),
        "{log}"
    );
    assert_eq!(lines.last().unwrap()["message"], "saved and stopped");
    let said = log + &served.line;
    assert!(
        ![PASSWORD, TOKEN, POSTGRES_PASSWORD].iter().any(|secret| said.contains(secret)),
        "{said}"
    );
    Ok(())
}

#[tokio::test(flavor = "multi_thread")]
async fn a_backup_of_a_live_world_can_be_served_and_overwrites_nothing() -> Result<()> {
    let host = Host::with_a_rat();
    assert!(host.fails(&["db", "backup", "copy.db"]).contains("there is no such file"));
    let served = host.serve(&[]);
    let mut ann = Gateway::tcp(served.address).join("ann").await?;
    ann.attack("Rat").await?;
    let gold = ann.pick_up("Gold").await?;
    assert!(host.ok(&["db", "backup", "it's a copy.db"]).starts_with("Wrote it's a copy.db: "));
    assert!(host.fails(&["db", "backup", "tilekeep.db"]).contains("already there"));
    assert!(
        host.fails(&["db", "backup", "nowhere/copy.db"]).contains("cannot write nowhere/copy.db")
    );
    ann.junk("Gold", gold).await?;
    drop(served);

    let served = host.serve(&["--set", "database.url=sqlite://it's a copy.db"]);
    assert_eq!(Gateway::tcp(served.address).join("ann").await?.view().holds("Gold"), gold);
    Ok(())
}

#[cfg(unix)]
#[tokio::test(flavor = "multi_thread")]
async fn an_interrupted_backup_leaves_nothing_and_a_killed_one_is_cleared_by_the_next() {
    let host = Host::with_a_rat();
    drop(host.serve(&[]));
    host.sql(
        "CREATE TABLE filler AS
         WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < 400000)
         SELECT zeroblob(100) FROM n",
    )
    .await;
    std::fs::create_dir(host.path("out")).unwrap();
    let left = || std::fs::read_dir(host.path("out")).unwrap().flatten().map(|it| it.path());
    for (signal, entries) in [("-INT", 0), ("-TERM", 0), ("-KILL", 1)] {
        let mut backup = host.command(&["db", "backup", "out/copy.db"]).spawn().unwrap();
        while !left().any(|it| it.join("copy").metadata().is_ok_and(|it| it.len() > 0)) {
            assert_eq!(backup.try_wait().unwrap(), None, "it ended before the signal");
            std::thread::sleep(Duration::from_millis(1));
        }
        let pid = backup.id().to_string();
        assert!(
            std::process::Command::new("kill").args([signal, &pid]).status().unwrap().success()
        );
        assert_eq!(
            (backup.wait().unwrap().success(), left().count()),
            (false, entries),
            "{signal}"
        );
    }
    host.ok(&["db", "backup", "out/copy.db"]);
    assert_eq!(Vec::from_iter(left()), [host.path("out/copy.db")]);
}

async fn old_rows_of_the_logs_go_and_newer_ones_stay(engine: Engine) -> Result<()> {
    let host = Host::with_a_rat().on(engine);
    let served = host.serve(&[]);
    let mut ann = Gateway::tcp(served.address).join("ann").await?;
    for _ in 0..2 {
        kill_the_rat(&mut ann).await;
    }
    drop(served);
    host.ok(&["account", "admin", "ann", "1"]);
    host.sql(
        "UPDATE kills SET at_ms = at_ms - 10 * 86400000 WHERE batch = (SELECT min(batch) FROM kills);
         UPDATE drops SET at_ms = (SELECT at_ms FROM kills WHERE kills.batch = drops.batch);
         UPDATE admin_log SET at_ms = 0",
    ).await;
    for (days, left) in [(0, "2|2|1"), (11, "2|2|0"), (9, "1|1|0")] {
        let served = host.serve(&["--set", &format!("limits.log_days={days}")]);
        // A login is answered behind what was queued at the start.
        Gateway::tcp(served.address).join("ann").await?;
        let counts = "SELECT (SELECT count(*) FROM kills), (SELECT count(*) FROM drops), (SELECT count(*) FROM admin_log)";
        assert_eq!(host.sql(counts).await, [left], "{days} days");
    }
    Ok(())
}

#[tokio::test(flavor = "multi_thread")]
#[ignore = "needs PostgreSQL"]
async fn a_world_moves_to_postgres_once_it_is_stopped_and_only_once() -> Result<()> {
    let (host, target) = (Host::with_a_rat(), Scratch::new(Engine::Postgres));
    let (copy, moved) =
        (["db", "copy", &target.url], ["--set", &format!("database.url={}", target.url)]);
    let served = host.serve(&[]);
    let mut ann = Gateway::tcp(served.address).join("ann").await?;
    ann.attack("Rat").await?;
    let gold = ann.pick_up("Gold").await?;
    assert!(host.fails(&copy).contains("another tilekeep is using it; stop its server first"));
    drop(served);
    host.sql("CREATE TABLE donations (name TEXT)").await;

    let tried = host.serve(&moved);
    assert!(host.fails(&copy).contains("another tilekeep is using it"));
    drop(tried);
    let wrong = host.fails(&["db", "copy", &target.url.replace(POSTGRES_PASSWORD, "hunter2")]);
    assert!(
        wrong.contains("password authentication failed") && !wrong.contains("hunter2"),
        "{wrong}"
    );
    let output = host.run(&copy);
    assert!(
        text(&output.stdout).contains("  1  inventory\n")
            && text(&output.stderr).contains("donations")
    );
    assert!(host.fails(&copy).contains("it has accounts already"));

    let served = host.serve(&moved);
    let mut ann = Gateway::tcp(served.address).join("ann").await?;
    assert_eq!((ann.view().holds("Gold"), kill_the_rat(&mut ann).await), (gold, "Gold".into()));
    assert!(host.fails(&[&["db", "backup", "copy.db"], &moved[..]].concat()).contains("pg_dump"));
    Ok(())
}

on_each_engine!(
    health_fails_while_the_database_is_locked_and_comes_back,
    a_signal_warns_the_players_a_second_one_stops_at_once_and_json_logs_keep_no_secret,
    old_rows_of_the_logs_go_and_newer_ones_stay
);
