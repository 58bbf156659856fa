//! Throws the dice for one roll of a kill.

use std::ops::Range;

use rand::RngExt;

use crate::content::drops::{RATE_SCALE, Roll};
use crate::sim::Dice;

/// Returns the position of the first rate whose throw in `0..64000` is below it.
pub(super) fn winner(
    mut rates: impl Iterator<Item = i32>,
    mut throw: impl FnMut(Range<i32>) -> i32,
) -> Option<usize> {
    rates.position(|rate| throw(0..RATE_SCALE) < rate)
}

/// Returns the position of each row that drops, with its amount. Those are the row that wins, and
/// each row that is due by its `sure_by`, so that protection costs no other row its chance.
///
/// `misses` gives the number of kills since the row at a position last dropped.
pub fn throw_for(
    roll: &Roll<'_>,
    misses: impl Fn(usize) -> i32,
    dice: &mut Dice,
) -> Vec<(usize, i32)> {
    let won = winner(roll.rows.iter().map(|odds| odds.row.rate), |range| dice.random_range(range));
    let dropped = roll.rows.iter().enumerate().filter(|(position, odds)| {
        won == Some(*position) || odds.sure_by.is_some_and(|kill| misses(*position) >= kill - 1)
    });
    dropped.map(|(position, it)| (position, dice.random_range(it.row.min..=it.row.max))).collect()
}
