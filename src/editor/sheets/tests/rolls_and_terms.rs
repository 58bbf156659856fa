use super::*;

const BOSS: &str = r#"class = [{ id = 1, name = "Peasant" }, { id = 2, name = "Mage" }]
event = [{ name = "Feast", from = 2001-12-24T18:00:00Z, until = 2001-12-27T06:00:00Z }]

[[npc]]
id = 1
name = "Boss"
type = "passive"
hp = 1
drops = [
  { item = "Gold", amount = 5, rate = 32000 },
  { item = "Fang", rate = 16000, class = ["peasant", 2] }, # Anybody.
  { item = "Fang", rate = 16000, min_level = 5, max_level = 9 }, # The young.
  { item = 3, rate = 6400 },
]
extra_drops = [
  { item = "Gold", amount = 90, chance = "100%", event = "feast" },
  { item = 4, chance = "1 in 2", sure_by = 2 },
]
"#;

const EXPORTED: &str = "\
npc_id,npc,table,item_id,item,min,max,chance_percent,rate,roll,sure_by,quest,quest_state,min_level,max_level,class,event,true_percent_read_only
1,Boss,,1,Gold,5,5,,32000,main,,,,,,,,33.75
1,Boss,,2,Fang,1,1,,16000,main,,,,,,\"peasant, 2\",,22.5
1,Boss,,2,Fang,1,1,,16000,main,,,,5,9,,,16.875
1,Boss,,3,Hat,1,1,,6400,main,,,,,,,,10
1,Boss,,1,Gold,90,90,100,,extra,,,,,,,feast,100
1,Boss,,4,Hat,1,1,50,,extra,2,,,,,,,66.667
";

/// Checks that a sheet changes just these parts of the boss's file.
#[track_caller]
fn assert_changes(sheet: &str, missing: Missing, replacements: &[(&str, &str)]) {
    let disk = WorldOnDisk::new(BOSS);
    import_with(&disk, &[sheet.as_bytes()], missing).unwrap();
    let expected = replacements.iter().fold(BOSS.to_owned(), |text, (old, new)| {
        assert_eq!(text.matches(old).count(), 1, "{old}");
        text.replace(old, new)
    });
    assert_eq!(disk.text(), expected, "{sheet}");
}

#[test]
fn an_export_has_each_rows_roll_terms_and_true_chance_and_imports_as_no_change() {
    let sheets = export(&WorldOnDisk::new(BOSS).world(), false).unwrap();
    assert_eq!(decode_text(&sheets["drops.csv"]), EXPORTED);
    for missing in [Missing::Keep, Missing::Delete] {
        assert_changes(EXPORTED, missing, &[]);
        assert_changes(&EXPORTED.replace(",33.75\n", ",about half\n"), missing, &[]);
        assert_changes(&EXPORTED.replace("peasant, 2", "PEASANT;2.0"), missing, &[]);
        assert_changes(&EXPORTED.replace("extra", "").replace("main", ""), missing, &[]);
    }
}

