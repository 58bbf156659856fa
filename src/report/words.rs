//! The words that the report's text, its HTML file and the admin page share.

use super::{Finding, Kind, Level, Quarry, Report, Round, figure};

pub(crate) fn headline(report: &Report) -> String {
    match (report.findings.len(), roots(&report.findings)) {
        (0, _) => "Nothing is dead or broken.".into(),
        (1, _) => "1 finding.".into(),
        (all, roots) => format!("{all} findings, with {roots} at the root."),
    }
}

pub(crate) fn roots(findings: &[Finding]) -> usize {
    findings.iter().filter(|finding| finding.follows_from.is_none()).count()
}

/// Returns the findings of each kind that has any, under its heading.
pub(crate) fn sections(report: &Report) -> impl Iterator<Item = (&'static str, &[Finding])> {
    let kinds = report.findings.chunk_by(|a, b| a.subject.kind == b.subject.kind);
    kinds.filter_map(|findings| {
        let heading = match findings.first()?.subject.kind {
            Kind::GoldLoop => "Loops that make gold",
            Kind::UnfinishableQuest => "Quests that cannot be finished",
            Kind::BlockedQuestBranch => "Branches of quests that nobody can take",
            Kind::MapWithNoWayOut => "Maps with no way out",
            Kind::UnreachableMap => "Maps with no way in",
            Kind::UnspawnedNpc => "NPCs that never spawn",
            Kind::UnreachableNpc => "NPCs that spawn only out of reach",
            Kind::UnobtainableItem => "Items that nobody can get",
        };
        Some((heading, findings))
    })
}

pub(crate) const REPEATABLE: &str = "Quests that pay again and again, for work or up to a limit";

pub(crate) fn gain(round: &Round) -> String {
    let limit = round.daily_limit.map(|rounds| format!(", and a day has at most {rounds}"));
    format!("each round gains {} gold{}", figure(round.gain), limit.unwrap_or_default())
}

pub(crate) fn barren_levels(report: &Report) -> String {
    let stretch = |&[first, last]: &[i32; 2]| {
        if first == last { first.to_string() } else { format!("{first} to {last}") }
    };
    let hours = figure(report.most_hours);
    match Vec::from_iter(report.barren_levels.iter().map(stretch)).join(", ") {
        none if none.is_empty() => format!("No level takes more than {hours} hours of hunting."),
        levels => format!(
            "Levels with nothing worth fighting, which take over {hours} hours each: {levels}."
        ),
    }
}

pub(crate) const LEVEL_HEADS: [&str; 6] =
    ["level", "most experience", "a minute", "most gold", "a minute", "hours to next"];

pub(crate) fn level_row(level: &Level) -> [String; 6] {
    let best = |ranking: &[Quarry], pay: fn(&Quarry) -> f64| {
        ranking
            .first()
            .map_or(["nothing".into(), "0".into()], |it| [it.title.clone(), figure(pay(it))])
    };
    let [for_experience, experience] = best(&level.by_experience, |it| it.experience_per_minute);
    let [for_gold, gold] = best(&level.by_gold, |it| it.gold_per_minute);
    [
        level.level.to_string(),
        for_experience,
        experience,
        for_gold,
        gold,
        level.hours.map_or("-".into(), figure),
    ]
}

pub(crate) const QUARRY_HEADS: [&str; 6] =
    ["NPC", "map", "wins", "kills a minute", "experience", "gold"];

pub(crate) fn quarry_row(quarry: &Quarry) -> [String; 6] {
    [
        quarry.title.clone(),
        quarry.map.to_string(),
        format!("{:.0}%", 100.0 * quarry.win_rate),
        figure(quarry.kills_per_minute),
        figure(quarry.experience_per_minute),
        figure(quarry.gold_per_minute),
    ]
}

pub(crate) fn rankings(level: &Level) -> [(&'static str, &[Quarry]); 2] {
    [("By experience", &level.by_experience), ("By gold", &level.by_gold)]
}

pub(crate) fn character(Level { level, character: it, .. }: &Level) -> String {
    let gear = if it.gear.is_empty() { "nothing".into() } else { it.gear.join(", ") };
    format!(
        "At level {level} the character is {}, with {} HP, damage {} to {}, accuracy {}, evade {} and armor {}. It wears {gear}.",
        it.class, it.hp, it.min_damage, it.max_damage, it.accuracy, it.evade, it.armor
    )
}
