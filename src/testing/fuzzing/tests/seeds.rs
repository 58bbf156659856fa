//! The inputs that each fuzzer starts from, made of `data/`, `tests/` and the fair.

use std::fs;
use std::path::Path;
use std::sync::Arc;

use bytes::{Bytes, BytesMut};
use sqlx::sqlite::SqliteConnectOptions;
use sqlx::{ConnectOptions, Connection};
use tempfile::TempDir;

use super::plays;
use crate::content::files::Files;
use crate::content::report::Place;
use crate::content::{rid, starter};
use crate::editor::sheets;
use crate::protocol::Raw;
use crate::protocol::wire::ClientEnd;
use crate::testing::fuzzing::foreign::{DATABASE, EDIT};
use crate::testing::fuzzing::parsers::{PARSERS, keys};
use crate::testing::fuzzing::{FAIR, bundle, replay, session};

pub(super) type Seeds = Vec<Vec<u8>>;

const ARGON2: &str = "$argon2id$v=19$m=19456,t=2,p=1$c29tZXNhbHQ$RdescudvJCsgt3ub+b+dWRWJTmaaJObG";

fn pack<N: AsRef<str>, B: AsRef<[u8]>>(files: impl IntoIterator<Item = (N, B)>) -> Vec<u8> {
    let file = |(name, bytes): (N, B)| {
        [bundle::MARK, name.as_ref().as_bytes(), b"\n", bytes.as_ref()].concat()
    };
    files.into_iter().flat_map(file).collect()
}

pub(super) fn read(path: &str) -> String {
    fs::read_to_string(Path::new(env!("CARGO_MANIFEST_DIR")).join(path)).unwrap()
}

fn below(folder: &str, files: Files) -> Files {
    files.into_iter().map(|(name, bytes)| (format!("{folder}/{name}"), bytes)).collect()
}

/// Returns what stands between backquotes in a page of the manual.
fn quoted_in(page: &str) -> Vec<String> {
    read(page).split('`').skip(1).step_by(2).map(String::from).collect()
}

pub(super) fn parsers() -> Seeds {
    let mut seeds = Seeds::new();
    let mut add = |parser: &str, bytes: &[u8]| {
        let choice = PARSERS.iter().position(|(name, _)| *name == parser).unwrap();
        seeds.push([&[choice as u8], bytes].concat());
    };
    for play in plays::written() {
        let (mut client, mut stream) = (ClientEnd::default(), BytesMut::from(&[9, 3][..]));
        client.agree(keys(9));
        for step in play {
            let (family, action) = (step.bytes[1].into(), step.bytes[2].into());
            let raw = Raw { family, action, body: step.bytes[3..].to_vec().into() };
            client.write(&raw, &mut stream).unwrap();
            add("packet", &step.bytes);
        }
        add("frames", &stream);
    }
    add("forwarded", b"198.51.100.9, [2001:db8::1]:443 ,::ffff:10.0.0.1, ::1");
    let digest = "ab".repeat(32);
    for stored in
        [ARGON2, &digest, &format!("$eoserv$61${digest}"), &format!("$reoserv$61{ARGON2}")]
    {
        add("password", format!("secret\n{stored}").as_bytes());
    }
    let foreign =
        ["80% 0.5 critical ? 3 str / min", "if(level > 1, math::pow((2 ^ -con, 2)), 5 / 2)"];
    for formula in quoted_in("docs/admins/formulas.md").iter().map(String::as_str).chain(foreign) {
        add("formula", formula.as_bytes());
    }
    for (_, script) in starter::files().iter().filter(|(name, _)| name.ends_with(".eqf")) {
        add("quest", script);
    }
    for script in scripts() {
        add("quest", script.as_bytes());
    }
    for line in read("config.toml").lines().filter(|line| line.contains(" = ")) {
        let section = crate::content::settings::KEYS.iter().find_map(|(key, _)| {
            let (section, name) = key.split_once('.')?;
            line.trim_start_matches("# ").starts_with(&format!("{name} =")).then_some(section)
        });
        let assignment = format!("{}.{}", section.unwrap_or(""), line.trim_start_matches("# "));
        add("setting", assignment.as_bytes());
    }
    seeds
}

