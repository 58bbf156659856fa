//! Cuts each map into areas, within which a player can walk from any tile to any other.
//!
//! A warp's tile belongs to no area, since a step onto it leads away. But a player who is put on a
//! warp or a wall stands there and can step off, so each such landing is an area of one tile.

use std::collections::{BTreeMap, BTreeSet};

use eolib::protocol::Coords;
use eolib::protocol::map::MapTileSpec;
use eolib::protocol::r#pub::{EifRecord, ItemType};

use super::facts::Fact;
use crate::content::map::{Map, Spawn, Terrain};
use crate::content::npc::NpcKind;
use crate::content::quest::Action;
use crate::content::{Content, Spot};
use crate::protocol::geometry::{FURTHEST_VIEW, at, neighbours, square};

/// The smallest rectangle around some tiles, by two corners.
#[derive(Clone, Copy)]
struct Bounds(Coords, Coords);

impl Bounds {
    fn with(self, Self(low, high): Self) -> Self {
        let least = at(self.0.x.min(low.x), self.0.y.min(low.y));
        Self(least, at(self.1.x.max(high.x), self.1.y.max(high.y)))
    }

    fn steps_to(self, Self(low, high): Self) -> i32 {
        (low.x - self.1.x).max(self.0.x - high.x).max(0)
            + (low.y - self.1.y).max(self.0.y - high.y).max(0)
    }
}

pub(super) struct Floor<'a> {
    pub map: &'a Map,
    /// The number of each tile's area, row by row.
    numbers: Vec<Option<u32>>,
    bounds: Vec<Bounds>,
    /// The walls and warps on which something puts players.
    pub landings: Vec<Coords>,
}

pub(super) struct Floors<'a>(pub BTreeMap<i32, Floor<'a>>);

impl<'a> Floors<'a> {
    pub fn new(content: &'a Content) -> Self {
        let floors = content.maps.iter().map(|(id, map)| (*id, Floor::new(map)));
        let mut floors = BTreeMap::from_iter(floors);
        for Spot { map, tile } in destinations(content) {
            if let Some(floor) = floors.get_mut(&map)
                && floor.claim(tile)
            {
                floor.bounds.push(Bounds(tile, tile));
                floor.landings.push(tile);
            }
        }
        Self(floors)
    }

    pub fn area(&self, spot: Spot) -> Option<Fact<'static>> {
        self.0.get(&spot.map)?.area(spot.tile)
    }
}

