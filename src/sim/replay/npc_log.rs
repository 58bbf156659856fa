//! Counts what each kind of NPC does, for scenarios to ask about.

use std::collections::{BTreeMap, BTreeSet};

use crate::sim::scene::StoryEvent;
use crate::sim::scene::decision::{Aim, Mark};
use crate::sim::{MapSim, SessionId};

/// Something that an NPC did. Players and abilities are named in lower case.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord)]
pub enum NpcAct {
    Appears,
    Targets(String),
    /// A blow at a player, whether or not it hurt.
    Attacks(String),
    Hits(String),
    Kills(String),
    /// An ability landed.
    Uses(String),
    Heals,
    /// This is counted once for each minion.
    Summons,
    CallsForHelp,
    /// Phases count from 1.
    EntersPhase(usize),
    /// A player killed it.
    Dies,
    /// A player killed it, and it was not a minion that gives nothing.
    RollsLoot,
    /// This is counted once for a kill, however many stacks of the item it left.
    Drops(i32),
}

/// Call [`begin_step`](Self::begin_step) before each step of a map, and
/// [`end_step`](Self::end_step) after it.
#[derive(Default)]
pub struct NpcLog {
    /// A player who is killed has left the map by the end of the step, so names are kept here.
    names: BTreeMap<SessionId, String>,
    counts: BTreeMap<(i32, NpcAct), i64>,
}

impl NpcLog {
    pub fn count(&self, kind: i32, act: &NpcAct) -> i64 {
        self.counts.get(&(kind, act.clone())).copied().unwrap_or(0)
    }

    pub fn begin_step(sim: &mut MapSim) {
        sim.scene.story = Some(Vec::new());
    }

    pub fn end_step(&mut self, sim: &mut MapSim) {
        let mut dropped = BTreeSet::new();
        for event in sim.scene.story.take().unwrap_or_default() {
            if matches!(event, StoryEvent::Loot { npc, item, .. } if !dropped.insert((npc, item))) {
                continue;
            }
            if let StoryEvent::Arrived { player, .. } = event
                && let Some(arrived) = sim.scene.players.get(&player)
            {
                self.names.insert(player, arrived.character.name.clone());
            }
            let Some((index, acts)) = self.acts(sim, event) else { continue };
            let Some(npc) = sim.npcs.get(index) else { continue };
            for act in acts {
                *self.counts.entry((npc.kind.id, act)).or_default() += 1;
            }
        }
    }

    /// Returns the index of the NPC that an event is about, and what that NPC did.
    fn acts(&self, sim: &MapSim, event: StoryEvent) -> Option<(i32, Vec<NpcAct>)> {
        use NpcAct::*;
        let name = |session| self.names.get(&session).cloned();
        let uses = |npc, aim: Aim| Some(Uses(sim.npcs.get(npc)?.ability(aim)?.name.to_lowercase()));
        let (npc, acts) = match event {
            StoryEvent::Spawned { npc } => (npc, vec![Some(Appears)]),
            StoryEvent::Decided { npc, former, decision } if former != decision.target => {
                (npc, vec![decision.target.and_then(name).map(Targets)])
            }
            StoryEvent::Struck { npc, player, aim, damage, hp, .. } => {
                // An area counts as one use, however many it catches.
                let aim = aim.filter(|aim| !matches!(aim.mark, Mark::Area(_)));
                let acts = vec![
                    name(player).map(Attacks),
                    name(player).filter(|_| damage > 0).map(Hits),
                    name(player).filter(|_| damage > 0 && hp == 0).map(Kills),
                    aim.and_then(|aim| uses(npc, aim)),
                ];
                (npc, acts)
            }
            StoryEvent::AreaLanded { npc, aim, .. } => (npc, vec![uses(npc, aim)]),
            StoryEvent::Healed { npc, aim, .. } => (npc, vec![Some(Heals), uses(npc, aim)]),
            StoryEvent::Summoned { npc, aim, minions: minions @ 1.. } => {
                (npc, [vec![Some(Summons); minions], vec![uses(npc, aim)]].concat())
            }
            StoryEvent::Rallied { npc, .. } => (npc, vec![Some(CallsForHelp)]),
            StoryEvent::Phase { npc, phase } => (npc, vec![Some(EntersPhase(phase + 1))]),
            StoryEvent::Swung { npc, hp: 0, .. } => {
                (npc, vec![Some(Dies), sim.npcs.get(npc)?.gives_rewards().then_some(RollsLoot)])
            }
            StoryEvent::Loot { npc, item, .. } => (npc, vec![Some(Drops(item))]),
            _ => return None,
        };
        Some((npc, acts.into_iter().flatten().collect()))
    }
}
