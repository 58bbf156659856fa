//! The keys of `[rules]` for guilds, boards, chat and townsfolk.

use std::path::Path;

use super::kinds::*;
use super::{MAX_GOLD, MAX_SECONDS, settings};
use crate::content::document::Node;
use crate::content::report::Report;
use crate::protocol::MAX_CHAR;

/// A list of this many members, or of this many posts, still fits in one packet.
pub(crate) const MAX_GUILD_SIZE: usize = 1500;
pub(crate) const MAX_POSTS: usize = 250;

settings! {
    folder;

    /// The prices and limits of guilds, boards, chat and townsfolk.
    #[derive(Debug, Clone, PartialEq)]
    struct SocietyRules {
        topic "Society"
        /// How many players, the leader included, it takes to found a guild.
        "rules.guild_founders" => guild_founders: usize = whole(10, 1..=100);
        /// What founding a guild costs.
        "rules.guild_price" => guild_price: i32 = whole(50_000, 0..=MAX_GOLD);
        /// What a guild's bank pays for each new member.
        "rules.guild_recruit_price" => guild_recruit_price: i32 = whole(1000, 0..=MAX_GOLD);
        /// The least gold that can be paid into a guild's bank.
        "rules.guild_min_deposit" => guild_min_deposit: i32 = whole(1000, 1..=MAX_GOLD);
        /// How many members a guild can have.
        "rules.max_guild_size" => max_guild_size: usize = whole(1000, 1..=MAX_GUILD_SIZE);
        /// How many posts a board holds. A new post pushes the oldest off.
        "rules.board_posts" => board_posts: usize = whole(20, 1..=MAX_POSTS);
        /// How many posts one character can have on one board.
        "rules.board_posts_per_author" => board_posts_per_author: usize = whole(6, 1..=MAX_POSTS);
        /// How many posts one character can make on one board within half an hour.
        "rules.board_posts_per_half_hour" => board_recent_posts: usize = whole(2, 1..=MAX_POSTS);
        /// The board that keeps the last 100 reports, and that only admins can open.
        "rules.report_board" => report_board: i32 = whole(8, 1..=8);
        /// How long a mute lasts when the admin names no time.
        "rules.mute_seconds" => mute_ms: i64 = seconds(90, 1..=MAX_SECONDS);
        /// What an inn charges for each missing HP and TP.
        "rules.sleep_price" => sleep_price: i32 = whole(1, 0..=10_000);
        /// What a barber charges for each level of the customer, and at least once.
        "rules.barber_price" => barber_price: i32 = whole(200, 0..=1_000_000);
        /// How many hair styles a barber offers.
        "rules.hair_styles" => hair_styles: i32 = whole(20, 1..=MAX_CHAR);
        /// What a jukebox charges for one track.
        "rules.jukebox_price" => jukebox_price: i32 = whole(25, 0..=MAX_GOLD);
        /// How many tracks a jukebox has.
        "rules.jukebox_tracks" => jukebox_tracks: i32 = whole(20, 1..=MAX_CHAR);
        /// How long a track keeps the map's jukebox busy.
        "rules.jukebox_seconds" => jukebox_ms: i64 = seconds(90, 0..=MAX_SECONDS);
        /// What approval to marry costs.
        "rules.engagement_price" => engagement_price: i32 = whole(500, 0..=MAX_GOLD);
        /// What a divorce costs.
        "rules.divorce_price" => divorce_price: i32 = whole(10_000, 0..=MAX_GOLD);
        /// The least level that a priest will marry.
        "rules.wedding_level" => wedding_level: i32 = whole(5, 0..=MAX_CHAR);
    }
}
