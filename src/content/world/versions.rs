//! Loads the next version of a running world, from its files on disk or from edits in memory.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Component, Path, PathBuf};
use std::sync::Arc;

use bytes::Bytes;

use super::{Origin, World, WorldError, read_data_folder};
use crate::content::files::{self, Files, in_data_folder};
use crate::content::report::{Problem, Report};

/// The name of the config file among a world's files, whatever it is called on disk.
pub(crate) const CONFIG: &str = "config.toml";

/// New contents for some of a world's files. `None` removes the file.
pub(crate) type Edits = BTreeMap<String, Option<Bytes>>;

impl World {
    fn origin(&self) -> Result<&Arc<Origin>, String> {
        self.origin.as_ref().ok_or_else(|| {
            "this world is built in, and has no files; run `tilekeep init DIR`, and serve that"
                .into()
        })
    }

    /// Loads the world again from its files as they are now on disk, with `edits` applied.
    pub(crate) fn read_again(&self, edits: &Edits) -> Result<Result<Self, WorldError>, String> {
        let written = self.origin_to_be.as_ref().filter(|origin| origin.config.exists());
        let origin = written.map_or_else(|| self.origin(), Ok)?;
        Ok(self.refuse_new_faults(Self::read(origin, edits, read_data_folder)))
    }

    /// Returns the folder to which the built-in world can be written, if this is that world. That
    /// is where its database is, and where the next start looks for a world.
    pub(crate) fn starter_folder(&self) -> Option<PathBuf> {
        self.origin_to_be.as_ref().and_then(|_| std::env::current_dir().ok())
    }

    /// Loads the world from its files as they were loaded, with `edits` applied. Nothing is read
    /// from disk.
    pub(crate) fn edited(&self, edits: &Edits) -> Result<Result<Self, WorldError>, String> {
        let loaded = self.source().keys().map(|file| (file.clone(), self.as_loaded(file)));
        let files = loaded.chain(edits.clone()).collect();
        Ok(self.refuse_new_faults(Self::read(self.origin()?, &files, |_, _| Files::new())))
    }

    /// Returns what a file held on disk when the world was loaded.
    pub(crate) fn as_loaded(&self, file: &str) -> Option<Bytes> {
        match file {
            CONFIG => Some(self.origin.as_ref()?.config_text.clone()),
            _ => self.source().get(file).cloned(),
        }
    }

    /// Refuses a next version in which a quest has a new fault, or a typo that would strand its
    /// players. Existing faults are allowed, since they would otherwise block every other edit.
    pub(super) fn refuse_new_faults(
        &self,
        next: Result<Self, WorldError>,
    ) -> Result<Self, WorldError> {
        let known = BTreeSet::from_iter(self.faults.iter().map(|fault| &fault.message));
        let mut report = Self::report_of(&next);
        report.errors.extend(report.faults.extract_if(.., |it| !known.contains(&it.message)));
        if let Ok(next) = &next {
            let (old, new) = (&self.content.quests, &next.content.quests);
            old.refuse_misspelt_states(new, &mut report);
            old.refuse_misnamed_files(new, [self.source(), next.source()], &mut report);
        }
        report.sort();
        if report.errors.is_empty() { next } else { Err(WorldError(report)) }
    }

    /// Returns the path on disk of a file in the world's [source](Self::source).
    pub(crate) fn path_of(&self, file: &str) -> Result<PathBuf, String> {
        let config = &self.origin()?.config;
        let Some(name) = file.strip_prefix("data/") else { return Ok(config.clone()) };
        match Path::new(name).components().all(|part| matches!(part, Component::Normal(_))) {
            true => Ok(self.settings.data.join(name)),
            false => Err(format!("{file:?} is outside the data folder")),
        }
    }

    pub(crate) fn is_overridden(&self, key: &str) -> bool {
        let mut overrides = self.origin.iter().flat_map(|origin| &origin.overrides);
        overrides.any(|assignment| assignment.split('=').next().unwrap_or_default().trim() == key)
    }

    /// Returns the warnings that `other` lacks. Warnings are compared by their text, since an edit
    /// moves lines.
    pub(crate) fn warnings_not_in(&self, other: &Self) -> impl Iterator<Item = &Problem> {
        let known =
            BTreeSet::from_iter(other.warnings.iter().map(|warning| warning.message.clone()));
        self.warnings.iter().filter(move |warning| !known.contains(&warning.message))
    }

    /// Returns the files that have been changed, added or removed since the world was loaded.
    pub(crate) fn changed_on_disk(&self) -> Vec<String> {
        let mut now = in_data_folder(read_data_folder(&self.settings, &mut Report::default()));
        let config = self.path_of(CONFIG).and_then(|path| files::read_file(&path));
        now.extend(config.map(|bytes| (CONFIG.to_owned(), bytes)));
        let names = BTreeSet::from_iter(now.keys().chain(self.source().keys())).into_iter();
        names.filter(|name| now.get(*name) != self.as_loaded(name).as_ref()).cloned().collect()
    }
}
