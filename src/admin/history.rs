//! The edits that a world has had, and taking one back.

use axum::Json;
use axum::extract::Path;
use serde_json::{Value, json};
use tokio::task::spawn_blocking;

use super::failure::{Answer, Failure};
use super::world::outcome;
use super::{Admin, State};
use crate::World;
use crate::editor::{Draft, Refusal};
use crate::records::{EditRecord, FileEdit};

/// `files` is left null in a list.
fn describe(id: i64, edit: &EditRecord, files: Value) -> Value {
    let EditRecord { at_ms, origin, changes, can_undo, .. } = edit;
    json!({ "id": id, "at_ms": at_ms, "origin": origin, "changes": changes, "can_undo": can_undo, "files": files })
}

async fn find(admin: &Admin, id: i64) -> Result<EditRecord, Failure> {
    let edit = admin.shared.reader().edit(id).await.map_err(Failure::unavailable)?;
    edit.ok_or_else(|| Failure::missing(format!("the history has no edit {id}")))
}

pub(super) async fn list(admin: State) -> Answer {
    let edits = admin.shared.reader().edits().await.map_err(Failure::unavailable)?;
    Ok(Json(edits.iter().map(|(id, edit)| describe(*id, edit, Value::Null)).collect()))
}

pub(super) async fn show(admin: State, Path(id): Path<i64>) -> Answer {
    let edit = find(&admin, id).await?;
    let diff = |FileEdit { name, before, after }: &FileEdit| {
        let [before, after] = [before, after].map(|text| text.as_deref().unwrap_or_default());
        let mut options = diffy::DiffOptions::new();
        options.set_original_filename(name.clone()).set_modified_filename(name.clone());
        json!({ "name": name, "diff": options.create_patch(before, after).to_string() })
    };
    let described =
        spawn_blocking(move || describe(id, &edit, edit.files.iter().map(diff).collect()));
    Ok(Json(described.await.map_err(Failure::unavailable)?))
}

pub(super) async fn undo(admin: State, Path(id): Path<i64>) -> Answer {
    let EditRecord { can_undo, files, .. } = find(&admin, id).await?;
    if !can_undo {
        let cause = "this edit changed a map, a pub or more text than the history keeps";
        return Err(Refusal::Impossible(cause.into()).into());
    }
    let edit = move |_: &World, draft: &mut Draft<'_>| {
        files.iter().try_for_each(|file| {
            draft.undo(&file.name, file.before.as_deref(), file.after.as_deref())
        })
    };
    Ok(outcome(admin.shared.reload(format!("an undo of edit {id}"), Some(Box::new(edit))).await?))
}
