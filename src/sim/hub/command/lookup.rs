//! Questions about the world's content.

use super::arguments::{Arguments, format_time};
use super::{Next, NextResult, say};
use crate::content::Content;
use crate::content::commands::Verb;
use crate::content::drops::{Circumstances, rounded_percent};
use crate::content::npc::NpcKind;
use crate::sim::hub::Hub;

/// The most results in one answer. A client's chat box cannot show many more lines.
const MAX_LINES: usize = 10;

fn listed(found: impl ExactSizeIterator<Item = String>, none: String) -> NextResult {
    let (count, mut lines) = (found.len(), Vec::from_iter(found.take(MAX_LINES)));
    match count {
        0 => lines.push(none),
        1..=MAX_LINES => {}
        _ => lines.push(format!("and {} more", count - MAX_LINES)),
    }
    Ok(Next::Say(lines))
}

fn matching<'a>(named: impl Iterator<Item = (i32, &'a str)>, part: &str) -> NextResult {
    let lower = part.to_lowercase();
    let found =
        named.filter(|(id, name)| name.to_lowercase().contains(&lower) || part.parse() == Ok(*id));
    listed(
        Vec::from_iter(found).iter().map(|(id, name)| format!("{id} {name}")),
        format!("No name has {part:?} in it."),
    )
}

/// Returns each drop's item, true chance and line of text. The line names the map if the NPC's
/// drops differ between maps.
fn drops(content: &Content, kind: &NpcKind, now: &Circumstances) -> Vec<(i32, f64, String)> {
    let haunts = content.loot_groups(kind, now);
    let rows = haunts.iter().flat_map(|haunt| {
        let map = haunt
            .maps
            .first()
            .filter(|_| haunts.len() > 1)
            .map(|(map, _)| format!(" on map {map}"));
        haunt.loot.odds().into_iter().map(move |odds| {
            let (row, name) = (odds.row, content.item_name(odds.row.item));
            let amount = if row.min == row.max {
                row.min.to_string()
            } else {
                format!("{} to {}", row.min, row.max)
            };
            let line = format!(
                "{} {}{}: {amount} {name}, {}{}",
                kind.id,
                kind.record.name,
                map.as_deref().unwrap_or_default(),
                rounded_percent(odds.chance()),
                odds.terms(content).map(|terms| format!(", {terms}")).unwrap_or_default()
            );
            (row.item, odds.chance(), line)
        })
    });
    rows.collect()
}

/// Says whether any of an NPC's tables has the item, which is far quicker than working out its odds.
fn may_drop(content: &Content, kind: &NpcKind, item: i32) -> bool {
    let maps = content.spawned.get(&kind.id).into_iter().flat_map(|maps| maps.keys().copied());
    let mut tables = maps.map(Some).chain([None]).flat_map(|map| content.candidates(kind, map));
    tables.any(|table| table.rows.iter().any(|row| row.drop.item == item))
}

fn likeliest(mut drops: Vec<(i32, f64, String)>, none: &str) -> NextResult {
    drops.sort_by(|a, b| b.1.total_cmp(&a.1));
    listed(drops.into_iter().map(|(.., line)| line), none.into())
}

impl Hub {
    pub(super) fn look_up(&self, verb: Verb, arguments: Arguments<'_>) -> NextResult {
        let content = &*self.context.content;
        let now = &Circumstances::at(content, self.context.now_ms);
        match verb {
            Verb::FindItem => matching(content.named_items(), arguments.text()?),
            Verb::FindNpc => matching(content.named_npcs(), arguments.text()?),
            Verb::Odds => likeliest(
                drops(content, content.find_npc(arguments.text()?)?, now),
                "It drops nothing.",
            ),
            Verb::WhoDrops => {
                let item = content.find_item(arguments.text()?)?;
                let all = content
                    .npcs
                    .values()
                    .filter(|kind| kind.fights() && may_drop(content, kind, item))
                    .flat_map(|kind| drops(content, kind, now));
                likeliest(
                    all.filter(|(dropped, ..)| *dropped == item).collect(),
                    "No NPC drops it.",
                )
            }
            _ => {
                arguments.end()?;
                say(format!(
                    "Up for {}, with {} in the game.",
                    format_time(self.context.now_ms - self.started_ms),
                    self.members.len()
                ))
            }
        }
    }
}
