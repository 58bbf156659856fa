//! The classic brain: attack a neighbour, or else chase in a straight line, or else wander.

use eolib::protocol::{Coords, Direction};
use rand::RngExt;
use rand::seq::IndexedRandom;
use smallvec::SmallVec;

use super::Npc;
use super::brain::{Choice, Surroundings, Target, Turn};
use crate::protocol::geometry::{DIRECTIONS, ahead, distance};
use crate::sim::scene::decision::{Intent, Reason};
use crate::sim::{Dice, SessionId};

pub(super) fn decide(turn: &mut Turn<'_>) -> Choice {
    let (around, npc) = (turn.around, turn.npc);
    let fight = fight(around, npc, turn.dice);
    (turn.mind.target, turn.mind.target_reason) =
        fight.map(|(session, _, reason)| (session, reason)).unzip();
    match fight {
        Some((_, intent, reason)) => Ok((intent, reason)),
        None if npc.spawn.patrol.is_empty() => {
            Ok((wander(around, npc, turn.dice), Reason::Wandering))
        }
        None => turn.go_home(),
    }
}

fn fight(
    around: &Surroundings<'_>,
    npc: &Npc,
    dice: &mut Dice,
) -> Option<(SessionId, Intent, Reason)> {
    if let Some(session) = neighbour_to_hit(around, npc, dice) {
        return Some((session, Intent::Attack(session), Reason::Neighbour));
    }
    let grudge = opponent_to_chase(around, npc);
    let (session, player) =
        grudge.or_else(|| npc.kind.is_aggressive().then(|| closest(around, npc))?)?;
    let reason = if grudge.is_some() { Reason::Grudge } else { Reason::Closest };
    Some((session, chase(around, npc, player.tile(), dice), reason))
}

/// Picks the adjacent player to hit, for every brain (C2). It prefers the opponent who has dealt
/// the most damage. Failing that, an aggressive or provoked NPC picks a neighbour at random. A
/// player on the NPC's own tile counts as a neighbour.
pub(super) fn neighbour_to_hit(
    around: &Surroundings<'_>,
    npc: &Npc,
    dice: &mut Dice,
) -> Option<SessionId> {
    if let Some((opponent, _)) = around.top_opponent(npc, |gap| gap <= 1) {
        return Some(opponent);
    }
    if !npc.kind.is_aggressive() && opponent_to_chase(around, npc).is_none() {
        return None;
    }
    let mut neighbours: SmallVec<[_; 5]> = around.targets_within(npc, 1).collect();
    // The neighbours are sorted by name, so that the roll does not depend on who connected first.
    neighbours.sort_by_key(|(_, player)| &player.character.name);
    neighbours.choose(dice).map(|(session, _)| *session)
}

/// Returns the opponent within chase distance who has dealt most damage.
pub(super) fn opponent_to_chase<'a>(around: &'a Surroundings<'_>, npc: &Npc) -> Option<Target<'a>> {
    around.top_opponent(npc, |gap| gap <= npc.kind.chase_distance)
}

fn closest<'a>(around: &'a Surroundings<'_>, npc: &Npc) -> Option<Target<'a>> {
    let near = around.targets_within(npc, npc.kind.chase_distance);
    near.min_by_key(|(_, player)| (distance(npc.tile, player.tile()), &player.character.name))
}

/// Steps straight towards a tile. There is no path search, since players expect to trap these NPCs.
fn chase(around: &Surroundings<'_>, npc: &Npc, goal: Coords, dice: &mut Dice) -> Intent {
    let (dx, dy) = (goal.x - npc.tile.x, goal.y - npc.tile.y);
    let across = (dx != 0).then_some(if dx > 0 { Direction::Right } else { Direction::Left });
    let along = (dy != 0).then_some(if dy > 0 { Direction::Down } else { Direction::Up });
    let axes = if dx.abs() > dy.abs() { [across, along] } else { [along, across] };
    let direct = axes
        .into_iter()
        .flatten()
        .find(|direction| around.is_free_for(npc.kind.id, ahead(npc.tile, *direction)));
    step(around, npc, direct.unwrap_or_else(|| random_direction(dice)))
}

fn wander(around: &Surroundings<'_>, npc: &Npc, dice: &mut Dice) -> Intent {
    if around.scene.now_ms < npc.rest_until_ms {
        return Intent::Hold;
    }
    let rules = &around.scene.content.rules;
    match dice.random::<f64>() {
        roll if roll < rules.rest_chance => {
            Intent::Rest { ms: dice.random_range(0..=rules.max_rest_ms) }
        }
        roll if roll < rules.rest_chance + rules.turn_chance => {
            step(around, npc, random_direction(dice))
        }
        _ => step(around, npc, npc.direction),
    }
}

fn random_direction(dice: &mut Dice) -> Direction {
    DIRECTIONS.choose(dice).copied().unwrap_or_default()
}

/// Steps if the tile is free. A blocked NPC does not turn either, since no packet could show it.
fn step(around: &Surroundings<'_>, npc: &Npc, direction: Direction) -> Intent {
    if around.is_free_for(npc.kind.id, ahead(npc.tile, direction)) {
        Intent::Step(direction)
    } else {
        Intent::Hold
    }
}
