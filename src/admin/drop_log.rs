//! What drops have brought into the world, from their log.

use std::cmp::Reverse;

use axum::Json;
use axum::extract::Query;
use serde::{Deserialize, Serialize};

use super::State;
use super::failure::{Failure, Reply};
use crate::content::GOLD;
use crate::records::HOUR_MS;

const MAX_HOURS: i64 = 90 * 24;
const TOP_ITEMS: usize = 10;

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
    let dropped = admin.server.reports().read(async |it| it.dropped(from_ms, step_ms, steps).await);
    let dropped = dropped.await.map_err(Failure::unavailable)?;

    let in_step = |step| dropped.steps.binary_search_by_key(&step, |(step, ..)| *step).ok();
    let amounts = (0..steps).map(|step| in_step(step).and_then(|place| dropped.steps.get(place)));
    let (gold, others) =
        amounts.map(|it| it.map_or((0, 0), |&(_, gold, others)| (gold, others))).unzip();
    let mut totals = Vec::from_iter(dropped.items.into_iter().filter(|(item, _)| *item != GOLD));
    totals.sort_by_key(|(_, amount)| Reverse(*amount));
    let total = |(item, amount)| ItemTotal { item, name: content.item_name(item).into(), amount };
    let top = totals.into_iter().take(TOP_ITEMS).map(total).collect();
    Ok(Json(Economy { from_ms, step_ms, gold, items: others, top }))
}
