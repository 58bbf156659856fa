//! Outside quests too, an item or a map that is gone neither pays nor charges.

use crate::World;
use crate::sim::economy::{bank, chests, shop, trade, training};
use crate::testing::kit::prelude::*;

const TOKEN: i32 = 20;

/// Returns Ann and her map, with a token that the bare town lacks.
fn with_token(row: &str) -> (TestGame, SessionId) {
    let setup = TestWorld::town().items(&format!("{{ id = 20, name = 'Token', {row} }},"));
    setup.with_ann(&[(TOKEN, 2), (GOLD, 500)])
}

#[test]
fn a_world_is_refused_while_anything_that_has_a_price_names_what_it_lacks() {
    let town = r#"
        item = [{ id = 1, name = "Gold" }, { id = 2, name = "Fang" }]
        npc = [{ id = 1, name = "Smith", type = "shop" }, { id = 2, name = "Sage", type = "trainer" }]
        map = [{ id = 1, grid = "..." }]"#;
    let shop = |rows| format!("shop = [{{ name = 'S', npcs = [1], {rows} }}]");
    for (entry, cause) in [
        (shop("trades = [{ item = 9, buy = 1 }]"), "no item 9"),
        (shop("crafts = [{ item = 9, from = [{ item = 2 }] }]"), "no item 9"),
        (shop("crafts = [{ item = 2, from = [{ item = 1 }, { item = 9 }] }]"), "no item 9"),
        ("trainer = [{ name = 'T', npcs = [2], skills = [{ spell = 9 }] }]".into(), "no spell 9"),
        ("home = [{ name = 'H', spawn = [1, 0, 0], room = [9, 0, 0] }]".into(), "no such map"),
        ("wedding.ring = 9".into(), "no item 9"),
    ] {
        let refusal = World::inline(&format!("{town}\n{entry}")).unwrap_err().to_string();
        assert!(refusal.contains(cause), "{entry}: {refusal}");
    }
}

#[test]
fn a_trade_whose_item_is_gone_by_its_end_moves_nothing() {
    let (mut game, ann) = with_token("");
    let bo = game.enter_holding("bo", (5, 6), &[(GOLD, 9)]);
    game.open_trade(ann, bo);
    game.trade(ann, trade::Request::Offer { item: TOKEN, amount: 1 });
    game.trade(bo, trade::Request::Offer { item: GOLD, amount: 9 });
    game.run(1000);
    game.trade(ann, trade::Request::Agree(true));
    game.reload(&TestWorld::town());
    game.trade(bo, trade::Request::Agree(true));
    game.run(50);
    assert_eq!([ann, bo].map(|it| game.holds(it, [GOLD, TOKEN])), [[500, 2], [9, 0]]);
    assert_eq!([ann, bo].map(|it| game.take::<TradeCloseServerPacket>(it).len()), [1, 1]);
}

#[test]
fn an_open_chest_or_locker_neither_takes_nor_gives_an_item_that_is_gone() {
    let chest = [
        chests::Request::Open(CHEST),
        chests::Request::Put { tile: CHEST, item: TOKEN, amount: 1 },
        chests::Request::Take { tile: CHEST, item: TOKEN },
    ];
    let locker = [
        bank::Request::OpenLocker(LOCKER),
        bank::Request::Put { tile: LOCKER, item: TOKEN, amount: 1 },
        bank::Request::Take { tile: LOCKER, item: TOKEN },
    ];
    for [open, put, take] in [chest.map(Action::Chest), locker.map(Action::Bank)] {
        let (mut game, ann) = with_token("");
        game.act(ann, open);
        game.act(ann, put.clone());
        game.reload(&TestWorld::town());
        game.batches.clear();
        game.act(ann, put);
        game.act(ann, take);
        assert_eq!((game.holds(ann, [TOKEN]), game.batches.len()), ([1], 0));
    }
}

#[test]
fn a_key_that_is_gone_opens_nothing() {
    let locked = TestWorld::town().map("chests", "[{ at = [4, 5], key = 7 }]");
    let key = "{ id = 20, name = 'Token', type = 'key', spec1 = 7 },";
    let (mut game, ann) = locked.clone().items(key).with_ann(&[(TOKEN, 1), (GOLD, 5)]);
    game.act(ann, Action::Chest(chests::Request::Open(CHEST)));
    game.one::<ChestOpenServerPacket>(ann);
    game.reload(&locked);
    game.act(ann, Action::Chest(chests::Request::Put { tile: CHEST, item: GOLD, amount: 5 }));
    assert_eq!(game.one::<ChestCloseServerPacket>(ann).key, Some(7));
    assert_eq!(game.holds(ann, [GOLD]), [5]);
}

#[test]
fn a_bound_for_a_map_that_is_gone_is_kept_and_a_scroll_that_is_gone_leads_nowhere() {
    let (mut game, ann) = with_token("type = 'teleport', spec1 = 9");
    game.act(ann, Action::Use { item: TOKEN });
    assert_eq!((game.holds(ann, [TOKEN]), game.warps()), ([2], vec![]));
    let (mut game, ann) = with_token("type = 'teleport', spec1 = 2");
    game.reload(&TestWorld::town());
    game.act(ann, Action::Use { item: TOKEN });
    assert_eq!((game.holds(ann, [TOKEN]), game.warps()), ([2], vec![]));
}

#[test]
fn in_a_world_that_has_lost_its_gold_nothing_is_bought_sold_or_taught_for_it() {
    let town = r#"
        spell = [{ id = 1, name = "Mend" }]
        npc = [{ id = 1, name = "Smith", type = "shop" }, { id = 2, name = "Sage", type = "trainer" }]
        shop = [{ name = "S", npcs = [1], trades = [{ item = 2, buy = 2, sell = 1 }] }]
        trainer = [{ name = "T", npcs = [2], skills = [{ spell = 1, price = 1 }] }]
        item = [{ id = 2, name = "Fang" }]
        [[map]]
        id = 1
        grid = "....."
        spawns = [{ npc = 1, at = [0, 0], speed = 7 }, { npc = 2, at = [4, 0], speed = 7 }]"#;
    let mut game = TestGame::new(&World::inline(town).unwrap(), Default::default());
    let ann = game.enter_holding("ann", (2, 0), &[(GOLD, 50), (FANG, 1)]);
    game.batches.clear();
    let dialog = game.talk(ann, SMITH);
    game.act(ann, Action::Shop(shop::Request::Buy { dialog, item: FANG, amount: 1 }));
    game.act(ann, Action::Shop(shop::Request::Sell { dialog, item: FANG, amount: 1 }));
    game.act(ann, Action::Training(training::Request::Open { npc_index: 2 }));
    let dialog = game.one::<StatSkillOpenServerPacket>(ann).session_id;
    game.act(ann, Action::Training(training::Request::Learn { dialog, spell: 1 }));
    game.one::<ShopOpenServerPacket>(ann);
    assert_eq!((game.holds(ann, [GOLD, FANG]), game.batches.len()), ([50, 1], 0));
}
