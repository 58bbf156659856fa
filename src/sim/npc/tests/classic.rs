use std::collections::BTreeSet;

use super::*;
use crate::sim::npc::Router;
use crate::sim::npc::brain::decide;

fn opponents(game: &mut TestGame) -> Vec<(SessionId, i64)> {
    game.npc(1).opponents.iter().map(|opponent| (opponent.session, opponent.damage)).collect()
}

/// Returns what NPC 1 would do, over many rolls.
fn intents(game: &TestGame, rolls: usize) -> Vec<Intent> {
    let mut dice = crate::sim::dice(1, 0, 0);
    let (npc, mut router) = (game.map.npcs.get(1).unwrap(), Router::default());
    (0..rolls)
        .map(|_| {
            decide(&game.map.npcs.around(&game.map.scene), npc, &mut dice, &mut router)
                .unwrap()
                .0
                .intent
        })
        .collect()
}

#[test]
fn even_a_miss_makes_an_opponent() {
    let mut game =
        TestWorld::new().set("formulas.hit_rate", "'npc'").spawn("Sheep", (5, 6)).start();
    let ann = game.enter("ann", (5, 5));
    game.swing(ann, 1);
    assert_eq!(
        (game.one::<NpcReplyServerPacket>(ann).damage, opponents(&mut game)),
        (0, vec![(ann, 0)])
    );
    game.run(ACT);
    assert_eq!(game.victims(ann), [game.id(ann)]);
}

#[test]
fn damage_adds_up_and_is_forgotten_30_s_after_the_last_attack() {
    let mut game = TestWorld::new().spawn("Sheep", (5, 6)).start();
    let ann = game.enter("ann", (5, 5));
    game.swing(ann, 1);
    game.run(20_000);
    game.swing(ann, 1);
    game.run(29_950);
    assert_eq!(opponents(&mut game), [(ann, 2)]);
    game.run(50);
    assert_eq!(opponents(&mut game), []);
    game.hits(ann);
    game.run(5000);
    assert_eq!(game.hits(ann), []);
}

#[test]
fn the_dead_and_the_departed_are_forgotten_and_their_id_inherits_nothing() {
    for dies in [true, false] {
        let mut game = TestWorld::new().spawn("Sheep", (5, 6)).start();
        let (ann, bo) = (game.enter("ann", (5, 5)), game.enter("bo", (9, 6)));
        let ann_id = game.id(ann);
        game.provoke(ann, 1, 50);
        game.provoke(bo, 1, 1);
        if dies {
            game.character(ann).standing.hp = 1;
            game.run(ACT);
        } else {
            game.leave(ann);
        }
        assert_eq!(opponents(&mut game), [(bo, 1)]);
        let heir = game.enter("cy", (2, 6));
        assert_eq!(game.id(heir), ann_id);
        game.run(ACT);
        assert_eq!(game.npc_tile(1), (6, 6));
    }
}

#[test]
fn only_passive_and_aggressive_npcs_can_be_hit() {
    let mut game = TestWorld::new().spawn("Crier", (5, 6)).start();
    let ann = game.enter("ann", (5, 5));
    game.names(ann);
    game.swing(ann, 1);
    game.run(2000);
    assert_eq!((game.names(ann), opponents(&mut game), game.npc(1).hp), (vec![], vec![], 1));
}

#[test]
fn the_neighbour_who_dealt_most_is_attacked() {
    let mut game = TestWorld::new().spawn("Sheep", (10, 10)).start();
    let players =
        [("ann", (9, 10), 2), ("bo", (11, 10), 7), ("cy", (10, 9), 3), ("di", (11, 11), 20)].map(
            |(name, tile, damage)| {
                let player = game.enter(name, tile);
                game.provoke(player, 1, damage);
                player
            },
        );
    game.run(3 * ACT);
    assert_eq!(game.victims(players[0]), [game.id(players[1]); 3]);
}

