use std::collections::{BTreeMap, BTreeSet};

use super::*;
use crate::records::{Change, MapRecord, Respawn};
use crate::sim::MapSim;

pub(super) const DAY_MS: i64 = 86_400_000;

impl TestGame {
    /// Returns the name of each living NPC.
    pub(super) fn kinds(&self) -> Vec<&str> {
        self.map.npcs.living().map(|npc| npc.kind.record.name.as_str()).collect()
    }

    /// Kills an NPC, with no drop and no packet.
    pub(super) fn kill_unseen(&mut self, index: i32) {
        self.map.npcs.slay(&mut self.map.scene, &mut self.map.dice, index);
    }

    /// Lets the map sleep for a time, and then wakes it.
    pub(super) fn return_after(&mut self, ann: SessionId, ms: i64) -> SessionId {
        self.leave(ann);
        self.run(ms);
        self.enter("ann", (5, 5))
    }

    /// Replaces the map with one that has other dice, and the respawns that have been saved.
    pub(super) fn restart(&mut self, setup: &TestWorld) {
        let rows = BTreeMap::from_iter(self.changes().filter_map(|change| match change {
            Change::Respawn { respawn, .. } => Some((respawn.slot, *respawn)),
            _ => None,
        }));
        let saved = MapRecord { respawns: rows.into_values().collect(), ..MapRecord::default() };
        let (content, seed) = (setup.world().content, self.inputs.len() as u64);
        self.map = MapSim::new(content.clone(), content.maps[&1].clone(), saved, seed, self.now_ms);
    }
}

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

#[test]
fn a_range_of_respawn_times_is_drawn_evenly_and_a_single_time_draws_nothing() {
    let setup = |seconds| {
        TestWorld::new().spawn_with("Pinata", (9, 9), &format!("respawn_seconds = {seconds}"))
    };
    let (mut game, _) = setup("[10, 20]").with_ann(&[]);
    let mut quarters = [0; 4];
    for _ in 0..4000 {
        game.kill_unseen(1);
        let wait_ms = game.npc(1).respawn_at_ms - START_MS;
        assert!((10_000..=20_000).contains(&wait_ms));
        quarters[(wait_ms as usize - 10_000) * 4 / 10_001] += 1;
    }
    quarters.into_iter().for_each(|count| assert_about(count, 4000, 0.25));
    let (mut game, _) = setup("[10, 10]").with_ann(&[]);
    let dice = game.map.dice.clone();
    game.kill_unseen(1);
    assert_eq!(game.map.dice, dice);
}

#[test]
fn a_drawn_time_of_days_outlasts_a_reload_and_a_restart() {
    let setup = TestWorld::new().spawn_with("Pinata", (5, 6), "respawn_seconds = [1, 1209600]");
    let (mut game, ann) = setup.with_ann(&[]);
    game.swing(ann, 1);
    let wait_ms = game.npc(1).respawn_at_ms - START_MS;
    assert!(wait_ms > 60_000);
    game.reload(&setup);
    game.restart(&setup);
    game.run(wait_ms - 1);
    game.enter("ann", (5, 5));
    assert!(!game.npc(1).is_alive());
    game.run(100);
    assert!(game.npc(1).is_alive());
}

/// Makes a world with a pinata of a long respawn time on each of these columns, and a sheep on 0.
fn pinatas(columns: &[i32]) -> TestWorld {
    columns.iter().fold(TestWorld::new(), |setup, x| {
        let name = if *x == 0 { "Sheep" } else { "Pinata" };
        setup.spawn_with(name, (*x, 6), "speed = 7, respawn_seconds = 600")
    })
}

#[test]
fn a_saved_wait_stays_with_its_npc_through_an_edit_and_a_restart() {
    // The pinata on column 5 is killed. Each case has the columns before, after, and alive at last.
    let cases: [[&[i32]; 3]; 7] = [
        [&[5], &[0, 5], &[0]],
        [&[0, 5], &[5], &[]],
        [&[5], &[9, 5], &[9]],
        [&[9, 5], &[5], &[]],
        [&[5, 9], &[9], &[9]],
        [&[5, 9], &[9, 0, 5], &[9, 0]],
        [&[5], &[0, 7], &[0]],
    ];
    for ([before, after, alive], reloads) in cases.iter().flat_map(|it| [(it, false), (it, true)]) {
        let (mut game, ann) = pinatas(before).with_ann(&[]);
        game.strike(ann, Direction::Down);
        reloads.then(|| game.reload(&pinatas(after)));
        game.restart(&pinatas(after));
        let ann = game.enter("ann", (5, 5));
        let columns = Vec::from_iter(game.map.npcs.living().map(|npc| npc.tile.x));
        assert_eq!(columns, *alive, "{before:?} to {after:?}, reloads: {reloads}");
        game.return_after(ann, 600_000);
        assert_eq!(game.kinds().len(), after.len());
    }
}

#[test]
fn a_reload_that_moves_one_of_several_spawns_saves_its_wait_for_the_new_tile() {
    let (mut game, ann) = pinatas(&[5, 9]).with_ann(&[]);
    game.strike(ann, Direction::Down);
    game.reload(&pinatas(&[7, 9]));
    game.restart(&pinatas(&[7, 9]));
    game.enter("ann", (5, 5));
    assert_eq!([1, 2].map(|index| game.npc(index).is_alive()), [false, true]);
}

#[test]
fn a_row_that_an_older_release_keyed_by_index_still_holds() {
    let respawns = vec![Respawn { slot: 2, npc: 5, at_ms: START_MS + 300_000 }];
    let mut game = pinatas(&[9, 5]).start_with(MapRecord { respawns, ..MapRecord::default() });
    game.enter("ann", (5, 5));
    assert_eq!([1, 2].map(|index| game.npc(index).is_alive()), [true, false]);
}
