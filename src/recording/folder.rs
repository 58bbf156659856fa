//! The folder of recordings: its files, the worlds that they need, and what is cleared away.

use std::collections::BTreeSet;
use std::fs;
use std::io::{self, BufRead, BufReader, ErrorKind, Write};
use std::path::{Path, PathBuf};
use std::sync::OnceLock;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

use super::format::{Reader, SIGNATURE};
use crate::content::files::{self, list_folder};
use crate::content::report::Report;
use crate::content::settings::Replay;
use crate::{World, private};

const EXTENSION: &str = "replay";
const WORLDS: &str = "content";

/// How often the ages of files are looked at.
const PRUNE_EVERY: Duration = Duration::from_secs(600);

/// Returns where the world with this hash is kept, for the recordings in `folder`.
pub(crate) fn stored_world(folder: &Path, content: u64) -> PathBuf {
    folder.join(WORLDS).join(format!("{content:016x}"))
}

/// A recording that is being made.
pub(super) struct File {
    world: World,
    stem: String,
    path: OnceLock<PathBuf>,
    /// Whether the file is missing bytes. If so, its map must start a new file, since bytes after a
    /// gap cannot be played.
    is_lost: AtomicBool,
    /// Whether a write has failed. If so, the bytes that are already queued must not be written.
    is_broken: AtomicBool,
}

impl File {
    pub fn new(world: &World, map: i32, started_ms: i64) -> Self {
        let time = chrono::DateTime::from_timestamp_millis(started_ms).unwrap_or_default();
        Self {
            world: world.clone(),
            stem: format!("map{map}-{}", time.format("%Y%m%d-%H%M%S")),
            path: OnceLock::new(),
            is_lost: AtomicBool::new(false),
            is_broken: AtomicBool::new(false),
        }
    }

    pub fn is_lost(&self) -> bool {
        self.is_lost.load(Ordering::Relaxed)
    }

    pub fn lose(&self, cause: &str) {
        if !self.is_lost.swap(true, Ordering::Relaxed) {
            tracing::warn!(
                "the recording {} ends early, and a new one will start: {cause}",
                self.stem
            );
        }
    }
}

/// Says whether a name is one that [`File`] gives. Nothing else is ever removed.
fn is_ours(name: &str) -> bool {
    let stem =
        name.strip_prefix("map").and_then(|name| name.strip_suffix(EXTENSION)?.strip_suffix('.'));
    let parts: Vec<&str> = stem.unwrap_or_default().split('-').collect();
    let lengths: Vec<usize> = parts.iter().map(|part| part.len()).collect();
    matches!(lengths[..], [_, 8, 6] | [_, 8, 6, _])
        && !lengths.contains(&0)
        && parts.get(3).is_none_or(|copy| *copy != "1" && !copy.starts_with('0'))
        && parts.concat().bytes().all(|byte| byte.is_ascii_digit())
}

pub(super) struct Folder {
    path: PathBuf,
    /// The limits that the server started with.
    limits: Replay,
    /// The world that was stored last.
    world: World,
    /// The size of our recordings at the last look, plus what was written since.
    total_bytes: u64,
    pruned_at: Instant,
}

impl Folder {
    /// Prepares the folder, or returns `None` if the world does not record.
    pub fn open(world: &World) -> Result<Option<Self>, String> {
        let Some((path, _)) = world.settings.replay.dir.clone() else { return Ok(None) };
        let mut folder = Self {
            path,
            limits: world.settings.replay.clone(),
            world: world.clone(),
            total_bytes: 0,
            pruned_at: Instant::now(),
        };
        folder.restrict_old_files();
        folder.discard_if_damaged();
        folder.store_world(world).map_err(|error| {
            format!("cannot record to {}: {error}; check replay.dir", folder.path.display())
        })?;
        folder.prune();
        Ok(Some(folder))
    }

    /// Discards the stored copy of the world if it is damaged. Tools that delete old files can
    /// remove parts of a copy that seldom changes.
    fn discard_if_damaged(&self) {
        let copy = stored_world(&self.path, self.world.content_hash());
        let data =
            files::read_folder(&copy.join("data"), files::MAX_FILE_BYTES, &mut Report::default());
        let source = self.world.source();
        // The one file outside `data` is `config.toml`.
        if data.len() + 1 != source.len()
            || source
                .iter()
                .any(|(name, bytes)| files::read_file(&copy.join(name)).as_ref() != Ok(bytes))
        {
            let _ = fs::remove_dir_all(copy);
        }
    }

    /// Stores each version of the world once. The copy has a temporary name until it is complete.
    fn store_world(&mut self, world: &World) -> io::Result<()> {
        let last = std::mem::replace(&mut self.world, world.clone());
        let [earlier, target] =
            [&last, world].map(|world| stored_world(&self.path, world.content_hash()));
        if target != earlier {
            self.discard_if_damaged();
        }
        if target.is_dir() {
            return Ok(());
        }
        let draft = target.with_extension("draft");
        let _ = fs::remove_dir_all(&draft);
        self.create_folder()?;
        let copied = world.source().iter().try_for_each(|(name, bytes)| {
            let path = draft.join(name);
            private::create_folders(path.parent().unwrap_or(&draft))?;
            // An edit changes few files, so the rest are shared with the version before.
            let is_same = last.source().get(name) == Some(bytes);
            match is_same && fs::hard_link(earlier.join(name), &path).is_ok() {
                true => Ok(()),
                false => private::create_new(&path)?.write_all(bytes),
            }
        });
        let stored = copied.and_then(|()| fs::rename(&draft, target));
        stored.inspect_err(|_| drop(fs::remove_dir_all(&draft)))
    }

