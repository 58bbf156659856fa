//! One roll of a kill. The dice and every figure that admins see start from [`Candidates::roll`].

use super::conditions::Circumstances;
use super::rates::{CERTAIN, DropRow, chances, multiply, rated};
use super::shared::SharedTable;
use super::table::WrittenRow;
use crate::content::Content;

/// Where a roll's rows are written. An NPC is given by its id.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) enum Origin<'a> {
    Own(i32),
    Extra(i32),
    Shared(&'a SharedTable),
}

impl<'a> Origin<'a> {
    /// Returns the name of the shared table, if this is one.
    pub fn table(self) -> Option<&'a str> {
        if let Self::Shared(table) = self { Some(&table.name) } else { None }
    }

    pub fn is_extra(self) -> bool {
        matches!(self, Self::Extra(_))
    }

    pub fn is_for_each_player(self) -> bool {
        matches!(self, Self::Shared(table) if table.is_for_each_player)
    }
}

/// Rows of which a kill's roll gives at most one.
#[derive(Clone, Copy)]
pub(crate) struct Candidates<'a> {
    pub origin: Origin<'a>,
    pub rows: &'a [WrittenRow],
}

/// A row as it is rolled.
#[derive(Clone, Copy)]
pub(crate) struct Odds<'a> {
    pub row: DropRow,
    pub written: &'a WrittenRow,
    pub origin: Origin<'a>,
    /// The chance that the dice give the row.
    pub rolled: f64,
    /// The row's `sure_by`, unless a multiplier of 0 has turned drops off.
    pub sure_by: Option<i32>,
    /// If this is false, the row's conditions do not hold, and the odds are those for when they do.
    pub applies: bool,
}

pub(crate) struct Roll<'a> {
    pub origin: Origin<'a>,
    /// The rows that apply, in the order that they are rolled.
    pub rows: Vec<Odds<'a>>,
    /// What their chances added up to, before the commonest gave way.
    pub wanted: f64,
}

impl<'a> Candidates<'a> {
    /// Works out the rates of the rows whose conditions hold.
    pub fn roll(self, content: &Content, now: &Circumstances) -> Roll<'a> {
        let multiplier = content.events.drop_multiplier(&content.rules, now.events);
        let applying = self.rows.iter().filter(|row| row.conditions.hold(now));
        let mut asked = Vec::from_iter(applying.clone().filter_map(|it| Some((it.chance?, it))));
        let mut wanted: f64 = asked.iter().map(|(chance, _)| chance).sum();
        if wanted > CERTAIN {
            // Only the rows of two events at once can come to this.
            multiply(&mut asked, 1.0);
        }
        let mut rates = match asked.is_empty() {
            true => applying.map(|row| (row.drop.rate, row)).collect(),
            false => rated(asked),
        };
        let with_chances = |rates: &[(i32, &'a WrittenRow)]| {
            let rows = rates.iter().map(|(_, row)| *row);
            Vec::from_iter(chances(rates.iter().map(|(rate, _)| *rate)).zip(rows))
        };
        // With no multiplier, rates are rolled as they were written.
        if multiplier != 1.0 {
            let mut rows = with_chances(&rates);
            wanted = wanted.max(rows.iter().map(|(chance, _)| chance).sum()) * multiplier;
            multiply(&mut rows, multiplier);
            rates = rated(rows);
        }
        let rows = with_chances(&rates).into_iter().zip(&rates);
        let rows = rows.map(|((rolled, written), &(rate, _))| Odds {
            row: DropRow { rate, ..written.drop },
            written,
            origin: self.origin,
            rolled,
            sure_by: written.sure_by.filter(|_| multiplier > 0.0),
            applies: true,
        });
        Roll { origin: self.origin, rows: rows.collect(), wanted }
    }
}

impl Roll<'_> {
    /// Whether the rows came to more than 100%, so that some have less than their full chance.
    pub fn is_overfull(&self) -> bool {
        self.wanted > CERTAIN
    }
}

impl Odds<'_> {
    /// Returns the true chance per kill. With `sure_by`, that is the share of many kills.
    pub fn chance(&self) -> f64 {
        match self.sure_by {
            None => self.rolled,
            Some(kills) if self.rolled <= 0.0 => 1.0 / f64::from(kills),
            Some(kills) => self.rolled / (1.0 - (1.0 - self.rolled).powi(kills)),
        }
    }

    /// Returns the variance that each kill adds to the number of the row's drops.
    pub fn variance(&self) -> f64 {
        let chance = self.chance();
        let Some(kills) = self.sure_by else { return chance * (1.0 - chance) };
        // This is the mean square of the number of kills from one drop to the next.
        let square: f64 =
            (0..kills).map(|n| f64::from(2 * n + 1) * (1.0 - self.rolled).powi(n)).sum();
        (square * chance.powi(3) - chance).max(0.0)
    }

    /// Returns the mean amount per kill.
    pub fn per_kill(&self) -> f64 {
        self.chance() * (f64::from(self.row.min) + f64::from(self.row.max)) / 2.0
    }

    /// Returns the name under which a character's kills without this drop are counted. It is
    /// stored, so its form must never change.
    pub fn count_key(&self) -> String {
        let item = self.row.item;
        match self.origin {
            Origin::Own(npc) | Origin::Extra(npc) => format!("item {item} npc {npc}"),
            Origin::Shared(it) => format!("item {item} table {}", it.name.trim().to_lowercase()),
        }
    }

    /// Returns what sets the row apart, such as `for each player, sure by kill 20`.
    pub fn terms(&self, content: &Content) -> Option<String> {
        let terms = [
            self.written.conditions.in_words(content).map(|words| format!("only {words}")),
            self.origin.is_for_each_player().then(|| "for each player".into()),
            self.sure_by.map(|kills| format!("sure by kill {kills}")),
        ];
        terms.into_iter().flatten().reduce(|words, more| format!("{words}, {more}"))
    }
}
