//! What a bot has been told of itself and of its surroundings.

mod character;
mod learn;

use std::collections::BTreeMap;
use std::sync::Arc;

use eolib::protocol::net::server::{
    CharacterBaseStats, CharacterSecondaryStats, PartyMember, SitState,
};
use eolib::protocol::net::{PartyRequestType, ThreeItem, Weight};
use eolib::protocol::{Coords, Direction};

use self::character::Worn;
pub(super) use self::character::slots;
pub(super) use self::learn::moves_somebody;
use super::files::Pubs;
use crate::content::map::Map;
use crate::protocol::geometry::{ahead, at, distance};

/// An NPC in view.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct Npc {
    /// Which of its map's NPCs it is.
    pub index: i32,
    /// Its kind.
    pub id: i32,
    /// The name of its kind.
    pub name: String,
    /// As `(x, y)`.
    pub tile: (i32, i32),
}

/// Another player in view.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct Player {
    /// The id that packets know them by.
    pub id: i32,
    /// Their character's name, in lower case.
    pub name: String,
    /// As `(x, y)`.
    pub tile: (i32, i32),
}

/// A stack of items on the ground.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct Stack {
    /// The index that packets know it by.
    pub uid: i32,
    /// The item's id.
    pub item: i32,
    /// The item's name.
    pub name: String,
    /// How many there are.
    pub amount: i32,
    /// As `(x, y)`.
    pub tile: (i32, i32),
}

/// A trade that it has been asked for, or is in.
#[derive(Debug, Clone, Copy)]
pub(super) struct Trade {
    pub partner: i32,
    pub is_open: bool,
}

/// What a bot has been told, and nothing more. The lists of what has happened keep their last
/// 1,000 entries.
#[derive(Debug, Clone, Default)]
pub struct View {
    pub(super) name: String,
    pub(super) player_id: i32,
    pub(super) map: Option<Arc<Map>>,
    pub(super) pubs: Arc<Pubs>,
    pub(super) tile: Coords,
    pub(super) direction: Direction,
    /// A step that the server has not judged yet.
    pub(super) stepping_to: Option<Coords>,
    pub(super) seat: SitState,
    /// From a fatal blow until the warp that follows.
    pub(super) is_dead: bool,
    /// Why the connection ended.
    pub(super) closed: Option<String>,
    hp: i32,
    max_hp: i32,
    tp: i32,
    max_tp: i32,
    stats: CharacterBaseStats,
    secondary_stats: CharacterSecondaryStats,
    stat_points: i32,
    skill_points: i32,
    weight: Weight,
    worn: Worn,
    /// Levels by spell id.
    pub(super) spells: BTreeMap<i32, i32>,
    level: i32,
    experience: i32,
    deaths: u32,
    inventory: BTreeMap<i32, i32>,
    pub(super) players: BTreeMap<i32, Player>,
    pub(super) npcs: BTreeMap<i32, Npc>,
    pub(super) ground: BTreeMap<i32, Stack>,
    chest: Vec<ThreeItem>,
    party: Vec<PartyMember>,
    /// The last one that it has not answered, and from whom.
    pub(super) party_request: Option<(PartyRequestType, i32)>,
    pub(super) trade: Option<Trade>,
    /// Its tag, which may be padded.
    guild: String,
    /// The tag and name of the last one that it proposed.
    pub(super) proposed_guild: (String, String),
    heard: Vec<String>,
    kills: Vec<i32>,
    loot: Vec<Stack>,
    /// The kind of NPC in the last packet, if that was a kill without experience, and whether
    /// it named this player.
    just_slain: Option<(i32, bool)>,
}

pub(super) fn coords((x, y): (i32, i32)) -> Coords {
    at(x, y)
}

pub(super) fn same_name(a: &str, b: &str) -> bool {
    a.to_lowercase() == b.to_lowercase()
}

impl View {
    /// The id that packets know it by.
    pub fn player_id(&self) -> i32 {
        self.player_id
    }

    /// False once the connection has ended.
    pub fn is_connected(&self) -> bool {
        self.closed.is_none()
    }

    /// The id of its map. A client is never told of Nirvana, so the dead keep their last one.
    pub fn map(&self) -> i32 {
        self.map.as_ref().map_or(0, |map| map.id)
    }

    /// As `(x, y)`.
    pub fn tile(&self) -> (i32, i32) {
        (self.tile.x, self.tile.y)
    }

