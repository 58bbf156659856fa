//! Holds what many real kills drop against the odds that admins are shown.

use std::collections::BTreeMap;

use super::*;
use crate::content::drops::{Circumstances, Odds};

const OWN: &str = "drops = [{ item = 10, chance = '1 in 40' }, { item = 11, chance = '60%' }]";
const RATES: &str = "drops = [{ item = 10, rate = 6400 }, { item = 11, rate = 32000 }]";
const FULL: &str = "drops = [{ item = 10, chance = '2%' }, { item = 11, chance = '98%' }]";
const EXTRA: &str = "extra_drops = [{ item = 12, chance = '30%' }, { item = 13, chance = '5%' }]";
const SHARED: &str = "drop_tables = ['Gems']";
const EACH: &str = "drop_tables = ['Hoard']";
const PROTECTED: &str =
    "drops = [{ item = 10, chance = '10%', sure_by = 5 }, { item = 11, chance = '50%' }]";
const CONDITIONS: &str = "drops = [{ item = 10, chance = '70%', min_level = 1 }, \
    { item = 11, chance = '40%', max_level = 0 }, { item = 12, chance = '5%', class = 1 }]";

const TABLES: &str = "[{ name = 'Gems', drops = [{ item = 14, chance = '10%' }, { item = 15, chance = '20%' }] }, \
    { name = 'Hoard', each_player = true, drops = [{ item = 16, chance = '25%' }] }, \
    { name = 'Gifts', global = true, event = 'Feast', drops = [{ item = 17, chance = '4%' }] }]";

/// A kind of roll, or a mixture: the NPC's keys, the multiplier of the rules, that of an event that
/// is on, and the percentage of each item that a player should get.
struct Case(&'static [&'static str], f64, Option<f64>, &'static [(i32, f64)]);

const CASES: [Case; 11] = [
    Case(&[OWN], 1.0, None, &[(10, 2.5), (11, 60.0)]),
    Case(&[RATES], 1.0, None, &[(10, 10.0), (11, 45.0)]),
    Case(&[EXTRA], 1.0, None, &[(12, 30.0), (13, 5.0)]),
    Case(&[SHARED], 1.0, None, &[(14, 10.0), (15, 20.0)]),
    Case(&[EACH], 1.0, None, &[(16, 25.0)]),
    Case(&[PROTECTED], 1.0, None, &[(10, 24.419), (11, 50.0)]),
    Case(&[CONDITIONS], 1.0, None, &[(11, 40.0), (12, 5.0)]),
    Case(&[FULL], 2.0, None, &[(10, 4.0), (11, 96.0)]),
    Case(&[RATES], 1.0, Some(1.5), &[(10, 15.0), (11, 67.5), (17, 6.0)]),
    Case(
        &[OWN, EXTRA, SHARED],
        1.0,
        None,
        &[(10, 2.5), (11, 60.0), (12, 30.0), (13, 5.0), (14, 10.0), (15, 20.0)],
    ),
    Case(
        &[PROTECTED, EXTRA, "drop_tables = ['Gems', 'Hoard']"],
        0.5,
        Some(4.0),
        &[
            (10, 29.748),
            (11, 80.0),
            (12, 60.0),
            (13, 10.0),
            (14, 20.0),
            (15, 40.0),
            (16, 50.0),
            (17, 8.0),
        ],
    ),
];

fn start(Case(keys, multiplier, event, _): &Case) -> TestGame {
    let year = if event.is_some() { 1970 } else { 2970 };
    let event = format!(
        "[{{ name = 'Feast', from = {year}-01-01T00:00:00Z, until = 3000-01-01T00:00:00Z, drop_multiplier = {} }}]",
        event.unwrap_or(1.0)
    );
    TestWorld::new()
        .items(&String::from_iter(
            (10..18).map(|id| format!("{{ id = {id}, name = 'Prize {id}' }},")),
        ))
        .set("rules.drop_multiplier", multiplier)
        .set("rules.max_ground_items", 20)
        .set("rules.npc_drop_protection_seconds", 0)
        .set("drop_table", TABLES)
        .set("event", event)
        .npc(&format!("name = 'Bag', type = 'passive', hp = 1, {}", keys.join(", ")))
        .spawn_with("Bag", (5, 6), "speed = 7, respawn_seconds = 0")
        .start()
}

/// Returns the worst row's distance from its odds, in standard deviations.
fn worst_deviation(case: &Case, kills: usize) -> f64 {
    let mut game = start(case);
    let [ann, bo] = [("ann", (5, 5)), ("bo", (4, 6))].map(|(name, tile)| game.enter(name, tile));
    let (mut counts, mut nothing) = (BTreeMap::<(i32, i32), f64>::new(), 0);
    for _ in 0..kills {
        game.provoke(bo, 1, 0);
        game.swing(ann, 1);
        let drops = super::drops::kills(&game).pop().unwrap().drops;
        nothing += usize::from(drops.iter().all(|(stack, _)| stack.owner != 1));
        drops.iter().for_each(|(it, _)| *counts.entry((it.owner, it.item)).or_default() += 1.0);
        game.now_ms += 1050;
        game.input(None);
        game.forget_the_past();
    }
    let content = game.map.scene().content.clone();
    let now = Circumstances {
        level: Some(0),
        class: Some(1),
        ..Circumstances::at(&content, game.now_ms)
    };
    let loot = content.loot(content.find_npc("Bag").unwrap(), Some(1), &now);
    let mut shown = Vec::from_iter(loot.odds().into_iter().filter(|odds| odds.applies));
    shown.sort_by_key(|odds| odds.row.item);
    assert_eq!(shown.len(), case.3.len());
    for (odds, (item, percent)) in shown.iter().zip(case.3) {
        assert!(
            odds.row.item == *item && (odds.chance() * 100.0 - percent).abs() < 0.005,
            "{:?}: {item}",
            case.0
        );
    }
    assert_about(nothing, kills, loot.nothing());

    let mut deviation = |owner, odds: &Odds<'_>| {
        let count = counts.remove(&(owner, odds.row.item)).unwrap_or(0.0);
        (count - odds.chance() * kills as f64).abs() / (odds.variance() * kills as f64).sqrt()
    };
    let for_bo = shown.iter().filter(|odds| odds.origin.is_for_each_player()).map(|odds| (2, odds));
    let all = shown.iter().map(|odds| (1, odds)).chain(for_bo);
    let worst = all.map(|(owner, odds)| deviation(owner, odds)).fold(0.0, f64::max);
    assert_eq!(counts, [].into(), "nothing else may drop");
    worst
}

fn check_every_case(kills: usize) {
    for case in &CASES {
        let worst = worst_deviation(case, kills);
        println!("{kills} kills, {worst:.2} deviations at most: {:?}", case.0);
        assert!(worst < 4.0);
    }
}

#[test]
fn kills_agree_with_the_odds_shown_for_each_kind_of_roll_and_for_mixtures() {
    check_every_case(1000);
}

/// `TILEKEEP_KILLS` is the number of kills in each case.
#[test]
#[ignore = "slow unless it is built for release"]
fn many_kills_agree_with_the_odds_shown() {
    check_every_case(std::env::var("TILEKEEP_KILLS").map_or(10_000, |it| it.parse().unwrap()));
}
