//! The source's maps, and where characters start on them.

use std::collections::BTreeMap;
use std::path::Path;

use super::setup::Setup;
use super::source::{Source, place};
use crate::content::files::{has_extension, list_folder};
use crate::content::map::Map;
use crate::content::report::{Place, Problem, Report};
use crate::content::world::load::{start_fault, walkable_start};
use crate::content::{Spot, map_id_of};

#[derive(Default)]
pub(super) struct Maps {
    pub by_id: BTreeMap<i32, Map>,
    /// With those that are not imported.
    pub emf_files: usize,
}

impl Maps {
    /// Moves a problem in the new world to the map that was copied, or else into `target`.
    pub fn locate(&self, problem: Problem, target: &Path) -> Problem {
        let map = problem
            .place
            .file
            .rsplit(['/', '\\'])
            .next()
            .and_then(map_id_of)
            .and_then(|id| self.by_id.get(&id));
        let in_target =
            Place { line: problem.place.line, ..place(&target.join(&problem.place.file)) };
        Problem { place: map.map_or(in_target, |map| map.place.clone()), ..problem }
    }
}

pub(super) fn read(source: &mut Source, setup: &Setup) -> Maps {
    let mut maps = Maps::default();
    let folder = setup.path(source, "MapDir", &source.data.clone(), "maps");
    let listing = folder.as_ref().and_then(|folder| {
        source.report.ok(
            &place(folder),
            list_folder(folder).map_err(|error| format!("cannot be read: {error}")),
        )
    });
    let mut files: Vec<_> =
        listing.into_iter().flatten().filter(|(name, _)| has_extension(name, "emf")).collect();
    maps.emf_files = files.len();
    // Of two names for one id, the five-digit one is what the old server loaded.
    files.sort_by_key(|(name, _)| name.len() != "00000.emf".len());
    for (name, path) in files {
        let Some(id) = map_id_of(&name).filter(|id| !maps.by_id.contains_key(id)) else { continue };
        let Some(file) = source.read(&path) else { continue };
        // Its oddities are reported when the new world is checked.
        let map = Map::from_emf(id, file, place(&path), &mut Report::default())
            .map_err(|cause| format!("{cause}; this map is left out"));
        maps.by_id.extend(source.report.ok(&place(&path), map).map(|map| (id, map)));
    }
    for map in maps.by_id.values() {
        if let Some(highest) = setup.highest_map.filter(|highest| map.id > *highest) {
            source.report.warn(
                map.place.clone(),
                format!(
                    "is above Maps = {highest}, so the old server never loaded it; it is imported"
                ),
            );
        }
    }
    match folder.filter(|_| !maps.by_id.is_empty()) {
        Some(folder) => source.took(format!("maps ({})", maps.by_id.len()), &folder),
        None => source.report.warn(place(&source.root), "has no maps, so only its tables are imported; the world cannot be served until it gets some"),
    }
    maps
}

/// `given` is the start that the source names, and where it does.
pub(super) fn start(
    source: &mut Source,
    given: Option<(Spot, Place)>,
    maps: &Maps,
) -> Option<Spot> {
    let fallback = walkable_start(maps.by_id.values())?;
    let Some((start, place)) = given else {
        source.report.warn(place(&source.root), format!("gives no start point, so characters start on {fallback}; change world.start in config.toml"));
        return Some(fallback);
    };
    let Some(fault) = start_fault(start, maps.by_id.get(&start.map)) else {
        source.took(format!("the start point, {start}"), place.file.as_ref());
        return Some(start);
    };
    let fallback = walkable_start(maps.by_id.get(&start.map)).unwrap_or(fallback);
    source.report.warn(
        place,
        format!("the start point is {start}, but {fault}; characters start on {fallback}"),
    );
    Some(fallback)
}
