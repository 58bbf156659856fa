use std::collections::BTreeSet;

use super::settings::Settings;
use super::*;

const MAP: &str = "[[map]]\nid = 1\ngrid = '...'\n";

pub(super) fn load(files: &[(&str, &str)]) -> Result<World, WorldError> {
    World::from_memory(
        &files.iter().map(|(name, text)| (name.to_string(), text.to_string().into())).collect(),
        &[],
    )
}

#[track_caller]
pub(super) fn errors(world: Result<World, WorldError>) -> Vec<String> {
    world.unwrap_err().to_string().lines().map(String::from).collect()
}

pub(super) fn warnings(world: &World) -> Vec<String> {
    world.warnings.iter().map(ToString::to_string).collect()
}

#[test]
fn the_starter_world_is_clean_and_shows_the_rules() {
    let world = World::starter(&[]).unwrap();
    assert_eq!(warnings(&world), [""; 0]);
    let kinds = |map: i32| {
        world.content.maps[&map]
            .spawns
            .iter()
            .map(|spawn| &world.content.npcs[&spawn.npc])
            .collect::<Vec<_>>()
    };
    assert!(kinds(1).iter().all(|kind| !kind.fights()), "the town is safe");
    let spawned = BTreeSet::from_iter(world.content.spawned.keys().copied());
    let jail = world.content.town.jail.unwrap();
    assert_eq!(world.content.maps[&jail.map].warps().count(), 0, "the jail has no way out");
    assert!(spawned.len() >= 8 && spawned.iter().eq(world.content.npcs.keys()));
}

#[test]
fn an_npc_with_drops_by_name_and_by_id_loads() {
    let wolf = r#"
        item = [{ id = 1, name = "Gold" }, { id = 2, name = "Fang" }]
        [[npc]]
        id = 7
        name = "Wolf"
        type = "aggressive"
        hp = 40
        brain = "hunter"
        sight = 8
        drops = [
          { item = "Gold", amount = [5, 20], chance = "60%" },
          { item = 2, amount = [1, 2], chance = "1/40" },
        ]"#;
    let rows: Vec<_> = World::inline(wolf).unwrap().content.npcs[&7]
        .drops
        .rows()
        .map(|row| (row.item, row.min, row.max, row.rate))
        .collect();
    assert_eq!(rows, [(2, 1, 2, 1600), (1, 5, 20, 39_385)]);
}

