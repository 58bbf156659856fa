//! 250 hunters in a maze of 100 by 100: a test of the cap on searches, and a benchmark.

use std::mem::replace;
use std::time::Instant;

use rand::RngExt;
use rand::seq::{IndexedRandom, SliceRandom};

use super::*;
use crate::World;
use crate::protocol::geometry::{DIRECTIONS, ahead};
use crate::sim::Dice;

const SIZE: usize = 100;
const HUNTERS: i32 = 250;

/// Hunters 1 to this cannot reach the players. Their searches come first, which is the worst case.
const TRAPPED: i32 = HUNTERS / 2;

/// Carves passages one tile wide on the odd rows and columns, with one way between any two places.
fn carve(dice: &mut Dice) -> Vec<Vec<u8>> {
    let mut rows = vec![vec![b'#'; SIZE]; SIZE];
    let mut path = vec![(1, 1)];
    rows[1][1] = b'.';
    while let Some(&(x, y)) = path.last() {
        let around = [(x + 2, y), (x, y + 2), (x.max(3) - 2, y), (x, y.max(3) - 2)];
        let new: Vec<_> =
            around.into_iter().filter(|&(x, y)| x.max(y) < SIZE && rows[y][x] == b'#').collect();
        let Some(&(next_x, next_y)) = new.choose(dice) else {
            path.pop();
            continue;
        };
        (rows[next_y][next_x], rows[(y + next_y) / 2][(x + next_x) / 2]) = (b'.', b'.');
        path.push((next_x, next_y));
    }
    rows
}

/// What keeps half of the hunters from the players.
#[derive(Debug, Clone, Copy)]
enum Barrier {
    Wall,
    /// An NPC that never moves stands in the one passage. Terrain does not show that, so each
    /// replan searches all that the hunter can reach before it fails, or else for the way through.
    Body,
}

struct Maze {
    game: TestGame,
    players: Vec<(SessionId, Direction)>,
    dice: Dice,
}

impl Maze {
    fn new(seed: u64, players: usize, barrier: Barrier) -> Self {
        let mut dice = crate::sim::dice(seed, 0, 0);
        let mut rows = carve(&mut dice);
        let world = |rows: &[Vec<u8>], spawns: &str| {
            let grid = String::from_utf8(rows.join(&b'\n')).unwrap();
            let text = format!(
                "formulas.hp = '60000'\nrules.spawn_radius = 0\nrules.give_up_seconds = 100000
                npc = [
                    {{ id = 1, name = 'Hound', type = 'aggressive', hp = 9, brain = 'hunter', sight = 150 }},
                    {{ id = 2, name = 'Statue' }},
                ]
                [[map]]\nid = 1\ngrid = '''{grid}'''\nspawns = [{spawns}]"
            );
            World::inline(&text).unwrap()
        };
        let walk = |rows: &[Vec<u8>], from| {
            Vec::from_iter(world(rows, "").content.maps[&1].npc_walk_from(from))
        };

        // The gate is a tile that cuts the maze about in half.
        let all = walk(&rows, at(1, 1));
        let (gate, mut near) = (all[all.len() / 3..].iter().step_by(25))
            .find_map(|gate| {
                let mut rows = rows.clone();
                rows[gate.y as usize][gate.x as usize] = b'#';
                let near = walk(&rows, at(1, 1));
                (all.len() / 3..all.len() * 2 / 3).contains(&near.len()).then_some((*gate, near))
            })
            .unwrap();
        let mut far: Vec<_> =
            all.into_iter().filter(|tile| *tile != gate && !near.contains(tile)).collect();
        near.shuffle(&mut dice);
        far.shuffle(&mut dice);

        let homes = far.drain(..TRAPPED as usize).chain(near.drain(..(HUNTERS - TRAPPED) as usize));
        let mut spawns: String =
            homes.map(|tile| format!("{{ npc = 1, at = [{}, {}] }},", tile.x, tile.y)).collect();
        match barrier {
            Barrier::Wall => rows[gate.y as usize][gate.x as usize] = b'#',
            Barrier::Body => {
                spawns += &format!("{{ npc = 2, at = [{}, {}], speed = 7 }}", gate.x, gate.y)
            }
        }
        let mut game = TestGame::new(&world(&rows, &spawns), Default::default());
        let tiles = near.into_iter().take(players).zip(b'a'..);
        let players = tiles
            .map(|(tile, letter)| (game.enter(&format!("p{letter}"), pair(tile)), Direction::Down))
            .collect();
        if let Barrier::Body = barrier {
            (1..=TRAPPED).for_each(|index| game.npc(index).mind.journey.avoided.push(gate));
        }
        Self { game, players, dice }
    }

