//! The keys of `[rules]` for guilds, boards, chat and townsfolk.

use std::path::Path;

use super::kinds::*;
use super::{MAX_GOLD, MAX_SECONDS, settings};
use crate::content::document::Node;
use crate::content::report::Report;
use crate::protocol::{MAX_CHAR, MAX_SHORT};

/// A list of this many members, or of this many posts, still fits in one packet.
pub(crate) const MAX_GUILD_SIZE: usize = 1500;
pub(crate) const MAX_POSTS: usize = 250;

pub(crate) const RANKS: usize = 9;
pub(crate) const RANK_CHARS: usize = 16;

/// Who can sleep at an inn.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Guests {
    Citizens,
    Anyone,
    Nobody,
}

/// Whom a ban keeps out. Each covers those before it too.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum BanCover {
    Account,
    Address,
    Machine,
}

/// The lowest rank that has a power. 0 is only founders, and -1 is nobody.
fn rank(default: i32) -> Kind<i32> {
    whole(default, -1..=9)
}

fn rank_names(default: [&str; RANKS]) -> Kind<[String; RANKS]> {
    let allowed = format!("nine names of up to {RANK_CHARS} characters");
    Kind::new(default.map(String::from), format!("{default:?}"), allowed, |node, report| {
        let names = node.list(report).into_iter().map(|name| name.game_text(report, RANK_CHARS));
        let names: Vec<String> = names.collect::<Option<_>>().filter(|_| node.is_list())?;
        names.try_into().ok().or_else(|| node.expected(report, "nine names, for ranks 1 to 9"))
    })
}

