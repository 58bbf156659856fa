use eolib::protocol::Direction;
use eolib::protocol::map::{Emf, MapNpc};

use super::tests::yard;
use super::*;
use crate::content::files::Files;
use crate::content::pubs::tests::parse;
use crate::content::tests::{errors, warnings};
use crate::{World, WorldError};

const NPCS: &str = "time_zone = 'UTC'
event = [{ name = 'Feast', from = 'Friday 18:00', until = 'Monday 06:00' }]
npc = [
  { id = 1, name = 'Rat', type = 'passive', hp = 1 },
  { id = 2, name = 'Wolf', type = 'aggressive', hp = 1 },
  { id = 3, name = 'Pedlar' },
]";

/// Returns a map file of 3 by 2 tiles with these rows of NPC, x and y. Only (1, 0) and (0, 1) are
/// open to NPCs.
fn file(rows: &[(i32, i32, i32)]) -> Bytes {
    let row = |&(id, x, y): &(i32, i32, i32)| MapNpc {
        coords: at(x, y),
        id,
        spawn_type: 3,
        spawn_time: 9,
        amount: 2,
    };
    let emf = Emf { npcs: rows.iter().map(row).collect(), ..yard() };
    crate::protocol::serialize(&emf).unwrap().to_vec().into()
}

fn load(rows: &[(i32, i32, i32)], entries: &str) -> Result<World, WorldError> {
    let files = Files::from([
        ("data/npcs.toml".into(), NPCS.into()),
        ("data/spawns.toml".into(), entries.to_owned().into()),
        ("data/maps/00003.emf".into(), file(rows)),
    ]);
    World::from_memory(&files, &["rules.spawn_radius=0"])
}

#[test]
fn the_time_of_an_entry_holds_where_fixed_npcs_respawn_at_once() {
    let entries = "spawn = [{ map = 3, npc = 2, at = [1, 0], speed = 7, respawn_seconds = 60 }]
        spawn_change = [{ map = 3, npc = 1, speed = 7 }, { map = 3, npc = 3, speed = 7, respawn_seconds = 5 }]";
    let content = load(&[(1, 1, 0), (3, 0, 1)], entries).unwrap().content;
    let mut rules = content.rules.clone();
    rules.fixed_npcs_respawn_at_once = true;
    let times = content.maps[&3].spawns.iter().map(|spawn| spawn.respawn_ms(&rules)[1]);
    assert_eq!(Vec::from_iter(times), [0, 5000, 60_000]);
}

fn spawns(world: &World) -> Vec<(i32, (i32, i32), i32)> {
    world.content.maps[&3].spawns.iter().map(|it| (it.npc, pair(it.tile), it.amount)).collect()
}

fn rows_and_npcs(world: &World) -> [usize; 2] {
    let counts = BTreeMap::from_iter(world.content.counts());
    [counts["spawn_rows"], counts["npcs_spawned"]]
}

/// Returns the one error, from its line number on.
#[track_caller]
fn error(rows: &[(i32, i32, i32)], entries: &str) -> String {
    let [error] = errors(load(rows, entries)).try_into().unwrap();
    error.split_once("spawns.toml:").unwrap().1.into()
}

#[test]
fn a_spawn_joins_a_map_file_by_id_or_name_and_leaves_its_bytes_alone() {
    let rows = [(1, 0, 1)];
    let entries = "[[spawn]]\nmap = 3\nnpc = 'wolf'\nat = [1, 0]\namount = 4\nrespawn_seconds = [60, 604800]
        [[spawn]]\nmap = 'yard'\nnpc = 3\nat = [0, 0]\nspeed = 7\nfacing = 'up'\nrespawn_seconds = 5";
    let world = load(&rows, entries).unwrap();
    assert_eq!(spawns(&world), [(1, (0, 1), 2), (2, (1, 0), 4), (3, (0, 0), 1)]);
    let map = &world.content.maps[&3];
    assert_eq!(map.spawns[1].seconds, [60, 604_800]);
    assert_eq!(map.spawns[1].mean_respawn_seconds(&world.content.rules), 302_430.0);
    assert_eq!((map.spawns[2].seconds, map.spawns[2].facing), ([5, 5], Direction::Up));
    assert_eq!((&map.file, rows_and_npcs(&world)), (&file(&rows), [3, 7]));
    assert_eq!(warnings(&world), [""; 0]);
    let (_, losses) = world.content.server_pubs();
    assert!(losses[0].starts_with("the file of map 3 cannot hold its [[spawn]];"), "{losses:?}");
}

