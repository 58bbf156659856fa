//! The old server's settings that have an equivalent in our `[rules]`.

use super::formats::ini::Ini;
use crate::content::document::quoted;
use crate::content::drops::percent;
use crate::content::report::{Place, Report};
use crate::content::settings::{MAX_GUILD_SIZE, MAX_SECONDS};

/// Our key and its value as TOML.
pub(super) type Rule = (&'static str, String);

/// Each of our keys, with EOSERV's key and reoserv's key. "" means that the server has no such key.
const KEYS: [(&str, &str, &str); 46] = [
    ("experience_multiplier", "ExpRate", "world.exp_multiplier"),
    ("stat_points_per_level", "StatPerLevel", "world.stat_points_per_level"),
    ("skill_points_per_level", "SkillPerLevel", "world.skill_points_per_level"),
    ("chase_distance", "NPCChaseDistance", "npcs.chase_distance"),
    ("forget_seconds", "NPCBoredTimer", "npcs.bored_timer"),
    ("npc_drop_protection_seconds", "ProtectNPCDrop", "world.drop_protect_npc"),
    ("player_drop_protection_seconds", "ProtectPlayerDrop", "world.drop_protect_player"),
    ("reach", "DropDistance", "world.drop_distance"),
    ("recover_seconds", "RecoverSpeed", "world.recover_rate"),
    ("npc_recover_seconds", "NPCRecoverSpeed", "world.npc_recover_rate"),
    ("talk_ms", "", "npcs.talk_rate"),
    ("max_party_size", "", "limits.max_party_size"),
    ("max_stat", "MaxStat", ""),
    ("max_spell_level", "MaxSkillLevel", ""),
    ("pk_damage", "PKRate", ""),
    ("chest_slots", "ChestSlots", "chest.slots"),
    ("max_bank_gold", "MaxBankGold", "limits.max_bank_gold"),
    ("locker_slots", "BaseBankSize", "bank.base_size"),
    ("locker_stack", "MaxBank", "bank.max_item_amount"),
    ("locker_upgrades", "MaxBankUpgrades", "bank.max_upgrades"),
    ("locker_upgrade_slots", "BankSizeStep", "bank.size_step"),
    ("locker_upgrade_price", "BankUpgradeBase", "bank.upgrade_base_cost"),
    ("locker_upgrade_step", "BankUpgradeStep", "bank.upgrade_cost_step"),
    ("spike_damage", "SpikeDamage", "world.spike_damage"),
    ("spike_ms", "", "world.spike_rate"),
    ("drain_seconds", "DrainTime", "world.drain_rate"),
    ("hp_drain", "DrainHPDamage", "world.drain_hp_damage"),
    ("tp_drain", "DrainTPDamage", "world.drain_tp_damage"),
    ("warp_pull_seconds", "WarpSuck", "world.warp_suck_rate"),
    ("guild_founders", "GuildCreateMembers", "guild.min_players"),
    ("guild_price", "GuildPrice", "guild.create_cost"),
    ("guild_recruit_price", "RecruitCost", "guild.recruit_cost"),
    ("guild_min_deposit", "GuildMinDeposit", "guild.min_deposit"),
    ("board_posts", "BoardMaxPosts", "board.max_posts"),
    ("board_posts_per_author", "BoardMaxUserPosts", "board.max_user_posts"),
    ("board_posts_per_half_hour", "BoardMaxRecentPosts", "board.max_recent_posts"),
    ("report_board", "AdminBoard", "board.admin_board"),
    ("mute_seconds", "MuteLength", ""),
    ("barber_price", "BarberStep", "barber.cost_per_level"),
    ("hair_styles", "MaxHairStyle", "character.max_hair_style"),
    ("jukebox_price", "JukeboxPrice", "jukebox.cost"),
    ("jukebox_tracks", "JukeboxSongs", "jukebox.max_track_id"),
    ("jukebox_seconds", "JukeboxTimer", "jukebox.track_timer"),
    ("engagement_price", "", "marriage.approval_cost"),
    ("divorce_price", "", "marriage.divorce_cost"),
    ("wedding_level", "", "marriage.min_level"),
];

/// reoserv counts these in ticks.
const IN_TICKS: [&str; 6] = [
    "forget_seconds",
    "recover_seconds",
    "npc_recover_seconds",
    "talk_ms",
    "spike_ms",
    "drain_seconds",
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
    let mut rules = Vec::new();
    for (ours, theirs, _) in KEYS.into_iter().filter(|(_, theirs, _)| !theirs.is_empty()) {
        rules.extend(ini.number(theirs, report).map(|value| rule(ours, value)));
    }
    if ini.number("ShareMode", report) == Some(0.0) {
        rules.push(("drop_owner", "\"killer\"".into()));
    }
    rules.extend(ini.number("SpikeTime", report).map(|seconds| rule("spike_ms", seconds * 1000.0)));
    if ini.is_on("ItemDespawn") {
        let seconds = ini.number("ItemDespawnRate", report).unwrap_or(USUAL_DESPAWN_SECONDS);
        // A value of 0 means "at once" in EOSERV but "never" here, so use at least 1.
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
            report.warn(&entry.place, format!("{key} = {} {outcome}", entry.value));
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
    if ini.is_on("GlobalPK") {
        match ini.get("PKExcept") {
            Some(spared) => report.warn(
                &spared.place,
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
            report.warn(place, format!("{} = {theirs} {outcome}", key.join(".")));
        }
    }
    let tick_ms = number(["world", "tick_rate"]).unwrap_or(125.0);
    let read = |(ours, _, theirs): (&'static str, _, &str)| {
        let value = number(theirs.split_once('.')?.into())?;
        let unit_ms = if ours.ends_with("_ms") { 1.0 } else { 1000.0 };
        Some(rule(ours, if IN_TICKS.contains(&ours) { value * (tick_ms / unit_ms) } else { value }))
    };
    let speeds: Option<Vec<i64>> = (0..7)
        .map(|speed| Some((number(["npcs", &format!("speed_{speed}")])? * tick_ms) as i64))
        .collect();
    let speeds = speeds.map(|speeds| ("act_ms", format!("{speeds:?}")));
    KEYS.into_iter().filter_map(read).chain(speeds).collect()
}
