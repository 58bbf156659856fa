use super::*;
use crate::World;
use crate::content::tests::{errors, load, warnings};
use crate::content::weapon::Reach;

pub(crate) const GOODS: &str = r#"
    item = [
      { id = 1, name = "Gold" }, { id = 2, name = "Sword" }, { id = 3, name = "Axe" },
      { id = 4, name = "Fang" }, { id = 5, name = "Rock" },
    ]
    spell = [{ id = 1, name = "Spark" }, { id = 2, name = "Heal" }, { id = 3, name = "Bolt" }]
    class = [{ id = 1, name = "Peasant" }, { id = 2, name = "Priest" }]
    npc = [
      { id = 1, name = "Smith", type = "shop", behavior = 7 },
      { id = 2, name = "Pedlar", type = "shop", behavior = 8 },
      { id = 3, name = "Sage", type = "trainer", behavior = 7 },
      { id = 4, name = "Rat", type = "passive", hp = 1 },
    ]
    map = [{ id = 1, grid = "..." }]"#;

pub(crate) const OFFERS: &str = r#"
    [[shop]]
    name = "Schmiede für Äxte"
    npcs = ["Smith", 2]
    min_level = 2
    max_level = 9
    class = "Priest"
    trades = [{ item = "Sword", buy = 100, sell = 20, max_amount = 4 }, { item = 4, sell = 3 }]
    crafts = [{ item = "Axe", from = [{ item = "Fang", amount = 2 }, { item = "Gold" }] }]
    [[trainer]]
    name = "École"
    npcs = ["Sage"]
    skills = [
      { spell = "Spark" },
      { spell = "Heal", price = 2000000000, level = 2, class = 2, needs = ["Spark"], int = 5, wis = 6 },
    ]"#;

fn world(offers: &str) -> Result<World, crate::WorldError> {
    load(&[("data/goods.toml", GOODS), ("data/shops.toml", offers)])
}

fn in_shops(problems: Vec<String>) -> Vec<String> {
    problems.iter().filter_map(|it| it.strip_prefix("data/shops.toml:")).map(String::from).collect()
}

#[test]
fn a_shop_and_a_trainer_load_with_their_defaults() {
    let world = world(OFFERS).unwrap();
    assert_eq!(warnings(&world), [""; 0]);
    let shop = world.content.shop_of(2).unwrap();
    assert_eq!(shop.patrons, Patrons { min_level: 2, max_level: 9, class: 2 });
    let trades = shop.trades.iter().map(|it| (it.item, it.buy, it.sell, it.max_amount));
    assert_eq!(Vec::from_iter(trades), [(2, 100, 20, 4), (4, 0, 3, 252)]);
    assert_eq!(shop.crafts, [Craft { item: 3, ingredients: vec![(4, 2), (1, 1)] }]);
    let (price, stats) = (MAX_SKILL_PRICE, [0, 5, 6, 0, 0, 0]);
    let heal = Skill { spell: 2, price, level: 2, class: 2, needs: vec![1], stats };
    let spark = Skill { spell: 1, ..Skill::default() };
    assert_eq!(world.content.trainer_of(3).unwrap().skills, [spark, heal]);
}

#[test]
fn every_fault_of_a_shop_is_named_by_its_line() {
    let shops = r#"[[shop]]
        name = "A"
        npcs = ["Smith", "Rat"]
        min_level = 5
        max_level = 4
        trades = [
          { item = "Sword", buy = 16194277, max_amount = 0 },
          { item = "Sword", sel = 1 },
          { item = "Gold", buy = 2 },
        ]
        crafts = [
          { item = "Axe", from = [] },
          { item = "Rock", from = [{ item = "Fang" }, { item = 4, amount = 253 }] },
        ]
        [[shop]]
        name = "B"
        npcs = [1]
        class = "Preist""#;
    assert_eq!(
        in_shops(errors(world(shops))),
        [
            "1: min_level 5 is above max_level 4, so nobody is served",
            r#"3: NPC 4 is of type passive, so clients will not ask it for a shop; give it type = "shop""#,
            "7: buy must be a whole number from 0 to 16194276, not 16194277",
            "7: max_amount must be a whole number from 1 to 252, not 0",
            r#"8: unknown key "sel"; did you mean "sell"?"#,
            "8: item 2 is already in these trades, at data/shops.toml:7; keep one",
            "9: item 1 is the money that prices are in, so a shop cannot deal in it or make it",
            "12: a recipe needs an ingredient, or its item is free",
            "13: amount must be a whole number from 1 to 252, not 253",
            "13: item 4 is in this recipe twice; list it once, with the whole amount",
            "17: NPC 1 already has a shop, at data/shops.toml:3; an NPC opens only one",
            r#"18: there is no class named "Preist"; did you mean "Priest"?"#,
        ]
    );
    let rows = "{ item = 2, buy = 1 },".repeat(MAX_TRADES + 1);
    let long = errors(world(&format!("shop = [{{ name = '', npcs = [], trades = [{rows}] }}]")));
    assert_eq!(long[0], "data/shops.toml:1: trades holds at most 1000 entries");
}

