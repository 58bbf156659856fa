mod comments;
mod entries;
mod merging;

use std::collections::BTreeMap;
use std::fs;

use proptest::prelude::*;
use serde_json::json;
use tempfile::TempDir;

use super::*;
use crate::testing::kit::seeded;

const ITEMS: &str = r#"item = [
    { id = 1, name = "Gold" }, { id = 2, name = "Fang" }, { id = 3, name = "Hat" }, { id = 4, name = "Hat" },
]"#;

pub(crate) const NPCS: &str = r#"# The beasts.

# Howls.
[[npc]]
id = 7
name = 'Wolf'   # Not a dog.
type = "aggressive"
# Tuned in March.
hp = 0x28 # Forty.
talk = ["Grrr, café."]
drops = [ # Rarest first.
    # For the quest.
    { item = "Fang", amount = [1, 2], chance = "1/40" }, # Keep it rare.
    { item = 3, chance = "10%" }, # Hat
    { item = "Gold", amount = [5, 20], chance = "60%" }
    # More to come.
]

[[npc]]
id = 8
name = "Lich"
type = "passive"
hp = 90

# Angry.
[[npc.phases]]
below = "50%"

# Desperate.
[[npc.phases]]
below = "10%"
say = "No!"

[[drop_table]]
name = "Spoils"
global = true
drops = [{ item = "Gold", rate = 64 }]
# The end.
"#;

/// A world on disk.
pub(crate) struct WorldOnDisk(TempDir);

impl WorldOnDisk {
    pub fn new(npcs: impl AsRef<[u8]>) -> Self {
        let disk = Self(TempDir::new().unwrap());
        fs::create_dir(disk.path("data")).unwrap();
        fs::write(disk.path(CONFIG), "# Mine.\n[rules] # Tuned.\nsight = 9 # Short.\n").unwrap();
        fs::write(disk.path("data/items.toml"), ITEMS).unwrap();
        fs::write(disk.path(NPC_FILE), npcs).unwrap();
        disk
    }

    fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn world(&self) -> World {
        World::load(self.path(CONFIG), &[]).unwrap()
    }

    pub fn text(&self) -> String {
        decode_text(&fs::read(self.path(NPC_FILE)).unwrap())
    }

