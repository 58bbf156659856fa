//! Reads `[[home]]`, `[[arena]]` and `jail`, whose tiles must be on the world's maps.

use std::collections::{BTreeMap, BTreeSet};

use eolib::protocol::Coords;
use eolib::protocol::r#pub::NpcType;

use super::{Arena, Home, MAX_ARENA_SECONDS, MAX_GATES, MAX_HOMES, QUESTIONS, Town};
use crate::content::document::{Node, Table, at_most};
use crate::content::map::spot_fault;
use crate::content::names::Names;
use crate::content::pubs::schema::NPCS;
use crate::content::report::{Located, Place, Report};
use crate::content::traits::{MAX_LABEL_CHARS, MAX_LEVEL};
use crate::content::{Content, Spot};
use crate::protocol::{MAX_CHAR, MAX_SHORT};

/// What the world's files say of its towns.
pub(in crate::content) struct Entries<'a> {
    pub homes: Vec<Table<'a>>,
    pub arenas: Vec<Table<'a>>,
    pub kit: Option<Table<'a>>,
    pub wedding: Option<Table<'a>>,
    pub instruments: Option<Node<'a>>,
    pub reusable_items: Option<Node<'a>>,
    pub bound_items: Option<Node<'a>>,
    pub jail: Option<Node<'a>>,
    pub jail_exit: Option<Node<'a>>,
}

pub(super) struct Reader<'a> {
    pub content: &'a Content,
    pub items: Names,
    npcs: Names,
    pub report: &'a mut Report,
    /// The things that only one entry may have, each with the place where it was first given.
    claims: BTreeMap<String, Place>,
}

impl Town {
    /// Reads the town's entries, once the rest of the content has been read.
    pub(in crate::content) fn read(
        entries: Entries<'_>,
        content: &Content,
        report: &mut Report,
    ) -> Self {
        let Entries { homes, arenas, kit, wedding, instruments, jail, .. } = entries;
        let (items, npcs) = (content.item_names(), content.npc_names());
        let mut reader = Reader { content, items, npcs, report, claims: BTreeMap::new() };
        let homes = at_most(homes, MAX_HOMES, reader.report).into_iter();
        Self {
            homes: homes.filter_map(|entry| reader.home(entry)).collect(),
            arenas: arenas.into_iter().filter_map(|entry| reader.arena(entry)).collect(),
            kit: kit.map(|table| reader.kit(table)).unwrap_or_default(),
            wedding: wedding.map(|table| reader.wedding(table)).unwrap_or_default(),
            instruments: instruments.map(|node| reader.instruments(node)).unwrap_or_default(),
            reusable_items: reader.item_list(entries.reusable_items),
            bound_items: reader.item_list(entries.bound_items),
            jail: jail.and_then(|node| reader.jail(node)),
            jail_exit: entries.jail_exit.and_then(|node| reader.spot(node)),
        }
    }
}

