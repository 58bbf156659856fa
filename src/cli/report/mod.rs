//! `tilekeep report`: its arguments, and the choice of its form.

mod charts;
mod page;
mod text;

use std::path::PathBuf;

use clap::Args;
use serde_json::json;

use super::output::{print, print_json};
use super::{Outcome, WorldChoice};
use crate::content::files::Replacement;
use crate::report::words::headline;
use crate::report::{Report, USUAL_HOURS};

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
