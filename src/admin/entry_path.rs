//! Finds the kind and the entry that a route names.

use std::collections::BTreeMap;

use axum::Json;
use axum::extract::{FromRequestParts, Path};
use axum::http::request::Parts;

use super::failure::{Failure, Reply};
use super::{Admin, in_background};
use crate::World;
use crate::content::report::hint;
use crate::content::world::Entry;
use crate::editor::{KINDS, Key, Kind, Refusal, version};

/// The kind that a route names, and the id of one entry if it names that too.
pub(super) struct EntryPath {
    pub kind: &'static Kind,
    id: String,
}

impl<S: Send + Sync> FromRequestParts<S> for EntryPath {
    type Rejection = Failure;

    async fn from_request_parts(parts: &mut Parts, state: &S) -> Result<Self, Failure> {
        let path = Path::<BTreeMap<String, String>>::from_request_parts(parts, state).await;
        let Path(mut names) = path.map_err(Failure::bad_request)?;
        let kind = KINDS.iter().find(|kind| names.get("kind").is_some_and(|it| it == kind.route));
        let kind = kind.ok_or_else(|| Failure::not_found("there is no such route"))?;
        match names.remove("id") {
            Some(id) if kind.is_numbered && id.parse::<i32>().is_err() => {
                Err(Failure::bad_request(format!("the id must be a number, not {id:?}")))
            }
            id => Ok(Self { kind, id: id.unwrap_or_default() }),
        }
    }
}

impl EntryPath {
    pub fn find<'a>(&self, world: &'a World) -> Result<(&'a Key, &'a Entry), Refusal> {
        let (Kind { list, noun, .. }, id) = (self.kind, &self.id);
        world.entries().find(list, id).ok_or_else(|| {
            let hint = hint(id, world.entries().of(list).filter_map(|(_, it)| it.id.as_str()));
            Refusal::Missing(match self.kind.is_numbered {
                true => format!("there is no {noun} {id}"),
                false => format!("there is no {noun} named {id:?}{hint}"),
            })
        })
    }

    /// Finds the entry, unless its file has changed since the version that the admin has `seen`.
    pub fn find_unchanged<'a>(
        &self,
        world: &'a World,
        seen: Option<String>,
    ) -> Result<(&'a Key, &'a Entry), Refusal> {
        let (key, entry) = self.find(world)?;
        let cause =
            "give the version that came with the entry, so that no other edit is overwritten";
        match seen.ok_or(Refusal::Impossible(cause.into()))? == version(world, &entry.file) {
            true => Ok((key, entry)),
            false => Err(Refusal::Stale(format!(
                "{} has changed since this entry was read, so it was not overwritten",
                entry.file
            ))),
        }
    }

    /// Reads the entry on another thread, since the first look at a world parses its files.
    pub async fn read<T: Send + 'static>(
        self,
        admin: &Admin,
        read: impl FnOnce(&World, &Key, &Entry) -> T + Send + 'static,
    ) -> Reply<T> {
        let world = admin.server.world();
        let found = move || self.find(&world).map(|(key, entry)| read(&world, key, entry));
        Ok(Json(in_background(found).await??))
    }
}
