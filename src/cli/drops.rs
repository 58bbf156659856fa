//! `drops odds`.

use serde_json::{Value, json};

use super::output::print;
use super::{Outcome, WorldChoice};
use crate::content::names::Names;

pub(super) fn odds(npc: &str, choice: &WorldChoice, json: bool) -> Outcome {
    let content = choice.load_saying_which()?.content;
    let id =
        Names::new("NPC", content.npcs.values().map(|kind| (kind.id, kind.record.name.as_str())))
            .find(npc)?;
    let kind = content.npcs.get(&id).ok_or(format!("there is no NPC {id}"))?;
    let odds = kind.drops.odds();
    if json {
        let rows = odds.iter().map(|(row, chance)| json!({ "item": row.item, "min": row.min, "max": row.max, "rate": row.rate, "chance": chance }));
        return print(&format!("{:#}", Value::from_iter(rows)));
    }
    let title = format!("{} (NPC {id})", kind.record.name);
    if odds.is_empty() {
        return print(&format!("{title} drops nothing."));
    }
    let chances = |chance: f64| {
        [
            format!("{:.4}%", chance * 100.0),
            if chance > 1e-12 { format!("{:.1}", 1.0 / chance) } else { "never".into() },
        ]
    };
    let mut rows = vec![["item", "amount", "chance", "one in", "rate"].map(String::from)];
    for (row, chance) in &odds {
        let name = content.items.get(&row.item).map_or("", |item| &item.name);
        let amount = if row.min == row.max {
            row.min.to_string()
        } else {
            format!("{} to {}", row.min, row.max)
        };
        let [percent, one_in] = chances(*chance);
        rows.push([
            format!("{name} ({})", row.item),
            amount,
            percent,
            one_in,
            row.rate.to_string(),
        ]);
    }
    let [percent, one_in] =
        chances((1.0 - odds.iter().map(|(_, chance)| chance).sum::<f64>()).max(0.0));
    rows.push(["nothing".into(), String::new(), percent, one_in, String::new()]);
    print(&format!("{title}, per kill:\n{}", table(&rows)))
}

/// The first column to the left, and the rest to the right.
fn table<const N: usize>(rows: &[[String; N]]) -> String {
    let widths: [usize; N] = std::array::from_fn(|column| {
        rows.iter()
            .filter_map(|row| row.get(column))
            .map(|cell| cell.chars().count())
            .max()
            .unwrap_or(0)
    });
    let line = |row: &[String; N]| {
        let cells = row.iter().zip(widths).enumerate();
        let cells = cells.map(|(column, (cell, width))| {
            if column == 0 { format!("  {cell:<width$}") } else { format!("  {cell:>width$}") }
        });
        format!("{}\n", cells.collect::<String>().trim_end())
    };
    rows.iter().map(line).collect()
}
