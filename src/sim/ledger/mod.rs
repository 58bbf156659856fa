//! Everything of value, and the only code that can change it.
//!
//! The fields of [`Holdings`] and [`Ground`] are private to this folder. Each change is checked
//! once, made on both sides, and recorded in the step's batch with its players held.

mod ground;

use std::collections::BTreeMap;

use eolib::protocol::Coords;
use eolib::protocol::r#pub::ItemSpecial;
use serde::{Deserialize, Serialize};

pub(super) use self::ground::Ground;
use super::save::{Change, GroundRecord, Health, Progress};
use super::{MapSim, SessionId};
use crate::content::Content;
use crate::packet::MAX_THREE;

pub(super) const MAX_STACK: i32 = 2_000_000_000;
const MAX_EXPERIENCE: i32 = 2_000_000_000;
const MAX_LEVEL: i32 = 250;

/// Keeps a whole inventory within the packet that enters the game.
const MAX_KINDS: usize = 1000;

/// What a character owns.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Holdings {
    progress: Progress,
    items: BTreeMap<i32, i32>,
}

impl Holdings {
    pub(super) fn new(progress: Progress, items: BTreeMap<i32, i32>) -> Self {
        Self { progress, items }
    }

    pub fn progress(&self) -> &Progress {
        &self.progress
    }

    pub(super) fn amount(&self, item: i32) -> i32 {
        self.items.get(&item).copied().unwrap_or(0)
    }

    /// Ids and amounts, with those that the content no longer has.
    pub(super) fn items(&self) -> impl Iterator<Item = (i32, i32)> {
        self.items.iter().map(|(item, amount)| (*item, *amount))
    }

    pub(super) fn weight(&self, content: &Content) -> i64 {
        let weights = self.items().filter_map(|(item, amount)| {
            Some(i64::from(content.items.get(&item)?.weight) * i64::from(amount))
        });
        weights.sum()
    }
}

#[derive(Debug, Clone, Copy)]
pub(super) enum Source {
    Inventory(SessionId),
    Ground {
        uid: i32,
    },
    /// Made from nothing, by a kill.
    Loot,
}

#[derive(Debug, Clone, Copy)]
pub(super) enum Sink {
    Inventory(SessionId),
    /// A new stack, which only `owner` can take at first.
    Ground {
        tile: Coords,
        owner: SessionId,
        protection_ms: i64,
    },
    Junk,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Refusal {
    /// There is no such item, or none of it to move.
    Nothing,
    Lore,
    TooHeavy,
    GroundFull,
    StoreBehind,
}

#[derive(Debug, Clone, Copy)]
pub(super) struct Moved {
    pub amount: i32,
    /// The wire index and record of a new stack on the ground.
    pub landed: Option<(i32, GroundRecord)>,
}

impl MapSim {
    /// Moves as much of `wanted` as the source has and the sink can take, or changes nothing.
    pub(super) fn transfer(
        &mut self,
        item: i32,
        wanted: i32,
        from: Source,
        to: Sink,
    ) -> Result<Moved, Refusal> {
        let record = self.content.items.get(&item).ok_or(Refusal::Nothing)?;
        let available = match from {
            Source::Inventory(session) => {
                self.holdings(session).map_or(0, |holdings| holdings.amount(item))
            }
            Source::Ground { uid } => self
                .ground
                .get(uid)
                .filter(|stack| stack.item == item)
                .map_or(0, |stack| stack.amount),
            Source::Loot => wanted,
        };
        // Every reply gives the amount in three bytes.
        let amount = wanted.min(available).min(MAX_THREE);
        if amount <= 0 {
            return Err(Refusal::Nothing);
        }
        if self.store != Health::Keeping {
            return Err(Refusal::StoreBehind);
        }
        if record.special == ItemSpecial::Lore
            && matches!(from, Source::Inventory(_))
            && !matches!(to, Sink::Junk)
        {
            return Err(Refusal::Lore);
        }
        let amount = amount.min(self.room(item, record.weight, to)?);

        match from {
            Source::Inventory(session) => self.add_to_inventory(session, item, -amount),
            Source::Ground { uid } => self.take_from_ground(uid, amount),
            Source::Loot => {}
        }
        let mut landed = None;
        match to {
            Sink::Inventory(session) => self.add_to_inventory(session, item, amount),
            Sink::Ground { tile, owner, protection_ms } => {
                landed = self.put_on_ground(item, amount, tile, owner, protection_ms)
            }
            Sink::Junk => {}
        }
        Ok(Moved { amount, landed })
    }

    fn holdings(&self, session: SessionId) -> Option<&Holdings> {
        Some(&self.players.get(&session)?.character.holdings)
    }

    /// How much the sink can take: at least 1, or a refusal.
    fn room(&self, item: i32, weight: i32, sink: Sink) -> Result<i32, Refusal> {
        match sink {
            Sink::Junk => Ok(i32::MAX),
            Sink::Ground { owner, .. } if !self.players.contains_key(&owner) => {
                Err(Refusal::Nothing)
            }
            Sink::Ground { .. } if self.ground_is_full() => Err(Refusal::GroundFull),
            Sink::Ground { .. } => Ok(MAX_THREE),
            Sink::Inventory(session) => {
                let character = &self.players.get(&session).ok_or(Refusal::Nothing)?.character;
                let holdings = &character.holdings;
                let spare_weight =
                    i64::from(character.stats.max_weight) - holdings.weight(&self.content);
                let by_weight = spare_weight.checked_div(weight.into()).unwrap_or(i64::MAX);
                let room = by_weight
                    .clamp(0, MAX_STACK.saturating_sub(holdings.amount(item)).max(0).into())
                    as i32;
                let has_slot = holdings.amount(item) > 0 || holdings.items.len() < MAX_KINDS;
                if room > 0 && has_slot { Ok(room) } else { Err(Refusal::TooHeavy) }
            }
        }
    }

    fn add_to_inventory(&mut self, session: SessionId, item: i32, change: i32) {
        let Some(player) = self.players.get_mut(&session) else { return };
        let holdings = &mut player.character.holdings;
        let amount = holdings.amount(item) + change;
        match amount {
            0 => holdings.items.remove(&item),
            _ => holdings.items.insert(item, amount),
        };
        self.effects
            .save(Change::Holding { character: player.character.id, item, amount }, [session]);
    }

    /// Gives experience and the levels that it buys. Returns whether there was a new level.
    pub(super) fn award_experience(&mut self, session: SessionId, gain: i32) -> Option<bool> {
        let (character, rules) =
            (&mut self.players.get_mut(&session)?.character, &self.content.rules);
        let progress = &mut character.holdings.progress;
        let old_level = progress.level;
        progress.experience =
            progress.experience.saturating_add(gain).min(MAX_EXPERIENCE).max(progress.experience);
        let needed = |level: i32| (f64::from(level.pow(3)) * rules.level_experience).round();
        while progress.level < MAX_LEVEL
            && f64::from(progress.experience) >= needed(progress.level + 1)
        {
            progress.level += 1;
            progress.stat_points =
                (progress.stat_points + rules.stat_points_per_level).min(crate::packet::MAX_SHORT);
            progress.skill_points = (progress.skill_points + rules.skill_points_per_level)
                .min(crate::packet::MAX_SHORT);
        }
        let progress = *progress;
        self.effects.save(Change::Progress { character: character.id, progress }, [session]);
        if progress.level > old_level {
            character.work_out_stats(&self.content);
        }
        Some(progress.level > old_level)
    }
}
