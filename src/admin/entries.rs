//! Listing, showing, trying and changing NPCs and shared drop tables.

use axum::Json;
use axum::extract::Path;
use serde::Deserialize;
use serde_json::{Value, json};
use tokio::task::spawn_blocking;

use super::State;
use super::failure::{Answer, Failure, problems};
use super::world::outcome;
use crate::World;
use crate::content::Content;
use crate::content::drops::{Haunt, Loot};
use crate::content::pubs::schema::NPCS;
use crate::editor::{self, Draft, Fields, Key, Refusal, version};

/// A route names one or the other.
#[derive(Deserialize)]
pub(super) struct Named {
    id: Option<i32>,
    name: Option<String>,
}

impl Named {
    fn key(&self, content: &Content) -> Result<Key, Failure> {
        let Some(name) = &self.name else { return Ok(Key::Npc(self.id.unwrap_or(0))) };
        Key::of_drop_table(content, name).map_err(Failure::missing)
    }
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Amendment {
    version: Option<String>,
    fields: Fields,
}

pub(super) async fn list_npcs(admin: State) -> Result<Json<Value>, Failure> {
    let world = admin.shared.world();
    spawn_blocking(move || summarise_npcs(&world)).await.map_err(Failure::unavailable)
}

fn summarise_npcs(World { content, .. }: &World) -> Json<Value> {
    let rows = content.npcs.values().map(|kind| {
        let (record, haunts) = (&kind.record, content.haunts(kind));
        let chance = |loot: &Loot<'_>| loot.odds().iter().fold(0.0, |sum, odds| sum + odds.chance);
        let items = haunts.iter().flat_map(|haunt| haunt.loot.table.rows()).map(|row| content.item_name(row.item));
        json!({
            "id": kind.id,
            "name": record.name,
            "type": NPCS.word("type", record.r#type.into()),
            "brain": kind.first_phase.brain.name(),
            "level": record.level,
            "hp": record.hp,
            "min_damage": record.min_damage,
            "max_damage": record.max_damage,
            "experience": record.experience,
            "spawned": haunts.iter().flat_map(|haunt| &haunt.maps).map(|(_, count)| count).sum::<i32>(),
            "drop_chance": haunts.first().map(|haunt| chance(&haunt.loot)),
            "items": std::collections::BTreeSet::from_iter(items),
        })
    });
    Json(rows.collect())
}

pub(super) async fn list_drop_tables(admin: State) -> Json<Value> {
    let content = admin.shared.world().content;
    let rows = content.drop_tables.iter().enumerate().map(|(position, table)| {
        let naming = content.npcs.values().filter(|kind| kind.drop_tables.contains(&position));
        json!({
            "name": table.name,
            "global": table.is_global,
            "maps": table.maps,
            "npcs": Vec::from_iter(naming.map(|kind| kind.id)),
            "rows": table.drops.rows().len(),
        })
    });
    Json(rows.collect())
}

/// The true odds, for each set of maps that has its own.
fn loot(content: &Content, key: &Key) -> Value {
    let group = |haunt: Haunt<'_>| {
        let (loot, maps) = (&haunt.loot, haunt.maps_json(content));
        let drops = loot.odds().into_iter().map(|odds| odds.to_json(Some(content)));
        json!({ "maps": maps, "scaled_from": loot.is_scaled().then_some(loot.wanted), "drops": Value::from_iter(drops) })
    };
    match key {
        Key::Npc(id) => {
            let haunts = content.npcs.get(id).map(|kind| content.haunts(kind)).unwrap_or_default();
            haunts.into_iter().map(group).collect()
        }
        _ => {
            let tables = content
                .drop_tables
                .iter()
                .filter(|table| Key::DropTable(table.name.clone()) == *key);
            tables
                .map(|table| {
                    group(Haunt {
                        maps: Vec::new(),
                        loot: content.combine(vec![(None, &table.drops)]),
                    })
                })
                .collect()
        }
    }
}

fn describe(world: &World, key: &Key) -> Result<Value, Refusal> {
    let entry = editor::entry(world, key)?;
    Ok(json!({
        "file": entry.file,
        "version": version(world, &entry.file),
        "fields": entry.fields,
        "loot": loot(&world.content, key),
    }))
}

pub(super) async fn show(admin: State, Path(named): Path<Named>) -> Answer {
    let world = admin.shared.world();
    let key = named.key(&world.content)?;
    Ok(Json(spawn_blocking(move || describe(&world, &key)).await.map_err(Failure::unavailable)??))
}

/// A broken edit is an answer here, and no failure.
pub(super) async fn preview(
    admin: State,
    Path(named): Path<Named>,
    Json(amendment): Json<Amendment>,
) -> Answer {
    let turn = admin.previews.clone().acquire_owned().await.map_err(Failure::unavailable)?;
    let world = admin.shared.world();
    let key = named.key(&world.content)?;
    let tried = spawn_blocking(move || {
        let (_turn, mut draft) = (turn, Draft::new(&world));
        draft.amend(&key, &amendment.fields)?;
        let (loot, findings) = match draft.check() {
            Ok((new, warnings)) => (loot(&new.content, &key), warnings),
            Err(Refusal::Broken(findings)) => (Value::Null, findings),
            Err(other) => return Err(other),
        };
        Ok(
            json!({ "ok": !loot.is_null(), "loot": loot, "problems": problems(&findings, Some(&key)) }),
        )
    });
    Ok(Json(tried.await.map_err(Failure::unavailable)??))
}

pub(super) async fn change(
    admin: State,
    Path(named): Path<Named>,
    Json(amendment): Json<Amendment>,
) -> Answer {
    let (key, Amendment { version: seen, fields }) =
        (named.key(&admin.shared.world().content)?, amendment);
    let cause = "give the version that came with the entry, so that no other edit is overwritten";
    let seen = seen.ok_or(Refusal::Impossible(cause.into()))?;
    let edited = key.clone();
    let edit = move |world: &World, draft: &mut Draft<'_>| {
        let file = &editor::entry(world, &edited)?.file;
        match version(world, file) == seen {
            true => draft.amend(&edited, &fields),
            false => Err(Refusal::Stale(format!(
                "{file} has changed since this entry was read, so it was not overwritten"
            ))),
        }
    };
    let reloaded = admin.shared.reload("the admin page", Some(Box::new(edit))).await;
    Ok(outcome(reloaded.map_err(|refusal| Failure::of(&refusal, Some(&key)))?))
}
