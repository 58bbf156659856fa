//! Records a run that failed, by playing it again with the same seed.

use std::fs;
use std::io::{self, BufReader};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::parse::Scenario;
use super::run;
use crate::content::files::{has_extension, is_inside, list_folder};
use crate::content::report::Place;
use crate::harness::world_for_a_run;
use crate::private;
use crate::recording::{Reader, stored_world};

/// A crash, a reload or a skip starts a new file. This many of a map's last files are kept.
const FILES_FOR_A_MAP: usize = 3;

/// A recording's name keeps this many characters from the end of its scenario's path.
const NAME_CHARS: usize = 60;

/// Writes recordings of these maps to `folder`, or of the last one that woke if none is named. Returns their
/// paths, in the order in which they should be read.
pub(super) fn record(
    scenario: &Scenario,
    seed: u64,
    maps: &[i32],
    folder: &Path,
) -> io::Result<Vec<PathBuf>> {
    if is_inside(folder, &scenario.world.settings.data) {
        return Err(io::Error::other("it is inside the world's data folder"));
    }
    private::create_folders(folder)?;
    // The run gets a folder of its own, since another test may be recording beside it.
    let scratch = tempfile::tempdir_in(folder)?;
    let mut world = world_for_a_run(&scenario.world, seed);
    Arc::make_mut(&mut world.settings).replay.dir = Some((scratch.path().into(), Place::default()));
    let _ = run::in_harness(scenario, &world);

    let mut files = Vec::new();
    for (name, path) in list_folder(scratch.path())? {
        if has_extension(&name, "replay") {
            let reader = Reader::open(BufReader::new(fs::File::open(&path)?));
            files.push((reader.map_err(io::Error::other)?.header, path));
        }
    }
    files.sort_by_key(|(header, path)| (header.started_ms, path.as_os_str().len()));
    let last_map = Vec::from_iter(files.last().map(|(header, _)| header.map));
    let mut kept = Vec::new();
    for map in if maps.is_empty() { &last_map } else { maps } {
        let own = Vec::from_iter(files.iter().filter(|(header, _)| header.map == *map));
        for (part, (header, path)) in
            (1..).zip(&own).skip(own.len().saturating_sub(FILES_FOR_A_MAP))
        {
            let [made, copy] = [scratch.path(), folder].map(|it| stored_world(it, header.content));
            private::create_folders(copy.parent().unwrap_or(folder))?;
            fs::rename(made, &copy)
                .or_else(|error| if copy.is_dir() { Ok(()) } else { Err(error) })?;
            let part = if own.len() > 1 { format!("-part{part}") } else { String::new() };
            let target =
                folder.join(format!("{}-seed{seed}-map{map}{part}.replay", stem(scenario)));
            fs::rename(path, &target)?;
            kept.push(target);
        }
    }
    Ok(kept)
}

/// Returns a name for a scenario that is safe in any file system and any shell.
fn stem(scenario: &Scenario) -> String {
    let path = scenario.file.strip_suffix(".scenario").unwrap_or(&scenario.file);
    let words = path.split(|c: char| !c.is_alphanumeric() && c != '_').filter(|it| !it.is_empty());
    let line = scenario.heading.as_ref().map(|(line, _)| line.to_string());
    let name = Vec::from_iter(words.chain(line.as_deref())).join("-");
    let end = String::from_iter(name.chars().skip(name.chars().count().saturating_sub(NAME_CHARS)));
    end.trim_start_matches('-').into()
}
