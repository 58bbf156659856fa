//! The old server's settings for stats, blows, kills, recovery, death and NPCs.

use eolib::protocol::r#pub::EnfRecord;

use super::As::*;
use super::{NewSettings, Server, Twin};
use crate::content::document::quoted;
use crate::content::drops::percent;
use crate::content::report::Report;
use crate::content::settings::{ACT_MS, MAX_SECONDS};

const OF_EOSERV: &[Twin] = &[
    ("rules.chase_distance", Whole, "NPCChaseDistance"),
    ("rules.forget_seconds", Whole, "NPCBoredTimer"),
    ("rules.respawn_multiplier", Number, "SpawnRate"),
    ("rules.children_respawn", Flag, "RespawnBossChildren"),
    ("rules.npc_extra_damage", Whole, "NPCAdjustMaxDam"),
    ("rules.critical_chance", Percent, "CriticalRate"),
    ("rules.max_swings_in_place", Whole, "LimitAttack"),
    ("rules.stats_show_bonuses", Flag, "UseAdjustedStats"),
    ("rules.base_min_damage", Whole, "BaseMinDamage"),
    ("rules.base_max_damage", Whole, "BaseMaxDamage"),
    ("rules.base_damage_only_at_zero", Flag, "BaseDamageAtZero"),
    ("rules.limit_damage_shown", Flag, "LimitDamage"),
    ("rules.recover_seconds", Whole, "RecoverSpeed"),
    ("rules.recover_standing", Percent, "HPRecoverRate"),
    ("rules.recover_sitting", Percent, "SitHPRecoverRate"),
    ("rules.recover_tp_standing", Percent, "TPRecoverRate"),
    ("rules.recover_tp_sitting", Percent, "SitTPRecoverRate"),
    ("rules.npc_recover_seconds", Whole, "NPCRecoverSpeed"),
    ("rules.npc_recover", Percent, "NPCRecoverRate"),
    ("rules.death_drops_items", Flag, "Deadly"),
    ("rules.death_drop_protection_seconds", Whole, "ProtectDeathDrop"),
    ("rules.npc_drop_protection_seconds", Whole, "ProtectNPCDrop"),
    ("rules.player_drop_protection_seconds", Whole, "ProtectPlayerDrop"),
    ("rules.reach", Whole, "DropDistance"),
    ("rules.ghost_seconds", Whole, "GhostTimer"),
    ("rules.experience_multiplier", Number, "ExpRate"),
    ("rules.stat_points_per_level", Whole, "StatPerLevel"),
    ("rules.skill_points_per_level", Whole, "SkillPerLevel"),
    ("rules.max_level", Whole, "MaxLevel"),
    ("rules.max_experience", Whole, "MaxExp"),
    ("rules.max_stat", Whole, "MaxStat"),
    ("rules.max_spell_level", Whole, "MaxSkillLevel"),
];

/// Only the last version of EOSERV acts on these.
const OF_THE_LAST_EOSERV: &[Twin] = &[
    ("rules.max_stat_with_bonuses", Whole, "MaxStat"),
    ("rules.max_derived_stat", Whole, "MaxHPTP"),
    ("rules.max_weight", Whole, "MaxWeight"),
];

const OF_REOSERV: &[Twin] = &[
    ("rules.chase_distance", Whole, "npcs.chase_distance"),
    ("rules.forget_seconds", TicksInSeconds, "npcs.bored_timer"),
    // reoserv keeps an NPC for its opponents until it forgets them.
    ("rules.kill_steal_protection_seconds", TicksInSeconds, "npcs.bored_timer"),
    ("rules.talk_ms", TicksInMs, "npcs.talk_rate"),
    ("rules.weight_stops_blows", Flag, "combat.enforce_weight"),
    ("rules.recover_seconds", TicksInSeconds, "world.recover_rate"),
    ("rules.npc_recover_seconds", TicksInSeconds, "world.npc_recover_rate"),
    ("rules.npc_drop_protection_seconds", Whole, "world.drop_protect_npc"),
    ("rules.player_drop_protection_seconds", Whole, "world.drop_protect_player"),
    ("rules.reach", Whole, "world.drop_distance"),
    ("rules.ghost_seconds", Whole, "world.ghost_rate"),
    ("rules.experience_multiplier", Number, "world.exp_multiplier"),
    ("rules.stat_points_per_level", Whole, "world.stat_points_per_level"),
    ("rules.skill_points_per_level", Whole, "world.skill_points_per_level"),
    ("rules.max_party_size", Whole, "limits.max_party_size"),
];

