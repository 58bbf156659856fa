//! Two edits of one entry, and undoing the older of two.

use super::*;
use crate::content::drops::{DropRow, as_chances, classic_odds};

/// Merges lists of drops that are written like `a1 b2`: a letter for the item, and then its rate.
fn merged(lists: [&str; 3]) -> Option<String> {
    let row = |row: &str| json!({ "item": row[..1], "rate": row[1..] });
    let [base, mine, theirs] = lists.map(|list| {
        let rows = Vec::from_iter(list.split_whitespace().map(row));
        Fields::from_iter((!rows.is_empty()).then(|| ("drops".into(), rows.into())))
    });
    let (fields, clashes) = merge(&base, &mine, &theirs);
    let rows = fields.get("drops").and_then(Value::as_array).into_iter().flatten();
    let rows = rows.map(|row| format!("{}{}", row["item"], row["rate"]).replace('"', ""));
    clashes.is_empty().then(|| Vec::from_iter(rows).join(" "))
}

#[test]
fn two_edits_of_a_list_merge_unless_they_change_one_row_in_two_ways() {
    for (lists, expected) in [
        (["a1", "a1 b1", "a1 c1"], Some("a1 c1 b1")),
        (["", "b1", "c1"], Some("c1 b1")),
        (["a1", "a1 b1", "a2 b1"], Some("a2 b1")),
        (["a1 b1", "a2 b1", "a1 b2"], Some("a2 b2")),
        (["a1 b1 c1", "d1 a1 c1", "a1 b1 e1"], Some("d1 a1 e1")),
        (["a1 b1", "b1 a1", "a2 b1 c1"], Some("b1 c1 a2")),
        (["a1 b1", "a1", "b1"], Some("")),
        (["a1", "", "a1 b1"], Some("b1")),
        (["a1", "a2", "a3"], None),
        (["a1", &"a1 ".repeat(2001), "a1 b1"], None),
        (["a1 b1", "b1", "a2 b1"], None),
        (["a1", "a1 b1", "a1 b2"], None),
    ] {
        assert_eq!(merged(lists).as_deref(), expected, "{lists:?}");
    }
}

#[test]
fn keys_of_one_row_merge_but_the_halves_of_a_tile_do_not() {
    let [base, mine, theirs] = [
        json!({ "at": [1, 1], "maps": [1], "hp": 1, "drops": [{ "item": 1, "rate": 1 }] }),
        json!({ "at": [2, 1], "maps": [1, 2], "drops": [{ "item": 1, "rate": 2 }] }),
        json!({ "at": [1, 2], "maps": [1, 3], "hp": 1, "drops": [{ "item": 1, "rate": 1, "amount": 5 }] }),
    ]
    .map(|it| it.as_object().unwrap().clone());
    let (fields, clashes) = merge(&base, &mine, &theirs);
    let expected = json!({ "at": [2, 1], "maps": [1, 3, 2], "drops": [{ "item": 1, "rate": 2, "amount": 5 }] });
    assert_eq!((Value::from(fields), clashes), (expected, vec!["at".into()]));
}

#[test]
fn an_undo_goes_by_keys_and_rows_however_close_their_lines_are() {
    let text = |[hp, level, fang, gold, rate, more]: [&str; 6]| {
        format!(
            "[[npc]]\nid = 1\nname = 'Rat'\nhp = {hp} # Low.\nlevel = {level}\ndrops = [\n  {{ item = 2, rate = {fang} }}, # Fang\n  {{ item = 1, rate = {gold} }},\n]\n{more}\n[formulas]\nhit_rate = \"{rate}\"\n"
        )
    };
    let bat = "\n[[npc]]\nid = 2\nname = \"Bat\"\n";
    for (was, is) in [("", bat), (bat, "")] {
        let (before, after) =
            (text(["1", "1", "1", "1", "0", was]), text(["2", "1", "2", "1", "1", is]));
        let disk = WorldOnDisk::new(text(["2", "3", "2", "3", "1", is]));
        disk.edit(|draft| draft.undo(&[(NPC_FILE, Some(&before), Some(&after))])).unwrap();
        assert_eq!(disk.text(), text(["1", "3", "1", "3", "0", was]));

        let disk = WorldOnDisk::new(text(["2", "1", "3", "1", "1", is]));
        let refusal = disk.edit(|draft| draft.undo(&[(NPC_FILE, Some(&before), Some(&after))]));
        assert!(
            refusal.unwrap_err().summary().starts_with("drops of NPC 1 has been changed again")
        );
    }
}

