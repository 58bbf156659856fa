//! Generates the benchmark world: a hub of warps, 100 fields and a crowd map.
//!
//! The hub is a tree of warps, four steps deep. Read as a number in base 4, a player's steps give
//! an exit. The first exits lead to the fields, two to each, and the rest lead to the crowd map.

use eolib::protocol::{Coords, Direction};
use rand::seq::SliceRandom;
use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg64Mcg;

use crate::content::files::Files;
use crate::protocol::geometry::{DIRECTIONS, ahead, at};

pub(super) const FIELDS: usize = 100;
pub(super) const FIELD_EXITS: usize = 2 * FIELDS;
pub(super) const CROWD_EXITS: usize = 56;

/// The map and tile on which new characters start.
pub(super) const START: (i32, (i32, i32)) = (1, (1, 1));
const CONFIG: &str = "world.start = [1, 1, 1]\nserver.max_players = 10000\n";

/// The tiles of the hub on which a player stands, with a warp on each side.
const JUNCTIONS: usize = 1 + 4 + 16 + 64;
const HUB_SIDE: i32 = 30;
const FIELD_SIDE: i32 = 40;
const NPCS_PER_FIELD: usize = 50;

/// Returns the map that an exit of the hub leads to.
pub(super) fn map_behind(exit: usize) -> i32 {
    2 + (exit / 2).min(FIELDS) as i32
}

/// Returns the steps from the start that take an exit of the hub.
pub(super) fn steps_to(exit: usize) -> [Direction; 4] {
    [64, 16, 4, 1].map(|place| Direction::from((exit / place % 4) as i32))
}

/// Returns the files of the world, which are the same each time.
pub(crate) fn benchmark_world() -> Files {
    let mut dice = Pcg64Mcg::seed_from_u64(0);
    let (mut fields, mut arrivals) = (String::new(), Vec::new());
    for exits in [2; FIELDS].into_iter().chain([CROWD_EXITS]) {
        let map = map_behind(arrivals.len());
        let (toml, free_tiles) = field(map, &mut dice);
        fields += &toml;
        arrivals.extend(free_tiles.into_iter().take(exits).map(|tile| (map, tile)));
    }
    Files::from([
        ("config.toml".into(), CONFIG.into()),
        ("data/world.toml".into(), include_str!("world.toml").into()),
        ("data/hub.toml".into(), hub(arrivals).into()),
        ("data/fields.toml".into(), fields.into()),
    ])
}

/// Returns the hub's entry. `arrivals` has the map and tile behind each exit.
fn hub(arrivals: Vec<(i32, Coords)>) -> String {
    let junction = |n: usize| at(1 + 3 * (n % 10) as i32, 1 + 3 * (n / 10) as i32);
    let warps = (0..JUNCTIONS).flat_map(|n| DIRECTIONS.map(|way| ahead(junction(n), way)));
    // In this order, the warps around junction n lead to places 4n + 1 to 4n + 4.
    let places = (1..JUNCTIONS).map(|n| (START.0, junction(n))).chain(arrivals);
    let warps = String::from_iter(warps.zip(places).map(|(from, (map, to))| {
        format!("  {{ at = [{}, {}], to = [{map}, {}, {}] }},\n", from.x, from.y, to.x, to.y)
    }));
    let grid = grid(HUB_SIDE, |_| '.');
    format!("[[map]]\nid = {}\ngrid = '''\n{grid}'''\nwarps = [\n{warps}]\n", START.0)
}

/// Returns a field's entry, and its tiles that have no wall or spawn, in random order.
fn field(id: i32, dice: &mut Pcg64Mcg) -> (String, Vec<Coords>) {
    let mut open_tiles = Vec::new();
    let grid = grid(FIELD_SIDE, |tile| {
        // A tenth of the tiles are walls. No two touch, so every open tile can be reached.
        if tile.x % 2 == 1 && tile.y % 2 == 1 && dice.random_ratio(2, 5) {
            return '#';
        }
        open_tiles.push(tile);
        '.'
    });
    open_tiles.shuffle(dice);
    let spawns = open_tiles.drain(..NPCS_PER_FIELD).zip([1, 2].into_iter().cycle());
    let spawns = String::from_iter(spawns.map(|(Coords { x, y }, npc)| {
        format!("  {{ npc = {npc}, at = [{x}, {y}], speed = 0, respawn_seconds = 15 }},\n")
    }));
    (format!("[[map]]\nid = {id}\ngrid = '''\n{grid}'''\nspawns = [\n{spawns}]\n\n"), open_tiles)
}

fn grid(side: i32, mut symbol: impl FnMut(Coords) -> char) -> String {
    (0..side).map(|y| String::from_iter((0..side).map(|x| symbol(at(x, y)))) + "\n").collect()
}
