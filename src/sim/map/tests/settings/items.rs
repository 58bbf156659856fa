//! The cases for the caps on items, and for quakes.

use super::Case;
use crate::sim::economy::{chests, trade};
use crate::testing::kit::prelude::*;

pub(super) const CASES: [Case; 12] = [
    ("rules.inventory_stack", "7", |setup| taken_from_a_chest(setup, FANG), 20, 7),
    ("rules.weight_limits_taking", "false", |setup| taken_from_a_chest(setup, ROCK), 3, 20),
    ("rules.drop_stack", "7", |setup| dropped(setup).iter().sum(), 60, 21),
    ("rules.tile_drop_limit", "1", |setup| dropped(setup).iter().sum(), 60, 40),
    ("rules.map_drop_limit", "1", |setup| dropped(setup).iter().sum(), 60, 10),
    (
        "rules.drops_replace_oldest",
        "true",
        |setup| dropped(setup.set("rules.max_ground_items", 1))[0],
        10,
        30,
    ),
    ("rules.trade_stack", "7", offered_twice, 20, 7),
    ("rules.trade_adds", "true", offered_twice, 20, 30),
    ("rules.chest_stack", "7", put_in_a_chest, 100, 7),
    ("rules.chest_delay_seconds", "120", longest_refill_minutes, 2, 4),
    ("rules.chest_delay", "'50%'", longest_refill_minutes, 2, 3),
    ("rules.quakes", "[[2, 2, 4, 4]]", strength_of_quakes_in_15_s, 0, 28),
];

const OPEN: Action = Action::Chest(chests::Request::Open(CHEST));

fn with_refill(setup: TestWorld, item: i32) -> (TestGame, SessionId) {
    let refill = format!("{{ item = {item}, amount = 20, minutes = 2 }}");
    setup
        .with_town()
        .map("chests", format!("[{{ at = [4, 5], refills = [{refill}] }}]"))
        .with_ann(&[])
}

fn take(game: &mut TestGame, ann: SessionId, item: i32) -> i64 {
    game.act(ann, OPEN);
    game.act(ann, Action::Chest(chests::Request::Take { tile: CHEST, item }));
    game.holds(ann, [item])[0].into()
}

fn taken_from_a_chest(setup: TestWorld, item: i32) -> i64 {
    let (mut game, ann) = with_refill(setup, item);
    take(&mut game, ann, item)
}

/// Ann looks every ten seconds for five hours, which would find a delay that each look drew afresh.
fn longest_refill_minutes(setup: TestWorld) -> i64 {
    let (mut game, ann) = with_refill(setup, FANG);
    let (mut held, mut since_ms, mut longest_ms) = (0, game.now_ms, 0);
    for _ in 0..1800 {
        let now_held = take(&mut game, ann, FANG);
        if now_held > held {
            longest_ms = longest_ms.max(game.now_ms - since_ms);
            (held, since_ms) = (now_held, game.now_ms);
        }
        game.now_ms += 10_000;
    }
    longest_ms / 60_000
}

/// The stacks that lie there after Ann has dropped 10 and 20 at her feet, and 30 beside her.
fn dropped(setup: TestWorld) -> Vec<i64> {
    let (mut game, ann) = setup.with_ann(&[(GOLD, 100)]);
    for (amount, tile) in [(10, None), (20, None), (30, Some(at(5, 6)))] {
        game.act(ann, Action::Drop { item: GOLD, amount, tile });
        game.run(6000);
    }
    game.ground().iter().map(|(_, _, amount)| i64::from(*amount)).collect()
}

fn offered_twice(setup: TestWorld) -> i64 {
    let (mut game, ann) = setup.with_ann(&[(GOLD, 100)]);
    let bo = game.enter("bo", (5, 6));
    game.open_trade(ann, bo);
    for amount in [10, 20] {
        game.trade(ann, trade::Request::Offer { item: GOLD, amount });
    }
    game.take::<TradeReplyServerPacket>(ann).pop().unwrap().trade_data[0].items[0].amount.into()
}

fn put_in_a_chest(setup: TestWorld) -> i64 {
    let (mut game, ann) = setup.with_town().with_ann(&[(GOLD, 100)]);
    game.act(ann, OPEN);
    game.act(ann, Action::Chest(chests::Request::Put { tile: CHEST, item: GOLD, amount: 100 }));
    (100 - game.gold(ann)).into()
}

fn strength_of_quakes_in_15_s(setup: TestWorld) -> i64 {
    let (mut game, ann) = setup.map("effect", "'quake1'").with_ann(&[]);
    game.run(15_000);
    let felt = game.take::<EffectUseServerPacket>(ann).into_iter().filter_map(|it| it.effect_data);
    felt.map(|EffectUseServerPacketEffectData::Quake(it)| i64::from(it.quake_strength)).sum()
}
