use crate::sim::combat::magic::Target;
use crate::sim::{Departure, Mail};
use crate::testing::kit::prelude::*;

fn sheep_at(setup: TestWorld, y: i32) -> TestWorld {
    setup.spawn_with("Sheep", (5, y), "speed = 7")
}

#[test]
fn a_bow_reaches_five_tiles_needs_arrows_and_stops_at_a_wall() {
    let damage = |setup: TestWorld, gear: &[i32]| {
        let (mut game, ann) = setup.with_ann(&Vec::from_iter(gear.iter().map(|item| (*item, 1))));
        gear.iter().for_each(|item| game.wear(ann, *item));
        game.strike(ann, Direction::Down);
        100 - game.npc(NEXT_NPC).hp
    };
    let (town, archer) = (TestWorld::town, &[BOW, ARROWS]);
    assert_eq!([10, 11].map(|y| damage(sheep_at(town(), y), archer)), [1, 0]);
    assert_eq!(damage(sheep_at(town(), 6), &[BOW]), 0);
    assert_eq!(damage(sheep_at(town(), 10).draw('#', [(5, 8)]), archer), 0);
    assert_eq!(damage(sheep_at(sheep_at(town(), 10), 8), archer), 0);
    assert_eq!([6, 7].map(|y| damage(sheep_at(town(), y), &[SWORD])), [4, 0]);
    let gun = town()
        .items("{ id = 15, name = 'Gun', type = 'weapon', range = 10, needs_arrows = false },");
    assert_eq!(damage(sheep_at(gun, 15), &[15]), 1);
}

#[test]
fn nobody_fights_overweight() {
    let (mut game, ann) = sheep_at(TestWorld::town(), 6).with_ann(&[(ROCK, 3), (SWORD, 3)]);
    game.strike(ann, Direction::Down);
    game.act(ann, Action::Junk { item: SWORD, amount: 1 });
    game.strike(ann, Direction::Down);
    assert_eq!(
        (game.npc(NEXT_NPC).hp, game.refusals(ann)),
        (99, vec!["You carry too much to fight.".into()])
    );
}

#[test]
fn a_claimed_npc_is_safe_from_a_strangers_blow_shot_and_spell_until_the_claim_lapses() {
    let (mut game, ann) =
        sheep_at(TestWorld::town().set("rules.kill_steal_protection_seconds", 10), 6).with_ann(&[]);
    let (ally, mage) = (game.enter("al", (4, 6)), game.enter_mage("bo", (6, 6)));
    let archer = game.enter_holding("cy", (5, 9), &[(BOW, 1), (ARROWS, 1)]);
    [BOW, ARROWS].into_iter().for_each(|item| game.wear(archer, item));
    game.form_party(&[ann, ally]);
    game.form_party(&[mage, archer]);
    let steal = |game: &mut TestGame| {
        game.strike(mage, Direction::Left);
        game.strike(archer, Direction::Up);
        game.cast(mage, SPARK, Target::Npc { index: NEXT_NPC });
        (
            game.npc(NEXT_NPC).hp,
            game.character(mage).standing.tp,
            game.npc(NEXT_NPC).opponents.len(),
        )
    };
    game.strike(ann, Direction::Down);
    game.strike(ally, Direction::Right);
    assert_eq!(steal(&mut game), (98, 10, 2));
    game.run(10_000 - 600 - 2210);
    assert_eq!(steal(&mut game), (86, 7, 4));
}

#[test]
fn a_claim_ends_when_its_holder_leaves() {
    let (mut game, ann) =
        sheep_at(TestWorld::town().set("rules.kill_steal_protection_seconds", 10), 6).with_ann(&[]);
    game.strike(ann, Direction::Down);
    game.leave(ann);
    let bo = game.enter("bo", (5, 5));
    game.strike(bo, Direction::Down);
    assert_eq!(game.npc(NEXT_NPC).hp, 98);
}

#[test]
fn players_hurt_each_other_only_on_a_pk_map_and_never_within_a_party() {
    let left = |is_pk, are_allies| {
        let mut game = TestWorld::town().map("pk", is_pk).start();
        let (ann, bo) = (game.enter_mage("ann", (5, 5)), game.enter("bo", (5, 6)));
        game.form_party(&[ann, if are_allies { bo } else { ann }]);
        game.strike(ann, Direction::Down);
        game.cast(ann, SPARK, Target::Player { id: game.id(bo) });
        game.cast(ann, SPARK, Target::Player { id: game.id(ann) });
        (game.hp(ann), game.hp(bo))
    };
    assert_eq!(
        [left(true, false), left(false, false), left(true, true)],
        [(1000, 1000 - 1 - 7), (1000, 1000), (1000, 1000)]
    );
}

#[test]
fn a_player_killed_by_another_is_told_and_leaves_with_all_that_they_had() {
    let (mut game, ann) = TestWorld::town().map("pk", true).with_ann(&[]);
    let bo = game.enter_holding("bo", (5, 6), &[(GOLD, 5)]);
    game.character(bo).standing.hp = 1;
    game.strike(ann, Direction::Down);
    assert_eq!([ann, bo].map(|player| game.one::<AvatarReplyServerPacket>(player).dead), [true; 2]);
    let is_bos_death = |mail: &Mail| matches!(mail, Mail::Departed(it, Departure::Died) if it.character.holdings.amount(GOLD) == 5);
    assert!(game.mail.iter().any(|(_, mail)| is_bos_death(mail)));
}

#[test]
fn a_shopkeeper_takes_no_harm_from_a_blow_or_a_shot() {
    for (kind, damage) in [("shop", 0), ("passive", 1)] {
        for (gear, y) in [(&[][..], 6), (&[BOW, ARROWS], 8)] {
            let setup = TestWorld::town().npc(&format!("name = 'Sam', type = '{kind}', hp = 100"));
            let (mut game, ann) =
                setup.spawn_with("Sam", (5, y), "speed = 7").with_ann(&[(BOW, 1), (ARROWS, 1)]);
            gear.iter().for_each(|item| game.wear(ann, *item));
            game.strike(ann, Direction::Down);
            assert_eq!(100 - game.npc(NEXT_NPC).hp, damage, "{kind}");
        }
    }
}
