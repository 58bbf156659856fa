//! Gives, takes, moves, renames, sets quests and restores, wherever the character is.

use std::sync::Arc;
use std::time::Duration;

use axum::Json;
use axum::extract::Path;
use axum::http::{HeaderMap, StatusCode};
use axum::routing::{MethodRouter, post};
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value, json};
use tokio::time::timeout;

use super::failure::{Failure, Reply};
use super::moderation::CommandAnswer;
use super::who::Who;
use super::{Admin, State, token};
use crate::records::{DAY_MS, HelpRequest, RESTORE_DAYS};
use crate::server::help::PATIENCE;
use crate::sim::hub::command::Author;
use crate::store::Deleted;

#[derive(Deserialize)]
struct Body {
    reason: String,
    /// The fields of one kind of [`Help`](crate::records::Help).
    #[serde(flatten)]
    details: Map<String, Value>,
}

/// Returns the route for the kind of [`Help`](crate::records::Help) of this name.
pub(super) fn route(kind: &'static str) -> MethodRouter<Arc<Admin>> {
    post(
        async move |admin: State,
                    who: Who,
                    headers: HeaderMap,
                    name: Path<String>,
                    Json(body): Json<Body>| {
            // The key is stored with the request, so for these routes it outlasts a restart.
            let key = headers.get("idempotency-key").and_then(|key| key.to_str().ok());
            let request =
                request(kind, who.author(), key, &name, body).map_err(Failure::bad_request)?;
            ask(&admin, request, if who.can_ask_again { Duration::MAX } else { PATIENCE }).await
        },
    )
}

fn request(
    kind: &str,
    author: Author,
    key: Option<&str>,
    name: &str,
    mut body: Body,
) -> Result<HelpRequest, String> {
    for (key, value) in &mut body.details {
        if value.is_number() && ["item", "map", "quest"].contains(&key.as_str()) {
            *value = value.to_string().into();
        }
        if key == "amount" && !value.is_i64() {
            return Err(format!("the amount must be a whole number, not {value}"));
        }
    }
    let help =
        serde_json::from_value(json!({ kind: body.details })).map_err(|error| error.to_string())?;
    let key = key.map_or_else(token::random, String::from);
    HelpRequest::new(key, author.name, author.level, name, help, &body.reason)
}

async fn ask(admin: &Admin, request: HelpRequest, patience: Duration) -> Reply<CommandAnswer> {
    let key = request.key.clone();
    match timeout(patience, admin.server.help(request)).await.ok().flatten() {
        Some(Ok(line)) => Ok(Json(CommandAnswer { answer: vec![line] })),
        Some(Err(cause)) if cause.starts_with("there is no character") => {
            Err(Failure::not_found(cause))
        }
        Some(Err(cause)) => Err(Failure::new(StatusCode::CONFLICT, cause)),
        None => Err(Failure::unavailable(format!(
            "this is not done yet, and will be done once at most; to learn how it went, send it again with the Idempotency-Key {key}"
        ))),
    }
}

/// A character that can be restored.
#[derive(Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub(crate) struct DeletedRow {
    pub id: i32,
    pub name: String,
    pub level: i32,
    pub account: String,
    pub deleted_at_ms: i64,
    pub until_ms: i64,
}

impl From<Deleted> for DeletedRow {
    fn from(Deleted { account_name: account, deleted_at_ms, record, .. }: Deleted) -> Self {
        let until_ms = deleted_at_ms.saturating_add(RESTORE_DAYS * DAY_MS);
        Self {
            id: record.id,
            name: record.name,
            level: record.progress.level,
            account,
            deleted_at_ms,
            until_ms,
        }
    }
}

pub(super) async fn list_deleted(admin: State) -> Reply<Vec<DeletedRow>> {
    let now_ms = admin.server.now_ms();
    let deleted = admin.server.reader().read(async |it| it.deleted(now_ms).await).await;
    Ok(Json(deleted.map_err(Failure::unavailable)?.into_iter().map(Into::into).collect()))
}
