use super::*;
use crate::sim::{Arrival, Input, Mail};
use crate::testing::town::*;

const EXIT: (i32, i32) = (9, 9);

/// Three gates, from (1, 1), (2, 1) and (3, 1) to a row from (21, 20).
fn ring(keys: &str) -> TestWorld {
    let gates =
        String::from_iter((1..=3).map(|x| format!("{{ from = [{x}, 1], to = [2{x}, 20] }},")));
    TestWorld::new()
        .set("arena", format!("[{{ map = 1, seconds = 10, {keys} gates = [{gates}] }}]"))
}

fn bout<const N: usize>(setup: &TestWorld) -> (Stage, [SessionId; N]) {
    let mut stage = setup.stage();
    let fighters = std::array::from_fn(|n| stage.enter(["ann", "bo", "cy"][n], (n as i32 + 1, 1)));
    stage.run(11_000);
    (stage, fighters)
}

fn departed(stage: &Stage) -> crate::sim::Traveller {
    let mut mail = stage.mail.iter().rev();
    mail.find_map(|(_, it)| if let Mail::Departed(who, _) = it { Some(*who.clone()) } else { None })
        .unwrap()
}

#[test]
fn one_hit_puts_a_fighter_out_unhurt_and_the_last_one_wins() {
    let (mut stage, [ann, bo, cy]) = bout(&ring("exit = [9, 9],"));
    assert_eq!(stage.one::<ArenaUseServerPacket>(cy).players_count, 3);
    assert_eq!([ann, bo, cy].map(|it| stage.tile(it)), [(21, 20), (22, 20), (23, 20)]);
    stage.strike(bo, Direction::Left);
    let first = stage.one::<ArenaSpecServerPacket>(ann);
    assert_eq!((&*first.victim_name, first.kills_count, stage.tile(ann)), ("ann", 1, EXIT));
    stage.strike(bo, Direction::Right);
    let last = stage.one::<ArenaAcceptServerPacket>(ann);
    assert_eq!((&*last.winner_name, &*last.victim_name, last.kills_count), ("bo", "cy", 2));
    assert_eq!([ann, bo, cy].map(|it| (stage.tile(it), stage.hp(it))), [(EXIT, 1000); 3]);
}

#[test]
fn nobody_is_sent_in_alone_or_into_a_full_ring_but_an_admin_can_force_the_latter() {
    let (mut stage, [ann]) = bout(&ring(""));
    assert_eq!((stage.map.ring().launch(), stage.tile(ann)), (Ok(()), (1, 1)));
    stage.enter("bo", (2, 1));
    stage.run(10_000);
    let cy = stage.enter("cy", (3, 1));
    stage.run(10_000);
    stage.one::<ArenaDropServerPacket>(cy);
    assert_eq!((stage.tile(ann), stage.tile(cy)), ((21, 20), (3, 1)));
    stage.map.ring().launch().unwrap();
    assert_eq!(stage.tile(cy), (23, 20));
    assert_eq!(TestWorld::new().stage().map.ring().launch(), Err(Refusal::Ignored));
}

#[test]
fn onlookers_neither_strike_nor_are_struck_even_on_a_pk_map() {
    let (mut stage, [ann, _]) = bout(&ring("").map("pk", true));
    let cy = stage.enter("cy", (20, 20));
    stage.strike(ann, Direction::Left);
    stage.strike(cy, Direction::Right);
    assert_eq!([ann, cy].map(|it| (stage.tile(it).1, stage.hp(it))), [(20, 1000); 2]);
}

#[test]
fn a_fighter_is_saved_at_the_exit_and_the_last_one_left_is_let_out() {
    let (mut stage, [ann, bo]) = bout(&ring(""));
    stage.run(10_000);
    let in_the_ring =
        |it: &Change| matches!(it, Change::Standing { standing, .. } if standing.spot.tile.y == 20);
    assert!(!stage.changes().any(in_the_ring));
    stage.leave(ann);
    assert_eq!(departed(&stage).character.standing.spot.tile, at(1, 1));
    stage.run(1000);
    assert_eq!(stage.server_lines(bo), ["The bout is over, since nobody is left to fight."]);
    assert_eq!((stage.tile(bo), stage.take::<ArenaAcceptServerPacket>(bo)), ((2, 1), vec![]));
}

#[test]
fn one_who_warps_within_the_map_is_no_fighter_and_stays_there() {
    let (mut stage, [ann, bo, _]) = bout(&ring(""));
    stage.leave(ann);
    let mut traveller = departed(&stage);
    traveller.character.standing.spot.tile = at(22, 21);
    stage.input(Input::Arrive(ann, traveller.into(), Arrival::Warp { same_map: true }));
    stage.strike(ann, Direction::Up);
    stage.run(1000);
    assert_eq!((stage.tile(ann), stage.tile(bo)), ((22, 21), (22, 20)));
}

#[test]
fn a_bout_outlives_a_reload_but_not_its_arena_or_ten_minutes() {
    let setup = ring("exit = [9, 9],");
    let (mut stage, [ann, _]) = bout(&setup);
    stage.reload(&setup);
    stage.run(MAX_BOUT_MS - 1000);
    assert_eq!(stage.tile(ann), (21, 20));
    stage.run(1000);
    assert_eq!(
        (stage.tile(ann), stage.server_lines(ann)),
        (EXIT, vec!["Your bout is over.".into()])
    );

    let (mut stage, [ann, bo]) = bout(&setup);
    stage.reload(&TestWorld::new().draw('#', [EXIT]));
    stage.run(1000);
    for (x, y) in [ann, bo].map(|it| stage.tile(it)) {
        assert_eq!(x.abs_diff(9) + y.abs_diff(9), 1, "beside the walled-up exit");
    }
}

#[test]
fn a_fighter_who_is_built_over_leaves_by_the_exit() {
    let setup = ring("exit = [9, 9],");
    let (mut stage, [ann, _, _]) = bout(&setup);
    stage.place(ann, (21, 22));
    stage.reload(&setup.draw('#', [(21, 22)]));
    assert_eq!((stage.tile(ann), stage.warps()), (EXIT, vec![]));
}

#[test]
fn a_fighter_who_dies_in_the_ring_leaves_it_dead_and_so_is_revived() {
    let (mut stage, [ann, _]) = bout(&ring(""));
    stage.character(ann).standing.hp = 0;
    stage.map.scene.depart(ann, crate::sim::Departure::Died);
    stage.run(50);
    assert_eq!(departed(&stage).character.standing.hp, 0);
}
