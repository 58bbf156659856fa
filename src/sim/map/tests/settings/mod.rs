//! Each key of `[rules]`, changed in turn, against what the manual says it does.

mod accounts;
mod adventuring;
mod fights;
mod items;
mod quests;
mod society;
mod town;

use std::collections::BTreeSet;

use eolib::protocol::net::server::*;

use crate::content::settings::KEYS;
use crate::sim::{Action, SessionId};
use crate::testing::kit::TestGame;
use crate::testing::kit::{GOLD, TestWorld};

type Measure = fn(TestWorld) -> i64;

/// A key, a value for it, and what is measured with the default and with that value.
pub(super) type Case = (&'static str, &'static str, Measure, i64, i64);

const CASES: [Case; 31] = [
    ("rules.act_ms", "[1000, 50, 50, 50, 50, 50, 50]", |setup| hits(setup, "Wolf", 10_000), 16, 10),
    ("rules.talk_ms", "1000", lines_in_10_s, 2, 10),
    ("rules.talkers_one_in", "1", lines_in_10_s, 2, 10),
    ("rules.forget_seconds", "5", |setup| hits(setup, "Sheep", 60_000), 47, 7),
    ("rules.chase_distance", "7", |setup| steps(setup, "Wolf", 8), 7, 0),
    ("rules.sight", "3", |setup| hunters_walk(setup, 10_000), 3, 0),
    ("rules.retry_ms", "5000", |setup| hunters_walk(setup.spawn("Crier", (11, 10)), 5000), 5, 0),
    (
        "rules.give_up_seconds",
        "2",
        |setup| hunters_targets(setup.draw('#', (0..40).map(|y| (12, y)))),
        1,
        0,
    ),
    ("rules.disperse_seconds", "5", lured_wolfs_column_after_10_empty_s, 14, 10),
    (
        "rules.search_tiles",
        "100",
        |setup| hunters_walk(setup.draw('#', (1..40).map(|y| (12, y))), 2000),
        3,
        0,
    ),
    (
        "rules.rest_chance",
        "'0%'",
        |setup| steps(setup.set("rules.turn_chance", "'100%'"), "Sheep", 2).min(1),
        0,
        1,
    ),
    (
        "rules.turn_chance",
        "'0%'",
        |setup| directions_taken(setup.set("rules.rest_chance", "'0%'")),
        4,
        1,
    ),
    (
        "rules.max_rest_seconds",
        "100000",
        |setup| directions_taken(setup.set("rules.rest_chance", "'50%'")) / 4,
        1,
        0,
    ),
    ("rules.spawn_radius", "1", npcs_on_one_spawn, 1, 9),
    ("rules.npc_recover_seconds", "50", npc_hp_after_110_s, 60, 70),
    ("rules.npc_recover", "'30%'", npc_hp_after_110_s, 60, 80),
    ("rules.recover_seconds", "30", |setup| hp_from_death(setup, false, 100_000), 600, 800),
    ("rules.recover_standing", "'1%'", |setup| hp_from_death(setup, false, 100_000), 600, 510),
    ("rules.recover_sitting", "'1%'", |setup| hp_from_death(setup, true, 100_000), 700, 510),
    ("rules.respawn_hp", "'25%'", |setup| hp_from_death(setup, false, 0), 500, 250),
    ("rules.drop_owner", "'killer'", owners_id, 1, 2),
    ("rules.npc_drop_protection_seconds", "3", |setup| seconds_protected(setup, 1), 30, 3),
    ("rules.player_drop_protection_seconds", "9", |setup| seconds_protected(setup, 2), 5, 9),
    ("rules.item_expiry_seconds", "40", |setup| stacks_after(setup, 40_000), 2, 0),
    ("rules.max_ground_items", "1", |setup| stacks_after(setup, 0), 2, 1),
    ("rules.reach", "0", gold_from_the_next_tile, 10, 0),
    ("rules.drop_multiplier", "0", |setup| stacks_after(setup, 0), 2, 1),
    ("rules.experience_multiplier", "2.5", |setup| progress(setup).experience.into(), 10, 25),
    ("rules.level_experience", "1", |setup| progress(setup).level.into(), 0, 2),
    (
        "rules.stat_points_per_level",
        "7",
        |setup| progress(setup.set("rules.level_experience", 10)).stat_points.into(),
        3,
        7,
    ),
    (
        "rules.skill_points_per_level",
        "7",
        |setup| progress(setup.set("rules.level_experience", 10)).skill_points.into(),
        4,
        7,
    ),
];

#[test]
fn each_rule_changes_the_game_as_documented() {
    let rules = KEYS.iter().map(|(key, _)| *key).filter(|key| key.starts_with("rules."));
    let cases =
        CASES.into_iter().chain(adventuring::CASES).chain(society::CASES).chain(town::CASES);
    let cases = cases.chain(fights::CASES).chain(items::CASES).chain(accounts::CASES);
    let cases = cases.chain(quests::CASES);
    let tested = BTreeSet::from_iter(cases.clone().map(|case| case.0));
    assert_eq!(BTreeSet::from_iter(rules), tested, "every rule needs a case");
    for (key, value, measure, before, after) in cases {
        assert_eq!(
            (measure(TestWorld::new()), measure(TestWorld::new().set(key, value))),
            (before, after),
            "{key}"
        );
    }
}

