//! One map, and the one door through which everything enters it.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::action::Action;
use super::arena::Bout;
use super::effects::{Departure, Effects, Mail};
use super::grid::Grid;
use super::hazards::Hazards;
use super::hub::PartyId;
use super::ledger::{Chests, Ground};
use super::marriage::Chapel;
use super::movement::{Doors, Gait};
use super::music::Jukebox;
use super::npc::{Npcs, Router};
use super::presence::{Arrival, Players, Traveller};
use super::quests::QuestEvent;
use super::replay::StoryEvent;
use super::{Dice, Order, SessionId, dice};
use crate::content::Content;
use crate::content::commands::Verb;
use crate::content::map::{Map, NIRVANA};
use crate::records::{Health, MapRecord};

pub(super) const TICK_MS: i64 = 50;

/// Maps tick in this many shifts. Those of one share a wake-up, and a player's action seldom waits
/// behind the ticks of more than one.
const SHIFTS: i64 = 5;

/// How long after map 1 a map ticks.
pub(super) fn shift_ms(map: i32) -> i64 {
    (i64::from(map) - 1).rem_euclid(SHIFTS) * (TICK_MS / SHIFTS)
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) enum Input {
    Tick,
    Arrive(SessionId, Box<Traveller>, Arrival),
    /// Answered by [`Mail::Departed`], unless the character has just died.
    Leave(SessionId),
    Act(SessionId, Action),
    Store(Health),
    Party(SessionId, Option<PartyId>),
    Order(SessionId, Box<Order>),
    /// Never recorded: a recording ends before it, and another starts after it.
    #[serde(skip)]
    Reload(Arc<Content>),
    #[cfg(test)]
    Panic,
}

/// A map with its characters, NPCs and ground items.
///
/// To drive it: at [`MapSim::next_tick_ms`], and before any other input, handle what is
/// [due](MapSim::due). Time must not go back. Carry out each step's [`Effects`] before the next.
pub(crate) struct MapSim {
    pub(super) content: Arc<Content>,
    pub(super) map: Arc<Map>,
    pub(super) now_ms: i64,
    pub(super) next_tick_ms: i64,
    pub(super) store: Health,
    pub(super) dice: Dice,
    /// Speech has its own stream, so that editing a line cannot change a fight.
    pub(super) talk_dice: Dice,
    pub(super) players: Players,
    pub(super) player_tiles: Grid<SessionId>,
    pub(super) npcs: Npcs,
    pub(super) ground: Ground,
    pub(super) chests: Chests,
    pub(super) doors: Doors,
    pub(super) hazards: Hazards,
    pub(super) bout: Bout,
    pub(super) chapel: Chapel,
    pub(super) jukebox: Jukebox,
    pub(super) evacuates_at_ms: Option<i64>,
    /// Those of this step, which quests have yet to look at.
    pub(super) feats: Vec<(SessionId, QuestEvent)>,
    pub(super) effects: Effects,
    pub(super) router: Router,
    /// What has happened since it was last taken; `None` when nobody is listening.
    pub(super) happenings: Option<Vec<StoryEvent>>,
}

impl MapSim {
    pub fn new(
        content: Arc<Content>,
        map: Arc<Map>,
        mut saved: MapRecord,
        seed: u64,
        now_ms: i64,
    ) -> Self {
        Self {
            now_ms,
            next_tick_ms: now_ms,
            store: Health::Keeping,
            dice: dice(seed, b'm', map.id as u64),
            talk_dice: dice(seed, b't', map.id as u64),
            players: Players::default(),
            player_tiles: Grid::new(&map),
            npcs: Npcs::new(&content, &map, &saved.respawns, now_ms),
            chests: Chests::new(std::mem::take(&mut saved.chests)),
            hazards: Hazards::default(),
            ground: Ground::new(&content, &map, saved),
            doors: Doors::default(),
            bout: Bout::default(),
            chapel: Chapel::default(),
            jukebox: Jukebox::default(),
            evacuates_at_ms: None,
            feats: Vec::new(),
            effects: Effects::default(),
            router: Router::default(),
            happenings: None,
            content,
            map,
        }
    }

    /// The maps of a world, Nirvana first.
    pub fn maps_of(content: &Content) -> impl Iterator<Item = Arc<Map>> {
        [Arc::new(Map::nirvana())].into_iter().chain(content.maps.values().cloned())
    }

    pub fn map_id(&self) -> i32 {
        self.map.id
    }

    /// `None` while the map is empty: it sleeps, and costs nothing.
    pub fn next_tick_ms(&self) -> Option<i64> {
        (!self.players.is_empty()).then_some(self.next_tick_ms)
    }

    /// What must be handled now, before any input that is waiting.
    pub fn due(&self, now_ms: i64, store: Health) -> impl Iterator<Item = Input> + use<> {
        let tick = self.next_tick_ms().filter(|at_ms| *at_ms <= now_ms).map(|_| Input::Tick);
        (store != self.store).then_some(Input::Store(store)).into_iter().chain(tick)
    }

