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
    /// The index that tells this NPC from the others on its map.
    pub index: i32,
    /// The id of its kind in the NPC pub.
    pub id: i32,
    /// The name of its kind.
    pub name: String,
    /// The position on the map, as `(x, y)`.
    pub tile: (i32, i32),
}

/// Another player in view.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct Player {
    /// The id that packets know the player by.
    pub id: i32,
    /// Their character's name, in lower case.
    pub name: String,
    /// The position on the map, as `(x, y)`.
    pub tile: (i32, i32),
}

/// A stack of items on the ground.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct Stack {
    /// The index that packets know the stack by.
    pub uid: i32,
    /// The item's id.
    pub item: i32,
    /// The item's name.
    pub name: String,
    /// The number of items in the stack.
    pub amount: i32,
    /// The position on the map, as `(x, y)`.
    pub tile: (i32, i32),
}

/// A trade that the bot has been asked for, or is in.
#[derive(Debug, Clone, Copy)]
pub(super) struct Trade {
    pub partner: i32,
    pub is_open: bool,
}

/// What a bot has been told, and nothing more.
///
/// A view applies each packet as eoweb does, so it shows the numbers that a player would see. Its
/// records of chat, kills and loot keep their last 1,000 entries.
#[derive(Debug, Clone, Default)]
pub struct View {
    pub(crate) name: String,
    pub(super) player_id: i32,
    pub(super) map: Option<Arc<Map>>,
    pub(super) pubs: Arc<Pubs>,
    pub(super) tile: Coords,
    pub(super) direction: Direction,
    /// The tile of a step that the server has not answered yet.
    pub(super) stepping_to: Option<Coords>,
    pub(super) seat: SitState,
    /// This is true from a fatal blow until the warp that follows.
    pub(super) is_dead: bool,
    /// The reason why the connection ended, if it has.
    pub(crate) closed: Option<String>,
    hp: i32,
    max_hp: i32,
    tp: i32,
    max_tp: i32,
    stats: CharacterBaseStats,
    secondary_stats: CharacterSecondaryStats,
    stat_points: i32,
    skill_points: i32,
    weight: Weight,
    pub(crate) worn: Worn,
    /// The level of each known spell, by its id.
    pub(crate) spells: BTreeMap<i32, i32>,
    level: i32,
    experience: i32,
    deaths: u32,
    /// The map of the last death.
    pub(crate) died_on: Option<i32>,
    inventory: BTreeMap<i32, i32>,
    pub(super) players: BTreeMap<i32, Player>,
    pub(super) npcs: BTreeMap<i32, Npc>,
    pub(super) ground: BTreeMap<i32, Stack>,
    pub(crate) chest: Vec<ThreeItem>,
    party: Vec<PartyMember>,
    /// The type and the sender of the last party request that the bot has not answered.
    pub(super) party_request: Option<(PartyRequestType, i32)>,
    pub(super) trade: Option<Trade>,
    /// The tag of the bot's guild, which may be padded.
    guild: String,
    /// The tag and name of the last guild that the bot proposed.
    pub(super) proposed_guild: (String, String),
    pub(crate) heard: Vec<String>,
    kills: Vec<i32>,
    /// The number of kills by NPC id, which unlike `kills` forgets none.
    pub(crate) kill_counts: BTreeMap<i32, i64>,
    loot: Vec<Stack>,
    /// Set if the last packet was a kill without experience. It holds the NPC's id, and whether the
    /// packet named this player.
    just_killed: Option<(i32, bool)>,
}

pub(super) fn coords((x, y): (i32, i32)) -> Coords {
    at(x, y)
}

pub(super) fn same_name(a: &str, b: &str) -> bool {
    a.to_lowercase() == b.to_lowercase()
}

impl View {
    /// Returns the id that packets know the bot by.
    pub fn player_id(&self) -> i32 {
        self.player_id
    }

    /// Returns whether the connection is still open.
    pub fn is_connected(&self) -> bool {
        self.closed.is_none()
    }

    /// Returns the id of the bot's map. A client is never told of Nirvana, so a dead bot keeps its
    /// last map.
    pub fn map(&self) -> i32 {
        self.map.as_ref().map_or(0, |map| map.id)
    }

    /// Returns the bot's tile, as `(x, y)`.
    pub fn tile(&self) -> (i32, i32) {
        (self.tile.x, self.tile.y)
    }

