use super::Request::*;
use crate::sim::Mail;
use crate::sim::economy::{bank, chests, gear, shop, training};
use crate::sim::ledger::MAX_STACK;
use crate::testing::town::*;

/// Ann offers all her 100 gold and her sword, for Bo's 2 fangs.
fn haggling(bos_gold: i32) -> (Stage, SessionId, SessionId) {
    let (mut stage, ann) = TestWorld::town().with_ann(&[(GOLD, 100), (SWORD, 1), (RELIC, 1)]);
    let bo = stage.enter_holding("bo", (5, 6), &[(FANG, 2), (GOLD, bos_gold)]);
    stage.open_trade(ann, bo);
    stage.trade(ann, Offer { item: GOLD, amount: i32::MAX });
    stage.trade(ann, Offer { item: SWORD, amount: 1 });
    stage.trade(bo, Offer { item: FANG, amount: 2 });
    stage.run(1000);
    (stage, ann, bo)
}

const GOODS: [i32; 3] = [GOLD, SWORD, FANG];

#[test]
fn a_swap_is_one_batch_and_both_wait_for_it() {
    let (mut stage, ann, bo) = haggling(1);
    stage.trade(ann, Agree(true));
    (stage.batches, stage.mail) = Default::default();
    stage.trade(bo, Agree(true));
    stage.run(50);
    assert_eq!((stage.holds(ann, GOODS), stage.holds(bo, GOODS)), ([0, 0, 2], [101, 1, 0]));
    assert_eq!(Vec::from_iter(stage.batches.iter().map(Vec::len)), [6]);
    assert!(matches!(stage.mail[..2], [(a, Mail::Hold(1)), (b, Mail::Hold(1))] if a != b));
    assert_eq!([ann, bo].map(|player| stage.take::<TradeUseServerPacket>(player).len()), [1, 1]);
}

#[test]
fn what_is_on_offer_cannot_be_spent_by_any_route() {
    let (mut stage, ann, bo) = haggling(1);
    let spend: [fn(&mut Stage, SessionId) -> Action; 10] = [
        |_, _| Action::Drop { item: GOLD, amount: 1, tile: None },
        |_, _| Action::Junk { item: GOLD, amount: 1 },
        |_, _| Action::Gear(gear::Request::Wear { item: SWORD, side: 0 }),
        |stage, ann| {
            Action::Bank(bank::Request::Deposit { dialog: stage.talk(ann, BANKER), gold: 1 })
        },
        |stage, ann| {
            Action::Shop(shop::Request::Buy {
                dialog: stage.talk(ann, SMITH),
                item: ROCK,
                amount: 1,
            })
        },
        |stage, ann| {
            Action::Shop(shop::Request::Sell {
                dialog: stage.talk(ann, SMITH),
                item: SWORD,
                amount: 1,
            })
        },
        |stage, ann| {
            stage.act(ann, Action::Chest(chests::Request::Open(CHEST)));
            Action::Chest(chests::Request::Put { tile: CHEST, item: GOLD, amount: 1 })
        },
        |stage, ann| {
            stage.act(ann, Action::Bank(bank::Request::OpenLocker(LOCKER)));
            Action::Bank(bank::Request::Put { tile: LOCKER, item: SWORD, amount: 1 })
        },
        |stage, ann| (stage.talk(ann, BANKER), Action::Bank(bank::Request::Upgrade)).1,
        |stage, ann| {
            Action::Training(training::Request::Learn {
                dialog: stage.talk(ann, SAGE),
                spell: MEND,
            })
        },
    ];
    for route in spend {
        let action = route(&mut stage, ann);
        stage.act(ann, action);
    }
    assert_eq!(stage.refusals(ann), ["That is on offer in your trade."; 10]);
    [ann, bo].into_iter().for_each(|player| stage.trade(player, Agree(true)));
    assert_eq!((stage.holds(ann, GOODS), stage.holds(bo, GOODS)), ([0, 0, 2], [101, 1, 0]));
}