settings! {
    folder;

    /// The prices and limits of guilds, boards, chat and townsfolk.
    #[derive(Debug, Clone, PartialEq)]
    struct SocietyRules {
        topic "Society"
        /// How many players, the leader included, it takes to found a guild. With 0, nobody can.
        "rules.guild_founders" => guild_founders: usize = whole(10, 0..=100);
        /// What founding a guild costs.
        "rules.guild_price" => guild_price: i32 = whole(50_000, 0..=MAX_GOLD);
        /// What a guild's bank pays for each new member.
        "rules.guild_recruit_price" => guild_recruit_price: i32 = whole(1000, 0..=MAX_GOLD);
        /// The least gold that can be paid into a guild's bank.
        "rules.guild_min_deposit" => guild_min_deposit: i32 = whole(1000, 1..=MAX_GOLD);
        /// How much gold a guild's bank holds.
        "rules.max_guild_gold" => max_guild_gold: i32 = whole(MAX_GOLD, 0..=MAX_GOLD);
        /// How many members a guild can have. Its list shows the 1,500 of the highest ranks.
        "rules.max_guild_size" => max_guild_size: usize = whole(1000, 1..=MAX_SHORT as usize);
        /// The names that a new guild has for ranks 1 to 9.
        "rules.guild_ranks" => guild_ranks: [String; RANKS] = rank_names(["Leader", "Recruiter", "", "", "", "", "", "", "New Member"]);
        /// The lowest rank that can admit members. Here and below, 0 is a founder and -1 is nobody.
        "rules.guild_recruit_rank" => guild_recruit_rank: i32 = rank(2);
        /// The lowest rank that can write the guild's description and the names of its ranks.
        "rules.guild_edit_rank" => guild_edit_rank: i32 = rank(1);
        /// The lowest rank that can kick members of lower ranks.
        "rules.guild_kick_rank" => guild_kick_rank: i32 = rank(1);
        /// The lowest rank that can promote members of lower ranks.
        "rules.guild_promote_rank" => guild_promote_rank: i32 = rank(1);
        /// The lowest rank that can promote a member as far as its own rank.
        "rules.guild_promote_equal_rank" => guild_promote_equal_rank: i32 = rank(1);
        /// The lowest rank that can demote members of lower ranks.
        "rules.guild_demote_rank" => guild_demote_rank: i32 = rank(1);
        /// The lowest rank that can disband the guild, if nobody outranks it.
        "rules.guild_disband_rank" => guild_disband_rank: i32 = rank(1);
        /// Whether a guild's page lists its recruiters beside its leaders.
        "rules.guild_lists_recruiters" => guild_lists_recruiters: bool = flag(true);
        /// Whether members are told in chat who joins, leaves or disbands their guild.
        "rules.guild_news" => guild_news: bool = flag(true);
        /// How many posts a board holds. A new post pushes the oldest off.
        "rules.board_posts" => board_posts: usize = whole(20, 1..=MAX_POSTS);
        /// How many posts one character can have on one board.
        "rules.board_posts_per_author" => board_posts_per_author: usize = whole(6, 1..=MAX_POSTS);
        /// How many posts one character can make on one board within `rules.board_recent_seconds`.
        "rules.board_posts_per_half_hour" => board_recent_posts: usize = whole(2, 1..=MAX_POSTS);
        /// How long a post counts towards `rules.board_posts_per_half_hour`.
        "rules.board_recent_seconds" => board_recent_ms: i64 = seconds(1800, 0..=MAX_SECONDS);
        /// Whether a board shows each post's age after its subject.
        "rules.board_shows_ages" => board_shows_ages: bool = flag(false);
        /// The board that keeps the last 100 reports, and that only admins can open. With 0, only
        /// `$board` opens it, and all eight boards are public.
        "rules.report_board" => report_board: i32 = whole(8, 0..=8);
        /// A line of chat is cut at this many characters.
        "rules.chat_length" => chat_length: usize = whole(128, 1..=MAX_CHAR as usize);
        /// How many earlier lines of global chat a player is shown after logging in.
        "rules.global_backlog" => global_backlog: usize = whole(7, 0..=50);
        /// Whether the tag beside a player's name shows their "guild" or their "level".
        "rules.name_tag" => tags_show_levels: bool = choice([("guild", false), ("level", true)]);
        /// How long a mute lasts when the admin names no time.
        "rules.mute_seconds" => mute_ms: i64 = seconds(90, 1..=MAX_SECONDS);
        /// Whether `$mute` is announced to everybody.
        "rules.announce_mutes" => announces_mutes: bool = flag(true);
        /// How long `$ban` lasts when the admin names no time.
        "rules.ban_seconds" => ban_ms: Option<i64> = seconds(7200, 1..=100 * MAX_SECONDS).unset("for good");
        /// Whether `$ban` keeps out only the "account", its "address" too, or its address and its
        /// "machine" too.
        "rules.ban_covers" => ban_covers: BanCover = choice([("account", BanCover::Account), ("address", BanCover::Address), ("machine", BanCover::Machine)]);
        /// Whether a player whom an admin moves leaves and arrives in bubbles.
        "rules.warp_bubbles" => warp_bubbles: bool = flag(true);
        /// How long `$evacuate` counts down when the admin names no time.
        "rules.evacuate_seconds" => evacuate_seconds: i32 = whole(30, 0..=3600);
        /// How often an evacuation's warning is repeated.
        "rules.evacuate_warning_seconds" => evacuate_warning_seconds: Option<i64> = whole(10, 1..=3600).unset("at 600, 300, 60, 30, 10 and 5 seconds");
        /// The sound that comes with each warning. 0 is none.
        "rules.evacuate_sound" => evacuate_sound: i32 = whole(0, 0..=MAX_CHAR);
        /// Whether an evacuation sends players "home" or to "jail". With no jail, they go home.
        "rules.evacuate_to" => evacuates_to_jail: bool = choice([("home", false), ("jail", true)]);

        topic "Towns"
        /// Whether a citizen must give up their citizenship before they take another. It does not
        /// bind a citizen of a home that has no innkeeper.
        "rules.citizens_must_leave_first" => citizens_must_leave_first: bool = flag(false);
        /// Whether any innkeeper can end a citizenship. Otherwise only the home's own can.
        "rules.citizens_leave_anywhere" => citizens_leave_anywhere: bool = flag(false);
        /// Whether an inn's beds are for its own "citizens", for "anyone" or for "nobody".
        "rules.inn_guests" => inn_guests: Guests = choice([("citizens", Guests::Citizens), ("anyone", Guests::Anyone), ("nobody", Guests::Nobody)]);
        /// What an inn charges for any night, besides the price of each point.
        "rules.sleep_base_price" => sleep_base_price: i32 = whole(0, 0..=MAX_GOLD);
        /// What an inn charges for each missing HP and TP.
        "rules.sleep_price" => sleep_price: i32 = whole(1, 0..=10_000);
        /// What an inn charges for each missing TP, if that differs.
        "rules.sleep_tp_price" => sleep_tp_price: Option<i32> = whole(1, 0..=10_000).unset("`rules.sleep_price`");
        /// What a barber charges for any haircut, besides the price of each level.
        "rules.barber_base_price" => barber_base_price: i32 = whole(0, 0..=MAX_GOLD);
        /// What a barber charges for each level of the customer, and at least once.
        "rules.barber_price" => barber_price: i32 = whole(200, 0..=1_000_000);
        /// How many hair styles a barber offers.
        "rules.hair_styles" => hair_styles: i32 = whole(20, 1..=MAX_CHAR);
        /// How many hair colours a barber offers. Stock clients have pictures for 10.
        "rules.hair_colors" => hair_colors: i32 = whole(10, 1..=MAX_CHAR);
        /// What a jukebox charges for one track.
        "rules.jukebox_price" => jukebox_price: i32 = whole(25, 0..=MAX_GOLD);
        /// How many tracks a jukebox has.
        "rules.jukebox_tracks" => jukebox_tracks: i32 = whole(20, 1..=MAX_CHAR);
        /// How long a track keeps the map's jukebox busy.
        "rules.jukebox_seconds" => jukebox_ms: i64 = seconds(90, 0..=MAX_SECONDS);
        /// Whether lawyers and priests serve players.
        "rules.marriage" => has_marriage: bool = flag(true);
        /// What approval to marry costs.
        "rules.engagement_price" => engagement_price: i32 = whole(500, 0..=MAX_GOLD);
        /// What a divorce costs.
        "rules.divorce_price" => divorce_price: i32 = whole(10_000, 0..=MAX_GOLD);
        /// The least level that a priest will marry.
        "rules.wedding_level" => wedding_level: i32 = whole(5, 0..=MAX_CHAR);
    }
}
