//! `tilekeep report`: its arguments, and the words that its text and its page share.

mod charts;
mod page;
mod text;

use std::path::PathBuf;

use clap::Args;
use serde_json::json;

use super::output::{print, print_json};
use super::{Outcome, WorldChoice};
use crate::content::files::Replacement;
use crate::report::{Finding, Kind, Level, Quarry, Report, Round, USUAL_HOURS, figure};

#[derive(Args)]
pub(super) struct Arguments {
    /// Print every finding and every level
    #[arg(long)]
    all: bool,
    /// Print the ranking of one level, and its typical character
    #[arg(long, value_name = "N", conflicts_with_all = ["all", "json", "html"])]
    level: Option<usize>,
    /// Nothing is worth fighting at a level that takes more hours than this
    #[arg(long, value_name = "N", default_value_t = USUAL_HOURS, value_parser = hours)]
    hours: f64,
    /// Print JSON
    #[arg(long)]
    json: bool,
    /// Write one page with charts to this file
    #[arg(long, value_name = "FILE")]
    html: Option<PathBuf>,
    #[command(flatten)]
    world: WorldChoice,
}

fn hours(text: &str) -> Result<f64, &'static str> {
    let hours = text.parse().ok().filter(|hours| (0.01..=100_000.0).contains(hours));
    hours.ok_or("write a number from 0.01 to 100000")
}

pub(super) fn report(arguments: &Arguments) -> Outcome {
    let report = Report::of(&arguments.world.load_saying_which()?, arguments.hours);
    if let Some(path) = &arguments.html {
        super::output::require_replaceable(path, "<!doctype html", "an HTML page")?;
        Replacement::prepare(path, Some(page::write(&report).as_bytes()))?.commit()?;
    }
    let lines = match (arguments.level, &arguments.html) {
        _ if arguments.json => return print_json(json!(report)),
        (_, Some(path)) => vec![headline(&report), format!("The report is in {}.", path.display())],
        (Some(level), _) => {
            let top = report.levels.len().saturating_sub(1);
            text::level(report.levels.get(level).ok_or(format!("the highest level is {top}"))?)
        }
        _ => text::whole(&report, arguments.all),
    };
    // A world's names must not break a line, or command the terminal.
    let plain = lines.iter().map(|line| line.replace(char::is_control, "\u{fffd}"));
    print(&Vec::from_iter(plain).join("\n"))
}

fn headline(report: &Report) -> String {
    match (report.findings.len(), roots(&report.findings)) {
        (0, _) => "Nothing is dead or broken.".into(),
        (1, _) => "1 finding.".into(),
        (all, roots) => format!("{all} findings, with {roots} at the root."),
    }
}

fn roots(findings: &[Finding]) -> usize {
    findings.iter().filter(|finding| finding.follows_from.is_none()).count()
}

/// Returns the findings of each kind that has any, under its heading.
fn sections(report: &Report) -> impl Iterator<Item = (&'static str, &[Finding])> {
    let kinds = report.findings.chunk_by(|a, b| a.subject.kind == b.subject.kind);
    kinds.filter_map(|findings| {
        let heading = match findings.first()?.subject.kind {
            Kind::GoldLoop => "Loops that make gold",
            Kind::UnfinishableQuest => "Quests that cannot be finished",
            Kind::BlockedQuestBranch => "Branches of quests that nobody can take",
            Kind::MapWithNoWayOut => "Maps with no way out",
            Kind::UnreachableMap => "Maps with no way in",
            Kind::UnspawnedNpc => "NPCs that never spawn",
            Kind::UnreachableNpc => "NPCs that spawn only out of reach",
            Kind::UnobtainableItem => "Items that nobody can get",
        };
        Some((heading, findings))
    })
}

const REPEATABLE: &str = "Quests that pay again and again, for work or up to a limit";

fn gain(round: &Round) -> String {
    let limit = round.daily_limit.map(|rounds| format!(", and a day has at most {rounds}"));
    format!("each round gains {} gold{}", figure(round.gain), limit.unwrap_or_default())
}

fn barren_levels(report: &Report) -> String {
    let stretch = |&[first, last]: &[i32; 2]| {
        if first == last { first.to_string() } else { format!("{first} to {last}") }
    };
    let hours = figure(report.most_hours);
    match Vec::from_iter(report.barren_levels.iter().map(stretch)).join(", ") {
        none if none.is_empty() => format!("No level takes more than {hours} hours of hunting."),
        levels => format!(
            "Levels with nothing worth fighting, which take over {hours} hours each: {levels}."
        ),
    }
}

const LEVEL_HEADS: [&str; 6] =
    ["level", "most experience", "a minute", "most gold", "a minute", "hours to next"];

fn level_row(level: &Level) -> [String; 6] {
    let best = |ranking: &[Quarry], pay: fn(&Quarry) -> f64| {
        ranking
            .first()
            .map_or(["nothing".into(), "0".into()], |it| [it.title.clone(), figure(pay(it))])
    };
    let [for_experience, experience] = best(&level.by_experience, |it| it.experience_per_minute);
    let [for_gold, gold] = best(&level.by_gold, |it| it.gold_per_minute);
    [
        level.level.to_string(),
        for_experience,
        experience,
        for_gold,
        gold,
        level.hours.map_or("-".into(), figure),
    ]
}

const QUARRY_HEADS: [&str; 6] = ["NPC", "map", "wins", "kills a minute", "experience", "gold"];

fn quarry_row(quarry: &Quarry) -> [String; 6] {
    [
        quarry.title.clone(),
        quarry.map.to_string(),
        format!("{:.0}%", 100.0 * quarry.win_rate),
        figure(quarry.kills_per_minute),
        figure(quarry.experience_per_minute),
        figure(quarry.gold_per_minute),
    ]
}

fn rankings(level: &Level) -> [(&'static str, &[Quarry]); 2] {
    [("By experience", &level.by_experience), ("By gold", &level.by_gold)]
}

fn character(Level { level, character: it, .. }: &Level) -> String {
    let gear = if it.gear.is_empty() { "nothing".into() } else { it.gear.join(", ") };
    format!(
        "At level {level} the character is {}, with {} HP, damage {} to {}, accuracy {}, evade {} and armor {}. It wears {gear}.",
        it.class, it.hp, it.min_damage, it.max_damage, it.accuracy, it.evade, it.armor
    )
}
