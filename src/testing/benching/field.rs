//! One map of 40 by 40 with 50 NPCs, whose players stand still and are never hurt.

use eolib::protocol::Coords;
use rand::seq::SliceRandom;

use crate::World;
use crate::content::Spot;
use crate::protocol::geometry::{DIRECTIONS, at};
use crate::records::{Looks, MapRecord};
use crate::sim::{Action, Arrival, Character, Input, Mail, MapSim, SessionId, Traveller, dice};

const SIDE: i32 = 40;

/// The walls are fences with one gap each, at alternate ends, so that a route must wind.
fn is_wall(Coords { x, y }: Coords) -> bool {
    y % 10 == 5 && x != if y % 20 == 5 { SIDE - 1 } else { 0 }
}

fn world(brain: &str, spawns: &[Coords]) -> World {
    let row = |y| String::from_iter((0..SIDE).map(|x| if is_wall(at(x, y)) { '#' } else { '.' }));
    let grid = Vec::from_iter((0..SIDE).map(row)).join("\n");
    let spawns = spawns.iter().zip([1, 2].into_iter().cycle());
    let spawns =
        spawns.map(|(Coords { x, y }, npc)| format!("{{ npc = {npc}, at = [{x}, {y}] }},"));
    let toml = format!(
        "world.start = [1, 0, 0]
         formulas.hit_rate = '0'
         npc = [
           {{ id = 1, name = 'Grazer', type = 'passive', hp = 3, brain = '{brain}' }},
           {{ id = 2, name = 'Biter', type = 'aggressive', hp = 3, brain = '{brain}' }},
         ]
         [[map]]
         id = 1
         grid = '''{grid}'''
         spawns = [{}]",
        String::from_iter(spawns)
    );
    World::inline(&toml).unwrap()
}

/// What the map sent for one input.
#[derive(Debug, Default, Clone, Copy, PartialEq, Eq)]
pub struct Sent {
    /// The number of writes, each to one player.
    pub writes: u64,
    pub packets: u64,
}

pub struct Field {
    sim: MapSim,
    now_ms: i64,
    players: u64,
    turns: usize,
}

impl Field {
    pub fn new(players: u64, brain: &str) -> Self {
        let tiles = (0..SIDE * SIDE).map(|n| at(n % SIDE, n / SIDE));
        let mut tiles = Vec::from_iter(tiles.filter(|tile| !is_wall(*tile)));
        tiles.shuffle(&mut dice(0, b'b', 0));
        let content = world(brain, &tiles.split_off(tiles.len() - 50)).content;
        let map = content.maps.get(&1).unwrap().clone();
        let sim = MapSim::new(content.clone(), map, MapRecord::default(), 0, 0);
        let mut field = Self { sim, now_ms: 0, players, turns: 0 };
        for (session, tile) in (1..=players).zip(tiles) {
            let mut record = Character::create(format!("p{session}"), Looks::default(), &content);
            (record.id, record.standing.spot) = (session as i32, Spot { map: 1, tile });
            let traveller = Traveller::new(record.id, Character::load(record, &content), 0);
            field.handle(Input::Arrive(SessionId(session), traveller.into(), Arrival::Login));
        }
        field.tick();
        field
    }

    fn handle(&mut self, input: Input) -> Sent {
        let mut sent = Sent::default();
        self.sim.handle(self.now_ms, input).carry_out(
            |_| 0,
            |_, mail| {
                if let Mail::Packets(packets) = mail {
                    sent.writes += 1;
                    sent.packets += packets.iter().count() as u64;
                }
            },
        );
        sent
    }

    fn next_player(&mut self) -> SessionId {
        self.turns += 1;
        SessionId(self.turns as u64 % self.players + 1)
    }

    pub fn tick(&mut self) -> Sent {
        self.now_ms = self.sim.next_tick_ms().unwrap();
        self.handle(Input::Tick)
    }

    /// The next player asks for all that it sees.
    pub fn view(&mut self) -> Sent {
        let session = self.next_player();
        self.handle(Input::Act(session, Action::Refresh))
    }

    /// The next player turns, and all who see it are told at the next tick.
    pub fn turn(&mut self) -> Sent {
        let (session, way) = (self.next_player(), DIRECTIONS.get(self.turns % 4).unwrap());
        self.handle(Input::Act(session, Action::Face(*way)))
    }

    /// Returns the length of a shortest route from one corner of the map to the other.
    pub fn search(&mut self) -> usize {
        let (scene, npcs) = self.sim.parts_mut();
        npcs.steps_between(&scene.map, at(0, 0), at(SIDE - 1, SIDE - 1)).unwrap()
    }
}
