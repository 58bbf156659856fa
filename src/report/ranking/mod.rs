//! Takes a typical character from level to level, and ranks what it can hunt at each.

pub(super) mod fight;
mod fighter;

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use serde::Serialize;

use self::fight::{Fights, Outcome};
pub(crate) use self::fighter::set_level;
use self::fighter::{Builds, Fighter};
use super::facts::{Fact, Graph, Reached};
use super::floors::Floors;
use super::{gold, titles, ways};
use crate::content::drops::{Candidates, Circumstances};
use crate::content::map::Spawn;
use crate::content::npc::NpcKind;
use crate::content::{Content, GOLD};
use crate::records::CharacterRecord;
use crate::sim::{Character, experience_for};

/// Each ranking has this many NPCs at most.
const MAX_RANKED: usize = 10;
/// An NPC is hunted only by a character that wins at least this share of the fights.
const LEAST_WINS: f64 = 0.5;

/// What hunting one kind of NPC pays, on the map where it pays best.
#[derive(Debug, Clone, PartialEq, Serialize)]
pub(crate) struct Quarry {
    pub npc: i32,
    pub title: String,
    pub map: i32,
    pub win_rate: f64,
    pub kills_per_minute: f64,
    pub experience_per_minute: f64,
    pub gold_per_minute: f64,
}

#[derive(Debug, PartialEq, Serialize)]
pub(crate) struct Level {
    pub level: i32,
    pub character: Fighter,
    /// The hours to the next level, or `None` if there is none or nothing gives experience.
    pub hours: Option<f64>,
    /// Whether nothing is worth fighting.
    pub is_barren: bool,
    pub by_experience: Vec<Quarry>,
    pub by_gold: Vec<Quarry>,
}

/// The spawns of one kind of NPC on one map.
struct Ground<'a> {
    kind: &'a NpcKind,
    map: i32,
    /// Each spawn, with the areas from which a player can walk up to it.
    spawns: Vec<(&'a Spawn, BTreeSet<Fact<'static>>)>,
    /// The positions of a kill's rolls among those of all grounds.
    rolls: Vec<usize>,
}

/// Returns the hunting grounds outside events, and each roll that any of them makes.
fn grounds<'a>(
    content: &'a Content,
    floors: &Floors<'a>,
) -> (Vec<Ground<'a>>, Vec<Candidates<'a>>) {
    let (mut grounds, mut rolls, mut positions) = (BTreeMap::new(), Vec::new(), BTreeMap::new());
    for (&map, floor) in &floors.0 {
        for spawn in floor.map.spawns.iter().filter(|spawn| spawn.times.event.is_none()) {
            for kind in
                spawn.kinds().filter_map(|id| content.npcs.get(&id)).filter(|it| it.fights())
            {
                let ground = grounds.entry((kind.id, map)).or_insert_with(|| {
                    let own = content.candidates(kind, Some(map)).map(|roll| {
                        *positions.entry(roll.rows.as_ptr()).or_insert_with(|| {
                            rolls.push(roll);
                            rolls.len() - 1
                        })
                    });
                    Ground { kind, map, spawns: Vec::new(), rolls: own.collect() }
                });
                ground
                    .spawns
                    .push((spawn, floor.areas_in_reach(&floor.spawn_tiles(spawn, kind, content))));
            }
        }
    }
    (grounds.into_values().collect(), rolls)
}

/// Returns what each roll is worth in gold, with items at the best price that a shop in reach pays.
fn worths(
    content: &Content,
    rolls: &[Candidates<'_>],
    hunter: &Character,
    reached: &Reached<'_, '_>,
) -> Vec<f64> {
    let prices = gold::best_prices(content, reached);
    let (level, class) = (Some(hunter.holdings.progress().level), Some(hunter.class));
    let now = Circumstances { level, class, ..Circumstances::default() };
    let worth = |roll: &Candidates<'_>| {
        let rows = roll.roll(content, &now).rows;
        rows.iter()
            .fold(0.0, |sum, odds| sum + odds.per_kill() * gold::price(&prices, odds.row.item))
    };
    rolls.iter().map(worth).collect()
}

/// Returns the typical character of a level.
pub(crate) fn typical_character(content: &Arc<Content>, level: i32) -> CharacterRecord {
    let floors = Floors::new(content);
    let graph = ways::of(content, &floors);
    rank(content, &floors, &graph, super::USUAL_HOURS, level).1
}

