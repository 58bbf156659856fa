//! Showing, previewing, changing and deleting an entry of any kind.

use std::sync::{Arc, OnceLock};

use axum::Json;
use axum::extract::Query;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::entry_path::EntryPath;
use super::failure::{Failure, Problem, Reply, problems};
use super::odds::Loot;
use super::who::Who;
use super::world::Outcome;
use super::{Admin, State, in_background};
use crate::World;
use crate::content::Content;
use crate::content::drops::{self, Circumstances, LootGroup};
use crate::content::world::Entry as Written;
use crate::editor::{self, Draft, Fields, Finding, Key, Refusal, Slot, User, version};

/// Returns an entry's true odds, once for each group of maps on which they are the same.
fn loot(content: &Content, key: &Key, now_ms: i64) -> Vec<Loot> {
    let now = &Circumstances::at(content, now_ms);
    let groups = match key {
        Key::Npc(id) => {
            content.npcs.get(id).map(|kind| content.loot_groups(kind, now)).unwrap_or_default()
        }
        _ => {
            let tables = content.drop_tables.iter();
            let named = tables.filter(|table| Key::DropTable(table.name.clone()) == *key);
            let alone = named.map(|table| drops::Loot::new(content, [table.candidates()], now));
            alone.map(|loot| LootGroup { maps: Vec::new(), loot }).collect()
        }
    };
    groups.into_iter().map(|group| Loot::new(content, group, now_ms)).collect()
}

#[derive(Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub(super) struct Entry {
    #[cfg_attr(test, ts(type = "string | number"))]
    id: Value,
    file: String,
    /// The version of the whole file, which a save must repeat.
    version: String,
    #[cfg_attr(test, ts(type = "Fields"))]
    fields: Fields,
    /// How many entries go by this name or place, itself included. A merge should repeat it.
    namesakes: usize,
    loot: Vec<Loot>,
    /// The warnings about the entry.
    problems: Vec<Problem>,
}

impl Entry {
    fn new(world: &World, key: &Key, entry: &Written, now_ms: i64) -> Self {
        Self {
            id: entry.id.clone(),
            file: entry.file.clone(),
            version: version(world, &entry.file),
            fields: entry.fields.clone(),
            namesakes: editor::namesakes(world, key, entry),
            loot: loot(&world.content, key, now_ms),
            problems: problems(&editor::warnings_of(world, key, entry), Some(key)),
        }
    }
}

pub(super) async fn show(admin: State, path: EntryPath) -> Reply<Entry> {
    let now_ms = admin.server.now_ms();
    path.read(&admin, move |world, key, entry| Entry::new(world, key, entry, now_ms)).await
}

pub(super) async fn users(admin: State, path: EntryPath) -> Reply<Vec<User>> {
    path.read(&admin, editor::users).await
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Unmerged {
    /// All the fields of the entry as it was read.
    base: Fields,
    /// All the fields as they have been edited since.
    fields: Fields,
    namesakes: Option<usize>,
}

/// An edit, applied to the entry as it is now.
#[derive(Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub(super) struct Merged {
    entry: Entry,
    #[cfg_attr(test, ts(type = "Fields"))]
    fields: Fields,
    /// The keys that someone else has changed in another way. They have the values that were sent.
    clashes: Vec<String>,
}

pub(super) async fn merge(
    admin: State,
    path: EntryPath,
    Json(edit): Json<Unmerged>,
) -> Reply<Merged> {
    let now_ms = admin.server.now_ms();
    let merged = move |world: &World, key: &Key, entry: &Written| {
        editor::refuse_if_replaced(world, key, entry, &edit.base, edit.namesakes)?;
        let (fields, clashes) = editor::merge(&edit.base, &edit.fields, &entry.fields);
        Ok::<_, Refusal>(Merged { entry: Entry::new(world, key, entry, now_ms), fields, clashes })
    };
    Ok(Json(path.read(&admin, merged).await?.0?))
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct EntryEdit {
    version: Option<String>,
    pub fields: Fields,
}

#[derive(Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub(super) struct Preview {
    ok: bool,
    /// The odds that the edit would give, unless it has errors.
    loot: Option<Vec<Loot>>,
    problems: Vec<Problem>,
}

