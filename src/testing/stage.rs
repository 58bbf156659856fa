//! One map on a pretend clock, for testing rules.

use std::collections::BTreeMap;

use eolib::protocol::Direction;
use eolib::protocol::net::server::{
    NearbyInfo, NpcPlayerServerPacket, NpcUpdateAttack, NpcUpdatePosition,
};

use crate::World;
use crate::content::Spot;
use crate::protocol::geometry::{ahead, at, direction_to, pair};
use crate::protocol::{Packet, Raw, TIMESTAMPS_PER_DAY};
use crate::records::{Batch, Change, CharacterRecord, Health, Looks, MapRecord, QuestProgress};
use crate::sim::internals::Npc;
use crate::sim::{Action, Arrival, Character, Effects, Input, Mail, MapSim, SessionId, Traveller};
use crate::testing::TestWorld;

pub(crate) const START_MS: i64 = 1_000_000;

pub(crate) struct Stage {
    pub map: MapSim,
    pub now_ms: i64,
    pub store: Health,
    pub batches: Vec<Batch>,
    /// All that has gone through the door, with its time.
    pub inputs: Vec<(i64, Input)>,
    /// All mail but packets, and a marker for each delivery of those.
    pub mail: Vec<(SessionId, Mail)>,
    /// With the time since the start.
    inboxes: BTreeMap<SessionId, Vec<(i64, Raw)>>,
    characters: BTreeMap<String, i32>,
    last_session: u64,
}

impl TestWorld {
    pub(crate) fn stage(&self) -> Stage {
        self.stage_with(MapRecord::default())
    }

    pub(crate) fn stage_with(&self, saved: MapRecord) -> Stage {
        Stage::new(&self.world(), saved)
    }
}

impl Stage {
    /// Map 1 of a world.
    pub fn new(world: &World, saved: MapRecord) -> Self {
        let (map, seed) = (world.content.maps[&1].clone(), world.settings.seed.unwrap());
        Self {
            map: MapSim::new(world.content.clone(), map, saved, seed, START_MS),
            now_ms: START_MS,
            store: Health::Keeping,
            batches: Vec::new(),
            inputs: Vec::new(),
            mail: Vec::new(),
            inboxes: BTreeMap::new(),
            characters: BTreeMap::new(),
            last_session: 0,
        }
    }

    pub fn input(&mut self, input: impl Into<Option<Input>>) {
        for input in self.map.due(self.now_ms, self.store).chain(input.into()) {
            self.inputs.push((self.now_ms, input.clone()));
            let effects = self.map.handle(self.now_ms, input);
            self.carry_out(effects);
        }
    }

    pub fn carry_out(&mut self, effects: Effects) {
        let queue = |batch| {
            self.batches.push(batch);
            self.batches.len() as i64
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
    }

    pub fn act(&mut self, session: SessionId, action: Action) {
        self.input(Input::Act(session, action));
    }

    pub fn leave(&mut self, session: SessionId) {
        self.input(Input::Leave(session));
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

    /// A name keeps its character id. The player id is the lowest that is free, as other servers give.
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

    pub fn id(&self, session: SessionId) -> i32 {
        self.map.scene().players[&session].id
    }

    pub fn character(&mut self, session: SessionId) -> &mut Character {
        &mut self.map.parts_mut().0.players.get_mut(&session).unwrap().character
    }

    pub fn tile(&self, session: SessionId) -> (i32, i32) {
        pair(self.map.scene().players[&session].tile())
    }

    pub fn npc(&mut self, index: i32) -> &mut Npc {
        self.map.parts_mut().1.get_mut(index).unwrap()
    }

    /// Takes an NPC off the map as if it had been killed, with no drop and no packet.
    pub fn bury(&mut self, index: i32) {
        let (scene, npcs) = self.map.parts_mut();
        npcs.bury(scene, index);
    }

    /// Returns all that a player sees.
    pub fn nearby(&mut self, session: SessionId) -> NearbyInfo {
        let (scene, npcs) = self.map.parts_mut();
        scene.in_view(npcs, session, |_| true).unwrap()
    }

    pub fn progress_in(&self, session: SessionId, quest: i32) -> Option<&QuestProgress> {
        self.map.scene().holdings(session).ok()?.belongings().quests.get(&quest)
    }

    pub fn finished_quests(&self, session: SessionId) -> Vec<String> {
        let scene = self.map.scene();
        scene.character(session).unwrap().finished_quests(&scene.content)
    }

    pub fn npc_tile(&mut self, index: i32) -> (i32, i32) {
        pair(self.npc(index).tile)
    }

    /// Puts a player on a tile, telling nobody.
    pub fn place(&mut self, session: SessionId, (x, y): (i32, i32)) {
        let from = std::mem::replace(&mut self.character(session).standing.spot.tile, at(x, y));
        self.map.parts_mut().0.player_tiles.shift(session, from, at(x, y));
    }

    /// Makes a player an NPC's opponent from wherever they stand.
    pub fn provoke(&mut self, session: SessionId, index: i32, damage: i32) {
        let (now_ms, recover_ms) = (self.now_ms, self.map.scene().content.rules.npc_recover_ms);
        self.npc(index).suffer(session, damage, now_ms, recover_ms);
    }

    pub fn timestamp(&self) -> i32 {
        (self.now_ms / 10) as i32 % TIMESTAMPS_PER_DAY
    }

    /// A step now, however soon after the last.
    pub fn step(&mut self, session: SessionId, direction: Direction) {
        let to = ahead(self.map.scene().players[&session].tile(), direction);
        self.act(
            session,
            Action::Walk { direction, to, timestamp: self.timestamp(), through_players: false },
        );
    }

    /// A step, and the time that it takes.
    pub fn walk(&mut self, session: SessionId, direction: Direction) {
        self.step(session, direction);
        self.run(480);
    }

    /// A swing at a neighbouring NPC now.
    pub fn swing(&mut self, session: SessionId, index: i32) {
        let direction =
            direction_to(self.map.scene().players[&session].tile(), self.npc(index).tile).unwrap();
        self.act(session, Action::Attack { direction, timestamp: self.timestamp() });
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

    /// The same, by name.
    pub fn names(&mut self, session: SessionId) -> Vec<String> {
        self.packets(session).iter().map(Raw::to_string).collect()
    }

    pub fn hits(&mut self, session: SessionId) -> Vec<NpcUpdateAttack> {
        self.take::<NpcPlayerServerPacket>(session)
            .into_iter()
            .flat_map(|update| update.attacks)
            .collect()
    }

    /// The player ids of all who were hit in a player's view.
    pub fn victims(&mut self, session: SessionId) -> Vec<i32> {
        self.hits(session).iter().map(|hit| hit.player_id).collect()
    }

    pub fn steps(&mut self, session: SessionId) -> Vec<NpcUpdatePosition> {
        self.take::<NpcPlayerServerPacket>(session)
            .into_iter()
            .flat_map(|update| update.positions)
            .collect()
    }

    pub fn changes(&self) -> impl Iterator<Item = &Change> {
        self.batches.iter().flatten()
    }

    /// Each stack on the ground as `(uid, item, amount)`, oldest first.
    pub fn ground(&self) -> Vec<(i32, i32, i32)> {
        self.map
            .scene()
            .ground
            .oldest_first()
            .map(|(uid, stack)| (uid, stack.item, stack.amount))
            .collect()
    }
}
