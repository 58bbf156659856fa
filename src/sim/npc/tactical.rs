//! The tactical brain: it gives the planner its numbers, and carries out the answer on tiles.

use eolib::protocol::Coords;
use serde::{Deserialize, Serialize};

use super::area::Marked;
use super::brain::{Choice, Mind, Target, Turn};
use super::classic::neighbour_to_hit;
use super::planner::{self, Attack, MAX_STEPS_BACK, MELEE_REACH, Plan, Recent, Situation};
use super::router::{Goal, OverCap, has_shot};
use super::travel::Progress;
use crate::content::npc::{Ability, Effect, Tactics};
use crate::protocol::geometry::{ahead, span};
use crate::sim::SessionId;
use crate::sim::scene::decision::{Aim, Intent, Mark, Reason};

/// What a tactical NPC remembers of a fight.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub(super) struct Fight {
    /// The time at which each ability is ready.
    ready_at_ms: Vec<i64>,
    /// The ability that the NPC is winding up, and the time at which it lands.
    pub windup: Option<(Aim, i64)>,
    recent: Recent,
    target_tile: Coords,
    /// The shortest distance that the NPC has tried to close to since the target last moved.
    /// Without it, attacks that become ready in turn would pull the NPC two ways round a wall.
    closing_to: Option<f64>,
    /// The number of steps that the NPC has taken round its target since it last attacked.
    pub flanking_steps: usize,
    /// The tiles of the area that the NPC is winding up. They mean nothing without a `windup`.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub marked: Option<Box<Marked>>,
}

impl Fight {
    /// Forgets the fight, except for its cooldowns and an area that players have been warned of.
    pub fn break_off(&mut self) {
        *self = Self {
            windup: self.area_windup(),
            marked: self.marked.take(),
            ready_at_ms: std::mem::take(&mut self.ready_at_ms),
            ..Self::default()
        };
    }

    /// Lets go of a player who has left. If they come back, they must be warned again.
    pub fn forget(&mut self, session: SessionId) {
        if let Some(marked) = &mut self.marked {
            marked.warned.remove(&session);
        }
    }

    /// Returns when a wind-up next needs an act, to land or to repeat its warning.
    pub fn due_ms(&self) -> Option<i64> {
        let (_, lands_ms) = self.windup?;
        Some(self.marked.as_ref().map_or(lands_ms, |marked| marked.fades_at_ms.min(lands_ms)))
    }

    fn area_windup(&self) -> Option<(Aim, i64)> {
        self.windup.filter(|(aim, _)| matches!(aim.mark, Mark::Area(_)))
    }
}

pub(super) fn decide(turn: &mut Turn<'_>, tactics: &Tactics) -> Choice {
    let tick_ms = turn.around.scene.tick_ms();
    turn.mind.fight.ready_at_ms.resize(tactics.abilities.len(), 0);
    if let Some((aim, _)) = turn.mind.fight.windup.take_if(|(_, at_ms)| *at_ms <= tick_ms) {
        return Ok((turn.land(tactics, aim), Reason::WindingUp));
    }
    if let Some((aim, _)) = turn.mind.fight.area_windup() {
        return Ok((Intent::WindUp(aim), Reason::WindingUp));
    }
    if turn.mind.fight.windup.is_some() && turn.is_out_of_patience() {
        return Ok((Intent::Hold, Reason::WindingUp));
    }
    let (target, threats) = choose_target(turn, tactics)?;
    let Some(neighbour) = neighbour_to_hit(turn.around, turn.npc, turn.dice) else {
        return follow_plan(turn, tactics, target, &threats);
    };
    turn.mind.acts_beside_prey = turn.mind.acts_beside_prey.saturating_add(1);
    let before = turn.mind.clone();
    let is_due = turn.is_out_of_patience() || turn.mind.target != Some(neighbour);
    // The plan is made first, so that the NPC still notices a blocker and replans.
    let planned = follow_plan(turn, tactics, target, &threats)?;
    let strikes_instead = before.fight.windup.is_none()
        && match planned.0 {
            // A boss that a party surrounds would otherwise never get to summon.
            Intent::WindUp(aim) | Intent::Land(aim) if aim.mark == Mark::Itself => {
                turn.is_out_of_patience()
            }
            Intent::WindUp(aim) | Intent::Land(aim) => {
                is_due && aim.mark != Mark::Player(neighbour)
            }
            intent => is_due || intent == Intent::Hold,
        };
    if strikes_instead {
        let unplanned = Mind { journey: turn.mind.journey.clone(), ..before };
        let after = std::mem::replace(&mut turn.mind, unplanned);
        if let Some(blow) = turn.strike(tactics, neighbour) {
            return Ok((blow, Reason::Neighbour));
        }
        turn.mind = after;
    }
    Ok(planned)
}

