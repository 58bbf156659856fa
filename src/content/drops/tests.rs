use proptest::prelude::*;

use super::*;
use crate::World;
use crate::content::tests::{errors, warnings};
use crate::testing::kit::seeded;

fn rates(chances: &[f64]) -> Vec<(usize, i32)> {
    let rated = rates::rated(chances.iter().copied().zip(0..).collect());
    rated.into_iter().map(|(rate, position)| (position, rate)).collect()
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
    assert_eq!(
        [1.0 / 3.0, 1.0 / 64_000.0, 63_999.0 / 64_000.0, 1e-17, 2.0].map(rounded_percent),
        ["33.333%", "0.00156%", "99.99844%", "0%", "200%"]
    );
}

#[test]
fn one_in_so_many_is_read_unless_its_mark_could_mean_two_things() {
    let read = |text| crate::content::document::parse_share(text).map(|share| 1.0 / share);
    let clear = ["1 in 40", "1 IN 2.5", "1 in 2,000", "1in2 000"];
    assert_eq!(clear.map(read), [40.0, 2.5, 2000.0, 2000.0].map(Some));
    assert_eq!(["1 in 2.000", "1 in 2,5", "1 in", "one in 40"].map(read), [None; 4]);
}

proptest! {
    #![proptest_config(seeded())]

    #[test]
    fn rates_give_back_the_true_chances(weights in prop::collection::vec(0.01..1.0f64, 1..12), total in 0.05..=1.0f64) {
        let sum: f64 = weights.iter().sum();
        let chances: Vec<f64> = weights.iter().map(|weight| weight / sum * total).collect();
        let rows = rates(&chances);
        for ((position, _), odds) in rows.iter().zip(rates::chances(rows.iter().map(|row| row.1))) {
            prop_assert!((odds - chances[*position]).abs() < 2.0 / 64_000.0);
        }
    }

    #[test]
    fn a_chance_is_shown_as_it_was_written(halves in prop::collection::vec(1..=25, 1..8)) {
        let chances = Vec::from_iter(halves.into_iter().map(|halves| f64::from(halves) / 200.0));
        let rows = rates(&chances);
        for ((position, _), odds) in rows.iter().zip(rates::chances(rows.iter().map(|row| row.1))) {
            prop_assert_eq!(rounded_percent(odds), percent(chances[*position]));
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
        map = [{}]
        class = [{{ id = 1, name = 'Peasant' }}, {{ id = 2, name = 'Mage' }}]
        quest = [{{ id = 0, script = '''main {{ questname \"Pests\" }} state Begin {{ rule EnterMap(2) goto Hunt }} state Hunt {{ rule EnterMap(3) goto Begin }}''' }}]
        event = [
            {{ name = 'Feast', from = 2001-01-01T00:00:00Z, until = 2001-01-02T00:00:00Z, drop_multiplier = 2 }},
            {{ name = 'Fair', from = 2001-01-01T00:00:00Z, until = 2001-01-02T00:00:00Z }},
        ]",
        [1, 2, 3].map(map).join(", ")
    ))
}

fn odds_in(world: &World, npc: i32, map: i32, now: &Circumstances) -> Vec<String> {
    let content = &world.content;
    let odds = content.loot(&content.npcs[&npc], Some(map), now).odds();
    let row = |odds: &Odds<'_>| {
        let (item, chance) = (content.item_name(odds.row.item), rounded_percent(odds.chance()));
        let table = odds.origin.table().map(|name| format!(" {name}")).unwrap_or_default();
        let row = format!("{item} {chance}{table}");
        if odds.applies { row } else { format!("({row})") }
    };
    odds.iter().map(row).collect()
}

fn odds(world: &World, npc: i32, map: i32) -> Vec<String> {
    odds_in(world, npc, map, &Circumstances::default())
}

/// Returns the odds of a rat with these keys.
fn rat(settings: &str, keys: &str) -> Vec<String> {
    odds(&world(settings, keys, "").unwrap(), 1, 1)
}

const OWN: &str = "drops = [{ item = 'Gold', chance = '30%' }, { item = 'Gem', chance = '10%' }]";

