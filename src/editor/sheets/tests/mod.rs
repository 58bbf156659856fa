mod rolls_and_terms;

use proptest::prelude::*;

use super::*;
use crate::content::files::decode_text;
use crate::editor::changes;
use crate::editor::tests::{NPCS, WorldOnDisk};
use crate::testing::kit::seeded;

/// Returns the changes that some sheets make, or else the errors.
fn import(disk: &WorldOnDisk, sheets: &[&[u8]]) -> Result<Vec<String>, Vec<String>> {
    import_with(disk, sheets, Missing::Keep)
}

fn import_with(
    disk: &WorldOnDisk,
    sheets: &[&[u8]],
    missing: Missing,
) -> Result<Vec<String>, Vec<String>> {
    let world = disk.world();
    let files = Vec::from_iter(sheets.iter().map(|bytes| ("x.csv".into(), bytes.to_vec().into())));
    let import = Import::read(&world, &files, missing)
        .map_err(|report| Vec::from_iter(report.errors.iter().map(ToString::to_string)))?;
    match import.draft(&world).unwrap().save() {
        Ok((new, _)) => Ok(changes(&world, &new)),
        Err(Refusal::Broken(all)) => {
            Err(all.iter().filter(|it| it.is_error).map(|it| import.trace(it)).collect())
        }
        Err(other) => panic!("{other:?}"),
    }
}

fn tried(sheet: impl AsRef<[u8]>) -> Result<Vec<String>, Vec<String>> {
    import(&WorldOnDisk::new(NPCS), &[sheet.as_ref()])
}

#[test]
fn an_export_imports_again_as_no_change_in_either_dialect() {
    let disk = WorldOnDisk::new(NPCS);
    for semicolons in [false, true] {
        let sheets = export(&disk.world(), semicolons).unwrap();
        assert_eq!(import(&disk, &[&sheets["npcs.csv"], &sheets["drops.csv"]]), Ok(vec![]));
        let row = "7,Wolf,,2,Fang,1,2,2.5,,main,,,,,,,,2.5\n";
        let row = &if semicolons { row.replace(',', ";").replace('.', ",") } else { row.into() };
        assert!(decode_text(&sheets["drops.csv"]).contains(row));
    }
    assert_eq!(disk.text(), NPCS);
}

#[test]
fn npcs_are_read_alike_however_a_spreadsheet_saved_them() {
    let expected = [
        "Loupé (NPC 7): boss unset -> true",
        "Loupé (NPC 7): hp 40 -> 1200",
        "Loupé (NPC 7): name \"Wolf\" -> \"Loupé\"",
        "Loupé (NPC 7): talk_chance unset -> \"2.5%\"",
    ];
    let clean = "id,name,type,hp,boss,talk_chance_percent\n7,Loupé,aggressive,1200,yes,2.5\n";
    let sheets: [Vec<u8>; 9] = [
        clean.into(),
        format!("\u{feff}{}", clean.replace('\n', "\r\n")).into(),
        encoding_rs::WINDOWS_1252.encode(clean).0.into(),
        format!("\u{feff}{}", clean.replace(',', "\t")).encode_utf16().flat_map(u16::to_le_bytes).collect(),
        "sep=;\nid;name;type;hp;boss;talk_chance_percent\n7;Loupé;aggressive;1\u{a0}200;TRUE;2,5".into(),
        format!("Our NPCs, by id,,\n\n,,,\n{clean},,,\n\n").into(),
        "ID, Name ,TYPE,Hp,Boss,Talk chance (%),Notes\n7.0, \"Loupé\" ,AGGRESSIVE,\"1,200\",Y,2.50%,mine,,".into(),
        "talkChance,boss,hp,name,id\r1/40,1,1200.00,Loupé,7\r".into(),
        format!("{clean}{}", clean.lines().next().unwrap()).into(),
    ];
    for sheet in sheets {
        assert_eq!(tried(&sheet).unwrap(), expected, "{}", decode_text(&sheet));
    }
}

const DROPS: &str = "npc_id,npc,table,item_id,item,min,max,chance_percent,rate\n";

#[test]
fn on_request_a_table_of_drops_is_replaced_by_its_rows_and_keeps_their_spelling() {
    let disk = WorldOnDisk::new(NPCS);
    let rows = "7,,,,fang,1,3,2.5,\n,wolf,,3,Hat,,,10,\n7,Wolf,,4,,2,2,1e-1,\n,,spoils,,,,,,";
    assert_eq!(
        import_with(&disk, &[format!("{DROPS}{rows}").as_bytes()], Missing::Delete).unwrap(),
        [
            "Wolf (NPC 7): drops 1-2 Fang at 1/40 -> 1-3 Fang at 1/40",
            "Wolf (NPC 7): drops + 2 item 4 at 0.1%",
            "Wolf (NPC 7): drops - 5-20 Gold at 60%",
            "drop table \"Spoils\": drops - Gold at rate 64",
        ]
    );
    assert!(disk.text().contains(
        "chance = \"1/40\" }, # Keep it rare.\n    { item = 3, chance = \"10%\" }, # Hat\n"
    ));
}

