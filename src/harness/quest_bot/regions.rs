//! Which tiles a player can get to.

use std::collections::{BTreeMap, BTreeSet};

use eolib::protocol::Coords;

use crate::content::map::{Map, Warp};
use crate::content::{Content, Spot};
use crate::protocol::geometry::{ahead, at, neighbours};
use crate::sim::seating;

/// A world's tiles, in groups within which a player can walk.
pub(super) struct Regions {
    /// Each map's width, and the region of each of its tiles. Walls and warps have none.
    tiles: BTreeMap<i32, (i32, Vec<Option<u32>>)>,
    /// Where each region leads, with the `door` of the warp.
    exits: BTreeMap<u32, Vec<(Spot, i32)>>,
}

/// The regions that a player can get to, and the locked doors that lead out of them.
#[derive(Clone, Default)]
pub(super) struct Reach {
    regions: BTreeSet<u32>,
    /// The spots behind each lock.
    pub locks: BTreeMap<i32, Vec<Spot>>,
}

pub(super) fn tiles_of(map: &Map) -> impl Iterator<Item = Coords> {
    (0..map.height).flat_map(|y| (0..map.width).map(move |x| at(x, y)))
}

/// Returns each warp that pulls in a player who idles on a chair, with a tile to sit down from.
fn pulls_from_chairs(map: &Map) -> impl Iterator<Item = (Coords, &Warp)> {
    let warps = map.warps().filter(|(tile, warp)| map.is_walkable(*tile) && warp.door <= 1);
    warps.flat_map(move |(tile, warp)| {
        neighbours(tile).into_iter().flat_map(move |chair| {
            seating::sides(map, chair).iter().map(move |side| (ahead(chair, *side), warp))
        })
    })
}

/// Numbers the regions of a map, counting on from `last`.
fn number(map: &Map, last: &mut u32) -> Vec<Option<u32>> {
    let mut is_left = Vec::from_iter(tiles_of(map).map(|tile| map.is_walkable(tile)));
    let mut regions = vec![None; is_left.len()];
    let mut take = |tile: Coords| {
        let index = map.contains(tile).then(|| (tile.y * map.width + tile.x) as usize)?;
        std::mem::take(is_left.get_mut(index)?).then_some((tile, index))
    };
    for (tile, _) in map.warps() {
        take(tile);
    }
    for start in tiles_of(map) {
        let mut edge = Vec::from_iter(take(start));
        *last += u32::from(!edge.is_empty());
        while let Some((tile, index)) = edge.pop() {
            regions.get_mut(index).into_iter().for_each(|region| *region = Some(*last));
            edge.extend(neighbours(tile).into_iter().filter_map(&mut take));
        }
    }
    regions
}

impl Regions {
    pub fn new(content: &Content) -> Self {
        let mut last = 0;
        let tiles = content.maps.values().map(|map| (map.id, (map.width, number(map, &mut last))));
        let mut regions = Self { tiles: tiles.collect(), exits: BTreeMap::new() };
        let mut exits = BTreeMap::<_, Vec<_>>::new();
        let is_passable = |warp: &Warp| warp.level <= content.rules.max_level;
        for map in content.maps.values() {
            let here = |tile| Spot { map: map.id, tile };
            let warps = map.warps().filter(|(tile, it)| map.is_walkable(*tile) && is_passable(it));
            let gates = content.town.arenas.get(&map.id).into_iter().flat_map(|it| &it.gates);
            let gates = gates.map(|(from, to)| (*from, here(*to), 0));
            for (from, to, door) in warps.map(|(tile, it)| (tile, it.to, it.door)).chain(gates) {
                for region in regions.around(here(from)) {
                    exits.entry(region).or_default().push((to, door));
                }
            }
            for (from, warp) in
                pulls_from_chairs(map).filter(|_| content.rules.hazards.warp_pull_ms > 0)
            {
                if let Some(region) = regions.of(here(from)).filter(|_| is_passable(warp)) {
                    exits.entry(region).or_default().push((warp.to, 0));
                }
            }
            if let Some(relog) = map.relog {
                for region in
                    BTreeSet::from_iter(tiles_of(map).filter_map(|it| regions.of(here(it))))
                {
                    exits.entry(region).or_default().push((here(relog), 0));
                }
            }
        }
        regions.exits = exits;
        regions
    }

    fn of(&self, Spot { map, tile }: Spot) -> Option<u32> {
        let (width, regions) = self.tiles.get(&map)?;
        let index = usize::try_from(tile.y * width + tile.x)
            .ok()
            .filter(|_| (0..*width).contains(&tile.x))?;
        *regions.get(index)?
    }

    /// Returns a spot's region or, for a wall or a warp, those beside it.
    fn around(&self, spot: Spot) -> Vec<u32> {
        let beside =
            || neighbours(spot.tile).into_iter().filter_map(|tile| self.of(Spot { tile, ..spot }));
        self.of(spot).map_or_else(|| beside().collect(), |own| vec![own])
    }

    pub fn is_within(&self, reach: &Reach, spot: Spot) -> bool {
        self.of(spot).is_some_and(|region| reach.regions.contains(&region))
    }

    /// Adds all that can be walked to from some spots, through the locks that `opens` accepts.
    pub fn extend(&self, reach: &mut Reach, mut spots: Vec<Spot>, opens: impl Fn(i32) -> bool) {
        while let Some(spot) = spots.pop() {
            for region in self.around(spot).into_iter().filter(|it| reach.regions.insert(*it)) {
                for &(to, door) in self.exits.get(&region).into_iter().flatten() {
                    match door > 1 && !opens(door) {
                        true => reach.locks.entry(door).or_default().push(to),
                        false => spots.push(to),
                    }
                }
            }
        }
    }
}
