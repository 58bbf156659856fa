use crate::content::Spot;
use crate::testing::kit::prelude::*;

#[test]
fn a_potion_stops_at_the_maximum_is_taken_once_and_is_saved_with_its_effect() {
    let (mut game, ann) = TestWorld::town().with_ann(&[(POTION, 3)]);
    let bo = game.enter("bo", (5, 6));
    game.character(ann).standing.hp = 997;
    game.run(10_000);
    game.batches.clear();
    game.act(ann, Action::Use { item: POTION });
    game.act(ann, Action::Use { item: POTION });
    game.run(50);
    assert_eq!((game.hp(ann), game.holds(ann, [POTION])), (1000, [2]));
    assert_eq!(game.one::<RecoverAgreeServerPacket>(bo).heal_hp, 3);
    assert!(
        matches!(game.batches[0][..], [Change::Holding { amount: 2, .. }, Change::Standing { standing, .. }] if standing.hp == 1000)
    );
}

#[test]
fn a_scroll_is_used_up_only_when_it_warps() {
    let read = |setup: TestWorld, item| {
        let (mut game, ann) = setup.with_ann(&[(item, 2)]);
        game.act(ann, Action::Use { item });
        game.act(ann, Action::Use { item });
        (game.holds(ann, [item]), game.warps())
    };
    let scroll = |keys| {
        TestWorld::town().items(&format!("{{ id = 15, name = 'S', type = 'teleport', {keys} }},"))
    };
    assert_eq!(read(TestWorld::town(), SCROLL), ([1], vec![Spot { map: 2, tile: at(3, 4) }]));
    assert_eq!(read(scroll("spec1 = 0"), 15), ([1], vec![Spot { map: 1, tile: at(5, 5) }]));
    assert_eq!(read(TestWorld::town().map("scrolls", false), SCROLL), ([2], vec![]));
    assert_eq!(read(scroll("spec1 = 9"), 15), ([2], vec![]));
    assert_eq!(read(scroll("spec1 = 2, spec2 = 40"), 15), ([2], vec![]));
}

#[test]
fn the_other_kinds_work_with_the_largest_number_that_a_pub_holds() {
    for (kind, seen) in [
        ("hair_dye", &["Avatar_Agree"][..]),
        ("effect_potion", &["Effect_Player"]),
        ("exp_reward", &["Item_Accept"]),
        ("alcohol", &[]),
    ] {
        let setup = TestWorld::town()
            .items(&format!("{{ id = 15, name = 'X', type = '{kind}', spec1 = 16194276 }},"));
        let (mut game, ann) = setup.with_ann(&[(15, 2)]);
        let bo = game.enter("bo", (5, 6));
        game.names(bo);
        game.act(ann, Action::Use { item: 15 });
        game.run(50);
        assert_eq!(
            (game.one::<ItemReplyServerPacket>(ann).used_item.amount, game.names(bo)),
            (1, Vec::from_iter(seen.iter().map(ToString::to_string)))
        );
    }
}

#[test]
fn what_is_not_held_or_not_usable_or_cannot_be_saved_is_not_used() {
    let (mut game, ann) = TestWorld::town().with_ann(&[(ROCK, 1), (SCROLL, 1)]);
    game.store = Health::Behind;
    for item in [-254, 64_516, POTION, ROCK, SCROLL] {
        game.act(ann, Action::Use { item });
    }
    assert_eq!(game.one::<ItemAgreeServerPacket>(ann).item_id, POTION);
    assert_eq!(game.refusals(ann), ["That cannot be used.", CANNOT_SAVE]);
    assert_eq!((game.holds(ann, [ROCK, SCROLL]), game.warps()), ([1, 1], vec![]));
}

#[test]
fn a_scroll_is_saved_with_its_destination_and_no_later_save_takes_that_back() {
    let (mut game, ann) = TestWorld::town().with_ann(&[(SCROLL, 1)]);
    game.batches.clear();
    game.act(ann, Action::Use { item: SCROLL });
    game.run(20_000);
    game.leave(ann);
    let there = Spot { map: 2, tile: at(3, 4) };
    assert!(
        matches!(game.batches[..], [ref batch] if matches!(batch[..], [Change::Holding { .. }, Change::Standing { standing, .. }] if standing.spot == there))
    );
    assert!(
        matches!(game.mail.last(), Some((_, crate::sim::Mail::Departed(it, _))) if it.character.standing.spot == there)
    );
}

#[test]
fn a_reusable_item_works_and_is_kept() {
    let mut game = TestWorld::town().set("reusable_items", "['Potion', 'Cure']").start();
    let ann = game.enter_as("ann", (5, 5), |record| {
        (record.standing.hp, record.items) = (500, [(POTION, 1), (CURE, 1)].into());
        record.belongings.worn[6] = CURSED_HAT;
    });
    [POTION, POTION, CURE].into_iter().for_each(|item| game.act(ann, Action::Use { item }));
    assert_eq!((game.hp(ann), game.holds(ann, [POTION, CURE])), (700, [1, 1]));
    assert_eq!(game.character(ann).holdings.belongings().worn, [0; 15]);
}
