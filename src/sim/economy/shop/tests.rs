use super::Request;
use crate::sim::ledger::MAX_STACK;
use crate::testing::kit::prelude::*;

fn buy(dialog: i32, item: i32, amount: i32) -> Action {
    Action::Shop(Request::Buy { dialog, item, amount })
}

/// Makes a request of the shop, and returns what Ann then has of gold and of the item.
fn after(items: &[(i32, i32)], item: i32, request: impl Fn(i32) -> Request) -> [i32; 2] {
    let (mut game, ann) = TestWorld::town().with_ann(items);
    let dialog = game.talk(ann, SMITH);
    game.act(ann, Action::Shop(request(dialog)));
    game.holds(ann, [GOLD, item])
}

#[test]
fn a_purchase_is_cut_to_what_is_allowed_and_can_be_carried_or_else_refused() {
    let bought = |gold, item, amount| {
        after(&[(GOLD, gold)], item, |dialog| Request::Buy { dialog, item, amount })
    };
    assert_eq!(bought(1000, SWORD, 2), [800, 2]);
    assert_eq!(bought(1000, SWORD, i32::MAX), [600, 4]);
    assert_eq!(bought(1000, ROCK, 10), [997, 3]);
    assert_eq!(bought(199, SWORD, 2), [199, 0]);
    // 252 of these cost more than an i32 holds.
    assert_eq!(bought(MAX_STACK, FANG, 252), [MAX_STACK, 0]);
    assert_eq!([0, -1, i32::MIN].map(|amount| bought(1000, SWORD, amount)), [[1000, 0]; 3]);
    assert_eq!(bought(1000, RING, 1), [1000, 0]);
}

#[test]
fn a_sale_is_cut_to_what_is_held_and_to_what_the_purse_takes() {
    let sold = |gold, item, held, amount| {
        after(&[(GOLD, gold), (item, held)], item, |dialog| Request::Sell { dialog, item, amount })
    };
    assert_eq!(sold(1, SWORD, 3, 99), [61, 0]);
    assert_eq!(sold(1, FANG, 1000, 1000), [1_984_000_001, 876]);
    assert_eq!(sold(MAX_STACK - 19, SWORD, 1, 1), [MAX_STACK - 19, 1]);
    assert_eq!([0, -1].map(|amount| sold(1, SWORD, 3, amount)), [[1, 3]; 2]);
    assert_eq!(sold(1, ROCK, 3, 1), [1, 3]);
}

#[test]
fn a_recipe_takes_all_its_ingredients_in_one_batch_or_none() {
    let (mut game, ann) = TestWorld::town().with_ann(&[(POTION, 5), (GOLD, 9)]);
    let dialog = game.talk(ann, SMITH);
    game.batches.clear();
    game.act(ann, Action::Shop(Request::Craft { dialog, item: RING }));
    game.act(ann, Action::Shop(Request::Craft { dialog, item: RING }));
    let left =
        game.one::<ShopCreateServerPacket>(ann).ingredients.map(|item| (item.id, item.amount));
    assert_eq!(left, [(POTION, 3), (GOLD, 4), (0, 0), (0, 0)]);
    assert_eq!(
        (game.holds(ann, [POTION, GOLD, RING]), game.refusals(ann)),
        ([3, 4, 1], vec![NOT_ENOUGH.into()])
    );
    assert_eq!(Vec::from_iter(game.batches.iter().map(Vec::len)), [3]);
}

#[test]
fn a_shop_is_closed_by_a_step_a_warp_another_dialog_and_a_change_of_price() {
    let endings: [fn(&mut TestGame, SessionId) -> SessionId; 4] = [
        |game, ann| (game.walk(ann, Direction::Down), ann).1,
        |game, ann| (game.leave(ann), game.enter_holding("ann", (5, 5), &[(GOLD, 100)])).1,
        |game, ann| (game.talk(ann, BANKER), ann).1,
        |game, ann| (game.reload(&TestWorld::town().set("shop", SHOP.replace("100", "99"))), ann).1,
    ];
    for ending in endings {
        let (mut game, ann) = TestWorld::town().with_ann(&[(GOLD, 100)]);
        let dialog = game.talk(ann, SMITH);
        let ann = ending(&mut game, ann);
        game.act(ann, buy(dialog, SWORD, 1));
        assert_eq!(
            (game.holds(ann, [GOLD, SWORD]), game.refusals(ann)),
            ([100, 0], vec![NOT_OPEN.into()])
        );
    }
}

#[test]
fn a_shop_needs_its_own_id_and_outlasts_a_reload_that_leaves_it_alone() {
    let (mut game, ann) = TestWorld::town().with_ann(&[(GOLD, 200)]);
    let dialog = game.talk(ann, SMITH);
    game.act(ann, buy(dialog + 1, SWORD, 1));
    game.reload(&TestWorld::town().set("rules.reach", 1));
    game.act(ann, buy(dialog, SWORD, 1));
    assert_eq!(game.holds(ann, [GOLD, SWORD]), [100, 1]);
}

#[test]
fn a_shop_opens_only_in_view_and_for_its_patrons() {
    let opens = |limits: &str, tile, npc_index| {
        let mut game = TestWorld::town()
            .set("shop", SHOP.replace("npcs =", &format!("{limits} npcs =")))
            .start();
        let ann = game.enter_as("ann", tile, |record| record.progress.level = 2);
        game.act(ann, Action::Shop(Request::Open { npc_index }));
        game.take::<ShopOpenServerPacket>(ann).len() == 1
    };
    assert!(opens("min_level = 2, max_level = 2, class = 1,", (8, 13), SMITH));
    assert!(!opens("", (8, 14), SMITH) && !opens("", (5, 5), BANKER) && !opens("", (5, 5), -1));
    assert_eq!(
        ["min_level = 3,", "max_level = 1,", "class = 2,"].map(|limit| opens(limit, (5, 5), SMITH)),
        [false; 3]
    );
}
