//! Homes as each source spells them. reoserv and the pubs call them inns.

use std::collections::BTreeMap;

use serde_json::Value;

use crate::content::Spot;
use crate::content::report::{Place, Report};
use crate::content::town::{Home, QUESTIONS};
use crate::import::world::ini::{Entry, Ini};
use crate::import::world::json::{self, Record};
use crate::import::world::keepers::Keyed;
use crate::import::world::server_pubs::{self, Cursor, Dialect};
use crate::import::world::setup::{Setup, spot};
use crate::import::world::source::{Source, child};
use crate::import::world::tables::Tables;
use crate::protocol::geometry::at;
use crate::protocol::text;

#[derive(Clone, Default)]
pub(super) struct Found {
    /// Without its NPCs.
    pub home: Home,
    pub keeper: Option<i32>,
    pub keyed: Keyed,
    pub place: Place,
}

pub(super) fn find(source: &mut Source, setup: &Setup, tables: &Tables) -> Vec<Found> {
    let mut sources = Vec::new();
    if let Some((path, ini)) = setup.data_ini(source, "HomeFile", "home.ini") {
        sources.push((path, from_ini(&ini, &mut source.report)));
    }
    let uses_json = setup.generate_pub || tables.npcs().json.is_some();
    let mut of_inns = Vec::new();
    if let Some(path) = child(&source.pubs, "inns").filter(|_| uses_json) {
        let records = json::read_folder(source, &path);
        of_inns.push((path, records.iter().map(|it| from_json(it, &mut source.report)).collect()));
    }
    of_inns.extend(server_pubs::read(
        source,
        ["serv_inns.epf", "din001.eid"],
        ["EID"; 2],
        from_pub,
    ));
    for (_, inns) in &mut of_inns {
        // Pub editors start a file with one blank record.
        inns.retain(|inn| !inn.home.name.is_empty() || inn.home.spawn.map != 0);
        choose_default(inns, setup);
    }
    sources.extend(of_inns);
    source.first_with_rows("homes", sources)
}

/// The one that reoserv gives new characters. Without its settings, the one that the pub files
/// under 0, or else the one with the usual name.
fn choose_default(inns: &mut [Found], setup: &Setup) {
    let named = |name: &str| inns.iter().position(|inn| inn.home.name == name);
    let position = match setup.text(["new_character", "home"]) {
        Some(name) => named(&name),
        None => inns.iter().position(|inn| inn.keeper == Some(0)).or(named("Wanderer")),
    };
    if let Some(inn) = position.and_then(|position| inns.get_mut(position)) {
        inn.home.from_level = Some(0);
    }
}

fn from_ini(ini: &Ini, report: &mut Report) -> Vec<Found> {
    let version = ini.number("Version", report).unwrap_or(1.0);
    let keyed = if version < 2.0 { Keyed::ByNpc } else { Keyed::ByBehavior };
    let (mut places, mut levels) = (BTreeMap::new(), BTreeMap::new());
    for (name, entry) in ini.entries.iter().filter(|(name, _)| *name != "Version") {
        match name.split_once('.') {
            Some(("level", level)) if level.parse::<u32>().is_ok() => {
                levels.insert(level.parse().unwrap_or(i32::MAX), entry);
            }
            Some((
                key,
                "name" | "location" | "innkeeper" | "sleep" | "question1" | "question2"
                | "question3" | "answer1" | "answer2" | "answer3",
            )) => drop(places.insert(key, &entry.place)),
            _ => report.warn(entry.place.clone(), format!("the key {name:?} is not imported")),
        }
    }
    let homes = places.into_iter().map(|(key, place)| ini_home(ini, key, keyed, place, report));
    let mut homes = Vec::from_iter(homes);
    homes.sort_by_key(|found| found.place.line);
    for (level, Entry { value, place }) in levels {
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
        report.warn(place.clone(), format!("{value:?} {fault}; this line is skipped"));
    }
    homes
}

