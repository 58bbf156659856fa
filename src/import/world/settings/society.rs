//! The old server's settings for items, hazards, guilds, boards, chat, towns and new accounts.

use std::ops::RangeInclusive;

use super::As::*;
use super::{NewSettings, Server, Twin};
use crate::content::document::quoted;
use crate::content::settings::{MAX_GROUND_ITEMS, MAX_POSTS, RANK_CHARS, RANKS};
use crate::import::world::formats::ini::Entry;
use crate::protocol::{MAX_CHAR, MAX_SHORT, text};

const OF_EOSERV: &[Twin] = &[
    ("rules.inventory_stack", Whole, "MaxItem"),
    ("rules.drop_stack", Whole, "MaxDrop"),
    ("rules.tile_drop_limit", Whole, "MaxTile"),
    ("rules.map_drop_limit", Whole, "MaxMap"),
    ("rules.trade_stack", Whole, "MaxTrade"),
    ("rules.trade_adds", Flag, "TradeAddQuantity"),
    ("rules.chest_slots", Whole, "ChestSlots"),
    ("rules.chest_stack", Whole, "MaxChest"),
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
    ("rules.max_guild_gold", Whole, "GuildBankMax"),
    ("rules.guild_recruit_rank", Whole, "GuildRecruitRank"),
    ("rules.guild_edit_rank", Whole, "GuildEditRank"),
    ("rules.guild_kick_rank", Whole, "GuildKickRank"),
    ("rules.guild_promote_rank", Whole, "GuildPromoteRank"),
    ("rules.guild_promote_equal_rank", Whole, "GuildPromoteSameRank"),
    ("rules.guild_demote_rank", Whole, "GuildDemoteRank"),
    ("rules.guild_disband_rank", Whole, "GuildDisbandRank"),
    ("rules.guild_lists_recruiters", Flag, "GuildShowRecruiters"),
    ("rules.guild_news", Flag, "GuildAnnounce"),
    ("rules.board_posts_per_author", Whole, "BoardMaxUserPosts"),
    ("rules.board_recent_seconds", Whole, "BoardRecentPostTime"),
    ("rules.board_shows_ages", Flag, "BoardDatePosts"),
    ("rules.report_board", Whole, "AdminBoard"),
    ("rules.mute_seconds", Whole, "MuteLength"),
    ("rules.ban_seconds", Whole, "DefaultBanLength"),
    ("rules.warp_bubbles", Flag, "WarpBubbles"),
    ("rules.evacuate_seconds", Whole, "EvacuateLength"),
    ("rules.evacuate_warning_seconds", Whole, "EvacuateStep"),
    ("rules.evacuate_sound", Whole, "EvacuateSound"),
    ("rules.citizens_leave_anywhere", Flag, "CitizenUnsubscribeAnywhere"),
    ("rules.barber_base_price", Whole, "BarberBase"),
    ("rules.barber_price", Whole, "BarberStep"),
    ("rules.hair_styles", Whole, "MaxHairStyle"),
    ("rules.jukebox_price", Whole, "JukeboxPrice"),
    ("rules.jukebox_tracks", Whole, "JukeboxSongs"),
    ("rules.jukebox_seconds", Whole, "JukeboxTimer"),
    ("rules.max_characters", Whole, "MaxCharacters"),
];

/// EOSERV itself has no beds and no marriage.
const OF_ETHEOS: &[Twin] = &[
    ("rules.sleep_base_price", Whole, "InnSleepCostBase"),
    ("rules.sleep_price", Whole, "InnSleepCostPerHP"),
    ("rules.sleep_tp_price", Whole, "InnSleepCostPerTP"),
    ("rules.engagement_price", Whole, "MarriagePrice"),
    ("rules.divorce_price", Whole, "DivorcePrice"),
    ("rules.wedding_level", Whole, "WeddingMinLevel"),
];