/// Returns two scripts for each call that the manual shows, which try it as an action and as a
/// rule.
fn scripts() -> impl Iterator<Item = String> {
    quoted_in("docs/admins/quests.md").into_iter().flat_map(|call| {
        let Some((name, usage)) = call.strip_suffix(')').and_then(|it| it.split_once('(')) else {
            return Vec::new();
        };
        let arguments = usage.split(", ").map(|word| match word.trim_matches(['[', ']']) {
            "" => "",
            "stat" => "\"level\"",
            "formula" => "\"5 level >\"",
            "state" | "text" | "home" | "name" => "\"Next\"",
            _ => "1",
        });
        let call = format!("{name}({})", Vec::from_iter(arguments).join(", "));
        [format!("action {call}"), format!("rule {call} goto Next")]
            .map(|line| {
                format!("main {{ questname \"Q\" }}\nstate Begin {{ {line} }}\nstate Next {{ }}")
            })
            .into()
    })
}

pub(super) fn sessions() -> Seeds {
    plays::written().into_iter().chain(plays::commands()).map(|play| plays::input(&play)).collect()
}

pub(super) fn worlds() -> Seeds {
    let inline = [
        "src/testing/fuzzing/fair.toml",
        "tests/adventuring/town.toml",
        "tests/society/city/city.toml",
        "tests/society/quests/world.toml",
        "tests/society/town/village.toml",
    ];
    let mut seeds = Vec::from_iter(inline.map(|path| read(path).into_bytes()));
    seeds.push(pack(starter::files()));

    let small = "item = [{ id = 1, name = 'Gold' }]
        npc = [{ id = 10, name = 'Rat', type = 'aggressive', hp = 5, max_damage = 2 }]\n";
    for (name, bytes) in FAIR.content.export() {
        let name = format!("data/{}", name.replace("pub/", "imported/"));
        seeds.push(pack([("data/world.toml", small.as_bytes()), (&name, &bytes)]));
    }
    let small = format!(
        "{small}map = [{{ id = 1, grid = \"...\\n...\", spawns = [{{ npc = 10, at = [0, 0] }}] }}]"
    );
    seeds.push(pack([
        ("data/world.toml", &small),
        ("config.toml", &read("config.toml").replace("start =", "# start =")),
    ]));
    // Quest 0 starts at a login, so the visit runs it.
    let quest =
        |script| pack([("data/world.toml", small.clone()), ("data/quests/00000.eqf", script)]);
    seeds.extend(scripts().map(quest));
    seeds
}

pub(super) fn old_servers() -> Seeds {
    let map = pack([("data/maps/00001.emf", &FAIR.content.maps[&1].file)]);
    let texts = read("tests/seeds/old_servers.txt");
    let texts = texts.split("\n----");
    let mut seeds = Vec::from_iter(texts.map(|text| [text.as_bytes(), &map].concat()));
    seeds.push(pack(below("data", FAIR.content.export())));
    seeds.push([pack(below("data", FAIR.content.server_pubs().0)), map.clone()].concat());

    let epf = |name: &str, magic: &str, widths: &[usize]| {
        let numbers = widths.iter().flat_map(|width| [2, 0xFE, 0xFE][..*width].to_vec());
        let file = [magic.as_bytes(), &[1; 7], &Vec::from_iter(numbers)].concat();
        [pack([(format!("data/pub/serv_{name}.epf"), file)]), map.clone()].concat()
    };
    // Each of these has one record, in which every number is 1.
    seeds.extend([
        epf("drops", "EDF", &[2, 2, 2, 3, 3, 2]),
        epf("chats", "ETF", &[2, 1, 1, 1, 1, 1]),
        epf("shops", "ESF", &[2, 1, 1, 2, 2, 1, 2, 1, 2, 3, 3, 1, 2, 2, 1, 2, 1, 2, 1, 2, 1]),
        epf("trainers", "ETF", &[2, 1, 1, 2, 2, 1, 2, 2, 2, 1, 3, 2, 2, 2, 2, 2, 2, 2, 2, 2, 2]),
        epf("inns", "EID", &[2, 1, 1, 3, 2, 1, 1, 2, 1, 1, 2, 2, 1, 1, 1, 1, 1, 1, 1]),
    ]);
    seeds
}

