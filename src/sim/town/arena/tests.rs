use super::*;
use crate::sim::{Arrival, Input, Mail};
use crate::testing::kit::prelude::*;

const EXIT: (i32, i32) = (9, 9);

/// Adds an arena with three gates, from (1, 1), (2, 1) and (3, 1) to a row from (21, 20).
fn ring(keys: &str) -> TestWorld {
    let gates =
        String::from_iter((1..=3).map(|x| format!("{{ from = [{x}, 1], to = [2{x}, 20] }},")));
    TestWorld::new()
        .set("arena", format!("[{{ map = 1, seconds = 10, {keys} gates = [{gates}] }}]"))
}

fn bout<const N: usize>(setup: &TestWorld) -> (TestGame, [SessionId; N]) {
    let mut game = setup.start();
    let fighters = std::array::from_fn(|n| game.enter(["ann", "bo", "cy"][n], (n as i32 + 1, 1)));
    game.run(11_000);
    (game, fighters)
}

fn departed(game: &TestGame) -> crate::sim::Traveller {
    let mut mail = game.mail.iter().rev();
    mail.find_map(|(_, it)| if let Mail::Departed(who, _) = it { Some(*who.clone()) } else { None })
        .unwrap()
}

#[test]
fn one_hit_puts_a_fighter_out_unhurt_and_the_last_one_wins() {
    let (mut game, [ann, bo, cy]) = bout(&ring("exit = [9, 9],"));
    assert_eq!(game.one::<ArenaUseServerPacket>(cy).players_count, 3);
    assert_eq!([ann, bo, cy].map(|it| game.tile(it)), [(21, 20), (22, 20), (23, 20)]);
    game.strike(bo, Direction::Left);
    let first = game.one::<ArenaSpecServerPacket>(ann);
    assert_eq!((&*first.victim_name, first.kills_count, game.tile(ann)), ("ann", 1, EXIT));
    game.strike(bo, Direction::Right);
    let last = game.one::<ArenaAcceptServerPacket>(ann);
    assert_eq!((&*last.winner_name, &*last.victim_name, last.kills_count), ("bo", "cy", 2));
    assert_eq!([ann, bo, cy].map(|it| (game.tile(it), game.hp(it))), [(EXIT, 1000); 3]);
}

#[test]
fn nobody_is_sent_in_alone_or_into_a_full_ring_but_an_admin_can_force_the_latter() {
    let (mut game, [ann]) = bout(&ring(""));
    assert_eq!((game.map.ring().launch(), game.tile(ann)), (Ok(()), (1, 1)));
    game.enter("bo", (2, 1));
    game.run(10_000);
    let cy = game.enter("cy", (3, 1));
    game.run(10_000);
    game.one::<ArenaDropServerPacket>(cy);
    assert_eq!((game.tile(ann), game.tile(cy)), ((21, 20), (3, 1)));
    game.map.ring().launch().unwrap();
    assert_eq!(game.tile(cy), (23, 20));
    assert_eq!(TestWorld::new().start().map.ring().launch(), Err(Refusal::Ignored));
}

#[test]
fn onlookers_neither_strike_nor_are_struck_even_on_a_pk_map() {
    let (mut game, [ann, _]) = bout(&ring("").map("pk", true));
    let cy = game.enter("cy", (20, 20));
    game.strike(ann, Direction::Left);
    game.strike(cy, Direction::Right);
    assert_eq!([ann, cy].map(|it| (game.tile(it).1, game.hp(it))), [(20, 1000); 2]);
}

#[test]
fn a_fighter_is_saved_at_the_exit_and_the_last_one_left_is_let_out() {
    let (mut game, [ann, bo]) = bout(&ring(""));
    game.run(10_000);
    let in_the_ring =
        |it: &Change| matches!(it, Change::Standing { standing, .. } if standing.spot.tile.y == 20);
    assert!(!game.changes().any(in_the_ring));
    game.leave(ann);
    assert_eq!(departed(&game).character.standing.spot.tile, at(1, 1));
    game.run(1000);
    assert_eq!(game.heard(bo), ["The bout is over, since nobody is left to fight."]);
    assert_eq!((game.tile(bo), game.take::<ArenaAcceptServerPacket>(bo)), ((2, 1), vec![]));
}

#[test]
fn one_who_warps_within_the_map_is_no_fighter_and_stays_there() {
    let (mut game, [ann, bo, _]) = bout(&ring(""));
    game.leave(ann);
    let mut traveller = departed(&game);
    traveller.character.standing.spot.tile = at(22, 21);
    game.input(Input::Arrive(ann, traveller.into(), Arrival::Warp { same_map: true }));
    game.strike(ann, Direction::Up);
    game.run(1000);
    assert_eq!((game.tile(ann), game.tile(bo)), ((22, 21), (22, 20)));
}

#[test]
fn a_bout_outlives_a_reload_but_not_its_arena_or_ten_minutes() {
    let setup = ring("exit = [9, 9],");
    let (mut game, [ann, _]) = bout(&setup);
    game.reload(&setup);
    game.run(MAX_BOUT_MS - 1000);
    assert_eq!(game.tile(ann), (21, 20));
    game.run(1000);
    assert_eq!((game.tile(ann), game.heard(ann)), (EXIT, vec!["Your bout is over.".into()]));

    let (mut game, [ann, bo]) = bout(&setup);
    game.reload(&TestWorld::new().draw('#', [EXIT]));
    game.run(1000);
    for (x, y) in [ann, bo].map(|it| game.tile(it)) {
        assert_eq!(x.abs_diff(9) + y.abs_diff(9), 1, "beside the walled-up exit");
    }
}

#[test]
fn a_fighter_who_is_built_over_leaves_by_the_exit() {
    let setup = ring("exit = [9, 9],");
    let (mut game, [ann, _, _]) = bout(&setup);
    game.place(ann, (21, 22));
    game.reload(&setup.draw('#', [(21, 22)]));
    assert_eq!((game.tile(ann), game.warps()), (EXIT, vec![]));
}

#[test]
fn a_fighter_who_dies_in_the_ring_leaves_it_dead_and_so_is_revived() {
    let (mut game, [ann, _]) = bout(&ring(""));
    game.character(ann).standing.hp = 0;
    game.map.scene.depart(ann, crate::sim::Departure::Died);
    game.run(50);
    assert_eq!(departed(&game).character.standing.hp, 0);
}