#[test]
fn every_bad_drop_row_is_named_by_file_and_line() {
    let items =
        "item = [{ id = 1, name = 'Gold' }, { id = 2, name = 'Hat' }, { id = 3, name = 'hat' }]";
    let npcs = r#"[[npc]]
id = 1
name = "Rat"
type = "passive"
drops = [
  { item = "Gold", chanse = "5%" },
  { item = "Glod", chance = "5%" },
  { item = 9, chance = "5%" },
  { item = "Hat", chance = "5%" },
  { item = 1, amount = [5, 2], chance = "5%" },
  { item = 1, amount = 0, chance = "5%" },
  { item = 1, chance = "150%" },
  { item = 1, chance = 0.5 },
  { item = 1, rate = 64001 },
  { item = 1, rate = 5, chance = "5%" },
]
[[npc]]
id = 2
name = "Bat"
drops = [{ item = 1, chance = "60%" }, { item = 2, chance = "50%" }, { item = 3, rate = 5 }]"#;
    let chance = r#"chance must be from "0%" to "100%", written like "2.5%", "1/40" or "1 in 40""#;
    assert_eq!(
        errors(load(&[("data/items.toml", items), ("data/npcs.toml", npcs)])),
        [
            r#"6: this drop has no chance; add one such as chance = "5%""#,
            r#"6: unknown key "chanse"; did you mean "chance"?"#,
            r#"7: there is no item named "Glod"; did you mean "Gold"?"#,
            "8: there is no item 9",
            r#"9: more than one item is named "Hat"; use one of the ids 2, 3"#,
            "10: the amount's minimum 5 is above its maximum 2",
            "11: amount must be a whole number from 1 to 16194276, not 0",
            &format!(r#"12: {chance}, not "150%""#),
            &format!("13: {chance}, not 0.5"),
            "14: rate must be a whole number from 0 to 64000, not 64001",
            "15: give a drop a chance or a rate, not both",
            "20: this table mixes chance and rate; give every row the same one",
            "20: these chances add up to 110%, but a table gives at most one item; lower them to 100% in all, or move a row to extra_drops or a table of its own",
        ]
        .map(|error| format!("data/npcs.toml:{error}"))
    );
}

#[test]
fn problems_in_several_files_come_out_of_one_load() {
    let refusal = load(&[
        ("config.toml", "[server]\nprot = 1\nport = 70000\n[wrld]"),
        (
            "data/a.toml",
            "[[npc]]\nid = 1\nname = 'Rat'\ntype = 'agressive'\nlevel = 253\nbrain = 'clever'\n[[npc]]\nname = '鼠'",
        ),
        (
            "data/b.toml",
            "[[npc]]\nid = 1\nname = 'Twin'\n[item]\n[formulas]\nhp = '10 + levle'\n[rules]",
        ),
    ]);
    assert_eq!(
        errors(refusal),
        [
            r#"config.toml:2: unknown key "server.prot"; did you mean "server.port"?"#,
            "config.toml:3: port must be a whole number from 0 to 65535, not 70000",
            r#"config.toml:4: unknown key "wrld"; did you mean "world"?"#,
            r#"data/a.toml:4: unknown type "agressive"; did you mean "aggressive"?"#,
            "data/a.toml:5: level must be a whole number from 0 to 252, not 253",
            r#"data/a.toml:6: unknown brain "clever"; use one of: classic, hunter, tactical"#,
            "data/a.toml:7: this npc entry has no id",
            "data/a.toml:8: name holds '鼠', which clients cannot show; keep to Windows-1252",
            "data/b.toml:2: npc 1 is already defined at data/a.toml:2",
            "data/b.toml:4: item is a list of entries; start each with [[item]]",
            r#"data/b.toml:6: the hp formula does not compile: unknown name "levle"; did you mean "level"?"#,
            "data/b.toml:7: [rules] belongs in config.toml, outside the data folder",
        ]
    );
}

#[test]
fn a_syntax_error_does_not_bury_itself_under_missing_names() {
    let npcs = "npc = [{ id = 1, name = 'Rat', drops = [{ item = 'Gold', rate = 1 }] }]";
    let errors = errors(load(&[
        ("data/items.toml", "[[item]]\nid = 1\nname = \"Gold\n"),
        ("data/npcs.toml", npcs),
    ]));
    assert!(
        matches!(&errors[..], [only] if only.starts_with("data/items.toml:3: not valid TOML")),
        "{errors:?}"
    );
}

#[test]
fn text_loads_as_editors_save_it() {
    let text = "[[item]]\nid = 1\nname = 'Café'\n";
    let utf16 =
        [0xFF, 0xFE].into_iter().chain(text.encode_utf16().flat_map(u16::to_le_bytes)).collect();
    let forms = [
        format!("\u{feff}{text}").into(),
        text.replace('\n', "\r\n").into(),
        text.replace('\n', "\r").into(),
        text.replace('é', "e\u{301}").into(),
        crate::protocol::text::to_bytes(text),
        utf16,
    ];
    for bytes in forms {
        let world =
            World::from_memory(&Files::from([("data/Items.TOML".into(), bytes.into())]), &[])
                .unwrap();
        assert_eq!(world.content.items[&1].name, "Café");
    }
}

#[test]
fn drops_and_speech_follow_the_stated_id_and_gaps_are_blank_records() {
    let npc = |id| {
        format!(
            "[[npc]]\nid = {id}\nname = 'N{id}'\ntalk = ['I am {id}']\ndrops = [{{ item = 1, rate = {id} }}]\n"
        )
    };
    let world = World::inline(&format!(
        "item = [{{ id = 1, name = 'Gold' }}]\n{}",
        [1, 10, 2].map(npc).concat()
    ))
    .unwrap();
    for id in [1, 2, 10] {
        let kind = &world.content.npcs[&id];
        assert_eq!(
            (&kind.first_phase.talk[0], kind.drops.rows().next().unwrap().rate),
            (&format!("I am {id}"), id)
        );
    }
    let enf: eolib::protocol::r#pub::Enf = pubs::tests::parse(&world.content.pubs[1].parts[0]);
    let names: Vec<&str> = enf.npcs.iter().map(|npc| &*npc.name).collect();
    assert_eq!(
        (names, enf.total_npcs_count),
        (vec!["N1", "N2", "", "", "", "", "", "", "", "N10", "eof"], 11)
    );
}

#[test]
fn a_newer_format_is_refused() {
    assert_eq!(
        errors(World::inline("format = 2")),
        [
            "inline world:1: this world is in format 2, and this release reads up to 1; upgrade tilekeep"
        ]
    );
}

#[test]
fn a_start_point_must_be_a_tile_to_stand_on() {
    for (start, fault) in [
        ("2, 0, 0", "there is no such map"),
        ("1, 3, 0", "that map is 3 by 1 tiles"),
        ("1, 0, 0", "nobody can stand on that tile"),
    ] {
        let error = errors(World::inline(&format!(
            "world.start = [{start}]\n[[map]]\nid = 1\ngrid = '#..'"
        )))
        .remove(0);
        assert!(
            error.starts_with("inline world:1: world.start is map") && error.ends_with(fault),
            "{error}"
        );
    }
    assert_eq!(World::inline(MAP).unwrap().content.start.to_string(), "map 1 at (1, 0)");
}

#[test]
fn a_set_value_is_toml_or_else_a_string() {
    let world = World::starter(&[
        "server.host=0.0.0.0",
        "server.port = 9",
        "world.start=[2, 1, 9]",
        "database.url=sqlite://a=b.db",
        "rules.respawn_hp=25%",
    ])
    .unwrap();
    let Settings { host, port, database, rules, .. } = &*world.settings;
    assert_eq!(
        (&**host, *port, &*database.to_string(), rules.respawn_hp_share, world.content.start.map),
        ("0.0.0.0", 9, "a=b.db", 0.25, 2)
    );
    assert_eq!(
        errors(World::starter(&[
            "server.port=high",
            "port",
            "database.url=mysql://ann:secret@host/db"
        ])),
        [
            "--set database.url: database.url must be sqlite://PATH, with no options after the path, or postgres://USER:PASSWORD@HOST/NAME",
            "--set port: write it as KEY=VALUE",
            r#"--set server.port: server.port must be a whole number from 0 to 65535, not "high""#,
        ]
    );
}

#[test]
fn a_bad_token_is_named_but_never_echoed() {
    assert_eq!(
        errors(World::starter(&["admin.token=my secret", "admin.prot=1"])),
        [
            r#"--set admin.prot: unknown key "admin.prot"; did you mean "admin.port"?"#,
            "--set admin.token: admin.token must be 1 to 256 ASCII characters, with no spaces"
        ]
    );
    let digits = World::starter(&["admin.token=12345678"]).unwrap();
    assert_eq!(digits.settings.admin.token.as_deref(), Some("12345678"));
}

#[test]
fn recordings_cannot_go_inside_the_data_folder() {
    let error = errors(World::starter(&["replay.dir=data/recordings"])).remove(0);
    assert!(error.starts_with("--set replay.dir: replay.dir is inside the data folder"), "{error}");
}

#[test]
fn a_files_text_cannot_break_a_line_of_output() {
    assert_eq!(errors(World::inline("\"a\\u001b\\nb\" = 1")).len(), 1);
    let problem =
        report::Problem { place: report::Place::file("a\nb"), message: "\u{1b}[2J".into() };
    assert_eq!(problem.to_string(), "a\\nb: \\u{1b}[2J");
}

#[test]
fn a_key_under_the_wrong_section_is_sent_to_the_right_one() {
    assert_eq!(
        errors(World::inline("[rules]\nseed = 3")),
        [r#"inline world:2: unknown key "rules.seed"; did you mean "world.seed"?"#]
    );
}

#[test]
fn a_pasted_space_or_quote_is_named() {
    assert!(
        errors(World::inline("format\u{a0}= 1"))[0]
            .ends_with(r"the line holds '\u{a0}', where TOML needs a plain space or quote")
    );
}
