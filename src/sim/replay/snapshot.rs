//! All that a map's future depends on, apart from its content and its inputs.

use std::borrow::Cow;
use std::collections::BTreeMap;

use rmp_serde::encode::Error as EncodeError;
use serde::{Deserialize, Serialize};

use super::player::SavedPlayer;
use crate::records::Health;
use crate::sim::ledger::{Chests, Ground};
use crate::sim::map::{Doors, Hazards};
use crate::sim::npc::{Npcs, OtherNpcs};
use crate::sim::social::moderation::Evacuation;
use crate::sim::town::arena::Bout;
use crate::sim::town::marriage::Chapel;
use crate::sim::town::music::Jukebox;
use crate::sim::{Dice, MapSim, SessionId};

/// The state of a map. Old recordings must keep opening, so never rename a field, here or in any
/// nested type, and give each new field `#[serde(default)]`. If a new field is also skipped while
/// at its default, the hashes in old recordings still match.
#[derive(Serialize, Deserialize)]
pub struct Snapshot<'a> {
    now_ms: i64,
    next_tick_ms: i64,
    store: Health,
    dice: Dice,
    talk_dice: Dice,
    players: BTreeMap<SessionId, SavedPlayer<'a>>,
    npcs: Cow<'a, Npcs>,
    ground: Cow<'a, Ground>,
    doors: Cow<'a, Doors>,
    #[serde(default)]
    chests: Cow<'a, Chests>,
    #[serde(default)]
    hazards: Hazards,
    #[serde(default)]
    bout: Cow<'a, Bout>,
    #[serde(default)]
    chapel: Cow<'a, Chapel>,
    #[serde(default)]
    jukebox: Cow<'a, Jukebox>,
    #[serde(default)]
    evacuates_at_ms: Evacuation,
}

pub(super) fn hash_of(state: &impl Serialize) -> Result<u64, EncodeError> {
    Ok(xxhash_rust::xxh3::xxh3_64(&rmp_serde::to_vec(state)?))
}

impl MapSim {
    pub fn snapshot(&self) -> Snapshot<'_> {
        // Every field is named, so that a new one cannot be forgotten.
        let Self {
            scene,
            next_tick_ms,
            dice,
            talk_dice,
            npcs,
            doors,
            hazards,
            bout,
            chapel,
            jukebox,
            evacuation,
            // This follows from the time.
            events: _,
            // Each player's part of these is saved with the player.
            quests: _,
            trade_invitations: _,
            quotes: _,
        } = self;
        let saved = |(&session, player)| (session, SavedPlayer::of(self, session, player));
        Snapshot {
            now_ms: scene.now_ms,
            next_tick_ms: *next_tick_ms,
            store: scene.store,
            dice: dice.clone(),
            talk_dice: talk_dice.clone(),
            players: scene.players.iter().map(saved).collect(),
            npcs: Cow::Borrowed(npcs),
            ground: Cow::Borrowed(&scene.ground),
            doors: Cow::Borrowed(doors),
            chests: Cow::Borrowed(&scene.chests),
            hazards: hazards.clone(),
            bout: Cow::Borrowed(bout),
            chapel: Cow::Borrowed(chapel),
            jukebox: Cow::Borrowed(jukebox),
            evacuates_at_ms: *evacuation,
        }
    }

    pub fn try_state_hash(&self) -> Result<u64, EncodeError> {
        hash_of(&self.snapshot())
    }

    #[cfg(test)]
    pub fn state_hash(&self) -> u64 {
        self.try_state_hash().unwrap()
    }

    /// Fills a new and empty map from a snapshot.
    pub(in crate::sim) fn restore(&mut self, saved: Snapshot<'_>) -> Result<(), OtherNpcs> {
        (self.scene.now_ms, self.scene.store) = (saved.now_ms, saved.store);
        (self.dice, self.talk_dice) = (saved.dice, saved.talk_dice);
        self.next_tick_ms = saved.next_tick_ms;
        self.events = self.scene.content.events.at(saved.now_ms);
        self.doors = saved.doors.into_owned();
        self.hazards = saved.hazards;
        self.bout = saved.bout.into_owned();
        self.chapel = saved.chapel.into_owned();
        self.jukebox = saved.jukebox.into_owned();
        self.evacuation = saved.evacuates_at_ms;
        self.scene.chests = saved.chests.into_owned();
        self.scene.ground.restore(saved.ground.into_owned());
        saved.players.into_iter().for_each(|(session, player)| player.restore(self, session));
        self.scene.index_players();
        self.npcs.restore(saved.npcs.into_owned(), &self.scene.content)
    }
}