#[test]
fn each_table_that_applies_keeps_its_true_chances_and_applies_once() {
    let tables = "{ name = 'Named', maps = [2], drops = [{ item = 'Key', rate = 3200 }] },
        { name = 'Cave', maps = [2], drops = [{ item = 'Gem', chance = '20%' }] },
        { name = 'All', global = true, drops = [{ item = 'Key', chance = '1%' }] }";
    let world = world("", &format!("drop_tables = ['named'], {OWN}"), tables).unwrap();
    assert_eq!(odds(&world, 1, 1), ["Gem 10%", "Gold 30%", "Key 5% Named", "Key 1% All"]);
    assert_eq!(
        odds(&world, 1, 2),
        ["Gem 10%", "Gold 30%", "Key 5% Named", "Gem 20% Cave", "Key 1% All"]
    );
    assert_eq!((odds(&world, 2, 2), warnings(&world)), (vec![], vec![]));
    let groups =
        world.content.loot_groups(&world.content.npcs[&1], &Default::default()).into_iter();
    assert_eq!(
        Vec::from_iter(groups.map(|group| group.maps)),
        [vec![(1, 1), (3, 3)], vec![(2, 2)]]
    );
}

#[test]
fn a_sure_drop_stays_sure_beside_a_global_table_and_extra_rows() {
    let keys = "drops = [{ item = 'Key', chance = '100%' }], \
        extra_drops = [{ item = 'Gold', chance = '100%' }, { item = 'Gem', chance = '1 in 40' }]";
    let global = "{ name = 'All', global = true, drops = [{ item = 'Gem', chance = '10%' }] }";
    let world = world("", keys, global).unwrap();
    assert_eq!(odds(&world, 1, 1), ["Key 100%", "Gold 100%", "Gem 2.5%", "Gem 10% All"]);
    assert_eq!(warnings(&world), [""; 0]);
}

#[test]
fn the_multiplier_doubles_each_chance_and_a_table_past_certainty_is_reported_with_its_odds() {
    let times =
        |multiplier| world(&format!("rules.drop_multiplier = {multiplier}"), OWN, "").unwrap();
    assert_eq!(odds(&times(2), 1, 1), ["Gem 20%", "Gold 60%"]);
    assert_eq!(odds(&times(0), 1, 1), ["Gem 0%", "Gold 0%"]);
    assert_eq!(odds(&times(4), 1, 1), ["Gem 40%", "Gold 60%"]);
    assert_eq!(warnings(&times(2)), [""; 0]);
    assert_eq!(
        warnings(&times(4)),
        [
            "inline world:3: the drops of NPC 1 come to 160% with the multiplier, so the commonest give way: Gold 60%, Gem 40%"
        ]
    );
}

#[test]
fn in_a_full_table_the_rarer_rows_get_their_multiple_and_equal_rows_share() {
    let doubled = |[gold, gem, key]: [&str; 3]| {
        let rows = format!(
            "{{ item = 1, chance = '{gold}' }}, {{ item = 2, chance = '{gem}' }}, {{ item = 3, chance = '{key}' }}"
        );
        let mut odds = rat("rules.drop_multiplier = 2", &format!("drops = [{rows}]"));
        odds.sort();
        odds
    };
    assert_eq!(doubled(["98%", "2%", "0%"]), ["Gem 4%", "Gold 96%", "Key 0%"]);
    assert_eq!(doubled(["45%", "45%", "10%"]), ["Gem 40%", "Gold 40%", "Key 20%"]);
    assert_eq!(doubled(["50%", "30%", "20%"]), ["Gem 60%", "Gold 0%", "Key 40%"]);
}

