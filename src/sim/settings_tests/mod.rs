//! Each key of `[rules]`, changed in turn, against what the manual says it does.

mod adventuring;
mod society;
mod town;

use eolib::protocol::net::server::*;

use super::stage::Stage;
use super::{Action, SessionId};
use crate::content::settings::KEYS;
use crate::testing::{GOLD, Scene};

type Measure = fn(Scene) -> i64;

/// A key, a value for it, and what is measured with the default and with that value.
pub(super) type Case = (&'static str, &'static str, Measure, i64, i64);

const CASES: [Case; 31] = [
    ("rules.act_ms", "[1000, 50, 50, 50, 50, 50, 50]", |scene| hits(scene, "Wolf", 10_000), 16, 10),
    ("rules.talk_ms", "1000", lines_in_10_s, 2, 10),
    ("rules.talkers_one_in", "1", lines_in_10_s, 2, 10),
    ("rules.forget_seconds", "5", |scene| hits(scene, "Sheep", 60_000), 47, 7),
    ("rules.chase_distance", "7", |scene| steps(scene, "Wolf", 8), 7, 0),
    ("rules.sight", "3", |scene| hunters_walk(scene, 10_000), 3, 0),
    ("rules.retry_ms", "5000", |scene| hunters_walk(scene.spawn("Crier", (11, 10)), 5000), 5, 0),
    (
        "rules.give_up_seconds",
        "2",
        |scene| hunters_targets(scene.draw('#', (0..40).map(|y| (12, y)))),
        1,
        0,
    ),
    ("rules.disperse_seconds", "5", lured_wolfs_column_after_10_empty_s, 14, 10),
    (
        "rules.search_tiles",
        "100",
        |scene| hunters_walk(scene.draw('#', (1..40).map(|y| (12, y))), 2000),
        3,
        0,
    ),
    (
        "rules.rest_chance",
        "'0%'",
        |scene| steps(scene.set("rules.turn_chance", "'100%'"), "Sheep", 2).min(1),
        0,
        1,
    ),
    (
        "rules.turn_chance",
        "'0%'",
        |scene| directions_taken(scene.set("rules.rest_chance", "'0%'")),
        4,
        1,
    ),
    (
        "rules.max_rest_seconds",
        "100000",
        |scene| directions_taken(scene.set("rules.rest_chance", "'50%'")) / 4,
        1,
        0,
    ),
    ("rules.spawn_radius", "1", npcs_on_one_spawn, 1, 9),
    ("rules.npc_recover_seconds", "50", npc_hp_after_110_s, 60, 70),
    ("rules.npc_recover", "'30%'", npc_hp_after_110_s, 60, 80),
    ("rules.recover_seconds", "30", |scene| hp_from_death(scene, false, 100_000), 600, 800),
    ("rules.recover_standing", "'1%'", |scene| hp_from_death(scene, false, 100_000), 600, 510),
    ("rules.recover_sitting", "'1%'", |scene| hp_from_death(scene, true, 100_000), 700, 510),
    ("rules.respawn_hp", "'25%'", |scene| hp_from_death(scene, false, 0), 500, 250),
    ("rules.drop_owner", "'killer'", owners_id, 1, 2),
    ("rules.npc_drop_protection_seconds", "3", |scene| seconds_protected(scene, 1), 30, 3),
    ("rules.player_drop_protection_seconds", "9", |scene| seconds_protected(scene, 2), 5, 9),
    ("rules.item_expiry_seconds", "40", |scene| stacks_after(scene, 40_000), 2, 0),
    ("rules.max_ground_items", "1", |scene| stacks_after(scene, 0), 2, 1),
    ("rules.reach", "0", gold_from_the_next_tile, 10, 0),
    ("rules.drop_multiplier", "0", |scene| stacks_after(scene, 0), 2, 1),
    ("rules.experience_multiplier", "2.5", |scene| progress(scene).experience.into(), 10, 25),
    ("rules.level_experience", "1", |scene| progress(scene).level.into(), 0, 2),
    (
        "rules.stat_points_per_level",
        "7",
        |scene| progress(scene.set("rules.level_experience", 10)).stat_points.into(),
        3,
        7,
    ),
    (
        "rules.skill_points_per_level",
        "7",
        |scene| progress(scene.set("rules.level_experience", 10)).skill_points.into(),
        4,
        7,
    ),
];

#[test]
fn p45_each_rule_changes_the_game_as_documented() {
    let rules = KEYS.iter().map(|(key, _)| *key).filter(|key| key.starts_with("rules."));
    let cases =
        CASES.into_iter().chain(adventuring::CASES).chain(society::CASES).chain(town::CASES);
    assert!(rules.eq(cases.clone().map(|case| case.0)), "every rule needs a case");
    for (key, value, measure, before, after) in cases {
        assert_eq!(
            (measure(Scene::new()), measure(Scene::new().set(key, value))),
            (before, after),
            "{key}"
        );
    }
}

fn beside(scene: Scene, npc: &str) -> (Stage, SessionId) {
    let mut stage = scene.spawn_with(npc, (5, 6), "speed = 0, respawn_seconds = 9999").stage();
    let ann = stage.enter_holding("ann", (5, 5), &[(GOLD, 1)]);
    (stage, ann)
}

