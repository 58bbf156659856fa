//! What is dead or broken in a world as a whole, and what pays at each level.
//!
//! [`ways`] turns the world into rules of the form "with these facts, a player gets that one", and
//! [`facts`] follows them from the start. Where a rule cannot be known it is taken to hold, so what
//! is never reached is truly out of reach. Gold loops lean the other way, and count only what is
//! sure.

mod causes;
pub(crate) mod duel;
mod facts;
mod floors;
mod gold;
mod in_reach;
mod ranking;
mod stuck;
#[cfg(test)]
mod tests;
mod titles;
mod traps;
mod ways;
pub(crate) mod words;

use serde::Serialize;

use self::facts::{Fact, Reached};
use self::floors::Floors;
pub(crate) use self::gold::Round;
pub(crate) use self::in_reach::InReach;
pub(crate) use self::ranking::{Level, Quarry, set_level, typical_character};
use crate::World;

/// By default, nothing is worth fighting at a level that takes more hours than this.
pub(crate) const USUAL_HOURS: f64 = 10.0;

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Kind {
    GoldLoop,
    UnfinishableQuest,
    BlockedQuestBranch,
    MapWithNoWayOut,
    UnreachableMap,
    UnspawnedNpc,
    UnreachableNpc,
    UnobtainableItem,
}

/// What a finding is about.
#[derive(Debug, Clone, PartialEq, Serialize)]
pub(crate) struct Subject {
    pub kind: Kind,
    pub id: i32,
    /// The name with the id, such as `Wolf (NPC 7)`.
    pub title: String,
}

#[derive(Debug, PartialEq, Serialize)]
pub(crate) struct Finding {
    #[serde(flatten)]
    pub subject: Subject,
    /// The file, and the line if it is text.
    pub place: String,
    pub why: String,
    /// The finding at the root of this one, or `None` if this is a root cause.
    pub follows_from: Option<Subject>,
    /// The state in which a quest is stuck.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub state: Option<String>,
    #[serde(flatten)]
    pub round: Option<Round>,
}

impl Finding {
    fn new(kind: Kind, id: i32, title: String, place: impl ToString, why: String) -> Self {
        let (subject, place) = (Subject { kind, id, title }, place.to_string());
        Self { subject, place, why, follows_from: None, state: None, round: None }
    }
}

/// A quest that pays again and again, but only for work or up to a limit.
#[derive(Debug, PartialEq, Serialize)]
pub(crate) struct RepeatableQuest {
    pub id: i32,
    pub title: String,
    #[serde(flatten)]
    pub round: Round,
}

#[derive(Debug, PartialEq, Serialize)]
pub(crate) struct Report {
    /// The findings by kind, with root causes first.
    pub findings: Vec<Finding>,
    pub repeatable_quests: Vec<RepeatableQuest>,
    /// The most hours that a level may take while something counts as worth fighting.
    pub most_hours: f64,
    /// The first and last level of each stretch in which nothing is worth fighting.
    pub barren_levels: Vec<[i32; 2]>,
    pub levels: Vec<Level>,
}

impl Report {
    pub fn of(world: &World, most_hours: f64) -> Self {
        let content = &*world.content;
        let floors = Floors::new(content);
        let graph = ways::of(content, &floors);
        let mut reached = Reached::by_anybody(&graph);
        let mut findings = traps::find(content, &floors, &reached);
        let (loops, repeatable_quests) = gold::find(content, &reached);
        findings.extend(loops);
        let (levels, _) = ranking::rank(&world.content, &floors, &graph, most_hours, i32::MAX);

        // The jail comes last, since it is no trap and no place to earn in.
        reached.grant(Fact::Jailed);
        findings.extend(causes::find(world, &reached));
        findings.sort_by_key(|it| (it.subject.kind, it.follows_from.is_some()));

        let stretches = levels.chunk_by(|a, b| a.is_barren == b.is_barren);
        let ends = stretches.filter_map(|it| it.first().zip(it.last()));
        let barren = ends.filter(|(first, _)| first.is_barren);
        let barren_levels = barren.map(|(first, last)| [first.level, last.level]).collect();
        Self { findings, repeatable_quests, most_hours, barren_levels, levels }
    }
}

/// Writes a number with as many decimals as matter to a reader.
pub(crate) fn figure(number: f64) -> String {
    let decimals = if number == 0.0 { 0.0 } else { 2.0 - number.abs().log10().floor() };
    let text = format!("{number:.*}", decimals.clamp(0.0, 9.0) as usize);
    if text.contains('.') { text.trim_end_matches('0').trim_end_matches('.').into() } else { text }
}
