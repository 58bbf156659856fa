//! An NPC's brain and speech, which can change as its health falls.

use super::tactics::{self, Tactics};
use super::{Known, Nameable};
use crate::content::document::Table;
use crate::content::report::Report;
use crate::protocol::MAX_CHAR;

const MAX_PHASES: usize = 8;

#[derive(Debug, Clone, Default, PartialEq)]
pub(crate) enum Brain {
    #[default]
    Classic,
    Hunter,
    Tactical(Tactics),
}

impl Brain {
    pub fn name(&self) -> &'static str {
        match self {
            Self::Classic => "classic",
            Self::Hunter => "hunter",
            Self::Tactical(_) => "tactical",
        }
    }
}

#[derive(Debug, Clone, Default, PartialEq)]
pub(crate) struct Phase {
    /// The phase begins when the NPC's share of HP is at or below this.
    pub below: f64,
    pub brain: Brain,
    pub talk: Vec<String>,
    /// The NPC says this once, as the phase begins.
    pub say: Option<String>,
}

impl Phase {
    pub fn tactics(&self) -> Option<&Tactics> {
        match &self.brain {
            Brain::Tactical(tactics) => Some(tactics),
            _ => None,
        }
    }

    /// Reads how an NPC behaves at full health, from its own keys.
    pub(super) fn read_first(table: &mut Table<'_>, known: &Known, report: &mut Report) -> Self {
        let mut first = Self { below: 1.0, ..Self::default() };
        first.amend(table, false, known, report);
        first
    }

    /// Reads an NPC's `phases`. Each phase inherits from the previous one whatever it does not set.
    pub(super) fn read_later(
        &self,
        npc: &mut Table<'_>,
        known: &Known,
        report: &mut Report,
    ) -> Vec<Self> {
        let mut phases: Vec<Self> = Vec::new();
        for entry in npc.list(report, "phases", MAX_PHASES) {
            let Some(mut table) = entry.table(report) else { continue };
            let mut phase = phases.last().unwrap_or(self).clone();
            let below = table.require(report, "below").and_then(|node| {
                let cause =
                    r#"below must be above "0%", under "100%", and lower than in the phase before"#;
                let below = node.chance(report)?;
                let falls = below > 0.0 && below < phase.below;
                if falls { Some(below) } else { node.fail(report, cause) }
            });
            phase.below = below.unwrap_or(phase.below);
            phase.say = table.text(report, "say", MAX_CHAR as usize);
            phase.amend(&mut table, true, known, report);
            table.finish(report);
            phases.push(phase);
        }
        phases
    }

    /// Overrides the phase with the keys that `table` sets. With `tactics_suffice`, any tactical
    /// key makes the brain tactical.
    fn amend(
        &mut self,
        table: &mut Table<'_>,
        tactics_suffice: bool,
        known: &Known,
        report: &mut Report,
    ) {
        if let Some(node) = table.get("talk") {
            let lines = node.list(report).into_iter();
            self.talk =
                lines.filter_map(|line| line.game_text(report, MAX_CHAR as usize)).collect();
        }
        let (named, tactical_key) = (table.get("brain"), table.peek(&tactics::KEYS));
        let mut tactics = self.tactics().cloned().unwrap_or_else(|| known.archetypes.melee());
        // A file that did not parse may define the archetype.
        let archetype = table.get("archetype").filter(|_| !known.spells.names.is_partial);
        if let Some(archetype) = archetype.and_then(|node| known.archetypes.named(node, report)) {
            tactics.clone_from(archetype);
        }
        tactics.amend(table, Nameable { spells: &known.spells, npcs: &known.npcs }, report);

        match named.map(|node| node.word(report, &["classic", "hunter", "tactical"])) {
            Some(None) => return,
            Some(Some(0)) => self.brain = Brain::Classic,
            Some(Some(1)) => self.brain = Brain::Hunter,
            None if !(tactics_suffice && tactical_key.is_some()) => {}
            _ => self.brain = Brain::Tactical(tactics),
        }
        if let Some(node) = tactical_key.filter(|_| self.tactics().is_none()) {
            report.error(node, format!(r#"{} needs brain = "tactical""#, node.key));
        }
    }
}
