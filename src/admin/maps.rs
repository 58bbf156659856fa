//! A map's tiles, warps and spawns, and who is on them now.

use axum::Json;
use axum::extract::{Path, Query};
use serde::{Deserialize, Serialize};

use super::failure::{Failure, Reply};
use super::spawns::MapSpawn;
use super::{State, in_background};
use crate::content::Content;
use crate::content::map::Map;
use crate::protocol::geometry::{at, pair};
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
    warps: Vec<MapWarp>,
    spawns: Vec<MapSpawn>,
}

#[derive(Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
struct MapWarp {
    at: (i32, i32),
    to_map: i32,
    to: (i32, i32),
    /// The lowest level that may pass.
    level: i32,
    /// This is 0 for no door, 1 for a plain door, and above that the key that the door needs.
    door: i32,
}

impl MapGrid {
    pub fn of(map: &Map, content: &Content) -> Self {
        let (width, height) = (map.width, map.height);
        let rows = (0..height).map(|y| (0..width).map(|x| map.symbol(at(x, y))).collect());
        let warps = map.warps().map(|(tile, warp)| MapWarp {
            at: pair(tile),
            to_map: warp.to.map,
            to: pair(warp.to.tile),
            level: warp.level,
            door: warp.door,
        });
        let (rows, warps, spawns) = (rows.collect(), warps.collect(), MapSpawn::all(map, content));
        Self { id: map.id, name: map.name.clone(), width, height, rows, warps, spawns }
    }
}

pub(super) async fn grid(admin: State, Path(id): Path<i32>) -> Reply<MapGrid> {
    let content = admin.server.world().content;
    let map = MapSim::maps_of(&content).find(|map| map.id == id).ok_or_else(|| no_map(id))?;
    in_background(move || Json(MapGrid::of(&map, &content))).await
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
