//! The NPCs that an ability summons.

use std::collections::{BTreeMap, BTreeSet};

use super::Effect;
use crate::content::document::{Node, Table};
use crate::content::names::Names;
use crate::content::npc::{NpcKind, Phase};
use crate::content::report::{Located, Place, Report};

/// The most NPCs of one kind that a summoner can have alive.
const MAX_MINIONS: usize = 20;

/// The keys that only a summon takes.
pub(super) const KEYS: [&str; 3] = ["amount", "most", "rewards"];

#[derive(Debug, Clone)]
pub(crate) struct Summon {
    pub kind: i32,
    /// How many NPCs one use makes.
    pub amount: usize,
    /// How many of this kind the summoner may have alive.
    pub most: usize,
    /// Whether a kill of one counts as any other does.
    pub gives_rewards: bool,
    place: Place,
}

/// The place is left out, or a reload that only moved a line would restart a fight's cooldowns.
impl PartialEq for Summon {
    fn eq(&self, other: &Self) -> bool {
        let facts = |it: &Self| (it.kind, it.amount, it.most, it.gives_rewards);
        facts(self) == facts(other)
    }
}

impl Summon {
    /// Reads an ability's `summon`, and the keys that go with it.
    pub(super) fn read(
        node: Node<'_>,
        table: &mut Table<'_>,
        npcs: &Names,
        report: &mut Report,
    ) -> Option<Self> {
        let kind = npcs.require(node, report);
        let amount = table.integer(report, "amount", 1..=MAX_MINIONS).unwrap_or(1);
        let most = table.integer(report, "most", amount..=MAX_MINIONS).unwrap_or(amount);
        let gives_rewards = table.flag(report, "rewards").unwrap_or(false);
        Some(Self { kind: kind?, amount, most, gives_rewards, place: node.place() })
    }
}

/// Returns the summons that a kind of NPC has in any of its phases.
pub(crate) fn summons_of(kind: &NpcKind) -> impl Iterator<Item = &Summon> {
    let abilities = kind.phases().filter_map(Phase::tactics).flat_map(|it| &it.abilities);
    abilities.filter_map(|ability| match &ability.effect {
        Effect::Summon(summon) => Some(summon),
        _ => None,
    })
}

/// Reports each summon of a kind that does not fight, or that would summon in its turn.
pub(in crate::content::npc) fn check_summons(kinds: &BTreeMap<i32, NpcKind>, report: &mut Report) {
    // Phases and archetypes repeat a summon, and its fault is reported once.
    let mut faults = BTreeSet::new();
    for summon in kinds.values().flat_map(summons_of) {
        let Some(kind) = kinds.get(&summon.kind) else { continue };
        let cause = match summons_of(kind).next() {
            Some(own) => format!("has a summon of its own at {}", own.place),
            None if !kind.fights() => "is neither passive nor aggressive".into(),
            None => continue,
        };
        let message = format!("{:?} cannot be summoned, since it {cause}", kind.record.name);
        faults.insert((summon.place.clone(), message));
    }
    faults.into_iter().for_each(|(place, message)| report.error(place, message));
}
