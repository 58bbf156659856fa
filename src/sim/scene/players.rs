//! The players of a map, and the packets that are waiting to be sent to them.
//!
//! A [`Player`] is large, so a broadcast and a tick both do their work without looking at one.

use std::collections::BTreeMap;
use std::ops::Deref;

use super::{Effects, Mail, Outcome, Player, QuestEvent, Refusal, TICK_MS};
use crate::protocol::Bundle;
use crate::sim::SessionId;
use crate::sim::ledger::{Holdings, Owner, Owners};

#[derive(Default)]
struct Pending {
    packets: Bundle,
    /// The packets stay through this many more ticks.
    ticks_left: u8,
}

impl Pending {
    fn for_next_tick(&mut self) -> &mut Bundle {
        self.ticks_left = 0;
        &mut self.packets
    }

    fn is_due(&self) -> bool {
        self.ticks_left == 0 && !self.packets.is_empty()
    }
}

/// The players by session. A change goes through here, so that the next tick knows of it.
#[derive(Default)]
pub struct Players {
    all: BTreeMap<SessionId, Player>,
    /// The keys of `all`.
    sessions: Vec<SessionId>,
    /// The packets that wait for each of `sessions`.
    pending: Vec<Pending>,
    pub witness_delay_ticks: u8,
    /// The players who may have changed since `idle_until_ms` was worked out.
    changed: Vec<SessionId>,
    /// No tick before this time has anything to do for any player. This only saves work, and
    /// affects no outcome.
    idle_until_ms: i64,
    /// What players have done in this step, which quests have yet to look at.
    pub quest_events: Vec<(SessionId, QuestEvent)>,
    /// Who has left in this step, and so must be forgotten by the features.
    pub departed: Vec<SessionId>,
}

impl Deref for Players {
    type Target = BTreeMap<SessionId, Player>;

    fn deref(&self) -> &Self::Target {
        &self.all
    }
}

impl Players {
    pub fn insert(&mut self, session: SessionId, player: Player) {
        if let Err(place) = self.sessions.binary_search(&session) {
            self.sessions.insert(place, session);
            self.pending.insert(place, Pending::default());
        }
        self.all.insert(session, player);
        self.idle_until_ms = i64::MIN;
    }

    /// Removes a player, after sending what is pending for them.
    pub fn remove(&mut self, session: SessionId, effects: &mut Effects) -> Option<Player> {
        self.flush(session, effects);
        let place = self.sessions.binary_search(&session).ok()?;
        self.sessions.remove(place);
        self.pending.remove(place);
        self.departed.push(session);
        self.all.remove(&session)
    }

    /// Does as `contains_key`, and reads less memory.
    pub fn has(&self, session: SessionId) -> bool {
        self.sessions.binary_search(&session).is_ok()
    }

    pub fn get_mut(&mut self, session: &SessionId) -> Option<&mut Player> {
        if self.changed.last() != Some(session) {
            self.changed.push(*session);
        }
        self.all.get_mut(session)
    }

    /// Returns a player who must be on the map, to change them.
    pub fn edit(&mut self, session: SessionId) -> Outcome<&mut Player> {
        self.get_mut(&session).ok_or(Refusal::Missing)
    }

    pub fn note_for_quests(&mut self, session: SessionId, event: QuestEvent) {
        self.quest_events.push((session, event));
    }

    pub fn values_mut(&mut self) -> impl Iterator<Item = &mut Player> {
        self.idle_until_ms = i64::MIN;
        self.all.values_mut()
    }

    /// Updates `idle_until_ms` for the players who changed in this step, while they are still in
    /// the CPU cache.
    pub fn update_idle_time(&mut self) {
        let changed = self.changed.drain(..).filter_map(|session| self.all.get(&session));
        self.idle_until_ms = changed.map(Player::idle_until_ms).fold(self.idle_until_ms, i64::min);
    }

    /// Calls `tend` for each player, unless none has anything due.
    pub fn tend(&mut self, now_ms: i64, mut tend: impl FnMut(SessionId, &mut Player, &mut Bundle)) {
        self.update_idle_time();
        if self.idle_until_ms <= now_ms {
            self.idle_until_ms = i64::MAX;
            for ((session, player), pending) in self.all.iter_mut().zip(&mut self.pending) {
                let bytes_before = pending.packets.bytes();
                tend(*session, player, &mut pending.packets);
                if pending.packets.bytes() > bytes_before {
                    pending.for_next_tick();
                }
                self.idle_until_ms = self.idle_until_ms.min(player.idle_until_ms());
            }
        }
    }

    /// Returns a player's packets, which then leave by the next tick.
    pub fn pending(&mut self, session: SessionId) -> Option<&mut Bundle> {
        self.queue(session, false)
    }

    /// Returns a player's packets. If what is added `can_wait`, a busy server keeps it for longer.
    pub fn queue(&mut self, session: SessionId, can_wait: bool) -> Option<&mut Bundle> {
        let pending = self.pending.get_mut(self.sessions.binary_search(&session).ok()?)?;
        if !can_wait {
            pending.ticks_left = 0;
        } else if pending.packets.is_empty() {
            pending.ticks_left = self.witness_delay_ticks;
        }
        Some(&mut pending.packets)
    }

    pub fn witness_delay_ms(&self) -> i64 {
        i64::from(self.witness_delay_ticks) * TICK_MS
    }

    pub fn all_pending(&mut self) -> impl Iterator<Item = &mut Bundle> {
        self.pending.iter_mut().map(Pending::for_next_tick)
    }

    pub fn flush(&mut self, session: SessionId, effects: &mut Effects) {
        if let Some(pending) = self.pending(session).filter(|pending| !pending.is_empty()) {
            effects.mail(session, Mail::Packets(pending.take()));
        }
    }

    /// Shortens every packet's wait by this many ticks.
    pub fn count_ticks(&mut self, ticks: u8) {
        self.pending.iter_mut().for_each(|it| it.ticks_left = it.ticks_left.saturating_sub(ticks));
    }

    /// Sends the packets that are due at this tick.
    pub fn flush_due(&mut self, effects: &mut Effects) {
        effects.make_room_for_mail(self.pending.iter().filter(|it| it.is_due()).count());
        for (session, pending) in self.sessions.iter().zip(&mut self.pending) {
            if pending.is_due() {
                effects.mail(*session, Mail::Packets(pending.packets.take()));
            }
        }
        self.count_ticks(1);
    }
}

impl Owners for Players {
    fn owner(&self, session: SessionId) -> Option<Owner<'_>> {
        let Player { character, trade, .. } = self.get(&session)?;
        Some(Owner {
            character: character.id,
            holdings: &character.holdings,
            max_weight: character.stats.weight_limit().unwrap_or(i32::MAX),
            offer: trade.as_ref().map(|trade| &trade.offer),
        })
    }

    fn holdings_mut(&mut self, session: SessionId) -> Option<(i32, &mut Holdings)> {
        let character = &mut self.get_mut(&session)?.character;
        Some((character.id, &mut character.holdings))
    }

    fn note_change(&mut self, session: SessionId) {
        self.note_for_quests(session, QuestEvent::Changed);
    }
}
