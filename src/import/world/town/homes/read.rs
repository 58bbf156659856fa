//! Homes as each source spells them. reoserv and the pubs call them inns.

use std::collections::BTreeMap;

use crate::content::Spot;
use crate::content::report::{Place, Report};
use crate::content::town::{Home, QUESTIONS};
use crate::import::world::formats::ini::{Entry, Ini};
use crate::import::world::formats::json::{self, Record, padded};
use crate::import::world::formats::server_pubs::{self, Cursor, Dialect};
use crate::import::world::keepers::Keyed;
use crate::import::world::pubs::Pubs;
use crate::import::world::setup::{Setup, spot};
use crate::import::world::source::Source;
use crate::protocol::geometry::at;

#[derive(Clone, Default)]
pub(crate) struct Found {
    /// The home, still without its NPCs.
    pub home: Home,
    pub keeper: Option<i32>,
    pub keyed: Keyed,
    pub place: Place,
}

pub(crate) fn find(source: &mut Source, setup: &Setup, pubs: &Pubs) -> Vec<Found> {
    let mut copies = Vec::from_iter(setup.data_ini(source, ["HomeFile", "home.ini"], from_ini));
    let mut of_inns = Vec::from_iter(pubs.read_json(source, setup, "inns", from_json));
    let names = ["serv_inns.epf", "din001.eid"];
    of_inns.extend(server_pubs::read(source, names, ["EID"; 2], from_pub));
    for (_, inns) in &mut of_inns {
        // Pub editors start a file with one blank record.
        inns.retain(|inn| !inn.home.name.is_empty() || inn.home.spawn.map != 0);
        choose_default(inns, setup);
    }
    copies.extend(of_inns);
    source.first_with_rows("homes", copies)
}

/// Marks the home that reoserv gives new characters. If the settings name none, it is the home with
/// keeper id 0, or else the one named "Wanderer".
fn choose_default(inns: &mut [Found], setup: &Setup) {
    let named = |name: &str| inns.iter().position(|inn| inn.home.name == name);
    let position = match setup.old.given("new_character.home").map(|entry| entry.value.clone()) {
        Some(name) => named(&name),
        None => inns.iter().position(|inn| inn.keeper == Some(0)).or(named("Wanderer")),
    };
    if let Some(inn) = position.and_then(|position| inns.get_mut(position)) {
        inn.home.from_level = Some(0);
    }
}

fn from_ini(ini: &Ini, report: &mut Report) -> Vec<Found> {
    let keyed = if ini.is_version_1(report) { Keyed::ByNpc } else { Keyed::ByBehavior };
    let (mut places, mut levels) = (BTreeMap::new(), BTreeMap::new());
    for entry in ini.data() {
        match entry.key.split_once('.') {
            Some(("level", level)) if level.parse::<u32>().is_ok() => {
                levels.insert(level.parse().unwrap_or(i32::MAX), entry);
            }
            Some((
                key,
                "name" | "location" | "innkeeper" | "sleep" | "question1" | "question2"
                | "question3" | "answer1" | "answer2" | "answer3",
            )) => drop(places.insert(key, &entry.place)),
            _ => entry.warn_of_unknown_key(report),
        }
    }
    let homes = places.into_iter().map(|(key, place)| ini_home(ini, key, keyed, place, report));
    let mut homes = Vec::from_iter(homes);
    homes.sort_by_key(|found| found.place.line);
    for (level, Entry { value, place, .. }) in levels {
        let fault = match homes.iter_mut().find(|found| found.home.key == *value) {
            None => "is no home's key",
            Some(found) if found.home.from_level.is_some() => {
                "is the home of a lower level already"
            }
            Some(found) => {
                found.home.from_level = Some(level);
                continue;
            }
        };
        report.warn(place, format!("{value:?} {fault}; this line is skipped"));
    }
    homes
}

fn ini_home(ini: &Ini, key: &str, keyed: Keyed, place: &Place, report: &mut Report) -> Found {
    let get = |field: &str| ini.get(&format!("{key}.{field}"));
    let words = |field: &str| get(field).map(|entry| entry.value.clone()).unwrap_or_default();
    let [spawn, sleep] =
        ["location", "sleep"].map(|field| Some(spot(padded(get(field)?.numbers(report)))));
    let keeper = get("innkeeper").map(|entry| entry.number(report) as i32);
    let question =
        |number| (words(&format!("question{number}")), words(&format!("answer{number}")));
    let home = Home {
        key: key.into(),
        name: get("name").map_or(key, |entry| &entry.value).into(),
        spawn: spawn.unwrap_or_default(),
        // The key `sleep` comes from a fork of EOSERV, in which it defaults to the spawn.
        room: sleep.or(spawn.filter(|_| keeper.is_some())),
        questions: (1..=QUESTIONS).map(question).collect(),
        ..Home::default()
    };
    Found { home, keeper, keyed, place: get("location").map_or(place, |it| &it.place).clone() }
}

/// Makes a home whose key is its name. `spots` are the spawn, the room and the later spawn. For the
/// last two, map 0 means none.
fn inn(name: String, spots: [[i32; 3]; 3], questions: Vec<(String, String)>) -> Home {
    let [spawn, room, later] = spots.map(|[map, x, y]| Spot { map, tile: at(x, y) });
    let [room, later_spawn] = [room, later].map(|spot| Some(spot).filter(|spot| spot.map != 0));
    Home { key: name.clone(), name, spawn, later_spawn, room, questions, ..Home::default() }
}

fn from_json(record: &Record, report: &mut Report) -> Found {
    let Record { place, value } = record;
    let has_later = record.is_true("alternate_spawn_enabled");
    let [keeper] = record.numbers(value, ["behavior_id"], report);
    let spawn = record.numbers(value, ["spawn_map", "spawn_x", "spawn_y"], report);
    let room = record.numbers(value, ["sleep_map", "sleep_x", "sleep_y"], report);
    let keys = ["alternate_spawn_map", "alternate_spawn_x", "alternate_spawn_y"];
    let later = if has_later { record.numbers(value, keys, report) } else { [0; 3] };
    let questions = record.list("questions").iter();
    let questions =
        questions.map(|row| (json::string(row, "question"), json::string(row, "answer")));
    let home = inn(json::string(value, "name"), [spawn, room, later], questions.collect());
    Found { home, keeper: Some(keeper), keyed: Keyed::ByBehavior, place: place.clone() }
}

fn from_pub(cursor: &mut Cursor<'_>, dialect: Dialect, place: &Place) -> Option<Found> {
    const SPOT: [i32; 3] = [2, 1, 1];
    let (keeper, name) = (cursor.number(2)?, cursor.text()?);
    let (spawn, room, has_later, keyed) = match dialect {
        Dialect::Classic => {
            (cursor.numbers(SPOT)?, cursor.numbers(SPOT)?, cursor.number(1)?, Keyed::ByBehavior)
        }
        Dialect::Epf => {
            // The first number is a price, which no server reads.
            let [_, room @ ..] = cursor.numbers([3, 2, 1, 1])?;
            (cursor.numbers(SPOT)?, room, cursor.number(2)?, Keyed::InDoubt)
        }
    };
    let later = cursor.numbers(SPOT)?;
    let later = if has_later == 0 { [0; 3] } else { later };
    let asked = if dialect == Dialect::Epf { cursor.number(1)? as usize } else { QUESTIONS };
    let questions = (0..asked).map(|_| Some((cursor.text()?, cursor.text()?)));
    let home = inn(name, [spawn, room, later], questions.collect::<Option<_>>()?);
    Some(Found { home, keeper: Some(keeper), keyed, place: place.clone() })
}
