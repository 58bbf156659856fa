//! A world's files on disk, which may have been edited by hand since it was loaded.

use std::collections::{BTreeMap, BTreeSet};

use super::{CONFIG, Draft, Refusal, broken, stale};
use crate::World;
use crate::content::files::{self, Replacement};
use crate::content::report::Report;

impl World {
    /// Loads the world from its files as they are now.
    pub(crate) fn reloaded(&self) -> Result<Self, Refusal> {
        let no_edits = BTreeMap::new();
        let world = self.read_again(&no_edits).map_err(Refusal::Impossible)?;
        world.map_err(|error| broken(self, &no_edits, &error))
    }

    /// Returns the files that have been changed, added or removed since it was loaded.
    pub(crate) fn changed_on_disk(&self) -> Vec<String> {
        let (folder, most_bytes) = (&self.settings.data, self.settings.limits.content_file_bytes);
        let data = files::read_folder(folder, most_bytes, &mut Report::default());
        let mut now = BTreeMap::from_iter(
            data.into_iter().map(|(name, bytes)| (format!("data/{name}"), bytes)),
        );
        let config = self.path_of(CONFIG).and_then(|path| files::read_file(&path));
        now.extend(config.map(|bytes| (CONFIG.to_owned(), bytes)));
        let names = BTreeSet::from_iter(now.keys().chain(self.source().keys())).into_iter();
        names.filter(|name| now.get(*name) != self.as_loaded(name).as_ref()).cloned().collect()
    }
}

impl Draft<'_> {
    /// Writes a draft that has been [checked](Self::check). It is refused if it would overwrite an
    /// edit by hand, or keep one from loading.
    pub fn write(self) -> Result<(), Refusal> {
        let (rendered, mut replacements) = (self.rendered(), Vec::new());
        for ((file, page), bytes) in self.pages.iter().zip(rendered.values()) {
            if *bytes != page.original {
                let replacement = Replacement::prepare(&self.path(file)?, bytes.as_deref());
                replacements.push((file, page, replacement.map_err(Refusal::Impossible)?));
            }
        }
        if self.world.changed_on_disk().iter().any(|file| !self.pages.contains_key(file))
            && let Ok(Err(error)) = self.world.read_again(&rendered)
            && self.world.reloaded().is_ok()
        {
            return Err(broken(self.world, &rendered, &error));
        }
        // Last of all, which leaves another writer the least time to come between.
        for (file, page, _) in &replacements {
            if files::read_file(&self.path(file)?).ok() != page.original {
                let cause = "has changed on disk, so it was not overwritten; reload the files, and try again";
                return Err(stale(file, cause));
            }
        }
        replacements
            .into_iter()
            .try_for_each(|(.., replacement)| replacement.commit().map_err(Refusal::Impossible))
    }
}
