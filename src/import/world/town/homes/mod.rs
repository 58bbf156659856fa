//! Mends the source's homes so that they load, with a warning for each change.

mod read;

use std::collections::BTreeSet;

use eolib::protocol::r#pub::NpcType;

pub(super) use self::read::{Found, find};
use crate::content::Spot;
use crate::content::document::quoted;
use crate::content::report::Report;
use crate::content::town::{Home, MAX_HOMES, QUESTIONS};
use crate::content::traits::{MAX_LABEL_CHARS, MAX_LEVEL};
use crate::import::world::keepers::keepers;
use crate::import::world::maps::Maps;
use crate::import::world::pubs::{Pub, Pubs};
use crate::import::world::setup::Setup;
use crate::import::world::write;
use crate::protocol::{MAX_CHAR, text};

pub(super) fn to_toml(
    found: &[Found],
    setup: &Setup,
    pubs: &Pubs,
    maps: &Maps,
    start: Option<Spot>,
    report: &mut Report,
) -> String {
    let has_default = found.iter().any(|found| found.home.from_level.is_some());
    let mut rescue = (!has_default).then(|| rescue(setup)).flatten();
    if let Some(lost) = rescue.take_if(|it| maps.fault(it.home.spawn).is_some()) {
        let keys = "new_character.home, rescue.map, rescue.x and rescue.y";
        let spot = lost.home.spawn;
        report.warn(lost.place, format!("{keys} are not carried over, since there is no {spot}"));
    }
    let mut found = Vec::from_iter(found.iter().chain(&rescue));
    if let Some(extra) = found.get(MAX_HOMES) {
        let message = format!("a world has at most {MAX_HOMES} homes; the rest are left out");
        report.warn(&extra.place, message);
    }
    found.truncate(MAX_HOMES);
    let keys = Vec::from_iter(found.iter().map(|it| (it.keeper, it.keyed, &it.place)));
    let keepers = keepers(&keys, NpcType::Inn, pubs, report);
    let mut taken = BTreeSet::new();
    let entries = found.iter().zip(keepers).map(|(Found { home, place, .. }, npcs)| {
        let mut warn = |fault: String| report.warn(place, format!("home {:?} {fault}", home.key));
        let mut home = Home { npcs, ..home.clone() };
        mend_words(&mut home, &mut taken, &mut warn);
        mend_places(&mut home, maps, start, &mut warn);
        entry(&home, &pubs.npcs)
    });
    entries.collect()
}

/// Returns the home where reoserv respawns characters whose home matches no inn.
fn rescue(setup: &Setup) -> Option<Found> {
    let name = setup.old.given("new_character.home")?.value.clone();
    let (spawn, place) =
        setup.spot(["rescue.map", "rescue.x", "rescue.y"], &mut Report::default())?;
    let home = Home { key: name.clone(), name, spawn, from_level: Some(0), ..Home::default() };
    Some(Found { home, place, ..Found::default() })
}

/// Mends a home's key, name and questions. `taken` has the keys so far, in lower case.
fn mend_words(home: &mut Home, taken: &mut BTreeSet<String>, warn: &mut impl FnMut(String)) {
    home.questions.retain(|(ask, answer)| !ask.is_empty() || !answer.is_empty());
    let before = home.clone();
    for label in [&mut home.key, &mut home.name] {
        *label = text::clean(label, MAX_LABEL_CHARS);
        if label.trim().is_empty() {
            *label = "Home".into();
        }
    }
    home.questions.truncate(QUESTIONS);
    for words in home.questions.iter_mut().flat_map(|(ask, answer)| [ask, answer]) {
        *words = text::clean(words, MAX_CHAR as usize);
    }
    if *home != before {
        warn("has a name or questions that clients cannot be sent; they are cut or mended".into());
    }
    if !taken.insert(home.key.to_ascii_lowercase()) {
        let stem = text::clean(&home.key, MAX_LABEL_CHARS - 5);
        let mut numbered = (2..).map(|number| format!("{stem} {number}"));
        home.key = numbered.find(|key| taken.insert(key.to_ascii_lowercase())).unwrap_or(stem);
        warn(format!("has the key of an earlier one; its own becomes {:?}", home.key));
    }
}

/// Mends a home's tiles. A home is never left out for a bad tile, since it may have citizens.
fn mend_places(home: &mut Home, maps: &Maps, start: Option<Spot>, warn: &mut impl FnMut(String)) {
    if let Some(fault) = maps.fault(home.spawn) {
        let instead = start.unwrap_or(Spot { map: 1, ..Spot::default() });
        warn(format!("is on {}, but {fault}; it moves to {instead}", home.spawn));
        home.spawn = instead;
    }
    for (what, spot) in [("later spawn", &mut home.later_spawn), ("room", &mut home.room)] {
        if let Some((lost, fault)) = spot.and_then(|spot| Some((spot, maps.fault(spot)?))) {
            warn(format!("has its {what} on {lost}, but {fault}; that is left out"));
            *spot = None;
        }
    }
    if let Some(level) = home.from_level.take_if(|level| *level > MAX_LEVEL) {
        warn(format!("is the home from level {level}, which nobody reaches; that is left out"));
    }
}

fn entry(home: &Home, npcs: &Pub) -> String {
    let (key, name) = (quoted(&home.key), quoted(&home.name));
    let mut toml = format!("\n[[home]]\nkey = {key}\nname = {name}\n");
    let spots =
        [("spawn", Some(home.spawn)), ("later_spawn", home.later_spawn), ("room", home.room)];
    for (key, spot) in spots {
        toml.extend(spot.map(|spot| format!("{key} = {}\n", write::spot(spot))));
    }
    toml.extend(home.from_level.map(|level| format!("from_level = {level}\n")));
    toml += &npcs.list("npcs", home.npcs.iter().copied());
    let questions = home.questions.iter().map(|(ask, answer)| {
        format!("{{ ask = {}, answer = {} }},\n", quoted(ask), quoted(answer))
    });
    toml + &write::list("questions", questions)
}
