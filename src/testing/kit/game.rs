//! Drives one map on a pretend clock, and keeps all that it saves and sends.

use std::collections::BTreeMap;

use super::TestWorld;
use crate::World;
use crate::content::Spot;
use crate::protocol::geometry::at;
use crate::protocol::{Packet, Raw};
use crate::records::{Batch, BatchNumber, Change, CharacterRecord, Health, Looks, MapRecord, Move};
use crate::sim::hub::Hub;
use crate::sim::{Action, Arrival, Character, Effects, Input, Mail, MapSim, SessionId, Traveller};

pub(crate) const START_MS: i64 = 1_000_000;

pub(crate) struct TestGame {
    pub map: MapSim,
    pub now_ms: i64,
    pub store: Health,
    /// Every batch, less its rows of the ledger.
    pub batches: Vec<Batch>,
    /// The ledger's rows, each with the number of its batch, which counts from 1.
    pub moves: Vec<(BatchNumber, Move)>,
    /// Every input that the map has handled, with its time.
    pub inputs: Vec<(i64, Input)>,
    /// Every piece of mail. Packets are moved to the inboxes, and leave an empty bundle here.
    pub mail: Vec<(SessionId, Mail)>,
    /// The packets of each player that no test has taken, each with its time since the start.
    inboxes: BTreeMap<SessionId, Vec<(i64, Raw)>>,
    characters: BTreeMap<String, i32>,
    last_session: u64,
    /// Only [`TestWorld::start_with_hub`] gives a game a hub.
    pub(super) hub: Option<Hub>,
    /// While this is set, the hub's orders do not reach the map.
    pub delays_orders: bool,
}

impl TestWorld {
    pub fn start(&self) -> TestGame {
        self.start_with(MapRecord::default())
    }

    pub fn start_with(&self, saved: MapRecord) -> TestGame {
        TestGame::new(&self.world(), saved)
    }

    /// Starts a game in which Ann stands on (5, 5) and holds `items`.
    pub fn with_ann(&self, items: &[(i32, i32)]) -> (TestGame, SessionId) {
        let mut game = self.start();
        let ann = game.enter_holding("ann", (5, 5), items);
        (game, ann)
    }
}

impl TestGame {
    /// Starts map 1 of a world.
    pub fn new(world: &World, saved: MapRecord) -> Self {
        let (map, seed) = (world.content.maps[&1].clone(), world.settings.seed.unwrap());
        Self {
            map: MapSim::new(world.content.clone(), map, saved, seed, START_MS),
            now_ms: START_MS,
            store: Health::Keeping,
            batches: Vec::new(),
            moves: Vec::new(),
            inputs: Vec::new(),
            mail: Vec::new(),
            inboxes: BTreeMap::new(),
            characters: BTreeMap::new(),
            last_session: 0,
            hub: None,
            delays_orders: false,
        }
    }

    pub fn input(&mut self, input: impl Into<Option<Input>>) {
        for input in self.map.due(self.now_ms, self.store).chain(input.into()) {
            self.inputs.push((self.now_ms, input.clone()));
            let effects = self.map.handle(self.now_ms, input);
            self.carry_out_with(effects, true);
        }
    }

    pub fn carry_out(&mut self, effects: Effects) {
        self.carry_out_with(effects, false);
    }

    fn carry_out_with(&mut self, effects: Effects, is_a_maps: bool) {
        let mut of_the_hub = None;
        let queue = |batch: Batch| {
            let number = self.batches.len() as i64 + 1;
            if let Some(hub) = self.hub.as_mut().filter(|_| is_a_maps && Hub::must_see(&batch)) {
                of_the_hub = Some(hub.queue_for_map(batch.clone(), |_| number).1);
            }
            let (moves, others): (Batch, Batch) =
                batch.into_iter().partition(|change| matches!(change, Change::Move(_)));
            for change in moves {
                let Change::Move(row) = change else { unreachable!() };
                self.moves.push((number, *row));
            }
            self.batches.push(others);
            number
        };
        effects.carry_out(queue, |session, mut mail| {
            if let Mail::Packets(packets) = &mut mail {
                self.inboxes
                    .entry(session)
                    .or_default()
                    .extend(packets.take().iter().map(|raw| (self.now_ms - START_MS, raw.into())));
            }
            self.mail.push((session, mail));
        });
        of_the_hub.into_iter().for_each(|effects| self.carry_out(effects));
    }

