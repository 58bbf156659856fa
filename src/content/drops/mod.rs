//! Drop tables: the rates that are rolled, and the true odds that they give.

mod loot;
pub(crate) mod shared;
#[cfg(test)]
mod tests;

pub(crate) use self::loot::{LootGroup, Odds, kills_needed};
pub(crate) use self::shared::SharedTable;
use super::document::{Node, Table};
use super::names::Names;
use super::report::Report;
use crate::protocol::MAX_THREE;

/// The denominator of a drop rate: a row with this rate always drops.
pub(crate) const RATE_SCALE: i32 = 64_000;

/// The most that a table's chances may add up to. It is just over 1 to allow for rounding, as in
/// three rows of "33.3334%".
pub(crate) const CERTAIN: f64 = 1.000_01;

pub(crate) const MAX_ROWS: usize = 1000;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) struct DropRow {
    pub item: i32,
    pub min: i32,
    pub max: i32,
    pub rate: i32,
}

/// Drop rows in the order that they are rolled: rarest first, and equal rates as written.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub(crate) struct DropTable(Vec<DropRow>);

impl DropTable {
    pub fn from_rates(mut rows: Vec<DropRow>) -> Self {
        rows.sort_by_key(|row| row.rate);
        Self(rows)
    }

    fn from_chances(rows: Vec<(DropRow, f64)>) -> Self {
        let rows = rated(rows.into_iter().map(|(row, chance)| (row, chance, ())).collect());
        Self(rows.into_iter().map(|(row, ())| row).collect())
    }

    pub fn rows(&self) -> &[DropRow] {
        &self.0
    }

    /// Returns each row with its true chance per kill.
    pub fn odds(&self) -> Vec<(DropRow, f64)> {
        let mut reached = 1.0;
        let odds = self.0.iter().map(|row| {
            let chance = reached * f64::from(row.rate) / f64::from(RATE_SCALE);
            reached -= chance;
            (*row, chance)
        });
        odds.collect()
    }

    pub(super) fn read(node: Node<'_>, items: &Names, report: &mut Report) -> Self {
        let tables = node.tables(report);
        if tables.len() > MAX_ROWS {
            report.error(node, format!("a drop table holds at most {MAX_ROWS} rows"));
        }
        let rows: Vec<_> =
            tables.into_iter().filter_map(|table| read_row(table, items, report)).collect();
        let chances: Vec<(DropRow, f64)> =
            rows.iter().filter_map(|(row, chance)| Some((*row, (*chance)?))).collect();
        if chances.is_empty() {
            return Self::from_rates(rows.into_iter().map(|(row, _)| row).collect());
        }
        if chances.len() < rows.len() {
            report.error(node, "this table mixes chance and rate; give every row the same one");
        }
        let total: f64 = chances.iter().map(|(_, chance)| chance).sum();
        if total > CERTAIN {
            report.error(node, format!("these chances add up to {}, but a kill drops at most one item; lower them to 100% in all", percent(total)));
        }
        Self::from_chances(chances)
    }
}

/// Works out the rates that give each row its true chance per kill, and puts them in rolling order.
fn rated<T>(mut rows: Vec<(DropRow, f64, T)>) -> Vec<(DropRow, T)> {
    rows.sort_by(|a, b| a.1.total_cmp(&b.1));
    let mut taken = 0.0;
    let rated = rows.into_iter().map(|(row, chance, tag)| {
        let rate =
            (f64::from(RATE_SCALE) * chance / f64::max(1.0 - taken, f64::MIN_POSITIVE)).round();
        taken += chance;
        let rate = if chance == 0.0 { 0 } else { (rate as i32).clamp(1, RATE_SCALE) };
        (DropRow { rate, ..row }, tag)
    });
    rated.collect()
}

/// Reads a drop row. Also returns its true chance, if the row gives a chance instead of a rate.
fn read_row(
    mut table: Table<'_>,
    items: &Names,
    report: &mut Report,
) -> Option<(DropRow, Option<f64>)> {
    let item = items.require_key(&mut table, "item", report);
    let amount =
        table.get("amount").map_or(Some([1, 1]), |node| node.bounds(report, 1..=MAX_THREE));
    let odds = match (table.get("chance"), table.get("rate")) {
        (Some(node), None) => node.chance(report).map(|chance| {
            if chance > 0.0 && chance < 0.75 / f64::from(RATE_SCALE) {
                report.warn(node, "the rarest drop is 1/64000, and this one will drop that often");
            }
            (0, Some(chance))
        }),
        (None, Some(node)) => node.integer(report, 0..=RATE_SCALE).map(|rate| (rate, None)),
        (Some(_), Some(node)) => node.fail(report, "give a drop a chance or a rate, not both"),
        (None, None) => {
            table.node.fail(report, r#"this drop has no chance; add one such as chance = "5%""#)
        }
    };
    table.finish(report);
    let ([min, max], (rate, chance)) = (amount?, odds?);
    Some((DropRow { item: item?, min, max, rate }, chance))
}

/// Writes a chance as text that reads back as the same rate: `0.025` is `2.5%`.
pub(crate) fn percent(chance: f64) -> String {
    format!("{}%", format!("{:.9}", chance * 100.0).trim_end_matches('0').trim_end_matches('.'))
}

/// Writes a chance for people to read. The percentage has two decimal places, or four if it is
/// under 1% or just over 100%.
pub(crate) fn rounded_percent(chance: f64) -> String {
    let scale = if chance < 0.01 || (1.0..1.01).contains(&chance) { 1e6 } else { 1e4 };
    percent((chance * scale).round() / scale)
}
