//! Warns of tables that are never rolled, and of rows that a multiplier costs their chance.

use std::collections::BTreeSet;

use super::conditions::Circumstances;
use super::rates::rounded_percent;
use super::roll::{Candidates, Odds};
use crate::content::Content;
use crate::content::event::EventSet;
use crate::content::report::{Place, Report};

/// A warning spells out at most this many rows.
const SHOWN_ROWS: usize = 8;

/// Returns a new character, one who meets each row's conditions, and one who meets as many as
/// that allows. No event is on.
fn players_to_try(candidates: Candidates<'_>) -> impl Iterator<Item = Circumstances> {
    let new = Circumstances::of_a_new_character(EventSet::default());
    let mut players = vec![new.clone()];
    let mut most = new.clone();
    for row in candidates.rows.iter().filter(|row| row.conditions.depend_on_the_player()) {
        most = row.conditions.met(most);
        let one = row.conditions.met(new.clone());
        players.extend((!players.contains(&one)).then_some(one));
    }
    players.extend((!players.contains(&most)).then_some(most));
    players.into_iter().map(|player| Circumstances { events: EventSet::default(), ..player })
}

impl Content {
    pub(in crate::content) fn warn_of_drops(&self, report: &mut Report) {
        self.warn_of_unused_tables(report);
        let own = self.npcs.values().filter_map(|kind| {
            Some((format!("NPC {}", kind.id), kind.places.get("drops")?, kind.own_candidates()))
        });
        let shared = self.drop_tables.iter();
        let shared = shared.map(|it| (format!("table {:?}", it.name), &it.place, it.candidates()));
        let tables = Vec::from_iter(own.chain(shared));
        for (owner, place, candidates) in &tables {
            self.warn_of_overflow(owner, place, *candidates, report);
        }
        for (position, event) in self.events.iter().filter(|(_, it)| it.drop_multiplier > 1.0) {
            let mut lost = tables.iter().filter_map(|(owner, _, candidates)| {
                let item = players_to_try(*candidates).find_map(|usual| {
                    let during =
                        Circumstances { events: usual.events.with(position), ..usual.clone() };
                    let [usual, during] =
                        [usual, during].map(|now| candidates.roll(self, &now).rows);
                    let is_usual = |odds: &Odds<'_>| {
                        usual
                            .iter()
                            .any(|it| std::ptr::eq(it.written, odds.written) && it.rolled > 0.0)
                    };
                    Some(during.iter().find(|odds| odds.rolled == 0.0 && is_usual(odds))?.row.item)
                });
                Some(format!("{} from {owner}", self.item_name(item?)))
            });
            let Some(first) = lost.next() else { continue };
            let others = Some(lost.count()).filter(|others| *others > 0);
            let others = others.map(|others| format!(", and the same in {others} more tables"));
            report.warn(&event.place, format!(
                "during {:?}, rarer rows leave no room for {first}{}; a row of extra_drops always keeps its chance",
                event.name,
                others.unwrap_or_default()
            ));
        }
    }

    fn warn_of_unused_tables(&self, report: &mut Report) {
        let named: BTreeSet<_> = self.npcs.values().flat_map(|kind| &kind.drop_tables).collect();
        for (position, table) in self.drop_tables.iter().enumerate() {
            let mut warn = |cause: &str| {
                report.warn(&table.place, format!("drop table {:?} {cause}", table.name))
            };
            if let Some(map) = table.maps.iter().find(|map| !self.maps.contains_key(map)) {
                warn(&format!("names map {map}, which is missing"));
            } else if !table.is_global && table.maps.is_empty() && !named.contains(&position) {
                warn(
                    "is never used; name it in an NPC's drop_tables, or give it maps or global = true",
                );
            }
        }
    }

    fn warn_of_overflow(
        &self,
        owner: &str,
        place: &Place,
        candidates: Candidates<'_>,
        report: &mut Report,
    ) {
        let rolls = players_to_try(candidates).map(|now| candidates.roll(self, &now));
        let Some(roll) = rolls.max_by(|a, b| a.wanted.total_cmp(&b.wanted)) else { return };
        let was_sure = matches!(candidates.rows, [only] if only.drop.rate == super::RATE_SCALE);
        if !roll.is_overfull() || was_sure {
            return;
        }
        let rows = roll.rows.iter().rev().take(SHOWN_ROWS);
        let rows = rows
            .map(|it| format!("{} {}", self.item_name(it.row.item), rounded_percent(it.rolled)));
        report.warn(place, format!(
            "the drops of {owner} come to {} with the multiplier, so the commonest give way: {}{}",
            rounded_percent(roll.wanted),
            Vec::from_iter(rows).join(", "),
            if roll.rows.len() > SHOWN_ROWS { " and rarer ones" } else { "" }
        ));
    }
}
