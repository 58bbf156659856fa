//! Judges a scenario by its runs, and says why it failed.

use std::path::Path;

use super::bounds::part;
use super::parse::Scenario;
use super::recordings::record;
use super::run::Failure;
use crate::sim::replay::printable;

/// What came of a scenario over all of its seeds. No text here holds a control character, apart
/// from the ends of lines.
pub(crate) struct Verdict {
    /// How many seeds succeeded. It is empty for a single run.
    pub rate: String,
    /// If the scenario failed, this starts with `file:line` and goes on with the details.
    pub failure: Option<String>,
    /// The line that a failure starts with.
    pub line: Option<usize>,
}

/// How a run that failed can be seen again.
#[derive(Clone, Copy)]
pub(super) enum Rerun<'a> {
    /// A run over a socket has no seed.
    Impossible,
    BySeed,
    /// The run is also recorded in this folder.
    Recorded(&'a Path),
}

/// The runs of a scenario that have ended so far, in any order.
#[derive(Default)]
pub(super) struct Tally {
    pub runs: u64,
    failures: u64,
    /// The failure to show, with its seed. A fatal one comes first, and then the lowest seed.
    shown: Option<(u64, Failure)>,
}

impl Tally {
    pub fn add(&mut self, seed: u64, failure: Option<Failure>) {
        self.runs += 1;
        self.failures += u64::from(failure.is_some());
        let both = self.shown.take().into_iter().chain(failure.map(|failure| (seed, failure)));
        self.shown = both.min_by_key(|(seed, failure)| (!failure.is_fatal, *seed));
    }

    pub fn judge(&self, scenario: &Scenario, rerun: Rerun<'_>) -> Verdict {
        let (runs, successes) = (self.runs as i64, (self.runs - self.failures) as i64);
        let is_fatal = self.shown.as_ref().is_some_and(|(_, failure)| failure.is_fatal);
        // Later seeds are not all played after a fatal failure, so there is no rate to give.
        let has_a_rate = !is_fatal && (runs > 1 || scenario.success.is_some());
        let rate = has_a_rate.then(|| format!("{} succeeded", part(successes, runs, "seeds")));
        let rate = rate.unwrap_or_default();
        let (mut lines, mut first_line) = (Vec::new(), None);
        match scenario.success.filter(|_| !is_fatal) {
            None => {}
            Some((_, bounds)) if bounds.has_part(successes, runs) => {
                // A scenario that always fails for the wrong reason would pass unnoticed.
                let first = self.shown.as_ref().filter(|_| successes == 0);
                let why =
                    first.map(|(_, it)| printable(&format!("; line {}: {}", it.line, it.cause)));
                return Verdict {
                    rate: rate + &why.unwrap_or_default(),
                    failure: None,
                    line: None,
                };
            }
            Some((line, bounds)) => {
                first_line = Some(line);
                lines.push(format!("{}:{line}: {rate}, but {bounds} should", scenario.file))
            }
        }
        if let Some((seed, failure)) = &self.shown {
            first_line.get_or_insert(failure.line);
            lines.extend(explain(scenario, failure, *seed, rerun));
        }
        let lines = Vec::from_iter(lines.iter().map(|line| printable(&line.replace('\t', " "))));
        Verdict { rate, failure: (!lines.is_empty()).then(|| lines.join("\n")), line: first_line }
    }
}

fn explain(scenario: &Scenario, failure: &Failure, seed: u64, rerun: Rerun<'_>) -> Vec<String> {
    let Failure { line, cause, picture, maps, .. } = failure;
    let text = scenario.lines.get(line - 1).map_or("", String::as_str);
    let with_seed = match rerun {
        Rerun::Impossible => String::new(),
        _ => format!(" with seed {seed}"),
    };
    let mut lines = vec![format!("{}:{line}: `{text}` failed{with_seed}: {cause}", scenario.file)];
    lines.extend(picture.lines().map(String::from));
    let Rerun::Recorded(folder) = rerun else { return lines };
    match record(scenario, seed, maps, folder) {
        Ok(paths) if paths.is_empty() => {}
        Ok(paths) => {
            lines.extend([String::new(), "To see what happened, run:".into()]);
            lines.extend(paths.iter().map(|path| {
                let path = path.display().to_string();
                // Double quotes work in the shells of every system.
                let quote = if path.contains([' ', '\'', '(', '&', ';']) { "\"" } else { "" };
                format!("  tilekeep replay {quote}{path}{quote} --story")
            }));
        }
        Err(error) => lines.push(format!("No recording was made in {}: {error}", folder.display())),
    }
    lines
}
