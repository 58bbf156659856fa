use super::Request;
use crate::sim::ledger::MAX_STACK;
use crate::testing::town::*;

fn put(item: i32, amount: i32) -> Action {
    Action::Bank(Request::Put { tile: LOCKER, item, amount })
}

const OPEN: Action = Action::Bank(Request::OpenLocker(LOCKER));

#[test]
fn gold_moves_as_far_as_it_is_there_and_fits() {
    let mut stage = TestWorld::town().stage();
    let ann = stage.enter_as("ann", (5, 5), |record| {
        (record.items, record.belongings.bank_gold) = ([(GOLD, MAX_STACK - 1)].into(), 10);
    });
    let dialog = stage.talk(ann, BANKER);
    for gold in [0, -5, i32::MAX] {
        stage.act(ann, Action::Bank(Request::Withdraw { dialog, gold }));
        stage.act(ann, Action::Bank(Request::Deposit { dialog, gold }));
    }
    stage.act(ann, Action::Bank(Request::Deposit { dialog, gold: 1 }));
    stage.act(ann, Action::Bank(Request::Withdraw { dialog: dialog + 1, gold: 1 }));
    let told = stage.take::<BankReplyServerPacket>(ann);
    assert_eq!(
        Vec::from_iter(told.iter().map(|it| (it.gold_inventory, it.gold_bank))),
        [(MAX_STACK, 9), (9, MAX_STACK)]
    );
    assert_eq!(stage.refusals(ann), ["Your account cannot hold any more gold.", NOT_OPEN]);
}

#[test]
fn a_locker_takes_200_of_a_kind_and_lore_but_no_gold_and_only_while_it_is_open() {
    let (mut stage, ann) = TestWorld::town().with_ann(&[(FANG, 300), (RELIC, 1), (GOLD, 5)]);
    let far = stage.enter_holding("bo", (5, 6), &[(FANG, 1)]);
    for action in [put(FANG, 1), OPEN, put(FANG, 300), put(FANG, 1), put(RELIC, 1), put(GOLD, 1)] {
        stage.act(ann, action.clone());
        stage.act(far, action);
    }
    assert_eq!(
        (stage.holds(ann, [FANG, RELIC, GOLD]), stage.holds(far, [FANG])),
        ([100, 0, 5], [1])
    );
    assert_eq!(
        stage.refusals(ann),
        [NOT_OPEN, "It cannot hold any more of that.", "Gold goes in the bank, not in a locker."]
    );
}

#[test]
fn what_cannot_be_carried_or_is_unknown_stays_in_the_locker() {
    let mut stage = TestWorld::town().stage();
    let ann = stage
        .enter_as("ann", (5, 5), |record| record.belongings.locker = [(ROCK, 10), (999, 1)].into());
    stage.act(ann, OPEN);
    for item in [ROCK, 999] {
        stage.act(ann, Action::Bank(Request::Take { tile: LOCKER, item }));
    }
    let reply = stage.one::<LockerGetServerPacket>(ann);
    assert_eq!(
        (reply.taken_item.amount, reply.locker_items.len(), reply.locker_items[0].amount),
        (3, 1, 7)
    );
    assert_eq!(stage.character(ann).holdings.belongings().locker, [(ROCK, 7), (999, 1)].into());
}

#[test]
fn seven_upgrades_cost_more_each_time_and_the_first_makes_room() {
    let (mut stage, ann) =
        TestWorld::town().set("rules.locker_slots", 0).with_ann(&[(GOLD, 50_000), (FANG, 1)]);
    for action in [Action::Bank(Request::Upgrade), OPEN, put(FANG, 1)] {
        stage.act(ann, action);
    }
    assert_eq!(stage.one::<LockerSpecServerPacket>(ann).locker_max_items, 0);
    stage.talk(ann, BANKER);
    (0..8).for_each(|_| stage.act(ann, Action::Bank(Request::Upgrade)));
    stage.act(ann, OPEN);
    stage.act(ann, put(FANG, 1));
    assert_eq!(stage.holds(ann, [GOLD, FANG]), [50_000 - 28_000, 0]);
    assert_eq!(stage.refusals(ann), [NOT_OPEN, "That is already at its limit."]);
}

#[test]
fn a_locker_stays_open_beside_the_bankers_window_and_a_chest_is_no_locker() {
    let (mut stage, ann) = TestWorld::town().with_ann(&[(FANG, 2)]);
    stage.act(ann, OPEN);
    stage.talk(ann, BANKER);
    stage.act(ann, put(FANG, 1));
    stage.act(ann, Action::Chest(crate::sim::economy::chests::Request::Open(CHEST)));
    stage.act(ann, Action::Bank(Request::Put { tile: CHEST, item: FANG, amount: 1 }));
    assert_eq!((stage.holds(ann, [FANG]), stage.refusals(ann)), ([1], vec![NOT_OPEN.into()]));
}