    pub fn act(&mut self, session: SessionId, action: Action) {
        self.input(Input::Act(session, action));
    }

    pub fn reload(&mut self, setup: &TestWorld) {
        self.input(Input::Reload(setup.world().content));
    }

    pub fn run(&mut self, ms: i64) {
        let end_ms = self.now_ms + ms;
        while let Some(tick_ms) = self.map.next_tick_ms().filter(|tick_ms| *tick_ms <= end_ms) {
            self.now_ms = self.now_ms.max(tick_ms);
            self.input(None);
        }
        self.now_ms = end_ms;
    }

    pub fn enter(&mut self, name: &str, tile: (i32, i32)) -> SessionId {
        self.enter_as(name, tile, |_| {})
    }

    pub fn enter_holding(
        &mut self,
        name: &str,
        tile: (i32, i32),
        items: &[(i32, i32)],
    ) -> SessionId {
        self.enter_as(name, tile, |record| record.items.extend(items.iter().copied()))
    }

    /// Logs a character in. A name keeps its character id, and the player id is the lowest that is
    /// free, as on other servers.
    pub fn enter_as(
        &mut self,
        name: &str,
        (x, y): (i32, i32),
        edit: impl FnOnce(&mut CharacterRecord),
    ) -> SessionId {
        let content = self.map.scene().content.clone();
        let mut record = Character::create(name.into(), Looks::default(), &content);
        let next_id = self.characters.len() as i32 + 1;
        record.id = *self.characters.entry(name.into()).or_insert(next_id);
        record.standing.spot = Spot { map: 1, tile: at(x, y) };
        edit(&mut record);
        let player_id = (1..)
            .find(|id| self.map.scene().players.values().all(|player| player.id != *id))
            .unwrap();
        let traveller = Traveller::new(
            player_id,
            Character::load(record, &content),
            self.now_ms + content.rules.recover_ms,
        );
        self.last_session += 1;
        let session = SessionId(self.last_session);
        self.input(Input::Arrive(session, Box::new(traveller), Arrival::Login));
        session
    }

    /// Drops all that has been saved and sent so far, which a long test has no room for.
    pub fn forget_the_past(&mut self) {
        (self.batches, self.inputs, self.mail, self.inboxes) = Default::default();
    }

    pub fn leave(&mut self, session: SessionId) {
        self.input(Input::Leave(session));
    }

    /// Takes the packets of a kind that have reached a player, each with its time since the start.
    pub fn timed<P: Packet>(&mut self, session: SessionId) -> Vec<(i64, P)> {
        let taken =
            self.inboxes.entry(session).or_default().extract_if(.., |(_, raw)| raw.is::<P>());
        taken.map(|(at_ms, raw)| (at_ms, raw.read().unwrap())).collect()
    }

    pub fn take<P: Packet>(&mut self, session: SessionId) -> Vec<P> {
        self.timed(session).into_iter().map(|(_, packet)| packet).collect()
    }

    #[track_caller]
    pub fn one<P: Packet>(&mut self, session: SessionId) -> P {
        let mut packets = self.take::<P>(session);
        assert_eq!(packets.len(), 1, "{packets:?}");
        packets.remove(0)
    }

    /// Takes everything that has reached a player.
    pub fn packets(&mut self, session: SessionId) -> Vec<Raw> {
        self.inboxes.remove(&session).into_iter().flatten().map(|(_, raw)| raw).collect()
    }
}
