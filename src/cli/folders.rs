//! The commands that make, check and write out a world's files.

use std::fs;
use std::path::Path;

use super::output::{self, counted, print};
use super::{Outcome, WorldChoice};
use crate::World;
use crate::content::files::{is_inside, require_empty};
use crate::content::pubs::schema::SCHEMAS;
use crate::content::starter;

pub(super) fn how_to_serve(folder: &Path) -> String {
    let config = folder.join("config.toml").display().to_string();
    // Double quotes work in the shells of every system.
    let quote = if config.contains(' ') { "\"" } else { "" };
    format!("Serve it with: tilekeep --config {quote}{config}{quote}")
}

/// Names a folder at the end of a sentence, where `.` would read as `..`.
fn in_words(folder: &Path) -> String {
    if folder == Path::new(".") { "this folder".into() } else { folder.display().to_string() }
}

pub(super) fn init(folder: &Path) -> Outcome {
    // A run of the built-in world leaves these, and the files are the rest of that world.
    let has_been_served = ["tilekeep.db", "admin-token"].iter().any(|it| folder.join(it).is_file());
    if !has_been_served {
        require_empty(folder)?;
    }
    starter::write(folder)?;
    print(&format!("Wrote the starter world to {}.\n{}", in_words(folder), how_to_serve(folder)))
}

pub(super) fn check(choice: &WorldChoice, json: bool) -> Outcome {
    let loaded = choice.try_load();
    let mut report = World::report_of(&loaded);
    let counts = loaded.as_ref().map(|world| world.content.counts()).unwrap_or_default();
    report.errors.append(&mut report.faults);
    report.sort();
    if json {
        output::print_json(output::json_report(&counts, &report))?;
    } else if report.errors.is_empty() {
        let name = choice
            .config()
            .map_or("The built-in world".into(), |config| config.display().to_string());
        let verdict = format!(
            "{name} is fine, with {}: {}; {}.",
            counted(report.warnings.len(), "warning"),
            output::headline(&counts),
            output::running_quests(&counts)
        );
        print(&(output::warnings(&report.warnings) + &verdict))?;
    } else if !report.warnings.is_empty() {
        print(&output::warnings(&report.warnings))?;
    }
    match loaded {
        _ if report.errors.is_empty() => Ok(()),
        Ok(_) => Err(output::refusal(&report, &output::running_quests(&counts))),
        Err(_) => Err(output::refusal(&report, "the world is refused")),
    }
}

/// Writes a world's pubs and maps. It overwrites an earlier export, since those files are only ever
/// generated from the world.
pub(super) fn export(target: &Path, choice: &WorldChoice) -> Outcome {
    let world = choice.load_saying_which()?;
    if choice.config().is_some() && is_inside(target, &world.settings.data) {
        return Err(format!(
            "{} is in the world's own data folder; name a folder outside it",
            target.display()
        ));
    }
    let (mut files, losses) = world.content.server_pubs();
    files.extend(world.content.export());
    for (name, bytes) in &files {
        let path = target.join(name);
        let written = fs::create_dir_all(path.parent().unwrap_or(target))
            .and_then(|()| fs::write(&path, bytes));
        written.map_err(|error| format!("cannot write {}: {error}", path.display()))?;
    }
    // Remove the extra parts of an earlier, longer pub. They would be read as part of the new pub.
    for (schema, built) in SCHEMAS.iter().zip(&world.content.pubs) {
        let mut stale =
            (built.files.len() + 1..).map(|part| target.join("pub").join(schema.file_name(part)));
        stale.all(|path| fs::remove_file(path).is_ok());
    }
    let maps = world.content.maps.len();
    print(&format!(
        "{}Wrote {} and {} to {}.",
        output::warnings(&losses),
        counted(files.len() - maps, "pub file"),
        counted(maps, "map"),
        in_words(target)
    ))
}
