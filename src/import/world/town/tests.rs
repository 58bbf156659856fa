use eolib::protocol::r#pub::server::InnFile;
use serde_json::json;

use crate::World;
use crate::content::Spot;
use crate::content::commands::Command;
use crate::content::pubs::tests::parse;
use crate::content::town::{Arena, Home, Kit, Wedding};
use crate::import::world::tests::{EPF_HEADER, Folder, Imported};
use crate::protocol::geometry::at;

/// Map 3, which every folder has, is 3 by 2 tiles.
pub(super) const PUBS: &str = r#"
    item = [
      { id = 1, name = "Gold" }, { id = 2, name = "Harp", type = "weapon", spec1 = 49 },
      { id = 3, name = "Gown", type = "armor" }, { id = 4, name = "Tux", type = "armor", spec2 = 1 },
      { id = 5, name = "Harp", type = "weapon", spec1 = 7 },
    ]
    spell = [{ id = 1, name = "Bard", type = "bard" }]
    npc = [{ id = 1, name = "Cat" }, { id = 2, name = "Host", type = "inn", behavior = 200 }]
"#;

fn spot(x: i32, y: i32) -> Spot {
    Spot { map: 3, tile: at(x, y) }
}

fn port() -> Home {
    Home {
        key: "Côte".into(),
        name: "Côte".into(),
        spawn: spot(1, 0),
        later_spawn: Some(spot(2, 0)),
        room: Some(spot(0, 1)),
        npcs: [2].into(),
        questions: vec![("Où?".into(), "là".into())],
        from_level: None,
    }
}

fn levels<const N: usize>(imported: &Imported, names: [&str; N]) -> [i32; N] {
    names.map(|name| imported.content().command_levels.of(Command::called(name).unwrap()))
}

#[test]
fn home_ini_keeps_its_keys_and_levels_in_both_versions() {
    for (version, keeper) in [(1, 2), (2, 200)] {
        let ini = format!(
            "Version = {version}\nnewb.name = Wanderer\nnewb.location = 3, 0,1\nlevel.0 = newb
            port.name = Côte\nport.location = 3,1,0\nport.innkeeper = {keeper}
            port.question1 = Où?\nport.answer1 = là\nport.sleep = 3,0,1\nlevel.12 = port"
        );
        let imported = Folder::of(PUBS).with("data/home.ini", ini).import(None);
        let town = &imported.content().town;
        let port = Home { key: "port".into(), later_spawn: None, from_level: Some(12), ..port() };
        assert_eq!(town.home_of("", 12), Some(&port));
        assert_eq!(town.home_of("", 11).unwrap().key, "newb");
        assert_eq!((imported.count("homes"), &imported.warnings), (2, &Vec::new()));
    }
}

