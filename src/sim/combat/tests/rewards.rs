//! Who gets a kill's experience and its drop, and what a death costs.

use crate::sim::combat::magic::Target;
use crate::sim::scene::Mail;
use crate::testing::kit::prelude::*;

fn boar(setup: TestWorld) -> TestWorld {
    let keys = "name = 'Boar', type = 'passive', hp = 10, experience = 101, \
        drops = [{ item = 'Gold', chance = '100%' }]";
    setup.npc(keys).spawn_with("Boar", (5, 6), "speed = 7")
}

/// Has Ann kill a boar, of whose 10 HP Bo took 6 and Cy 3. Di only missed it. Returns the
/// experience of each, after those at `party` have formed one.
fn experience(setup: TestWorld, party: &[usize]) -> [i32; 4] {
    let mut game = boar(setup).start();
    let players =
        [("ann", 5), ("bo", 6), ("cy", 7), ("di", 8)].map(|(name, x)| game.enter(name, (x, 5)));
    game.form_party(&Vec::from_iter(party.iter().map(|member| players[*member])));
    for (player, damage) in players[1..].iter().zip([6, 3, 0]) {
        game.provoke(*player, 1, damage);
    }
    game.swing(players[0], 1);
    players.map(|player| game.character(player).holdings.progress().experience)
}

fn shared(how: &str) -> TestWorld {
    TestWorld::new().set("rules.experience_share", format!("'{how}'"))
}

#[test]
fn experience_goes_to_those_whom_the_rule_names() {
    assert_eq!(experience(shared("killer"), &[]), [101, 0, 0, 0]);
    assert_eq!(experience(shared("top_damage"), &[]), [0, 101, 0, 0]);
    assert_eq!(experience(shared("by_damage"), &[]), [11, 61, 31, 0]);
    assert_eq!(experience(shared("evenly"), &[]), [34, 34, 34, 0]);
}

#[test]
fn a_party_splits_what_its_members_earned_together_and_strangers_keep_theirs() {
    assert_eq!(experience(shared("by_damage"), &[1, 2, 3]), [11, 31, 31, 31]);
    let unshared = shared("by_damage").set("rules.party_share", "'none'");
    assert_eq!(experience(unshared, &[1, 2, 3]), [11, 61, 31, 0]);
}

#[test]
fn a_formula_gives_each_member_a_share_before_the_multiplier_and_leaves_a_lone_killer_alone() {
    let setup = || {
        let setup = TestWorld::new().set("formulas.party_share", "'experience / members + 1'");
        setup.set("rules.experience_multiplier", 2)
    };
    assert_eq!(experience(setup(), &[0, 3]), [102, 0, 0, 102]);
    assert_eq!(experience(setup(), &[1, 2]), [202, 0, 0, 0]);
}

#[test]
fn a_drop_is_drawn_by_damage_or_evenly_among_those_who_hurt_the_npc_and_see_it() {
    for (how, share) in [("'by_damage'", 6.0 / 7.0), ("'evenly'", 0.5)] {
        let mut game = boar(TestWorld::new().set("rules.drop_owner", how)).start();
        let [ann, bo, far] =
            [("ann", 5), ("bo", 6), ("cy", 35)].map(|(name, x)| game.enter(name, (x, 5)));
        let mut owners = Vec::new();
        for _ in 0..400 {
            game.provoke(bo, 1, 6);
            game.provoke(far, 1, 3);
            game.strike(ann, Direction::Down);
            owners.push(game.one::<NpcSpecServerPacket>(bo).npc_killed_data.killer_id);
            while !game.npc(1).is_alive() {
                game.run(1000);
            }
        }
        assert!(!owners.contains(&game.id(far)));
        assert_about(owners.iter().filter(|owner| **owner == game.id(bo)).count(), 400, share);
    }
}

#[test]
fn only_a_fight_between_players_has_the_pk_modifier_and_an_unhurt_player_can_draw_a_critical() {
    let setup = TestWorld::town().map("pk", true).set("rules.pk_damage", "'100%'");
    let setup = setup.set("formulas.damage", "'10 * modifier + critical'");
    let setup = setup.set("formulas.modifier", 2).set("formulas.pk_modifier", 3);
    let setup = setup.set("rules.critical_spells", "['unhurt_player']");
    let mut game = setup.spawn("Sheep", (7, 7)).start();
    let (ann, bo) = (game.enter_mage("ann", (5, 5)), game.enter("bo", (5, 6)));
    (0..2).for_each(|_| game.cast(ann, SPARK, Target::Player { id: game.id(bo) }));
    game.cast(ann, SPARK, Target::Npc { index: NEXT_NPC });
    assert_eq!((game.hp(bo), game.npc(NEXT_NPC).hp), (1000 - 31 - 30, 80));
}

/// Has a reaper kill Ann in a deadly world. Returns the totals on the ground, and her record.
fn deadly(setup: TestWorld) -> (Vec<(i32, i32)>, [i32; 4], Vec<i32>) {
    let setup = setup.with_town().set("rules.death_drops_items", true).spawn("Reaper", (5, 6));
    let items = [(GOLD, 20_000_000), (RELIC, 1), (RING, 1), (CURSED_HAT, 1)];
    let (mut game, ann) = setup.with_ann(&items);
    [RING, CURSED_HAT].into_iter().for_each(|item| game.wear(ann, item));
    game.run(2000);
    let dead = game.mail.iter().find_map(|(_, mail)| match mail {
        Mail::Departed(traveller, _) => Some(&traveller.character.holdings),
        _ => None,
    });
    let dead = dead.unwrap();
    let stacks = game.map.scene.ground.oldest_first().map(|(_, it)| (it.item, it.amount));
    let worn = dead.belongings().worn.into_iter().filter(|item| *item != 0);
    (stacks.collect(), items.map(|(item, _)| dead.amount(item)), worn.collect())
}

#[test]
fn a_deadly_death_drops_all_but_lore_and_curses_and_loses_nothing() {
    let stacks = vec![(GOLD, 16_194_276), (GOLD, 3_805_724), (RING, 1)];
    assert_eq!(deadly(TestWorld::new()), (stacks, [0, 1, 0, 0], vec![CURSED_HAT]));
}

#[test]
fn what_the_ground_has_no_room_for_stays_with_the_dead() {
    let (stacks, carried, _) = deadly(TestWorld::new().set("rules.max_ground_items", 1));
    assert_eq!((stacks, carried), (vec![(GOLD, 16_194_276)], [3_805_724, 1, 1, 0]));
}

#[test]
fn a_full_inventory_saves_nothing_from_a_deadly_death() {
    let setup = TestWorld::town().set("rules.death_drops_items", true);
    let mut game = setup.set("rules.inventory_stack", 1).spawn("Reaper", (5, 6)).start();
    game.enter_as("ann", (5, 5), |record| {
        record.items.insert(RING, 1);
        record.belongings.worn[9] = RING;
    });
    game.run(2000);
    assert_eq!(game.ground().len(), 2);
}

#[test]
fn class_0_has_the_first_stat_group() {
    let mut game = TestWorld::new().start();
    let ann = game.enter_as("ann", (5, 5), |it| (it.class, it.progress.base[0]) = (0, 30));
    assert_eq!(game.character(ann).stats.min_damage, 10);
}
