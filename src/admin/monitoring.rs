//! The two routes for monitors, which need no token and name no player.

use axum::Json;
use axum::http::{StatusCode, header};
use axum::response::IntoResponse;
use serde_json::json;

use super::State;
use super::failure::{Answer, Failure};
use crate::records::Health;

/// Good while a player could log in and play.
pub(super) async fn health(admin: State) -> Answer {
    let cause = match (admin.shared.is_serving(), admin.shared.store_health()) {
        (true, Health::Keeping) => return Ok(Json(json!({ "status": "ok" }))),
        (true, _) => "the database is behind",
        _ => "the server is stopping",
    };
    Err(Failure::new(StatusCode::SERVICE_UNAVAILABLE, cause))
}

pub(super) async fn metrics(admin: State) -> impl IntoResponse {
    let kind = "application/openmetrics-text; version=1.0.0; charset=utf-8";
    ([(header::CONTENT_TYPE, kind)], admin.shared.metrics_text())
}
