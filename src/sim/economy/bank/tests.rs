use super::Request;
use crate::sim::ledger::MAX_STACK;
use crate::testing::kit::prelude::*;

fn put(item: i32, amount: i32) -> Action {
    Action::Bank(Request::Put { tile: LOCKER, item, amount })
}

const OPEN: Action = Action::Bank(Request::OpenLocker(LOCKER));

#[test]
fn gold_moves_as_far_as_it_is_there_and_fits() {
    let mut game = TestWorld::town().start();
    let ann = game.enter_as("ann", (5, 5), |record| {
        (record.items, record.belongings.bank_gold) = ([(GOLD, MAX_STACK - 1)].into(), 10);
    });
    let dialog = game.talk(ann, BANKER);
    for gold in [0, -5, i32::MAX] {
        game.act(ann, Action::Bank(Request::Withdraw { dialog, gold }));
        game.act(ann, Action::Bank(Request::Deposit { dialog, gold }));
    }
    game.act(ann, Action::Bank(Request::Deposit { dialog, gold: 1 }));
    game.act(ann, Action::Bank(Request::Withdraw { dialog: dialog + 1, gold: 1 }));
    let told = game.take::<BankReplyServerPacket>(ann);
    assert_eq!(
        Vec::from_iter(told.iter().map(|it| (it.gold_inventory, it.gold_bank))),
        [(MAX_STACK, 9), (9, MAX_STACK)]
    );
    assert_eq!(game.refusals(ann), ["Your account cannot hold any more gold.", NOT_OPEN]);
}

#[test]
fn a_locker_takes_200_of_a_kind_and_lore_but_no_gold_and_only_while_it_is_open() {
    let (mut game, ann) = TestWorld::town().with_ann(&[(FANG, 300), (RELIC, 1), (GOLD, 5)]);
    let far = game.enter_holding("bo", (5, 6), &[(FANG, 1)]);
    for action in [put(FANG, 1), OPEN, put(FANG, 300), put(FANG, 1), put(RELIC, 1), put(GOLD, 1)] {
        game.act(ann, action.clone());
        game.act(far, action);
    }
    assert_eq!((game.holds(ann, [FANG, RELIC, GOLD]), game.holds(far, [FANG])), ([100, 0, 5], [1]));
    assert_eq!(
        game.refusals(ann),
        [NOT_OPEN, "It cannot hold any more of that.", "Gold goes in the bank, not in a locker."]
    );
}

#[test]
fn what_cannot_be_carried_or_is_unknown_stays_in_the_locker() {
    let mut game = TestWorld::town().start();
    let ann = game
        .enter_as("ann", (5, 5), |record| record.belongings.locker = [(ROCK, 10), (999, 1)].into());
    game.act(ann, OPEN);
    for item in [ROCK, 999] {
        game.act(ann, Action::Bank(Request::Take { tile: LOCKER, item }));
    }
    let reply = game.one::<LockerGetServerPacket>(ann);
    assert_eq!(
        (reply.taken_item.amount, reply.locker_items.len(), reply.locker_items[0].amount),
        (3, 1, 7)
    );
    assert_eq!(game.character(ann).holdings.belongings().locker, [(ROCK, 7), (999, 1)].into());
}

#[test]
fn seven_upgrades_cost_more_each_time_and_the_first_makes_room() {
    let (mut game, ann) =
        TestWorld::town().set("rules.locker_slots", 0).with_ann(&[(GOLD, 50_000), (FANG, 1)]);
    for action in [Action::Bank(Request::Upgrade), OPEN, put(FANG, 1)] {
        game.act(ann, action);
    }
    assert_eq!(game.one::<LockerSpecServerPacket>(ann).locker_max_items, 0);
    game.talk(ann, BANKER);
    (0..8).for_each(|_| game.act(ann, Action::Bank(Request::Upgrade)));
    game.act(ann, OPEN);
    game.act(ann, put(FANG, 1));
    assert_eq!(game.holds(ann, [GOLD, FANG]), [50_000 - 28_000, 0]);
    assert_eq!(game.refusals(ann), [NOT_OPEN, "That is already at its limit."]);
}

#[test]
fn a_locker_stays_open_beside_the_bankers_window_and_a_chest_is_no_locker() {
    let (mut game, ann) = TestWorld::town().with_ann(&[(FANG, 2)]);
    game.act(ann, OPEN);
    game.talk(ann, BANKER);
    game.act(ann, put(FANG, 1));
    game.act(ann, Action::Chest(crate::sim::economy::chests::Request::Open(CHEST)));
    game.act(ann, Action::Bank(Request::Put { tile: CHEST, item: FANG, amount: 1 }));
    assert_eq!((game.holds(ann, [FANG]), game.refusals(ann)), ([1], vec![NOT_OPEN.into()]));
}
