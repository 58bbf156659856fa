//! What rules note as they run, for quests and for replays to look at afterwards.

use eolib::protocol::Coords;

use super::Arrival;
use super::decision::{Aim, Decision};
use crate::sim::SessionId;

/// Something that a player did, or that happened to them, which a quest may be waiting for.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum QuestEvent {
    Arrived(Arrival),
    Stepped,
    KilledNpc(i32),
    KilledPlayer,
    UsedItem(i32),
    UsedSpell(i32),
    /// Something that is saved has changed.
    Changed,
}

/// What a rule did, for the story of a replay. Each `npc` is an NPC's index, and each `hp` is the
/// HP left afterwards.
pub enum StoryEvent {
    Arrived { player: SessionId, tile: Coords },
    Left { player: SessionId },
    Swung { player: SessionId, npc: i32, damage: i32, hp: i32 },
    Cast { player: SessionId, spell: i32 },
    Fought { player: SessionId, victim: SessionId, damage: i32, hp: i32 },
    Spiked { player: SessionId, damage: i32, hp: i32 },
    PickedUp { player: SessionId, item: i32, amount: i32 },
    Dropped { player: SessionId, item: i32, amount: i32 },
    Spawned { npc: i32 },
    WentAway { npc: i32 },
    Decided { npc: i32, former: Option<SessionId>, decision: Decision },
    Struck { npc: i32, player: SessionId, aim: Option<Aim>, damage: i32, critical: bool, hp: i32 },
    WoundUp { npc: i32, aim: Aim },
    Fizzled { npc: i32, aim: Aim },
    Healed { npc: i32, aim: Aim, amount: i32, hp: i32 },
    AreaLanded { npc: i32, aim: Aim, victims: usize },
    Summoned { npc: i32, aim: Aim, minions: usize },
    Dismissed { npc: i32 },
    Rallied { npc: i32, against: SessionId, helpers: usize },
    Phase { npc: i32, phase: usize },
    Cried { npc: i32, line: String },
    Loot { npc: i32, owner: SessionId, item: i32, amount: i32 },
    Fell { npc: i32, boss: i32 },
}
