//! A bot that tries to finish a quest on a harness, and says where it gets stuck.
//!
//! It reads the script to choose its way, and asks the server what it has and where NPCs are. The
//! server's own rules move the quest, in answer to a client's packets. `docs/admins/quests.md` lists
//! the help that the bot gets.

mod conditions;
mod endings;
mod items;
mod npcs;
mod plan;
mod player;
mod pursuit;
mod regions;
mod skills;
#[cfg(test)]
mod tests;
mod travel;

use std::collections::BTreeMap;
use std::fmt;
use std::num::NonZero;
use std::ops::Range;
use std::sync::Arc;

use self::plan::{Plan, Point};
use self::player::Player;
use self::pursuit::Setbacks;
use self::regions::Regions;
use super::parallel;
use crate::content::formula::{self, Dialect, Expression};
use crate::content::quest::{Action, Quest};
use crate::content::report::Place;
use crate::content::{Content, World};
use crate::report::InReach;

/// A quest is tried with at most this many new characters.
const MAX_CHARACTERS: u64 = 50;

/// The outcome of trying something. The error says what was lacking, in words for an admin.
type Tried<T = ()> = Result<T, String>;

/// What is worked out once for all of a world's quests.
pub(crate) struct Survey<'w> {
    /// The world that is played, in which every blow of a player kills and no NPC's hurts.
    world: World,
    content: &'w Content,
    regions: Regions,
    in_reach: InReach<'w>,
    /// The running scripts' actions that can help with another quest.
    actions: Vec<(&'w Quest, Point, &'w Action)>,
}

pub(crate) struct Verdict {
    /// The state in which the quest was finished, or else why it was not. The first reason is that
    /// of the way that came nearest to the end.
    pub outcome: Result<String, Vec<Snag>>,
    /// The items, NPCs and numbers that the last character was given.
    pub help: Vec<String>,
}

/// A line of a script that the bot could not get past.
pub(crate) struct Snag {
    pub place: Place,
    /// The state that the quest was in, if it had begun.
    pub state: Option<String>,
    pub cause: String,
}

impl fmt::Display for Snag {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { place, state, cause } = self;
        match state {
            Some(state) => write!(f, "{place}: stuck in state {state}: {cause}"),
            None => write!(f, "{place}: cannot start: {cause}"),
        }
    }
}

impl<'w> Survey<'w> {
    pub fn new(world: &'w World) -> Self {
        use Action::*;
        let content = &*world.content;
        let actions = content.quests.running().flat_map(|quest| {
            plan::actions(quest).map(move |(point, action)| (quest, point, action))
        });
        let actions = actions.filter(|(.., action)| {
            matches!(
                action,
                StartQuest { .. }
                    | SetQuestState { .. }
                    | GiveItem { .. }
                    | GiveSpell(_)
                    | OpenRecycler
                    | Name(..)
            )
        });
        let mut world = world.clone();
        let formulas = &mut Arc::make_mut(&mut world.content).formulas;
        formulas.hit_rate = Expression::Number(1.0);
        formulas.damage =
            formula::parse("iif(npc, 0, 16000000)", Dialect::Infix).unwrap_or_default();
        let in_reach = InReach::new(content, travel::homes(content));
        Self {
            world,
            content,
            regions: Regions::new(content),
            in_reach,
            actions: actions.collect(),
        }
    }

    /// Plays quests on several threads, each with seeds until one gets stuck. `tell` gets each quest
    /// in order, with its last seed and the verdict of that.
    pub fn play_all(
        &self,
        quests: &[&'w Quest],
        seeds: Range<u64>,
        threads: Option<NonZero<usize>>,
        mut tell: impl FnMut(&Quest, u64, Verdict),
    ) -> Result<(), String> {
        let play = |(position, &quest): (usize, &&'w Quest)| {
            let mut verdicts = seeds.clone().map(|seed| {
                let played = parallel::survive(|| self.play(quest, seed)).flatten();
                (seed, played.unwrap_or_else(|cause| self.unplayed(quest, cause)))
            });
            (
                position,
                quest,
                verdicts.find(|(seed, it)| it.outcome.is_err() || seed + 1 == seeds.end),
            )
        };
        let (mut waiting, mut told) = (BTreeMap::new(), 0);
        parallel::play_all(quests.iter().enumerate(), threads, play, |(position, quest, last)| {
            waiting.insert(position, (quest, last));
            while let Some((quest, last)) = waiting.remove(&told) {
                last.into_iter().for_each(|(seed, verdict)| tell(quest, seed, verdict));
                told += 1;
            }
        })
    }

    fn unplayed(&self, quest: &Quest, cause: String) -> Verdict {
        let snag = Snag { place: self.content.quests.place(quest.id, 1), state: None, cause };
        Verdict { outcome: Err(vec![snag]), help: Vec::new() }
    }

    /// Plays a quest with a new character. A wrong turn may not be undone, so after one it starts
    /// again with another character, who knows of it. It fails if no character can enter the game.
    fn play(&self, quest: &'w Quest, seed: u64) -> Tried<Verdict> {
        let plan = Plan::new(self, quest);
        let (endings, mut setbacks) = (plan.endings(), Setbacks::default());
        let (mut help, mut steps) = (Vec::new(), 0);
        for nth in 0..MAX_CHARACTERS {
            let mut player = Player::join(self, quest, seed.wrapping_add(nth << 32), steps)?;
            let before = setbacks.count();
            let reached = endings.iter().try_fold(None, |first: Option<Point>, goals| {
                player.follow(&plan, goals, 0, &mut setbacks).map(|goal| first.or(Some(goal)))
            });
            (help, steps) = (player.help(), player.steps);
            if let Some(reached) = reached {
                let state = reached.and_then(|point| plan.state(point));
                return Ok(Verdict {
                    outcome: Ok(state.map(|it| it.name.clone()).unwrap_or_default()),
                    help,
                });
            }
            let has_a_route =
                |goals| plan.route(Point::NotBegun, goals, |way| setbacks.allow(way)).is_some();
            if player.is_spent() || setbacks.count() == before || !endings.iter().all(has_a_route) {
                break;
            }
        }
        Ok(Verdict { outcome: Err(setbacks.into_snags()), help })
    }

    /// Describes a failure to get from one point of a script to another.
    fn snag(&self, plan: &Plan<'_>, from: Point, to: Point, cause: String) -> Snag {
        let line = match (to, plan.state(from)) {
            (Point::Action(_, nth), Some(state)) => state.line_of(Some(nth)),
            (_, state) => state.or(plan.quest.start()).map_or(1, |state| state.line_of(None)),
        };
        let place = self.content.quests.place(plan.quest.id, line);
        Snag { place, state: plan.state(from).map(|state| state.name.clone()), cause }
    }

    fn item(&self, id: i32) -> String {
        titled(self.content.item_name(id), "item", id)
    }

    fn npc(&self, id: i32) -> String {
        titled(self.content.npcs.get(&id).map_or("", |kind| &kind.record.name), "NPC", id)
    }

    fn spell(&self, id: i32) -> String {
        titled(self.content.spells.get(&id).map_or("", |spell| &spell.name), "spell", id)
    }
}

fn titled(name: &str, kind: &str, id: i32) -> String {
    if name.is_empty() { format!("{kind} {id}") } else { format!("{name} ({kind} {id})") }
}
