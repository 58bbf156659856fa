//! The old server's settings that have a twin under our `[rules]`.

use super::ini::Ini;
use crate::content::document::quoted;
use crate::content::drops::percent;
use crate::content::report::{Place, Report};
use crate::content::settings::{MAX_GUILD_SIZE, MAX_SECONDS};

/// Our key and its value as TOML.
pub(super) type Rule = (&'static str, String);

const EOSERV: [(&str, &str); 40] = [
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
    ("guild_founders", "GuildCreateMembers"),
    ("guild_price", "GuildPrice"),
    ("guild_recruit_price", "RecruitCost"),
    ("guild_min_deposit", "GuildMinDeposit"),
    ("board_posts", "BoardMaxPosts"),
    ("board_posts_per_author", "BoardMaxUserPosts"),
    ("board_posts_per_half_hour", "BoardMaxRecentPosts"),
    ("report_board", "AdminBoard"),
    ("mute_seconds", "MuteLength"),
    ("barber_price", "BarberStep"),
    ("hair_styles", "MaxHairStyle"),
    ("jukebox_price", "JukeboxPrice"),
    ("jukebox_tracks", "JukeboxSongs"),
    ("jukebox_seconds", "JukeboxTimer"),
];

/// For a key that counts ticks, with the milliseconds in our unit.
const REOSERV: [(&str, [&str; 2], Option<f64>); 42] = [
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
    ("guild_founders", ["guild", "min_players"], None),
    ("guild_price", ["guild", "create_cost"], None),
    ("guild_recruit_price", ["guild", "recruit_cost"], None),
    ("guild_min_deposit", ["guild", "min_deposit"], None),
    ("board_posts", ["board", "max_posts"], None),
    ("board_posts_per_author", ["board", "max_user_posts"], None),
    ("board_posts_per_half_hour", ["board", "max_recent_posts"], None),
    ("report_board", ["board", "admin_board"], None),
    ("barber_price", ["barber", "cost_per_level"], None),
    ("hair_styles", ["character", "max_hair_style"], None),
    ("jukebox_price", ["jukebox", "cost"], None),
    ("jukebox_tracks", ["jukebox", "max_track_id"], None),
    ("jukebox_seconds", ["jukebox", "track_timer"], None),
    ("engagement_price", ["marriage", "approval_cost"], None),
    ("divorce_price", ["marriage", "divorce_cost"], None),
    ("wedding_level", ["marriage", "min_level"], None),
];

pub(super) const ITEM_EXPIRY: &str = "item_expiry_seconds";

/// What EOSERV and etheos take for `ItemDespawnRate` when it is not given.
const USUAL_DESPAWN_SECONDS: f64 = 600.0;

const NO_BASE_PRICE: &str = "has no twin here, so a haircut costs only its price for each level";
const HALF_AN_HOUR: &str = "has no twin here, so recent posts are counted over half an hour";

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
    if ini.get("ItemDespawn").is_some_and(|entry| entry.is_on()) {
        let seconds = ini.number("ItemDespawnRate", report).unwrap_or(USUAL_DESPAWN_SECONDS);
        // There 0 is at once, and here it is never.
        rules.push(rule(ITEM_EXPIRY, seconds.clamp(1.0, MAX_SECONDS as f64)));
    }
    match ini.number("PartyShareMode", report) {
        Some(1.0) => rules.push(("party_share", quoted("equal"))),
        Some(2.0) => rules.push(("party_share", quoted("level"))),
        _ => {}
    }
    let mut warn_if = |key: &str, is_lost: fn(f64) -> bool, outcome: &str| {
        let entry = ini.get(key).filter(|entry| is_lost(entry.number(&mut Report::default())));
        if let Some(entry) = entry {
            report.warn(entry.place.clone(), format!("{key} = {} {outcome}", entry.value));
        }
    };
    warn_if(
        "PartyShareMode",
        |mode| mode == 0.0,
        "has no twin here, so parties share experience, as rules.party_share says",
    );
    warn_if("BarberBase", |price| price != 0.0, NO_BASE_PRICE);
    warn_if("BoardRecentPostTime", |seconds| seconds != 1800.0, HALF_AN_HOUR);
    let too_many = format!("is more than one packet can list; it becomes {MAX_GUILD_SIZE}");
    warn_if("GuildMaxMembers", |most| most > MAX_GUILD_SIZE as f64, &too_many);
    let most_members = ini.number("GuildMaxMembers", report);
    rules.extend(most_members.map(|most| rule("max_guild_size", most.min(MAX_GUILD_SIZE as f64))));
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

pub(super) fn of_reoserv(
    number: impl Fn([&str; 2]) -> Option<f64>,
    place: &Place,
    report: &mut Report,
) -> Vec<Rule> {
    let fixed = [
        (["barber", "base_cost"], 0.0, NO_BASE_PRICE),
        (["board", "recent_post_time"], 30.0, HALF_AN_HOUR),
    ];
    for (key, ours, outcome) in fixed {
        if let Some(theirs) = number(key).filter(|theirs| *theirs != ours) {
            report.warn(place.clone(), format!("{} = {theirs} {outcome}", key.join(".")));
        }
    }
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
