//! Maps: the file that clients get, and the terrain, warps and spawns that the rules need.

mod emf;
pub(crate) mod fixtures;
mod grid;
pub(super) mod links;
pub(super) mod patrol;
mod placed;
mod spawn;
mod spawn_entries;
#[cfg(test)]
mod spawn_tests;
#[cfg(test)]
pub(crate) mod tests;

use std::collections::{BTreeMap, BTreeSet};

use bytes::Bytes;
use eolib::protocol::Coords;
use pathfinding::directed::bfs::bfs_reach;

use self::fixtures::Fixtures;
pub(super) use self::grid::read as read_grid;
pub(crate) use self::patrol::Patrol;
pub(crate) use self::spawn::{Row, Spawn};
pub(super) use self::spawn_entries::SpawnEntries;
use super::Spot;
use super::names::Names;
use super::report::Place;
use crate::protocol::MAX_FRAME_BYTES;
use crate::protocol::geometry::{at, distance, line, neighbours, pair};

/// The map of the dead. It exists only on the server.
pub(crate) const NIRVANA: i32 = 0;

/// The speed at which an NPC never acts.
pub(crate) const FIXED_SPEED: i32 = 7;

/// The largest map file that can be downloaded: one frame, minus the packet's id and reply code.
const MAX_DOWNLOAD_BYTES: usize = MAX_FRAME_BYTES - 3;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Terrain {
    Open,
    /// A tile that NPCs cannot enter: an NPC boundary or a warp.
    PlayersOnly,
    Solid,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) struct Warp {
    pub to: Spot,
    pub level: i32,
    /// This is 0 for no door, 1 for a plain door, and above that the key that the door needs.
    pub door: i32,
    pub line: Option<usize>,
}

/// How many rows of each kind a map has, faulty ones included.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub(crate) struct RowCounts {
    pub spawn_rows: usize,
    pub npcs_spawned: usize,
    pub warps: usize,
    pub doors: usize,
    pub chest_item_rows: usize,
    pub signs: usize,
}

#[derive(Debug, Clone, Default, PartialEq)]
pub(crate) struct Map {
    pub id: i32,
    pub name: String,
    /// The width in tiles. The height is in tiles too.
    pub width: i32,
    pub height: i32,
    /// The map's file, exactly as it was read.
    pub file: Bytes,
    checksum: u32,
    pub spawns: Vec<Spawn>,
    /// The entries and keys that shape the spawns, and that the file does not hold.
    pub not_in_file: BTreeSet<&'static str>,
    /// The NPCs that its spawns name, and that the world lacks.
    pub unknown_npcs: BTreeSet<i32>,
    /// The items that its chests name, and that the world lacks.
    pub unknown_items: BTreeSet<i32>,
    /// Where a character who logged out here comes back.
    pub relog: Option<Coords>,
    pub fixtures: Fixtures,
    /// Whether the map was loaded from a map file rather than drawn as a grid.
    pub is_emf: bool,
    pub counts: RowCounts,
    pub place: Place,
    terrain: Vec<Terrain>,
    warps: BTreeMap<(i32, i32), Warp>,
}

impl Map {
    fn blank(id: i32, name: String, width: i32, height: i32) -> Self {
        let terrain = vec![Terrain::Open; usize::try_from(width * height).unwrap_or(0)];
        Self { id, name, width, height, terrain, ..Self::default() }
    }

    pub fn nirvana() -> Self {
        Self::blank(NIRVANA, "Nirvana".into(), 1, 1)
    }

    /// Makes an open square with one NPC in its middle.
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

    /// Returns the terrain of a tile. Every tile beyond the map's edge is solid.
    pub fn terrain(&self, tile: Coords) -> Terrain {
        *self.index(tile).and_then(|index| self.terrain.get(index)).unwrap_or(&Terrain::Solid)
    }

    pub fn is_walkable(&self, tile: Coords) -> bool {
        self.terrain(tile) != Terrain::Solid
    }

    /// Returns the character that stands for a tile in a drawing of the map.
    pub fn symbol(&self, tile: Coords) -> char {
        match self.terrain(tile) {
            Terrain::Solid => '#',
            _ if self.warp(tile).is_some() => '>',
            Terrain::PlayersOnly => ':',
            Terrain::Open => '.',
        }
    }

    /// Whether no solid terrain lies between two tiles. Players and NPCs do not block the line.
    pub fn has_clear_line(&self, a: Coords, b: Coords) -> bool {
        let is_clear = |from, to| line(from, to).all(|tile| tile == to || self.is_walkable(tile));
        is_clear(a, b) || is_clear(b, a)
    }

    /// Returns `start` and every tile that an NPC can walk to from there, nearest first.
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

    /// Returns the open tile nearest the middle.
    pub fn central_tile(&self) -> Option<Coords> {
        self.open_tile_near(at(self.width / 2, self.height / 2))
    }

    /// Returns the open tile nearest to `wanted` from which a player can walk to a warp or to
    /// `start`. If there is no such tile, returns the nearest open tile.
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

    /// Returns a checksum of the file, which tells versions apart when their revision ids do not.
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

pub(crate) fn names_of<'a>(maps: impl Iterator<Item = &'a Map>) -> Names {
    Names::new("map", maps.map(|map| (map.id, map.name.as_str())))
}

/// Counts how many of each kind of NPC can be on each map, at any time and with any luck.
pub(super) fn spawn_counts(maps: &BTreeMap<i32, Map>) -> BTreeMap<i32, BTreeMap<i32, i32>> {
    let mut spawn_counts = BTreeMap::<_, BTreeMap<_, _>>::new();
    for map in maps.values() {
        for spawn in &map.spawns {
            for npc in spawn.kinds() {
                *spawn_counts.entry(npc).or_default().entry(map.id).or_default() += spawn.amount;
            }
        }
    }
    spawn_counts
}

/// Names a row of a map's spawns in a message.
fn spawn_title(row: usize, npc: i32, tile: Coords) -> String {
    format!("spawn {row}, of NPC {npc} at {:?},", pair(tile))
}

/// Returns the open tile nearest the middle of the first map that has an open tile.
pub(crate) fn walkable_start<'a>(maps: impl IntoIterator<Item = &'a Map>) -> Option<Spot> {
    maps.into_iter().find_map(|map| Some(Spot { map: map.id, tile: map.central_tile()? }))
}

/// Says why a character cannot be put on a spot of `map`, or returns `None` if it can.
pub(crate) fn spot_fault(spot: Spot, map: Option<&Map>) -> Option<String> {
    match map {
        None => Some("there is no such map".into()),
        Some(map) if !map.contains(spot.tile) => {
            Some(format!("that map is {} by {} tiles", map.width, map.height))
        }
        Some(map) => (!map.is_walkable(spot.tile)).then(|| "nobody can stand on that tile".into()),
    }
}
