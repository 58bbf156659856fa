//! What an import prints, and what it leaves in its report.

use std::fs;

use crate::common::{Host, text};

const IMPORT: [&str; 4] = ["import", "old", "--into", "new"];
const REPORT: &str = "new/import-report.txt";

/// Makes a host whose folder `old` has the starter world's pubs and maps in `data`, and `files`.
fn old_server(files: &[(impl AsRef<str>, &str)]) -> Host {
    let host = Host::new();
    host.ok(&["export", "--to", "old/data"]);
    for (name, text) in files {
        let path = host.path("old").join(name.as_ref());
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, text).unwrap();
    }
    host
}

#[track_caller]
fn assert_says(text: &str, phrases: &[&str]) {
    for phrase in phrases {
        assert!(text.contains(phrase), "no {phrase:?} in:\n{text}");
    }
}

#[test]
fn the_summary_names_what_was_lost_and_ends_with_what_to_do() {
    let settings = "Port = 9000\nPetSpeed = 3\nDBType = mysql\nDBHost = 127.0.0.1\n\
                    DBPass = hunter2\nPasswordSalt = hunter2\nForkToken = hunter2";
    let host = old_server(&[
        ("config.ini", settings),
        ("data/pets.ini", "1 = 2"),
        ("data/arenas.ini", "# It has no rows, so nothing is lost."),
        ("data/quests/00007.eqf", "main { questname \"Q\" } state Begin { action Fly(); }"),
    ]);
    let summary = host.ok(&[&IMPORT[..], &["--no-players"]].concat());
    assert_says(
        &summary,
        &[
            "Imported into new:\n  7 maps, 56 NPCs",
            "\n  2 settings: ForkToken, PetSpeed\n",
            "\n  1 file: data/pets.ini\n",
            "\n  1 quest, switched off: 7\n",
            "It listens on port 9000 of 127.0.0.1",
            "set server.host to \"0.0.0.0\"",
        ],
    );
    let last = Vec::from_iter(summary.lines().rev().take(2));
    assert!(last[1].starts_with("The players were NOT") && last[0].starts_with("To bring them"));

    let report = host.read(REPORT);
    assert_says(&report, &["config.ini:2: PetSpeed is not carried", "pets.ini: not imported"]);
    assert_says(&report, &["00007.eqf:1: quest 7 is disabled", "  items (25), from data", last[0]]);
    assert!(!(summary + &report).contains("hunter2"));
}

#[test]
fn a_source_with_hundreds_of_faults_fits_a_screen_and_the_report_and_json_have_them_all() {
    let keys = String::from_iter((0..300).map(|n| format!("ForkKey{n} = 1\nno equals sign\n")));
    let mut files = vec![("config.ini".to_owned(), &*keys)];
    for n in 100..200 {
        files.push((format!("data/extra{n}/table.ini"), ""));
        files.push((format!("data/quests/00{n}.eqf"), "main {} state Begin { action Fly(); }"));
        files.push((format!("data/maps/00{n}.emf"), "EMF"));
    }
    let host = old_server(&files);
    let output = host.run(&IMPORT);
    let shown = text(&output.stdout) + &text(&output.stderr);
    let rows: usize = shown.lines().map(|line| line.len().div_ceil(100).max(1)).sum();
    assert!(rows <= 38 && output.status.code() == Some(1), "{shown}");
    assert_says(
        &shown,
        &["300 settings: ForkKey0,", "100 quests, switched off: 100,", "(100 errors)"],
    );

    let report = host.read(REPORT);
    fs::remove_dir_all(host.path("new")).unwrap();
    let json = host.run(&[&IMPORT[..], &["--json"]].concat()).stdout;
    let json: serde_json::Value = serde_json::from_slice(&json).unwrap();
    for (key, start, least) in [("warnings", "warning: ", 800), ("errors", "error: ", 100)] {
        let count = report.lines().filter(|line| line.starts_with(start)).count();
        assert!(count >= least && count == json[key].as_array().unwrap().len(), "{key}: {count}");
    }
    assert_eq!(host.read(REPORT), report);
}

#[test]
fn each_unread_data_file_is_named_in_any_layout_and_no_part_of_the_program_is() {
    let data =
        ["data/pub/backup/deep/DAT001.EIF", "data/pub/pets.bin", "data/x/boss.lua", "all.sql"];
    let program = "src/a.ini main.cpp eoserv eoserv.exe error.log README.txt install.sql \
                   upgrade/1.sql data/pub/editor.exe CMakeFiles/flags.txt";
    let names = data.into_iter().chain(program.split(' '));
    let host = old_server(&Vec::from_iter(names.map(|name| (name, "x"))));
    fs::rename(host.path("old/data/pub/dtn001.enf"), host.path("old/data/pub/DTN001.ENF")).unwrap();
    for (source, count) in [("old", 4), ("old/data", 3), ("old/data/pub", 2)] {
        let report = host.json(&["import", source, "--into", &format!("new{count}")]);
        let warnings = report["warnings"].as_array().unwrap().iter();
        let unread = warnings.filter_map(|it| it.as_str()?.strip_suffix(": not imported"));
        let mut unread = Vec::from_iter(unread.map(|path| path.replace('\\', "/")));
        let mut expected = Vec::from_iter(data[..count].iter().map(|name| format!("old/{name}")));
        unread.sort();
        expected.sort();
        assert_eq!(unread, expected);
    }
}
