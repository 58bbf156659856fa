//! Tracks which NPCs a tick can pass over. Most have nothing to do at most ticks, and merely
//! looking at one costs several reads from main memory.

use super::{Npc, Npcs, position};

/// How long each NPC can be skipped. These times affect no outcome, so they are not in snapshots.
/// Any code that changes an NPC must wake it, as [`Npcs::get_mut`] does.
#[derive(Clone, Default)]
pub(super) struct IdleTimes {
    /// For each NPC, the time before which no tick changes it.
    until_ms: Vec<i64>,
    /// The earliest of those times, or `None` once an NPC has been woken.
    soonest_ms: Option<i64>,
}

impl IdleTimes {
    pub fn wake(&mut self, index: i32) {
        self.soonest_ms = None;
        if let Some(until_ms) = position(index).and_then(|place| self.until_ms.get_mut(place)) {
            *until_ms = i64::MIN;
        }
    }

    pub fn wake_all(&mut self) {
        self.soonest_ms = None;
        self.until_ms.clear();
    }

    pub fn is_idle(&self, index: i32, now_ms: i64) -> bool {
        position(index).and_then(|place| self.until_ms.get(place)).is_some_and(|ms| *ms > now_ms)
    }
}

impl Npcs {
    /// Says whether this tick can pass over every NPC.
    pub(super) fn are_idle(&self, now_ms: i64) -> bool {
        self.waiting.is_empty() && self.idle.soonest_ms.is_some_and(|ms| ms > now_ms)
    }

    /// Returns the NPCs that this tick may change.
    pub(super) fn awake(&mut self, now_ms: i64) -> impl Iterator<Item = &mut Npc> {
        self.idle.until_ms.resize(self.all.len(), i64::MIN);
        let all = self.all.iter_mut().zip(&self.idle.until_ms);
        all.filter(move |(_, ms)| **ms <= now_ms).map(|(npc, _)| npc)
    }

    /// Works out new times as a tick ends, while the NPCs that it looked at are still in the cache.
    pub(super) fn update_idle_times(&mut self, now_ms: i64) {
        let IdleTimes { until_ms, soonest_ms } = &mut self.idle;
        until_ms.resize(self.all.len(), i64::MIN);
        for (npc, until_ms) in self.all.iter().zip(&mut *until_ms).filter(|(_, ms)| **ms <= now_ms)
        {
            *until_ms = npc.idle_until_ms();
        }
        *soonest_ms = Some(until_ms.iter().copied().fold(i64::MAX, i64::min));
    }
}

impl Npc {
    /// Returns the earliest of the NPC's deadlines.
    fn idle_until_ms(&self) -> i64 {
        if !self.is_alive() {
            return if self.is_away { i64::MAX } else { self.respawn_at_ms };
        }
        let clocks = [
            self.act_period_ms.map(|_| self.next_act_ms),
            self.talks.then_some(self.next_talk_ms),
            self.mind.fight.due_ms(),
            (self.outcry.is_some() || self.due_phase() != self.phase).then_some(i64::MIN),
        ];
        let grudges = self.opponents.iter().map(|it| it.last_attack_ms + self.kind.forget_ms);
        clocks.into_iter().flatten().chain(grudges).fold(self.next_recovery_ms, i64::min)
    }
}
