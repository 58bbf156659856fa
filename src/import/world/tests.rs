use std::fs;

use eolib::protocol::r#pub::server::*;
use tempfile::TempDir;

use super::*;
use crate::content::drops::classic_odds;
use crate::content::formula::{Dialect, parse};
use crate::content::map::tests::yard;
use crate::protocol::serialize;

/// An old server's folder, with three items, two NPCs and map 3.
pub(super) struct Folder(TempDir);

impl Folder {
    pub(super) fn new() -> Self {
        let tables = r#"
            item = [{ id = 1, name = "Gold" }, { id = 2, name = "Hat" }, { id = 3, name = "Hat" }]
            npc = [{ id = 1, name = "Rat", type = "passive", hp = 1 }, { id = 2, name = "Clerk", type = "bank" }]"#;
        Self::of(tables)
    }

    /// Makes a folder with the pubs of another world.
    pub fn of(tables: &str) -> Self {
        let folder =
            Self(TempDir::new().unwrap()).with("data/maps/00003.emf", serialize(&yard()).unwrap());
        let files = World::inline(tables).unwrap().content.export();
        files
            .iter()
            .fold(folder, |folder, (name, bytes)| folder.with(&format!("data/{name}"), bytes))
    }

    pub fn with(self, name: &str, bytes: impl AsRef<[u8]>) -> Self {
        let path = self.0.path().join(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, bytes).unwrap();
        self
    }

    /// Replaces one file, and imports without loading the result.
    pub fn import_with(&self, name: &str, text: &str) -> Import {
        let path = self.0.path().join(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, text).unwrap();
        import(self.0.path(), "new".as_ref(), None)
    }

    pub fn import(&self, drop_mode: Option<u8>) -> Imported {
        let import = import(self.0.path(), "new".as_ref(), drop_mode);
        let root = format!("{}/", self.0.path().display());
        let lines = |problems: &[crate::content::report::Problem]| {
            problems.iter().map(|problem| problem.to_string().replace(&root, "")).collect()
        };
        let world = import.files.as_ref().map(|files| World::from_memory(files, &[]).unwrap());
        Imported {
            warnings: lines(&import.report.warnings),
            errors: lines(&import.report.errors),
            world,
            import,
        }
    }
}

pub(super) struct Imported {
    pub import: Import,
    world: Option<World>,
    pub warnings: Vec<String>,
    pub errors: Vec<String>,
}

impl Imported {
    #[track_caller]
    pub fn content(&self) -> &crate::content::Content {
        &self.world.as_ref().unwrap_or_else(|| panic!("{:?}", self.errors)).content
    }

    /// Returns the rat's rows as `(item, min, max, rate)`, in the order that they are rolled.
    fn rows(&self) -> Vec<(i32, i32, i32, i32)> {
        self.content().npcs[&1]
            .drops
            .rows()
            .map(|row| (row.item, row.min, row.max, row.rate))
            .collect()
    }

    pub fn count(&self, key: &str) -> usize {
        self.import.counts.iter().find(|(known, _)| *known == key).unwrap().1
    }

    #[track_caller]
    pub fn assert_warns(&self, start: &str) {
        assert!(
            self.warnings.iter().any(|warning| warning.starts_with(start)),
            "no {start:?} in {:#?}",
            self.warnings
        );
    }
}

fn drop_records(rows: &[(i32, i32, i32, i32)]) -> Vec<u8> {
    let drops = rows
        .iter()
        .map(|&(item_id, min_amount, max_amount, rate)| DropRecord {
            item_id,
            min_amount,
            max_amount,
            rate,
        })
        .collect();
    serialize(&DropNpcRecord { npc_id: 1, drops }).unwrap().into()
}

pub(super) const EPF_HEADER: &[u8] = b"\x01\x01\x01\x01\x02\xFE\x01";