#[test]
fn each_mistake_in_a_spawn_is_an_error_on_its_line() {
    for (keys, wanted) in [
        ("map = 4\nnpc = 1\nat = [1, 0]", "2: there is no map 4"),
        ("map = 'Yrad'\nnpc = 1\nat = [1, 0]", r#"2: there is no map named "Yrad"; did you mean"#),
        ("npc = 1\nat = [1, 0]", "1: this spawn entry has no map"),
        ("map = 3\nnpc = 9\nat = [1, 0]", "3: there is no NPC 9"),
        ("map = 3\nnpc = 1\nat = [3, 0]", "4: (3, 0) is off map 3, which is 3 by 2 tiles"),
        ("map = 3\nnpc = 1\nat = [2, 0]", "4: no NPC can appear at (2, 0) on map 3"),
        ("map = 3\nnpc = 1\nat = [1, 0]\namount = 251", "1: this makes 253 NPCs on map 3"),
    ] {
        let error = error(&[(1, 0, 1)], &format!("[[spawn]]\n{keys}"));
        assert!(error.starts_with(wanted), "{error}");
    }
    for (key, wanted) in [
        ("respawn_seconds = [9, 8]", "the respawn_seconds's minimum 9 is above its maximum 8"),
        ("respawn_seconds = 31536001", "respawn_seconds must be a whole number from 0 to 31536000"),
        ("hours = 'night'", "hours must be written like"),
        ("event = 'Fest'", r#"there is no event named "Fest"; did you mean "Feast"?"#),
        ("rare = 'Wolf'", "rare must be written like"),
        ("rare = { npc = 'Wolf' }", "this rare entry has no chance"),
        ("rare = { npc = 'Rat', chance = '1%' }", "rare names the spawn's own NPC"),
        ("rare = { npc = 9, chance = '1%' }", "there is no NPC 9"),
        ("facing = 'up'", "facing needs speed = 7"),
        ("hour = '20:00-06:00'", r#"unknown key "hour"; did you mean "hours"?"#),
    ] {
        let error = error(&[], &format!("[[spawn]]\nmap = 3\nnpc = 1\nat = [1, 0]\n{key}"));
        assert!(error.starts_with(&format!("5: {wanted}")), "{error}");
    }
}

#[test]
fn hours_are_in_the_spawns_own_zone_and_need_one_where_the_world_has_none() {
    let world = |row: &str, change: &str| {
        World::inline(&format!(
            "npc = [{{ id = 1, name = 'Rat' }}]
            map = [{{ id = 1, grid = '.', spawns = [{{ npc = 1, at = [0, 0], {row} }}] }}]
            spawn_change = [{{ map = 1, npc = 1, {change} }}]"
        ))
    };
    let (hours, tokyo) = ("hours = '9:00-10:00'", "time_zone = 'asia/tokyo'");
    let (both, in_utc) = (format!("{hours}, {tokyo}"), format!("{hours}, time_zone = 'UTC'"));
    for (row, change) in [(&*both, "amount = 2"), (tokyo, hours), (&*in_utc, tokyo)] {
        let span = world(row, change).unwrap().content.maps[&1].spawns[0].times.span_at(0);
        assert_eq!((span.is_on, span.until_ms), (true, 3_600_000), "{row}");
    }
    let errors = errors(world("amount = 2", hours));
    assert!(errors[0].contains("3: this entry has no time_zone;"), "{errors:?}");
}

#[test]
fn a_change_removes_moves_and_edits_the_spawns_of_a_map_file() {
    let rows = [(1, 0, 1), (1, 1, 0), (2, 1, 0), (2, 1, 0), (99, 0, 1), (98, 0, 1)];
    let entries = "spawn_change = [
        { map = 3, npc = 'Rat', at = [0, 1], move_to = [1, 0], hours = '20:00-06:00' },
        { map = 3, npc = 'Rat', at = [1, 0], remove = true },
        { map = 3, npc = 'Wolf', nth = 2, amount = 5 },
        { map = 3, npc = 99, remove = true },
    ]";
    let world = load(&rows, entries).unwrap();
    assert_eq!(spawns(&world), [(1, (1, 0), 2), (2, (1, 0), 2), (2, (1, 0), 5)]);
    let map = &world.content.maps[&3];
    let Spawn { speed, seconds, ref times, .. } = map.spawns[0];
    assert_eq!((speed, seconds, times.are_limited()), (3, [9, 9], true));
    assert_eq!((&map.file, rows_and_npcs(&world)), (&file(&rows), [4, 11]));
    let [warning] = warnings(&world).try_into().unwrap();
    assert!(warning.contains("spawn 6, of NPC 98 at (0, 1), names an unknown NPC"), "{warning}");
}

#[test]
fn a_change_that_picks_no_spawn_or_several_lists_what_is_there() {
    let rows = [(1, 0, 1), (1, 1, 0), (1, 1, 0), (2, 1, 0)];
    let rats = "map 3 has Rat (NPC 1) at [0, 1], Rat (NPC 1) at [1, 0], Rat (NPC 1) at [1, 0]";
    for (keys, wanted) in [
        ("npc = 1", format!("matches 3 spawns, so add at = [x, y]; {rats}")),
        ("npc = 1, at = [1, 0]", format!("matches 2 spawns, so add nth = 1 to 2; {rats}")),
        ("npc = 1, at = [2, 0]", format!("matches no spawn; {rats}")),
        ("npc = 3", format!("matches no spawn; {rats}, Wolf (NPC 2) at [1, 0]")),
    ] {
        let error = error(&rows, &format!("spawn_change = [{{ map = 3, {keys}, remove = true }}]"));
        assert_eq!(error, format!("1: this spawn_change {wanted}"));
    }
}

#[test]
fn each_other_mistake_in_a_change_is_an_error_on_its_line() {
    for (keys, wanted) in [
        ("", "1: this spawn_change needs remove = true, or a key to change"),
        ("remove = true\namount = 3", "5: amount does nothing beside remove = true"),
        ("move_to = [9, 9]", "1: (9, 9) is off map 3"),
        ("move_to = [0, 0]", "1: no NPC can appear at (0, 0)"),
        ("amount = 251", "1: this makes 253 NPCs on map 3"),
        ("speed = 0\n[[spawn_change]]\nmap = 3\nnpc = 2\nspeed = 1", "5: this spawn is already"),
    ] {
        let entry = format!("[[spawn_change]]\nmap = 3\nnpc = 2\n{keys}");
        let error = error(&[(1, 0, 1), (2, 1, 0)], &entry);
        assert!(error.starts_with(wanted), "{error}");
    }
}

#[test]
fn a_grid_takes_the_same_keys_and_its_file_holds_a_plain_row() {
    let grid = |keys| {
        let map = format!(
            "map = [{{ id = 3, grid = '..', spawns = [{{ npc = 1, at = [0, 0], {keys} }}] }}]"
        );
        World::inline(&format!("{NPCS}\n{map}")).unwrap()
    };
    let plain = grid("respawn_seconds = 10");
    let world = grid(
        "respawn_seconds = [10, 20], hours = '1:00-2:00', event = 'feast', rare = { npc = 2, chance = '2%' }",
    );
    assert_eq!(world.content.maps[&3].file, plain.content.maps[&3].file);
    assert_eq!(world.content.spawned, [1, 2].map(|npc| (npc, [(3, 1)].into())).into());
    let shares = [1, 2, 3].map(|npc| world.content.maps[&3].spawns[0].share_of(npc));
    assert_eq!((shares, rows_and_npcs(&world)), ([0.98, 0.02, 0.0], [1, 1]));
    assert_eq!(plain.content.server_pubs().1, [""; 0]);
    let lost = "its event, hours, ranged or long respawn_seconds, rare;";
    assert!(world.content.server_pubs().1[0].contains(lost));

    for (keys, seconds, in_file) in [
        ("speed = 7, facing = 'left', respawn_seconds = 10", 9, 9),
        ("speed = 7, facing = 'left', respawn_seconds = 604800", 604_800, 64_005),
    ] {
        let map = grid(keys).content.maps[&3].clone();
        assert_eq!((map.spawns[0].seconds, map.spawns[0].facing), ([seconds; 2], Direction::Left));
        assert_eq!(parse::<Emf>(&map.file).npcs[0].spawn_time, in_file);
    }
}

#[test]
fn a_rare_npc_that_would_stay_for_good_is_a_warning() {
    let entry =
        "[[spawn]]\nmap = 3\nnpc = 1\nat = [1, 0]\nrare = { npc = 'Pedlar', chance = '5%' }";
    let [warning] = warnings(&load(&[], entry).unwrap()).try_into().unwrap();
    assert!(warning.contains("spawns.toml:1: NPC 3 cannot be killed"), "{warning}");
    assert_eq!(warnings(&load(&[], &format!("{entry}\nevent = 'Feast'")).unwrap()), [""; 0]);
}
