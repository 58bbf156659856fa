//! Who may use each admin command, from EOSERV's `admin.ini` or reoserv's `Commands.ron`.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use serde::Deserialize;

use super::formats::ini::{Entry, Ini};
use super::settings::Server;
use super::setup::Setup;
use super::source::{Source, child};
use crate::content::commands::{Command, MAX_ADMIN};
use crate::content::report::Located;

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

/// The shipped levels of the commands and rights that have no level of their own here, as ours.
/// Every other `set…` command has 4.
const SHIPPED: [(i32, &str); 4] = [
    (2, "audit boardmod class reports spell"),
    (3, "captcha dress nowall settitle"),
    (4, "cmdprotect dress2 forget seehide teach"),
    (5, "cancel killnpc"),
];

/// EOSERV's right to carry any weight, and its built-in level as ours.
const WEIGHTLESS: (&str, i32) = ("unlimitedweight", 4);

/// The path of the source's file, and its commands with their levels converted to ours.
type Found = (PathBuf, Vec<(Entry, i32)>);

fn is_as_shipped(name: &str, level: i32) -> bool {
    let listed = SHIPPED.iter().find(|(_, names)| names.split(' ').any(|it| it == name));
    listed.map(|(shipped, _)| *shipped).or(name.starts_with("set").then_some(4)) == Some(level)
}

fn twin(name: &str) -> Option<&'static str> {
    let ours = match name {
        "dress2" => "dress",
        name if name.starts_with("set") => "set",
        name => name,
    };
    Command::called(ours).ok().map(|command| command.name())
}

/// Returns the `[commands]` table or an empty string, and the level from which admins carry any
/// weight.
pub(super) fn read(source: &mut Source, setup: &Setup) -> (String, Option<i32>) {
    let (path, mut rows) =
        of_eoserv(source).or_else(|| of_reoserv(source, setup)).unwrap_or_default();
    let given = rows.extract_if(.., |(entry, _)| entry.key == WEIGHTLESS.0).last();
    let is_eoserv = setup.old.server.is_some_and(|server| server != Server::Reoserv);
    // EOSERV's level 0 is every player's.
    let weightless = given.map(|(_, level)| if level <= 1 { 0 } else { level });
    let weightless = weightless.or(is_eoserv.then_some(WEIGHTLESS.1));
    (levels(source, &path, &rows), weightless.filter(|level| *level <= MAX_ADMIN))
}

/// If several old commands map to one of ours, the strictest level is used.
fn levels(source: &mut Source, path: &Path, rows: &[(Entry, i32)]) -> String {
    let mut levels = BTreeMap::new();
    for (ours, level) in rows.iter().filter_map(|(entry, level)| Some((twin(&entry.key)?, level))) {
        let strictest = levels.entry(ours).or_insert(1);
        *strictest = (*level).clamp(*strictest, MAX_ADMIN + 1);
    }
    for (entry, level) in rows.iter().filter(|(entry, level)| !is_as_shipped(&entry.key, *level)) {
        match twin(&entry.key).and_then(|ours| levels.get_key_value(ours)) {
            None => source.lose_setting(entry, "is not carried over, since it has no level here"),
            Some((ours, strictest)) if *strictest > (*level).max(1) => {
                let outcome = format!("is a part of ${ours} here, which needs level {strictest}");
                source.lose_setting(entry, &outcome);
            }
            Some(_) => {}
        }
    }
    // Neither server has `unban`. It gets the level of `ban`, so that admins who could not ban
    // cannot lift bans.
    if let Some(&ban) = levels.get("ban") {
        levels.entry("unban").or_insert(ban);
    }
    if levels.is_empty() {
        return String::new();
    }
    source.took(format!("the levels of commands ({})", levels.len()), path);
    let lines = levels.iter().map(|(name, level)| format!("{name} = {level}\n"));
    format!("[commands]\n{}", String::from_iter(lines))
}

/// Reads `admin.ini`. EOSERV has no spy level, so each of its levels is one below ours.
fn of_eoserv(source: &mut Source) -> Option<Found> {
    let path = child(&source.root, "admin.ini")?;
    let entries = Ini::read(source, &path).entries.into_values();
    let rows = entries.filter(|entry| !entry.value.is_empty()).map(|entry| {
        let level = (entry.number(&mut source.report) as i32).saturating_add(1);
        (entry, level)
    });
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
        Some((Entry { key: name, value: admin_level, place: path.place() }, level?.0))
    };
    let rows = rows.into_iter().filter_map(read).collect();
    Some((path, rows))
}