#[test]
fn an_event_that_leaves_no_room_for_a_row_is_warned_of_once() {
    let world =
        world("", "drops = [{ item = 1, chance = '45%' }, { item = 2, chance = '55%' }]", "");
    assert_eq!(warnings(&world.unwrap()), [""; 0]);
    let rows =
        "{ item = 1, chance = '40%' }, { item = 2, chance = '35%' }, { item = 3, chance = '25%' }";
    let warned = warnings(&self::world("", &format!("drops = [{rows}]"), "").unwrap());
    let [warning] = &warned[..] else { panic!("{warned:?}") };
    assert!(
        warning.contains(r#":9: during "Feast", rarer rows leave no room for Gold from NPC 1"#),
        "{warning}"
    );
}

#[test]
fn a_table_alone_is_rolled_at_the_rates_that_were_written() {
    let world = world("", "drops = [{ item = 1, rate = 7 }, { item = 2, rate = 7 }]", "").unwrap();
    let loot = world.content.loot(&world.content.npcs[&1], Some(1), &Default::default());
    assert_eq!(
        Vec::from_iter(loot.odds().iter().map(|it| (it.row.item, it.row.rate))),
        [(1, 7), (2, 7)]
    );
}

#[test]
fn a_row_applies_only_where_its_conditions_hold_and_is_otherwise_shown_as_it_would() {
    let keys = "drops = [{ item = 'Gold', chance = '30%' }, \
        { item = 'Gem', chance = '20%', min_level = 5, max_level = 9, class = ['mage'] }, \
        { item = 'Key', chance = '10%', quest = 'Pests', quest_state = 'HUNT' }]";
    let gifts = "{ name = 'Gifts', global = true, event = 'feast', drops = [{ item = 'Gem', chance = '1%' }] }";
    let world = world("", keys, gifts).unwrap();
    let with = |level, class, state: &str| {
        let quests = [(0, state.into())].into();
        let now =
            Circumstances { level: Some(level), class: Some(class), quests, ..Default::default() };
        odds_in(&world, 1, 1, &now).join(", ")
    };
    let none = "Gold 30%, (Key 10%), (Gem 20%), (Gem 2% Gifts)";
    assert_eq!([with(4, 2, "begin"), with(10, 2, ""), with(5, 1, "end")], [none; 3]);
    assert_eq!(
        [with(5, 2, "hunt"), with(9, 2, "hunt")],
        ["Key 10%, Gem 20%, Gold 30%, (Gem 2% Gifts)"; 2]
    );
    let feast = Circumstances::at(&world.content, 978_307_200_000);
    assert_eq!(
        odds_in(&world, 1, 1, &feast),
        ["Gold 60%", "(Key 20%)", "(Gem 40%)", "Gem 2% Gifts"]
    );

    let content = &world.content;
    let terms = content.loot(&content.npcs[&1], None, &feast).odds().into_iter();
    assert_eq!(
        Vec::from_iter(terms.filter_map(|odds| odds.terms(content))),
        [
            r#"only in state hunt of quest 0 "Pests""#,
            "only at levels 5 to 9, for class Mage",
            "only during Feast"
        ]
    );
}

#[test]
fn rows_may_pass_100_percent_together_only_if_no_player_meets_them_all() {
    let refusals = |a: &str, b: &str| {
        let rows =
            format!("{{ item = 1, chance = '60%', {a} }}, {{ item = 2, chance = '60%', {b} }}");
        world("", &format!("drops = [{rows}]"), "").err().map_or(0, |it| it.0.errors.len())
    };
    let (hunt, begin) = ("quest = 0, quest_state = 'hunt'", "quest = 0, quest_state = 'begin'");
    for (a, b) in [
        ("class = 1", "class = 2"),
        ("max_level = 4", "min_level = 5"),
        (hunt, begin),
        ("event = 'Feast'", "event = 'Fair'"),
    ] {
        assert_eq!(refusals(a, b), 0, "{a} and {b}");
    }
    for (a, b) in [
        ("class = [1, 2]", "class = 2"),
        ("max_level = 5", "min_level = 5"),
        (hunt, hunt),
        (hunt, "class = 2"),
        ("event = 'Fair'", "min_level = 9"),
    ] {
        assert_eq!(refusals(a, b), 1, "{a} and {b}");
    }
}

#[test]
fn the_odds_of_a_moment_are_those_of_a_new_character() {
    let keys = "drops = [{ item = 1, rate = 32000, max_level = 9 }, { item = 2, rate = 32000, min_level = 10 }, { item = 3, rate = 64000 }]";
    let world = world("", keys, "").unwrap();
    assert_eq!(
        odds_in(&world, 1, 1, &Circumstances::at(&world.content, 0)),
        ["Gold 50%", "Key 50%", "(Gem 50%)"]
    );
}

#[test]
fn a_table_that_is_overfull_only_for_some_players_is_warned_of() {
    let keys = "drops = [{ item = 1, chance = '50%' }, { item = 2, chance = '45%', min_level = 5 }, { item = 3, chance = '5%', class = 2 }]";
    let [warning] = &warnings(&world("", keys, "").unwrap())[..] else { panic!() };
    assert!(warning.contains("leave no room for Gold from NPC 1"), "{warning}");
    let warned = warnings(&world("rules.drop_multiplier = 1.5", keys, "").unwrap());
    assert!(warned[0].contains("come to 150% with the multiplier"), "{warned:?}");
}

#[test]
fn a_row_whose_quest_cannot_be_in_its_state_is_named_and_a_faulty_script_stops_no_world() {
    let load = |script: &str, state: &str| {
        World::inline(&format!(
            "item = [{{ id = 1, name = 'Gold' }}]
            map = [{{ id = 1, grid = '.' }}]
            quest = [{{ id = 0, script = 'main {script}' }}]
            npc = [{{ id = 1, name = 'Rat', type = 'passive', hp = 1, drops = [{{ item = 1, rate = 64000, quest = 'Pests', quest_state = '{state}' }}] }}]"
        ))
    };
    let script = r#"{ questname "Pests" } state Begin { rule EnterMap(1) goto Paid } state Paid { action End() }"#;
    assert!(errors(load(script, "done"))[0].ends_with(r#"a finished quest is in the state "end""#));
    assert_eq!(warnings(&load(&script.replace("End", "ResetDaily"), "done").unwrap()), [""; 0]);
    let has_warning = |world: &World, words| warnings(world).iter().any(|it| it.contains(words));
    assert!(has_warning(&load(script, "paid").unwrap(), ":4: nobody stays in the state paid"));
    assert!(has_warning(
        &load(&script.replace("{ quest", "{ disabled quest"), "x").unwrap(),
        ":4: quest 0 is off"
    ));

    let broken = load(&format!("}} {script}"), "begin").unwrap();
    assert!(has_warning(&broken, ":4: this never drops"), "{:?}", warnings(&broken));
    let begun = Circumstances { quests: [(0, "begin".into())].into(), ..Default::default() };
    assert_eq!(odds_in(&broken, 1, 1, &begun), [""; 0]);
}

#[test]
fn protection_counts_in_the_true_chance_and_ends_with_a_multiplier_of_0() {
    let keys = "drops = [{ item = 1, chance = '50%', sure_by = 2 }, { item = 2, chance = '0%', sure_by = 8 }]";
    assert_eq!(rat("", keys), ["Gem 12.5%", "Gold 66.667%"]);
    assert_eq!(rat("rules.drop_multiplier = 0", keys), ["Gem 0%", "Gold 0%"]);
}

#[test]
fn a_bad_condition_or_count_is_named() {
    let error = |keys: &str, table: &str| {
        let errors = errors(world(
            "",
            &format!("extra_drops = [{{ item = 1, chance = '1%', {keys} }}]"),
            table,
        ));
        let [error] = &errors[..] else { panic!("{errors:?}") };
        error.strip_prefix("inline world:").unwrap().to_owned()
    };
    for (keys, cause) in [
        ("quest = 5, quest_state = 'a'", "there is no quest 5"),
        ("quest = 0", "quest needs a quest_state beside it, of: begin, hunt"),
        ("quest_state = 'hunt'", "quest_state needs a quest beside it"),
        (
            "quest = 0, quest_state = ['hunts']",
            r#"quest 0 has no state "hunts"; did you mean "hunt"?"#,
        ),
        ("min_level = 6, max_level = 5", "min_level 6 is above max_level 5"),
        ("class = 'Mgae'", r#"there is no class named "Mgae"; did you mean "Mage"?"#),
        ("class = []", "class is an empty list, so this would never drop"),
        ("event = 'Feats'", r#"there is no event named "Feats"; did you mean "Feast"?"#),
        ("sure_by = 1", "sure_by must be a whole number from 2 to 100000, not 1"),
        (
            "sure_by = 2 }, { item = 1, rate = 1, sure_by = 3",
            "another row of this item has sure_by; keep one of them",
        ),
    ] {
        assert_eq!(error(keys, ""), format!("3: {cause}"));
    }
    let table = "{ name = 'A', class = 1, drops = [{ item = 1, rate = 1, class = 2 }] }";
    assert_eq!(error("amount = 1", table), "4: the table already has class, for all of its rows");
    let more = |keys: &str, rows| {
        format!("amount = 1{}", format!(" }}, {{ item = 1, rate = 1{keys}").repeat(rows))
    };
    assert_eq!(error(&more("", 32), ""), "3: extra_drops holds at most 32 rows");
    let table = format!(
        "{{ name = 'A', drops = [{{ item = 1, rate = 1, {} }}] }}",
        more(", class = 1", 65)
    );
    assert_eq!(
        error("amount = 1", &table),
        "4: a drop table holds at most 64 rows with conditions"
    );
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
