//! The sheet of drops: a row for each, of an NPC's own table or of a shared one.

use serde_json::{Value, json};

use super::cells::is_same_chance;
use super::read::Row;
use super::{Cell, chance_in};
use crate::content::Content;
use crate::content::drops::percent;
use crate::content::names::Names;

pub(super) const COLUMNS: [&str; 9] =
    ["npc_id", "npc", "table", "item_id", "item", "min", "max", "chance_percent", "rate"];

/// Without one of each, a table would lose what the sheet does not say.
pub(super) const REQUIRED: [&[&str]; 3] =
    [&["min"], &["max"], &["chance_percent", "chance", "rate"]];

#[derive(Clone, Copy)]
pub(super) struct Drop {
    item: i32,
    amount: [i64; 2],
    chance: Option<f64>,
    rate: Option<i64>,
}

impl Drop {
    /// From a row of a world that has loaded.
    pub fn written(row: &Value, items: &Names) -> Option<Self> {
        let item = row.get("item")?;
        let item = item
            .as_i64()
            .map(|id| items.by_id(id))
            .or(item.as_str().map(|name| items.by_name(name)));
        let amount = row.get("amount");
        let end = |place| {
            amount.and_then(|amount| amount.get(place).unwrap_or(amount).as_i64()).unwrap_or(1)
        };
        Some(Self {
            item: item?.ok()?,
            amount: [end(0), end(1)],
            chance: row.get("chance").and_then(chance_in),
            rate: row.get("rate").and_then(Value::as_i64),
        })
    }

    /// The cells from `item_id` on.
    pub fn cells(&self, content: &Content) -> [Cell; 6] {
        let [min, max] = self.amount.map(Cell::of);
        let rate = Cell::of(self.rate.map(|rate| rate.to_string()).unwrap_or_default());
        [
            Cell::of(self.item),
            Cell::of(content.item_name(self.item)),
            min,
            max,
            Cell::Percent(self.chance),
            rate,
        ]
    }

    /// `None` for a row with no drop in it, which stands for an empty table.
    pub fn read(row: &Row, items: &Names) -> Result<Option<Self>, String> {
        let (min, max) = (row.number("min")?, row.number("max")?);
        let (chance, rate) = (row.chance("chance")?, row.number("rate")?);
        let Some(item) = identify(row, "item", items)? else {
            let is_blank = min.or(max).or(rate).is_none() && chance.is_none();
            return if is_blank { Ok(None) } else { Err("this row names no item".into()) };
        };
        if min.is_some() != max.is_some() {
            return Err("give both min and max, or neither for an amount of 1".into());
        }
        if chance.is_some() == rate.is_some() {
            return Err("give a drop either a chance_percent or a rate".into());
        }
        Ok(Some(Self { item, amount: [min, max].map(|end| end.unwrap_or(1)), chance, rate }))
    }

    fn has_odds_of(&self, other: &Self) -> bool {
        self.rate == other.rate
            && self.chance.zip(other.chance).is_none_or(|(a, b)| is_same_chance(a, b))
    }

    fn is(&self, other: &Self) -> bool {
        (self.item, self.amount) == (other.item, other.amount) && self.has_odds_of(other)
    }
}

/// By the column `KIND_id` or the column `KIND`. If both are filled in they must agree.
pub(super) fn identify(row: &Row, kind: &str, names: &Names) -> Result<Option<i32>, String> {
    match (row.number(&format!("{kind}_id"))?, row.filled(kind)) {
        (None, None) => Ok(None),
        (None, Some(name)) => names.find(name).map(Some),
        (Some(id), name) => match (names.by_id(id)?, name) {
            (id, Some(name)) if !names.is_called(id, name) => {
                Err(format!("{kind}_id {id} is not named {name:?}; empty the cell that is wrong"))
            }
            (id, _) => Ok(Some(id)),
        },
    }
}

/// In the order of the old list, with new items last. Equal rates are rolled as they are written,
/// so sorting a sheet must not move them.
pub(super) fn restore_order<T>(old: &[Value], new: &mut [(Drop, T)], items: &Names) {
    let old = Vec::from_iter(old.iter().filter_map(|row| Drop::written(row, items)));
    new.sort_by_cached_key(|(drop, _)| {
        let same_item = || old.iter().position(|old| old.item == drop.item);
        old.iter().position(|old| old.is(drop)).or_else(same_item).unwrap_or(usize::MAX)
    });
}

/// The new list, spelt as the old one wherever that says the same. `None` if it all does.
pub(super) fn rewritten(
    old: &[Value],
    new: &[Drop],
    content: &Content,
    items: &Names,
) -> Option<Value> {
    let mut unused =
        Vec::from_iter(old.iter().filter_map(|row| Some((Drop::written(row, items)?, row))));
    let mut take = |fits: &dyn Fn(&Drop) -> bool| {
        Some(unused.remove(unused.iter().position(|(old, _)| fits(old))?))
    };
    let kept = Vec::from_iter(new.iter().map(|drop| take(&|old| old.is(drop))));
    if old.len() == new.len() && kept.iter().all(Option::is_some) {
        return None;
    }
    let rows = new.iter().zip(kept).map(|(drop, kept)| {
        let before = kept.or_else(|| take(&|old| old.item == drop.item));
        let name = content.item_name(drop.item);
        let is_unique = !name.trim().is_empty() && items.by_name(name).is_ok();
        let fresh = json!({
            "item": if is_unique { json!(name) } else { json!(drop.item) },
            "amount": match drop.amount {
                [1, 1] => Value::Null,
                [min, max] if min == max => json!(min),
                both => json!(both),
            },
            "chance": drop.chance.map(percent),
            "rate": drop.rate,
        });
        let keys = fresh.as_object().into_iter().flatten().filter_map(|(key, value)| {
            let is_same = |old: &Drop| match key.as_str() {
                "item" => true,
                "amount" => old.amount == drop.amount,
                _ => old.has_odds_of(drop),
            };
            let value =
                before.filter(|(old, _)| is_same(old)).map_or(Some(value), |(_, row)| row.get(key));
            Some((key.clone(), value.filter(|value| !value.is_null())?.clone()))
        });
        Value::from_iter(keys)
    });
    Some(rows.collect())
}
