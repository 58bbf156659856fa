//! The keys of `[rules]` for items and the places that hold them.

use std::path::Path;

use super::kinds::*;
use super::{MAX_GROUND_ITEMS, MAX_SECONDS, settings};
use crate::content::document::Node;
use crate::content::report::Report;
use crate::protocol::{MAX_CHAR, MAX_THREE};

pub(crate) const MAX_GOLD: i32 = 2_000_000_000;

settings! {
    folder;

    /// How much a player, the ground, a trade, a chest, a bank and a locker hold.
    #[derive(Debug, Clone, Copy, PartialEq)]
    struct EconomyRules {
        topic "Items"
        /// How many of one item, gold included, a character can come to carry. One who has more
        /// keeps them.
        "rules.inventory_stack" => inventory_stack: i32 = whole(MAX_GOLD, 1..=MAX_GOLD);
        /// Whether a player picks up, buys and takes only as much as they can carry.
        "rules.weight_limits_taking" => weight_limits_taking: bool = flag(true);
        /// How many of one item a player drops at once.
        "rules.drop_stack" => drop_stack: i32 = whole(MAX_THREE, 1..=MAX_THREE);
        /// A player cannot drop onto a tile that has this many stacks. Loot still falls there.
        "rules.tile_drop_limit" => tile_drop_limit: Option<usize> = whole(50, 0..=MAX_GROUND_ITEMS).unset("off");
        /// A player cannot drop on a map that has this many stacks. Loot still falls there.
        "rules.map_drop_limit" => map_drop_limit: Option<usize> = whole(400, 0..=MAX_GROUND_ITEMS).unset("off");
        /// Whether a player's drop on a map that has `rules.max_ground_items` stacks replaces the
        /// oldest, as loot does. Otherwise it is refused.
        "rules.drops_replace_oldest" => drops_replace_oldest: bool = flag(false);
        /// How many kinds of item each side of a trade can offer.
        "rules.trade_slots" => trade_slots: usize = whole(10, 1..=100);
        /// How many of one item each side of a trade can offer.
        "rules.trade_stack" => trade_stack: i32 = whole(MAX_GOLD, 1..=MAX_GOLD);
        /// Whether offering an item again adds to its amount. Otherwise the new amount replaces it.
        "rules.trade_adds" => trade_adds: bool = flag(false);
        /// How many kinds of item a chest holds.
        "rules.chest_slots" => chest_slots: usize = whole(5, 1..=100);
        /// How many of one item players can put in a chest.
        "rules.chest_stack" => chest_stack: i32 = whole(MAX_THREE, 1..=MAX_THREE);
        /// A chest's refill comes late by a random time of up to this long.
        "rules.chest_delay_seconds" => chest_delay_ms: i64 = seconds(0, 0..=MAX_SECONDS);
        /// It can be later still, by this share of its own wait.
        "rules.chest_delay" => chest_delay_share: f64 = percent(0);
        /// How much gold one character's bank account holds.
        "rules.max_bank_gold" => max_bank_gold: i32 = whole(MAX_GOLD, 0..=MAX_GOLD);
        /// How many kinds of item a locker with no upgrades holds.
        "rules.locker_slots" => locker_slots: i32 = whole(25, 0..=MAX_CHAR);
        /// How many of one item a locker holds.
        "rules.locker_stack" => locker_stack: i32 = whole(200, 1..=MAX_THREE);
        /// How many locker upgrades a character can buy.
        "rules.locker_upgrades" => locker_upgrades: i32 = whole(7, 0..=100);
        /// How many slots each locker upgrade adds.
        "rules.locker_upgrade_slots" => locker_upgrade_slots: i32 = whole(5, 1..=50);
        /// The price of the first locker upgrade.
        "rules.locker_upgrade_price" => locker_upgrade_price: i32 = whole(1000, 0..=10_000_000);
        /// How much more each locker upgrade costs than the one before.
        "rules.locker_upgrade_step" => locker_upgrade_step: i32 = whole(1000, 0..=10_000_000);
    }
}