    /// Whether it sits, on the floor or on a chair.
    pub fn is_sitting(&self) -> bool {
        self.seat != SitState::Stand
    }

    /// Its hit points.
    pub fn hp(&self) -> i32 {
        self.hp
    }

    /// Its hit points when unhurt.
    pub fn max_hp(&self) -> i32 {
        self.max_hp
    }

    /// Its level.
    pub fn level(&self) -> i32 {
        self.level
    }

    /// Its experience in total.
    pub fn experience(&self) -> i32 {
        self.experience
    }

    /// How often it has died on this connection.
    pub fn deaths(&self) -> u32 {
        self.deaths
    }

    /// How many it carries of the items with this name.
    pub fn holds(&self, item: &str) -> i32 {
        self.carried(item).fold(0, |total, (_, amount)| total.saturating_add(amount))
    }

    /// What it carries: amounts by item id.
    pub fn inventory(&self) -> &BTreeMap<i32, i32> {
        &self.inventory
    }

    /// The other players in view.
    pub fn players(&self) -> impl Iterator<Item = &Player> {
        self.players.values()
    }

    /// The NPCs in view.
    pub fn npcs(&self) -> impl Iterator<Item = &Npc> {
        self.npcs.values()
    }

    /// The stacks in view.
    pub fn ground(&self) -> impl Iterator<Item = &Stack> {
        self.ground.values()
    }

    /// What it was last told is in a chest: amounts by item name.
    pub fn chest(&self) -> BTreeMap<String, i32> {
        self.by_name(&self.chest)
    }

    /// The members of its party, itself included; empty if it is in none.
    pub fn party(&self) -> &[PartyMember] {
        &self.party
    }

    /// The tag of its guild.
    pub fn guild(&self) -> Option<&str> {
        Some(self.guild.trim()).filter(|tag| !tag.is_empty())
    }

    /// Whether its trade window is open.
    pub fn is_trading(&self) -> bool {
        self.trade.is_some_and(|trade| trade.is_open)
    }

    /// Whether a player, an NPC or the server has said exactly this to it, on any channel.
    pub fn heard(&self, line: &str) -> bool {
        self.heard.iter().any(|heard| heard == line)
    }

    /// The kinds of the NPCs that it has killed on this connection, in order.
    pub fn kills(&self) -> &[i32] {
        &self.kills
    }

    /// The drops that kills have awarded to it on this connection, picked up or not, in order.
    pub fn loot(&self) -> &[Stack] {
        &self.loot
    }

    /// The name of an item; empty if the pub has no such id.
    pub fn item_name(&self, id: i32) -> &str {
        self.pubs.item(id).map_or("", |record| &record.name)
    }

    /// The name of a kind of NPC; empty if the pub has no such id.
    pub fn npc_name(&self, id: i32) -> &str {
        self.pubs.npc(id).map_or("", |record| &record.name)
    }

    pub(super) fn ahead(&self, direction: Direction) -> Coords {
        ahead(self.tile, direction)
    }

    pub(super) fn is_own_loot(&self, stack: &Stack) -> bool {
        self.loot.contains(stack)
    }

    pub(super) fn amount(&self, item: i32) -> i32 {
        self.inventory.get(&item).copied().unwrap_or(0)
    }

    pub(super) fn by_name(&self, items: &[ThreeItem]) -> BTreeMap<String, i32> {
        let mut amounts = BTreeMap::<String, i32>::new();
        for item in items {
            let total = amounts.entry(self.item_name(item.id).into()).or_default();
            *total = total.saturating_add(item.amount);
        }
        amounts
    }

    /// Itself, or a player in view.
    pub(super) fn player_named(&self, name: &str) -> Option<i32> {
        let other = self.players().find(|player| same_name(&player.name, name));
        same_name(&self.name, name).then_some(self.player_id).or(other.map(|player| player.id))
    }

    /// The index of the nearest one.
    pub(super) fn npc_named(&self, name: &str) -> Option<i32> {
        let named = self.npcs().filter(|npc| same_name(&npc.name, name));
        named.min_by_key(|npc| distance(self.tile, coords(npc.tile))).map(|npc| npc.index)
    }

    pub(super) fn carried(&self, name: &str) -> impl Iterator<Item = (i32, i32)> {
        let carried = self.inventory.iter().map(|(id, amount)| (*id, *amount));
        carried.filter(move |(id, _)| same_name(self.item_name(*id), name))
    }
}