/// Returns a database of each old server, and a dump, with the rows that the tests of an import use.
pub(super) fn databases() -> Seeds {
    let [a, b, c, d] = rid::of(&FAIR.content.maps[&1].file);
    let rid = [[a, b], [c, d]].map(|bytes| eolib::data::decode_number(&bytes));
    let stack =
        r#"{ "x": 5, "y": 3, "id": 8, "amount": 2, "slot": 1, "taken": "2023-11-14T22:13:20" }"#;
    let save = format!(
        r#"{{ "rid": {rid:?}, "items": [{stack}], "chest_items": [{stack}], "chest_spawns": [{stack}] }}"#
    );
    let more = r#"
        INSERT INTO character_quest_progress VALUES (8, 1, 1, '{"7":3}', 2, '2023-11-14 22:13:20', 1);
        INSERT INTO bans VALUES (50, '192.0.2.1', 90, '2023-11-14 22:13:20');
        INSERT INTO board_posts VALUES (1, 1, 8, 'Hi', 'there', '2023-11-14 22:13:20');"#;
    let servers = [
        ("eoserv", "", ("config.ini", "PasswordSalt = salt")),
        ("reoserv", more, ("data/map_saves/00001.json", &save)),
    ];
    let seed = |(server, more, beside): (&str, &str, (&str, &str))| {
        let test = read(&format!("tests/player_import/{server}.rs"));
        let rows = &test[test.find("CREATE TABLE").unwrap()..];
        let rows = rows.split("\n\"").next().unwrap().replace("'ANN'", &format!("'{ARGON2}'"));
        [pack([beside]), pack([(DATABASE, database(rows + more))])].concat()
    };
    let world_dump = r#"{ "guilds": [{ "tag": "TEA", "name": "tea", "description": "", "ranks": "a,", "bank": 1 }],
        "mapState": { "items": [{ "mapId": 1, "x": 5, "y": 3, "itemId": 8, "amount": 2 }] } }"#;
    let dump = read("tests/player_import/players.sql");
    let dump = pack([("config.ini", ""), ("world.bak.json", world_dump), (DATABASE, &dump)]);
    servers.map(seed).into_iter().chain([dump]).collect()
}

/// Makes a database with small pages, so that more of its bytes are cells.
fn database(sql: String) -> Vec<u8> {
    let folder = TempDir::new().unwrap();
    let path = folder.path().join(DATABASE);
    let options =
        SqliteConnectOptions::new().filename(&path).create_if_missing(true).page_size(512);
    tokio::runtime::Builder::new_current_thread().enable_time().build().unwrap().block_on(async {
        let mut connection = options.pragma("synchronous", "off").connect().await.unwrap();
        sqlx::raw_sql(sqlx::AssertSqlSafe(sql)).execute(&mut connection).await.unwrap();
        connection.close().await.unwrap();
    });
    fs::read(path).unwrap()
}

pub(super) fn edits() -> Seeds {
    let json = r#"{ "name": "Dog", "talk": ["Woof"], "drops": [{ "item": 1, "amount": [1, 2], "chance": "5%" }],
        "max_damage": null, "phases": [{ "below": "50%", "abilities": [{ "name": "Bite", "range": 1.5 }] }] }"#;
    let mut seeds = vec![pack([(EDIT, json)])];
    for semicolons in [false, true] {
        let sheets = sheets::export(&FAIR, semicolons).unwrap().into_iter();
        let rename = |bytes: Bytes| str::from_utf8(&bytes).unwrap().replace("Wolf", "Dog");
        seeds.push(pack(sheets.map(|(name, bytes)| (name, rename(bytes)))));
    }
    seeds.push(pack([("a.csv", "Notes\nid,name,hp\n11,Dog,\"1,000\"\n12,Cat,3")]));
    seeds.push(pack([
        ("a.csv", "id\tname\n11\tDog"),
        ("b.csv", "npc;item;min;max;chance\nDog;Gold;1;2;2,5%\nRat;2;1;1;1/40"),
    ]));
    seeds
}

/// Returns recordings of the plays: one file as it is, and the entries of each without their
/// checksums.
pub(super) fn recordings() -> Seeds {
    let mut seeds = Seeds::new();
    for play in plays::written() {
        let (folder, mut world) = (TempDir::new().unwrap(), FAIR.clone());
        let replay = &mut Arc::make_mut(&mut world.settings).replay;
        // The files are small, so that snapshots are taken in the midst of play.
        (replay.dir, replay.max_file_bytes) =
            (Some((folder.path().into(), Place::default())), 8000);
        session::play(&world, &plays::input(&play), |_, _| {});
        let paths = crate::content::files::list_folder(folder.path()).unwrap();
        for (_, path) in paths.iter().filter(|(name, _)| name.ends_with(".replay")).take(2) {
            let file = fs::read(path).unwrap();
            let mut rest = &file[1 + file.iter().position(|byte| *byte == b'\n').unwrap()..];
            let mut bodies = Vec::new();
            while let Some(head) = rest.split_off(..12) {
                let length = u32::from_le_bytes(head[..4].try_into().unwrap());
                bodies.push(rest.split_off(..length as usize).unwrap());
            }
            seeds.extend(seeds.is_empty().then(|| pack([("a.replay", &file)])));
            seeds.push(pack([("entries.replay", bodies.join(replay::ENTRY))]));
        }
    }
    seeds
}

pub(super) fn foreign() -> Seeds {
    [old_servers(), databases(), edits(), recordings()].concat()
}
