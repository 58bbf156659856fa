//! The keys of `[rules]` for what a map does to those on it.

use std::ops::RangeInclusive;
use std::path::Path;

use super::kinds::*;
use super::{MAX_SECONDS, settings};
use crate::content::document::Node;
use crate::content::report::Report;

/// How often one kind of quake comes, and how hard it shakes.
#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) struct Quake {
    pub seconds: RangeInclusive<i64>,
    pub strengths: RangeInclusive<i32>,
}

fn quakes(default: [[i32; 4]; 4]) -> Kind<Vec<Quake>> {
    let quake = |[soonest, latest, weakest, strongest]: [i32; 4]| Quake {
        seconds: soonest.into()..=latest.into(),
        strengths: weakest..=strongest,
    };
    let read_row = move |row: Node<'_>, report: &mut Report| {
        let shape = "[least seconds, most seconds, least strength, most strength]";
        let read = quake(row.integers(report, shape, [1..=86_400, 1..=86_400, 0..=8, 0..=8])?);
        match read.seconds.is_empty() || read.strengths.is_empty() {
            true => row.fail(report, "a quake's least seconds or strength is above its most"),
            false => Some(read),
        }
    };
    let allowed = "up to four rows, of 1 to 86400 seconds and strengths 0 to 8";
    Kind::new(default.map(quake).into(), format!("{default:?}"), allowed, move |node, report| {
        node.short_list(report, 4).into_iter().map(|row| read_row(row, report)).collect()
    })
}

settings! {
    folder;

    /// The pace and the force of spikes, drains, quakes and warps.
    #[derive(Debug, Clone, PartialEq)]
    struct HazardRules {
        topic "Maps"
        /// The share of maximum HP that spikes take.
        "rules.spike_damage" => spike_damage_share: f64 = percent(20);
        /// How often timed spikes rise. 0 is never.
        "rules.spike_ms" => spike_ms: i64 = whole(1500, 0..=3_600_000);
        /// How often a map drains HP or TP. 0 is never.
        "rules.drain_seconds" => drain_ms: i64 = seconds(15, 0..=MAX_SECONDS);
        /// The share of maximum HP that a drain takes.
        "rules.hp_drain" => hp_drain_share: f64 = percent(10);
        /// The share of maximum TP that a drain takes.
        "rules.tp_drain" => tp_drain_share: f64 = percent(10);
        /// For `quake1` to `quake4`, the least and most seconds between shakes, and their least and
        /// most strength. A kind with no row never shakes.
        "rules.quakes" => quakes: Vec<Quake> = quakes([[20, 60, 0, 1], [30, 60, 0, 2], [10, 50, 3, 5], [5, 20, 6, 8]]);
        /// How long a player can idle beside a warp before it pulls them in. 0 is off.
        "rules.warp_pull_seconds" => warp_pull_ms: i64 = seconds(15, 0..=MAX_SECONDS);
    }
}
