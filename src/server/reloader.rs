//! The one task that changes a running world: it loads, swaps, logs and records each version.

use std::sync::Arc;
use std::time::Duration;

use futures_util::future::join_all;
use tokio::sync::{mpsc, oneshot, watch};
use tokio::task::{JoinSet, spawn_blocking, yield_now};
use tokio::time::{Instant, sleep, timeout, timeout_at};

use super::fingerprints::fingerprints;
use super::map_actor::{self, Inbox};
use super::{MapRunner, Shared};
use crate::World;
use crate::content::files::{decode_text, has_extension};
use crate::content::pubs::schema::{NPCS, SCHEMAS};
use crate::editor::{self, Draft, Refusal, changed_files, changes};
use crate::lock::lock;
use crate::records::{Change, EditRecord, FileEdit};

/// This many requests may be queued. The sender of another waits for room.
pub(super) const MAX_REQUESTS: usize = 16;

/// The most lines that one reload logs in each of three lists: changes, errors and new warnings.
const LOGGED_LINES: usize = 20;

/// The history keeps this many lines of one edit, and files up to this size in all.
const MAX_SUMMARY_LINES: usize = 200;
const MAX_HISTORY_BYTES: usize = 8 << 20;

/// How long an answer waits for the maps, and then for the history's row.
const ANSWER_TIMEOUT: Duration = Duration::from_secs(5);

/// This many maps take a new world before other work gets a turn.
const MAPS_AT_ONCE: usize = 8;

/// How often the old worlds are checked for one that nothing uses any more.
const FREE_EVERY: Duration = Duration::from_secs(5);

