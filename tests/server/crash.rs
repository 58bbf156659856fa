//! `kill -9` of the real binary, with simulated players at play.

use std::collections::BTreeMap;
use std::time::Duration;

use futures_util::future::{join, join_all};
use tilekeep::bot::{Bot, Gateway, View};

use crate::common::engine::{Engine, Outsider, on_each_engine};
use crate::common::{Host, Served};

const NAMES: [&str; 8] = ["ann", "bo", "cy", "di", "ed", "flo", "gil", "hy"];

async fn join_everyone(served: &Served) -> Vec<Bot> {
    let game = Gateway::tcp(served.address);
    join_all(NAMES.map(|name| game.join(name))).await.into_iter().map(Result::unwrap).collect()
}

/// Lets everyone play until there are this many pickups in the database, and kills the server.
/// Returns what each player had been told by then.
async fn play_until_killed(served: Served, database: &mut Outsider, pickups: i64) -> Vec<View> {
    let mut bots = join_everyone(&served).await;
    let watch = async {
        let taken = "SELECT (SELECT count(*) FROM drops) - (SELECT count(*) FROM ground_items)";
        for _ in 0..6000 {
            if database.rows(taken).await[0].parse::<i64>().unwrap() >= pickups {
                return drop(served);
            }
            tokio::time::sleep(Duration::from_millis(50)).await;
        }
        panic!("too few pickups: {}", served.log());
    };
    join(watch, join_all(bots.iter_mut().map(|bot| bot.play(Duration::from_secs(3600))))).await;
    bots.iter().map(Bot::view).collect()
}

/// What was seen must be logged once and in order. `untold` more rows may be logged.
#[track_caller]
fn assert_logged<T: PartialEq + std::fmt::Debug>(seen: &[T], logged: &[T], untold: usize) {
    let mut rows = logged.iter();
    let is_each_logged = seen.iter().all(|event| rows.any(|row| row == event));
    assert!(
        is_each_logged && logged.len() <= seen.len() + untold,
        "saw {seen:?}, logged {logged:?}"
    );
}

/// Kills a server in mid-play, and checks that the next one has all that the players were told.
pub async fn crash_and_audit(host: &Host, config: &[&str], url: &str, pickups: i64) -> Vec<View> {
    let served = host.serve(config);
    let mut database = Outsider::connect(url).await;
    let told = play_until_killed(served, &mut database, pickups).await;

    let served = host.serve(config);
    let kept: Vec<View> = join_everyone(&served).await.iter().map(Bot::view).collect();
    let mut totals = BTreeMap::new();
    for ((name, told), kept) in NAMES.iter().zip(&told).zip(&kept) {
        assert!(kept.experience() >= told.experience(), "{name} lost experience");
        for (item, amount) in told.inventory() {
            assert!(kept.inventory().get(item) >= Some(amount), "{name} lost item {item}");
        }
        kept.inventory()
            .iter()
            .for_each(|(item, amount)| *totals.entry(*item).or_insert(0) += amount);

        let logged = |columns, table| {
            format!("SELECT {columns} FROM {table} WHERE character_name = '{name}' ORDER BY batch")
        };
        let kills = Vec::from_iter(told.kills().iter().map(i32::to_string));
        // One kill may have been committed in the last instant, and never told.
        assert_logged(&kills, &database.rows(&logged("npc_id", "kills")).await, 1);
        // A drop's owner is not told if they walked out of view while someone else made the kill.
        let for_another = format!(
            "SELECT 1 FROM drops d JOIN kills k USING (batch, entry) WHERE d.character_name = '{name}' AND k.character_name != '{name}'"
        );
        let untold = 1 + database.rows(&for_another).await.len();
        let drops = Vec::from_iter(
            told.loot().iter().map(|stack| format!("{}|{}", stack.item, stack.amount)),
        );
        assert_logged(&drops, &database.rows(&logged("item_id, amount", "drops")).await, untold);
    }
    let picked_up = "SELECT item_id, sum(amount) FROM (SELECT item_id, amount FROM drops UNION ALL SELECT item_id, -amount FROM ground_items) AS moves
                     GROUP BY item_id HAVING sum(amount) != 0 ORDER BY item_id";
    assert_eq!(
        Vec::from_iter(totals.iter().map(|(item, amount)| format!("{item}|{amount}"))),
        database.rows(picked_up).await,
        "what is held and what lies about is all that dropped"
    );
    assert!(told.iter().any(|view| !view.inventory().is_empty()));
    let count = |events: fn(&View) -> usize| told.iter().map(events).sum::<usize>();
    println!(
        "{} kills and {} drops seen; {totals:?} held",
        count(|view| view.kills().len()),
        count(|view| view.loot().len())
    );
    told
}

async fn the_starter_world_keeps_everything_through_kill_9(engine: Engine) {
    let host = Host::new();
    host.ok(&["init", "."]);
    host.write("config.toml", "world.start = [2, 9, 10]\n");
    let host = host.on(engine);
    crash_and_audit(&host, &[], &host.database_url(), 4).await;
}

on_each_engine!(the_starter_world_keeps_everything_through_kill_9);
