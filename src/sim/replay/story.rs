//! Tells what happens on a map in words.

use std::collections::BTreeMap;

use crate::protocol::geometry::pair;
use crate::sim::scene::StoryEvent;
use crate::sim::scene::decision::{Aim, Decision, Mark, Reason};
use crate::sim::{MapSim, SessionId};

/// The names of players who have left are kept until there are this many names.
const MAX_NAMES: usize = 65_536;

pub(super) struct Narrator {
    names: BTreeMap<SessionId, String>,
    /// The last reason reported for each NPC, so that an ongoing activity is reported only once.
    last_told: BTreeMap<i32, Reason>,
}

pub(super) fn npc_name(sim: &MapSim, index: i32) -> String {
    format!("{} {index}", sim.npcs.get(index).map_or("NPC", |npc| &npc.kind.record.name))
}

/// Formats a reason with the label of its rule, as in "blocked, H6".
pub(super) fn reason_in_words(reason: Reason) -> String {
    let (rule, words) = reason.explain();
    format!("{words}, {rule}")
}

/// Returns the verb for what an NPC does to its target. Returns `None` for a reason that needs no
/// line, such as one that leads to a blow.
fn verb_for(reason: Reason) -> Option<&'static str> {
    Some(match reason {
        Reason::Grudge | Reason::Closest | Reason::Route => "chases",
        Reason::NoRoute | Reason::Blocked => "stops short of",
        Reason::Replanned => "finds a new way to",
        Reason::OutOfRange => "closes in on",
        Reason::TooClose => "backs away from",
        Reason::Panic | Reason::Fleeing => "runs from",
        Reason::Cornered => "turns on",
        Reason::Guarding => "stands in the way of",
        Reason::Flanking => "circles",
        _ => return None,
    })
}

impl Narrator {
    pub fn new(sim: &MapSim) -> Self {
        let mut narrator = Self { names: BTreeMap::new(), last_told: BTreeMap::new() };
        sim.scene.players.keys().for_each(|session| narrator.meet(sim, *session));
        narrator
    }

    fn meet(&mut self, sim: &MapSim, session: SessionId) {
        if self.names.len() >= MAX_NAMES {
            self.names.retain(|session, _| sim.scene.players.contains_key(session));
        }
        if let Some(player) = sim.scene.players.get(&session) {
            self.names.insert(session, crate::protocol::text::capitalized(&player.character.name));
        }
    }

    pub fn name(&self, session: SessionId) -> &str {
        self.names.get(&session).map_or("someone who has left", String::as_str)
    }

    pub fn has_met(&self, name: &str) -> bool {
        self.names.values().any(|known| known.eq_ignore_ascii_case(name))
    }

    fn mark(&self, sim: &MapSim, aim: Aim) -> String {
        match aim.mark {
            Mark::Player(session) => self.name(session).into(),
            Mark::Ally(index) => npc_name(sim, index),
            Mark::Area(centre) => format!("the tiles round {:?}", pair(centre)),
            Mark::Itself => "itself".into(),
        }
    }