/// What every old server does, with no setting for it. EOSERV's `PKRate` is only a name that its
/// formulas can use.
const FIXED: &[(&str, &str)] = &[
    ("rules.pk_damage", "\"100%\""),
    ("rules.npcs_recover_in_fights", "true"),
    ("rules.npcs_strike_before_turning", "true"),
];

const FIXED_IN_REOSERV: &[(&str, &str)] = &[
    ("rules.critical_blows", r#"["from_behind", "unhurt_npc", "unhurt_player"]"#),
    ("rules.critical_spells", r#"["unhurt_npc", "unhurt_player"]"#),
    ("rules.limit_damage_shown", "false"),
    ("rules.recover_standing", "\"20%\""),
    ("rules.recover_sitting", "\"10%\""),
    ("rules.recover_extra", "1"),
    ("rules.respawn_hp", "\"0%\""),
    ("rules.drop_owner", "\"killer\""),
    ("rules.quest_credit", "\"on_the_map\""),
];

/// Who gets the experience and who owns the drop, for each `ShareMode`.
const SHARE_MODES: [&str; 4] = ["killer", "top_damage", "by_damage", "evenly"];
const PARTY_SHARE_MODES: [&str; 3] = ["none", "equal", "level"];

pub(super) fn carry(new: &mut NewSettings<'_>) {
    // No old server removes ground items unless it is told to. There 0 means at once, and here never.
    let despawns = new.old.flag("ItemDespawn") == Some(true);
    let seconds = despawns.then(|| new.number("ItemDespawnRate")).flatten();
    let seconds = seconds.map_or(0.0, |seconds| seconds.round().clamp(1.0, MAX_SECONDS as f64));
    new.set("rules.item_expiry_seconds", seconds, "ItemDespawnRate");

    let Some(server) = new.old.server else { return };
    new.fix(FIXED);
    if server == Server::Reoserv {
        return of_reoserv(new);
    }
    new.carry(OF_EOSERV);
    new.fix(&[("rules.pk_within_parties", "true"), ("rules.forgotten_damage_counts", "true")]);
    if server == Server::Eoserv {
        new.carry(OF_THE_LAST_EOSERV);
    }
    blows_of_eoserv(new);
    shares_of_eoserv(new);
    pk_of_eoserv(new);
    pace_of_eoserv(new);
    // EOSERV divides this by 100 although it has read "50%" as 0.5, so players come back nearly dead.
    let share = new.number("DeathRecover").unwrap_or_default() / 100.0;
    new.set("rules.respawn_hp", quoted(&percent(share.min(1.0))), "DeathRecover");
}

fn blows_of_eoserv(new: &mut NewSettings<'_>) {
    let criticals = match new.old.flag("CriticalFirstHit") {
        Some(true) => r#"["from_behind", "unhurt_npc"]"#,
        _ => r#"["from_behind"]"#,
    };
    new.set("rules.critical_blows", criticals, "CriticalFirstHit");
    new.set("rules.critical_spells", "[]", "");
    let stops_blows = new.number("EnforceWeight").is_some_and(|level| level >= 1.0);
    new.set("rules.weight_stops_blows", stops_blows, "EnforceWeight");
}

fn shares_of_eoserv(new: &mut NewSettings<'_>) {
    let mut mode = |key| new.number(key).filter(|mode| *mode >= 0.0).map(|mode| mode as usize);
    let (share, party) = (mode("ShareMode"), mode("PartyShareMode"));
    match share.and_then(|mode| SHARE_MODES.get(mode)) {
        Some(winners) => {
            new.set("rules.experience_share", quoted(winners), "ShareMode");
            new.set("rules.drop_owner", quoted(winners), "ShareMode");
        }
        None => new.lose("ShareMode", "is not carried over, since it is not 0, 1, 2 or 3"),
    }
    new.set("rules.round_experience_up", true, "");
    if share == Some(3) {
        let outcome = "= 3 now splits a kill's experience evenly, as EOSERV's manual says; \
            by a slip, EOSERV itself multiplies it by the number of attackers";
        new.lose("ShareMode", outcome);
    }
    match party.and_then(|mode| PARTY_SHARE_MODES.get(mode)) {
        Some(share) => new.set("rules.party_share", quoted(share), "PartyShareMode"),
        None => new.lose("PartyShareMode", "is not carried over, since it is not 0, 1 or 2"),
    }
}

fn pk_of_eoserv(new: &mut NewSettings<'_>) {
    if new.old.flag("GlobalPK") != Some(true) {
        return;
    }
    // EOSERV spares the jail too.
    let lists = [new.old.get("PKExcept"), new.old.peek("JailMap")].into_iter().flatten();
    let spared = lists.flat_map(|entry| entry.numbers(&mut new.source.report));
    let spared = Vec::from_iter(spared.map(|map| map as i64).filter(|map| *map > 0));
    new.set("rules.pk_except", format!("{spared:?}"), "PKExcept");
    // Without its exceptions, PK would reach maps that were safe.
    match new.values.iter().any(|(ours, _)| ours == "rules.pk_except") {
        true => new.set("rules.pk_everywhere", true, "GlobalPK"),
        false => new.lose("GlobalPK", "is left off, so that the maps of PKExcept stay safe"),
    }
}

fn pace_of_eoserv(new: &mut NewSettings<'_>) {
    let key = "NPCMovementRate";
    let given = new.old.get(key).map(|entry| entry.numbers(&mut new.source.report));
    let usual = new.old.built_in(key).map(|entry| entry.numbers(&mut Report::default()));
    let (given, usual) = (given.unwrap_or_default(), usual.unwrap_or_default());
    // EOSERV keeps its usual pace for a speed that is missing, or is 0.
    let periods = usual.iter().enumerate().map(|(speed, usual)| {
        1000.0 * given.get(speed).filter(|seconds| **seconds != 0.0).unwrap_or(usual)
    });
    set_pace(new, periods.collect(), key);
    new.set("rules.fixed_npcs_respawn_at_once", true, "");
}

fn of_reoserv(new: &mut NewSettings<'_>) {
    new.carry(OF_REOSERV);
    new.fix(FIXED_IN_REOSERV);
    // reoserv looks at its NPCs once in `act_rate` ticks, and one of speed 0 never acts.
    let rate = new.number("npcs.act_rate").unwrap_or_default().max(1.0);
    let mut periods = Vec::new();
    for key in (0..7).map(|speed| format!("npcs.speed_{speed}")) {
        let ticks = new.number(&key).filter(|ticks| *ticks > 0.0).unwrap_or(f64::INFINITY);
        if ticks % rate > 0.0 && new.old.given(&key).is_some() {
            new.lose(&key, "is rounded up to a multiple of npcs.act_rate, as reoserv rounds it");
        }
        periods.push(new.ticks_in_ms((ticks / rate).ceil() * rate));
    }
    set_pace(new, periods, "npcs.act_rate");

    let npcs = new.pubs.npcs.records::<EnfRecord>();
    let shared = Vec::from_iter(npcs.filter(|(_, npc)| is_open_to_all(npc)).map(|(id, _)| id));
    new.set("rules.kill_steal_except", format!("{shared:?}"), "npcs.bored_timer");
}

/// Says whether reoserv lets anybody join in a fight with this NPC.
fn is_open_to_all(npc: &EnfRecord) -> bool {
    use eolib::protocol::r#pub::NpcType::{Aggressive, Passive};
    npc.behavior_id != 0 && matches!(npc.r#type, Passive | Aggressive)
}

fn set_pace(new: &mut NewSettings<'_>, periods_ms: Vec<f64>, theirs: &str) {
    let fit = |ms: &f64| (ms.round() as i64).clamp(*ACT_MS.start(), *ACT_MS.end());
    new.set("rules.act_ms", format!("{:?}", Vec::from_iter(periods_ms.iter().map(fit))), theirs);
}
