use std::collections::BTreeSet;

use super::*;
use crate::content::formula::{Figures, Var};
use crate::records::Health;
use crate::sim::character::blow;

fn blows(attacker: [(Var, i32); 3], target: [(Var, i32); 2], critical: bool) -> Vec<i32> {
    let (content, mut dice) =
        (crate::World::inline("").unwrap().content, crate::sim::dice(1, 0, 0));
    (0..4000)
        .map(|_| {
            blow::roll(
                &content,
                Figures::NONE.with(attacker),
                &Figures::NONE.with(target),
                critical,
                &mut dice,
            )
        })
        .collect()
}

/// Builds a world with the real formulas for damage and HP, and no misses.
fn real_damage() -> TestWorld {
    TestWorld::new().unset(&["formulas.damage", "formulas.hp"])
}

#[test]
fn hit_chance_follows_accuracy_and_evade() {
    for (accuracy, evade, sitting, chance) in [
        (0, 99, 1, 1.0),
        (0, 0, 0, 0.5),
        (5, 0, 0, 0.8),
        (0, 5, 0, 0.2),
        (6, 10, 0, 0.3),
        (14, 10, 0, 0.7),
        (99, 10, 0, 0.8),
        (1, 10, 0, 0.2),
    ] {
        let attacker = [(Var::MinDamage, 1), (Var::MaxDamage, 1), (Var::Accuracy, accuracy)];
        let hits = blows(attacker, [(Var::Evade, evade), (Var::Sitting, sitting)], false);
        assert_about(hits.iter().filter(|damage| **damage > 0).count(), 4000, chance);
    }
}

#[test]
fn an_npc_never_misses_a_sitting_player() {
    let mut game = TestWorld::new().unset(&["formulas.hit_rate"]).spawn("Wolf", (5, 6)).start();
    let ann = game.enter("ann", (5, 5));
    game.run(25_000);
    assert!(game.hits(ann).iter().any(|hit| hit.damage == 0));
    game.act(ann, Action::Sit);
    game.run(25_000);
    assert_eq!(game.hits(ann).iter().map(|hit| hit.damage).collect::<Vec<_>>(), [1; 40]);
}

#[test]
fn damage_is_rolled_softened_by_armor_and_raised_by_a_critical() {
    for ((min, max), armor, critical, expected) in [
        ((3, 6), 0, false, vec![3, 4, 5, 6]),
        ((20, 20), 10, false, vec![20]),
        ((10, 10), 10, false, vec![2]),
        ((16, 16), 10, false, vec![10]),
        ((1, 1), 50, false, vec![1]),
        ((0, 0), 0, false, vec![1]),
        ((1, 1), 0, true, vec![1]),
        ((5, 5), 0, true, vec![7]),
        ((10, 10), 10, true, vec![3]),
    ] {
        let attacker = [(Var::MinDamage, min), (Var::MaxDamage, max), (Var::Accuracy, 0)];
        let seen = BTreeSet::from_iter(blows(
            attacker,
            [(Var::Armor, armor), (Var::Sitting, 1)],
            critical,
        ));
        assert_eq!(Vec::from_iter(seen), expected, "{min} to {max} against {armor}");
    }
}

#[test]
fn a_blow_is_critical_unless_its_target_faces_the_attacker() {
    let ogre = r#"name = "Ogre", type = "aggressive", hp = 100, min_damage = 4, max_damage = 4"#;
    for (facing, damage) in [(Direction::Up, 4), (Direction::Left, 6), (Direction::Down, 6)] {
        let mut game = real_damage().npc(ogre).spawn("Ogre", (5, 6)).start();
        let ann = game.enter_as("ann", (5, 5), |record| record.progress.base[0] = 12);
        game.npc(1).direction = facing;
        game.swing(ann, 1);
        assert_eq!(
            game.one::<NpcReplyServerPacket>(ann).damage,
            damage,
            "an NPC facing {facing:?}"
        );
        game.act(ann, Action::Face(Direction::from((i32::from(facing) + 2) % 4)));
        game.run(650);
        assert_eq!(game.hits(ann)[0].damage, damage);
    }
}

#[test]
fn stats_follow_level_and_class() {
    let mut game = real_damage().set("class", "[{ id = 1, name = 'Squire', con = 1 }]").start();
    let ann = game.enter_as("ann", (5, 5), |record| {
        (record.progress.level, record.progress.base) = (3, [10, 4, 2, 15, 7, 0])
    });
    let stats = game.character(ann).stats;
    assert_eq!((stats.max_hp, stats.max_tp, stats.max_sp, stats.max_weight), (37, 30, 26, 80));
    assert_eq!(
        (stats.min_damage, stats.max_damage, stats.accuracy, stats.evade, stats.armor),
        (3, 3, 5, 3, 2)
    );
}

#[test]
fn a_new_character_is_class_1_with_10_hp_and_blows_of_1() {
    let mut game = real_damage().start();
    let ann = game.enter("ann", (5, 5));
    let ann = game.character(ann);
    assert_eq!(
        (ann.class, ann.standing.hp, ann.stats.max_hp, ann.stats.min_damage, ann.stats.max_damage),
        (1, 10, 10, 1, 1)
    );
}

#[test]
fn a_hosts_formulas_replace_the_defaults_and_cannot_leave_the_range() {
    for (formula, damage) in [("'target_maxhp / 4 + maxtp'", 35), ("'0 / 0'", 0), ("'-5'", 0)] {
        let mut game =
            TestWorld::new().set("formulas.damage", formula).spawn("Sheep", (5, 6)).start();
        let ann = game.enter("ann", (5, 5));
        game.swing(ann, 1);
        assert_eq!(game.one::<NpcReplyServerPacket>(ann).damage, damage);
    }
    let mut game = TestWorld::new().set("formulas.hp", "'1 / 0'").start();
    let ann = game.enter("ann", (5, 5));
    assert_eq!(game.character(ann).stats.max_hp, 64_008);
}

