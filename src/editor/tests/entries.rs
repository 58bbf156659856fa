//! Adding, renaming and deleting entries.

use super::*;

fn kind(list: &str) -> &'static Kind {
    KINDS.iter().find(|kind| kind.list == list).unwrap()
}

impl WorldOnDisk {
    fn add(&self, list: &str, fields: Value) -> Result<World, Refusal> {
        self.edit(|draft| {
            draft.add(NPC_FILE, &Key::of_new(list), fields.as_object().unwrap()).map(drop)
        })
    }

    pub(super) fn key(&self, list: &str, id: &str) -> Key {
        self.world().entries().find(list, id).unwrap().0.clone()
    }

    fn delete(&self, list: &str, id: &str) -> Result<World, Refusal> {
        self.edit(|draft| draft.delete(&self.key(list, id)))
    }
}

fn faulty_fields(outcome: Result<World, Refusal>, about: &Key) -> Vec<String> {
    let Err(Refusal::Broken(findings)) = outcome else { panic!("{outcome:?}") };
    let errors = findings.into_iter().filter(|it| it.is_error && it.entry.as_ref() == Some(about));
    errors.map(|error| error.field).collect()
}

#[test]
fn adding_an_entry_and_deleting_it_leaves_the_file_as_it_was() {
    let lines = "npc = [\n  # First.\n  { id = 1, name = 'Ann' }, # Kind.\n]\n";
    for text in [NPCS, lines, "npc = [{ id = 1, name = 'Ann' }] # All.\n", "# None yet.\n", ""] {
        let disk = WorldOnDisk::new(text);
        let world = disk.add("npc", json!({ "id": 20, "name": "Bat", "talk": ["Eek"] })).unwrap();
        assert_eq!(world.content.npcs[&20].first_phase.talk, ["Eek"]);
        assert!(disk.text().starts_with(&text[..text.len().min(10)]), "{}", disk.text());
        disk.delete("npc", "20").unwrap();
        assert_eq!(disk.text(), text);
    }
}

#[test]
fn a_deleted_entry_takes_its_parts_and_leaves_the_comments_above_it() {
    let disk = WorldOnDisk::new(NPCS);
    disk.delete("npc", "8").unwrap();
    disk.delete("npc", "7").unwrap();
    let table = &NPCS[NPCS.find("[[drop_table]]").unwrap()..];
    assert_eq!(disk.text(), format!("# The beasts.\n\n# Howls.\n\n{table}"));
}

#[test]
fn a_mistake_in_a_new_entry_or_in_one_of_two_alike_is_named_by_its_field() {
    let text = format!("{SHOPS}map = [{{ id = 1, grid = '.' }}]\n");
    let disk = WorldOnDisk::new(&text);
    for (list, fields, faulty) in [
        ("spawn", json!({ "map": 1, "npc": "Nobody", "at": [0] }), &["npc", "at"][..]),
        ("event", json!({ "name": 5, "from": "soon", "until": "18:00" }), &["name", "from"]),
        ("npc", json!({ "id": 2, "name": "Cy" }), &["id"]),
        ("npc", json!({ "id": 3, "name": " ANN" }), &["name"]),
        ("item", json!({ "id": 9 }), &[""]),
    ] {
        assert_eq!(faulty_fields(disk.add(list, fields), &Key::of_new(list)), faulty);
    }
    let (second, edit) =
        (disk.key("shop", "stall #2"), json!({ "name": "Booth", "min_level": -1 }));
    let outcome = disk.edit(|draft| draft.amend(&second, edit.as_object().unwrap()));
    assert_eq!((faulty_fields(outcome, &second), disk.text()), (vec!["min_level".into()], text));
}

const USED: &str = r#"
    spell = [{ id = 1, name = "Mend", heal_hp = 1 }, { id = 2, name = "Zap" }]
    item = [{ id = 5, name = "Key", type = "key", spec1 = 3 }, { id = 6, name = "Orb" }]
    bound_items = ["ORB"]
    commands.item = 2
    kit = { items = [{ item = "Orb" }], spells = ["Mend"] }
    event = [{ name = "Feast", from = 2001-01-01T00:00:00Z, until = 2002-01-01T00:00:00Z }]
    drop_table = [{ name = "Spoils", event = "feast", drops = [
      { item = "Orb", chance = "1%" }, # Rare.
    ] }]
    npc = [
      { id = 1, name = "Imp", type = "passive", hp = 1, allies = [1], drop_tables = ["spoils"] },
      { id = 2, name = "Lich", brain = "tactical", abilities = [{ summon = 1 }, { spell = 1, range = 2 }] },
      { id = 3, name = "Sage", type = "quest", behavior = 4 },
      { id = 4, name = "Ann", type = "shop" },
    ]
    shop = [{ name = "Stall", npcs = [4], crafts = [{ item = 3, from = [{ item = "orb" }] }] }]
    spawn = [{ map = 1, npc = "Lich", at = [0, 0], event = "Feast" }]
    map = [{ id = 1, name = "Den", grid = "..", spawns = [{ npc = 9, at = [0, 0] }], chests = [{ at = [1, 0], key = 3, refills = [{ item = 4, minutes = 1 }, { item = 7, minutes = 1 }] }] }]
    [[quest]]
    id = 4
    script = """
    main { questname "Hunt" version 1 }
    state Begin { action AddNpcText(4, "Hi") rule KilledNpcs(1, 2) goto Paid }
    state Paid { action GiveSpell(2) action GiveItem(8) rule LostItems(6) goto Begin }
    """
