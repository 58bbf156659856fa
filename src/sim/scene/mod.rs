//! What the features of a map share: its players, what they are sent, the time and the ledger.
//!
//! A [`Scene`] knows no feature and no NPC. Each feature is handed one, with whatever else it needs.

mod activity;
pub mod belongings;
pub mod changes;
pub mod decision;
mod effects;
mod events;
mod hub_request;
mod old_files;
mod orders;
pub mod pace;
mod player;
mod players;
mod refusal;
pub mod status;
mod view;
mod windows;

use std::sync::Arc;

pub use self::activity::{Chant, Trade};
pub use self::effects::{Departure, Effects, Mail, QuestTrace};
pub use self::events::{QuestEvent, StoryEvent};
pub use self::hub_request::{BoardRequest, Channel, GuildRequest, HubRequest, PartyId};
pub use self::old_files::MissingIds;
pub use self::orders::{AdminAction, Amendment, Order, Sheet};
pub use self::player::{Arrival, Player, Traveller};
pub use self::players::Players;
pub use self::refusal::{Outcome, Refusal, refuse};
pub use self::view::{NpcsInView, appearance, quake};
pub use self::windows::Dialog;
use crate::content::map::Map;
use crate::content::{Content, notice};
use crate::records::{Health, MapRecord};
use crate::sim::SessionId;
use crate::sim::character::Character;
use crate::sim::grid::Grid;
use crate::sim::ledger::{self, Chests, Ground, Holdings, Ledger};

pub const TICK_MS: i64 = 50;

/// Maps tick in this many staggered shifts. The maps of one shift share a wake-up, and a player's
/// action seldom waits behind more than one shift's ticks.
const SHIFTS: i64 = 5;

/// Returns how long after map 1 a map ticks.
pub fn shift_ms(map: i32) -> i64 {
    (i64::from(map) - 1).rem_euclid(SHIFTS) * (TICK_MS / SHIFTS)
}

/// Returns how long after map 1's the NPCs of a map act, if both wake together, as after a restart.
/// Steps of 400 ms spread the maps of a shift evenly over an act of 625 ms.
pub fn beat_offset_ms(map: i32) -> i64 {
    (i64::from(map) - 1) / SHIFTS * 400
}

pub struct Scene {
    pub content: Arc<Content>,
    pub map: Arc<Map>,
    pub now_ms: i64,
    pub store: Health,
    pub players: Players,
    pub player_tiles: Grid<SessionId>,
    /// Anybody can read the ground and the chests, but only [`Scene::ledger`] moves their items.
    pub ground: Ground,
    pub chests: Chests,
    pub effects: Effects,
    /// What has happened in this step. It is `None` unless a replay is listening.
    pub story: Option<Vec<StoryEvent>>,
}

impl Scene {
    pub fn new(content: Arc<Content>, map: Arc<Map>, mut saved: MapRecord, now_ms: i64) -> Self {
        Self {
            now_ms,
            store: Health::Keeping,
            players: Players::default(),
            player_tiles: Grid::new(&map),
            chests: Chests::new(std::mem::take(&mut saved.chests)),
            ground: Ground::new(&content, &map, saved),
            effects: Effects::default(),
            story: None,
            content,
            map,
        }
    }

    /// Returns the time of this tick. Ticks fall on a grid, so that lateness does not add up.
    pub fn tick_ms(&self) -> i64 {
        self.now_ms - (self.now_ms - shift_ms(self.map.id)).rem_euclid(TICK_MS)
    }

    pub fn player(&self, session: SessionId) -> Outcome<&Player> {
        self.players.get(&session).ok_or(Refusal::Missing)
    }

    pub fn character(&self, session: SessionId) -> Outcome<&Character> {
        Ok(&self.player(session)?.character)
    }

    pub fn holdings(&self, session: SessionId) -> Outcome<&Holdings> {
        Ok(&self.character(session)?.holdings)
    }

    pub fn ledger(&mut self) -> Ledger<'_> {
        Ledger {
            content: &self.content,
            map: &self.map,
            now_ms: self.now_ms,
            store: self.store,
            owners: &mut self.players,
            ground: &mut self.ground,
            chests: &mut self.chests,
            saves: &mut self.effects.saves,
        }
    }

    /// Refuses while the store is behind.
    pub fn can_save(&self) -> Outcome {
        Ok(ledger::can_save(self.store)?)
    }

    /// Returns whether a player can take damage. Nobody can while the store is behind, since they
    /// could not hit back or drink a potion.
    pub fn can_be_hurt(&self, session: SessionId) -> bool {
        self.can_save().is_ok() && self.players.get(&session).is_some_and(Player::is_eligible)
    }

    pub fn is_the_jail(&self) -> bool {
        self.content.is_jail(self.map.id)
    }

    /// Refuses on the jail map, where players may not pass items to others.
    pub fn require_not_in_jail(&self) -> Outcome {
        if self.is_the_jail() { refuse(notice::not_in_jail()) } else { Ok(()) }
    }

    pub fn ask_hub(&mut self, session: SessionId, request: HubRequest) {
        self.effects.mail(session, Mail::Hub(request));
    }

    pub fn note(&mut self, event: StoryEvent) {
        if let Some(story) = &mut self.story {
            story.push(event);
        }
    }

    /// Builds `player_tiles` afresh, for a new map or new players.
    pub fn index_players(&mut self) {
        self.player_tiles = Grid::new(&self.map);
        for (session, player) in self.players.iter() {
            self.player_tiles.insert(*session, player.tile());
        }
    }
}