#[test]
fn each_drop_mode_gives_its_own_true_odds() {
    let folder = Folder::new().with("data/drops.ini", "1 = 1,1,1,50, 2,1,1,25, 3,1,1,10");
    for (mode, [common, middling, rare]) in
        [(1, [35_359, 12_286, 4267]), (2, [38_209, 8312, 2400]), (3, [49_231, 17_778, 6400])]
    {
        assert_eq!(
            folder.import(Some(mode)).rows(),
            [(3, 1, 1, rare), (2, 1, 1, middling), (1, 1, 1, common)],
            "mode {mode}"
        );
    }
    let assumed = folder.import(None);
    assert_eq!(assumed.rows(), folder.import(Some(3)).rows());
    assumed.assert_warns(
        "data/drops.ini: the source does not give its DropRateMode, so mode 3 is assumed",
    );
}

#[test]
fn eoservs_settings_are_followed_through_their_includes() {
    let folder = Folder::new()
        .with("config.ini", "INCLUDE = ./config/rates.ini\nINCLUDE_NOWARN = ./none.ini\nDropsFile = .\\Data\\LOOT.ini\nStartMap = 3\nStartX = 0\nStartY = 1\nMaps = 2")
        .with("config/rates.ini", "DropRateMode = 1\nDropRateMode = 2\nDropRate = 200%\nExpRate = 150%\nStatPerLevel = 5")
        .with("data/loot.ini", "1 = 1,1,1,10")
        .with("data/drops.ini", "1 = 2,1,1,10");
    let imported = folder.import(None);
    assert_eq!(imported.rows(), [(1, 1, 1, 12_800)]);
    assert_eq!(folder.import(Some(3)).rows(), [(1, 1, 1, 6400)], "mode 3 ignores DropRate");
    let content = imported.content();
    assert_eq!(
        (
            content.start.to_string(),
            content.rules.experience_multiplier,
            content.rules.stat_points_per_level
        ),
        ("map 3 at (0, 1)".into(), 1.5, 5)
    );
    assert_eq!(
        imported.warnings,
        [
            "config.ini:7: Maps was changed, and is not carried over: every map file is loaded",
            "data/maps/00003.emf: is above Maps = 2, so the old server never loaded it; it is imported"
        ]
    );
    assert_eq!(imported.import.left, ["data/drops.ini"]);
}

#[test]
fn faulty_rows_are_left_out_after_the_odds_are_worked_out() {
    let ini = "# Rats\n1 = 9,1,1,50, 1,0,3,50, 2,5,2,50, 3,1,0,50, 3,1,1,0\n2 = 1,1,1\n7 = 1,1,1,5\n73 =\nstray\n";
    let imported = Folder::new().with("data/drops.ini", ini).import(Some(3));
    let odds: Vec<_> = classic_odds(imported.content().npcs[&1].drops.rows().copied().collect())
        .iter()
        .map(|(row, chance)| (row.item, row.min, row.max, (chance * 1e4).round()))
        .collect();
    assert_eq!(odds, [(1, 1, 3, 1875.0), (2, 2, 5, 2500.0)]);
    assert_eq!((imported.count("drop_rows"), imported.count("npcs_with_drops")), (6, 2));
    for warning in [
        "2: NPC 1 has drops that add up to 200%",
        "2: NPC 1 drops item 9 that is not in the pub",
        "2: NPC 1 drops item 1 with a minimum of 0",
        "2: NPC 1 drops item 2 with its minimum 5 above its maximum 2",
        "2: NPC 1 drops item 3 with a maximum of 0",
        "2: NPC 1 drops item 3 with a chance of 0",
        "3: NPC 2 has 3 numbers, not whole rows",
        "4: NPC 7 is not in the pub",
        "6: this line has no \"=\"",
    ] {
        imported.assert_warns(&format!("data/drops.ini:{warning}"));
    }
}

#[test]
fn an_item_whose_name_is_shared_is_written_as_its_id() {
    let files = Folder::new()
        .with("data/drops.ini", "1 = 1,2,9,2.5, 3,1,1,5")
        .import(None)
        .import
        .files
        .unwrap();
    let npcs = String::from_utf8(files["data/npcs.toml"].to_vec()).unwrap();
    assert!(npcs.contains("{ item = \"Gold\", amount = [2, 9], chance = \"2.5%\" },\n  { item = 3, chance = \"5%\" }, # Hat\n"), "{npcs}");
}

