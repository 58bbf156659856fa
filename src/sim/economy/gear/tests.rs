use super::Request;
use crate::testing::town::*;

fn take_off(stage: &mut Stage, session: SessionId, item: i32, side: i32) {
    stage.act(session, Action::Gear(Request::TakeOff { item, side }));
}

#[test]
fn a_weapon_adds_its_damage_keeps_its_weight_and_is_seen() {
    let (mut stage, ann) = TestWorld::town().with_ann(&[(SWORD, 2)]);
    let bo = stage.enter("bo", (5, 6));
    stage.wear(ann, SWORD);
    stage.run(50);
    let worn = stage.one::<PaperdollAgreeServerPacket>(ann);
    assert_eq!((worn.remaining_amount, worn.stats.secondary_stats.min_damage), (1, 4));
    assert_eq!(stage.one::<AvatarAgreeServerPacket>(bo).change, worn.change);
    assert_eq!(stage.nearby(bo).characters[1].equipment.weapon, 11);
    assert_eq!(
        crate::sim::scene::status::carried(&stage.map.scene, ann, SWORD).unwrap().1.current,
        10
    );

    stage.wear(ann, SWORD);
    assert_eq!(stage.refusals(ann), ["You already wear something there."]);
    take_off(&mut stage, ann, SWORD, 0);
    take_off(&mut stage, ann, SWORD, 0);
    assert_eq!(stage.one::<PaperdollRemoveServerPacket>(ann).stats.secondary_stats.min_damage, 1);
    assert_eq!(stage.holds(ann, [SWORD]), [2]);
}

#[test]
fn rings_go_in_pairs_and_their_stats_feed_the_formulas() {
    let (mut stage, ann) = TestWorld::town().with_ann(&[(RING, 3)]);
    for side in [1, 0, 2, -1] {
        stage.act(ann, Action::Gear(Request::Wear { item: RING, side }));
    }
    let stats = stage.character(ann).stats;
    assert_eq!(
        (stats.max_hp, stats.primary[0], stats.min_damage, stage.holds(ann, [RING])),
        (1020, 6, 2, [1])
    );
    assert_eq!(stage.take::<RecoverListServerPacket>(ann)[1].stats.max_weight, 76);

    stage.character(ann).standing.hp = 1020;
    take_off(&mut stage, ann, RING, 1);
    stage.act(ann, Action::Gear(Request::Paperdoll { player_id: 999 }));
    assert_eq!(
        (stage.one::<PaperdollReplyServerPacket>(ann).equipment.ring, stage.hp(ann)),
        ([RING, 0], 1010)
    );
}

#[test]
fn level_stats_gender_and_class_each_limit_what_is_worn() {
    let setup = TestWorld::town()
        .items("{ id = 15, name = 'Mitre', type = 'hat', class_requirement = 2 },");
    let attempt = |item, level, str, gender, class| {
        let mut stage = setup.stage();
        let ann = stage.enter_as("ann", (5, 5), |record| {
            (record.progress.level, record.progress.base[0]) = (level, str);
            (record.looks.gender, record.class, record.items) = (gender, class, [(item, 1)].into());
        });
        stage.names(ann);
        stage.wear(ann, item);
        stage.refusals(ann).pop().unwrap_or_else(|| stage.names(ann).remove(0))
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
    let (mut stage, ann) = TestWorld::town().with_ann(&[(CURSED_HAT, 1), (CURE, 2)]);
    stage.wear(ann, CURSED_HAT);
    take_off(&mut stage, ann, CURSED_HAT, 0);
    assert_eq!((stage.holds(ann, [CURSED_HAT]), stage.character(ann).stats.armor), ([0], 2));
    stage.act(ann, Action::Use { item: CURE });
    stage.act(ann, Action::Use { item: CURE });
    assert_eq!(
        (stage.holds(ann, [CURSED_HAT, CURE]), stage.character(ann).stats.armor),
        ([0, 1], 0)
    );
    assert_eq!(
        stage.refusals(ann),
        ["That item is cursed, and will not come off.", "You wear nothing that is cursed."]
    );
}

#[test]
fn a_worn_item_that_the_world_has_lost_is_hidden_and_kept() {
    let mut stage = TestWorld::town().stage();
    let ann = stage.enter_as("ann", (5, 5), |record| {
        (record.belongings.worn[super::outfit::WEAPON], record.items) = (999, [(SWORD, 1)].into());
    });
    stage.act(ann, Action::Gear(Request::Paperdoll { player_id: 1 }));
    assert_eq!(stage.one::<PaperdollReplyServerPacket>(ann).equipment.weapon, 0);
    stage.wear(ann, SWORD);
    assert_eq!(stage.holds(ann, [SWORD, 999]), [0, 1]);
}
