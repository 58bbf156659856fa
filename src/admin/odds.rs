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
            ..odds.into()
        };
        Self {
            maps: SpawnMap::list(content, &group.maps),
            scaled_from: loot.is_scaled().then_some(loot.wanted),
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
}

impl From<Odds<'_>> for DropOdds {
    fn from(Odds { row: DropRow { item, min, max, rate }, chance, source }: Odds<'_>) -> Self {
        Self { item, name: None, min, max, rate, chance, table: source.map(Into::into) }
    }
}