const OF_REOSERV: &[Twin] = &[
    ("rules.inventory_stack", Whole, "limits.max_item"),
    ("rules.trade_stack", Whole, "limits.max_trade"),
    ("rules.chest_slots", Whole, "chest.slots"),
    ("rules.chest_stack", Whole, "limits.max_chest"),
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
    ("rules.guild_price", Whole, "guild.create_cost"),
    ("rules.guild_recruit_price", Whole, "guild.recruit_cost"),
    ("rules.guild_min_deposit", Whole, "guild.min_deposit"),
    ("rules.max_guild_gold", Whole, "guild.bank_max_gold"),
    ("rules.board_posts_per_author", Whole, "board.max_user_posts"),
    ("rules.board_posts_per_half_hour", Whole, "board.max_recent_posts"),
    ("rules.board_shows_ages", Flag, "board.date_posts"),
    ("rules.report_board", Whole, "board.admin_board"),
    ("rules.evacuate_seconds", Whole, "evacuate.timer_seconds"),
    ("rules.evacuate_warning_seconds", Whole, "evacuate.timer_step"),
    ("rules.evacuate_sound", Whole, "evacuate.sfx_id"),
    ("rules.barber_base_price", Whole, "barber.base_cost"),
    ("rules.barber_price", Whole, "barber.cost_per_level"),
    ("rules.hair_styles", Whole, "character.max_hair_style"),
    ("rules.jukebox_price", Whole, "jukebox.cost"),
    ("rules.jukebox_tracks", Whole, "jukebox.max_track_id"),
    ("rules.jukebox_seconds", Whole, "jukebox.track_timer"),
    ("rules.engagement_price", Whole, "marriage.approval_cost"),
    ("rules.divorce_price", Whole, "marriage.divorce_cost"),
    ("rules.wedding_level", Whole, "marriage.min_level"),
    ("rules.max_characters", Whole, "account.max_characters"),
];

/// What every old server does, with no setting for it. EOSERV never reads its `GlobalBuffer`.
const FIXED: &[(&str, &str)] = &[
    ("rules.global_backlog", "0"),
    ("rules.evacuate_to", "\"jail\""),
    ("rules.account_name_spaces", "true"),
];

const FIXED_IN_REOSERV: &[(&str, &str)] = &[
    ("rules.drops_replace_oldest", "true"),
    ("rules.guild_news", "false"),
    // reoserv cuts no line, and this is the longest that a stock client sends.
    ("rules.chat_length", "140"),
    ("rules.ban_covers", "\"address\""),
    // reoserv tells clients of a citizen's home, and they then refuse to ask for another.
    ("rules.citizens_must_leave_first", "true"),
];

pub(super) fn carry(new: &mut NewSettings<'_>) {
    let Some(server) = new.old.server else { return };
    new.fix(FIXED);
    if server == Server::Reoserv {
        return of_reoserv(new);
    }
    new.carry(OF_EOSERV);
    let covers = if new.old.flag("IgnoreHDID") == Some(true) { "address" } else { "machine" };
    new.set("rules.ban_covers", quoted(covers), "IgnoreHDID");
    items_and_society_of_eoserv(new);
    menu_of_eoserv(new);
    if server == Server::Etheos {
        return of_etheos(new);
    }
    new.fix(&[
        ("rules.quakes", "[]"),
        ("rules.inn_guests", "\"nobody\""),
        ("rules.marriage", "false"),
    ]);
}

fn items_and_society_of_eoserv(new: &mut NewSettings<'_>) {
    // Loot falls on a map however many stacks it has.
    new.set("rules.max_ground_items", MAX_GROUND_ITEMS, "");
    let is_limited = new.number("EnforceWeight").is_some_and(|level| level >= 2.0);
    new.set("rules.weight_limits_taking", is_limited, "EnforceWeight");
    new.set_within("rules.max_guild_size", "GuildMaxMembers", 1..=MAX_SHORT);
    new.set_within("rules.board_posts", "BoardMaxPosts", 1..=MAX_POSTS as i32);
    new.set_within("rules.chat_length", "ChatLength", 1..=MAX_CHAR);
    let ranks = new.old.get("GuildDefaultRanks").map_or("", |entry| &entry.value);
    new.set_ranks(ranks.split(','), "GuildDefaultRanks");
    // EOSERV ships `BoardMaxRecentPosts` but reads this key, and without it allows one post.
    let key = "BoardMaxUserRecentPosts";
    let posts = new.within(key, 1..=MAX_POSTS as i32).unwrap_or(1);
    new.set("rules.board_posts_per_half_hour", posts, key);

    let is_on = |key| new.old.flag(key) == Some(true);
    let [shows_level, is_silent, moves_freely] =
        ["ShowLevel", "SilentMute", "CitizenSubscribeAnytime"].map(is_on);
    new.set("rules.name_tag", quoted(if shows_level { "level" } else { "guild" }), "ShowLevel");
    new.set("rules.announce_mutes", !is_silent, "SilentMute");
    new.set("rules.citizens_must_leave_first", !moves_freely, "CitizenSubscribeAnytime");
    new.set_hair_colors("MaxHairColor");
}

