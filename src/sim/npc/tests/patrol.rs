use super::*;

const SQUARE: &str = "patrol = [[10, 10], [12, 10], [12, 11], [10, 11]]";
const LAP: [Tile; 6] = [(11, 10), (12, 10), (12, 11), (11, 11), (10, 11), (10, 10)];
const BRAINS: [&str; 3] = ["brain = 'classic'", "brain = 'hunter'", "brain = 'tactical'"];

#[test]
fn any_brain_walks_its_patrol_a_step_to_an_act() {
    for keys in BRAINS.into_iter().chain(["type = 'friendly'"]) {
        let mut game =
            with(TestWorld::new(), "Guard", &format!("{keys}, {SQUARE}"), (10, 10)).start();
        game.enter("ann", (39, 39));
        assert_eq!((game.trail(1, 12), game.rule(1)), (LAP.repeat(2), "F1"), "{keys}");
    }
}

#[test]
fn a_spawns_own_patrol_comes_before_its_kinds_and_a_waypoint_can_name_its_map() {
    let keys = "patrol = [[2, 1, 1], [1, 20, 20], [1, 22, 20], [2, 3, 3]]";
    let mut game = with(TestWorld::new(), "Guard", keys, (20, 20))
        .spawn_with("Guard", (10, 10), SQUARE)
        .start();
    game.enter("ann", (39, 39));
    assert_eq!(game.trail(2, 6), LAP);
    assert_eq!(game.trail(1, 4), [(21, 20), (20, 20), (21, 20), (22, 20)]);
}

#[test]
fn after_a_chase_it_goes_back_round_walls_and_takes_up_its_patrol() {
    for brain in BRAINS {
        let setup = with(TestWorld::new(), "Guard", &format!("{brain}, {SQUARE}"), (10, 10));
        let mut game = setup.draw('#', row(5..=20, 13)).start();
        let (ann, _) = (game.enter("ann", (15, 10)), game.enter("far", (39, 39)));
        game.trail(1, 3);
        game.map.npcs.tiles.shift(1, at(13, 10), at(12, 15));
        game.npc(1).tile = at(12, 15);
        game.leave(ann);
        let trail = game.trail(1, 40);
        assert!(trail.windows(6).any(|tiles| tiles == LAP), "{brain}: {trail:?}");
    }
}

#[test]
fn it_goes_round_a_player_on_its_way_and_past_one_on_a_waypoint() {
    for tile in [(15, 10), (20, 10)] {
        let mut game =
            TestWorld::new().spawn_with("Sheep", (10, 10), "patrol = [[10, 10], [20, 10]]").start();
        game.enter("ann", tile);
        let trail = game.trail(1, 40);
        let far = trail.iter().position(|tile| tile.0 >= 19).unwrap();
        assert!(trail[far..].contains(&(10, 10)), "{trail:?}");
    }
}

#[test]
fn it_turns_back_in_a_passage_that_is_blocked() {
    let setup = TestWorld::new().draw('#', row(0..=39, 9).chain(row(0..=39, 11)));
    let mut game = setup.spawn_with("Sheep", (10, 10), "patrol = [[10, 10], [20, 10]]").start();
    game.enter("ann", (13, 10));
    assert_eq!(game.trail(1, 12)[..4], [(11, 10), (12, 10), (11, 10), (10, 10)]);
}
