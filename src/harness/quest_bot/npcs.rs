//! Finds NPCs, and fights them.

use std::time::Duration;

use eolib::protocol::r#pub::NpcType;

use super::player::Player;
use super::{Survey, Tried};
use crate::content::Spot;
use crate::content::map::Spawn;
use crate::content::npc::{Effect, NpcKind};
use crate::protocol::geometry::{VIEW, distance, square};
use crate::sim::AdminAction;

/// The bot gives up on a kind of NPC after losing this many fights in a row.
const MAX_LOST_FIGHTS: usize = 5;

/// A spawn counts as never on if it is off through this many changes of its hours and its event.
const MAX_SPANS: usize = 10_000;

/// A place where a kind of NPC can be met.
#[derive(Clone, Copy)]
pub(super) struct Haunt<'w> {
    pub spot: Spot,
    spawn: &'w Spawn,
    /// Whether the NPC is there from the start, and not only at times, by luck or as a minion.
    is_sure: bool,
}

/// Whether an NPC can summon minions of a kind whose kills count.
fn summons(summoner: &NpcKind, minion: i32) -> bool {
    let phases = [&summoner.first_phase].into_iter().chain(&summoner.later_phases);
    let mut abilities = phases.filter_map(|phase| phase.tactics()).flat_map(|it| &it.abilities);
    abilities
        .any(|it| matches!(&it.effect, Effect::Summon(it) if it.kind == minion && it.gives_rewards))
}

fn is_ever_on(spawn: &Spawn, now_ms: i64) -> bool {
    let spans = std::iter::successors(Some(spawn.times.span_at(now_ms)), |span| {
        (span.until_ms < i64::MAX).then(|| spawn.times.span_at(span.until_ms))
    });
    spans.take(MAX_SPANS).any(|span| span.is_on)
}

/// Returns the spots from which a spot can be seen, nearest first.
fn within_sight(spot: Spot) -> Vec<Spot> {
    let gap = |tile: &_| distance(*tile, spot.tile);
    let mut tiles =
        Vec::from_iter(square(spot.tile, VIEW).filter(|it| (1..=VIEW).contains(&gap(it))));
    tiles.sort_by_key(gap);
    tiles.into_iter().map(|tile| Spot { tile, ..spot }).collect()
}

impl<'w> Survey<'w> {
    pub(super) fn haunts(&self, npc: i32) -> Vec<Haunt<'w>> {
        let content = self.content;
        let summoners = content.npcs.values().filter(|kind| summons(kind, npc)).map(|it| it.id);
        let mut haunts = Vec::new();
        for kind in [npc].into_iter().chain(summoners) {
            let maps = content.spawned.get(&kind).into_iter().flatten();
            for map in maps.filter_map(|(map, _)| content.maps.get(map)) {
                for spawn in map.spawns.iter().filter(|it| it.share_of(kind) > 0.0) {
                    let is_sure =
                        spawn.npc == npc && !spawn.times.are_limited() && spawn.rare.is_none();
                    haunts.push(Haunt {
                        spot: Spot { map: map.id, tile: spawn.tile },
                        spawn,
                        is_sure,
                    });
                }
            }
        }
        haunts
    }

    pub(super) fn kinds_of(&self, wanted: NpcType) -> impl Iterator<Item = &'w NpcKind> + use<'w> {
        self.content.npcs.values().map(|kind| &**kind).filter(move |it| it.record.r#type == wanted)
    }
}

