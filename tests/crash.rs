//! `kill -9` of the real binary, with simulated players at play.

#![allow(clippy::unwrap_used, clippy::indexing_slicing, reason = "a panic is how a test fails")]

mod common;

use std::collections::BTreeMap;
use std::time::Duration;

use common::{Host, SHARED, Served};
use futures_util::future::{join, join_all};
use sqlx::SqliteConnection;
use tilekeep::bot::{Bot, Gateway, View};

const NAMES: [&str; 8] = ["ann", "bo", "cy", "di", "ed", "flo", "gil", "hy"];

async fn join_everyone(served: &Served) -> Vec<Bot> {
    let game = Gateway::tcp(served.address);
    join_all(NAMES.map(|name| game.join(name))).await.into_iter().map(Result::unwrap).collect()
}

/// Lets everyone play until there are this many pickups in the database, and kills the server.
/// Gives what each player had been told by then.
async fn play_until_killed(
    served: Served,
    database: &mut SqliteConnection,
    pickups: i64,
) -> Vec<View> {
    let mut bots = join_everyone(&served).await;
    let watch = async {
        let taken = "SELECT (SELECT count(*) FROM drops) - (SELECT count(*) FROM ground_items)";
        for _ in 0..6000 {
            if sqlx::query_scalar::<_, i64>(taken).fetch_one(&mut *database).await.unwrap()
                >= pickups
            {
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

async fn crash_and_audit(host: &Host, config: &[&str], pickups: i64) -> Vec<View> {
    let served = host.serve(config);
    let mut database = host.database("world/tilekeep.db").await;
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

        let kills =
            sqlx::query_scalar("SELECT npc_id FROM kills WHERE character_name = $1 ORDER BY batch")
                .bind(name);
        // One kill may have been committed in the last instant, and never told.
        assert_logged(told.kills(), &kills.fetch_all(&mut database).await.unwrap(), 1);
        let drops = sqlx::query_as(
            "SELECT item_id, amount FROM drops WHERE character_name = $1 ORDER BY batch",
        )
        .bind(name);
        let seen: Vec<(i32, i32)> =
            told.loot().iter().map(|stack| (stack.item, stack.amount)).collect();
        // Nor is an owner told who has walked out of view while someone else made the kill.
        let for_another = sqlx::query_scalar(
            "SELECT count(*) FROM drops d JOIN kills k USING (batch, entry) WHERE d.character_name = $1 AND k.character_name != $1",
        );
        let for_another: u32 = for_another.bind(name).fetch_one(&mut database).await.unwrap();
        assert_logged(
            &seen,
            &drops.fetch_all(&mut database).await.unwrap(),
            1 + for_another as usize,
        );
    }
    let picked_up = "SELECT item_id, sum(amount) FROM (SELECT item_id, amount FROM drops UNION ALL SELECT item_id, -amount FROM ground_items)
                     GROUP BY item_id HAVING sum(amount) != 0";
    let picked_up: Vec<(i32, i32)> =
        sqlx::query_as(picked_up).fetch_all(&mut database).await.unwrap();
    assert_eq!(
        totals,
        BTreeMap::from_iter(picked_up),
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

#[tokio::test]
async fn p1_p2_the_starter_world_keeps_everything_through_kill_9() {
    let host = Host::new();
    host.ok(&["init", "world"]);
    crash_and_audit(&host, &["--config", "world", "--set", "world.start=[2, 9, 10]"], 4).await;
}

#[tokio::test]
#[ignore = "needs ../shared"]
async fn the_imported_rosco_world_keeps_everything_through_kill_9() {
    let host = Host::new();
    host.ok(&["import", &format!("{SHARED}/worlds/rosco"), "--into", "world"]);
    let told = crash_and_audit(&host, &["--config", "world"], 6).await;
    assert!(
        told.iter().any(|view| !view.kills().is_empty() && view.map() != 192),
        "they start indoors, on map 192"
    );
}