    fn edit(
        &self,
        edit: impl FnOnce(&mut Draft<'_>) -> Result<(), Refusal>,
    ) -> Result<World, Refusal> {
        let world = self.world();
        let mut draft = Draft::new(&world);
        edit(&mut draft)?;
        draft.save().map(|(world, _)| world)
    }

    fn amend(&self, id: i32, fields: Value) -> Result<World, Refusal> {
        self.edit(|draft| draft.amend(&Key::Npc(id), fields.as_object().unwrap()))
    }
}

#[track_caller]
fn assert_rewrite(original: &str, id: i32, fields: Value, replacements: &[(&str, &str)]) {
    let disk = WorldOnDisk::new(original);
    disk.amend(id, fields).unwrap();
    let expected = replacements.iter().fold(original.to_owned(), |text, (old, new)| {
        assert_eq!(text.matches(old).count(), 1, "{old}");
        text.replace(old, new)
    });
    assert_eq!(disk.text(), expected);
}

fn drops(order: &[usize]) -> Vec<Value> {
    let rows = [
        json!({ "item": "Fang", "amount": [1, 2], "chance": "1/40" }),
        json!({ "item": 3, "chance": "10%" }),
        json!({ "item": "Gold", "amount": [5, 20], "chance": "60%" }),
        json!({ "chance": "1%", "item": 4 }),
        json!({ "item": "Fang", "chance": "5%" }),
    ];
    order.iter().map(|row| rows[*row].clone()).collect()
}

#[test]
fn an_edit_changes_its_own_values_and_no_other_byte() {
    assert_rewrite(NPCS, 7, json!({ "hp": 40, "name": "Wolf", "drops": drops(&[0, 1, 2]) }), &[]);
    assert_rewrite(
        NPCS,
        7,
        json!({ "hp": 55, "name": "A \"Wolf\"" }),
        &[("0x28", "55"), ("'Wolf'", r#""A \"Wolf\"""#)],
    );
    assert_rewrite(
        NPCS,
        8,
        json!({ "talk": ["Boo"], "level": 3 }),
        &[("hp = 90\n", "hp = 90\nlevel = 3\ntalk = [\n  \"Boo\",\n]\n")],
    );
}

#[test]
fn a_removed_keys_comments_stay() {
    assert_rewrite(NPCS, 7, json!({ "hp": null }), &[("hp = 0x28 # Forty.", "# Forty.")]);
    let first = "[[npc]]\n# Old.\nlevel = 3\nid = 1\nname = 'A'\ntalk = [\n  # 'Hi',\n  'Bye' # Rude.\n  , 'Go' # Ruder.\n]\n";
    assert_rewrite(
        first,
        1,
        json!({ "level": null, "talk": null }),
        &[("level = 3\n", ""), ("talk = [\n", ""), ("  'Bye' # Rude.\n  , 'Go' # Ruder.\n]\n", "")],
    );
    assert_rewrite(
        first,
        1,
        json!({ "talk": ["Bye", "Shoo"] }),
        &[("'Bye' # Rude.\n  , 'Go'", "'Bye', # Rude.\n   \"Shoo\",")],
    );
}

#[test]
fn a_rows_comments_go_where_the_row_goes() {
    let (fang, hat) = (
        "    # For the quest.\n    { item = \"Fang\", amount = [1, 2], chance = \"1/40\" }, # Keep it rare.\n",
        "    { item = 3, chance = \"10%\" }, # Hat\n",
    );
    let comma = ("\"60%\" }\n", "\"60%\" },\n");
    let rewrite = |order: &[usize], changed: &[(&str, &str)]| {
        assert_rewrite(NPCS, 7, json!({ "drops": drops(order) }), &[changed, &[comma]].concat())
    };
    rewrite(&[1, 2], &[(fang, "    # For the quest.\n\n")]);
    let replaced =
        "    # { item = 3, chance = \"10%\" }, # Hat\n    { item = 4, chance = \"1%\" },\n";
    rewrite(&[0, 3, 2], &[(hat, replaced)]);
    rewrite(&[1, 0, 2], &[(hat, ""), (fang, &format!("{hat}{fang}"))]);
    rewrite(&[4, 1, 2], &[("amount = [1, 2], chance = \"1/40\"", "chance = \"5%\"")]);
    rewrite(&[0, 1, 2, 3], &[("    # More", "    { item = 4, chance = \"1%\" },\n    # More")]);
}

#[test]
fn entries_and_lists_keep_the_form_that_they_were_written_in() {
    let phases = json!([{ "below": "10%", "say": "No!" }, { "below": "5%" }]);
    let changed = [
        ("[[npc.phases]]\nbelow = \"50%\"\n", ""),
        ("\"No!\"\n", "\"No!\"\n\n[[npc.phases]]\nbelow = \"5%\"\n"),
    ];
    assert_rewrite(NPCS, 8, json!({ "phases": phases }), &changed);
    let inline =
        "npc = [\n  { id = 1, name = 'Ann' }, # First.\n  { id = 2, name = 'Bo', level = 2 },\n]\n";
    assert_rewrite(inline, 2, json!({ "level": null, "hp": 4 }), &[("level = 2", "hp = 4")]);
}

#[test]
fn a_file_keeps_its_encoding_and_line_ends() {
    let encodings: [fn(&str) -> Vec<u8>; 3] = [
        |text| format!("\u{feff}{}", text.replace('\n', "\r\n")).into(),
        |text| encoding_rs::WINDOWS_1252.encode(text).0.into(),
        |text| format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect(),
    ];
    for encode in encodings {
        let disk = WorldOnDisk::new(encode(NPCS));
        disk.amend(8, json!({ "name": "Liché" })).unwrap();
        assert_eq!(fs::read(disk.path(NPC_FILE)).unwrap(), encode(&NPCS.replace("Lich", "Liché")));
    }
}

#[test]
fn a_broken_edit_writes_nothing_and_each_problem_names_its_field() {
    let disk = WorldOnDisk::new(NPCS);
    let rows =
        json!([{ "item": "Hat", "chance": "1%" }, { "item": 1, "chance": "x" }, { "item": 1 }]);
    let Err(Refusal::Broken(findings)) =
        disk.amend(7, json!({ "hp": -1, "drops": rows, "hue": 1 }))
    else {
        panic!()
    };
    let errors = findings.iter().filter(|finding| finding.is_error);
    assert!(errors.clone().all(|error| error.entry == Some(Key::Npc(7))));
    let fields = Vec::from_iter(errors.map(|error| error.field.as_str()));
    assert_eq!(fields, ["hp", "drops.0.item", "drops.1.chance", "drops.2", "hue"]);
    assert!(matches!(disk.amend(7, json!({ "id": 9 })), Err(Refusal::Impossible(_))));
    assert!(matches!(disk.amend(9, json!({})), Err(Refusal::Missing(_))));
    assert_eq!(disk.text(), NPCS);
}

#[test]
fn a_file_that_changed_meanwhile_is_not_overwritten() {
    let (disk, theirs) = (WorldOnDisk::new(NPCS), NPCS.replace("Lich", "Witch"));
    let refusal = disk.edit(|draft| {
        fs::write(disk.path(NPC_FILE), &theirs).unwrap();
        draft.amend(&Key::Npc(7), json!({ "hp": 1 }).as_object().unwrap())
    });
    assert!(matches!(refusal, Err(Refusal::Stale(_))));
    assert_eq!((disk.text(), fs::read_dir(disk.path("data")).unwrap().count()), (theirs, 2));
}

#[cfg(unix)]
#[test]
fn a_link_stays_a_link_a_mode_stays_and_a_read_only_file_is_refused() {
    use std::os::unix::fs::{PermissionsExt, symlink};

    let disk = WorldOnDisk::new(NPCS);
    let real = disk.path("elsewhere.toml");
    fs::rename(disk.path(NPC_FILE), &real).unwrap();
    symlink(&real, disk.path(NPC_FILE)).unwrap();
    fs::set_permissions(&real, PermissionsExt::from_mode(0o640)).unwrap();
    disk.amend(8, json!({ "hp": 1234 })).unwrap();
    assert!(disk.path(NPC_FILE).is_symlink() && disk.text().contains("1234"));
    assert_eq!(real.metadata().unwrap().permissions().mode() & 0o777, 0o640);
    fs::set_permissions(&real, PermissionsExt::from_mode(0o440)).unwrap();
    assert!(disk.amend(8, json!({ "hp": 1 })).unwrap_err().summary().ends_with("read-only"));
}

#[test]
fn an_undo_keeps_later_edits_elsewhere_and_refuses_to_cross_one() {
    let first = NPCS.replace("hp = 90", "hp = 91");
    let undo = |draft: &mut Draft<'_>| draft.undo(&[(NPC_FILE, Some(NPCS), Some(&first))]);
    let disk = WorldOnDisk::new(first.replace("0x28", "41"));
    disk.edit(undo).unwrap();
    assert_eq!(disk.text(), NPCS.replace("0x28", "41"));
    let disk = WorldOnDisk::new(NPCS.replace("hp = 90", "hp = 92"));
    assert!(matches!(disk.edit(undo), Err(Refusal::Stale(_))));
}

#[test]
fn an_undo_never_lands_on_another_entry_that_looks_the_same() {
    let npc =
        |id, hp| format!("[[npc]]\nid = {id}\nname = 'Twin'\nlevel = 1\narmor = 1\nhp = {hp}\n\n");
    let (before, after) = (npc(1, 5) + &npc(2, 9), npc(1, 9) + &npc(2, 9));
    let disk = WorldOnDisk::new(npc(2, 9) + &npc(1, 9));
    disk.edit(|draft| draft.undo(&[(NPC_FILE, Some(&before), Some(&after))])).unwrap();
    assert_eq!(disk.text(), npc(2, 9) + &npc(1, 5));
}

#[test]
fn spawns_allies_and_children_follow_a_rename() {
    let world = "npc = [{ id = 1, name = 'Cub', allies = ['cub', 2] }, { id = 2, name = 'Bear', children = ['CUB'] }]
        map = [{ id = 1, grid = '.', spawns = [{ npc = 'cuB', at = [0, 0] }] }]\n";
    for (name, reference) in [("Pup", "\"Pup\""), ("Bear", "1")] {
        let renamed = format!("{name:?}");
        let changed = [
            ("'Cub'", &*renamed),
            ("'cub'", reference),
            ("'CUB'", reference),
            ("'cuB'", reference),
        ];
        assert_rewrite(world, 1, json!({ "name": name }), &changed);
    }
}

#[test]
fn spawn_entries_rare_npcs_and_summons_follow_a_rename() {
    let world = "npc = [{ id = 1, name = 'Cub', type = 'passive', hp = 1 },
          { id = 2, name = 'Bear', type = 'passive', hp = 1, brain = 'tactical', talk = ['cub'], abilities = [{ name = 'Call', summon = 'CUB', cooldown_ms = 9000 }] }]
        map = [{ id = 1, grid = '...', spawns = [{ npc = 1, at = [0, 0] }] }]
        spawn_change = [{ map = 1, npc = 'cUB', amount = 2 }]
        [[spawn]]\nmap = 1\nnpc = 'cuB'\nat = [1, 0]
        [[spawn]]\nmap = 1\nnpc = 2\nat = [2, 0]\nrare = { npc = 'cUb', chance = '5%' }\n";
    let changed = ["'Cub'", "'CUB'", "'cUB'", "'cuB'", "'cUb'"].map(|old| (old, "\"Pup\""));
    assert_rewrite(world, 1, json!({ "name": "Pup" }), &changed);
}

const FEAST: &str = "
[[event]]
name = 'Feast'
from = 2001-12-24T18:00:00Z # Dusk.
until = 2001-12-27 06:00:00+01:00
";

#[test]
fn date_times_stay_as_written_through_an_edit_of_their_file_or_their_entry() {
    let text = format!("{NPCS}{FEAST}");
    assert_rewrite(&text, 8, json!({ "hp": 91 }), &[("hp = 90", "hp = 91")]);
    let (disk, key) = (WorldOnDisk::new(&text), Key::Other("event".into(), "\"Feast\"".into()));
    let doubled = json!({ "drop_multiplier": 2 });
    disk.edit(|draft| draft.amend(&key, doubled.as_object().unwrap())).unwrap();
    assert_eq!(disk.text(), text + "drop_multiplier = 2\n");
}

#[track_caller]
fn assert_told(old: &str, new: &str, expected: &[&str]) {
    let [old, new] = [old, new].map(|toml| WorldOnDisk::new(toml).world());
    assert_eq!(changes(&old, &new), expected);
}

#[test]
fn changes_to_events_extra_drops_and_conditions_are_told_in_words() {
    let rat = |rows: &str| format!("npc = [{{ id = 1, name = 'Rat', extra_drops = [{rows}] }}]");
    let low = "{ item = 'Fang', chance = '1 in 40', max_level = 4 }";
    let high = "{ item = 'Fang', chance = '5%', min_level = 5 }";
    let protected = high.replace("5%'", "6%', sure_by = 20");
    let old = rat(&format!("{low}, {high}"));
    let new = rat(&format!("{protected}, {{ item = 1, rate = 9, event = 'Feast', class = [1] }}"));
    let new = new + FEAST;
    assert_told(
        &old,
        &old.replace(&format!("{low}, {high}"), &high.replace("5%", "6%")),
        &[
            "Rat (NPC 1): extra_drops Fang at 5% (from level 5) -> Fang at 6% (from level 5)",
            "Rat (NPC 1): extra_drops - Fang at 1 in 40 (up to level 4)",
        ],
    );
    assert_told(
        &rat(high),
        &new,
        &[
            "Rat (NPC 1): extra_drops Fang at 5% (from level 5) -> Fang at 6% (from level 5, sure by kill 20)",
            "Rat (NPC 1): extra_drops + item 1 at rate 9 (class 1, during Feast)",
            r#"event "Feast" is new"#,
            r#"event "Feast": from unset -> "2001-12-24T18:00:00Z""#,
            r#"event "Feast": until unset -> "2001-12-27T06:00:00+01:00""#,
        ],
    );
}

fn den_with(spawns: &[&str]) -> String {
    let spawns = spawns.iter().map(|keys| format!("[[spawn]]\nmap = 1\n{keys}\n\n"));
    format!("{NPCS}[[map]]\nid = 1\ngrid = '...'\n\n{}", String::from_iter(spawns))
}

const WOLF: &str = "npc = 'Wolf'\nat = [0, 0]\nspeed = 2";
const LICH: &str = "npc = 8\nat = [1, 0]\nspeed = 3";

#[test]
fn a_spawn_that_is_added_moved_or_removed_is_no_change_to_the_others() {
    let (old, pack) = (den_with(&[WOLF, LICH]), WOLF.replace("speed", "amount"));
    let told = |spawns: &[&str], expected: &[&str]| assert_told(&old, &den_with(spawns), expected);
    told(&[LICH], &["spawn of Wolf on map 1 at [0, 0] is gone"]);
    told(
        &[&pack, WOLF, LICH],
        &[
            "spawn of Wolf on map 1 at [0, 0] is new",
            "spawn of Wolf on map 1 at [0, 0]: amount unset -> 2",
        ],
    );
    told(
        &[&LICH.replace("[1", "[2"), WOLF],
        &["spawn of NPC 8 on map 1 at [2, 0]: at [1, 0] -> [2, 0]"],
    );
}

#[test]
fn an_undo_of_a_change_to_a_spawn_keeps_a_spawn_that_was_added_before_it() {
    let (faster, new) = (LICH.replace('3', "0"), "npc = 7\nat = [2, 0]");
    let [before, after] = [LICH, &faster].map(|lich| den_with(&[WOLF, lich]));
    let disk = WorldOnDisk::new(den_with(&[new, WOLF, &faster]));
    disk.edit(|draft| draft.undo(&[(NPC_FILE, Some(&before), Some(&after))])).unwrap();
    assert_eq!(disk.text(), den_with(&[new, WOLF, LICH]));
}

const SHOPS: &str =
    "npc = [{ id = 1, name = 'Ann', type = 'shop' }, { id = 2, name = 'Bo', type = 'shop' }]
    shop = [
      { name = 'Stall', npcs = ['ann'], trades = [{ item = 'Fang', buy = 9, sell = 1 }] },
      { name = 'Stall', npcs = ['Bo'], trades = [{ item = 3, buy = 5 }] },
    ]\n";

#[test]
fn a_shop_follows_the_rename_of_its_keeper_even_if_its_own_name_is_shared() {
    let changed = [("'Ann'", "\"Eve\""), ("'ann'", "\"Eve\"")];
    assert_rewrite(SHOPS, 1, json!({ "name": "Eve" }), &changed);
}

#[test]
fn changes_to_shops_trainers_and_ranges_are_told_key_by_key() {
    let old = format!(
        "{SHOPS}{}\nspell = [{{ id = 1, name = 'Mend' }}]
        trainer = [{{ name = 'School', npcs = [], skills = [{{ spell = 'Mend', price = 5 }}] }}]",
        ITEMS
    );
    let new = old
        .replace("buy = 9", "buy = 12")
        .replace("item = 3", "item = 4")
        .replace("price = 5", "price = 5, level = 2")
        .replace(r#"name = "Fang""#, r#"name = "Fang", range = 3"#);
    let [old, new] = [old, new].map(|toml| World::inline(&toml).unwrap());
    assert_eq!(
        changes(&old, &new),
        [
            "Fang (item 2): range unset -> 3",
            r#"shop "Stall": trades "Fang": buy 9 -> 12"#,
            r#"shop "Stall" #2: trades + { item = 4, buy = 5 }"#,
            r#"shop "Stall" #2: trades - { item = 3, buy = 5 }"#,
            r#"trainer "School": skills "Mend": level unset -> 2"#,
        ]
    );
}

#[test]
fn an_undo_removes_a_new_file_and_brings_back_a_lost_one_but_only_in_the_data_folder() {
    let disk = WorldOnDisk::new(NPCS);
    disk.edit(|draft| draft.undo(&[(NPC_FILE, None, Some(NPCS))])).unwrap();
    assert!(!disk.path(NPC_FILE).exists());
    disk.edit(|draft| draft.undo(&[(NPC_FILE, Some(NPCS), None)])).unwrap();
    assert_eq!(disk.text(), NPCS);
    assert!(disk.edit(|draft| draft.undo(&[("data/../x.toml", Some(""), None)])).is_err());
}

#[test]
fn a_setting_is_written_among_the_config_files_comments_and_undone_by_its_key() {
    let disk = WorldOnDisk::new(NPCS);
    let (config, before) = (|| fs::read_to_string(disk.path(CONFIG)).unwrap(), disk.world());
    let original = config();
    let after =
        disk.edit(|draft| draft.configure("rules.drop_multiplier", Some(&json!(1.5)))).unwrap();
    assert_eq!(config(), format!("{original}drop_multiplier = 1.5\n"));
    let [before, after] = [before, after].map(|world| decode_text(&world.source()[CONFIG]));
    disk.edit(|draft| draft.undo(&[(CONFIG, Some(&before), Some(&after))])).unwrap();
    assert_eq!(config(), original);

    let fixed = World::load(disk.path(CONFIG), &["rules.drop_multiplier=3"]).unwrap();
    assert!(Draft::new(&fixed).configure("rules.drop_multiplier", None).is_err());
}

#[test]
fn changes_are_listed_by_entry_and_key() {
    let disk = WorldOnDisk::new(NPCS);
    let before = disk.world();
    disk.amend(7, json!({ "hp": 50, "level": 2, "talk": null, "drops": drops(&[4, 2, 3]) }))
        .unwrap();
    fs::write(disk.path(CONFIG), "rules.sight = 4").unwrap();
    fs::write(disk.path("data/more.toml"), "item = [{ id = 9, name = 'Orb' }]").unwrap();
    assert_eq!(
        changes(&before, &disk.world()),
        [
            "rules.sight 9 -> 4",
            "Wolf (NPC 7): drops 1-2 Fang at 1/40 -> Fang at 5%",
            "Wolf (NPC 7): drops + item 4 at 1%",
            "Wolf (NPC 7): drops - item 3 at 10%",
            "Wolf (NPC 7): hp 40 -> 50",
            "Wolf (NPC 7): level unset -> 2",
            "Wolf (NPC 7): talk - \"Grrr, café.\"",
            "Orb (item 9) is new",
        ]
    );
    let commented = WorldOnDisk::new(format!("{NPCS}# More.")).world();
    assert_eq!(changes(&before, &commented), ["data/npcs.toml: comments or layout changed"]);
}

proptest! {
    #![proptest_config(seeded())]

    #[test]
    fn any_edits_read_back_as_given_and_leave_other_entries_alone(
        edits in prop::collection::vec((
            7..=8i32,
            prop::option::of(prop::collection::vec("[ -~é]{0,9}", 0..3)),
            prop::option::of(prop::sample::subsequence(vec![0, 1, 2, 3, 4], 0..=5).prop_shuffle()),
            prop::option::of(prop::sample::subsequence(vec!["90%", "50%", "20%", "10%"], 0..=4)),
        ), 1..4),
    ) {
        let disk = WorldOnDisk::new(NPCS);
        let fields = |world: &World| Vec::from_iter(world.entries().by_key.iter().map(|(key, entry)| (key.clone(), entry.fields.clone())));
        let mut expected = BTreeMap::from_iter(fields(&disk.world()));
        for (id, talk, order, phases) in edits {
            let phases = phases.map(|phases| Value::from_iter(phases.iter().map(|below| json!({ "below": below }))));
            let changed = json!({ "talk": talk, "drops": order.map(|order| drops(&order)), "phases": phases });
            let entry = expected.get_mut(&Key::Npc(id)).unwrap();
            entry.extend(changed.as_object().unwrap().clone());
            entry.retain(|_, value| !value.is_null());
            disk.amend(id, changed).unwrap();
            prop_assert_eq!(&BTreeMap::from_iter(fields(&disk.world())), &expected);
        }
        for comment in ["# The beasts.", "# Howls.", "# Not a dog.", "# Forty.", "# The end."] {
            prop_assert!(disk.text().contains(comment));
        }
    }
}

#[test]
fn a_change_deep_in_a_chest_is_told_by_its_tile() {
    let world = |minutes| {
        let refills = format!(
            "{{ item = 1, amount = 5, minutes = 1, slot = 0 }}, {{ item = 2, minutes = {minutes} }}"
        );
        let map = format!(
            "[[map]]\nid = 1\ngrid = '..'\nchests = [{{ at = [1, 0], refills = [{refills}] }}]"
        );
        World::inline(&format!("{ITEMS}\n{map}")).unwrap()
    };
    let told = changes(&world(7), &world(9)).join("\n");
    assert!(told.contains("chests [1, 0]: refills 2: minutes 7 -> 9"), "{told}");
}
