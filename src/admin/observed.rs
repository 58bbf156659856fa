//! The drops that the log has seen of an NPC, beside those that its odds predict.

use std::collections::{BTreeMap, BTreeSet};

use axum::Json;
use axum::extract::Path;
use serde::Serialize;

use super::failure::{Failure, Reply};
use super::{State, in_background};
use crate::content::Content;
use crate::content::drops::{Candidates, Circumstances, RATE_SCALE, rounded_percent};
use crate::content::npc::NpcKind;
use crate::server::events_that_change_odds;

/// Returns Wilson's 95% range for the true chance, which holds for rare drops and few tries too.
fn confidence_range(drops: f64, tries: f64) -> [f64; 2] {
    const Z: f64 = 1.96;
    if tries == 0.0 {
        return [0.0, 1.0];
    }
    let spread = Z * (drops * (tries - drops).max(0.0) / tries + Z * Z / 4.0).sqrt();
    [-spread, spread].map(|side| ((drops + Z * Z / 2.0 + side) / (tries + Z * Z)).clamp(0.0, 1.0))
}

/// The drops of one kind of NPC since its odds last changed.
#[derive(Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub(super) struct Observed {
    since_ms: i64,
    kills: i64,
    items: Vec<ObservedItem>,
}

/// One item's drops, with the 95% range of its drops per kill from `low` to `high`.
#[derive(Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
struct ObservedItem {
    item: i32,
    name: String,
    expected: Option<f64>,
    /// The expected drops per kill, as text.
    percent: Option<String>,
    observed: i64,
    low: Option<f64>,
    high: Option<f64>,
    /// Why the item has no expectation and no range, if it has none.
    depends_on: Option<&'static str>,
}

#[derive(Default)]
struct Expectation {
    drops: f64,
    /// The most rolls of one kill that can give the item.
    rolls: i32,
    depends_on: Option<&'static str>,
}

/// Returns each item of a roll whose odds differ from player to player, with what they depend on.
fn player_dependent(
    content: &Content,
    candidates: Candidates<'_>,
    now: &Circumstances,
) -> Vec<(i32, &'static str)> {
    let mut rows = candidates.rows.to_vec();
    rows.retain(|row| row.conditions.event.is_none_or(|event| now.events.has(event)));
    // A row only ever takes from the others, so the extremes are a player who meets no condition
    // and one who meets them all.
    let now = &Circumstances { events: now.events, ..Circumstances::default() };
    let mut all_met = rows.clone();
    all_met.iter_mut().for_each(|row| row.conditions = Default::default());
    let [most, least] =
        [&rows, &all_met].map(|rows| Candidates { rows, ..candidates }.roll(content, now).rows);
    let [most, least] = [most, least].map(|odds| {
        let mut chances = BTreeMap::<i32, f64>::new();
        odds.iter().for_each(|it| *chances.entry(it.row.item).or_default() += it.rolled);
        chances
    });
    let multiplier = content.events.drop_multiplier(&content.rules, now.events);
    let rounding = 2.0 * multiplier.max(1.0) / f64::from(RATE_SCALE);
    let dependent = rows.iter().filter_map(|row| {
        let item = row.drop.item;
        let cause = if candidates.origin.is_for_each_player() {
            "how many players fought"
        } else if row.conditions.depend_on_the_player() {
            "the player's quest, level or class"
        } else if row.sure_by.is_some() {
            "each player's kills without it"
        } else if most.get(&item)? - least.get(&item)? > rounding {
            "which other rows of its table apply to the player"
        } else {
            return None;
        };
        Some((item, cause))
    });
    dependent.collect()
}

/// Returns what to expect of each item, from the number of kills on each map.
fn expectations(
    content: &Content,
    kind: &NpcKind,
    kills: &[(i32, i64)],
    now: &Circumstances,
) -> BTreeMap<i32, Expectation> {
    let mut items = BTreeMap::<i32, Expectation>::new();
    for &(map, kills) in kills {
        let mut rolls = BTreeMap::<i32, i32>::new();
        for candidates in content.candidates(kind, Some(map)) {
            let rows = candidates.roll(content, now).rows;
            for odds in &rows {
                items.entry(odds.row.item).or_default().drops += odds.chance() * kills as f64;
            }
            for item in BTreeSet::from_iter(rows.iter().map(|odds| odds.row.item)) {
                *rolls.entry(item).or_default() += 1;
            }
            for (item, cause) in player_dependent(content, candidates, now) {
                items.entry(item).or_default().depends_on = Some(cause);
            }
        }
        for (item, rolls) in rolls {
            items.entry(item).and_modify(|it| it.rolls = it.rolls.max(rolls));
        }
    }
    items
}

fn compare(
    content: &Content,
    item: i32,
    of: &Expectation,
    observed: i64,
    kills: f64,
) -> ObservedItem {
    let is_known = of.depends_on.is_none();
    // Rolls with unequal chances vary less than equal ones, so the range is never too narrow.
    let rolls = f64::from(of.rolls.max(1));
    let [low, high] =
        confidence_range(observed as f64, kills * rolls).map(|end| is_known.then_some(end * rolls));
    ObservedItem {
        item,
        name: content.item_name(item).into(),
        expected: is_known.then_some(of.drops),
        percent: is_known.then(|| rounded_percent(of.drops / kills.max(1.0))),
        observed,
        low,
        high,
        depends_on: of.depends_on,
    }
}

