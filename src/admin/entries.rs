//! Listing, showing, previewing and saving NPCs and shared drop tables.

use std::collections::BTreeSet;

use axum::Json;
use axum::extract::Path;
use serde::{Deserialize, Serialize};

use super::failure::{Failure, Problem, Reply, problems};
use super::odds::Loot;
use super::who::Who;
use super::world::Outcome;
use super::{State, in_background};
use crate::World;
use crate::content::Content;
use crate::content::drops::{self, Circumstances, LootGroup, rounded_percent};
use crate::content::npc::NpcKind;
use crate::content::pubs::schema::NPCS;
use crate::editor::{self, Draft, Fields, Key, Refusal, version};

/// The entry that a route names: an NPC by its id, or a drop table by its name.
#[derive(Deserialize)]
pub(super) struct EntryPath {
    id: Option<i32>,
    name: Option<String>,
}

impl EntryPath {
    fn key(&self, content: &Content) -> Result<Key, Failure> {
        let Some(name) = &self.name else { return Ok(Key::Npc(self.id.unwrap_or(0))) };
        Key::of_drop_table(content, name).map_err(Failure::not_found)
    }
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct EntryEdit {
    version: Option<String>,
    fields: Fields,
}

#[derive(Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub(super) struct NpcRow {
    id: i32,
    name: String,
    r#type: String,
    brain: &'static str,
    level: i32,
    hp: i32,
    min_damage: i32,
    max_damage: i32,
    experience: i32,
    spawned: i32,
    /// The chance of any drop, on the first map where it spawns.
    drop_chance: f64,
    drop_percent: String,
    items: BTreeSet<String>,
}

fn npc_row(content: &Content, kind: &NpcKind, now: &Circumstances) -> NpcRow {
    let (record, groups) = (&kind.record, content.loot_groups(kind, now));
    let drop_chance = groups.first().map_or(0.0, |group| 1.0 - group.loot.nothing());
    let rows = groups.iter().flat_map(|group| group.loot.odds()).map(|odds| odds.row);
    NpcRow {
        id: kind.id,
        name: record.name.clone(),
        r#type: NPCS.word("type", record.r#type.into()),
        brain: kind.first_phase.brain.name(),
        level: record.level,
        hp: record.hp,
        min_damage: record.min_damage,
        max_damage: record.max_damage,
        experience: record.experience,
        spawned: groups.iter().flat_map(|group| &group.maps).map(|(_, count)| count).sum(),
        drop_chance,
        drop_percent: rounded_percent(drop_chance),
        items: rows.map(|row| content.item_name(row.item).into()).collect(),
    }
}

pub(super) async fn list_npcs(admin: State) -> Reply<Vec<NpcRow>> {
    let content = admin.server.world().content;
    let now = Circumstances::at(&content, admin.server.now_ms());
    in_background(move || {
        Json(content.npcs.values().map(|it| npc_row(&content, it, &now)).collect())
    })
    .await
}

#[derive(Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub(super) struct TableRow {
    name: String,
    global: bool,
    each_player: bool,
    maps: Vec<i32>,
    /// The NPCs that name this table.
    npcs: Vec<i32>,
    rows: usize,
}

pub(super) async fn list_drop_tables(admin: State) -> Json<Vec<TableRow>> {
    let content = admin.server.world().content;
    let rows = content.drop_tables.iter().enumerate().map(|(position, table)| {
        let users = content.npcs.values().filter(|kind| kind.drop_tables.contains(&position));
        TableRow {
            name: table.name.clone(),
            global: table.is_global,
            each_player: table.is_for_each_player,
            maps: table.maps.iter().copied().collect(),
            npcs: users.map(|kind| kind.id).collect(),
            rows: table.drops.rows().len(),
        }
    });
    Json(rows.collect())
}

/// Returns an entry's true odds, once for each group of maps on which they are the same.
fn loot(content: &Content, key: &Key, now_ms: i64) -> Vec<Loot> {
    let now = &Circumstances::at(content, now_ms);
    let groups = match key {
        Key::Npc(id) => {
            content.npcs.get(id).map(|kind| content.loot_groups(kind, now)).unwrap_or_default()
        }
        _ => {
            let tables = content.drop_tables.iter();
            let named = tables.filter(|table| Key::DropTable(table.name.clone()) == *key);
            let alone = named.map(|table| drops::Loot::new(content, [table.candidates()], now));
            alone.map(|loot| LootGroup { maps: Vec::new(), loot }).collect()
        }
    };
    groups.into_iter().map(|group| Loot::new(content, group, now_ms)).collect()
}

#[derive(Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub(super) struct Entry {
    file: String,
    /// The version of the whole file, which a save must repeat.
    version: String,
    #[cfg_attr(test, ts(type = "Fields"))]
    fields: Fields,
    loot: Vec<Loot>,
}

pub(super) async fn show(admin: State, Path(path): Path<EntryPath>) -> Reply<Entry> {
    let world = admin.server.world();
    let key = path.key(&world.content)?;
    let read = move || {
        let entry = editor::entry(&world, &key)?;
        Ok(Json(Entry {
            file: entry.file.clone(),
            version: version(&world, &entry.file),
            fields: entry.fields.clone(),
            loot: loot(&world.content, &key, admin.server.now_ms()),
        }))
    };
    in_background(read).await?
}

#[derive(Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub(super) struct Preview {
    ok: bool,
    /// The odds that the edit would give, unless it has errors.
    loot: Option<Vec<Loot>>,
    problems: Vec<Problem>,
}

/// Tries an edit without saving it. An edit with errors gets an ordinary reply that lists them.
pub(super) async fn preview(
    admin: State,
    Path(path): Path<EntryPath>,
    Json(edit): Json<EntryEdit>,
) -> Reply<Preview> {
    let turn = admin.previews.clone().acquire_owned().await.map_err(Failure::unavailable)?;
    let world = admin.server.world();
    let key = path.key(&world.content)?;
    let try_edit = move || {
        let (_turn, mut draft) = (turn, Draft::new(&world));
        draft.amend(&key, &edit.fields)?;
        let (loot, findings) = match draft.check() {
            Ok((new, warnings)) => {
                (Some(loot(&new.content, &key, admin.server.now_ms())), warnings)
            }
            Err(Refusal::Broken(findings)) => (None, findings),
            Err(other) => return Err(other.into()),
        };
        Ok(Json(Preview { ok: loot.is_some(), loot, problems: problems(&findings, Some(&key)) }))
    };
    in_background(try_edit).await?
}

pub(super) async fn save(
    admin: State,
    who: Who,
    Path(path): Path<EntryPath>,
    Json(EntryEdit { version: seen, fields }): Json<EntryEdit>,
) -> Reply<Outcome> {
    let key = path.key(&admin.server.world().content)?;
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
    let reloaded = admin.server.reload(who.origin("the admin page"), Some(Box::new(edit))).await;
    Ok(Json(reloaded.map_err(|refusal| Failure::of(&refusal, Some(&key)))?.into()))
}
