//! Maps: the file that clients get, and the terrain, warps and spawns that the rules need.

mod emf;
pub(crate) mod fixtures;
mod furnish;
mod grid;
pub(super) mod items;
pub(super) mod patrol;
#[cfg(test)]
pub(crate) mod tests;

use std::collections::BTreeMap;

use bytes::Bytes;
use eolib::protocol::{Coords, Direction};
use pathfinding::directed::bfs::bfs_reach;

use self::fixtures::Fixtures;
pub(super) use self::grid::read as read_grid;
pub(crate) use self::patrol::Patrol;
use super::Spot;
use super::report::{Place, Report};
use crate::protocol::geometry::{at, distance, line, neighbours, pair};
use crate::protocol::{MAX_CHAR, MAX_FRAME_BYTES};

/// The map of the dead. It exists only on the server.
pub(crate) const NIRVANA: i32 = 0;

/// The speed at which an NPC never acts.
pub(crate) const FIXED_SPEED: i32 = 7;

/// A frame, less the packet's id and reply code.
const MAX_DOWNLOAD_BYTES: usize = MAX_FRAME_BYTES - 3;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Terrain {
    Open,
    /// An NPC boundary or a warp.
    PlayersOnly,
    Solid,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) struct Warp {
    pub to: Spot,
    pub level: i32,
    /// 0 for none, 1 for a door, and above that the key that it needs.
    pub door: i32,
    line: Option<usize>,
}

#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub(crate) struct Spawn {
    pub npc: i32,
    pub tile: Coords,
    pub speed: i32,
    pub seconds: i32,
    pub amount: i32,
    pub patrol: Patrol,
    line: Option<usize>,
}

impl Spawn {
    pub fn is_fixed(&self) -> bool {
        self.speed >= FIXED_SPEED
    }

    pub fn respawn_ms(&self) -> i64 {
        1000 * i64::from(self.seconds)
    }

    /// Which way a fixed NPC looks.
    pub fn facing(&self) -> Direction {
        Direction::from(self.seconds & 3)
    }
}

/// Rows as the file has them, faulty ones included.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub(crate) struct Tally {
    pub is_emf: bool,
    pub spawn_rows: usize,
    pub npcs_spawned: usize,
    pub warps: usize,
    pub doors: usize,
    pub chest_item_rows: usize,
    pub signs: usize,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) struct Map {
    pub id: i32,
    pub name: String,
    /// In tiles.
    pub width: i32,
    pub height: i32,
    /// Exactly as it was read.
    pub file: Bytes,
    checksum: u32,
    pub spawns: Vec<Spawn>,
    /// Where a character who logged out here comes back.
    pub relog: Option<Coords>,
    pub fixtures: Fixtures,
    pub tally: Tally,
    pub place: Place,
    terrain: Vec<Terrain>,
    warps: BTreeMap<(i32, i32), Warp>,
}

impl Map {
    fn blank(id: i32, name: String, width: i32, height: i32) -> Self {
        Self {
            id,
            name,
            width,
            height,
            file: Bytes::new(),
            checksum: 0,
            spawns: Vec::new(),
            relog: None,
            fixtures: Fixtures::default(),
            tally: Tally::default(),
            place: Place::default(),
            terrain: vec![Terrain::Open; usize::try_from(width * height).unwrap_or(0)],
            warps: BTreeMap::new(),
        }
    }

    pub fn nirvana() -> Self {
        Self::blank(NIRVANA, "Nirvana".into(), 1, 1)
    }

    /// An open square with one NPC in its middle.
    pub fn room(id: i32, tiles: i32, npc: i32, speed: i32) -> Self {
        let spawn =
            Spawn { npc, tile: at(tiles / 2, tiles / 2), speed, amount: 1, ..Spawn::default() };
        Self { spawns: vec![spawn], ..Self::blank(id, String::new(), tiles, tiles) }
    }

