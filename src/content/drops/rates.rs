//! The rates that are rolled, the true chances that they give, and how chances are written.

/// The denominator of a drop rate: a row with this rate always drops.
pub(crate) const RATE_SCALE: i32 = 64_000;

/// The most that a table's chances may add up to. It is just over 1 to allow for rounding, as in
/// three rows of "33.3334%".
pub(crate) const CERTAIN: f64 = 1.000_01;

/// Rounding to rates leaves equal chances up to this far apart.
const ROUNDING: f64 = 1.5 / RATE_SCALE as f64;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) struct DropRow {
    pub item: i32,
    pub min: i32,
    pub max: i32,
    pub rate: i32,
}

/// Returns the true chance of each rate, when they are rolled in this order until one wins.
pub(super) fn chances(rates: impl Iterator<Item = i32>) -> impl Iterator<Item = f64> {
    rates.scan(1.0, |reached, rate| {
        let chance = *reached * f64::from(rate) / f64::from(RATE_SCALE);
        *reached -= chance;
        Some(chance)
    })
}

/// Puts rows with classic rates in rolling order, each with its true chance.
pub(crate) fn classic_odds(mut rows: Vec<DropRow>) -> Vec<(DropRow, f64)> {
    rows.sort_by_key(|row| row.rate);
    rows.iter().copied().zip(chances(rows.iter().map(|row| row.rate))).collect()
}

/// Works out the rates that give each row its true chance, and puts the rows in rolling order.
pub(super) fn rated<T>(mut rows: Vec<(f64, T)>) -> Vec<(i32, T)> {
    rows.sort_by(|a, b| a.0.total_cmp(&b.0));
    let mut taken = 0.0;
    let rated = rows.into_iter().map(|(chance, row)| {
        let rate =
            (f64::from(RATE_SCALE) * chance / f64::max(1.0 - taken, f64::MIN_POSITIVE)).round();
        taken += chance;
        (if chance == 0.0 { 0 } else { (rate as i32).clamp(1, RATE_SCALE) }, row)
    });
    rated.collect()
}

/// Writes the true chance of each of a table's rates, with the fewest digits that keep its odds.
pub(crate) fn as_chances(rates: &[i32]) -> Vec<String> {
    let mut order = Vec::from_iter(rates.iter().copied().zip(0_usize..));
    order.sort_unstable();
    let rows = order.iter().map(|(_, row)| *row);
    let mut exact = Vec::from_iter(chances(order.iter().map(|(rate, _)| *rate)).zip(rows));
    exact.sort_by_key(|(_, row)| *row);
    let rounded = (2..=11).map(|digits| 10_f64.powi(digits)).map(|scale| {
        Vec::from_iter(exact.iter().map(|(chance, row)| ((chance * scale).round() / scale, *row)))
    });
    let wanted = rated(exact.clone());
    let mut fitting = rounded.filter(|rows| rows.iter().map(|it| it.0).sum::<f64>() <= CERTAIN);
    let shortest = fitting.find(|rows| rated(rows.clone()) == wanted);
    shortest.as_ref().unwrap_or(&exact).iter().map(|(chance, _)| percent(*chance)).collect()
}

/// Multiplies true chances, and fits them into 100%. The rarer rows get their full multiple first,
/// and rows of one chance share what is left.
pub(super) fn multiply<T>(rows: &mut [(f64, T)], multiplier: f64) {
    rows.sort_by(|a, b| a.0.total_cmp(&b.0));
    let mut left = 1.0_f64;
    for equals in rows.chunk_by_mut(|a, b| b.0 - a.0 <= ROUNDING.min(a.0 / 100.0)) {
        let wanted: f64 = equals.iter().map(|(chance, _)| chance * multiplier).sum();
        let share = if wanted > left { left / wanted } else { 1.0 };
        equals.iter_mut().for_each(|(chance, _)| *chance *= multiplier * share);
        // What rounding leaves over would otherwise give the next row 1 in 64,000.
        left = Some(left - wanted)
            .filter(|left| *left > ROUNDING * multiplier.min(4.0))
            .unwrap_or(0.0);
    }
}

/// Returns the fewest kills that give at least `certainty` of one drop or more, or `None` if no
/// number does.
pub(crate) fn kills_needed(chance: f64, certainty: f64) -> Option<u64> {
    // The 1e-9 absorbs rounding error when the answer is a whole number. For example, a 50% drop
    // needs exactly one kill for 50% certainty.
    let kills = (1.0 - certainty).ln() / (-chance.min(1.0)).ln_1p() - 1e-9;
    (chance > 1e-12).then(|| (kills.ceil() as u64).max(1))
}

/// Writes a chance as text that reads back as the same rate: `0.025` is `2.5%`.
pub(crate) fn percent(chance: f64) -> String {
    format!("{}%", format!("{:.9}", chance * 100.0).trim_end_matches('0').trim_end_matches('.'))
}

/// Writes a chance for people, with the fewest digits that a roll of 64,000 cannot tell from it.
/// So a row of 5% shows as 5%, whatever its rate was rounded to.
pub(crate) fn rounded_percent(chance: f64) -> String {
    // A chance that is nearly 0% or 100% is not shown as exactly that.
    let slack = ROUNDING.min(chance.min((1.0 - chance).abs()) / 200.0).max(1e-12);
    let mut rounded =
        (2..10).map(|digits| 10_f64.powi(digits)).map(|it| (chance * it).round() / it);
    percent(rounded.find(|it| (it - chance).abs() <= slack).unwrap_or(chance))
}
