use super::Request::*;
use crate::sim::Mail;
use crate::sim::economy::{bank, chests, gear, shop, training};
use crate::sim::ledger::MAX_STACK;
use crate::testing::kit::prelude::*;

/// Ann offers all her 100 gold and her sword, for Bo's 2 fangs.
fn open_offers(bos_gold: i32) -> (TestGame, SessionId, SessionId) {
    let (mut game, ann) = TestWorld::town().with_ann(&[(GOLD, 100), (SWORD, 1), (RELIC, 1)]);
    let bo = game.enter_holding("bo", (5, 6), &[(FANG, 2), (GOLD, bos_gold)]);
    game.open_trade(ann, bo);
    game.trade(ann, Offer { item: GOLD, amount: i32::MAX });
    game.trade(ann, Offer { item: SWORD, amount: 1 });
    game.trade(bo, Offer { item: FANG, amount: 2 });
    game.run(1000);
    (game, ann, bo)
}

const GOODS: [i32; 3] = [GOLD, SWORD, FANG];

#[test]
fn a_swap_is_one_batch_and_both_wait_for_it() {
    let (mut game, ann, bo) = open_offers(1);
    game.trade(ann, Agree(true));
    (game.batches, game.mail) = Default::default();
    game.trade(bo, Agree(true));
    game.run(50);
    assert_eq!((game.holds(ann, GOODS), game.holds(bo, GOODS)), ([0, 0, 2], [101, 1, 0]));
    assert_eq!(Vec::from_iter(game.batches.iter().map(Vec::len)), [6]);
    assert!(matches!(game.mail[..2], [(a, Mail::Hold(1)), (b, Mail::Hold(1))] if a != b));
    assert_eq!([ann, bo].map(|player| game.take::<TradeUseServerPacket>(player).len()), [1, 1]);
}

#[test]
fn what_is_on_offer_cannot_be_spent_by_any_route() {
    let (mut game, ann, bo) = open_offers(1);
    let spend: [fn(&mut TestGame, SessionId) -> Action; 10] = [
        |_, _| Action::Drop { item: GOLD, amount: 1, tile: None },
        |_, _| Action::Junk { item: GOLD, amount: 1 },
        |_, _| Action::Gear(gear::Request::Wear { item: SWORD, side: 0 }),
        |game, ann| {
            Action::Bank(bank::Request::Deposit { dialog: game.talk(ann, BANKER), gold: 1 })
        },
        |game, ann| {
            Action::Shop(shop::Request::Buy {
                dialog: game.talk(ann, SMITH),
                item: ROCK,
                amount: 1,
            })
        },
        |game, ann| {
            Action::Shop(shop::Request::Sell {
                dialog: game.talk(ann, SMITH),
                item: SWORD,
                amount: 1,
            })
        },
        |game, ann| {
            game.act(ann, Action::Chest(chests::Request::Open(CHEST)));
            Action::Chest(chests::Request::Put { tile: CHEST, item: GOLD, amount: 1 })
        },
        |game, ann| {
            game.act(ann, Action::Bank(bank::Request::OpenLocker(LOCKER)));
            Action::Bank(bank::Request::Put { tile: LOCKER, item: SWORD, amount: 1 })
        },
        |game, ann| (game.talk(ann, BANKER), Action::Bank(bank::Request::Upgrade)).1,
        |game, ann| {
            Action::Training(training::Request::Learn { dialog: game.talk(ann, SAGE), spell: MEND })
        },
    ];
    for route in spend {
        let action = route(&mut game, ann);
        game.act(ann, action);
    }
    assert_eq!(game.refusals(ann), ["That is on offer in your trade."; 10]);
    [ann, bo].into_iter().for_each(|player| game.trade(player, Agree(true)));
    assert_eq!((game.holds(ann, GOODS), game.holds(bo, GOODS)), ([0, 0, 2], [101, 1, 0]));
}

