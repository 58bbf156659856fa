//! Reloads the world when one of its files is saved.

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::{Duration, SystemTime};

use notify::{Event, RecommendedWatcher, RecursiveMode, Watcher};
use tokio::sync::Notify;
use tokio::time::{Instant, sleep, timeout};

use super::Shared;
use crate::content::files::is_world_file;

/// Editors write a file in pieces, and a checkout writes many, so a reload waits for this much quiet.
const QUIET: Duration = Duration::from_millis(120);

/// Unless the writing goes on for this long.
const MAX_WAIT: Duration = Duration::from_secs(5);

/// The config file is looked at rather than watched, since its folder has the database, whose
/// every commit would be an event. The same look notices a data folder that has been replaced.
const LOOK_EVERY: Duration = Duration::from_millis(250);

type Stamp = Option<(PathBuf, Option<SystemTime>, u64)>;

fn stamp(path: &Path) -> Stamp {
    let facts = path.metadata().ok()?;
    Some((path.canonicalize().ok()?, facts.modified().ok(), facts.len()))
}

fn is_news(event: &Event) -> bool {
    // A path with no extension may be a folder.
    let matters = |path: &PathBuf| {
        let name = path.file_name().unwrap_or_default().to_string_lossy();
        !name.starts_with('.') && (is_world_file(&name) || path.extension().is_none())
    };
    event.need_rescan() || !event.kind.is_access() && event.paths.iter().any(matters)
}

fn watch(folder: &Path, saved: &Arc<Notify>) -> notify::Result<RecommendedWatcher> {
    let saved = saved.clone();
    let mut watcher = notify::recommended_watcher(move |event: notify::Result<Event>| {
        if event.as_ref().is_ok_and(is_news) {
            saved.notify_one();
        }
    })?;
    watcher.watch(folder, RecursiveMode::Recursive)?;
    Ok(watcher)
}

/// Watches from now on, so that no save is missed before the task first runs.
pub(super) fn start(shared: Arc<Shared>, config: PathBuf) -> impl Future<Output = ()> {
    let saved = Arc::new(Notify::new());
    let look = move |shared: &Shared| [stamp(&config), stamp(&shared.world().settings.data)];
    let (mut seen, folder) = (look(&shared), shared.world().settings.data.clone());
    let mut _watcher = watch(&folder, &saved).inspect_err(|error| {
        tracing::warn!(
            "cannot watch {}, so reload with SIGHUP or from the page: {error}",
            folder.display()
        )
    });
    async move {
        loop {
            let is_notified = timeout(LOOK_EVERY, saved.notified()).await.is_ok();
            if !is_notified && look(&shared) == seen {
                continue;
            }
            let started = Instant::now();
            loop {
                let before = look(&shared);
                sleep(QUIET).await;
                let is_quiet = timeout(Duration::ZERO, saved.notified()).await.is_err();
                if is_quiet && look(&shared) == before || started.elapsed() > MAX_WAIT {
                    break;
                }
            }
            let before = std::mem::replace(&mut seen, look(&shared));
            if before[1] != seen[1] {
                _watcher = watch(&shared.world().settings.data, &saved);
            }
            let _ = shared.reload("a saved file", None).await;
        }
    }
}