#[test]
fn an_undo_does_not_remove_what_a_quest_has_come_to_use() {
    let orb = "item = [{ id = 9, name = 'Orb' }]";
    let disk = WorldOnDisk::new(orb);
    fs::create_dir(disk.path("data/quests")).unwrap();
    let script = r#"main { questname "Gift" version 1 } state Begin { action GiveItem(9) }"#;
    fs::write(disk.path("data/quests/00001.eqf"), script).unwrap();
    let refusal = disk.edit(|draft| draft.undo(&[(NPC_FILE, None, Some(orb))])).unwrap_err();
    assert!(refusal.summary().ends_with("used by Gift (quest 1)"));
}

#[test]
fn of_two_rows_of_one_item_the_one_that_stays_keeps_its_own_comment() {
    let low = "  { item = 1, rate = 1, max_level = 4 }, # Low.\n";
    let text = format!(
        "[[npc]]\nid = 1\nname = 'A'\ndrops = [\n{low}  {{ item = 1, rate = 2, min_level = 5 }}, # High.\n]\n"
    );
    let edit = json!({ "drops": [{ "item": 1, "rate": 3, "min_level": 5 }] });
    assert_rewrite(&text, 1, edit, &[(low, ""), ("rate = 2", "rate = 3")]);
}

proptest! {
    #![proptest_config(seeded())]

    #[test]
    fn rates_that_are_written_as_chances_keep_their_odds(
        rates in prop::collection::vec(prop_oneof![0..=64_000, 0..700, Just(64_000)], 1..8),
    ) {
        let row = |(rate, item): (&i32, i32)| DropRow { item, min: 1, max: 1, rate: *rate };
        let odds = classic_odds(rates.iter().zip(1..).map(row).collect());
        let rows = as_chances(&rates).into_iter().zip(1..).map(|(chance, item)| {
            format!("{{ item = {item}, chance = '{chance}' }},")
        });
        let items = String::from_iter((1..8).map(|id| format!("{{ id = {id}, name = 'x' }},")));
        let toml = format!("item = [{items}]\ndrop_table = [{{ name = 'T', drops = [{}] }}]", String::from_iter(rows));
        let content = World::inline(&toml).unwrap().content;
        let rolled = content.drop_tables[0].candidates().roll(&content, &Default::default()).rows;
        for (row, chance) in odds {
            let now = rolled.iter().find(|it| it.row.item == row.item).unwrap().rolled;
            prop_assert!((now - chance).abs() < 2.0 / 64_000.0, "{now} for {chance}");
        }
    }
}

#[test]
fn an_undo_tells_two_shops_of_one_name_apart() {
    let first = "      { name = 'Stall', npcs = ['ann'], trades = [{ item = 'Fang', buy = 9, sell = 1 }] },\n";
    let after = SHOPS.replace(first, "");
    let disk = WorldOnDisk::new(after.replace("['Bo']", "['Bo'], min_level = 5"));
    let world = disk.edit(|draft| draft.undo(&[(NPC_FILE, Some(SHOPS), Some(&after))])).unwrap();
    let least_level = |npc| world.content.shop_of(npc).unwrap().patrons.min_level;
    assert_eq!([1, 2].map(least_level), [0, 5]);
}

#[test]
fn an_undo_follows_a_spawn_that_has_moved() {
    let wolf = |x: i32, amount: i32| format!("npc = 'Wolf'\nat = [{x}, 0]\namount = {amount}");
    let den = |wolves: &[(i32, i32)]| {
        let wolves = Vec::from_iter(wolves.iter().map(|&(x, amount)| wolf(x, amount)));
        den_with(&Vec::from_iter(wolves.iter().map(String::as_str)))
    };
    let cases: [[&[(i32, i32)]; 4]; 5] = [
        [&[(0, 1)], &[(0, 2)], &[(1, 2)], &[(1, 1)]],
        [&[(0, 1)], &[(1, 1)], &[(1, 2)], &[(0, 2)]],
        [&[(0, 1), (0, 3)], &[(0, 1), (0, 4)], &[(0, 4)], &[(0, 3)]],
        [&[(0, 1), (1, 3)], &[(0, 1)], &[(2, 1)], &[(2, 1), (1, 3)]],
        [&[(0, 1), (1, 3)], &[(0, 1)], &[(0, 2), (1, 3)], &[(0, 2), (1, 3)]],
    ];
    for [before, after, now, expected] in cases.map(|case| case.map(den)) {
        let disk = WorldOnDisk::new(now);
        disk.edit(|draft| draft.undo(&[(NPC_FILE, Some(&before), Some(&after))])).unwrap();
        assert_eq!(disk.text().trim_end(), expected.trim_end());
    }
}
