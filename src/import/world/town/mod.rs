//! Homes, arenas, the jail, the starting kit, instruments and weddings.

mod arenas;
mod goods;
mod homes;
mod inns;
#[cfg(test)]
mod tests;

use super::maps::Maps;
use super::setup::{Setup, spot};
use super::source::{Source, place};
use super::tables::Tables;
use super::write;
use crate::content::report::Place;
use crate::content::world::load::start_fault;
use crate::content::{Counts, Spot};
use crate::protocol::{MAX_CHAR, MAX_SHORT};

/// Both old servers have this one, unless they are told of another.
const USUAL_JAIL: [f64; 3] = [76.0, 6.0, 7.0];

/// As the source has it, faulty rows included.
pub(super) struct Town {
    homes: Vec<inns::Found>,
    arenas: Vec<arenas::Found>,
}

impl Town {
    pub fn read(source: &mut Source, setup: &Setup, tables: &Tables) -> Self {
        Self { homes: inns::find(source, setup, tables), arenas: arenas::find(source, setup) }
    }

    pub fn counts(&self) -> Counts {
        vec![("homes", self.homes.len()), ("arenas", self.arenas.len())]
    }

    /// That of the lowest level, which is where EOSERV starts characters by default.
    pub fn first_home(&self) -> Option<(Spot, Place)> {
        let by_level = self.homes.iter().filter_map(|it| Some((it.home.from_level?, it)));
        let (_, first) = by_level.min_by_key(|(level, _)| *level)?;
        Some((first.home.spawn, first.place.clone()))
    }

    /// What loads, with a warning for each change.
    pub fn to_toml(
        &self,
        source: &mut Source,
        setup: &Setup,
        tables: &Tables,
        maps: &Maps,
        start: Option<Spot>,
    ) -> String {
        let jail = jail(source, setup, maps).map(|spot| format!("jail = {}\n", write::spot(spot)));
        jail.unwrap_or_default()
            + &goods::to_toml(source, setup, tables)
            + &homes::to_toml(&self.homes, setup, tables, maps, start, &mut source.report)
            + &arenas::to_toml(&self.arenas, maps, &mut source.report)
    }
}

/// Why the new world would refuse a spot. It only warns of a wall, and without maps it cannot tell.
fn fault(spot: Spot, maps: &Maps) -> Option<String> {
    let map = maps.by_id.get(&spot.map);
    let could_be = (1..=MAX_SHORT).contains(&spot.map)
        && [spot.tile.x, spot.tile.y].iter().all(|it| (0..=MAX_CHAR).contains(it));
    let is_there = could_be && map.map_or(maps.by_id.is_empty(), |map| map.contains(spot.tile));
    start_fault(spot, map).filter(|_| !is_there)
}

fn jail(source: &mut Source, setup: &Setup, maps: &Maps) -> Option<Spot> {
    let keys = [("JailMap", "map"), ("JailX", "x"), ("JailY", "y")];
    let given = keys.map(|(eoserv, reoserv)| {
        setup.eoserv.number(eoserv, &mut source.report).or(setup.number(["jail", reoserv]))
    });
    let mut numbers = USUAL_JAIL;
    numbers.iter_mut().zip(given).for_each(|(usual, given)| *usual = given.unwrap_or(*usual));
    let jail = spot(numbers);
    if given == [None; 3] {
        maps.by_id.get(&jail.map).filter(|map| map.is_walkable(jail.tile))?;
        let message = format!(
            "gives no jail, so the usual one is assumed, on {jail}; change jail in data/town.toml"
        );
        source.report.warn(place(&source.root), message);
    } else if let Some(fault) = fault(jail, maps) {
        let place = setup.eoserv.get("JailMap").map_or(&setup.place, |entry| &entry.place);
        source
            .report
            .warn(place.clone(), format!("the jail is {jail}, but {fault}; it is left out"));
        return None;
    }
    Some(jail)
}
