//! Shortest routes over a map's terrain, within a cap on the work done in one tick.
//!
//! This is A* on flat arrays. Every step costs 1, so a few stacks replace the heap, and no tile is
//! hashed. That makes it several times faster than a general search, which would be too slow for a
//! tick.

use bytes::{Buf, Bytes};
use eolib::protocol::{Coords, Direction};
use serde::{Deserialize, Serialize};

use crate::content::map::{Map, Terrain};
use crate::protocol::geometry::*;

/// Says whether a player on `to` can be attacked from `from`, whatever the range. A client must
/// never be hit by an NPC that it cannot see.
pub fn has_shot(map: &Map, from: Coords, to: Coords) -> bool {
    sees(to, from) && map.has_clear_line(from, to)
}

/// The tiles on which a route may end.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub struct Goal {
    pub centre: Coords,
    /// This is 0 if only the centre will do.
    reach_squared: i32,
}

impl Goal {
    pub fn tile(centre: Coords) -> Self {
        Self { centre, reach_squared: 0 }
    }

    /// Makes a goal of every tile within `reach` of `centre` that has a shot at it.
    pub fn within(centre: Coords, reach: f64) -> Self {
        Self { centre, reach_squared: ((reach * reach) as i32).max(1) }
    }

    pub fn accepts(&self, map: &Map, tile: Coords) -> bool {
        span_squared(tile, self.centre) <= self.reach_squared
            && (self.reach_squared == 0 || has_shot(map, tile, self.centre))
    }

    /// Returns every tile on which a walk to the goal might end. A walk towards a player ends
    /// before their tile.
    fn area(&self) -> impl Iterator<Item = Coords> + use<> {
        let Self { centre, reach_squared } = *self;
        square(centre, reach_squared.isqrt())
            .filter(move |tile| reach_squared == 0 || *tile != centre)
    }
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Route {
    from: Coords,
    /// The steps, one direction to a byte. Copies of a `Mind` share the buffer.
    steps: Bytes,
}

impl Route {
    pub fn steps(&self) -> impl Iterator<Item = Direction> {
        self.steps.iter().map(|step| Direction::from(i32::from(*step)))
    }

    /// Returns the tile that each step leads to.
    pub fn tiles(&self) -> impl Iterator<Item = Coords> {
        self.steps().scan(self.from, |tile, step| {
            *tile = ahead(*tile, step);
            Some(*tile)
        })
    }

    /// Returns the next step for an NPC at `here`, whether or not it took the previous step.
    /// Returns `None` if the NPC is off the route.
    pub fn follow(&mut self, here: Coords) -> Option<Direction> {
        if self.steps().next().is_some_and(|step| ahead(self.from, step) == here) {
            self.from = here;
            self.steps.advance(1);
        }
        self.steps().next().filter(|_| self.from == here)
    }
}

/// The tick's searches have used up the cap.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) struct OverCap;

#[derive(Clone, Copy, Default)]
struct Cell {
    /// Tiles that an NPC can walk between share a number. It is 0 where no NPC can stand.
    region: u16,
    steps: u16,
    /// The search that `steps` and `entered_by` belong to.
    search: u16,
    /// One bit is set for each direction with an open tile.
    exits: u8,
    /// The number of the direction that led here. Its opposite differs in the second bit.
    entered_by: u8,
}

/// A tile that a search has reached, with all that it takes to go on from there.
#[derive(Clone, Copy)]
struct Node {
    tile: Coords,
    index: u32,
    steps: u16,
    /// The open directions, except the way back, so that a corridor has only one exit.
    exits: u8,
}

/// The working memory of searches, which is no part of a map's state. It is empty until the first
/// search.
#[derive(Clone, Default)]
pub struct Router {
    /// The map's tiles row by row, with a border.
    cells: Vec<Cell>,
    row_length: i32,
    search: u16,
    /// The open nodes, grouped by the estimated length of a route through them, modulo 4. No two
    /// estimates differ by more than 2.
    stacks: [Vec<Node>; 4],
    cap: usize,
    /// The number of tiles looked at in this tick.
    spent: usize,
    /// Whether this turn began with the whole cap, so that waiting for another tick would gain
    /// nothing.
    is_first: bool,
}

impl Router {
    pub(super) fn begin_tick(&mut self, cap: usize) {
        (self.cap, self.spent) = (cap, 0);
    }

    pub(super) fn begin_turn(&mut self) {
        self.is_first = self.spent == 0;
    }

