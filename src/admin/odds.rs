//! The true odds of drops, as the API and `tilekeep drops --json` show them.

use axum::Json;
use serde::{Deserialize, Serialize};

use super::failure::{Failure, Reply};
use super::world::EventRow;
use crate::content::Content;
use crate::content::drops::{self, DropRow, LootGroup, Odds, RATE_SCALE, rounded_percent};
use crate::editor::Fields;

/// The odds on a set of maps that share the same tables.
#[derive(Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub(super) struct Loot {
    maps: Vec<SpawnMap>,
    /// The total of the first roll whose chances passed 100%.
    scaled_from: Option<f64>,
    drops: Vec<LootRow>,
    rolls: Vec<Roll>,
    /// The chance that no roll gives anything.
    nothing: Chance,
    /// The events that are on.
    events: Vec<EventRow>,
    /// The world's drop multiplier times those of the events.
    multiplier: f64,
}

#[derive(Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
struct Chance {
    chance: f64,
    percent: String,
}

impl From<f64> for Chance {
    fn from(chance: f64) -> Self {
        Self { chance, percent: rounded_percent(chance) }
    }
}

/// A roll is of an NPC's `drops`, of one of its extra drops, or of a shared table.
#[derive(Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
struct Roll {
    table: Option<String>,
    extra: bool,
    each_player: bool,
    nothing: Chance,
    /// The total of the chances, if it passed 100% and the commonest gave way.
    wanted_percent: Option<String>,
}

#[derive(Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
struct LootRow {
    #[serde(flatten)]
    odds: DropOdds,
    name: String,
    /// The position of the row's roll in `rolls`.
    roll: usize,
    percent: String,
    /// The chance of the dice alone, which `sure_by` adds to.
    rolled_percent: String,
    sure_by: Option<i32>,
    conditions: Option<String>,
}

impl Loot {
    /// Describes a group whose odds are those of the moment `now_ms`.
    pub fn new(content: &Content, LootGroup { maps, loot }: LootGroup<'_>, now_ms: i64) -> Self {
        let on = content.events.at(now_ms).on;
        let mut all = Self {
            maps: SpawnMap::list(content, &maps),
            scaled_from: None,
            drops: Vec::new(),
            rolls: Vec::new(),
            nothing: loot.nothing().into(),
            events: content.events.among(on).map(|event| EventRow::new(event, now_ms)).collect(),
            multiplier: content.events.drop_multiplier(&content.rules, on),
        };
        for (position, (roll, waiting)) in loot.rolls.into_iter().enumerate() {
            let (origin, wanted) = (roll.origin, roll.is_overfull().then_some(roll.wanted));
            let alone = drops::Loot { rolls: vec![(roll, waiting)] };
            all.scaled_from = all.scaled_from.or(wanted);
            all.drops.extend(alone.odds().into_iter().map(|odds| LootRow {
                odds: DropOdds::new(content, &odds),
                name: content.item_name(odds.row.item).into(),
                roll: position,
                percent: rounded_percent(odds.chance()),
                rolled_percent: rounded_percent(odds.rolled),
                sure_by: odds.sure_by,
                conditions: odds.written.conditions.in_words(content),
            }));
            all.rolls.push(Roll {
                table: origin.table().map(Into::into),
                extra: origin.is_extra(),
                each_player: origin.is_for_each_player(),
                nothing: alone.nothing().into(),
                wanted_percent: wanted.map(rounded_percent),
            });
        }
        // A lone roll's rows stay in the order that they are rolled.
        if all.rolls.len() > 1 {
            all.drops.sort_by(|a, b| a.odds.chance.total_cmp(&b.odds.chance));
        }
        all
    }
}

/// A map, and the number of NPCs of one kind that spawn there.
#[derive(Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub(crate) struct SpawnMap {
    id: i32,
    name: String,
    count: i32,
}

impl SpawnMap {
    pub fn list(content: &Content, counts: &[(i32, i32)]) -> Vec<Self> {
        let map = |&(id, count): &_| Self { id, name: content.map_name(id).into(), count };
        counts.iter().map(map).collect()
    }
}

#[derive(Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub(crate) struct DropOdds {
    item: i32,
    min: i32,
    max: i32,
    rate: i32,
    chance: f64,
    /// The shared table that the row comes from.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[cfg_attr(test, ts(optional))]
    table: Option<String>,
    /// This is true for a row of `extra_drops`, and otherwise absent.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[cfg_attr(test, ts(optional))]
    extra: Option<bool>,
    /// The row's conditions, its `sure_by` and its table's `each_player`, in words.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[cfg_attr(test, ts(optional))]
    terms: Option<String>,
    /// Whether the row's conditions hold, if it has any. If not, the odds are for when they do.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[cfg_attr(test, ts(optional))]
    applies: Option<bool>,
}

impl DropOdds {
    pub fn new(content: &Content, odds: &Odds<'_>) -> Self {
        let DropRow { item, min, max, rate } = odds.row;
        Self {
            item,
            min,
            max,
            rate,
            chance: odds.chance(),
            table: odds.origin.table().map(Into::into),
            extra: odds.origin.is_extra().then_some(true),
            terms: odds.terms(content),
            applies: (!odds.written.conditions.is_empty()).then_some(odds.applies),
        }
    }
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct RatedRows {
    rows: Vec<Fields>,
    /// Whether each row is rolled alone, as those of `extra_drops` are.
    #[serde(default)]
    extra: bool,
}

/// Returns the rows of a table with a `chance` in place of each `rate`, and the same odds.
pub(super) async fn as_chances(
    Json(RatedRows { mut rows, extra }): Json<RatedRows>,
) -> Reply<Vec<Fields>> {
    let is_conditional =
        |row: &Fields| drops::CONDITION_KEYS.iter().any(|key| row.contains_key(*key));
    if rows.len() > drops::MAX_ROWS {
        return Err(Failure::bad_request(format!(
            "a drop table holds at most {} rows",
            drops::MAX_ROWS
        )));
    } else if !extra && rows.len() > 1 && rows.iter().any(is_conditional) {
        return Err(Failure::bad_request(
            "with conditions, rates give each player other odds, which no chances can match",
        ));
    }
    let rate_of = |row: &Fields| {
        i32::try_from(row.get("rate")?.as_i64()?).ok().filter(|it| (0..=RATE_SCALE).contains(it))
    };
    let rolled_together = if extra { 1 } else { drops::MAX_ROWS };
    for roll in rows
        .chunks_mut(rolled_together)
        .filter(|roll| roll.iter().any(|it| it.contains_key("rate")))
    {
        let rates: Option<Vec<i32>> = roll.iter().map(rate_of).collect();
        let rates = rates.ok_or_else(|| {
            Failure::bad_request(format!("every row needs a rate from 0 to {RATE_SCALE} first"))
        })?;
        for (row, chance) in roll.iter_mut().zip(drops::as_chances(&rates)) {
            row.remove("rate");
            row.insert("chance".into(), chance.into());
        }
    }
    Ok(Json(rows))
}
