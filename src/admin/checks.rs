//! The world's report, and its scenarios.

use std::num::NonZero;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use axum::Json;
use serde::{Deserialize, Serialize};

use super::failure::{Failure, MAX_PROBLEMS, Reply};
use super::{State, in_background, in_turn};
use crate::World;
use crate::content::world::CONFIG;
use crate::harness::scenario::{Options, Progress, Suite, USUAL_FOLDER, Verdict, find_files};
use crate::report::{Finding, Report, USUAL_HOURS, words};

/// A request's scenarios fail if they are still being played after this long.
const SCENARIO_TIME: Duration = Duration::from_secs(30);

#[derive(Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
struct ReportFinding {
    /// The name with the id, such as `Wolf (NPC 7)`.
    title: String,
    place: String,
    why: String,
    /// The steps of a loop that makes gold.
    steps: Vec<String>,
    /// The title of the finding at the root of this one.
    follows_from: Option<String>,
}

#[derive(Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
struct ReportSection {
    heading: &'static str,
    findings: Vec<ReportFinding>,
}

#[derive(Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub(super) struct WorldReport {
    headline: String,
    sections: Vec<ReportSection>,
    /// A sentence on the levels at which nothing is worth fighting.
    barren_levels: String,
    /// The table of what pays best, with a row for each level.
    level_headings: Vec<&'static str>,
    levels: Vec<Vec<String>>,
}

impl WorldReport {
    fn of(report: &Report) -> Self {
        let row = |finding: &Finding| ReportFinding {
            title: finding.subject.title.clone(),
            place: finding.place.clone(),
            why: finding.why.clone(),
            steps: finding.round.iter().flat_map(|round| round.steps.clone()).collect(),
            follows_from: finding.follows_from.as_ref().map(|root| root.title.clone()),
        };
        let mut sections = Vec::from_iter(words::sections(report).map(|(heading, findings)| {
            ReportSection { heading, findings: findings.iter().map(row).collect() }
        }));
        let repeatable =
            Vec::from_iter(report.repeatable_quests.iter().map(|quest| ReportFinding {
                title: quest.title.clone(),
                place: String::new(),
                why: words::gain(&quest.round),
                steps: quest.round.steps.clone(),
                follows_from: None,
            }));
        if !repeatable.is_empty() {
            sections.push(ReportSection { heading: words::REPEATABLE, findings: repeatable });
        }
        Self {
            headline: words::headline(report),
            sections,
            barren_levels: words::barren_levels(report),
            level_headings: words::LEVEL_HEADS.into(),
            levels: report.levels.iter().map(|level| words::level_row(level).into()).collect(),
        }
    }
}

pub(super) async fn report(admin: State) -> Reply<WorldReport> {
    in_turn(&admin, |world| Json(WorldReport::of(&Report::of(world, USUAL_HOURS)))).await
}

/// Returns the world's scenario files, each with its name within their folder.
fn scenario_files(world: &World) -> Result<Vec<(String, PathBuf)>, Failure> {
    let config = world.path_of(CONFIG).map_err(Failure::bad_request)?;
    let folder = config.parent().unwrap_or(Path::new("")).join(USUAL_FOLDER);
    if !folder.is_dir() {
        return Ok(Vec::new());
    }
    let mut report = crate::content::report::Report::default();
    let files = find_files(std::slice::from_ref(&folder), &mut report);
    // That an empty folder has no scenario is no error here.
    if let Some(error) = report.errors.iter().find(|it| Path::new(&it.place.file) != folder) {
        return Err(Failure::bad_request(error));
    }
    let name = |path: &Path| {
        path.strip_prefix(&folder).unwrap_or(path).to_string_lossy().replace('\\', "/")
    };
    Ok(files.into_iter().map(|path| (name(&path), path)).collect())
}

pub(super) async fn list_scenarios(admin: State) -> Reply<Vec<String>> {
    let world = admin.server.world();
    let files = in_background(move || scenario_files(&world)).await??;
    Ok(Json(files.into_iter().map(|(name, _)| name).collect()))
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct ScenarioChoice {
    file: String,
}

/// What came of a scenario. A mistake in the file, which keeps all from being played, is one too.
#[derive(Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub(super) struct ScenarioResult {
    title: Option<String>,
    /// How many seeds succeeded, if there were several.
    rate: String,
    /// The line that failed.
    line: Option<usize>,
    /// Why it failed, in the words of `tilekeep test`, or null if it passed.
    failure: Option<String>,
}

fn play(world: &World, file: &str) -> Reply<Vec<ScenarioResult>> {
    let deadline = Instant::now() + SCENARIO_TIME;
    let found = scenario_files(world)?.into_iter().find(|(name, _)| name == file);
    let missing = || Failure::not_found(format!("there is no scenario file {file:?}"));
    let (_, path) = found.ok_or_else(missing)?;
    let mut results = Vec::new();
    match Suite::load(world, &[path], false) {
        Err(mistakes) => {
            results.extend(mistakes.iter().take(MAX_PROBLEMS).map(|it| ScenarioResult {
                title: None,
                rate: String::new(),
                line: it.place.line,
                failure: Some(it.to_string()),
            }))
        }
        Ok(mut suite) => {
            suite.stop_at(deadline);
            let threads = Some(NonZero::<usize>::MIN);
            let options = Options { seeds: None, first_seed: None, threads, recordings: None };
            let played = suite.play(&options, |progress| {
                if let Progress::Judged(scenario, Verdict { rate, failure, line }) = progress {
                    let title = scenario.heading.as_ref().map(|(_, title)| title.clone());
                    results.push(ScenarioResult { title, rate, line, failure });
                }
            });
            played.map_err(Failure::unavailable)?;
        }
    }
    Ok(Json(results))
}

pub(super) async fn run_scenarios(
    admin: State,
    Json(choice): Json<ScenarioChoice>,
) -> Reply<Vec<ScenarioResult>> {
    in_turn(&admin, move |world| play(world, &choice.file)).await?
}
