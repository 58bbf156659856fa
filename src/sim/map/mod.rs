//! The simulation of one map. It owns each feature's state, and routes every input to its feature.

mod action;
pub mod duel;
mod events;
mod features;
mod hazards;
mod inspect;
mod movement;
mod presence;
mod reload;
#[cfg(test)]
mod tests;
mod view;

use std::sync::Arc;

use serde::{Deserialize, Serialize};

pub use self::features::Action;
pub use self::hazards::Hazards;
pub use self::inspect::{Live, LivePlayer};
pub use self::movement::Doors;
use self::movement::{Walker, sitting};
use crate::content::Content;
use crate::content::event::CurrentEvents;
use crate::content::map::{Map, NIRVANA};
use crate::records::{Health, MapRecord};
use crate::sim::combat::Combat;
use crate::sim::economy::trade::Invitations;
use crate::sim::economy::{chests, items, usables};
use crate::sim::npc::Npcs;
use crate::sim::quests::QuestStates;
use crate::sim::scene::{
    Arrival, Departure, Effects, Mail, Order, Outcome, PartyId, Refusal, Scene, TICK_MS, Traveller,
};
use crate::sim::social::moderation::{self, Evacuation, Moderation};
use crate::sim::social::{chat, orders, party};
use crate::sim::town::arena::{Bout, Ring};
use crate::sim::town::marriage::{Chapel, Weddings};
use crate::sim::town::music::Jukebox;
use crate::sim::town::quotes::Quotes;
use crate::sim::{Dice, SessionId, combat, dice};

#[derive(Debug, Clone, Serialize, Deserialize)]
pub enum Input {
    Tick,
    Arrive(SessionId, Box<Traveller>, Arrival),
    /// The map answers with [`Mail::Departed`], unless the character has just died.
    Leave(SessionId),
    Act(SessionId, Action),
    Store(Health),
    Party(SessionId, Option<PartyId>),
    Order(SessionId, Box<Order>),
    /// A reload is never recorded. A recording ends before it, and another starts after it.
    #[serde(skip)]
    Reload(Arc<Content>),
    #[cfg(test)]
    Panic,
}

impl Input {
    /// Names the kind of input for a log, with none of its contents.
    pub fn name(&self) -> &'static str {
        match self {
            Self::Tick => "Tick",
            Self::Arrive(..) => "Arrive",
            Self::Leave(_) => "Leave",
            Self::Act(_, action) => action.name(),
            Self::Store(_) => "Store",
            Self::Party(..) => "Party",
            Self::Order(..) => "Order",
            Self::Reload(_) => "Reload",
            #[cfg(test)]
            Self::Panic => "Panic",
        }
    }
}

/// A map with its characters, NPCs and ground items.
///
/// To drive it: at [`MapSim::next_tick_ms`], and before any other input, handle what is
/// [due](MapSim::due). Time must not go back. Carry out each step's [`Effects`] before the next.
pub struct MapSim {
    pub(in crate::sim) scene: Scene,
    pub(in crate::sim) next_tick_ms: i64,
    pub(in crate::sim) dice: Dice,
    pub(in crate::sim) talk_dice: Dice,
    pub(in crate::sim) events: CurrentEvents,
    pub(in crate::sim) npcs: Npcs,
    pub(in crate::sim) doors: Doors,
    pub(in crate::sim) hazards: Hazards,
    pub(in crate::sim) quests: QuestStates,
    pub(in crate::sim) trade_invitations: Invitations,
    pub(in crate::sim) quotes: Quotes,
    pub(in crate::sim) bout: Bout,
    pub(in crate::sim) chapel: Chapel,
    pub(in crate::sim) jukebox: Jukebox,
    pub(in crate::sim) evacuation: Evacuation,
}

impl MapSim {
    pub fn new(
        content: Arc<Content>,
        map: Arc<Map>,
        saved: MapRecord,
        seed: u64,
        now_ms: i64,
    ) -> Self {
        Self {
            next_tick_ms: now_ms,
            dice: dice(seed, b'm', map.id as u64),
            talk_dice: dice(seed, b't', map.id as u64),
            events: content.events.at(now_ms),
            npcs: Npcs::new(&content, &map, &saved.respawns, now_ms),
            scene: Scene::new(content, map, saved, now_ms),
            doors: Doors::default(),
            hazards: Hazards::default(),
            quests: QuestStates::default(),
            trade_invitations: Invitations::default(),
            quotes: Quotes::default(),
            bout: Bout::default(),
            chapel: Chapel::default(),
            jukebox: Jukebox::default(),
            evacuation: Evacuation::default(),
        }
    }

    /// Returns the maps of a world, Nirvana first.
    pub fn maps_of(content: &Content) -> impl Iterator<Item = Arc<Map>> {
        [Arc::new(Map::nirvana())].into_iter().chain(content.maps.values().cloned())
    }

    pub fn map_id(&self) -> i32 {
        self.scene.map.id
    }

