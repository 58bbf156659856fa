//! Merges a sheet's rows into one drop table. The sheet may list only a part of the table.

use std::collections::BTreeMap;

use super::Missing;
use super::drops::{SheetDrop, WrittenDrop};

/// A drop of the merged table.
pub(super) struct Merged {
    pub drop: WrittenDrop,
    /// The drop's position in the old table, or `None` if it is new.
    pub old: Option<usize>,
    /// The drop's position among the sheet's rows, or `None` if the sheet lacks it.
    pub row: Option<usize>,
}

/// The position of a refused row, and the reason.
pub(super) type Refused = (usize, &'static str);

const WHICH_ROW: &str = "this item is in more than one row of its table, and the sheet does not tell which of them this is; keep all of those rows in the sheet, with all their columns";

/// Merges a sheet's rows into a table. Old drops keep their order and new ones come last. Equal
/// rates are rolled in written order, so sorting a sheet must not move them.
pub(super) fn merge(
    old: &[WrittenDrop],
    rows: &[SheetDrop],
    missing: Missing,
) -> Result<Vec<Merged>, Refused> {
    let (mut by_item, mut origins) = (BTreeMap::<_, Vec<_>>::new(), BTreeMap::new());
    rows.iter().enumerate().for_each(|row| by_item.entry(row.1.item).or_default().push(row));
    for (item, rows) in by_item {
        let old = old.iter().enumerate().filter(|(_, drop)| drop.item == item);
        origins.extend(pair(old.collect(), rows, missing)?);
    }
    let mut merged = Vec::new();
    for (row, given) in rows.iter().enumerate() {
        let origin = origins.get(&row).copied();
        let drop = given.over(origin.and_then(|at| old.get(at))).map_err(|cause| (row, cause))?;
        merged.push(Merged { drop, old: origin, row: Some(row) });
    }
    for (at, drop) in old.iter().enumerate() {
        if missing == Missing::Keep && !origins.values().any(|origin| *origin == at) {
            merged.push(Merged { drop: *drop, old: Some(at), row: None });
        }
    }
    merged.sort_by_key(|merged| merged.old.unwrap_or(usize::MAX));
    Ok(merged)
}

/// Pairs the sheet's rows for one item with the old drops, by position. A row matches an equal
/// drop, or else the only drop with its amount or its odds, or else the next unmatched drop.
fn pair(
    mut old: Vec<(usize, &WrittenDrop)>,
    mut rows: Vec<(usize, &SheetDrop)>,
    missing: Missing,
) -> Result<Vec<(usize, usize)>, Refused> {
    let differ = |drops: &[(usize, &WrittenDrop)]| {
        drops.first().is_some_and(|(_, first)| drops.iter().any(|(_, drop)| !drop.is(first)))
    };
    let vague = rows.iter().find(|(_, given)| !given.is_whole() && differ(&old)).map(|row| row.0);
    let mut pairs = Vec::new();
    rows.retain(|(row, given)| {
        let equal =
            old.iter().position(|(_, old)| given.over(Some(old)).is_ok_and(|new| new.is(old)));
        pairs.extend(equal.map(|at| (*row, old.remove(at).0)));
        equal.is_none()
    });
    // A row that lacks columns may have been matched to the wrong drop of the same item, so refuse
    // to change any of that item's drops.
    if let Some(row) = vague
        && (!rows.is_empty() || missing == Missing::Delete && !old.is_empty())
    {
        return Err((rows.first().map_or(row, |changed| changed.0), WHICH_ROW));
    }
    rows.retain(|(row, given)| {
        let mut alike = old.iter().enumerate().filter(|(_, (_, old))| {
            given.over(Some(old)).is_ok_and(|new| new.shares_amount_or_odds(old))
        });
        let only = alike.next().filter(|_| alike.next().is_none()).map(|(at, _)| at);
        pairs.extend(only.map(|at| (*row, old.remove(at).0)));
        only.is_none()
    });
    if let Some((row, _)) = rows.first()
        && missing == Missing::Keep
        && old.len() > rows.len()
        && differ(&old)
    {
        return Err((*row, WHICH_ROW));
    }
    pairs.extend(rows.iter().zip(old).map(|((row, _), (at, _))| (*row, at)));
    Ok(pairs)
}
