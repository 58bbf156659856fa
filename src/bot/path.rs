//! Finds a path across a map.

use std::collections::HashSet;

use eolib::protocol::{Coords, Direction};
use pathfinding::directed::bfs::bfs;

use super::view::{View, coords};
use crate::protocol::geometry::{DIRECTIONS, ahead, direction_to, distance, pair};

/// A planned route, which a bot follows until it is blocked. If the bot planned again at each step,
/// it would walk back and forth for ever beside an obstacle at the edge of its view.
pub(super) struct Path {
    map: i32,
    goal: Coords,
    reach: i32,
    /// The tiles in reverse order, from the goal back to the one that the bot is on.
    tiles: Vec<Coords>,
}

/// Returns a test for tiles that can be walked on. A warp passes only if it is the goal itself.
fn free_tiles(view: &View, goal: Coords, reach: i32) -> impl Fn(Coords) -> bool {
    let bodies: HashSet<_> =
        view.players().map(|player| player.tile).chain(view.npcs().map(|npc| npc.tile)).collect();
    move |tile| {
        let Some(map) = view.map.as_ref().filter(|map| map.is_walkable(tile)) else { return false };
        if map.warp(tile).is_some() {
            tile == goal && reach == 0
        } else {
            !bodies.contains(&pair(tile))
        }
    }
}

impl Path {
    /// Finds a shortest path to `goal`. With a `reach` above 0, the path ends on another tile
    /// within that distance of the goal.
    pub fn find(view: &View, goal: Coords, reach: i32) -> Option<Self> {
        Self::find_within(view, goal, reach, i32::MAX)
    }

    /// Finds a path as `find` does, among the tiles within `radius` of the bot.
    pub fn find_within(view: &View, goal: Coords, reach: i32, radius: i32) -> Option<Self> {
        let is_free = free_tiles(view, goal, reach);
        let neighbours = |tile: &(i32, i32)| {
            let around = DIRECTIONS.map(|direction| ahead(coords(*tile), direction)).into_iter();
            around.filter(|next| distance(view.tile, *next) <= radius && is_free(*next)).map(pair)
        };
        let is_there = |tile: &(i32, i32)| {
            *tile != view.tile() && (reach.min(1)..=reach).contains(&distance(coords(*tile), goal))
        };
        let tiles =
            bfs(&view.tile(), neighbours, is_there)?.into_iter().rev().map(coords).collect();
        Some(Self { map: view.map(), goal, reach, tiles })
    }

    pub fn still_leads(&self, view: &View, goal: Coords, reach: i32) -> bool {
        let [.., next, here] = self.tiles[..] else { return false };
        (self.map, here, self.goal, self.reach) == (view.map(), view.tile, goal, reach)
            && free_tiles(view, goal, reach)(next)
    }

    /// Takes the next step off the path. Returns its direction and the number of steps left, this
    /// one included.
    pub fn next_step(&mut self) -> Option<(Direction, i32)> {
        let here = self.tiles.pop()?;
        Some((direction_to(here, *self.tiles.last()?)?, crate::protocol::count(self.tiles.len())))
    }
}