    /// Returns false once a reload has taken this map out of the world.
    pub fn is_in_the_world(&self) -> bool {
        reload::is_in_the_world(&self.scene)
    }

    /// Returns when the next tick is due. An empty map has none, and so costs nothing.
    pub fn next_tick_ms(&self) -> Option<i64> {
        (!self.scene.players.is_empty()).then_some(self.next_tick_ms)
    }

    /// Returns what must be handled now, before any input that is waiting.
    pub fn due(&self, now_ms: i64, store: Health) -> impl Iterator<Item = Input> + use<> {
        let tick = self.next_tick_ms().filter(|at_ms| *at_ms <= now_ms).map(|_| Input::Tick);
        (store != self.scene.store).then_some(Input::Store(store)).into_iter().chain(tick)
    }

    /// Lets what players only witness wait for this many more ticks, unless a packet that cannot
    /// wait takes it along. It changes nothing of the map's state, so it is no input.
    pub fn set_witness_delay(&mut self, ticks: u8) {
        self.scene.players.witness_delay_ticks = ticks;
    }

    /// Takes one step. Nothing else changes a map.
    pub fn handle(&mut self, now_ms: i64, input: Input) -> Effects {
        self.scene.now_ms = now_ms;
        if now_ms >= self.events.until_ms {
            self.update_events(&self.scene.content.clone());
        }
        let actor = match input {
            Input::Arrive(session, ..) | Input::Act(session, _) | Input::Order(session, _) => {
                Some(session)
            }
            _ => None,
        };
        // Each departure would otherwise kick all who are left again.
        let may_kick = !matches!(input, Input::Leave(_));
        let outcome = self.dispatch(input);
        self.scene.explain(actor, outcome);
        self.quests.advance(&mut self.scene, &mut self.dice);
        self.forget_the_departed();

        let scene = &mut self.scene;
        if let Some(session) = actor {
            scene.flush(session);
        }
        scene.players.update_idle_time();
        if scene.store == Health::Lost && may_kick {
            for session in scene.players.keys() {
                let reason = "the database has been out of reach for too long";
                scene.effects.mail(*session, Mail::Kicked(reason));
            }
        }
        std::mem::take(&mut scene.effects)
    }

    fn dispatch(&mut self, input: Input) -> Outcome {
        match input {
            Input::Tick => self.tick()?,
            Input::Arrive(session, traveller, arrival) => {
                self.arrive(session, *traveller, arrival)?
            }
            Input::Leave(session) => self.scene.depart(session, Departure::Left),
            // The player may have died or left while the input was on its way.
            Input::Order(session, _) | Input::Party(session, _)
                if !self.scene.players.contains_key(&session) => {}
            Input::Act(session, action) => self.act(session, action)?,
            Input::Order(session, order) => orders::obey(self.moderation(), session, *order)?,
            Input::Party(session, party) => self.scene.players.edit(session)?.party = party,
            Input::Store(health) => self.scene.store = health,
            Input::Reload(content) => self.reload(content)?,
            #[cfg(test)]
            Input::Panic => panic!("planted by a test"),
        }
        Ok(())
    }

    fn arrive(&mut self, session: SessionId, traveller: Traveller, arrival: Arrival) -> Outcome {
        if self.scene.players.is_empty() {
            (self.hazards, self.bout, self.chapel, self.evacuation) = Default::default();
            self.npcs.send_home(&self.scene, self.next_tick_ms - TICK_MS);
            self.run_deadlines();
        }
        let known_map = traveller.known_map;
        presence::arrive(&mut self.scene, &self.npcs, session, traveller, arrival)?;
        reload::catch_up(&mut self.ring(), session, known_map)?;
        presence::finish_arriving(&mut self.scene, session, arrival)?;
        if arrival == Arrival::Login {
            self.tell_of_events(session);
        }
        moderation::unhide_unless_allowed(&mut self.scene, session)
    }

    /// Drops what the features keep for players who have left in this step.
    fn forget_the_departed(&mut self) {
        for session in self.scene.players.departed.drain(..) {
            self.npcs.forget(session);
            self.quests.0.remove(&session);
            self.trade_invitations.0.remove(&session);
            self.quotes.0.remove(&session);
        }
        if self.scene.players.is_empty() {
            self.npcs.dismiss_unneeded_minions(&mut self.scene);
        }
    }

    /// Runs the item and NPC timers that are due. A map that wakes needs nothing more to catch up.
    fn run_deadlines(&mut self) {
        self.next_tick_ms = self.scene.tick_ms() + TICK_MS;
        items::expire_old(&mut self.scene);
        self.npcs.update_timers(&mut self.scene, &mut self.dice);
    }

