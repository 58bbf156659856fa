//! Sorts an import's warnings by topic, for the summary and the report file.

use std::path::{MAIN_SEPARATOR, Path};

use crate::content::files::id_in_name;
use crate::content::report::{Place, Problem};
use crate::import::{Import, PlayersOutcome};

/// The more urgent topics come first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Topic {
    LostSetting,
    Players,
    Other,
    DisabledQuest(i32),
    Quest,
    Map,
}

/// Returns each warning with its topic, and with its file relative to the source.
pub(super) fn by_topic(import: &Import, source: &Path) -> Vec<(Topic, Problem)> {
    let warnings = import.report.warnings.iter();
    let warnings = warnings.map(|warning| shortened(warning, source));
    warnings.map(|warning| (topic(import, &warning), warning)).collect()
}

fn shortened(problem: &Problem, source: &Path) -> Problem {
    let file = Path::new(&problem.place.file).strip_prefix(source).ok();
    let Some(file) = file.filter(|file| *file != Path::new("")) else { return problem.clone() };
    let place = Place { file: file.display().to_string(), ..problem.place.clone() };
    Problem { place, message: problem.message.clone() }
}

fn topic(import: &Import, Problem { place, message }: &Problem) -> Topic {
    let name = place.file.rsplit(['/', MAIN_SEPARATOR]).next().unwrap_or_default();
    let is_about = |key: &String| message.strip_prefix(key).is_some_and(|it| it.starts_with(' '));
    match id_in_name(name, "eqf") {
        Some(id) if message.starts_with(&format!("quest {id} is disabled")) => {
            Topic::DisabledQuest(id)
        }
        Some(_) => Topic::Quest,
        None if id_in_name(name, "emf").is_some() => Topic::Map,
        None if import.lost_settings.iter().any(is_about) => Topic::LostSetting,
        None => match &import.players {
            PlayersOutcome::Brought { from, .. } if *from == place.file => Topic::Players,
            _ => Topic::Other,
        },
    }
}

/// Returns a warning for each file, table or column that was not imported.
pub(super) fn not_imported(import: &Import, source: &Path) -> Vec<Problem> {
    let files = import.left.iter().map(|name| source.join(name).display().to_string());
    let warning = |name| Problem { place: Place::file(name), message: "not imported".into() };
    files.chain(import.left_tables.iter().cloned()).map(warning).collect()
}
