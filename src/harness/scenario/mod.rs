//! Scenarios that are written as text. `docs/testers/scenarios.md` describes the language.
//!
//! The tables in `steps`, `verbs` and `facts` define it. `parse` checks a file against a world,
//! `run` plays one scenario with one seed, and `suite` plays many.

mod answers;
mod bounds;
mod facts;
mod line;
mod parse;
mod recordings;
mod run;
mod steps;
mod suite;
#[cfg(test)]
mod tests;
mod verbs;
mod verdict;
mod words;
mod worlds;

use std::fmt;
use std::path::Path;

pub(crate) use self::parse::Scenario;
pub(crate) use self::suite::{Options, Progress, Suite, find_files};
pub(crate) use self::verdict::Verdict;
use crate::World;

/// The folder beside the config file that holds a world's own scenarios.
pub(crate) const USUAL_FOLDER: &str = "scenarios";

const MAX_FILES: usize = 10_000;
const MAX_FOLDER_DEPTH: usize = 8;
const MAX_FILE_BYTES: u64 = 1 << 20;
const MAX_LINES: usize = 5000;
const MAX_LINE_CHARS: usize = 2000;
/// The most scenarios in one file.
const MAX_SCENARIOS: usize = 100;
const MAX_SETTINGS: usize = 50;
const MAX_RELOADS: usize = 10;
/// The most blocks inside each other.
const MAX_DEPTH: usize = 8;
const MAX_ROUNDS: i32 = 10_000;
pub(crate) const MAX_SEEDS: i32 = 100_000;
/// The most steps in one run, with those of every round.
const MAX_STEPS: u32 = 200_000;
/// The most play in one run, by the game's clock.
const MAX_PLAY_HOURS: i64 = 4;

/// A scenario that expects a rate gets this many seeds, unless it is given a number.
const SEEDS_FOR_A_RATE: u64 = 100;

/// Plays a scenario file, or all of those below a folder, as `tilekeep test` does. Returns how many
/// scenarios passed. The recordings of failures go to `target/recordings`.
pub fn run_scenarios(world: &World, path: impl AsRef<Path>) -> Result<usize, ScenarioError> {
    let suite = Suite::load(world, &[path.as_ref().into()], false)
        .map_err(|errors| ScenarioError(errors.iter().map(ToString::to_string).collect()))?;
    let recordings = Some(Path::new("target").join("recordings"));
    let options = Options { seeds: None, first_seed: None, threads: None, recordings };
    let (mut passed, mut failures) = (0, Vec::new());
    let played = suite.play(&options, |progress| match progress {
        Progress::Judged(scenario, Verdict { failure: Some(failure), .. }) => {
            failures.push(format!("FAILED {}\n{failure}\n", scenario.name()))
        }
        Progress::Judged(..) => passed += 1,
        Progress::Played { .. } => {}
    });
    failures.extend(played.err());
    if failures.is_empty() { Ok(passed) } else { Err(ScenarioError(failures)) }
}

/// Every mistake in some scenario files, or else every failure, each with its file and line.
pub struct ScenarioError(Vec<String>);

impl fmt::Display for ScenarioError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0.join("\n"))
    }
}

/// Writes the error as it is displayed, since `unwrap` and `?` in a test print this form.
impl fmt::Debug for ScenarioError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "\n{self}")
    }
}

impl std::error::Error for ScenarioError {}
