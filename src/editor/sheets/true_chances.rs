//! The true chance of each row of the sheet of drops.

use std::collections::BTreeMap;

use super::chance_in;
use super::drops::Roll;
use crate::content::Content;
use crate::content::document::parse_share;
use crate::content::drops::{Circumstances, Loot, rounded_percent, shared};
use crate::content::world::{Entry, Key};

/// Returns the chances of one of an entry's lists, by each row's position in its file. They are
/// a new character's with no event on, or else those for when the row's conditions hold.
pub(super) fn of(content: &Content, key: &Key, entry: &Entry, roll: Roll) -> BTreeMap<usize, f64> {
    let rolls = match (key, roll) {
        (Key::Npc(id), _) => {
            let all = content.npcs.get(id).into_iter().flat_map(|it| content.candidates(it, None));
            let own = all.filter(|it| it.origin.table().is_none());
            Vec::from_iter(own.filter(|it| it.origin.is_extra() == (roll == Roll::Extra)))
        }
        (Key::DropTable(name), Roll::Main) => {
            let position = shared::position(&content.drop_tables, name);
            Vec::from_iter(position.and_then(|at| Some(content.drop_tables.get(at)?.candidates())))
        }
        _ => Vec::new(),
    };
    let now = Circumstances::of_a_new_character(Default::default());
    let odds = Loot::new(content, rolls.iter().copied(), &now).odds();
    let chances = rolls.iter().flat_map(|it| it.rows).map(|row| {
        let odds = odds.iter().find(|odds| std::ptr::eq(odds.written, row))?;
        parse_share(&rounded_percent(odds.chance()))
    });
    let rows = positions_as_loaded(entry, roll).into_iter().zip(chances);
    rows.filter_map(|(position, chance)| Some((position, chance?))).collect()
}

/// A table is loaded with its rarest row first, and equal rows as written.
fn positions_as_loaded(entry: &Entry, roll: Roll) -> Vec<usize> {
    let odds = roll.rows(entry).iter().map(|row| {
        row.get("chance").and_then(chance_in).or(row.get("rate").and_then(|rate| rate.as_f64()))
    });
    let mut rows = Vec::from_iter(odds.map(Option::unwrap_or_default).enumerate());
    if roll == Roll::Main {
        rows.sort_by(|a, b| a.1.total_cmp(&b.1));
    }
    rows.into_iter().map(|(position, _)| position).collect()
}
