//! Loads and checks a world's files, and yields one immutable [`Content`].

pub(crate) mod commands;
pub(crate) mod document;
pub(crate) mod drops;
pub(crate) mod event;
pub(crate) mod files;
pub(crate) mod formula;
mod hints;
pub(crate) mod map;
pub(crate) mod names;
pub(crate) mod notice;
pub(crate) mod npc;
pub(crate) mod pubs;
pub(crate) mod quest;
pub(crate) mod recycling;
pub(crate) mod report;
pub(crate) mod rid;
pub(crate) mod services;
pub(crate) mod settings;
pub(crate) mod starter;
#[cfg(test)]
mod tests;
pub(crate) mod town;
pub(crate) mod traits;
pub(crate) mod weapon;
pub(crate) mod world;

use std::collections::BTreeMap;
use std::fmt;
use std::sync::Arc;

use eolib::protocol::Coords;
use eolib::protocol::r#pub::{EcfRecord, EifRecord, EsfRecord};
use serde::{Deserialize, Serialize};

use self::commands::Levels;
use self::drops::SharedTable;
use self::event::Events;
use self::files::Files;
use self::formula::Formulas;
use self::map::Map;
use self::names::Names;
use self::notice::Wording;
use self::npc::NpcKind;
use self::pubs::Pub;
use self::pubs::schema::SCHEMAS;
use self::quest::Quests;
use self::recycling::Recycling;
use self::services::{Shop, Trainer};
use self::settings::Rules;
use self::town::Town;
use self::weapon::Reach;
pub use self::world::{World, WorldError};

/// The version of the world folder that this release writes, and the newest that it reads.
pub(crate) const FORMAT: i32 = 1;

/// The class of every new character.
pub(crate) const FIRST_CLASS: i32 = 1;

/// Clients count this item as money.
pub(crate) const GOLD: i32 = 1;

/// A tile of a map.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Spot {
    pub map: i32,
    pub tile: Coords,
}

impl fmt::Display for Spot {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "map {} at ({}, {})", self.map, self.tile.x, self.tile.y)
    }
}

