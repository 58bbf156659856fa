use eolib::protocol::map::*;
use proptest::prelude::*;

use super::*;
use crate::World;
use crate::content::pubs::tests::parse;
use crate::content::report::Report;
use crate::content::rid;
use crate::content::tests::{errors, warnings};
use crate::testing::kit::seeded;

const RAT: &str = "npc = [{ id = 1, name = 'Rat' }]";

const YARD: &str = r#"[[map]]
id = 3
name = "Café"
grid = '''
  #.:
  .T.
'''
legend = { T = { tile = "chest", object = 7 } }
spawns = [{ npc = "Rat", at = [0, 1], amount = 2, speed = 3, respawn_seconds = 9 }]
warps = [{ at = [2, 1], to = [3, 1, 0], door = true }]"#;

/// A small map with a spawn and a warp, as eolib has it.
pub fn yard() -> Emf {
    Emf {
        name: "Yard".into(),
        ..parse(&World::inline(&format!("{RAT}\n{YARD}")).unwrap().content.maps[&3].file)
    }
}

fn read(file: impl Into<Bytes>) -> Result<(Map, Vec<String>), String> {
    let mut report = Report::default();
    let map = Map::from_emf(1, file.into(), Place::file("1.emf"), &mut report)?;
    Ok((map, report.warnings.into_iter().map(|warning| warning.message).collect()))
}

#[test]
fn a_grid_becomes_a_map_that_clients_can_read() {
    let map = World::inline(&format!("{RAT}\n{YARD}")).unwrap().content.maps[&3].clone();
    let emf: Emf = parse(&map.file);
    assert_eq!((&*emf.name, emf.width, emf.height), ("Café", 2, 1));
    assert_eq!(
        emf.npcs,
        [MapNpc { coords: at(0, 1), id: 1, spawn_type: 3, spawn_time: 9, amount: 2 }]
    );
    assert_eq!(
        emf.graphic_layers[1].graphic_rows[1],
        MapGraphicRow { y: 1, tiles: vec![MapGraphicRowTile { x: 1, graphic: 7 }] }
    );
    assert_eq!(
        emf.warp_rows[0].tiles[0].warp,
        MapWarp { destination_map: 3, destination_coords: at(1, 0), level_required: 0, door: 1 }
    );
    use Terrain::*;
    assert_eq!(map.terrain, [Solid, Open, PlayersOnly, Open, Solid, PlayersOnly]);

    let edited =
        World::inline(&format!("{RAT}\n{}", YARD.replace("object = 7", "object = 8"))).unwrap();
    assert_ne!(rid::of(&edited.content.maps[&3].file), rid::of(&map.file));
}

#[test]
fn a_bad_grid_is_reported_on_the_line_of_its_row() {
    let map = "[[map]]\nid = 1\ngrid = '''\n...\n\n..\n.?.\n'''\n[[map]]\nid = 2\ngrid = '.'\nwarps = [{ at = [1, 0], to = [1, 0, 0] }]";
    assert_eq!(
        errors(World::inline(map)),
        [
            "inline world:6: this row is 2 tiles wide, but the first is 3",
            "inline world:7: '?' is not in the legend, which has #.:",
            "inline world:12: the warp at (1, 0) is off the grid; tiles count from 0",
        ]
    );
}

#[test]
fn faulty_spawns_and_warps_are_reported_and_made_inert() {
    let map = r#"[[map]]
id = 1
grid = '....'
spawns = [
  { npc = "Ratt", at = [0, 0] },
  { npc = 1, at = [4, 0] },
  { npc = 1, at = [0, 0], amount = 250 },
  { npc = 1, at = [1, 0], amount = 5 },
]
warps = [
  { at = [2, 0], to = [9, 0, 0] },
  { at = [3, 0], to = [1, 4, 0] },
]"#;
    let world = World::inline(&format!("{RAT}\n{map}")).unwrap();
    assert_eq!(
        warnings(&world),
        [
            r#"6: nothing spawns here: there is no NPC named "Ratt"; did you mean "Rat"?"#,
            "7: spawn 1, of NPC 1 at (4, 0), is off the map; nothing spawns",
            "9: spawn 3, of NPC 1 at (1, 0), passes the limit of 252 NPCs on a map; 2 of its 5 spawn",
            "12: the warp at (2, 0) leads to map 9, which is missing; it does nothing",
            "13: the warp at (3, 0) lands at (4, 0), off the edge of map 1; it does nothing",
        ]
        .map(|warning| format!("inline world:{warning}"))
    );
    let map = &world.content.maps[&1];
    assert_eq!(
        (map.spawns.iter().map(|spawn| spawn.amount).sum::<i32>(), map.warps().count()),
        (252, 0)
    );
}

