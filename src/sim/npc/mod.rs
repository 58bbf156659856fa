//! The state of a map's NPCs. The submodules hold their rules.

mod ability;
mod act;
mod allies;
mod area;
mod boss;
mod brain;
mod classic;
mod hours;
mod hunter;
mod idle;
mod minion;
mod planner;
mod positioning;
mod rare;
mod reload;
mod router;
mod saved;
mod spawn;
mod strike;
mod summon;
mod tactical;
#[cfg(test)]
mod tests;
mod travel;
mod updates;

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use eolib::protocol::net::server::NpcMapInfo;
use eolib::protocol::r#pub::NpcType;
use eolib::protocol::{Coords, Direction};
use serde::{Deserialize, Serialize};

use self::brain::Mind;
use self::router::Router;
pub use self::updates::drop_npcs_from_view;
use crate::content::Content;
use crate::content::formula::{Figures, Var};
use crate::content::map::{Map, Spawn};
use crate::content::npc::{Ability, NpcKind, Phase, Tactics};
use crate::content::settings::Rules;
use crate::protocol::geometry::sees;
use crate::records::Respawn;
use crate::sim::SessionId;
use crate::sim::grid::Grid;
use crate::sim::scene::decision::{Aim, Decision, Intent};
use crate::sim::scene::{NpcsInView, Outcome, Player, Refusal};

/// A player who has attacked an NPC.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub struct Opponent {
    /// The player's session. A player id is not used, since a later login may inherit it.
    pub session: SessionId,
    pub damage: i64,
    last_attack_ms: i64,
}

#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Npc {
    /// The index that packets carry. It is from 1 to 252, and stays the same for the life of the
    /// map.
    pub index: i32,
    #[serde(skip)]
    pub kind: Arc<NpcKind>,
    #[serde(skip)]
    pub spawn: Arc<Spawn>,
    /// This is 0 while the NPC is dead.
    pub hp: i32,
    pub tile: Coords,
    pub direction: Direction,
    pub opponents: Vec<Opponent>,
    pub mind: Mind,
    pub decision: Decision,
    /// The phase is 0 until a loss of health has begun a later one.
    pub phase: usize,
    /// The indexes of the bosses that a child lives and dies with.
    bosses: Vec<i32>,
    /// A line that the NPC says at the next tick, regardless of its talk timer.
    pub outcry: Option<String>,
    /// The time between the NPC's acts, or `None` if it never acts.
    act_period_ms: Option<i64>,
    talks: bool,
    /// When the NPC is due, or was due if it is alive.
    respawn_at_ms: i64,
    next_act_ms: i64,
    next_talk_ms: i64,
    next_recovery_ms: i64,
    rest_until_ms: i64,
    /// The player who last struck the NPC, and when.
    #[serde(default)]
    pub claim: Option<(SessionId, i64)>,
    /// The players who have attacked the NPC in this fight, in a world with tables for each player.
    /// An opponent may only have attacked an ally, and is forgotten sooner.
    #[serde(default, skip_serializing_if = "BTreeSet::is_empty")]
    pub attackers: BTreeSet<SessionId>,
    /// The kind and tile of an NPC that an admin or an ability made, since no map gives them.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    summoned: Option<(i32, Coords)>,
    /// The damage of former opponents, in a world where that still earns a share of the kill.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    forgotten_damage: BTreeMap<SessionId, i64>,
    /// Whether the NPC is a minion that gives nothing when it is killed.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    is_worthless: bool,
    /// Whether the time is outside the hours or the event of its spawn, or of all its bosses.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    is_away: bool,
    /// Whether `kind` is the spawn's rare one.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    is_rare: bool,
    /// The last roll for a rare NPC, which is for this life, or the next if the NPC is dead.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    next_is_rare: Option<bool>,
}

impl Npc {
    /// Makes NPC number `member` of a spawn. The NPC starts dead.
    fn of(
        content: &Content,
        kind: &Arc<NpcKind>,
        spawn: Arc<Spawn>,
        index: i32,
        member: i32,
    ) -> Self {
        let usual_ms = content.rules.act_ms.get(spawn.speed as usize);
        Self {
            index,
            kind: kind.clone(),
            tile: spawn.tile,
            act_period_ms: usual_ms.map(|ms| kind.act_ms.unwrap_or((*ms).into())),
            talks: kind.phases().any(|phase| !phase.talk.is_empty())
                && member < (spawn.amount / content.rules.talkers_one_in).max(1),
            spawn,
            ..Self::default()
        }
    }

