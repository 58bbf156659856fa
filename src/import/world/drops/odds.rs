//! The true odds of a drop table under each of EOSERV's `DropRateMode`s.

use crate::content::drops::CERTAIN;

/// Returns each row's true chance. `written` is each row's percentage divided by 100, and
/// `drop_rate` applies only in modes 1 and 2.
pub(super) fn true_odds(written: &[f64], mode: u8, drop_rate: f64) -> Vec<f64> {
    let rolled: Vec<f64> =
        written.iter().map(|chance| (chance * drop_rate).clamp(0.0, 1.0)).collect();
    match mode {
        1 => {
            let rows = rolled.iter().enumerate();
            rows.map(|(row, chance)| chance * share_among_winners(&rolled, row)).collect()
        }
        2 => {
            let first_winner = |reached: &mut f64, chance: &f64| {
                Some(chance * std::mem::replace(reached, *reached * (1.0 - chance)))
            };
            rolled.iter().scan(1.0, first_winner).collect()
        }
        _ => {
            let total: f64 = written.iter().sum();
            let scale = if total > CERTAIN { total } else { 1.0 };
            written.iter().map(|chance| (chance / scale).min(1.0)).collect()
        }
    }
}

/// Returns the chance that a row which has won its roll is the one picked from all that won.
fn share_among_winners(rolled: &[f64], row: usize) -> f64 {
    // `odds[n]` is the chance that exactly `n` other rows win.
    let mut odds = vec![1.0];
    for (_, chance) in rolled.iter().enumerate().filter(|(other, _)| *other != row) {
        let (loses, wins) = (odds.iter().chain(&[0.0]), [0.0].iter().chain(&odds));
        odds =
            loses.zip(wins).map(|(same, fewer)| same * (1.0 - chance) + fewer * chance).collect();
    }
    odds.iter().zip(1..).map(|(chance, winners)| chance / f64::from(winners)).sum()
}
