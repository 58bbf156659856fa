//! `drops simulate`: throws the server's own dice many times, and holds the counts against the odds.

use serde_json::{Value, json};

use super::choice::{Looter, NpcChoice};
use super::{item, rarest_first, title};
use crate::cli::Outcome;
use crate::cli::output::{counted, note, print, print_json, table};
use crate::content::drops::{DropRow, Odds, Roll, rounded_percent};
use crate::sim::{Dice, dice, throw_for};

/// What one row has given so far.
#[derive(Clone, Default)]
struct Count {
    drops: u32,
    amount: i64,
    misses: i32,
}

/// Rolls one kill, and says whether it dropped anything.
fn kill(rolls: &mut [(&Roll<'_>, Vec<Count>)], dice: &mut Dice) -> bool {
    let mut has_dropped = false;
    for (roll, counts) in rolls {
        let dropped = throw_for(roll, |row| counts.get(row).map_or(0, |it| it.misses), dice);
        counts.iter_mut().for_each(|count| count.misses += 1);
        for (row, amount) in dropped {
            let Some(count) = counts.get_mut(row) else { continue };
            *count = Count {
                drops: count.drops + 1,
                amount: count.amount + i64::from(amount),
                misses: 0,
            };
            has_dropped = true;
        }
    }
    has_dropped
}

pub(super) fn simulate(choice: &NpcChoice, looter: &Looter, kills: u32, seed: u64) -> Outcome {
    let content = choice.world.load_saying_which()?.content;
    let kind = content.find_npc(&choice.npc)?;
    let group = choice.group(&content, kind, &looter.circumstances(&content)?)?;
    let left_out: usize = group.loot.rolls.iter().map(|(_, waiting)| waiting.len()).sum();
    if left_out > 0 {
        let rows = counted(left_out, "row");
        note(&format!(
            "this leaves out {rows} with conditions; see --level, --class, --quest and --event"
        ));
    }
    let rolls =
        group.loot.rolls.iter().map(|(roll, _)| (roll, vec![Count::default(); roll.rows.len()]));
    let (mut rolls, mut dice) = (Vec::from_iter(rolls), dice(seed, b'd', kind.id as u64));
    let nothing = (0..kills).filter(|_| !kill(&mut rolls, &mut dice)).count();
    let counts = rolls.iter().flat_map(|(roll, counts)| roll.rows.iter().zip(counts));
    let counts = rarest_first(&group.loot, counts.collect(), |(odds, _)| odds.chance()).into_iter();
    let judge = |odds: &Odds<'_>, drops: u32| {
        let expected = odds.chance() * f64::from(kills);
        let spread = (odds.variance() * f64::from(kills)).sqrt();
        (expected, if spread > 1e-3 { (f64::from(drops) - expected) / spread } else { 0.0 })
    };
    if choice.json {
        let rows = counts.map(|(odds, count)| {
            let (DropRow { item, min, max, .. }, (expected, deviations)) = (odds.row, judge(odds, count.drops));
            json!({
                "item": item, "min": min, "max": max, "table": odds.origin.table(), "chance": odds.chance(),
                "expected": expected, "count": count.drops, "amount": count.amount, "deviations": deviations,
            })
        });
        let map = group.maps.first().map(|(map, _)| map);
        return print_json(
            json!({ "npc": kind.id, "map": map, "kills": kills, "seed": seed, "nothing": nothing, "drops": Value::from_iter(rows) }),
        );
    }
    let mut rows =
        vec![["item", "chance", "expected", "dropped", "deviations", "amount"].map(String::from)];
    rows.extend(counts.map(|(odds, count)| {
        let (expected, deviations) = judge(odds, count.drops);
        [
            item(&content, odds),
            rounded_percent(odds.chance()),
            format!("{expected:.1}"),
            count.drops.to_string(),
            format!("{deviations:+.2}"),
            count.amount.to_string(),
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
