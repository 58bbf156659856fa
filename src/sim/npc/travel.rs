//! Moves NPCs along routes: past blockers, back home, and round a patrol.

use eolib::protocol::{Coords, Direction};
use serde::{Deserialize, Serialize};

use super::brain::{Choice, Mind, Turn};
use super::router::{Goal, OverCap, Route};
use crate::protocol::geometry::{ahead, distance, span, square};
use crate::sim::scene::decision::{Intent, Reason};

/// An NPC avoids at most this many tiles, and forgets the oldest first.
const MAX_AVOIDED: usize = 32;

/// How many steps ahead an NPC looks for a nearer tile when other NPCs block the way to its target.
const QUEUE_STEPS: i32 = 6;

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct Journey {
    /// Where the NPC spawned, or where it left its patrol.
    pub home: Coords,
    pub route: Option<(Goal, Route)>,
    /// The tiles where the NPC was blocked. Each is kept for as long as someone stands on it.
    pub avoided: Vec<Coords>,
    pub retry_at_ms: Option<i64>,
    /// The time since which the NPC has had no route.
    pub(super) stuck_since_ms: Option<i64>,
    waypoint: usize,
}

impl Journey {
    pub(super) fn starting_at(home: Coords) -> Self {
        Self { home, ..Self::default() }
    }

    /// Returns the journey with its home and waypoint, and with no route or blockers.
    pub(super) fn afresh(&self) -> Self {
        Self { waypoint: self.waypoint, ..Self::starting_at(self.home) }
    }

    pub(super) fn stop_waiting(&mut self) {
        (self.retry_at_ms, self.stuck_since_ms) = (None, None);
    }
}

pub(super) enum Progress {
    Step(Direction),
    There,
    Stopped(Reason),
}

impl Progress {
    /// Turns the progress into an intent. `reason` is why the NPC set out.
    pub fn choice(self, reason: Reason) -> Choice {
        Ok(match self {
            Self::Step(direction) => (Intent::Step(direction), reason),
            Self::There => (Intent::Hold, reason),
            Self::Stopped(cause) => (Intent::Hold, cause),
        })
    }
}

/// Returns a test of whether a tile is within `slack` of an NPC's leash, if it has one.
pub(super) fn leash(turn: &Turn<'_>, slack: f64) -> impl Fn(Coords) -> bool + use<> {
    let (home, length) = (turn.mind.journey.home, turn.npc.kind.leash);
    move |tile| length.is_none_or(|length| span(home, tile) <= f64::from(length) + slack)
}