#[test]
fn a_cell_changes_its_own_key_of_its_own_row() {
    for (cells, keys) in [
        (("16000,main,,,,5", "8000,main,,,,5"), ("16000, min", "8000, min")),
        ((",5,9,", ",6,,"), ("min_level = 5, max_level = 9", "min_level = 6")),
        (("peasant, 2", "Mage"), (r#"["peasant", 2]"#, r#""Mage""#)),
        (
            ("50,,extra,2", "1 IN 40,,EXTRA,30"),
            (r#""1 in 2", sure_by = 2"#, r#""2.5%", sure_by = 30"#),
        ),
        (("6400,main,,,,,,,", "6400,main,,,,,,,Feast"), ("6400 }", r#"6400, event = "Feast" }"#)),
    ] {
        assert_changes(&EXPORTED.replace(cells.0, cells.1), Missing::Keep, &[keys]);
    }
}

#[test]
fn a_quest_is_given_by_its_id_or_its_name_and_its_states_as_a_list() {
    let script =
        r#"Main { questname "Hunt" version 1 } State Begin { desc "a" } State Slay { desc "b" }"#;
    let disk = WorldOnDisk::new(format!("{NPCS}[[quest]]\nid = 4\nscript = '{script}'"));
    let sheet = "npc,item,chance,roll,quest,quest_state
        Lich,Fang,5%,extra,4,\"Begin, Slay\"\nLich,Gold,5%,main,Hunt,Slay";
    assert_eq!(
        import(&disk, &[sheet.as_bytes()]).unwrap(),
        [
            "Lich (NPC 8): drops + Gold at 5% (quest Hunt, in state Slay)",
            "Lich (NPC 8): extra_drops + Fang at 5% (quest 4, in state Begin or Slay)",
        ]
    );
    assert_eq!(import(&disk, &[&export(&disk.world(), true).unwrap()["drops.csv"]]), Ok(vec![]));
}

#[test]
fn a_row_moves_to_another_roll_when_its_cell_says_so() {
    let row = "  { item = 3, rate = 6400 },\n";
    let moved = [(row, ""), ("sure_by = 2 },\n", &format!("sure_by = 2 }},\n{row}"))];
    assert_changes(&EXPORTED.replace("6400,main", "6400,extra"), Missing::Delete, &moved);
}

#[test]
fn a_sheet_without_columns_for_rolls_and_terms_neither_changes_nor_deletes_them() {
    let sheet = format!("{DROPS}1,Boss,,1,Gold,6,6,,32000\n");
    let changed = [("amount = 5", "amount = 6"), ("  { item = 3, rate = 6400 },\n", "")];
    assert_changes(&sheet, Missing::Delete, &changed);
    let world = WorldOnDisk::new(BOSS).world();
    let read = Import::read(&world, &[("x".into(), sheet.into())], Missing::Delete).unwrap();
    assert_eq!(read.kept.unshown_drops, [2, 2, 1, 4].map(|item| (Key::Npc(1), item)));

    // This drop was in the main roll when the sheet was made.
    assert_changes(&format!("{DROPS}1,Boss,,4,Hat,1,1,50,"), Missing::Keep, &[]);
    let sheet = "npc,item,chance,roll\nBoss,Gold,50%,extra";
    assert_changes(sheet, Missing::Keep, &[("100%", "50%")]);
}

#[test]
fn a_sheet_from_before_an_item_had_a_second_row_with_conditions_changes_the_first() {
    let rat = "npc = [{ id = 1, name = 'Rat', drops = [{ item = 1, rate = 9, min_level = 5 }, { item = 1, rate = 8 }] }]";
    let sheet = format!("{DROPS}1,,,1,,1,1,,7");
    assert_eq!(
        import_with(&WorldOnDisk::new(rat), &[sheet.as_bytes()], Missing::Delete).unwrap(),
        ["Rat (NPC 1): drops item 1 at rate 8 -> item 1 at rate 7"]
    );
}

#[test]
fn a_mistake_or_a_row_that_could_mean_another_roll_or_condition_is_refused_at_its_line() {
    let with = |old, new| EXPORTED.replace(old, new);
    for (sheet, expected) in [
        (with("6400,main", "6400,bonus"), ":5: roll must be main or extra"),
        (with("extra,2", "extra,two"), ":7: sure_by must be a whole number, not"),
        (with("extra,2", "extra,1"), ":7: sure_by must be a whole number from 2"),
        (with("feast", "Fest"), ":6: there is no event named \"Fest\""),
        (with(",5,9,", ",9,5,"), ":4: min_level 9 is above max_level 5"),
        (with("50,,extra", "25,,"), ":7: this item is among the NPC's extra_drops"),
        (format!("{DROPS}1,,,1,,90,90,100,"), ":2: this item is among the NPC's extra_drops"),
        (format!("{DROPS}1,,,2,,1,1,,99"), ":2: this item is in more than one row"),
        ("npc,item,min_level\nBoss,,5".into(), ":2: this row names no item"),
    ] {
        let errors = import(&WorldOnDisk::new(BOSS), &[sheet.as_bytes()]).unwrap_err();
        assert!(errors[0].starts_with(&format!("x.csv{expected}")), "{sheet}: {errors:?}");
    }
    let errors = tried("table,item,rate,roll\nSpoils,Fang,5,extra").unwrap_err();
    assert!(errors[0].starts_with("x.csv:2: a shared table is one roll"), "{errors:?}");
}

proptest! {
    #![proptest_config(seeded())]

    #[test]
    fn any_rows_of_an_export_in_any_order_without_any_columns_of_terms_change_nothing(
        rows in prop::sample::subsequence(vec![1, 2, 3, 4, 5, 6], 0..=6).prop_shuffle(),
        hidden in prop::sample::subsequence(Vec::from_iter(10..18), 0..=8),
    ) {
        let whole = EXPORTED.replace("\"peasant, 2\"", "peasant;2");
        let lines = Vec::from_iter(whole.lines());
        let sheet = String::from_iter([0].iter().chain(&rows).map(|row| {
            let cells = lines[*row].split(',').enumerate().filter(|(at, _)| !hidden.contains(at));
            Vec::from_iter(cells.map(|(_, cell)| cell)).join(",") + "\n"
        }));
        assert_changes(&sheet, if rows.len() == 6 { Missing::Delete } else { Missing::Keep }, &[]);
    }
}
