//! Homes, arenas, the jail, the starting kit, instruments and weddings.

mod arenas;
mod goods;
mod homes;
#[cfg(test)]
mod settings_tests;
#[cfg(test)]
mod tests;

use super::maps::Maps;
use super::pubs::Pubs;
use super::setup::{Setup, spot};
use super::source::Source;
use super::write;
use crate::content::Spot;
use crate::content::report::Place;

/// The default jail of both old servers, as map, x and y.
const USUAL_JAIL: [f64; 3] = [76.0, 6.0, 7.0];

/// The homes and arenas as the source has them, faulty rows included.
pub(super) struct Town {
    homes: Vec<homes::Found>,
    arenas: Vec<arenas::Found>,
}

impl Town {
    pub fn read(source: &mut Source, setup: &Setup, pubs: &Pubs) -> Self {
        let (homes, arenas) = (homes::find(source, setup, pubs), arenas::find(source, setup));
        source.counts.extend([("homes", homes.len()), ("arenas", arenas.len())]);
        Self { homes, arenas }
    }

    /// Returns the spawn of the lowest level's home, which is where EOSERV starts characters by
    /// default.
    pub fn first_home(&self) -> Option<(Spot, Place)> {
        let by_level = self.homes.iter().filter_map(|it| Some((it.home.from_level?, it)));
        let (_, first) = by_level.min_by_key(|(level, _)| *level)?;
        Some((first.home.spawn, first.place.clone()))
    }

    /// Writes the town as TOML that loads, with a warning for each change.
    pub fn to_toml(
        &self,
        source: &mut Source,
        setup: &Setup,
        pubs: &Pubs,
        maps: &Maps,
        start: Option<Spot>,
    ) -> String {
        let spots =
            [("jail", jail(source, setup, maps)), ("jail_exit", jail_exit(source, setup, maps))];
        let lines = spots.map(|(key, spot)| Some(format!("{key} = {}\n", write::spot(spot?))));
        String::from_iter(lines.into_iter().flatten())
            + &goods::to_toml(source, setup, pubs)
            + &homes::to_toml(&self.homes, setup, pubs, maps, start, &mut source.report)
            + &arenas::to_toml(&self.arenas, maps, &mut source.report)
    }
}

fn jail(source: &mut Source, setup: &Setup, maps: &Maps) -> Option<Spot> {
    let keys = [("JailMap", "jail.map"), ("JailX", "jail.x"), ("JailY", "jail.y")];
    let entries =
        keys.map(|(eoserv, reoserv)| setup.old.given(eoserv).or(setup.old.given(reoserv)));
    let given = entries.map(|entry| Some(entry?.number(&mut source.report)));
    let mut numbers = USUAL_JAIL;
    numbers.iter_mut().zip(given).for_each(|(usual, given)| *usual = given.unwrap_or(*usual));
    let jail = spot(numbers);
    if given == [None; 3] {
        maps.by_id.get(&jail.map).filter(|map| map.is_walkable(jail.tile))?;
        let message = format!(
            "gives no jail, so the usual one is assumed, on {jail}; change jail in data/town.toml"
        );
        source.report.warn(&source.root, message);
    } else if let Some(fault) = maps.fault(jail) {
        let entries = Vec::from_iter(entries.into_iter().flatten());
        let keys = Vec::from_iter(entries.iter().map(|entry| &*entry.key)).join(", ");
        let message = format!("the jail is {jail}, but {fault}; it is left out ({keys})");
        source.report.warn(&entries.first()?.place, message);
        return None;
    }
    Some(jail)
}

fn jail_exit(source: &mut Source, setup: &Setup, maps: &Maps) -> Option<Spot> {
    let keys = match setup.reoserv {
        Some(_) => ["jail.free_map", "jail.free_x", "jail.free_y"],
        None => ["JailMap", "UnJailX", "UnJailY"],
    };
    let (exit, _) = setup.spot(keys, &mut source.report)?;
    let Some(fault) = maps.fault(exit) else { return Some(exit) };
    let outcome = format!("is not carried over, since the jail's exit is {exit}, but {fault}");
    // The jail's own warning names `JailMap`.
    for entry in
        keys.into_iter().filter(|key| *key != "JailMap").filter_map(|key| setup.old.given(key))
    {
        source.lose_setting(entry, &outcome);
    }
    None
}
