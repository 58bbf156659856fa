//! The folder being imported: finds its files, and remembers which were used.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use bytes::Bytes;

use crate::content::files::{self, decode_text, list_folder};
use crate::content::report::{Place, Report};

pub(super) struct Source {
    pub root: PathBuf,
    /// The root itself, when that is a data folder.
    pub data: PathBuf,
    pub pubs: PathBuf,
    pub report: Report,
    pub taken: Vec<String>,
    used: BTreeSet<PathBuf>,
}

pub(super) fn place(path: &Path) -> Place {
    Place::file(path.display().to_string())
}

/// The entry of a folder, in any letter case, since most worlds come from Windows.
pub(super) fn child(folder: &Path, name: &str) -> Option<PathBuf> {
    let exact = Some(folder.join(name)).filter(|path| path.exists());
    exact.or_else(|| {
        list_folder(folder)
            .ok()?
            .into_iter()
            .find(|(found, _)| found.eq_ignore_ascii_case(name))
            .map(|(_, path)| path)
    })
}

/// A path in the source's own configuration that leads out of its folder.
pub(super) struct Outside;

impl Source {
    pub fn open(root: &Path) -> Result<Self, String> {
        list_folder(root).map_err(|error| format!("cannot be read as a folder: {error}"))?;
        let data = child(root, "data").filter(|path| path.is_dir()).unwrap_or(root.into());
        let pubs = child(&data, "pub").unwrap_or(data.clone());
        Ok(Self {
            root: root.into(),
            data,
            pubs,
            report: Report::default(),
            taken: Vec::new(),
            used: BTreeSet::new(),
        })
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

    /// `None` after reporting a file that cannot be read.
    pub fn read(&mut self, path: &Path) -> Option<Bytes> {
        self.used.insert(path.into());
        self.report.ok(&place(path), files::read_file(path))
    }

    pub fn read_text(&mut self, path: &Path) -> Option<String> {
        self.read(path).map(|bytes| decode_text(&bytes))
    }

    /// Puts a file that was read back among those that are not imported.
    pub fn pass_over(&mut self, path: &Path) {
        self.used.remove(path);
    }

    /// A path as the summary shows it.
    pub fn short(&self, path: &Path) -> String {
        path.strip_prefix(&self.root).unwrap_or(path).display().to_string()
    }

    pub fn took(&mut self, what: impl std::fmt::Display, path: &Path) {
        self.taken.push(format!("{what}, from {}", self.short(path)));
    }

    /// Of a table's possible homes, in order, the first that has rows. They are never merged.
    pub fn first_with_rows<T>(&mut self, what: &str, homes: Vec<(PathBuf, Vec<T>)>) -> Vec<T> {
        let mut chosen: Option<(PathBuf, Vec<T>)> = None;
        for (path, rows) in homes {
            match &chosen {
                None if !rows.is_empty() => chosen = Some((path, rows)),
                Some((first, _)) if !rows.is_empty() => {
                    self.report.warn(
                        place(&path),
                        format!("its {what} are skipped, because {} has some", self.short(first)),
                    );
                    self.pass_over(&path);
                }
                _ => self.pass_over(&path),
            }
        }
        let Some((path, rows)) = chosen else { return Vec::new() };
        self.took(what, &path);
        rows
    }

    /// A folder stands for all that is in it when none of that was used.
    pub fn unused(&self) -> Vec<String> {
        let mut unused = Vec::new();
        let mut folders = vec![self.root.clone()];
        while let Some(folder) = folders.pop() {
            for (_, path) in list_folder(&folder).unwrap_or_default() {
                match (self.used.iter().any(|used| used.starts_with(&path)), path.is_dir()) {
                    (true, true) => folders.push(path),
                    (true, false) => {}
                    (false, is_folder) => {
                        unused.push(self.short(&path) + if is_folder { "/" } else { "" })
                    }
                }
            }
        }
        unused.sort();
        unused
    }
}
