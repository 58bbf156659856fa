use eolib::protocol::net::server::*;
use proptest::prelude::*;

use crate::protocol::MAX_THREE;
use crate::protocol::geometry::at;
use crate::records::{Change, GroundRecord, Health, MapRecord};
use crate::sim::ledger::MAX_STACK;
use crate::sim::{Action, Mail, SessionId};
use crate::testing::kit::{FANG, GOLD, RELIC, ROCK, TestWorld, seeded};
use crate::testing::kit::{START_MS, TestGame};

fn drop_here(item: i32, amount: i32) -> Action {
    Action::Drop { item, amount, tile: None }
}

fn amount(game: &mut TestGame, session: SessionId, item: i32) -> i32 {
    game.character(session).holdings.amount(item)
}

/// Starts a map with one unprotected stack at (5, 5), whose index is 1.
fn with_stack(item: i32, amount: i32) -> TestGame {
    let stack = GroundRecord {
        serial: 7,
        item,
        amount,
        tile: at(5, 5),
        owner: 0,
        protected_until_ms: 0,
        dropped_at_ms: START_MS,
        npc: 0,
    };
    TestWorld::new().start_with(MapRecord {
        last_serial: 9,
        ground: vec![stack],
        ..MapRecord::default()
    })
}

#[test]
fn both_sides_of_a_move_are_one_batch_and_only_the_mover_is_held() {
    let mut game = with_stack(GOLD, 5);
    let (ann, bo) = (game.enter_holding("ann", (5, 6), &[(GOLD, 10)]), game.enter("bo", (6, 5)));
    game.batches.clear();
    game.mail.clear();
    game.act(ann, drop_here(GOLD, 4));
    game.act(bo, Action::PickUp { uid: 1 });
    assert!(matches!(
        game.batches[0][..],
        [
            Change::Holding { character: 1, amount: 6, .. },
            Change::GroundPut { item: GroundRecord { serial: 10, amount: 4, .. }, .. }
        ]
    ));
    assert!(matches!(
        game.batches[1][..],
        [
            Change::GroundAmount { serial: 7, amount: 0, .. },
            Change::Holding { character: 2, amount: 5, .. }
        ]
    ));
    assert!(
        matches!(game.mail[..], [(a, Mail::Hold(1)), (_, Mail::Packets(_)), (b, Mail::Hold(2)), (_, Mail::Packets(_))] if (a, b) == (ann, bo))
    );
}

#[test]
fn a_drop_is_shown_protected_for_5_s_and_then_anyones() {
    let mut game = TestWorld::new().start();
    let (ann, bo) = (game.enter_holding("ann", (5, 5), &[(ROCK, 3)]), game.enter("bo", (7, 5)));
    game.act(ann, Action::Drop { item: ROCK, amount: 2, tile: Some(at(6, 5)) });
    let reply = game.one::<ItemDropServerPacket>(ann);
    assert_eq!(
        (reply.dropped_item.amount, reply.remaining_amount, reply.weight.current, reply.coords),
        (2, 1, 20, at(6, 5))
    );
    for (wait_ms, held) in [(4999, 0), (1, 2)] {
        game.run(wait_ms);
        game.act(bo, Action::PickUp { uid: reply.item_index });
        assert_eq!(amount(&mut game, bo, ROCK), held);
    }
    assert_eq!(game.one::<ItemAddServerPacket>(bo).item_index, reply.item_index);
}

#[test]
fn nothing_is_dropped_or_taken_out_of_reach_or_into_a_wall() {
    let mut game = TestWorld::new().draw('#', [(1, 1)]).start();
    let (ann, bo) = (game.enter_holding("ann", (0, 0), &[(GOLD, 10)]), game.enter("bo", (3, 2)));
    for tile in [at(3, 0), at(1, 1), at(-1, 0), at(254, 254)] {
        game.act(ann, Action::Drop { item: GOLD, amount: 1, tile: Some(tile) });
    }
    assert_eq!(game.ground(), []);
    game.act(ann, Action::Drop { item: GOLD, amount: 1, tile: Some(at(2, 0)) });
    game.run(5000);
    game.act(bo, Action::PickUp { uid: 1 });
    assert_eq!(game.ground(), [(1, GOLD, 1)]);
}