/// Returns where a scroll leads, unless that is its reader's home.
pub(super) fn scroll_spot(item: &EifRecord) -> Option<Spot> {
    let spot = Spot { map: item.spec1, tile: at(item.spec2, item.spec3) };
    (item.r#type == ItemType::Teleport && spot.map != 0).then_some(spot)
}

/// Returns every spot on which the game can put a player.
fn destinations(content: &Content) -> Vec<Spot> {
    let town = &content.town;
    let mut spots =
        Vec::from_iter([content.start].into_iter().chain(town.jail).chain(town.jail_exit));
    spots.extend(content.items.values().filter_map(scroll_spot));
    spots.extend(
        town.homes.iter().flat_map(|it| [Some(it.spawn), it.later_spawn, it.room]).flatten(),
    );
    for map in content.maps.values() {
        spots.extend(map.warps().map(|(_, warp)| warp.to));
        let arena = town.arenas.get(&map.id).into_iter();
        let ring = arena.flat_map(|it| it.gates.iter().map(|(_, to)| *to).chain(it.exit));
        spots.extend(ring.chain(map.relog).map(|tile| Spot { map: map.id, tile }));
    }
    let states = content.quests.iter().flat_map(|quest| &quest.states);
    spots.extend(states.flat_map(|state| state.actions()).filter_map(|(it, _)| match it {
        Action::Warp(to, _) => Some(*to),
        _ => None,
    }));
    spots
}

impl<'a> Floor<'a> {
    fn new(map: &'a Map) -> Self {
        let numbers = vec![None; (map.width * map.height) as usize];
        let mut floor = Self { map, numbers, bounds: Vec::new(), landings: Vec::new() };
        for first in (0..map.height).flat_map(|y| (0..map.width).map(move |x| at(x, y))) {
            if !(floor.is_ground(first) && floor.claim(first)) {
                continue;
            }
            let (mut bounds, mut ahead) = (Bounds(first, first), vec![first]);
            while let Some(tile) = ahead.pop() {
                bounds = bounds.with(Bounds(tile, tile));
                let around = neighbours(tile).into_iter();
                ahead.extend(around.filter(|it| floor.is_ground(*it) && floor.claim(*it)));
            }
            floor.bounds.push(bounds);
        }
        floor
    }

    /// Whether a step onto a tile ends there.
    pub fn is_ground(&self, tile: Coords) -> bool {
        match self.map.terrain(tile) {
            Terrain::PlayersOnly => self.map.warp(tile).is_none(),
            terrain => terrain == Terrain::Open,
        }
    }

    fn index(&self, tile: Coords) -> Option<usize> {
        self.map.contains(tile).then(|| (tile.y * self.map.width + tile.x) as usize)
    }

    /// Gives a tile to the next area, and returns whether it had none.
    fn claim(&mut self, tile: Coords) -> bool {
        let slot = self.index(tile).and_then(|index| self.numbers.get_mut(index));
        let free = slot.filter(|number| number.is_none());
        free.map(|number| *number = Some(self.bounds.len() as u32)).is_some()
    }

    fn number(&self, tile: Coords) -> Option<usize> {
        self.numbers.get(self.index(tile)?)?.map(|number| number as usize)
    }

    pub fn area(&self, tile: Coords) -> Option<Fact<'static>> {
        Some(Fact::Area(self.map.id, self.number(tile)?))
    }

    /// Returns each area, with the lowest x and y of its tiles.
    pub fn areas(&self) -> impl Iterator<Item = (Fact<'static>, Coords)> {
        self.bounds.iter().enumerate().map(|(number, it)| (Fact::Area(self.map.id, number), it.0))
    }

    /// Returns the areas from which a player can stand or sit beside a tile. A warp pulls in those
    /// who idle on a chair, which is how some beds lead to dreams.
    pub fn areas_beside(&self, tile: Coords) -> BTreeSet<Fact<'static>> {
        let chairs = neighbours(tile).into_iter().filter(|it| self.is_a_chair(*it));
        let tiles = neighbours(tile).into_iter().chain(chairs.flat_map(neighbours));
        tiles.filter_map(|it| self.area(it)).collect()
    }

    pub fn is_a_chair(&self, tile: Coords) -> bool {
        let chairs = i32::from(MapTileSpec::ChairDown)..=MapTileSpec::ChairAll.into();
        self.map.fixtures.spec(tile).is_some_and(|spec| chairs.contains(&spec.into()))
    }

    /// Returns the tiles on which a spawn's NPC can appear.
    pub fn spawn_tiles(&self, spawn: &Spawn, kind: &NpcKind, content: &Content) -> Vec<Coords> {
        if spawn.is_fixed() || !kind.fights() {
            return vec![spawn.tile];
        }
        let near = square(spawn.tile, content.rules.spawn_radius);
        near.filter(|tile| self.map.terrain(*tile) == Terrain::Open).collect()
    }

    /// Returns the areas from which a player can walk up to an NPC on one of these tiles.
    pub fn areas_in_reach(&self, tiles: &[Coords]) -> BTreeSet<Fact<'static>> {
        tiles.iter().flat_map(|tile| self.areas_beside(*tile)).collect()
    }

    /// Returns the areas from which an NPC that appears on these tiles may be seen. Talk and spells
    /// pass through walls, so that is enough to deal with it.
    pub fn areas_in_sight(&self, tiles: &[Coords], can_walk: bool) -> Vec<Fact<'static>> {
        let steps = tiles.iter().filter(|_| can_walk).flat_map(|tile| neighbours(*tile));
        let walked = steps.filter_map(|tile| self.bounds.get(self.number(tile)?).copied());
        let range = tiles.iter().map(|it| Bounds(*it, *it)).chain(walked).reduce(Bounds::with);
        let is_near = |it: &Bounds| range.is_some_and(|range| range.steps_to(*it) <= FURTHEST_VIEW);
        let near = self.areas().zip(&self.bounds).filter(|(_, bounds)| is_near(bounds));
        near.map(|((area, _), _)| area).collect()
    }
}