fn ini_home(ini: &Ini, key: &str, keyed: Keyed, place: &Place, report: &mut Report) -> Found {
    let get = |field: &str| ini.get(&format!("{key}.{field}"));
    let words = |field: &str| get(field).map(|entry| entry.value.clone()).unwrap_or_default();
    let [spawn, sleep] = ["location", "sleep"].map(|field| {
        let mut numbers = get(field)?.numbers(report).into_iter();
        Some(spot(std::array::from_fn(|_| numbers.next().unwrap_or(0.0))))
    });
    let keeper = get("innkeeper").map(|entry| entry.number(report) as i32);
    let question =
        |number| (words(&format!("question{number}")), words(&format!("answer{number}")));
    let home = Home {
        key: key.into(),
        name: get("name").map_or(key, |entry| &entry.value).into(),
        spawn: spawn.unwrap_or_default(),
        // `sleep` is a fork's key, and this is its default there.
        room: sleep.or(spawn.filter(|_| keeper.is_some())),
        questions: (1..=QUESTIONS).map(question).collect(),
        ..Home::default()
    };
    Found { home, keeper, keyed, place: get("location").map_or(place, |it| &it.place).clone() }
}

/// Its citizens are saved with its name. Of the spawn, the room and the later spawn, map 0 is none.
fn inn(
    name: String,
    spots: [[i32; 3]; 3],
    has_later: bool,
    questions: Vec<(String, String)>,
) -> Home {
    let [spawn, room, later] = spots.map(|[map, x, y]| Spot { map, tile: at(x, y) });
    let [room, later] = [room, later].map(|spot| Some(spot).filter(|spot| spot.map != 0));
    let later_spawn = later.filter(|_| has_later);
    Home { key: name.clone(), name, spawn, later_spawn, room, questions, ..Home::default() }
}

fn from_json(record: &Record, report: &mut Report) -> Found {
    let Record { place, value } = record;
    let words =
        |value: &Value, key| value.get(key).and_then(Value::as_str).unwrap_or_default().into();
    let has_later = value.get("alternate_spawn_enabled") == Some(&Value::Bool(true));
    let mut numbers = |keys: &[&str]| {
        json::numbers(
            value,
            &Vec::from_iter(keys.iter().map(|key| (*key, i32::MAX))),
            place,
            report,
        )
    };
    let keeper = numbers(&["behavior_id"]).pop();
    let spots = [("spawn", true), ("sleep", true), ("alternate_spawn", has_later)].map(
        |(stem, is_read)| {
            let keys = ["map", "x", "y"].map(|axis| format!("{stem}_{axis}"));
            let read = is_read.then(|| numbers(&keys.each_ref().map(String::as_str)));
            read.and_then(|numbers| numbers.try_into().ok()).unwrap_or_default()
        },
    );
    let questions = record.list("questions").iter();
    let questions = questions.map(|row| (words(row, "question"), words(row, "answer"))).collect();
    let home = inn(words(value, "name"), spots, has_later, questions);
    Found { home, keeper, keyed: Keyed::ByBehavior, place: place.clone() }
}

fn pub_text(cursor: &mut Cursor<'_>) -> Option<String> {
    let length = cursor.number(1)?;
    cursor.bytes(length).map(text::from_bytes)
}

fn from_pub(cursor: &mut Cursor<'_>, dialect: Dialect, place: &Place) -> Option<Found> {
    const SPOT: [i32; 3] = [2, 1, 1];
    let (keeper, name) = (cursor.number(2)?, pub_text(cursor)?);
    let (spawn, room, has_later, keyed) = match dialect {
        Dialect::Classic => {
            (cursor.numbers(SPOT)?, cursor.numbers(SPOT)?, cursor.number(1)?, Keyed::ByBehavior)
        }
        Dialect::Epf => {
            // First comes a price, which no server reads.
            let [_, room @ ..] = cursor.numbers([3, 2, 1, 1])?;
            (cursor.numbers(SPOT)?, room, cursor.number(2)?, Keyed::InDoubt)
        }
    };
    let later = cursor.numbers(SPOT)?;
    let asked = if dialect == Dialect::Epf { cursor.number(1)? as usize } else { QUESTIONS };
    let questions = (0..asked).map(|_| Some((pub_text(cursor)?, pub_text(cursor)?)));
    let home = inn(name, [spawn, room, later], has_later != 0, questions.collect::<Option<_>>()?);
    Some(Found { home, keeper: Some(keeper), keyed, place: place.clone() })
}
