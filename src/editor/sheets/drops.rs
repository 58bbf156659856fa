//! The sheet of drops. It has a row for each drop of an NPC or of a shared table.

use serde_json::{Value, json};

use super::cells::{is_same_chance, with_plain_spaces};
use super::read::Row;
use super::terms::{self, Terms};
use super::{Cell, chance_in};
use crate::content::Content;
use crate::content::drops::percent;
use crate::content::names::Names;
use crate::content::world::Entry;

const FIRST: [&str; 10] =
    ["npc_id", "npc", "table", "item_id", "item", "min", "max", "chance_percent", "rate", "roll"];

/// Returns the columns. The import ignores the last.
pub(super) fn columns() -> Vec<&'static str> {
    FIRST.into_iter().chain(terms::KEYS).chain(["true_percent_read_only"]).collect()
}

/// Which of an entry's lists a drop is in.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Roll {
    Main,
    Extra,
}

impl Roll {
    pub const BOTH: [Self; 2] = [Self::Main, Self::Extra];

    pub fn key(self) -> &'static str {
        match self {
            Self::Main => "drops",
            Self::Extra => "extra_drops",
        }
    }

    fn word(self) -> &'static str {
        match self {
            Self::Main => "main",
            Self::Extra => "extra",
        }
    }

    fn read(cell: &str) -> Result<Self, String> {
        let is_named = |roll: &Self| {
            [roll.word(), roll.key()].iter().any(|name| name.eq_ignore_ascii_case(cell))
        };
        let found = Self::BOTH.into_iter().find(is_named);
        found.ok_or_else(|| format!("roll must be main or extra, not {cell:?}"))
    }

    pub fn rows(self, entry: &Entry) -> &[Value] {
        entry.fields.get(self.key()).and_then(Value::as_array).map_or(&[], Vec::as_slice)
    }
}

#[derive(Clone)]
pub(super) struct WrittenDrop {
    pub item: i32,
    amount: [i64; 2],
    chance: Option<f64>,
    rate: Option<i64>,
    terms: Terms,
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
            terms: terms::written(row),
        })
    }

    /// Returns the cells from `item_id` on.
    pub fn cells(&self, roll: Roll, true_chance: Option<f64>, content: &Content) -> Vec<Cell> {
        let [min, max] = self.amount.map(Cell::of);
        let rate = Cell::of(self.rate.map(|rate| rate.to_string()).unwrap_or_default());
        let name = Cell::of(content.item_name(self.item));
        let mut cells = vec![Cell::of(self.item), name, min, max, Cell::Percent(self.chance), rate];
        cells.push(Cell::of(roll.word()));
        cells.extend(terms::KEYS.map(|key| Cell::Text(terms::cell(self.terms.get(key)))));
        cells.push(Cell::Percent(true_chance));
        cells
    }

    fn has_odds_of(&self, other: &Self) -> bool {
        self.rate == other.rate && is_same_chance(self.chance, other.chance)
    }

    pub fn has_terms_of(&self, other: &Self) -> bool {
        terms::KEYS.iter().all(|key| terms::agree_on(key, &self.terms, &other.terms))
    }

    /// Whether the drop has a term that is not among these columns.
    pub fn has_term_outside(&self, columns: &[&str]) -> bool {
        self.terms.keys().any(|key| !columns.contains(key))
    }

    pub fn is(&self, other: &Self) -> bool {
        self.item == other.item && self.has_amount_and_odds_of(other) && self.has_terms_of(other)
    }

    pub fn has_amount_and_odds_of(&self, other: &Self) -> bool {
        self.amount == other.amount && self.has_odds_of(other)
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
        let fresh = fresh.as_object().into_iter().flatten().map(|(key, it)| (key.as_str(), it));
        let terms = self.terms.iter().map(|(key, value)| (*key, value));
        let keys = fresh.chain(terms).filter_map(|(key, value)| {
            let is_same = |old: &Self| match key {
                "item" => true,
                "amount" => old.amount == self.amount,
                "chance" | "rate" => old.has_odds_of(self),
                _ => terms::agree_on(key, &old.terms, &self.terms),
            };
            let value =
                before.filter(|(old, _)| is_same(old)).map_or(Some(value), |(_, row)| row.get(key));
            Some((key, value.filter(|value| !value.is_null())?.clone()))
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
    terms: Terms,
    /// This is `None` for an empty cell too.
    pub roll: Option<Roll>,
}

impl SheetDrop {
    /// Reads a sheet's row. Returns `None` for a row with no drop, which stands for an empty table.
    pub fn read(row: &Row, items: &Names) -> Result<Option<Self>, String> {
        let (min, max) = (row.number("min")?, row.number("max")?);
        let (chance, rate) = (row.chance("chance")?, row.number("rate")?);
        let (terms, roll) = (terms::read(row)?, row.filled("roll").map(Roll::read).transpose()?);
        let Some(item) = identify(row, "item", items)? else {
            let is_blank = min.or(max).or(rate).is_none()
                && chance.is_none()
                && terms.values().all(Value::is_null);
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
            terms,
            roll,
        }))
    }

    /// Whether the row has every column that it takes to describe a drop such as `old`.
    pub fn is_whole_for(&self, old: &WrittenDrop) -> bool {
        let has_terms = old.terms.keys().all(|key| self.terms.contains_key(key));
        has_terms && self.amount.is_some() && self.chance.is_some() && self.rate.is_some()
    }

    /// Whether applying this row to `old` would change nothing.
    pub fn says(&self, old: &WrittenDrop) -> bool {
        self.item == old.item && self.over(Some(old)).is_ok_and(|new| new.is(old))
    }

    /// Returns the drop that results from applying this row to `old`, or a new drop if there is no
    /// `old`.
    pub fn over(&self, old: Option<&WrittenDrop>) -> Result<WrittenDrop, &'static str> {
        let mut terms = old.map(|old| old.terms.clone()).unwrap_or_default();
        terms.extend(self.terms.clone());
        let drop = WrittenDrop {
            item: self.item,
            amount: self.amount.or(old.map(|old| old.amount)).unwrap_or([1, 1]),
            chance: self.chance.unwrap_or(old.and_then(|old| old.chance)),
            rate: self.rate.unwrap_or(old.and_then(|old| old.rate)),
            terms,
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