fn menu_of_eoserv(new: &mut NewSettings<'_>) {
    for (ours, theirs, allowed) in [
        ("rules.account_name_length", ["AccountMinLength", "AccountMaxLength"], 1..=64),
        ("rules.password_length", ["PasswordMinLength", "PasswordMaxLength"], 1..=64),
        ("rules.new_hair_styles", ["CreateMinHairStyle", "CreateMaxHairStyle"], 0..=MAX_CHAR),
        ("rules.new_hair_colors", ["CreateMinHairColor", "CreateMaxHairColor"], 0..=MAX_CHAR),
        ("rules.new_skins", ["CreateMinSkin", "CreateMaxSkin"], 0..=MAX_CHAR),
    ] {
        new.set_bounds(ours, theirs, allowed);
    }
}

fn of_etheos(new: &mut NewSettings<'_>) {
    new.carry(OF_ETHEOS);
    new.set("rules.inn_guests", quoted("anyone"), "");
    let key = "ChestSpawnRandomization";
    match new.old.get(key).is_some_and(|entry| entry.value.ends_with('%')) {
        true => new.carry(&[("rules.chest_delay", Percent, key)]),
        false => new.carry(&[("rules.chest_delay_seconds", Whole, key)]),
    }
    let tick_seconds = new.number("QuakeRate").unwrap_or_default();
    let mut rows = Vec::new();
    for key in ["Quake1", "Quake2", "Quake3", "Quake4"] {
        let mut row =
            |entry: Option<&Entry>| entry?.numbers(&mut new.source.report).try_into().ok();
        let given: Option<[f64; 4]> = row(new.old.get(key));
        let usual = row(new.old.built_in(key));
        if given.is_none() {
            new.lose(key, "is not carried over, since it is not four numbers");
        }
        rows.extend(given.or(usual));
    }
    new.set_quakes(if tick_seconds > 0.0 { &rows } else { &[] }, tick_seconds);
}

