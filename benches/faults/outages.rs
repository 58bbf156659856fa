//! What can befall a server or its database while traders play.

use std::collections::BTreeMap;
use std::io::Write;
use std::process::{Command, Stdio};
use std::time::Duration;

use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg64Mcg;
use tilekeep::bot::Gateway;
use tokio::time::sleep;

use crate::audit::{Findings, SavedState};
use crate::common::engine::{Engine, Outsider};
use crate::common::{Served, eventually};
use crate::traders::{TraderReport, Traders, Turn};
use crate::world::{TrialWorld, item_id, join, name};

const TRADERS: usize = 100;

/// A server with every trader at play, and what the database held before they began.
struct Visit {
    served: Served,
    before: SavedState,
    traders: Traders,
}

impl Visit {
    async fn begin(world: &TrialWorld, served: Served, seed: u64) -> Self {
        let before = SavedState::read(world).await;
        Self { traders: Traders::open(world, &served, seed).await, served, before }
    }

    async fn in_a_new_world(engine: Engine) -> (TrialWorld, Self) {
        let world = TrialWorld::new(engine, TRADERS, &[]).await;
        let visit = Self::begin(&world, world.serve(), 0).await;
        visit.traders.until_all_play_on().await;
        (world, visit)
    }

    /// Kills the server. Returns the next one, what was saved before the visit, and what the
    /// traders were told.
    async fn kill(self, world: &TrialWorld) -> (Served, SavedState, Vec<TraderReport>) {
        drop(self.served);
        let told = self.traders.close().await;
        (world.serve(), self.before, told)
    }

    async fn kill_and_audit(self, world: &TrialWorld, trial: &str) {
        let turns = self.traders.turns.clone();
        let (_served, before, told) = self.kill(world).await;
        let Findings { lost, duplicated, .. } =
            SavedState::read(world).await.audit(&before, &told, 1);
        let turns = turns.counts.lock().unwrap();
        println!("{trial}: turns {turns:?}; {lost} lost, {duplicated} duplicated");
        assert_eq!((lost, duplicated), (0, 0));
        world.host.ok(&["ledger", "audit"]);
    }

    fn until_health_is(&self, status: u16) {
        let is_so = eventually(|| self.served.http("GET", "/healthz", &[], "").0 == status);
        assert!(is_so, "/healthz never gave {status}:\n{}", self.served.log());
    }
}