#[test]
fn a_change_withdraws_the_agreement_and_one_that_crosses_it_does_not_count() {
    for change in [Offer { item: GOLD, amount: 1 }, Retract { item: SWORD }] {
        let (mut game, ann, bo) = open_offers(1);
        game.trade(bo, Agree(true));
        game.trade(ann, change);
        game.trade(ann, Agree(true));
        game.run(950);
        game.trade(bo, Agree(true));
        assert_eq!(
            (game.holds(bo, GOODS), game.take::<TradeAdminServerPacket>(bo).len()),
            ([1, 0, 2], 1)
        );
        game.run(50);
        game.trade(bo, Agree(true));
        assert_eq!(game.holds(bo, [FANG]), [0]);
    }
}

#[test]
fn leaving_walking_or_closing_ends_it_for_both_and_frees_the_offer() {
    let endings: [fn(&mut TestGame, SessionId); 4] = [
        TestGame::leave,
        // Ann is in the way of this one.
        |game, bo| game.step(bo, Direction::Up),
        |game, bo| game.step(bo, Direction::Down),
        |game, bo| game.trade(bo, Close),
    ];
    for ending in endings {
        let (mut game, ann, bo) = open_offers(1);
        game.trade(bo, Agree(true));
        ending(&mut game, bo);
        game.trade(ann, Agree(true));
        game.act(ann, Action::Junk { item: GOLD, amount: 1 });
        assert_eq!(game.holds(ann, GOODS), [99, 1, 0]);
        assert_eq!(
            [ann, bo].map(|player| game.take::<TradeCloseServerPacket>(player).len()),
            [1, 1]
        );
    }
}

#[test]
fn a_swap_that_cannot_be_finished_or_saved_moves_nothing() {
    let troubles: [fn(&mut TestGame, SessionId); 2] = [
        |game, _| game.store = Health::Behind,
        // Bo's purse fills up after the offer was made.
        |game, bo| game.act(bo, Action::PickUp { uid: 1 }),
    ];
    for trouble in troubles {
        let (mut game, ann, bo) = open_offers(MAX_STACK - 100);
        let cy = game.enter_holding("cy", (5, 7), &[(GOLD, 1)]);
        game.act(cy, Action::Drop { item: GOLD, amount: 1, tile: None });
        game.run(5000);
        trouble(&mut game, bo);
        game.batches.clear();
        [ann, bo].into_iter().for_each(|player| game.trade(player, Agree(true)));
        assert_eq!(
            (game.holds(ann, GOODS), game.holds(bo, [SWORD, FANG]), game.batches.len()),
            ([100, 1, 0], [0, 2], 0)
        );
        assert_eq!(
            (game.refusals(bo).len(), game.take::<TradeCloseServerPacket>(bo).len()),
            (1, 1)
        );
    }
}

#[test]
fn a_refused_offer_leaves_the_old_one_standing() {
    let (mut game, ann, _) = open_offers(1);
    for (item, amount) in [(RELIC, 1), (GOLD, 0), (GOLD, -1), (FANG, 1), (999, 1)] {
        game.trade(ann, Offer { item, amount });
    }
    assert_eq!(
        game.map.scene.players[&ann].trade.as_ref().unwrap().offer,
        [(GOLD, 100), (SWORD, 1)].into()
    );
    assert_eq!(game.refusals(ann), ["That item cannot be given up."]);
}

#[test]
fn a_trade_opens_only_for_two_free_players_in_view_of_whom_one_has_just_asked() {
    let (mut game, ann, bo) = open_offers(1);
    let [cy, di, far] = [("cy", (6, 6)), ("di", (7, 7)), ("ed", (30, 30))]
        .map(|(name, tile)| game.enter(name, tile));
    for other in [ann, cy, far] {
        game.open_trade(cy, other);
    }
    game.trade(di, Accept { player_id: game.id(cy) });
    game.trade(cy, Ask { player_id: game.id(di) });
    game.run(60_000);
    game.trade(di, Accept { player_id: game.id(cy) });
    assert_eq!(
        [cy, di, far].map(|player| game.map.scene.players[&player].trade.as_ref().is_some()),
        [false; 3]
    );
    assert_eq!(game.map.scene.players[&ann].trade.as_ref().unwrap().partner, bo);
}