#[test]
fn oddities_of_an_emf_are_warnings_and_its_bytes_are_kept() {
    let mut emf = yard();
    emf.npcs[0].spawn_type = 11;
    emf.tile_spec_rows[0].tiles[0].tile_spec = MapTileSpec::from(173);
    emf.items.push(MapItem::default());
    (emf.relog_x, emf.relog_y) = (1, 0);
    let file = [&crate::protocol::serialize(&emf).unwrap()[..], b"xy"].concat();
    let (map, warnings) = read(file.clone()).unwrap();
    assert_eq!(
        warnings,
        [
            "has 2 spare bytes after the map; they are kept",
            "unknown tile spec 173 on 1 tiles, the first at (0, 0); they act as plain tiles",
            "chest item 1 is at (0, 0), where there is no chest; it does nothing",
            "spawn 1, of NPC 1 at (0, 1), has speed 11; it acts as speed 7",
        ]
    );
    assert_eq!(
        (map.file.to_vec(), map.spawns[0].speed, map.terrain(at(0, 0)), map.relog),
        (file, 7, Terrain::Open, Some(at(1, 0)))
    );
}

#[test]
fn a_map_cut_anywhere_before_its_signs_is_refused() {
    let file = crate::protocol::serialize(&yard()).unwrap();
    for length in 3..file.len() - 1 {
        assert!(
            read(file.slice(..length)).unwrap_err().starts_with("is cut short in its"),
            "{length} bytes"
        );
    }
    assert!(read(file.slice(..file.len() - 1)).is_ok(), "old maps have no signs");
    assert_eq!(read(&b"PNG"[..]).unwrap_err(), "is not a map: it does not start with EMF");
}

proptest! {
    #![proptest_config(seeded())]

    #[test]
    fn a_damaged_map_is_refused_or_usable(damage in prop::collection::vec((any::<prop::sample::Index>(), prop::sample::select(vec![0u8, 1, 2, 200, 254, 255])), 1..6)) {
        let mut file = crate::protocol::serialize(&yard()).unwrap().to_vec();
        for (index, byte) in damage {
            *index.get_mut(&mut file) = byte;
        }
        if let Ok((map, _)) = read(file) {
            prop_assert_eq!(map.terrain.len() as i32, map.width * map.height);
            prop_assert!(map.spawns.iter().all(|spawn| (0..=7).contains(&spawn.speed) && spawn.amount >= 0 && spawn.seconds[0] >= 0));
        }
    }
}

#[test]
fn a_warp_on_or_into_a_wall_is_reported() {
    let map = "[[map]]\nid = 1\ngrid = '#..'\nwarps = [\n{ at = [0, 0], to = [1, 1, 0] },\n{ at = [2, 0], to = [1, 0, 0] }]";
    assert_eq!(
        warnings(&World::inline(map).unwrap()),
        [
            "inline world:5: the warp at (0, 0) is on a wall, so nobody can step on it",
            "inline world:6: the warp at (2, 0) lands in a wall on map 1 at (0, 0), where a player may be stuck",
        ]
    );
}

