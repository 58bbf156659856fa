//! Figures from the log of kills and drops.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use axum::Json;
use axum::extract::{Path, Query};
use serde::{Deserialize, Serialize};

use super::State;
use super::failure::{Failure, Reply};
use crate::content::GOLD;
use crate::content::drops::Circumstances;

const HOUR_MS: i64 = 3_600_000;
const MAX_HOURS: i64 = 90 * 24;
const TOP_ITEMS: usize = 10;

/// Returns Wilson's 95% range for the true chance, which holds for rare drops and few kills too.
fn confidence_range(drops: f64, kills: f64) -> [f64; 2] {
    const Z: f64 = 1.96;
    if kills == 0.0 {
        return [0.0, 1.0];
    }
    let spread = Z * (drops * (kills - drops).max(0.0) / kills + Z * Z / 4.0).sqrt();
    [-spread, spread].map(|side| ((drops + Z * Z / 2.0 + side) / (kills + Z * Z)).clamp(0.0, 1.0))
}

/// The drops of one kind of NPC since its odds last changed.
#[derive(Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub(super) struct Observed {
    since_ms: i64,
    kills: i64,
    items: Vec<ObservedItem>,
}

/// One item's drops, with the 95% range of its chance from `low` to `high`.
#[derive(Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
struct ObservedItem {
    item: i32,
    name: String,
    expected: f64,
    observed: i64,
    low: f64,
    high: f64,
}

pub(super) async fn observed(admin: State, Path(id): Path<i32>) -> Reply<Observed> {
    let content = admin.server.world().content;
    let kind =
        content.npcs.get(&id).ok_or_else(|| Failure::not_found(format!("there is no NPC {id}")))?;
    let kept_from_ms = admin.server.log_kept_from_ms().unwrap_or(0);
    let log =
        admin.server.reader().observed(id, kept_from_ms).await.map_err(Failure::unavailable)?;
    let kills: i64 = log.kills.iter().map(|(_, kills)| kills).sum();

    // Maps each item id to its expected and observed numbers of drops.
    let mut items = BTreeMap::<i32, (f64, i64)>::new();
    for (map, kills) in &log.kills {
        for odds in content.loot(kind, Some(*map), &Circumstances::default()).odds() {
            items.entry(odds.row.item).or_default().0 += odds.chance() * *kills as f64;
        }
    }
    log.drops.iter().for_each(|(item, drops)| items.entry(*item).or_default().1 = *drops);
    let rows = items.into_iter().map(|(item, (expected, observed))| {
        let [low, high] = confidence_range(observed as f64, kills as f64);
        ObservedItem { item, name: content.item_name(item).into(), expected, observed, low, high }
    });
    Ok(Json(Observed { since_ms: log.since_ms, kills, items: rows.collect() }))
}

#[derive(Deserialize)]
pub(super) struct Span {
    hours: Option<i64>,
}

/// What has dropped, as an amount for each `step_ms` after `from_ms`.
#[derive(Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub(super) struct Economy {
    from_ms: i64,
    step_ms: i64,
    gold: Vec<i64>,
    items: Vec<i64>,
    top: Vec<ItemTotal>,
}

#[derive(Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
struct ItemTotal {
    item: i32,
    name: String,
    amount: i64,
}

pub(super) async fn economy(admin: State, Query(span): Query<Span>) -> Reply<Economy> {
    let hours = span.hours.unwrap_or(24);
    let step_ms = match hours {
        1..=2 => 60_000,
        3..=72 => HOUR_MS,
        73..=336 => 6 * HOUR_MS,
        337..=MAX_HOURS => 24 * HOUR_MS,
        _ => return Err(Failure::bad_request(format!("hours must be from 1 to {MAX_HOURS}"))),
    };
    let (content, steps) = (admin.server.world().content, hours * HOUR_MS / step_ms);
    let from_ms = (admin.server.now_ms() / step_ms + 1 - steps) * step_ms;
    let dropped =
        admin.server.reader().dropped(from_ms, step_ms).await.map_err(Failure::unavailable)?;

    let (mut gold, mut others) = (vec![0; steps as usize], vec![0; steps as usize]);
    let mut totals = BTreeMap::<i32, i64>::new();
    for (step, item, amount) in dropped {
        let series = if item == GOLD { &mut gold } else { &mut others };
        if let Some(sum) = series.get_mut(step as usize) {
            *sum += amount;
            *totals.entry(item).or_default() += amount;
        }
    }
    let mut totals = Vec::from_iter(totals.into_iter().filter(|(item, _)| *item != GOLD));
    totals.sort_by_key(|(_, amount)| Reverse(*amount));
    let total = |(item, amount)| ItemTotal { item, name: content.item_name(item).into(), amount };
    let top = totals.into_iter().take(TOP_ITEMS).map(total).collect();
    Ok(Json(Economy { from_ms, step_ms, gold, items: others, top }))
}

#[cfg(test)]
mod tests {
    use super::confidence_range;

    #[test]
    fn the_confidence_range_is_wilsons_interval() {
        let per_mille =
            |drops, kills| confidence_range(drops, kills).map(|end| (end * 1000.0).round());
        assert_eq!(per_mille(50.0, 100.0), [404.0, 596.0]);
        assert_eq!(per_mille(0.0, 10.0), [0.0, 278.0]);
        assert_eq!(per_mille(0.0, 0.0), [0.0, 1000.0]);
    }
}
