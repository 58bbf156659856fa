use eolib::protocol::Direction::{self, *};
use eolib::protocol::net::server::*;

use crate::content::Spot;
use crate::protocol::TIMESTAMPS_PER_DAY;
use crate::protocol::geometry::{ahead, at};
use crate::sim::{Action, Mail, SessionId};
use crate::testing::kit::TestGame;
use crate::testing::kit::{GOLD, KEY, TestWorld};

fn claim(
    game: &mut TestGame,
    session: SessionId,
    direction: Direction,
    timestamp: i32,
    through_players: bool,
) {
    let (x, y) = game.tile(session);
    game.act(
        session,
        Action::Walk { direction, to: ahead(at(x, y), direction), timestamp, through_players },
    );
}

fn warps(game: &TestGame) -> Vec<Spot> {
    game.mail
        .iter()
        .filter_map(|(_, mail)| if let Mail::Warp(to) = mail { Some(*to) } else { None })
        .collect()
}

#[test]
fn a_step_is_answered_and_shown_to_others() {
    let mut game = TestWorld::new().draw(':', [(6, 5)]).start();
    let (ann, bo) = (game.enter("ann", (5, 5)), game.enter("bo", (9, 5)));
    game.walk(ann, Right);
    assert_eq!(game.one::<WalkReplyServerPacket>(ann), WalkReplyServerPacket::default());
    assert_eq!(
        game.one::<WalkPlayerServerPacket>(bo),
        WalkPlayerServerPacket { player_id: game.id(ann), direction: Right, coords: at(6, 5) }
    );
}

#[test]
fn a_refused_step_gets_the_true_position_back() {
    let mut game = TestWorld::new().draw('#', [(1, 5)]).spawn("Crier", (0, 4)).start();
    let ann = game.enter("ann", (0, 5));
    game.enter("bo", (0, 6));
    game.run(5000);
    [Right, Up, Down, Left].into_iter().for_each(|direction| game.walk(ann, direction));
    game.act(
        ann,
        Action::Walk {
            direction: Right,
            to: at(9, 9),
            timestamp: game.timestamp(),
            through_players: false,
        },
    );
    let corrections = game.take::<RefreshReplyServerPacket>(ann);
    let tiles: Vec<_> = corrections
        .iter()
        .map(|reply| (reply.nearby.characters[0].coords.x, reply.nearby.characters[0].coords.y))
        .collect();
    assert_eq!(tiles, [(0, 5); 5]);
}

#[test]
fn steps_keep_to_a_clients_pace_by_both_clocks() {
    let mut game = TestWorld::new().start();
    let ann = game.enter("ann", (0, 5));
    for step in 0..100 {
        claim(&mut game, ann, Right, step * 100, false);
        game.run(44);
    }
    assert_eq!(game.tile(ann), (13, 5), "ten in 4.4 s, and three ahead");
    for (timestamp, x) in [(TIMESTAMPS_PER_DAY - 20, 14), (15, 14), (16, 15)] {
        game.run(5000);
        claim(&mut game, ann, Right, timestamp, false);
        assert_eq!(game.tile(ann), (x, 5), "at {timestamp}, across midnight");
    }
}

#[test]
fn a_player_who_has_waited_can_step_through_another() {
    let mut game = TestWorld::new().start();
    let ann = game.enter("ann", (5, 5));
    game.enter("bo", (6, 5));
    for (wait_ms, x) in [(1000, 5), (3000, 6)] {
        game.run(wait_ms);
        claim(&mut game, ann, Right, wait_ms as i32, true);
        assert_eq!(game.tile(ann), (x, 5));
    }
}

#[test]
fn facing_and_sitting_are_shown_and_a_sitter_stays_put() {
    let mut game = TestWorld::new().start();
    let (ann, bo) = (game.enter("ann", (5, 5)), game.enter("bo", (9, 5)));
    game.run(50);
    [ann, bo].into_iter().for_each(|player| drop(game.names(player)));
    [Action::Face(Left), Action::Sit, Action::Sit, Action::Face(Up)]
        .into_iter()
        .for_each(|action| game.act(ann, action));
    game.walk(ann, Down);
    game.act(ann, Action::Stand);
    game.run(50);
    assert_eq!(game.names(ann), ["Sit_Reply", "Refresh_Reply", "Sit_Close"]);
    assert_eq!(game.names(bo), ["Face_Player", "Sit_Player", "Sit_Remove"]);
    assert_eq!((game.tile(ann), game.character(ann).standing.direction), ((5, 5), Left));
}

#[test]
fn a_step_onto_a_warp_freezes_the_player_where_they_stood() {
    let mut game = TestWorld::new().warp((6, 5), "to = [2, 3, 4]").start();
    let ann = game.enter_holding("ann", (5, 5), &[(GOLD, 1)]);
    game.names(ann);
    game.walk(ann, Right);
    game.walk(ann, Down);
    game.act(ann, Action::Drop { item: GOLD, amount: 1, tile: None });
    assert_eq!(warps(&game), [Spot { map: 2, tile: at(3, 4) }]);
    assert_eq!((game.tile(ann), game.names(ann), game.ground()), ((5, 5), vec![], vec![]));
}

#[test]
fn a_warp_to_a_missing_map_is_a_plain_tile() {
    let mut game = TestWorld::new().warp((6, 5), "to = [9, 1, 1]").start();
    let ann = game.enter("ann", (5, 5));
    game.walk(ann, Right);
    assert_eq!((game.tile(ann), warps(&game)), ((6, 5), vec![]));
}

#[test]
fn a_warp_can_need_a_level() {
    for (level, passes) in [(2, 0), (3, 1)] {
        let mut game = TestWorld::new().warp((6, 5), "to = [2, 3, 4], level = 3").start();
        let ann = game.enter_as("ann", (5, 5), |record| record.progress.level = level);
        game.walk(ann, Right);
        assert_eq!(warps(&game).len(), passes);
    }
}

#[test]
fn a_door_lets_players_through_only_while_it_is_open() {
    let mut game = TestWorld::new().warp((6, 5), "to = [2, 3, 4], door = true").start();
    let (ann, far) = (game.enter("ann", (5, 5)), game.enter("bo", (30, 5)));
    game.act(far, Action::OpenDoor(at(6, 5)));
    game.walk(ann, Right);
    for (wait_ms, passes) in [(4000, 0), (2900, 1)] {
        game.act(ann, Action::OpenDoor(at(6, 5)));
        assert_eq!(game.one::<DoorOpenServerPacket>(ann).coords, at(6, 5));
        game.run(wait_ms);
        game.walk(ann, Right);
        assert_eq!(warps(&game).len(), passes);
    }
}

#[test]
fn a_locked_door_needs_its_key_which_is_kept() {
    let mut game = TestWorld::new().warp((6, 5), "to = [2, 3, 4], key = 2").start();
    let (ann, bo) = (game.enter("ann", (5, 5)), game.enter_holding("bo", (7, 5), &[(KEY, 1)]));
    game.act(ann, Action::OpenDoor(at(6, 5)));
    assert_eq!(
        (game.one::<DoorCloseServerPacket>(ann).key, game.take::<DoorOpenServerPacket>(ann)),
        (2, vec![])
    );
    game.act(bo, Action::OpenDoor(at(6, 5)));
    game.walk(bo, Left);
    assert_eq!((warps(&game).len(), game.character(bo).holdings.amount(KEY)), (1, 1));
}