fn of_reoserv(new: &mut NewSettings<'_>) {
    new.carry(OF_REOSERV);
    new.fix(FIXED_IN_REOSERV);
    new.set_within("rules.guild_founders", "guild.min_players", 1..=100);
    new.set("rules.max_guild_size", MAX_SHORT, "");
    match new.number("map.max_items").is_some_and(|most| most > 0.0) {
        true => {
            new.set_within("rules.max_ground_items", "map.max_items", 1..=MAX_GROUND_ITEMS as i32)
        }
        false => new.set("rules.max_ground_items", MAX_GROUND_ITEMS, ""),
    }
    new.set_within("rules.board_posts", "board.max_posts", 1..=MAX_POSTS as i32);
    let seconds = 60.0 * new.number("board.recent_post_time").unwrap_or_default();
    new.set("rules.board_recent_seconds", seconds.round(), "board.recent_post_time");
    let name =
        |who| new.old.get(&format!("guild.default_{who}_rank_name")).map_or("", |it| &it.value);
    let [leader, recruiter, newcomer] = ["leader", "recruiter", "new_member"].map(name);
    new.set_ranks(
        [leader, recruiter, "", "", "", "", "", "", newcomer],
        "guild.default_leader_rank_name",
    );

    new.set_hair_colors("character.max_hair_color");
    let lengths = ["character.min_name_length", "character.max_name_length"];
    // Stock lengths are left at ours, so that scripts and `--bots` can still make an "ann" or a "bo".
    let value = |entry: Option<&Entry>| entry.map(|entry| entry.value.clone());
    if lengths.iter().any(|key| value(new.old.peek(key)) != value(new.old.built_in(key))) {
        new.set_bounds("rules.character_name_length", lengths, 2..=12);
    }
    for (ours, theirs) in [
        ("rules.new_hair_styles", "character.max_hair_style"),
        ("rules.new_hair_colors", "character.max_hair_color"),
    ] {
        let most = new.number(theirs).unwrap_or_default();
        new.set(ours, format!("[0, {most}]"), theirs);
    }

    let row = |row: &toml::Value| {
        let fields = ["min_ticks", "max_ticks", "min_strength", "max_strength"];
        let numbers = fields.iter().map(|field| Some(row.get(field)?.as_integer()? as f64));
        numbers.collect::<Option<Vec<_>>>()?.try_into().ok()
    };
    let rows = new.old.get("map.quakes").and_then(Entry::toml);
    let rows: Option<Vec<_>> =
        rows.and_then(|rows| rows.as_array()?.iter().take(4).map(row).collect());
    let ticks = new.number("world.quake_rate").unwrap_or_default().max(1.0);
    let tick_seconds = new.ticks_in_ms(ticks) / 1000.0;
    match rows {
        Some(rows) => new.set_quakes(&rows, tick_seconds),
        None => {
            new.lose("map.quakes", "is not carried over, since a row lacks one of its four numbers")
        }
    }
}

impl NewSettings<'_> {
    /// Returns an old number, or with a warning the nearest that is allowed.
    fn within(&mut self, theirs: &str, allowed: RangeInclusive<i32>) -> Option<i32> {
        let number = self.number(theirs)? as i32;
        let nearest = number.clamp(*allowed.start(), *allowed.end());
        if nearest != number {
            self.lose(
                theirs,
                &format!("becomes {nearest}, which is the nearest that tilekeep takes"),
            );
        }
        Some(nearest)
    }

    fn set_within(&mut self, ours: &str, theirs: &str, allowed: RangeInclusive<i32>) {
        if let Some(number) = self.within(theirs, allowed) {
            self.set(ours, number, theirs);
        }
    }

    fn set_bounds(&mut self, ours: &str, theirs: [&str; 2], allowed: RangeInclusive<i32>) {
        if let [Some(least), Some(most)] = theirs.map(|key| self.within(key, allowed.clone())) {
            self.set(ours, format!("[{least}, {most}]"), theirs[0]);
        }
    }

    /// The old servers give the highest colour, and we give how many there are.
    fn set_hair_colors(&mut self, theirs: &str) {
        let highest = self.number(theirs).unwrap_or_default();
        self.set("rules.hair_colors", highest + 1.0, theirs);
    }

    fn set_ranks<'a>(&mut self, names: impl IntoIterator<Item = &'a str>, theirs: &str) {
        let names = names.into_iter().chain([""; RANKS]).take(RANKS);
        let names = names.map(|name| quoted(&text::clean(name.trim(), RANK_CHARS)));
        self.set("rules.guild_ranks", format!("[{}]", Vec::from_iter(names).join(", ")), theirs);
    }

    /// Each row has the least and most ticks between shakes, and then their strengths.
    fn set_quakes(&mut self, rows: &[[f64; 4]], tick_seconds: f64) {
        let rows = rows.iter().map(|&[soonest, latest, weakest, strongest]| {
            let seconds =
                |ticks: f64| ((ticks.max(1.0) * tick_seconds).round() as i32).clamp(1, 86_400);
            let strength = |strength: f64| (strength as i32).clamp(0, 8);
            [
                seconds(soonest),
                seconds(latest.max(soonest)),
                strength(weakest),
                strength(strongest.max(weakest)),
            ]
        });
        self.set("rules.quakes", format!("{:?}", Vec::from_iter(rows)), "");
    }
}
