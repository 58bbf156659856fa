//! What can befall a server or its database while traders play.

use std::collections::BTreeMap;
use std::io::Write;
use std::process::Command;
use std::time::Duration;

use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg64Mcg;
use tokio::time::sleep;

use crate::audit::{Books, Findings};
use crate::common::engine::{Engine, Outsider};
use crate::common::{Served, eventually};
use crate::traders::{Market, Told, Turn};
use crate::yard::{Yard, item_id};

const TRADERS: usize = 100;

/// A server with every trader at play, and the books as they were before that.
struct Visit {
    served: Served,
    before: Books,
    market: Market,
}

impl Visit {
    async fn begin(yard: &Yard, served: Served, seed: u64) -> Self {
        let before = Books::read(yard).await;
        Self { market: Market::open(yard, &served, seed).await, served, before }
    }

    async fn in_a_new_yard(engine: Engine) -> (Yard, Self) {
        let yard = Yard::new(engine, TRADERS, &[]).await;
        let visit = Self::begin(&yard, yard.serve(), 0).await;
        visit.market.carries_on().await;
        (yard, visit)
    }

    /// `kill -9`. Gives the next server, the books from before the visit, and what was told.
    async fn kill(self, yard: &Yard) -> (Served, Books, Vec<Told>) {
        drop(self.served);
        let told = self.market.close().await;
        (yard.serve(), self.before, told)
    }

    async fn kill_and_audit(self, yard: &Yard, trial: &str) {
        let turns = self.market.turns.clone();
        let (_served, before, told) = self.kill(yard).await;
        let Findings { lost, duplicated, .. } = Books::read(yard).await.audit(&before, &told, 1);
        let turns = turns.counts.lock().unwrap();
        println!("{trial}: turns {turns:?}; {lost} lost, {duplicated} duplicated");
        assert_eq!((lost, duplicated), (0, 0));
    }

    fn until_health_is(&self, status: u16) {
        let is_so = eventually(|| self.served.http("GET", "/healthz", &[], "").0 == status);
        assert!(is_so, "/healthz never gave {status}:\n{}", self.served.log());
    }
}

pub async fn kill(engine: Engine, rounds: u32) {
    let mut yard = Yard::new(engine, TRADERS, &[]).await;
    let (mut served, mut dice) = (yard.serve(), Pcg64Mcg::seed_from_u64(9));
    let (mut all_turns, mut untold, mut last) = (BTreeMap::<Turn, u64>::new(), 0, None);
    for round in 1..=rounds {
        let visit = Visit::begin(&yard, served, round.into()).await;
        // The first trades end after two seconds.
        sleep(Duration::from_micros(dice.random_range(1_500_000..3_500_000))).await;
        let turns = visit.market.turns.clone();
        yard.threads = if round % 2 == 0 { 1 } else { 4 };
        let (next, before, told) = visit.kill(&yard).await;
        let findings = Books::read(&yard).await.audit(&before, &told, 1);
        assert_eq!(
            (findings.lost, findings.duplicated),
            (0, 0),
            "lost and duplicated in round {round}"
        );
        for (turn, count) in turns.counts.lock().unwrap().iter() {
            *all_turns.entry(*turn).or_default() += count;
        }
        (served, untold, last) = (next, untold + findings.untold, Some((before, told)));
        if round % 10 == 0 || round == rounds {
            let saves = served.metric("batches_total");
            println!(
                "{engine:?}, round {round}: turns {all_turns:?} in {saves} saves; \
                 {untold} moves saved but not yet told; 0 lost, 0 duplicated"
            );
        }
    }

    let count = |turn| all_turns.get(&turn).copied().unwrap_or(0);
    for turn in [Turn::Loot, Turn::Gift, Turn::Trade, Turn::Warp] {
        assert!(
            count(turn) >= rounds.into() && count(turn) > count(Turn::Refused),
            "too few of {turn:?}"
        );
    }

    // The audit must be able to fail.
    let (before, told) = last.unwrap();
    let forge = format!(
        "UPDATE inventory SET amount = amount - 100 WHERE character_id = 1 AND item_id = {};
         INSERT INTO ground_items VALUES (1, 1, {}, 1, 0, 0, 0, 0, 0)",
        item_id(0),
        item_id(50),
    );
    yard.host.sql(&forge).await;
    let forged = Books::read(&yard).await.audit(&before, &told, 1);
    assert!(forged.lost > 0 && forged.duplicated > 0, "the audit missed a forgery: {forged:?}");
}