    /// Describes an event, or returns `None` if it is not worth a line. `sim` is the map after the
    /// step.
    pub fn tell(&mut self, sim: &MapSim, event: StoryEvent) -> Option<String> {
        let who = |index| npc_name(sim, index);
        let ability = |index, aim| Some(&sim.npcs.get(index)?.ability(aim)?.name);
        let goods =
            |item, amount| Some(format!("{amount} {}", sim.scene.content.items.get(&item)?.name));
        Some(match event {
            StoryEvent::Arrived { player, tile } => {
                self.meet(sim, player);
                format!("{} arrives at {:?}", self.name(player), pair(tile))
            }
            StoryEvent::Left { player } => format!("{} leaves", self.name(player)),
            StoryEvent::Swung { player, npc, damage, hp } => {
                blow(self.name(player), &who(npc), "", damage, hp)
            }
            StoryEvent::Cast { player, spell } => {
                format!(
                    "{} casts {}",
                    self.name(player),
                    sim.scene.content.spells.get(&spell)?.name
                )
            }
            StoryEvent::Fought { player, victim, damage, hp } => {
                blow(self.name(player), self.name(victim), "", damage, hp)
            }
            StoryEvent::Spiked { player, damage, hp } => {
                blow("A spike", self.name(player), "", damage, hp)
            }
            StoryEvent::PickedUp { player, item, amount } => {
                format!("{} picks up {}", self.name(player), goods(item, amount)?)
            }
            StoryEvent::Dropped { player, item, amount } => {
                format!("{} puts down {}", self.name(player), goods(item, amount)?)
            }
            StoryEvent::WentAway { npc } => format!("{} leaves: its time is over", who(npc)),
            StoryEvent::Spawned { npc } => {
                self.last_told.remove(&npc);
                format!("{} appears at {:?}", who(npc), pair(sim.npcs.get(npc)?.mind.journey.home))
            }
            StoryEvent::Decided { npc, former, decision } => {
                format!(
                    "{} {}: {}",
                    who(npc),
                    self.news(npc, former, decision)?,
                    reason_in_words(decision.reason)
                )
            }
            StoryEvent::Struck { npc, player, aim, damage, critical, hp } => {
                let with =
                    aim.and_then(|aim| ability(npc, aim)).map(|name| format!(" with {name}"));
                let side = if critical && damage > 0 { " unawares" } else { "" };
                blow(
                    &who(npc),
                    self.name(player),
                    &format!("{side}{}", with.unwrap_or_default()),
                    damage,
                    hp,
                )
            }
            StoryEvent::WoundUp { npc, aim } => {
                format!("{} winds up {} for {}", who(npc), ability(npc, aim)?, self.mark(sim, aim))
            }
            StoryEvent::Fizzled { npc, aim } => format!(
                "{} loses {}: {} is out of reach, T6",
                who(npc),
                ability(npc, aim)?,
                self.mark(sim, aim)
            ),
            StoryEvent::Healed { npc, aim, amount, hp } => format!(
                "{} heals {} with {} for {amount} ({hp} HP left)",
                who(npc),
                self.mark(sim, aim),
                ability(npc, aim)?
            ),
            StoryEvent::AreaLanded { npc, aim, victims } => format!(
                "{} lands {} on {}: {victims} caught, A7",
                who(npc),
                ability(npc, aim)?,
                self.mark(sim, aim)
            ),
            StoryEvent::Summoned { npc, aim, minions: 0 } => {
                format!("{} loses {}: no room, A8", who(npc), ability(npc, aim)?)
            }
            StoryEvent::Summoned { npc, aim, minions } => {
                format!("{} has summoned {minions} with {}, A8", who(npc), ability(npc, aim)?)
            }
            StoryEvent::Dismissed { npc } => {
                format!("{} vanishes: its summoner's fight is over, A8", who(npc))
            }
            StoryEvent::Rallied { npc, against, helpers } => {
                format!("{} gets help against {}: {helpers} more, F2", who(npc), self.name(against))
            }
            StoryEvent::Phase { npc, phase } => {
                format!("{} enters phase {}: its health, F4", who(npc), phase + 1)
            }
            StoryEvent::Cried { npc, line } => format!("{} says {line:?}", who(npc)),
            StoryEvent::Loot { npc, owner, item, amount } => {
                format!("{} leaves {} for {}", who(npc), goods(item, amount)?, self.name(owner))
            }
            StoryEvent::Fell { npc, boss } => {
                format!("{} dies with {}: its boss, F3", who(npc), who(boss))
            }
        })
    }

    fn news(&mut self, npc: i32, former: Option<SessionId>, decision: Decision) -> Option<String> {
        let Decision { target, reason, .. } = decision;
        let last_told = self.last_told.get(&npc).copied();
        let news = match (former, target) {
            (None, Some(new)) => format!("takes {}", self.name(new)),
            (Some(old), None) => format!("drops {}", self.name(old)),
            (Some(old), Some(new)) if old != new => {
                format!("drops {} for {}", self.name(old), self.name(new))
            }
            _ if last_told == Some(reason) => return None,
            (_, Some(same)) => format!("{} {}", verb_for(reason)?, self.name(same)),
            // This is told only after a fight, or every idle NPC would open the story.
            _ if last_told.is_some() && matches!(reason, Reason::AtHome | Reason::Patrol) => {
                "is back".into()
            }
            _ => return None,
        };
        self.last_told.insert(npc, reason);
        Some(news)
    }
}

fn blow(attacker: &str, victim: &str, how: &str, damage: i32, hp: i32) -> String {
    match (damage, hp) {
        (0, _) => format!("{attacker} misses {victim}{how}"),
        (_, 0) => format!("{attacker} kills {victim}{how}, for {damage}"),
        _ => format!("{attacker} hits {victim}{how} for {damage} ({hp} HP left)"),
    }
}
