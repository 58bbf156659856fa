//! The NPCs of a map: their state here, and their rules in the files beside it.

mod act;
mod brain;
mod classic;
mod spawn;
#[cfg(test)]
mod tests;
mod updates;

use std::sync::Arc;

use eolib::protocol::net::server::NpcMapInfo;
use eolib::protocol::{Coords, Direction};

use super::SessionId;
use super::grid::Grid;
use super::save::Respawn;
use crate::content::Content;
use crate::content::formula::{Figures, Var};
use crate::content::map::{Map, Spawn};
use crate::content::npc::NpcKind;

/// A player who has attacked an NPC.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) struct Opponent {
    /// Never a player id, which the next login may inherit.
    pub session: SessionId,
    pub damage: i64,
    last_attack_ms: i64,
}

pub(super) struct Npc {
    /// On the wire: 1 to 252, and the same for the life of the map.
    pub index: i32,
    pub kind: Arc<NpcKind>,
    pub spawn: Spawn,
    /// 0 while it is dead.
    pub hp: i32,
    pub tile: Coords,
    pub direction: Direction,
    pub opponents: Vec<Opponent>,
    /// `None` if it never acts.
    act_period_ms: Option<i64>,
    talks: bool,
    respawn_at_ms: i64,
    next_act_ms: i64,
    next_talk_ms: i64,
    next_recovery_ms: i64,
    rest_until_ms: i64,
}

impl Npc {
    pub fn is_alive(&self) -> bool {
        self.hp > 0
    }

    pub fn map_info(&self) -> NpcMapInfo {
        NpcMapInfo {
            index: self.index,
            id: self.kind.id,
            coords: self.tile,
            direction: self.direction,
        }
    }

    /// What a formula can know of it.
    pub fn figures(&self, map: i32) -> Figures {
        let record = &self.kind.record;
        Figures::NONE.with([
            (Var::Npc, 1),
            (Var::Level, record.level),
            (Var::Hp, self.hp),
            (Var::MaxHp, self.kind.max_hp()),
            (Var::MinDamage, record.min_damage),
            (Var::MaxDamage, record.max_damage),
            (Var::Accuracy, record.accuracy),
            (Var::Evade, record.evade),
            (Var::Armor, record.armor),
            (Var::Map, map),
            (Var::X, self.tile.x),
            (Var::Y, self.tile.y),
            (Var::Direction, self.direction.into()),
        ])
    }

    /// Takes a blow, which makes an opponent even when it misses.
    pub fn suffer(&mut self, session: SessionId, damage: i32, now_ms: i64, recover_ms: i64) {
        self.hp -= damage;
        self.next_recovery_ms = now_ms + recover_ms;
        let earlier = self
            .opponents
            .iter()
            .find(|opponent| opponent.session == session)
            .map_or(0, |opponent| opponent.damage);
        self.opponents.retain(|opponent| opponent.session != session);
        self.opponents.push(Opponent {
            session,
            damage: earlier + i64::from(damage),
            last_attack_ms: now_ms,
        });
    }
}

pub(super) struct Npcs {
    /// In index order.
    all: Vec<Npc>,
    /// The indexes of the living.
    pub tiles: Grid<i32>,
}

impl Npcs {
    /// All start dead and due, so the first wake-up spawns them.
    pub fn new(content: &Content, map: &Map, respawns: &[Respawn], now_ms: i64) -> Self {
        let spawns =
            map.spawns.iter().filter_map(|spawn| Some((spawn, content.npcs.get(&spawn.npc)?)));
        let members = spawns
            .flat_map(|(spawn, kind)| (0..spawn.amount).map(move |member| (spawn, kind, member)));
        let all = members.zip(1..).map(|((spawn, kind, member), index)| {
            let saved =
                respawns.iter().find(|respawn| (respawn.slot, respawn.npc) == (index, kind.id));
            let period_ms = content
                .rules
                .act_ms
                .get(spawn.speed as usize)
                .map(|ms| kind.act_ms.unwrap_or((*ms).into()));
            Npc {
                index,
                kind: kind.clone(),
                spawn: *spawn,
                hp: 0,
                tile: spawn.tile,
                direction: Direction::Down,
                opponents: Vec::new(),
                act_period_ms: period_ms,
                talks: !kind.talk.is_empty()
                    && member < (spawn.amount / content.rules.talkers_one_in).max(1),
                // Never longer than a whole respawn, in case the clock or the spawn has changed.
                respawn_at_ms: saved.map_or(now_ms, |saved| {
                    saved.at_ms.min(now_ms + 1000 * i64::from(spawn.seconds))
                }),
                next_act_ms: 0,
                next_talk_ms: 0,
                next_recovery_ms: 0,
                rest_until_ms: 0,
            }
        });
        Self { all: all.collect(), tiles: Grid::new(map) }
    }

    pub fn get(&self, index: i32) -> Option<&Npc> {
        self.all.get(usize::try_from(index).ok()?.checked_sub(1)?)
    }

    pub fn get_mut(&mut self, index: i32) -> Option<&mut Npc> {
        self.all.get_mut(usize::try_from(index).ok()?.checked_sub(1)?)
    }

    fn indexes(&self) -> std::ops::RangeInclusive<i32> {
        1..=crate::packet::count(self.all.len())
    }

    /// Lets go of a player who has died or left.
    pub fn forget(&mut self, session: SessionId) {
        self.all
            .iter_mut()
            .for_each(|npc| npc.opponents.retain(|opponent| opponent.session != session));
    }
}
