//! What a changed client might ask of a map. Each cheat is set beside the honest request.

use std::sync::Arc;

use eolib::protocol::net::client::*;

use crate::content::map::Map;
use crate::protocol::{self, Raw};
use crate::sim::combat::magic;
use crate::sim::economy::{bank, chests, gear, shop, trade, training};
use crate::sim::{Input, MapSim};
use crate::testing::kit::START_MS;
use crate::testing::kit::prelude::*;

const DOOR: Coords = at(7, 7);

const KIT: [(i32, i32); 3] = [(GOLD, 100), (SWORD, 1), (POTION, 1)];

/// Bo is player 1, and has dropped stack 1 within reach of (5, 5).
fn town_with_bo() -> TestGame {
    let setup = TestWorld::town().warp((7, 7), "to = [2, 3, 3], door = true");
    let mut game = setup.set("rules.player_drop_protection_seconds", 0).start();
    let bo = game.enter_holding("bo", (6, 6), &KIT);
    game.act(bo, Action::Drop { item: GOLD, amount: 1, tile: None });
    game
}

fn enter_wounded(game: &mut TestGame, tile: (i32, i32)) -> SessionId {
    game.enter_as("ann", tile, |record| {
        (record.items, record.belongings.spells) = (KIT.into(), [(MEND, 0)].into());
        record.standing.hp = 1;
    })
}

fn changes_the_map(game: &mut TestGame, session: SessionId, action: &Action) -> bool {
    // This changes nothing but the map's time, which the hash covers.
    game.input(Input::Store(Health::Keeping));
    let before = game.map.state_hash();
    game.act(session, action.clone());
    game.map.state_hash() != before
}

/// Returns requests that each work from (5, 5).
fn dealings_nearby() -> [Action; 10] {
    [
        Action::PickUp { uid: 1 },
        Action::Drop { item: GOLD, amount: 1, tile: Some(at(5, 6)) },
        Action::OpenDoor(DOOR),
        Action::SitOnChair(CHAIR),
        Action::Chest(chests::Request::Open(CHEST)),
        Action::Bank(bank::Request::OpenLocker(LOCKER)),
        Action::Bank(bank::Request::Open { npc_index: BANKER }),
        Action::Shop(shop::Request::Open { npc_index: SMITH }),
        Action::Training(training::Request::Open { npc_index: SAGE }),
        Action::Trade(trade::Request::Ask { player_id: 1 }),
    ]
}

#[test]
fn nothing_is_taken_opened_or_asked_for_from_a_distance() {
    for action in dealings_nearby() {
        let works = [(5, 5), (20, 20)].map(|tile| {
            let mut game = town_with_bo();
            let ann = enter_wounded(&mut game, tile);
            changes_the_map(&mut game, ann, &action)
        });
        assert_eq!(works, [true, false], "{action:?}");
    }
}

#[test]
fn a_chest_or_a_locker_cannot_be_used_after_walking_off() {
    let uses = [
        [
            chests::Request::Open(CHEST),
            chests::Request::Put { tile: CHEST, item: SWORD, amount: 1 },
        ]
        .map(Action::Chest),
        [
            bank::Request::OpenLocker(LOCKER),
            bank::Request::Put { tile: LOCKER, item: SWORD, amount: 1 },
        ]
        .map(Action::Bank),
    ];
    for [open, put] in uses {
        let works = [0, 1].map(|steps| {
            let (mut game, ann) = TestWorld::town().with_ann(&KIT);
            game.act(ann, open.clone());
            (0..steps).for_each(|_| game.walk(ann, Direction::Down));
            changes_the_map(&mut game, ann, &put)
        });
        assert_eq!(works, [true, false], "{put:?}");
    }
}

