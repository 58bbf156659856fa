//! The players of a map, and the packets that have not left for them yet.
//!
//! A [`Player`] is large, so a broadcast and a tick both do their work without looking at one.

use std::collections::BTreeMap;
use std::ops::Deref;

use super::Player;
use crate::protocol::Bundle;
use crate::sim::SessionId;
use crate::sim::effects::{Effects, Mail};

/// It reads as a map by session. A change goes through here, so that the next tick knows of it.
#[derive(Default)]
pub(in crate::sim) struct Players {
    all: BTreeMap<SessionId, Player>,
    /// The keys of `all`.
    sessions: Vec<SessionId>,
    /// For each of `sessions`.
    pending: Vec<Bundle>,
    /// Those who may have changed since `calm_until_ms` took them in.
    stirred: Vec<SessionId>,
    /// No tick before this has anything to do for a player. It changes no outcome.
    calm_until_ms: i64,
}

impl Deref for Players {
    type Target = BTreeMap<SessionId, Player>;

    fn deref(&self) -> &Self::Target {
        &self.all
    }
}

impl FromIterator<(SessionId, Player)> for Players {
    fn from_iter<I: IntoIterator<Item = (SessionId, Player)>>(all: I) -> Self {
        let mut players = Self::default();
        all.into_iter().for_each(|(session, player)| players.insert(session, player));
        players
    }
}

impl Players {
    pub fn insert(&mut self, session: SessionId, player: Player) {
        if let Err(place) = self.sessions.binary_search(&session) {
            self.sessions.insert(place, session);
            self.pending.insert(place, Bundle::default());
        }
        self.all.insert(session, player);
        self.calm_until_ms = i64::MIN;
    }

    /// What is pending for them leaves first.
    pub fn remove(&mut self, session: SessionId, effects: &mut Effects) -> Option<Player> {
        self.flush(session, effects);
        let place = self.sessions.binary_search(&session).ok()?;
        self.sessions.remove(place);
        self.pending.remove(place);
        self.all.remove(&session)
    }

    pub fn get_mut(&mut self, session: &SessionId) -> Option<&mut Player> {
        if self.stirred.last() != Some(session) {
            self.stirred.push(*session);
        }
        self.all.get_mut(session)
    }

    pub fn values_mut(&mut self) -> impl Iterator<Item = &mut Player> {
        self.calm_until_ms = i64::MIN;
        self.all.values_mut()
    }

    /// Takes in the changes of a step, while those players are still in the cache.
    pub fn calm_down(&mut self) {
        let stirred = self.stirred.drain(..).filter_map(|session| self.all.get(&session));
        self.calm_until_ms = stirred.map(Player::calm_until_ms).fold(self.calm_until_ms, i64::min);
    }

    /// Calls `tend` for each player, unless none has anything due.
    pub fn tend(&mut self, now_ms: i64, mut tend: impl FnMut(SessionId, &mut Player, &mut Bundle)) {
        self.calm_down();
        if self.calm_until_ms <= now_ms {
            self.calm_until_ms = i64::MAX;
            for ((session, player), pending) in self.all.iter_mut().zip(&mut self.pending) {
                tend(*session, player, pending);
                self.calm_until_ms = self.calm_until_ms.min(player.calm_until_ms());
            }
        }
    }

    pub fn pending(&mut self, session: SessionId) -> Option<&mut Bundle> {
        self.pending.get_mut(self.sessions.binary_search(&session).ok()?)
    }

    pub fn all_pending(&mut self) -> &mut [Bundle] {
        &mut self.pending
    }

    pub fn flush(&mut self, session: SessionId, effects: &mut Effects) {
        if let Some(pending) = self.pending(session).filter(|pending| !pending.is_empty()) {
            effects.mail(session, Mail::Packets(pending.take()));
        }
    }

    pub fn flush_all(&mut self, effects: &mut Effects) {
        effects.make_room_for_mail(self.pending.iter().filter(|it| !it.is_empty()).count());
        let all = self.sessions.iter().zip(&mut self.pending);
        for (session, pending) in all.filter(|(_, pending)| !pending.is_empty()) {
            effects.mail(*session, Mail::Packets(pending.take()));
        }
    }
}
