//! Times packets as they arrive, so that a bot's own wait for its turn is not counted.

use std::collections::{BTreeMap, BTreeSet, VecDeque};
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use eolib::data::decode_number;
use eolib::protocol::Coords;
use eolib::protocol::net::server::{
    NpcAgreeServerPacket, NpcPlayerServerPacket, RefreshReplyServerPacket, WalkPlayerServerPacket,
    WalkReplyServerPacket, WarpRequestServerPacket,
};
use hdrhistogram::Histogram;

use super::errands::{Errand, Tally};
use super::routine::Activity;
use crate::lock::lock;
use crate::protocol::Raw;
use crate::protocol::geometry::OUT_OF_VIEW;

/// The steps of one player in this many are timed until others see them, since that costs a search
/// for each viewer.
const WATCHED_ONE_IN: i32 = 8;

/// A step can be timed until its player has taken this many.
const KEPT_STEPS: usize = 4;

/// A histogram of durations, to three significant figures. Its memory does not grow with the number
/// of durations.
pub(crate) struct Timings(Option<Histogram<u64>>);

impl Timings {
    fn new() -> Self {
        Self(Histogram::new(3).ok())
    }

    fn add(&mut self, duration: Duration) {
        if let Some(histogram) = &mut self.0 {
            // The histogram grows to hold any value, so this cannot fail.
            let _ = histogram.record(duration.as_micros() as u64);
        }
    }

    #[cfg(test)]
    pub fn count(&self) -> u64 {
        self.0.as_ref().map_or(0, Histogram::len)
    }

    /// Returns `None` if nothing was timed.
    pub fn percentile_ms(&self, percent: f64) -> Option<f64> {
        let histogram = self.0.as_ref().filter(|histogram| !histogram.is_empty())?;
        Some(histogram.value_at_percentile(percent) as f64 / 1000.0)
    }
}

/// What a whole swarm has done and heard.
pub(crate) struct Readings {
    act: Duration,
    pub actions: BTreeMap<Activity, u64>,
    /// The times from a step to its reply or its refusal.
    pub walks: Timings,
    /// The times from a step until another player is told of it.
    pub witnessed_walks: Timings,
    /// The last steps of each player who is watched, newest first.
    steps: BTreeMap<i32, VecDeque<(Coords, Instant)>>,
    pub refused_walks: u64,
    /// The walks that had no answer within a step's time. A later answer is still timed.
    pub late_walks: u64,
    /// The steps and blows of NPCs, counted once for each player who is told.
    pub npc_updates: u64,
    /// How far the gap between two acts of an NPC is from what it should be.
    pub cadence_errors: Timings,
    pub errands: BTreeMap<Errand, Tally>,
    /// The deaths of players who roam.
    pub deaths: u64,
}

impl Readings {
    pub(super) fn new(act: Duration) -> Self {
        Self {
            act,
            actions: BTreeMap::new(),
            walks: Timings::new(),
            witnessed_walks: Timings::new(),
            steps: BTreeMap::new(),
            refused_walks: 0,
            late_walks: 0,
            npc_updates: 0,
            cadence_errors: Timings::new(),
            errands: BTreeMap::new(),
            deaths: 0,
        }
    }

    pub(super) fn take(&mut self) -> Self {
        std::mem::replace(self, Self::new(self.act))
    }
}

/// Times one player's packets, and adds the times to the swarm's readings.
pub(in crate::bot) struct PacketTimer {
    readings: Arc<Mutex<Readings>>,
    /// When the player sent the step that has had no answer yet.
    pub(super) stepped_at: Option<Instant>,
    /// Whether the player has asked for a refresh. If so, the view that arrives does not mean that
    /// the step was refused.
    pub(super) has_given_up: bool,
    /// Whether that step is onto a warp, which the server answers with a request to warp.
    is_onto_warp: bool,
    /// When each NPC last acted, by its index.
    acted_at: BTreeMap<i32, Instant>,
    /// These NPCs have just come into view, and their first step may have begun before that.
    newcomers: BTreeSet<i32>,
}

impl PacketTimer {
    pub(super) fn new(readings: Arc<Mutex<Readings>>) -> Self {
        Self {
            readings,
            stepped_at: None,
            has_given_up: false,
            is_onto_warp: false,
            acted_at: BTreeMap::new(),
            newcomers: BTreeSet::new(),
        }
    }

    pub(super) fn note_step(&mut self, player_id: i32, to: Coords, is_a_warp: bool, now: Instant) {
        (self.stepped_at, self.has_given_up, self.is_onto_warp) = (Some(now), false, is_a_warp);
        if player_id % WATCHED_ONE_IN == 0 {
            let readings = &mut *lock(&self.readings);
            let steps = readings.steps.entry(player_id).or_default();
            steps.truncate(KEPT_STEPS - 1);
            steps.push_front((to, now));
        }
    }

    fn time_anothers_step(&self, raw: &Raw, now: Instant) -> Option<()> {
        let is_watched = decode_number(raw.body.get(..2)?) % WATCHED_ONE_IN == 0;
        let step: WalkPlayerServerPacket = is_watched.then(|| raw.read())??;
        let readings = &mut *lock(&self.readings);
        let (_, at) = readings.steps.get(&step.player_id)?.iter().find(|it| it.0 == step.coords)?;
        readings.witnessed_walks.add(now - *at);
        Some(())
    }

    pub fn observe(&mut self, raw: &Raw, now: Instant) {
        if raw.is::<WalkPlayerServerPacket>() {
            self.time_anothers_step(raw, now);
        } else if raw.is::<WalkReplyServerPacket>() {
            if let Some(stepped_at) = self.stepped_at.take() {
                lock(&self.readings).walks.add(now - stepped_at);
            }
        } else if raw.is::<WarpRequestServerPacket>() {
            // A death or a quest may also warp the player, whose step then gets no answer.
            if let Some(stepped_at) = self.stepped_at.take().filter(|_| self.is_onto_warp) {
                lock(&self.readings).walks.add(now - stepped_at);
            }
        } else if raw.is::<RefreshReplyServerPacket>() {
            if let Some(stepped_at) = self.stepped_at.take() {
                let readings = &mut *lock(&self.readings);
                readings.walks.add(now - stepped_at);
                readings.refused_walks += u64::from(!self.has_given_up);
            }
        } else if let Some(NpcAgreeServerPacket { npcs }) = raw.read() {
            self.newcomers.extend(npcs.iter().map(|npc| npc.index));
        } else if let Some(NpcPlayerServerPacket { positions, attacks, .. }) = raw.read() {
            let readings = &mut *lock(&self.readings);
            let steps = positions
                .iter()
                .filter(|step| step.coords != OUT_OF_VIEW)
                .map(|step| step.npc_index);
            for index in steps.chain(attacks.iter().map(|blow| blow.npc_index)) {
                readings.npc_updates += 1;
                if self.newcomers.remove(&index) {
                    self.acted_at.remove(&index);
                    continue;
                }
                let gap = self.acted_at.insert(index, now).map(|before| now - before);
                // A longer gap is a pause, or time out of view.
                if let Some(gap) = gap.filter(|gap| *gap < readings.act * 3 / 2) {
                    readings.cadence_errors.add(gap.abs_diff(readings.act));
                }
            }
        }
    }
}
