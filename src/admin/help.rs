//! Gives, takes, moves, renames, sets quests and restores, wherever the character is.

use std::sync::Arc;

use axum::Json;
use axum::extract::Path;
use axum::http::StatusCode;
use axum::routing::{MethodRouter, post};
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value, json};

use super::failure::{Failure, Reply};
use super::moderation::CommandAnswer;
use super::who::Who;
use super::{Admin, State, token};
use crate::records::{DAY_MS, HelpRequest, RESTORE_DAYS};
use crate::sim::hub::command::Author;
use crate::store::Deleted;

#[derive(Deserialize)]
struct Body {
    reason: String,
    key: Option<String>,
    /// The fields of one kind of [`Help`](crate::records::Help).
    #[serde(flatten)]
    details: Map<String, Value>,
}

/// Returns the route for the kind of [`Help`](crate::records::Help) of this name.
pub(super) fn route(kind: &'static str) -> MethodRouter<Arc<Admin>> {
    post(
        move |admin: State, who: Who, Path(name): Path<String>, Json(body): Json<Body>| async move {
            ask(&admin, request(kind, who.author(), &name, body).map_err(Failure::bad_request)?)
                .await
        },
    )
}

fn request(kind: &str, author: Author, name: &str, mut body: Body) -> Result<HelpRequest, String> {
    for (key, value) in &mut body.details {
        if value.is_number() && ["item", "map", "quest"].contains(&key.as_str()) {
            *value = value.to_string().into();
        }
    }
    let help =
        serde_json::from_value(json!({ kind: body.details })).map_err(|error| error.to_string())?;
    let request = HelpRequest {
        key: body.key.unwrap_or_else(token::random),
        author: author.name,
        level: author.level,
        character: name.trim().to_lowercase(),
        help,
        reason: body.reason.trim().into(),
    };
    request.check().map(|()| request)
}

async fn ask(admin: &Admin, request: HelpRequest) -> Reply<CommandAnswer> {
    if admin.server.store_health() != crate::records::Health::Keeping {
        return Err(Failure::unavailable("the database is behind; try again in a moment"));
    }
    let key = request.key.clone();
    match admin.server.help(request).await {
        Some(Ok(line)) => Ok(Json(CommandAnswer { answer: vec![line] })),
        Some(Err(cause)) if cause.starts_with("there is no character") => {
            Err(Failure::not_found(cause))
        }
        Some(Err(cause)) => Err(Failure::new(StatusCode::CONFLICT, cause)),
        None => Err(Failure::unavailable(format!(
            "this is not done yet, and will be done once at most; send it again with the key {key:?} to learn how it went"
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