#[test]
fn an_amount_is_refused_or_cut_to_what_is_legal() {
    for (held, asked, moved) in [
        (10, 0, 0),
        (10, -5, 0),
        (10, i32::MIN, 0),
        (10, 11, 10),
        (10, i32::MAX, 10),
        (MAX_STACK, MAX_STACK, MAX_THREE),
    ] {
        let mut game = TestWorld::new().start();
        let [ann, bo] = ["ann", "bo"].map(|name| game.enter_holding(name, (5, 5), &[(GOLD, held)]));
        game.act(ann, drop_here(GOLD, asked));
        game.act(bo, Action::Junk { item: GOLD, amount: asked });
        assert_eq!(
            [ann, bo].map(|player| amount(&mut game, player, GOLD)),
            [held - moved; 2],
            "{asked} of {held}"
        );
        assert_eq!(game.ground(), Vec::from_iter((moved > 0).then_some((1, GOLD, moved))));
        let junked = game.take::<ItemJunkServerPacket>(bo);
        assert_eq!(
            junked.first().map(|reply| (reply.junked_item.amount, reply.remaining_amount)),
            (moved > 0).then_some((moved, held - moved))
        );
    }
}

#[test]
fn what_cannot_be_carried_stays_on_the_ground() {
    for (item, held) in [(ROCK, 0), (GOLD, MAX_STACK - 3)] {
        let mut game = with_stack(item, 10);
        let ann = game.enter_as("ann", (5, 6), |record| {
            record.items.extend((held > 0).then_some((item, held)))
        });
        game.act(ann, Action::PickUp { uid: 1 });
        assert_eq!(game.one::<ItemGetServerPacket>(ann).taken_item.amount, 3);
        assert_eq!(game.one::<ItemAddServerPacket>(ann).item_amount, 7);
        game.act(ann, Action::PickUp { uid: 1 });
        assert_eq!((amount(&mut game, ann, item), game.ground()), (held + 3, vec![(1, item, 7)]));
        assert_eq!(
            game.one::<MessageOpenServerPacket>(ann).message,
            "You cannot carry any more of that."
        );
    }
}

#[test]
fn of_two_who_grab_one_stack_in_a_tick_one_gets_it_and_both_see_it_go() {
    let mut game = with_stack(GOLD, 5);
    let players = [game.enter("ann", (5, 6)), game.enter("bo", (6, 5))];
    players.into_iter().for_each(|player| game.act(player, Action::PickUp { uid: 1 }));
    assert_eq!(players.map(|player| amount(&mut game, player, GOLD)), [5, 0]);
    assert_eq!(game.one::<ItemGetServerPacket>(players[0]).taken_item_index, 1);
    assert_eq!(game.one::<ItemRemoveServerPacket>(players[1]).item_index, 1);
}

#[test]
fn when_indexes_wrap_a_drop_gets_one_that_no_stack_has() {
    let mut game = with_stack(GOLD, 5);
    let ann = game.enter_holding("ann", (5, 6), &[(GOLD, 1)]);
    game.map.scene.ground.skip_to_last_uid();
    game.act(ann, drop_here(GOLD, 1));
    assert_eq!(game.ground(), [(1, GOLD, 5), (2, GOLD, 1)]);
}

#[test]
fn on_a_full_map_a_drop_stays_in_the_inventory_but_loot_still_falls() {
    let mut game =
        TestWorld::new().set("rules.max_ground_items", 2).spawn("Pinata", (5, 6)).start();
    let ann = game.enter_holding("ann", (5, 5), &[(GOLD, 3)]);
    (0..3).for_each(|_| game.act(ann, drop_here(GOLD, 1)));
    assert_eq!((amount(&mut game, ann, GOLD), game.ground().len()), (1, 2));
    game.run(5000);
    game.swing(ann, 1);
    assert_eq!(game.ground(), [(2, GOLD, 1), (3, GOLD, 10)]);
}

#[test]
fn a_lore_item_can_be_picked_up_and_junked_but_not_dropped() {
    let mut game = with_stack(RELIC, 1);
    let ann = game.enter("ann", (5, 6));
    game.act(ann, Action::PickUp { uid: 1 });
    game.act(ann, drop_here(RELIC, 1));
    assert_eq!((amount(&mut game, ann, RELIC), game.ground()), (1, vec![]));
    game.act(ann, Action::Junk { item: RELIC, amount: 1 });
    assert_eq!(amount(&mut game, ann, RELIC), 0);
}

#[test]
fn no_value_moves_while_the_store_is_behind() {
    let mut game = with_stack(GOLD, 5);
    let ann = game.enter_holding("ann", (5, 6), &[(GOLD, 1)]);
    game.batches.clear();
    game.store = Health::Behind;
    for action in
        [Action::PickUp { uid: 1 }, drop_here(GOLD, 1), Action::Junk { item: GOLD, amount: 1 }]
    {
        game.act(ann, action);
    }
    game.run(700_000);
    assert_eq!((game.batches.len(), game.take::<MessageOpenServerPacket>(ann).len()), (0, 3));
    game.store = Health::Keeping;
    game.run(50);
    assert_eq!(game.ground(), [], "the expiry that fell due meanwhile");
}

