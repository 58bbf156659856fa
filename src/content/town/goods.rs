//! Reads `[kit]`, `[wedding]` and the lists of special items, which must suit their use.

use std::collections::{BTreeMap, BTreeSet};

use eolib::protocol::r#pub::{EifRecord, ItemType};

use super::read::Reader;
use super::{FACINGS, Kit, MAX_KIT_AMOUNT, MAX_KIT_ROWS, MAX_WEDDING_WAIT_SECONDS, Wedding};
use crate::content::document::{Node, Table};
use crate::content::names::Names;
use crate::content::pubs::schema::ITEMS;
use crate::protocol::{MAX_CHAR, MAX_SHORT, count};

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
        let spells = spells.filter_map(|node| self.spell(node, &names)).collect();
        let worn = [("female_wears", 0), ("male_wears", 1)].map(|(key, gender)| {
            let (nodes, mut types) = (table.list(self.report, key, MAX_KIT_ROWS), Vec::new());
            let put_on = |node| {
                let id = self.suitable(node, |item| wear_fault(item, gender, &types))?;
                types.push(self.content.items.get(&id)?.r#type);
                Some(id)
            };
            nodes.into_iter().filter_map(put_on).collect()
        });
        let class = table.get("class").and_then(|node| self.class(node));
        let facing = table.get("facing").and_then(|node| node.word(self.report, &FACINGS));
        table.finish(self.report);
        let usual = Kit::default();
        let facing = facing.map_or(usual.facing, |position| count(position).into());
        Kit { items, spells, worn, class: class.unwrap_or(usual.class), facing }
    }

    /// Reads a spell alone, or a table of a spell and its level.
    fn spell(&mut self, node: Node<'_>, names: &Names) -> Option<(i32, i32)> {
        if node.as_str().is_some() || node.as_integer().is_some() {
            return Some((names.require(node, self.report)?, 0));
        }
        let mut row = node.table(self.report)?;
        let spell = names.require_key(&mut row, "spell", self.report);
        let level = row.integer(self.report, "level", 0..=MAX_SHORT).unwrap_or(0);
        row.finish(self.report);
        Some((spell?, level))
    }

    fn class(&mut self, node: Node<'_>) -> Option<i32> {
        let classes = self.content.classes.iter().map(|(id, class)| (*id, class.name.as_str()));
        let none = (node.as_integer() == Some(0)).then_some(0);
        none.or_else(|| Names::new("class", classes).require(node, self.report))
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
            let nodes = match table.get(key) {
                Some(node) if node.is_list() => node.short_list(self.report, MAX_KIT_ROWS),
                node => Vec::from_iter(node),
            };
            let fault = |item: &EifRecord| wedding_clothes_fault(item, gender);
            nodes.into_iter().filter_map(|node| self.suitable(node, fault)).collect()
        });
        let usual = Wedding::default();
        let music = table.integer(self.report, "music", 0..=MAX_CHAR).unwrap_or(usual.music);
        let effect = table.integer(self.report, "effect", 0..=MAX_SHORT).unwrap_or(usual.effect);
        let wait_seconds = table.integer(self.report, "wait_seconds", 0..=MAX_WEDDING_WAIT_SECONDS);
        table.finish(self.report);
        let wait_seconds = wait_seconds.unwrap_or(usual.wait_seconds);
        Wedding { ring: ring.unwrap_or(0), clothes, music, effect, wait_seconds }
    }

    pub(super) fn item_list(&mut self, node: Option<Node<'_>>) -> BTreeSet<i32> {
        let nodes = node.map(|node| node.list(self.report)).unwrap_or_default();
        nodes.into_iter().filter_map(|node| self.items.require(node, self.report)).collect()
    }

    pub(super) fn instruments(&mut self, node: Node<'_>) -> BTreeSet<i32> {
        let fault = |item: &EifRecord| {
            let fault = "cannot be held in the hand; give it type = \"weapon\"";
            (item.r#type != ItemType::Weapon).then(|| fault.into())
        };
        node.list(self.report).into_iter().filter_map(|node| self.suitable(node, fault)).collect()
    }
}