    fn index(&self, tile: Coords) -> Option<usize> {
        let inside = (0..self.width).contains(&tile.x) && (0..self.height).contains(&tile.y);
        inside.then(|| (tile.y * self.width + tile.x) as usize)
    }

    fn set_terrain(&mut self, tile: Coords, terrain: Terrain) {
        if let Some(slot) = self.index(tile).and_then(|index| self.terrain.get_mut(index)) {
            *slot = terrain;
        }
    }

    pub fn contains(&self, tile: Coords) -> bool {
        self.index(tile).is_some()
    }

    /// Beyond the edge everything is solid.
    pub fn terrain(&self, tile: Coords) -> Terrain {
        self.index(tile)
            .and_then(|index| self.terrain.get(index))
            .copied()
            .unwrap_or(Terrain::Solid)
    }

    pub fn is_walkable(&self, tile: Coords) -> bool {
        self.terrain(tile) != Terrain::Solid
    }

    /// Whether nothing solid lies between two tiles. Bodies do not count.
    pub fn has_clear_line(&self, a: Coords, b: Coords) -> bool {
        let is_clear = |from, to| line(from, to).all(|tile| tile == to || self.is_walkable(tile));
        is_clear(a, b) || is_clear(b, a)
    }

    /// A tile and all that an NPC can walk to from it, nearest first.
    pub fn npc_walk_from(&self, start: Coords) -> impl Iterator<Item = Coords> {
        let open_around = |&(x, y): &(i32, i32)| {
            neighbours(at(x, y))
                .into_iter()
                .filter(|tile| self.terrain(*tile) == Terrain::Open)
                .map(pair)
        };
        bfs_reach(pair(start), open_around).map(|(x, y)| at(x, y))
    }

    pub fn warp(&self, tile: Coords) -> Option<&Warp> {
        self.warps.get(&(tile.x, tile.y))
    }

    pub fn warps(&self) -> impl Iterator<Item = (Coords, &Warp)> {
        self.warps.iter().map(|(&(x, y), warp)| (at(x, y), warp))
    }

    /// The open tile nearest the middle.
    pub fn central_tile(&self) -> Option<Coords> {
        self.open_tile_near(at(self.width / 2, self.height / 2))
    }

    /// The nearest open tile that is not sealed off from the map's warps and from the start.
    pub fn refuge(&self, wanted: Coords, start: Spot) -> Option<Coords> {
        let exits =
            self.warps.keys().copied().chain((start.map == self.id).then_some(pair(start.tile)));
        let exits = Vec::from_iter(exits.map(Some));
        let around = |tile: &Option<(i32, i32)>| match *tile {
            None => exits.clone(),
            Some((x, y)) => neighbours(at(x, y))
                .into_iter()
                .filter(|tile| self.is_walkable(*tile))
                .map(|tile| Some(pair(tile)))
                .collect(),
        };
        let reached = bfs_reach(None, around).flatten().map(|(x, y)| at(x, y));
        let open = reached.filter(|tile| self.terrain(*tile) == Terrain::Open);
        open.min_by_key(|tile| distance(*tile, wanted)).or_else(|| self.open_tile_near(wanted))
    }

    fn open_tile_near(&self, wanted: Coords) -> Option<Coords> {
        let tiles = (0..self.height).flat_map(|y| (0..self.width).map(move |x| at(x, y)));
        tiles
            .filter(|tile| self.terrain(*tile) == Terrain::Open)
            .min_by_key(|tile| distance(*tile, wanted))
    }

    /// Tells versions of the file apart, which its revision id may not.
    pub fn checksum(&self) -> u32 {
        self.checksum
    }

    /// Replaces the file, and works out its checksum once.
    pub fn set_file(&mut self, file: Bytes) {
        self.checksum = crc32fast::hash(&file);
        self.file = file;
    }

    /// Returns the file as clients get it.
    pub fn download(&self) -> Bytes {
        super::rid::mended(&self.file)
    }

