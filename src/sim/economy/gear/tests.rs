use super::Request;
use crate::testing::kit::prelude::*;

fn take_off(game: &mut TestGame, session: SessionId, item: i32, side: i32) {
    game.act(session, Action::Gear(Request::TakeOff { item, side }));
}

#[test]
fn a_weapon_adds_its_damage_keeps_its_weight_and_is_seen() {
    let (mut game, ann) = TestWorld::town().with_ann(&[(SWORD, 2)]);
    let bo = game.enter("bo", (5, 6));
    game.wear(ann, SWORD);
    game.run(50);
    let worn = game.one::<PaperdollAgreeServerPacket>(ann);
    assert_eq!((worn.remaining_amount, worn.stats.secondary_stats.min_damage), (1, 4));
    assert_eq!(game.one::<AvatarAgreeServerPacket>(bo).change, worn.change);
    assert_eq!(game.nearby(bo).characters[1].equipment.weapon, 11);
    assert_eq!(
        crate::sim::scene::status::carried(&game.map.scene, ann, SWORD).unwrap().1.current,
        10
    );

    game.wear(ann, SWORD);
    assert_eq!(game.refusals(ann), ["You already wear something there."]);
    take_off(&mut game, ann, SWORD, 0);
    take_off(&mut game, ann, SWORD, 0);
    assert_eq!(game.one::<PaperdollRemoveServerPacket>(ann).stats.secondary_stats.min_damage, 1);
    assert_eq!(game.holds(ann, [SWORD]), [2]);
}

#[test]
fn rings_go_in_pairs_and_their_stats_feed_the_formulas() {
    let (mut game, ann) = TestWorld::town().with_ann(&[(RING, 3)]);
    for side in [1, 0, 2, -1] {
        game.act(ann, Action::Gear(Request::Wear { item: RING, side }));
    }
    let stats = game.character(ann).stats;
    assert_eq!(
        (stats.max_hp, stats.primary[0], stats.min_damage, game.holds(ann, [RING])),
        (1020, 6, 2, [1])
    );
    assert_eq!(game.take::<RecoverListServerPacket>(ann)[1].stats.max_weight, 76);

    game.character(ann).standing.hp = 1020;
    take_off(&mut game, ann, RING, 1);
    game.act(ann, Action::Gear(Request::Paperdoll { player_id: 999 }));
    assert_eq!(
        (game.one::<PaperdollReplyServerPacket>(ann).equipment.ring, game.hp(ann)),
        ([RING, 0], 1010)
    );
}

#[test]
fn level_stats_gender_and_class_each_limit_what_is_worn() {
    let setup = TestWorld::town()
        .items("{ id = 15, name = 'Mitre', type = 'hat', class_requirement = 2 },");
    let attempt = |item, level, str, gender, class| {
        let mut game = setup.start();
        let ann = game.enter_as("ann", (5, 5), |record| {
            (record.progress.level, record.progress.base[0]) = (level, str);
            (record.looks.gender, record.class, record.items) = (gender, class, [(item, 1)].into());
        });
        game.names(ann);
        game.wear(ann, item);
        game.refusals(ann).pop().unwrap_or_else(|| game.names(ann).remove(0))
    };
    assert_eq!(attempt(ROBE, 2, 3, 0, 1), "Paperdoll_Agree");
    assert_eq!(attempt(ROBE, 1, 3, 0, 1), "You need level 2.");
    assert_eq!(attempt(ROBE, 2, 2, 0, 1), "You need 3 strength.");
    assert_eq!(attempt(ROBE, 2, 3, 1, 1), "That is not made for you.");
    assert_eq!(attempt(POTION, 2, 3, 0, 1), "That cannot be worn there.");
    assert_eq!(
        [1, 2, 3].map(|class| attempt(15, 0, 0, 0, class)),
        ["This is only for another class.", "Paperdoll_Agree", "Paperdoll_Agree"]
    );
}

#[test]
fn a_cursed_item_stays_on_until_a_cure_destroys_it() {
    let (mut game, ann) = TestWorld::town().with_ann(&[(CURSED_HAT, 1), (CURE, 2)]);
    game.wear(ann, CURSED_HAT);
    take_off(&mut game, ann, CURSED_HAT, 0);
    assert_eq!((game.holds(ann, [CURSED_HAT]), game.character(ann).stats.armor), ([0], 2));
    game.act(ann, Action::Use { item: CURE });
    game.act(ann, Action::Use { item: CURE });
    assert_eq!((game.holds(ann, [CURSED_HAT, CURE]), game.character(ann).stats.armor), ([0, 1], 0));
    assert_eq!(
        game.refusals(ann),
        ["That item is cursed, and will not come off.", "You wear nothing that is cursed."]
    );
}

#[test]
fn a_worn_item_that_the_world_has_lost_is_hidden_and_kept() {
    let mut game = TestWorld::town().start();
    let ann = game.enter_as("ann", (5, 5), |record| {
        (record.belongings.worn[super::outfit::WEAPON], record.items) = (999, [(SWORD, 1)].into());
    });
    game.act(ann, Action::Gear(Request::Paperdoll { player_id: 1 }));
    assert_eq!(game.one::<PaperdollReplyServerPacket>(ann).equipment.weapon, 0);
    game.wear(ann, SWORD);
    assert_eq!(game.holds(ann, [SWORD, 999]), [0, 1]);
}