impl Reader<'_> {
    /// Returns whether `what` is given here for the first time, and reports an error if it is not.
    pub fn is_first(&mut self, node: Node<'_>, what: String, hint: &str) -> bool {
        if let Some(first) = self.claims.get(&what) {
            self.report.error(node, format!("{what} already, at {first}; {hint}"));
            return false;
        }
        self.claims.insert(what, node.place());
        true
    }

    fn spot(&mut self, node: Node<'_>) -> Option<Spot> {
        let spot = node.spot(self.report)?;
        self.check(node, spot)
    }

    /// Checks that a spot is on a map. A spot in a wall gets only a warning, since a player can
    /// step off it. In a world without maps, every spot passes.
    fn check(&mut self, node: Node<'_>, spot: Spot) -> Option<Spot> {
        let map = self.content.maps.get(&spot.map).map(AsRef::as_ref);
        let fault = spot_fault(spot, map).filter(|_| !self.content.maps.is_empty());
        let Some(fault) = fault else { return Some(spot) };
        let message = format!("{} is {spot}, but {fault}", node.key);
        if !map.is_some_and(|map| map.contains(spot.tile)) {
            return node.fail(self.report, message);
        }
        self.report.warn(node, message);
        Some(spot)
    }

    fn label(&mut self, node: Node<'_>) -> Option<String> {
        match node.game_text(self.report, MAX_LABEL_CHARS)? {
            text if text.trim().is_empty() => node.expected(self.report, "more than spaces"),
            text => Some(text),
        }
    }

    fn home(&mut self, mut entry: Table<'_>) -> Option<Home> {
        let named = entry.require(self.report, "name");
        let name = named.and_then(|node| self.label(node));
        let key = match entry.get("key") {
            Some(node) => self.label(node).zip(Some(node)),
            None => name.clone().zip(named),
        };
        let key = key.and_then(|(key, node)| {
            let what = format!("there is a home with the key {:?}", key.to_ascii_lowercase());
            self.is_first(node, what, "give each a key of its own").then_some(key)
        });
        let spawn = entry.require(self.report, "spawn").and_then(|node| self.spot(node));
        let [later_spawn, room] = ["later_spawn", "room"].map(|key| self.spot(entry.get(key)?));
        let from_level = entry.get("from_level").and_then(|node| {
            let level = node.integer(self.report, 0..=MAX_LEVEL)?;
            let what = format!("there is a home from level {level}");
            self.is_first(node, what, "keep one").then_some(level)
        });
        let keepers = entry.list(self.report, "npcs", usize::MAX);
        let npcs = BTreeSet::from_iter(keepers.iter().filter_map(|node| self.innkeeper(*node)));
        let asked = entry.list(self.report, "questions", QUESTIONS).into_iter();
        let questions = Vec::from_iter(asked.filter_map(|node| self.question(node)));
        if keepers.is_empty() && !questions.is_empty() {
            let message = "nobody asks this home's questions; name an innkeeper in its npcs";
            self.report.warn(entry.node, message);
        }
        entry.finish(self.report);
        let (key, name, spawn) = (key?, name?, spawn?);
        Some(Home { key, name, spawn, later_spawn, from_level, npcs, questions, room })
    }

    fn innkeeper(&mut self, node: Node<'_>) -> Option<i32> {
        let id = self.npcs.require(node, self.report)?;
        let kind = self.content.npcs.get(&id)?.record.r#type;
        if kind != NpcType::Inn {
            let is = NPCS.word("type", kind.into());
            return node.fail(self.report, format!("NPC {id} is of type {is}, so clients will not ask it for an inn; give it type = \"inn\""));
        }
        self.is_first(node, format!("NPC {id} keeps an inn"), "an NPC keeps only one").then_some(id)
    }

    fn question(&mut self, node: Node<'_>) -> Option<(String, String)> {
        let mut table = node.table(self.report)?;
        let [ask, answer] = ["ask", "answer"]
            .map(|key| table.require(self.report, key)?.game_text(self.report, MAX_CHAR as usize));
        table.finish(self.report);
        ask.zip(answer)
    }

    fn arena(&mut self, mut entry: Table<'_>) -> Option<(i32, Arena)> {
        let map = entry.require(self.report, "map").and_then(|node| {
            let id = node.integer(self.report, 1..=MAX_SHORT)?;
            if !self.content.maps.is_empty() && !self.content.maps.contains_key(&id) {
                return node.fail(self.report, format!("there is no map {id}"));
            }
            self.is_first(node, format!("map {id} has an arena"), "a map has only one")
                .then_some(id)
        });
        let seconds = entry.integer(self.report, "seconds", 1..=MAX_ARENA_SECONDS).unwrap_or(90);
        let block = entry.integer(self.report, "block", 1..=MAX_GATES).unwrap_or(2);
        let listed = entry.require(self.report, "gates");
        let nodes = listed.map(|node| node.short_list(self.report, MAX_GATES)).unwrap_or_default();
        if let Some(node) = listed.filter(|node| node.is_list() && nodes.is_empty()) {
            let message = "an arena needs a gate, such as { from = [1, 5], to = [3, 2] }";
            self.report.error(node, message);
        }
        let gates = nodes.into_iter().filter_map(|node| self.gate(node, map)).collect();
        let exit = entry.get("exit").and_then(|node| self.tile(node, map)).map(|spot| spot.tile);
        entry.finish(self.report);
        Some((map?, Arena { period_ms: 1000 * seconds, block, gates, exit }))
    }

    fn tile(&mut self, node: Node<'_>, map: Option<i32>) -> Option<Spot> {
        let tile = node.tile(self.report, "[x, y]")?;
        self.check(node, Spot { map: map?, tile })
    }

    fn gate(&mut self, node: Node<'_>, map: Option<i32>) -> Option<(Coords, Coords)> {
        let mut table = node.table(self.report)?;
        let [from, to] = ["from", "to"].map(|key| {
            let node = table.require(self.report, key)?;
            self.tile(node, map)
        });
        table.finish(self.report);
        let is_first =
            self.is_first(node, format!("{} has a gate", from?), "a tile leads to one place");
        is_first.then_some((from?.tile, to?.tile))
    }

    fn jail(&mut self, node: Node<'_>) -> Option<Spot> {
        let jail = self.spot(node)?;
        if jail.map == self.content.start.map {
            let message = "the jail is on the map where characters start, so scrolls will not work there; give it a map of its own";
            self.report.warn(node, message);
        }
        Some(jail)
    }
}