#[test]
fn the_first_source_with_rows_wins_and_none_are_merged() {
    let classic = Folder::new().with(
        "data/pub/dtd001.edf",
        [b"EDF", &drop_records(&[(1, 1, 2, 30_000), (2, 1, 1, 64)])[..]].concat(),
    );
    let classic = classic
        .with("data/drops.ini", "1 =")
        .with("data/pub/serv_drops.epf", [b"EDF", EPF_HEADER].concat());
    assert_eq!(classic.import(None).rows(), [(2, 1, 1, 64), (1, 1, 2, 30_000)]);

    let epf = classic.with(
        "data/pub/serv_drops.epf",
        [b"EDF", EPF_HEADER, &drop_records(&[(3, 1, 1, 1000)])].concat(),
    );
    assert_eq!(epf.import(None).rows(), [(3, 1, 1, 6400)]);

    let ini = epf.with("data/drops.ini", "1 = 1,1,1,100").import(None);
    assert_eq!(ini.rows(), [(1, 1, 1, 64_000)]);
    ini.assert_warns(
        "data/pub/serv_drops.epf: its drops are skipped, because data/drops.ini has some",
    );
}

#[test]
fn leaving_out_a_rated_row_keeps_the_true_odds_of_those_behind_it() {
    let edf = [b"EDF", &drop_records(&[(1, 1, 1, 64_000), (2, 1, 0, 16_000)])[..]].concat();
    assert_eq!(
        Folder::new().with("data/pub/dtd001.edf", edf).import(None).rows(),
        [(1, 1, 1, 48_000)]
    );
}

#[test]
fn speech_comes_from_each_dialect() {
    let record = serialize(&TalkRecord {
        npc_id: 2,
        rate: 40,
        messages: vec![TalkMessageRecord { message: "Hi".into() }],
    })
    .unwrap();
    for (name, bytes, talk_ms) in [
        ("data/pub/ttd001.etf", [b"ETF", &record[..]].concat(), 4800),
        (
            "data/pub/serv_chats.epf",
            [b"ETF", EPF_HEADER, &record[..2], b"\x01", &record[2..]].concat(),
            4800,
        ),
        ("data/speech.ini", b"2.frequency = 30s\n2.chance = 40%\n2.speech.1 = Hi".into(), 30_000),
    ] {
        let imported = Folder::new().with(name, bytes).import(None);
        let clerk = &imported.content().npcs[&2];
        assert_eq!(
            (&clerk.first_phase.talk[..], clerk.talk_chance, clerk.talk_ms),
            (&["Hi".to_owned()][..], 0.4, talk_ms),
            "{name}"
        );
    }
}

