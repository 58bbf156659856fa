use std::collections::BTreeMap;
use std::sync::Arc;
use std::time::Duration;

use futures_util::future::{Either, select, select_all};

use super::*;
use crate::World;
use crate::bot::swarm::{Layout, routine};
use crate::harness::Harness;
use crate::testing::kit::TestWorld;

const NAMES: [&str; 6] = ["ann", "bo", "cy", "di", "ed", "flo"];

/// Has players roam beside one who stands still and answers nobody.
/// Returns the readings, and fails if anybody is disconnected.
fn roam(world: World, players: usize, seconds: u64) -> Readings {
    let readings = Arc::new(Mutex::new(Readings::new(Duration::from_millis(625))));
    let played: Result<()> = Harness::new(&world).run(async |game| {
        let mut roamers = Vec::new();
        for (n, name) in (0..).zip(NAMES).take(players) {
            let bot = game.join(name).await?;
            roamers.push(Box::pin(routine::play(bot, Layout::Roam, n, readings.clone())));
        }
        let mut idler = game.join("idler").await?;
        let waited = Box::pin(idler.wait(Duration::from_secs(seconds)));
        match select(select_all(roamers), waited).await {
            Either::Left(((disconnect, ..), _)) => Err(disconnect),
            Either::Right((waited, _)) => waited,
        }
    });
    played.unwrap();
    lock(&readings).take()
}

fn actions(readings: &Readings) -> u64 {
    readings.actions.values().sum()
}

fn tally(readings: &Readings, errand: Errand) -> Tally {
    readings.errands.get(&errand).cloned().unwrap_or_default()
}

/// Makes a room of 8 by 8 tiles around the start, in which everybody sees everybody.
fn room() -> TestWorld {
    TestWorld::new().draw('#', (0..10).flat_map(|n| [(n, 0), (n, 9), (0, n), (9, n)]))
}

fn market() -> World {
    let script = r#"Main { questname "Alms" version 1 }
        State Begin { action AddNpcText(1, "Gold?") action AddNpcInput(1, 1, "Yes")
                      rule InputNpc(1) goto Pay }
        State Pay { action GiveItem(1, 20) action Reset() }"#;
    let content = r#"
        item = [{ id = 1, name = "Gold" }, { id = 2, name = "Cap", type = "hat" },
                { id = 3, name = "Hood", type = "hat" }]
        npc = [{ id = 1, name = "Hatter", type = "shop" },
               { id = 2, name = "Monk", type = "quest", behavior = 1 }]
        [[shop]]
        name = "Hats"
        npcs = ["Hatter"]
        trades = [{ item = "Cap", buy = 2, sell = 1 }, { item = "Hood", buy = 2, sell = 1 }]
        [[map]]
        id = 1
        grid = "........\n........\n........\n........\n........\n........"
        spawns = [{ npc = 1, at = [0, 0], speed = 7 }, { npc = 2, at = [7, 0], speed = 7 }]
        warps = [{ at = [7, 5], to = [1, 3, 3], door = true }]
    "#;
    let files = [
        ("config.toml", "world.start = [1, 3, 2]\nworld.seed = 1"),
        ("data/world.toml", content),
        ("data/quests/00001.eqf", script),
    ];
    World::from_memory(&files.map(|(name, text)| (name.into(), text.into())).into(), &[]).unwrap()
}

#[test]
fn roamers_finish_every_kind_of_errand_at_about_two_actions_a_second() {
    let readings = roam(market(), 6, 900);
    for (errand, ..) in ERRANDS {
        let Tally { done, failed, .. } = tally(&readings, errand);
        // An invitation also fails when it goes to the idler, or to a member of another party.
        let allowed = if errand == Errand::Party { 2 * done } else { done / 2 };
        assert!(done >= 5 && failed <= allowed, "{errand:?} in {:#?}", readings.errands);
    }
    assert!((9000..12_000).contains(&actions(&readings)), "{:?}", readings.actions);
    assert_eq!(readings.late_walks, 0);
}

#[test]
fn each_step_of_an_errand_is_timed_and_so_is_the_step_onto_the_warp() {
    let readings = roam(room().warp((8, 8), "to = [1, 1, 1]").world(), 1, 600);
    assert!(tally(&readings, Errand::Warp).done >= 5, "{:?}", readings.errands);
    // The last step may be under way, and is counted only when it is over.
    let answered = readings.walks.count() + readings.refused_walks;
    assert!((0..=1).contains(&(answered - readings.actions[&Activity::Walk])), "{answered}");
}

#[test]
fn errands_that_cannot_succeed_are_counted_and_soon_given_up() {
    let world = room()
        .warp((12, 5), "to = [2, 5, 5]")
        .spawn_with("Crier", (1, 1), "speed = 7")
        .npc("name = 'Mute', type = 'quest', behavior = 9")
        .spawn_with("Mute", (8, 1), "speed = 7")
        .spawn_with("Pinata", (5, 6), "amount = 3, respawn_seconds = 0");
    let readings = roam(world.world(), 1, 900);
    for errand in [Errand::Warp, Errand::Buy, Errand::Quest, Errand::Trade, Errand::Party] {
        let Tally { done, failed, last_failure } = tally(&readings, errand);
        assert!(done == 0 && failed >= 5 && last_failure.is_some(), "{:#?}", readings.errands);
    }
    assert!(actions(&readings) > 1600, "{:?}", readings.actions);
}

#[test]
fn roamers_who_die_again_and_again_play_on() {
    let world = room().warp((8, 8), "to = [1, 1, 1]").spawn("Reaper", (2, 2));
    let readings = roam(world.world(), 4, 600);
    assert!(readings.deaths > 40, "{}", readings.deaths);
    assert!(actions(&readings) > 3600, "{:?}", readings.actions);
}

#[test]
fn the_same_seeds_give_the_same_errands() {
    let [first, second]: [(BTreeMap<_, _>, _); 2] =
        [(); 2].map(|()| roam(market(), 3, 200)).map(|it| (it.errands, it.actions));
    assert!(first.0.values().any(|tally| tally.done > 0));
    assert_eq!(first, second);
}
