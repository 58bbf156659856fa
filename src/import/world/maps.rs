//! The source's maps, and where characters start on them.

use std::collections::BTreeMap;
use std::path::Path;

use super::setup::Setup;
use super::source::Source;
use crate::content::map::{Map, spot_fault, walkable_start};
use crate::content::report::{Located, Place, Problem, Report};
use crate::content::{Spot, map_id_of};
use crate::protocol::{MAX_CHAR, MAX_SHORT};

pub(super) struct Maps {
    pub by_id: BTreeMap<i32, Map>,
}

impl Maps {
    pub fn read(source: &mut Source, setup: &Setup) -> Self {
        let folder = setup.data_path(source, "MapDir", "maps");
        let files = folder.as_ref().map(|it| source.numbered_files(it, "emf")).unwrap_or_default();
        source.counts.insert("emf_files", files.len());
        let mut by_id = BTreeMap::new();
        for (name, path) in files {
            let Some(id) = map_id_of(&name).filter(|id| !by_id.contains_key(id)) else { continue };
            let Some(file) = source.read(&path) else { continue };
            // Discard the map's warnings, since they are reported when the new world is checked.
            match Map::from_emf(id, file, path.place(), &mut Report::default()) {
                Ok(map) => drop(by_id.insert(id, map)),
                Err(cause) => source.report.error(path, format!("{cause}; this map is left out")),
            }
        }
        let highest = setup.old.peek("Maps").map(|entry| entry.number(&mut source.report) as i32);
        let highest = highest.unwrap_or(i32::MAX);
        for map in by_id.values().filter(|map| map.id > highest) {
            let fault = format!("is above Maps = {highest}, so the old server never loaded it");
            source.report.warn(&map.place, format!("{fault}; it is imported"));
        }
        match folder.filter(|_| !by_id.is_empty()) {
            Some(folder) => source.took(format!("maps ({})", by_id.len()), &folder),
            None => source.report.warn(&source.root, "has no maps, so only its tables are imported; the world cannot be served until it gets some"),
        }
        Self { by_id }
    }

    /// Chooses where characters start. `given` is the source's start point, with the place of that
    /// setting.
    pub fn start(&self, source: &mut Source, given: Option<(Spot, Place)>) -> Option<Spot> {
        let fallback = walkable_start(self.by_id.values())?;
        let Some((start, place)) = given else {
            let fault = format!("gives no start point, so characters start on {fallback}");
            source.report.warn(&source.root, format!("{fault}; change world.start in config.toml"));
            return Some(fallback);
        };
        let Some(fault) = spot_fault(start, self.by_id.get(&start.map)) else {
            source.took(format!("the start point, {start}"), place.file.as_ref());
            return Some(start);
        };
        let fallback = walkable_start(self.by_id.get(&start.map)).unwrap_or(fallback);
        let message =
            format!("the start point is {start}, but {fault}; characters start on {fallback}");
        source.report.warn(place, message);
        Some(fallback)
    }

    /// Says why the new world would refuse a spot. A spot in a wall is accepted, since loading only
    /// warns of it. If there are no maps, any spot within the protocol's limits is accepted.
    pub fn fault(&self, spot: Spot) -> Option<String> {
        let map = self.by_id.get(&spot.map);
        let could_be = (1..=MAX_SHORT).contains(&spot.map)
            && [spot.tile.x, spot.tile.y].iter().all(|it| (0..=MAX_CHAR).contains(it));
        let is_there = could_be && map.map_or(self.by_id.is_empty(), |map| map.contains(spot.tile));
        spot_fault(spot, map).filter(|_| !is_there)
    }

    /// Rewrites the place of a problem in the new world. A map's problem points to the source's map
    /// file, and any other to the file under `target`.
    pub fn locate(&self, problem: Problem, target: &Path) -> Problem {
        let Place { file, line, .. } = &problem.place;
        let id = file.rsplit(['/', '\\']).next().and_then(map_id_of);
        let place = match id.and_then(|id| self.by_id.get(&id)) {
            Some(map) => map.place.clone(),
            None => target.join(file).place().on_line(*line),
        };
        Problem { place, ..problem }
    }
}
