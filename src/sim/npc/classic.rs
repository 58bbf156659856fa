//! The classic brain: attack a neighbour, or else chase in a straight line, or else wander.

use eolib::protocol::{Coords, Direction};
use rand::RngExt;
use rand::seq::IndexedRandom;

use super::Npc;
use super::brain::{Intent, Target};
use crate::packet::geometry::{DIRECTIONS, ahead, distance};
use crate::sim::{Dice, MapSim};

pub(super) fn decide(map: &MapSim, npc: &Npc, dice: &mut Dice) -> Intent {
    if let Some((session, _)) = map.top_opponent(npc, |gap| gap == 1) {
        return Intent::Attack(session);
    }
    let grudge = map.top_opponent(npc, |gap| gap <= npc.kind.chase_distance);
    if grudge.is_none() && !npc.kind.is_aggressive() {
        return wander(map, npc, dice);
    }
    if let Some((session, _)) = random_neighbour(map, npc, dice) {
        return Intent::Attack(session);
    }
    match grudge.or_else(|| closest(map, npc)) {
        Some((_, player)) => chase(map, npc, player.tile(), dice),
        None => wander(map, npc, dice),
    }
}

fn random_neighbour<'a>(map: &'a MapSim, npc: &Npc, dice: &mut Dice) -> Option<Target<'a>> {
    let mut neighbours: Vec<_> =
        map.targets_within(npc.tile, 1).filter(|(_, player)| player.tile() != npc.tile).collect();
    // By name, so that the roll does not depend on who connected first.
    neighbours.sort_by_key(|(_, player)| &player.character.name);
    neighbours.choose(dice).copied()
}

fn closest<'a>(map: &'a MapSim, npc: &Npc) -> Option<Target<'a>> {
    let near = map.targets_within(npc.tile, npc.kind.chase_distance);
    near.min_by_key(|(_, player)| (distance(npc.tile, player.tile()), &player.character.name))
}

/// There is no path search: players expect to trap these NPCs.
fn chase(map: &MapSim, npc: &Npc, goal: Coords, dice: &mut Dice) -> Intent {
    let (dx, dy) = (goal.x - npc.tile.x, goal.y - npc.tile.y);
    let across = (dx != 0).then_some(if dx > 0 { Direction::Right } else { Direction::Left });
    let along = (dy != 0).then_some(if dy > 0 { Direction::Down } else { Direction::Up });
    let axes = if dx.abs() > dy.abs() { [across, along] } else { [along, across] };
    let direct = axes
        .into_iter()
        .flatten()
        .find(|direction| map.is_free_for_npc(ahead(npc.tile, *direction)));
    step(map, npc, direct.unwrap_or_else(|| random_direction(dice)))
}

fn wander(map: &MapSim, npc: &Npc, dice: &mut Dice) -> Intent {
    if map.now_ms < npc.rest_until_ms {
        return Intent::Hold;
    }
    let rules = &map.content.rules;
    match dice.random::<f64>() {
        roll if roll < rules.rest_chance => {
            Intent::Rest { ms: dice.random_range(0..=rules.max_rest_ms) }
        }
        roll if roll < rules.rest_chance + rules.turn_chance => {
            step(map, npc, random_direction(dice))
        }
        _ => step(map, npc, npc.direction),
    }
}

fn random_direction(dice: &mut Dice) -> Direction {
    DIRECTIONS.choose(dice).copied().unwrap_or_default()
}

/// A blocked NPC does not turn either, since no packet could show it.
fn step(map: &MapSim, npc: &Npc, direction: Direction) -> Intent {
    if map.is_free_for_npc(ahead(npc.tile, direction)) {
        Intent::Step(direction)
    } else {
        Intent::Hold
    }
}
