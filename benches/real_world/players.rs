//! The swarm's characters: their levels, places, belongings and quests. They are the same each time.

use std::collections::BTreeMap;
use std::fmt::Write;

use rand::seq::IndexedRandom;
use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg64Mcg;

use crate::common::Host;
use crate::common::enrolment::enrolment;
use crate::survey::{Place, SLOTS, Survey};

const TOP_LEVEL: f64 = 60.0;
const SHARE_IN_TOWNS: f64 = 0.4;

/// A map with fewer tiles than this draws fewer players, in proportion.
const ROOMY_TILES: usize = 400;

const SPARE_GEAR: usize = 3;
const KINDS_OF_WARES: usize = 10;
const QUESTS_UNDER_WAY: usize = 5;

/// Returns the name that `tilekeep swarm --roam` gives to player `n`.
fn name(n: usize) -> String {
    let letters = [17_576, 676, 26, 1].map(|place| char::from(b'a' + (n / place % 26) as u8));
    format!("roam{}", String::from_iter(letters))
}

/// Where players are found.
struct Haunts<'a> {
    /// Each map that has shops or quest NPCs, with its pull on players.
    towns: Vec<(&'a Place, usize)>,
    /// The other maps with NPCs to fight, from that with the weakest on.
    hunting_maps: Vec<&'a Place>,
}

impl<'a> Haunts<'a> {
    fn of(places: &'a [Place]) -> Self {
        let towns = Vec::from_iter(places.iter().filter(|place| place.services() > 0));
        // A town's square is its busiest map, since the doors of its shops open onto it.
        let pull = |town: &Place| {
            let doors = towns.iter().filter(|it| town.exits.contains(&it.map)).count();
            (town.services() + doors).pow(2) * town.tiles.len().min(ROOMY_TILES)
        };
        let towns = Vec::from_iter(towns.iter().map(|town| (*town, pull(town))));
        let is_wild = |place: &&Place| place.services() == 0 && !place.prey_hp.is_empty();
        let mut hunting_maps = Vec::from_iter(places.iter().filter(is_wild));
        hunting_maps
            .sort_by_key(|place| place.prey_hp.iter().sum::<i64>() / place.prey_hp.len() as i64);
        Self { towns, hunting_maps }
    }

    /// Picks a map for a player who outranks the share `rank` of the others.
    fn pick(&self, rank: f64, dice: &mut Pcg64Mcg) -> &'a Place {
        let town = self.towns.choose_weighted(dice, |(_, pull)| *pull).ok().map(|(town, _)| *town);
        // Each rank has a quarter of the hunting maps, and the hardest quarter are left to nobody.
        let count = self.hunting_maps.len();
        let suitable = &self.hunting_maps[(rank * 0.5 * count as f64) as usize..];
        let suitable = &suitable[..count.div_ceil(4).min(suitable.len())];
        let wild =
            suitable.choose_weighted(dice, |it| it.tiles.len().min(ROOMY_TILES)).ok().copied();
        let place = if dice.random_bool(SHARE_IN_TOWNS) { town.or(wild) } else { wild.or(town) };
        place.unwrap_or_else(|| panic!("no warp leads to a shop, a quest NPC or an NPC to fight"))
    }
}

pub async fn enrol(host: &Host, survey: &Survey, players: usize) {
    let (haunts, mut dice) = (Haunts::of(&survey.places), Pcg64Mcg::seed_from_u64(0));
    let (mut sql, mut crowds) = (String::from("BEGIN;"), BTreeMap::<i64, usize>::new());
    for n in 0..players {
        let (id, name, rank) = (n + 1, name(n), dice.random::<f64>());
        let (level, gender) = (1 + (rank * rank * TOP_LEVEL) as i64, dice.random_range(0..2));
        let experience = (level.pow(3) as f64 * 133.1).round();
        let Place { map, tiles, .. } = haunts.pick(rank, &mut dice);
        let (x, y) = tiles.choose(&mut dice).unwrap();
        *crowds.entry(*map).or_default() += 1;
        sql += &enrolment(id, &name, (*map, *x, *y));
        // A login cuts the HP and TP down to the character's most.
        writeln!(
            sql,
            "UPDATE characters SET gender = {gender}, level = {level}, experience = {experience},
                 strength = 2 * {level}, agility = {level} / 4, constitution = {level} * 3 / 4,
                 hp = 60000, tp = 60000 WHERE id = {id};"
        )
        .unwrap();
        sql += &belongings(survey, id, (level, gender), &mut dice);
        sql += &quests(survey, id, &mut dice);
    }
    sql +=
        &format!("UPDATE counters SET value = {players} WHERE name IN ('account', 'character');");
    host.sql(&(sql + "COMMIT")).await;
    host.ok(&["ledger", "accept", "--reason", "what the swarm's characters start with"]);
    let most = crowds.values().max().unwrap();
    println!("The {players} players start on {} maps, with {most} on the busiest.", crowds.len());
}

fn belongings(
    survey: &Survey,
    id: usize,
    (level, gender): (i64, i64),
    dice: &mut Pcg64Mcg,
) -> String {
    let fitting =
        survey.gear.iter().filter(|it| it.level <= level && it.gender != Some(1 - gender));
    let (fitting, mut sql) = (Vec::from_iter(fitting), String::new());
    for slot in 0..SLOTS.len() {
        let choices = Vec::from_iter(fitting.iter().filter(|gear| gear.slot == slot));
        if let Some(gear) = choices.choose(dice).filter(|_| dice.random_ratio(3, 4)) {
            writeln!(sql, "INSERT INTO equipment VALUES ({id}, {slot}, {});", gear.id).unwrap();
        }
    }
    let mut held = BTreeMap::from_iter(fitting.sample(dice, SPARE_GEAR).map(|gear| (gear.id, 1)));
    held.extend(survey.wares.sample(dice, KINDS_OF_WARES).map(|item| (*item, 1)));
    held.insert(1, level * dice.random_range(200..2000));
    for (item, amount) in held {
        writeln!(sql, "INSERT INTO inventory VALUES ({id}, {item}, {amount});").unwrap();
    }
    sql
}

fn quests(survey: &Survey, id: usize, dice: &mut Pcg64Mcg) -> String {
    let rows = survey.quests.sample(dice, QUESTS_UNDER_WAY).map(|(quest, states)| {
        let state = states.choose(dice).unwrap().replace('\'', "''");
        format!(
            "INSERT INTO quests (character_id, quest_id, state, is_finished, tallies, done_today, done_at_ms)
             VALUES ({id}, {quest}, '{state}', 0, '{{}}', 0, 0);"
        )
    });
    rows.collect()
}
