//! Reads the rows of `drops` and `extra_drops`.

use std::collections::BTreeSet;

use super::conditions::{Conditions, most_together};
use super::rates::{CERTAIN, DropRow, RATE_SCALE, percent, rated};
use crate::content::document::{Node, Table};
use crate::content::npc::Known;
use crate::content::report::Report;
use crate::protocol::MAX_THREE;

pub(crate) const MAX_ROWS: usize = 1000;
const MAX_EXTRA_ROWS: usize = 32;

/// The check of a table's total tries each mixture of these rows' conditions.
const MAX_CONDITIONAL_ROWS: usize = 64;

/// Each of these rows saves a count at every kill.
const MAX_PROTECTED_ROWS: usize = 8;
const MAX_SURE_BY: i32 = 100_000;

#[derive(Debug, Clone, PartialEq)]
pub(crate) struct WrittenRow {
    pub drop: DropRow,
    /// The true chance that was asked for, if the row gives that in place of a rate.
    pub(super) chance: Option<f64>,
    /// The row's own conditions, and those of its table.
    pub conditions: Conditions,
    /// The row drops by this kill at the latest, counted from the last time that it did.
    pub sure_by: Option<i32>,
}

/// The rows of a table in the order that they are rolled, or else an NPC's extra rows as written.
#[derive(Debug, Clone, Default, PartialEq)]
pub(crate) struct DropTable(pub(super) Vec<WrittenRow>);

impl DropTable {
    pub fn rows(&self) -> impl ExactSizeIterator<Item = &DropRow> {
        self.0.iter().map(|row| &row.drop)
    }
}

/// Reads the rows of one NPC, or of one shared table.
pub(in crate::content) struct Reader<'a> {
    known: &'a Known,
    /// The conditions of a shared table, and their keys.
    shared: (Conditions, Vec<&'static str>),
    /// The items that have a row with `sure_by`. A character has one count for each.
    protected: BTreeSet<i32>,
}

impl<'a> Reader<'a> {
    pub fn new(known: &'a Known) -> Self {
        Self { known, shared: Default::default(), protected: BTreeSet::new() }
    }

    /// Reads the conditions of a shared table, which each of its rows then has.
    pub(super) fn of_shared(table: &mut Table<'_>, known: &'a Known, report: &mut Report) -> Self {
        let keys = Conditions::keys_of(table);
        Self {
            shared: (Conditions::default().with(table, known, report), keys),
            ..Self::new(known)
        }
    }

    /// Reads `drops`, of whose rows one roll gives at most one.
    pub fn table(&mut self, node: Option<Node<'_>>, report: &mut Report) -> DropTable {
        let Some(node) = node else { return DropTable::default() };
        let tables = node.tables(report);
        if tables.len() > MAX_ROWS {
            report.error(node, format!("a drop table holds at most {MAX_ROWS} rows"));
        }
        let is_conditional = |row: &&Table<'_>| !Conditions::keys_of(row).is_empty();
        let can_check = tables.iter().filter(is_conditional).count() <= MAX_CONDITIONAL_ROWS;
        if !can_check {
            let most = format!("at most {MAX_CONDITIONAL_ROWS} rows with conditions");
            report.error(node, format!("a drop table holds {most}"));
        }
        let mut rows = Vec::from_iter(tables.into_iter().filter_map(|it| self.row(it, report)));
        let chances =
            Vec::from_iter(rows.iter().filter_map(|it| Some((&it.conditions, it.chance?))));
        if chances.is_empty() {
            rows.sort_by_key(|row| row.drop.rate);
            return DropTable(rows);
        }
        if chances.len() < rows.len() {
            report.error(node, "this table mixes chance and rate; give every row the same one");
        }
        let is_over = chances.iter().map(|(_, chance)| chance).sum::<f64>() > CERTAIN;
        let total = (is_over && can_check).then(|| most_together(&chances));
        if let Some(total) = total.filter(|total| *total > CERTAIN).map(percent) {
            report.error(node, format!("these chances add up to {total}, but a table gives at most one item; lower them to 100% in all, or move a row to extra_drops or a table of its own"));
        }
        DropTable(with_rates(rows))
    }

    /// Reads `extra_drops`, each row of which is rolled alone.
    pub fn extra(&mut self, node: Option<Node<'_>>, report: &mut Report) -> DropTable {
        let tables = node.map(|node| node.tables(report)).unwrap_or_default();
        if let Some(extra) = tables.get(MAX_EXTRA_ROWS) {
            report.error(extra.node, format!("extra_drops holds at most {MAX_EXTRA_ROWS} rows"));
        }
        let rows = tables.into_iter().filter_map(|table| self.row(table, report));
        DropTable(rows.flat_map(|row| with_rates(vec![row])).collect())
    }

    fn row(&mut self, mut table: Table<'_>, report: &mut Report) -> Option<WrittenRow> {
        let item = self.known.items.require_key(&mut table, "item", report);
        let amount =
            table.get("amount").map_or(Some([1, 1]), |node| node.bounds(report, 1..=MAX_THREE));
        let odds = read_odds(&mut table, report);
        let sure_by = table.get("sure_by").and_then(|node| {
            let kills = node.integer(report, 2..=MAX_SURE_BY)?;
            if !self.protected.insert(item?) {
                return node.fail(report, "another row of this item has sure_by; keep one of them");
            }
            let most =
                format!("an NPC or a table has at most {MAX_PROTECTED_ROWS} rows with sure_by");
            if self.protected.len() > MAX_PROTECTED_ROWS {
                node.fail(report, most)
            } else {
                Some(kills)
            }
        });
        let (shared, shared_keys) = &self.shared;
        if let Some(node) = table.peek(shared_keys) {
            report.error(node, format!("the table already has {}, for all of its rows", node.key));
        }
        let conditions = shared.clone().with(&mut table, self.known, report);
        table.finish(report);
        let ([min, max], (rate, chance)) = (amount?, odds?);
        Some(WrittenRow {
            drop: DropRow { item: item?, min, max, rate },
            chance,
            conditions,
            sure_by,
        })
    }
}

/// Puts rows that give a chance in rolling order, with their rates for when all of them apply.
fn with_rates(rows: Vec<WrittenRow>) -> Vec<WrittenRow> {
    if rows.iter().any(|row| row.chance.is_none()) {
        return rows;
    }
    let rows = rated(rows.into_iter().map(|row| (row.chance.unwrap_or(0.0), row)).collect());
    rows.into_iter()
        .map(|(rate, it)| WrittenRow { drop: DropRow { rate, ..it.drop }, ..it })
        .collect()
}

/// Reads a row's rate, or else its true chance.
fn read_odds(table: &mut Table<'_>, report: &mut Report) -> Option<(i32, Option<f64>)> {
    match (table.get("chance"), table.get("rate")) {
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
    }
}