#[test]
fn a_spawn_by_a_name_that_two_npcs_share_is_an_error() {
    let world = format!("npc = [{{ id = 1, name = 'Rat' }}, {{ id = 4, name = 'Rat' }}]\n{YARD}");
    assert_eq!(
        errors(World::inline(&world)),
        [r#"inline world:10: more than one NPC is named "Rat"; use one of the ids 1, 4"#]
    );
}

#[test]
fn a_grid_writes_its_chests_signs_and_effects_into_the_map_file() {
    use eolib::protocol::map::{MapTileSpec, MapTimedEffect};
    let world = World::inline(
        r#"item = [{ id = 1, name = "Gold" }, { id = 2, name = "Key", type = "key", spec1 = 2 }]
        [[map]]
        id = 1
        pk = true
        scrolls = false
        effect = "quake2"
        legend = { "^" = { tile = "spikes" }, t = { tile = "timed_spikes" }, h = { tile = "hidden_spikes" } }
        grid = "^th.#."
        chests = [
          { at = [3, 0], refills = [{ item = "Gold", amount = 50, minutes = 10 }, { item = 2, minutes = 1 }] },
          { at = [4, 0], key = 2 },
        ]
        signs = [{ at = [5, 0], title = "Café", text = "Grüße" }, { at = [0, 0], text = "" }]"#,
    )
    .unwrap();
    assert_eq!(warnings(&world), [""; 0]);
    let fixtures = &world.content.maps[&1].fixtures;
    assert!(fixtures.is_pk && fixtures.forbids_scrolls && fixtures.has_timed_spikes);
    assert_eq!(fixtures.effect, MapTimedEffect::Quake2);
    use MapTileSpec::{Chest, HiddenSpikes, Spikes, TimedSpikes};
    let specs = Vec::from_iter(fixtures.specs().map(|(_, spec)| spec));
    assert_eq!(specs, [Spikes, TimedSpikes, HiddenSpikes, Chest, Chest]);
    let [open, locked] = [3, 4].map(|x| fixtures.chest(at(x, 0)).unwrap());
    let refills = open.refills.iter().map(|it| (it.slot, it.item, it.amount, it.minutes));
    assert_eq!(Vec::from_iter(refills), [(0, 1, 50, 10), (1, 2, 1, 1)]);
    assert_eq!((open.key, locked.key, locked.refills.len()), (0, 2, 0));
    let sign = fixtures.sign(at(5, 0)).unwrap();
    assert_eq!([&sign.title, &sign.text], ["Café", "Grüße"]);
}

#[test]
fn faulty_chests_and_signs_are_named_by_line() {
    let map = r#"[[map]]
        id = 1
        grid = "..."
        chests = [{ at = [0, 0] }, { at = [0, 0] }, { at = [3, 0] }]
        signs = [{ at = [1, 0], text = "a~b" }, { at = [0, 1], text = "" }]"#;
    assert_eq!(
        errors(World::inline(map)),
        [
            "4: there is already a chest at (0, 0)",
            "4: the chest at (3, 0) is off the grid; tiles count from 0",
            "5: a map file's scrambling cannot carry '~'; use another character",
            "5: the sign at (0, 1) is off the grid; tiles count from 0",
        ]
        .map(|error| format!("inline world:{error}"))
    );
}

#[test]
fn refills_keys_and_scrolls_that_cannot_work_are_warned_of() {
    let world = World::inline(
        r#"item = [
          { id = 1, name = "Home", type = "teleport" },
          { id = 2, name = "Lost", type = "teleport", spec1 = 9 },
          { id = 3, name = "Far", type = "teleport", spec1 = 1, spec2 = 4 },
        ]
        [[map]]
        id = 1
        grid = "...."
        warps = [{ at = [0, 0], to = [1, 3, 0], key = 2 }]
        chests = [
          { at = [1, 0], key = 2, refills = [{ item = 7, minutes = 1 }] },
          { at = [2, 0], key = 3, refills = [{ item = 3, minutes = 1 }] },
        ]"#,
    )
    .unwrap();
    let hint = r#"so nobody can open it; add an item with type = "key" and spec1"#;
    assert_eq!(
        warnings(&world),
        [
            "3: item 2 is a scroll to map 9 (spec1), which the world does not have; it does nothing",
            "4: item 3 is a scroll to (4, 0) on map 1, which is only 4 by 1 tiles; it does nothing",
            &format!("9: the door at (0, 0) needs key 2, {hint} = 2"),
            "11: nothing refills here: there is no item 7",
            &format!("12: the chest at (2, 0) needs key 3, {hint} = 3"),
        ]
        .map(|warning| format!("inline world:{warning}"))
    );
    let mut files = world.content.export();
    files.retain(|name, _| name.starts_with("maps/"));
    let files = files.into_iter().map(|(name, file)| (format!("data/{name}"), file)).collect();
    let itemless = World::from_memory(&files, &[]).unwrap();
    assert!(warnings(&itemless)[0].ends_with("the unknown item 3; that row does nothing"));
    assert_eq!(itemless.content.maps[&1].fixtures.chest(at(2, 0)).unwrap().refills, []);
}

#[test]
fn pk_everywhere_gives_clients_pk_maps_under_another_revision() {
    let file = |everywhere| {
        let world =
            crate::testing::kit::TestWorld::new().set("rules.pk_everywhere", everywhere).world();
        let map = &world.content.maps[&1];
        assert_eq!(map.checksum(), crc32fast::hash(&map.file));
        map.file.clone()
    };
    let [plain, pk] = [false, true].map(file);
    let read = Map::from_emf(1, pk.clone(), Place::default(), &mut Report::default()).unwrap();
    assert!(read.fixtures.is_pk && pk[3..7] != plain[3..7] && pk[32..] == plain[32..]);
}

#[test]
fn a_chest_with_more_refill_slots_than_the_rule_is_warned_of() {
    let count = |slots: i32| {
        let chests =
            "[{ at = [1, 1], refills = [{ item = 1, minutes = 1 }, { item = 2, minutes = 1 }] }]";
        let setup = crate::testing::kit::TestWorld::new()
            .set("rules.chest_slots", slots)
            .map("chests", chests);
        warnings(&setup.world()).iter().filter(|it| it.contains("(1, 1) refills 2 slots")).count()
    };
    assert_eq!([1, 2].map(count), [1, 0]);
}