#[test]
fn faulty_homes_and_arenas_are_counted_then_mended_or_left_out() {
    let homes = "a.location = 9,1,1\nA.location = 3,1,0\nA.sleep = 3,9,9\nlevel.1 = b\na.pets = 1";
    let arenas = "3.enabled = yes\n3.block = 2\n3.spawns = 0,1,1,0, 0,1,2,0, 2,0,9,9
        4.enabled = yes\n4.spawns = 1,2,3\n5.enabled = no\n5.time = 1\n6.time = 1\n7.enabled = yes # ok";
    let folder = Folder::of(PUBS).with("data/home.ini", homes).with("data/arenas.ini", arenas);
    let imported = folder.with("config.ini", "JailMap = 8").import(None);
    let town = &imported.content().town;
    let homes = town.homes.iter().map(|home| (home.key.as_str(), home.spawn, home.room));
    assert_eq!(Vec::from_iter(homes), [("a", spot(1, 0), None), ("A 2", spot(1, 0), None)]);
    let arena = Arena { period_ms: 1000, block: 2, gates: vec![(at(0, 1), at(1, 0))], exit: None };
    assert_eq!((&town.arenas, town.jail), (&[(3, arena)].into(), None));
    assert_eq!(imported.count("arenas"), 2);
    for warning in [
        "config.ini:1: the jail is map 8 at (6, 7), but there is no such map; it is left out",
        r#"data/home.ini:1: home "a" is on map 9 at (1, 1), but there is no such map; it moves"#,
        r#"data/home.ini:2: home "A" has the key of an earlier one"#,
        r#"data/home.ini:2: home "A" has its room on map 3 at (9, 9), but that map is 3 by 2"#,
        r#"data/home.ini:4: "b" is no home's key"#,
        r#"data/home.ini:5: the key "a.pets" is not imported"#,
        "data/arenas.ini:3: the arena of map 3 has the gate { from = [0, 1], to = [2, 0] }, but that tile",
        "data/arenas.ini:3: the arena of map 3 has the gate { from = [2, 0], to = [9, 9] }, but that map",
        "data/arenas.ini:3: the arena of map 3 has a time of 0",
        "data/arenas.ini:5: 4.spawns has 3 numbers",
        "data/arenas.ini:5: the arena of map 4 has no such map",
        r#"data/arenas.ini:8: the key "6.time" is not imported"#,
        r#"data/arenas.ini:9: "yes # ok" is neither yes nor no"#,
    ] {
        imported.assert_warns(warning);
    }
}

#[test]
fn eoservs_settings_give_the_kit_the_jail_the_rules_and_the_levels_of_commands() {
    let config =
        "StartItems = 1,100;9,1;1,5;2\nStartSpells = 1,3;\nStartEquipMale = 0,0,0,0,3,0,0,0,5,
        StartEquipFemale = 0,3\nInstrumentItems = 7\nJailMap = 3\nJailX = 2\nJailY = 0
        PartyShareMode = 0\nBarberBase = 5\nGuildMaxMembers = 5000\nGuildPrice = 60,000
        JukeboxTimer = 1m10s\nAdminBoard = 3";
    let imported = Folder::of(PUBS)
        .with("config.ini", config)
        .with("admin.ini", "kick = 0\nban = 4\nsettitle = 2\nsetadmin = 3\nwarp = 9\nnowall = 1\nseehide = 3\nsetexp = 1")
        .import(None);
    let (town, rules) = (&imported.content().town, &imported.content().rules);
    let kit = Kit {
        items: [(1, 105)].into(),
        spells: [(1, 3)].into(),
        worn: [vec![3], vec![5]],
        class: 0,
        facing: 2.into(),
    };
    assert_eq!((&town.kit, &town.instruments, town.jail), (&kit, &[5].into(), Some(spot(2, 0))));
    assert_eq!(
        (
            rules.society.max_guild_size,
            rules.society.guild_price,
            rules.society.jukebox_ms,
            rules.society.report_board
        ),
        (5000, 60_000, 70_000, 3)
    );
    assert_eq!(
        levels(&imported, ["kick", "ban", "set", "warp", "mute", "unban"]),
        [1, 5, 4, 6, 2, 5]
    );
    for warning in [
        "admin.ini:6: nowall is not carried over",
        "admin.ini:8: setexp is a part of $set here, which needs level 4",
        "config.ini:1: item 9 in StartItems is not in the pub",
        r#"config.ini:1: "2" in StartItems is not two numbers"#,
        "config.ini:3: item 3 in StartEquipMale is armor for gender 0, not 1",
    ] {
        imported.assert_warns(warning);
    }
}

