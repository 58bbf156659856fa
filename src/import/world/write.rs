//! Lays out what was read as a world of ours.

use std::collections::BTreeMap;
use std::fmt::Write;

use bytes::Bytes;

use super::drops::{Drops, Line};
use super::maps::Maps;
use super::services::Services;
use super::setup::Setup;
use super::source::{Source, place};
use super::speech::{Speech, Talk};
use super::tables::{Table, Tables};
use crate::content::document::quoted;
use crate::content::drops::percent;
use crate::content::files::Files;
use crate::content::names::Names;
use crate::content::pubs::schema::{ITEMS, NPCS, SCHEMAS};
use crate::content::settings::config_file;
use crate::content::weapon::Reach;
use crate::content::world::load::{NEWS_CHARS, NEWS_LINES, imported};
use crate::content::{FORMAT, Spot, map_file_name, starter};
use crate::protocol::text;

pub(super) struct Parts<'a> {
    pub setup: &'a Setup,
    pub tables: &'a Tables,
    pub drops: &'a Drops,
    pub speech: &'a Speech,
    pub services: &'a Services,
    pub reaches: BTreeMap<i32, Reach>,
    pub formulas: Option<String>,
    pub maps: &'a Maps,
    pub start: Option<Spot>,
    pub news: Vec<String>,
    pub quests: &'a Files,
    pub town: String,
    pub commands: String,
}

pub(super) fn news(source: &mut Source, setup: &Setup) -> Vec<String> {
    let Some(path) = setup.path(source, "NewsFile", &source.data.clone(), "news.txt") else {
        return Vec::new();
    };
    let text = source.read_text(&path).unwrap_or_default();
    if text.trim_end().lines().count() > NEWS_LINES {
        source.report.warn(
            place(&path),
            format!("only its first {NEWS_LINES} lines are imported, since clients show no more"),
        );
    }
    source.took("the news", &path);
    text.trim_end()
        .lines()
        .take(NEWS_LINES)
        .map(|line| text::clean(line.trim_end(), NEWS_CHARS))
        .collect()
}

pub(super) fn files(parts: &Parts<'_>) -> Files {
    let mut files = starter::top_files(config(parts));
    let mut add = |name: &str, bytes: Bytes| files.insert(format!("data/{name}"), bytes);
    add(
        "world.toml",
        format!(
            "# The version of this folder's layout.\nformat = {FORMAT}\n\n{}",
            list("news", &parts.news)
        )
        .into(),
    );
    let items = Labels::new(parts.tables.items());
    for (schema, table) in SCHEMAS.iter().zip(&parts.tables.0) {
        let mut toml = String::from("# docs/content.md lists the keys. Those left out are 0.\n");
        for (row, id) in table.rows.iter().zip(1..) {
            toml = toml + "\n" + &row.to_toml(schema, id);
            if let Some(reach) = parts.reaches.get(&id).filter(|_| schema.entry == ITEMS.entry) {
                let _ = writeln!(
                    toml,
                    "range = {}\nneeds_arrows = {}",
                    reach.tiles, reach.needs_arrows
                );
            }
            if schema.entry == NPCS.entry {
                toml.extend(parts.speech.by_npc.get(&id).map(talk));
                toml.extend(parts.drops.by_npc.get(&id).map(|lines| drops(lines, &items)));
            }
        }
        add(&format!("{}.toml", schema.plural), toml.into());
        for (file, part) in table.files.iter().zip(1..) {
            add(&imported(schema, part), file.clone());
        }
    }
    for (stem, entries) in parts.services.toml.iter().filter(|(_, entries)| !entries.is_empty()) {
        add(&format!("{stem}.toml"), format!("# docs/shops.md lists the keys.\n{entries}").into());
    }
    let tables = [("town", "towns", &parts.town), ("commands", "moderation", &parts.commands)];
    for (stem, page, toml) in tables.into_iter().filter(|(.., toml)| !toml.is_empty()) {
        add(&format!("{stem}.toml"), format!("# docs/{page}.md lists the keys.\n{toml}").into());
    }
    if let Some(formulas) = &parts.formulas {
        add("formulas.toml", formulas.clone().into());
    }
    for (name, script) in parts.quests {
        add(name, script.clone());
    }
    for map in parts.maps.by_id.values() {
        add(&map_file_name(map.id), map.file.clone());
    }
    files
}

