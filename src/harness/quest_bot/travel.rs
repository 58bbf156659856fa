//! Carries the bot, but only to tiles that a player can get to.

use eolib::protocol::r#pub::ItemType;

use super::player::Player;
use super::regions::{Reach, tiles_of};
use super::{Survey, Tried};
use crate::content::map::Map;
use crate::content::quest::{Action, Condition, Quest};
use crate::content::traits::Trait;
use crate::content::{Content, Spot};
use crate::protocol::geometry::{at, direction_to, neighbours};
use crate::sim::AdminAction;

/// A step is tried this often, since an NPC may stand on its tile.
const MAX_TRIES_AT_A_STEP: usize = 20;

/// Says whether a condition holds on a spot, or returns `None` if it is not about places.
pub(super) fn holds_on(condition: &Condition, spot: Spot) -> Option<bool> {
    match condition {
        Condition::OnMap(map) => Some(spot.map == *map),
        Condition::OnTile(wanted) => Some(spot == *wanted),
        Condition::Not(opposite) => holds_on(opposite, spot).map(|holds| !holds),
        _ => None,
    }
}

/// Returns where the homes' citizens respawn and sleep.
pub(super) fn homes(content: &Content) -> impl Iterator<Item = Spot> {
    content.town.homes.iter().flat_map(|it| [Some(it.spawn), it.later_spawn, it.room]).flatten()
}

impl Survey<'_> {
    /// Returns where the game can put a player without the help of one quest's own warps.
    pub(super) fn landings(&self, quest: &Quest) -> Vec<Spot> {
        let content = self.content;
        let items = self.in_reach.items.iter().filter_map(|id| content.items.get(id));
        let scrolls = items.filter(|item| item.r#type == ItemType::Teleport);
        let scrolls = scrolls.map(|it| Spot { map: it.spec1, tile: at(it.spec2, it.spec3) });
        let scripts = self.in_reach.actions.iter().filter_map(|(script, action)| match action {
            Action::Warp(to, _) if *script != quest.id => Some(*to),
            _ => None,
        });
        let all = [content.start].into_iter().chain(homes(content)).chain(scrolls).chain(scripts);
        all.filter(|to| content.maps.get(&to.map).is_some_and(|map| map.contains(to.tile)))
            .collect()
    }
}

impl Player<'_, '_> {
    pub fn spot(&self) -> Spot {
        self.character.standing.spot
    }

    /// Whether the bot can stand on a spot without sending a quest the wrong way.
    pub fn is_harmless(&self, spot: Spot) -> bool {
        let mut needs = self.errands.iter().flat_map(|errand| &errand.needs);
        needs.all(|(condition, wanted)| holds_on(condition, spot).is_none_or(|it| it == *wanted))
    }

    /// Returns the first of the spots that are within reach, though a harmless one comes first.
    pub fn best_of(&self, spots: impl IntoIterator<Item = Spot>) -> Option<Spot> {
        let mut open =
            spots.into_iter().filter(|it| self.survey.regions.is_within(&self.reach, *it));
        let first = open.next()?;
        [first].into_iter().chain(open).find(|spot| self.is_harmless(*spot)).or(Some(first))
    }

    /// Returns the best of some spots, once the bot has the keys to the doors on the way there. The
    /// error completes a sentence about the place.
    pub fn open_a_way_to(&mut self, spots: &[Spot]) -> Tried<Spot> {
        let (regions, mut lacking) = (&self.survey.regions, Vec::<(i32, String)>::new());
        loop {
            if let Some(spot) = self.best_of(spots.iter().copied()) {
                return Ok(spot);
            }
            let leads_there = |(lock, behind): &(&i32, &Vec<Spot>)| {
                let mut beyond: Reach = self.reach.clone();
                regions.extend(&mut beyond, behind.to_vec(), |_| true);
                lacking.iter().all(|(known, _)| known != *lock)
                    && spots.iter().any(|spot| regions.is_within(&beyond, *spot))
            };
            let Some((&lock, _)) = self.reach.locks.iter().find(leads_there) else {
                return Err(match lacking.first() {
                    Some((_, why)) => format!("is behind a locked door: {why}"),
                    None => "cannot be reached by any walk or warp".into(),
                });
            };
            match self.get_key(lock) {
                Ok(()) => {
                    let behind = self.reach.locks.remove(&lock).unwrap_or_default();
                    regions.extend(&mut self.reach, behind, |door| door == lock);
                }
                Err(why) => lacking.push((lock, why)),
            }
        }
    }

