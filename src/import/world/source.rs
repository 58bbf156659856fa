//! The folder being imported: finds its files, and remembers which were used.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{MAIN_SEPARATOR, Path, PathBuf};

use bytes::Bytes;

use super::formats::ini::Entry;
use super::unread;
use crate::content::files::{self, decode_text, has_extension, list_folder};
use crate::content::report::Report;

#[derive(Default)]
pub(super) struct Source {
    pub root: PathBuf,
    /// The data folder, which may be the root itself.
    pub data: PathBuf,
    pub pubs: PathBuf,
    pub report: Report,
    pub taken: Vec<String>,
    pub lost_settings: Vec<String>,
    pub empty: BTreeSet<String>,
    /// How many of each thing the source holds, faulty rows included. Only counts that may differ
    /// from the new world's are kept here.
    pub counts: BTreeMap<&'static str, usize>,
    used: BTreeSet<PathBuf>,
}

/// Finds the entry of a folder, in any letter case, since most worlds come from Windows.
pub(super) fn child(folder: &Path, name: &str) -> Option<PathBuf> {
    // The listing gives the name's true spelling, even where the system ignores letter case.
    let entries = list_folder(folder).unwrap_or_default().into_iter();
    let alike = entries.filter(|(found, _)| found.eq_ignore_ascii_case(name));
    let listed = alike.min_by_key(|(found, _)| found != name).map(|(_, path)| path);
    listed.or_else(|| Some(folder.join(name)).filter(|path| path.exists()))
}

/// The error for a path in the source's configuration that leads out of the source's folder.
pub(super) struct Outside;

impl Source {
    pub fn open(root: &Path) -> Result<Self, String> {
        list_folder(root).map_err(|error| format!("cannot be read as a folder: {error}"))?;
        let data = child(root, "data").filter(|path| path.is_dir()).unwrap_or(root.into());
        let pubs = child(&data, "pub").unwrap_or(data.clone());
        Ok(Self { root: root.into(), data, pubs, ..Self::default() })
    }

    /// Returns the folder above the source, if that holds a server's settings.
    pub fn server_above(&self) -> Option<PathBuf> {
        let above = self.root.canonicalize().ok()?.parent()?.to_owned();
        ["config.ini", "config/Config.toml"]
            .iter()
            .any(|it| above.join(it).exists())
            .then_some(above)
    }

    /// Finds a path that is relative to where the old server ran.
    pub fn resolve(&self, written: &str) -> Result<Option<PathBuf>, Outside> {
        if written.starts_with(['/', '\\']) || written.contains(':') {
            return Err(Outside);
        }
        let mut names = Vec::new();
        for name in written.split(['/', '\\']).filter(|name| !["", "."].contains(name)) {
            if name == ".." {
                names.pop().ok_or(Outside)?;
            } else {
                names.push(name);
            }
        }
        let in_data_folder = self.data == self.root
            && names.first().is_some_and(|name| name.eq_ignore_ascii_case("data"));
        let found = names
            .iter()
            .skip(in_data_folder.into())
            .try_fold(self.root.clone(), |folder, name| child(&folder, name));
        // A link can lead out too.
        match found.as_ref().map(|path| (path.canonicalize(), self.root.canonicalize())) {
            Some((Ok(path), Ok(root))) if !path.starts_with(&root) => Err(Outside),
            _ => Ok(found),
        }
    }

    /// Reads a file and notes that it was used. If it cannot be read, reports that and returns
    /// `None`.
    pub fn read(&mut self, path: &Path) -> Option<Bytes> {
        self.used.insert(path.into());
        self.report.ok(&path, files::read_file(path))
    }

    pub fn read_text(&mut self, path: &Path) -> Option<String> {
        self.read(path).map(|bytes| decode_text(&bytes))
    }

    /// Lists a folder's maps or quests. Of two names for one id, the five-digit one comes first,
    /// since that is what the old server loaded.
    pub fn numbered_files(&mut self, folder: &Path, extension: &str) -> Vec<(String, PathBuf)> {
        let mut files = files::list_or_report(folder, &mut self.report);
        files.retain(|(name, _)| has_extension(name, extension));
        files.sort_by_key(|(name, _)| name.len() != "00000.emf".len());
        files
    }

    /// Returns a path as the summary shows it.
    pub fn short(&self, path: &Path) -> String {
        path.strip_prefix(&self.root).unwrap_or(path).display().to_string()
    }

    pub fn took(&mut self, what: impl std::fmt::Display, path: &Path) {
        self.taken.push(format!("{what}, from {}", self.short(path)));
    }

    /// Warns that a setting is not carried over, or not in full. `outcome` follows its key.
    pub fn lose_setting(&mut self, Entry { key, place, .. }: &Entry, outcome: &str) {
        self.report.warn(place, format!("{key} {outcome}"));
        self.lost_settings.push(key.clone());
    }

    /// Returns the rows of the first of `copies` that has any, since a source may have one table in
    /// several formats. The other copies count as not imported, and are never merged.
    pub fn first_with_rows<T>(&mut self, what: &str, copies: Vec<(PathBuf, Vec<T>)>) -> Vec<T> {
        let mut chosen: Option<(PathBuf, Vec<T>)> = None;
        for (path, rows) in copies {
            if chosen.is_none() && !rows.is_empty() {
                chosen = Some((path, rows));
                continue;
            }
            if let Some((first, _)) = chosen.as_ref().filter(|_| !rows.is_empty()) {
                let message =
                    format!("its {what} are skipped, because {} has some", self.short(first));
                self.report.warn(&path, message);
            }
            self.empty.extend(rows.is_empty().then(|| self.portable(&path)));
            self.used.remove(&path);
        }
        let Some((path, rows)) = chosen else { return Vec::new() };
        self.took(what, &path);
        rows
    }

    /// Lists the data files that were not used, folder by folder with the data folder first.
    pub fn unused(&self) -> Vec<String> {
        let is_used = |path: &Path| {
            self.used.range(path.to_owned()..).next().is_some_and(|used| used.starts_with(path))
        };
        let mut files = unread::data_files(&self.root, is_used);
        files.sort_by_cached_key(|path| {
            (!path.starts_with(&self.data), path.parent().map(Path::to_owned), path.clone())
        });
        files.iter().map(|path| self.portable(path)).collect()
    }

    /// Returns a path as [`Self::short`] does, but with `/` between folders on every system.
    fn portable(&self, path: &Path) -> String {
        self.short(path).replace(MAIN_SEPARATOR, "/")
    }
}
