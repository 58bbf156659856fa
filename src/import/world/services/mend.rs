//! Mends the source's rows so that they load, with a warning for each change.

use std::collections::BTreeSet;
use std::ops::RangeInclusive;

use super::Found;
use crate::content::GOLD;
use crate::content::report::{Place, Report};
use crate::content::services::{
    Craft, MAX_CRAFTS, MAX_SKILL_PRICE, MAX_SKILLS, MAX_TRADES, Patrons, Places, Shop, Skill,
    Trade, Trainer,
};
use crate::import::world::pubs::Pubs;
use crate::protocol::{MAX_CHAR, MAX_SHORT, MAX_THREE, text};

pub(super) struct Mender<'a> {
    pub pubs: &'a Pubs,
    pub report: &'a mut Report,
    /// The place of the current table or row, and its name in warnings.
    pub subject: (Place, String),
}

impl Mender<'_> {
    pub fn shop(&mut self, found: &Found, npcs: BTreeSet<i32>) -> Option<Shop> {
        let title = format!("shop {}", found.key);
        let (name, patrons) = self.heading(found, &title)?;
        let trades =
            self.rows(&found.trades, &format!("{title} trades item"), MAX_TRADES, Self::trade);
        let crafts =
            self.rows(&found.crafts, &format!("{title} crafts item"), MAX_CRAFTS, Self::craft);
        Some(Shop { name, npcs, patrons, trades, crafts, places: Places::default() })
    }

    pub fn trainer(&mut self, found: &Found, npcs: BTreeSet<i32>) -> Option<Trainer> {
        let title = format!("skill master {}", found.key);
        let (name, patrons) = self.heading(found, &title)?;
        let skills =
            self.rows(&found.skills, &format!("{title} teaches spell"), MAX_SKILLS, Self::skill);
        // Use the first skill's place. Every format keeps a trainer's skills together, but an ini
        // has the trainer's name elsewhere.
        let place = found.skills.first().map_or(&found.place, |(place, _)| place);
        Some(Trainer { name, npcs, patrons, skills, places: Places::of_entry(place.clone()) })
    }

    fn warn(&mut self, message: &str) {
        let (place, subject) = &self.subject;
        self.report.warn(place, format!("{subject} {message}"));
    }

    fn leave_out<T>(&mut self, fault: &str) -> Option<T> {
        self.warn(&format!("{fault}; it is left out"));
        None
    }

    fn fit(&mut self, what: &str, number: i32, range: RangeInclusive<i32>) -> i32 {
        let fitted = number.clamp(*range.start(), *range.end());
        if fitted != number {
            self.warn(&format!(
                "with {what} of {number}, which clients cannot be sent; it becomes {fitted}"
            ));
        }
        fitted
    }

    fn lacks_class(&self, class: i32) -> bool {
        class != 0 && !self.pubs.classes.has(class)
    }

    fn heading(&mut self, found: &Found, title: &str) -> Option<(String, Patrons)> {
        self.subject = (found.place.clone(), title.into());
        let name = text::clean(&found.name, MAX_CHAR as usize);
        if name != found.name {
            self.warn(
                "has a name that is too long or that clients cannot show; it is cut or mended",
            );
        }
        let [mut min, mut max, class] = found.patrons;
        if self.lacks_class(class) {
            return self.leave_out(&format!("serves only class {class}, which is not in the pub"));
        }
        if (1..min).contains(&max) {
            self.warn(&format!(
                "has its minimum level {min} above its maximum {max}; they are swapped"
            ));
            (min, max) = (max, min);
        }
        // No character is above the highest level, so a greater maximum can be lowered silently.
        let (min_level, max_level) = (self.fit("a level", min, 0..=MAX_CHAR), max.min(MAX_CHAR));
        Some((name, Patrons { min_level, max_level, class }))
    }

    /// Mends a list of rows. `mend` is given the rows kept so far.
    fn rows<T, const N: usize>(
        &mut self,
        rows: &[(Place, [i32; N])],
        subject: &str,
        most: usize,
        mend: fn(&mut Self, [i32; N], &mut [T]) -> Option<T>,
    ) -> Vec<T> {
        let mut kept = Vec::new();
        for (place, row) in rows {
            self.subject = (place.clone(), format!("{subject} {}", row.first().unwrap_or(&0)));
            if kept.len() == most {
                self.warn(&format!("past the limit of {most} rows; it and the rest are left out"));
                break;
            }
            let mended = mend(self, *row, &mut kept);
            kept.extend(mended);
        }
        kept
    }

    fn item_for_sale(&mut self, item: i32) -> Option<i32> {
        match item {
            _ if !self.pubs.items.has(item) => self.leave_out("that the pub does not have"),
            GOLD => self.leave_out("that is gold itself"),
            _ => Some(item),
        }
    }

    fn trade(&mut self, [item, buy, sell, most]: [i32; 4], kept: &mut [Trade]) -> Option<Trade> {
        let item = self.item_for_sale(item)?;
        let [buy, sell] = [buy, sell].map(|price| self.fit("a price", price, 0..=MAX_THREE));
        if let Some(first) = kept.iter_mut().find(|first| first.item == item) {
            self.warn("twice; the first price each way is kept");
            for (price, later) in [(&mut first.buy, buy), (&mut first.sell, sell)] {
                *price = if *price == 0 { later } else { *price };
            }
            return None;
        }
        let max_amount = if buy == 0 && most == 0 {
            MAX_CHAR
        } else {
            self.fit("a maximum amount", most, 1..=MAX_CHAR)
        };
        Some(Trade { item, buy, sell, max_amount })
    }

    fn craft(&mut self, [item, parts @ ..]: [i32; 9], kept: &mut [Craft]) -> Option<Craft> {
        let item = self.item_for_sale(item)?;
        if kept.iter().any(|first| first.item == item) {
            return self.leave_out("a second way, which clients cannot ask for");
        }
        let mut ingredients: Vec<(i32, i32)> = Vec::new();
        for &[part, amount] in
            parts.as_chunks().0.iter().filter(|[part, amount]| *part != 0 && *amount > 0)
        {
            if !self.pubs.items.has(part) {
                return self.leave_out(&format!("from item {part}, which the pub does not have"));
            }
            match ingredients.iter_mut().find(|(other, _)| *other == part) {
                Some((_, total)) => {
                    self.warn(&format!("from item {part} twice; the amounts are added"));
                    *total = total.saturating_add(amount);
                }
                None => ingredients.push((part, amount)),
            }
        }
        for (_, amount) in &mut ingredients {
            *amount = self.fit("an amount", *amount, 1..=MAX_CHAR);
        }
        if ingredients.is_empty() {
            self.leave_out("from nothing")
        } else {
            Some(Craft { item, ingredients })
        }
    }

    fn skill(&mut self, row: [i32; 14], kept: &mut [Skill]) -> Option<Skill> {
        let [spell, price, level, class, a, b, c, d, stats @ ..] = row;
        let needs = Vec::from_iter([a, b, c, d].into_iter().filter(|need| *need != 0));
        let is_unknown = |spell: &i32| !self.pubs.spells.has(*spell);
        let fault = match needs.iter().copied().find(is_unknown) {
            _ if is_unknown(&spell) => "that the pub does not have".into(),
            _ if kept.iter().any(|first| first.spell == spell) => "a second time".into(),
            _ if self.lacks_class(class) => {
                format!("to class {class}, which the pub does not have")
            }
            Some(need) => format!("after spell {need}, which the pub does not have"),
            None => {
                let price = self.fit("a price", price, 0..=MAX_SKILL_PRICE);
                let level = self.fit("a level", level, 0..=MAX_CHAR);
                let stats = stats.map(|stat| self.fit("a stat", stat, 0..=MAX_SHORT));
                return Some(Skill { spell, price, level, class, needs, stats });
            }
        };
        self.leave_out(&fault)
    }
}
