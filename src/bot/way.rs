//! Finds a way across a map.

use std::collections::HashSet;

use eolib::protocol::{Coords, Direction};
use pathfinding::directed::bfs::bfs;

use super::view::{View, coords};
use crate::protocol::geometry::{DIRECTIONS, ahead, direction_to, distance, pair};

/// A bot keeps to its way until that is blocked. Planning afresh at each step would have it
/// shuttle for ever beside an obstacle at the edge of its view.
pub(super) struct Way {
    map: i32,
    goal: Coords,
    reach: i32,
    /// From the last tile back to the one that the bot is on.
    tiles: Vec<Coords>,
}

/// Tells whether a tile has nobody on it and is no warp, unless that is the very goal.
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

impl Way {
    /// A shortest way to `goal`, or with a `reach`, to another tile within that of it.
    pub fn find(view: &View, goal: Coords, reach: i32) -> Option<Self> {
        let is_free = free_tiles(view, goal, reach);
        let neighbours = |tile: &(i32, i32)| {
            let around = DIRECTIONS.map(|direction| ahead(coords(*tile), direction)).into_iter();
            around.filter(|next| is_free(*next)).map(pair)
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

    /// With the steps that are left, this one included.
    pub fn next_step(&mut self) -> Option<(Direction, i32)> {
        let here = self.tiles.pop()?;
        Some((direction_to(here, *self.tiles.last()?)?, crate::protocol::count(self.tiles.len())))
    }
}