#[test]
fn a_ring_of_needs_is_refused_unless_another_trainer_opens_it() {
    let ring = r#"[[trainer]]
        name = "A"
        npcs = [3]
        skills = [
          { spell = 1, needs = [2] },
          { spell = 2, needs = [1] },
          { spell = 3, needs = [1] },
        ]"#;
    let fault = "can never be learned, since its needs lead back to it; take one of them out";
    assert_eq!(
        in_shops(errors(world(ring))),
        [format!("5: spell 1 {fault}"), format!("6: spell 2 {fault}")]
    );
    let way_in = "\n[[trainer]]\nname = 'B'\nnpcs = []\nskills = [{ spell = 2 }]";
    assert_eq!(world(&(ring.to_owned() + way_in)).unwrap().content.trainers.len(), 2);
}

#[test]
fn what_nobody_can_use_is_warned_of() {
    let offers = r#"shop = [{ name = "A", npcs = [] }, { name = "B", npcs = [1], trades = [{ item = 2 }] }]
        trainer = [{ name = "C", npcs = [3], skills = [{ spell = 1, needs = [2] }] }]"#;
    assert_eq!(
        warnings(&world(offers).unwrap()),
        [
            "data/goods.toml:10: NPC 2 is of type shop, but has nothing to offer; name it in the npcs of a [[shop]]",
            r#"data/shops.toml:1: no NPC opens shop "A"; name one in its npcs"#,
            "data/shops.toml:1: item 2 is neither bought nor sold; give it a buy or a sell price",
            "data/shops.toml:2: spell 1 needs spell 2, which no trainer teaches",
        ]
    );
}

#[test]
fn endless_gold_is_found_across_shops_and_through_chains_of_recipes() {
    let offers = r#"[[shop]]
        name = "A"
        npcs = [1]
        trades = [
          { item = "Fang", buy = 9, sell = 6 },
          { item = "Sword", sell = 34 },
          { item = "Axe", sell = 15 },
        ]
        crafts = [{ item = "Sword", from = [{ item = "Axe", amount = 2 }, { item = "Gold", amount = 3 }] }]
        [[shop]]
        name = "B"
        npcs = [2]
        trades = [{ item = "Fang", buy = 5 }]
        crafts = [{ item = "Axe", from = [{ item = "Fang", amount = 3 }] }]"#;
    assert_eq!(
        in_shops(warnings(&world(offers).unwrap())),
        [
            r#"5: Fang (item 4) sells for 6 at "A", but costs 5 at "B", so players can make gold without end"#,
            r#"6: Sword (item 2) sells for 34 at "A", but is crafted from goods that cost 33 at "A", so players can make gold without end"#,
        ]
    );
}

#[test]
fn a_weapon_reaches_as_it_says_or_as_its_subtype_does() {
    let items = r#"item = [
        { id = 1, name = "Bow", type = "weapon", subtype = "ranged" },
        { id = 2, name = "Gun", type = "weapon", subtype = "ranged", range = 10, needs_arrows = false },
        { id = 3, name = "Pike", type = "weapon", range = 2 },
        { id = 4, name = "Hat", range = 1 },
    ]"#;
    let world = World::inline(items).unwrap();
    let bare = |tiles| Reach { tiles, needs_arrows: false };
    assert_eq!(
        [0, 1, 2, 3].map(|id| world.content.reach_of(id)),
        [bare(1), Reach::BOW, bare(10), bare(2)]
    );
    let idle = r#"inline world:5: range does nothing without type = "weapon""#;
    assert!(warnings(&world).contains(&idle.into()));
}