#[test]
fn everyone_in_view_sees_a_hit_and_only_the_victim_gets_their_hp() {
    let mut game = TestWorld::new().set("formulas.hp", "'10'").spawn("Wolf", (20, 6)).start();
    let [ann, near, far] =
        [("ann", 19), ("bo", 31), ("cy", 32)].map(|(name, x)| game.enter(name, (x, 6)));
    game.run(650);
    let hit = NpcUpdateAttack {
        npc_index: 1,
        killed: PlayerKilledState::Alive,
        direction: Direction::Left,
        player_id: game.id(ann),
        damage: 1,
        hp_percentage: 90,
    };
    let seen = NpcPlayerServerPacket { attacks: vec![hit], ..Default::default() };
    assert_eq!(game.take::<NpcPlayerServerPacket>(far), []);
    assert_eq!(game.one::<NpcPlayerServerPacket>(near), seen);
    assert_eq!(
        game.one::<NpcPlayerServerPacket>(ann),
        NpcPlayerServerPacket { hp: Some(9), tp: Some(10), ..seen }
    );
}

#[test]
fn a_player_at_0_hp_leaves_the_map_after_all_have_seen_the_blow() {
    let mut game = TestWorld::new().spawn("Reaper", (5, 6)).start();
    let (ann, bo) = (game.enter("ann", (5, 5)), game.enter("bo", (12, 5)));
    game.names(bo);
    game.run(650);
    assert_eq!(game.names(bo), ["Npc_Player", "Avatar_Remove"]);
    let to_ann: Vec<&Mail> =
        game.mail.iter().filter(|(session, _)| *session == ann).map(|(_, mail)| mail).collect();
    assert!(
        matches!(to_ann[..], [.., Mail::Packets(_), Mail::Departed(traveller, Departure::Died)] if traveller.character.standing.hp == 0)
    );
    assert_eq!(game.hits(ann)[0].damage, 1000);
    assert_eq!(game.nearby(bo).characters.len(), 1);
}

#[test]
fn onlookers_see_a_swing_and_its_damage() {
    let mut game = TestWorld::new().spawn("Sheep", (5, 6)).start();
    let (ann, bo) = (game.enter("ann", (5, 5)), game.enter("bo", (8, 5)));
    game.swing(ann, 1);
    game.run(50);
    assert_eq!(game.one::<AttackPlayerServerPacket>(bo).direction, Direction::Down);
    let hit = game.one::<NpcReplyServerPacket>(bo);
    assert_eq!(
        (hit.player_id, hit.npc_index, hit.damage, hit.hp_percentage),
        (game.id(ann), 1, 1, 99)
    );
}

#[test]
fn swings_that_come_too_fast_do_no_damage_whatever_their_timestamps() {
    let mut game = TestWorld::new().spawn_with("Sheep", (5, 6), "speed = 7").start();
    let ann = game.enter("ann", (5, 5));
    for swing in 0..100 {
        game.act(ann, Action::Attack { direction: Direction::Down, timestamp: swing * 100 });
        game.run(50);
    }
    assert_eq!(game.npc(1).hp, 89, "one swing in 500 ms, and one ahead");
    game.run(5000);
    game.act(ann, Action::Attack { direction: Direction::Down, timestamp: 20_000 });
    game.run(5000);
    game.act(ann, Action::Attack { direction: Direction::Down, timestamp: 20_043 });
    assert_eq!(game.npc(1).hp, 88, "the client's own clock must agree too");
}

#[test]
fn a_swing_counts_as_soon_after_a_step_as_eoweb_can_make_it() {
    let mut game = TestWorld::new().spawn_with("Sheep", (5, 7), "speed = 7").start();
    let ann = game.enter("ann", (5, 5));
    game.step(ann, Direction::Down);
    game.run(460);
    game.swing(ann, 1);
    assert_eq!(game.npc(1).hp, 99);
}

#[test]
fn nobody_strikes_from_afar_or_sitting_or_while_the_store_is_behind() {
    let mut game = TestWorld::new().spawn_with("Sheep", (5, 7), "speed = 7").start();
    let (far, sitter, near) =
        (game.enter("ann", (5, 5)), game.enter("bo", (4, 7)), game.enter("cy", (6, 7)));
    game.act(far, Action::Attack { direction: Direction::Down, timestamp: 0 });
    game.act(sitter, Action::Sit);
    game.swing(sitter, 1);
    game.store = Health::Behind;
    game.swing(near, 1);
    assert_eq!(game.npc(1).hp, 100);
    assert!(game.one::<MessageOpenServerPacket>(near).message.contains("cannot save"));
}

#[test]
fn npcs_hold_their_blows_while_players_cannot_hit_back() {
    let mut game = TestWorld::new().spawn("Wolf", (5, 6)).start();
    let ann = game.enter("ann", (5, 5));
    for (health, hits) in [(Health::Behind, 0), (Health::Keeping, 2)] {
        game.store = health;
        game.run(1250);
        assert_eq!(game.hits(ann).len(), hits);
    }
}

#[test]
fn the_modifier_is_turned_over_for_an_npcs_blow() {
    let setup =
        TestWorld::new().set("formulas.modifier", 2).set("formulas.damage", "'8 * modifier'");
    let mut game = setup.spawn("Wolf", (5, 6)).start();
    let ann = game.enter("ann", (5, 5));
    game.swing(ann, 1);
    game.run(650);
    assert_eq!((game.one::<NpcReplyServerPacket>(ann).damage, game.hits(ann)[0].damage), (16, 4));
}
