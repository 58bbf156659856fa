//! What was measured on a server, and when two servers count as the same.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt::Debug;

use serde::Deserialize;

/// Two means differ if they are more standard errors apart than this, which chance does about
/// once in 16,000 times.
const STANDARD_ERRORS: f64 = 4.0;

/// How often each outcome was seen.
type Counts = BTreeMap<i32, usize>;

#[derive(Default, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Figures {
    pub exact: BTreeMap<String, Vec<i32>>,
    pub counts: BTreeMap<String, Counts>,
    pub seconds: BTreeMap<String, Sample>,
}

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Sample {
    pub size: usize,
    mean: f64,
    deviation: f64,
    /// How far the way of measuring can shift the mean, however large the sample.
    #[serde(default)]
    slack: f64,
}

impl Sample {
    pub fn of(values: impl IntoIterator<Item = f64>) -> Self {
        let values = Vec::from_iter(values);
        let size = values.len().max(1);
        let mean = values.iter().sum::<f64>() / size as f64;
        let squares = values.iter().map(|value| (value - mean).powi(2)).sum::<f64>();
        Self { size, mean, deviation: (squares / size as f64).sqrt(), slack: 0.0 }
    }

    fn agrees_with(&self, other: &Self) -> bool {
        let variance = |it: &Self| it.deviation.powi(2) / it.size as f64;
        let error = (variance(self) + variance(other)).sqrt();
        (self.mean - other.mean).abs() <= STANDARD_ERRORS * error + self.slack + other.slack
    }
}

/// Counts agree if they have the same outcomes, share of zeros and mean of the rest. For blows,
/// those are the range, the hit rate and the mean of a hit.
fn counts_agree(ours: &Counts, theirs: &Counts) -> bool {
    let [our_values, their_values] = [ours, theirs].map(|counts| {
        counts.iter().flat_map(|(value, times)| vec![f64::from(*value); *times]).collect::<Vec<_>>()
    });
    let zeros = |values: &[f64]| Sample::of(values.iter().map(|it| f64::from(*it == 0.0)));
    let rest = |values: &[f64]| Sample::of(values.iter().copied().filter(|it| *it != 0.0));
    ours.keys().eq(theirs.keys())
        && zeros(&our_values).agrees_with(&zeros(&their_values))
        && rest(&our_values).agrees_with(&rest(&their_values))
}

/// Describes each figure that differs, or that only one side has.
fn differences<T: Debug>(
    ours: &BTreeMap<String, T>,
    theirs: &BTreeMap<String, T>,
    agree: impl Fn(&T, &T) -> bool,
) -> Vec<String> {
    let names = BTreeSet::from_iter(ours.keys().chain(theirs.keys()));
    let differing = names.into_iter().filter_map(|name| match (ours.get(name), theirs.get(name)) {
        (Some(ours), Some(theirs)) if agree(ours, theirs) => None,
        (ours, theirs) => Some(format!("{name}:\n  ours   {ours:.3?}\n  theirs {theirs:.3?}")),
    });
    differing.collect()
}

impl Figures {
    pub fn differences_from(&self, theirs: &Self) -> Vec<String> {
        [
            differences(&self.exact, &theirs.exact, Vec::eq),
            differences(&self.counts, &theirs.counts, counts_agree),
            differences(&self.seconds, &theirs.seconds, Sample::agrees_with),
        ]
        .concat()
    }
}

#[test]
fn counts_differ_by_their_range_hit_rate_or_mean_but_not_by_chance() {
    let agree = |ours: &[(i32, usize)]| {
        counts_agree(&ours.iter().copied().collect(), &[(0, 500), (20, 400), (30, 100)].into())
    };
    assert!(agree(&[(0, 520), (20, 375), (30, 105)]));
    assert!(!agree(&[(0, 500), (20, 400), (30, 99), (31, 1)]));
    assert!(!agree(&[(0, 600), (20, 320), (30, 80)]));
    assert!(!agree(&[(0, 500), (20, 330), (30, 170)]));
}
