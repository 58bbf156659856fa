//! How commands print.

use std::fmt::Display;
use std::fs::File;
use std::io::{self, Read, Write};
use std::path::Path;
use std::process::ExitCode;

use serde_json::{Map, Value, json};

use super::Outcome;
use crate::content::Counts;
use crate::content::report::{Problem, Report};

/// Prints lines. It is not an error if the reader closes the pipe early, as `head` does.
pub(super) fn print(text: &str) -> Outcome {
    match writeln!(io::stdout(), "{}", text.trim_end()) {
        Err(error) if error.kind() != io::ErrorKind::BrokenPipe => {
            Err(format!("cannot write to standard output: {error}"))
        }
        _ => Ok(()),
    }
}

/// Asks a Windows console to obey the codes for colours and the cursor, as other terminals do
/// unasked. Returns whether they can be used.
pub(super) fn turn_on_escapes() -> bool {
    anstyle_query::windows::enable_ansi_colors().unwrap_or(true)
}

/// Refuses to replace a file that is not empty and does not start as the new one will. A forgotten
/// name after an option would otherwise cost the file that follows it.
pub(super) fn require_replaceable(path: &Path, start: &str, kind: &str) -> Outcome {
    let mut found = Vec::new();
    if path.is_file() {
        let read =
            File::open(path).and_then(|it| it.take(start.len() as u64).read_to_end(&mut found));
        read.map_err(|error| format!("cannot read {}: {error}", path.display()))?;
    }
    match found.is_empty() || found.eq_ignore_ascii_case(start.as_bytes()) {
        true => Ok(()),
        false => Err(format!("{} is not {kind}, so it is not replaced", path.display())),
    }
}

/// Cleans a line for printing. Stored text may hold control characters, which must not reach a
/// terminal.
pub(super) fn printable(line: &str) -> String {
    const MAX_LINE_CHARS: usize = 1000;
    crate::protocol::text::clean(line, MAX_LINE_CHARS)
}

pub(super) fn date_and_time(at_ms: i64) -> String {
    let time = chrono::DateTime::from_timestamp(at_ms / 1000, 0);
    time.map_or("an unknown time".into(), |time| time.to_string())
}

pub(super) fn print_json(value: Value) -> Outcome {
    print(&format!("{value:#}"))
}

pub(super) fn note(message: &str) {
    let _ = writeln!(io::stderr(), "note: {message}");
}

pub(super) fn error(message: &str) {
    let _ = writeln!(io::stderr(), "error: {message}");
}

pub(super) fn fail(message: &str) -> ExitCode {
    error(message);
    ExitCode::FAILURE
}

/// Writes a count with its noun, such as "1 map" or "2 maps".
pub(super) fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

/// Formats a failure's message, which lists every error and then the consequence.
pub(super) fn failure(errors: &[impl Display], consequence: &str) -> String {
    let lines: String = errors.iter().map(|error| format!("{error}\nerror: ")).collect();
    format!("{lines}{consequence} ({})", counted(errors.len(), "error"))
}

pub(super) fn refusal(report: &Report, consequence: &str) -> String {
    failure(&report.errors, consequence)
}

pub(super) fn warnings(warnings: &[impl Display]) -> String {
    warnings.iter().map(|warning| format!("warning: {warning}\n")).collect()
}

pub(super) fn count_of(counts: &Counts, key: &str) -> usize {
    counts.iter().find(|(known, _)| *known == key).map_or(0, |(_, count)| *count)
}

/// Writes a line such as "2 of 3 quests run".
pub(super) fn running_quests(counts: &Counts) -> String {
    let [running, all] = ["running_quests", "quests"].map(|key| count_of(counts, key));
    format!("{running} of {all} quests run")
}

pub(super) fn headline(counts: &Counts) -> String {
    let nouns = [
        ("maps", "map"),
        ("npcs_spawned", "NPC"),
        ("npcs", "kind"),
        ("items", "item"),
        ("drop_rows", "drop row"),
    ];
    let [maps, npcs, kinds, items, drops] =
        nouns.map(|(key, noun)| counted(count_of(counts, key), noun));
    format!("{maps}, {npcs} of {kinds}, {items}, {drops}")
}

/// Returns the JSON report that `check` and `import` share.
pub(super) fn json_report(counts: &Counts, report: &Report) -> Value {
    let counts: Map<String, Value> =
        counts.iter().map(|(key, count)| ((*key).into(), (*count).into())).collect();
    let lines = |problems: &[Problem]| problems.iter().map(Problem::to_string).collect::<Vec<_>>();
    json!({ "counts": counts, "warnings": lines(&report.warnings), "errors": lines(&report.errors) })
}

/// Lays rows out as a table, with the first column aligned left and the rest right.
pub(super) fn table<const N: usize>(rows: &[[String; N]]) -> String {
    let widths: [usize; N] = std::array::from_fn(|column| {
        let cells = rows.iter().filter_map(|row| row.get(column));
        cells.map(|cell| cell.chars().count()).max().unwrap_or(0)
    });
    let line = |row: &[String; N]| {
        let cells = row.iter().zip(widths).enumerate();
        let cells = cells.map(|(column, (cell, width))| {
            if column == 0 { format!("  {cell:<width$}") } else { format!("  {cell:>width$}") }
        });
        format!("{}\n", cells.collect::<String>().trim_end())
    };
    rows.iter().map(line).collect()
}
