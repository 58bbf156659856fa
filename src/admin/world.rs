//! The world as a whole: what it holds, how it is running, and reloading it.

use std::collections::{BTreeMap, BTreeSet};
use std::time::Duration;

use axum::Json;
use futures_util::future::join_all;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::State;
use super::failure::{Problem, Reply, problems};
use super::who::{Who, You};
use crate::World;
use crate::content::commands::Verb;
use crate::content::event::Event;
use crate::content::pubs::schema::{Kind, NPCS};
use crate::editor::Draft;
use crate::records::Health;
use crate::server::Reloaded;
use crate::sim::{LivePlayer, MapSim};

/// What a reload or an edit changed.
#[derive(Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub(super) struct Outcome {
    changes: Vec<String>,
    /// The notes say what has not taken effect yet.
    notes: Vec<String>,
}

impl From<Reloaded> for Outcome {
    fn from(Reloaded { changes, notes, .. }: Reloaded) -> Self {
        Self { changes, notes }
    }
}

#[derive(Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub(super) struct Named {
    id: i32,
    name: String,
}

impl Named {
    pub fn new(id: i32, name: &str) -> Self {
        Self { id, name: name.into() }
    }
}

#[derive(Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub(super) struct EventRow {
    name: String,
    on: bool,
    /// The next start of an event that is off, unless it is over for good.
    starts_ms: Option<i64>,
    /// The end of an event that is on.
    ends_ms: Option<i64>,
    experience_multiplier: f64,
    drop_multiplier: f64,
}

impl EventRow {
    pub fn new(event: &Event, now_ms: i64) -> Self {
        let span = event.schedule.span_at(now_ms);
        Self {
            name: event.name.clone(),
            on: span.is_on,
            starts_ms: (!span.is_on && span.until_ms < i64::MAX).then_some(span.until_ms),
            ends_ms: span.is_on.then_some(span.until_ms),
            experience_multiplier: event.experience_multiplier,
            drop_multiplier: event.drop_multiplier,
        }
    }
}

#[derive(Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub(super) struct WorldSummary {
    /// The reason why this admin cannot edit the world, if there is one.
    read_only: Option<String>,
    start_map: i32,
    drop_multiplier: f64,
    items: Vec<Named>,
    npcs: Vec<Named>,
    spells: Vec<Named>,
    classes: Vec<Named>,
    quests: Vec<Named>,
    maps: Vec<Named>,
    drop_tables: Vec<String>,
    events: Vec<EventRow>,
    archetypes: Vec<String>,
    /// The words that each of an NPC's keys takes.
    words: BTreeMap<&'static str, Vec<&'static str>>,
}

pub(super) async fn show(admin: State, who: Who) -> Json<WorldSummary> {
    let world = admin.server.world();
    let (content, now_ms) = (&world.content, admin.server.now_ms());
    let words = NPCS.fields.iter().filter_map(|field| {
        let Kind::Words(words) = field.kind else { return None };
        Some((field.key, words.iter().copied().filter(|word| !word.is_empty()).collect()))
    });
    Json(WorldSummary {
        read_only: who.refusal(Verb::Reload).or(world.path_of("config.toml").err()),
        start_map: content.start.map,
        drop_multiplier: content.rules.drop_multiplier,
        items: content.items.iter().map(|(id, item)| Named::new(*id, &item.name)).collect(),
        npcs: content.npcs.values().map(|kind| Named::new(kind.id, &kind.record.name)).collect(),
        spells: content.spells.iter().map(|(id, spell)| Named::new(*id, &spell.name)).collect(),
        classes: content.classes.iter().map(|(id, class)| Named::new(*id, &class.name)).collect(),
        quests: content.quests.iter().map(|quest| Named::new(quest.id, &quest.name)).collect(),
        maps: content.maps.values().map(|map| Named::new(map.id, &map.name)).collect(),
        drop_tables: content.drop_tables.iter().map(|table| table.name.clone()).collect(),
        events: content.events.iter().map(|(_, event)| EventRow::new(event, now_ms)).collect(),
        archetypes: content.archetypes.clone(),
        words: words.collect(),
    })
}

#[derive(Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub(super) struct Status {
    release: &'static str,
    you: You,
    /// A hash of the world's files.
    content: String,
    /// The names of the events that are on.
    events_on: Vec<String>,
    online: Vec<LivePlayer>,
    ticks: TickTimes,
    save_lag_ms: f64,
    /// Whether play is paused because the database is behind.
    paused: bool,
    /// The folder to which this admin can write the built-in world, if that is the one being served.
    starter_folder: Option<String>,
    /// The errors for which the files on disk are not being served.
    problems: Vec<Problem>,
}

/// The ticks of all maps in the last minute.
#[derive(Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
struct TickTimes {
    count: u32,
    mean_ms: f64,
    max_ms: f64,
}

pub(super) async fn status(admin: State, who: Who) -> Json<Status> {
    let server = &admin.server;
    // The ids are sorted only once the hub is unlocked.
    let occupied = Vec::from_iter(server.hub().online().map(|listing| listing.map));
    let occupied = BTreeSet::from_iter(occupied);
    let rosters = join_all(occupied.into_iter().map(|map| server.look(map, MapSim::roster))).await;
    let ticks = server.ticks_in_last_minute();
    let millis = |time: Duration| time.as_secs_f64() * 1000.0;
    let world = server.world();
    let events = &world.content.events;
    let folder = world.starter_folder().filter(|_| who.may(Verb::Reload));
    Json(Status {
        release: env!("CARGO_PKG_VERSION"),
        you: who.describe(),
        content: format!("{:016x}", world.content_hash()),
        events_on: events.among(events.at(server.now_ms()).on).map(|it| it.name.clone()).collect(),
        online: rosters.into_iter().flatten().flatten().collect(),
        ticks: TickTimes {
            count: ticks.count,
            mean_ms: millis(ticks.total / ticks.count.max(1)),
            max_ms: millis(ticks.longest),
        },
        save_lag_ms: millis(server.save_lag()),
        paused: server.store_health() != Health::Keeping,
        starter_folder: folder.map(|folder| folder.display().to_string()),
        problems: problems(&server.reload_errors(), None),
    })
}

pub(super) async fn reload(admin: State, who: Who) -> Reply<Outcome> {
    Ok(Json(admin.server.reload(who.origin("a reload from the page"), None).await?.into()))
}

#[derive(Deserialize)]
pub(super) struct Setting {
    value: Value,
}

pub(super) async fn set_drop_multiplier(
    admin: State,
    who: Who,
    Json(Setting { value }): Json<Setting>,
) -> Reply<Outcome> {
    let edit = move |_: &World, draft: &mut Draft<'_>| {
        draft.configure("rules.drop_multiplier", Some(&value).filter(|value| !value.is_null()))
    };
    Ok(Json(admin.server.reload(who.origin("the admin page"), Some(Box::new(edit))).await?.into()))
}
