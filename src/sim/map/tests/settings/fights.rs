//! The cases for stats, blows, shares, recovery, death and respawns.

use super::Case;
use crate::sim::character::Stats;
use crate::sim::combat::magic::Target;
use crate::testing::kit::prelude::*;

pub(super) const CASES: [Case; 35] = [
    ("rules.base_min_damage", "0", |setup| stats(setup, &[]).min_damage.into(), 1, 0),
    ("rules.base_max_damage", "3", |setup| stats(setup, &[]).max_damage.into(), 1, 3),
    ("rules.base_damage_only_at_zero", "false", |it| stats(it, &[SWORD]).min_damage.into(), 4, 5),
    ("rules.max_derived_stat", "500", |setup| stats(setup, &[RING]).max_hp.into(), 1010, 500),
    ("rules.max_stat_with_bonuses", "2", strength_and_max_weight_with_a_ring, 3073, 2072),
    ("rules.max_weight", "50", |setup| stats(setup, &[]).max_weight.into(), 70, 50),
    ("rules.stats_show_bonuses", "false", strength_and_max_weight_with_a_ring, 3073, 73),
    ("rules.npc_extra_damage", "3", hardest_bite, 1, 4),
    ("rules.critical_blows", "['unhurt_npc']", |setup| criticals(setup, false, true), 0, 1),
    ("rules.critical_spells", "[]", |setup| criticals(setup, true, false), 3, 0),
    ("rules.critical_chance", "'100%'", |setup| criticals(setup, false, true), 0, 3),
    ("rules.npcs_strike_before_turning", "true", critical_bites, 0, 1),
    ("rules.limit_damage_shown", "false", damage_shown_at_a_kill, 1, 4),
    ("rules.weight_stops_blows", "false", |setup| blows_landed(setup, 9), 0, 6),
    ("rules.weightless_admin_level", "0", |setup| blows_landed(setup, 99), 0, 6),
    ("rules.max_swings_in_place", "2", |setup| blows_landed(setup, 0), 6, 4),
    ("rules.kill_steal_except", "[1]", damage_by_two, 1, 2),
    ("rules.pk_except", "[1]", pk_maps, 2, 1),
    ("rules.experience_share", "'by_damage'", |it| other_attackers_experience(it, 0), 0, 9),
    ("rules.round_experience_up", "true", a_quarter_of_ten_experience, 2, 3),
    ("rules.forgotten_damage_counts", "true", experience_after_a_long_pause, 0, 9),
    ("rules.pk_within_parties", "true", damage_to_a_companion, 0, 1),
    ("rules.quest_credit", "'on_the_map'", kills_of_a_companion, 0, 1),
    ("rules.respawn_multiplier", "0.5", |setup| seconds_to_respawn(setup, 0), 10, 5),
    ("rules.fixed_npcs_respawn_at_once", "true", |setup| seconds_to_respawn(setup, 7), 10, 1),
    ("rules.children_respawn", "false", children_beside_a_living_boss, 1, 0),
    ("rules.npcs_recover_in_fights", "true", npc_hp_after_two_blows, 50, 60),
    ("rules.recover_tp_standing", "'50%'", |setup| tp_regained(setup, false), 1, 5),
    ("rules.recover_tp_sitting", "'50%'", |setup| tp_regained(setup, true), 2, 5),
    ("rules.recover_extra", "3", |setup| tp_regained(setup, false), 1, 4),
    ("rules.death_drops_items", "true", |setup| after_a_death(setup).ground().len() as i64, 0, 2),
    ("rules.death_drop_protection_seconds", "7", seconds_protected_after_a_death, 300, 7),
    ("rules.ghost_seconds", "1", row_after_pushing_through, 5, 6),
    ("rules.max_level", "1", |setup| super::progress(easy(setup)).level.into(), 2, 1),
    ("rules.max_experience", "7", |setup| super::progress(setup).experience.into(), 10, 7),
];

fn easy(setup: TestWorld) -> TestWorld {
    setup.set("rules.level_experience", 1)
}