    pub fn is_alive(&self) -> bool {
        self.hp > 0
    }

    /// Returns the NPC's HP as a share of its maximum.
    fn health(&self) -> f64 {
        f64::from(self.hp) / f64::from(self.kind.max_hp())
    }

    fn phase(&self) -> &Phase {
        self.kind.phase(self.phase)
    }

    fn tactics(&self) -> Option<&Tactics> {
        self.phase().tactics()
    }

    pub fn ability(&self, aim: Aim) -> Option<&Ability> {
        self.tactics()?.abilities.get(aim.ability)
    }

    /// Describes the intent of the NPC's last decision.
    pub fn intent_in_words(&self) -> String {
        let ability = |aim| self.ability(aim).map_or("an ability", |ability| &ability.name);
        match self.decision.intent {
            Intent::Hold => "holds".into(),
            Intent::Rest { .. } => "rests".into(),
            Intent::Step(direction) => format!("steps {direction:?}").to_lowercase(),
            Intent::Attack(_) => "attacks".into(),
            Intent::WindUp(aim) => format!("winds up {}", ability(aim)),
            Intent::Land(aim) => format!("uses {}", ability(aim)),
        }
    }

    fn has_opponent(&self, session: SessionId) -> bool {
        self.opponents.iter().any(|opponent| opponent.session == session)
    }

    pub fn map_info(&self) -> NpcMapInfo {
        NpcMapInfo {
            index: self.index,
            id: self.kind.id,
            coords: self.tile,
            direction: self.direction,
        }
    }

    /// Returns the NPC's values for use in formulas.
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

    /// Applies a player's blow. The player becomes an opponent even if the blow misses.
    pub fn take_hit(&mut self, session: SessionId, damage: i32, now_ms: i64, content: &Content) {
        if content.drop_tables.iter().any(|table| table.is_for_each_player) {
            if self.opponents.is_empty() && self.hp == self.kind.max_hp() {
                self.attackers.clear();
            }
            self.attackers.insert(session);
        }
        self.hp -= damage;
        if !content.rules.npcs_recover_in_fights {
            self.next_recovery_ms = now_ms + content.rules.npc_recover_ms;
        }
        self.oppose(session, damage, now_ms);
    }

    /// Returns the damage by which each player has a claim to the kill.
    pub fn damage_by_player(&self) -> BTreeMap<SessionId, i64> {
        let mut damage = self.forgotten_damage.clone();
        for opponent in &self.opponents {
            *damage.entry(opponent.session).or_default() += opponent.damage;
        }
        damage
    }

    fn forget_idle_opponents(&mut self, now_ms: i64, rules: &Rules) {
        let is_idle = |it: &mut Opponent| now_ms - it.last_attack_ms >= self.kind.forget_ms;
        for Opponent { session, damage, .. } in self.opponents.extract_if(.., is_idle) {
            if rules.fights.forgotten_damage_counts {
                *self.forgotten_damage.entry(session).or_default() += damage;
            }
        }
    }