#[test]
fn a_body_blocker_is_hit_while_an_opponent_is_within_chase_distance() {
    for (gap, is_hit) in [(10, true), (11, false)] {
        let mut game = TestWorld::new().spawn("Sheep", (10, 10)).start();
        let (blocker, archer) = (game.enter("ann", (11, 10)), game.enter("bo", (10 + gap, 10)));
        game.provoke(archer, 1, 5);
        game.run(ACT);
        assert_eq!(game.victims(blocker), Vec::from_iter(is_hit.then(|| game.id(blocker))));
    }
}

#[test]
fn an_aggressive_npc_hits_a_random_neighbour_and_never_diagonally() {
    let mut game = TestWorld::new().spawn("Wolf", (10, 10)).start();
    let players = [("ann", (9, 10)), ("bo", (10, 11)), ("cy", (11, 11))]
        .map(|(name, tile)| game.enter(name, tile));
    let intents = intents(&game, 2000);
    let hits = players
        .map(|player| intents.iter().filter(|intent| **intent == Intent::Attack(player)).count());
    assert_about(hits[0], 2000, 0.5);
    assert_eq!((hits[0] + hits[1], hits[2]), (2000, 0));
}

#[test]
fn a_passive_npc_without_opponents_attacks_nobody() {
    let mut game = TestWorld::new().spawn("Sheep", (5, 6)).start();
    let ann = game.enter("ann", (5, 5));
    game.run(60_000);
    assert_eq!(game.hits(ann), []);
}

#[test]
fn the_top_damager_within_chase_distance_is_chased_not_the_nearest() {
    for (gap, expected) in [(10, (21, 10)), (11, (19, 10))] {
        let mut game = TestWorld::new().spawn("Wolf", (20, 10)).start();
        let (near, top) = (game.enter("ann", (17, 10)), game.enter("bo", (20 + gap, 10)));
        game.enter("bystander", (20, 12));
        game.provoke(near, 1, 1);
        game.provoke(top, 1, 9);
        game.run(ACT);
        assert_eq!(game.npc_tile(1), expected);
    }
}

