//! Answers "who is on this tile" and "who is near it" without scanning a whole map.

use eolib::protocol::Coords;

use crate::content::map::Map;
use crate::packet::geometry::{FURTHEST_VIEW, VIEW, distance, may_remember, sees};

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

    fn index(&self, tile: Coords) -> usize {
        (self.row(tile.y) * self.columns + self.column(tile.x)) as usize
    }

    fn cell_mut(&mut self, tile: Coords) -> Option<&mut Vec<(K, Coords)>> {
        let index = self.index(tile);
        self.cells.get_mut(index)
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

    /// All in the cells that reach so many tiles up and left of `centre`, and so many down and right.
    fn around(&self, centre: Coords, before: i32, after: i32) -> impl Iterator<Item = (K, Coords)> {
        let (left, right) = (self.column(centre.x - before), self.column(centre.x + after));
        let rows = self.row(centre.y - before)..self.row(centre.y + after) + 1;
        let cells = rows.filter_map(move |row| {
            self.cells
                .get((row * self.columns + left) as usize..=(row * self.columns + right) as usize)
        });
        cells.flatten().flatten().copied()
    }

    pub fn within(&self, centre: Coords, radius: i32) -> impl Iterator<Item = (K, Coords)> {
        self.around(centre, radius, radius)
            .filter(move |(_, tile)| distance(centre, *tile) <= radius)
    }

    pub fn on(&self, tile: Coords) -> impl Iterator<Item = K> {
        let cell = self.cells.get(self.index(tile)).map_or(&[][..], Vec::as_slice);
        cell.iter().filter(move |(_, other)| *other == tile).map(|(key, _)| *key)
    }

    pub fn is_taken(&self, tile: Coords) -> bool {
        self.on(tile).next().is_some()
    }

    pub fn seen_from(&self, viewer: Coords) -> impl Iterator<Item = (K, Coords)> {
        self.seen_where(viewer, |_| true)
    }

    /// Both tests are made as one, since a crowd makes either alone a branch that is hard to predict.
    pub fn seen_where(
        &self,
        viewer: Coords,
        wanted: impl Fn(Coords) -> bool,
    ) -> impl Iterator<Item = (K, Coords)> {
        self.around(viewer, VIEW, FURTHEST_VIEW)
            .filter(move |(_, tile)| sees(viewer, *tile) & wanted(*tile))
    }

    pub fn seeing(&self, tile: Coords) -> impl Iterator<Item = K> {
        self.around(tile, FURTHEST_VIEW, VIEW)
            .filter(move |(_, viewer)| sees(*viewer, tile))
            .map(|(key, _)| key)
    }

    /// Those who must hear that something has left a tile, or they would be left with its ghost.
    /// They include all who can see a neighbouring tile.
    pub fn remembering(&self, tile: Coords) -> impl Iterator<Item = K> {
        self.around(tile, FURTHEST_VIEW + 1, VIEW + 1)
            .filter(move |(_, viewer)| may_remember(*viewer, tile))
            .map(|(key, _)| key)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::packet::geometry::{at, square};

    #[test]
    fn each_answer_is_that_of_a_scan_of_the_whole_map() {
        let tiles = Vec::from_iter(square(at(20, 20), 20).enumerate());
        let mut grid = Grid { columns: 6, rows: 6, cells: vec![Vec::new(); 36] };
        tiles.iter().for_each(|(key, tile)| grid.insert(*key, *tile));
        let count =
            |is_meant: &dyn Fn(Coords) -> bool| tiles.iter().filter(|it| is_meant(it.1)).count();
        for (_, centre) in tiles.iter().copied().step_by(6) {
            assert_eq!(grid.seen_from(centre).count(), count(&|tile| sees(centre, tile)));
            assert_eq!(grid.seeing(centre).count(), count(&|tile| sees(tile, centre)));
            assert_eq!(grid.remembering(centre).count(), count(&|tile| may_remember(tile, centre)));
        }
    }
}