impl Preview {
    /// Describes the outcome of [`Draft::check`] for the entry whose problems go by `about`. In the
    /// new world, that entry has the key `becomes`.
    pub fn new(
        checked: Result<(World, Vec<Finding>), Refusal>,
        about: &Key,
        becomes: &Key,
        now_ms: i64,
    ) -> Result<Self, Refusal> {
        let (loot, findings) = match checked {
            Ok((new, warnings)) => (Some(loot(&new.content, becomes, now_ms)), warnings),
            Err(Refusal::Broken(findings)) => (None, findings),
            Err(other) => return Err(other),
        };
        Ok(Self { ok: loot.is_some(), loot, problems: problems(&findings, Some(about)) })
    }
}

/// Does work that loads a trial world. Such work takes turns.
pub(super) async fn in_trial<T: Send + 'static>(
    admin: &Admin,
    work: impl FnOnce(&World, i64) -> Result<T, Refusal> + Send + 'static,
) -> Reply<T> {
    let turn = admin.previews.clone().acquire_owned().await.map_err(Failure::unavailable)?;
    let (world, now_ms) = (admin.server.world(), admin.server.now_ms());
    let in_turn = move || {
        let _turn = turn;
        work(&world, now_ms)
    };
    Ok(Json(in_background(in_turn).await??))
}

/// Tries an edit without saving it. An edit with errors gets an ordinary reply that lists them.
pub(super) async fn preview(
    admin: State,
    path: EntryPath,
    Json(edit): Json<EntryEdit>,
) -> Reply<Preview> {
    in_trial(&admin, move |world, now_ms| {
        let ((key, _), mut draft) = (path.find(world)?, Draft::new(world));
        let checked = draft.amend(key, &edit.fields).and_then(|()| draft.check());
        Preview::new(checked, key, key, now_ms)
    })
    .await
}

/// What an edit of one entry changed.
#[derive(Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub(super) struct Saved {
    /// The id of a new entry, or the new id of one that goes by its name or its place.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[cfg_attr(test, ts(optional, type = "string | number"))]
    id: Option<Value>,
    #[serde(flatten)]
    outcome: Outcome,
}

/// What an edit notes for its reply: its entry's key and old id, and where that is written.
#[derive(Default)]
pub(super) struct Edited {
    pub key: OnceLock<Key>,
    pub slot: OnceLock<Slot>,
    old_id: OnceLock<Value>,
}

/// Makes an edit of one entry in the running world.
pub(super) async fn apply(
    admin: &Admin,
    who: &Who,
    edit: impl FnOnce(&World, &mut Draft<'_>, &Edited) -> Result<(), Refusal> + Send + 'static,
) -> Reply<Saved> {
    let edited = Arc::new(Edited::default());
    let (noted, highest_ids) = (edited.clone(), admin.highest_ids.clone());
    let edit = move |world: &World, draft: &mut Draft<'_>| {
        highest_ids.note(world);
        edit(world, draft, &noted)
    };
    let reloaded = admin.server.reload(who.origin("the admin page"), Some(Box::new(edit))).await;
    let reloaded = reloaded.map_err(|refusal| Failure::of(&refusal, edited.key.get()))?;
    let id = edited.slot.get().and_then(|slot| Some(slot.entry(&reloaded.world)?.1.id.clone()));
    Ok(Json(Saved {
        id: id.filter(|id| Some(id) != edited.old_id.get()),
        outcome: reloaded.into(),
    }))
}

pub(super) async fn save(
    admin: State,
    who: Who,
    path: EntryPath,
    Json(edit): Json<EntryEdit>,
) -> Reply<Saved> {
    apply(&admin, &who, move |world, draft, edited| {
        let (key, entry) = path.find_unchanged(world, edit.version)?;
        edited.key.get_or_init(|| key.clone());
        edited.slot.get_or_init(|| Slot::of(key, entry));
        edited.old_id.get_or_init(|| entry.id.clone());
        draft.amend(key, &edit.fields)
    })
    .await
}

#[derive(Deserialize)]
pub(super) struct Seen {
    version: Option<String>,
}

pub(super) async fn delete(
    admin: State,
    who: Who,
    path: EntryPath,
    Query(seen): Query<Seen>,
) -> Reply<Saved> {
    apply(&admin, &who, move |world, draft, _| {
        draft.delete(path.find_unchanged(world, seen.version)?.0)
    })
    .await
}