/// Returns the target and, if the NPC is afraid, the tiles of the players whom it runs from.
fn choose_target<'a>(
    turn: &mut Turn<'a>,
    tactics: &Tactics,
) -> Result<(Option<Target<'a>>, Vec<Coords>), OverCap> {
    let reach = tactics.longest_range().unwrap_or(MELEE_REACH);
    let mut target = turn.keep_or_choose_target(reach)?;
    if let Some(attacker) =
        turn.attacker_of_post(reach).filter(|foe| Some(foe.0) != turn.mind.target)
    {
        target = Some(attacker);
        turn.lock_on(target, Reason::Threat);
    }
    let is_afraid = planner::wants_to_flee(turn.npc.health(), tactics.flee_below);
    let threats = if is_afraid { turn.threats(reach) } else { Vec::new() };
    if is_afraid && target.is_some() && turn.is_safe(&threats, turn.npc.tile) {
        target = None;
        turn.lock_on(None, Reason::Escaped);
    }
    Ok((target, threats))
}

fn follow_plan(
    turn: &mut Turn<'_>,
    tactics: &Tactics,
    target: Option<Target<'_>>,
    threats: &[Coords],
) -> Choice {
    if let Some(target) = target {
        return fight(turn, tactics, target, threats);
    }
    if let Some(choice) = turn.busy_or_helping(tactics) {
        return Ok(choice);
    }
    match turn.go_home()? {
        // This step leads into a threat's sight, where the NPC would only have to flee again.
        (Intent::Step(step), _) if !turn.is_safe(threats, ahead(turn.npc.tile, step)) => {
            Ok((Intent::Hold, Reason::Escaped))
        }
        choice => Ok(choice),
    }
}

fn fight(turn: &mut Turn<'_>, tactics: &Tactics, target: Target<'_>, threats: &[Coords]) -> Choice {
    let (here, there) = (turn.npc.tile, target.1.tile());
    let fight = &mut turn.mind.fight;
    if std::mem::replace(&mut fight.target_tile, there) != there {
        (fight.recent.closed_in, fight.closing_to) = (false, None);
    }
    let attacks: Vec<_> = tactics
        .attacks()
        .map(|(ability, attack)| Attack { range: attack.range, is_ready: turn.is_ready(ability) })
        .collect();
    let mut situation = Situation {
        distance: span(here, there),
        has_clear_line: has_shot(&turn.around.scene.map, here, there),
        is_cornered: false,
        health: turn.npc.health(),
        flee_below: tactics.flee_below,
        spacing: tactics.spacing,
        panic: tactics.panic,
        attacks: &attacks,
        recent: turn.mind.fight.recent,
    };
    // This runs twice at most, since a cornered NPC is never told to give ground.
    loop {
        let plan = planner::plan(&situation);
        let is_urgent = matches!(plan, Plan::Flee | Plan::Retreat { .. });
        if let Some(choice) = (!is_urgent).then(|| turn.busy_or_helping(tactics)).flatten() {
            return Ok(choice);
        }
        let (step, reason) = match plan {
            Plan::Flee => (turn.flee(threats)?, Reason::Fleeing),
            Plan::Retreat { to } => (turn.step_back(there, to), Reason::Panic),
            Plan::BackAway { to } => (turn.step_back(there, to), Reason::TooClose),
            _ => return stand_and_fight(turn, tactics, target, plan, situation.is_cornered),
        };
        if let Some(direction) = step {
            turn.mind.fight.windup = None;
            turn.remember(plan);
            return Ok((Intent::Step(direction), reason));
        }
        situation.is_cornered = true;
    }
}

fn stand_and_fight(
    turn: &mut Turn<'_>,
    tactics: &Tactics,
    target: Target<'_>,
    plan: Plan,
    is_cornered: bool,
) -> Choice {
    let (_, player) = target;
    if let Plan::CloseIn { to } = plan {
        turn.mind.fight.closing_to =
            Some(turn.mind.fight.closing_to.map_or(to, |least| least.min(to)));
    }
    let longest = tactics.longest_range();
    let reach = turn.mind.fight.closing_to.or(longest).unwrap_or(MELEE_REACH);
    let (progress, reason) = match (turn.take_stance(tactics.stance, target, plan, reach)?, plan) {
        (Some(stance), _) => stance,
        (None, Plan::Attack(position)) => {
            let ability = tactics.attacks().nth(position).map_or(0, |(ability, _)| ability);
            turn.mind.journey.stop_waiting();
            let intent = turn.attack(tactics, ability, target);
            return Ok((intent, if is_cornered { Reason::Cornered } else { Reason::InRange }));
        }
        (None, Plan::CloseIn { .. }) => {
            // Across water or a boundary, the very end of its range will do.
            let reaches = [reach, longest.unwrap_or(reach)];
            let goals = reaches.map(|reach| Goal::within(player.tile(), reach));
            (turn.travel(&goals, true)?, Reason::OutOfRange)
        }
        (None, _) => (Progress::There, Reason::Cooling),
    };
    let has_moved = matches!(progress, Progress::Step(_));
    turn.remember(if has_moved { Plan::CloseIn { to: MELEE_REACH } } else { Plan::Hold });
    progress.choice(reason)
}