    fn tick(&mut self) -> Outcome {
        let is_a_new_second = self.scene.tick_ms() / 1000 != (self.next_tick_ms - TICK_MS) / 1000;
        let skipped_ticks = (self.scene.tick_ms() - self.next_tick_ms) / TICK_MS;
        if skipped_ticks > 0 {
            self.scene.players.count_ticks(skipped_ticks.try_into().unwrap_or(u8::MAX));
        }
        self.run_deadlines();
        self.npcs.act(&mut self.scene, &mut self.dice, &mut self.talk_dice);
        self.hazards.run(&mut self.scene, &mut self.dice)?;
        if is_a_new_second {
            chests::refill_open(&mut self.scene, &mut self.dice);
            movement::pull_idlers_into_warps(&mut self.scene);
            self.ring().run()?;
            self.weddings().run();
            self.evacuation.run(&mut self.scene)?;
        }
        presence::tend(&mut self.scene, &self.npcs)?;
        self.scene.players.flush_due(&mut self.scene.effects);
        Ok(())
    }

    fn act(&mut self, session: SessionId, action: Action) -> Outcome {
        let (scene, npcs) = (&mut self.scene, &self.npcs);
        // The player may have died or left while the action was on its way.
        let player = scene.players.get(&session).ok_or(Refusal::Ignored)?;
        let (is_free, is_frozen) =
            (!player.is_warping && scene.map.id != NIRVANA, player.character.repute.frozen);
        match action {
            Action::Say(message) => chat::say(scene, session, &message),
            Action::Emote(emote) => chat::emote(scene, session, emote),
            Action::Refresh => scene.refresh(npcs, session),
            Action::Identify { player_ids, npc_indexes } => {
                view::identify(scene, npcs, session, &player_ids, &npc_indexes)
            }
            Action::IdentifyNpcs(indexes) => view::identify_npcs(scene, npcs, session, &indexes),
            // Players who are dead or warping can only look and talk.
            _ if !is_free => Err(Refusal::Ignored),
            // eoweb does not know that it is frozen, and has already moved.
            Action::Walk { .. } | Action::Glide { .. } if is_frozen => scene.refresh(npcs, session),
            _ if is_frozen => Err(Refusal::Ignored),
            Action::Walk { direction, to, timestamp, through_players } => {
                self.walker().walk(session, direction, to, timestamp, through_players)
            }
            Action::Glide { direction, to, timestamp } => {
                self.walker().glide(session, direction, to, timestamp)
            }
            Action::Face(direction) => movement::face(scene, session, direction),
            Action::Sit => sitting::sit(scene, session),
            Action::SitOnChair(tile) => sitting::sit_on_chair(scene, npcs, session, tile),
            Action::Stand => sitting::stand(scene, npcs, session),
            Action::OpenDoor(tile) => self.doors.open(scene, session, tile),
            Action::Attack { direction, timestamp } => {
                let reach = combat::swing(scene, session, direction, timestamp)?;
                match self.ring().opponent_ahead(session, direction) {
                    Some(victim) => self.ring().knock_out(session, victim, direction),
                    None => self.combat().land_swing(session, direction, reach),
                }
            }
            Action::PickUp { uid } => items::pick_up(scene, session, uid),
            Action::Drop { item, amount, tile } => items::drop(scene, session, item, amount, tile),
            Action::Junk { item, amount } => items::junk(scene, session, item, amount),
            Action::Use { item } => usables::use_item(scene, session, item),
            Action::AskForParty { player_id, kind } => party::ask(scene, session, player_id, kind),
            request => features::handle(self, session, request),
        }
    }

    fn walker(&mut self) -> Walker<'_> {
        let Self { scene, npcs, doors, quests, dice, .. } = self;
        Walker { scene, npcs, doors, quests, dice }
    }

    #[cfg(test)]
    pub(in crate::sim) fn quest_runner(
        &mut self,
        session: SessionId,
    ) -> crate::sim::quests::QuestRunner<'_> {
        self.quests.runner(&mut self.scene, &mut self.dice, session)
    }

    fn combat(&mut self) -> Combat<'_> {
        let Self { scene, npcs, dice, events, .. } = self;
        Combat { scene, npcs, dice, events: events.on }
    }

    pub(in crate::sim) fn ring(&mut self) -> Ring<'_> {
        Ring { bout: &mut self.bout, scene: &mut self.scene, npcs: &self.npcs }
    }

    fn weddings(&mut self) -> Weddings<'_> {
        let Self { chapel, scene, npcs, quotes, .. } = self;
        Weddings { chapel, scene, npcs, quotes }
    }

    fn moderation(&mut self) -> Moderation<'_> {
        let Self { scene, npcs, dice, quests, bout, evacuation, .. } = self;
        Moderation { scene, npcs, dice, quests, bout, evacuation }
    }
}

/// These let the test kit and the benchmarks reach inside a map.
#[cfg(any(feature = "benches", test))]
impl MapSim {
    #[cfg(test)]
    pub fn scene(&self) -> &Scene {
        &self.scene
    }

    pub fn parts_mut(&mut self) -> (&mut Scene, &mut Npcs) {
        (&mut self.scene, &mut self.npcs)
    }
}
