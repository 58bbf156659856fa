//! The keys of `[rules]` for items and the places that hold them.

use std::path::Path;

use super::kinds::*;
use super::settings;
use crate::content::document::Node;
use crate::content::report::Report;
use crate::protocol::{MAX_CHAR, MAX_THREE};

pub(crate) const MAX_GOLD: i32 = 2_000_000_000;

settings! {
    folder;

    /// How much a trade, a chest, a bank and a locker hold.
    #[derive(Debug, Clone, PartialEq)]
    struct EconomyRules {
        topic "Items"
        /// How many kinds of item each side of a trade can offer.
        "rules.trade_slots" => trade_slots: usize = whole(10, 1..=100);
        /// How many kinds of item a chest holds.
        "rules.chest_slots" => chest_slots: usize = whole(5, 1..=100);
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
