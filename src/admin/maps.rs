//! A map's tiles, and who is on them now.

use axum::Json;
use axum::extract::{Path, Query};
use serde::Deserialize;
use serde_json::json;

use super::State;
use super::failure::{Answer, Failure};
use crate::content::map::Terrain;
use crate::protocol::geometry::at;
use crate::sim::MapSim;

pub(super) fn no_map(id: i32) -> Failure {
    Failure::missing(format!("there is no map {id}"))
}

pub(super) async fn terrain(admin: State, Path(id): Path<i32>) -> Answer {
    let content = admin.shared.world().content;
    let map = MapSim::maps_of(&content).find(|map| map.id == id).ok_or_else(|| no_map(id))?;
    let symbol = |tile| match map.terrain(tile) {
        Terrain::Solid => '#',
        _ if map.warp(tile).is_some() => '>',
        Terrain::PlayersOnly => ':',
        Terrain::Open => '.',
    };
    let rows = (0..map.height).map(|y| String::from_iter((0..map.width).map(|x| symbol(at(x, y)))));
    Ok(Json(
        json!({ "id": id, "name": map.name, "width": map.width, "height": map.height, "rows": Vec::from_iter(rows) }),
    ))
}

#[derive(Deserialize)]
pub(super) struct Chosen {
    npc: Option<i32>,
}

pub(super) async fn live(
    admin: State,
    Path(id): Path<i32>,
    Query(chosen): Query<Chosen>,
) -> Answer {
    let seen =
        admin.shared.look(id, move |sim| sim.is_in_the_world().then(|| sim.inspect(chosen.npc)));
    seen.await.ok().flatten().map(Json).ok_or_else(|| no_map(id))
}