"#;

#[test]
fn what_is_in_use_is_not_deleted_and_all_its_users_are_named() {
    let disk = WorldOnDisk::new(USED);
    for (list, id, expected) in [
        ("npc", "1", "Lich (NPC 2), Hunt (quest 4)"),
        ("npc", "2", "spawn of Lich on map 1 at [0, 0], Den (map 1)"),
        ("npc", "3", "Hunt (quest 4)"),
        ("npc", "4", r#"shop "Stall""#),
        ("item", "1", "the game, as its money"),
        ("item", "4", "Den (map 1)"),
        ("item", "5", "Den (map 1)"),
        (
            "item",
            "6",
            r#"drop table "Spoils", shop "Stall", bound_items, kit.items, Hunt (quest 4)"#,
        ),
        ("spell", "1", "Lich (NPC 2), kit.spells"),
        ("spell", "2", "Hunt (quest 4)"),
        ("drop_table", "Spoils", "Imp (NPC 1)"),
        ("event", "Feast", r#"drop table "Spoils", spawn of Lich on map 1 at [0, 0]"#),
    ] {
        let Err(Refusal::InUse(_, users)) = disk.delete(list, id) else { panic!("{list} {id}") };
        assert_eq!(Vec::from_iter(users.into_iter().map(|it| it.title)).join(", "), expected);
    }
    assert_eq!(disk.text(), USED);
    assert!(!disk.delete("item", "2").unwrap().content.items.contains_key(&2));
}

#[test]
fn all_that_names_an_item_a_spell_or_an_event_follows_its_new_name() {
    for (list, id, spellings) in [
        ("item", "6", &["Orb", "ORB", "orb"][..]),
        ("spell", "1", &["Mend"]),
        ("event", "Feast", &["Feast", "feast"]),
    ] {
        let (disk, edit) = (WorldOnDisk::new(USED), json!({ "name": "New" }));
        disk.edit(|draft| draft.amend(&disk.key(list, id), edit.as_object().unwrap())).unwrap();
        assert_eq!(
            disk.text(),
            spellings.iter().fold(USED.into(), |text: String, old| text.replace(old, "New"))
        );
    }
}

#[test]
fn a_new_id_is_none_that_is_held_or_that_a_map_or_a_quest_names() {
    let world = WorldOnDisk::new(USED).world();
    assert_eq!(unused_id(&world, "item", 0, &[9, 500].into()), 10);
    assert_eq!([4, 8].map(|floor| unused_id(&world, "npc", floor, &[].into())), [5, 10]);
}

#[test]
fn a_copy_has_a_name_of_its_own_and_no_id_or_keeper() {
    let disk = WorldOnDisk::new(SHOPS);
    for name in ["Stall copy", "Stall copy 2"] {
        let world = disk.world();
        let copy = copy_of(&world, kind("shop"), world.entries().find("shop", "Stall").unwrap().1);
        let shops = disk.add("shop", copy.into()).unwrap().content.shops.clone();
        let copy = shops.last().unwrap();
        assert_eq!((&*copy.name, copy.npcs.len(), &copy.trades), (name, 0, &shops[0].trades));
    }
    let files = ["shop", "item", "spawn"].map(|list| file_for(&disk.world(), kind(list)));
    assert_eq!(files, [NPC_FILE, "data/items.toml", "data/spawns.toml"]);
}

#[test]
fn a_change_for_many_rounds_and_leaves_alone_what_follows_a_setting() {
    let changed = |changes: Value| {
        let changes: Vec<BulkChange> = serde_json::from_value(changes).unwrap();
        let old = json!({ "hp": 25, "level": 1, "panic": "5%", "preferred_distance": 3 });
        bulk_edit(kind("npc"), old.as_object().unwrap(), &changes)
            .map(Value::from)
            .map_err(|it| it.summary())
    };
    let more = |key| json!({ "key": key, "how": "percent", "value": 10 });
    let plus = |key| json!({ "key": key, "how": "add", "value": 2 });
    let unset = json!({ "key": "panic", "how": "set", "value": null });
    let changes = json!([
        more("hp"),
        plus("hp"),
        more("level"),
        more("preferred_distance"),
        plus("armor"),
        plus("sight"),
        unset
    ]);
    assert_eq!(
        changed(changes),
        Ok(json!({ "hp": 30, "preferred_distance": 3.3, "armor": 2, "panic": null }))
    );
    assert!(changed(json!([more("panic")])).unwrap_err().contains("not a number"));
    assert!(changed(json!([more("armour")])).unwrap_err().ends_with(r#"did you mean "armor"?"#));
}

#[test]
fn an_npc_that_a_setting_names_is_not_deleted() {
    let disk = WorldOnDisk::new(NPCS);
    fs::write(disk.path(CONFIG), "rules.kill_steal_except = [8]\nrules.pk_except = [7]").unwrap();
    let refusal = disk.delete("npc", "8").unwrap_err();
    assert!(refusal.summary().ends_with("used by rules.kill_steal_except"));
    disk.delete("npc", "7").unwrap();
}
