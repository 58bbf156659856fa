//! `drops odds`: the true chance of each row that a kill rolls.

use serde_json::json;

use super::choice::{Looter, NpcChoice, events_in_words};
use super::{amount, item, places, rarest_first, title, with_remarks};
use crate::admin::odds::DropOdds;
use crate::cli::Outcome;
use crate::cli::output::{print, print_json, table};
use crate::content::Content;
use crate::content::drops::{Circumstances, Loot, Odds, rounded_percent};

pub(super) fn odds(choice: &NpcChoice, looter: &Looter) -> Outcome {
    let content = choice.world.load_saying_which()?.content;
    let (kind, now) = (content.find_npc(&choice.npc)?, looter.circumstances(&content)?);
    if choice.json {
        let loot = choice.group(&content, kind, &now)?.loot;
        let odds = rarest_first(&loot, loot.odds(), Odds::chance).into_iter();
        return print_json(odds.map(|odds| json!(DropOdds::new(&content, &odds))).collect());
    }
    let groups = choice.groups(&content, kind, &now)?;
    for group in &groups {
        let place = (groups.len() > 1 || choice.map.is_some())
            .then(|| format!(" on {}", places(&content, group)));
        let title = format!("{}{}", title(kind), place.unwrap_or_default());
        print(&odds_table(&content, &title, &group.loot, &now))?;
    }
    Ok(())
}

fn odds_table(content: &Content, title: &str, loot: &Loot<'_>, now: &Circumstances) -> String {
    let odds = rarest_first(loot, loot.odds(), Odds::chance);
    if odds.is_empty() {
        return format!("{title} drops nothing.");
    }
    let one_in =
        |chance: f64| if chance > 1e-12 { format!("{:.1}", 1.0 / chance) } else { "never".into() };
    let mut rows = vec![["item", "amount", "chance", "one in", "rate"].map(String::from)];
    rows.extend(odds.iter().map(|odds| {
        let (chance, rate) = (odds.chance(), odds.row.rate.to_string());
        [item(content, odds), amount(odds.row), rounded_percent(chance), one_in(chance), rate]
    }));
    // With more such rows, the chance of nothing is only an estimate.
    if odds.iter().filter(|odds| odds.applies && odds.sure_by.is_some()).count() <= 1 {
        let (nothing, blank) = (loot.nothing(), String::new);
        rows.push(["nothing".into(), blank(), rounded_percent(nothing), one_in(nothing), blank()]);
    }
    let remarks = odds.iter().map(|odds| odds.terms(content).unwrap_or_default());
    let table = with_remarks(&table(&rows), [String::new()].into_iter().chain(remarks));

    let during = events_in_words(content, now).map(|names| format!(" during {names}"));
    let multiplier = content.events.drop_multiplier(&content.rules, now.events);
    let multiplier = (multiplier != 1.0).then(|| format!(", with the multiplier of {multiplier}"));
    let overfull = loot.rolls.iter().filter(|(roll, _)| roll.is_overfull() && roll.rows.len() > 1);
    let overfull = overfull.map(|(roll, _)| {
        let whose =
            roll.origin.table().map_or("Its own rows".into(), |it| format!("The rows of {it}"));
        format!("{whose} came to {}, so the commonest give way.\n", rounded_percent(roll.wanted))
    });
    let player =
        odds.iter().any(|odds| odds.written.conditions.depend_on_the_player()).then(|| {
            let class =
                now.class.and_then(|id| content.classes.get(&id)).map_or("none", |it| &it.name);
            format!(" at level {} with class {class}", now.level.unwrap_or(0))
        });
    let circumstances = String::from_iter(player.into_iter().chain(during).chain(multiplier));
    format!("{title}, per kill{circumstances}:\n{table}{}", String::from_iter(overfull))
}