    #[cfg(test)]
    pub fn spent(&self) -> usize {
        self.spent
    }

    /// Finds a shortest route to the first of `goals` that has one, and returns it with that goal's
    /// position.
    pub(super) fn route(
        &mut self,
        map: &Map,
        from: Coords,
        goals: &[Goal],
        avoided: &[Coords],
        allows: impl Fn(Coords) -> bool,
    ) -> Result<Option<(usize, Route)>, OverCap> {
        self.begin_search(map, from, avoided);
        let mut has_searched = false;
        for (position, goal) in goals.iter().enumerate() {
            if goal.accepts(map, from) {
                return Ok(Some((position, self.trace(from, from))));
            }
            if !self.spend(goal.area().count())? {
                break;
            }
            let mut ends = goal.area();
            let end = if has_searched {
                // The failed search visited every reachable tile, so the remaining goals need no
                // search.
                let reached = ends.filter_map(|tile| Some((self.steps_to(tile)?, tile)));
                let accepted = reached.filter(|(_, tile)| goal.accepts(map, *tile));
                accepted.min_by_key(|(steps, _)| *steps).map(|(_, tile)| tile)
            } else if ends.any(|tile| {
                self.are_joined(from, tile) && !avoided.contains(&tile) && goal.accepts(map, tile)
            }) {
                has_searched = true;
                let slack = (2 * goal.reach_squared).isqrt();
                let estimate = |tile| (distance(tile, goal.centre) - slack).max(0);
                self.explore(from, estimate, |tile| goal.accepts(map, tile), &allows)?
            } else {
                None
            };
            if let Some(end) = end {
                return Ok(Some((position, self.trace(from, end))));
            }
        }
        Ok(None)
    }

    /// Finds a shortest route to any tile for which `accepts` is true.
    pub(super) fn nearest(
        &mut self,
        map: &Map,
        from: Coords,
        accepts: impl Fn(Coords) -> bool,
        allows: impl Fn(Coords) -> bool,
    ) -> Result<Option<Route>, OverCap> {
        self.begin_search(map, from, &[]);
        Ok(self.explore(from, |_| 0, accepts, allows)?.map(|end| self.trace(from, end)))
    }

    /// Counts tiles against the tick's cap, and returns whether they fit. If they do not, the
    /// result is `OverCap`, so that the NPC retries at a later tick. It is `Ok(false)` instead if
    /// the turn began with the whole cap, since a retry could not help.
    fn spend(&mut self, tiles: usize) -> Result<bool, OverCap> {
        let fits = self.spent + tiles <= self.cap;
        self.spent = self.cap.min(self.spent + tiles);
        if fits || self.is_first { Ok(fits) } else { Err(OverCap) }
    }

    fn index(&self, tile: Coords) -> usize {
        let is_inside = (-1..self.row_length - 1).contains(&tile.x);
        if is_inside { ((tile.y + 1) * self.row_length + tile.x + 1) as usize } else { usize::MAX }
    }

    fn cell(&self, tile: Coords) -> Cell {
        self.cells.get(self.index(tile)).copied().unwrap_or_default()
    }

    fn cell_mut(&mut self, tile: Coords) -> Option<&mut Cell> {
        let index = self.index(tile);
        self.cells.get_mut(index)
    }

    /// Returns the steps to a tile that the search has reached. The start and avoided tiles give
    /// `None`.
    fn steps_to(&self, tile: Coords) -> Option<u16> {
        let cell = self.cell(tile);
        (cell.search == self.search && cell.steps > 0).then_some(cell.steps)
    }

    /// Says whether terrain joins two tiles. It goes by the neighbours of `from`, since a spawn can
    /// put an NPC where none could walk.
    fn are_joined(&self, from: Coords, to: Coords) -> bool {
        let region = self.cell(to).region;
        region != 0 && neighbours(from).iter().any(|tile| self.cell(*tile).region == region)
    }

    fn begin_search(&mut self, map: &Map, from: Coords, avoided: &[Coords]) {
        if self.cells.is_empty() || self.search == u16::MAX {
            self.number_regions(map);
        }
        self.search += 1;
        let search = self.search;
        for tile in avoided.iter().chain([&from]) {
            // No route can be shorter than 0 steps, so the search never enters these tiles.
            if let Some(cell) = self.cell_mut(*tile) {
                (cell.search, cell.steps) = (search, 0);
            }
        }
    }

