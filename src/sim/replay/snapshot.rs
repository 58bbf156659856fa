//! All that a map's future depends on, apart from its content and its inputs.

use std::borrow::Cow;
use std::collections::BTreeMap;

use rmp_serde::encode::Error as EncodeError;
use serde::{Deserialize, Serialize};

use crate::records::Health;
use crate::sim::arena::Bout;
use crate::sim::hazards::Hazards;
use crate::sim::ledger::{Chests, Ground};
use crate::sim::marriage::Chapel;
use crate::sim::movement::Doors;
use crate::sim::music::Jukebox;
use crate::sim::npc::Npcs;
use crate::sim::presence::Player;
use crate::sim::{Dice, MapSim, SessionId};

/// Old recordings must keep opening: give a new field, here or in any part, `#[serde(default)]`,
/// and rename none. If it is skipped while at its default, their hashes still match too.
#[derive(Serialize, Deserialize)]
pub(crate) struct Snapshot<'a> {
    now_ms: i64,
    next_tick_ms: i64,
    store: Health,
    dice: Dice,
    talk_dice: Dice,
    players: Cow<'a, BTreeMap<SessionId, Player>>,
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
    evacuates_at_ms: Option<i64>,
}

pub(super) fn hash_of(state: &impl Serialize) -> Result<u64, EncodeError> {
    Ok(xxhash_rust::xxh3::xxh3_64(&rmp_serde::to_vec(state)?))
}

impl MapSim {
    pub fn snapshot(&self) -> Snapshot<'_> {
        // Every field is named, so that a new one cannot be forgotten.
        let Self {
            now_ms,
            next_tick_ms,
            store,
            dice,
            talk_dice,
            players,
            npcs,
            ground,
            doors,
            chests,
            hazards,
            bout,
            chapel,
            jukebox,
            evacuates_at_ms,
            feats: _,
            content: _,
            map: _,
            player_tiles: _,
            effects: _,
            router: _,
            happenings: _,
        } = self;
        Snapshot {
            now_ms: *now_ms,
            next_tick_ms: *next_tick_ms,
            store: *store,
            dice: dice.clone(),
            talk_dice: talk_dice.clone(),
            players: Cow::Borrowed(players),
            npcs: Cow::Borrowed(npcs),
            ground: Cow::Borrowed(ground),
            doors: Cow::Borrowed(doors),
            chests: Cow::Borrowed(chests),
            hazards: hazards.clone(),
            bout: Cow::Borrowed(bout),
            chapel: Cow::Borrowed(chapel),
            jukebox: Cow::Borrowed(jukebox),
            evacuates_at_ms: *evacuates_at_ms,
        }
    }

    pub fn try_state_hash(&self) -> Result<u64, EncodeError> {
        hash_of(&self.snapshot())
    }

    #[cfg(test)]
    pub fn state_hash(&self) -> u64 {
        self.try_state_hash().unwrap()
    }

    /// For a map that is new and empty.
    pub(in crate::sim) fn restore(&mut self, snapshot: Snapshot<'_>) -> Option<()> {
        let Snapshot {
            now_ms,
            next_tick_ms,
            store,
            dice,
            talk_dice,
            players,
            npcs,
            ground,
            doors,
            chests,
            hazards,
            bout,
            chapel,
            jukebox,
            evacuates_at_ms,
        } = snapshot;
        self.evacuates_at_ms = evacuates_at_ms;
        (self.bout, self.chapel, self.jukebox) =
            (bout.into_owned(), chapel.into_owned(), jukebox.into_owned());
        (self.chests, self.hazards) = (chests.into_owned(), hazards);
        (self.now_ms, self.next_tick_ms, self.store) = (now_ms, next_tick_ms, store);
        (self.dice, self.talk_dice, self.doors) = (dice, talk_dice, doors.into_owned());
        self.players = players.into_owned().into_iter().collect();
        for (session, player) in self.players.iter() {
            self.player_tiles.insert(*session, player.tile());
        }
        self.ground.restore(ground.into_owned());
        self.npcs.restore(npcs.into_owned(), &self.content)
    }
}
