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

fn listed(mut lines: Vec<String>, none: String) -> NextResult {
    match lines.len() {
        0 => lines.push(none),
        1..=MAX_LINES => {}
        all => drop(lines.splice(MAX_LINES.., [format!("and {} more", all - MAX_LINES)])),
    }
    Ok(Next::Say(lines))
}

fn matching<'a>(named: impl Iterator<Item = (i32, &'a str)>, part: &str) -> NextResult {
    let lower = part.to_lowercase();
    let found =
        named.filter(|(id, name)| name.to_lowercase().contains(&lower) || part.parse() == Ok(*id));
    listed(
        found.map(|(id, name)| format!("{id} {name}")).collect(),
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

fn likeliest(mut drops: Vec<(i32, f64, String)>, none: &str) -> NextResult {
    drops.sort_by(|a, b| b.1.total_cmp(&a.1));
    listed(drops.into_iter().map(|(.., line)| line).collect(), none.into())
}

impl Hub {
    pub(super) fn look_up(&self, verb: Verb, arguments: Arguments<'_>) -> NextResult {
        let content = &*self.context.content;
        let now = &Circumstances::at(content, self.context.now_ms);
        match verb {
            Verb::FindItem => matching(
                content.items.iter().map(|(id, item)| (*id, &*item.name)),
                arguments.text()?,
            ),
            Verb::FindNpc => matching(
                content.npcs.iter().map(|(id, kind)| (*id, &*kind.record.name)),
                arguments.text()?,
            ),
            Verb::Odds => likeliest(
                drops(content, content.find_npc(arguments.text()?)?, now),
                "It drops nothing.",
            ),
            Verb::WhoDrops => {
                let item = content.item_names().find(arguments.text()?)?;
                let all = content
                    .npcs
                    .values()
                    .filter(|kind| kind.fights())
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