/// The number of each kind of thing in a world, with its label, in display order.
pub(crate) type Counts = Vec<(&'static str, usize)>;

/// Everything that the rules read and never change.
#[derive(Debug, Clone, PartialEq)]
pub(crate) struct Content {
    pub rules: Rules,
    /// Where characters start, and where those with no home respawn.
    pub start: Spot,
    pub news: Vec<String>,
    pub formulas: Formulas,
    pub items: BTreeMap<i32, EifRecord>,
    pub item_places: BTreeMap<i32, report::Place>,
    pub npcs: BTreeMap<i32, Arc<NpcKind>>,
    pub archetypes: Vec<String>,
    pub drop_tables: Vec<SharedTable>,
    pub events: Events,
    /// For each kind of NPC, how many spawn on each map.
    pub spawned: BTreeMap<i32, BTreeMap<i32, i32>>,
    pub classes: BTreeMap<i32, EcfRecord>,
    pub spells: BTreeMap<i32, EsfRecord>,
    pub shops: Vec<Shop>,
    pub trainers: Vec<Trainer>,
    pub recycling: Recycling,
    pub town: Town,
    pub quests: Arc<Quests>,
    pub command_levels: Levels,
    pub wording: Wording,
    /// The reach of each weapon whose entry gives one, by item.
    reaches: BTreeMap<i32, Reach>,
    /// Every map but Nirvana.
    pub maps: BTreeMap<i32, Arc<Map>>,
    /// The pubs, in the order of [`SCHEMAS`].
    pub pubs: [Pub; 4],
}

impl Content {
    /// Returns an item's name, which is empty if the world has no such item.
    pub fn item_name(&self, id: i32) -> &str {
        self.items.get(&id).map_or("", |item| &item.name)
    }

    /// Returns the class id to send to clients. A class that the world lacks becomes 0, since its
    /// id would disconnect EndlessClient.
    pub fn shown_class(&self, id: i32) -> i32 {
        if self.classes.contains_key(&id) { id } else { 0 }
    }

    pub fn map_name(&self, id: i32) -> &str {
        self.maps.get(&id).map_or("", |map| &map.name)
    }

    pub fn is_jail(&self, map: i32) -> bool {
        self.town.jail.is_some_and(|jail| jail.map == map)
    }

    pub fn shop_of(&self, npc: i32) -> Option<&Shop> {
        self.shops.iter().find(|shop| shop.npcs.contains(&npc))
    }

    pub fn trainer_of(&self, npc: i32) -> Option<&Trainer> {
        self.trainers.iter().find(|trainer| trainer.npcs.contains(&npc))
    }

    /// Returns the reach of a weapon, or of bare hands for item 0.
    pub fn reach_of(&self, weapon: i32) -> Reach {
        let usual = || self.items.get(&weapon).map_or(Reach::MELEE, Reach::usual);
        self.reaches.get(&weapon).copied().unwrap_or_else(usual)
    }

    pub fn named_items(&self) -> impl Iterator<Item = (i32, &str)> + Clone {
        self.items.iter().map(|(id, item)| (*id, item.name.as_str()))
    }

    pub fn named_npcs(&self) -> impl Iterator<Item = (i32, &str)> + Clone {
        self.npcs.iter().map(|(id, kind)| (*id, kind.record.name.as_str()))
    }

    pub fn item_names(&self) -> Names {
        Names::new("item", self.named_items())
    }

    pub fn npc_names(&self) -> Names {
        Names::new("NPC", self.named_npcs())
    }

    pub fn class_names(&self) -> Names {
        Names::new("class", self.classes.iter().map(|(id, class)| (*id, class.name.as_str())))
    }

    /// Finds an item's id by that id or a name, as on the command line.
    pub fn find_item(&self, text: &str) -> Result<i32, String> {
        Names::find_once(text, "item", self.named_items())
    }

    /// Finds a kind of NPC by an id or a name, as on the command line.
    pub fn find_npc(&self, text: &str) -> Result<&Arc<NpcKind>, String> {
        let id = Names::find_once(text, "NPC", self.named_npcs())?;
        self.npcs.get(&id).ok_or(format!("there is no NPC {id}"))
    }

    pub fn counts(&self) -> Counts {
        let maps = |count: fn(&Map) -> usize| self.maps.values().map(|map| count(map)).sum();
        let npcs = |count: fn(&NpcKind) -> usize| self.npcs.values().map(|kind| count(kind)).sum();
        let shared_rows: usize =
            self.drop_tables.iter().map(|table| table.drops.rows().len()).sum();
        let mut counts = vec![
            ("maps", self.maps.len()),
            ("emf_files", maps(|map| map.is_emf.into())),
            ("highest_map_id", self.maps.keys().next_back().map_or(0, |id| *id as usize)),
            ("items", self.items.len()),
            ("npcs", self.npcs.len()),
            ("spells", self.spells.len()),
            ("classes", self.classes.len()),
            ("spawn_rows", maps(|map| map.counts.spawn_rows)),
            ("npcs_spawned", maps(|map| map.counts.npcs_spawned)),
            ("warps", maps(|map| map.counts.warps)),
            ("doors", maps(|map| map.counts.doors)),
            ("chest_item_rows", maps(|map| map.counts.chest_item_rows)),
            ("signs", maps(|map| map.counts.signs)),
            ("npcs_with_drops", npcs(|kind| (kind.own_drop_rows() > 0).into())),
            ("drop_rows", npcs(NpcKind::own_drop_rows) + shared_rows),
            ("shops", self.shops.len()),
            ("trade_rows", self.shops.iter().map(|shop| shop.trades.len()).sum()),
            ("craft_rows", self.shops.iter().map(|shop| shop.crafts.len()).sum()),
            ("skill_masters", self.trainers.len()),
            ("skill_rows", self.trainers.iter().map(|trainer| trainer.skills.len()).sum()),
            ("talking_npcs", npcs(|kind| (!kind.first_phase.talk.is_empty()).into())),
            ("talk_messages", npcs(|kind| kind.first_phase.talk.len())),
            ("homes", self.town.homes.len()),
            ("arenas", self.town.arenas.len()),
        ];
        counts.extend(self.quests.counts());
        counts
    }

    /// Returns the pubs and maps, as clients and other servers read them.
    pub fn export(&self) -> Files {
        let maps = self.maps.values().map(|map| (map_file_name(map.id), map.file.clone()));
        let mut files = Files::from_iter(maps);
        for (schema, built) in SCHEMAS.iter().zip(&self.pubs) {
            for (part, file) in (1..).zip(&built.files) {
                files.insert(format!("pub/{}", schema.file_name(part)), file.clone());
            }
        }
        files
    }
}

pub(crate) fn map_file_name(id: i32) -> String {
    format!("maps/{id:05}.emf")
}

/// Returns the id that a name such as `00012.emf` gives a map.
pub(crate) fn map_id_of(file_name: &str) -> Option<i32> {
    files::id_in_name(file_name, "emf").filter(|id| *id != map::NIRVANA)
}
