//! The history of a world's edits, and reverting an edit.

use axum::Json;
use axum::extract::Path;
use serde::Serialize;

use super::failure::{Failure, Reply};
use super::who::Who;
use super::world::Outcome;
use super::{Admin, State, in_background};
use crate::World;
use crate::editor::{Draft, Refusal};
use crate::records::{EditRecord, FileEdit};

#[derive(Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub(super) struct Edit {
    id: i64,
    at_ms: i64,
    origin: String,
    changes: Vec<String>,
    can_undo: bool,
    /// The changed files, which a list of edits leaves out.
    files: Option<Vec<FileDiff>>,
}

impl Edit {
    fn new(id: i64, record: EditRecord, files: Option<Vec<FileDiff>>) -> Self {
        let EditRecord { at_ms, origin, changes, can_undo, .. } = record;
        Self { id, at_ms, origin, changes, can_undo, files }
    }
}

#[derive(Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
struct FileDiff {
    name: String,
    diff: String,
}

fn diff(FileEdit { name, before, after }: &FileEdit) -> FileDiff {
    let [before, after] = [before, after].map(|text| text.as_deref().unwrap_or_default());
    let mut options = diffy::DiffOptions::new();
    options.set_original_filename(name.clone()).set_modified_filename(name.clone());
    FileDiff { name: name.clone(), diff: options.create_patch(before, after).to_string() }
}

async fn find(admin: &Admin, id: i64) -> Result<EditRecord, Failure> {
    let edit = admin.server.reader().edit(id).await.map_err(Failure::unavailable)?;
    edit.ok_or_else(|| Failure::not_found(format!("the history has no edit {id}")))
}

pub(super) async fn list(admin: State) -> Reply<Vec<Edit>> {
    let edits = admin.server.reader().edits().await.map_err(Failure::unavailable)?;
    Ok(Json(edits.into_iter().map(|(id, record)| Edit::new(id, record, None)).collect()))
}

pub(super) async fn show(admin: State, Path(id): Path<i64>) -> Reply<Edit> {
    let record = find(&admin, id).await?;
    in_background(move || {
        let files = record.files.iter().map(diff).collect();
        Json(Edit::new(id, record, Some(files)))
    })
    .await
}

pub(super) async fn undo(admin: State, who: Who, Path(id): Path<i64>) -> Reply<Outcome> {
    let EditRecord { can_undo, files, .. } = find(&admin, id).await?;
    if !can_undo {
        let cause = "this edit changed a map, a pub or more text than the history keeps";
        return Err(Refusal::Impossible(cause.into()).into());
    }
    let highest_ids = admin.highest_ids.clone();
    let edit = move |world: &World, draft: &mut Draft<'_>| {
        highest_ids.note(world);
        let texts = files.iter().map(|it| (&*it.name, it.before.as_deref(), it.after.as_deref()));
        draft.undo(&Vec::from_iter(texts))
    };
    let origin = who.origin(&format!("an undo of edit {id}"));
    Ok(Json(admin.server.reload(origin, Some(Box::new(edit))).await?.into()))
}