/// Returns the levels up to `last_level`, and the character of the last one.
pub(super) fn rank<'a>(
    content: &'a Arc<Content>,
    floors: &Floors<'a>,
    graph: &Graph<'a>,
    most_hours: f64,
    last_level: i32,
) -> (Vec<Level>, CharacterRecord) {
    let (rules, (grounds, rolls)) = (&content.rules, grounds(content, floors));
    let (mut reached, top) = (Reached::by_a_beginner(graph), ways::top_level(rules));
    let mut sums = BTreeSet::from_iter(graph.needs().filter(|it| matches!(it, Fact::Purse(_))));
    let mut earned = f64::from(content.town.kit.items.get(&GOLD).copied().unwrap_or(0));
    let (mut builds, mut fights, mut levels) =
        (Builds::new(content), Fights::new(content), Vec::new());
    let mut last_record = CharacterRecord::default();
    for level in 0..=top.min(last_level) {
        reached.grant(Fact::Level(level));
        sums.extract_if(..=Fact::Purse(earned as i32), |_| true).for_each(|sum| reached.grant(sum));
        let (record, hunter) = builds.best(level, &reached);
        let worths = worths(content, &rolls, &hunter, &reached);
        let quarries = Vec::from_iter(grounds.iter().filter_map(|ground| {
            let open =
                ground.spawns.iter().filter(|(_, areas)| areas.iter().any(|it| reached.has(*it)));
            let spawns = Vec::from_iter(open.map(|(spawn, _)| *spawn));
            let speed = spawns.iter().map(|spawn| spawn.speed).min()?;
            let outcome = fights.between(&record, &hunter, ground.kind, ground.map, speed);
            let gold = ground.rolls.iter().filter_map(|it| worths.get(*it)).fold(0.0, |a, b| a + b);
            (outcome.win_rate >= LEAST_WINS)
                .then(|| quarry(content, ground, &spawns, outcome, gold))
        }));
        quarries.iter().for_each(|quarry| reached.grant(Fact::Beats(quarry.npc)));

        let by_experience = ranked(content, &quarries, |it| it.experience_per_minute);
        let needed = experience_for(level + 1, rules) - experience_for(level, rules);
        let best = by_experience.first().filter(|_| level < top);
        let hours = best.map(|it| needed / it.experience_per_minute / 60.0);
        earned += best.zip(hours).map_or(0.0, |(it, hours)| it.gold_per_minute * hours * 60.0);
        levels.push(Level {
            level,
            character: Fighter::of(&hunter, content),
            hours,
            is_barren: level < top && hours.is_none_or(|hours| hours > most_hours),
            by_gold: ranked(content, &quarries, |it| it.gold_per_minute),
            by_experience,
        });
        last_record = record;
    }
    (levels, last_record)
}

fn quarry(
    content: &Content,
    ground: &Ground<'_>,
    spawns: &[&Spawn],
    outcome: Outcome,
    gold: f64,
) -> Quarry {
    let (rules, kind) = (&content.rules, ground.kind);
    let supply = spawns.iter().map(|spawn| {
        let cycle = spawn.mean_respawn_seconds(rules) + outcome.fight_seconds;
        f64::from(spawn.amount) * spawn.share_of(kind.id) * 60.0 / cycle.max(1.0)
    });
    let pace = outcome.win_rate * 60.0 / (outcome.fight_seconds + outcome.pause_seconds);
    let kills = pace.min(supply.sum());
    Quarry {
        npc: kind.id,
        title: String::new(),
        map: ground.map,
        win_rate: outcome.win_rate,
        kills_per_minute: kills,
        experience_per_minute: kills
            * f64::from(kind.experience(rules, rules.experience_multiplier)),
        gold_per_minute: kills * gold,
    }
}

/// Returns the kinds of NPC that pay most, each once.
fn ranked(content: &Content, quarries: &[Quarry], pay: fn(&Quarry) -> f64) -> Vec<Quarry> {
    let mut paying = Vec::from_iter(quarries.iter().filter(|it| pay(it) > 0.0));
    paying.sort_by(|a, b| pay(b).total_cmp(&pay(a)));
    let mut known = BTreeSet::new();
    let best = paying.into_iter().filter(|it| known.insert(it.npc)).take(MAX_RANKED);
    best.map(|it| Quarry { title: titles::npc(content, it.npc), ..it.clone() }).collect()
}
