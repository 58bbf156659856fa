//! Files that other programs wrote: an old server's folder and database, sheets, the admin page's
//! edits, and recordings.

use std::path::Path;

use super::replay::replay;
use super::{FAIR, bundle};
use crate::World;
use crate::content::files::{Files, has_extension};
use crate::editor::sheets;
use crate::editor::{Draft, Fields, Key, Refusal};
use crate::import::Import;
use crate::import::players::{self, Imported};
use crate::import::world::{Database, OldServer, import};

pub(super) const DATABASE: &str = "players.db";
pub(super) const EDIT: &str = "edit.json";

/// Reads a bundle. The names of its files choose the reader.
pub fn foreign(input: &[u8]) {
    let files = bundle::unpack(input);
    if let Some((name, bytes)) = files.iter().find(|(name, _)| name.ends_with("replay")) {
        replay(bytes, name.starts_with("entries"));
    } else if files.contains_key(DATABASE) {
        players(&files);
    } else if files.keys().any(|name| name == EDIT || has_extension(name, "csv")) {
        edit(&files);
    } else {
        old_server(files);
    }
}

/// Imports an old server's folder, which gets the fair's pubs unless it has its own.
pub(super) fn old_server(own: Files) -> Import {
    let pubs = FAIR.content.export().into_iter().filter(|(name, _)| name.starts_with("pub/"));
    let files = pubs.map(|(name, bytes)| (format!("data/{name}"), bytes)).chain(own).collect();
    let folder = bundle::on_disk(&files);
    OldServer::read(folder.path());
    let import = import(folder.path(), Path::new("new"), None);
    assert!(import.files.is_some() || !import.report.errors.is_empty(), "refused with no cause");
    import
}

pub(super) fn players(files: &Files) -> Imported {
    let folder = bundle::on_disk(files);
    let (path, old) = (folder.path().join(DATABASE), OldServer::read(folder.path()));
    let database = Database::File(path);
    let imported = players::import(Some(&database), &old, Some(&FAIR.content), 1_800_000_000_000);
    for error in &imported.report.errors {
        assert!(!error.message.contains("report this as a bug"), "{error}");
    }
    imported
}

/// Applies sheets, or new keys for an NPC, to the fair. Returns the world that they make.
pub(super) fn edit(files: &Files) -> Option<World> {
    let folder = bundle::on_disk(FAIR.source());
    let world = World::load(folder.path().join("config.toml"), &[]).unwrap();
    if let Some(json) = files.get(EDIT) {
        let (fields, mut draft) =
            (serde_json::from_slice::<Fields>(json).ok()?, Draft::new(&world));
        draft.amend(&Key::Npc(11), &fields).ok()?;
        return Some(draft.check().ok()?.0);
    }
    let files = Vec::from_iter(files.clone());
    [sheets::Missing::Keep, sheets::Missing::Delete].into_iter().find_map(|missing| {
        let import = sheets::Import::read(&world, &files, missing).ok()?;
        match import.draft(&world).and_then(|draft| draft.check()) {
            Ok((edited, _)) => Some(edited),
            Err(Refusal::Broken(findings)) => {
                findings.iter().for_each(|finding| assert!(!import.trace(finding).is_empty()));
                None
            }
            Err(_) => None,
        }
    })
}