fn stats(setup: TestWorld, worn: &[i32]) -> Stats {
    let (mut game, ann) = setup.with_town().with_ann(&[(SWORD, 1), (RING, 1)]);
    worn.iter().for_each(|item| game.wear(ann, *item));
    game.character(ann).stats
}

/// Returns the strength in thousands, and the weight that the formula makes of it.
fn strength_and_max_weight_with_a_ring(setup: TestWorld) -> i64 {
    let Stats { primary, max_weight, .. } = stats(setup, &[RING]);
    (1000 * primary[0] + max_weight).into()
}

fn hardest_bite(setup: TestWorld) -> i64 {
    let (mut game, ann) = setup.spawn("Wolf", (5, 6)).with_ann(&[]);
    game.run(60_000);
    game.hits(ann).iter().map(|hit| hit.damage).max().unwrap().into()
}

/// Makes a critical blow take 2 HP, and any other 1.
fn showing_criticals(setup: TestWorld) -> TestWorld {
    setup.set("formulas.damage", "'1 + critical'")
}

/// Counts the criticals in three attacks on an NPC that never turns.
fn criticals(setup: TestWorld, casts: bool, is_faced: bool) -> i64 {
    let mut game =
        showing_criticals(setup).with_town().spawn_with("Sheep", (5, 6), "speed = 7").start();
    let ann = game.enter_mage("ann", (5, 5));
    game.npc(NEXT_NPC).direction = if is_faced { Direction::Up } else { Direction::Down };
    for _ in 0..3 {
        match casts {
            true => game.cast(ann, SPARK, Target::Npc { index: NEXT_NPC }),
            false => game.strike(ann, Direction::Down),
        }
    }
    (100 - 3 - game.npc(NEXT_NPC).hp).into()
}

fn critical_bites(setup: TestWorld) -> i64 {
    let (mut game, ann) = showing_criticals(setup).spawn("Wolf", (5, 6)).with_ann(&[]);
    (game.character(ann).standing.direction, game.npc(1).direction) =
        (Direction::Down, Direction::Left);
    game.run(5000);
    game.hits(ann).iter().filter(|hit| hit.damage == 2).count() as i64
}

fn damage_shown_at_a_kill(setup: TestWorld) -> i64 {
    let (mut game, ann) = setup.with_town().spawn("Pinata", (5, 6)).with_ann(&[(SWORD, 1)]);
    game.wear(ann, SWORD);
    game.swing(ann, NEXT_NPC);
    game.one::<NpcSpecServerPacket>(ann).npc_killed_data.damage.into()
}

/// Swings three times, steps away and back, and swings three times more.
fn blows_landed(setup: TestWorld, rocks: i32) -> i64 {
    let setup = setup.spawn_with("Sheep", (5, 6), "speed = 7");
    let (mut game, ann) = setup.with_ann(&[(ROCK, rocks + 1)]);
    for _ in 0..2 {
        (0..3).for_each(|_| game.strike(ann, Direction::Down));
        [Direction::Up, Direction::Down].into_iter().for_each(|way| game.walk(ann, way));
    }
    (100 - game.npc(1).hp).into()
}

fn damage_by_two(setup: TestWorld) -> i64 {
    super::adventuring::damage_by_two(setup.set("rules.kill_steal_protection_seconds", 5))
}

fn pk_maps(setup: TestWorld) -> i64 {
    let content = setup.set("rules.pk_everywhere", true).world().content;
    content.maps.values().filter(|map| map.fixtures.is_pk).count() as i64
}

fn other_attackers_experience(setup: TestWorld, pause_ms: i64) -> i64 {
    let (mut game, ann) = setup.spawn_with("Pinata", (5, 6), "speed = 7").with_ann(&[]);
    let bo = game.enter("bo", (7, 7));
    game.npc(1).hp = 9;
    game.provoke(bo, 1, 8);
    game.run(pause_ms);
    game.swing(ann, 1);
    game.character(bo).holdings.progress().experience.into()
}

