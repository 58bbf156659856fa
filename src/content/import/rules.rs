//! The old server's settings that have a twin under our `[rules]`.

use super::ini::Ini;
use crate::content::document::quoted;
use crate::content::drops::percent;
use crate::content::report::Report;

/// Our key and its value as TOML.
pub(super) type Rule = (&'static str, String);

const EOSERV: [(&str, &str); 26] = [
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
    ("max_stat", "MaxStat"),
    ("max_spell_level", "MaxSkillLevel"),
    ("pk_damage", "PKRate"),
    ("chest_slots", "ChestSlots"),
    ("max_bank_gold", "MaxBankGold"),
    ("locker_slots", "BaseBankSize"),
    ("locker_stack", "MaxBank"),
    ("locker_upgrades", "MaxBankUpgrades"),
    ("locker_upgrade_slots", "BankSizeStep"),
    ("locker_upgrade_price", "BankUpgradeBase"),
    ("locker_upgrade_step", "BankUpgradeStep"),
    ("spike_damage", "SpikeDamage"),
    ("drain_seconds", "DrainTime"),
    ("hp_drain", "DrainHPDamage"),
    ("tp_drain", "DrainTPDamage"),
    ("warp_pull_seconds", "WarpSuck"),
];

/// For a key that counts ticks, with the milliseconds in our unit.
const REOSERV: [(&str, [&str; 2], Option<f64>); 26] = [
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
    ("max_party_size", ["limits", "max_party_size"], None),
    ("chest_slots", ["chest", "slots"], None),
    ("max_bank_gold", ["limits", "max_bank_gold"], None),
    ("locker_slots", ["bank", "base_size"], None),
    ("locker_stack", ["bank", "max_item_amount"], None),
    ("locker_upgrades", ["bank", "max_upgrades"], None),
    ("locker_upgrade_slots", ["bank", "size_step"], None),
    ("locker_upgrade_price", ["bank", "upgrade_base_cost"], None),
    ("locker_upgrade_step", ["bank", "upgrade_cost_step"], None),
    ("spike_damage", ["world", "spike_damage"], None),
    ("spike_ms", ["world", "spike_rate"], Some(1.0)),
    ("drain_seconds", ["world", "drain_rate"], Some(1000.0)),
    ("hp_drain", ["world", "drain_hp_damage"], None),
    ("tp_drain", ["world", "drain_tp_damage"], None),
    ("warp_pull_seconds", ["world", "warp_suck_rate"], None),
];

fn rule(key: &'static str, value: f64) -> Rule {
    let value = match key.rsplit('_').next() {
        Some("multiplier") => value.to_string(),
        Some("damage" | "drain") => quoted(&percent(value)),
        _ => value.round().to_string(),
    };
    (key, value)
}

pub(super) fn of_eoserv(ini: &Ini, report: &mut Report) -> Vec<Rule> {
    let mut rules: Vec<Rule> = EOSERV
        .iter()
        .filter_map(|(ours, theirs)| Some(rule(ours, ini.number(theirs, report)?)))
        .collect();
    if ini.number("ShareMode", report) == Some(0.0) {
        rules.push(("drop_owner", "\"killer\"".into()));
    }
    rules.extend(ini.number("SpikeTime", report).map(|seconds| rule("spike_ms", seconds * 1000.0)));
    match ini.number("PartyShareMode", report) {
        Some(1.0) => rules.push(("party_share", quoted("equal"))),
        Some(2.0) => rules.push(("party_share", quoted("level"))),
        _ => {}
    }
    if ini.get("GlobalPK").is_some_and(|entry| entry.is_on()) {
        match ini.get("PKExcept") {
            Some(spared) => report.warn(
                spared.place.clone(),
                "PKExcept has no twin here, so GlobalPK is left off and those maps stay safe; rules.pk_everywhere turns it on for all",
            ),
            None => rules.push(("pk_everywhere", "true".into())),
        }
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