fn beside(setup: TestWorld, npc: &str) -> (TestGame, SessionId) {
    let mut game = setup.spawn_with(npc, (5, 6), "speed = 0, respawn_seconds = 9999").start();
    let ann = game.enter_holding("ann", (5, 5), &[(GOLD, 1)]);
    (game, ann)
}

fn hits(setup: TestWorld, npc: &str, ms: i64) -> i64 {
    let (mut game, ann) = beside(setup, npc);
    game.swing(ann, 1);
    game.run(ms);
    game.hits(ann).len() as i64
}

fn lines_in_10_s(setup: TestWorld) -> i64 {
    let mut game = setup.spawn_with("Crier", (5, 7), "amount = 5").start();
    let ann = game.enter("ann", (5, 5));
    game.run(10_000);
    game.take::<NpcPlayerServerPacket>(ann).iter().map(|update| update.chats.len() as i64).sum()
}

fn steps(setup: TestWorld, npc: &str, gap: i32) -> i64 {
    let mut game = setup.spawn(npc, (5 + gap, 5)).start();
    let ann = game.enter("ann", (5, 5));
    game.run(10_000);
    game.steps(ann).len() as i64
}

fn directions_taken(setup: TestWorld) -> i64 {
    let pen = (17..=23).flat_map(|n| [(n, 17), (n, 23), (17, n), (23, n)]);
    let mut game = setup.draw(':', pen).spawn("Sheep", (20, 20)).start();
    let ann = game.enter("ann", (17, 20));
    game.run(300_000);
    BTreeSet::from_iter(game.steps(ann).iter().map(|step| i32::from(step.direction))).len() as i64
}

fn npcs_on_one_spawn(setup: TestWorld) -> i64 {
    let mut game = setup.spawn_with("Sheep", (9, 9), "amount = 50").start();
    let ann = game.enter("ann", (5, 5));
    game.nearby(ann).npcs.len() as i64
}

fn npc_hp_after_110_s(setup: TestWorld) -> i64 {
    let (mut game, ann) = beside(setup, "Sheep");
    game.provoke(ann, 1, 50);
    game.run(110_000);
    game.npc(1).hp.into()
}

fn hp_from_death(setup: TestWorld, sits: bool, ms: i64) -> i64 {
    let mut game = setup.start();
    let ann = game.enter_as("ann", (5, 5), |record| record.standing.hp = 0);
    game.character(ann).standing.sitting = sits;
    game.run(ms);
    game.character(ann).standing.hp.into()
}

fn owners_id(setup: TestWorld) -> i64 {
    let (mut game, ann) = beside(setup, "Pinata");
    game.npc(1).hp = 9;
    game.provoke(ann, 1, 8);
    let bo = game.enter("bo", (4, 6));
    game.swing(bo, 1);
    game.one::<NpcSpecServerPacket>(bo).npc_killed_data.killer_id.into()
}

/// Ann's loot lies there as stack 1, and her own gold as stack 2.
fn littered(setup: TestWorld) -> (TestGame, SessionId) {
    let (mut game, ann) = beside(setup, "Pinata");
    game.swing(ann, 1);
    game.act(ann, Action::Drop { item: GOLD, amount: 1, tile: None });
    (game, ann)
}

fn seconds_protected(setup: TestWorld, uid: i32) -> i64 {
    let (mut game, _) = littered(setup);
    let bo = game.enter("bo", (4, 5));
    for _ in 0..60 {
        game.act(bo, Action::PickUp { uid });
        game.run(1000);
    }
    game.take::<ItemSpecServerPacket>(bo).len() as i64
}

fn stacks_after(setup: TestWorld, ms: i64) -> i64 {
    let (mut game, _) = littered(setup);
    game.run(ms);
    game.ground().len() as i64
}

fn gold_from_the_next_tile(setup: TestWorld) -> i64 {
    let (mut game, ann) = littered(setup);
    game.act(ann, Action::PickUp { uid: 1 });
    game.character(ann).holdings.amount(GOLD).into()
}

fn progress(setup: TestWorld) -> crate::records::Progress {
    let (mut game, ann) = littered(setup);
    *game.character(ann).holdings.progress()
}

fn hunt(setup: TestWorld, ms: i64) -> (TestGame, SessionId) {
    let setup = setup.npc("name = 'Hound', type = 'aggressive', hp = 1, brain = 'hunter'");
    let mut game = setup.spawn("Hound", (10, 10)).start();
    let ann = game.enter("ann", (14, 10));
    game.run(ms);
    (game, ann)
}

fn lured_wolfs_column_after_10_empty_s(setup: TestWorld) -> i64 {
    let mut game = setup.spawn("Wolf", (10, 10)).start();
    let ann = game.enter("ann", (15, 10));
    game.run(5000);
    game.leave(ann);
    game.run(10_000);
    game.enter("bo", (39, 39));
    game.npc_tile(1).0.into()
}

fn hunters_walk(setup: TestWorld, ms: i64) -> i64 {
    let (mut game, ann) = hunt(setup, ms);
    game.steps(ann).len() as i64
}

fn hunters_targets(setup: TestWorld) -> i64 {
    hunt(setup, 6000).0.npc(1).decision.target.is_some().into()
}
