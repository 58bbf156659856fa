//! Writes shops and trainers as TOML.

use std::collections::BTreeSet;

use crate::content::document::quoted;
use crate::content::services::{Craft, Patrons, STATS, Shop, Skill, Trade, Trainer};
use crate::import::world::pubs::Pubs;
use crate::import::world::write::{list, noted};
use crate::protocol::MAX_CHAR;

pub(super) struct Writer<'a> {
    pub pubs: &'a Pubs,
    /// The names of the things that the current line has to give by id.
    pub notes: Vec<&'a str>,
}

/// Writes the keys whose numbers are not 0.
fn numbers<'a>(pairs: impl IntoIterator<Item = (&'a str, i32)>) -> Vec<String> {
    let given = pairs.into_iter().filter(|(_, number)| *number != 0);
    given.map(|(key, number)| format!("{key} = {number}")).collect()
}

fn inline(keys: &[String]) -> String {
    format!("{{ {} }}", keys.join(", "))
}

impl Writer<'_> {
    pub fn shop(&mut self, shop: &Shop) -> String {
        self.heading("shop", &shop.name, &shop.npcs, shop.patrons)
            + &self.list("trades", &shop.trades, Self::trade)
            + &self.list("crafts", &shop.crafts, Self::craft)
    }

    pub fn trainer(&mut self, trainer: &Trainer) -> String {
        self.heading("trainer", &trainer.name, &trainer.npcs, trainer.patrons)
            + &self.list("skills", &trainer.skills, Self::skill)
    }

    fn line(&mut self, text: &str) -> String {
        noted(text, &std::mem::take(&mut self.notes))
    }

    fn heading(
        &mut self,
        entry: &str,
        name: &str,
        npcs: &BTreeSet<i32>,
        patrons: Patrons,
    ) -> String {
        let npcs = Vec::from_iter(npcs.iter().map(|id| self.pubs.npcs.label(*id, &mut self.notes)));
        let mut toml = format!("\n[[{entry}]]\nname = {}\n", quoted(name));
        toml += &self.line(&format!("npcs = [{}]", npcs.join(", ")));
        let levels = numbers([("min_level", patrons.min_level), ("max_level", patrons.max_level)]);
        toml.extend(levels.iter().map(|key| format!("{key}\n")));
        toml.extend(self.class(patrons.class).map(|key| self.line(&key)));
        toml
    }

    fn list<T>(&mut self, key: &str, rows: &[T], keys: fn(&mut Self, &T) -> Vec<String>) -> String {
        let line = |row| {
            let row = inline(&keys(self, row));
            self.line(&format!("{row},"))
        };
        list(key, rows.iter().map(line))
    }

    fn class(&mut self, id: i32) -> Option<String> {
        (id != 0).then(|| format!("class = {}", self.pubs.classes.label(id, &mut self.notes)))
    }

    fn item(&mut self, id: i32) -> Vec<String> {
        vec![format!("item = {}", self.pubs.items.label(id, &mut self.notes))]
    }

    fn trade(&mut self, trade: &Trade) -> Vec<String> {
        let most = if trade.max_amount == MAX_CHAR { 0 } else { trade.max_amount };
        let rest = numbers([("buy", trade.buy), ("sell", trade.sell), ("max_amount", most)]);
        [self.item(trade.item), rest].concat()
    }

    fn craft(&mut self, craft: &Craft) -> Vec<String> {
        let mut keys = self.item(craft.item);
        let parts = craft.ingredients.iter().map(|&(item, amount)| {
            inline(&[self.item(item), numbers((amount > 1).then_some(("amount", amount)))].concat())
        });
        keys.push(format!("from = [{}]", Vec::from_iter(parts).join(", ")));
        keys
    }

    fn skill(&mut self, skill: &Skill) -> Vec<String> {
        let mut keys =
            vec![format!("spell = {}", self.pubs.spells.label(skill.spell, &mut self.notes))];
        keys.extend(numbers([("price", skill.price), ("level", skill.level)]));
        keys.extend(self.class(skill.class));
        let needs = Vec::from_iter(
            skill.needs.iter().map(|id| self.pubs.spells.label(*id, &mut self.notes)),
        );
        keys.extend((!needs.is_empty()).then(|| format!("needs = [{}]", needs.join(", "))));
        keys.extend(numbers(STATS.into_iter().zip(skill.stats)));
        keys
    }
}
