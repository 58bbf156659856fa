//! The report as one page of HTML, with no script and nothing to fetch.

use super::charts;
use crate::report::words::{
    LEVEL_HEADS, QUARRY_HEADS, REPEATABLE, barren_levels, character, gain, headline, level_row,
    quarry_row, rankings, sections,
};
use crate::report::{Finding, Level, Report, Round};

const HEAD: &str = r#"<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>World report</title>
"#;

/// A list of more findings than this starts closed.
const MAX_OPEN: usize = 10;

/// Makes an element that holds text. All that a world names comes into the page through this.
pub(super) fn text(tag: &str, words: &str) -> String {
    let words = words.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;");
    element(tag, &words.replace(char::is_control, "\u{fffd}"))
}

/// Makes an element that holds markup. `tag` may have attributes after its name.
pub(super) fn element(tag: &str, markup: &str) -> String {
    format!("<{tag}>{markup}</{}>\n", tag.split(' ').next().unwrap_or(tag))
}

fn table<const N: usize>(heads: [&str; N], rows: impl Iterator<Item = [String; N]>) -> String {
    let heads = element("tr", &heads.map(|head| text("th", head)).concat());
    let rows = rows.map(|row| element("tr", &row.map(|cell| text("td", &cell)).concat()));
    element("table", &(heads + &String::from_iter(rows)))
}

fn details(summary: &str, is_open: bool, markup: &str) -> String {
    element(if is_open { "details open" } else { "details" }, &(text("summary", summary) + markup))
}

fn steps(round: &Round) -> String {
    element("ol", &String::from_iter(round.steps.iter().map(|step| text("li", step))))
}

fn finding(finding: &Finding) -> String {
    let cause = match &finding.follows_from {
        Some(root) => text("span class=follows", &format!("follows from {}", root.title)),
        None => text("span class=root", "root cause"),
    };
    let title = text("b", &finding.subject.title) + &cause + &text("code", &finding.place);
    let steps = finding.round.as_ref().map(steps).unwrap_or_default();
    element("li", &(title + &text("div", &finding.why) + &steps))
}

fn level(level: &Level) -> String {
    let tables = rankings(level).map(|(heading, ranking)| {
        text("h3", heading) + &table(QUARRY_HEADS, ranking.iter().map(quarry_row))
    });
    details(
        &format!("Level {}", level.level),
        false,
        &(text("p", &character(level)) + &tables.concat()),
    )
}

pub(super) fn write(report: &Report) -> String {
    let mut page = [HEAD, &element("style", include_str!("style.css"))].concat();
    page +=
        &(text("h1", "World report") + &text("p", &headline(report)) + &charts::findings(report));
    for (heading, findings) in sections(report) {
        let list = element("ul", &String::from_iter(findings.iter().map(finding)));
        page +=
            &details(&format!("{heading} ({})", findings.len()), findings.len() <= MAX_OPEN, &list);
    }
    if !report.repeatable_quests.is_empty() {
        let quests = report.repeatable_quests.iter().map(|quest| {
            element(
                "li",
                &(text("b", &quest.title)
                    + &text("div", &gain(&quest.round))
                    + &steps(&quest.round)),
            )
        });
        page += &details(REPEATABLE, false, &element("ul", &String::from_iter(quests)));
    }
    page += &(text("h2", "What pays at each level") + &text("p", &barren_levels(report)));
    page += &charts::levels(report);
    page += &details(
        "The best NPC of each level",
        false,
        &table(LEVEL_HEADS, report.levels.iter().map(level_row)),
    );
    page + &details(
        "The rankings of each level",
        false,
        &String::from_iter(report.levels.iter().map(level)),
    )
}