    /// Returns whether the bot is sitting, on the floor or on a chair.
    pub fn is_sitting(&self) -> bool {
        self.seat != SitState::Stand
    }

    /// Returns the bot's hit points.
    pub fn hp(&self) -> i32 {
        self.hp
    }

    /// Returns the bot's maximum hit points.
    pub fn max_hp(&self) -> i32 {
        self.max_hp
    }

    /// Returns the bot's level.
    pub fn level(&self) -> i32 {
        self.level
    }

    /// Returns the bot's total experience.
    pub fn experience(&self) -> i32 {
        self.experience
    }

    /// Returns the number of times that the bot has died on this connection.
    pub fn deaths(&self) -> u32 {
        self.deaths
    }

    /// Returns how many items of this name the bot carries.
    pub fn holds(&self, item: &str) -> i32 {
        self.carried(item).fold(0, |total, (_, amount)| total.saturating_add(amount))
    }

    /// Returns the amounts that the bot carries, by item id.
    pub fn inventory(&self) -> &BTreeMap<i32, i32> {
        &self.inventory
    }

    /// Returns the other players in view.
    pub fn players(&self) -> impl Iterator<Item = &Player> {
        self.players.values()
    }

    /// Returns the NPCs in view.
    pub fn npcs(&self) -> impl Iterator<Item = &Npc> {
        self.npcs.values()
    }

    /// Returns the stacks on the ground in view.
    pub fn ground(&self) -> impl Iterator<Item = &Stack> {
        self.ground.values()
    }

    /// Returns the amounts in the chest that the bot was last told about, by item name.
    pub fn chest(&self) -> BTreeMap<String, i32> {
        self.by_name(&self.chest)
    }

    /// Returns the members of the bot's party, itself included. The list is empty outside a party.
    pub fn party(&self) -> &[PartyMember] {
        &self.party
    }

    /// Returns the tag of the bot's guild, or `None` if it is in no guild.
    pub fn guild(&self) -> Option<&str> {
        Some(self.guild.trim()).filter(|tag| !tag.is_empty())
    }

    /// Returns whether the bot's trade window is open.
    pub fn is_trading(&self) -> bool {
        self.trade.is_some_and(|trade| trade.is_open)
    }

    /// Returns whether a player, an NPC or the server has said exactly this line to the bot, on any
    /// channel.
    pub fn heard(&self, line: &str) -> bool {
        self.heard.iter().any(|heard| heard == line)
    }

    /// Returns the NPC id of each kill that the bot has made on this connection, in order.
    pub fn kills(&self) -> &[i32] {
        &self.kills
    }

    /// Returns the drops that kills have awarded to the bot on this connection, in order, whether
    /// or not it picked them up.
    pub fn loot(&self) -> &[Stack] {
        &self.loot
    }

    /// Returns the name of an item, which is empty if the pub has no such id.
    pub fn item_name(&self, id: i32) -> &str {
        self.pubs.item(id).map_or("", |record| &record.name)
    }

    /// Returns the name of a kind of NPC, which is empty if the pub has no such id.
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

    /// Returns the id of the player with this name, who is the bot itself or someone in view.
    pub(super) fn player_named(&self, name: &str) -> Option<i32> {
        let other = self.players().find(|player| same_name(&player.name, name));
        same_name(&self.name, name).then_some(self.player_id).or(other.map(|player| player.id))
    }

    /// Returns the index of the nearest NPC with this name.
    pub(super) fn npc_named(&self, name: &str) -> Option<i32> {
        self.nearest_npc(|npc| same_name(&npc.name, name))
    }

    /// Returns the index of the nearest NPC that `is_wanted` accepts.
    pub(super) fn nearest_npc(&self, is_wanted: impl Fn(&Npc) -> bool) -> Option<i32> {
        let wanted = self.npcs().filter(|npc| is_wanted(npc));
        wanted.min_by_key(|npc| distance(self.tile, coords(npc.tile))).map(|npc| npc.index)
    }

    /// Returns whether a tile of the bot's map has a door.
    pub(super) fn has_door(&self, tile: Coords) -> bool {
        self.map.as_ref().and_then(|map| map.warp(tile)).is_some_and(|warp| warp.door > 0)
    }

    pub(super) fn carried(&self, name: &str) -> impl Iterator<Item = (i32, i32)> {
        let carried = self.inventory.iter().map(|(id, amount)| (*id, *amount));
        carried.filter(move |(id, _)| same_name(self.item_name(*id), name))
    }
}
