use super::*;
use crate::sim::economy::{chests, trade};
use crate::sim::ledger::MAX_STACK;

const HELMET: i32 = 20;
const MATERIALS: &str =
    "{ item = 'Fang', chance = '25%', amount = [1, 3] }, { item = 'Gold', amount = 2 }";

fn with_materials(rows: &str) -> TestWorld {
    let helmet = format!("{{ id = 20, name = 'Helmet', recycles_into = [{rows}] }},");
    setup(&[(1, "state A { action Recycle() action Reset() }")]).items(&helmet)
}

fn opened(items: &[(i32, i32)]) -> (TestGame, SessionId) {
    let (mut game, ann) = with_materials(MATERIALS).with_ann(items);
    game.talk_to(ann, ADA);
    assert_eq!(game.one::<ChestOpenServerPacket>(ann).items, []);
    (game, ann)
}

impl TestGame {
    fn put(&mut self, session: SessionId, item: i32, amount: i32) {
        self.act(session, Action::Chest(chests::Request::Put { tile: CHEST, item, amount }));
    }
}

#[test]
fn each_item_is_rolled_alone_and_a_hundred_at_most_go_in_one_batch() {
    let (mut game, ann) = opened(&[(HELMET, 4001)]);
    game.batches.clear();
    game.put(ann, HELMET, 4001);
    let [helmets, fangs, gold] = game.holds(ann, [HELMET, FANG, GOLD]);
    assert_eq!((helmets, gold, game.batches.len()), (3901, 200, 1));
    assert_eq!(game.one::<ChestReplyServerPacket>(ann).remaining_amount, 3901);
    let told = game.take::<ItemObtainServerPacket>(ann).into_iter().map(|it| it.item.amount);
    assert_eq!(Vec::from_iter(told), [200, fangs]);
    assert_eq!(game.refusals(ann), [format!("Recycling gave you 200 Gold, {fangs} Fang.")]);

    (0..45).for_each(|_| game.put(ann, HELMET, 100));
    let [helmets, fangs, gold] = game.holds(ann, [HELMET, FANG, GOLD]);
    assert_eq!((helmets, gold), (0, 8002));
    assert!((1800..2200).contains(&fangs), "{fangs}");
}

#[test]
fn nothing_moves_for_an_item_that_cannot_go_in_or_whose_materials_cannot_come_out() {
    type Spoil = fn(&mut TestGame, SessionId);
    let on_offer: Spoil = |game, ann| {
        let bo = game.enter("bo", (5, 6));
        game.open_trade(ann, bo);
        game.trade(ann, trade::Request::Offer { item: HELMET, amount: 1 });
        game.talk_to(ann, ADA);
    };
    let cases: [(i32, i32, i32, Spoil); 7] = [
        (ROCK, 1, 1, |_, _| {}),
        (HELMET, 0, 1, |_, _| {}),
        (HELMET, -1, 1, |_, _| {}),
        (HELMET, 1, MAX_STACK - 1, |_, _| {}),
        (HELMET, 1, 1, |game, _| game.store = Health::Behind),
        (HELMET, 1, 1, |game, ann| game.pace(ann)),
        (HELMET, 1, 1, on_offer),
    ];
    for (nth, (item, amount, gold, spoil)) in cases.into_iter().enumerate() {
        let (mut game, ann) = opened(&[(HELMET, 1), (ROCK, 1), (GOLD, gold)]);
        spoil(&mut game, ann);
        game.put(ann, item, amount);
        assert_eq!(game.holds(ann, [HELMET, ROCK, FANG, GOLD]), [1, 1, 0, gold], "case {nth}");
    }
}

#[test]
fn a_real_chest_that_is_opened_afterwards_keeps_what_is_put_into_it() {
    let (mut game, ann) = opened(&[(HELMET, 1)]);
    game.run(2000);
    game.act(ann, Action::Chest(chests::Request::Open(CHEST)));
    game.put(ann, HELMET, 1);
    assert_eq!(*game.map.scene.chests.items(CHEST), [(HELMET, 1)].into());
    assert_eq!(game.holds(ann, [HELMET, GOLD]), [0, 0]);
}

#[test]
fn a_mistake_in_a_list_of_materials_is_named() {
    for (rows, cause) in [
        ("{ item = 'Fng' }", "did you mean \"Fang\""),
        ("{ item = 'Helmet' }", "recycles into itself"),
        ("{ item = 'Fang', amount = [3, 1] }", "is above its maximum"),
        ("{ item = 'Fang', amount = 10001 }", "10000"),
        ("{ item = 'Fang', chance = '101%' }", "100%"),
        ("{ item = 'Fang', chanse = '1%' }", "unknown key"),
        (&"{ item = 'Fang' },".repeat(11), "10"),
    ] {
        let world = format!(
            "item = [{{ id = 1, name = 'Fang' }}, {{ id = 2, name = 'Helmet', recycles_into = [{rows}] }}]"
        );
        let error = crate::World::inline(&world).map(drop).unwrap_err().to_string();
        assert!(error.contains(cause), "{error}");
    }
}
