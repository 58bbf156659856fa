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
    host.write("old/config.ini", &format!("{SETTINGS}DBHost = ../players.sdb"));
    assert_says(&host.refuses(&[]), &["is outside the source; name it with --database"]);

    host.write("old/config.ini", SETTINGS);
    host.alter("older", "CREATE TABLE Account (real_name)").await;
    fs::write(host.path("players.sql.gz"), b"\x1f\x8b\x08").unwrap();
    host.write("players.zip", "PK\x03\x04");
    host.alter("other", "CREATE TABLE accounts (id)").await;
    let whole = fs::read(host.path(DATABASE)).unwrap();
    fs::write(host.path("cut"), &whole[..whole.len() / 2]).unwrap();
    for (file, advice) in [
        ("older", "a reoserv before 1.16, but no table character"),
        ("players.sql.gz", "is packed with gzip; unpack it"),
        ("players.zip", "is packed with zip; unpack it"),
        ("ann:sesame@db/eo", "--database: this is no file, and no URL"),
        ("other", "no accounts table of EOSERV's or reoserv's"),
        ("cut", "is no sound SQLite database"),
        ("old/config.ini", "is no SQLite database and no MySQL dump"),
        ("old", "it is not a file"),
        ("nowhere", "cannot be read"),
    ] {
        assert_says(&host.refuses(&["--database", file]), &[advice]);
    }
}

/// Returns what an import that succeeds says at its end.
fn last_lines(host: &Host, more: &[&str]) -> String {
    let said = host.ok(&[&IMPORT, more].concat());
    assert!(!host.path("new/tilekeep.db").exists());
    fs::remove_dir_all(host.path("new")).unwrap();
    let lines = Vec::from_iter(said.lines());
    let words = lines[lines.len().saturating_sub(2)..].iter().flat_map(|it| it.split_whitespace());
    Vec::from_iter(words).join(" ")
}

#[tokio::test]
async fn the_last_lines_say_why_players_stayed_behind_and_how_to_bring_them() {
    let host = eoserv::host().await;
    assert_says(&last_lines(&host, &["--no-players"]), &["without --no-players"]);
    let named = format!("--database {}", std::path::Path::new("old").join("players.sdb").display());
    for (settings, why, how) in [
        ("DBType = sqlite\nDBHost = gone.sdb", r#"there is no database "gone.sdb""#, &*named),
        ("PasswordSalt = x", "the settings name no database", &named),
    ] {
        host.write("old/config.ini", settings);
        assert_says(&last_lines(&host, &[]), &[why, how]);
    }
    host.write("old/config.ini", "DBType = sqlserver");
    assert_says(&host.refuses(&[]), &[r#"the players are in "sqlserver""#, "--no-players"]);
    let said = host.ok(&["import", "old/data", "--into", "part"]);
    assert_says(&said, &["NOT imported: the server's settings are in the folder above"]);
    fs::remove_file(host.path("old/config.ini")).unwrap();
    assert_says(&last_lines(&host, &[]), &["no settings name a database", &named]);
    fs::rename(host.path(DATABASE), host.path("old/install.sql")).unwrap();
    assert!(!last_lines(&host, &[]).contains("--database"));
}

#[test]
fn a_reoserv_with_no_driver_and_no_server_is_refused_with_the_ways_on() {
    let (host, listener) = (old_server(), std::net::TcpListener::bind("127.0.0.1:0").unwrap());
    let port = listener.local_addr().unwrap().port();
    // The listener hangs up on its one caller.
    let listener = std::thread::spawn(move || drop(listener.accept()));
    fs::create_dir(host.path("old/config")).unwrap();
    let settings =
        format!("host = '127.0.0.1'\nport = '{port}'\nname = 'realm'\npassword = 'sesame'");
    host.write("old/config/Config.toml", &format!("[database]\n{settings}"));
    let errors = host.refuses(&[]);
    listener.join().unwrap();
    let cause = format!("mysql://reoserv@127.0.0.1:{port}/realm: no MySQL server can be reached");
    assert_says(&errors, &[&cause, "with --database", "with --no-players"]);
    assert!(!errors.contains("sesame"));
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

#[tokio::test]
async fn the_summary_names_the_players_losses_and_counts_their_database_as_read() {
    let host = eoserv::host().await;
    let damage = "UPDATE accounts SET username = 'lost', password = 'x' WHERE rowid = 2;
                  UPDATE characters SET guild = 'ZZZ'";
    host.alter(DATABASE, damage).await;
    fs::create_dir(host.path("old/db")).unwrap();
    let moved = host.path("old/db/moved.sdb");
    fs::rename(host.path(DATABASE), &moved).unwrap();
    let summary = host.ok(&[&IMPORT[..], &["--database", moved.to_str().unwrap()]].concat());
    let losses = ["the passwords of 1 account: lost\n", "in faulty rows: ", "guild members (2)"];
    assert_says(&summary, &losses);
    assert!(!host.read("new/import-report.txt").contains("moved.sdb: not imported"));
}