#[test]
fn with_no_opponent_only_an_aggressive_npc_takes_the_closest_in_range() {
    let setup =
        TestWorld::new().npc(r#"name = "Mole", type = "aggressive", hp = 1, chase_distance = 3"#);
    for (npc, gap, expected) in [
        ("Wolf", 4, 21),
        ("Wolf", 10, 21),
        ("Wolf", 11, 20),
        ("Sheep", 4, 20),
        ("Mole", 4, 20),
        ("Mole", 3, 21),
    ] {
        let mut game = setup.clone().spawn(npc, (20, 10)).start();
        game.enter("ann", (20 - gap - 1, 10));
        game.enter("zed", (20 + gap, 10));
        game.run(ACT);
        assert_eq!(game.npc_tile(1), (expected, 10), "{npc} at {gap}");
    }
}

#[test]
fn a_chase_takes_the_longer_axis_then_the_other() {
    for (target, walls, expected) in [
        ((14, 12), vec![], Direction::Right),
        ((8, 6), vec![], Direction::Up),
        ((7, 13), vec![], Direction::Down),
        ((14, 12), vec![(11, 10)], Direction::Down),
        ((7, 13), vec![(10, 11)], Direction::Left),
    ] {
        let mut game = TestWorld::new().draw('#', walls).spawn("Wolf", (10, 10)).start();
        game.enter("ann", target);
        assert_eq!(intents(&game, 20), [Intent::Step(expected); 20], "{target:?}");
    }
}

#[test]
fn blocked_on_both_axes_it_tries_a_random_direction() {
    let mut game = TestWorld::new().draw('#', [(11, 10), (10, 11)]).spawn("Wolf", (10, 10)).start();
    game.enter("ann", (14, 12));
    let intents = intents(&game, 4000);
    for (intent, chance) in [
        (Intent::Step(Direction::Left), 0.25),
        (Intent::Step(Direction::Up), 0.25),
        (Intent::Hold, 0.5),
    ] {
        assert_about(intents.iter().filter(|other| **other == intent).count(), 4000, chance);
    }
}

#[test]
fn there_is_no_path_search_so_a_cup_of_walls_traps_it() {
    let cup = (7..=13).map(|x| (x, 9)).chain((9..=13).flat_map(|y| [(7, y), (13, y)]));
    let mut game = TestWorld::new().draw('#', cup).spawn("Wolf", (10, 10)).start();
    let ann = game.enter("ann", (10, 6));
    game.run(60_000);
    let visited: BTreeSet<_> = game.steps(ann).iter().map(|step| pair(step.coords)).collect();
    assert_eq!(visited, BTreeSet::from([(9, 10), (10, 10), (11, 10), (10, 11)]));
}

#[test]
fn a_wanderer_rests_turns_or_steps_ahead_at_the_stated_odds() {
    for npc in ["Sheep", "Wolf"] {
        let mut game = TestWorld::new().unset(&["rules.rest_chance"]).spawn(npc, (30, 30)).start();
        game.enter("ann", (1, 1));
        game.npc(1).direction = Direction::Left;
        let intents = intents(&game, 20_000);
        let rests: Vec<i64> = intents
            .iter()
            .filter_map(|intent| if let Intent::Rest { ms } = intent { Some(*ms) } else { None })
            .collect();
        assert_about(rests.len(), 20_000, 0.1);
        assert!(rests.iter().all(|ms| (0..=3000).contains(ms)));
        assert_about(rests.iter().filter(|ms| **ms > 2000).count(), rests.len(), 1.0 / 3.0);
        for (direction, chance) in [
            (Direction::Left, 0.675),
            (Direction::Right, 0.075),
            (Direction::Up, 0.075),
            (Direction::Down, 0.075),
        ] {
            assert_about(
                intents.iter().filter(|intent| **intent == Intent::Step(direction)).count(),
                20_000,
                chance,
            );
        }
    }
}

#[test]
fn a_resting_npc_stays_put_but_still_fights_back() {
    let setup =
        TestWorld::new().set("rules.max_rest_seconds", 100_000).set("rules.rest_chance", "'50%'");
    let mut game = setup.spawn("Sheep", (10, 10)).start();
    let ann = game.enter("ann", (5, 10));
    game.run(20_000);
    game.steps(ann);
    game.run(20_000);
    assert_eq!(game.steps(ann), []);
    game.provoke(ann, 1, 1);
    game.run(ACT);
    assert_eq!(game.steps(ann).len(), 1);
}

#[test]
fn lured_npcs_are_back_at_their_spawns_after_a_sleep_of_20_s_and_not_before() {
    let spawns = [(12, 5), (12, 7), (11, 9)];
    for (sleep_ms, have_dispersed) in [(19_900, false), (20_000, true), (25_000, true)] {
        let setup =
            spawns.into_iter().fold(TestWorld::new(), |setup, tile| setup.spawn("Wolf", tile));
        let mut game = setup.start();
        let ann = game.enter("ann", (5, 5));
        game.run(15_020);
        let lured = [1, 2, 3].map(|index| game.npc_tile(index));
        assert!(lured.iter().all(|(x, _)| *x < 8), "{lured:?}");
        game.leave(ann);
        game.run(sleep_ms);
        let bo = game.enter("bo", (5, 5));
        let Some(WelcomeReplyServerPacketWelcomeCodeData::EnterGame(game)) =
            game.one::<WelcomeReplyServerPacket>(bo).welcome_code_data
        else {
            panic!()
        };
        let shown = BTreeSet::from_iter(game.nearby.npcs.iter().map(|npc| pair(npc.coords)));
        assert_eq!(shown, (if have_dispersed { spawns } else { lured }).into(), "{sleep_ms} ms");
    }
}

#[test]
fn an_npc_that_has_only_wandered_stays_where_it_is_through_a_sleep() {
    let mut game = TestWorld::new().unset(&["rules.rest_chance"]).spawn("Sheep", (20, 20)).start();
    let ann = game.enter("ann", (5, 5));
    game.run(20_000);
    game.leave(ann);
    let tile = game.npc_tile(1);
    game.run(60_000);
    game.enter("bo", (5, 5));
    assert!(game.npc_tile(1) == tile && tile != (20, 20));
}
