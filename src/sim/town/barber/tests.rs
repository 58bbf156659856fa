use super::*;
use crate::testing::kit::prelude::*;

/// Starts a game in which Ann has 1,000 gold, hair dyed 200, and the barber's dialog open.
fn customer(setup: TestWorld, level: i32) -> (TestGame, SessionId) {
    let mut game = setup.with_village().start();
    let ann = game.enter_as("ann", (5, 5), |record| {
        (record.progress.level, record.looks.hair_color) = (level, 200);
        record.items.insert(GOLD, 1000);
    });
    game.act(ann, Action::Barber(Request::Open { npc_index: BARBER }));
    (game, ann)
}

fn buy(game: &mut TestGame, session: SessionId, style: i32, color: i32) {
    game.act(session, Action::Barber(Request::Buy { dialog: game.dialog(session), style, color }));
}

pub fn cost_of_style_20_at_level_2(setup: TestWorld) -> i64 {
    let (mut game, ann) = customer(setup, 2);
    buy(&mut game, ann, 20, 0);
    (1000 - game.holds(ann, [GOLD])[0]).into()
}

pub fn cost_of_color_10(setup: TestWorld) -> i64 {
    let (mut game, ann) = customer(setup, 0);
    buy(&mut game, ann, 1, 10);
    (1000 - game.gold(ann)).into()
}

#[test]
fn a_haircut_is_saved_with_its_price_and_shown_to_onlookers() {
    let (mut game, ann) = customer(TestWorld::new(), 0);
    let bo = game.enter("bo", (6, 6));
    buy(&mut game, ann, 7, 200);
    let batch = &game.batches.last().unwrap()[..];
    assert!(
        matches!(batch, [Change::Holding { amount: 800, .. }, Change::Looks { looks, .. }] if looks.hair_style == 7),
        "{batch:?}"
    );
    game.run(50);
    let bought = game.one::<BarberAgreeServerPacket>(ann);
    assert_eq!(game.one::<AvatarAgreeServerPacket>(bo).change, bought.change);
    assert_eq!(game.heard(ann), [""; 0], "clients know the usual price");
}

#[test]
fn nothing_is_charged_for_what_is_not_given() {
    let (mut game, ann) = customer(TestWorld::new(), 6);
    for (style, color) in [(21, 0), (1, 10), (-1, 0), (0, 200), (1, 1)] {
        buy(&mut game, ann, style, color);
    }
    game.walk(ann, Direction::Down);
    buy(&mut game, ann, 1, 1);
    let (none, same) = ("This barber does not offer that.", "You have that hair already.");
    assert_eq!(game.refusals(ann), [none, none, none, same, NOT_ENOUGH, NOT_OPEN]);
    assert_eq!((game.holds(ann, [GOLD]), game.character(ann).looks.hair_style), ([1000], 0));
}

#[test]
fn an_unusual_price_is_named_and_a_new_one_is_not_charged_unasked() {
    let (mut game, ann) = customer(TestWorld::new().set("rules.barber_price", 5), 3);
    assert_eq!(game.heard(ann), ["A haircut here costs you 15 gold."]);
    game.reload(&TestWorld::new().with_village());
    buy(&mut game, ann, 1, 1);
    game.store = Health::Behind;
    buy(&mut game, ann, 1, 1);
    assert_eq!(
        game.refusals(ann),
        ["The price is now 600 gold. Ask again if you agree.", CANNOT_SAVE]
    );
    assert_eq!(game.holds(ann, [GOLD]), [1000]);
}