    /// Creates the folder. A new folder holds only recordings, so git is told to ignore all of it.
    fn create_folder(&self) -> io::Result<()> {
        if !self.path.is_dir() {
            private::create_folders(&self.path)?;
            private::create_new(&self.path.join(".gitignore"))?.write_all(b"*\n")?;
        }
        Ok(())
    }

    /// Makes earlier recordings and their worlds private. The folder may hold the host's own files.
    fn restrict_old_files(&self) {
        let names = list_folder(&self.path).unwrap_or_default().into_iter();
        let recordings = names.filter(|(name, _)| files::has_extension(name, EXTENSION));
        recordings.for_each(|(_, path)| private::restrict(&path));
        for hash in self.stored_worlds().unwrap_or_default() {
            private::restrict(&stored_world(&self.path, hash));
        }
    }

    pub fn write(&mut self, file: &File, bytes: &[u8]) {
        if file.is_broken.load(Ordering::Relaxed) {
            return;
        }
        // No handle is kept, since a world may have more maps than a process has handles.
        let opened = match file.path.get() {
            Some(path) => fs::File::options().append(true).open(path),
            None => self.create(file),
        };
        if let Err(error) = opened.and_then(|mut opened| opened.write_all(bytes)) {
            file.is_broken.store(true, Ordering::Relaxed);
            file.lose(&error.to_string());
            // An empty file is removed, or a full disk would fill with them.
            if let Some(path) =
                file.path.get().filter(|path| path.metadata().is_ok_and(|facts| facts.len() == 0))
            {
                let _ = fs::remove_file(path);
            }
        }
        self.total_bytes += bytes.len() as u64;
        self.prune_if_due();
    }

    fn create(&mut self, file: &File) -> io::Result<fs::File> {
        self.store_world(&file.world)?;
        let mut copy = 1;
        loop {
            let suffix = if copy == 1 { String::new() } else { format!("-{copy}") };
            let path = self.path.join(format!("{}{suffix}.{EXTENSION}", file.stem));
            match private::create_new(&path) {
                Err(error) if error.kind() == ErrorKind::AlreadyExists => copy += 1,
                created => return created.inspect(|_| drop(file.path.set(path))),
            }
        }
    }

    pub fn prune_if_due(&mut self) {
        if self.total_bytes > self.limits.max_total_bytes || self.pruned_at.elapsed() >= PRUNE_EVERY
        {
            self.prune();
        }
    }

    /// Removes what is too old, and then the oldest until a tenth of the room is free.
    fn prune(&mut self) {
        let limits = &self.limits;
        let names = list_folder(&self.path).unwrap_or_default().into_iter();
        let ours = names.filter(|(name, _)| is_ours(name)).filter_map(|(_, path)| {
            let facts = path.symlink_metadata().ok().filter(fs::Metadata::is_file)?;
            Some((facts.modified().ok()?, facts.len(), path))
        });
        let mut ours: Vec<_> = ours.collect();
        ours.sort_by(|a, b| (a.0, &a.2).cmp(&(b.0, &b.2)));
        (self.total_bytes, self.pruned_at) =
            (ours.iter().map(|(_, bytes, _)| bytes).sum(), Instant::now());
        let most = limits.max_total_bytes;
        let wanted = if self.total_bytes > most { most - most / 10 } else { most };
        for (modified, bytes, path) in ours {
            if self.total_bytes > wanted || modified.elapsed().is_ok_and(|age| age > limits.keep) {
                // Count the file as gone either way. Otherwise a file that cannot be removed would
                // cause a scan at every write.
                self.total_bytes -= bytes;
                if let Err(error) = fs::remove_file(&path) {
                    tracing::warn!("cannot remove the old recording {}: {error}", path.display());
                }
            }
        }
        // A world is kept when there is any doubt.
        let _ = self.prune_worlds();
    }

    fn stored_worlds(&self) -> io::Result<BTreeSet<u64>> {
        let stored = list_folder(&self.path.join(WORLDS))?.into_iter();
        let hashes = stored.filter_map(|(name, path)| {
            let hash = u64::from_str_radix(&name, 16).ok()?;
            (path == stored_world(&self.path, hash) && holds_only_a_world(&path)).then_some(hash)
        });
        Ok(hashes.collect())
    }

    /// Removes stored worlds, except this server's and those that any recording in the folder
    /// needs, whatever the recording's name.
    fn prune_worlds(&self) -> io::Result<()> {
        let mut unused = self.stored_worlds()?;
        unused.remove(&self.world.content_hash());
        for (_, path) in list_folder(&self.path)?.iter().filter(|(_, path)| path.is_file()) {
            if unused.is_empty() {
                break;
            }
            let mut file = BufReader::new(fs::File::open(path)?);
            if file.fill_buf()?.starts_with(SIGNATURE) {
                unused.remove(&Reader::open(file).map_err(io::Error::other)?.header.content);
            }
        }
        unused.into_iter().try_for_each(|hash| fs::remove_dir_all(stored_world(&self.path, hash)))
    }
}

fn holds_only_a_world(folder: &Path) -> bool {
    let names = list_folder(folder).unwrap_or_default().into_iter().map(|(name, _)| name);
    BTreeSet::from_iter(names) == ["config.toml", "data"].map(String::from).into()
}
