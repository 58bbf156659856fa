//! `tables export` and `tables import`.

use std::path::{Path, PathBuf};

use bytes::Bytes;
use clap::Subcommand;
use serde_json::json;

use super::output::{self, counted, print, print_json};
use super::{Outcome, WorldChoice};
use crate::World;
use crate::content::files::{self, has_extension};
use crate::editor::sheets::{self, Import, Kept, Missing};
use crate::editor::{self, Key, Refusal, changes};

#[derive(Subcommand)]
pub(super) enum Tables {
    /// Write npcs.csv and drops.csv, for a spreadsheet
    Export {
        /// The folder to put them in
        #[arg(long, value_name = "DIR", default_value = ".")]
        to: PathBuf,
        /// For a spreadsheet whose decimal mark is a comma
        #[arg(long)]
        semicolons: bool,
        /// Replace the files if they are there
        #[arg(long)]
        force: bool,
        #[command(flatten)]
        world: WorldChoice,
        /// Print the files' paths as JSON
        #[arg(long)]
        json: bool,
    },
    /// Write what has changed in those sheets to the world's files
    Import {
        /// CSV files, or a folder of them
        #[arg(required = true, value_name = "PATH")]
        paths: Vec<PathBuf>,
        /// Delete the drops that a sheet lacks, of each NPC or table that has a row in it
        #[arg(long)]
        delete_missing: bool,
        /// List the changes, and write nothing
        #[arg(long)]
        dry_run: bool,
        #[command(flatten)]
        world: WorldChoice,
        /// Print changes, warnings and errors as JSON
        #[arg(long)]
        json: bool,
    },
}

pub(super) fn run(command: &Tables) -> Outcome {
    match command {
        Tables::Export { to, semicolons, force, world, json } => {
            let paths = export(&world.load_saying_which()?, to, *semicolons, *force)?;
            if *json {
                print_json(json!({ "files": paths }))
            } else {
                print(&format!("Wrote {}.", paths.join(" and ")))
            }
        }
        Tables::Import { paths, delete_missing, dry_run, world, json } => {
            let missing = if *delete_missing { Missing::Delete } else { Missing::Keep };
            let outcome = import(&world.load()?, paths, missing, *dry_run);
            report(outcome, *dry_run, *json)
        }
    }
}

fn export(
    world: &World,
    folder: &Path,
    semicolons: bool,
    force: bool,
) -> Result<Vec<String>, String> {
    let sheets = sheets::export(world, semicolons).map_err(|error| error.to_string())?;
    let paths = Vec::from_iter(sheets.keys().map(|name| folder.join(name)));
    if let Some(path) = paths.iter().find(|path| !force && path.exists()) {
        return Err(format!(
            "{} is there already, and may hold edits; --force replaces it",
            path.display()
        ));
    }
    for (path, bytes) in paths.iter().zip(sheets.values()) {
        files::Replacement::prepare(path, Some(bytes))?.commit()?;
    }
    Ok(paths.iter().map(|path| path.display().to_string()).collect())
}

fn read(paths: &[PathBuf]) -> Result<Vec<(String, Bytes)>, String> {
    let mut sheets = Vec::new();
    for path in paths {
        let mut found = vec![path.clone()];
        if path.is_dir() {
            let listed =
                files::list_folder(path).map_err(|error| format!("{}: {error}", path.display()))?;
            // Skip the `~$` lock file that Excel keeps beside an open file.
            let wanted = listed
                .into_iter()
                .filter(|(name, _)| has_extension(name, "csv") && !name.starts_with("~$"));
            found = wanted.map(|(_, path)| path).collect();
            found.first().ok_or_else(|| format!("{} holds no .csv file", path.display()))?;
        }
        for path in found {
            let name = path.display().to_string();
            sheets.push((
                name.clone(),
                files::read_file(&path).map_err(|cause| format!("{name}: {cause}"))?,
            ));
        }
    }
    Ok(sheets)
}