impl Turn<'_> {
    fn remember(&mut self, done: Plan) {
        self.mind.fight.recent = self.mind.fight.recent.after(done);
    }

    fn is_ready(&self, ability: usize) -> bool {
        self.mind
            .fight
            .ready_at_ms
            .get(ability)
            .is_some_and(|at_ms| *at_ms <= self.around.scene.tick_ms())
    }

    /// Continues a wind-up that is under way, or else begins a heal or a summon. These take priority
    /// over any plan except fleeing or retreating.
    fn busy_or_helping(&mut self, tactics: &Tactics) -> Option<(Intent, Reason)> {
        if self.mind.fight.windup.is_some() {
            return Some((Intent::Hold, Reason::WindingUp));
        }
        let mut ready = tactics.abilities.iter().enumerate().filter(|(it, _)| self.is_ready(*it));
        let (aim, reason) = ready.find_map(|(ability, help)| {
            let (mark, reason) = self.use_for(help)?;
            Some((Aim { ability, mark }, reason))
        })?;
        self.mind.journey.stop_waiting();
        Some((self.begin(tactics, aim), reason))
    }

    /// Returns whom a heal or a summon would help now, and why. Returns `None` for an attack.
    fn use_for(&self, ability: &Ability) -> Option<(Mark, Reason)> {
        let (around, npc) = (self.around, self.npc);
        match &ability.effect {
            Effect::Heal(_) => Some((
                Mark::Ally(around.most_hurt_ally(npc, ability.range)?.index),
                Reason::Healing,
            )),
            Effect::Summon(summon) => {
                let (_, target) = around.target(npc, self.mind.target?)?;
                let is_of_use = span(npc.tile, target.tile()) <= ability.range
                    && around.room_for_minion(npc, summon).is_some();
                is_of_use.then_some((Mark::Itself, Reason::Summoning))
            }
            Effect::Damage(_) | Effect::AreaDamage(..) => None,
        }
    }

    /// Returns whether the NPC has spent so long next to a player without a sure attack that it
    /// must make one.
    fn is_out_of_patience(&self) -> bool {
        self.mind.acts_beside_prey > MAX_STEPS_BACK
    }

    /// Begins the first attack that is ready. An area can be dodged, so an NPC that is out of
    /// patience uses none, and one that has no other attack deals a plain blow.
    fn strike(&mut self, tactics: &Tactics, neighbour: SessionId) -> Option<Intent> {
        let usable = tactics.attacks().find(|(ability, attack)| {
            self.is_ready(*ability) && (attack.area().is_none() || !self.is_out_of_patience())
        });
        if let Some((ability, _)) = usable {
            return Some(self.attack(tactics, ability, self.around.target(self.npc, neighbour)?));
        }
        tactics.attacks().all(|(_, attack)| attack.area().is_some()).then(|| {
            self.mind.acts_beside_prey = 0;
            Intent::Attack(neighbour)
        })
    }

    fn attack(
        &mut self,
        tactics: &Tactics,
        ability: usize,
        (session, player): Target<'_>,
    ) -> Intent {
        let mark = match tactics.abilities.get(ability).and_then(Ability::area) {
            Some(area) if area.is_around_self => Mark::Area(self.npc.tile),
            Some(_) => Mark::Area(player.tile()),
            None => Mark::Player(session),
        };
        self.begin(tactics, Aim { ability, mark })
    }

    fn begin(&mut self, tactics: &Tactics, aim: Aim) -> Intent {
        self.mind.fight.marked = None;
        match tactics.abilities.get(aim.ability).map_or(0, |ability| ability.windup_ms) {
            0 => self.land(tactics, aim),
            windup_ms => {
                self.mind.fight.windup = Some((aim, self.around.scene.tick_ms() + windup_ms));
                Intent::WindUp(aim)
            }
        }
    }

    /// Uses an ability. The cooldown starts here, so a wind-up that was broken off costs none.
    fn land(&mut self, tactics: &Tactics, aim: Aim) -> Intent {
        let ready_at_ms = self.mind.fight.ready_at_ms.get_mut(aim.ability);
        if let Some((ready_at_ms, ability)) = ready_at_ms.zip(tactics.abilities.get(aim.ability)) {
            *ready_at_ms = self.around.scene.tick_ms() + ability.cooldown_ms;
        }
        self.mind.fight.flanking_steps = 0;
        self.mind.acts_beside_prey = match aim.mark {
            Mark::Player(_) => 0,
            Mark::Ally(_) => self.mind.acts_beside_prey,
            // Its next act beside a player is a blow, or one who dodges or kills minions quickly
            // would fight it in safety (H9).
            Mark::Area(_) | Mark::Itself => MAX_STEPS_BACK,
        };
        self.remember(match aim.mark {
            Mark::Player(_) | Mark::Area(_) => Plan::Attack(0),
            Mark::Ally(_) | Mark::Itself => Plan::Hold,
        });
        // An area earns no slack in range (A5), since the next one could then fall short.
        self.mind.fight.recent.attacked &= !matches!(aim.mark, Mark::Area(_));
        Intent::Land(aim)
    }
}
