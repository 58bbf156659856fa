//! Which NPCs a tick can pass over. Most have nothing to do at most ticks, and merely looking at
//! one costs several reads from main memory.

use super::{Npc, Npcs, position};

/// It changes no outcome, so it is not in snapshots. Whatever changes an NPC must stir it, as
/// [`Npcs::get_mut`] does.
#[derive(Clone, Default)]
pub(super) struct Calm {
    /// For each NPC, a time before which no tick changes it.
    until_ms: Vec<i64>,
    /// The least of those. `None` once one has been stirred.
    soonest_ms: Option<i64>,
}

impl Calm {
    pub fn stir(&mut self, index: i32) {
        self.soonest_ms = None;
        if let Some(until_ms) = position(index).and_then(|place| self.until_ms.get_mut(place)) {
            *until_ms = i64::MIN;
        }
    }

    pub fn stir_all(&mut self) {
        self.soonest_ms = None;
        self.until_ms.clear();
    }

    pub fn lasts(&self, index: i32, now_ms: i64) -> bool {
        position(index).and_then(|place| self.until_ms.get(place)).is_some_and(|ms| *ms > now_ms)
    }
}

impl Npcs {
    /// Whether this tick can pass over them all.
    pub(super) fn are_calm(&self, now_ms: i64) -> bool {
        self.waiting.is_empty() && self.calm.soonest_ms.is_some_and(|ms| ms > now_ms)
    }

    /// Those that this tick may change.
    pub(super) fn restless(&mut self, now_ms: i64) -> impl Iterator<Item = &mut Npc> {
        self.calm.until_ms.resize(self.all.len(), i64::MIN);
        let all = self.all.iter_mut().zip(&self.calm.until_ms);
        all.filter(move |(_, ms)| **ms <= now_ms).map(|(npc, _)| npc)
    }

    /// As a tick ends, while those that it looked at are still in the cache.
    pub(super) fn calm_down(&mut self, now_ms: i64) {
        let Calm { until_ms, soonest_ms } = &mut self.calm;
        until_ms.resize(self.all.len(), i64::MIN);
        for (npc, until_ms) in self.all.iter().zip(&mut *until_ms).filter(|(_, ms)| **ms <= now_ms)
        {
            *until_ms = npc.calm_until_ms();
        }
        *soonest_ms = Some(until_ms.iter().copied().fold(i64::MAX, i64::min));
    }
}

impl Npc {
    /// The first of all its deadlines.
    fn calm_until_ms(&self) -> i64 {
        if !self.is_alive() {
            return self.respawn_at_ms;
        }
        let clocks = [
            self.act_period_ms.map(|_| self.next_act_ms),
            self.talks.then_some(self.next_talk_ms),
            self.mind.bout.windup.map(|(_, at_ms)| at_ms),
            (self.outcry.is_some() || self.due_phase() != self.phase).then_some(i64::MIN),
        ];
        let grudges = self.opponents.iter().map(|it| it.last_attack_ms + self.kind.forget_ms);
        clocks.into_iter().flatten().chain(grudges).fold(self.next_recovery_ms, i64::min)
    }
}