    /// Numbers the regions, so that a goal behind walls is known without a search.
    fn number_regions(&mut self, map: &Map) {
        (self.row_length, self.search) = (map.width + 2, 0);
        self.cells = vec![Cell::default(); (self.row_length * (map.height + 2)) as usize];
        let (mut region, mut stack) = (1, Vec::new());
        for seed in (0..map.height).flat_map(|y| (0..map.width).map(move |x| at(x, y))) {
            stack.push(seed);
            while let Some(tile) = stack.pop() {
                let cell = self.cell_mut(tile).filter(|cell| cell.region == 0);
                if let Some(cell) = cell.filter(|_| map.terrain(tile) == Terrain::Open) {
                    cell.region = region;
                    stack.extend(neighbours(tile));
                }
            }
            region += u16::from(self.cell(seed).region == region);
            let open = neighbours(seed).map(|tile| u8::from(map.terrain(tile) == Terrain::Open));
            if let Some(cell) = self.cell_mut(seed) {
                cell.exits = open.iter().rfold(0, |exits, open| exits << 1 | open);
            }
        }
    }

    /// Searches for a tile for which `accepts` is true. `estimate` must change by no more than 1
    /// from a tile to its neighbour.
    fn explore(
        &mut self,
        from: Coords,
        estimate: impl Fn(Coords) -> i32,
        accepts: impl Fn(Coords) -> bool,
        allows: impl Fn(Coords) -> bool,
    ) -> Result<Option<Coords>, OverCap> {
        let (search, row, room) = (self.search, self.row_length, self.cap - self.spent);
        let moves = neighbours(at(0, 0)).map(|by| (by, by.y * row + by.x));
        let (index, exits) = (self.index(from) as u32, self.cell(from).exits);
        let (cells, stacks) = (&mut self.cells[..], &mut self.stacks);
        stacks.iter_mut().for_each(Vec::clear);
        let (mut lowest, mut looked) = (estimate(from), 0);
        // The best node stays out of the stacks, so a passage is followed without touching them.
        let mut best = Some(Node { tile: from, index, steps: 0, exits });
        let end = loop {
            let next = best.take().or_else(|| {
                (0..3).find_map(|above| {
                    let node = stacks.get_mut((lowest + above) as usize % 4)?.pop()?;
                    lowest += above;
                    Some(node)
                })
            });
            let Some(Node { tile, index, steps, mut exits }) = next else { break None };
            if cells.get(index as usize).is_none_or(|cell| cell.steps < steps) {
                // This tile was since reached by a shorter route, and has already been expanded.
                continue;
            }
            looked += 1;
            if looked > room || accepts(tile) {
                break Some(tile);
            }
            while let Some(&(by, offset)) = moves.get(exits.trailing_zeros() as usize) {
                let way = exits.trailing_zeros() as u8;
                exits &= exits - 1;
                let (tile, index) =
                    (at(tile.x + by.x, tile.y + by.y), index.wrapping_add_signed(offset));
                let (steps, Some(cell)) = (steps + 1, cells.get_mut(index as usize)) else {
                    continue;
                };
                if (cell.search != search || steps < cell.steps) && allows(tile) {
                    (cell.search, cell.steps, cell.entered_by) = (search, steps, way);
                    let mut node =
                        Some(Node { tile, index, steps, exits: cell.exits & !(1 << (way ^ 2)) });
                    let length = i32::from(steps) + estimate(tile);
                    if length == lowest {
                        std::mem::swap(&mut best, &mut node);
                    }
                    if let Some((node, stack)) = node.zip(stacks.get_mut(length as usize % 4)) {
                        stack.push(node);
                    }
                }
            }
        };
        let fits = self.spend(looked)?;
        Ok(end.filter(|_| fits))
    }

    fn trace(&self, from: Coords, end: Coords) -> Route {
        let (mut steps, mut tile) = (vec![0; self.cell(end).steps.into()], end);
        for step in steps.iter_mut().rev() {
            *step = self.cell(tile).entered_by;
            tile = neighbours(tile).get(usize::from(*step ^ 2)).copied().unwrap_or(from);
        }
        Route { from, steps: steps.into() }
    }
}

#[cfg(any(feature = "benches", test))]
impl super::Npcs {
    /// Makes one search with no cap, for a benchmark.
    pub fn steps_between(&mut self, map: &Map, from: Coords, to: Coords) -> Option<usize> {
        self.router.begin_tick(usize::MAX);
        self.router.begin_turn();
        let (_, route) = self.router.route(map, from, &[Goal::tile(to)], &[], |_| true).ok()??;
        Some(route.steps.len())
    }
}
