//! Reads `[[shop]]` and `[[trainer]]` entries.

use std::collections::{BTreeMap, BTreeSet};

use eolib::protocol::r#pub::NpcType;

use super::{
    Craft, MAX_CRAFTS, MAX_INGREDIENTS, MAX_NEEDS, MAX_SKILL_PRICE, MAX_SKILLS, MAX_TABLES,
    MAX_TRADES, Patrons, Places, STATS, Shop, Skill, Trade, Trainer,
};
use crate::content::GOLD;
use crate::content::document::{Node, Table, at_most};
use crate::content::npc::{Known, NpcKind};
use crate::content::pubs::schema::NPCS;
use crate::content::report::{Located, Place, Report};
use crate::protocol::{MAX_CHAR, MAX_SHORT, MAX_THREE};

pub(in crate::content) struct Reader<'a> {
    pub known: &'a Known,
    pub npcs: &'a BTreeMap<i32, NpcKind>,
    pub report: &'a mut Report,
}

/// For each NPC, the place where it was first given a shop or a trainer.
type Keepers = BTreeMap<i32, Place>;

impl Reader<'_> {
    pub fn shops(&mut self, entries: Vec<Table<'_>>) -> Vec<Shop> {
        self.read_all(entries, |reader, entry, keepers| {
            let mut places = Places::of_entry(entry.node.place());
            let (name, npcs, patrons) = reader.heading(entry, NpcType::Shop, keepers);
            let trades = reader.rows(entry, "trades", MAX_TRADES, &mut places, Self::trade);
            let crafts = reader.rows(entry, "crafts", MAX_CRAFTS, &mut places, Self::craft);
            Shop { name, npcs, patrons, trades, crafts, places }
        })
    }

    pub fn trainers(&mut self, entries: Vec<Table<'_>>) -> Vec<Trainer> {
        self.read_all(entries, |reader, entry, keepers| {
            let mut places = Places::of_entry(entry.node.place());
            let (name, npcs, patrons) = reader.heading(entry, NpcType::Trainer, keepers);
            let skills = reader.rows(entry, "skills", MAX_SKILLS, &mut places, Self::skill);
            Trainer { name, npcs, patrons, skills, places }
        })
    }

    fn read_all<T>(
        &mut self,
        entries: Vec<Table<'_>>,
        read: impl Fn(&mut Self, &mut Table<'_>, &mut Keepers) -> T,
    ) -> Vec<T> {
        let (entries, mut keepers) = (at_most(entries, MAX_TABLES, self.report), Keepers::new());
        let read = |mut entry: Table<'_>| {
            let table = read(self, &mut entry, &mut keepers);
            entry.finish(self.report);
            table
        };
        entries.into_iter().map(read).collect()
    }

    /// Reads the keys that shops and trainers share.
    fn heading(
        &mut self,
        entry: &mut Table<'_>,
        wanted: NpcType,
        keepers: &mut Keepers,
    ) -> (String, BTreeSet<i32>, Patrons) {
        let name = entry.require(self.report, "name");
        let name = name.and_then(|node| node.game_text(self.report, MAX_CHAR as usize));
        let npcs = entry.require(self.report, "npcs").map(|node| node.list(self.report));
        let npcs = npcs.into_iter().flatten().filter_map(|node| self.keeper(node, wanted, keepers));
        let npcs = npcs.collect();
        let [min_level, max_level] = ["min_level", "max_level"]
            .map(|key| entry.integer(self.report, key, 0..=MAX_CHAR).unwrap_or(0));
        if (1..min_level).contains(&max_level) {
            let fault = format!("min_level {min_level} is above max_level {max_level}");
            self.report.error(entry.node, format!("{fault}, so nobody is served"));
        }
        let patrons = Patrons { min_level, max_level, class: self.class(entry) };
        (name.unwrap_or_default(), npcs, patrons)
    }

    fn keeper(&mut self, node: Node<'_>, wanted: NpcType, keepers: &mut Keepers) -> Option<i32> {
        let id = self.known.npcs.require(node, self.report)?;
        let found = self.npcs.get(&id)?.record.r#type;
        let [is, service] = [found, wanted].map(|kind| NPCS.word("type", kind.into()));
        let fault = match keepers.get(&id) {
            _ if found != wanted => format!(
                "is of type {is}, so clients will not ask it for a {service}; give it type = {service:?}"
            ),
            Some(first) => format!("already has a {service}, at {first}; an NPC opens only one"),
            None => {
                keepers.insert(id, node.place());
                return Some(id);
            }
        };
        node.fail(self.report, format!("NPC {id} {fault}"))
    }

    fn class(&mut self, table: &mut Table<'_>) -> i32 {
        let node = table.get("class").filter(|node| node.as_integer() != Some(0));
        node.and_then(|node| self.known.classes.require(node, self.report)).unwrap_or(0)
    }

    /// Reads a list of rows. `read` returns each row with the id of the item or spell that clients
    /// use to ask for it.
    fn rows<T>(
        &mut self,
        entry: &mut Table<'_>,
        key: &'static str,
        most: usize,
        places: &mut Places,
        read: fn(&mut Self, &mut Table<'_>) -> Option<(i32, T)>,
    ) -> Vec<T> {
        let nodes = entry.list(self.report, key, most);
        let read = |node: Node<'_>| {
            let mut table = node.table(self.report)?;
            let row = read(self, &mut table);
            table.finish(self.report);
            let (id, row) = row?;
            if let Some(first) = places.rows.get(&(key, id)) {
                let what = if key == "skills" { "spell" } else { "item" };
                let message =
                    format!("{what} {id} is already in these {key}, at {first}; keep one");
                return node.fail(self.report, message);
            }
            places.rows.insert((key, id), node.place());
            Some(row)
        };
        nodes.into_iter().filter_map(read).collect()
    }

    fn item_for_sale(&mut self, row: &mut Table<'_>) -> Option<i32> {
        match self.known.items.require_key(row, "item", self.report)? {
            GOLD => row.node.fail(
                self.report,
                "item 1 is the money that prices are in, so a shop cannot deal in it or make it",
            ),
            item => Some(item),
        }
    }

    fn trade(&mut self, row: &mut Table<'_>) -> Option<(i32, Trade)> {
        let item = self.item_for_sale(row);
        let [buy, sell] =
            ["buy", "sell"].map(|key| row.integer(self.report, key, 0..=MAX_THREE).unwrap_or(0));
        let max_amount = row.integer(self.report, "max_amount", 1..=MAX_CHAR).unwrap_or(MAX_CHAR);
        item.map(|item| (item, Trade { item, buy, sell, max_amount }))
    }

    fn craft(&mut self, row: &mut Table<'_>) -> Option<(i32, Craft)> {
        let item = self.item_for_sale(row);
        let from = row.require(self.report, "from")?;
        let nodes = from.short_list(self.report, MAX_INGREDIENTS);
        if from.is_list() && nodes.is_empty() {
            self.report.error(from, "a recipe needs an ingredient, or its item is free");
        }
        let mut ingredients: Vec<(i32, i32)> = Vec::new();
        for node in nodes {
            let Some(mut table) = node.table(self.report) else { continue };
            let part = self.known.items.require_key(&mut table, "item", self.report);
            let amount = table.integer(self.report, "amount", 1..=MAX_CHAR).unwrap_or(1);
            table.finish(self.report);
            match part {
                Some(part) if ingredients.iter().any(|(other, _)| *other == part) => self.report.error(
                    node,
                    format!("item {part} is in this recipe twice; list it once, with the whole amount"),
                ),
                part => ingredients.extend(part.map(|part| (part, amount))),
            }
        }
        item.map(|item| (item, Craft { item, ingredients }))
    }

    fn skill(&mut self, row: &mut Table<'_>) -> Option<(i32, Skill)> {
        let spells = &self.known.spells.names;
        let spell = spells.require_key(row, "spell", self.report);
        let needs = row.list(self.report, "needs", MAX_NEEDS).into_iter();
        let skill = Skill {
            needs: needs.filter_map(|node| spells.require(node, self.report)).collect(),
            price: row.integer(self.report, "price", 0..=MAX_SKILL_PRICE).unwrap_or(0),
            level: row.integer(self.report, "level", 0..=MAX_CHAR).unwrap_or(0),
            class: self.class(row),
            stats: STATS.map(|key| row.integer(self.report, key, 0..=MAX_SHORT).unwrap_or(0)),
            spell: spell?,
        };
        Some((skill.spell, skill))
    }
}