/// Returns the changes and the warnings, or else the errors.
fn import(
    world: &World,
    paths: &[PathBuf],
    missing: Missing,
    is_dry: bool,
) -> Result<[Vec<String>; 2], Vec<String>> {
    let import = Import::read(world, &read(paths).map_err(|cause| vec![cause])?, missing);
    let import =
        import.map_err(|report| Vec::from_iter(report.errors.iter().map(ToString::to_string)))?;
    let tried =
        import.draft(world).and_then(|draft| if is_dry { draft.check() } else { draft.save() });
    let (new, findings) = tried.map_err(|refusal| match refusal {
        Refusal::Broken(findings) => {
            findings.iter().filter(|it| it.is_error).map(|it| import.trace(it)).collect()
        }
        other => vec![other.summary()],
    })?;
    let fresh = Vec::from_iter(new.warnings_not_in(world));
    let warnings = findings.iter().filter(|finding| fresh.contains(&&finding.problem));
    let mut warnings = Vec::from_iter(warnings.map(|finding| import.trace(finding)));
    warnings.extend(what_was_kept(world, &import.kept));
    Ok([changes(world, &new), warnings])
}

/// A warning names this many of the things that were kept, and counts the rest.
const NAMED: usize = 3;

fn what_was_kept(world: &World, Kept { npcs, tables, drops, unshown_drops }: &Kept) -> Vec<String> {
    let named =
        |key: &Key| editor::entry(world, key).map_or(key.to_string(), |entry| entry.title(key));
    let drop = |(key, item): &(Key, i32)| {
        format!("{} from {}", world.content.item_name(*item), named(key))
    };
    let groups: [(Vec<_>, _, _, _); 4] = [
        (
            drops.iter().map(drop).collect(),
            "drop",
            "that the sheet lacks",
            "to delete such drops, import with --delete-missing",
        ),
        (
            unshown_drops.iter().map(drop).collect(),
            "drop",
            "whose roll, conditions or sure_by the sheet has no column for",
            "to delete such drops, start from a new export",
        ),
        (
            tables.iter().map(named).collect(),
            "drop table",
            "with no row in the sheet",
            "to empty one, leave it a row with no item and import with --delete-missing",
        ),
        (
            npcs.iter().map(named).collect(),
            "NPC",
            "with no row in the sheet",
            "to delete one, remove it from its file",
        ),
    ];
    let groups = groups.into_iter().filter(|(names, ..)| !names.is_empty());
    let lines = groups.map(|(mut names, noun, which, advice)| {
        let count = counted(names.len(), noun);
        if names.len() > NAMED {
            names.splice(NAMED.., [format!("and {} more", names.len() - NAMED)]);
        }
        format!("kept {count} {which}: {}; {advice}", names.join(", "))
    });
    lines.collect()
}

fn report(outcome: Result<[Vec<String>; 2], Vec<String>>, is_dry: bool, as_json: bool) -> Outcome {
    let errors = outcome.as_ref().err().cloned().unwrap_or_default();
    let [changes, warnings] = outcome.unwrap_or_default();
    if as_json {
        let written = !is_dry && !changes.is_empty();
        print_json(
            json!({ "changes": changes, "warnings": warnings, "errors": errors, "written": written }),
        )?;
    } else if errors.is_empty() {
        let verdict = match (counted(changes.len(), "change"), is_dry) {
            _ if changes.is_empty() => "The world already says what the sheets say.".into(),
            (count, true) => format!("That is {count}. Nothing was written."),
            (count, false) => format!("Wrote {count}."),
        };
        let warnings = warnings.iter().map(|warning| format!("warning: {warning}"));
        print(
            &Vec::from_iter(changes.iter().cloned().chain(warnings).chain([verdict])).join("\n"),
        )?;
    }
    if errors.is_empty() { Ok(()) } else { Err(output::failure(&errors, "nothing was changed")) }
}
