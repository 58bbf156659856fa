//! The tiles that a tactical NPC picks to flee, give ground, guard and flank.

use eolib::protocol::{Coords, Direction};

use super::brain::{Target, Turn};
use super::planner::Plan;
use super::router::{Goal, OverCap, Route, has_shot};
use super::travel::{Progress, leash};
use crate::content::npc::Stance;
use crate::protocol::geometry::*;
use crate::sim::scene::decision::{Intent, Reason};

/// How far in front of its ally a defender stands.
const GUARD_STEPS: usize = 2;

/// A target that keeps turning is attacked from the front after this many steps round it.
const MAX_FLANKING_STEPS: usize = 6;

/// How far beyond its range a rogue swings out.
const FLANKING_ROOM: f64 = 2.0;

impl<'a> Turn<'a> {
    /// Finds a short route that avoids players and NPCs as well as walls. The route is recomputed
    /// at each act.
    fn short_route(
        &mut self,
        accepts: impl Fn(Coords) -> bool,
        allows: impl Fn(Coords) -> bool,
    ) -> Result<Option<Route>, OverCap> {
        let (around, is_within_leash) = (self.around, leash(self, 0.0));
        let allows = |tile| {
            allows(tile) && is_within_leash(tile) && !around.has_body_on(self.npc.kind.id, tile)
        };
        self.router.nearest(&around.scene.map, self.npc.tile, accepts, allows)
    }

    /// Returns the tiles of all the foes that the NPC could come within sight of as it flees.
    pub fn threats(&self, reach: f64) -> Vec<Coords> {
        let target = self.mind.target.and_then(|session| self.around.target(self.npc, session));
        let foes = self.foes_within(3 * self.npc.kind.sight, reach);
        foes.into_iter().chain(target).map(|(_, player)| player.tile()).collect()
    }

    pub fn is_safe(&self, threats: &[Coords], tile: Coords) -> bool {
        is_out_of_sight(threats, self.npc.kind.sight, tile)
    }

    pub fn flee(&mut self, threats: &[Coords]) -> Result<Option<Direction>, OverCap> {
        let sight = self.npc.kind.sight;
        let route = self.short_route(|tile| is_out_of_sight(threats, sight, tile), |_| true)?;
        Ok(route.and_then(|route| route.steps().next()))
    }

    /// Returns a step away from `threat`, if possible to a tile that the NPC can still shoot from.
    pub fn step_back(&self, threat: Coords, aim: f64) -> Option<Direction> {
        let (here, is_within_leash) = (self.npc.tile, leash(self, 0.0));
        let steps = DIRECTIONS.into_iter().map(|direction| (direction, ahead(here, direction)));
        let away = steps.filter(|(_, tile)| {
            span_squared(*tile, threat) > span_squared(here, threat)
                && is_within_leash(*tile)
                && self.around.is_free_for(self.npc.kind.id, *tile)
        });
        let best = away.min_by_key(|(_, tile)| {
            let miss = (span(*tile, threat) - aim).abs();
            (!has_shot(&self.around.scene.map, *tile, threat), miss.to_bits())
        });
        best.map(|(direction, _)| direction)
    }

    /// Returns the move that the NPC's stance calls for in place of the plan, if there is one.
    pub fn take_stance(
        &mut self,
        stance: Stance,
        target: Target<'_>,
        plan: Plan,
        reach: f64,
    ) -> Result<Option<(Progress, Reason)>, OverCap> {
        Ok(match (stance, plan) {
            (Stance::Direct, _) | (Stance::Guard, Plan::Attack(_)) => None,
            (Stance::Guard, _) => self.guard(target)?.map(|progress| (progress, Reason::Guarding)),
            (Stance::Flank, _) => {
                let step = self.flank(target, reach)?;
                step.map(|direction| (Progress::Step(direction), Reason::Flanking))
            }
        })
    }

    /// If this defender is at its post, returns the last player to attack it or its ally. Nothing
    /// blocks a defender there, so it would otherwise never replan and would face a bystander for
    /// ever.
    pub fn attacker_of_post(&self, reach: f64) -> Option<Target<'a>> {
        let (npc, last) = (self.npc, self.npc.decision);
        let is_at_post = (last.intent, last.reason) == (Intent::Hold, Reason::Guarding);
        let latest = npc.opponents.last().filter(|_| is_at_post)?;
        self.around.target(npc, latest.session).filter(self.leash_allows(reach))
    }

    /// Moves the NPC between a player and an ally. Returns `None` if there is no ally to guard, or
    /// no way to get between them.
    fn guard(&mut self, (session, player): Target<'_>) -> Result<Option<Progress>, OverCap> {
        let (around, npc, attacker) = (self.around, self.npc, player.tile());
        let sight = f64::from(npc.kind.sight);
        // The ally is chosen by the defender's home and not its tile, so that its own steps never
        // change its mind.
        let protected = around
            .allies_near(npc, attacker, sight)
            .filter(|ally| !ally.is_guard())
            .min_by_key(|ally| {
                (
                    !ally.has_opponent(session),
                    span_squared(ally.tile, self.mind.journey.home),
                    ally.index,
                )
            });
        let between =
            protected.into_iter().flat_map(|ally| line(ally.tile, attacker).take(GUARD_STEPS));
        let post = between
            .take_while(|tile| *tile != attacker)
            .filter(|tile| *tile == npc.tile || around.is_free_for(self.npc.kind.id, *tile))
            .last();
        let Some(post) = post.filter(|post| span(npc.tile, *post) <= sight) else {
            return Ok(None);
        };
        let route = self.short_route(|tile| tile == post, |tile| span(tile, post) <= sight)?;
        Ok(route.map(|route| route.steps().next().map_or(Progress::There, Progress::Step)))
    }

    /// Returns a step round the target, or `None` once the target faces another way, or if no short
    /// way leads there.
    fn flank(&mut self, (_, player): Target<'_>, range: f64) -> Result<Option<Direction>, OverCap> {
        let (map, there, facing) =
            (&self.around.scene.map, player.tile(), player.character.standing.direction);
        let is_near = |tile| span(tile, there) <= range + FLANKING_ROOM;
        if !is_near(self.npc.tile) {
            return Ok(None);
        }
        let goal = Goal::within(there, range);
        let route = self.short_route(
            |tile| goal.accepts(map, tile) && towards(there, tile) != facing,
            is_near,
        )?;
        let taken = &mut self.mind.fight.flanking_steps;
        let route = route.filter(|route| *taken + route.steps().count() <= MAX_FLANKING_STEPS);
        let step = route.and_then(|route| route.steps().next());
        *taken += usize::from(step.is_some());
        Ok(step)
    }
}

fn is_out_of_sight(threats: &[Coords], sight: i32, tile: Coords) -> bool {
    threats.iter().all(|threat| span_squared(*threat, tile) > sight * sight)
}
