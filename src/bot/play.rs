//! Playing without a script: loot, fight, and roam from map to map.

use std::collections::BTreeMap;
use std::time::Duration;

use eolib::protocol::Coords;
use rand::SeedableRng;
use rand::seq::SliceRandom;
use rand_pcg::Pcg64Mcg;

use super::movement::Progress;
use super::path::Path;
use super::view::{Stack, View};
use super::{Bot, Result, STEP_MS, millis};
use crate::content::npc::fights;

/// A bot ignores a target for this long after failing to get at it.
const IGNORE_MS: i64 = 30_000;

/// A bot looks for paths to this many goals before it waits a step.
const TRIED_GOALS: usize = 6;

/// A stack or an NPC, by its index.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Target {
    Stack(i32),
    Npc(i32),
}

/// The state of a bot that plays by itself.
pub(super) struct Autoplay {
    dice: Pcg64Mcg,
    ignored_until_ms: BTreeMap<Target, i64>,
    /// The map and the tile that the bot is heading for, and the distance that is near enough.
    heading: Option<(i32, Coords, i32)>,
    /// The number of times that the bot has set out for each map, so that it can prefer new ones.
    visits: BTreeMap<i32, u32>,
}

/// Returns whether this kind of NPC looks weak enough to take on.
fn is_prey(view: &View, id: i32) -> bool {
    let Some(record) = view.pubs.npc(id).filter(|record| fights(record)) else { return false };
    record.hp <= view.max_hp() && record.max_damage * 4 <= view.max_hp()
}

impl Autoplay {
    fn own_loot(&self, view: &View) -> Option<Stack> {
        view.ground()
            .filter(|stack| view.is_own_loot(stack))
            .find(|stack| !self.ignored_until_ms.contains_key(&Target::Stack(stack.uid)))
            .cloned()
    }

    fn prey(&self, view: &View) -> Option<i32> {
        let is_ignored = |index| self.ignored_until_ms.contains_key(&Target::Npc(index));
        view.nearest_npc(|npc| is_prey(view, npc.id) && !is_ignored(npc.index))
    }

    /// Chooses a place where prey spawns, or else a warp off the map.
    fn choose_heading(&mut self, view: &View) -> Option<(i32, Coords, i32)> {
        let map = view.map.as_ref()?;
        let of_prey = map.spawns.iter().filter(|spawn| is_prey(view, spawn.npc));
        let mut spawns = Vec::from_iter(of_prey.map(|spawn| spawn.tile));
        spawns.shuffle(&mut self.dice);
        if let Some(tile) =
            spawns.into_iter().take(TRIED_GOALS).find(|tile| Path::find(view, *tile, 3).is_some())
        {
            return Some((map.id, tile, 3));
        }
        let mut exits: Vec<_> =
            map.warps().filter(|(_, warp)| warp.door <= 1 && warp.level <= view.level()).collect();
        exits.shuffle(&mut self.dice);
        exits.sort_by_key(|(_, warp)| {
            (warp.to.map == map.id, self.visits.get(&warp.to.map).copied())
        });
        for (tile, warp) in exits.into_iter().take(TRIED_GOALS) {
            *self.visits.entry(warp.to.map).or_default() += 1;
            if Path::find(view, tile, 0).is_some() {
                return Some((map.id, tile, 0));
            }
        }
        None
    }
}

impl Bot {
    /// Plays without a script for about this long. The bot looks for weak NPCs, from map to map if
    /// need be, kills them and picks up its loot. It fails only if the connection ends.
    pub async fn play(&mut self, duration: Duration) -> Result<()> {
        let end_ms = self.now_ms() + millis(duration);
        let seed = self.look(|view| u64::from(crc32fast::hash(view.name.as_bytes())))
            ^ self.now_ms() as u64;
        let mut autoplay = self.autoplay.take().unwrap_or_else(|| Autoplay {
            dice: Pcg64Mcg::seed_from_u64(seed),
            ignored_until_ms: BTreeMap::new(),
            heading: None,
            visits: BTreeMap::new(),
        });
        while self.now_ms() < end_ms {
            let now_ms = self.now_ms();
            autoplay.ignored_until_ms.retain(|_, until_ms| *until_ms > now_ms);
            let failed = match self.look(|view| (autoplay.own_loot(view), autoplay.prey(view))) {
                (Some(stack), _) => {
                    self.take_stack(&stack).await.err().map(|_| Target::Stack(stack.uid))
                }
                (None, Some(index)) => self.fight(index).await.err().map(|_| Target::Npc(index)),
                // A blocked or refused step has no target to ignore, and is tried again.
                (None, None) => self.roam(&mut autoplay).await.ok().and(None),
            };
            autoplay
                .ignored_until_ms
                .extend(failed.map(|target| (target, self.now_ms() + IGNORE_MS)));
            self.sleep_until(self.ready_at_ms.max(now_ms + 1)).await?;
        }
        self.autoplay = Some(autoplay);
        Ok(())
    }

    async fn roam(&mut self, autoplay: &mut Autoplay) -> Result<()> {
        autoplay.heading = self.look(|view| {
            autoplay
                .heading
                .filter(|(map, ..)| *map == view.map())
                .or_else(|| autoplay.choose_heading(view))
        });
        let Some((_, goal, reach)) = autoplay.heading else {
            return self.sleep_until(self.now_ms() + STEP_MS).await;
        };
        if let Progress::Stepped(..=1) | Progress::Blocked =
            self.advance(|_| Some(goal), reach).await?
        {
            autoplay.heading = None;
        }
        Ok(())
    }
}
