//! The two routes for monitors, which need no token and name no player.

use axum::Json;
use axum::http::header;
use axum::response::IntoResponse;
use serde::Serialize;

use super::State;
use super::failure::{Failure, Reply};
use crate::records::Health;

#[derive(Serialize)]
pub(super) struct Healthy {
    status: &'static str,
}

/// Answers "ok" while a player could log in and play.
pub(super) async fn health(admin: State) -> Reply<Healthy> {
    let cause = match (admin.server.is_serving(), admin.server.store_health()) {
        (true, Health::Keeping) => return Ok(Json(Healthy { status: "ok" })),
        (true, _) => "the database is behind",
        _ => "the server is stopping",
    };
    Err(Failure::unavailable(cause))
}

pub(super) async fn metrics(admin: State) -> impl IntoResponse {
    let kind = "application/openmetrics-text; version=1.0.0; charset=utf-8";
    ([(header::CONTENT_TYPE, kind)], admin.server.metrics_text())
}
