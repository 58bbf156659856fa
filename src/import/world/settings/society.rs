//! The old server's settings for banks, hazards, guilds, boards and townsfolk.

use super::As::*;
use super::{NewSettings, Twin};
use crate::content::settings::MAX_GUILD_SIZE;

const OF_EOSERV: &[Twin] = &[
    ("rules.chest_slots", Whole, "ChestSlots"),
    ("rules.max_bank_gold", Whole, "MaxBankGold"),
    ("rules.locker_slots", Whole, "BaseBankSize"),
    ("rules.locker_stack", Whole, "MaxBank"),
    ("rules.locker_upgrades", Whole, "MaxBankUpgrades"),
    ("rules.locker_upgrade_slots", Whole, "BankSizeStep"),
    ("rules.locker_upgrade_price", Whole, "BankUpgradeBase"),
    ("rules.locker_upgrade_step", Whole, "BankUpgradeStep"),
    ("rules.spike_damage", Percent, "SpikeDamage"),
    ("rules.spike_ms", Ms, "SpikeTime"),
    ("rules.drain_seconds", Whole, "DrainTime"),
    ("rules.hp_drain", Percent, "DrainHPDamage"),
    ("rules.tp_drain", Percent, "DrainTPDamage"),
    ("rules.warp_pull_seconds", Whole, "WarpSuck"),
    ("rules.guild_founders", Whole, "GuildCreateMembers"),
    ("rules.guild_price", Whole, "GuildPrice"),
    ("rules.guild_recruit_price", Whole, "RecruitCost"),
    ("rules.guild_min_deposit", Whole, "GuildMinDeposit"),
    ("rules.board_posts", Whole, "BoardMaxPosts"),
    ("rules.board_posts_per_author", Whole, "BoardMaxUserPosts"),
    ("rules.board_posts_per_half_hour", Whole, "BoardMaxRecentPosts"),
    ("rules.report_board", Whole, "AdminBoard"),
    ("rules.mute_seconds", Whole, "MuteLength"),
    ("rules.barber_price", Whole, "BarberStep"),
    ("rules.hair_styles", Whole, "MaxHairStyle"),
    ("rules.jukebox_price", Whole, "JukeboxPrice"),
    ("rules.jukebox_tracks", Whole, "JukeboxSongs"),
    ("rules.jukebox_seconds", Whole, "JukeboxTimer"),
];

const OF_REOSERV: &[Twin] = &[
    ("rules.chest_slots", Whole, "chest.slots"),
    ("rules.max_bank_gold", Whole, "limits.max_bank_gold"),
    ("rules.locker_slots", Whole, "bank.base_size"),
    ("rules.locker_stack", Whole, "bank.max_item_amount"),
    ("rules.locker_upgrades", Whole, "bank.max_upgrades"),
    ("rules.locker_upgrade_slots", Whole, "bank.size_step"),
    ("rules.locker_upgrade_price", Whole, "bank.upgrade_base_cost"),
    ("rules.locker_upgrade_step", Whole, "bank.upgrade_cost_step"),
    ("rules.spike_damage", Percent, "world.spike_damage"),
    ("rules.spike_ms", TicksInMs, "world.spike_rate"),
    ("rules.drain_seconds", TicksInSeconds, "world.drain_rate"),
    ("rules.hp_drain", Percent, "world.drain_hp_damage"),
    ("rules.tp_drain", Percent, "world.drain_tp_damage"),
    ("rules.warp_pull_seconds", Whole, "world.warp_suck_rate"),
    ("rules.guild_founders", Whole, "guild.min_players"),
    ("rules.guild_price", Whole, "guild.create_cost"),
    ("rules.guild_recruit_price", Whole, "guild.recruit_cost"),
    ("rules.guild_min_deposit", Whole, "guild.min_deposit"),
    ("rules.board_posts", Whole, "board.max_posts"),
    ("rules.board_posts_per_author", Whole, "board.max_user_posts"),
    ("rules.board_posts_per_half_hour", Whole, "board.max_recent_posts"),
    ("rules.report_board", Whole, "board.admin_board"),
    ("rules.barber_price", Whole, "barber.cost_per_level"),
    ("rules.hair_styles", Whole, "character.max_hair_style"),
    ("rules.jukebox_price", Whole, "jukebox.cost"),
    ("rules.jukebox_tracks", Whole, "jukebox.max_track_id"),
    ("rules.jukebox_seconds", Whole, "jukebox.track_timer"),
    ("rules.engagement_price", Whole, "marriage.approval_cost"),
    ("rules.divorce_price", Whole, "marriage.divorce_cost"),
    ("rules.wedding_level", Whole, "marriage.min_level"),
];

pub(super) fn carry(new: &mut NewSettings<'_>) {
    new.carry(OF_EOSERV);
    new.carry(OF_REOSERV);
    if let Some(most) = new.number("GuildMaxMembers") {
        new.set("rules.max_guild_size", most.min(MAX_GUILD_SIZE as f64), "GuildMaxMembers");
        if most > MAX_GUILD_SIZE as f64 && new.old.given("GuildMaxMembers").is_some() {
            let outcome = format!("is more than one packet can list; it becomes {MAX_GUILD_SIZE}");
            new.lose("GuildMaxMembers", &outcome);
        }
    }
}
