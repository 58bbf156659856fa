//! Arenas, from `arenas.ini` or `Arenas.ron`.

use std::collections::BTreeSet;

use serde::Deserialize;

use crate::content::Spot;
use crate::content::report::{Located, Place, Report};
use crate::content::town::{MAX_ARENA_SECONDS, MAX_GATES};
use crate::import::world::formats::ini::Ini;
use crate::import::world::maps::Maps;
use crate::import::world::setup::Setup;
use crate::import::world::source::Source;
use crate::import::world::write;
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

/// An arena as the source has it. The fields have reoserv's names.
#[derive(Deserialize)]
pub(super) struct Found {
    map: i32,
    /// The seconds between two bouts.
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
    let mut copies = Vec::from_iter(setup.data_ini(source, ["ArenasFile", "arenas.ini"], from_ini));
    if let Some((path, mut arenas)) = setup.ron_list(source, "Arenas", |ron: Ron| ron.arenas) {
        arenas.iter_mut().for_each(|arena| arena.place = path.place());
        copies.push((path, arenas));
    }
    source.first_with_rows("arenas", copies)
}

fn from_ini(ini: &Ini, report: &mut Report) -> Vec<Found> {
    let mut arenas = Vec::new();
    for entry in ini.entries.values() {
        match entry.id_and_field() {
            Some((map, "enabled")) if entry.is_on() => {
                arenas.push(ini_arena(ini, map, &entry.place, report))
            }
            Some((_, "enabled")) if OFF.iter().any(|it| entry.value.eq_ignore_ascii_case(it)) => {}
            Some((_, "enabled")) => {
                let fault =
                    format!("{:?} is neither yes nor no; the arena is left out", entry.value);
                report.warn(&entry.place, format!("{fault}, as EOSERV leaves it off"))
            }
            Some((map, "time" | "block" | "spawns"))
                if ini.entries.contains_key(&format!("{map}.enabled")) => {}
            _ => entry.warn_of_unknown_key(report),
        }
    }
    arenas.sort_by_key(|arena| arena.map);
    arenas
}

fn ini_arena(ini: &Ini, map: i32, place: &Place, report: &mut Report) -> Found {
    let [rate, block] = ["time", "block"]
        .map(|field| ini.number(&format!("{map}.{field}"), report).unwrap_or(0.0) as i64);
    let entry = ini.get(&format!("{map}.spawns"));
    let place = entry.map_or(place, |entry| &entry.place).clone();
    let rows = entry.map(|entry| entry.rows(report)).unwrap_or_default().into_iter();
    let spawns = rows.map(|[a, b, x, y]| Gate { from: Tile { x: a, y: b }, to: Tile { x, y } });
    Found { map, rate, block, spawns: spawns.collect(), place }
}

pub(super) fn to_toml(found: &[Found], maps: &Maps, report: &mut Report) -> String {
    let mut taken = BTreeSet::new();
    let entries = found.iter().filter_map(|arena| {
        let Found { map, place, .. } = arena;
        let mut warn =
            |fault: String| report.warn(place, format!("the arena of map {map} {fault}"));
        let fault = match maps.fault(Spot { map: *map, ..Spot::default() }) {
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
    let (mut gates, mut waiting_tiles) = (Vec::new(), BTreeSet::new());
    for Gate { from, to } in &arena.spawns {
        let off = |tile: &Tile| maps.fault(Spot { map: arena.map, tile: at(tile.x, tile.y) });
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
            None => gates.push(gate + ",\n"),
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
    let (map, gates) = (arena.map, write::list("gates", gates));
    Some(format!("\n[[arena]]\nmap = {map}\nseconds = {seconds}\nblock = {block}\n{gates}"))
}
