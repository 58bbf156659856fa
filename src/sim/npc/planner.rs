//! The tactical plan: one pure function over plain numbers, for every archetype.

use serde::{Deserialize, Serialize};

use crate::content::npc::Spacing;

const ENGAGE_SLACK: f64 = 1.1;
const RANGE_APPROACH_FACTOR: f64 = 0.9;
const RANGE_HYSTERESIS: f64 = 1.1;

pub(super) const MELEE_REACH: f64 = 1.0;

/// An ability of a shorter range than this is melee.
const SHORTEST_SHOT: f64 = 2.0;

/// An NPC that steps back this many times without attacking cannot get away, and counts as
/// cornered.
pub(super) const MAX_STEPS_BACK: u8 = 6;

#[derive(Debug, Clone, Copy)]
pub(super) struct Attack {
    pub range: f64,
    pub is_ready: bool,
}

/// What an NPC's last acts were.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
pub(super) struct Recent {
    pub moved: bool,
    pub attacked: bool,
    pub steps_back: u8,
    /// Whether the NPC has closed in since the target last moved. Backing off now would only undo
    /// that.
    pub closed_in: bool,
}

impl Recent {
    pub fn after(self, done: Plan) -> Self {
        let moved = Self { moved: true, attacked: false, ..self };
        match done {
            Plan::Flee => moved,
            Plan::Retreat { .. } | Plan::BackAway { .. } => {
                Self { steps_back: self.steps_back.saturating_add(1), ..moved }
            }
            Plan::CloseIn { .. } => Self { closed_in: true, ..moved },
            Plan::Attack(_) => Self { moved: false, attacked: true, steps_back: 0, ..self },
            Plan::Hold => Self { moved: false, ..moved },
        }
    }
}

#[derive(Debug, Clone, Copy)]
pub(super) struct Situation<'a> {
    /// The distance to the target.
    pub distance: f64,
    pub has_clear_line: bool,
    /// Whether the NPC has found no way to flee or to step back.
    pub is_cornered: bool,
    /// The NPC's HP as a share of its maximum. `flee_below` is a share too, and 0 there means that
    /// the NPC never flees.
    pub health: f64,
    pub flee_below: f64,
    /// The spacing as the content gives it, before it is cut to the attacks' ranges.
    pub spacing: Spacing,
    pub panic: f64,
    pub attacks: &'a [Attack],
    pub recent: Recent,
}

/// Each `to` is the distance from the target to aim for.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(super) enum Plan {
    Flee,
    /// Backs away urgently, which cancels any wind-up.
    Retreat {
        to: f64,
    },
    BackAway {
        to: f64,
    },
    /// Uses the attack at this position in [`Situation::attacks`].
    Attack(usize),
    CloseIn {
        to: f64,
    },
    Hold,
}

/// Returns the distance at which an NPC fights: the preferred one, or else melee reach (A2).
pub(super) fn engage_distance(spacing: Spacing) -> f64 {
    spacing.preferred.unwrap_or(MELEE_REACH)
}

/// Returns how near an NPC comes for an attack: just within range, and no further out than it
/// prefers. For melee it closes all the way (A3).
pub(super) fn approach_distance(spacing: Spacing, range: f64) -> f64 {
    if range < SHORTEST_SHOT {
        return MELEE_REACH;
    }
    (RANGE_APPROACH_FACTOR * range).min(spacing.preferred.unwrap_or(f64::INFINITY))
}

pub(super) fn wants_to_flee(health: f64, flee_below: f64) -> bool {
    flee_below > 0.0 && health <= flee_below
}

/// Returns how far off an attack that has begun can still land.
pub(super) fn landing_range(range: f64) -> f64 {
    range * RANGE_HYSTERESIS
}

/// Chooses what to do. The first case that matches wins, as in the manual's table (A4).
pub(super) fn plan(situation: &Situation<'_>) -> Plan {
    let Situation { distance, has_clear_line, is_cornered, attacks, recent, .. } = *situation;
    if wants_to_flee(situation.health, situation.flee_below) && !is_cornered {
        return Plan::Flee;
    }
    let spacing =
        situation.spacing.within(attacks.iter().map(|attack| attack.range).reduce(f64::max));
    let (engage, comfort) = (engage_distance(spacing), spacing.comfort.unwrap_or(0.0));
    let slack = if recent.attacked { RANGE_HYSTERESIS } else { 1.0 };
    let reaching = attacks
        .iter()
        .position(|attack| attack.is_ready && has_clear_line && distance <= attack.range * slack);

    let is_outrun = recent.steps_back >= MAX_STEPS_BACK && !attacks.is_empty();
    // With a wall between it and the target, the NPC is in no danger and must come out to attack.
    let gives_ground = has_clear_line && !is_cornered && !is_outrun && !recent.closed_in;
    if gives_ground && distance < comfort * situation.panic {
        return Plan::Retreat { to: engage };
    }
    if gives_ground && distance < comfort {
        return reaching
            .filter(|_| recent.moved)
            .map_or(Plan::BackAway { to: engage }, Plan::Attack);
    }
    if let Some(attack) = reaching {
        return Plan::Attack(attack);
    }
    // The NPC never walks inside its comfort distance to attack, since it would only back out
    // again.
    let worth_closing = attacks.iter().filter(|attack| attack.is_ready && attack.range >= comfort);
    match worth_closing.map(|attack| attack.range).reduce(f64::max) {
        Some(range) => Plan::CloseIn { to: approach_distance(spacing, range) },
        None if distance > engage * ENGAGE_SLACK * slack => Plan::CloseIn { to: engage },
        None => Plan::Hold,
    }
}
