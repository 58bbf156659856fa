//! Turns a file into scenarios, and reports every mistake in it before anything runs.

use std::collections::BTreeSet;
use std::path::Path;
use std::rc::Rc;
use std::sync::Arc;
use std::time::Instant;

use super::bounds::Bounds;
use super::facts::Fact;
use super::line::{Line, needs_the_harness};
use super::steps::{Action, Block, Statement, Step};
use super::words::{Read, Words, split, straighten};
use super::worlds::{Version, Worlds};
use super::{MAX_DEPTH, MAX_LINE_CHARS, MAX_LINES, MAX_RELOADS, MAX_SCENARIOS, MAX_SETTINGS};
use crate::World;
use crate::content::report::{Place, Report};
use crate::harness::clock::START_MS;
use crate::sim::replay::printable;

/// A scenario that has been checked against its world.
pub(crate) struct Scenario {
    /// The file, as messages name it.
    pub file: String,
    /// The line and the title of its `scenario` step, if it has one.
    pub heading: Option<(usize, String)>,
    /// The lines of the whole file, for failures to quote.
    pub(super) lines: Arc<[String]>,
    pub(super) world: World,
    pub(super) start_ms: i64,
    pub(super) seeds: Option<u64>,
    /// The share of seeds that must succeed, and the line that says so.
    pub(super) success: Option<(usize, Bounds)>,
    pub(super) steps: Vec<Step>,
    /// The real time at which a run is stopped.
    pub(super) deadline: Option<Instant>,
}

impl Scenario {
    /// Returns the file, and the title if there is one.
    pub fn name(&self) -> String {
        printable(&match &self.heading {
            Some((_, title)) => format!("{}: {title}", self.file),
            None => self.file.clone(),
        })
    }
}

/// A line that is not blank or a comment, with its number.
type Numbered<'a> = (usize, &'a str);

/// Returns what follows the keyword, if the line starts with it.
fn after<'a>(keyword: &str, line: &'a str) -> Option<&'a str> {
    let (first, rest) = line.split_once(char::is_whitespace).unwrap_or((line, ""));
    first.eq_ignore_ascii_case(keyword).then(|| rest.trim())
}

/// Reads the key and the value of a `set`. The value is TOML, and so is not split into words.
fn key_and_value(text: &str) -> Read<(String, String)> {
    let is_a_gap = |c: char| c.is_whitespace() || c == '=';
    let text = straighten(text.split('#').next().unwrap_or_default());
    let (key, value) = text.split_once(is_a_gap).unwrap_or_default();
    match value.trim_start_matches(is_a_gap).trim_end() {
        "" => Err("something is missing; write it as `set KEY VALUE`".into()),
        value => Ok((key.to_lowercase(), value.into())),
    }
}

pub(super) struct Parser<'a> {
    pub path: &'a Path,
    pub worlds: &'a mut Worlds,
    pub is_over_a_socket: bool,
    pub report: &'a mut Report,
}

/// A scenario of which some lines have been read.
struct Draft {
    scenario: Scenario,
    version: Rc<Version>,
    players: BTreeSet<String>,
    /// The blocks that have not ended, outermost first, each with its line and its steps so far.
    open: Vec<(usize, Block, Vec<Step>)>,
    reloads: usize,
    has_set_the_clock: bool,
}