impl<'w> Player<'_, 'w> {
    /// Brings the bot to an NPC of a kind, on one map or on any, and returns the NPC's index.
    pub fn meet(&mut self, npc: i32, map: Option<i32>) -> Tried<i32> {
        let (title, now_ms) = (self.survey.npc(npc), self.now_ms());
        let mut haunts = self.survey.haunts(npc);
        haunts.retain(|haunt| map.is_none_or(|map| haunt.spot.map == map));
        if haunts.is_empty() {
            let exists = self.survey.content.npcs.contains_key(&npc);
            return Err(if exists {
                format!("{title} spawns nowhere")
            } else {
                format!("there is no {title}")
            });
        }
        haunts.retain(|haunt| is_ever_on(haunt.spawn, now_ms));
        let here = self.spot();
        let rank = |it: &Haunt| (!self.is_harmless(it.spot), it.spot.map != here.map, !it.is_sure);
        haunts.sort_by_key(rank);
        let first =
            haunts.first().ok_or(format!("{title} spawns only at times that never come"))?.spot;
        let spot = match haunts.iter().find_map(|it| self.best_of(within_sight(it.spot))) {
            Some(spot) => spot,
            None => {
                let spots = Vec::from_iter(haunts.iter().flat_map(|it| within_sight(it.spot)));
                self.open_a_way_to(&spots).map_err(|why| format!("{title}, on {first}, {why}"))?
            }
        };
        if spot.map != here.map {
            self.carry(spot)?;
        }
        if let Some(index) = self.approach(npc)? {
            self.met.insert(npc);
            return Ok(index);
        }
        let is_sure = haunts.iter().all(|haunt| haunt.is_sure);
        let is_there = self.living().iter().any(|(_, kind, _)| *kind == npc);
        if is_sure && !is_there && !self.met.contains(&npc) && !self.has_moved() {
            return Err(format!("{title} does not appear at its spawn on map {}", spot.map));
        }
        self.carry(spot)?;
        self.order(AdminAction::Summon { npc, amount: 1 })?;
        self.note_help(format!("{title} made to appear"), 1);
        self.approach(npc)?.ok_or(format!("{title} has no room to appear on {spot}"))
    }

    /// Brings the bot to the nearest NPC of a kind on its map. One that fights must be within reach.
    fn approach(&mut self, npc: i32) -> Tried<Option<i32>> {
        let here = self.spot();
        let fights = self.survey.content.npcs.get(&npc).is_some_and(|kind| kind.fights());
        let mut living = self.living();
        living.retain(|(_, kind, _)| *kind == npc);
        living.sort_by_key(|(.., tile)| distance(*tile, here.tile));
        for (index, _, tile) in living {
            // An NPC may take a few steps while the bot deals with it.
            let most = if fights { 1 } else { VIEW - 2 };
            let spots = within_sight(Spot { tile, ..here }).into_iter();
            let spots =
                [here].into_iter().chain(spots).filter(|it| distance(it.tile, tile) <= most);
            let is_near = |spot: &Spot| spot.tile != tile;
            if let Some(spot) = self.best_of(spots.filter(is_near)) {
                return self.carry(spot).map(|()| Some(index));
            }
        }
        Ok(None)
    }

    /// Meets any of the NPCs that keep a shop or the like, and returns its name.
    pub fn visit(&mut self, keepers: impl IntoIterator<Item = i32>, none: &str) -> Tried<String> {
        self.try_each(keepers, none, |me, npc| {
            me.meet(npc, None).map(|_| me.bot.view().npc_name(npc).into())
        })
    }

    /// Kills one NPC of a kind, unless the quest moves on first.
    pub fn kill(&mut self, npc: i32, map: Option<i32>) -> Tried {
        if self.survey.content.npcs.get(&npc).is_some_and(|kind| !kind.fights()) {
            return Err(format!("{} is of a type that cannot be attacked", self.survey.npc(npc)));
        }
        let mut cause = String::new();
        for _ in 0..MAX_LOST_FIGHTS {
            let index = self.meet(npc, map)?;
            if self.has_moved() {
                return Ok(());
            }
            match self.act(async |bot| bot.fight(index).await) {
                Ok(()) => return Ok(()),
                Err(why) => cause = why,
            }
            self.strengthen()?;
        }
        Err(format!("it could not kill {}: {cause}", self.survey.npc(npc)))
    }

    /// Kills an NPC that stands on a spot, or else waits for it to move.
    pub fn clear(&mut self, spot: Spot) -> Tried {
        let fights = |npc| self.survey.content.npcs.get(&npc).is_some_and(|kind| kind.fights());
        match self.living().into_iter().find(|(_, npc, tile)| *tile == spot.tile && fights(*npc)) {
            Some((index, ..)) => self.act(async |bot| bot.fight(index).await),
            None => self.act(async |bot| bot.wait(Duration::from_secs(5)).await),
        }
    }
}
