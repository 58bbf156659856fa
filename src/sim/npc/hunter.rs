//! The hunter brain, and the way of choosing targets that the tactical brain shares.

use super::brain::{Choice, Target, Turn};
use super::classic::{neighbour_to_hit, opponent_to_chase};
use super::router::{Goal, OverCap};
use super::travel::leash;
use crate::protocol::geometry::{distance, span, span_squared};
use crate::sim::scene::decision::{Intent, Reason};

/// One act considers only this many of the nearest players, which bounds its work in a crowd.
const MAX_CANDIDATES: usize = 8;

pub(super) fn decide(turn: &mut Turn<'_>) -> Choice {
    // The chase is planned first, so that the NPC still notices a blocker and replans.
    let chase = chase(turn)?;
    Ok(match neighbour_to_hit(turn.around, turn.npc, turn.dice).map(Intent::Attack) {
        Some(blow) if blow != chase.0 => (blow, Reason::Neighbour),
        _ => chase,
    })
}

fn chase(turn: &mut Turn<'_>) -> Choice {
    let Some((session, player)) = turn.keep_or_choose_target(1.0)? else { return turn.go_home() };
    if distance(turn.npc.tile, player.tile()) <= 1 {
        turn.mind.journey.stop_waiting();
        return Ok((Intent::Attack(session), Reason::Locked));
    }
    turn.travel(&[Goal::within(player.tile(), 1.0)], true)?.choice(Reason::Route)
}