#[test]
fn a_reoserv_folder_gives_its_inns_arenas_wedding_and_the_levels_of_commands() {
    let config = "server.generate_pub = true\nnew_character.home = 'Wanderer'
        rescue = { map = 3, x = 2, y = 0 }\njukebox.cost = 7\nbarber.base_cost = 1
        marriage = { ring_item_id = 1, female_armor_id = 3, male_armor_id = 3, mfx_id = 40, min_level = 9 }";
    let inn = json!({
        "behavior_id": 200, "name": "Côte", "spawn_map": 3, "spawn_x": 1, "spawn_y": 0,
        "sleep_map": 3, "sleep_x": 0, "sleep_y": 1, "alternate_spawn_enabled": true,
        "alternate_spawn_map": 3, "alternate_spawn_x": 2, "alternate_spawn_y": 0,
        "questions": [{ "question": "Où?", "answer": "là" }, { "question": "", "answer": "" }],
    });
    let arena = |rate| {
        format!(
            "(arenas: [(map: 3, rate: {rate}, block: 4, spawns: [(from: (x: 0, y: 1), to: (x: 1, y: 0))])])"
        )
    };
    let commands = r#"(commands: [(name: "kick", alias: "k", admin_level: "GameMaster", args: [(type: "UInt")])])"#;
    let imported = Folder::of(PUBS)
        .with("config/Config.toml", config)
        .with("config/Arenas.ron", arena(90))
        .with("config/Arenas.local.ron", arena(20))
        .with("config/Commands.ron", commands)
        .with("data/pub/inns/1.json", inn.to_string())
        .import(None);
    let (town, rules) = (&imported.content().town, &imported.content().rules);
    assert_eq!(town.inn_of(2), Some(&port()));
    assert_eq!(town.home_of("", 0).map(|it| (&*it.name, it.spawn)), Some(("Wanderer", spot(2, 0))));
    assert_eq!((town.arenas[&3].period_ms, town.arenas[&3].block), (20_000, 4));
    assert_eq!(
        town.wedding,
        Wedding { ring: 1, clothes: [vec![3], vec![]], music: 40, effect: 1, wait_seconds: 20 }
    );
    assert_eq!(
        (rules.society.jukebox_price, rules.society.wedding_level, &town.instruments),
        (7, 9, &[2].into())
    );
    assert_eq!(levels(&imported, ["kick"]), [4]);
    imported.assert_warns(
        "config/Config.toml:6: item 3 in marriage.male_armor_id is armor for gender 0",
    );
}

#[test]
fn an_epf_inn_has_its_room_first_and_one_that_is_cut_short_is_refused() {
    let record = b"\x03\xFE\x05C\xF4te\x09\xFE\xFE\x04\xFE\x01\x02\x04\xFE\x02\x01\x02\xFE\x04\xFE\x03\x01\x02\x04O\xF9?\x03l\xE0";
    let file = [b"EID", EPF_HEADER, record].concat();
    let import = |file: &[u8]| Folder::of(PUBS).with("data/pub/serv_inns.epf", file).import(None);
    assert_eq!(import(&file).content().town.homes, [port()]);
    let errors = import(&file[..file.len() - 1]).errors;
    assert_eq!(errors, ["data/pub/serv_inns.epf: is cut short in record 1"]);
}

#[test]
fn exported_inns_import_again_and_eolib_reads_them() {
    let homes = r#"home = [
        { name = "Wanderer", spawn = [3, 0, 1], from_level = 0 },
        { name = "Far", spawn = [3, 0, 1], from_level = 9 },
        { name = "Côte", spawn = [3, 1, 0], later_spawn = [3, 2, 0], room = [3, 0, 1], npcs = [2], questions = [{ ask = "Où?", answer = "là" }] },
    ]"#;
    let content = World::inline(&format!("{PUBS}{homes}")).unwrap().content;
    let (files, losses) = content.server_pubs();
    assert!(
        matches!(&losses[..], [loss] if loss.starts_with("inn \"Far\" has no NPC")),
        "{losses:?}"
    );
    let file = &files["pub/din001.eid"];
    let inns = parse::<InnFile>(file).inns;
    assert_eq!(
        Vec::from_iter(inns.iter().map(|it| (it.behavior_id, it.sleep_y))),
        [(0, 0), (200, 1)]
    );
    let imported = Folder::of(PUBS).with("data/pub/din001.eid", file).import(None);
    assert_eq!(imported.content().town.homes, [content.town.homes[0].clone(), port()]);
}
