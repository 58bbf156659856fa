//! The sheet of drops. It has a row for each drop in an NPC's own table or in a shared table.

use serde_json::{Value, json};

use super::cells::{is_same_chance, with_plain_spaces};
use super::read::Row;
use super::{Cell, chance_in};
use crate::content::Content;
use crate::content::drops::percent;
use crate::content::names::Names;

pub(super) const COLUMNS: [&str; 9] =
    ["npc_id", "npc", "table", "item_id", "item", "min", "max", "chance_percent", "rate"];

#[derive(Clone, Copy)]
pub(super) struct WrittenDrop {
    pub item: i32,
    amount: [i64; 2],
    chance: Option<f64>,
    rate: Option<i64>,
}

impl WrittenDrop {
    /// Reads a drop row from the files of a world that has loaded.
    pub fn read(row: &Value, items: &Names) -> Option<Self> {
        let item = match row.get("item")? {
            Value::String(name) => items.by_name(name),
            id => items.by_id(id.as_i64()?),
        };
        let amount = row.get("amount");
        let end = |place| {
            amount.and_then(|amount| amount.get(place).unwrap_or(amount).as_i64()).unwrap_or(1)
        };
        Some(Self {
            item: item.ok()?,
            amount: [end(0), end(1)],
            chance: row.get("chance").and_then(chance_in),
            rate: row.get("rate").and_then(Value::as_i64),
        })
    }

    /// Returns the cells from `item_id` on.
    pub fn cells(&self, content: &Content) -> [Cell; 6] {
        let [min, max] = self.amount.map(Cell::of);
        let rate = Cell::of(self.rate.map(|rate| rate.to_string()).unwrap_or_default());
        let name = Cell::of(content.item_name(self.item));
        [Cell::of(self.item), name, min, max, Cell::Percent(self.chance), rate]
    }

    fn has_odds_of(&self, other: &Self) -> bool {
        self.rate == other.rate && is_same_chance(self.chance, other.chance)
    }

    pub fn is(&self, other: &Self) -> bool {
        (self.item, self.amount) == (other.item, other.amount) && self.has_odds_of(other)
    }

    pub fn shares_amount_or_odds(&self, other: &Self) -> bool {
        self.amount == other.amount || self.has_odds_of(other)
    }

    /// Returns the drop as a row for a world's file. Values that are unchanged from `before` keep
    /// their spelling.
    pub fn row(&self, before: Option<(&Self, &Value)>, content: &Content, items: &Names) -> Value {
        let name = content.item_name(self.item);
        let fresh = json!({
            "item": if items.is_unique(name) { json!(name) } else { json!(self.item) },
            "amount": match self.amount {
                [1, 1] => Value::Null,
                [min, max] if min == max => json!(min),
                both => json!(both),
            },
            "chance": self.chance.map(percent),
            "rate": self.rate,
        });
        let keys = fresh.as_object().into_iter().flatten().filter_map(|(key, value)| {
            let is_same = |old: &Self| match key.as_str() {
                "item" => true,
                "amount" => old.amount == self.amount,
                _ => old.has_odds_of(self),
            };
            let value =
                before.filter(|(old, _)| is_same(old)).map_or(Some(value), |(_, row)| row.get(key));
            Some((key.clone(), value.filter(|value| !value.is_null())?.clone()))
        });
        Value::from_iter(keys)
    }
}

const NEEDS_ODDS: &str = "give a drop either a chance_percent or a rate";

/// A drop as a sheet's row gives it. The fields of columns that the sheet lacks are unset.
pub(super) struct SheetDrop {
    pub item: i32,
    amount: Option<[i64; 2]>,
    /// The outer `None` is for a missing column, and the inner for an empty cell.
    chance: Option<Option<f64>>,
    rate: Option<Option<i64>>,
}

impl SheetDrop {
    /// Reads a sheet's row. Returns `None` for a row with no drop, which stands for an empty table.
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
        if chance.is_some() && rate.is_some() {
            return Err(NEEDS_ODDS.into());
        }
        let has_odds = chance.is_some() || rate.is_some();
        let says = |columns: &[&str]| columns.iter().any(|column| row.cell(column).is_some());
        Ok(Some(Self {
            item,
            amount: says(&["min", "max"]).then(|| [min, max].map(|end| end.unwrap_or(1))),
            chance: (has_odds || says(&["chance_percent", "chance"])).then_some(chance),
            rate: (has_odds || says(&["rate"])).then_some(rate),
        }))
    }

    pub fn is_whole(&self) -> bool {
        self.amount.is_some() && self.chance.is_some() && self.rate.is_some()
    }

    /// Returns the drop that results from applying this row to `old`, or a new drop if there is no
    /// `old`.
    pub fn over(&self, old: Option<&WrittenDrop>) -> Result<WrittenDrop, &'static str> {
        let drop = WrittenDrop {
            item: self.item,
            amount: self.amount.or(old.map(|old| old.amount)).unwrap_or([1, 1]),
            chance: self.chance.unwrap_or(old.and_then(|old| old.chance)),
            rate: self.rate.unwrap_or(old.and_then(|old| old.rate)),
        };
        if drop.chance.is_some() || drop.rate.is_some() { Ok(drop) } else { Err(NEEDS_ODDS) }
    }
}

/// Finds an id by the column `KIND_id` or the column `KIND`. If both are filled in, they must
/// agree.
pub(super) fn identify(row: &Row, kind: &str, names: &Names) -> Result<Option<i32>, String> {
    match (row.number(&format!("{kind}_id"))?, row.filled(kind)) {
        (None, None) => Ok(None),
        (None, Some(name)) => {
            names.find(name).or_else(|_| names.find(&with_plain_spaces(name))).map(Some)
        }
        (Some(id), name) => {
            let id = names.by_id(id)?;
            let fits = |name: &str| names.ids_of(name).contains(&id);
            match name.filter(|name| !fits(name) && !fits(&with_plain_spaces(name))) {
                Some(name) => Err(format!(
                    "{kind}_id {id} is not named {name:?}; empty the cell that is wrong"
                )),
                None => Ok(Some(id)),
            }
        }
    }
}
