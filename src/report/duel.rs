//! What a duel's fights come to, for `tilekeep duel` and the admin page.

use std::collections::BTreeSet;

use super::gold;
use crate::content::Content;
use crate::content::drops::{Circumstances, Loot};
use crate::content::map::Spawn;
use crate::content::npc::NpcKind;
use crate::records::CharacterRecord;
use crate::sim::duel::Tally;

/// Returns each spawn of a kind of NPC, with its map.
fn spawns<'a>(content: &'a Content, kind: &NpcKind) -> impl Iterator<Item = (i32, &'a Spawn)> {
    let all = content.maps.values().flat_map(|map| map.spawns.iter().map(|spawn| (map.id, spawn)));
    all.filter(|(_, spawn)| spawn.kinds().any(|id| id == kind.id))
}

/// Returns the speed of the NPC's first spawn on the map, or else anywhere, and its other speeds.
pub(crate) fn speeds(content: &Content, kind: &NpcKind, map: i32) -> (i32, BTreeSet<i32>) {
    let first = spawns(content, kind).min_by_key(|(id, _)| *id != map);
    let speed = first.map_or(1, |(_, spawn)| spawn.speed);
    let all = spawns(content, kind).map(|(_, spawn)| spawn.speed);
    (speed, all.filter(|other| *other != speed).collect())
}

/// Adds a character's level, class and quests to the circumstances of a kill.
pub(crate) fn looted_by(record: &CharacterRecord, mut now: Circumstances) -> Circumstances {
    (now.level, now.class) = (Some(record.progress.level), Some(record.class));
    for (quest, progress) in &record.belongings.quests {
        now.quests.entry(*quest).or_insert(progress.state_name().unwrap_or_default().into());
    }
    now
}

/// Returns what a kill is worth in gold, with items at the best price that any shop pays.
pub(crate) fn gold_per_kill(content: &Content, loot: &Loot<'_>) -> f64 {
    let prices = gold::best_prices_at(&content.shops);
    let rows = loot.odds().into_iter().filter(|odds| odds.applies);
    rows.fold(0.0, |sum, odds| sum + odds.per_kill() * gold::price(&prices, odds.row.item))
}

pub(crate) struct Figures {
    pub win_rate: f64,
    /// The time of a win. These three and `hp_lost` are `None` if there was no win.
    pub mean_seconds: Option<f64>,
    pub median_seconds: Option<f64>,
    pub p95_seconds: Option<f64>,
    pub hp_lost: Option<f64>,
    /// The kills in an hour, nonstop and with rest.
    pub kills_per_hour: [f64; 2],
    pub experience_per_kill: f64,
    /// The kills that the map's spawns allow in an hour, if it has any.
    pub spawned_per_hour: Option<f64>,
}

impl Figures {
    pub fn of(
        tally: &Tally,
        content: &Content,
        kind: &NpcKind,
        map: i32,
        now: &Circumstances,
    ) -> Self {
        let mut wins_ms = tally.wins_ms.clone();
        wins_ms.sort_unstable();
        let wins = wins_ms.len();
        let per_win = |total: i64| (wins > 0).then(|| total as f64 / wins as f64);
        let seconds =
            |percentile: usize| wins_ms.get(wins * percentile / 100).map(|ms| *ms as f64 / 1000.0);
        let mean_seconds = per_win(wins_ms.iter().sum()).map(|ms| ms / 1000.0);
        let kills_per_hour = [Some(0.0), tally.resting_ms].map(|rest_ms| {
            rest_ms.map_or(0.0, |rest_ms| {
                wins as f64 * 3_600_000.0 / (tally.fighting_ms as f64 + rest_ms).max(1.0)
            })
        });
        let multiplier = content.events.experience_multiplier(&content.rules, now.events);

        let is_on =
            |(name, _): &(String, _)| content.events.among(now.events).any(|it| it.has_name(name));
        let here = spawns(content, kind)
            .filter(|(id, it)| *id == map && it.times.event.as_deref().is_none_or(is_on));
        let supply = here.map(|(_, spawn)| {
            let cycle = spawn.mean_respawn_seconds(&content.rules) + mean_seconds.unwrap_or(0.0);
            f64::from(spawn.amount) * spawn.share_of(kind.id) * 3600.0 / cycle.max(1.0)
        });
        Self {
            win_rate: wins as f64 / f64::from(tally.fights),
            mean_seconds,
            median_seconds: seconds(50),
            p95_seconds: seconds(95),
            hp_lost: per_win(tally.hp_lost),
            kills_per_hour,
            experience_per_kill: f64::from(kind.experience(&content.rules, multiplier)),
            spawned_per_hour: supply.reduce(|sum, kills| sum + kills),
        }
    }
}