pub async fn kill(engine: Engine, rounds: u32) {
    let mut world = TrialWorld::new(engine, TRADERS, &[(0, 0)]).await;
    let (mut served, mut dice) = (world.serve(), Pcg64Mcg::seed_from_u64(9));
    let (mut all_turns, mut untold, mut last) = (BTreeMap::<Turn, u64>::new(), 0, None);
    for round in 1..=rounds {
        let visit = Visit::begin(&world, served, round.into()).await;
        // The first trades end after two seconds.
        sleep(Duration::from_micros(dice.random_range(1_000_000..2_700_000))).await;
        // An admin's gift is under way as the server dies, to a player who is online every other time.
        let lucky = TRADERS..TRADERS + 1;
        let _lucky = match dice.random() {
            true => join(&Gateway::tcp(visit.served.address), lucky).await,
            false => Vec::new(),
        };
        let give = ["character", "give", &name(TRADERS), "Gold", "1", "--reason", "a trial"];
        let mut gift = world.host.command(&give).stdout(Stdio::null()).spawn().unwrap();
        sleep(Duration::from_micros(dice.random_range(0..800_000))).await;
        let turns = visit.traders.turns.clone();
        world.threads = if round % 2 == 0 { 1 } else { 4 };
        let (next, before, told) = visit.kill(&world).await;
        let findings = SavedState::read(&world).await.audit(&before, &told, 1);
        assert_eq!(
            (findings.lost, findings.duplicated),
            (0, 0),
            "lost and duplicated in round {round}"
        );
        assert!(gift.wait().unwrap().success(), "the gift of round {round} failed");
        let gifts = world.host.sql("SELECT amount FROM inventory WHERE item_id = 1").await;
        assert_eq!(gifts, [round.to_string()], "gifts after round {round}");
        world.host.ok(&["ledger", "audit"]);
        for (turn, count) in turns.counts.lock().unwrap().iter() {
            *all_turns.entry(*turn).or_default() += count;
        }
        (served, untold, last) = (next, untold + findings.untold, Some((before, told)));
        if round % 10 == 0 || round == rounds {
            let saves = served.metric("batches_total");
            println!(
                "{engine:?}, round {round}: turns {all_turns:?} in {saves} saves; \
                 {untold} moves saved but not yet told; 0 lost, 0 duplicated; \
                 each gift came once, and each audit of the ledger passed"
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
         INSERT INTO ground_items VALUES (1, 1, {}, 1, 0, 0, 0, 0, 0, 0)",
        item_id(0),
        item_id(50),
    );
    world.host.sql(&forge).await;
    let forged = SavedState::read(&world).await.audit(&before, &told, 1);
    assert!(forged.lost > 0 && forged.duplicated > 0, "the audit missed a forgery: {forged:?}");
    assert!(world.host.fails(&["ledger", "audit"]).contains("cannot explain 2 holdings"));
}

pub async fn restart() {
    let (world, visit) = Visit::in_a_new_world(Engine::Postgres).await;
    for mode in ["fast", "immediate", "fast", "immediate"] {
        world.host.postgres().stop_postgres(mode);
        visit.until_health_is(503);
        world.host.postgres().start_postgres();
        visit.until_health_is(200);
        visit.traders.until_all_play_on().await;
    }
    visit
        .kill_and_audit(
            &world,
            "two restarts and two crashes of PostgreSQL, with nobody disconnected",
        )
        .await;
}

pub async fn lock(engine: Engine) {
    let (world, visit) = Visit::in_a_new_world(engine).await;
    let mut outsider = Outsider::connect(&world.host.database_url()).await;
    outsider.lock().await;
    sleep(Duration::from_secs(5)).await;
    visit.until_health_is(503);
    outsider.rows("ROLLBACK").await;
    visit.traders.until_all_play_on().await;

    outsider.lock().await;
    sleep(Duration::from_secs(35)).await;
    visit.served.wait_for_log("players are disconnected");
    let Visit { served, before, traders } = visit;
    let told = traders.close().await;
    outsider.rows("ROLLBACK").await;
    assert!(
        eventually(|| served.metric("connections") == 0.0),
        "their last saves never went through"
    );
    // Blows land for the first two seconds of an outage.
    let Findings { lost, duplicated, untold } =
        SavedState::read(&world).await.audit(&before, &told, 5);
    println!(
        "locked for 5 s with nobody disconnected, and for 35 s: {untold} moves saved afterwards; {lost} lost, {duplicated} duplicated"
    );
    assert_eq!((lost, duplicated), (0, 0));

    let visit = Visit::begin(&world, served, 1).await;
    visit.traders.until_all_play_on().await;
    visit.kill_and_audit(&world, "back on the same server").await;
}

/// Runs this program again where it may mount a small disk, which nobody else sees.
pub fn full_disk_in_a_namespace() {
    let mut again = Command::new("unshare");
    again.args(["--map-root-user", "--mount"]).arg(std::env::current_exe().unwrap());
    assert!(again.args(["full-disk", "--inside"]).status().unwrap().success());
}

pub async fn full_disk() {
    let world = TrialWorld::new(Engine::Sqlite, TRADERS, &[]).await;
    // The server's log stays on the large disk.
    let shell = |line: &str| {
        assert!(
            Command::new("sh")
                .args(["-c", line])
                .current_dir(world.host.path(""))
                .status()
                .unwrap()
                .success()
        );
    };
    shell(
        "mkdir small && mount -t tmpfs -o size=16m small small && mv tilekeep.db small && ln -s small/tilekeep.db .",
    );
    let visit = Visit::begin(&world, world.serve(), 0).await;
    let mut ballast = std::fs::File::create(world.host.path("small/ballast")).unwrap();
    while ballast.write_all(&[1; 4096]).is_ok() {}
    visit.until_health_is(503);
    visit.served.wait_for_log("disk is full");
    sleep(Duration::from_secs(5)).await;
    ballast.set_len(0).unwrap();
    visit.until_health_is(200);
    visit.traders.until_all_play_on().await;
    visit.kill_and_audit(&world, "a full disk, with nobody disconnected").await;
    assert_eq!(world.host.sql("PRAGMA integrity_check").await, ["ok"]);
    shell("umount --lazy small");
}

pub async fn freeze(engine: Engine, seconds: u64) {
    let (world, visit) = Visit::in_a_new_world(engine).await;
    visit.served.signal("STOP");
    sleep(Duration::from_secs(seconds)).await;
    visit.served.signal("CONT");
    visit.traders.until_all_play_on().await;
    visit
        .kill_and_audit(&world, &format!("stopped for {seconds} s, with nobody disconnected"))
        .await;
}
