//! Players who come and go in the starter world, politely or not, over both transports.

use std::sync::Arc;
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;
use std::time::Duration;

use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg64Mcg;
use tilekeep::bot::{Gateway, Result};
use tokio::task::JoinSet;
use tokio::time::{sleep, timeout};

use crate::common::engine::Engine;
use crate::common::{ADMIN, Host, Served, eventually};
use crate::gauges::{memory_mb, open_files};
use crate::world::name;

/// How many play at once. Each seat has several accounts, made at their first visit.
const SEATS: usize = 60;

/// The highest allowed ratio of the last third's mean memory to the middle third's.
const MOST_GROWTH: f64 = 1.03;

/// Each of the server's periodic reads leaves a timer task for a minute. Their number levels off
/// after this long, and then varies by a few.
const TIMERS_LEVEL_OFF: Duration = Duration::from_secs(62);
const TIMERS_VARY_BY: f64 = 5.0;

async fn visit(game: &Gateway, name: &str, dice: &mut Pcg64Mcg) -> Result<()> {
    let stay = Duration::from_millis(dice.random_range(1000..40_000));
    let manner = dice.random_range(0..10);
    if manner == 0 {
        // This player gives up somewhere in its login.
        let _ = timeout(stay / 400, game.join(name)).await;
        return Ok(());
    }
    let mut bot = game.join(name).await?;
    bot.say_to_all("hello").await?;
    // The player is cut off in the middle of whatever it is doing.
    let _ = timeout(stay, bot.play(stay * 2)).await;
    match manner {
        1 => bot.send_bytes(&[1, 254]),
        2 => bot.freeze(true),
        _ => return Ok(()),
    }
    sleep(Duration::from_secs(5)).await;
    Ok(())
}

/// Counts the server's tasks and open files, once nobody is connected.
fn at_rest(served: &Served) -> (f64, usize) {
    assert!(eventually(|| served.metric("connections") == 0.0), "connections are left");
    // A closing socket gets two seconds.
    std::thread::sleep(Duration::from_secs(3));
    let tasks = served.metric("tasks");
    std::thread::sleep(Duration::from_secs(1));
    (tasks, open_files(served))
}

pub async fn soak(engine: Engine, minutes: u64) {
    let host = Host::new();
    host.ok(&["init", "."]);
    host.write("config.toml", "server.websocket_port = 0\nworld.start = [2, 9, 10]\n");
    let host = host.on(engine);
    let served = host.serve(&ADMIN);
    let websocket = served.line.split("ws://").nth(1).unwrap().split(": ").next().unwrap();
    let games = [Gateway::tcp(served.address), Gateway::websocket(websocket.parse().unwrap())];
    sleep(TIMERS_LEVEL_OFF).await;
    let before = at_rest(&served);

    let (mut seats, [visits, failed]) =
        (JoinSet::new(), [(); 2].map(|()| Arc::new(AtomicU64::new(0))));
    for seat in 0..SEATS {
        let (game, visits, failed) = (games[seat % 2].clone(), visits.clone(), failed.clone());
        let mut dice = Pcg64Mcg::seed_from_u64(seat as u64);
        seats.spawn(async move {
            sleep(Duration::from_millis(200 * seat as u64)).await;
            for account in (0..5).cycle() {
                let outcome = visit(&game, &name(seat * 5 + account), &mut dice).await;
                if outcome.is_ok() { &visits } else { &failed }.fetch_add(1, Relaxed);
                sleep(Duration::from_millis(200)).await;
            }
        });
    }
    let mut memory = Vec::new();
    for sample in 1..=minutes * 6 {
        sleep(Duration::from_secs(10)).await;
        memory.push(memory_mb(&served, "VmRSS"));
        if sample % 6 == 0 {
            let [players, tasks] = ["players", "tasks"].map(|name| served.metric(name));
            let (minute, files, memory) = (sample / 6, open_files(&served), memory.last().unwrap());
            println!(
                "minute {minute}: {memory:.1} MB, {players} players, {tasks} tasks, {files} files"
            );
        }
    }
    seats.shutdown().await;
    let after = at_rest(&served);

    let thirds =
        memory.chunks(memory.len() / 3).map(|third| third.iter().sum::<f64>() / third.len() as f64);
    let thirds = Vec::from_iter(thirds);
    let (visits, failed, saves) =
        (visits.load(Relaxed), failed.load(Relaxed), served.metric("batches_total"));
    println!(
        "{visits} visits and {failed} that failed, {saves} saves; mean MB by thirds {thirds:.1?}"
    );
    println!("tasks and files with nobody connected: {before:?} before, {after:?} after");
    assert!(after.0 <= before.0 + TIMERS_VARY_BY && after.1 <= before.1);
    assert_eq!(served.metric("map_panics_total"), 0.0);
    assert!(failed * 100 <= visits && thirds[2] <= thirds[1] * MOST_GROWTH);
}
