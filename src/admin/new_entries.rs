//! Adding an entry of any kind, from nothing or as a copy.

use std::collections::{BTreeMap, BTreeSet, VecDeque};
use std::sync::Mutex;

use axum::Json;
use serde::Deserialize;

use super::State;
use super::entries::{EntryEdit, EntryPath, Preview, Saved, apply, in_trial};
use super::failure::{Failure, Reply};
use super::who::Who;
use crate::World;
use crate::editor::{self, Draft, Fields, KINDS, Key, Kind, Slot};
use crate::lock::lock;

/// This many additions are remembered, in case one is sent again.
const REMEMBERED: usize = 64;
const MAX_ONCE_BYTES: usize = 64;

/// What this run of the server remembers, so that it gives no id twice and adds no entry twice.
#[derive(Default)]
pub(super) struct Additions {
    /// The highest id that each list has had. The database may not know yet who holds that.
    highest_ids: Mutex<BTreeMap<&'static str, i64>>,
    /// The `once` of the latest additions, each with its fields.
    latest: Mutex<VecDeque<(String, Fields)>>,
}

impl Additions {
    /// Call this before an edit that may remove entries.
    pub fn note_ids_of(&self, world: &World) {
        for kind in KINDS.iter().filter(|kind| kind.is_numbered) {
            let highest = editor::highest_id(world, kind.list).max(self.highest_id(kind));
            lock(&self.highest_ids).insert(kind.list, highest);
        }
    }

    fn highest_id(&self, kind: &Kind) -> i64 {
        lock(&self.highest_ids).get(kind.list).copied().unwrap_or(0)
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

    /// Finds the entry that an earlier request with this `once` added, if that went through.
    fn earlier(&self, world: &World, kind: &Kind, once: &str) -> Option<Slot> {
        let latest = lock(&self.latest);
        let (_, fields) = latest.iter().find(|(other, _)| other == once)?;
        let (key, entry) =
            world.entries().of(kind.list).filter(|(_, it)| it.fields == *fields).last()?;
        Some(Slot::of(key, entry))
    }

    fn remember(&self, once: String, fields: Fields) {
        let mut latest = lock(&self.latest);
        latest.push_front((once, fields));
        latest.truncate(REMEMBERED);
    }
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct NewEntry {
    fields: Fields,
    /// Any text that no other addition has. With it, a request whose answer was lost can be repeated.
    once: Option<String>,
}

pub(super) async fn add(
    admin: State,
    who: Who,
    path: EntryPath,
    Json(new): Json<NewEntry>,
) -> Reply<Saved> {
    if new.once.as_ref().is_some_and(|once| once.len() > MAX_ONCE_BYTES) {
        return Err(Failure::bad_request(format!("once holds at most {MAX_ONCE_BYTES} bytes")));
    }
    let (kind, additions) = (path.kind, admin.additions.clone());
    let held = admin.server.reader().ids_in_use(kind.list).await.map_err(Failure::unavailable)?;
    apply(&admin, &who, move |world, draft, edited| {
        let key = edited.key.get_or_init(|| Key::of_new(kind.list));
        let slot = match new.once.as_ref().and_then(|once| additions.earlier(world, kind, once)) {
            Some(slot) => slot,
            None => {
                let fields = additions.numbered(world, kind, new.fields, &held);
                let slot = draft.add(&editor::file_for(world, kind), key, &fields)?;
                if let Some(once) = new.once {
                    additions.remember(once, fields);
                }
                slot
            }
        };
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
    let (kind, additions) = (path.kind, admin.additions.clone());
    in_trial(&admin, move |world, now_ms| {
        let fields = additions.numbered(world, kind, new.fields, &BTreeSet::new());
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
