//! What a recycler makes of each item.

use std::collections::BTreeMap;
use std::ops::RangeInclusive;

use super::document::Node;
use super::names::Names;
use super::report::Report;

/// An item's key for its list of materials.
pub(crate) const KEY: &str = "recycles_into";

const MAX_MATERIALS: usize = 10;
pub(crate) const MAX_AMOUNT: i32 = 10_000;

/// The materials of each item that can be recycled, by its id.
pub(crate) type Recycling = BTreeMap<i32, Vec<Material>>;

/// Something that one recycled item may give. Each material is rolled alone.
#[derive(Debug, Clone, PartialEq)]
pub(crate) struct Material {
    pub item: i32,
    pub chance: f64,
    pub amount: RangeInclusive<i32>,
}

/// Reads the list of materials that the item `recycled` has.
pub(super) fn read(
    recycled: i32,
    list: Node<'_>,
    items: &Names,
    report: &mut Report,
) -> Vec<Material> {
    let rows = list.short_list(report, MAX_MATERIALS);
    let read = |node: Node<'_>| {
        let mut row = node.table(report)?;
        let item = items.require_key(&mut row, "item", report);
        let chance = row.chance(report, "chance").unwrap_or(1.0);
        let amount = row.get("amount").and_then(|node| node.bounds(report, 0..=MAX_AMOUNT));
        row.finish(report);
        if item? == recycled {
            return node.fail(report, "an item that recycles into itself could do so without end");
        }
        let [least, most] = amount.unwrap_or([1, 1]);
        Some(Material { item: item?, chance, amount: least..=most })
    };
    rows.into_iter().filter_map(read).collect()
}