    /// Each player takes a step down the passage, so that every route to them is stale.
    fn move_players(&mut self) {
        for (session, heading) in &mut self.players {
            let here = self.game.map.scene.players[session].tile();
            let mut ways: Vec<_> = DIRECTIONS
                .into_iter()
                .filter(|way| {
                    self.game
                        .map
                        .npcs
                        .around(&self.game.map.scene)
                        .is_free_for(1, ahead(here, *way))
                })
                .collect();
            let turn = self.dice.random_range(0..ways.len().max(1));
            ways.rotate_left(turn);
            ways.sort_by_key(|way| ahead(ahead(here, *way), *heading) == here);
            if let Some(way) = ways.first() {
                *heading = *way;
                self.game.step(*session, *way);
            }
        }
    }

    fn run(&mut self, ticks: usize, tally: &mut Tally) {
        let mut watched: Vec<_> =
            (TRAPPED + 1..=HUNTERS).map(|index| (self.game.npc(index).tile, None, 0)).collect();
        for tick in 0..ticks {
            if tick % 10 == 9 {
                self.move_players();
            }
            let started = Instant::now();
            self.game.run(50);
            tally.tick_ms.push(started.elapsed().as_secs_f64() * 1000.0);
            let map = &self.game.map;
            assert!(map.npcs.router.spent() <= map.scene.content.rules.search_tiles);

            let hunters = map.npcs.living().skip(TRAPPED as usize);
            for (npc, (tile, retry_at_ms, stood_ms)) in hunters.zip(&mut watched) {
                let journey = &npc.mind.journey;
                // The one who blocked it may have stepped away within the same tick.
                let was_just_blocked = replace(retry_at_ms, journey.retry_at_ms)
                    < journey.retry_at_ms
                    && !journey.avoided.is_empty();
                let is_held = was_just_blocked
                    || journey
                        .avoided
                        .iter()
                        .any(|tile| map.npcs.around(&map.scene).has_body_on(npc.kind.id, *tile))
                    || matches!(npc.decision.intent, Intent::Step(step) if map.npcs.around(&map.scene).has_body_on(npc.kind.id, ahead(*tile, step)))
                    || matches!(npc.decision.intent, Intent::Attack(_));
                let has_moved = replace(tile, npc.tile) != npc.tile;
                tally.steps += usize::from(has_moved);
                tally.longest_stand_ms = tally.longest_stand_ms.max(*stood_ms + 50);
                *stood_ms = if is_held || has_moved { 0 } else { *stood_ms + 50 };
            }
        }
        let mut hunters = self.game.map.npcs.living().take(HUNTERS as usize);
        assert!(hunters.all(|npc| npc.decision.target.is_some()));
    }
}

#[derive(Default)]
struct Tally {
    tick_ms: Vec<f64>,
    /// The longest wait of a hunter that had a route and nobody in its way, on the game's clock.
    longest_stand_ms: i64,
    steps: usize,
}

#[test]
fn in_a_maze_hunters_with_no_route_do_not_hold_up_those_with_one() {
    let mut maze = Maze::new(1, 10, Barrier::Body);
    let mut tally = Tally::default();
    maze.run(40, &mut tally);
    assert!((700..=1250).contains(&tally.longest_stand_ms), "{} ms", tally.longest_stand_ms);
    let moved = |npc: &&crate::sim::npc::Npc| npc.tile != npc.mind.journey.home;
    let moved: Vec<_> = maze.game.map.npcs.living().filter(moved).map(|npc| npc.index).collect();
    assert!(moved.iter().filter(|index| **index > TRAPPED).count() > 110, "{moved:?}");
}

#[test]
#[ignore = "a benchmark, for a release build"]
fn bench_250_hunters_in_a_maze() {
    println!("barrier  players   mean ms    p99 ms    max ms   longest stand ms   steps");
    for (barrier, players) in [Barrier::Wall, Barrier::Body]
        .into_iter()
        .flat_map(|barrier| [1, 10, 50].map(|players| (barrier, players)))
    {
        let mut tally = Tally::default();
        (1..=5).for_each(|seed| Maze::new(seed, players, barrier).run(1200, &mut tally));
        let Tally { tick_ms: mut times, longest_stand_ms: longest_ms, steps } = tally;
        times.sort_by(f64::total_cmp);
        let (mean, p99) =
            (times.iter().sum::<f64>() / times.len() as f64, times[times.len() * 99 / 100]);
        println!(
            "{:7}  {players:7}  {mean:8.3}  {p99:8.3}  {:8.3}  {longest_ms:17}  {steps:6}",
            format!("{barrier:?}"),
            times[times.len() - 1]
        );
        assert!(longest_ms <= 1250, "two acts, on the game's own clock");
    }
}
