//! What a swarm has measured, as a table or as JSON.

use serde_json::{Map, Value};

use crate::bot::swarm::{Activity, ERRANDS, LoginRush, Readings};
use crate::cli::output::table;

/// The figures of a run. Each has a key, a label, and a value that is null if nothing was measured.
#[derive(Default)]
pub(super) struct Figures(Vec<(String, String, Value)>);

impl Figures {
    pub fn add(&mut self, key: &str, label: &str, value: impl Into<Value>) {
        self.0.push((key.into(), label.into(), value.into()));
    }

    pub fn add_rounded(
        &mut self,
        key: &'static str,
        label: &'static str,
        value: Option<f64>,
        places: i32,
    ) {
        let scale = 10_f64.powi(places);
        self.add(key, label, value.map(|value| (value * scale).round() / scale));
    }

    pub fn add_readings(&mut self, readings: &Readings, seconds: f64) {
        for (key, label, timings, percent) in [
            ("walk_p50_ms", "walk round trip, median (ms)", &readings.walks, 50.0),
            ("walk_p99_ms", "walk round trip, p99 (ms)", &readings.walks, 99.0),
            ("walk_max_ms", "walk round trip, longest (ms)", &readings.walks, 100.0),
            ("seen_p50_ms", "until others see it, median (ms)", &readings.witnessed_walks, 50.0),
            ("seen_p99_ms", "until others see it, p99 (ms)", &readings.witnessed_walks, 99.0),
            ("cadence_p50_ms", "NPC cadence error, median (ms)", &readings.cadence_errors, 50.0),
            ("cadence_p99_ms", "NPC cadence error, p99 (ms)", &readings.cadence_errors, 99.0),
        ] {
            self.add_rounded(key, label, timings.percentile_ms(percent), 2);
        }
        let done = |activity| readings.actions.get(&activity).copied().unwrap_or(0);
        for (key, label, count) in [
            ("actions_per_second", "actions a second", readings.actions.values().sum()),
            ("walks_per_second", "  walks", done(Activity::Walk)),
            ("attacks_per_second", "  attacks", done(Activity::Attack)),
            ("pickups_per_second", "  pickups", done(Activity::PickUp)),
            ("chats_per_second", "  lines of local chat", done(Activity::Chat)),
            ("npc_updates_per_second", "NPC updates a second", readings.npc_updates),
        ] {
            self.add_rounded(key, label, Some(count as f64 / seconds), 1);
        }
        self.add("refused_walks", "walks refused", readings.refused_walks);
        self.add("late_walks", "walks unanswered after 480 ms", readings.late_walks);
    }

    pub fn add_errands(&mut self, readings: &Readings) {
        for (errand, name, _) in ERRANDS {
            let tally = readings.errands.get(&errand).cloned().unwrap_or_default();
            let label = format!("errands done: {}", name.replace('_', " "));
            self.add(&format!("{name}_done"), &label, tally.done);
            self.add(&format!("{name}_failed"), "  failed", tally.failed);
        }
        self.add("deaths", "deaths", readings.deaths);
    }

    pub fn add_rush(&mut self, rush: &LoginRush) {
        self.add("logins", "logins at once that got in", rush.entered);
        self.add("failed_logins", "  that did not", rush.failures.len());
        self.add_rounded("login_seconds", "  seconds for all", Some(rush.took.as_secs_f64()), 1);
    }

    pub fn json(self) -> Value {
        Map::from_iter(self.0.into_iter().map(|(key, _, value)| (key, value))).into()
    }

    pub fn table(self) -> String {
        let measured = self.0.into_iter().filter(|(.., value)| !value.is_null());
        table(&Vec::from_iter(measured.map(|(_, label, value)| {
            [label, value.as_str().map_or_else(|| value.to_string(), str::to_owned)]
        })))
    }
}