#[test]
fn a_filtered_sheet_changes_its_own_rows_and_keeps_every_other() {
    let disk = WorldOnDisk::new(NPCS);
    let sheet = format!("{DROPS}7,Wolf,,1,Gold,5,20,55,\n,,Spoils,,,,,,");
    let read = Import::read(&disk.world(), &[("x".into(), sheet.clone().into())], Missing::Keep);
    let spoils = Key::DropTable("Spoils".into());
    let drops = vec![(Key::Npc(7), 2), (Key::Npc(7), 3), (spoils, 1)];
    assert_eq!(read.unwrap().kept, Kept { drops, ..Kept::default() });
    import(&disk, &[sheet.as_bytes(), b"id,hp\n8,91"]).unwrap();
    let expected = NPCS.replace("\"60%\" }", "\"55%\" },").replace("hp = 90", "hp = 91");
    assert_eq!(disk.text(), expected);
}

#[test]
fn chances_that_pass_the_whole_only_with_kept_drops_say_so() {
    let errors = tried(format!("{DROPS}7,,,4,,,,60,")).unwrap_err();
    assert!(errors[0].starts_with("x.csv:2: these chances add up to 132.5%"), "{errors:?}");
    assert!(errors[0].ends_with("kept without --delete-missing)"), "{errors:?}");
}

#[test]
fn a_column_of_drops_that_is_left_out_is_left_alone() {
    for (sheet, change) in [
        (
            "npc,item,chance\nWolf,Gold,5%",
            "Wolf (NPC 7): drops 5-20 Gold at 60% -> 5-20 Gold at 5%",
        ),
        (
            "npc,item,min,max\nWolf,Fang,3,3",
            "Wolf (NPC 7): drops 1-2 Fang at 1/40 -> 3 Fang at 1/40",
        ),
        ("npc,item,chance\nLich,Gold,5%", "Lich (NPC 8): drops + Gold at 5%"),
        (
            "table,item,min,max,chance\nSpoils,Gold,2,2,",
            "drop table \"Spoils\": drops Gold at rate 64 -> 2 Gold at rate 64",
        ),
    ] {
        assert_eq!(tried(sheet).unwrap(), [change]);
    }
}

#[test]
fn a_row_of_an_item_that_is_listed_twice_changes_its_own_drop_or_is_refused() {
    const RAT: &str = "npc = [{ id = 1, name = 'Rat', drops = [
        { item = 1, amount = 5, rate = 10 }, { item = 2, rate = 10 }, { item = 1, amount = 90, rate = 20 }] }]";
    let after = |sheet: &str, missing| {
        let disk = WorldOnDisk::new(RAT);
        import_with(&disk, &[sheet.as_bytes()], missing)?;
        let world = disk.world();
        let rows = Roll::Main.rows(editor::entry(&world, &Key::Npc(1)).unwrap()).iter();
        Ok(Vec::from_iter(
            rows.map(|row| ["amount", "rate"].map(|key| row[key].as_i64().unwrap_or(1))),
        ))
    };
    let gold = |rows: &[[i64; 2]]| {
        let rows = rows.iter().map(|[amount, rate]| format!("1,,,1,,{amount},{amount},,{rate}\n"));
        format!("{DROPS}{}", String::from_iter(rows))
    };
    for (sheet, expected) in [
        (gold(&[[90, 20]]), [[5, 10], [1, 10], [90, 20]]),
        (gold(&[[90, 7]]), [[5, 10], [1, 10], [90, 7]]),
        (gold(&[[80, 20]]), [[5, 10], [1, 10], [80, 20]]),
        (gold(&[[90, 8], [5, 7]]), [[5, 7], [1, 10], [90, 8]]),
        (gold(&[[80, 8], [5, 10]]), [[5, 10], [1, 10], [80, 8]]),
        ("npc,item,rate\nRat,Gold,20".into(), [[5, 10], [1, 10], [90, 20]]),
    ] {
        assert_eq!(after(&sheet, Missing::Keep), Ok(expected.into()), "{sheet}");
    }
    let third = gold(&[[3, 3], [90, 20], [5, 10]]);
    assert_eq!(after(&third, Missing::Keep), Ok(vec![[5, 10], [1, 10], [90, 20], [3, 3]]));
    assert_eq!(after(&gold(&[[90, 7]]), Missing::Delete), Ok(vec![[90, 7]]));
    for (sheet, missing) in [
        (gold(&[[7, 7]]), Missing::Keep),
        (gold(&[[90, 10]]), Missing::Keep),
        ("npc,item,rate\nRat,Gold,7\nRat,Gold,10".into(), Missing::Keep),
        ("npc,item\nRat,Gold".into(), Missing::Delete),
    ] {
        let errors: Vec<String> = after(&sheet, missing).unwrap_err();
        assert!(errors[0].starts_with("x.csv:2: this item is in more than one row"), "{errors:?}");
    }
}