    pub fn handle(&mut self, now_ms: i64, input: Input) -> Effects {
        self.now_ms = now_ms;
        let actor = match input {
            Input::Arrive(session, ..) | Input::Act(session, _) | Input::Order(session, _) => {
                Some(session)
            }
            _ => None,
        };
        match input {
            Input::Tick => self.tick(),
            Input::Arrive(session, traveller, arrival) => {
                if self.players.is_empty() {
                    (self.hazards, self.bout, self.chapel, self.evacuates_at_ms) =
                        Default::default();
                    self.send_npcs_home();
                    self.settle();
                }
                self.arrive(session, *traveller, arrival);
                self.show_unless_entitled(session);
            }
            Input::Leave(session) => self.depart(session, Departure::Left),
            Input::Act(session, action) => {
                self.act(session, action);
            }
            Input::Order(session, order) => {
                self.obey(session, *order);
            }
            Input::Store(health) => self.store = health,
            Input::Party(session, party) => {
                if let Some(player) = self.players.get_mut(&session) {
                    player.party = party;
                }
            }
            Input::Reload(content) => {
                self.reload(content);
                for session in Vec::from_iter(self.players.keys().copied()) {
                    self.show_unless_entitled(session);
                }
            }
            #[cfg(test)]
            Input::Panic => panic!("planted by a test"),
        }
        self.advance_quests();
        if let Some(session) = actor {
            self.flush(session);
        }
        self.players.calm_down();
        if self.store == Health::Lost {
            self.kick_everyone("the database has been out of reach for too long");
        }
        std::mem::take(&mut self.effects)
    }

    pub(super) fn note(&mut self, happening: StoryEvent) {
        if let Some(happenings) = &mut self.happenings {
            happenings.push(happening);
        }
    }

    /// Ticks fall on a grid, so that lateness does not add up.
    pub(super) fn tick_ms(&self) -> i64 {
        self.now_ms - (self.now_ms - shift_ms(self.map.id)).rem_euclid(TICK_MS)
    }

    /// Does all that has fallen due by a deadline, which is all that waking needs.
    fn settle(&mut self) {
        self.next_tick_ms = self.tick_ms() + TICK_MS;
        self.expire_items();
        self.tend_npcs();
    }

    fn tick(&mut self) {
        let is_a_new_second = self.tick_ms() / 1000 != (self.next_tick_ms - TICK_MS) / 1000;
        self.settle();
        self.run_npcs();
        self.run_hazards();
        if is_a_new_second {
            self.refill_open_chests();
            self.pull_idlers_into_warps();
            self.run_arena();
            self.run_wedding();
            self.run_evacuation();
        }
        self.tend_players();
        self.players.flush_all(&mut self.effects);
    }

    fn act(&mut self, session: SessionId, action: Action) -> Option<()> {
        let player = self.players.get(&session)?;
        let (is_free, is_frozen) =
            (!player.is_warping && self.map.id != NIRVANA, player.character.repute.frozen);
        match action {
            Action::Say(message) => self.say(session, &message),
            Action::Emote(emote) => self.emote(session, emote),
            Action::Refresh => self.refresh(session),
            Action::Identify { player_ids, npc_indexes } => {
                self.identify(session, &player_ids, &npc_indexes)
            }
            Action::IdentifyNpcs(indexes) => self.identify_npcs(session, &indexes),
            // The dead and those in mid-warp can look and talk, and no more.
            _ if !is_free => None,
            // eoweb does not know that it is frozen, and has already moved.
            Action::Walk { .. } | Action::Glide { .. } if is_frozen => self.refresh(session),
            _ if is_frozen => None,
            Action::Walk { direction, to, timestamp, through_players } => {
                let gait = if through_players { Gait::ThroughPlayers } else { Gait::Plain };
                self.walk(session, direction, to, timestamp, gait)
            }
            Action::Glide { direction, to, timestamp } => {
                let may = self.content.command_levels.allow(Verb::Warp, player.character.admin);
                self.walk(
                    session,
                    direction,
                    to,
                    timestamp,
                    if may { Gait::ThroughAnything } else { Gait::Plain },
                )
            }
            Action::Face(direction) => self.face(session, direction),
            Action::Sit => self.sit(session),
            Action::Stand => self.stand(session),
            Action::OpenDoor(tile) => self.open_door(session, tile),
            Action::Attack { direction, timestamp } => self.attack(session, direction, timestamp),
            Action::PickUp { uid } => self.pick_up(session, uid),
            Action::Drop { item, amount, tile } => self.drop_item(session, item, amount, tile),
            Action::Junk { item, amount } => self.junk(session, item, amount),
            Action::SitOnChair(tile) => self.sit_on_chair(session, tile),
            Action::Use { item } => self.use_item(session, item),
            Action::AskForParty { player_id, kind } => self.ask_for_party(session, player_id, kind),
            Action::Gear(request) => self.handle_gear(session, request),
            Action::Shop(request) => self.handle_shop(session, request),
            Action::Bank(request) => self.handle_bank(session, request),
            Action::Chest(request) => self.handle_chest(session, request),
            Action::Training(request) => self.handle_training(session, request),
            Action::Magic(request) => self.handle_magic(session, request),
            Action::Trade(request) => self.handle_trade(session, request),
            Action::Inn(request) => self.handle_inn(session, request),
            Action::Barber(request) => self.handle_barber(session, request),
            Action::Music(request) => self.handle_music(session, request),
            Action::Marriage(request) => self.handle_marriage(session, request),
            Action::Quest(request) => self.handle_quests(session, request),
            Action::Guild(request) => self.handle_guild(session, request),
            Action::Board(request) => self.handle_board(session, request),
        }
    }

    fn kick_everyone(&mut self, reason: &'static str) {
        for session in self.players.keys() {
            self.effects.mail(*session, Mail::Kicked(reason));
        }
    }
}
