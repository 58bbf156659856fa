//! The true odds of drops, as the API and `tilekeep drops --json` show them.

use serde::Serialize;

use crate::content::Content;
use crate::content::drops::{DropRow, LootGroup, Odds};

/// The odds on a set of maps that share the same tables.
#[derive(Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub(super) struct Loot {
    maps: Vec<SpawnMap>,
    /// The total of the chances, if it passed 100% and they were scaled to fit.
    scaled_from: Option<f64>,
    drops: Vec<DropOdds>,
}

impl Loot {
    pub fn new(content: &Content, group: &LootGroup<'_>) -> Self {
        let loot = &group.loot;
        let named = |odds: Odds<'_>| DropOdds {
            name: Some(content.item_name(odds.row.item).into()),
            ..DropOdds::new(content, &odds)
        };
        Self {
            maps: SpawnMap::list(content, &group.maps),
            scaled_from: loot
                .rolls
                .iter()
                .find(|(roll, _)| roll.is_overfull())
                .map(|(it, _)| it.wanted),
            drops: loot.odds().into_iter().map(named).collect(),
        }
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
    /// The item's name, which only the API gives.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[cfg_attr(test, ts(optional))]
    name: Option<String>,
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
            name: None,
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