pub(super) async fn show(admin: State, Path(id): Path<i32>) -> Reply<Observed> {
    let (content, now_ms) = (admin.server.world().content, admin.server.now_ms());
    let kind = content.npcs.get(&id).cloned();
    let kind = kind.ok_or_else(|| Failure::not_found(format!("there is no NPC {id}")))?;
    let kept_from_ms = admin.server.log_kept_from_ms().unwrap_or(0);
    let steady_from_ms = |kills: &[(i32, i64)]| {
        let maps = Vec::from_iter(kills.iter().map(|(map, _)| *map));
        let events = events_that_change_odds(&content, &kind, &maps);
        events.map(|event| event.schedule.span_at(now_ms).since_ms).fold(kept_from_ms, i64::max)
    };
    let observe =
        |from_ms| admin.server.reports().read(async move |it| it.observed(id, from_ms).await);
    let mut log = observe(steady_from_ms(&[])).await.map_err(Failure::unavailable)?;
    // A summoned NPC may have died on a map whose own table has an event.
    let from_ms = steady_from_ms(&log.kills);
    if from_ms > log.since_ms {
        log = observe(from_ms).await.map_err(Failure::unavailable)?;
    }
    in_background(move || {
        let kills: i64 = log.kills.iter().map(|(_, kills)| kills).sum();
        let now = Circumstances::at(&content, now_ms);
        let mut items = expectations(&content, &kind, &log.kills, &now);
        let drops = BTreeMap::from_iter(log.drops);
        for item in drops.keys() {
            items.entry(*item).or_default();
        }
        let items = items.iter().map(|(item, expectation)| {
            let observed = drops.get(item).copied().unwrap_or(0);
            compare(&content, *item, expectation, observed, kills as f64)
        });
        Json(Observed { since_ms: log.since_ms, kills, items: items.collect() })
    })
    .await
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::World;

    #[test]
    fn the_confidence_range_is_wilsons_interval() {
        let per_mille =
            |drops, kills| confidence_range(drops, kills).map(|end| (end * 1000.0).round());
        assert_eq!(per_mille(50.0, 100.0), [404.0, 596.0]);
        assert_eq!(per_mille(0.0, 10.0), [0.0, 278.0]);
        assert_eq!(per_mille(0.0, 0.0), [0.0, 1000.0]);
    }

    /// Returns the row of item 1 after 1,000 kills that dropped it this many times.
    fn gold(loot: &str, observed: i64) -> ObservedItem {
        let world = World::inline(&format!(
            "item = [{{ id = 1, name = 'Gold' }}, {{ id = 2, name = 'Gem' }}]
            event = [{{ name = 'Past', from = 2001-01-01T00:00:00Z, until = 2001-01-02T00:00:00Z }}]
            [[npc]]\nid = 1\nname = 'Rat'\ntype = 'passive'\nhp = 1\n{loot}"
        ));
        let content = world.unwrap().content;
        let items = expectations(&content, &content.npcs[&1], &[(1, 1000)], &Default::default());
        compare(&content, 1, &items[&1], observed, 1000.0)
    }

    #[test]
    fn an_item_of_two_rolls_is_expected_more_than_once_a_kill_and_its_range_holds_that() {
        let loot = "drops = [{ item = 1, chance = '75%' }]
            extra_drops = [{ item = 1, chance = '75%' }, { item = 1, chance = '50%', event = 'Past' }]";
        let it = gold(loot, 1500);
        assert_eq!((it.expected, it.percent.as_deref()), (Some(1500.0), Some("150%")));
        // The count's standard deviation is the root of 2,000 × 0.75 × 0.25, which is 19.4.
        assert_eq!([it.low, it.high].map(|end| (end.unwrap() * 1000.0).round()), [1461.0, 1537.0]);
    }

    #[test]
    fn only_an_item_whose_odds_depend_on_the_player_has_no_expectation() {
        let beside = |odds: [&str; 2]| {
            format!(
                "drops = [{{ item = 1, {} }}, {{ item = 2, min_level = 5, {} }}]",
                odds[0], odds[1]
            )
        };
        for (loot, cause) in [
            ("drops = [{ item = 1, chance = '5%', max_level = 9 }]".into(), "level"),
            ("extra_drops = [{ item = 1, chance = '5%', sure_by = 9 }]".into(), "kills without"),
            (
                "[[drop_table]]\nname = 'A'\nglobal = true\neach_player = true\ndrops = [{ item = 1, rate = 9 }]".into(),
                "how many players",
            ),
            (beside(["rate = 32000", "rate = 6400"]), "other rows"),
        ] {
            let it = gold(&loot, 5);
            assert_eq!([it.expected, it.low, it.high], [None; 3], "{loot}");
            assert!(it.depends_on.unwrap().contains(cause), "{loot}");
        }
        for odds in [["chance = '50%'", "chance = '10%'"], ["rate = 32000", "rate = 48000"]] {
            assert_eq!(gold(&beside(odds), 5).expected, Some(500.0));
        }
    }
}
