//! Reads patrol routes, and checks each against the map on which it is walked.

use std::collections::{BTreeMap, BTreeSet};

use eolib::protocol::Coords;

use super::{Map, Spawn, Terrain};
use crate::content::document::Node;
use crate::content::npc::NpcKind;
use crate::content::report::{Located, Place, Report};
use crate::protocol::geometry::{line, neighbours, pair, square};

const MAX_WAYPOINTS: usize = 64;

#[derive(Debug, Clone, PartialEq, Eq)]
struct Waypoint {
    /// The waypoint's map, or `None` for whichever map the NPC is on.
    map: Option<i32>,
    tile: Coords,
    place: Place,
}

/// A loop of waypoints, with a straight line from each to the next. An NPC with no patrol has an
/// empty one.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub(crate) struct Patrol(Vec<Waypoint>);

impl Patrol {
    /// Reads a patrol. With `any_map`, a waypoint may name its map.
    pub(in crate::content) fn read(
        node: Option<Node<'_>>,
        any_map: bool,
        report: &mut Report,
    ) -> Self {
        let errors_before = report.errors.len();
        let nodes = node.map(|node| node.short_list(report, MAX_WAYPOINTS)).unwrap_or_default();
        let waypoints = nodes.into_iter().filter_map(|node| {
            let (map, tile) = if any_map && node.is_list() && node.list(report).len() == 3 {
                node.spot(report).map(|spot| (Some(spot.map), spot.tile))?
            } else {
                (None, node.tile(report, "a list of waypoints, each written [x, y]")?)
            };
            Some(Waypoint { map, tile, place: node.place() })
        });
        let waypoints = waypoints.collect();
        // Discard a broken route, since checking its remaining waypoints would report false faults.
        Self(if report.errors.len() == errors_before { waypoints } else { Vec::new() })
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// Returns the tile of waypoint `number`, which wraps around at the end of the route.
    pub fn tile(&self, number: usize) -> Option<Coords> {
        Some(self.0.get(number.checked_rem(self.0.len())?)?.tile)
    }

    pub fn tiles(&self) -> impl Iterator<Item = Coords> {
        self.0.iter().map(|point| point.tile)
    }

    /// Whether this patrol is the one that an NPC's entry gives, or its part on one map.
    pub fn is_from(&self, kind: &NpcKind) -> bool {
        self.0.first().is_some_and(|point| kind.patrol.0.contains(point))
    }

    fn on(&self, map: i32) -> Self {
        Self(self.0.iter().filter(|point| point.map.is_none_or(|id| id == map)).cloned().collect())
    }

    fn fault(&self, map: &Map, spawn: &Spawn, radius: i32) -> Option<(Place, String)> {
        let closed = |tile: &Coords| map.terrain(*tile) != Terrain::Open;
        let obstacle = |tile| match map.terrain(tile) {
            Terrain::Solid if !map.contains(tile) => "off the edge",
            Terrain::Solid => "a wall",
            _ => "a warp or an NPC boundary",
        };
        let (first, last, id) = (self.0.first()?, self.0.last()?, map.id);
        if self.0.iter().all(|point| point.tile == first.tile) {
            let cause = "a patrol needs two different waypoints or more, and this has one on map";
            return Some((first.place.clone(), format!("{cause} {id}")));
        }
        if let Some(point) = self.0.iter().find(|point| closed(&point.tile)) {
            let (tile, obstacle) = (pair(point.tile), obstacle(point.tile));
            let cause = format!("the waypoint {tile:?} is {obstacle} on map {id}");
            return Some((point.place.clone(), cause));
        }
        let legs = self.0.iter().zip(self.0.iter().skip(1));
        let legs = legs.map(|leg| (leg, "add a waypoint that goes round it"));
        let way_back =
            ((last, first), "a patrol is a loop, so list the waypoints of the way back too");
        for ((from, to), hint) in legs.chain([way_back]) {
            if let Some((tile, _)) =
                line(from.tile, to.tile).find(closed).zip(line(to.tile, from.tile).find(closed))
            {
                let [start, end, there] = [from.tile, to.tile, tile].map(pair);
                let cause = format!(
                    "the patrol from {start:?} to {end:?} goes through {} at {there:?} on map {id}; {hint}",
                    obstacle(tile)
                );
                return Some((from.place.clone(), cause));
            }
        }
        let near: BTreeSet<_> =
            square(spawn.tile, radius).chain(neighbours(spawn.tile)).map(pair).collect();
        if map.npc_walk_from(first.tile).any(|tile| near.contains(&pair(tile))) {
            return None;
        }
        let cause =
            format!("the spawn at {:?} on map {id} has no way to this patrol", pair(spawn.tile));
        Some((first.place.clone(), cause))
    }
}

/// Gives each spawn without a patrol the patrol of its NPC kind, and checks every patrol.
pub(in crate::content) fn assign(
    maps: &mut BTreeMap<i32, Map>,
    kinds: &BTreeMap<i32, NpcKind>,
    spawn_radius: i32,
    report: &mut Report,
) {
    let (mut faults, mut walked) = (BTreeSet::new(), BTreeSet::new());
    for map in maps.values_mut() {
        let mut spawns = std::mem::take(&mut map.spawns);
        for spawn in spawns.iter_mut().filter(|spawn| !spawn.is_fixed()) {
            if let Some(kind) = kinds.get(&spawn.npc).filter(|_| spawn.patrol.is_empty()) {
                spawn.patrol = kind.patrol.on(map.id);
                walked.extend([(kind.id, None), (kind.id, Some(map.id))]);
            }
            faults.extend(spawn.patrol.fault(map, spawn, spawn_radius));
        }
        map.spawns = spawns;
    }
    faults.into_iter().for_each(|(place, cause)| report.error(place, cause));
    for kind in kinds.values() {
        if let Some(point) =
            kind.patrol.0.iter().find(|point| !walked.contains(&(kind.id, point.map)))
        {
            let there = point.map.map(|map| format!(" on map {map}")).unwrap_or_default();
            let message = format!("no spawn of NPC {}{there} walks this patrol", kind.id);
            report.warn(&point.place, message);
        }
    }
}
