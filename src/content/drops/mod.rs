//! What kills drop: the tables as written, the rolls that they make, and their true odds.

mod conditions;
mod lint;
mod loot;
mod rates;
mod roll;
pub(crate) mod shared;
mod table;
#[cfg(test)]
mod tests;

pub(crate) use self::conditions::{CONDITION_KEYS, Circumstances};
pub(crate) use self::loot::{Loot, LootGroup};
pub(crate) use self::rates::{
    CERTAIN, DropRow, RATE_SCALE, as_chances, classic_odds, kills_needed, percent, rounded_percent,
};
pub(crate) use self::roll::{Candidates, Odds, Roll};
pub(crate) use self::shared::SharedTable;
pub(super) use self::table::Reader;
pub(crate) use self::table::{DropTable, MAX_ROWS};
