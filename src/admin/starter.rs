//! Writes out the built-in world while it runs, so that it can be edited.

use axum::Json;
use axum::http::StatusCode;

use super::failure::{Failure, Reply};
use super::who::Who;
use super::world::Outcome;
use super::{State, in_background};
use crate::content::starter;

pub(super) async fn write(admin: State, who: Who) -> Reply<Outcome> {
    let conflict = |cause| Failure::new(StatusCode::CONFLICT, cause);
    let folder = admin.server.world().starter_folder();
    let folder = folder.ok_or_else(|| conflict("this world already has its files".into()))?;
    let change = format!("the world is now served from {}", folder.display());
    // After `tilekeep init .` the files are there, and only need loading.
    if !folder.join("config.toml").exists() {
        in_background(move || starter::write(&folder)).await?.map_err(conflict)?;
    }
    let mut reloaded = admin.server.reload(who.origin("the admin page"), None).await?;
    reloaded.changes.insert(0, change);
    Ok(Json(reloaded.into()))
}
