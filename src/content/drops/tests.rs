use proptest::prelude::*;

use super::*;
use crate::World;
use crate::content::tests::{errors, warnings};
use crate::testing::kit::seeded;

fn table(chances: &[f64]) -> DropTable {
    let row = |item| DropRow { item, min: 1, max: 1, rate: 0 };
    DropTable::from_chances((0..).map(row).zip(chances.iter().copied()).collect())
}

fn rates(chances: &[f64]) -> Vec<(i32, i32)> {
    table(chances).rows().iter().map(|row| (row.item, row.rate)).collect()
}

#[test]
fn true_chances_become_rates_rarest_first() {
    assert_eq!(rates(&[0.5, 0.25, 0.1]), [(2, 6400), (1, 17778), (0, 49231)]);
    assert_eq!(rates(&[0.5, 0.5]), [(0, 32000), (1, 64000)]);
    assert_eq!(rates(&[1.0, 0.0]), [(1, 0), (0, 64000)]);
    assert_eq!(rates(&[1e-9]), [(0, 1)]);
}

#[test]
fn percentages_are_written_plainly() {
    assert_eq!([0.025, 1.0, 0.0, 0.1 + 0.2].map(percent), ["2.5%", "100%", "0%", "30%"]);
}

proptest! {
    #![proptest_config(seeded())]

    #[test]
    fn rates_give_back_the_true_chances(weights in prop::collection::vec(0.01..1.0f64, 1..12), total in 0.05..=1.0f64) {
        let sum: f64 = weights.iter().sum();
        let chances: Vec<f64> = weights.iter().map(|weight| weight / sum * total).collect();
        for (row, odds) in table(&chances).odds() {
            prop_assert!((odds - chances[row.item as usize]).abs() < 2.0 / 64_000.0);
        }
    }
}

/// A rat that spawns on maps 1, 2 and 3, and a shopkeeper.
fn world(settings: &str, rat: &str, tables: &str) -> Result<World, crate::WorldError> {
    let map = |id| {
        format!("{{ id = {id}, grid = '.', spawns = [{{ npc = 1, at = [0, 0], amount = {id} }}] }}")
    };
    World::inline(&format!(
        "{settings}
        item = [{{ id = 1, name = 'Gold' }}, {{ id = 2, name = 'Gem' }}, {{ id = 3, name = 'Key' }}]
        npc = [{{ id = 1, name = 'Rat', type = 'passive', hp = 1, {rat} }}, {{ id = 2, name = 'Sam' }}]
        drop_table = [{tables}]
        map = [{}]",
        [1, 2, 3].map(map).join(", ")
    ))
}

fn odds(world: &World, npc: i32, map: i32) -> Vec<String> {
    let content = &world.content;
    let odds = content.loot(&content.npcs[&npc], Some(map)).odds();
    let row = |odds: &Odds<'_>| {
        let (item, table) = (content.item_name(odds.row.item), odds.source.unwrap_or("own"));
        format!("{item} {:.2}% {table}", odds.chance * 100.0)
    };
    odds.iter().map(row).collect()
}

const OWN: &str = "drops = [{ item = 'Gold', chance = '30%' }, { item = 'Gem', chance = '10%' }]";

#[test]
fn each_table_that_applies_keeps_its_true_chances_and_applies_once() {
    let tables = "{ name = 'Named', maps = [2], drops = [{ item = 'Key', rate = 3200 }] },
        { name = 'Cave', maps = [2], drops = [{ item = 'Gem', chance = '20%' }] },
        { name = 'All', global = true, drops = [{ item = 'Key', chance = '1%' }] }";
    let world = world("", &format!("drop_tables = ['named'], {OWN}"), tables).unwrap();
    let everywhere = ["Key 1.00% All", "Key 5.00% Named", "Gem 10.00% own", "Gold 30.00% own"];
    assert_eq!(odds(&world, 1, 1), everywhere);
    assert_eq!(
        odds(&world, 1, 2),
        [&everywhere[..3], &["Gem 20.00% Cave"], &everywhere[3..]].concat()
    );
    assert_eq!((odds(&world, 2, 2), warnings(&world)), (vec![], vec![]));
    let groups = world.content.loot_groups(&world.content.npcs[&1]).into_iter();
    assert_eq!(
        Vec::from_iter(groups.map(|group| group.maps)),
        [vec![(1, 1), (3, 3)], vec![(2, 2)]]
    );
}

#[test]
fn the_multiplier_doubles_each_chance_and_a_table_past_certainty_is_reported_with_its_odds() {
    let times =
        |multiplier| world(&format!("rules.drop_multiplier = {multiplier}"), OWN, "").unwrap();
    assert_eq!(odds(&times(2), 1, 1), ["Gem 20.00% own", "Gold 60.00% own"]);
    assert_eq!(odds(&times(0), 1, 1), ["Gem 0.00% own", "Gold 0.00% own"]);
    assert_eq!(odds(&times(5), 1, 1), ["Gem 25.00% own", "Gold 75.00% own"]);
    assert_eq!(warnings(&times(2)), [""; 0]);
    assert_eq!(
        warnings(&times(5)),
        [
            "inline world:3: the drops of NPC 1 on map 1 come to 200% with its tables and the multiplier, and are scaled to 100%: Gold 75%, Gem 25%"
        ]
    );
}

#[test]
fn a_table_alone_is_rolled_at_the_rates_that_were_written() {
    let world = world("", "drops = [{ item = 1, rate = 7 }, { item = 2, rate = 7 }]", "").unwrap();
    let kind = &world.content.npcs[&1];
    assert_eq!(world.content.loot(kind, Some(1)).table, kind.drops);
}

#[test]
fn a_bad_shared_table_is_named_by_line() {
    let tables = "{ name = 'Gems', drops = [{ item = 'Gum', chance = '1%' }] },\n{ name = 'gems' }";
    assert_eq!(
        errors(world("", "drop_tables = ['Gens']", tables)),
        [
            r#"inline world:3: there is no drop table named "Gens"; did you mean "Gems"?"#,
            r#"inline world:4: there is no item named "Gum"; did you mean "Gem"?"#,
            r#"inline world:5: drop table "gems" is already defined at inline world:4"#,
        ]
    );
    let idle = warnings(&world("", "", "{ name = 'A' }, { name = 'B', maps = [9] }").unwrap());
    assert!(idle[0].contains("\"A\" is never used") && idle[1].contains("names map 9"), "{idle:?}");
}

#[test]
fn kills_needed_are_the_fewest_that_reach_the_certainty() {
    let needed = |chance| [0.5, 0.95].map(|certainty| kills_needed(chance, certainty));
    assert_eq!(
        [0.01, 0.5, 1.0].map(needed),
        [[69, 299], [1, 5], [1, 1]].map(|kills| kills.map(Some))
    );
    assert_eq!(needed(0.0), [None; 2]);
}
