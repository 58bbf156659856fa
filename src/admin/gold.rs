//! Where gold comes from, where it goes, and who has gained most.

use axum::Json;
use axum::extract::Query;
use serde::{Deserialize, Serialize};

use super::State;
use super::failure::{Failure, Reply};
use crate::records::DAY_MS;
use crate::store::ledger::{Flow, MAX_GOLD_DAYS};

const TOP_GAINERS: i32 = 10;

#[derive(Deserialize)]
pub(super) struct Span {
    days: Option<i64>,
}

#[derive(Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub(super) struct Gold {
    /// Today and the days before it, oldest first.
    days: Vec<GoldDay>,
    gainers: Vec<Gainer>,
}

/// The gold that was made and destroyed in a day of UTC.
#[derive(Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
struct GoldDay {
    from_ms: i64,
    flows: Vec<GoldFlow>,
}

#[derive(Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
struct GoldFlow {
    why: &'static str,
    made: i64,
    gone: i64,
}

#[derive(Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
struct Gainer {
    name: String,
    /// The character's id if it has been deleted.
    deleted_id: Option<i32>,
    /// How much the gold in the inventory and the bank has grown.
    gold: i64,
}

pub(super) async fn show(admin: State, Query(Span { days }): Query<Span>) -> Reply<Gold> {
    let days = Some(days.unwrap_or(7)).filter(|days| (1..=MAX_GOLD_DAYS).contains(days));
    let days =
        days.ok_or(Failure::bad_request(format!("days must be from 1 to {MAX_GOLD_DAYS}")))?;
    let today = admin.server.now_ms() / DAY_MS;
    let first = today + 1 - days;
    let read = admin.server.reports().read(async move |it| {
        let gains = it.top_gains(first, TOP_GAINERS).await?;
        let names = it.names(gains.iter().map(|(id, _)| *id).collect()).await?;
        Ok((it.gold_flows(first).await?, gains, names))
    });
    let (flows, gains, mut names) = read.await.map_err(Failure::unavailable)?;
    let day = |day| {
        let own = flows.iter().filter(|flow| flow.day == day);
        let flow =
            |&Flow { cause, made, gone, .. }: &Flow| GoldFlow { why: cause.key(), made, gone };
        GoldDay { from_ms: day * DAY_MS, flows: own.map(flow).collect() }
    };
    let gainer = |(id, gold)| {
        let (name, deleted) = names.remove(&id).unwrap_or((format!("character {id}"), true));
        Gainer { name, deleted_id: deleted.then_some(id), gold }
    };
    let days = (first..=today).map(day).collect();
    Ok(Json(Gold { days, gainers: gains.into_iter().map(gainer).collect() }))
}
