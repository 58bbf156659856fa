//! The keys of `[rules]` for what a map does to those on it.

use std::path::Path;

use super::kinds::*;
use super::{ACT_MS, MAX_SECONDS, settings};
use crate::content::document::Node;
use crate::content::report::Report;

settings! {
    folder;

    /// The pace and the force of spikes, drains and warps.
    #[derive(Debug, Clone, PartialEq)]
    struct HazardRules {
        topic "Maps"
        /// The share of maximum HP that spikes take.
        "rules.spike_damage" => spike_damage_share: f64 = percent(20);
        /// How often timed spikes rise.
        "rules.spike_ms" => spike_ms: i64 = whole(1500, ACT_MS);
        /// How often a map drains HP or TP.
        "rules.drain_seconds" => drain_ms: i64 = seconds(15, 1..=MAX_SECONDS);
        /// The share of maximum HP that a drain takes.
        "rules.hp_drain" => hp_drain_share: f64 = percent(10);
        /// The share of maximum TP that a drain takes.
        "rules.tp_drain" => tp_drain_share: f64 = percent(10);
        /// How long a player can idle beside a warp before it pulls them in. 0 is off.
        "rules.warp_pull_seconds" => warp_pull_ms: i64 = seconds(15, 0..=MAX_SECONDS);
    }
}