pub async fn restart() {
    let (yard, visit) = Visit::in_a_new_yard(Engine::Postgres).await;
    for mode in ["fast", "immediate", "fast", "immediate"] {
        yard.host.postgres().stop_postgres(mode);
        visit.until_health_is(503);
        yard.host.postgres().start_postgres();
        visit.until_health_is(200);
        visit.market.carries_on().await;
    }
    visit
        .kill_and_audit(
            &yard,
            "two restarts and two crashes of PostgreSQL, with nobody disconnected",
        )
        .await;
}

pub async fn lock(engine: Engine) {
    let (yard, visit) = Visit::in_a_new_yard(engine).await;
    let mut outsider = Outsider::connect(&yard.host.database_url()).await;
    outsider.lock().await;
    sleep(Duration::from_secs(5)).await;
    visit.until_health_is(503);
    outsider.rows("ROLLBACK").await;
    visit.market.carries_on().await;

    outsider.lock().await;
    sleep(Duration::from_secs(35)).await;
    visit.served.wait_for_log("players are disconnected");
    let Visit { served, before, market } = visit;
    let told = market.close().await;
    outsider.rows("ROLLBACK").await;
    assert!(
        eventually(|| served.metric("connections") == 0.0),
        "their last saves never went through"
    );
    // Blows land for the first two seconds of an outage.
    let Findings { lost, duplicated, untold } = Books::read(&yard).await.audit(&before, &told, 5);
    println!(
        "locked for 5 s with nobody disconnected, and for 35 s: {untold} moves saved afterwards; {lost} lost, {duplicated} duplicated"
    );
    assert_eq!((lost, duplicated), (0, 0));

    let visit = Visit::begin(&yard, served, 1).await;
    visit.market.carries_on().await;
    visit.kill_and_audit(&yard, "back on the same server").await;
}

/// Runs this program again where it may mount a small disk, which nobody else sees.
pub fn full_disk_in_a_namespace() {
    let mut again = Command::new("unshare");
    again.args(["--map-root-user", "--mount"]).arg(std::env::current_exe().unwrap());
    assert!(again.args(["full-disk", "--inside"]).status().unwrap().success());
}

pub async fn full_disk() {
    let yard = Yard::new(Engine::Sqlite, TRADERS, &[]).await;
    // The server's log stays on the large disk.
    let shell = |line: &str| {
        assert!(
            Command::new("sh")
                .args(["-c", line])
                .current_dir(yard.host.path(""))
                .status()
                .unwrap()
                .success()
        );
    };
    shell(
        "mkdir small && mount -t tmpfs -o size=16m small small && mv tilekeep.db small && ln -s small/tilekeep.db .",
    );
    let visit = Visit::begin(&yard, yard.serve(), 0).await;
    let mut ballast = std::fs::File::create(yard.host.path("small/ballast")).unwrap();
    while ballast.write_all(&[1; 4096]).is_ok() {}
    visit.until_health_is(503);
    visit.served.wait_for_log("disk is full");
    sleep(Duration::from_secs(5)).await;
    ballast.set_len(0).unwrap();
    visit.until_health_is(200);
    visit.market.carries_on().await;
    visit.kill_and_audit(&yard, "a full disk, with nobody disconnected").await;
    assert_eq!(yard.host.sql("PRAGMA integrity_check").await, ["ok"]);
    shell("umount --lazy small");
}

pub async fn freeze(engine: Engine, seconds: u64) {
    let (yard, visit) = Visit::in_a_new_yard(engine).await;
    visit.served.signal("STOP");
    sleep(Duration::from_secs(seconds)).await;
    visit.served.signal("CONT");
    visit.market.carries_on().await;
    visit
        .kill_and_audit(&yard, &format!("stopped for {seconds} s, with nobody disconnected"))
        .await;
}
