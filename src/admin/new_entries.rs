//! Adding an entry of any kind, from nothing or as a copy.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Mutex;

use axum::Json;

use super::State;
use super::entries::{EntryEdit, Preview, Saved, apply, in_trial};
use super::entry_path::EntryPath;
use super::failure::{Failure, Reply};
use super::who::Who;
use crate::World;
use crate::editor::{self, Draft, Fields, KINDS, Key, Kind};
use crate::lock::lock;

/// The highest id that each list has had while the server has run. The database may not know yet
/// who holds that.
#[derive(Default)]
pub(super) struct HighestIds(Mutex<BTreeMap<&'static str, i64>>);

impl HighestIds {
    /// Call this before an edit that may remove entries.
    pub fn note(&self, world: &World) {
        for kind in KINDS.iter().filter(|kind| kind.is_numbered) {
            let highest = editor::highest_id(world, kind.list).max(self.highest_id(kind));
            lock(&self.0).insert(kind.list, highest);
        }
    }

    fn highest_id(&self, kind: &Kind) -> i64 {
        lock(&self.0).get(kind.list).copied().unwrap_or(0)
    }

    /// Gives the fields a free id, if their kind has ids and they have none.
    fn numbered(
        &self,
        world: &World,
        kind: &Kind,
        mut fields: Fields,
        held: &BTreeSet<i64>,
    ) -> Fields {
        fields.retain(|_, value| !value.is_null());
        if kind.is_numbered {
            let unused = || editor::unused_id(world, kind.list, self.highest_id(kind), held).into();
            fields.entry("id").or_insert_with(unused);
        }
        fields
    }
}

pub(super) async fn add(
    admin: State,
    who: Who,
    path: EntryPath,
    Json(new): Json<EntryEdit>,
) -> Reply<Saved> {
    let (kind, highest_ids) = (path.kind, admin.highest_ids.clone());
    let held = admin.server.reports().ids_in_use(kind.list, highest_ids.highest_id(kind));
    let held = held.await.map_err(Failure::unavailable)?;
    apply(&admin, &who, move |world, draft, edited| {
        let key = edited.key.get_or_init(|| Key::of_new(kind.list));
        let fields = highest_ids.numbered(world, kind, new.fields, &held);
        let slot = draft.add(&editor::file_for(world, kind), key, &fields)?;
        edited.slot.get_or_init(|| slot);
        Ok(())
    })
    .await
}

pub(super) async fn preview(
    admin: State,
    path: EntryPath,
    Json(new): Json<EntryEdit>,
) -> Reply<Preview> {
    let (kind, highest_ids) = (path.kind, admin.highest_ids.clone());
    in_trial(&admin, move |world, now_ms| {
        let fields = highest_ids.numbered(world, kind, new.fields, &BTreeSet::new());
        let (key, mut draft) = (Key::of_new(kind.list), Draft::new(world));
        let checked =
            draft.add(&editor::file_for(world, kind), &key, &fields).and_then(|_| draft.check());
        Preview::new(checked, &key, Key::of(kind.list, &fields).as_ref().unwrap_or(&key), now_ms)
    })
    .await
}

/// Returns the fields with which a copy can be added.
pub(super) async fn copy(admin: State, path: EntryPath) -> Reply<Fields> {
    let kind = path.kind;
    path.read(&admin, move |world, _, entry| editor::copy_of(world, kind, entry)).await
}
