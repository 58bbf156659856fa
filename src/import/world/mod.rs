//! Reads an EOSERV or reoserv folder into the files of a world of ours. It writes nothing.

mod commands;
mod database;
mod drops;
mod formats;
mod formulas;
mod keepers;
mod maps;
mod pubs;
mod recycling;
mod services;
mod settings;
mod setup;
mod source;
mod speech;
#[cfg(test)]
mod tests;
mod town;
mod unread;
mod weapons;
mod wording;
mod write;

use std::path::Path;

pub(crate) use self::database::{Database, OldServer, OutOfReach};
use self::maps::Maps;
use self::pubs::Pubs;
use self::setup::{START_KEYS, Setup};
use self::source::Source;
use self::town::Town;
use super::Import;
use crate::content::document::quoted;
use crate::content::files::{Files, id_in_name, in_data_folder};
use crate::content::quest::disable_if_faulty;
use crate::content::world::load::{NEWS_CHARS, NEWS_LINES};
use crate::content::{FORMAT, World, map_file_name, starter};
use crate::protocol::text;

/// Imports the world in `folder`. `target` is used only to name the new files in messages, and
/// `drop_mode` overrides the source's setting.
pub(crate) fn import(folder: &Path, target: &Path, drop_mode: Option<u8>) -> Import {
    let mut import = Import::default();
    let Some(mut source) = import.report.ok(folder, Source::open(folder)) else { return import };
    if let Some((files, maps)) = convert(&mut source, drop_mode) {
        match World::from_memory(&files, &[]) {
            Ok(world) => {
                let counts = world.content.counts().into_iter();
                let as_found = |(key, count)| (key, *source.counts.get(key).unwrap_or(&count));
                (import.counts, import.files) = (counts.map(as_found).collect(), Some(files));
                // The warnings about the imported pubs and the lack of maps have been given already.
                let warnings = world.warnings.iter().chain(&*world.faults).filter(|warning| {
                    warning.place.file.contains('.') && !warning.place.file.contains("imported")
                });
                source.report.warnings.extend(warnings.map(|it| maps.locate(it.clone(), target)));
            }
            Err(refusal) => source.report.errors.extend(refusal.0.errors),
        }
    }
    source.report.sort();
    let left = source.unused();
    let Source { taken, empty, lost_settings, report, .. } = source;
    Import { left, empty, taken, lost_settings, report, ..import }
}

/// Returns the new world's files and its maps, or `None` if the source is refused.
fn convert(source: &mut Source, drop_mode: Option<u8>) -> Option<(Files, Maps)> {
    let setup = &Setup::read(source, drop_mode);
    let pubs = &Pubs::read(source, setup);
    let drops = drops::read(source, setup, pubs);
    let speech = speech::read(source, setup, pubs);
    let [shops, trainers] = services::read(source, setup, pubs);
    let reaches = weapons::read(source, setup, pubs);
    let formulas = formulas::read(source, setup, pubs);
    let town = Town::read(source, setup, pubs);
    let (commands, weightless) = commands::read(source, setup);
    let materials = recycling::read(source, setup, pubs);
    let wording = wording::read(source, setup);
    // Only the errors so far refuse the import, since a broken map or quest affects nothing else.
    let is_refused = !source.report.errors.is_empty();
    let maps = Maps::read(source, setup);
    let given_start = setup.start(&mut source.report);
    let start = maps.start(source, given_start.clone().or(town.first_home()));
    if given_start.is_some_and(|(given, _)| Some(given) != start) {
        for entry in START_KEYS.as_flattened().iter().filter_map(|key| setup.old.given(key)) {
            source.lose_setting(entry, "is not carried over, since nobody can start there");
        }
    }
    let news = news(source, setup);
    let mut data = quests(source, setup);
    if is_refused {
        return None;
    }

    let town = town.to_toml(source, setup, pubs, &maps, start);
    let world = format!("# The version of this folder's layout.\nformat = {FORMAT}\n\n{news}");
    data.insert("world.toml".into(), world.into());
    data.extend(formulas.map(|toml| ("formulas.toml".into(), toml.into())));
    data.extend(maps.by_id.values().map(|map| (map_file_name(map.id), map.file.clone())));
    pubs.items.write(&[reaches, materials], &mut data);
    pubs.npcs.write(&[speech, drops], &mut data);
    pubs.spells.write(&[], &mut data);
    pubs.classes.write(&[], &mut data);
    for (name, page, toml) in [
        ("shops.toml", "shops", shops),
        ("trainers.toml", "shops", trainers),
        ("town.toml", "towns", town),
        ("commands.toml", "moderation", commands),
        ("wording.toml", "wording", wording),
    ] {
        if !toml.is_empty() {
            data.insert(
                name.into(),
                format!("# docs/admins/{page}.md lists the keys.\n{toml}").into(),
            );
        }
    }
    let mut values = settings::carry(source, &setup.old, pubs);
    setup.old.warn_of_the_rest(source);
    values.extend(weightless.map(|it| ("rules.weightless_admin_level".into(), it.to_string())));
    values.extend(start.map(|start| ("world.start".into(), write::spot(start))));
    let mut files = starter::top_files(&values);
    files.extend(in_data_folder(data));
    Some((files, maps))
}

/// Returns the key `news` as TOML.
fn news(source: &mut Source, setup: &Setup) -> String {
    let mut lines = String::new();
    if let Some(path) = setup.data_path(source, "NewsFile", "news.txt") {
        let text = source.read_text(&path).unwrap_or_default();
        if text.trim_end().lines().count() > NEWS_LINES {
            let message = format!(
                "only its first {NEWS_LINES} lines are imported, since clients show no more"
            );
            source.report.warn(&path, message);
        }
        source.took("the news", &path);
        for line in text.trim_end().lines().take(NEWS_LINES) {
            lines += &format!("  {},\n", quoted(&text::clean(line.trim_end(), NEWS_CHARS)));
        }
    }
    format!("news = [\n{lines}]\n")
}

/// Returns the quest scripts unchanged, except that those that cannot run are marked `disabled`.
/// Their faults are reported when the new world is checked.
fn quests(source: &mut Source, setup: &Setup) -> Files {
    let mut scripts = Files::new();
    let Some(folder) = setup.data_path(source, "QuestDir", "quests") else { return scripts };
    for (name, path) in source.numbered_files(&folder, "eqf") {
        let name = id_in_name(&name, "eqf").map(|id| format!("quests/{id:05}.eqf"));
        let Some(name) = name.filter(|name| !scripts.contains_key(name)) else { continue };
        scripts.extend(source.read(&path).map(|script| (name, disable_if_faulty(script))));
    }
    if !scripts.is_empty() {
        source.took("quests", &folder);
    }
    scripts
}