#[test]
fn a_reoserv_folder_gives_its_json_formulas_global_drops_and_start() {
    let rat = r#"{ "name": "Rat", "type": 1, "hp": 7, "armour": 3, "boss": true, "talk_rate": 50, "talk_messages": [{ "message": "Eek" }],
        "drops": [{ "item_id": 1, "min_amount": 1, "max_amount": 4, "rate": 6400 }] }"#;
    let imported = Folder::new()
        .with("config/Config.toml", "[server]\ngenerate_pub = false\n[new_character]\nspawn_map = 9\nspawn_x = 0\nspawn_y = 1")
        .with("config/Config.local.toml", "[server]\ngenerate_pub = true\n[new_character]\nspawn_map = 3\n[npcs]\nbored_timer = 40\nchase_distance = 999")
        .with("config/Formulas.ron", r#"/* stats */ (hp: "10.0 + level", sp: "1", classes: [(defense: "con / 4")])"#)
        .with("config/Formulas.local.ron", r#"(sp: "if(level > 1, math::pow(level, 2), 5)")"#)
        .with("config/GlobalDrops.ron", "(drops: [(item_id: 2, min_amount: 1, max_amount: 1, rate: 10)])")
        .with("data/pub/npcs/10.json", rat)
        .with("data/pub/npcs/2.json", r#"{ "name": "Second", "hp": "many" }"#)
        .import(None);
    let content = imported.content();
    let rat = &content.npcs[&1];
    assert_eq!(
        (
            &*rat.record.name,
            rat.record.hp,
            rat.record.boss,
            rat.talk_chance,
            &*content.npcs[&2].record.name
        ),
        ("Rat", 7, true, 0.5, "Second")
    );
    assert_eq!(
        (imported.rows(), content.npcs[&2].drops.rows().len()),
        (vec![(2, 1, 1, 6400), (1, 1, 4, 6400)], 0)
    );
    let formulas = [&content.formulas.hp, &content.formulas.sp, &content.formulas.groups[&0].armor]
        .map(ToString::to_string);
    assert_eq!(formulas, ["10 + level", "iif(level > 1, pow(level, 2), 5)", "floor(con / 4)"]);
    assert_eq!(content.start.to_string(), "map 3 at (0, 1)");
    imported.assert_warns(
        "data/pub/npcs/10.json: the key \"armour\" is not imported; did you mean \"armor\"?",
    );
    imported.assert_warns("data/pub/npcs/10.json: missing, and so read as 0: graphic_id, race");
    assert_eq!((content.rules.forget_ms, content.rules.chase_distance), (5000, 252));
    imported.assert_warns("config/Config.local.toml:7: npcs.chase_distance becomes 252");
    assert!(imported.import.files.as_ref().unwrap().contains_key("data/imported/dtn001.enf"));
    imported.assert_warns("data/pub/npcs/2.json: hp is \"many\", not a whole number");
}

#[test]
fn formulas_without_a_version_are_rpn() {
    let imported = Folder::new()
        .with("data/formulas.ini", "hp = 2.5 level * 10 +\nclass.5.defence = 4 con /\nluck = 1")
        .import(None);
    let formulas = &imported.content().formulas;
    assert_eq!(
        [&formulas.hp, &formulas.groups[&5].armor].map(Clone::clone),
        ["10 + level * 2.5", "con / 4"].map(|text| parse(text, Dialect::Infix).unwrap())
    );
    assert_eq!(formulas.groups[&1].damage.to_string(), "0", "as EOSERV takes a missing one");
    imported.assert_warns("data/formulas.ini: has no usable tp formula");
    imported.assert_warns("data/formulas.ini:3: the key \"luck\" is not imported");
}

#[test]
fn the_start_is_the_first_home_or_else_a_walkable_tile() {
    let home = |location| {
        Folder::new()
            .with(
                "data/home.ini",
                format!(
                    "level.3 = far\nlevel.0 = hut\nfar.location = 9,9,9\nhut.location = {location}"
                ),
            )
            .import(None)
    };
    assert_eq!(home("3, 0,1").content().start.to_string(), "map 3 at (0, 1)");
    home("3,0,0").assert_warns("data/home.ini:4: the start point is map 3 at (0, 0), but nobody can stand on that tile; characters start on map 3 at (1, 0)");
    let none = Folder::new().import(None);
    assert!(
        none.warnings[0].contains("gives no start point, so characters start on map 3 at (1, 0)")
    );
}

#[test]
fn every_reason_to_refuse_is_reported_in_one_run() {
    let folder = Folder::new()
        .with("config.ini", "INCLUDE = a.ini\nINCLUDE = ../elsewhere.ini\nREQUIRE = gone.ini")
        .with("a.ini", "INCLUDE = ./config.ini")
        .with("data/pub/dat001.eif", "EIF")
        .with("data/pub/dtd001.edf", [b"EDF", &drop_records(&[(1, 1, 1, 1)])[..9]].concat())
        .with("data/formulas.ini", "Version = 2\nhp = 10 +");
    fs::remove_file(folder.0.path().join("data/pub/dsl001.esf")).unwrap();
    let imported = folder.import(None);
    assert!(imported.import.files.is_none());
    assert_eq!(
        imported.errors,
        [
            r#"a.ini:1: INCLUDE of "./config.ini" loops back to a file that includes it"#,
            r#"config.ini:2: INCLUDE of "../elsewhere.ini" leaves the world's folder"#,
            r#"config.ini:3: REQUIRE of "gone.ini" is missing"#,
            r#"data/formulas.ini:2: the formula "10 +" does not compile: it ends where a value should follow"#,
            "data/pub/dat001.eif: is not a pub of items: it lacks the 10-byte EIF header",
            "data/pub/dsl001.esf: is missing; a world needs its pub of spells",
            "data/pub/dtd001.edf: is cut short in record 1",
        ]
    );
}

#[test]
fn a_broken_map_costs_only_that_map() {
    let map = serialize(&yard()).unwrap();
    let imported = Folder::new()
        .with("data/maps/00004.emf", &map[..50])
        .with("data/maps/00000.emf", &map)
        .with("data/maps/old.emf", &map)
        .import(None);
    assert_eq!(
        imported.errors,
        ["data/maps/00004.emf: is cut short in its NPC spawns; this map is left out"]
    );
    assert_eq!((imported.content().maps.len(), imported.count("emf_files")), (1, 4));
    assert_eq!(imported.import.left, ["data/maps/00000.emf", "data/maps/old.emf"]);
}

#[test]
fn a_pub_goes_on_in_its_numbered_files() {
    let items: String =
        (1..=1000).map(|id| format!("[[item]]\nid = {id}\nname = '{id}'\n")).collect();
    let parts = World::inline(&items).unwrap().content.pubs[0].files.clone();
    let imported = Folder::new()
        .with("data/pub/dat001.eif", &parts[0])
        .with("data/pub/DAT002.EIF", &parts[1])
        .import(None);
    assert_eq!((imported.count("items"), &imported.content().pubs[0].files), (1000, &parts));
}

#[test]
fn speech_that_would_go_unheard_is_reported() {
    let imported = Folder::new()
        .with("data/speech.ini", "1.speech.1 = A\n1.speech.3 = C\n2.chance = 25\n2.speech.1 = B")
        .import(None);
    imported.assert_warns("data/speech.ini:1: NPC 1 has a chance of 0");
    imported.assert_warns("data/speech.ini:2: 1.speech.3 is left out");
    imported.assert_warns("data/speech.ini:4: NPC 2 has a chance of 25");
    assert_eq!(imported.content().npcs[&2].talk_chance, 0.25);
}

#[test]
fn settings_that_nest_too_deep_are_refused() {
    let folder = Folder::new()
        .with("config/Config.toml", crate::content::world::limit_tests::deepest_toml());
    let [error] = folder.import(None).errors.try_into().unwrap();
    assert!(error.starts_with("config/Config.toml:1: keys and lists nest over 64 deep"), "{error}");
    assert!(database::OldServer::read(folder.0.path()).database.is_none());
}

#[test]
fn ground_items_expire_only_if_the_old_server_removed_them_and_then_after_its_time() {
    let expiry_seconds = |folder: Folder| folder.import(None).content().rules.item_expiry_ms / 1000;
    assert_eq!(expiry_seconds(Folder::new()), 0);
    assert_eq!(expiry_seconds(Folder::new().with("config/Config.toml", "[world]")), 0);
    for (settings, seconds) in [
        ("", 0),
        ("ItemDespawn = no\nItemDespawnRate = 5m", 0),
        ("ItemDespawn = yes", 600),
        ("ItemDespawn = yes\nItemDespawnRate = 1h30m", 5400),
        ("ItemDespawn = 1\nItemDespawnRate = 0", 1),
    ] {
        assert_eq!(
            expiry_seconds(Folder::new().with("config.ini", settings)),
            seconds,
            "{settings}"
        );
    }
}
