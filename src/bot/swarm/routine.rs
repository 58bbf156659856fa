//! The routine of a swarm's player: about two actions a second, however the server responds.

use std::convert::Infallible;
use std::sync::{Arc, Mutex};
use std::time::Instant;

use eolib::protocol::Direction;
use eolib::protocol::net::client::*;
use rand::seq::IndexedRandom;
use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg64Mcg;

use super::errands::Errands;
use super::{Layout, PacketTimer, Readings};
use crate::bot::view::{Stack, View, coords};
use crate::bot::{Bot, Error, GESTURE_MS, Result};
use crate::content::npc::fights;
use crate::lock::lock;
use crate::protocol::STEP_MS;
use crate::protocol::geometry::{DIRECTIONS, direction_to, distance};

const LINE: &str = "anyone selling a hammer?";

/// After `SWINGS` swings or a kill, a player walks `RETREAT_STEPS` before it fights again.
const SWINGS: u32 = 6;
const RETREAT_STEPS: u32 = 4;

pub(super) const REFRESH_MS: i64 = 1100;

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Activity {
    Walk,
    Attack,
    Turn,
    PickUp,
    Chat,
    /// A part of an errand, other than a step.
    Errand,
}

enum Choice {
    Walk(Direction),
    Attack(Direction),
    Turn(Direction),
    PickUp(i32),
    Chat,
    Wait,
}

struct Routine {
    dice: Pcg64Mcg,
    /// The newest drop that the player has tried to pick up.
    tried: Option<Stack>,
    /// The index of the NPC that the player has just swung at.
    foe: Option<i32>,
    swings: u32,
    steps_owed: u32,
}

impl Routine {
    fn choose(&mut self, view: &View) -> Choice {
        let has_killed = self.foe.take().is_some_and(|index| !view.npcs.contains_key(&index));
        if has_killed || self.swings >= SWINGS {
            (self.swings, self.steps_owed) = (0, RETREAT_STEPS);
        }
        if let Some(drop) = view.loot().last().filter(|drop| self.tried.as_ref() != Some(drop)) {
            self.tried = Some(drop.clone());
            return Choice::PickUp(drop.uid);
        }
        if self.dice.random_ratio(1, 60) {
            return Choice::Chat;
        }
        let ways = free_ways(view);
        match neighbour(view).filter(|_| self.steps_owed == 0 || ways.is_empty()) {
            Some((index, way)) if way == view.direction => {
                (self.foe, self.swings) = (Some(index), self.swings + 1);
                Choice::Attack(way)
            }
            Some((_, way)) => Choice::Turn(way),
            None => {
                self.steps_owed = self.steps_owed.saturating_sub(1);
                match ways.contains(&view.direction) && self.dice.random_ratio(3, 4) {
                    true => Choice::Walk(view.direction),
                    false => {
                        ways.choose(&mut self.dice).copied().map_or(Choice::Wait, Choice::Walk)
                    }
                }
            }
        }
    }
}

fn free_ways(view: &View) -> Vec<Direction> {
    let is_open = |tile| {
        view.map.as_ref().is_some_and(|map| map.is_walkable(tile) && map.warp(tile).is_none())
    };
    let mut ways = Vec::from_iter(DIRECTIONS.into_iter().filter(|way| is_open(view.ahead(*way))));
    let bodies = view.players().map(|it| it.tile).chain(view.npcs().map(|it| it.tile));
    for body in bodies.map(coords).filter(|body| distance(view.tile, *body) == 1) {
        ways.retain(|way| view.ahead(*way) != body);
    }
    ways
}

/// Returns an NPC that the player can hit, and prefers the one that it faces.
fn neighbour(view: &View) -> Option<(i32, Direction)> {
    let near =
        view.npcs().filter_map(|npc| Some((npc, direction_to(view.tile, coords(npc.tile))?)));
    near.filter(|(npc, _)| view.pubs.npc(npc.id).is_some_and(fights))
        .map(|(npc, way)| (npc.index, way))
        .min_by_key(|(_, way)| *way != view.direction)
}

/// Plays until the bot's connection ends, and returns the cause.
pub(super) async fn play(
    mut bot: Bot,
    layout: Layout,
    n: u64,
    readings: Arc<Mutex<Readings>>,
) -> Error {
    bot.with_client(|client| client.timer = Some(PacketTimer::new(readings.clone())));
    let mut dice = Pcg64Mcg::seed_from_u64(n);
    let errands = (layout == Layout::Roam)
        .then(|| Errands::new(n, Pcg64Mcg::from_rng(&mut dice), bot.now_ms()));
    let Err(why) = bot.keep_to_routine(dice, errands, &readings).await;
    why
}

impl Bot {
    async fn keep_to_routine(
        &mut self,
        mut dice: Pcg64Mcg,
        mut errands: Option<Errands>,
        readings: &Mutex<Readings>,
    ) -> Result<Infallible> {
        // Players who arrive together would otherwise step together.
        self.ready_at_ms = self.ready_at_ms.max(self.now_ms()) + dice.random_range(0..STEP_MS);
        let mut routine = Routine { dice, tried: None, foe: None, swings: 0, steps_owed: 0 };
        loop {
            self.rest().await?;
            if let Some(errands) = &mut errands {
                errands.attend(self, readings).await;
                self.rest().await?;
            }
            let activity = match self.look(|view| routine.choose(view)) {
                Choice::Walk(way) => self.timed_step(way, readings).await.map(|()| Activity::Walk),
                Choice::Attack(way) => self.begin_swing(way).map(|_| Activity::Attack),
                Choice::Turn(way) => self.face(way).await.map(|()| Activity::Turn),
                Choice::PickUp(item_index) => self
                    .gesture(&ItemGetClientPacket { item_index })
                    .await
                    .map(|_| Activity::PickUp),
                Choice::Chat => {
                    let line = TalkReportClientPacket { message: LINE.into() };
                    self.gesture(&line).await.map(|_| Activity::Chat)
                }
                Choice::Wait => {
                    self.ready_at_ms = self.now_ms() + GESTURE_MS;
                    continue;
                }
            };
            *lock(readings).actions.entry(activity?).or_default() += 1;
        }
    }

    pub(super) async fn timed_step(
        &mut self,
        direction: Direction,
        readings: &Mutex<Readings>,
    ) -> Result<()> {
        let (player_id, to) = self.look(|view| (view.player_id(), view.ahead(direction)));
        let is_a_warp =
            self.look(|view| view.map.as_ref().is_some_and(|map| map.warp(to).is_some()));
        self.with_timer(|timer| timer.note_step(player_id, to, is_a_warp, Instant::now()));
        self.begin_step(direction)?;
        self.sleep_until(self.ready_at_ms).await?;
        let is_unanswered =
            |bot: &Self| bot.with_timer(|timer| timer.stepped_at.is_some()) == Some(true);
        lock(readings).late_walks += u64::from(is_unanswered(self));
        // Do not step again yet, or this step's reply would be timed as the next step's.
        while is_unanswered(self) {
            self.with_timer(|timer| timer.has_given_up = true);
            self.begin(&RefreshRequestClientPacket {}, REFRESH_MS)?;
            self.sleep_until(self.ready_at_ms).await?;
        }
        Ok(())
    }

    fn with_timer<T>(&self, work: impl FnOnce(&mut PacketTimer) -> T) -> Option<T> {
        self.with_client(|client| client.timer.as_mut().map(work))
    }
}
