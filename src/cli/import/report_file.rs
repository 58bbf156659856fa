//! The text file that holds all that an import has to say.

use std::fmt::Display;
use std::path::Path;

use super::findings::{Topic, by_topic, not_imported};
use super::summary::next_steps;
use crate::cli::output;
use crate::import::players::Total;
use crate::import::{Import, PlayersOutcome};
use crate::sim::replay::printable;

pub(super) fn report(import: &Import, source: &Path, target: &Path) -> String {
    let warnings = by_topic(import, source);
    let about = |title, is_wanted: fn(&Topic) -> bool| {
        let wanted = warnings.iter().filter(|(topic, _)| is_wanted(topic));
        section(title, "warning: ", wanted.map(|(_, warning)| warning))
    };
    let locked: &[String] = match &import.players {
        PlayersOutcome::Brought { locked, .. } => locked,
        _ => &[],
    };
    [
        printable(&format!("The import of {}", source.display())) + "\n",
        next_steps(import, target),
        section("Errors:", "error: ", &import.report.errors),
        section("Imported:", "  ", &import.taken),
        totals_table(&import.totals),
        section("Locked accounts:", "  ", locked),
        about("Warnings about the players:", |it| *it == Topic::Players),
        about("Settings that were not carried over:", |it| *it == Topic::LostSetting),
        section("Data that was not used:", "warning: ", not_imported(import, Path::new(""))),
        about("Quests that are switched off:", |it| matches!(it, Topic::DisabledQuest(_))),
        about("Other warnings:", |it| *it == Topic::Other),
        about("Remarks on quests that run:", |it| *it == Topic::Quest),
        about("Faults in maps:", |it| *it == Topic::Map),
    ]
    .concat()
}

fn section(title: &str, start: &str, lines: impl IntoIterator<Item = impl Display>) -> String {
    let lines = lines.into_iter().map(|line| format!("{start}{}\n", printable(&line.to_string())));
    let lines = String::from_iter(lines);
    if lines.is_empty() { lines } else { format!("\n{title}\n{lines}") }
}

fn totals_table(totals: &[Total]) -> String {
    if totals.is_empty() {
        return String::new();
    }
    let mut rows = vec![["", "source", "left out", "imported"].map(String::from)];
    rows.extend(totals.iter().map(|Total { key, source, left_out, imported }| {
        [key.replace('_', " "), source.to_string(), left_out.to_string(), imported.to_string()]
    }));
    format!("\nPlayers:\n{}", output::table(&rows))
}
