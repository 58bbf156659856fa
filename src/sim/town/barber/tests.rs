use super::*;
use crate::sim::town::inn::tests::{BARBER, village};
use crate::testing::town::*;

/// With 1,000 gold, hair dyed 200, and the barber's dialog open.
fn customer(setup: TestWorld, level: i32) -> (Stage, SessionId) {
    let mut stage = village(setup).stage();
    let ann = stage.enter_as("ann", (5, 5), |record| {
        (record.progress.level, record.looks.hair_color) = (level, 200);
        record.items.insert(GOLD, 1000);
    });
    stage.act(ann, Action::Barber(Request::Open { npc_index: BARBER }));
    (stage, ann)
}

fn buy(stage: &mut Stage, session: SessionId, style: i32, color: i32) {
    stage
        .act(session, Action::Barber(Request::Buy { dialog: stage.dialog(session), style, color }));
}

pub fn cost_of_style_20_at_level_2(setup: TestWorld) -> i64 {
    let (mut stage, ann) = customer(setup, 2);
    buy(&mut stage, ann, 20, 0);
    (1000 - stage.holds(ann, [GOLD])[0]).into()
}

#[test]
fn a_haircut_is_saved_with_its_price_and_shown_to_onlookers() {
    let (mut stage, ann) = customer(TestWorld::new(), 0);
    let bo = stage.enter("bo", (6, 6));
    buy(&mut stage, ann, 7, 200);
    let batch = &stage.batches.last().unwrap()[..];
    assert!(
        matches!(batch, [Change::Holding { amount: 800, .. }, Change::Looks { looks, .. }] if looks.hair_style == 7),
        "{batch:?}"
    );
    stage.run(50);
    let bought = stage.one::<BarberAgreeServerPacket>(ann);
    assert_eq!(stage.one::<AvatarAgreeServerPacket>(bo).change, bought.change);
    assert_eq!(stage.server_lines(ann), [""; 0], "clients know the usual price");
}

#[test]
fn nothing_is_charged_for_what_is_not_given() {
    let (mut stage, ann) = customer(TestWorld::new(), 6);
    for (style, color) in [(21, 0), (1, 10), (-1, 0), (0, 200), (1, 1)] {
        buy(&mut stage, ann, style, color);
    }
    stage.walk(ann, Direction::Down);
    buy(&mut stage, ann, 1, 1);
    let (none, same) = ("This barber does not offer that.", "You have that hair already.");
    assert_eq!(stage.refusals(ann), [none, none, none, same, SHORT, NOT_OPEN]);
    assert_eq!((stage.holds(ann, [GOLD]), stage.character(ann).looks.hair_style), ([1000], 0));
}

#[test]
fn an_unusual_price_is_named_and_a_new_one_is_not_charged_unasked() {
    let (mut stage, ann) = customer(TestWorld::new().set("rules.barber_price", 5), 3);
    assert_eq!(stage.server_lines(ann), ["A haircut here costs you 15 gold."]);
    stage.reload(&village(TestWorld::new()));
    buy(&mut stage, ann, 1, 1);
    stage.store = Health::Behind;
    buy(&mut stage, ann, 1, 1);
    assert_eq!(stage.refusals(ann), ["The price is now 600 gold. Ask again if you agree.", BEHIND]);
    assert_eq!(stage.holds(ann, [GOLD]), [1000]);
}
