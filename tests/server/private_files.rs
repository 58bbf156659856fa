//! Only their owner can read the files that hold players' data.

use std::fs::{self, Permissions};
use std::os::unix::fs::{PermissionsExt, symlink};
use std::path::Path;
use std::process::Command;

use tilekeep::bot::Gateway;

use crate::common::{Host, Served, eventually, files_in};

const DATABASE: [&str; 4] =
    ["tilekeep.db", "tilekeep.db-wal", "tilekeep.db-shm", "tilekeep.db-lock"];

fn mode(path: &Path) -> String {
    format!("{:o}", path.metadata().unwrap().permissions().mode() & 0o777)
}

fn chmod(host: &Host, arguments: &[&str]) {
    let mut chmod = Command::new("chmod");
    assert!(chmod.args(arguments).current_dir(host.path("")).status().unwrap().success());
}

/// Serves until a player has been recorded.
async fn record(host: &Host) -> Served {
    let served = host.serve(&["--set", "replay.dir=logs/tapes"]);
    let before = files_in(&host.path("logs/tapes")).len();
    let _ann = Gateway::tcp(served.address).join("ann").await.unwrap();
    assert!(eventually(|| files_in(&host.path("logs/tapes")).len() > before));
    served
}

/// Checks every recording and stored world, and each folder between them and `top`.
#[track_caller]
fn assert_private_below(top: &Path) {
    for name in files_in(top).into_keys() {
        assert_eq!(mode(&top.join(&name)), "600", "{name:?}");
        for folder in name.ancestors().skip(1).filter(|it| *it != Path::new("")) {
            assert_eq!(mode(&top.join(folder)), "700", "{folder:?}");
        }
    }
}

#[tokio::test(flavor = "multi_thread")]
async fn a_database_its_side_files_a_backup_and_recordings_are_private() {
    let host = Host::with_a_rat();
    let _served = record(&host).await;
    host.ok(&["db", "backup", "copy.db"]);
    for name in DATABASE.into_iter().chain(["copy.db"]) {
        assert_eq!(mode(&host.path(name)), "600", "{name}");
    }
    assert_eq!(mode(&host.path("logs")), "700");
    assert_private_below(&host.path("logs"));
    assert_eq!(host.read("logs/tapes/.gitignore"), "*\n");
}

#[tokio::test(flavor = "multi_thread")]
async fn what_every_user_could_read_is_private_after_a_start_but_not_the_hosts_own_files() {
    let host = Host::with_a_rat();
    // A kill leaves the side files behind.
    drop(record(&host).await);
    fs::remove_file(host.path("logs/tapes/.gitignore")).unwrap();
    host.write("logs/tapes/notes.txt", "");
    chmod(&host, &["-R", "go+rX", "."]);

    let _served = record(&host).await;
    assert_eq!(DATABASE.map(|name| mode(&host.path(name))), ["600"; 4]);
    assert_private_below(&host.path("logs/tapes/content"));
    for name in files_in(&host.path("logs/tapes")).into_keys() {
        let is_private = mode(&host.path("logs/tapes").join(&name)) == "600";
        assert_eq!(is_private, name != Path::new("notes.txt"), "{name:?}");
    }
    assert_eq!(mode(&host.path("logs/tapes")), "755");
}

#[test]
fn rights_that_the_host_gave_a_group_stay() {
    let host = Host::with_a_rat();
    drop(host.serve(&[]));
    chmod(&host, &["640", "tilekeep.db"]);
    drop(host.serve(&[]));
    assert_eq!(mode(&host.path("tilekeep.db")), "640");
}

#[test]
fn a_database_behind_a_link_is_private_too() {
    let host = Host::with_a_rat();
    symlink("real.db", host.path("tilekeep.db")).unwrap();
    for _ in 0..2 {
        drop(host.serve(&[]));
        assert_eq!(["real.db", "real.db-wal"].map(|name| mode(&host.path(name))), ["600"; 2]);
        chmod(&host, &["644", "real.db", "real.db-wal"]);
    }
}

#[tokio::test]
async fn another_programs_database_keeps_its_mode() {
    let host = Host::with_a_rat();
    host.sql("CREATE TABLE accounts (username TEXT)").await;
    fs::set_permissions(host.path("tilekeep.db"), Permissions::from_mode(0o644)).unwrap();
    assert!(host.fails(&["--set", "server.port=0"]).contains("another program's tables"));
    assert_eq!(mode(&host.path("tilekeep.db")), "644");
}
