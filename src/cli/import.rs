//! The command that makes a world, players included, from another server's folder.

use std::ffi::OsString;
use std::path::{Path, PathBuf};

use clap::Args;
use serde_json::{Map, Value, json};

use super::Outcome;
use super::folders::how_to_serve;
use super::output::{self, counted, print, print_json};
use crate::import::players::Total;
use crate::import::{self, Import, Options};

#[derive(Args)]
pub(super) struct Arguments {
    /// The old server's folder, or its data folder
    src: PathBuf,
    /// A new or empty folder
    #[arg(long, value_name = "DIR")]
    into: PathBuf,
    /// EOSERV's DropRateMode [default: the source's, or else 3]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u8).range(1..=3))]
    drop_mode: Option<u8>,
    /// Where the players are: an SQLite file, a mysqldump file, or mysql://USER@HOST:PORT/NAME with
    /// the password in MYSQL_PWD [default: the database that the source's settings name]
    #[arg(long, value_name = "FILE|URL")]
    database: Option<OsString>,
    /// EOSERV's PasswordSalt [default: the source's]
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true)]
    password_salt: Option<OsString>,
    /// Import the world alone
    #[arg(long, conflicts_with_all = ["database", "password_salt"])]
    no_players: bool,
    /// Print counts, warnings, errors and the players' totals as JSON
    #[arg(long)]
    json: bool,
}

pub(super) fn import(arguments: &Arguments) -> Outcome {
    let Arguments { src: source, into: target, .. } = arguments;
    let (import, is_written) = import::run(&Options {
        source,
        target,
        drop_mode: arguments.drop_mode,
        with_players: !arguments.no_players,
        database: arguments.database.as_deref(),
        password_salt: arguments.password_salt.as_ref().map(|salt| salt.as_encoded_bytes()),
        now_ms: chrono::Utc::now().timestamp_millis(),
    });
    if arguments.json {
        print_json(json_report(&import, source))?;
    } else if is_written {
        print(&summary(&import, target))?;
    } else if !import.report.warnings.is_empty() {
        print(&output::warnings(&import.report.warnings))?;
    }
    match (import.report.errors.is_empty(), is_written) {
        (true, _) => Ok(()),
        (false, true) => Err(output::refusal(&import.report, "the rest of the world was imported")),
        (false, false) => Err(output::refusal(&import.report, "nothing was imported")),
    }
}

fn json_report(import: &Import, source: &Path) -> Value {
    let mut report = import.report.clone();
    for name in &import.left {
        report.warn(source.join(name), "not imported");
    }
    let number = |sum: i128| i64::try_from(sum).map_or(json!(sum as f64), Value::from);
    let players = Map::from_iter(import.totals.iter().map(|total| {
        let [source, left_out, imported] =
            [total.source, total.left_out, total.imported].map(number);
        (total.key.into(), json!({ "source": source, "left_out": left_out, "imported": imported }))
    }));
    let mut value = output::json_report(&import.counts, &report);
    if let Some(shape) = value.as_object_mut().filter(|_| !players.is_empty()) {
        shape.insert("players".into(), players.into());
    }
    value
}

fn summary(import: &Import, target: &Path) -> String {
    let list = |title: &str, lines: &[String]| {
        let lines = lines.iter().map(|line| format!("  {}\n", line.replace(char::is_control, "?")));
        let lines = String::from_iter(lines);
        if lines.is_empty() { lines } else { format!("\n{title}\n{lines}") }
    };
    let warnings = &import.report.warnings;
    let verdict = format!(
        "Wrote {}, with {}. The source holds {}; {}.",
        target.display(),
        counted(warnings.len(), "warning"),
        output::headline(&import.counts),
        output::running_quests(&import.counts)
    );
    let lists = list("Imported:", &import.taken)
        + &list("Not imported:", &import.left)
        + &totals_table(&import.totals);
    format!("{}{lists}\n{verdict}\n{}", output::warnings(warnings), how_to_serve(target))
        .trim_start()
        .into()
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