impl<'a> Turn<'a> {
    /// Returns a test of whether the NPC's leash lets it fight a player. Beyond the leash, the NPC
    /// only defends itself.
    pub fn leash_allows(&self, reach: f64) -> impl Fn(&Target<'_>) -> bool + use<'a> {
        let (npc, is_within_leash) = (self.npc, leash(self, reach));
        move |(session, player)| match is_within_leash(npc.tile) {
            true => is_within_leash(player.tile()),
            false => npc.has_opponent(*session) && span(npc.tile, player.tile()) <= reach,
        }
    }

    /// Returns the players that the NPC would fight within a straight-line `radius`, nearest first.
    pub fn foes_within(&self, radius: i32, reach: f64) -> Vec<Target<'a>> {
        let (npc, is_in_bounds) = (self.npc, self.leash_allows(reach));
        let gap = |(_, player): &Target<'_>| span_squared(npc.tile, player.tile());
        let is_foe = |foe: &Target<'_>| {
            (npc.kind.is_aggressive() || npc.has_opponent(foe.0)) && is_in_bounds(foe)
        };
        let near = self.around.targets_within(npc, (2 * radius * radius).isqrt());
        let mut foes: Vec<_> =
            near.filter(|foe| gap(foe) <= radius * radius && is_foe(foe)).collect();
        foes.sort_by_key(|foe| (gap(foe), &foe.1.character.name));
        foes.truncate(MAX_CANDIDATES);
        foes
    }

    /// Returns the foes in sight. If there are none, returns the opponent that a classic NPC would
    /// chase, since an archer could otherwise kill the NPC from out of sight.
    fn candidates(&self, reach: f64) -> Vec<Target<'a>> {
        let mut foes = self.foes_within(self.npc.kind.sight, reach);
        if foes.is_empty() {
            foes.extend(opponent_to_chase(self.around, self.npc).filter(self.leash_allows(reach)));
        }
        foes
    }

    /// Keeps the NPC's target until they are gone or beyond its leash, and otherwise takes the
    /// nearest foe (H1 to H3). After being blocked, the NPC chooses again (H6, H7). `reach` is its
    /// longest attack range.
    pub fn keep_or_choose_target(&mut self, reach: f64) -> Result<Option<Target<'a>>, OverCap> {
        let (around, is_in_bounds) = (self.around, self.leash_allows(reach));
        let locked = self.mind.target.and_then(|session| around.target(self.npc, session));
        let called =
            self.mind.called_against.take().and_then(|session| around.target(self.npc, session));
        let called = match called.filter(&is_in_bounds) {
            Some(foe) if self.mind.has_given_up => self.first_with_a_route(&[foe], reach)?,
            called => called,
        };
        let (target, cause) = match (locked.filter(is_in_bounds), called) {
            (Some(target), _) if !self.is_replanning => return Ok(Some(target)),
            (Some(_), _) => self.replan(reach)?,
            (None, Some(target)) => (Some(target), Reason::Called),
            (None, None) => {
                let cause = match (locked, self.npc.decision.target) {
                    (Some(_), _) => Some(Reason::Leash),
                    (None, Some(_)) => Some(Reason::TargetGone),
                    (None, None) => None,
                };
                match (self.nearest_foe(reach)?, cause) {
                    (None, None) => return Ok(None),
                    (Some(foe), None) if !self.has_in_sight(foe) => (Some(foe), Reason::Provoked),
                    (target, cause) => (target, cause.unwrap_or(Reason::Nearest)),
                }
            }
        };
        if cause != Reason::Replanned {
            self.mind.journey.stop_waiting();
        }
        self.lock_on(target, cause);
        Ok(target)
    }

    fn has_in_sight(&self, (_, player): Target<'_>) -> bool {
        span(self.npc.tile, player.tile()) <= f64::from(self.npc.kind.sight)
    }

    pub fn lock_on(&mut self, target: Option<Target<'_>>, cause: Reason) {
        let session = target.map(|(session, _)| session);
        if self.mind.target != session {
            self.mind.fight.break_off();
            self.mind.target_reason = target.map(|foe| match cause {
                // These two say why the last target was dropped.
                Reason::Leash | Reason::TargetGone if self.has_in_sight(foe) => Reason::Nearest,
                Reason::Leash | Reason::TargetGone => Reason::Provoked,
                cause => cause,
            });
        }
        self.mind.has_given_up &= session.is_none();
        // A replan that changes nothing counts as more waiting, and is not reported as a new cause.
        let is_news = self.mind.target != session || self.mind.journey.retry_at_ms.is_none();
        (self.mind.target, self.cause) = (session, is_news.then_some(cause));
    }

    fn nearest_foe(&mut self, reach: f64) -> Result<Option<Target<'a>>, OverCap> {
        let foes = self.candidates(reach);
        if self.mind.has_given_up {
            self.first_with_a_route(&foes, reach)
        } else {
            Ok(foes.first().copied())
        }
    }

    fn first_with_a_route(
        &mut self,
        foes: &[Target<'a>],
        reach: f64,
    ) -> Result<Option<Target<'a>>, OverCap> {
        let goals: Vec<_> =
            foes.iter().map(|(_, player)| Goal::within(player.tile(), reach)).collect();
        Ok(self.plan_route(&goals, true)?.and_then(|position| foes.get(position).copied()))
    }

    /// Chooses the nearest foe in sight that the NPC has a route to. Otherwise an unreachable
    /// player could keep the NPC still while another kills it.
    fn replan(&mut self, reach: f64) -> Result<(Option<Target<'a>>, Reason), OverCap> {
        let foes = self.candidates(reach);
        let Some(nearest) = foes.first() else { return Ok((None, Reason::NobodyInSight)) };
        if let Some(target) = self.first_with_a_route(&foes, reach)? {
            return Ok((Some(target), Reason::Replanned));
        }
        let stuck_ms = self
            .mind
            .journey
            .stuck_since_ms
            .map_or(0, |since_ms| self.around.scene.tick_ms() - since_ms);
        if stuck_ms >= self.around.scene.content.rules.give_up_ms {
            self.mind.has_given_up = true;
            return Ok((None, Reason::GaveUp));
        }
        self.stall();
        Ok((Some(*nearest), Reason::Replanned))
    }
}
