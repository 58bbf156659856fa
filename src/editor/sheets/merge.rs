//! Merges a sheet's rows into the drops of one NPC or table. The sheet may list only some of them,
//! and may lack columns.

use std::collections::BTreeMap;

use super::Missing;
use super::drops::{Roll, SheetDrop, WrittenDrop};

/// A drop of a merged list.
pub(super) struct Merged {
    pub drop: WrittenDrop,
    /// The drop's position in the old list, or `None` if it is new.
    pub old: Option<usize>,
    /// The drop's position among the sheet's rows, or `None` if the sheet lacks it.
    pub row: Option<usize>,
}

/// The position of a refused row, and the reason.
pub(super) type Refused = (usize, &'static str);

const WHICH_ROW: &str = "this item is in more than one row of its table, and the sheet does not tell which of them this is; keep all of those rows in the sheet, with all their columns";
const WHICH_ROLL: &str = "this item is among the NPC's extra_drops, and the row does not tell which roll it is in; write main or extra in a column named roll";

/// What a sheet of drops covers, and what becomes of the drops that it lacks.
pub(super) struct Sheet {
    pub columns: Vec<&'static str>,
    pub missing: Missing,
}

impl Sheet {
    /// Whether the sheet has the columns for a drop's roll and terms. If not, it never deletes the
    /// drop, since its author may not have seen those.
    pub fn can_show(&self, roll: Roll, drop: &WrittenDrop) -> bool {
        (roll == Roll::Main || self.columns.contains(&"roll"))
            && !drop.has_term_outside(&self.columns)
    }

    fn deletes(&self, roll: Roll, drop: &WrittenDrop) -> bool {
        self.missing == Missing::Delete && self.can_show(roll, drop)
    }

    /// Merges rows into the lists of [`Roll::BOTH`]. A row that names no roll is in the main one,
    /// unless it only repeats an extra drop.
    pub fn merge(
        &self,
        [main, extra]: [&[WrittenDrop]; 2],
        rows: &[&SheetDrop],
    ) -> Result<[Vec<Merged>; 2], Refused> {
        let (mut main_rows, mut extra_rows) = (Vec::new(), Vec::new());
        let mut unsaid = [main, extra].map(Vec::from_iter);
        for (row, &given) in rows.iter().enumerate() {
            let repeats = |drops: &mut Vec<&WrittenDrop>| {
                drops.iter().position(|old| given.says(old)).map(|at| drops.remove(at)).is_some()
            };
            let is_extra = given.roll.map_or_else(
                || unsaid.iter_mut().position(repeats) == Some(1),
                |roll| roll == Roll::Extra,
            );
            if is_extra { &mut extra_rows } else { &mut main_rows }.push((row, given));
        }
        let merged = self.merge_list(Roll::Main, main, &main_rows)?;
        // A row with no roll might be an extra drop that was changed, or a main one that was
        // changed to look like an extra one.
        let added = merged.iter().filter(|it| it.old.is_none()).filter_map(|it| it.row);
        let has_item = |drops: &[WrittenDrop], item| drops.iter().any(|drop| drop.item == item);
        let new = added.filter_map(|row| Some((row, *rows.get(row)?)));
        let new = new.filter(|(_, given)| has_item(extra, given.item));
        let alone = extra_rows.iter().copied().filter(|(_, given)| {
            has_item(main, given.item) && main_rows.iter().all(|(_, it)| it.item != given.item)
        });
        match new.chain(alone).find(|(_, given)| given.roll.is_none()) {
            Some((row, _)) => Err((row, WHICH_ROLL)),
            None => Ok([merged, self.merge_list(Roll::Extra, extra, &extra_rows)?]),
        }
    }

    /// Old drops keep their order and new ones come last. Equal rates are rolled in written order,
    /// so sorting a sheet must not move them.
    fn merge_list(
        &self,
        roll: Roll,
        old: &[WrittenDrop],
        rows: &[(usize, &SheetDrop)],
    ) -> Result<Vec<Merged>, Refused> {
        let (mut by_item, mut origins) = (BTreeMap::<_, Vec<_>>::new(), BTreeMap::new());
        rows.iter().for_each(|row| by_item.entry(row.1.item).or_default().push(*row));
        for (item, rows) in by_item {
            let old = old.iter().enumerate().filter(|(_, drop)| drop.item == item);
            origins.extend(self.pair(roll, old.collect(), rows)?);
        }
        let mut merged = Vec::new();
        for &(row, given) in rows {
            let origin = origins.get(&row).copied();
            let drop =
                given.over(origin.and_then(|at| old.get(at))).map_err(|cause| (row, cause))?;
            merged.push(Merged { drop, old: origin, row: Some(row) });
        }
        for (at, drop) in old.iter().enumerate() {
            if !self.deletes(roll, drop) && !origins.values().any(|origin| *origin == at) {
                merged.push(Merged { drop: drop.clone(), old: Some(at), row: None });
            }
        }
        merged.sort_by_key(|merged| merged.old.unwrap_or(usize::MAX));
        Ok(merged)
    }

    /// Pairs the sheet's rows for one item with the old drops, by position. A row matches an equal
    /// drop, or else the only drop that is like it, or else the next unmatched drop.
    fn pair(
        &self,
        roll: Roll,
        mut old: Vec<(usize, &WrittenDrop)>,
        mut rows: Vec<(usize, &SheetDrop)>,
    ) -> Result<Vec<(usize, usize)>, Refused> {
        // A sheet with a row for each drop that it can show was made without the others.
        let (shown, unshown): (Vec<_>, Vec<_>) =
            old.iter().partition(|(_, drop)| self.can_show(roll, drop));
        let says = |drops: &[(usize, &WrittenDrop)], given: &SheetDrop| {
            drops.iter().any(|(_, drop)| given.says(drop))
        };
        if shown.len() == rows.len()
            && rows.iter().all(|(_, given)| says(&shown, given) || !says(&unshown, given))
        {
            old = shown;
        }
        let differ = |drops: &[(usize, &WrittenDrop)]| {
            drops.first().is_some_and(|(_, first)| drops.iter().any(|(_, drop)| !drop.is(first)))
        };
        let vague = rows.iter().find(|(_, given)| old.iter().any(|it| !given.is_whole_for(it.1)));
        let vague = vague.filter(|_| differ(&old)).map(|row| row.0);
        let mut pairs = Vec::new();
        rows.retain(|(row, given)| {
            let equal = old.iter().position(|(_, old)| given.says(old));
            pairs.extend(equal.map(|at| (*row, old.remove(at).0)));
            equal.is_none()
        });
        // A row that lacks columns may have been matched to the wrong drop of the same item, so
        // refuse to change any of that item's drops.
        if let Some(row) = vague
            && (!rows.is_empty() || old.iter().any(|(_, drop)| self.deletes(roll, drop)))
        {
            return Err((rows.first().map_or(row, |changed| changed.0), WHICH_ROW));
        }
        let likenesses: [fn(&WrittenDrop, &WrittenDrop) -> bool; 3] = [
            |new, old| new.has_terms_of(old) && new.shares_amount_or_odds(old),
            WrittenDrop::has_terms_of,
            WrittenDrop::has_amount_and_odds_of,
        ];
        for is_like in likenesses {
            rows.retain(|(row, given)| {
                let mut alike = old.iter().enumerate().filter(|(_, (_, old))| {
                    given.over(Some(old)).is_ok_and(|new| is_like(&new, old))
                });
                let only = alike.next().filter(|_| alike.next().is_none()).map(|(at, _)| at);
                pairs.extend(only.map(|at| (*row, old.remove(at).0)));
                only.is_none()
            });
        }
        if let Some((row, _)) = rows.first()
            && self.missing == Missing::Keep
            && old.len() > rows.len()
            && differ(&old)
        {
            return Err((*row, WHICH_ROW));
        }
        pairs.extend(rows.iter().zip(old).map(|((row, _), (at, _))| (*row, at)));
        Ok(pairs)
    }
}
