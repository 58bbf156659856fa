//! Listing, changing and removing a map's spawns, wherever each is written.

use std::sync::{Arc, OnceLock};

use axum::Json;
use axum::extract::Path;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::failure::{Failure, Reply};
use super::who::Who;
use super::world::Outcome;
use super::{Admin, State};
use crate::World;
use crate::content::Content;
use crate::content::drops::percent;
use crate::content::map::{Map, Spawn};
use crate::content::town::FACINGS;
use crate::editor::{Draft, Fields, Finding, Refusal};
use crate::protocol::geometry::pair;

#[derive(Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub(super) struct MapSpawn {
    /// This names the spawn as it is now, so an edit with an old key changes nothing.
    key: String,
    npc: i32,
    name: String,
    at: (i32, i32),
    /// Its other keys, with every entry applied.
    #[cfg_attr(test, ts(type = "Fields"))]
    fields: Fields,
    /// The patrol that it has from its NPC's entry, if it has none of its own.
    npc_patrol: Vec<(i32, i32)>,
    /// The file, and the line if that is text.
    source: String,
}

impl MapSpawn {
    pub fn all(map: &Map, content: &Content) -> Vec<Self> {
        let mut all = Vec::from_iter(map.spawns.iter().map(|it| Self::new(it, map, content)));
        let texts =
            Vec::from_iter(all.iter().map(|it| json!([it.npc, it.at, it.fields]).to_string()));
        for (index, (spawn, text)) in all.iter_mut().zip(&texts).enumerate() {
            // Equal spawns are told apart, and one does not take over the key of one that is removed.
            let [earlier, equal] = [index, texts.len()]
                .map(|count| texts.iter().take(count).filter(|it| *it == text).count());
            let text = format!("{text} {earlier} {equal}");
            spawn.key = format!("{:016x}", xxhash_rust::xxh3::xxh3_64(text.as_bytes()));
        }
        all
    }

    fn new(spawn: &Spawn, map: &Map, content: &Content) -> Self {
        let kind = content.npcs.get(&spawn.npc);
        let mut patrol = Vec::from_iter(spawn.patrol.tiles().map(pair));
        let is_inherited = kind.is_some_and(|kind| spawn.patrol.is_from(kind));
        let npc_patrol = if is_inherited { std::mem::take(&mut patrol) } else { Vec::new() };
        let [hours, event] =
            [&spawn.times.hours, &spawn.times.event].map(|it| it.as_deref().map(|(text, _)| text));
        let [shortest, longest] = spawn.seconds;
        let fields = [
            ("amount", json!(spawn.amount)),
            ("speed", json!(spawn.speed)),
            (
                "respawn_seconds",
                if shortest == longest { json!(shortest) } else { json!(spawn.seconds) },
            ),
            (
                "facing",
                json!(FACINGS.get(i32::from(spawn.facing) as usize).filter(|_| spawn.is_fixed())),
            ),
            ("hours", json!(hours)),
            ("time_zone", json!(spawn.times.zone.map(|zone| zone.name()))),
            ("event", json!(event)),
            (
                "rare",
                json!(spawn.rare.map(|it| json!({ "npc": it.npc, "chance": percent(it.chance) }))),
            ),
            ("patrol", if patrol.is_empty() { Value::Null } else { json!(patrol) }),
        ];
        let given = fields.into_iter().filter(|(_, value)| !value.is_null());
        Self {
            key: String::new(),
            npc: spawn.npc,
            name: kind.map_or("", |kind| &kind.record.name).into(),
            at: pair(spawn.tile),
            fields: given.map(|(key, value)| (key.into(), value)).collect(),
            npc_patrol,
            source: spawn.place.as_deref().unwrap_or(&map.place).to_string(),
        }
    }
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct SpawnEdit {
    fields: Fields,
}

pub(super) async fn save(
    admin: State,
    who: Who,
    Path(spawn): Path<(i32, String)>,
    Json(SpawnEdit { fields }): Json<SpawnEdit>,
) -> Reply<Outcome> {
    edit(&admin, &who, spawn, Some(fields)).await
}

pub(super) async fn remove(
    admin: State,
    who: Who,
    Path(spawn): Path<(i32, String)>,
) -> Reply<Outcome> {
    edit(&admin, &who, spawn, None).await
}

async fn edit(
    admin: &Admin,
    who: &Who,
    (id, key): (i32, String),
    fields: Option<Fields>,
) -> Reply<Outcome> {
    let entry = Arc::new(OnceLock::new());
    let noted = entry.clone();
    let edit = move |world: &World, draft: &mut Draft<'_>| {
        let found = world.content.maps.get(&id).and_then(|map| {
            let position =
                MapSpawn::all(map, &world.content).iter().position(|it| it.key == key)?;
            Some((map, map.spawns.get(position)?))
        });
        let cause = "has no such spawn now; somebody may have changed or removed it";
        let (map, spawn) = found.ok_or_else(|| Refusal::Missing(format!("map {id} {cause}")))?;
        let key = draft.edit_spawn(map, spawn, fields.as_ref())?;
        noted.get_or_init(|| key);
        Ok(())
    };
    let reloaded = admin.server.reload(who.origin("the admin page"), Some(Box::new(edit))).await;
    let refused = |mut refusal| {
        if let Refusal::Broken(findings) = &mut refusal {
            findings.iter_mut().for_each(Finding::name_field_of_a_spawn);
        }
        Failure::of(&refusal, entry.get())
    };
    Ok(Json(reloaded.map_err(refused)?.into()))
}
