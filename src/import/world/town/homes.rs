//! Makes the source's homes into entries that load, with a warning for each change.

use std::collections::BTreeSet;
use std::fmt::Write;

use eolib::protocol::r#pub::NpcType;

use super::fault;
use super::inns::Found;
use crate::content::Spot;
use crate::content::document::quoted;
use crate::content::report::Report;
use crate::content::town::{Home, MAX_HOMES, QUESTIONS};
use crate::content::traits::{MAX_LABEL_CHARS, MAX_LEVEL};
use crate::import::world::keepers::keepers;
use crate::import::world::maps::Maps;
use crate::import::world::setup::{Setup, spot};
use crate::import::world::tables::Tables;
use crate::import::world::write::{self, Labels};
use crate::protocol::{MAX_CHAR, text};

pub(super) fn to_toml(
    found: &[Found],
    setup: &Setup,
    tables: &Tables,
    maps: &Maps,
    start: Option<Spot>,
    report: &mut Report,
) -> String {
    let has_default = found.iter().any(|found| found.home.from_level.is_some());
    let rescue = rescue(setup).filter(|it| !has_default && fault(it.home.spawn, maps).is_none());
    let mut found = Vec::from_iter(found.iter().chain(&rescue));
    if let Some(extra) = found.get(MAX_HOMES) {
        let message = format!("a world has at most {MAX_HOMES} homes; the rest are left out");
        report.warn(extra.place.clone(), message);
    }
    found.truncate(MAX_HOMES);
    let keys = Vec::from_iter(found.iter().map(|it| (it.keeper, it.keyed, &it.place)));
    let keepers = keepers(&keys, NpcType::Inn, tables, report);
    let (labels, mut taken) = (Labels::new(tables.npcs()), BTreeSet::new());
    let entries = found.iter().zip(keepers).map(|(Found { home, place, .. }, npcs)| {
        let mut warn =
            |fault: String| report.warn(place.clone(), format!("home {:?} {fault}", home.key));
        let mut home = Home { npcs, ..home.clone() };
        mend_words(&mut home, &mut taken, &mut warn);
        mend_places(&mut home, maps, start, &mut warn);
        entry(&home, &labels)
    });
    entries.collect()
}

/// Where reoserv respawns those whose home is no inn's name.
fn rescue(setup: &Setup) -> Option<Found> {
    let name = setup.text(["new_character", "home"])?;
    let [map, x, y] = ["map", "x", "y"].map(|key| setup.number(["rescue", key]));
    let spawn = spot([map?, x?, y?]);
    let home = Home { key: name.clone(), name, spawn, from_level: Some(0), ..Home::default() };
    Some(Found { home, place: setup.place.clone(), ..Found::default() })
}

/// `taken` has the keys so far, in lower case.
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

/// A home is never left out for a bad tile, since it may have citizens.
fn mend_places(home: &mut Home, maps: &Maps, start: Option<Spot>, warn: &mut impl FnMut(String)) {
    if let Some(fault) = fault(home.spawn, maps) {
        let instead = start.unwrap_or(Spot { map: 1, ..Spot::default() });
        warn(format!("is on {}, but {fault}; it moves to {instead}", home.spawn));
        home.spawn = instead;
    }
    for (what, spot) in [("later spawn", &mut home.later_spawn), ("room", &mut home.room)] {
        if let Some((lost, fault)) = spot.and_then(|spot| Some((spot, fault(spot, maps)?))) {
            warn(format!("has its {what} on {lost}, but {fault}; that is left out"));
            *spot = None;
        }
    }
    if let Some(level) = home.from_level.take_if(|level| *level > MAX_LEVEL) {
        warn(format!("is the home from level {level}, which nobody reaches; that is left out"));
    }
}

fn entry(home: &Home, labels: &Labels<'_>) -> String {
    let (key, name) = (quoted(&home.key), quoted(&home.name));
    let mut toml = format!("\n[[home]]\nkey = {key}\nname = {name}\n");
    let spots =
        [("spawn", Some(home.spawn)), ("later_spawn", home.later_spawn), ("room", home.room)];
    for (key, spot) in spots {
        toml.extend(spot.map(|spot| format!("{key} = {}\n", write::spot(spot))));
    }
    toml.extend(home.from_level.map(|level| format!("from_level = {level}\n")));
    toml += &labels.list("npcs", home.npcs.iter().copied());
    if !home.questions.is_empty() {
        toml += "questions = [\n";
        for (ask, answer) in &home.questions {
            let _ = writeln!(toml, "  {{ ask = {}, answer = {} }},", quoted(ask), quoted(answer));
        }
        toml += "]\n";
    }
    toml
}