#[test]
fn a_no_break_space_in_a_name_and_a_column_of_remarks_change_nothing() {
    let disk = WorldOnDisk::new(NPCS.replace("Wolf", "Grey Wolf"));
    let npcs = "id,name,Remarks\n7,Grey\u{a0}Wolf,Mine";
    let drops = "npc_id,npc,item,Comments\n7,Grey\u{a0}Wolf,Gold,Mine\n,Grey\u{a0}Wolf,Fang,";
    assert_eq!(import(&disk, &[npcs.as_bytes(), drops.as_bytes()]), Ok(vec![]));
}

#[test]
fn sorting_a_sheet_does_not_change_which_of_two_equal_rates_is_rolled_first() {
    let rat = "npc = [{ id = 1, name = 'Rat', drops = [{ item = 1, rate = 32000 }, { item = 2, rate = 32000 }] }]";
    let disk = WorldOnDisk::new(rat);
    import(&disk, &[format!("{DROPS}1,,,2,,2,2,,32000\n1,,,1,,1,1,,32000").as_bytes()]).unwrap();
    let rolled =
        Vec::from_iter(disk.world().content.npcs[&1].drops.rows().map(|row| (row.item, row.max)));
    assert_eq!(rolled, [(1, 1), (2, 2)]);
}

#[test]
fn a_new_npc_comes_with_its_drops_and_a_table_with_no_rows_is_left_alone() {
    let disk = WorldOnDisk::new(NPCS);
    let (npcs, drops) = (
        "id,name,type,hp,level,talk\n9,Bat,passive,3,0,\"Eek\nEek!\"",
        format!("{DROPS},Bat,,1,,,,5,"),
    );
    assert_eq!(
        import(&disk, &[drops.as_bytes(), npcs.as_bytes()]).unwrap()[..3],
        ["Bat (NPC 9) is new", "Bat (NPC 9): drops + Gold at 5%", "Bat (NPC 9): hp unset -> 3"]
    );
    let written = "\n[[npc]]\nid = 9\nname = \"Bat\"\ntype = \"passive\"\nhp = 3\ndrops = [\n  { item = \"Gold\", chance = \"5%\" },\n]\ntalk = [\n  \"Eek\",\n  \"Eek!\",\n]\n";
    assert_eq!(disk.text().replace(written, ""), NPCS);
    let read = Import::read(&disk.world(), &[("x".into(), drops.into())], Missing::Keep).unwrap();
    assert_eq!(read.kept.tables, [Key::Npc(7), Key::DropTable("Spoils".into())]);
}

