//! Finds and checks scenario files, and plays them on several threads.

use std::collections::BTreeSet;
use std::num::NonZero;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicU64, Ordering};
use std::time::Instant;

use super::parse::{Parser, Scenario};
use super::verdict::{Rerun, Tally, Verdict};
use super::worlds::Worlds;
use super::{MAX_FILE_BYTES, MAX_FILES, MAX_FOLDER_DEPTH, SEEDS_FOR_A_RATE, run};
use crate::World;
use crate::bot::Gateway;
use crate::content::files::{decode_text, has_extension, list_or_report, read_file};
use crate::content::report::{Problem, Report};
use crate::harness::{parallel, world_for_a_run};

pub(crate) struct Options {
    /// How many seeds each scenario gets, whatever it asks for.
    pub seeds: Option<u64>,
    pub first_seed: Option<u64>,
    /// The default is one thread for each core.
    pub threads: Option<NonZero<usize>>,
    /// The folder for the recordings of failures, if any are wanted.
    pub recordings: Option<PathBuf>,
}

/// What a suite tells its caller as it goes.
pub(crate) enum Progress<'a> {
    Played {
        runs: u64,
        of: u64,
    },
    /// Verdicts come in the order of the scenarios, whichever ends first.
    Judged(&'a Scenario, Verdict),
}

/// Scenarios in which no mistake was found.
pub(crate) struct Suite(Vec<Scenario>);

impl Suite {
    /// Reads files, and the `.scenario` files below folders. The error lists every mistake.
    pub fn load(
        world: &World,
        paths: &[PathBuf],
        is_over_a_socket: bool,
    ) -> Result<Self, Vec<Problem>> {
        let (mut report, mut worlds) = (Report::default(), Worlds::new(world));
        let mut scenarios = Vec::new();
        for path in &find_files(paths, &mut report) {
            let text = read_text(path);
            if let Some(text) = report.ok(path, text) {
                let (worlds, report) = (&mut worlds, &mut report);
                scenarios.extend(Parser { path, worlds, is_over_a_socket, report }.parse(&text));
            }
        }
        report.sort();
        // A mistake in the lines that scenarios share is found once for each of them.
        report.errors.dedup();
        if report.errors.is_empty() { Ok(Self(scenarios)) } else { Err(report.errors) }
    }

    /// Has each scenario fail that is still being played at this real time.
    pub fn stop_at(&mut self, deadline: Instant) {
        self.0.iter_mut().for_each(|scenario| scenario.deadline = Some(deadline));
    }

    pub fn play(
        &self,
        options: &Options,
        mut tell: impl FnMut(Progress<'_>),
    ) -> Result<(), String> {
        let seeds = Vec::from_iter(self.0.iter().map(|scenario| {
            let first = options.first_seed.or(scenario.world.settings.seed).unwrap_or(0);
            let usual = if scenario.success.is_some() { SEEDS_FOR_A_RATE } else { 1 };
            first..first + options.seeds.or(scenario.seeds).unwrap_or(usual)
        }));
        let total = seeds.iter().map(|seeds| seeds.end - seeds.start).sum();
        // The lowest seed that has failed fatally, since higher ones could only waste time.
        let fatal_seeds = Vec::from_iter(self.0.iter().map(|_| AtomicU64::new(u64::MAX)));
        let plans = self.0.iter().zip(&seeds).zip(&fatal_seeds).enumerate();
        let runs = plans.flat_map(|(index, ((scenario, seeds), fatal_seed))| {
            seeds.clone().map(move |seed| (index, scenario, seed, fatal_seed))
        });
        let play = |(index, scenario, seed, fatal_seed): (usize, &Scenario, u64, &AtomicU64)| {
            let failure = (seed < fatal_seed.load(Ordering::Relaxed))
                .then(|| run::in_harness(scenario, &world_for_a_run(&scenario.world, seed)).err())
                .flatten();
            if failure.as_ref().is_some_and(|failure| failure.is_fatal) {
                fatal_seed.fetch_min(seed, Ordering::Relaxed);
            }
            (index, seed, failure)
        };
        let mut tallies = Vec::from_iter(self.0.iter().map(|_| Tally::default()));
        let (mut judged, mut played) = (0, 0);
        parallel::play_all(runs, options.threads, play, |(index, seed, failure)| {
            if let Some(tally) = tallies.get_mut(index) {
                tally.add(seed, failure);
            }
            let waiting = self.0.iter().zip(&seeds).zip(&tallies).skip(judged);
            for ((scenario, _), tally) in
                waiting.take_while(|((_, seeds), tally)| tally.runs == seeds.end - seeds.start)
            {
                let rerun = options.recordings.as_deref().map_or(Rerun::BySeed, Rerun::Recorded);
                tell(Progress::Judged(scenario, tally.judge(scenario, rerun)));
                judged += 1;
            }
            played += 1;
            tell(Progress::Played { runs: played, of: total });
        })
    }

    /// Plays one scenario after another, since they share the server's world and its characters.
    pub async fn play_over_a_socket(&self, gateway: &Gateway, mut tell: impl FnMut(Progress<'_>)) {
        for (runs, scenario) in (0..).zip(&self.0) {
            tell(Progress::Played { runs, of: self.0.len() as u64 });
            let mut tally = Tally::default();
            tally.add(0, run::over_a_socket(scenario, gateway.clone()).await.err());
            tell(Progress::Judged(scenario, tally.judge(scenario, Rerun::Impossible)));
        }
    }
}

fn read_text(path: &Path) -> Result<String, String> {
    if path.metadata().is_ok_and(|facts| facts.len() > MAX_FILE_BYTES) {
        return Err(format!("is over {} MiB; split it", MAX_FILE_BYTES >> 20));
    }
    let text = decode_text(&read_file(path)?);
    match text.contains('\0') {
        true => Err("is not text, or is UTF-16 with no byte order mark; save it as UTF-8".into()),
        false => Ok(text),
    }
}

/// Returns each file once, with those of a folder in the order of their names.
pub(crate) fn find_files(paths: &[PathBuf], report: &mut Report) -> Vec<PathBuf> {
    let (mut files, mut seen) = (Vec::new(), BTreeSet::new());
    for root in paths {
        let (mut waiting, mut is_empty) = (vec![(root.clone(), 0)], true);
        while let Some((path, depth)) = waiting.pop() {
            if !seen.insert(path.canonicalize().unwrap_or(path.clone())) {
                is_empty &= depth > 0 && path.is_dir();
            } else if files.len() == MAX_FILES {
                report.error(path, format!("a test takes at most {MAX_FILES} files"));
                return Vec::new();
            } else if !path.is_dir() {
                is_empty = false;
                files.push(path);
            } else if depth > MAX_FOLDER_DEPTH {
                report.error(path, format!("is more than {MAX_FOLDER_DEPTH} folders deep"));
            } else {
                for (name, path) in list_or_report(&path, report).into_iter().rev() {
                    // Notepad adds `.txt` to a name whose extension it does not know.
                    let name = name.strip_suffix(".txt").unwrap_or(&name);
                    if has_extension(name, "scenario") || path.is_dir() {
                        waiting.push((path, depth + 1));
                    }
                }
            }
        }
        if is_empty {
            report.error(root, "this folder has no file whose name ends in .scenario");
        }
    }
    files
}
