//! The kinds of entry, and the list of each kind.

use std::collections::BTreeSet;

use axum::Json;
use axum::response::{IntoResponse, Response};
use serde::Serialize;
use serde_json::Value;

use super::entry_path::EntryPath;
use super::failure::Failure;
use super::{State, in_background};
use crate::World;
use crate::content::Content;
use crate::content::drops::{Circumstances, rounded_percent};
use crate::content::npc::NpcKind;
use crate::content::pubs::schema::NPCS;
use crate::editor::{Fields, KINDS, Kind};

pub(super) async fn kinds() -> Json<&'static [Kind]> {
    Json(KINDS.as_slice())
}

pub(super) async fn list(
    admin: State,
    EntryPath { kind, .. }: EntryPath,
) -> Result<Response, Failure> {
    let (world, now_ms) = (admin.server.world(), admin.server.now_ms());
    in_background(move || match kind.list {
        "npc" => {
            let (content, now) = (&world.content, Circumstances::at(&world.content, now_ms));
            Json(Vec::from_iter(content.npcs.values().map(|it| npc_row(content, it, &now))))
                .into_response()
        }
        "drop_table" => Json(table_rows(&world.content)).into_response(),
        _ => Json(rows(&world, kind)).into_response(),
    })
    .await
}

/// Returns each entry's id, name and columns as they are written, with a count for a list of rows.
fn rows(world: &World, kind: &Kind) -> Vec<Fields> {
    let mut entries = Vec::from_iter(world.entries().of(kind.list).map(|(_, entry)| entry));
    entries.sort_by_key(|entry| entry.id.as_i64());
    let cell = |value: &Value| match value.as_array() {
        Some(rows) if rows.iter().any(Value::is_object) => rows.len().into(),
        _ => value.clone(),
    };
    let rows = entries.into_iter().map(|entry| {
        let keys = ["name"].iter().chain(kind.columns);
        let cells = keys.filter_map(|key| Some((key.to_string(), cell(entry.fields.get(*key)?))));
        cells.chain([("id".into(), entry.id.clone())]).collect()
    });
    rows.collect()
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

fn table_rows(content: &Content) -> Vec<TableRow> {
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
    rows.collect()
}
