//! A kind of NPC: its pub record, and what only the server knows of it.

use eolib::protocol::r#pub::{EnfRecord, NpcType};

use super::document::Table;
use super::drops::DropTable;
use super::names::Names;
use super::report::Report;
use super::settings::{ACT_MS, MAX_SECONDS, Rules};
use crate::packet::MAX_CHAR;

const DEFAULT_TALK_CHANCE: f64 = 0.25;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Brain {
    Classic,
}

#[derive(Debug, Clone, PartialEq)]
pub(crate) struct NpcKind {
    pub id: i32,
    pub record: EnfRecord,
    pub brain: Brain,
    pub drops: DropTable,
    pub talk: Vec<String>,
    pub talk_chance: f64,
    pub talk_ms: i64,
    /// Replaces the period of any speed but 7.
    pub act_ms: Option<i64>,
    pub chase_distance: i32,
    pub forget_ms: i64,
}

pub(crate) fn fights(record: &EnfRecord) -> bool {
    matches!(record.r#type, NpcType::Passive | NpcType::Aggressive)
}

impl NpcKind {
    pub fn fights(&self) -> bool {
        fights(&self.record)
    }

    pub fn is_aggressive(&self) -> bool {
        self.record.r#type == NpcType::Aggressive
    }

    pub fn max_hp(&self) -> i32 {
        self.record.hp.max(1)
    }

    /// Reads what is left of an entry once its pub fields are taken.
    pub(super) fn read(
        id: i32,
        record: EnfRecord,
        mut table: Table<'_>,
        items: Option<&Names>,
        rules: &Rules,
        report: &mut Report,
    ) -> Self {
        let lines = table.get("talk").map(|node| node.list(report)).unwrap_or_default();
        if let Some(node) = table.get("brain") {
            node.word(report, &["classic"]);
        }
        let mut kind = Self {
            id,
            record,
            brain: Brain::Classic,
            drops: table
                .get("drops")
                .map(|node| DropTable::read(node, items, report))
                .unwrap_or_default(),
            talk: lines
                .iter()
                .filter_map(|line| line.game_text(report, MAX_CHAR as usize))
                .collect(),
            talk_chance: table
                .get("talk_chance")
                .and_then(|node| node.chance(report))
                .unwrap_or(DEFAULT_TALK_CHANCE),
            talk_ms: table.integer(report, "talk_ms", ACT_MS).unwrap_or(rules.talk_ms),
            act_ms: table.integer(report, "act_ms", ACT_MS),
            chase_distance: table
                .integer(report, "chase_distance", 0..=MAX_CHAR)
                .unwrap_or(rules.chase_distance),
            forget_ms: table
                .integer(report, "forget_seconds", 1..=MAX_SECONDS)
                .map_or(rules.forget_ms, |seconds| seconds * 1000),
        };
        let mut warn =
            |message: String| report.warn(table.node.place(), format!("NPC {id} {message}"));
        let EnfRecord { min_damage, max_damage, .. } = &mut kind.record;
        if min_damage > max_damage {
            warn(format!(
                "has min_damage {min_damage} above max_damage {max_damage}; they are swapped"
            ));
            std::mem::swap(min_damage, max_damage);
        }
        if kind.fights() && kind.record.hp == 0 {
            warn("fights but has no hp; it dies at the first hit".into());
        }
        if !kind.fights() && !kind.drops.rows().is_empty() {
            warn("has drops, but only a passive or aggressive NPC can be killed".into());
        }
        table.finish(report);
        kind
    }
}
