//! Reloads the world when one of its files is saved.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};
use std::time::{Duration, SystemTime};

use futures_util::FutureExt;
use notify::event::{AccessKind, AccessMode, ModifyKind};
use notify::{Event, EventKind, RecommendedWatcher, RecursiveMode, Watcher};
use tokio::runtime::Builder;
use tokio::sync::{Notify, oneshot};
use tokio::time::{sleep, timeout};

use super::Shared;
use crate::World;
use crate::content::files::is_world_file;
use crate::lock::lock;

/// Editors write a file in pieces, and a checkout writes many, so a reload waits for this much
/// quiet.
const QUIET: Duration = Duration::from_millis(120);

/// A reload stops waiting for quiet after this long.
const MAX_WAIT: Duration = Duration::from_secs(30);

/// How often the config file, links and the data folder itself are polled. The config file is not
/// watched because its folder holds the database, whose every commit would be an event.
const LOOK_EVERY: Duration = Duration::from_millis(250);

type Stamp = Option<(PathBuf, Option<SystemTime>, u64)>;

fn stamp(path: &Path) -> Stamp {
    let facts = path.metadata().ok()?;
    Some((path.canonicalize().ok()?, facts.modified().ok(), facts.len()))
}

/// Returns whether a change at this path could affect the world. A path with no extension may be a
/// folder, so it counts.
fn matters(path: &Path) -> bool {
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    !name.starts_with('.') && (is_world_file(&name) || path.extension().is_none())
}

/// The file events that the operating system has reported.
#[derive(Default)]
struct Activity {
    saved: Notify,
    /// The files that have been written to and are not closed yet. Only Linux reports this.
    open: Mutex<BTreeSet<PathBuf>>,
}

impl Activity {
    fn take_note(&self, event: &Event) {
        let paths = Vec::from_iter(event.paths.iter().filter(|path| matters(path)));
        let mut open = lock(&self.open);
        match event.kind {
            EventKind::Modify(ModifyKind::Data(_)) if cfg!(target_os = "linux") => {
                open.extend(paths.iter().copied().cloned())
            }
            EventKind::Access(AccessKind::Close(AccessMode::Write))
            | EventKind::Modify(ModifyKind::Name(_))
            | EventKind::Remove(_) => open.retain(|path| !paths.contains(&path)),
            EventKind::Access(_) => return,
            _ => {}
        }
        if !paths.is_empty() || event.need_rescan() {
            self.saved.notify_one();
        }
    }

    fn watch(self: &Arc<Self>, folder: &Path) -> notify::Result<RecommendedWatcher> {
        let activity = self.clone();
        let mut watcher = notify::recommended_watcher(move |event: notify::Result<Event>| {
            event.iter().for_each(|event| activity.take_note(event))
        })?;
        watcher.watch(folder, RecursiveMode::Recursive)?;
        Ok(watcher)
    }
}

/// Returns the paths of the world's files that are not empty.
fn paths(world: &World) -> impl Iterator<Item = PathBuf> {
    let filled = world.source().iter().filter(|(_, bytes)| !bytes.is_empty());
    filled.filter_map(|(name, _)| world.path_of(name).ok())
}

/// Returns the paths whose changes cause no event. The last is the data folder.
fn unwatched(world: &World) -> Vec<PathBuf> {
    let links = paths(world).filter(|path| path.is_symlink());
    links.chain(world.path_of("config.toml")).chain([world.settings.data.clone()]).collect()
}

fn stamps(paths: &[PathBuf]) -> Vec<Stamp> {
    paths.iter().map(|path| stamp(path)).collect()
}

/// Waits until the files are completely written. A file that has just been emptied would load
/// without error, and remove its maps or NPCs from the world.
async fn until_written(world: &World, activity: &Activity, looked_at: &[PathBuf]) {
    loop {
        let before = stamps(looked_at);
        sleep(QUIET).await;
        let is_quiet = activity.saved.notified().now_or_never().is_none();
        let is_emptied = |path: PathBuf| path.metadata().is_ok_and(|facts| facts.len() == 0);
        if is_quiet
            && stamps(looked_at) == before
            && lock(&activity.open).is_empty()
            && !paths(world).any(is_emptied)
        {
            return;
        }
    }
}

/// Watches from a thread of its own, so that a slow disk holds up no map. The thread ends with this
/// task.
pub(super) async fn run(shared: Arc<Shared>) {
    // The built-in world has no files until it is written out.
    let _ = shared.worlds().wait_for(|world| world.path_of("config.toml").is_ok()).await;
    let (_alive, ended) = oneshot::channel::<()>();
    let started = Builder::new_current_thread().enable_time().build().and_then(|runtime| {
        let work = async {
            tokio::select! { () = follow(shared) => {} _ = ended => {} }
        };
        std::thread::Builder::new().name("watcher".into()).spawn(move || runtime.block_on(work))
    });
    match started {
        Ok(_) => std::future::pending().await,
        Err(error) => tracing::warn!(
            "cannot watch the world's files, so reload with SIGHUP or from the page: {error}"
        ),
    }
}

/// Reloads after each save. The first reload catches a save made while the server was starting.
async fn follow(shared: Arc<Shared>) {
    let (activity, mut has_warned) = (Arc::<Activity>::default(), false);
    loop {
        // The watch starts afresh before the files are read, since the folder may have been
        // replaced.
        let world = shared.world();
        let (looked_at, folder) = (unwatched(&world), &world.settings.data);
        let (watcher, seen) = (activity.watch(folder), stamps(&looked_at));
        if let Some(error) =
            watcher.as_ref().err().filter(|_| !std::mem::replace(&mut has_warned, true))
        {
            tracing::warn!(
                "cannot watch {}, so reload with SIGHUP or from the page: {error}",
                folder.display()
            );
        }
        if world.settings.reloads_on_save {
            let _ = shared.reload("a saved file", None).await;
        }
        drop(world);
        if unwatched(&shared.world()) != looked_at {
            continue;
        }
        while timeout(LOOK_EVERY, activity.saved.notified()).await.is_err()
            && stamps(&looked_at) == seen
            && looked_at.last() == Some(&shared.world.borrow().settings.data)
        {}
        let _ = timeout(MAX_WAIT, until_written(&shared.world(), &activity, &looked_at)).await;
        lock(&activity.open).clear();
    }
}
