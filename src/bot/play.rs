//! Playing without a script: loot, fight, and roam from map to map.

use std::collections::BTreeMap;
use std::time::Duration;

use eolib::protocol::Coords;
use rand::SeedableRng;
use rand::seq::SliceRandom;
use rand_pcg::Pcg64Mcg;

use super::movement::Headway;
use super::view::{Stack, View};
use super::way::Way;
use super::{Bot, Result, STEP_MS, millis};
use crate::content::npc::fights;

/// How long it leaves alone something that it could not get at.
const SHUN_MS: i64 = 30_000;

/// Goals that it tries for a way to before it waits a step.
const TRIED_GOALS: usize = 6;

/// A stack by its index, or an NPC by its.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Thing {
    Stack(i32),
    Npc(i32),
}

pub(super) struct Mind {
    dice: Pcg64Mcg,
    shunned_until_ms: BTreeMap<Thing, i64>,
    /// Where it is heading, on which map, and how near is enough.
    heading: Option<(i32, Coords, i32)>,
    /// How often it has set out for each map, so that it prefers new ones.
    visits: BTreeMap<i32, u32>,
}

/// Whether this kind of NPC looks weak enough to take on.
fn is_prey(view: &View, id: i32) -> bool {
    let Some(record) = view.pubs.npc(id).filter(|record| fights(record)) else { return false };
    record.hp <= view.max_hp() && record.max_damage * 4 <= view.max_hp()
}

impl Mind {
    fn own_loot(&self, view: &View) -> Option<Stack> {
        view.ground()
            .filter(|stack| view.is_own_loot(stack))
            .find(|stack| !self.shunned_until_ms.contains_key(&Thing::Stack(stack.uid)))
            .cloned()
    }

    fn prey(&self, view: &View) -> Option<i32> {
        let prey = view.npcs().filter(|npc| {
            is_prey(view, npc.id) && !self.shunned_until_ms.contains_key(&Thing::Npc(npc.index))
        });
        Bot::nearest(view, prey.map(|npc| (npc.index, npc.tile)))
    }

    /// Somewhere that prey spawns, or else a way off the map.
    fn choose_heading(&mut self, view: &View) -> Option<(i32, Coords, i32)> {
        let map = view.map.as_ref()?;
        let mut haunts: Vec<_> = map
            .spawns
            .iter()
            .filter(|spawn| is_prey(view, spawn.npc))
            .map(|spawn| spawn.tile)
            .collect();
        haunts.shuffle(&mut self.dice);
        if let Some(tile) =
            haunts.into_iter().take(TRIED_GOALS).find(|tile| Way::find(view, *tile, 3).is_some())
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
            if Way::find(view, tile, 0).is_some() {
                return Some((map.id, tile, 0));
            }
        }
        None
    }
}

impl Bot {
    /// Plays by itself for about this long: it looks for weak NPCs, from map to map if need be,
    /// kills them and picks up what they drop for it. It fails only if the connection ends.
    pub async fn play(&mut self, duration: Duration) -> Result<()> {
        let end_ms = self.now_ms() + millis(duration);
        let seed = self.look(|view| u64::from(crc32fast::hash(view.name.as_bytes())))
            ^ self.now_ms() as u64;
        let mut mind = self.mind.take().unwrap_or_else(|| Mind {
            dice: Pcg64Mcg::seed_from_u64(seed),
            shunned_until_ms: BTreeMap::new(),
            heading: None,
            visits: BTreeMap::new(),
        });
        while self.now_ms() < end_ms {
            let now_ms = self.now_ms();
            mind.shunned_until_ms.retain(|_, until_ms| *until_ms > now_ms);
            let failed = match self.look(|view| (mind.own_loot(view), mind.prey(view))) {
                (Some(stack), _) => {
                    self.take_stack(&stack).await.err().map(|_| Thing::Stack(stack.uid))
                }
                (None, Some(index)) => self.fight(index).await.err().map(|_| Thing::Npc(index)),
                (None, None) => self.roam(&mut mind).await.ok().and(None),
            };
            mind.shunned_until_ms.extend(failed.map(|thing| (thing, self.now_ms() + SHUN_MS)));
            self.sleep_until(self.ready_at_ms.max(now_ms + 1)).await?;
        }
        self.mind = Some(mind);
        Ok(())
    }

    async fn roam(&mut self, mind: &mut Mind) -> Result<()> {
        mind.heading = self.look(|view| {
            mind.heading
                .filter(|(map, ..)| *map == view.map())
                .or_else(|| mind.choose_heading(view))
        });
        let Some((_, goal, reach)) = mind.heading else {
            return self.sleep_until(self.now_ms() + STEP_MS).await;
        };
        if let Headway::Stepped(..=1) | Headway::Blocked =
            self.advance(|_| Some(goal), reach).await?
        {
            mind.heading = None;
        }
        Ok(())
    }
}
