//! The old server's settings that have a twin under our `[rules]`.

use super::ini::Ini;
use crate::content::report::Report;

/// Our key and its value as TOML.
pub(super) type Rule = (&'static str, String);

const EOSERV: [(&str, &str); 10] = [
    ("experience_multiplier", "ExpRate"),
    ("stat_points_per_level", "StatPerLevel"),
    ("skill_points_per_level", "SkillPerLevel"),
    ("chase_distance", "NPCChaseDistance"),
    ("forget_seconds", "NPCBoredTimer"),
    ("npc_drop_protection_seconds", "ProtectNPCDrop"),
    ("player_drop_protection_seconds", "ProtectPlayerDrop"),
    ("reach", "DropDistance"),
    ("recover_seconds", "RecoverSpeed"),
    ("npc_recover_seconds", "NPCRecoverSpeed"),
];

/// For a key that counts ticks, with the milliseconds in our unit.
const REOSERV: [(&str, [&str; 2], Option<f64>); 11] = [
    ("experience_multiplier", ["world", "exp_multiplier"], None),
    ("stat_points_per_level", ["world", "stat_points_per_level"], None),
    ("skill_points_per_level", ["world", "skill_points_per_level"], None),
    ("chase_distance", ["npcs", "chase_distance"], None),
    ("forget_seconds", ["npcs", "bored_timer"], Some(1000.0)),
    ("npc_drop_protection_seconds", ["world", "drop_protect_npc"], None),
    ("player_drop_protection_seconds", ["world", "drop_protect_player"], None),
    ("reach", ["world", "drop_distance"], None),
    ("recover_seconds", ["world", "recover_rate"], Some(1000.0)),
    ("npc_recover_seconds", ["world", "npc_recover_rate"], Some(1000.0)),
    ("talk_ms", ["npcs", "talk_rate"], Some(1.0)),
];

fn rule(key: &'static str, value: f64) -> Rule {
    (key, if key.ends_with("multiplier") { value } else { value.round() }.to_string())
}

pub(super) fn of_eoserv(ini: &Ini, report: &mut Report) -> Vec<Rule> {
    let mut rules: Vec<Rule> = EOSERV
        .iter()
        .filter_map(|(ours, theirs)| Some(rule(ours, ini.number(theirs, report)?)))
        .collect();
    if ini.number("ShareMode", report) == Some(0.0) {
        rules.push(("drop_owner", "\"killer\"".into()));
    }
    rules
}

pub(super) fn of_reoserv(number: impl Fn([&str; 2]) -> Option<f64>) -> Vec<Rule> {
    let tick_ms = number(["world", "tick_rate"]).unwrap_or(125.0);
    let read = |&(ours, theirs, unit_ms): &(_, _, Option<f64>)| {
        Some(rule(ours, number(theirs)? * unit_ms.map_or(1.0, |unit_ms| tick_ms / unit_ms)))
    };
    let speeds: Option<Vec<i64>> = (0..7)
        .map(|speed| Some((number(["npcs", &format!("speed_{speed}")])? * tick_ms) as i64))
        .collect();
    REOSERV
        .iter()
        .filter_map(read)
        .chain(speeds.map(|speeds| ("act_ms", format!("{speeds:?}"))))
        .collect()
}