fn hits(scene: Scene, npc: &str, ms: i64) -> i64 {
    let (mut stage, ann) = beside(scene, npc);
    stage.swing(ann, 1);
    stage.run(ms);
    stage.hits(ann).len() as i64
}

fn lines_in_10_s(scene: Scene) -> i64 {
    let mut stage = scene.spawn_with("Crier", (5, 7), "amount = 5").stage();
    let ann = stage.enter("ann", (5, 5));
    stage.run(10_000);
    stage.take::<NpcPlayerServerPacket>(ann).iter().map(|update| update.chats.len() as i64).sum()
}

fn steps(scene: Scene, npc: &str, gap: i32) -> i64 {
    let mut stage = scene.spawn(npc, (5 + gap, 5)).stage();
    let ann = stage.enter("ann", (5, 5));
    stage.run(10_000);
    stage.steps(ann).len() as i64
}

fn directions_taken(scene: Scene) -> i64 {
    let pen = (17..=23).flat_map(|n| [(n, 17), (n, 23), (17, n), (23, n)]);
    let mut stage = scene.draw(':', pen).spawn("Sheep", (20, 20)).stage();
    let ann = stage.enter("ann", (17, 20));
    stage.run(300_000);
    std::collections::BTreeSet::from_iter(
        stage.steps(ann).iter().map(|step| i32::from(step.direction)),
    )
    .len() as i64
}

fn npcs_on_one_spawn(scene: Scene) -> i64 {
    let mut stage = scene.spawn_with("Sheep", (9, 9), "amount = 50").stage();
    let ann = stage.enter("ann", (5, 5));
    stage.map.nearby(ann).unwrap().npcs.len() as i64
}

fn npc_hp_after_110_s(scene: Scene) -> i64 {
    let (mut stage, ann) = beside(scene, "Sheep");
    stage.provoke(ann, 1, 50);
    stage.run(110_000);
    stage.npc(1).hp.into()
}

fn hp_from_death(scene: Scene, sits: bool, ms: i64) -> i64 {
    let mut stage = scene.stage();
    let ann = stage.enter_as("ann", (5, 5), |record| record.standing.hp = 0);
    stage.character(ann).standing.sitting = sits;
    stage.run(ms);
    stage.character(ann).standing.hp.into()
}

fn owners_id(scene: Scene) -> i64 {
    let (mut stage, ann) = beside(scene, "Pinata");
    stage.npc(1).hp = 9;
    stage.provoke(ann, 1, 8);
    let bo = stage.enter("bo", (4, 6));
    stage.swing(bo, 1);
    stage.one::<NpcSpecServerPacket>(bo).npc_killed_data.killer_id.into()
}

/// Ann's loot lies there as stack 1, and her own gold as stack 2.
fn littered(scene: Scene) -> (Stage, SessionId) {
    let (mut stage, ann) = beside(scene, "Pinata");
    stage.swing(ann, 1);
    stage.act(ann, Action::Drop { item: GOLD, amount: 1, tile: None });
    (stage, ann)
}

fn seconds_protected(scene: Scene, uid: i32) -> i64 {
    let (mut stage, _) = littered(scene);
    let bo = stage.enter("bo", (4, 5));
    for _ in 0..60 {
        stage.act(bo, Action::PickUp { uid });
        stage.run(1000);
    }
    stage.take::<ItemSpecServerPacket>(bo).len() as i64
}

fn stacks_after(scene: Scene, ms: i64) -> i64 {
    let (mut stage, _) = littered(scene);
    stage.run(ms);
    stage.ground().len() as i64
}

fn gold_from_the_next_tile(scene: Scene) -> i64 {
    let (mut stage, ann) = littered(scene);
    stage.act(ann, Action::PickUp { uid: 1 });
    stage.character(ann).holdings.amount(GOLD).into()
}

fn progress(scene: Scene) -> super::save::Progress {
    let (mut stage, ann) = littered(scene);
    *stage.character(ann).holdings.progress()
}

fn hunt(scene: Scene, ms: i64) -> (Stage, SessionId) {
    let scene = scene.npc("name = 'Hound', type = 'aggressive', hp = 1, brain = 'hunter'");
    let mut stage = scene.spawn("Hound", (10, 10)).stage();
    let ann = stage.enter("ann", (14, 10));
    stage.run(ms);
    (stage, ann)
}

fn lured_wolfs_column_after_10_empty_s(scene: Scene) -> i64 {
    let mut stage = scene.spawn("Wolf", (10, 10)).stage();
    let ann = stage.enter("ann", (15, 10));
    stage.run(5000);
    stage.leave(ann);
    stage.run(10_000);
    stage.enter("bo", (39, 39));
    stage.npc_tile(1).0.into()
}

fn hunters_walk(scene: Scene, ms: i64) -> i64 {
    let (mut stage, ann) = hunt(scene, ms);
    stage.steps(ann).len() as i64
}

fn hunters_targets(scene: Scene) -> i64 {
    hunt(scene, 6000).0.npc(1).decision.target.is_some().into()
}