/// Returns the config file, with the source's start point and rules.
fn config(parts: &Parts<'_>) -> String {
    let start = parts.start.map(|start| ("world.start".into(), spot(start)));
    let rules =
        parts.setup.rules.iter().map(|(key, value)| (format!("rules.{key}"), value.clone()));
    config_file(&Vec::from_iter(rules.chain(start)))
}

pub(super) fn spot(Spot { map, tile }: Spot) -> String {
    format!("[{map}, {}, {}]", tile.x, tile.y)
}

fn list(key: &str, lines: &[String]) -> String {
    let lines: String = lines.iter().map(|line| format!("  {},\n", quoted(line))).collect();
    format!("{key} = [\n{lines}]\n")
}

fn talk(talk: &Talk) -> String {
    let period = talk.period_ms.map(|ms| format!("talk_ms = {ms}\n")).unwrap_or_default();
    format!("talk_chance = \"{}\"\n{period}{}", percent(talk.chance), list("talk", &talk.lines))
}

/// How the new files refer to the rows of a pub.
pub(super) struct Labels<'a>(&'a Table, Names);

impl<'a> Labels<'a> {
    pub fn new(table: &'a Table) -> Self {
        Self(table, table.names("row"))
    }

    /// Its name, or if that is shared its id, and then the name goes into `notes`.
    pub fn of(&self, id: i32, notes: &mut Vec<&'a str>) -> String {
        let name = self.0.row(id).map_or("", |row| row.name());
        if self.1.by_name(name).is_ok() && !name.trim().is_empty() {
            return quoted(name);
        }
        notes.push(name);
        id.to_string()
    }

    /// A line about one row, which `write` makes from its label.
    pub fn line(&self, id: i32, write: impl FnOnce(String) -> String) -> String {
        let mut notes = Vec::new();
        noted(write(self.of(id, &mut notes)), &notes)
    }

    /// A line that gives `key` a list of rows; nothing for an empty one.
    pub fn list(&self, key: &str, ids: impl IntoIterator<Item = i32>) -> String {
        let mut notes = Vec::new();
        match Vec::from_iter(ids.into_iter().map(|id| self.of(id, &mut notes))).join(", ") {
            labels if labels.is_empty() => labels,
            labels => noted(format!("{key} = [{labels}]"), &notes),
        }
    }
}

/// A line, with the names of what it gives by id.
pub(super) fn noted(line: String, notes: &[&str]) -> String {
    match notes.join(", ") {
        notes if notes.is_empty() => format!("{line}\n"),
        notes => format!("{line} # {notes}\n"),
    }
}

fn drops(lines: &[Line], items: &Labels<'_>) -> String {
    let mut toml = String::new();
    for (row, chance) in lines {
        let mut notes = Vec::new();
        let item = items.of(row.item, &mut notes);
        let comment = String::from_iter(notes.iter().map(|name| format!(" # {name}")));
        let amount = match (row.min, row.max) {
            (1, 1) => String::new(),
            (min, max) if min == max => format!("amount = {min}, "),
            (min, max) => format!("amount = [{min}, {max}], "),
        };
        let odds = chance.map_or(format!("rate = {}", row.rate), |chance| {
            format!("chance = \"{}\"", percent(chance))
        });
        let _ = writeln!(toml, "  {{ item = {item}, {amount}{odds} }},{comment}");
    }
    if toml.is_empty() { toml } else { format!("drops = [\n{toml}]\n") }
}