#[test]
fn an_untouched_stack_expires_from_every_screen_and_from_the_store() {
    let mut game = with_stack(GOLD, 5);
    let players = [game.enter("ann", (5, 6)), game.enter("bo", (12, 5))];
    game.run(599_950);
    assert_eq!(game.ground().len(), 1);
    game.run(50);
    assert_eq!(players.map(|player| game.one::<ItemRemoveServerPacket>(player).item_index), [1, 1]);
    assert!(
        game.changes()
            .any(|change| *change == Change::GroundAmount { map: 1, serial: 7, amount: 0 })
    );
}

#[test]
fn a_sleeping_map_settles_its_expiries_before_anyone_looks() {
    let mut game = with_stack(GOLD, 5);
    game.run(600_000);
    let ann = game.enter("ann", (5, 6));
    assert_eq!((game.ground(), game.names(ann)), (vec![], vec!["Welcome_Reply".into()]));
}

#[test]
fn items_that_the_content_lacks_are_hidden_and_left_in_the_store() {
    let mut game = with_stack(99, 5);
    let ann = game.enter_holding("ann", (5, 6), &[(GOLD, 1), (99, 4)]);
    let Some(WelcomeReplyServerPacketWelcomeCodeData::EnterGame(arrival)) =
        game.one::<WelcomeReplyServerPacket>(ann).welcome_code_data
    else {
        panic!()
    };
    assert_eq!((arrival.items.len(), arrival.nearby.items.len()), (1, 0));
    game.act(ann, Action::Junk { item: 99, amount: 4 });
    game.run(700_000);
    assert!(game.changes().all(|change| matches!(change, Change::Standing { .. })));
}

proptest! {
    #![proptest_config(seeded())]

    #[test]
    fn drops_and_pickups_in_any_order_keep_the_total(moves in prop::collection::vec((0..3usize, any::<bool>(), -2..40i32), 1..60)) {
        let mut game = TestWorld::new().set("rules.player_drop_protection_seconds", 0).set("rules.max_ground_items", 8).start();
        let players = ["ann", "bo", "cy"].map(|name| game.enter_holding(name, (5, 5), &[(ROCK, 3), (GOLD, 30)]));
        for (player, drops, number) in moves {
            let item = if number % 2 == 0 { GOLD } else { ROCK };
            game.act(players[player], if drops { drop_here(item, number) } else { Action::PickUp { uid: number / 2 } });
            for (item, total) in [(GOLD, 90), (ROCK, 9)] {
                let on_ground: i32 = game.ground().iter().filter(|stack| stack.1 == item).map(|stack| stack.2).sum();
                let held: i32 = players.iter().map(|player| amount(&mut game, *player, item)).sum();
                prop_assert_eq!(on_ground + held, total);
            }
        }
    }
}

#[test]
fn a_bound_item_cannot_be_dropped_junked_or_traded() {
    let (mut game, ann) = TestWorld::new().set("bound_items", "['Fang']").with_ann(&[(FANG, 2)]);
    let bo = game.enter("bo", (5, 6));
    game.act(ann, Action::Drop { item: FANG, amount: 1, tile: None });
    game.act(ann, Action::Junk { item: FANG, amount: 1 });
    game.open_trade(ann, bo);
    game.trade(ann, crate::sim::economy::trade::Request::Offer { item: FANG, amount: 1 });
    assert_eq!(game.refusals(ann), ["That item cannot be given up."; 3]);
    assert_eq!(game.holds(ann, [FANG]), [2]);
}

#[test]
fn a_player_keeps_what_they_hold_above_a_cap_and_a_refused_drop_replaces_nothing() {
    let setup = TestWorld::new().set("rules.inventory_stack", 10).set("rules.max_ground_items", 1);
    let (mut game, ann) =
        setup.set("rules.drops_replace_oldest", true).with_ann(&[(GOLD, 100), (RELIC, 1)]);
    game.act(ann, Action::Drop { item: GOLD, amount: 5, tile: None });
    game.run(6000);
    game.act(ann, Action::PickUp { uid: 1 });
    for item in [RELIC, FANG] {
        game.act(ann, Action::Drop { item, amount: 1, tile: None });
    }
    assert_eq!((game.gold(ann), game.ground()), (95, vec![(1, GOLD, 5)]));
}