    fn oppose(&mut self, session: SessionId, damage: i32, now_ms: i64) {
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

/// Returns where the NPC of this index is in a list of them all.
fn position(index: i32) -> Option<usize> {
    usize::try_from(index).ok()?.checked_sub(1)
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Npcs {
    /// Every NPC, living or dead, in index order.
    all: Vec<Npc>,
    /// The NPCs whose act is held up by the cap on searches, longest wait first.
    waiting: Vec<i32>,
    /// The dead NPCs whose spawns a reload has removed. Each has index 0. If a later reload
    /// restores the spawns, these NPCs still wait out their respawn time.
    #[serde(skip)]
    absent: Vec<Npc>,
    /// The indexes of the living NPCs, by tile.
    #[serde(skip)]
    pub tiles: Grid<i32>,
    #[serde(skip)]
    buffers: act::Buffers,
    #[serde(skip)]
    router: Router,
    #[serde(skip)]
    idle: idle::IdleTimes,
    /// Whether any NPC is a child or can be a guard. If none is, most blows need no search for
    /// helpers.
    #[serde(skip)]
    has_protectors: bool,
    /// When the hours or the event of a spawn must next be looked at.
    #[serde(skip)]
    next_start_or_end_ms: i64,
}

/// The NPCs in a snapshot do not match the ones that its map spawns.
#[derive(Debug)]
pub struct OtherNpcs;

impl Npcs {
    /// Makes a map's NPCs. All start dead and due, so the map spawns them when it first wakes.
    pub fn new(content: &Content, map: &Map, respawns: &[Respawn], now_ms: i64) -> Self {
        let spawns =
            map.spawns.iter().filter_map(|spawn| Some((spawn, content.npcs.get(&spawn.npc)?)));
        let members = spawns.flat_map(|(spawn, kind)| {
            let spawn = Arc::new(spawn.clone());
            (0..spawn.amount).map(move |member| (spawn.clone(), kind, member))
        });
        let all = members.zip(1..).map(|((spawn, kind, member), index)| Npc {
            respawn_at_ms: now_ms,
            ..Npc::of(content, kind, spawn, index, member)
        });
        let mut all: Vec<Npc> = all.collect();
        let bosses: Vec<_> = all.iter().map(|npc| boss::bosses_of(npc, &all)).collect();
        all.iter_mut().zip(bosses).for_each(|(npc, bosses)| npc.bosses = bosses);
        let (waiting, absent, buffers, router, idle, has_protectors) = Default::default();
        let mut npcs = Self {
            all,
            waiting,
            absent,
            tiles: Grid::new(map),
            buffers,
            router,
            idle,
            has_protectors,
            next_start_or_end_ms: i64::MIN,
        };
        npcs.read_rows(respawns, &content.rules, now_ms);
        npcs.note_protectors();
        npcs
    }

    /// Takes the state of NPCs that were read from a snapshot, unless they are not this map's.
    pub fn restore(&mut self, saved: Self, content: &Content) -> Result<(), OtherNpcs> {
        self.all.extend(
            saved.all.iter().filter_map(|npc| Npc::summoned(content, npc.index, npc.summoned?)),
        );
        if !saved.all.iter().map(|npc| npc.index).eq(self.indexes()) {
            return Err(OtherNpcs);
        }
        for (npc, saved) in self.all.iter_mut().zip(saved.all) {
            *npc = Npc { kind: npc.kind.clone(), spawn: npc.spawn.clone(), ..saved };
            if npc.is_alive() {
                self.tiles.insert(npc.index, npc.tile);
            }
        }
        for index in self.indexes() {
            if self.get(index).is_some_and(|npc| npc.is_rare) {
                self.set_kind(content, index, true);
            }
        }
        self.waiting = saved.waiting;
        self.note_protectors();
        self.idle.wake_all();
        Ok(())
    }

    pub fn living(&self) -> impl Iterator<Item = &Npc> {
        self.all.iter().filter(|npc| npc.is_alive())
    }

    pub fn get(&self, index: i32) -> Option<&Npc> {
        self.all.get(position(index)?)
    }

    /// Returns an NPC that must be on the map.
    pub fn find(&self, index: i32) -> Outcome<&Npc> {
        self.get(index).ok_or(Refusal::Missing)
    }

    /// Returns the kind of the NPC with this index, if it is of this type and the player sees it.
    pub fn to_talk_to(&self, player: &Player, index: i32, wanted: NpcType) -> Outcome<i32> {
        let seen = self.get(index).filter(|npc| npc.is_alive() && sees(player.tile(), npc.tile));
        let npc = seen.filter(|npc| npc.kind.record.r#type == wanted).ok_or(Refusal::Ignored)?;
        Ok(npc.kind.id)
    }

    pub fn get_mut(&mut self, index: i32) -> Option<&mut Npc> {
        self.idle.wake(index);
        self.all.get_mut(position(index)?)
    }

    fn indexes(&self) -> std::ops::RangeInclusive<i32> {
        1..=crate::protocol::count(self.all.len())
    }

    /// Lets go of a player who has died or left.
    pub fn forget(&mut self, session: SessionId) {
        self.idle.wake_all();
        for Npc { opponents, attackers, forgotten_damage, mind, claim, .. } in &mut self.all {
            attackers.remove(&session);
            forgotten_damage.remove(&session);
            claim.take_if(|(claimant, _)| *claimant == session);
            opponents.retain(|opponent| opponent.session != session);
            mind.fight.forget(session);
            mind.called_against.take_if(|foe| *foe == session);
            if mind.target.take_if(|target| *target == session).is_some() {
                mind.fight.break_off();
            }
        }
    }
}

impl NpcsInView for Npcs {
    fn seen_where(&self, eye: Coords, wanted: impl Fn(Coords) -> bool) -> Vec<NpcMapInfo> {
        let seen = self.tiles.seen_where(eye, wanted);
        seen.filter_map(|(index, _)| Some(self.get(index)?.map_info())).collect()
    }
}
