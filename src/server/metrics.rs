//! What a monitoring system can read of a server.

use std::sync::atomic::Ordering;
use std::time::Duration;

use prometheus_client::metrics::counter::{ConstCounter, Counter};
use prometheus_client::metrics::family::Family;
use prometheus_client::metrics::gauge::ConstGauge;
use prometheus_client::metrics::histogram::{Histogram, exponential_buckets};
use prometheus_client::registry::Registry;

use super::Shared;
use super::slow_steps::Part;
use crate::lock::lock;
use crate::records::Health;
use crate::session::Refused;
use crate::sim::TICK_MS;

/// The metrics that add up over a server's life. The rest are read when they are asked for.
pub(crate) struct Metrics {
    ticks: Histogram,
    refusals: Family<[(&'static str, &'static str); 1], Counter>,
    slow_steps: Family<[(&'static str, &'static str); 1], Counter>,
    pub map_panics: Counter,
    /// The game's runtime, since the metrics are read on the admin port's.
    runtime: tokio::runtime::Handle,
}

impl Metrics {
    pub fn new() -> Self {
        // The buckets run from 25 µs to past a whole tick.
        let ticks = Histogram::new(exponential_buckets(25e-6, 2.0, 13));
        let (refusals, slow_steps, map_panics) = Default::default();
        let runtime = tokio::runtime::Handle::current();
        let metrics = Self { ticks, refusals, slow_steps, map_panics, runtime };
        // Each counter is shown at 0 from the start, or a monitor would miss its first increment.
        Refused::ALL
            .iter()
            .for_each(|why| drop(metrics.refusals.get_or_create(&[("cause", why.label())])));
        for part in [Part::Map(0), Part::Hub] {
            drop(metrics.slow_steps.get_or_create(&[("part", part.label())]));
        }
        metrics
    }

    pub(super) fn count_slow_step(&self, part: Part) {
        self.slow_steps.get_or_create(&[("part", part.label())]).inc();
    }

    pub fn time_tick(&self, took: Duration) {
        self.ticks.observe(took.as_secs_f64());
    }

    pub fn count(&self, why: Refused) {
        self.refusals.get_or_create(&[("cause", why.label())]).inc();
    }
}

impl Shared {
    /// Returns every metric in the OpenMetrics text format.
    pub(crate) fn metrics_text(&self) -> String {
        let (players, connections) = {
            let hub = lock(&self.hub);
            (hub.online().count(), hub.connection_count())
        };
        let (Metrics { ticks, refusals, slow_steps, map_panics, runtime }, store) =
            (&self.metrics, &self.store);
        let is_behind = i64::from(store.health() != Health::Keeping);
        let last_batch = store.committed().borrow().unsigned_abs();
        let mut registry = Registry::with_prefix("tilekeep");
        registry.register("players", "Characters in the game", ConstGauge::new(players as i64));
        registry.register(
            "connections",
            "Open connections to the game's ports",
            ConstGauge::new(connections as i64),
        );
        let tasks = runtime.metrics().num_alive_tasks();
        registry.register(
            "tasks",
            "Tasks that are alive in the runtime",
            ConstGauge::new(tasks as i64),
        );
        registry.register("tick_seconds", "How long a map's tick takes", ticks.clone());
        registry.register(
            "slow_steps",
            "Steps of a map or of the hub that took over 20 ms",
            slow_steps.clone(),
        );
        let delay_ms = i64::from(self.witness_delay_ticks.load(Ordering::Relaxed)) * TICK_MS;
        registry.register(
            "witness_delay_seconds",
            "How much later than usual players may see what others do",
            ConstGauge::new(delay_ms as f64 / 1000.0),
        );
        registry.register(
            "save_lag_seconds",
            "The age of the oldest unsaved batch, or else of the last that was saved",
            ConstGauge::new(store.lag().as_secs_f64()),
        );
        registry.register(
            "store_behind",
            "1 while the database is too far behind for play",
            ConstGauge::new(is_behind),
        );
        registry.register(
            "batches",
            "Saves committed in the database's life",
            ConstCounter::new(last_batch),
        );
        registry.register(
            "refusals",
            "Connections, logins and actions that were turned away",
            refusals.clone(),
        );
        registry.register(
            "map_panics",
            "Maps that lost their memory and reloaded",
            map_panics.clone(),
        );
        let mut text = String::new();
        // Writing to a string cannot fail.
        let _ = prometheus_client::encoding::text::encode(&mut text, &registry);
        text
    }
}
