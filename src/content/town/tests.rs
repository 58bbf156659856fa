use eolib::protocol::map::MapTileSpec;

use super::*;
use crate::content::tests::{errors, load, warnings};
use crate::protocol::geometry::at;
use crate::{World, WorldError};

const GOODS: &str = r#"
    item = [
      { id = 1, name = "Gold" }, { id = 2, name = "Harp", type = "weapon", spec1 = 49 },
      { id = 3, name = "Gown", type = "armor" }, { id = 4, name = "Tux", type = "armor", spec2 = 1 },
      { id = 5, name = "Band", type = "ring" },
    ]
    spell = [{ id = 1, name = "Bard", type = "bard" }]
    npc = [{ id = 1, name = "Host", type = "inn" }, { id = 2, name = "Cat" }]
    [[map]]
    id = 1
    grid = "..#.A18"
    legend = { A = { tile = "arena" }, 1 = { tile = "board1" }, 8 = { tile = "board8" } }
    [[map]]
    id = 2
    grid = ".""#;

const TOWN: &str = r#"
    jail = [2, 0, 0]
    instruments = ["Harp"]
    wedding = { ring = "Band", dress = "Gown", suit = 4, music = 40 }
    arena = [{ map = 1, seconds = 30, block = 3, exit = [1, 0], gates = [{ from = [0, 0], to = [4, 0] }] }]
    [kit]
    items = [{ item = "Gold", amount = 50 }, { item = "Harp" }]
    spells = [{ spell = "Bard", level = 3 }]
    class = 0
    facing = "up"
    female_wears = ["Gown", "Band", "Band"]
    male_wears = ["Tux"]
    [[home]]
    name = "Wanderer"
    spawn = [1, 0, 0]
    later_spawn = [1, 1, 0]
    from_level = 0
    [[home]]
    key = "port"
    name = "Côte"
    spawn = [1, 3, 0]
    room = [1, 1, 0]
    npcs = ["Host"]
    questions = [{ ask = "Où?", answer = "là" }]"#;

fn world(town: &str) -> Result<World, WorldError> {
    load(&[("data/goods.toml", GOODS), ("data/town.toml", town)])
}

fn lines(problems: Vec<String>) -> Vec<String> {
    problems.iter().map(|it| it.replace("data/town.toml:", "")).collect()
}

#[test]
fn a_town_loads_whole() {
    let world = world(TOWN).unwrap();
    assert_eq!(warnings(&world), [""; 0]);
    let (town, spot) = (&world.content.town, |x| Spot { map: 1, tile: at(x, 0) });
    let port = Home {
        key: "port".into(),
        name: "Côte".into(),
        spawn: spot(3),
        room: Some(spot(1)),
        npcs: [1].into(),
        questions: vec![("Où?".into(), "là".into())],
        ..Home::default()
    };
    assert_eq!(town.inn_of(1), Some(&port));
    let default = town.home_of("gone", 7).unwrap();
    assert_eq!((default.key.as_str(), default.later_spawn), ("Wanderer", Some(spot(1))));
    let gates = vec![(at(0, 0), at(4, 0))];
    assert_eq!(town.arenas[&1], Arena { period_ms: 30_000, block: 3, gates, exit: Some(at(1, 0)) });
    let worn = [vec![3, 5, 5], vec![4]];
    assert_eq!(
        town.kit,
        Kit {
            items: [(1, 50), (2, 1)].into(),
            spells: [(1, 3)].into(),
            worn,
            class: 0,
            facing: 2.into()
        }
    );
    assert_eq!(
        town.wedding,
        Wedding { ring: 5, clothes: [vec![3], vec![4]], music: 40, effect: 1, wait_seconds: 15 }
    );
    assert_eq!((town.jail.unwrap().map, &town.instruments), (2, &[2].into()));
    let specs = world.content.maps[&1].fixtures.specs().map(|(_, spec)| spec);
    assert_eq!(
        Vec::from_iter(specs),
        [MapTileSpec::Arena, MapTileSpec::Board1, MapTileSpec::Board8]
    );
}

#[test]
fn every_fault_of_a_home_or_an_arena_is_named_by_its_line() {
    let town = r#"[[home]]
        name = "Port"
        spawn = [3, 0, 0]
        from_level = 2
        npcs = ["Host", "Cat"]
        questions = [{ ask = "Why?" }]
        [[home]]
        name = "port"
        spawn = [1, 7, 0]
        from_level = 2
        npcs = [1]
        rom = [1, 0, 0]
        [[arena]]
        map = 1
        gates = [{ from = [0, 0], to = [1, 0] },
          { from = [0, 0], to = [1, 1] }]
        [[arena]]
        map = 1
        gates = []"#;
    assert_eq!(
        lines(errors(world(town))),
        [
            "3: spawn is map 3 at (0, 0), but there is no such map",
            r#"5: NPC 2 is of type friendly, so clients will not ask it for an inn; give it type = "inn""#,
            "6: this questions entry has no answer",
            r#"8: there is a home with the key "port" already, at 2; give each a key of its own"#,
            "9: spawn is map 1 at (7, 0), but that map is 7 by 1 tiles",
            "10: there is a home from level 2 already, at 4; keep one",
            "11: NPC 1 keeps an inn already, at 5; an NPC keeps only one",
            r#"12: unknown key "rom"; did you mean "room"?"#,
            "16: to is map 1 at (1, 1), but that map is 7 by 1 tiles",
            "16: map 1 at (0, 0) has a gate already, at 15; a tile leads to one place",
            "18: map 1 has an arena already, at 14; a map has only one",
            "19: an arena needs a gate, such as { from = [1, 5], to = [3, 2] }",
        ]
    );
}

#[test]
fn an_item_that_does_not_suit_its_use_is_refused() {
    let town = r#"instruments = ["Gold"]
        wedding = { dress = "Tux", suit = "Band" }
        [kit]
        items = [{ item = 1 }, { item = "Gold" }]
        spells = ["Bart"]
        male_wears = ["Gold", "Harp", "Harp"]"#;
    assert_eq!(
        lines(errors(world(town))),
        [
            r#"1: item 1 in instruments cannot be held in the hand; give it type = "weapon""#,
            "2: item 4 in dress is armor for gender 1, not 0",
            "2: item 5 in suit is of type ring, not armor",
            "4: item 1 is in the kit already, at 4; list it once, with the whole amount",
            r#"5: there is no spell named "Bart"; did you mean "Bard"?"#,
            "6: item 1 in male_wears is of type general, which cannot be worn",
            "6: item 2 in male_wears is one weapon too many",
        ]
    );
}

#[test]
fn what_will_not_work_as_meant_is_warned_of() {
    let town = r#"jail = [1, 2, 0]
        home = [{ name = "A", spawn = [1, 0, 0], questions = [{ ask = "?", answer = "!" }] }]"#;
    assert_eq!(
        lines(warnings(&world(town).unwrap())),
        [
            "data/goods.toml:8: NPC 1 is of type inn, but has nothing to offer; name it in the npcs of a [[home]]",
            "1: jail is map 1 at (2, 0), but nobody can stand on that tile",
            "1: the jail is on the map where characters start, so scrolls will not work there; give it a map of its own",
            "2: nobody asks this home's questions; name an innkeeper in its npcs",
        ]
    );
}