    pub fn get_key(&mut self, lock: i32) -> Tried {
        let content = self.survey.content;
        if self.character.has_key(lock, content) {
            return Ok(());
        }
        let keys =
            content.items.iter().filter(|(_, it)| it.r#type == ItemType::Key && it.spec1 == lock);
        self.try_each(keys, &format!("no item is key {lock}"), |me, (key, _)| me.get(*key, 1))
    }

    pub fn carry(&mut self, to: Spot) -> Tried {
        if self.spot() == to { Ok(()) } else { self.order(AdminAction::Warp(to)) }
    }

    /// Carries the bot to a tile of any of some maps.
    pub fn enter(&mut self, is_wanted: impl Fn(&Map) -> bool) -> Tried {
        let maps = self.survey.content.maps.values().filter(|map| is_wanted(map));
        let spots = maps.flat_map(|map| tiles_of(map).map(|tile| Spot { map: map.id, tile }));
        let to = self.open_a_way_to(&Vec::from_iter(spots))?;
        self.carry(to)
    }

    /// Carries the bot to where a condition about places fails.
    pub fn leave(&mut self, condition: &Condition) -> Tried {
        let maps = self.survey.content.maps.values();
        let spots = maps.flat_map(|map| tiles_of(map).map(|tile| Spot { map: map.id, tile }));
        let spots = Vec::from_iter(spots.filter(|spot| holds_on(condition, *spot) == Some(false)));
        let to = self.open_a_way_to(&spots).map_err(|why| format!("every other place {why}"))?;
        self.carry(to)
    }

    /// Carries the bot to a tile beside a spot, and returns that tile.
    pub fn go_beside(&mut self, spot: Spot) -> Tried<Spot> {
        let beside = self.open_a_way_to(&neighbours(spot.tile).map(|tile| Spot { tile, ..spot }));
        let beside = beside.map_err(|why| format!("{spot} {why}"))?;
        self.carry(beside).map(|()| beside)
    }

    pub fn step_onto(&mut self, spot: Spot) -> Tried {
        let maps = &self.survey.content.maps;
        let map = maps.get(&spot.map).filter(|map| map.contains(spot.tile));
        let map = map.ok_or(format!("there is no tile on {spot}"))?;
        let is_a_landing = || {
            let mut warps = maps.values().flat_map(|map| map.warps());
            self.landings.contains(&spot) || warps.any(|(_, warp)| warp.to == spot)
        };
        let beside = neighbours(spot.tile).map(|tile| Spot { tile, ..spot });
        let is_open = self.survey.regions.is_within(&self.reach, spot);
        let can_step = map.is_walkable(spot.tile) && (!is_open || self.best_of(beside).is_some());
        match can_step {
            false if is_a_landing() => return self.carry(spot),
            false => return Err(format!("{spot} is solid, and no warp leads onto it")),
            true => {}
        }
        let warp = map.warp(spot.tile).copied();
        if let Some(warp) = warp {
            self.raise(Trait::Level, warp.level)?;
            if warp.door > 1 {
                self.get_key(warp.door).map_err(|why| format!("{spot} is a locked door: {why}"))?;
            }
        }
        for _ in 0..MAX_TRIES_AT_A_STEP {
            let from = self.go_beside(spot)?;
            let Some(direction) = direction_to(from.tile, spot.tile).filter(|_| !self.has_moved())
            else {
                return Ok(());
            };
            if warp.is_some_and(|warp| warp.door > 0) {
                self.act(async |bot| bot.open_door(spot.tile.x, spot.tile.y).await)?;
            }
            if self.act(async |bot| bot.step(direction).await)? {
                return Ok(());
            }
            self.clear(spot)?;
        }
        Err(format!("an NPC stays in the way on {spot}"))
    }
}