impl Parser<'_> {
    fn error(&mut self, line: usize, message: impl Into<String>) {
        self.report.error(Place::line(self.path.display().to_string(), line), message);
    }

    pub fn parse(&mut self, text: &str) -> Vec<Scenario> {
        if text.lines().nth(MAX_LINES).is_some() {
            self.error(MAX_LINES + 1, format!("a file has at most {MAX_LINES} lines; split it"));
            return Vec::new();
        }
        let lines: Arc<[String]> = text.lines().map(|line| line.trim().to_owned()).collect();
        let (mut shared, mut sections) = (Vec::new(), Vec::<(Numbered<'_>, Vec<_>)>::new());
        for (number, line) in (1..).zip(lines.iter().map(String::as_str)) {
            if line.chars().count() > MAX_LINE_CHARS {
                self.error(number, format!("a line has at most {MAX_LINE_CHARS} characters"));
            } else if let Some(title) = after("scenario", line) {
                sections.push(((number, title), Vec::new()));
            } else if !line.is_empty() && !line.starts_with('#') {
                sections.last_mut().map_or(&mut shared, |(_, own)| own).push((number, line));
            }
        }
        if let Some(((number, _), _)) = sections.get(MAX_SCENARIOS) {
            self.error(*number, format!("a file has at most {MAX_SCENARIOS} scenarios; split it"));
            return Vec::new();
        }
        if sections.is_empty() {
            return vec![self.scenario(&lines, None, [&[], &shared])];
        }
        let mut titles = BTreeSet::new();
        let scenarios = sections.iter().map(|&((number, title), ref own)| {
            let title = match split(title).as_deref() {
                Ok([]) => "",
                Ok([only]) => only.text,
                _ => title,
            };
            if title.is_empty() || !titles.insert(title) {
                self.error(number, "a scenario needs a title of its own after the word `scenario`");
            }
            self.scenario(&lines, Some((number, title.into())), [&shared, own])
        });
        scenarios.collect()
    }

    /// Reads the lines that a file's scenarios share, and then those of one scenario.
    fn scenario(
        &mut self,
        lines: &Arc<[String]>,
        heading: Option<(usize, String)>,
        parts: [&[Numbered<'_>]; 2],
    ) -> Scenario {
        let errors_before = self.report.errors.len();
        let [(shared_settings, shared), (own_settings, own)] = parts.map(|part| {
            part.split_at(part.iter().take_while(|(_, it)| after("set", it).is_some()).count())
        });
        let version = self.apply_settings(&[shared_settings, own_settings].concat());
        let scenario = Scenario {
            file: self.path.display().to_string(),
            heading,
            lines: lines.clone(),
            world: version.world.clone(),
            start_ms: START_MS,
            seeds: None,
            success: None,
            steps: Vec::new(),
            deadline: None,
        };
        let (players, open) = Default::default();
        let mut draft =
            Draft { scenario, version, players, open, reloads: 0, has_set_the_clock: false };
        self.read_lines(&mut draft, shared);
        let shared_steps = draft.scenario.steps.len();
        self.read_lines(&mut draft, own);
        if draft.scenario.steps.len() == shared_steps && self.report.errors.len() == errors_before {
            let line = draft.scenario.heading.as_ref().map_or(1, |(line, _)| *line);
            self.error(line, "this scenario has no step, so it would test nothing");
        }
        draft.scenario
    }

    fn apply_settings(&mut self, lines: &[Numbered<'_>]) -> Rc<Version> {
        let mut settings = Vec::new();
        for &(number, line) in lines {
            match key_and_value(after("set", line).unwrap_or_default()) {
                Ok(_) if settings.len() == MAX_SETTINGS => {
                    self.error(number, format!("a scenario has at most {MAX_SETTINGS} settings"))
                }
                Ok((key, value)) => settings.push((number, key, value)),
                Err(cause) => self.error(number, cause),
            }
        }
        // Scenarios that differ only in their other settings then share each load.
        settings.sort_by_key(|(_, key, _)| !World::must_load_again_for(key));
        let base = self.worlds.base.clone();
        let mut version = base.clone();
        for (number, key, value) in settings {
            let is_as_served = |next: &Version| {
                next.world.content == base.world.content
                    && (key.starts_with("rules.") || key == "world.start")
            };
            match self.worlds.set(&version, &key, &value) {
                Ok(next) if self.is_over_a_socket && !is_as_served(&next) => {
                    let cause = needs_the_harness("set");
                    self.error(number, format!("{cause}, unless the world has that value already"))
                }
                Ok(next) => version = next,
                Err(cause) => self.error(number, cause),
            }
        }
        version
    }

    fn read_lines(&mut self, draft: &mut Draft, lines: &[Numbered<'_>]) {
        for &(number, text) in lines {
            let Err(cause) = self.read_line(draft, number, text) else { continue };
            self.error(number, cause);
            // Take the line for what it was meant to be, so that later lines get no false errors.
            if ["repeat", "together"].iter().any(|keyword| after(keyword, text).is_some()) {
                draft.open.push((number, Block::Try, Vec::new()));
            }
            draft.players.extend(after("join", text).map(str::to_lowercase));
        }
        for (number, ..) in std::mem::take(&mut draft.open) {
            self.error(number, "this block has no `end`");
        }
    }

    fn read_line(&mut self, draft: &mut Draft, number: usize, text: &str) -> Read<()> {
        if after("set", text).is_some() {
            return Err("`set` is for the whole scenario, so it goes before the other steps".into());
        }
        let (words, version) = (split(text)?, draft.version.clone());
        let statement = Statement::read(&mut Line {
            words: Words { rest: &words, usage: String::new() },
            content: &version.world.content,
            known: &version.known,
            players: &draft.players,
            is_over_a_socket: self.is_over_a_socket,
            is_awaited: false,
        })?;
        let is_first = draft.scenario.steps.is_empty() && draft.open.is_empty();
        match statement {
            Statement::Seeds(_) | Statement::Success(_) | Statement::Reload { .. }
                if !draft.open.is_empty() =>
            {
                return Err("this cannot be inside a block".into());
            }
            Statement::Success(_) if self.is_over_a_socket => {
                return Err(needs_the_harness("expect success"));
            }
            Statement::Success(_) if draft.scenario.success.is_some() => {
                return Err("a scenario has only one `expect success`".into());
            }
            Statement::Success(bounds) => draft.scenario.success = Some((number, bounds)),
            Statement::Seeds(seeds) => draft.scenario.seeds = Some(seeds),
            Statement::Reload { .. } if draft.reloads == MAX_RELOADS => {
                return Err(format!("a scenario has at most {MAX_RELOADS} reloads"));
            }
            Statement::Reload { file, change } => {
                let folder = self.path.parent().unwrap_or(Path::new(""));
                draft.reloads += 1;
                draft.version = self.worlds.reload(&version, &file, &change, folder)?;
                draft.push(number, Action::Reload(draft.version.world.clone()));
            }
            Statement::Do(Action::Clock(moment)) if is_first && !draft.has_set_the_clock => {
                draft.scenario.start_ms =
                    version.world.content.events.next_time(&moment, START_MS)?;
                draft.has_set_the_clock = true;
                if draft.scenario.start_ms < 0 {
                    return Err("the clock cannot be set to before 1970".into());
                }
            }
            Statement::Do(Action::Expect { fact: Fact::Npc { .. }, .. })
                if draft
                    .open
                    .iter()
                    .any(|(_, it, _)| matches!(it, Block::Repeat { success: Some(_), .. })) =>
            {
                return Err("this counts earlier rounds too; expect a share after the `end`, or use `expect success`".into());
            }
            Statement::Do(action) => draft.push(number, action),
            Statement::Try(action) => {
                draft.push(number, Action::Block(Block::Try, vec![Step { line: number, action }]))
            }
            Statement::Open(_) if draft.open.len() >= MAX_DEPTH => {
                return Err(format!("blocks nest at most {MAX_DEPTH} deep"));
            }
            Statement::Open(block) => draft.open.push((number, block, Vec::new())),
            Statement::End => {
                let (first, block, steps) = draft.open.pop().ok_or("there is no block to end")?;
                if steps.is_empty() && self.report.errors.is_empty() {
                    return Err("this block has no step".into());
                }
                // A scenario with such an error never runs, and the steps would nest without limit.
                if draft.open.len() < MAX_DEPTH {
                    draft.push(first, Action::Block(block, steps));
                }
            }
        }
        Ok(())
    }
}

impl Draft {
    fn push(&mut self, line: usize, action: Action) {
        // Only a step that joins can name a player who is not known yet.
        self.players.extend(action.player().map(String::from));
        let steps = self.open.last_mut().map_or(&mut self.scenario.steps, |(.., steps)| steps);
        steps.push(Step { line, action });
    }
}
