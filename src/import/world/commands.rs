//! Who may use each admin command, from EOSERV's `admin.ini` or reoserv's `Commands.ron`.

use std::collections::BTreeMap;
use std::path::PathBuf;

use serde::Deserialize;

use super::formats::ini::Ini;
use super::setup::Setup;
use super::source::{Source, child};
use crate::content::commands::{Command, MAX_ADMIN};

/// reoserv's names for the protocol's levels, from 0.
const LEVELS: [&str; 6] =
    ["Player", "Spy", "LightGuide", "Guardian", "GameMaster", "HighGameMaster"];

#[derive(Deserialize)]
struct Ron {
    commands: Option<Vec<Row>>,
}

#[derive(Deserialize)]
struct Row {
    name: String,
    admin_level: String,
}

/// The path of the source's file, and its commands with their levels converted to ours.
type Found = (PathBuf, Vec<(String, i32)>);

/// Returns the `[commands]` table, or an empty string. If several old commands map to one of ours,
/// the strictest level is used.
pub(super) fn read(source: &mut Source, setup: &Setup) -> String {
    let Some((path, rows)) = of_eoserv(source).or_else(|| of_reoserv(source, setup)) else {
        return String::new();
    };
    let (mut levels, mut unknown) = (BTreeMap::new(), Vec::new());
    for (name, level) in &rows {
        let ours = match name.as_str() {
            "dress2" => "dress",
            name if name.starts_with("set") => "set",
            name => name,
        };
        match Command::called(ours) {
            Ok(command) => {
                let strictest = levels.entry(command.name()).or_insert(1);
                *strictest = (*level).clamp(*strictest, MAX_ADMIN + 1);
            }
            Err(_) => unknown.push(name.as_str()),
        }
    }
    // Neither server has `unban`. It gets the level of `ban`, so that admins who could not ban
    // cannot lift bans.
    if let Some(&ban) = levels.get("ban") {
        levels.entry("unban").or_insert(ban);
    }
    if !unknown.is_empty() {
        let message = format!("these have no level to set here: {}", unknown.join(", "));
        source.report.warn(&path, message);
    }
    if levels.is_empty() {
        return String::new();
    }
    source.took(format!("the levels of commands ({})", levels.len()), &path);
    let lines = levels.iter().map(|(name, level)| format!("{name} = {level}\n"));
    format!("[commands]\n{}", String::from_iter(lines))
}

/// Reads `admin.ini`. EOSERV has no spy level, so each of its levels is one below ours.
fn of_eoserv(source: &mut Source) -> Option<Found> {
    let path = child(&source.root, "admin.ini")?;
    let entries = Ini::read(source, &path).entries.into_iter();
    let rows = entries.filter(|(_, entry)| !entry.value.is_empty());
    let rows = rows
        .map(|(name, entry)| (name, (entry.number(&mut source.report) as i32).saturating_add(1)));
    Some((path, rows.collect()))
}

fn of_reoserv(source: &mut Source, setup: &Setup) -> Option<Found> {
    let (path, rows) = setup.ron_list(source, "Commands", |ron: Ron| ron.commands)?;
    let read = |Row { name, admin_level }| {
        let level = (0..).zip(LEVELS).find(|(_, known)| known.eq_ignore_ascii_case(&admin_level));
        if level.is_none() {
            let message =
                format!("{name:?} has the unknown level {admin_level:?}; it keeps our default");
            source.report.warn(&path, message);
        }
        Some((name, level?.0))
    };
    let rows = rows.into_iter().filter_map(read).collect();
    Some((path, rows))
}
