//! Drop tables that NPCs, maps or the whole world share.

use std::collections::BTreeSet;

use super::{DropTable, Reader};
use crate::content::document::{Node, Table};
use crate::content::npc::Known;
use crate::content::report::{Hints, Located, Place, Report};
use crate::protocol::MAX_SHORT;

const MAX_TABLES: usize = 1000;
const NAME_CHARS: usize = 64;

#[derive(Debug, Clone, PartialEq)]
pub(crate) struct SharedTable {
    pub name: String,
    pub drops: DropTable,
    /// The maps on which the table applies to every kill. A global table applies on all maps.
    pub maps: BTreeSet<i32>,
    pub is_global: bool,
    /// Whether each player who attacked the NPC has a roll, and not only the owner of its drops.
    pub is_for_each_player: bool,
    pub place: Place,
}

pub(in crate::content) fn read_all(
    entries: Vec<Table<'_>>,
    known: &Known,
    report: &mut Report,
) -> Vec<SharedTable> {
    let mut tables: Vec<SharedTable> = Vec::new();
    for mut entry in entries {
        let place = entry.node.place();
        let name = entry.require(report, "name").and_then(|node| {
            let name = node.game_text(report, NAME_CHARS)?;
            match position(&tables, &name).and_then(|first| tables.get(first)) {
                _ if name.trim().is_empty() => node.fail(report, "a table's name cannot be empty"),
                Some(first) => node.fail(
                    report,
                    format!("drop table {name:?} is already defined at {}", first.place),
                ),
                None => Some(name),
            }
        });
        let drops = Reader::of_shared(&mut entry, known, report).table(entry.get("drops"), report);
        let maps = entry.list(report, "maps", usize::MAX);
        let maps = maps.iter().filter_map(|node| node.integer(report, 1..=MAX_SHORT)).collect();
        let is_global = entry.flag(report, "global").unwrap_or(false);
        let is_for_each_player = entry.flag(report, "each_player").unwrap_or(false);
        entry.finish(report);
        if tables.len() == MAX_TABLES {
            report.error(place, format!("a world has at most {MAX_TABLES} drop tables"));
            break;
        }
        tables.extend(name.map(|name| SharedTable {
            name,
            drops,
            maps,
            is_global,
            is_for_each_player,
            place,
        }));
    }
    tables
}

/// Returns the position of the table with this name, in any letter case.
pub(crate) fn position(tables: &[SharedTable], name: &str) -> Option<usize> {
    let name = name.trim().to_lowercase();
    tables.iter().position(|table| match table.name.trim() {
        // This spares a copy of each name at each search.
        other if other.is_ascii() => other.eq_ignore_ascii_case(&name),
        other => other.to_lowercase() == name,
    })
}

pub(crate) fn find(tables: &[SharedTable], name: &str, hints: &Hints) -> Result<usize, String> {
    position(tables, name).ok_or_else(|| {
        let hint = hints.suggestion(name, tables.iter().map(|table| table.name.as_str()));
        format!("there is no drop table named {name:?}{}", hint.unwrap_or_default())
    })
}

/// Returns the positions of the tables that an NPC's `drop_tables` names.
pub(in crate::content) fn read_names(
    node: Node<'_>,
    tables: &[SharedTable],
    report: &mut Report,
) -> BTreeSet<usize> {
    let found = node.list(report).into_iter().filter_map(|node| {
        let found = find(tables, node.string(report)?, &report.hints);
        report.ok(&node, found)
    });
    found.collect()
}
