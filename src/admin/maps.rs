//! A map's tiles, and who is on them now.

use axum::Json;
use axum::extract::{Path, Query};
use serde::{Deserialize, Serialize};

use super::State;
use super::failure::{Failure, Reply};
use crate::protocol::geometry::at;
use crate::sim::{Live, MapSim};

pub(super) fn no_map(id: i32) -> Failure {
    Failure::not_found(format!("there is no map {id}"))
}

#[derive(Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub(super) struct MapGrid {
    id: i32,
    name: String,
    width: i32,
    height: i32,
    /// The tiles are `.` (open), `#` (solid), `:` (NPC boundary) and `>` (warp).
    rows: Vec<String>,
}

pub(super) async fn grid(admin: State, Path(id): Path<i32>) -> Reply<MapGrid> {
    let content = admin.server.world().content;
    let map = MapSim::maps_of(&content).find(|map| map.id == id).ok_or_else(|| no_map(id))?;
    let (width, height) = (map.width, map.height);
    let rows = (0..height).map(|y| (0..width).map(|x| map.symbol(at(x, y))).collect()).collect();
    Ok(Json(MapGrid { id, name: map.name.clone(), width, height, rows }))
}

#[derive(Deserialize)]
pub(super) struct ChosenNpc {
    npc: Option<i32>,
}

pub(super) async fn live(
    admin: State,
    Path(id): Path<i32>,
    Query(chosen): Query<ChosenNpc>,
) -> Reply<Live> {
    let seen =
        admin.server.look(id, move |sim| sim.is_in_the_world().then(|| sim.inspect(chosen.npc)));
    seen.await.ok().flatten().map(Json).ok_or_else(|| no_map(id))
}