impl Turn<'_> {
    /// Forgets the blockers who have moved on, and ends a wait that is over.
    pub fn review_blockers(&mut self) {
        let (around, here, journey) = (self.around, self.npc.tile, &mut self.mind.journey);
        let is_blocked =
            |tile: &Coords| *tile != here && around.has_body_on(self.npc.kind.id, *tile);
        self.is_replanning =
            journey.retry_at_ms.take_if(|at_ms| *at_ms <= around.scene.tick_ms()).is_some();
        let blocker =
            journey.avoided.last().copied().filter(|tile| self.is_replanning && is_blocked(tile));
        journey.avoided.retain(is_blocked);
        // Occupied tiles near the blocker are avoided too, or the NPC would try a crowd one tile at
        // a time.
        for tile in blocker.into_iter().flat_map(|tile| square(tile, 2)).filter(is_blocked) {
            if !journey.avoided.contains(&tile) {
                journey.avoided.insert(journey.avoided.len().saturating_sub(1), tile);
            }
        }
        journey.avoided.drain(..journey.avoided.len().saturating_sub(MAX_AVOIDED));
    }

    /// Says whether an NPC of a lower index stands on a tile, and wants to step onto this NPC's.
    fn must_give_way(&self, tile: Coords) -> bool {
        let senior = self.around.npcs.tiles.on(tile).filter(|index| *index < self.npc.index);
        let routes =
            senior.filter_map(|index| self.around.npcs.get(index)?.mind.journey.route.clone());
        routes
            .filter_map(|(_, mut route)| route.follow(tile))
            .any(|step| ahead(tile, step) == self.npc.tile)
    }

    /// Drops the route, and waits `rules.retry_ms` and `extra_ms` more before it plans again (H5).
    fn wait(&mut self, extra_ms: i64) {
        let wait_ms = self.around.scene.content.rules.retry_ms + extra_ms;
        self.mind.journey.retry_at_ms = Some(self.around.scene.tick_ms() + wait_ms);
        self.mind.journey.route = None;
    }

    /// Waits as if blocked, since there is no route.
    pub fn stall(&mut self) {
        self.wait(0);
        self.mind.journey.stuck_since_ms.get_or_insert(self.around.scene.tick_ms());
    }

    /// Finds a route to the first of `goals` that has one, and gives that goal's position. A chase
    /// keeps within the leash, and settles for a place behind the NPCs that are in its way.
    pub fn plan_route(&mut self, goals: &[Goal], is_chase: bool) -> Result<Option<usize>, OverCap> {
        let (around, here, is_within_leash) = (self.around, self.npc.tile, leash(self, 0.0));
        let allows = |tile| !is_chase || is_within_leash(tile);
        // An NPC plans a route through other NPCs only after finding none around them, so that an
        // act costs one search.
        let Mind { journey, has_given_up, .. } = &self.mind;
        let may_queue = is_chase && (journey.stuck_since_ms.is_some() || *has_given_up);
        let mut impassable = journey.avoided.clone();
        impassable.retain(|tile| !may_queue || !around.npcs.tiles.is_taken(*tile));
        let found = self.router.route(&around.scene.map, here, goals, &impassable, allows)?;
        let Some((position, mut route)) = found else { return Ok(None) };
        let queues = may_queue && route.tiles().any(|tile| journey.avoided.contains(&tile));
        if queues {
            let Some(way) = self.way_to_queue(&route)? else { return Ok(None) };
            route = way;
        }
        self.mind.journey.stop_waiting();
        match queues && route.steps().next().is_none() {
            true => self.wait(0),
            false => self.mind.journey.route = goals.get(position).map(|goal| (*goal, route)),
        }
        Ok(Some(position))
    }

    /// Given a route that leads through other NPCs, finds the way to a free tile beside the
    /// furthest step that it can reach. The result is empty if the NPC already stands there.
    fn way_to_queue(&mut self, route: &Route) -> Result<Option<Route>, OverCap> {
        let (around, here, is_within_leash) = (self.around, self.npc.tile, leash(self, 0.0));
        let steps = route.tiles().take(QUEUE_STEPS as usize);
        let mut places = Vec::from_iter(steps.map(|tile| Goal::within(tile, 1.0)));
        places.reverse();
        let allows = |tile| {
            distance(here, tile) <= QUEUE_STEPS
                && is_within_leash(tile)
                && !around.has_body_on(self.npc.kind.id, tile)
        };
        Ok(self.router.route(&around.scene.map, here, &places, &[], allows)?.map(|(_, way)| way))
    }

    fn next_step(&mut self, goals: &[Goal]) -> Option<Direction> {
        let route = self.mind.journey.route.as_mut();
        route.filter(|(goal, _)| goals.contains(goal))?.1.follow(self.npc.tile)
    }

    /// Makes one act's progress towards the first of `goals` that the NPC can reach.
    pub fn travel(&mut self, goals: &[Goal], is_chase: bool) -> Result<Progress, OverCap> {
        if goals.first().is_some_and(|goal| goal.accepts(&self.around.scene.map, self.npc.tile)) {
            return Ok(Progress::There);
        }
        if self.mind.journey.retry_at_ms.is_some() {
            return Ok(Progress::Stopped(Reason::Waiting));
        }
        if self.next_step(goals).is_none() && self.plan_route(goals, is_chase)?.is_none() {
            self.stall();
            return Ok(Progress::Stopped(Reason::NoRoute));
        }
        let Some(direction) = self.next_step(goals) else { return Ok(Progress::There) };
        let next = ahead(self.npc.tile, direction);
        if self.around.is_free_for(self.npc.kind.id, next) {
            return Ok(Progress::Step(direction));
        }
        self.mind.journey.avoided.retain(|tile| *tile != next);
        self.mind.journey.avoided.push(next);
        // Two NPCs that meet head on would otherwise step aside together for ever.
        let gives_way = self.must_give_way(next);
        self.wait(self.npc.act_period_ms.filter(|_| gives_way).unwrap_or(0));
        Ok(Progress::Stopped(Reason::Blocked))
    }

    /// Makes a goal of a tile, or of its neighbours while someone else stands there.
    fn on_or_beside(&self, tile: Coords) -> Goal {
        match tile != self.npc.tile && self.around.has_body_on(self.npc.kind.id, tile) {
            true => Goal::within(tile, 1.0),
            false => Goal::tile(tile),
        }
    }

    /// Walks home or on patrol, as an NPC with no target does. A patrol resumes where it was left,
    /// so that repeated chases cannot drag the NPC's home and leash across the map.
    pub fn go_home(&mut self) -> Choice {
        let has_patrol = !self.npc.spawn.patrol.is_empty();
        match self.travel(&[self.on_or_beside(self.mind.journey.home)], false)? {
            Progress::There if has_patrol => self.patrol(),
            Progress::There => Ok((Intent::Hold, Reason::AtHome)),
            progress => progress.choice(Reason::GoingHome),
        }
    }

    fn waypoint(&self) -> Goal {
        let journey = &self.mind.journey;
        self.on_or_beside(self.npc.spawn.patrol.tile(journey.waypoint).unwrap_or(journey.home))
    }

    fn patrol(&mut self) -> Choice {
        if self.waypoint().accepts(&self.around.scene.map, self.npc.tile) {
            self.mind.journey.waypoint += 1;
        }
        let progress = self.travel(&[self.waypoint()], false)?;
        match progress {
            Progress::Step(direction) => self.mind.journey.home = ahead(self.npc.tile, direction),
            Progress::Stopped(Reason::NoRoute) => self.mind.journey.waypoint += 1,
            _ => {}
        }
        progress.choice(Reason::Patrol)
    }
}
