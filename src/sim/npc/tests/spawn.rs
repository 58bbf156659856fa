use std::collections::BTreeSet;

use super::*;
use crate::records::{Change, MapRecord, Respawn};

#[test]
fn a_dead_npc_is_announced_again_after_its_spawns_time() {
    let mut game = TestWorld::new().spawn_with("Pinata", (5, 6), "respawn_seconds = 7").start();
    let ann = game.enter("ann", (5, 5));
    game.swing(ann, 1);
    game.run(10_000);
    let respawns = game.timed::<NpcAgreeServerPacket>(ann);
    assert_eq!(
        respawns.iter().map(|(at_ms, packet)| (*at_ms, packet.npcs[0].index)).collect::<Vec<_>>(),
        [(7000, 1)]
    );
    assert_eq!((game.npc(1).hp, game.npc(1).opponents.len()), (1, 0));
}

#[test]
fn it_comes_back_on_any_free_walkable_tile_within_two() {
    let setup = TestWorld::new()
        .unset(&["rules.spawn_radius"])
        .draw('#', [(10, 9)])
        .draw(':', [(10, 11)])
        .warp((9, 10), "to = [2, 1, 1]");
    let mut game = setup.spawn_with("Sheep", (10, 10), "respawn_seconds = 0").start();
    game.enter("ann", (11, 10));
    let tiles: BTreeSet<_> = (0..300)
        .map(|_| {
            game.npc(1).hp = 0;
            game.despawn(1);
            game.run(1000);
            game.npc_tile(1)
        })
        .collect();
    assert_eq!(
        tiles,
        BTreeSet::from([
            (8, 10),
            (9, 9),
            (9, 11),
            (10, 8),
            (10, 10),
            (10, 12),
            (11, 9),
            (11, 11),
            (12, 10)
        ])
    );
}

#[test]
fn fixed_npcs_and_shopkeepers_appear_on_their_exact_tile_even_a_wall() {
    let setup = TestWorld::new().unset(&["rules.spawn_radius"]).draw('#', [(10, 10)]);
    let mut game = setup.spawn("Crier", (10, 10)).spawn_with("Wolf", (20, 20), "speed = 7").start();
    game.enter("ann", (1, 1));
    assert_eq!([game.npc_tile(1), game.npc_tile(2)], [(10, 10), (20, 20)]);
}

#[test]
fn with_no_room_an_npc_waits_and_then_takes_the_tile_that_frees() {
    let area =
        (8..=12).flat_map(|x| (8..=12).map(move |y| (x, y))).filter(|tile| *tile != (12, 12));
    let mut game = TestWorld::new()
        .unset(&["rules.spawn_radius"])
        .draw('#', area)
        .spawn("Sheep", (10, 10))
        .start();
    let ann = game.enter("ann", (13, 12));
    game.npc(1).hp = 0;
    game.despawn(1);
    game.walk(ann, Direction::Left);
    game.run(60_000);
    assert!(!game.npc(1).is_alive());
    game.walk(ann, Direction::Right);
    game.run(1000);
    assert_eq!((game.npc(1).is_alive(), game.npc_tile(1)), (true, (12, 12)));
}

#[test]
fn a_sleeping_map_settles_its_respawns_before_anyone_looks() {
    for (away_ms, npcs) in [(6000, 0), (7000, 1)] {
        let mut game = TestWorld::new().spawn_with("Pinata", (5, 6), "respawn_seconds = 7").start();
        let ann = game.enter("ann", (5, 5));
        game.swing(ann, 1);
        game.leave(ann);
        game.run(away_ms);
        let ann = game.enter("ann", (5, 5));
        assert_eq!(game.nearby(ann).npcs.len(), npcs);
    }
}

#[test]
fn a_long_respawn_is_saved_and_outlasts_a_restart() {
    let setup = TestWorld::new().spawn_with("Pinata", (5, 6), "respawn_seconds = 600");
    let mut game = setup.start();
    let ann = game.enter("ann", (5, 5));
    game.swing(ann, 1);
    let respawns = game.changes().filter_map(|change| {
        if let Change::Respawn { respawn, .. } = change { Some(*respawn) } else { None }
    });
    let mut game =
        setup.start_with(MapRecord { respawns: respawns.collect(), ..MapRecord::default() });
    game.run(60_000);
    game.enter("ann", (5, 5));
    game.run(539_950);
    assert!(!game.npc(1).is_alive());
    game.run(50);
    assert!(game.npc(1).is_alive());
}

#[test]
fn an_npc_left_alone_heals_also_while_its_map_sleeps() {
    let mut game = TestWorld::new().spawn_with("Sheep", (20, 20), "speed = 7").start();
    let ann = game.enter("ann", (5, 5));
    game.provoke(ann, 1, 50);
    game.run(105_000);
    assert_eq!(game.npc(1).hp, 60);
    game.leave(ann);
    game.run(3 * 105_000);
    let ann = game.enter("ann", (5, 5));
    game.act(ann, Action::Refresh);
    assert_eq!(game.npc(1).hp, 90);
}

#[test]
fn a_clock_that_was_set_back_between_runs_does_not_keep_an_npc_dead_for_longer() {
    let respawns = vec![Respawn { slot: 1, npc: 5, at_ms: START_MS + 86_400_000 }];
    let setup = TestWorld::new().spawn_with("Pinata", (5, 6), "respawn_seconds = 60");
    let mut game = setup.start_with(MapRecord { respawns, ..MapRecord::default() });
    game.enter("ann", (5, 5));
    assert!(!game.npc(1).is_alive());
    game.run(60_000);
    assert!(game.npc(1).is_alive());
}
