//! Hunters whom other NPCs keep from their target.

use super::*;

/// Puts a pack west of a wall whose one gap is at (20, 10).
fn pack(setup: TestWorld, keys: &str, size: i32) -> TestWorld {
    let walls = column(20, 0..=39).filter(|tile| *tile != (20, 10));
    let setup = with(setup.draw('#', walls), "Hound", keys, (16, 8));
    (1..size).fold(setup, |setup, place| setup.spawn("Hound", (16, 8 + place)))
}

fn steps_from_the_gap(game: &TestGame) -> Vec<i32> {
    let mut steps = Vec::from_iter(game.map.npcs.living().map(|it| distance(it.tile, at(20, 10))));
    steps.sort_unstable();
    steps
}

#[test]
fn hunters_wait_as_near_as_they_can_to_a_gap_that_one_of_them_fills() {
    for brain in ["brain = 'hunter'", "brain = 'tactical'"] {
        // With the lower cap, the search for a way round never ends.
        for cap in [72_000, 300] {
            let mut game = pack(TestWorld::new().set("rules.search_tiles", cap), brain, 4).start();
            let ann = game.enter("ann", (21, 10));
            game.run(15_000);
            game.steps(ann);
            game.run(30_000);
            assert_eq!(game.steps(ann), [], "{brain}, {cap}");
            assert_eq!(steps_from_the_gap(&game), [0, 1, 2, 2], "{brain}, {cap}");
            assert_eq!([1, 2, 3, 4].map(|index| game.target(index)), [Some(ann); 4]);
        }
    }
}

#[test]
fn the_next_in_the_queue_takes_the_gap_when_the_first_dies() {
    let mut game = pack(TestWorld::new(), "brain = 'hunter'", 4).start();
    let ann = game.enter("ann", (21, 10));
    game.run(30_000);
    for left in [vec![0, 1, 2], vec![0, 1], vec![0]] {
        let first = game.map.npcs.tiles.on(at(20, 10)).next().unwrap();
        game.despawn(first);
        game.hits(ann);
        game.run(8 * ACT);
        assert!(steps_from_the_gap(&game) == left && !game.hits(ann).is_empty());
    }
}

#[test]
fn a_hunter_that_had_given_up_joins_a_queue() {
    let setup = pack(TestWorld::new(), "brain = 'hunter'", 2).draw('#', ring((23, 13)));
    let mut game = setup.start();
    let ann = game.enter("ann", (23, 13));
    game.until(1, Reason::GaveUp);
    game.place(ann, (21, 10));
    game.run(30_000);
    assert_eq!(steps_from_the_gap(&game), [0, 1]);
}

#[test]
fn a_hunter_gives_up_when_a_player_whom_it_may_not_hit_fills_the_gap() {
    let mut game = pack(TestWorld::new(), "brain = 'hunter'", 1).start();
    game.enter_as("bo", (20, 10), |record| record.repute.frozen = true);
    game.enter("ann", (22, 10));
    game.until(1, Reason::GaveUp);
}
