//! The report as lines of text.

use crate::cli::output::table;
use crate::report::words::{
    LEVEL_HEADS, QUARRY_HEADS, REPEATABLE, barren_levels, character, gain, headline, level_row,
    quarry_row, rankings, roots, sections,
};
use crate::report::{Level, Report, Round};

/// Without `--all`, each list is cut to this many entries.
const SHOWN: usize = 5;

fn table_lines<const N: usize>(
    heads: [&str; N],
    rows: impl Iterator<Item = [String; N]>,
) -> Vec<String> {
    let plain = rows.map(|row| row.map(|cell| cell.replace('\n', "\u{fffd}")));
    let rows = Vec::from_iter([heads.map(String::from)].into_iter().chain(plain));
    table(&rows).lines().map(String::from).collect()
}

fn steps(round: &Round) -> impl Iterator<Item = String> {
    round.steps.iter().zip(1..).map(|(step, number)| format!("    {number}. {step}"))
}

pub(super) fn whole(report: &Report, shows_all: bool) -> Vec<String> {
    let (mut lines, most) = (vec![headline(report)], if shows_all { usize::MAX } else { SHOWN });
    let rest =
        |all: usize| (all > most).then(|| format!("  and {} more; --all lists them", all - most));
    if !report.findings.is_empty() {
        let counts = sections(report)
            .map(|(heading, it)| [heading.into(), it.len().to_string(), roots(it).to_string()]);
        lines.extend(table_lines(["", "all", "at the root"], counts));
    }
    lines.push(barren_levels(report));

    for (heading, findings) in sections(report) {
        lines.extend([String::new(), format!("{heading}:")]);
        for finding in findings.iter().take(most) {
            lines.push(format!("  {}: {}: {}", finding.place, finding.subject.title, finding.why));
            lines.extend(finding.round.iter().flat_map(steps));
            lines.extend(
                finding.follows_from.iter().map(|it| format!("    follows from {}", it.title)),
            );
        }
        lines.extend(rest(findings.len()));
    }
    if !report.repeatable_quests.is_empty() {
        lines.extend([String::new(), format!("{REPEATABLE}:")]);
        for quest in report.repeatable_quests.iter().take(most) {
            lines.push(format!("  {}: {}", quest.title, gain(&quest.round)));
            lines.extend(steps(&quest.round));
        }
        lines.extend(rest(report.repeatable_quests.len()));
    }

    let is_shown = |it: &&Level| match it.level {
        ..=5 => true,
        level @ ..=30 => shows_all || level % 5 == 0,
        level => shows_all || level % 50 == 0,
    };
    lines.extend([String::new(), "What pays best:".into()]);
    lines.extend(table_lines(LEVEL_HEADS, report.levels.iter().filter(is_shown).map(level_row)));
    lines.push("  --level N ranks the NPCs of one level, and --all lists every level".into());
    lines
}

pub(super) fn level(level: &Level) -> Vec<String> {
    let mut lines = vec![character(level)];
    for (heading, ranking) in rankings(level) {
        lines.extend([String::new(), format!("{heading} a minute:")]);
        match ranking {
            [] => lines.push("  nothing that it can beat gives any".into()),
            _ => lines.extend(table_lines(QUARRY_HEADS, ranking.iter().map(quarry_row))),
        }
    }
    lines
}
