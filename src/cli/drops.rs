//! `drops odds`, `drops who` and `drops simulate`.

use clap::{Args, Subcommand};
use serde_json::{Value, json};

use super::output::{self, counted, print, print_json, table};
use super::{Outcome, WorldChoice, sources};
use crate::admin::odds::{DropOdds, SpawnMap};
use crate::content::Content;
use crate::content::drops::{DropRow, LootGroup, Odds, kills_needed, rounded_percent};
use crate::content::npc::NpcKind;
use crate::sim::{dice, roll_drop};

/// One line names at most this many maps.
const NAMED_MAPS: usize = 4;

#[derive(Subcommand)]
pub(super) enum Drops {
    /// Show the true chance of each of an NPC's drops
    Odds(NpcChoice),
    /// Show who drops an item and the kills that it takes, and the shops, recipes and chests that give it
    Who {
        /// An item's name or id
        item: String,
        #[command(flatten)]
        world: WorldChoice,
        /// Print the rows as JSON
        #[arg(long)]
        json: bool,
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
    },
}

#[derive(Args)]
pub(super) struct NpcChoice {
    /// An NPC's name or id
    pub npc: String,
    /// The map that it is killed on [default: where it spawns]
    #[arg(long, value_name = "ID")]
    map: Option<i32>,
    #[command(flatten)]
    pub world: WorldChoice,
    /// Print JSON
    #[arg(long)]
    pub json: bool,
}

impl NpcChoice {
    fn groups<'a>(
        &self,
        content: &'a Content,
        kind: &'a NpcKind,
    ) -> Result<Vec<LootGroup<'a>>, String> {
        match self.map {
            None => Ok(content.loot_groups(kind)),
            Some(map) if !content.maps.contains_key(&map) => Err(format!("there is no map {map}")),
            Some(map) => {
                Ok(vec![LootGroup { maps: vec![(map, 0)], loot: content.loot(kind, Some(map)) }])
            }
        }
    }

    /// Returns the loot on the map that was asked for, or else on the first of the NPC's maps.
    pub fn group<'a>(
        &self,
        content: &'a Content,
        kind: &'a NpcKind,
    ) -> Result<LootGroup<'a>, String> {
        let mut groups = self.groups(content, kind)?.into_iter();
        let first = groups.next().ok_or("it has no odds")?;
        if let Some(other) = groups.next() {
            let [here, there] = [&first, &other].map(|group| places(content, group));
            output::note(&format!(
                "this is on {here}; its odds differ on {there}, so choose with --map"
            ));
        }
        Ok(first)
    }
}

