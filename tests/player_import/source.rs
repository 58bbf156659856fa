//! Finding the old database, and leaving it alone.

use super::eoserv::{DATABASE, SETTINGS};
use super::*;

#[tokio::test]
async fn a_log_beside_the_database_is_read_and_nothing_there_changes() {
    let host = eoserv::host().await;
    let mut running = host.open_old(DATABASE).await;
    let unsettled = "PRAGMA journal_mode = WAL; UPDATE characters SET goldbank = 1";
    sqlx::raw_sql(unsettled).execute(&mut running).await.unwrap();
    let before = files_in(&host.path("old"));
    assert!(!before[std::path::Path::new("players.sdb-wal")].is_empty());

    let report = host.json(&IMPORT);
    assert!(files_in(&host.path("old")) == before);
    assert_total(&report, "bank_gold", [2, 0, 2]);
    assert_says(&report, &["the old server may still be running"]);
}

#[cfg(target_os = "linux")]
#[tokio::test]
async fn a_server_that_only_holds_the_file_open_is_noticed() {
    let host = eoserv::host().await;
    let _running = fs::File::open(host.path(DATABASE)).unwrap();
    assert_says(&host.ok(&IMPORT), &["may still be running, since process", "has it open"]);
}

#[tokio::test]
async fn flags_name_a_database_and_its_salt_or_leave_the_players_out() {
    let host = eoserv::host().await;
    let report = host.json(&["import", "old", "--into", "bare", "--no-players"]);
    assert!(report.get("players").is_none() && !host.path("bare/tilekeep.db").exists());

    fs::rename(host.path(DATABASE), host.path("backup")).unwrap();
    let summary = host.ok(&["import", "old", "--into", "empty"]);
    assert_says(&summary, &[r#"config.ini:2: there is no database "players.sdb""#]);

    fs::remove_file(host.path("old/config.ini")).unwrap();
    assert_says(&host.refuses(&["--password-salt", "x"]), &["no database to use it on"]);
    assert_says(&host.refuses(&["--database", "backup"]), &["give --password-salt"]);
    let flags = ["--database", "backup", "--password-salt", "Sea #salt"];
    assert_total(&host.json(&[IMPORT, flags].concat()), "accounts", [2, 0, 2]);
}

#[tokio::test]
async fn what_cannot_be_read_is_refused_with_what_to_do() {
    let host = eoserv::host().await;
    for (line, advice) in [
        ("DBType = mysql", "copy its tables to an SQLite file and name that with --database"),
        ("DBHost = ../players.sdb", "is outside the source; name it with --database"),
        ("SeoseCompat = yes", "config.ini:4: SeoseCompat is on"),
    ] {
        host.write("old/config.ini", &format!("{SETTINGS}{line}"));
        assert_says(&host.refuses(&[]), &[advice]);
    }

    host.write("old/config.ini", SETTINGS);
    host.alter("older", "CREATE TABLE Account (id)").await;
    host.alter("other", "CREATE TABLE accounts (id)").await;
    let whole = fs::read(host.path(DATABASE)).unwrap();
    fs::write(host.path("cut"), &whole[..whole.len() / 2]).unwrap();
    for (file, advice) in [
        ("older", "start reoserv 1.16 or later on it once"),
        ("other", "no accounts table of EOSERV's or reoserv's"),
        ("cut", "is no sound SQLite database"),
        ("old/config.ini", "is no sound SQLite database"),
        ("old", "it is not a file"),
        ("nowhere", "cannot be read"),
    ] {
        assert_says(&host.refuses(&["--database", file]), &[advice]);
    }
}

#[cfg(unix)]
#[tokio::test]
async fn only_its_owner_can_read_the_new_database() {
    use std::os::unix::fs::PermissionsExt;

    let host = eoserv::host().await;
    host.ok(&IMPORT);
    let mode = host.path("new/tilekeep.db").metadata().unwrap().permissions().mode();
    assert_eq!(mode & 0o777, 0o600);
}
