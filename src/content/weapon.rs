//! How far a weapon reaches, which the item pub has no field for.

use eolib::protocol::r#pub::{EifRecord, ItemSubtype, ItemType};

use super::document::Table;
use super::report::Report;

pub(crate) const MAX_RANGE: i32 = 10;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) struct Reach {
    /// The reach in tiles, from 1 to 10.
    pub tiles: i32,
    pub needs_arrows: bool,
}

impl Reach {
    pub const MELEE: Self = Self { tiles: 1, needs_arrows: false };
    pub const BOW: Self = Self { tiles: 5, needs_arrows: true };

    /// Returns the reach of an item whose entry gives none.
    pub(crate) fn usual(item: &EifRecord) -> Self {
        if item.subtype == ItemSubtype::Ranged { Self::BOW } else { Self::MELEE }
    }

    /// Reads `range` and `needs_arrows`. Returns `None` if an item's entry has neither.
    pub(super) fn read(
        item: &EifRecord,
        table: &mut Table<'_>,
        report: &mut Report,
    ) -> Option<Self> {
        let (range, arrows) = (table.get("range"), table.get("needs_arrows"));
        let first = range.or(arrows)?;
        if item.r#type != ItemType::Weapon {
            report.warn(first, format!("{} does nothing without type = \"weapon\"", first.key));
        }
        let usual = Self::usual(item);
        Some(Self {
            tiles: range
                .and_then(|node| node.integer(report, 1..=MAX_RANGE))
                .unwrap_or(usual.tiles),
            needs_arrows: arrows.and_then(|node| node.flag(report)).unwrap_or(usual.needs_arrows),
        })
    }
}
