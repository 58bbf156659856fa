//! The world as a whole: what it holds, how it is running, and reloading it.

use std::time::Duration;

use axum::Json;
use futures_util::future::join_all;
use serde::Deserialize;
use serde_json::{Value, json};

use super::State;
use super::failure::{Answer, problems};
use crate::World;
use crate::content::pubs::schema::{Kind, NPCS};
use crate::editor::Draft;
use crate::server::Reloaded;
use crate::sim::MapSim;

pub(super) fn outcome(Reloaded { changes, notes }: Reloaded) -> Json<Value> {
    Json(json!({ "changes": changes, "notes": notes }))
}

pub(super) async fn describe(admin: State) -> Json<Value> {
    let world = admin.shared.world();
    let content = &world.content;
    let words = NPCS.fields.iter().filter_map(|field| match field.kind {
        Kind::Words(words) => {
            Some((field.key, Vec::from_iter(words.iter().copied().filter(|word| !word.is_empty()))))
        }
        _ => None,
    });
    let items = content.items.iter().map(|(id, item)| json!({ "id": id, "name": item.name }));
    let maps = content.maps.values().map(|map| json!({ "id": map.id, "name": map.name }));
    Json(json!({
        "read_only": world.path_of("config.toml").err(),
        "start_map": content.start.map,
        "drop_multiplier": content.rules.drop_multiplier,
        "items": Value::from_iter(items),
        "maps": Value::from_iter(maps),
        "drop_tables": Vec::from_iter(content.drop_tables.iter().map(|table| &table.name)),
        "archetypes": content.archetypes,
        "words": Value::from_iter(words),
    }))
}

pub(super) async fn status(admin: State) -> Json<Value> {
    let shared = &admin.shared;
    let occupied: std::collections::BTreeSet<_> =
        shared.hub().online().map(|listing| listing.map).collect();
    let rosters = join_all(occupied.into_iter().map(|map| shared.look(map, MapSim::roster))).await;
    let ticks = shared.ticks_in_last_minute();
    let millis = |time: Duration| time.as_secs_f64() * 1000.0;
    Json(json!({
        "release": env!("CARGO_PKG_VERSION"),
        "content": format!("{:016x}", shared.world().content_hash()),
        "online": Vec::from_iter(rosters.into_iter().flatten().flatten()),
        "ticks": { "count": ticks.count, "mean_ms": millis(ticks.total / ticks.count.max(1)), "max_ms": millis(ticks.longest) },
        "save_lag_ms": millis(shared.save_lag()),
        "problems": problems(&shared.reload_errors(), None),
    }))
}

pub(super) async fn reload(admin: State) -> Answer {
    Ok(outcome(admin.shared.reload("a reload from the page", None).await?))
}

#[derive(Deserialize)]
pub(super) struct Setting {
    value: Value,
}

pub(super) async fn set_drop_multiplier(
    admin: State,
    Json(Setting { value }): Json<Setting>,
) -> Answer {
    let edit = move |_: &World, draft: &mut Draft<'_>| {
        draft.configure("rules.drop_multiplier", Some(&value).filter(|value| !value.is_null()))
    };
    Ok(outcome(admin.shared.reload("the admin page", Some(Box::new(edit))).await?))
}
