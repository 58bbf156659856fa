//! Which NPCs a tick can pass over. Most have nothing to do at most ticks, and merely looking at
//! one costs several reads from main memory.

use super::{Npc, Npcs};

/// For each NPC, a time before which no tick changes it. It changes no outcome, so it is not in
/// snapshots. Whatever changes an NPC must stir it, as [`Npcs::get_mut`] does.
#[derive(Clone, Default)]
pub(super) struct Calm(Vec<i64>);

impl Calm {
    pub fn stir(&mut self, index: i32) {
        if let Some(until_ms) = position(index).and_then(|position| self.0.get_mut(position)) {
            *until_ms = i64::MIN;
        }
    }

    pub fn stir_all(&mut self) {
        self.0.clear();
    }

    pub fn lasts(&self, index: i32, now_ms: i64) -> bool {
        position(index).and_then(|position| self.0.get(position)).is_some_and(|ms| *ms > now_ms)
    }
}

pub(super) fn position(index: i32) -> Option<usize> {
    usize::try_from(index).ok()?.checked_sub(1)
}

impl Npcs {
    /// Those that this tick may change, each with the end of its calm.
    pub(super) fn restless(&mut self, now_ms: i64) -> impl Iterator<Item = (&mut Npc, &mut i64)> {
        self.calm.0.resize(self.all.len(), i64::MIN);
        self.all.iter_mut().zip(&mut self.calm.0).filter(move |(_, ms)| **ms <= now_ms)
    }
}

impl Npc {
    /// The first of all its deadlines.
    pub(super) fn calm_until_ms(&self) -> i64 {
        if !self.is_alive() {
            return self.respawn_at_ms;
        }
        let clocks = [
            self.act_period_ms.map(|_| self.next_act_ms),
            self.talks.then_some(self.next_talk_ms),
            self.mind.bout.windup.map(|(_, at_ms)| at_ms),
            self.outcry.as_ref().map(|_| i64::MIN),
        ];
        let grudges = self.opponents.iter().map(|it| it.last_attack_ms + self.kind.forget_ms);
        clocks.into_iter().flatten().chain(grudges).fold(self.next_recovery_ms, i64::min)
    }
}