    pub fn can_be_downloaded(&self) -> bool {
        self.file.len() <= MAX_DOWNLOAD_BYTES
    }
}

/// By kind of NPC: how many spawn on each map.
pub(super) fn census(maps: &BTreeMap<i32, Map>) -> BTreeMap<i32, BTreeMap<i32, i32>> {
    let mut census = BTreeMap::<_, BTreeMap<_, _>>::new();
    for map in maps.values() {
        for spawn in &map.spawns {
            *census.entry(spawn.npc).or_default().entry(map.id).or_default() += spawn.amount;
        }
    }
    census
}

/// Makes inert, with a warning, each warp and spawn that could not work. The files keep them.
pub(super) fn link(
    maps: &mut BTreeMap<i32, Map>,
    has_npc: impl Fn(i32) -> bool,
    report: &mut Report,
) {
    warn_of_walled_warps(maps, report);
    let sizes: BTreeMap<i32, Coords> =
        maps.iter().map(|(id, map)| (*id, at(map.width, map.height))).collect();
    for map in maps.values_mut() {
        let Map { place, warps, spawns, width, height, file, .. } = map;
        let mut warn = |line: Option<usize>, message| {
            report.warn(Place { line: line.or(place.line), ..place.clone() }, message)
        };
        if file.len() > MAX_DOWNLOAD_BYTES {
            warn(
                None,
                format!(
                    "is {} bytes, and a download holds {MAX_DOWNLOAD_BYTES}; only clients that already have it can enter",
                    file.len()
                ),
            );
        }
        warps.retain(|(x, y), Warp { to: Spot { map, tile }, line, .. }| {
            let fault = match sizes.get(map) {
                None => format!("leads to map {map}, which is missing"),
                Some(size) if (0..size.x).contains(&tile.x) && (0..size.y).contains(&tile.y) => {
                    return true;
                }
                Some(_) => format!("lands at ({}, {}), off the edge of map {map}", tile.x, tile.y),
            };
            warn(*line, format!("the warp at ({x}, {y}) {fault}; it does nothing"));
            false
        });
        let (mut row, mut free_indexes) = (0, MAX_CHAR);
        spawns.retain_mut(|Spawn { npc, tile, amount, line, .. }| {
            row += 1;
            let subject = format!("spawn {row}, of NPC {npc} at ({}, {}),", tile.x, tile.y);
            let on_map = (0..*width).contains(&tile.x) && (0..*height).contains(&tile.y);
            if !has_npc(*npc) || !on_map {
                let fault = if on_map { "names an unknown NPC" } else { "is off the map" };
                warn(*line, format!("{subject} {fault}; nothing spawns"));
                return false;
            }
            if *amount > free_indexes {
                warn(*line, format!("{subject} passes the limit of {MAX_CHAR} NPCs on a map; {free_indexes} of its {amount} spawn"));
                *amount = free_indexes;
            }
            free_indexes -= *amount;
            *amount > 0
        });
    }
}

/// Only for grids, where it is a slip of one tile. Map editors do it on purpose.
fn warn_of_walled_warps(maps: &BTreeMap<i32, Map>, report: &mut Report) {
    let is_wall = |spot: Spot| {
        maps.get(&spot.map)
            .is_some_and(|map| map.contains(spot.tile) && !map.is_walkable(spot.tile))
    };
    for map in maps.values().filter(|map| !map.tally.is_emf) {
        for (tile, warp) in map.warps() {
            let fault = match (is_wall(Spot { map: map.id, tile }), is_wall(warp.to)) {
                (true, _) => "is on a wall, so nobody can step on it".into(),
                (_, true) => format!("lands in a wall on {}, where a player may be stuck", warp.to),
                _ => continue,
            };
            report.warn(
                Place { line: warp.line, ..map.place.clone() },
                format!("the warp at ({}, {}) {fault}", tile.x, tile.y),
            );
        }
    }
}