pub(super) type Edit = Box<dyn FnOnce(&World, &mut Draft<'_>) -> Result<(), Refusal> + Send>;

pub(super) struct ReloadRequest {
    /// The cause of the reload, as the log and the history name it.
    origin: String,
    /// An edit to apply to the world that is being served. If it is `None`, the files are read from
    /// disk.
    edit: Option<Edit>,
    reply: oneshot::Sender<Result<Reloaded, Refusal>>,
}

pub(crate) struct Reloaded {
    /// The changes, which are empty if the files matched the world that was being served.
    pub changes: Vec<String>,
    /// Each note names something that has not taken effect yet.
    pub notes: Vec<String>,
    pub world: World,
}

impl Shared {
    /// Returns once every map has the new world. It goes on even if the caller stops waiting.
    pub(crate) async fn reload(
        &self,
        origin: impl Into<String>,
        edit: Option<Edit>,
    ) -> Result<Reloaded, Refusal> {
        let (reply, answer) = oneshot::channel();
        let _ = self.reloads.send(ReloadRequest { origin: origin.into(), edit, reply }).await;
        answer.await.unwrap_or_else(|_| Err(Refusal::Impossible("the server is stopping".into())))
    }
}

/// The state of the reload task. It owns the maps' tasks, since a reload can add a map.
pub(super) struct Reloader {
    shared: Arc<Shared>,
    actors: JoinSet<()>,
    /// The world that the maps are to run. A reload that changes nothing does not reach them.
    for_maps: watch::Sender<World>,
    /// The worlds that have been replaced. Freeing one is slow, so it must not fall to whichever map
    /// or session happens to use it last.
    retired: Vec<World>,
}

impl Reloader {
    pub fn start(shared: Arc<Shared>) -> Self {
        let (world, at_ms) = (shared.world(), shared.now_ms());
        shared.store.save(vec![Change::Odds { fingerprints: fingerprints(&world.content), at_ms }]);
        let for_maps = watch::Sender::new(world.clone());
        let mut reloader = Self { shared, actors: JoinSet::new(), for_maps, retired: Vec::new() };
        reloader.open_new_maps(&world);
        reloader
    }

    pub async fn run(mut self, mut reloads: mpsc::Receiver<ReloadRequest>) {
        loop {
            tokio::select! {
                request = reloads.recv() => {
                    let Some(ReloadRequest { origin, edit, reply }) = request else { return };
                    let _ = reply.send(self.reload(origin, edit).await);
                }
                () = sleep(FREE_EVERY), if !self.retired.is_empty() => {}
            }
            for world in self.retired.extract_if(.., |it| Arc::strong_count(&it.content) == 1) {
                spawn_blocking(move || drop(world));
            }
        }
    }

    fn open_new_maps(&mut self, world: &World) {
        for map in crate::sim::MapSim::maps_of(&world.content) {
            lock(&self.shared.maps).entry(map.id).or_insert_with(|| {
                let (sender, mailbox) = mpsc::unbounded_channel();
                let runner = MapRunner::new(world.clone(), map);
                let inbox = Inbox::new(mailbox, self.for_maps.subscribe());
                self.actors.spawn(map_actor::run(self.shared.clone(), runner, inbox));
                sender
            });
        }
    }

    async fn reload(&mut self, origin: String, edit: Option<Edit>) -> Result<Reloaded, Refusal> {
        let (old, is_an_edit) = (self.shared.world(), edit.is_some());
        let loaded = spawn_blocking({
            let (old, origin) = (old.clone(), origin.clone());
            move || {
                let new = load(&old, edit)?;
                // The entries are parsed now, so that no editor on the page has to wait for that.
                new.entries();
                let waiting = if is_an_edit { new.changed_on_disk() } else { Vec::new() };
                let record = record(&old, &new, origin);
                let odds = (!record.changes.is_empty()).then(|| fingerprints(&new.content));
                // All that grows with the world is worked out here, off the game's thread. The hash
                // is kept for the first map that is recorded or watched.
                new.content_hash();
                let warnings = Vec::from_iter(new.warnings_not_in(&old).map(ToString::to_string));
                Ok((record, odds, waiting, warnings, what_clients_cache(&old, &new), new))
            }
        });
        let failed = |_| Err(Refusal::Impossible("loading the world panicked".into()));
        let (mut edit, fingerprints, waiting, warnings, cached, new) =
            loaded.await.unwrap_or_else(failed).inspect_err(|refusal| {
                if !is_an_edit {
                    self.report(&origin, refusal);
                }
            })?;
        // An edit does not reread the files, so it cannot tell that a broken file has been fixed.
        let was_broken =
            !is_an_edit && !std::mem::take(&mut *lock(&self.shared.reload_errors)).is_empty();
        let mut notes =
            Vec::from_iter(new.settings.changes_that_need_a_restart(&self.shared.settings));
        notes.extend(what_waits_on_disk(&waiting));
        let changes = edit.changes.clone();
        let Some(fingerprints) = fingerprints else {
            // Nothing has changed.
            if was_broken {
                tracing::info!("the files are again as they are being served");
            }
            if old.settings != new.settings {
                log_notes(&notes);
            }
            self.retired.push(self.shared.world.send_replace(new.clone()));
            return Ok(Reloaded { changes, notes, world: new });
        };
        notes.extend(cached);
        self.swap(&new).await;
        log(&edit, warnings);
        log_notes(&notes);

        if let Some(more) = changes.len().checked_sub(MAX_SUMMARY_LINES).filter(|more| *more > 0) {
            edit.changes.splice(MAX_SUMMARY_LINES.., [format!("and {more} more")]);
        }
        edit.at_ms = self.shared.clock.now_ms();
        let batch =
            vec![Change::Odds { fingerprints, at_ms: edit.at_ms }, Change::Edit(Box::new(edit))];
        let (number, mut committed) =
            (self.shared.store.save(batch), self.shared.store.committed());
        let _ = timeout(ANSWER_TIMEOUT, committed.wait_for(|last| *last >= number)).await;
        Ok(Reloaded { changes, notes, world: new })
    }

    /// Starts the new maps, then shows sessions the new world, and then gives it to every map. This
    /// order ensures that every warp leads to a running map.
    async fn swap(&mut self, world: &World) {
        self.open_new_maps(world);
        self.retired.push(self.shared.world.send_replace(world.clone()));
        self.for_maps.send_replace(world.clone());
        let maps = Vec::from_iter(lock(&self.shared.maps).keys().copied());
        let deadline = Instant::now() + ANSWER_TIMEOUT;
        for maps in maps.chunks(MAPS_AT_ONCE) {
            // A map takes the new world before it answers a look.
            let looks = maps.iter().map(|map| self.shared.look(*map, |_| ()));
            let _ = timeout_at(deadline, join_all(looks)).await;
            yield_now().await;
        }
    }

    fn report(&self, origin: &str, refusal: &Refusal) {
        let Refusal::Broken(findings) = refusal else {
            return tracing::warn!("not reloaded ({origin}): {}", refusal.summary());
        };
        let errors = Vec::from_iter(findings.iter().filter(|finding| finding.is_error).cloned());
        tracing::error!("not reloaded ({origin}); the world goes on as it was:");
        log_lines(errors.iter().map(|error| error.problem.to_string()), |line| {
            tracing::error!("  {line}")
        });
        *lock(&self.shared.reload_errors) = errors;
    }
}

fn load(old: &World, edit: Option<Edit>) -> Result<World, Refusal> {
    let with_maps = |new: World| match new.content.maps.is_empty() {
        true => Err(Refusal::Impossible("the world would have no maps".into())),
        false => Ok(new),
    };
    let Some(edit) = edit else { return with_maps(editor::reload(old)?) };
    let mut draft = Draft::new(old);
    edit(old, &mut draft)?;
    let new = with_maps(draft.check()?.0)?;
    draft.write()?;
    Ok(new)
}

fn record(old: &World, new: &World, origin: String) -> EditRecord {
    let names = changed_files(old, new);
    let mut bytes_left = MAX_HISTORY_BYTES;
    let is_text = |name: &str| has_extension(name, "toml") || has_extension(name, "eqf");
    let files = names.iter().filter(|name| is_text(name)).filter_map(|name| {
        let [before, after] =
            [old, new].map(|world| world.source().get(*name).map(|bytes| decode_text(bytes)));
        bytes_left = bytes_left.checked_sub(before.iter().chain(&after).map(String::len).sum())?;
        Some(FileEdit { name: (*name).into(), before, after })
    });
    let files: Vec<_> = files.collect();
    let changes = if names.is_empty() { Vec::new() } else { changes(old, new) };
    EditRecord { at_ms: 0, origin, changes, can_undo: files.len() == names.len(), files }
}

fn what_waits_on_disk(files: &[String]) -> Option<String> {
    let (first, others) = files.split_first()?;
    let others =
        if others.is_empty() { String::new() } else { format!(" and {} more", others.len()) };
    Some(format!("the edits on disk to {first}{others} are not live until the files are reloaded"))
}

fn what_clients_cache(old: &World, new: &World) -> Option<String> {
    let looks = |world: &World| {
        let records = world.content.npcs.values().map(|kind| (kind.id, &kind.record));
        Vec::from_iter(records.map(|(id, it)| (id, it.name.clone(), it.graphic_id, it.r#type)))
    };
    let pubs = SCHEMAS.iter().zip(old.content.pubs.iter().zip(&new.content.pubs));
    let changed = pubs.filter(|(schema, (before, after))| {
        before != after && (schema.entry != NPCS.entry || looks(old) != looks(new))
    });
    let changed = Vec::from_iter(changed.map(|(schema, _)| schema.plural));
    (!changed.is_empty()).then(|| {
        format!(
            "clients cache {}, so players see any new ids, names and graphics at their next login",
            changed.join(" and ").replace("npcs", "NPCs")
        )
    })
}

fn log(edit: &EditRecord, new_warnings: Vec<String>) {
    tracing::info!("reloaded ({}):", edit.origin);
    log_lines(edit.changes.iter().cloned(), |line| tracing::info!("  {line}"));
    log_lines(new_warnings.into_iter(), |line| tracing::warn!("  {line}"));
}

fn log_notes(notes: &[String]) {
    notes.iter().for_each(|note| tracing::info!("note: {note}"));
}

fn log_lines(mut lines: impl Iterator<Item = String>, log: impl Fn(&str)) {
    lines.by_ref().take(LOGGED_LINES).for_each(|line| log(&line));
    match lines.count() {
        0 => {}
        more => log(&format!("and {more} more")),
    }
}