#[test]
fn the_dead_and_those_in_mid_warp_can_do_nothing() {
    let (direction, to, timestamp) = (Direction::Down, at(5, 6), 0);
    let anywhere = [
        Action::Walk { direction, to, timestamp, through_players: false },
        Action::Glide { direction, to, timestamp },
        Action::Attack { direction, timestamp },
        Action::Face(Direction::Left),
        Action::Sit,
        Action::Drop { item: GOLD, amount: 1, tile: None },
        Action::Junk { item: GOLD, amount: 1 },
        Action::Use { item: POTION },
        Action::Gear(gear::Request::Wear { item: SWORD, side: 0 }),
        Action::Magic(magic::Request::Chant { spell: MEND, timestamp }),
    ];
    for action in anywhere.into_iter().chain(dealings_nearby()) {
        let works = ["alive", "warping", "dead"].map(|state| {
            let mut game = town_with_bo();
            if state == "dead" {
                let (content, nirvana) = (game.map.scene.content.clone(), Arc::new(Map::nirvana()));
                game.map = MapSim::new(content, nirvana, Default::default(), 0, START_MS);
            }
            let ann = enter_wounded(&mut game, if state == "dead" { (0, 0) } else { (5, 5) });
            if state == "warping" {
                game.map.scene.begin_warp(ann, game.map.scene.content.start);
            }
            changes_the_map(&mut game, ann, &action)
        });
        assert_eq!(works, [true, false, false], "{action:?}");
    }
}

#[test]
fn no_kind_of_step_passes_a_wall_a_chest_an_npc_or_a_shut_door_or_skips_a_tile() {
    let steps: [fn(Direction, Coords) -> Action; 3] = [
        |direction, to| Action::Walk { direction, to, timestamp: 0, through_players: false },
        |direction, to| Action::Walk { direction, to, timestamp: 0, through_players: true },
        |direction, to| Action::Glide { direction, to, timestamp: 0 },
    ];
    let setup = TestWorld::town().draw('#', [(10, 10)]).warp((7, 7), "to = [2, 3, 3], door = true");
    let ways = [
        ((20, 20), at(20, 21), true),
        ((20, 20), at(20, 22), false),
        ((10, 9), at(10, 10), false),
        ((4, 4), CHEST, false),
        ((8, 1), at(8, 2), false),
        ((7, 6), DOOR, false),
        ((20, 39), at(20, 40), false),
    ];
    let world = setup.world();
    for (step, (from, to, is_open)) in steps.into_iter().flat_map(|it| ways.map(|way| (it, way))) {
        let mut game = TestGame::new(&world, Default::default());
        let ann = game.enter("ann", from);
        // This wait is long enough to be let through another player.
        game.run(5000);
        game.act(ann, step(Direction::Down, to));
        assert_eq!((game.tile(ann) != from, game.warps()), (is_open, vec![]), "to {to:?}");
    }
}

#[test]
fn a_window_answers_only_to_the_id_that_it_was_opened_with() {
    type InDialog = fn(i32) -> Action;
    let requests: [(i32, InDialog); 3] = [
        (SMITH, |dialog| Action::Shop(shop::Request::Buy { dialog, item: POTION, amount: 1 })),
        (BANKER, |dialog| Action::Bank(bank::Request::Deposit { dialog, gold: 1 })),
        (SAGE, |dialog| Action::Training(training::Request::Learn { dialog, spell: MEND })),
    ];
    for (npc, request) in requests {
        let (mut game, ann) = TestWorld::town().with_ann(&KIT);
        let dialog = game.talk(ann, npc);
        let works = [dialog + 1, 0, dialog].map(|id| changes_the_map(&mut game, ann, &request(id)));
        assert_eq!(works, [false, false, true], "{:?}", request(dialog));
    }
}

#[test]
fn an_amount_above_2_to_the_31_on_the_wire_moves_nothing() {
    type OfAmountInDialog = fn(&[u8], &[u8]) -> Raw;
    let requests: [(i32, OfAmountInDialog); 4] = [
        (SMITH, |amount, _| Raw::with_body::<ItemJunkClientPacket>([&potion(), amount].concat())),
        (SMITH, |amount, id| {
            Raw::with_body::<ShopBuyClientPacket>([&potion(), amount, id].concat())
        }),
        (SMITH, |amount, id| {
            Raw::with_body::<ShopSellClientPacket>([&potion(), amount, id].concat())
        }),
        (BANKER, |amount, id| Raw::with_body::<BankAddClientPacket>([amount, &id[..3]].concat())),
    ];
    fn potion() -> [u8; 2] {
        protocol::encode(POTION)
    }
    for (npc, request) in requests {
        let (mut game, ann) = TestWorld::town().with_ann(&KIT);
        let dialog = protocol::encode::<4>(game.talk(ann, npc));
        let works = [[253; 4], [1, 1, 1, 140], protocol::encode(1)].map(|amount| {
            let action = Action::parse(&request(&amount, &dialog)).unwrap().unwrap();
            changes_the_map(&mut game, ann, &action)
        });
        assert_eq!(works, [false, false, true], "{}", request(&[], &dialog));
    }
}