#[test]
fn a_change_withdraws_the_agreement_and_one_that_crosses_it_does_not_count() {
    for change in [Offer { item: GOLD, amount: 1 }, Retract { item: SWORD }] {
        let (mut stage, ann, bo) = haggling(1);
        stage.trade(bo, Agree(true));
        stage.trade(ann, change);
        stage.trade(ann, Agree(true));
        stage.run(950);
        stage.trade(bo, Agree(true));
        assert_eq!(
            (stage.holds(bo, GOODS), stage.take::<TradeAdminServerPacket>(bo).len()),
            ([1, 0, 2], 1)
        );
        stage.run(50);
        stage.trade(bo, Agree(true));
        assert_eq!(stage.holds(bo, [FANG]), [0]);
    }
}

#[test]
fn leaving_walking_or_closing_ends_it_for_both_and_frees_the_offer() {
    let endings: [fn(&mut Stage, SessionId); 4] = [
        Stage::leave,
        // Ann is in the way of this one.
        |stage, bo| stage.step(bo, Direction::Up),
        |stage, bo| stage.step(bo, Direction::Down),
        |stage, bo| stage.trade(bo, Close),
    ];
    for ending in endings {
        let (mut stage, ann, bo) = haggling(1);
        stage.trade(bo, Agree(true));
        ending(&mut stage, bo);
        stage.trade(ann, Agree(true));
        stage.act(ann, Action::Junk { item: GOLD, amount: 1 });
        assert_eq!(stage.holds(ann, GOODS), [99, 1, 0]);
        assert_eq!(
            [ann, bo].map(|player| stage.take::<TradeCloseServerPacket>(player).len()),
            [1, 1]
        );
    }
}

#[test]
fn a_swap_that_cannot_be_finished_or_saved_moves_nothing() {
    let troubles: [fn(&mut Stage, SessionId); 2] = [
        |stage, _| stage.store = Health::Behind,
        // Bo's purse fills up after the offer was made.
        |stage, bo| stage.act(bo, Action::PickUp { uid: 1 }),
    ];
    for trouble in troubles {
        let (mut stage, ann, bo) = haggling(MAX_STACK - 100);
        let cy = stage.enter_holding("cy", (5, 7), &[(GOLD, 1)]);
        stage.act(cy, Action::Drop { item: GOLD, amount: 1, tile: None });
        stage.run(5000);
        trouble(&mut stage, bo);
        stage.batches.clear();
        [ann, bo].into_iter().for_each(|player| stage.trade(player, Agree(true)));
        assert_eq!(
            (stage.holds(ann, GOODS), stage.holds(bo, [SWORD, FANG]), stage.batches.len()),
            ([100, 1, 0], [0, 2], 0)
        );
        assert_eq!(
            (stage.refusals(bo).len(), stage.take::<TradeCloseServerPacket>(bo).len()),
            (1, 1)
        );
    }
}

#[test]
fn a_refused_offer_leaves_the_old_one_standing() {
    let (mut stage, ann, _) = haggling(1);
    for (item, amount) in [(RELIC, 1), (GOLD, 0), (GOLD, -1), (FANG, 1), (999, 1)] {
        stage.trade(ann, Offer { item, amount });
    }
    assert_eq!(
        stage.map.scene.players[&ann].trade.as_ref().unwrap().offer,
        [(GOLD, 100), (SWORD, 1)].into()
    );
    assert_eq!(stage.refusals(ann), ["That item cannot be given up."]);
}

#[test]
fn a_trade_opens_only_for_two_free_players_in_view_of_whom_one_has_just_asked() {
    let (mut stage, ann, bo) = haggling(1);
    let [cy, di, far] = [("cy", (6, 6)), ("di", (7, 7)), ("ed", (30, 30))]
        .map(|(name, tile)| stage.enter(name, tile));
    for other in [ann, cy, far] {
        stage.open_trade(cy, other);
    }
    stage.trade(di, Accept { player_id: stage.id(cy) });
    stage.trade(cy, Ask { player_id: stage.id(di) });
    stage.run(60_000);
    stage.trade(di, Accept { player_id: stage.id(cy) });
    assert_eq!(
        [cy, di, far].map(|player| stage.map.scene.players[&player].trade.as_ref().is_some()),
        [false; 3]
    );
    assert_eq!(stage.map.scene.players[&ann].trade.as_ref().unwrap().partner, bo);
}
