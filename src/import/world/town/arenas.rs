//! Arenas, from `arenas.ini` or `Arenas.ron`.

use std::collections::BTreeSet;
use std::fmt::Write;

use serde::Deserialize;

use super::fault;
use crate::content::Spot;
use crate::content::report::{Place, Report};
use crate::content::town::{MAX_ARENA_SECONDS, MAX_GATES};
use crate::import::world::ini::Ini;
use crate::import::world::maps::Maps;
use crate::import::world::setup::Setup;
use crate::import::world::source::{Source, place};
use crate::protocol::geometry::at;

const OFF: [&str; 5] = ["no", "false", "disabled", "0", ""];

#[derive(Clone, Copy, Deserialize)]
struct Tile {
    x: i32,
    y: i32,
}

#[derive(Deserialize)]
struct Gate {
    from: Tile,
    to: Tile,
}

/// With reoserv's names.
#[derive(Deserialize)]
pub(super) struct Found {
    map: i32,
    /// In seconds.
    rate: i64,
    block: i64,
    spawns: Vec<Gate>,
    #[serde(skip)]
    place: Place,
}

#[derive(Deserialize)]
struct Ron {
    arenas: Option<Vec<Found>>,
}

pub(super) fn find(source: &mut Source, setup: &Setup) -> Vec<Found> {
    let mut sources = Vec::new();
    if let Some((path, ini)) = setup.data_ini(source, "ArenasFile", "arenas.ini") {
        sources.push((path, from_ini(&ini, &mut source.report)));
    }
    // An overlay's list replaces the other whole.
    let mut layers = setup.ron::<Ron>(source, "Arenas").into_iter();
    if let Some((path, _, ron)) = layers.rfind(|(.., ron)| ron.arenas.is_some()) {
        let arenas = ron.arenas.into_iter().flatten();
        let arenas = arenas.map(|arena| Found { place: place(&path), ..arena }).collect();
        sources.push((path, arenas));
    }
    source.first_with_rows("arenas", sources)
}

fn from_ini(ini: &Ini, report: &mut Report) -> Vec<Found> {
    let mut arenas = Vec::new();
    for (name, entry) in &ini.entries {
        let parts = name.split_once('.').and_then(|(id, field)| {
            Some((id.parse::<i32>().ok().filter(|map| map.to_string() == id)?, field))
        });
        match parts {
            Some((map, "enabled")) if entry.is_on() => {
                arenas.push(ini_arena(ini, map, &entry.place, report))
            }
            Some((_, "enabled")) if OFF.iter().any(|it| entry.value.eq_ignore_ascii_case(it)) => {}
            Some((_, "enabled")) => report.warn(
                entry.place.clone(),
                format!(
                    "{:?} is neither yes nor no; the arena is left out, as EOSERV leaves it off",
                    entry.value
                ),
            ),
            Some((map, "time" | "block" | "spawns"))
                if ini.entries.contains_key(&format!("{map}.enabled")) => {}
            _ => report.warn(entry.place.clone(), format!("the key {name:?} is not imported")),
        }
    }
    arenas.sort_by_key(|arena| arena.map);
    arenas
}

fn ini_arena(ini: &Ini, map: i32, place: &Place, report: &mut Report) -> Found {
    let [rate, block] = ["time", "block"]
        .map(|field| ini.number(&format!("{map}.{field}"), report).unwrap_or(0.0) as i64);
    let entry = ini.get(&format!("{map}.spawns"));
    let numbers = entry.map(|entry| entry.numbers(report)).unwrap_or_default();
    let place = entry.map_or(place, |entry| &entry.place).clone();
    let (mut rows, spare) = numbers.as_chunks::<4>();
    if !spare.is_empty() {
        report.warn(
            place.clone(),
            format!("{map}.spawns has {} numbers, not whole rows of 4; they are skipped, as EOSERV skips them", numbers.len()),
        );
        rows = &[];
    }
    let tile = |x: f64, y: f64| Tile { x: x as i32, y: y as i32 };
    let spawns = rows.iter().map(|&[a, b, x, y]| Gate { from: tile(a, b), to: tile(x, y) });
    Found { map, rate, block, spawns: spawns.collect(), place }
}

pub(super) fn to_toml(found: &[Found], maps: &Maps, report: &mut Report) -> String {
    let mut taken = BTreeSet::new();
    let entries = found.iter().filter_map(|arena| {
        let Found { map, place, .. } = arena;
        let mut warn =
            |fault: String| report.warn(place.clone(), format!("the arena of map {map} {fault}"));
        let fault = match fault(Spot { map: *map, ..Spot::default() }, maps) {
            Some(_) => "has no such map",
            None if !taken.insert(map) => "is its second",
            None => match entry(arena, maps, &mut warn) {
                None => "has no gate",
                entry => return entry,
            },
        };
        warn(format!("{fault}; it is left out"));
        None
    });
    entries.collect()
}

fn entry(arena: &Found, maps: &Maps, warn: &mut impl FnMut(String)) -> Option<String> {
    let (mut gates, mut waiting_tiles) = (String::new(), BTreeSet::new());
    for Gate { from, to } in &arena.spawns {
        let off = |tile: &Tile| fault(Spot { map: arena.map, tile: at(tile.x, tile.y) }, maps);
        let is_full = waiting_tiles.len() == MAX_GATES;
        let fault = off(from)
            .or(off(to))
            .or(is_full.then(|| format!("the limit is {MAX_GATES}")))
            .or_else(|| {
                (!waiting_tiles.insert((from.x, from.y)))
                    .then(|| "that tile has one already".into())
            });
        let gate = format!("{{ from = [{}, {}], to = [{}, {}] }}", from.x, from.y, to.x, to.y);
        match fault {
            Some(fault) => warn(format!("has the gate {gate}, but {fault}; that is left out")),
            None => drop(writeln!(gates, "  {gate},")),
        }
    }
    waiting_tiles.first()?;
    let limits =
        [("time", arena.rate, MAX_ARENA_SECONDS), ("block", arena.block, MAX_GATES as i64)];
    let [seconds, block] = limits.map(|(what, number, most)| {
        let fitted = number.clamp(1, most);
        if fitted != number {
            warn(format!("has a {what} of {number}, outside 1 to {most}; it becomes {fitted}"));
        }
        fitted
    });
    let map = arena.map;
    Some(format!(
        "\n[[arena]]\nmap = {map}\nseconds = {seconds}\nblock = {block}\ngates = [\n{gates}]\n"
    ))
}