fn a_quarter_of_ten_experience(setup: TestWorld) -> i64 {
    super::progress(setup.set("rules.experience_multiplier", 0.25)).experience.into()
}

fn experience_after_a_long_pause(setup: TestWorld) -> i64 {
    other_attackers_experience(setup.set("rules.experience_share", "'by_damage'"), 40_000)
}

fn damage_to_a_companion(setup: TestWorld) -> i64 {
    let (mut game, ann) = setup.map("pk", true).with_ann(&[]);
    let bo = game.enter("bo", (5, 6));
    game.form_party(&[ann, bo]);
    game.strike(ann, Direction::Down);
    (1000 - game.hp(bo)).into()
}

fn kills_of_a_companion(setup: TestWorld) -> i64 {
    let script = "main { questname \"Hunt\" } state begin { rule KilledNpcs(5, 1) goto paid } \
        state paid { action GiveItem(2, 1) }";
    let setup = setup.set("quest", format!("[{{ id = 0, script = '{script}' }}]"));
    let (mut game, ann) = setup.spawn("Pinata", (5, 6)).with_ann(&[]);
    let bo = game.enter("bo", (7, 7));
    game.form_party(&[ann, bo]);
    game.swing(ann, 1);
    game.holds(bo, [FANG])[0].into()
}

fn seconds_to_respawn(setup: TestWorld, speed: i32) -> i64 {
    let keys = format!("respawn_seconds = 10, speed = {speed}");
    let (mut game, _) = setup.spawn_with("Sheep", (9, 9), &keys).with_ann(&[]);
    game.despawn(1);
    (1..)
        .find(|_| {
            game.run(1000);
            game.npc(1).is_alive()
        })
        .unwrap()
}

fn children_beside_a_living_boss(setup: TestWorld) -> i64 {
    let setup = setup.npc("name = 'Ram', type = 'passive', hp = 1, children = ['Sheep']");
    let setup = setup.spawn_with("Sheep", (9, 9), "respawn_seconds = 1");
    let (mut game, _) = setup.spawn_with("Ram", (12, 9), "respawn_seconds = 1").with_ann(&[]);
    [1, 2].into_iter().for_each(|index| game.despawn(index));
    game.run(2000);
    assert!(game.npc(1).is_alive(), "a child comes with its boss");
    game.despawn(1);
    game.run(5000);
    game.npc(1).is_alive().into()
}

fn npc_hp_after_two_blows(setup: TestWorld) -> i64 {
    let (mut game, ann) = setup.spawn_with("Sheep", (9, 9), "speed = 7").with_ann(&[]);
    for _ in 0..2 {
        game.provoke(ann, 1, 25);
        game.run(60_000);
    }
    game.npc(1).hp.into()
}

fn tp_regained(setup: TestWorld, sits: bool) -> i64 {
    let (mut game, ann) = setup.with_ann(&[]);
    let standing = &mut game.character(ann).standing;
    (standing.tp, standing.sitting) = (0, sits);
    game.run(100_000);
    game.character(ann).standing.tp.into()
}

fn after_a_death(setup: TestWorld) -> TestGame {
    let setup = setup.spawn("Reaper", (5, 6));
    let (mut game, _) = setup.with_ann(&[(GOLD, 5), (FANG, 1)]);
    game.run(2000);
    game
}

fn seconds_protected_after_a_death(setup: TestWorld) -> i64 {
    let game = after_a_death(setup.set("rules.death_drops_items", true));
    let (_, stack) = game.map.scene.ground.oldest_first().next().unwrap();
    (stack.protected_until_ms - stack.dropped_at_ms) / 1000
}

fn row_after_pushing_through(setup: TestWorld) -> i64 {
    let (mut game, ann) = setup.with_ann(&[]);
    game.enter("bo", (5, 6));
    game.run(1000);
    let (direction, timestamp) = (Direction::Down, game.timestamp());
    game.act(ann, Action::Walk { direction, to: at(5, 6), timestamp, through_players: true });
    game.tile(ann).1.into()
}
