//! Reads `[kit]`, `[wedding]` and `instruments`, whose items must suit their use.

use std::collections::{BTreeMap, BTreeSet};

use eolib::protocol::r#pub::{EifRecord, ItemType};

use super::read::Reader;
use super::{Kit, MAX_KIT_AMOUNT, MAX_KIT_ROWS, Wedding};
use crate::content::document::{Node, Table};
use crate::content::names::Names;
use crate::content::pubs::schema::ITEMS;
use crate::protocol::MAX_CHAR;

/// Says why a character of `gender` cannot put an item on. `worn` lists the types of the items that
/// the character already wears.
pub(crate) fn wear_fault(item: &EifRecord, gender: i32, worn: &[ItemType]) -> Option<String> {
    use ItemType::*;
    let slots = match item.r#type {
        Ring | Armlet | Bracer => 2,
        Weapon | Shield | Armor | Hat | Boots | Gloves | Accessory | Belt | Necklace => 1,
        _ => 0,
    };
    let kind = ITEMS.word("type", item.r#type.into());
    if slots == 0 {
        Some(format!("is of type {kind}, which cannot be worn"))
    } else if worn.iter().filter(|other| **other == item.r#type).count() >= slots {
        Some(format!("is one {kind} too many"))
    } else {
        let is_for_others = item.r#type == Armor && item.spec2 != gender;
        is_for_others.then(|| format!("is armor for gender {}, not {gender}", item.spec2))
    }
}

/// Says why an item is not the armor of a bride (0) or a groom (1).
pub(crate) fn wedding_clothes_fault(item: &EifRecord, gender: i32) -> Option<String> {
    let kind = ITEMS.word("type", item.r#type.into());
    let other_type =
        (item.r#type != ItemType::Armor).then(|| format!("is of type {kind}, not armor"));
    other_type.or_else(|| wear_fault(item, gender, &[]))
}

impl Reader<'_> {
    fn suitable(
        &mut self,
        node: Node<'_>,
        fault: impl FnOnce(&EifRecord) -> Option<String>,
    ) -> Option<i32> {
        let id = self.items.require(node, self.report)?;
        match fault(self.content.items.get(&id)?) {
            Some(fault) => node.fail(self.report, format!("item {id} in {} {fault}", node.key)),
            None => Some(id),
        }
    }

    pub(super) fn kit(&mut self, mut table: Table<'_>) -> Kit {
        let items = table
            .list(self.report, "items", MAX_KIT_ROWS)
            .into_iter()
            .filter_map(|node| self.stack(node));
        let items = BTreeMap::from_iter(items);
        let spells = self.content.spells.iter().map(|(id, spell)| (*id, spell.name.as_str()));
        let names = Names::new("spell", spells);
        let spells = table.list(self.report, "spells", MAX_KIT_ROWS).into_iter();
        let spells = spells.filter_map(|node| names.require(node, self.report)).collect();
        let worn = [("female_wears", 0), ("male_wears", 1)].map(|(key, gender)| {
            let (nodes, mut types) = (table.list(self.report, key, MAX_KIT_ROWS), Vec::new());
            let put_on = |node| {
                let id = self.suitable(node, |item| wear_fault(item, gender, &types))?;
                types.push(self.content.items.get(&id)?.r#type);
                Some(id)
            };
            nodes.into_iter().filter_map(put_on).collect()
        });
        table.finish(self.report);
        Kit { items, spells, worn }
    }

    fn stack(&mut self, node: Node<'_>) -> Option<(i32, i32)> {
        let mut row = node.table(self.report)?;
        let item = self.items.require_key(&mut row, "item", self.report);
        let amount = row.integer(self.report, "amount", 1..=MAX_KIT_AMOUNT).unwrap_or(1);
        row.finish(self.report);
        let hint = "list it once, with the whole amount";
        self.is_first(node, format!("item {} is in the kit", item?), hint)
            .then_some((item?, amount))
    }

    pub(super) fn wedding(&mut self, mut table: Table<'_>) -> Wedding {
        let ring = table.get("ring").and_then(|node| self.items.require(node, self.report));
        let clothes = [("dress", 0), ("suit", 1)].map(|(key, gender)| {
            let node = table.get(key);
            node.and_then(|node| self.suitable(node, |item| wedding_clothes_fault(item, gender)))
                .unwrap_or(0)
        });
        let music = table.integer(self.report, "music", 0..=MAX_CHAR).unwrap_or(0);
        table.finish(self.report);
        Wedding { ring: ring.unwrap_or(0), clothes, music }
    }

    pub(super) fn instruments(&mut self, node: Node<'_>) -> BTreeSet<i32> {
        let fault = |item: &EifRecord| {
            let fault = "cannot be held in the hand; give it type = \"weapon\"";
            (item.r#type != ItemType::Weapon).then(|| fault.into())
        };
        node.list(self.report).into_iter().filter_map(|node| self.suitable(node, fault)).collect()
    }
}
