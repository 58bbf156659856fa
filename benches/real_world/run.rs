//! One run: the swarm is measured while an admin browses, and a host reloads and takes a backup.

use std::collections::BTreeMap;
use std::fs;
use std::io::{BufRead, BufReader};
use std::process::Stdio;
use std::sync::atomic::{AtomicBool, Ordering};
use std::thread::{self, sleep};
use std::time::{Duration, Instant};

use serde_json::{Value, json};

use crate::admin;
use crate::common::{ADMIN, Host, Served};
use crate::folder::Prepared;

/// The time of ordinary play before the reload, and again before the backup.
const PAUSE: Duration = Duration::from_secs(3);

/// The swarm ends every connection as soon as it has measured, so the slow steps are read this
/// much before.
const MARGIN: Duration = Duration::from_millis(100);

/// What the host did during the measurement.
struct Chores {
    reload: Duration,
    backup: Duration,
    backup_bytes: u64,
    ended: Instant,
}

/// Prints a run's figures and checks them. Returns its longest walk in milliseconds.
pub fn run(prepared: &Prepared, warm_up: u64, seconds: u64) -> f64 {
    let (host, players) = (prepared.fresh_copy(), prepared.label.recipe.players);
    let mut served = host.serve(&ADMIN);
    let line = format!(
        "swarm --roam --json --host 127.0.0.1 --port {} --pid {} --players {players} \
         --warm-up {warm_up} --seconds {seconds}",
        served.address.port(),
        served.pid()
    );
    let mut swarm = host.command(&Vec::from_iter(line.split(' ')));
    let mut swarm = swarm.stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    let progress = BufReader::new(swarm.stderr.take().unwrap()).lines().map(Result::unwrap);
    let mut progress = progress.inspect(|line| eprintln!("swarm: {line}"));
    assert!(progress.any(|line| line.starts_with("measuring")), "the swarm did not get in");

    let end = Instant::now() + Duration::from_secs(seconds) - MARGIN;
    let (slow_before, logged_before) = (slow_steps(&served), served.log().len());
    let stop = AtomicBool::new(false);
    let (slow_after, log, times, chores) = thread::scope(|scope| {
        let admin = scope.spawn(|| admin::browse(&served, &stop));
        let chores = scope.spawn(|| do_chores(&host, &served));
        sleep(end.saturating_duration_since(Instant::now()));
        stop.store(true, Ordering::Relaxed);
        (slow_steps(&served), served.log(), admin.join(), chores.join())
    });
    progress.for_each(drop);
    let output = swarm.wait_with_output().unwrap();
    assert!(output.status.success(), "the swarm failed");
    let figures: Value = serde_json::from_slice(&output.stdout).unwrap();

    for (key, value) in figures.as_object().unwrap() {
        println!("{key:40} {value}");
    }
    for (part, (before, after)) in ["map", "hub"].iter().zip(slow_before.iter().zip(slow_after)) {
        println!("{:40} {}", format!("slow steps, {part}"), after - before);
    }
    let is_trouble = |line: &&str| line.contains("WARN") || line.contains("ERROR");
    log[logged_before..].lines().filter(is_trouble).for_each(|line| println!("server: {line}"));
    let times = times.unwrap_or_else(|_| panic!("a request of the admin failed"));
    let has_made_a_round = times.contains_key("undo");
    print_requests(times);
    assert!(has_made_a_round, "the admin did not get through a round, so raise --seconds");
    let chores = chores.unwrap_or_else(|_| panic!("the reload or the backup failed"));
    println!("{:40} {:.0?}", "reload", chores.reload);
    println!("{:40} {:.1?} for {} MB", "backup", chores.backup, chores.backup_bytes / 1_000_000);

    assert!(chores.ended < end, "the backup ended after the measurement, so raise --seconds");
    check(&figures, &prepared.label.not_offered);
    assert_eq!(served.metric("map_panics_total"), 0.0, "a map panicked:\n{}", served.log());
    served.signal("TERM");
    assert!(served.wait().success(), "the server did not stop cleanly:\n{}", served.log());
    print!("{}", host.ok(&["ledger", "audit"]));
    figures["walk_max_ms"].as_f64().unwrap()
}

fn slow_steps(served: &Served) -> [f64; 2] {
    ["map", "hub"].map(|part| served.metric(&format!("slow_steps_total{{part=\"{part}\"}}")))
}

fn do_chores(host: &Host, served: &Served) -> Chores {
    sleep(PAUSE);
    let reload = strengthen_the_commonest_npc(served);
    sleep(PAUSE);
    let started = Instant::now();
    host.ok(&["db", "backup", "backup.db"]);
    let backup_bytes = fs::metadata(host.path("backup.db")).unwrap().len();
    Chores { reload, backup: started.elapsed(), backup_bytes, ended: Instant::now() }
}

/// Saves an edit as the page does, and returns the time until it was live.
fn strengthen_the_commonest_npc(served: &Served) -> Duration {
    let commonest = || {
        let npcs = served.get("npcs");
        npcs.as_array().unwrap().iter().max_by_key(|npc| npc["spawned"].as_i64()).unwrap().clone()
    };
    let npc = commonest();
    let (route, hp) = (format!("npcs/{}", npc["id"]), npc["hp"].as_i64().unwrap() + 1);
    let edit = json!({ "version": served.get(&route)["version"], "fields": { "hp": hp } });
    let started = Instant::now();
    let (status, reply) = served.api("PATCH", &route, edit);
    let took = started.elapsed();
    assert_eq!(status, 200, "{reply}");
    assert_eq!(commonest()["hp"], hp, "the edit is not live");
    took
}

fn print_requests(times: BTreeMap<String, Vec<Duration>>) {
    println!("{:44} {:>6} {:>10} {:>10}", "the admin's requests", "count", "median", "longest");
    for (kind, mut times) in times {
        times.sort();
        let (count, median, longest) =
            (times.len(), times[times.len() / 2], times[times.len() - 1]);
        println!("  {kind:42} {count:6} {median:>10.1?} {longest:>10.1?}");
    }
}

/// Fails unless everybody stayed, and did all that the world offers.
fn check(figures: &Value, not_offered: &[String]) {
    assert_eq!(figures["disconnects"], 0, "players were disconnected");
    let figures = figures.as_object().unwrap().iter();
    let done =
        Vec::from_iter(figures.filter_map(|(key, it)| Some((key.strip_suffix("_done")?, it))));
    assert!(!done.is_empty(), "the swarm reported no errands");
    for (errand, count) in done {
        let is_offered = !not_offered.iter().any(|it| it == errand);
        assert!(*count != 0 || !is_offered, "no errand of the kind {errand:?} succeeded");
    }
}
