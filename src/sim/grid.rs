//! Answers "who is on this tile" and "who is near it" without scanning a whole map.

use eolib::protocol::Coords;

use crate::content::map::Map;
use crate::packet::geometry::{FURTHEST_VIEW, distance, may_remember, sees};

const CELL_TILES: i32 = 8;

/// Keys by position. Each cell is sorted, so answers depend on the state and not on its history.
#[derive(Debug, Clone, Default)]
pub(super) struct Grid<K> {
    columns: i32,
    rows: i32,
    cells: Vec<Vec<(K, Coords)>>,
}

impl<K: Ord + Copy> Grid<K> {
    pub fn new(map: &Map) -> Self {
        let (columns, rows) = (map.width / CELL_TILES + 1, map.height / CELL_TILES + 1);
        Self { columns, rows, cells: vec![Vec::new(); (columns * rows) as usize] }
    }

    fn column(&self, x: i32) -> i32 {
        (x / CELL_TILES).clamp(0, self.columns - 1)
    }

    fn row(&self, y: i32) -> i32 {
        (y / CELL_TILES).clamp(0, self.rows - 1)
    }

    fn cell_mut(&mut self, tile: Coords) -> Option<&mut Vec<(K, Coords)>> {
        let index = self.row(tile.y) * self.columns + self.column(tile.x);
        self.cells.get_mut(index as usize)
    }

    pub fn insert(&mut self, key: K, tile: Coords) {
        if let Some(cell) = self.cell_mut(tile) {
            cell.insert(cell.partition_point(|(other, _)| *other < key), (key, tile));
        }
    }

    pub fn remove(&mut self, key: K, tile: Coords) {
        if let Some(cell) = self.cell_mut(tile) {
            cell.retain(|(other, _)| *other != key);
        }
    }

    pub fn shift(&mut self, key: K, from: Coords, to: Coords) {
        self.remove(key, from);
        self.insert(key, to);
    }

    pub fn within(&self, centre: Coords, radius: i32) -> impl Iterator<Item = (K, Coords)> {
        let (left, right) = (self.column(centre.x - radius), self.column(centre.x + radius));
        let rows = self.row(centre.y - radius)..=self.row(centre.y + radius);
        let cells = rows.filter_map(move |row| {
            self.cells
                .get((row * self.columns + left) as usize..=(row * self.columns + right) as usize)
        });
        cells
            .flatten()
            .flatten()
            .copied()
            .filter(move |(_, tile)| distance(centre, *tile) <= radius)
    }

    pub fn on(&self, tile: Coords) -> impl Iterator<Item = K> {
        self.within(tile, 0).map(|(key, _)| key)
    }

    pub fn is_taken(&self, tile: Coords) -> bool {
        self.on(tile).next().is_some()
    }

    pub fn seen_from(&self, viewer: Coords) -> impl Iterator<Item = (K, Coords)> {
        self.within(viewer, FURTHEST_VIEW).filter(move |(_, tile)| sees(viewer, *tile))
    }

    pub fn seeing(&self, tile: Coords) -> impl Iterator<Item = K> {
        self.within(tile, FURTHEST_VIEW)
            .filter(move |(_, viewer)| sees(*viewer, tile))
            .map(|(key, _)| key)
    }

    /// Those who must hear that something has left a tile, or they would be left with its ghost.
    /// They include all who can see a neighbouring tile.
    pub fn remembering(&self, tile: Coords) -> impl Iterator<Item = K> {
        self.within(tile, FURTHEST_VIEW + 1)
            .filter(move |(_, viewer)| may_remember(*viewer, tile))
            .map(|(key, _)| key)
    }
}
