//! `drops odds`, `drops who` and `drops simulate`.

mod choice;
mod odds;
mod simulate;
mod sources;
mod who;

use clap::Subcommand;

use self::choice::Looter;
pub(super) use self::choice::{NpcChoice, Occasion};
use super::{Outcome, WorldChoice};
use crate::content::Content;
use crate::content::drops::{DropRow, Loot, LootGroup, Odds};
use crate::content::npc::NpcKind;

/// One line names at most this many maps.
const NAMED_MAPS: usize = 4;

#[derive(Subcommand)]
pub(super) enum Drops {
    /// Show the true chance of each of an NPC's drops
    Odds {
        #[command(flatten)]
        choice: NpcChoice,
        #[command(flatten)]
        looter: Looter,
    },
    /// Show who drops an item and the kills that it takes, and the shops, recipes, chests and quests that give it
    Who {
        /// An item's name or id
        item: String,
        #[command(flatten)]
        world: WorldChoice,
        /// Print the rows as JSON
        #[arg(long)]
        json: bool,
        #[command(flatten)]
        looter: Looter,
    },
    /// Roll an NPC's drops many times, and hold the counts against the odds
    Simulate {
        #[command(flatten)]
        choice: NpcChoice,
        /// How many kills to roll
        #[arg(long, value_name = "N", default_value_t = 100_000, value_parser = clap::value_parser!(u32).range(1..=1_000_000_000))]
        kills: u32,
        /// The same seed gives the same counts
        #[arg(long, value_name = "S", default_value_t = 0)]
        seed: u64,
        #[command(flatten)]
        looter: Looter,
    },
}

pub(super) fn run(command: &Drops) -> Outcome {
    match command {
        Drops::Odds { choice, looter } => odds::odds(choice, looter),
        Drops::Who { item, world, json, looter } => {
            who::who(&world.load_saying_which()?.content, item, looter, *json)
        }
        Drops::Simulate { choice, kills, seed, looter } => {
            simulate::simulate(choice, looter, *kills, *seed)
        }
    }
}

pub(super) fn title(kind: &NpcKind) -> String {
    format!("{} (NPC {})", kind.record.name, kind.id)
}

fn places(content: &Content, group: &LootGroup<'_>) -> String {
    let names =
        group.maps.iter().take(NAMED_MAPS).map(|(map, _)| sources::map_title(content, *map));
    let mut names = Vec::from_iter(names);
    if group.maps.len() > NAMED_MAPS {
        names.push(format!("{} more", group.maps.len() - NAMED_MAPS));
    }
    if names.is_empty() { "no map".into() } else { names.join(", ") }
}

pub(super) fn item(content: &Content, odds: &Odds<'_>) -> String {
    let source = match odds.origin.table() {
        Some(table) => format!(", from {table}"),
        None if odds.origin.is_extra() => ", extra".into(),
        None => String::new(),
    };
    format!("{} ({}){source}", content.item_name(odds.row.item), odds.row.item)
}

fn amount(DropRow { min, max, .. }: DropRow) -> String {
    if min == max { min.to_string() } else { format!("{min} to {max}") }
}

/// Adds a remark to the end of each line of a table, as far as there are remarks.
fn with_remarks(table: &str, remarks: impl Iterator<Item = String>) -> String {
    let lines = table.lines().zip(remarks.chain(std::iter::repeat(String::new())));
    lines.map(|(line, remark)| format!("{line}  {remark}").trim_end().to_owned() + "\n").collect()
}

/// Puts the rows of several rolls rarest first. Those of a lone roll stay as they are rolled.
pub(super) fn rarest_first<T>(
    loot: &Loot<'_>,
    mut rows: Vec<T>,
    chance: impl Fn(&T) -> f64,
) -> Vec<T> {
    if loot.rolls.len() > 1 {
        rows.sort_by(|a, b| chance(a).total_cmp(&chance(b)));
    }
    rows
}
