//! Changing many entries as one edit.

use std::collections::BTreeMap;

use axum::Json;
use serde::{Deserialize, Serialize};
use serde_json::Value;
use xxhash_rust::xxh3::Xxh3;

use super::State;
use super::entries::{Saved, apply, in_trial};
use super::entry_path::EntryPath;
use super::failure::{MAX_PROBLEMS, Problem, Reply};
use super::who::Who;
use crate::World;
use crate::editor::{self, BulkChange, Draft, Fields, Finding, Key, Kind, Refusal};

const MAX_CHANGES: usize = 32;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct BulkEdit {
    ids: Vec<i64>,
    changes: Vec<BulkChange>,
    version: Option<String>,
}

#[derive(Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub(super) struct BulkPreview {
    ok: bool,
    /// A hash of the values that the edit starts from, which a save must repeat.
    version: String,
    rows: Vec<BulkRow>,
    problems: Vec<Problem>,
}

/// One value that would change. It is null where the key is left out.
#[derive(Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
struct BulkRow {
    id: i64,
    name: String,
    key: String,
    #[cfg_attr(test, ts(type = "Json"))]
    from: Value,
    #[cfg_attr(test, ts(type = "Json"))]
    to: Value,
}

impl BulkEdit {
    /// Adds the edit to a draft, and returns what it changes with the version of that.
    fn draft(
        &self,
        world: &World,
        kind: &Kind,
        draft: &mut Draft<'_>,
    ) -> Result<(Vec<BulkRow>, String), Refusal> {
        if !kind.is_numbered || self.changes.len() > MAX_CHANGES {
            let cause = format!(
                "NPCs, items and spells can be changed together, in up to {MAX_CHANGES} ways"
            );
            return Err(Refusal::Impossible(cause));
        }
        let entries = world.entries().of(kind.list);
        let by_id = BTreeMap::from_iter(entries.filter_map(|it| Some((it.1.id.as_i64()?, it))));
        let (mut edits, mut rows, mut hash) =
            (BTreeMap::<Key, Fields>::new(), Vec::new(), Xxh3::new());
        for &id in &self.ids {
            let missing = || Refusal::Missing(format!("there is no {} {id}", kind.noun));
            let (key, entry) = *by_id.get(&id).ok_or_else(missing)?;
            if edits.contains_key(key) {
                continue;
            }
            let changed = editor::bulk_edit(kind, &entry.fields, &self.changes)?;
            for (key, to) in changed.clone() {
                let (name, from) =
                    (entry.name().unwrap_or_default().into(), entry.fields.get(&key));
                let from = from.cloned().unwrap_or_default();
                hash.update(format!("{id} {key} {from}\n").as_bytes());
                rows.push(BulkRow { id, name, key, from, to });
            }
            edits.insert(key.clone(), changed);
        }
        draft.amend_all(edits)?;
        Ok((rows, format!("{:016x}", hash.digest())))
    }
}

/// Starts a problem's message with its entry, since its line means little among so many.
fn named(world: &World, mut finding: Finding) -> Problem {
    let entries = &world.entries().by_key;
    if let Some((key, entry)) = finding.entry.as_ref().and_then(|key| entries.get_key_value(key)) {
        finding.problem.message = format!("{}: {}", entry.title(key), finding.problem.message);
    }
    Problem::new(&finding, false)
}

pub(super) async fn preview(
    admin: State,
    path: EntryPath,
    Json(edit): Json<BulkEdit>,
) -> Reply<BulkPreview> {
    in_trial(&admin, move |world, _| {
        let mut draft = Draft::new(world);
        let (rows, version) = edit.draft(world, path.kind, &mut draft)?;
        let (ok, findings) = match draft.check() {
            Ok((_, warnings)) => (true, warnings),
            Err(Refusal::Broken(findings)) => (false, findings),
            Err(other) => return Err(other),
        };
        let is_shown = |it: &Finding| if ok { !editor::is_known(world, it) } else { it.is_error };
        let shown = findings.into_iter().filter(is_shown).take(MAX_PROBLEMS);
        Ok(BulkPreview { ok, version, rows, problems: shown.map(|it| named(world, it)).collect() })
    })
    .await
}

pub(super) async fn save(
    admin: State,
    who: Who,
    path: EntryPath,
    Json(edit): Json<BulkEdit>,
) -> Reply<Saved> {
    apply(&admin, &who, move |world, draft, _| {
        match (edit.draft(world, path.kind, draft)?.1, edit.version) {
            (now, Some(seen)) if now == seen => Ok(()),
            (_, Some(_)) => Err(Refusal::Stale(
                "these values have changed since the preview, so nothing was saved".into(),
            )),
            (_, None) => Err(Refusal::Impossible(
                "give the version that came with the preview, so that no change is made twice"
                    .into(),
            )),
        }
    })
    .await
}