#[test]
fn what_cannot_be_read_for_certain_is_refused_with_its_line_and_cause() {
    let drops = |rows: &str| format!("{DROPS}7,,,1,,,,5,\n\n{rows}");
    for (sheet, expected) in [
        (String::new(), ": is empty"),
        ("PK\u{3}\u{4}...".into(), ": is a workbook"),
        ("7,Wolf,40".into(), ": has no header row"),
        ("id,hpp\n7,1".into(), r#":1: unknown column "hpp"; did you mean "hp"?"#),
        ("id,hp,HP\n7,1,2".into(), ":1: there are two columns"),
        ("id,hp\n7,1\n7,2".into(), ":3: NPC 7 is already at x.csv:2"),
        ("id,hp\nTotal,3".into(), ":2: id must be a whole number"),
        ("id,hp\n77,1".into(), ":2: there is no NPC 77; to add it"),
        ("id,talk\n7,#NAME?".into(), ":2: talk is \"#NAME?\", the spreadsheet's own error"),
        (
            "id,talk,hp\n7,\"a\nb\",1\n8,,x".into(),
            ":4: hp must be a whole number, not \"x\" (row 3 in a spreadsheet)",
        ),
        ("id,hp\n7,".into(), ":2: hp is empty"),
        ("id,hp\n7,1.5".into(), ":2: hp must be a whole number"),
        ("id;hp\n7;1.200".into(), ":2: hp is \"1.200\", which may be thousands or a decimal"),
        ("id,hp\n7,1,200".into(), ":2: \"200\" is in column 3, which has no heading"),
        ("id,level\n8,1\n7,253".into(), ":3: level must be a whole number from 0 to 252"),
        ("id,type\n7,agressive".into(), r#":2: unknown type "agressive"; did you mean"#),
        ("id,talk\n7,\"Grr\n8,Boo".into(), ":2: a quote in this row is never closed"),
        ("id,talk_chance\n7,0.5".into(), ":2: talk_chance is \"0.5\", which may be a share"),
        ("npc,item,min,chance\nWolf,Gold,1,5%".into(), ":1: drops need a column max"),
        (drops("7,,,2,Gold,,,5,"), ":4: item_id 2 is not named \"Gold\""),
        (drops("7,,,,Hat,,,5,"), ":4: more than one item is named \"Hat\""),
        (drops(",,,2,,,,5,"), ":4: each row needs either an NPC or a table"),
        (drops("7,,,2,,,,02-May,"), ":4: chance_percent must be a percentage"),
        (drops("7,,,2,,,,02/05,"), ":4: chance_percent must be a percentage"),
        (drops("7,,,2,,,,2,5"), ":4: give a drop either"),
        (drops("7,,,2,,,,,"), ":4: give a drop either"),
        ("npc,item,rate\nLich,Gold,".into(), ":2: give a drop either"),
        ("npc,item,chance\nWolf,Gold,".into(), ":2: give a drop either"),
        ("npc,item\nLich,Gold".into(), ":2: give a drop either"),
        (drops("7,,,2,,3,,5,"), ":4: give both min and max"),
        (drops("7,,,2,,3,2,5,"), ":4: the amount's minimum 3 is above its maximum 2"),
        (drops("7,,,2,,,,96,"), ":4: these chances add up to 111%"),
    ] {
        let errors = tried(&sheet).unwrap_err();
        assert!(
            matches!(&errors[..], [one] if one.starts_with(&format!("x.csv{expected}"))),
            "{sheet}: {errors:?}"
        );
    }
}

proptest! {
    #![proptest_config(seeded())]

    #[test]
    fn any_rows_and_columns_of_an_export_in_any_order_change_nothing(
        drops in prop::collection::vec((1..=2, 1..=2, 1..=2), 1..6),
        shown in prop::sample::subsequence(vec![0, 1, 2, 3, 4], 0..=5).prop_shuffle(),
        hidden in prop::sample::subsequence(vec![&[1][..], &[2], &[3], &[5, 6], &[7], &[8]], 0..=6),
    ) {
        let rows = drops.iter().map(|(item, amount, rate)| format!("{{ item = {item}, amount = {amount}, rate = {rate} }},"));
        let text = format!("npc = [{{ id = 1, name = 'Rat', drops = [{}] }}]", String::from_iter(rows));
        let (disk, hidden) = (WorldOnDisk::new(&text), hidden.concat());
        let whole = decode_text(&export(&disk.world(), false).unwrap()["drops.csv"]);
        let lines = Vec::from_iter(whole.lines());
        let lines = [&lines[0]].into_iter().chain(shown.iter().filter_map(|row| lines.get(row + 1)));
        let sheet = String::from_iter(lines.map(|line| {
            let cells = line.split(',').enumerate().filter(|(column, _)| !hidden.contains(column));
            Vec::from_iter(cells.map(|(_, cell)| cell)).join(",") + "\n"
        }));
        prop_assert_eq!(import(&disk, &[sheet.as_bytes()]), Ok(vec![]), "{}", sheet);
        prop_assert_eq!(disk.text(), text);
    }

    #[test]
    fn no_exported_cell_is_a_formula_at_any_separator_and_the_text_comes_back(name in "[-=+@'\",; a]{0,7}[ab]") {
        let text = format!("npc = [{{ id = 7, name = {0}, talk = ['x', {0}] }}]", Value::from(name.trim()));
        let source = WorldOnDisk::new(text).world();
        let sheet = &export(&source, false).unwrap()["npcs.csv"];
        for piece in decode_text(sheet).split([',', ';', '\n']) {
            prop_assert!(!piece.trim_start_matches(['"', ' ']).starts_with(['=', '+', '-', '@']), "{}", piece);
        }
        let target = WorldOnDisk::new("npc = [{ id = 7, name = 'other' }]");
        import(&target, &[sheet]).unwrap();
        let fields = |world: &World| editor::entry(world, &Key::Npc(7)).unwrap().fields.clone();
        prop_assert_eq!(fields(&target.world()), fields(&source));
    }
}
