//! What the log of kills and drops says.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use axum::Json;
use axum::extract::{Path, Query};
use axum::http::StatusCode;
use serde::Deserialize;
use serde_json::{Value, json};

use super::State;
use super::failure::{Answer, Failure};

/// Clients treat it as money.
const GOLD: i32 = 1;

const HOUR_MS: i64 = 3_600_000;
const MAX_HOURS: i64 = 90 * 24;
const TOP_ITEMS: usize = 10;

/// Wilson's 95% range for the true chance, which holds for rare drops and few kills too.
fn confidence_range(drops: f64, kills: f64) -> [f64; 2] {
    const Z: f64 = 1.96;
    if kills == 0.0 {
        return [0.0, 1.0];
    }
    let spread = Z * (drops * (kills - drops).max(0.0) / kills + Z * Z / 4.0).sqrt();
    [-spread, spread].map(|side| ((drops + Z * Z / 2.0 + side) / (kills + Z * Z)).clamp(0.0, 1.0))
}

pub(super) async fn observed(admin: State, Path(id): Path<i32>) -> Answer {
    let content = admin.shared.world().content;
    let kind =
        content.npcs.get(&id).ok_or_else(|| Failure::missing(format!("there is no NPC {id}")))?;
    let kept_from_ms = admin.shared.log_kept_from_ms().unwrap_or(0);
    let log =
        admin.shared.reader().observed(id, kept_from_ms).await.map_err(Failure::unavailable)?;
    let kills: i64 = log.kills.iter().map(|(_, kills)| kills).sum();

    // Expected and observed, by item.
    let mut items = BTreeMap::<i32, (f64, i64)>::new();
    for (map, kills) in &log.kills {
        for odds in content.loot(kind, Some(*map)).odds() {
            items.entry(odds.row.item).or_default().0 += odds.chance * *kills as f64;
        }
    }
    log.drops.iter().for_each(|(item, drops)| items.entry(*item).or_default().1 = *drops);
    let rows = items.into_iter().map(|(item, (expected, observed))| {
        let [low, high] = confidence_range(observed as f64, kills as f64);
        json!({ "item": item, "name": content.item_name(item), "expected": expected, "observed": observed, "low": low, "high": high })
    });
    Ok(Json(json!({ "since_ms": log.since_ms, "kills": kills, "items": Value::from_iter(rows) })))
}

#[derive(Deserialize)]
pub(super) struct Span {
    hours: Option<i64>,
}

pub(super) async fn economy(admin: State, Query(span): Query<Span>) -> Answer {
    let step_ms = match span.hours.unwrap_or(24) {
        1..=2 => 60_000,
        3..=72 => HOUR_MS,
        73..=336 => 6 * HOUR_MS,
        337..=MAX_HOURS => 24 * HOUR_MS,
        _ => {
            return Err(Failure::new(
                StatusCode::BAD_REQUEST,
                format!("hours must be from 1 to {MAX_HOURS}"),
            ));
        }
    };
    let (content, steps) =
        (admin.shared.world().content, span.hours.unwrap_or(24) * HOUR_MS / step_ms);
    let from_ms = (admin.shared.now_ms() / step_ms + 1 - steps) * step_ms;
    let dropped =
        admin.shared.reader().dropped(from_ms, step_ms).await.map_err(Failure::unavailable)?;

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
    let top = totals.iter().take(TOP_ITEMS);
    let top = top.map(|(item, amount)| json!({ "item": item, "name": content.item_name(*item), "amount": amount }));
    Ok(Json(
        json!({ "from_ms": from_ms, "step_ms": step_ms, "gold": gold, "items": others, "top": Value::from_iter(top) }),
    ))
}

#[cfg(test)]
mod tests {
    use super::confidence_range;

    #[test]
    fn the_range_is_wilsons() {
        let per_mille =
            |drops, kills| confidence_range(drops, kills).map(|end| (end * 1000.0).round());
        assert_eq!(per_mille(50.0, 100.0), [404.0, 596.0]);
        assert_eq!(per_mille(0.0, 10.0), [0.0, 278.0]);
        assert_eq!(per_mille(0.0, 0.0), [0.0, 1000.0]);
    }
}