pub(super) fn run(command: &Drops) -> Outcome {
    match command {
        Drops::Odds(choice) => odds(choice),
        Drops::Who { item, world, json } => who(&world.load_saying_which()?.content, item, *json),
        Drops::Simulate { choice, kills, seed } => simulate(choice, *kills, *seed),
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
    let source = odds.source.map(|table| format!(", from {table}")).unwrap_or_default();
    format!("{} ({}){source}", content.item_name(odds.row.item), odds.row.item)
}

fn amount(DropRow { min, max, .. }: DropRow) -> String {
    if min == max { min.to_string() } else { format!("{min} to {max}") }
}

fn percent(chance: f64) -> String {
    format!("{:.4}%", chance * 100.0)
}

fn odds(choice: &NpcChoice) -> Outcome {
    let content = choice.world.load_saying_which()?.content;
    let kind = content.find_npc(&choice.npc)?;
    if choice.json {
        return print_json(
            choice
                .group(&content, kind)?
                .loot
                .odds()
                .iter()
                .map(|odds| json!(DropOdds::from(*odds)))
                .collect(),
        );
    }
    let groups = choice.groups(&content, kind)?;
    for group in &groups {
        let place = (groups.len() > 1 || choice.map.is_some())
            .then(|| format!(" on {}", places(&content, group)));
        print(&odds_table(
            &content,
            format!("{}{}", title(kind), place.unwrap_or_default()),
            group,
        ))?;
    }
    Ok(())
}

fn odds_table(content: &Content, title: String, group: &LootGroup<'_>) -> String {
    let odds = group.loot.odds();
    if odds.is_empty() {
        return format!("{title} drops nothing.");
    }
    let one_in =
        |chance: f64| if chance > 1e-12 { format!("{:.1}", 1.0 / chance) } else { "never".into() };
    let mut rows = vec![["item", "amount", "chance", "one in", "rate"].map(String::from)];
    rows.extend(odds.iter().map(|odds| {
        [
            item(content, odds),
            amount(odds.row),
            percent(odds.chance),
            one_in(odds.chance),
            odds.row.rate.to_string(),
        ]
    }));
    let nothing = (1.0 - odds.iter().map(|odds| odds.chance).sum::<f64>()).max(0.0);
    rows.push(["nothing".into(), String::new(), percent(nothing), one_in(nothing), String::new()]);
    let multiplier = Some(content.rules.drop_multiplier).filter(|multiplier| *multiplier != 1.0);
    let multiplier = multiplier.map(|multiplier| format!(", with the multiplier of {multiplier}"));
    let scaled = group.loot.is_scaled().then(|| {
        format!("These came to {}, and are scaled to 100%.", rounded_percent(group.loot.wanted))
    });
    format!(
        "{title}, per kill{}:\n{}{}",
        multiplier.unwrap_or_default(),
        table(&rows),
        scaled.unwrap_or_default()
    )
}

fn who(content: &Content, wanted: &str, as_json: bool) -> Outcome {
    let id = content.item_names().find(wanted)?;
    let mut found = Vec::new();
    for kind in content.npcs.values().filter(|kind| kind.fights()) {
        for group in content.loot_groups(kind) {
            let rows = group
                .loot
                .odds()
                .into_iter()
                .filter(|odds| odds.row.item == id && odds.chance > 0.0);
            let total = rows.map(|odds| (odds.row, odds.chance)).reduce(|(a, sum), (b, chance)| {
                (DropRow { min: a.min.min(b.min), max: a.max.max(b.max), ..a }, sum + chance)
            });
            found.extend(total.map(|(row, chance)| (kind, group, row, chance)));
        }
    }
    found.sort_by(|a, b| a.1.maps.is_empty().cmp(&b.1.maps.is_empty()).then(b.3.total_cmp(&a.3)));
    let kills = |chance| [0.5, 0.95].map(|certainty| kills_needed(chance, certainty));
    let others = sources::of(content, id);
    if as_json {
        let rows = found.iter().map(|(kind, group, row, chance)| {
            let [kills_50, kills_95] = kills(*chance);
            json!({
                "npc": kind.id, "name": kind.record.name, "min": row.min, "max": row.max, "chance": chance,
                "kills_50": kills_50, "kills_95": kills_95, "maps": SpawnMap::list(content, &group.maps),
            })
        });
        return print_json(rows.chain(others.into_iter().map(|other| other.json)).collect());
    }
    let name = format!("{} (item {id})", content.item_name(id));
    let others = String::from_iter(others.iter().map(|other| format!("\n{}", other.line)));
    if found.is_empty() {
        return print(&format!("No NPC drops {name}.{others}"));
    }
    let mut rows = vec![["NPC", "amount", "chance", "kills for 50%", "for 95%"].map(String::from)];
    rows.extend(found.iter().map(|(kind, _, row, chance)| {
        let [half, most] =
            kills(*chance).map(|kills| kills.map_or("never".into(), |kills| kills.to_string()));
        [format!("{} ({})", kind.record.name, kind.id), amount(*row), percent(*chance), half, most]
    }));
    let spawns = found.iter().map(|(_, group, ..)| {
        match group.maps.iter().map(|(_, count)| count).sum::<i32>() {
            0 => "none".into(),
            count => format!("{count} on {}", places(content, group)),
        }
    });
    let table = table(&rows);
    let lines = table.lines().zip(["spawns".into()].into_iter().chain(spawns));
    print(&format!(
        "{name}, per kill:\n{}{others}",
        String::from_iter(lines.map(|(line, spawns)| format!("{line}  {spawns}\n")))
    ))
}

fn simulate(choice: &NpcChoice, kills: u32, seed: u64) -> Outcome {
    let content = choice.world.load_saying_which()?.content;
    let kind = content.find_npc(&choice.npc)?;
    let group = choice.group(&content, kind)?;
    let mut counts = Vec::from_iter(group.loot.odds().into_iter().map(|odds| (odds, 0_u32, 0_i64)));
    let mut dice = dice(seed, b'd', kind.id as u64);
    for (row, amount) in (0..kills).filter_map(|_| roll_drop(&group.loot.table, &mut dice)) {
        if let Some((_, drops, total)) = counts.get_mut(row) {
            (*drops, *total) = (*drops + 1, *total + i64::from(amount));
        }
    }
    let nothing = kills - counts.iter().map(|(_, drops, _)| drops).sum::<u32>();
    let judge = |odds: &Odds<'_>, drops: u32| {
        let expected = odds.chance * f64::from(kills);
        let spread = (expected * (1.0 - odds.chance)).sqrt();
        (expected, if spread > 0.0 { (f64::from(drops) - expected) / spread } else { 0.0 })
    };
    if choice.json {
        let rows = counts.iter().map(|(odds, drops, total)| {
            let (DropRow { item, min, max, .. }, (expected, deviations)) =
                (odds.row, judge(odds, *drops));
            json!({
                "item": item, "min": min, "max": max, "table": odds.source, "chance": odds.chance,
                "expected": expected, "count": drops, "amount": total, "deviations": deviations,
            })
        });
        let map = group.maps.first().map(|(map, _)| map);
        return print_json(
            json!({ "npc": kind.id, "map": map, "kills": kills, "seed": seed, "nothing": nothing, "drops": Value::from_iter(rows) }),
        );
    }
    let mut rows =
        vec![["item", "chance", "expected", "dropped", "deviations", "amount"].map(String::from)];
    rows.extend(counts.iter().map(|(odds, drops, total)| {
        let (expected, deviations) = judge(odds, *drops);
        [
            item(&content, odds),
            percent(odds.chance),
            format!("{expected:.1}"),
            drops.to_string(),
            format!("{deviations:+.2}"),
            total.to_string(),
        ]
    }));
    rows.push(["nothing", "", "", &nothing.to_string(), "", ""].map(String::from));
    print(&format!(
        "{}, {} with seed {seed}:\n{}",
        title(kind),
        counted(kills as usize, "kill"),
        table(&rows)
    ))
}
