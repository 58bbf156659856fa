//! Answers "who is on this tile" and "who is near it" without scanning a whole map.

use eolib::protocol::Coords;

use crate::content::map::Map;
use crate::protocol::geometry::{FURTHEST_VIEW, VIEW, distance, sees};

const CELL_TILES: i32 = 8;

/// An index of keys by their tiles. Each cell is sorted, so answers depend on the state and not on
/// its history.
#[derive(Debug, Clone, Default)]
pub struct Grid<K> {
    columns: i32,
    rows: i32,
    /// The entries of all cells are in one list, so that a row of cells is one stretch of memory.
    entries: Vec<(K, Coords)>,
    /// Where each cell starts in `entries`, and then where the last one ends.
    starts: Vec<u32>,
}

impl<K: Ord + Copy> Grid<K> {
    pub fn new(map: &Map) -> Self {
        Self::of_cells(map.width / CELL_TILES + 1, map.height / CELL_TILES + 1)
    }

    fn of_cells(columns: i32, rows: i32) -> Self {
        Self { columns, rows, entries: Vec::new(), starts: vec![0; (columns * rows + 1) as usize] }
    }

    fn column(&self, x: i32) -> i32 {
        (x / CELL_TILES).clamp(0, self.columns - 1)
    }

    fn row(&self, y: i32) -> i32 {
        (y / CELL_TILES).clamp(0, self.rows - 1)
    }

    fn cell(&self, tile: Coords) -> usize {
        (self.row(tile.y) * self.columns + self.column(tile.x)) as usize
    }

    /// Returns where the cells from `first` to `last` start in `entries`, and what they hold.
    fn stretch(&self, first: usize, last: usize) -> (usize, &[(K, Coords)]) {
        let [start, end] =
            [first, last + 1].map(|cell| self.starts.get(cell).map_or(0, |start| *start as usize));
        (start, self.entries.get(start..end).unwrap_or_default())
    }

    /// Returns where a key is in `entries`, or else where it would go.
    fn place(&self, key: K, cell: usize) -> Result<usize, usize> {
        let (start, entries) = self.stretch(cell, cell);
        let found = entries.binary_search_by_key(&key, |(key, _)| *key);
        found.map(|place| start + place).map_err(|place| start + place)
    }

    pub fn insert(&mut self, key: K, tile: Coords) {
        let cell = self.cell(tile);
        let (Ok(place) | Err(place)) = self.place(key, cell);
        self.entries.insert(place, (key, tile));
        self.starts.iter_mut().skip(cell + 1).for_each(|start| *start += 1);
    }

    pub fn remove(&mut self, key: K, tile: Coords) {
        let cell = self.cell(tile);
        if let Ok(place) = self.place(key, cell) {
            self.entries.remove(place);
            self.starts.iter_mut().skip(cell + 1).for_each(|start| *start -= 1);
        }
    }

    pub fn shift(&mut self, key: K, from: Coords, to: Coords) {
        let place = self.place(key, self.cell(to)).ok();
        match place.and_then(|place| self.entries.get_mut(place)) {
            Some((_, tile)) => *tile = to,
            None => {
                self.remove(key, from);
                self.insert(key, to);
            }
        }
    }

    /// Returns the entries of the cells that reach `before` tiles up and left of `centre`, and
    /// `after` tiles down and right.
    fn around(&self, centre: Coords, before: i32, after: i32) -> impl Iterator<Item = (K, Coords)> {
        let (left, right) = (self.column(centre.x - before), self.column(centre.x + after));
        let rows = self.row(centre.y - before)..self.row(centre.y + after) + 1;
        let firsts = rows.map(|row| row * self.columns);
        firsts
            .flat_map(move |first| {
                self.stretch((first + left) as usize, (first + right) as usize).1
            })
            .copied()
    }

    pub fn within(&self, centre: Coords, radius: i32) -> impl Iterator<Item = (K, Coords)> {
        self.around(centre, radius, radius)
            .filter(move |(_, tile)| distance(centre, *tile) <= radius)
    }

    pub fn on(&self, tile: Coords) -> impl Iterator<Item = K> {
        let cell = self.cell(tile);
        self.stretch(cell, cell)
            .1
            .iter()
            .filter(move |(_, other)| *other == tile)
            .map(|(key, _)| *key)
    }

    pub fn is_taken(&self, tile: Coords) -> bool {
        self.on(tile).next().is_some()
    }

    pub fn seen_from(&self, viewer: Coords) -> impl Iterator<Item = (K, Coords)> {
        self.seen_where(viewer, |_| true)
    }

    /// Returns the entries that `viewer` sees on a `wanted` tile. The two tests share one branch,
    /// since in a crowd each is hard to predict by itself.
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
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeMap;

    use rand::RngExt;

    use super::*;
    use crate::protocol::geometry::{at, square};

    #[test]
    fn after_any_moves_it_holds_what_a_new_one_would() {
        let (mut grid, mut tiles) = (Grid::of_cells(3, 2), BTreeMap::new());
        let mut dice = crate::sim::dice(0, b'g', 0);
        for _ in 0..2000 {
            let key = dice.random_range(0..20);
            let to = at(dice.random_range(-2..30), dice.random_range(-2..20));
            match tiles.insert(key, to) {
                None => grid.insert(key, to),
                Some(from) if dice.random_ratio(3, 4) => grid.shift(key, from, to),
                Some(from) => {
                    tiles.remove(&key);
                    // The second removal finds nothing.
                    (0..2).for_each(|_| grid.remove(key, from));
                }
            }
            let mut expected = Vec::from_iter(tiles.clone());
            expected.sort_by_key(|(key, tile)| (grid.cell(*tile), *key));
            assert_eq!(Vec::from_iter(grid.within(at(9, 9), 99)), expected);
            assert_eq!(grid.on(to).count(), tiles.values().filter(|tile| **tile == to).count());
        }
    }

    #[test]
    fn each_answer_is_that_of_a_scan_of_the_whole_map() {
        let tiles = Vec::from_iter(square(at(20, 20), 20).enumerate());
        let mut grid = Grid::of_cells(6, 6);
        tiles.iter().for_each(|(key, tile)| grid.insert(*key, *tile));
        let count =
            |is_meant: &dyn Fn(Coords) -> bool| tiles.iter().filter(|it| is_meant(it.1)).count();
        for (_, centre) in tiles.iter().copied().step_by(6) {
            assert_eq!(grid.seen_from(centre).count(), count(&|tile| sees(centre, tile)));
            assert_eq!(grid.seeing(centre).count(), count(&|tile| sees(tile, centre)));
        }
    }
}
