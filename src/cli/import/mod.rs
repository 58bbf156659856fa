//! The command that makes a world, players included, from another server's folder.

mod findings;
mod report_file;
mod summary;

use std::ffi::OsString;
use std::path::{Path, PathBuf};

use clap::Args;
use serde_json::{Map, Value, json};

use super::Outcome;
use super::output::{self, counted, print, print_json};
use crate::import::{self, Import, Options};

/// When the report file has every error, the terminal gets this many.
const SHOWN_ERRORS: usize = 5;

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
    let options = Options {
        source,
        target,
        drop_mode: arguments.drop_mode,
        with_players: !arguments.no_players,
        database: arguments.database.as_deref(),
        password_salt: arguments.password_salt.as_ref().map(|salt| salt.as_encoded_bytes()),
        now_ms: super::now_ms(),
    };
    let (import, is_written) =
        import::run(&options, |import| report_file::report(import, source, target));
    let errors = &import.report.errors;
    if is_written {
        errors.iter().take(SHOWN_ERRORS).for_each(|error| output::error(&error.to_string()));
    }
    if arguments.json {
        print_json(json_report(&import, source))?;
    } else if is_written {
        print(&summary::summary(&import, source, target))?;
    } else if !import.report.warnings.is_empty() {
        print(&summary::first_warnings(&findings::by_topic(&import, source)))?;
    }
    match (errors.len(), is_written) {
        (0, _) => Ok(()),
        (count, true) => {
            Err(format!("the rest of the world was imported ({})", counted(count, "error")))
        }
        (_, false) => Err(output::refusal(&import.report, "nothing was imported")),
    }
}

fn json_report(import: &Import, source: &Path) -> Value {
    let mut report = import.report.clone();
    report.warnings.extend(findings::not_imported(import, source));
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
